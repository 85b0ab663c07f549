"""yoke kmeans and yoke predict."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file


def write_table(path, header, rows):
    np.savetxt(path, rows, delimiter=",", header=header, comments="")


def test_labels_and_distances_belong_to_the_centres(yoke, points):
    summary = yoke.json("kmeans x.npy -k 3 -o l.npy --centers c.npy --distances d.npy --tol 0")
    labels, centers, distances = np.load("l.npy"), np.load("c.npy"), np.load("d.npy")
    assert (labels.dtype, centers.dtype, distances.dtype) == (np.int64, np.float64, np.float64)
    assert (labels.shape, centers.shape, distances.shape) == ((300,), (3, 5), (300,))
    to_each = np.linalg.norm(points[:, None] - centers, axis=2)
    assert np.array_equal(labels, to_each.argmin(1))
    assert np.allclose(distances, to_each.min(1), rtol=1e-13)
    assert np.allclose(centers, [points[labels == i].mean(0) for i in range(3)])
    assert summary["inertia"] == pytest.approx((distances**2).sum())
    assert (summary["rows"], summary["columns"], summary["k"]) == (300, 5, 3)
    assert summary["converged"]
    assert min(summary["iterations"], summary["seconds"], summary["peak_memory"]) > 0
    [cpu] = summary["devices"]
    assert (cpu["name"], cpu["bytes_moved"], cpu["tasks"] > 0) == ("cpu", 0, True)


def test_csv_holds_exactly_what_the_arrays_do(yoke, points):
    yoke("kmeans x.npy -k 3 -o l.npy --centers c.npy --distances d.npy")
    done = yoke("kmeans x.npy -k 3 --centers c.csv --distances d.CSV")
    Path("l.csv").write_text(done.stdout)
    assert "300 rows of 5 columns into 3 clusters" in done.stderr
    assert "wrote c.csv" in done.stderr
    headers = {"l.csv": "row,cluster", "d.CSV": "row,distance", "c.csv": "cluster,x0,x1,x2,x3,x4"}
    for name, header in headers.items():
        array = np.load(name[0] + ".npy")
        assert Path(name).read_text().splitlines()[0] == header
        expected = np.column_stack([np.arange(len(array)), array])
        assert np.array_equal(np.loadtxt(name, delimiter=",", skiprows=1), expected)
    assert yoke("kmeans x.npy -k 3 --centers - -q").stdout == Path("c.csv").read_text()
    assert yoke("kmeans x.npy -k 3 --quiet").stderr == ""


@pytest.mark.parametrize("method", ["k-means++", "greedy", "scalable", "random"])
def test_each_way_to_start_finds_separate_clusters(yoke, points, method):
    yoke(f"kmeans x.npy -k 3 --init {method} --restarts 10 -o l.npy")
    labels = np.load("l.npy")
    assert np.array_equal(labels, np.tile(labels[:3], 100))
    assert len(set(labels)) == 3


def test_options_reach_the_job(yoke, points):
    stopped = yoke.json("kmeans x.npy -k 20 --max-iter 2 --tol 0")
    assert (stopped["iterations"], stopped["converged"]) == (2, False)
    plain = yoke.json("kmeans x.npy -k 20")
    assert yoke.json("kmeans x.npy -k 20 --tol 10")["iterations"] < plain["iterations"]
    assert yoke.json("kmeans x.npy -k 20 --seed 1")["inertia"] != plain["inertia"]
    assert yoke.json("kmeans x.npy -k 20 --sample 40 -o l.npy")["inertia"] > plain["inertia"]
    assert np.load("l.npy").shape == (300,)
    yoke("kmeans x.npy -k 3 --spherical --centers c.npy")
    assert np.allclose(np.linalg.norm(np.load("c.npy"), axis=1), 1)


@pytest.mark.parametrize("header", [None, "a,b,c,d,e", "a,cluster,c,d,e"])
def test_a_run_goes_on_from_whatever_another_wrote(yoke, points, header):
    data = "x.npy" if header is None else "x.csv"
    write_table("x.csv", header or "", points)
    line = f"kmeans {data} --max-iter 1 -o /dev/null --centers"
    yoke(f"{line} c.npy -k 7 --model c.safetensors")
    yoke(f"{line} c.csv -k 7")
    write_table("plain.csv", "", np.load("c.npy"))
    expected = yoke(f"{line} - --init c.npy -k 7").stdout
    for start in ("c.csv", "plain.csv", "c.safetensors"):
        assert yoke(f"{line} - --init {start}").stdout == expected
    assert yoke(f"{line} - --init -", feed=Path("c.csv").read_bytes()).stdout == expected


def test_dropped_rows_keep_the_others_numbers(yoke):
    Path("t.csv").write_text("name,a\nu,NA\n007,0\nv,\nw,10\nz,?\n")
    line = "kmeans t.csv -k 1 --columns a --missing"
    assert yoke.json(f"{line} drop -o l.npy --distances d.npy")["dropped_rows"] == 3
    assert np.load("l.npy").tolist() == [-1, 0, -1, 0, -1]
    assert np.array_equal(np.load("d.npy"), [np.nan, 5, np.nan, 5, np.nan], equal_nan=True)
    assert yoke(f"{line} drop").stdout == "row,cluster\n1,0\n3,0\n"
    assert yoke(f"{line} drop --id name").stdout == "row,cluster\n007,0\nw,0\n"
    assert yoke(f"{line} mean --distances -").stdout == "row,distance\n0,0\n1,5\n2,0\n3,5\n4,0\n"


@pytest.mark.parametrize("options", ["", "--spherical"])
def test_predict_repeats_the_fit_with_columns_matched_by_name(yoke, points, options):
    write_table("x.csv", "a,b,c,d,e", points)
    write_table("turned.csv", "e,d,c,b,a,extra", np.column_stack([points[:, ::-1], range(300)]))
    fit = yoke.json(f"kmeans x.csv -k 6 {options} --model m.st -o l.csv --distances d.npy")
    for data in ("x.csv", "turned.csv", "x.npy"):
        again = yoke.json(f"predict m.st {data} -o p.csv --distances e.npy")
        assert again["inertia"] == fit["inertia"]
        assert Path("p.csv").read_bytes() == Path("l.csv").read_bytes()
        assert Path("e.npy").read_bytes() == Path("d.npy").read_bytes()
    line = f"kmeans turned.csv --columns e,d,c,b,a {options} --init m.st --max-iter 1"
    assert yoke(line).stdout == Path("l.csv").read_text()

    write_table("lacking.csv", "a,b,c,d,f", points)
    np.save("narrow.npy", points[:, :4])
    yoke.fails("predict m.st lacking.csv", "lacking.csv", '"e"')
    yoke.fails("predict m.st narrow.npy", "narrow.npy", "4 columns", "m.st has 5")
    yoke.fails("kmeans lacking.csv --init m.st", "m.st", '"f"')
    assert yoke("predict m.st lacking.csv --columns 0-4").stdout == Path("l.csv").read_text()


def test_predict_does_without_a_numbered_target(yoke, points):
    np.save("labelled.npy", np.column_stack([range(300), points]))
    labels = yoke("kmeans labelled.npy --target 0 -k 3 --model m.st").stdout
    for data in ("labelled.npy", "x.npy"):
        assert yoke(f"predict m.st {data} --target 0").stdout == labels


def test_models_pass_to_and_from_python(yoke, points):
    write_table("x.csv", "a,b,c,d,größe", points)
    labels = yoke("kmeans x.csv -k 3 --model m.safetensors --centers c.npy").stdout
    tensors = load_file("m.safetensors")
    with safe_open("m.safetensors", "np") as file:
        metadata = file.metadata()
    assert np.array_equal(tensors["centers"], np.load("c.npy"))
    assert tensors["sizes"].tolist() == [100, 100, 100]
    assert (metadata["job"], metadata["format_version"]) == ("kmeans", "1")
    names = ["a", "b", "c", "d", "größe"]
    assert json.loads(metadata["feature_names"]) == names
    assert yoke.json("inspect m.safetensors")["feature_names"] == names
    assert "3 centres of 5 columns" in yoke("inspect m.safetensors").stdout

    save_file(tensors, "copy.safetensors", metadata)
    assert yoke("predict copy.safetensors x.csv").stdout == labels
    save_file(tensors, "newer.safetensors", {**metadata, "format_version": "2"})
    yoke.fails("predict newer.safetensors x.csv", "newer.safetensors", "upgrade")
    tensors["centers"][0, 0] = np.nan
    save_file(tensors, "bad.safetensors", metadata)
    yoke.fails("predict bad.safetensors x.csv", "damaged", "checksum")
    del metadata["checksum.centers"]
    save_file(tensors, "bad.safetensors", metadata)
    yoke.fails("predict bad.safetensors x.csv", "damaged", "NaN")
    yoke.fails("predict x.csv m.safetensors", "x.csv: not a model")


def test_weights_come_from_a_column_or_a_file(yoke, points, mpich):
    weights = np.arange(300) % 4
    write_table("t.csv", "a,b,w,c,d,e", np.insert(points, 2, weights, axis=1))
    np.save("w.npy", weights)
    summary = yoke.json("kmeans t.csv -k 3 --weights w --tol 0 -o l.npy --centers c.npy")
    labels, centers = np.load("l.npy"), np.load("c.npy")
    means = [np.average(points[labels == i], 0, weights[labels == i]) for i in range(3)]
    assert np.allclose(centers, means, rtol=1e-13)
    assert summary["inertia"] == pytest.approx(weights @ ((points - centers[labels]) ** 2).sum(1))
    yoke("kmeans x.npy -k 3 --weights-file w.npy --tol 0 -o l.npy --centers d.npy", under=mpich(2))
    assert np.array_equal(np.load("d.npy"), centers)


def test_weights_follow_their_rows_and_are_checked(yoke):
    Path("t.csv").write_text("x,w\n0,1\n,100\n4,3\n")
    Path("w.txt").write_text("1\n-2\n3\n")
    yoke("kmeans t.csv -k 1 --weights w --missing drop --centers c.npy")
    assert np.load("c.npy").tolist() == [[3]]
    line = "kmeans t.csv -k 1 --columns w"
    yoke.fails(f"{line} --weights-file w.txt", "the weight of row 1 is -2")
    yoke.fails(f"{line} --weights-file w.txt --target x", "--columns")
    Path("w.csv").write_text("1\n2\n3\n")
    yoke.fails(f"{line} --weights-file w.csv -o w.csv", "also an input")
    Path("two.csv").write_text("u,v\n1,3\n1,9\n1,1\n")
    line = "kmeans t.csv -k 1 --columns x --missing drop --centers c.npy"
    yoke(f"{line} --weights-file two.csv --weights v")
    assert np.load("c.npy").tolist() == [[1]]


def test_errors_in_weights_do_not_speak_of_targets(yoke):
    Path("target.csv").write_text("x,gap,word\n0,1,1\n4,,b\n")
    Path("one.txt").write_text("1\n")
    np.save("nan.npy", [1, np.nan])
    for options, words in {
        "--weights nope": '"nope" (wanted by --weights)',
        "--columns word --weights x": "name it with --id, or leave",
        "--columns x --weights x": "is the id or the weight,",
        "--columns x --weights gap": 'target.csv: line 3, column 1 ("gap"): "" is a missing weight',
        "--columns x --weights word": "numeric weights, so check --weights",
        "--columns x --weights-file target.csv": "ids or weights needs one column",
        "--columns x --weights-file one.txt": "1 weights, but",
        "--columns x --weights-file nan.npy": "the weight is NaN",
    }.items():
        yoke.fails(f"kmeans target.csv -k 1 {options}", words)
