"""What --trace and --report add to real jobs."""

import resource
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench import cases, report
from bench.command import Yoke

CASES = [
    replace(case, name=f"traced-{case.name}")
    for case in cases.CASES
    if case.name in ("kmeans-4", "kmeans-40", "knn-128", "knn-40-self")
]
MOST_ADDED = 0.03
PAIRS_PER_REPEAT = 8


@dataclass(frozen=True)
class Cost:
    """The median seconds without the options, and the median share that they add."""

    name: str
    shape: str
    wall: tuple[float, float]
    processor: tuple[float, float]


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _compare(plain: Sequence[float], traced: Sequence[float]) -> tuple[float, float]:
    shares = (after / before - 1 for before, after in zip(plain, traced, strict=True))
    return statistics.median(plain), statistics.median(shares)


def measure(case: cases.Case, yoke: Yoke, data: Path, repeats: int) -> Cost:
    work = case.prepare(data)
    options = ["--trace", str(yoke.scratch / "t.json"), "--report", str(yoke.scratch / "r.html")]
    contenders = [yoke, replace(yoke, options=options)]
    wall: list[list[float]] = [[], []]
    processor: list[list[float]] = [[], []]
    for turn in range(repeats * PAIRS_PER_REPEAT):
        for side in (turn % 2, 1 - turn % 2):
            before = _processor_seconds()
            timing = contenders[side].time(work, 1)
            processor[side].append(_processor_seconds() - before)
            wall[side] += timing.seconds
    yoke.check(work, timing)
    return Cost(case.name, case.shape, _compare(*wall), _compare(*processor))


def _cells(plain: float, added: float) -> list[str]:
    return [f"{plain:.3f} s", f"{added:+.1%}, {report.verdict(added < MOST_ADDED)}"]


def section(costs: Sequence[Cost]) -> str:
    added = f"Added (under {MOST_ADDED:.0%})"
    header = ["Row", "Shape", "Wall time", added, "CPU time", added]
    rows = [
        [cost.name, cost.shape, *_cells(*cost.wall), *_cells(*cost.processor)] for cost in costs
    ]
    return f"### The cost of `--trace` and `--report` together\n\n{report.table(header, rows)}"
