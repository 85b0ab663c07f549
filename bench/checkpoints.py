"""What --checkpoint adds to a job that lasts one default interval, of a minute.

Minute-long runs are too few to tell 3% from noise. So short jobs are run in turns, and the cost is
taken apart: what a job pays once, what it pays all along, and what each save takes. In a longer job
the first of these counts for less.
"""

import json
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

from bench import BenchError, cluster, report
from bench.cases import Case
from bench.command import Yoke
from bench.process import output_of
from bench.tracing import FEWEST_TURNS, MOST_ADDED, share_added

# A machine's speed drifts within seconds, so short runs make closer pairs.
CASES = [
    replace(cluster.SHORT_ROUNDS, name="saved-kmeans", rounds=40),
    replace(cluster.SEARCH, name="saved-knn", queries=1500),
]
INTERVAL, OFTEN = 60, 0.05  # seconds between saves
SECONDS_PER_REPEAT = 14  # of each row
TURNS_WITH_SAVES = 3  # a save counts for so little that a rough figure will do


@dataclass
class Cost:
    """Seconds, in each turn."""

    name: str
    shape: str
    plain: list[float] = field(default_factory=list)
    once: list[float] = field(default_factory=list)  # to open the folder and identify the input
    kept: list[float] = field(default_factory=list)  # with a checkpoint, less that
    save: list[float] = field(default_factory=list)  # what each adds to the wall time


def measure(case: Case, yoke: Yoke, data: Path, repeats: int) -> Cost:
    work = case.prepare(data)
    kept = ["--checkpoint", str(yoke.scratch / "saves")]
    ways = {"plain": [], "kept": kept, "often": [*kept, "--checkpoint-every", str(OFTEN)]}
    results = [yoke.scratch / "indices.npy", yoke.scratch / "values.npy"]
    yoke.time(work, 1)
    expected = [path.read_bytes() for path in results]
    cost, order = Cost(case.name, case.shape), random.Random(0)
    end = time.monotonic() + repeats * SECONDS_PER_REPEAT
    while len(cost.plain) < FEWEST_TURNS or time.monotonic() < end:
        wall, told = {}, {}
        for way in order.sample(list(ways), len(ways)):
            for path in results:
                path.unlink()
            start = time.perf_counter()
            output = output_of(replace(yoke, options=ways[way]).command(work))
            wall[way] = time.perf_counter() - start
            told[way] = json.loads(output).get("checkpoint")
            if [path.read_bytes() for path in results] != expected:
                raise BenchError(f"{case.name}: a checkpoint changed the result")
        if any(bool(told[way]["saves"]) != (way == "often") for way in ways if way != "plain"):
            raise BenchError(f"{case.name} should take from {OFTEN} to {INTERVAL} seconds")
        cost.plain.append(wall["plain"])
        cost.once.append(told["kept"]["seconds"])
        cost.kept.append(wall["kept"] - cost.once[-1])
        if "often" in ways:
            saving = max(wall["often"] - wall["kept"], told["often"]["seconds"] - cost.once[-1])
            cost.save.append(saving / told["often"]["saves"])
        if len(cost.save) == TURNS_WITH_SAVES:
            ways.pop("often", None)
    return cost


def _cells(cost: Cost) -> list[str]:
    once, save = median(cost.once), median(cost.save)
    along = share_added(cost.plain, cost.kept)
    total, low, high = (share + (once + save) / INTERVAL for share in along)
    verdict = "undecided" if low < MOST_ADDED <= high else report.verdict(high < MOST_ADDED)
    return [
        cost.name,
        cost.shape,
        str(len(cost.plain)),
        f"{median(cost.plain):.2f} s",
        f"{once * 1e3:.0f} ms",
        f"{along[0]:+.1%}",
        f"{save * 1e3:.1f} ms",
        f"{total:+.1%} ({low:+.1%} to {high:+.1%}), {verdict}",
    ]


def section(costs: Sequence[Cost]) -> str:
    header = ["Row", "Shape", "Turns", "Without", "Once", "All along", "A save", "In a minute"]
    return (
        f"### What a checkpoint adds\n\n{report.table(header, map(_cells, costs))}\n\n"
        f"A save's cost is from runs that save every {OFTEN} s. The last column adds up the three "
        f"for a job of {INTERVAL} s, which saves once, with a 95% interval. The aim is under "
        f"{MOST_ADDED:.0%}."
    )
