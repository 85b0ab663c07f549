"""What graph files compute: beside the stand-alone commands, NumPy, and themselves elsewhere."""

import json
import math
import os
from pathlib import Path

import numpy as np
import pytest
from graphs import graph, write

NAMES = ["ant", "bee", 'c,"x"']


@pytest.fixture
def table(yoke):
    """t.csv, with an id, a label and a gap in row 7; q.csv has its columns in another order."""
    random = np.random.default_rng(1)
    rows = (random.normal(size=(90, 3)) + np.arange(90)[:, None] % 3).round(3)
    labels = ['"' + NAMES[i % 3].replace('"', '""') + '"' for i in range(90)]
    lines = [f"r{i},{a},{'' if i == 7 else b},{c},{labels[i]}" for i, (a, b, c) in enumerate(rows)]
    Path("t.csv").write_text("\n".join(["name,a,b,c,kind", *lines]))
    lines = [f"{c + 0.1},q{i},{a},{b},{labels[i]}" for i, (a, b, c) in enumerate(rows[:20])]
    Path("q.csv").write_text("\n".join(["c,name,a,b,kind", *lines]))
    return rows


READ = ("read", "t.csv", {"id": "name", "target": "kind", "missing": "drop"})
FLAGS = "t.csv --id name --target kind --missing drop"


def assert_same(*names):
    for name in names:
        assert Path(f"g-{name}").read_bytes() == Path(name).read_bytes(), name


@pytest.mark.parametrize("form", ["csv", "npy"])
def test_jobs_give_the_bytes_of_their_commands(yoke, table, form):
    ports = {"l": "km", "d": "km.distances", "c": "km.centers", "n": "near", "v": "votes"}
    ports |= {"nd": "near.distances", "s": "own"}
    graph(
        t=READ,
        q=("read", "q.csv", {"like": "t"}),
        km=("kmeans", "t", {"k": 3, "restarts": 2, "model": "g-m.safetensors"}),
        near=("knn_search", None, {"base": "t", "queries": "q", "k": 4, "metric": "cosine"}),
        own=("knn_search", None, {"base": "t", "k": 89, "squared": True}),
        votes=("knn_classify", None, {"train": "t", "queries": "q", "k": 3}),
        **{f"w_{name}": write(port, f"g-{name}.{form}") for name, port in ports.items()},
    )
    steps = yoke.json("run g.json --seed 4")["steps"]
    outputs = f"-o l.{form} --distances d.{form} --centers c.{form} --model m.safetensors"
    alone = yoke.json(f"kmeans {FLAGS} -k 3 --restarts 2 --seed 4 {outputs}")
    outputs = f"-o n.{form} --distances nd.{form}"
    yoke(f"knn search {FLAGS} --queries q.csv -k 4 --metric cosine {outputs}")
    yoke(f"knn search {FLAGS} -k 89 --squared -o s.{form}")
    votes = yoke.json(f"knn classify {FLAGS} --queries q.csv -k 3 -o v.{form}")
    assert_same("m.safetensors", *(f"{name}.{form}" for name in ports))
    assert steps["t"] == {"op": "read", "dropped_rows": 1, "rows": 89, "columns": 3}
    assert steps["km"]["inertia"] == alone["inertia"]
    assert steps["votes"]["accuracy"] == votes["accuracy"]


def test_regression_and_given_centres_match_their_commands(yoke, points):
    np.save("start.npy", points[:3])
    np.save("y.npy", points[:, 0])
    graph(
        x=("read", "x.npy", {"target_file": "y.npy", "numeric_target": True}),
        start=("read", "start.npy"),
        km=("kmeans", "x", {"start": "start"}),
        guess=("knn_regress", None, {"train": "x", "queries": "start", "k": 5}),
        a=write("km", "g-l.npy"),
        b=write("guess", "g-r.csv"),
    )
    yoke("run g.json")
    yoke("kmeans x.npy --init start.npy -o l.npy")
    yoke("knn regress x.npy --target-file y.npy --queries start.npy -k 5 -o r.csv")
    assert_same("l.npy", "r.csv")


