"""Compares the time that `yoke plan` predicts with the time that the job then takes."""

import json
import resource
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench import cases, report
from bench.cases import Case
from bench.command import Yoke
from bench.data import read_into_cache
from bench.process import output_of

CASES = [
    replace(case, name=f"plan-{case.name}")
    for case in cases.CASES
    if case.group in (cases.KMEANS, cases.KNN)
]
MOST_ERROR = 0.15


@dataclass(frozen=True)
class Forecast:
    """Each figure is the least of its repeats, in seconds."""

    name: str
    shape: str
    threads: int
    predicted: float
    wall: float
    cpu: float
    planning: float


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _repeat(yoke: Yoke, work: cases.Work, threads: int) -> tuple[float, ...]:
    yoke = replace(yoke, threads=threads, options=["--devices", "cpu"])
    program, *job = yoke.command(work)
    start = time.perf_counter()
    mixes = json.loads(output_of([program, "plan", *job]))["mixes"]
    planning = time.perf_counter() - start
    predicted = next(mix["seconds"] for mix in mixes if mix["cpu_tasks"] == threads)
    before = _cpu_seconds()
    wall = yoke.time(work, 1).median
    return predicted, wall, _cpu_seconds() - before, planning


def measure(case: Case, yoke: Yoke, data: Path, repeats: int) -> list[Forecast]:
    work = case.prepare(data)
    read_into_cache(work.base)
    forecasts = []
    for threads in sorted({1, yoke.threads}):
        runs = [_repeat(yoke, work, threads) for _ in range(repeats)]
        least = map(min, zip(*runs, strict=True))
        forecasts.append(Forecast(case.name, case.shape, threads, *least))
    return forecasts


def _error(predicted: float, actual: float) -> str:
    error = predicted / actual - 1
    return f"{error:+.0%}, {report.verdict(abs(error) <= MOST_ERROR)}"


def section(forecasts: Sequence[Forecast]) -> str:
    header = ["Row", "Shape", "Threads", "Planning", "Predicted", "Took"]
    header += [f"Error (within {MOST_ERROR:.0%})", "Against CPU time"]
    rows = [
        [
            row.name,
            row.shape,
            str(row.threads),
            *(f"{seconds:.2f} s" for seconds in (row.planning, row.predicted, row.wall)),
            _error(row.predicted, row.wall),
            _error(row.predicted, row.cpu) if row.threads == 1 else "",
        ]
        for row in forecasts
    ]
    return f"### `yoke plan` beside the real job\n\n{report.table(header, rows)}"
