"""The engine's own cost: the time per empty task, beside StarPU's."""

from pathlib import Path

from bench.process import output_of
from bench.timing import Timing

TASKS = 1_000_000


def time_per_task(program: Path, threads: int, repeats: int) -> Timing:
    return Timing([float(output_of([program, TASKS, threads]).split()[-1]) for _ in range(repeats)])