def test_ids_names_and_numbers_follow_the_rows_through_two_selections(yoke, table):
    graph(
        t=READ,
        some=("select", "t", {"where": ["a > 0.5", "kind != 'bee'"], "columns": "c,a"}),
        few=("select", "some", {"where": "@row < 60", "names": ["x", "y"]}),
        near=("knn_search", None, {"base": "few", "k": 1}),
        one=("write", "few", {"target": True}),
        two=write("near", "near.csv"),
        three=write("near", "near.npy"),
        each=("aggregate", "near", {"by": "@row"}),
        four=write("each", "each.csv"),
    )
    kept = [i for i in range(60) if i != 7 and table[i, 0] > 0.5 and i % 3 != 1]
    head, *rows = yoke.table("run g.json")
    assert head == ["row", "x", "y", "kind"]
    found = [(name, float(x), float(y), kind) for name, x, y, kind in rows]
    assert found == [(f"r{i}", table[i, 2], table[i, 0], NAMES[i % 3]) for i in kept]
    gaps = np.linalg.norm(table[kept][:, None, ::2] - table[kept][None, :, ::2], axis=2)
    nearest = np.array(kept)[(gaps + 1e9 * np.eye(len(kept))).argmin(axis=1)]
    lines = [line.split(",")[:3] for line in Path("near.csv").read_text().split()[1:]]
    assert lines == [[f"r{i}", "0", f"r{j}"] for i, j in zip(kept, nearest, strict=True)]
    assert Path("each.csv").read_text().split() == ["row,count", *(f"r{i},1" for i in kept)]
    expected = np.full((90, 1), -1)
    expected[kept, 0] = nearest
    assert np.array_equal(np.load("near.npy"), expected)


def test_every_way_to_normalize_agrees_with_numpy(yoke, points):
    points[:, 2] = 0.1
    points[5] *= [0, 0, 1, 0, 0]
    np.save("x.npy", points)
    np.save("few.npy", points[:9])
    spread, reach = points.std(axis=0), np.ptp(points, axis=0)
    spread[2] = reach[2] = 1
    expected = {
        "standard": (points - points.mean(axis=0)) / spread,
        "minmax": (points - points.min(axis=0)) / reach,
        "center": points - points.mean(axis=0),
        "unit": points / np.linalg.norm(points, axis=1, keepdims=True),
    }
    graph(
        x=("read", "x.npy"),
        few=("read", "few.npy"),
        like=("normalize", "few", {"like": "x", "float32": True}),
        **{name: ("normalize", "x", {"method": name}) for name in expected},
        **{f"w_{name}": write(name, f"{name}.npy") for name in [*expected, "like"]},
    )
    yoke("run g.json")
    for name, values in expected.items():
        assert np.allclose(np.load(f"{name}.npy"), values, rtol=1e-12, atol=1e-13), name
    assert np.array_equal(np.load("like.npy"), np.load("standard.npy")[:9].astype(np.float32))


def test_aggregating_by_a_label(yoke, table):
    functions = ["count", "sum", "mean", "min", "max", "variance", "std"]
    graph(
        t=READ,
        sums=("aggregate", "t", {"by": "@target", "columns": "b", "functions": functions}),
        out=("write", "sums"),
    )
    head, *rows = yoke.table("run g.json")
    assert head == ["kind", "count", *(f"b_{name}" for name in functions[1:])]
    assert [row[0] for row in rows] == NAMES
    for kind, row in enumerate(rows):
        b = table[[i for i in range(kind, 90, 3) if i != 7], 1]
        exact = [len(b), math.fsum(b), math.fsum(b) / len(b), b.min(), b.max()]
        assert [float(cell) for cell in row[1:6]] == exact
        assert [float(cell) for cell in row[6:]] == pytest.approx([b.var(), b.std()], rel=1e-12)


