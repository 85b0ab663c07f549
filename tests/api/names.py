"""The public names that no ABI has, in groups: macros, flags, JSON keys, variables and Python's."""

import dataclasses
import inspect
import json
import re
import shutil
import subprocess
import warnings
from pathlib import Path

import numpy as np

import yoke

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 60  # seconds
TABLE = "t.csv --columns a,b,c"
# Each is run with --json, among the files of tests/cli/earlier_files.
RUNS = {
    "kmeans": f"kmeans {TABLE} -k 3 --checkpoint saves --trace trace.json",
    "knn search": f"knn search {TABLE} -k 2",
    "knn classify": f"knn classify {TABLE} --queries t.csv --target kind -k 2",
    "knn regress": "knn regress t.csv --columns a,b --queries t.csv --target c -k 2",
    "dedup": f"dedup {TABLE} --max-distance 1 --pairs pairs.csv",
    "similar": f"similar {TABLE} --format csv -k 2 --threshold 0",
    "bayes train": f"bayes train {TABLE} --target kind --model b.safetensors",
    "mlp train": f"mlp train {TABLE} --target kind --hidden 2 --epochs 1 --model m.safetensors",
    "predict classes": "predict 1-mlp-classes.safetensors t.csv",
    "predict numbers": "predict 1-mlp-numbers.safetensors t.csv",
    "slide classify": "slide classify 1-slide.safetensors slide.png --mpp 0.5",
    "predict": "predict 1-kmeans.safetensors t.csv",
    "run": "run graph.json",
    "batch": "batch jobs.json",
    "plan": "plan hadoop-plus-knn-profile.json",
    "simulate": "simulate readers.json",
    "inspect": "inspect t.csv",
} | {
    f"inspect {kind}": f"inspect 1-{kind}.safetensors"
    for kind in ("kmeans", "bayes-text", "mlp-classes", "slide")
}


def _sources(pattern):
    return "".join(path.read_text() for path in sorted(ROOT.glob(pattern)))


def _constants():
    text = re.sub(r"/\*.*?\*/|\\\n", "", _sources("include/yoke/*.h"), flags=re.DOTALL)
    yield "headers", [path.name for path in ROOT.glob("include/yoke/*.h")]
    macros = []
    for name, parameters, body in re.findall(
        r"^#define (YK_\w+)(\(.*?\))?(.*)", text, re.MULTILINE
    ):
        if f"#undef {name}" in text:
            continue
        value = "".join(body.split())
        if name.endswith("_OPTIONS"):
            macros += [name + default for default in re.findall(r"(?<=,)\.\w+=[^,}]+", value)]
        plain = not (parameters or name.endswith(("_OPTIONS", "_API", "_VERSION")))
        macros.append(f"{name}={value}" if plain else name)
    for constants in re.findall(r"^enum \{(.*?)\}", text, re.MULTILINE | re.DOTALL):
        macros += "".join(constants.split()).split(",")  # no function's type shows these
    yield "macros", macros


def _flags(program):
    def help_of(*words):
        return subprocess.check_output([program, *words, "--help"], text=True)

    for line in help_of().split("Commands:\n")[1].split("\n\n")[0].splitlines():
        command, flags = line[:19].strip(), []
        text = help_of(*command.split())
        pattern = r"^  (?:(-\w), )?(--?[a-z][\w-]*)(?:(?: |\[=)([a-z0-9]+(?:\|[a-z0-9]+)+))?"
        for letter, flag, choices in re.findall(pattern, text, re.MULTILINE):
            flags += [letter, flag, *(f"{flag}={word}" for word in choices.split("|") if word)]
        yield f"flags of {command}", filter(None, flags)


def _defaults():
    """Of the options whose default the table gives as it would be typed."""
    pattern = r'\{OPTION\("([\w-]+)",(?:(?!\{OPTION).)*?\.fallback = "(.*?)"'
    found = re.findall(pattern, _sources("src/cli/options.c"), re.DOTALL)
    yield "defaults of flags", [f"{flag}={value}" for flag, value in found]


