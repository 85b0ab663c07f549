"""The policies, live: Anthill's tiles on an emulated device, and the harm of adding PoCL."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench import cases, report
from bench.command import Yoke
from bench.devices import Pair, with_double
from bench.process import output_of
from bench.timing import Timing

JOBS = {
    f"pocl-{case.name}": case
    for case in cases.CASES
    if case.name in ("kmeans-768-overlapping", "knn-fashion")
}
NAMES = ["tiles", *JOBS]
TILES = 3000
LEAST_OF_FCFS = 1.6
MOST_ADDED = 0.1
PAIRS_PER_REPEAT = 2


@dataclass(frozen=True)
class Tiles:
    policy: str
    timing: Timing
    small_on_cpu: int  # in the last run
    large_on_cpu: int


def tiles(programs: Path, scratch: Path, repeats: int) -> list[Tiles]:
    """Each run has a cache of its own, so that it starts with no costs."""
    results = []
    for policy in ("fcfs", "dwrr", "auto"):
        seconds = []
        for run in range(repeats):
            environment = os.environ | with_double(programs, scratch)
            environment["YOKE_CACHE_DIR"] = str(scratch / f"{policy}-{run}")
            took, small, large = output_of([programs / "tiles", policy, TILES], environment).split()
            seconds.append(float(took))
        results.append(Tiles(policy, Timing(seconds), int(small), int(large)))
    return results


def with_pocl(name: str, yoke: Yoke, data: Path, repeats: int) -> Pair:
    work = JOBS[name].prepare(data)
    cache = ["env", f"YOKE_CACHE_DIR={yoke.scratch / 'yoke'}"]
    sides = [replace(yoke, options=["--devices", names]) for names in ("cpu,opencl:0", "cpu")]
    sides[0].time(work, 1, cache)  # PoCL compiles into its own cache
    seconds: list[list[float]] = [[], []]
    for turn in range(repeats * PAIRS_PER_REPEAT):
        for side in (turn % 2, 1 - turn % 2):
            timing = sides[side].time(work, 1, cache)
            seconds[side] += timing.seconds
            yoke.check(work, timing)
    return Pair(name, JOBS[name].shape, Timing(seconds[0]), Timing(seconds[1]))


def _tiles_cells(result: Tiles, fcfs: Tiles) -> list[str]:
    gain = fcfs.timing.median / result.timing.median
    verdict = f", {report.verdict(gain >= LEAST_OF_FCFS)}" if result.policy == "dwrr" else ""
    return [
        result.policy,
        f"{result.small_on_cpu:,} small, {result.large_on_cpu:,} large",
        report.duration(result.timing),
        f"{gain:.2f}×{verdict}",
    ]


def _pocl_cells(pair: Pair) -> list[str]:
    added = pair.ours.median / pair.baseline.median - 1
    times = map(report.duration, (pair.baseline, pair.ours))
    return [pair.name, pair.setting, *times, f"{added:+.1%}, {report.verdict(added < MOST_ADDED)}"]


def section(results: Sequence[Tiles], pairs: Sequence[Pair]) -> str:
    texts = []
    if rows := [_tiles_cells(result, results[0]) for result in results]:
        header = ["Policy", "On the CPU", "Time", f"Beside fcfs (dwrr at least {LEAST_OF_FCFS}×)"]
        texts += [f"### Emulated: {TILES:,} of Anthill's tiles", report.table(header, rows)]
    if rows := [_pocl_cells(pair) for pair in pairs]:
        header = ["Row", "Work", "CPU", "CPU and PoCL", f"Added (under {MOST_ADDED:.0%})"]
        texts += ["### Adding PoCL under `auto`", report.table(header, rows)]
    return "\n\n".join(texts)
