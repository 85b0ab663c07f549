"""Help, suggestions, and mistakes on the command line."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

COMMANDS = [
    "run",
    "kmeans",
    "knn search",
    "knn classify",
    "knn regress",
    "mlp train",
    "dedup",
    "predict",
    "inspect",
    "devices",
]
MANUAL = Path(__file__).resolve().parents[2] / "docs" / "command.md"


def test_the_overview_lists_every_command(yoke):
    overview = yoke("--help").stdout
    assert all(f"  {command} " in overview for command in COMMANDS)
    assert yoke("help").stdout == overview
    assert "knn classify" in yoke("knn --help").stdout
    assert re.fullmatch(r"yoke \d+\.\d+\.\d+\n", yoke("--version").stdout)
    yoke.fails("", "give one of these commands")
    yoke.fails("knn", "give one of these commands")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_the_screen_and_agrees_with_the_manual(yoke, command):
    text = yoke(f"{command} --help").stdout
    assert text == yoke(f"help {command}").stdout == yoke(f"{command} -h").stdout
    assert max(map(len, text.splitlines())) <= 80
    options = re.findall(r"^  (?:-\w, )?(--?[\w-]+)", text, re.MULTILINE)
    assert "--json" in options
    assert [option for option in options if f"`{option}" not in MANUAL.read_text()] == []


@pytest.mark.parametrize("command", COMMANDS[:-1])
def test_the_examples_lack_only_their_files(yoke, command):
    text = yoke(f"{command} --help").stdout.replace("\\\n", "")
    examples = re.findall(r"^  yoke (.*)", text, re.MULTILINE)
    assert examples
    for example in examples:
        assert "No such file" in yoke.run("", *shlex.split(example)).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("kmaens x.npy", "did you mean 'kmeans'?"),
        ("k-means x.npy", "did you mean 'kmeans'?"),
        ("knn serach x.npy", "did you mean 'knn search'?"),
        ("classify x.npy", "did you mean 'knn classify'?"),
        ("frobnicate", "see 'yoke --help'"),
        ("--verison", "did you mean '--version'?"),
        ("--json kmeans", "the command comes before"),
        ("kmeans x.npy -k 2 --centres c.npy", "did you mean '--centers'?"),
        ("kmeans x.npy -k 2 --max_iter 5", "did you mean '--max-iter'?"),
        ("kmeans x.npy -k 2 -output a.npy", "did you mean '--output'?"),
        ("kmeans x.npy --k 2", "did you mean '-k'?"),
        ("kmeans x.npy -k 2 --queries x.npy", "--queries does not apply to kmeans"),
        ("kmeans x.npy -k 2 --metric cosine", "for cosine, give --spherical"),
        ("kmeans x.npy --n_clusters 2", "did you mean '-k'?"),
        ("kmeans x.npy -k 2 --n-init=5", "did you mean '--restarts'?"),
        ("kmeans x.npy -k 2 --jobs 5", "did you mean '--threads'?"),
        ("knn search x.npy -k 2 --n-init 5", "see 'yoke knn search --help'"),
        ("knn x.npy -k 2", "write 'knn search' or 'knn classify' or 'knn regress'"),
        ("bayes train x.npy -o m", "did you mean '--model'?"),
        ("bayes predict m x.npy", "'yoke predict MODEL DATA..'"),
        ("kmeans x.npy -k 2 --init kmeans++", "did you mean 'k-means++'?"),
        ("kmeans x.npy", "needs -k"),
        ("kmeans -k 2", "needs data"),
        ("kmeans x.npy -k", "-k needs a value"),
        ("kmeans x.npy -o -k 2", "-o needs a value"),
        ("kmeans x.npy -k 0", "from 1 up, not '0'"),
        ("kmeans x.npy -k -3", "not '-3'"),
        ("kmeans x.npy -k 2.5", "not '2.5'"),
        ("kmeans x.npy -k 99999999999999999999", "whole number"),
        ("kmeans x.npy -k 2 --tol nan", "--tol takes"),
        ("kmeans x.npy -k 2 --seed -1", "--seed takes"),
        ("kmeans x.npy -k 2 --memory 2X", "such as 512M"),
        ("kmeans x.npy -k 2 --memory 512", "such as 512M"),
        ("-v", "did you mean '--version'?"),
        ("kmeans x.npy -k 2 --memory 1K", "budget"),
        ("kmeans x.npy -k 2 --missing skip", "error|drop|mean"),
        ("kmeans x.npy -k 2 --delimiter ab", "one character"),
        ("kmeans x.npy -k 2 --json=yes", "takes no value"),
        ("kmeans x.npy -k 2 --header --no-header", "exclude each other"),
        ("kmeans x.npy -k 2 --devices cpu,cuda", "'cuda' not found"),
        ("kmeans x.npy -k 2 --policy best", "best"),
        ("knn search x.npy -k 2 --metric cosin", "did you mean 'cosine'?"),
        ("knn search x.npy -k 2 --metric minkowski", "did you mean 'minkowski:P'?"),
        ("knn search x.npy -k 2 --metric minkowski:0.5", "from 1"),
        ("knn search x.npy -k 2 --metric dot --squared", "only to --metric euclidean"),
        ("knn search --queries x.npy x.npy -k 2", "before --queries"),
        ("knn search - --queries - -k 2", "only once"),
        ("knn classify x.npy --target 0 -k 2", "needs --queries"),
        ("knn regress x.npy --queries x.npy -k 2", "needs --target"),
        ("predict x.npy", "needs data"),
        ("devices x.npy", "takes no files"),
    ],
)
def test_mistakes(yoke, points, line, message):
    yoke.fails(line, message)


def test_one_vector_is_not_taken_for_a_query(yoke):
    np.save("base.npy", np.eye(3))
    np.save("one.npy", np.ones(3))
    yoke.fails("knn search base.npy --queries one.npy -k 1", "reshape(1, -1)")


def test_a_feature_that_looks_like_an_id_gets_a_warning(yoke):
    def warned(name, options=""):
        Path("t.csv").write_text(f"x,{name}\n0,1\n5,2\n")
        return "name it with --id" in yoke(f"kmeans t.csv -k 1 {options}").stderr

    assert all(map(warned, ["id", "user_ID", "movieId"]))
    assert not any(map(warned, ["acid", "PAID", "d"]))
    assert not any(warned("id", options) for options in ("--id id", "--columns x,id"))


def test_every_way_to_spell_an_option(yoke, points):
    expected = yoke("kmeans x.npy -k 3 --seed 5").stdout
    Path("-x.npy").symlink_to("x.npy")
    assert yoke("kmeans -k3 --seed=5 --devices cpu -- -x.npy").stdout == expected
    assert yoke("kmeans --seed 5 -k=3 x.npy -o- --max-iter 3e2").stdout == expected


@pytest.mark.parametrize("size", ["96M", "96m", "96MiB", "96MB", "0.09375G", "100663296"])
def test_devices_shows_the_budget_in_binary_units(yoke, size):
    [cpu] = yoke.json(f"devices --devices cpu --threads 3 --memory {size}")["devices"]
    assert (cpu["name"], cpu["threads"], cpu["memory"]) == ("cpu", 3, 96 << 20)
    assert re.search(rf"cpu .* 96.0 MiB +{cpu['kernels']}", yoke(f"devices --memory {size}").stdout)


def test_an_unknown_kernel_level_is_refused(yoke):
    yoke.fails("devices", "YOKE_ISA", env={"YOKE_ISA": "mmx"})