def _paths(value, above=""):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, above)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key != "energy":  # it depends on the machine
                yield above + key
                yield from _paths(inner, f"{above}{key}.")


def _summaries(program, scratch):
    shutil.copytree(ROOT / "tests/cli/earlier_files", scratch, dirs_exist_ok=True)
    for name in ("hadoop-plus-knn-profile.json", "readers.json"):
        shutil.copy(ROOT / "examples" / name, scratch)
    for name, line in RUNS.items():
        command = [program, *line.split(), "--json"]
        printed = subprocess.check_output(command, cwd=scratch, timeout=PATIENCE)
        yield f"summary of {name}", _paths(json.loads(printed))
    trace = json.loads((scratch / "trace.json").read_text())
    yield "trace", _paths({"otherData": trace["otherData"]})


def _keys():
    """From the sources, which also covers what takes a cluster, a server or sensors to print."""
    code = re.sub(r'"\s+"', "", _sources("src/**/*.c"))
    written = re.findall(r'cli_json_\w+\([^,()]+,\s*"([^"]+)"', code)
    traced = re.findall(r'\\"(\w+)\\":', _sources("src/cli/report/trace.c"))
    yield "keys written", written + traced
    read = re.findall(r'(?:yk_json_expect_\w+|\bpart)\([^;]*?"([a-z_ ]+)"\);', code)
    yield "keys read", " ".join(read).split()
    for rule in json.loads(_sources("share/graph.schema.json"))["$defs"]["step"]["allOf"]:
        yield f"step {rule['if']['properties']['op']['const']}", rule["then"]["properties"]
    promised = _sources("docs/compatibility.md").split("## Variables")[1].split("\n\n")[1]
    used = re.findall(r'"(YOKE_[A-Z0-9_]+)"', code + _sources("python/**/*.py"))
    yield "variables", [name for name in used if f"`{name}`" in promised]


def _parameters(function):
    """Each with its default, and its place if it may be given by that."""
    for at, one in enumerate(inspect.signature(function).parameters.values()):
        if one.name != "self":
            yield one.name
            yield from [f"{one.name}@{at}"] * (one.kind == one.POSITIONAL_OR_KEYWORD)
            yield from [f"{one.name}={one.default!r}".replace(" ", "")] * (one.default != one.empty)


def _members(kind):
    own = [base for base in kind.__mro__ if base.__module__.partition(".")[0] == "yoke"]
    for name in {name for base in own for name in vars(base) if not name.startswith("_")}:
        if name.endswith("_request"):  # scikit-learn adds these
            continue
        yield name
        if callable(member := getattr(kind, name)):
            yield from (f"{name}({parameter})" for parameter in _parameters(member))
    if issubclass(kind, Exception):
        yield from (f"is_{base.__name__}" for base in kind.__mro__[1:-2])
    elif dataclasses.is_dataclass(kind) or hasattr(kind, "fit"):
        yield from _parameters(kind)
    if hasattr(kind, "fit"):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of networks that have not converged
            estimator = kind(**({"max_iter": 1} if "MLP" in kind.__name__ else {}))
            estimator.fit(np.eye(9), np.arange(9) % 2)
        yield from (name for name in vars(estimator) if re.fullmatch(r"[a-z]\w*_", name))


def _python():
    yield "python", dir(yoke)
    yield "python settings", yoke.get_config()
    for name in yoke.__all__:
        if inspect.isclass(value := getattr(yoke, name)):
            yield f"yoke.{name}", _members(value)
        elif callable(value):
            yield f"yoke.{name}", _parameters(value)


def find(program, scratch):
    groups = [_constants(), _flags(program), _defaults(), _keys(), _python()]
    groups.append(_summaries(program, scratch))
    return {title: set(names) for group in groups for title, names in group}