def test_labels_that_are_numbers_and_float32_columns_compare_as_people_mean(yoke):
    labels = ["9", "10", "2.0", "<=50K", "9007199254740993", "9007199254740992"]
    Path("t.csv").write_text("a,kind\n" + "".join(f"0.{i},{x}\n" for i, x in enumerate(labels)))
    kept = {
        "kind < 10": [0, 2],
        "kind == 2": [2],
        "kind == 9007199254740993": [4],
        "kind < '2'": [1],
        "kind == '<=50K'": [3],
        "a == 0.1": [1],
        "a > 0.3": [4, 5],
        "kind != nine": [0, 1, 2, 3, 4, 5],
    }
    graph(
        t=("read", "t.csv", {"target": "kind", "float32": True}),
        **{f"s{i}": ("select", "t", {"where": where}) for i, where in enumerate(kept)},
        **{f"w{i}": write(f"s{i}", f"{i}.csv") for i in range(len(kept))},
        kinds=("aggregate", "t", {"by": "kind"}),
        out=("write", "kinds"),
    )
    done = yoke("run g.json --quiet")
    for i, (where, rows) in enumerate(kept.items()):
        assert [int(line[0]) for line in Path(f"{i}.csv").read_text().split()[1:]] == rows, where
    assert done.stdout.split()[1:] == [f"{labels[i]},1" for i in (2, 0, 1, 5, 4, 3)]
    [warning] = done.stderr.splitlines()
    assert "steps.s7.where: no row has the label 'nine'" in warning


def test_no_rows_may_be_left(yoke, table):
    graph(
        t=READ,
        none=("select", "t", {"where": "a > 99"}),
        scaled=("normalize", "none"),
        sums=("aggregate", "scaled", {"by": "a"}),
        out=("write", "sums"),
    )
    assert yoke("run g.json").stdout == "a,count\n"


def test_the_same_bytes_on_any_threads_and_budget(yoke):
    random = np.random.default_rng(2)
    rows = random.normal(size=(60_000, 8)) * 10.0 ** random.integers(-6, 6, size=(60_000, 1))
    rows[:, 0] = random.integers(0, 20_000, size=len(rows))
    np.save("x.npy", rows)
    graph(
        x=("read", "x.npy"),
        rest=("select", "x", {"drop": 0}),
        scaled=("normalize", "rest"),
        km=("kmeans", "scaled", {"k": 3, "max_iter": 2, "init": "random"}),
        both=("join", "scaled", {"with": "km"}),
        means=("aggregate", "both", {"by": "cluster", "functions": ["sum", "std"]}),
        many=("aggregate", "x", {"by": 0, "columns": "1-2", "functions": ["count", "sum"]}),
        a=write("means", "means.npy"),
        b=write("many", "many.npy"),
    )
    seen = []
    for flags in ("--threads 1", "--threads 3 --memory 3M"):
        summary = yoke.json(f"run g.json {flags}")
        seen.append((Path("means.npy").read_bytes(), Path("many.npy").read_bytes()))
        if "--memory" in flags:
            assert summary["steps"]["many"]["passes"] > 1
            assert summary["spilled_bytes"] > 0
            assert summary["peak_memory"] <= 3 << 20
    assert seen[0] == seen[1]
    keys, places, counts = np.unique(rows[:, 0], return_inverse=True, return_counts=True)
    many = np.load("many.npy")
    assert np.array_equal(many[:, :2], np.c_[keys, counts])
    assert np.allclose(many[:, 2], np.bincount(places, rows[:, 1]), rtol=1e-9, atol=1e-9)


def test_a_join_that_is_only_scanned_is_not_copied(yoke):
    rows = np.random.default_rng(0).random((20_000, 40), np.float32)
    np.save("x.npy", rows)
    steps = {"x": ("read", "x.npy"), "two": ("select", "x", {"columns": "3-4"})}
    steps |= {"both": ("join", "x", {"with": "two"}), "a": write("both", "a.npy")}
    peaks = []
    for more in ({}, {"again": ("join", "two", {"with": "both"}), "b": write("again", "b.npy")}):
        graph(**steps, **more)
        peaks.append(yoke.json("run g.json --threads 1")["peak_memory"])
        assert np.array_equal(np.load("a.npy"), np.c_[rows, rows[:, 3:5]])
    assert np.array_equal(np.load("b.npy"), np.c_[rows[:, 3:5], rows, rows[:, 3:5]])
    assert peaks[0] + rows.nbytes < peaks[1]


def test_the_first_bad_value_of_a_join_is_named_on_either_side(yoke):
    rows = np.ones((50, 2))
    rows[7, 0], rows[5, 1] = np.nan, np.inf
    np.save("x.npy", rows)
    graph(
        x=("read", "x.npy"),
        left=("select", "x", {"columns": 0}),
        right=("select", "x", {"columns": 1}),
        both=("join", "left", {"with": "right"}),
        sums=("aggregate", "both", {"functions": "sum"}),
        out=("write", "sums"),
    )
    done = yoke.run("run g.json")
    assert done.returncode == 2
    assert "'right': row 5, column 0: the value is infinite" in done.stderr


