"""Input far larger than the budget: peak memory, and time at ten times the rows."""

from dataclasses import dataclass, replace
from pathlib import Path

from bench import BenchError, report
from bench.cases import KMEANS, KNN, Case
from bench.command import Yoke
from bench.data import Blobs
from bench.timing import Timing

BUDGET_MIB = 256
MOST_MEMORY = 1.25  # times the budget
MOST_GROWTH = 11  # times the time of a tenth of the rows

# 4 GiB. Even a tenth of it is more than the budget, so both sizes stream.
SOURCE, ROWS = Blobs(128, 768), 1 << 23
CASES = [
    Case("scale-kmeans", KMEANS, "kmeans", SOURCE, ROWS, k=256, rounds=5),
    Case("scale-knn", KNN, "knn", SOURCE, ROWS, k=10, queries=1000),
]


@dataclass(frozen=True)
class Scaling:
    name: str
    shape: str
    tenth: Timing
    whole: Timing
    peak_mib: float


def _run(case: Case, yoke: Yoke, folder: Path, repeats: int) -> tuple[Timing, float]:
    # A child's peak starts at its parent's size, so the small GNU time is Yoke's parent.
    peaks = yoke.scratch / "peaks.txt"
    peaks.unlink(missing_ok=True)
    work = case.prepare(folder)
    timing = yoke.time(work, repeats, under=["time", "--format=%M", "--append", "-o", peaks])
    yoke.check(work, timing)
    if case.job == "kmeans" and timing.rounds != case.rounds:
        raise BenchError(f"{case.name} ran {timing.rounds} rounds, so its times do not compare")
    return timing, max(map(int, peaks.read_text().split())) / 1024


def measure(case: Case, yoke: Yoke, folder: Path, repeats: int) -> Scaling:
    yoke = replace(yoke, options=["--memory", f"{BUDGET_MIB}M"])
    tenth, tenth_peak = _run(replace(case, rows=case.rows // 10), yoke, folder, repeats)
    whole, whole_peak = _run(case, yoke, folder, repeats)
    rounds = f", {whole.rounds} rounds" if whole.rounds else ""
    return Scaling(case.name, case.shape + rounds, tenth, whole, max(tenth_peak, whole_peak))


def _cells(result: Scaling) -> list[str]:
    growth, share = result.whole.median / result.tenth.median, result.peak_mib / BUDGET_MIB
    return [
        result.name,
        result.shape,
        report.duration(result.tenth),
        report.duration(result.whole),
        f"{growth:.2f}×, {report.verdict(growth <= MOST_GROWTH)}",
        f"{result.peak_mib:.0f} MiB",
        f"{share:.2f}×, {report.verdict(share <= MOST_MEMORY)}",
    ]


def section(results: list[Scaling]) -> str:
    header = ["Row", "Work", "A tenth of the rows", "All rows", f"Growth (at most {MOST_GROWTH}×)"]
    header += ["Peak RSS", f"Of the budget (at most {MOST_MEMORY}×)"]
    return f"### Under `--memory {BUDGET_MIB}M`\n\n{report.table(header, map(_cells, results))}"
