"""Times one peer on some jobs, in a process of its own. Requests and answers are JSON.

Each peer is imported only in its own process, so that no other's threads or BLAS are loaded.
Peers skip their checks for NaN and their defensive copies, and FAISS its final labelling.
"""

import json
import logging
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

from bench.check import inertia_of
from bench.data import Rows

WARM_UP_ROWS = 8192
# In 8 columns SciPy takes minutes for a million queries. Rows come in random order, so beyond the
# first number it answers only the second, and the rest are counted at that pace.
MOST_TREE_QUERIES, TIMED_TREE_QUERIES = 100_000, 50_000


@dataclass(frozen=True)
class Request:
    peer: str
    job: str
    k: int
    base: str
    second: str | None
    rounds: int
    least: float
    threads: int
    repeats: int
    slow: float  # a first run of more seconds than this is not repeated


class Faiss:
    def __init__(self, request: Request) -> None:
        import faiss

        faiss.omp_set_num_threads(request.threads)
        self.faiss = faiss

    def _clusterer(self, rows: Rows, k: int, rounds: int) -> Any:
        return self.faiss.Kmeans(
            rows.shape[1],
            k,
            niter=rounds,
            max_points_per_centroid=len(rows),  # it samples the rows otherwise
            min_points_per_centroid=1,
            check_input_data_for_NaNs=False,
        )

    def kmeans(self, rows: Rows, init: Rows, rounds: int) -> Any:
        model = self._clusterer(rows, len(init), rounds)
        model.train(rows, init_centroids=init)
        return model

    def describe(self, model: Any, rows: Rows) -> dict[str, float]:
        return {"rounds": len(model.obj)}

    def knn(self, base: Rows, queries: Rows, k: int) -> None:
        self.faiss.knn(queries, base, k)  # unlike an index, this does not copy the base

    def index(self, rows: Rows) -> Any:
        index = self.faiss.IndexFlatIP(rows.shape[1])
        index.add(rows)
        return index

    def range(self, index: Any, queries: Rows, least: float) -> None:
        index.range_search(queries, least)


class FaissInShares(Faiss):
    """Gives each thread its own share of the rows or queries, and a BLAS of one thread.

    FAISS otherwise has all threads meet at every block's product and selection, which can cost
    half its speed. New threads must default to one OpenMP thread: see `Peer.pool_threads`.
    """

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.threads = request.threads
        self.faiss.cvar.distance_compute_blas_threshold = 1  # small shares would go without BLAS

    def kmeans(self, rows: Rows, init: Rows, rounds: int) -> Any:
        replicas = self.faiss.IndexReplicas(rows.shape[1], True)
        for _ in range(self.threads):
            replicas.addIndex(self.faiss.IndexFlatL2(rows.shape[1]))
        model = self._clusterer(rows, len(init), rounds)
        model.index = replicas
        model.train(rows, init_centroids=init)
        return model

    def knn(self, base: Rows, queries: Rows, k: int) -> None:
        self._share_out(queries, lambda share: self.faiss.knn(share, base, k))

    def range(self, index: Any, queries: Rows, least: float) -> None:
        self._share_out(queries, lambda share: index.range_search(share, least))

    def _share_out(self, queries: Rows, search: Callable[[Rows], object]) -> None:
        shares = np.array_split(queries, min(self.threads, len(queries)))
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(search, shares))


class ScikitLearn:
    def __init__(self, request: Request) -> None:
        import sklearn
        from sklearn.cluster import KMeans
        from sklearn.neighbors import NearestNeighbors

        sklearn.set_config(assume_finite=True)
        self.clusterer, self.searcher = KMeans, NearestNeighbors
        self.options: dict[str, object] = {
            "algorithm": "elkan" if request.peer == "elkan" else "lloyd"
        }
        self.threads = request.threads
        self.method = "kd_tree" if request.peer.endswith("-tree") else "brute"

    def kmeans(self, rows: Rows, init: Rows, rounds: int) -> Any:
        return self.clusterer(
            len(init), init=init, n_init=1, max_iter=rounds, tol=0, copy_x=False, **self.options
        ).fit(rows)

    def describe(self, model: Any, rows: Rows) -> dict[str, float]:
        # Its own inertia is summed in float32, which is too coarse to check Yoke against.
        inertia = inertia_of(rows, model.cluster_centers_, model.labels_)
        return {"rounds": int(model.n_iter_), "inertia": inertia}

    def knn(self, base: Rows, queries: Rows, k: int) -> None:
        searcher = self.searcher(n_neighbors=k, algorithm=self.method, n_jobs=self.threads)
        searcher.fit(base).kneighbors(queries)