def test_parameters_come_from_the_file_and_the_command_line(yoke, points):
    np.save("more.npy", points[:10])
    graph(
        top={"params": {"data": "x.npy", "k": 2, "tag": "a", "model": None}},
        x=("read", "${data}"),
        km=("kmeans", "x", {"k": "${k}", "model": "${model}"}),
        out=write("km", "$${tag}-${tag}-${k}.csv"),
    )
    assert yoke.json("run g.json")["steps"]["km"]["k"] == 2
    sets = "--set k=3 --set data=more.npy --set data=x.npy --set km.max_iter=1 --set=tag=${k}"
    steps = yoke.json(f"run g.json {sets}")["steps"]
    assert (steps["x"]["rows"], steps["km"]["k"], steps["km"]["iterations"]) == (310, 3, 1)
    assert sorted(path.name for path in Path().glob("*.csv")) == [
        "${tag}-${k}-3.csv",
        "${tag}-a-2.csv",
    ]


def test_parameters_cannot_blow_a_small_file_up(yoke):
    read = ("read", None, {"path": ["${long}/"] * 10_000})
    graph(top={"params": {"long": "x" * 60_000}}, rows=read, out=write("rows", "out.csv"))
    yoke.fails("run g.json --dot", "g.json: line", "over 64 MiB")


def test_the_result_goes_where_a_jobs_does(yoke, points):
    graph(x=("read", "-"), km=("kmeans", "x", {"k": 3}), out=("write", "km"))
    feed = Path("x.npy").read_bytes()
    assert yoke("run g.json", feed=feed).stdout == yoke("kmeans x.npy -k 3").stdout
    yoke("run g.json --set x.path=x.npy -o g-l.npy --trace t.json --report r.html")
    yoke("kmeans x.npy -k 3 -o l.npy")
    assert_same("l.npy")
    assert "out" in {
        event.get("name") for event in json.loads(Path("t.json").read_text())["traceEvents"]
    }
    assert "inertia" in Path("r.html").read_text()
    assert (
        "all of it is saved in yoke-result-"
        in yoke.terminal("run g.json --set x.path=x.npy").read()
    )


def test_a_batch_orders_graphs_by_the_files_inside_them(yoke, points):
    graph("a.json", x=("read", "x.npy"), z=("normalize", "x"), out=write("z", "z.npy"))
    graph("b.json", z=("read", "z.npy"), km=("kmeans", "z", {"k": 1}), out=("write", "km"))
    jobs = ["run a.json", "run b.json --set km.k=3 -o g-l.csv", "kmeans z.npy -k 3 -o l.csv"]
    Path("jobs.json").write_text(json.dumps(jobs))
    assert yoke.json("batch jobs.json")["jobs"][1]["summary"]["steps"]["km"]["k"] == 3
    assert_same("l.csv")


def test_a_drawing_escapes_text_and_needs_no_data(yoke):
    graph(
        x=("read", 'a"];\\N &lt;\n\x1b.csv'),
        km=("kmeans", "x", {"k": 2}),
        out=("write", "km.centers"),
    )
    lines = yoke("run g.json --dot").stdout.splitlines()
    assert r'  "x" [label="x\nread\npath = a\"];\\N &amp;lt;\\n\\x1b.csv"];' in lines
    assert '  "km" -> "out" [label="centers"];' in lines


def test_a_check_writes_nothing(yoke, points):
    graph(x=("read", "x.npy"), km=("kmeans", "x", {"k": 2}), out=write("km", "l.csv"))
    assert "ready to run" in yoke("run g.json --check").stderr
    assert not Path("l.csv").exists()
    yoke.fails("run g.json --check --set km.k=301", "line 3: steps.km.k", "only 300 rows")
    yoke.fails("run g.json --check --set out.path=x.npy", "also an input")
    yoke.fails("run g.json --check --set out.path=l.txt", "unknown output format")
    os.mkfifo("pipe")  # opening it would wait for a reader
    yoke("run g.json --check --set out.path=pipe")
