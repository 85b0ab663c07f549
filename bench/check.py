"""Checks Yoke's answers against NumPy in float64, so that a fast wrong answer fails."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench import BenchError
from bench.data import seeded

Array = NDArray[Any]
Doubles = NDArray[np.float64]

# Two float64 sums of the same terms in different orders agree far more closely than this.
ROUNDING = 1e-11
# scikit-learn works in float32, so rows near a border go the other way and the runs drift apart.
# Its own Lloyd and Elkan differ by up to 3e-5 on these rows.
DRIFT = 5e-4
SAMPLED_QUERIES = 64
SAMPLED_ROWS = 4096
SPARE_CANDIDATES = 32


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BenchError(f"wrong answer: {otherwise}")


def _blocks(rows: Array) -> Iterator[tuple[slice, Doubles]]:
    step = max(1, min(1 << 15, (1 << 21) // rows.shape[1]))
    for first in range(0, len(rows), step):
        span = slice(first, first + step)
        yield span, rows[span].astype(np.float64)


def _sample(count: int, size: int) -> Array:
    """Random places, and both ends, where slips in blocking show."""
    return np.union1d(seeded("sample").integers(count, size=size), [0, count - 1])


def _distances(base: Array, queries: Doubles, indices: Array) -> Doubles:
    pairs = zip(queries, indices, strict=True)
    return np.array([np.linalg.norm(base[chosen] - query, axis=1) for query, chosen in pairs])


def nearest_distances(base: Array, queries: Doubles, k: int) -> Doubles:
    """Each query's k smallest distances: shortlisted by a product, then measured directly."""
    scores = np.empty((len(queries), 0))
    indices = np.empty((len(queries), 0), np.int64)
    for span, block in _blocks(base):
        block_scores = (block * block).sum(axis=1) - 2 * queries @ block.T
        block_indices = np.broadcast_to(span.start + np.arange(len(block)), block_scores.shape)
        scores, indices = np.hstack([scores, block_scores]), np.hstack([indices, block_indices])
        count = min(k + SPARE_CANDIDATES, scores.shape[1])
        kept = np.argpartition(scores, count - 1, axis=1)[:, :count]
        scores, indices = np.take_along_axis(scores, kept, 1), np.take_along_axis(indices, kept, 1)
    return np.sort(_distances(base, queries, indices), axis=1)[:, :k]


def _require_nearest(base: Array, queries: Doubles, given: Doubles, skip: int, what: str) -> None:
    true = nearest_distances(base, queries, given.shape[1] + skip)[:, skip:]
    wrong = ~np.isclose(given, true, rtol=ROUNDING, atol=0).all(axis=1)
    _require(not wrong.any(), f"{wrong.sum()} of {len(given)} sampled {what} are not the nearest")


def neighbors(base: Array, queries: Array | None, k: int, found: Array, distances: Array) -> None:
    """With no `queries`, the base was searched against itself."""
    asked = base if queries is None else queries
    shape = (len(asked), k)
    _require(found.shape == distances.shape == shape, f"the results' shapes are not {shape}")
    _require(found.min() >= 0 and found.max() < len(base), "a neighbour is no row of the base")
    _require(np.diff(np.sort(found, axis=1), axis=1).all(), "a list holds one row twice")
    if queries is None:
        _require((found != np.arange(len(base))[:, None]).all(), "a row is its own neighbour")
    sample = _sample(len(asked), SAMPLED_QUERIES)
    sampled = asked[sample].astype(np.float64)
    measured = _distances(base, sampled, found[sample])
    _require_nearest(base, sampled, measured, int(queries is None), "queries' neighbours")
    _require(
        np.allclose(distances[sample], measured, rtol=ROUNDING, atol=0),
        "the distances are not those of the neighbours",
    )


def inertia_of(rows: Array, centers: Array, labels: Array) -> float:
    return float(sum(((block - centers[labels[span]]) ** 2).sum() for span, block in _blocks(rows)))


def clusters(rows: Array, k: int, centers: Array, labels: Array, inertia: float) -> None:
    """The labels and the inertia belong to the centres."""
    _require(centers.shape == (k, rows.shape[1]), f"the centres' shape is {centers.shape}")
    _require(labels.shape == (len(rows),), f"the labels' shape is {labels.shape}")
    _require(labels.min() >= 0 and labels.max() < k, "a label is no centre")
    sample = _sample(len(rows), SAMPLED_ROWS)
    sampled = rows[sample].astype(np.float64)
    measured = _distances(centers, sampled, labels[sample, None])
    _require_nearest(centers, sampled, measured, 0, "rows' centres")
    true = inertia_of(rows, centers, labels)
    _require(abs(inertia - true) <= 100 * ROUNDING * true, f"the inertia is {true}, not {inertia}")


def converged(rows: Array, centers: Array, labels: Array) -> None:
    """A run may stop early only with every centre at the mean of its rows."""
    pull = np.zeros_like(centers)
    for span, block in _blocks(rows):
        np.add.at(pull, labels[span], block - centers[labels[span]])
    moves = np.abs(pull).max(axis=1) / np.maximum(1, np.bincount(labels, minlength=len(centers)))
    _require(moves.max() <= 1e-8 * np.abs(centers).max(), "it stopped with centres still to move")


def same_inertia(ours: float, theirs: float) -> None:
    _require(abs(ours - theirs) <= DRIFT * theirs, f"inertia {ours}, but scikit-learn's {theirs}")
