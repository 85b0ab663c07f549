"""Times Yoke beside its peers, checks its answers, and prints Markdown.

The exit status is 1 if a program failed or an answer was wrong. A missed target is only reported.
"""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import asdict, replace
from fnmatch import fnmatch
from pathlib import Path

from bench import BenchError, avx2, check, engine, machine, report, sweep
from bench.cases import AVX2, CASES, ENGINE, TREE_CASES, Case
from bench.command import Yoke
from bench.peers import LONG, Peers
from bench.process import ROOT
from bench.suites import NAMES, chosen, run_own_suite
from bench.timing import Result


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    build = ROOT / os.environ.get("YOKE_BUILD", "build")
    data = os.environ.get("YOKE_BENCH_DATA", build / "bench-data")
    rows = "; ".join(f"Rows of {suite}: {' '.join(names)}" for suite, names in NAMES.items())
    parser = argparse.ArgumentParser("python -m bench", description=__doc__, epilog=rows)
    add = parser.add_argument
    add("--suite", choices=NAMES, default="peers")
    add("--only", nargs="+", default=["*"], metavar="ROW", help="names, or patterns like 'knn-*'")
    add("--repeats", type=positive, default=3, help="runs behind each median (default 3)")
    add("--threads", type=positive, help="for Yoke and the peers alike (default: every core)")
    add("--yoke", type=absolute, default=build / "yoke", help="the command to time")
    add("--programs", type=absolute, default=build / "bench", help="the benchmarks' C programs")
    add("--data", type=absolute, default=str(data), help="where inputs are kept ($YOKE_BENCH_DATA)")
    add("--json", type=absolute, metavar="FILE", help="also write every measurement here")
    add("--avx2", action="store_true", help="hold Yoke and the peers to AVX2")
    side = parser.add_mutually_exclusive_group().add_argument
    side("--yoke-only", action="store_true", help="leave the peers out")
    side("--peers-only", action="store_true", help="leave Yoke out")
    arguments = parser.parse_args()
    names = NAMES[arguments.suite]
    for pattern in arguments.only:
        if not any(fnmatch(name, pattern) for name in names):
            parser.error(f"no row matches {pattern!r}; the rows are {' '.join(names)}")
    if arguments.peers_only and arguments.suite not in ("peers", "tree"):
        parser.error(f"the {arguments.suite} suite has no peers")
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"--json: there is no folder {arguments.json.parent}")
    arguments.only = [n for n in names if any(fnmatch(n, pattern) for pattern in arguments.only)]
    return arguments


def compare(case: Case, yoke: Yoke, peers: Peers | None, arguments: argparse.Namespace) -> Result:
    result = Result(case.name, AVX2 if arguments.avx2 else case.group, case.shape)

    def time_yoke_again() -> None:
        """A machine's speed drifts, so Yoke's short runs are spread over the peers' long ones."""
        if result.yoke and result.yoke.median < LONG:
            again = yoke.time(case.prepare(arguments.data), 1)
            result.yoke = replace(result.yoke, seconds=[*result.yoke.seconds, *again.seconds])

    try:
        work = case.prepare(arguments.data)
        if not arguments.peers_only:
            result.yoke = yoke.time(work, arguments.repeats)
            yoke.check(work, result.yoke)
            work = replace(work, rounds=result.yoke.rounds or work.rounds)
        if peers:
            result.peers = peers.time(work, arguments.repeats, time_yoke_again)
        lloyd = result.peers.get("sklearn")
        if lloyd and lloyd.inertia and result.yoke and result.yoke.inertia:
            check.same_inertia(result.yoke.inertia, lloyd.inertia)
    except BenchError as error:
        result.error = str(error)
    return result


def compare_engines(threads: int, arguments: argparse.Namespace) -> Result:
    result = Result("engine", ENGINE, f"{engine.TASKS:,} empty tasks, per task")
    ours, theirs = arguments.programs / "engine_yoke", arguments.programs / "engine_starpu"
    try:
        if not arguments.peers_only:
            result.yoke = engine.time_per_task(ours, threads, arguments.repeats)
        if not arguments.yoke_only and theirs.exists():
            result.peers["starpu"] = engine.time_per_task(theirs, threads, arguments.repeats)
        elif not arguments.yoke_only:
            result.shape += " (install libstarpu-dev to compare)"
    except BenchError as error:
        result.error = str(error)
    return result


def progress(result: Result) -> Result:
    timings = {"yoke": result.yoke, **result.peers}
    times = ", ".join(f"{who} {report.duration(took)}" for who, took in timings.items() if took)
    print(f"{result.name}: {result.error or times}", file=sys.stderr)
    return result


def run(arguments: argparse.Namespace, scratch: Path) -> bool:
    """Gives whether every row ran and was right."""
    threads = machine.confine(arguments.threads)
    if arguments.avx2:
        avx2.hold()
    if not arguments.peers_only and not arguments.yoke.is_file():
        raise BenchError(f"there is no {arguments.yoke}: run `make`, or give --yoke")
    yoke = Yoke(arguments.yoke, threads, scratch)
    limits = machine.describe(arguments.programs, threads)
    cases = chosen([*CASES, *TREE_CASES, *sweep.CASES], arguments)
    skipped = report.skipped(cases, arguments.data)
    cases = [case for case in cases if not case.lack(arguments.data)]
    package = "scipy" if arguments.suite == "tree" else None  # the others' trees take minutes
    peers = Peers(threads, arguments.data, package) if cases and not arguments.yoke_only else None
    notes = (peers.notes if peers else {}) | ({"AVX2": avx2.NOTE} if arguments.avx2 else {})
    print(report.heading(limits, notes), end="\n\n", flush=True)

    if arguments.suite == "sweep":
        swept = sweep.measure(cases, yoke, peers, arguments.data, arguments.repeats)
        results, section = list(map(progress, swept)), sweep.section
    else:
        results = [progress(compare(case, yoke, peers, arguments)) for case in cases]
        section = report.sections
    if "engine" in arguments.only:
        results.append(progress(compare_engines(threads, arguments)))
    compares = arguments.suite in ("peers", "sweep", "tree")
    text, own = (section(results), ()) if compares else run_own_suite(yoke, arguments)
    print(text, *skipped, sep="\n\n")
    if arguments.json:
        rows = [asdict(result) | {"ratio": result.ratio} for result in results]
        record = {"machine": limits, "peers": notes, "rows": [*rows, *map(asdict, own)]}
        arguments.json.write_text(json.dumps(record, indent=1) + "\n")
    return not any(result.error for result in results)


def main() -> int:
    arguments = parse_arguments()
    try:
        arguments.data.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=arguments.data) as scratch:
            return 0 if run(arguments, Path(scratch)) else 1
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
