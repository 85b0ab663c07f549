"""Two ranks beside one process with two threads, with and without a slow rank; and larger clusters,
simulated from what is measured here."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median
from typing import Any

from bench import BenchError, cluster_model, report
from bench.cases import KMEANS, KNN, Case, Work
from bench.command import Yoke
from bench.data import Blobs, read_into_cache
from bench.process import output_of

SHORT_ROUNDS = Case("ranks-kmeans", KMEANS, "kmeans", Blobs(40, 300), 500_000, k=100, rounds=100)
SEARCH = Case("ranks-knn", KNN, "knn", Blobs(128, 1000), 500_000, k=10, queries=3000)
CASES = [
    SHORT_ROUNDS,
    replace(SHORT_ROUNDS, name="ranks-kmeans-long", rows=2_000_000, rounds=25),
    SEARCH,
]
NAMES = [case.name for case in CASES] + cluster_model.NAMES
LEAST_SHARE = 0.9  # of the process's speed
MOST_OVER_IDEAL = 0.15
RIVALS = 3  # busy processes on the slow rank's core
IDEAL = 2 / (1 + 1 / (1 + RIVALS))  # times the process's seconds
PROCESS, RANKS, SLOWED = "One process, two threads", "Two ranks", "Two ranks, one at a quarter"


@dataclass
class Race:
    """Seconds of each way in each turn: by the job's own clock, and of the whole command."""

    name: str
    shape: str
    seconds: dict[str, list[float]] = field(default_factory=dict)
    wall: dict[str, list[float]] = field(default_factory=dict)


def two_cores() -> list[int]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise BenchError("the cluster suite needs two cores")
    return cores[:2]


def on_two_ranks(command: Sequence[object]) -> list[object]:
    """Each rank keeps to a core of its own."""
    launcher = shutil.which("mpirun.mpich")
    if not launcher:
        raise BenchError("the cluster suite needs MPICH: install mpich and libmpich-dev")
    first, second = (["-n", 1, "taskset", "-c", core, *command] for core in two_cores())
    return [launcher, "-hosts", "127.0.0.1", *first, ":", *second]


@contextmanager
def _rivals() -> Iterator[None]:
    """Each has a session of its own, as each rank has, since Linux may share cores by session."""
    spin = ["taskset", "-c", str(two_cores()[1]), sys.executable, "-c", "while True: pass"]
    rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(RIVALS)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def _run(way: str, yoke: Yoke, work: Work) -> tuple[dict[str, Any], float, list[bytes]]:
    results = [yoke.scratch / "indices.npy", yoke.scratch / "values.npy"]
    for path in results:
        path.unlink(missing_ok=True)
    command = replace(yoke, threads=2 if way == PROCESS else 1).command(work)
    command += ["--devices", "cpu"]
    with _rivals() if way == SLOWED else nullcontext():
        start = time.perf_counter()
        cores = ",".join(map(str, two_cores()))
        output = output_of(
            ["taskset", "-c", cores, *command] if way == PROCESS else on_two_ranks(command)
        )
        wall = time.perf_counter() - start
    return json.loads(output), wall, [path.read_bytes() for path in results]


def race(case: Case, yoke: Yoke, data: Path, repeats: int) -> Race:
    work = case.prepare(data)
    for path in filter(None, (work.base, work.second, yoke.program)):
        read_into_cache(path)
    found, expected = Race(case.name, case.shape), None
    for way in [PROCESS, RANKS, SLOWED] * repeats:
        summary, wall, results = _run(way, yoke, work)
        expected = expected or results
        if results != expected:
            raise BenchError(f"{case.name}: {way.lower()} wrote other bytes than one process")
        found.seconds.setdefault(way, []).append(summary["seconds"])
        found.wall.setdefault(way, []).append(wall)
    if rounds := summary.get("iterations"):
        found.shape += f", {rounds} rounds"
    return found


def _against(seconds: dict[str, list[float]], way: str) -> float:
    """The median, over the turns, of its time over the process's."""
    return median(a / b for a, b in zip(seconds[way], seconds[PROCESS], strict=True))


def _cells(found: Race, way: str) -> list[str]:
    cells = [found.name, f"{found.shape}: {way.lower()}"]
    for seconds in (found.seconds, found.wall):
        times = _against(seconds, way)
        share, over = 1 / times, times / IDEAL - 1
        verdicts = {
            PROCESS: "",
            RANKS: f"{share:.1%} of its speed, {report.verdict(share >= LEAST_SHARE)}",
            SLOWED: f"{over:+.1%} on the ideal, {report.verdict(over <= MOST_OVER_IDEAL)}",
        }
        cells += [f"{median(seconds[way]):.2f} s", verdicts[way]]
    return cells


def section(races: Sequence[Race]) -> str:
    header = ["Row", "Run", "Job", "Beside the process", "With the launch", "Beside the process"]
    rows = [_cells(found, way) for found in races for way in found.seconds]
    return (
        f"### Two ranks\n\n{report.table(header, rows)}\n\nThe aims: two ranks reach "
        f"{LEAST_SHARE:.0%} of the process's speed, and with {RIVALS} busy processes on one's core "
        f"they take at most {MOST_OVER_IDEAL:.0%} over the ideal, which is {IDEAL:g} times the "
        "process's time. Every run wrote the same bytes."
    )


def run(
    only: Sequence[str], yoke: Yoke, data: Path, repeats: int, programs: Path
) -> tuple[str, Sequence[Any]]:
    races = [race(case, yoke, data, repeats) for case in CASES if case.name in only]
    sections = [section(races)] if races else []
    models = []
    if names := [name for name in only if name in cluster_model.NAMES]:
        models = cluster_model.measure(names, yoke, data, programs, on_two_ranks)
        sections.append(cluster_model.section(models))
    return "\n\n".join(sections), [*races, *models]
