"""What can be timed without a GPU: overlap on an emulated link, and the cost of looking for one."""

import os
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import BenchError, report
from bench.command import Yoke
from bench.process import output_of
from bench.timing import Timing

NAMES = ["overlap", "start-up"]
BLOCKS = 64
MOST_OF_BATCH = 0.6
MOST_ADDED = 0.001  # seconds
PAIRS_PER_REPEAT = 100  # a small job takes milliseconds, so a median needs many


@dataclass(frozen=True)
class Pair:
    name: str
    setting: str
    ours: Timing
    baseline: Timing


def with_double(programs: Path, scratch: Path) -> dict[str, str]:
    double = programs.parent / "tests/double"
    if not (double / "libcuda.so.1").exists():
        raise BenchError(f"there is no CUDA double in {double}: build the target cuda_double")
    return {
        "YOKE_CUDA_PATH": str(double),
        "YOKE_CACHE_DIR": str(scratch / "yoke"),
        "POCL_CACHE_DIR": str(scratch / "pocl"),
    }


def overlap(programs: Path, scratch: Path, repeats: int) -> Pair:
    environment = os.environ | with_double(programs, scratch)

    def timing(mode: str) -> Timing:
        command = [programs / "overlap", mode, BLOCKS]
        return Timing([float(output_of(command, environment)) for _ in range(repeats)])

    return Pair("overlap", f"{BLOCKS} blocks of 1 MiB", timing("stream"), timing("batch"))


def _seconds(command: Sequence[object], environment: Mapping[str, str]) -> float:
    start = time.perf_counter()
    output_of(command, environment)
    return time.perf_counter() - start


def start_up(yoke: Yoke, programs: Path, repeats: int) -> list[Pair]:
    rows = yoke.scratch / "small.npy"
    np.save(rows, np.random.default_rng(0).random((1000, 8), np.float32))
    command = [yoke.program, "kmeans", rows, "-k", 4, "--json"]
    nowhere = str(yoke.scratch / "nowhere")
    settings = {
        "this machine's own": {},
        "none": {"YOKE_CUDA_PATH": nowhere, "YOKE_OPENCL_LIBRARY": nowhere},
        "the CUDA double, taking 0.5 s to start": {
            **with_double(programs, yoke.scratch),
            "CUDA_DOUBLE_START": "0.5",
        },
    }
    pairs = []
    for setting, variables in settings.items():
        environment, ours, baseline = os.environ | variables, [], []
        for _ in range(repeats * PAIRS_PER_REPEAT):
            ours.append(_seconds(command, environment))
            baseline.append(_seconds([*command, "--devices", "cpu"], environment))
        pairs.append(Pair("start-up", setting, Timing(ours), Timing(baseline)))
    return pairs


def measure(names: Sequence[str], yoke: Yoke, programs: Path, repeats: int) -> list[Pair]:
    pairs = [overlap(programs, yoke.scratch, repeats)] if "overlap" in names else []
    return pairs + (start_up(yoke, programs, repeats) if "start-up" in names else [])


def _overlap_cells(pair: Pair) -> list[str]:
    share = pair.ours.median / pair.baseline.median
    times = map(report.duration, (pair.ours, pair.baseline))
    return [
        pair.name,
        pair.setting,
        *times,
        f"{share:.2f}, {report.verdict(share <= MOST_OF_BATCH)}",
    ]


def _start_up_cells(pair: Pair) -> list[str]:
    neighbours = zip(pair.ours.seconds, pair.baseline.seconds, strict=True)
    added = statistics.median(ours - baseline for ours, baseline in neighbours)
    times = (f"{timing.median * 1e3:.2f} ms" for timing in (pair.ours, pair.baseline))
    verdict = report.verdict(added < MOST_ADDED)
    return [pair.name, pair.setting, *times, f"{added * 1e3:.2f} ms, {verdict}"]


def section(pairs: Sequence[Pair]) -> str:
    texts = []
    if rows := [_overlap_cells(pair) for pair in pairs if pair.name == "overlap"]:
        header = ["Row", "Work", "Stream", "Batch", f"Stream / batch (at most {MOST_OF_BATCH})"]
        texts += ["### Emulated: a link as slow as the kernel", report.table(header, rows)]
    if rows := [_start_up_cells(pair) for pair in pairs if pair.name == "start-up"]:
        header = ["Row", "Drivers", "Default devices", "`--devices cpu`"]
        header += [f"Added (under {MOST_ADDED * 1e3:g} ms)"]
        texts += ["### A small k-means job; the double is emulated", report.table(header, rows)]
    return "\n\n".join(texts)
