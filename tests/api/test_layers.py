"""Includes only point down the table of layers in docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TABLE = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
ROWS = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", TABLE, re.MULTILINE)
LAYERS = [folder for folder, _ in ROWS]
HOMES = {f"yoke/{name}": folder for folder, cell in ROWS for name in re.findall(r"`(.+?)`", cell)}
# The runtime's layers, which jobs and patterns reach through public headers. Patterns also have
# five services of the layers below the engine, which are not worth keeping public for good.
RUNTIME = {"data", "cluster", "device", "model", "policy", "checkpoint", "engine", "power", "sim"}
SERVICES = {
    "checkpoint/facts.h",
    "cluster/cluster.h",
    "data/renumber.h",
    "data/vacate.h",
    "policy/lessor.h",
}
# And jobs have four of the patterns' private headers, for the same reason.
HELPERS = {
    "patterns/bytes.h",
    "patterns/corpus/corpus.h",
    "patterns/shelf/shelf.h",
    "patterns/vacate.h",
}


def included_by(text):
    """The project's own headers, between quotes or brackets."""
    spelled = re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', text, re.MULTILINE)
    own = tuple(f"{folder}/" for folder in ("yoke", "..", *LAYERS))
    return [other for mark, other in spelled if mark == '"' or other.startswith(own)]


@pytest.fixture(scope="module")
def includes():
    """What each file of the project includes of it, both as #include spells them."""
    paths = {
        str(path.relative_to(root)): path
        for root in (ROOT / "src", ROOT / "include")
        for path in root.rglob("*")
        if path.suffix in (".c", ".h", ".cl", ".cu")
    }
    del paths["yoke/yoke.h"]
    return {name: included_by(path.read_text()) for name, path in paths.items()}


def layer_of(name):
    return HOMES.get(name, name.partition("/")[0])


def fault_of(name, other, includes):
    if other not in includes:
        return "no layer has it; give its path from src/ or include/"
    if name in HOMES and other not in HOMES:
        return "it is private"
    if LAYERS.index(layer_of(other)) > LAYERS.index(layer_of(name)):
        return "it is in a higher layer"
    if name.startswith("jobs/") and other.startswith("patterns/") and other not in HELPERS:
        return "use the public headers"
    return None


def insides_reached(name, includes):
    """The runtime's private headers that a file includes, also through other headers."""
    seen, waiting = set(), [name]
    while waiting:
        for other in set(includes.get(waiting.pop(), ())) - seen:
            seen.add(other)
            if other.partition("/")[0] in RUNTIME:
                yield other
            else:
                waiting.append(other)


def faults(includes):
    for name, others in includes.items():
        for other in others:
            if fault := fault_of(name, other, includes):
                yield f"{name} includes {other}: {fault}"
        if name.startswith(("jobs/", "patterns/")):
            allowed = SERVICES if name.startswith("patterns/") else set()
            for other in set(insides_reached(name, includes)) - allowed:
                yield f"{name} reaches {other}: use the public headers"


def test_the_table_has_every_folder_and_public_header(includes):
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "src").iterdir())
    assert sorted(HOMES) == sorted(name for name in includes if name.startswith("yoke/"))


def test_includes_point_down(includes):
    assert list(faults(includes)) == []


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("data/new.c", "engine/engine.h"),
        ("io/new.c", "yoke/dataset.h"),
        ("base/new.c", "../data/store.h"),
        ("yoke/task.h", "base/util.h"),
        ("jobs/new.c", "policy/lessor.h"),
        ("jobs/new.c", "math/new.h"),
        ("jobs/new.c", "patterns/leases/wire.h"),
        ("patterns/new.c", "engine/lanes.h"),
    ],
)
@pytest.mark.parametrize("line", ['#include "{}"', "# include<{}>"])
def test_a_fault_is_found(includes, name, other, line):
    some = {"math/new.h": ["device/device.h"], name: included_by(line.format(other))}
    assert [fault for fault in faults(dict.fromkeys(includes, ()) | some) if fault.startswith(name)]