class FallbackWatch(logging.Handler):
    """scikit-learn-intelex logs for each call whether it ran its own code or scikit-learn's."""

    accelerated = 0

    def emit(self, record: logging.LogRecord) -> None:
        if "fallback" in record.getMessage() or "fall back" in record.getMessage():
            sys.exit(f"scikit-learn-intelex did not run its own code: {record.getMessage()}")
        self.accelerated += "running accelerated version" in record.getMessage()


class Intelex(ScikitLearn):
    def __init__(self, request: Request) -> None:
        from sklearnex.cluster import KMeans
        from sklearnex.neighbors import NearestNeighbors

        super().__init__(request)
        self.clusterer, self.searcher = KMeans, NearestNeighbors
        self.options = {"n_jobs": request.threads}
        self.watch = FallbackWatch()
        logger = logging.getLogger("sklearnex")
        logger.setLevel(logging.INFO)
        logger.handlers = [self.watch]


class SciPy:
    """`midpoint` cuts boxes in half and leaves them loose, which builds about twice as fast."""

    def __init__(self, request: Request) -> None:
        from scipy.spatial import cKDTree

        self.tree, self.threads, self.tidy = cKDTree, request.threads, request.peer == "scipy"
        self.skipped = 0.0  # seconds that the latest search would have gone on for

    def knn(self, base: Rows, queries: Rows, k: int) -> None:
        tree = self.tree(base, balanced_tree=self.tidy, compact_nodes=self.tidy)
        timed = queries[:TIMED_TREE_QUERIES] if len(queries) > MOST_TREE_QUERIES else queries
        start = time.perf_counter()
        tree.query(timed, k, workers=self.threads)
        self.skipped = (time.perf_counter() - start) * (len(queries) / len(timed) - 1)


PEERS: dict[str, Callable[[Request], Any]] = {
    "faiss": Faiss,
    "shares": FaissInShares,
    "sklearn": ScikitLearn,
    "elkan": ScikitLearn,
    "intelex": Intelex,
    "scipy": SciPy,
    "midpoint": SciPy,
    "intelex-tree": Intelex,
    "sklearn-tree": ScikitLearn,
}


def blas_kernels() -> list[str]:
    return sorted(
        f"{pool['internal_api']} {pool['version']} on {pool.get('architecture', 'its own choice')}"
        for pool in threadpool_info()
        if pool["user_api"] == "blas" and "numpy" not in pool["filepath"].split("/")[-2]
    )


def measure(request: Request) -> dict[str, object]:
    peer = PEERS[request.peer](request)
    base = np.load(request.base)
    second = np.load(request.second) if request.second else base
    k = request.k if request.second else request.k + 1  # a row's first neighbour is itself

    def run(rows: int | None, rounds: int) -> tuple[float, Any]:
        # scikit-learn centres the rows in place, so each run gets its own.
        data, other = base[:rows], second[:rows]
        if request.job == "kmeans":
            data, other = data.copy(), other.copy()
        index = peer.index(data) if isinstance(peer, Faiss) and request.job == "range" else None
        start = time.perf_counter()
        model = None
        if request.job == "kmeans":
            model = peer.kmeans(data, other, rounds)
        elif isinstance(peer, Faiss) and index is not None:
            peer.range(index, other, request.least)
        else:
            peer.knn(data, other, k)
        return time.perf_counter() - start + (peer.skipped if isinstance(peer, SciPy) else 0), model

    run(WARM_UP_ROWS, 2)
    first, model = run(None, request.rounds)
    repeats = 1 if first > request.slow else request.repeats
    seconds = [first] + [run(None, request.rounds)[0] for _ in range(repeats - 1)]
    if isinstance(peer, Intelex) and not peer.watch.accelerated:
        sys.exit("scikit-learn-intelex did not report running its own code")
    facts = peer.describe(model, base) if request.job == "kmeans" else {}
    return {"seconds": seconds, "blas": blas_kernels(), **facts}


if __name__ == "__main__":
    print(json.dumps([measure(Request(**json.loads(request))) for request in sys.argv[1:]]))
