"""yoke knn search, classify and regress."""

import csv
from pathlib import Path

import numpy as np
import pytest

FASHION = Path("/usr/share/datasets/fashion-mnist")


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def norm(order):
    return lambda queries, base: np.linalg.norm(queries[:, None] - base, order, axis=2)


METRICS = {
    "euclidean": norm(2),
    "euclidean --squared": lambda queries, base: norm(2)(queries, base) ** 2,
    "manhattan": norm(1),
    "chebyshev": norm(np.inf),
    "minkowski:inf": norm(np.inf),
    "minkowski:3.5": norm(3.5),
    "cosine": lambda queries, base: 1 - unit(queries) @ unit(base).T,
    "dot": lambda queries, base: queries @ base.T,
}


def write_rows(path, rows):
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_against_numpy(yoke, points, metric):
    queries = np.random.default_rng(1).normal(size=(40, 5))
    np.save("q1.npy", queries[:15])
    np.save("q2.npy", queries[15:])
    line = "knn search x.npy --queries q1.npy q2.npy -k 7 -o n.npy --distances d.npy"
    yoke(f"{line} --metric {metric}")
    every = METRICS[metric](queries, points)
    expected = np.argsort(-every if metric == "dot" else every)[:, :7]
    assert np.array_equal(np.load("n.npy"), expected)
    assert np.allclose(np.load("d.npy"), np.take_along_axis(every, expected, 1), rtol=1e-12)


def test_a_row_is_not_its_own_neighbour_in_arrays_or_csv(yoke, points):
    yoke("knn search x.npy -k 300 -o n.npy --distances d.npy")
    neighbors, distances = np.load("n.npy"), np.load("d.npy")
    assert np.array_equal(neighbors[:, :-1], np.argsort(norm(2)(points, points))[:, 1:])
    assert (neighbors[:, -1] == -1).all()
    assert np.isnan(distances[:, -1]).all()
    header, *rows = yoke.table("knn search x.npy -k 300")
    assert header == ["query", "rank", "neighbor", "distance"]
    found = neighbors >= 0
    expected = np.column_stack([*np.nonzero(found), neighbors[found], distances[found]])
    assert np.array_equal(np.array(rows, dtype=float), expected)


def test_ids_stay_text(yoke):
    ids = ["007", "1234567890123456789", 'say "hi", twice', "two\nlines", "größe", "-5"]
    write_rows("t.csv", [["id", "x"], *([name, 2**i] for i, name in enumerate(ids))])
    rows = yoke.table("knn search t.csv --id id -k 1")[1:]
    assert [row[0] for row in rows] == ids
    assert [row[2] for row in rows] == [ids[1], *ids[:-1]]


def test_queries_are_matched_by_name_and_may_lack_ids(yoke):
    Path("base.csv").write_text("id,a,b,note\np,0,0,x\nq,0,9,y\nr,9,0,z\n")
    Path("named.csv").write_text("b,id,a,key\n8,first,0,k\n")
    Path("plain.csv").write_text("b,a\n8,0\n")
    Path("ids.txt").write_text("mine\n")
    np.save("q.npy", [[0, 8]])
    line = "knn search base.csv --id id --columns a,b -k 1 --queries"
    for queries, name in {
        "named.csv": "first",
        "named.csv --query-id key": "k",
        "plain.csv": "0",
        "q.npy": "0",
        "q.npy --query-id-file ids.txt": "mine",
    }.items():
        assert yoke.table(f"{line} {queries}")[1:] == [[name, "0", "q", "1"]]
    yoke.fails(f"{line} plain.csv --query-id key", "plain.csv", "key")


def test_arrays_of_queries_may_lack_a_numbered_id_or_target(yoke):
    np.save("base.npy", [[70, 5, 0, 0], [71, 6, 0, 9], [72, 7, 9, 0]])
    np.save("bare.npy", [[0, 8]])
    np.save("with-id.npy", [[90, 0, 8]])
    line = "knn classify base.npy --id 0 --target 1 -k 1 --queries"
    assert yoke.table(f"{line} bare.npy")[1:] == [["0", "6"]]
    assert yoke.table(f"{line} with-id.npy")[1:] == [["90", "6"]]


@pytest.mark.parametrize("header", [[], [["y", "a", "b", "c"]]])
def test_column_numbers_do_not_shift_in_narrower_queries(yoke, header):
    write_rows("first.csv", [*header, [5, 0, 0, 0], [6, 0, 9, 0]])
    write_rows("last.csv", [[0, 0, 0, 5], [0, 9, 0, 6]])
    np.save("q.npy", [[0, 8, 1]])
    line = "knn classify --queries q.npy -k 1"
    yoke.fails(f"{line} first.csv --target 0 --columns 1-2", "q.npy", "first.csv has 4")
    assert yoke.table(f"{line} last.csv --target 3 --columns 0-1")[1:] == [["0", "6"]]


@pytest.mark.parametrize(
    ("labels", "winner"), [("2 -1.0 -1", "-1.0"), ("2 7 007", "2"), ("2 1.1 1.10", "2")]
)
def test_an_integer_is_one_class_with_and_without_a_point(yoke, labels, winner):
    write_rows("train.csv", [["x", "y"], *enumerate(labels.split())])
    np.save("q.npy", [[0]])
    assert yoke.table("knn classify train.csv --target y --queries q.npy -k 3")[1] == ["0", winner]


def test_labels_that_look_missing_get_a_warning(yoke):
    np.save("x.npy", [[0], [1], [2]])
    np.save("gaps.npy", [1, np.nan, 2])
    np.save("whole.npy", [1, 0, 2])
    Path("gaps.txt").write_text("NA\nb\nNA\n")
    line = "knn classify x.npy --queries x.npy -k 1 --quiet --target-file"
    assert 'gaps.txt: the label "NA" or the like, on 2 rows' in yoke(f"{line} gaps.txt").stderr
    assert "on 1 row," in yoke(f"{line} gaps.npy").stderr
    assert yoke(f"{line} whole.npy").stderr == ""


def test_queries_under_the_bases_header_of_numbers(yoke):
    Path("base.csv").write_text(",0,1\n0,0.5,1.5\n1,2.5,3\n")
    Path("q.csv").write_text("0,1\n2.5,3\n")
    assert yoke.table("knn search base.csv --queries q.csv -k 1")[1:] == [["0", "0", "1", "0"]]


def test_dropped_rows_keep_the_others_numbers(yoke):
    Path("base.csv").write_text("x\nNA\n0\nNA\n10\n")
    Path("q.csv").write_text("x\n9\nNA\n1\nNA\n")
    line = "knn search base.csv --queries q.csv -k 2 --missing drop"
    yoke(f"{line} -o n.npy --distances d.csv")
    assert np.load("n.npy").tolist() == [[3, 1], [-1, -1], [1, 3], [-1, -1]]
    assert Path("d.csv").read_text().split()[1:] == ["0,0,3,1", "0,1,1,9", "2,0,1,1", "2,1,3,9"]


def test_classify_and_regress_against_numpy(yoke):
    random = np.random.default_rng(2)
    train, queries = random.normal(size=(500, 3)), random.normal(size=(2500, 3))
    targets, truths = random.integers(4, size=500), random.integers(4, size=2500)
    for name, array in {"x": train, "y": targets, "q": queries, "t": truths / 1}.items():
        np.save(name, array)
    near = targets[np.argsort(norm(2)(queries, train))[:, :6]]
    line = "x.npy --target-file y.npy --queries q.npy --query-target-file t.npy -k 6 -o p.npy"

    summary = yoke.json(f"knn classify {line}")
    expected = [max(votes, key=votes.count) for votes in near.tolist()]
    assert np.load("p.npy").dtype == np.int64
    assert np.load("p.npy").tolist() == expected
    assert summary["accuracy"] == np.mean(truths == expected)
    assert f"({summary['correct']} of 2,500)" in yoke(f"knn classify {line}").stderr

    summary = yoke.json(f"knn regress {line}")
    assert np.array_equal(np.load("p.npy"), near.mean(1))
    error = np.mean((near.mean(1) - truths) ** 2)
    assert summary["rmse"] == pytest.approx(error**0.5)
    assert summary["r2"] == pytest.approx(1 - error / truths.var())
    assert "RMSE" in yoke(f"knn regress {line}").stderr


@pytest.mark.parametrize(
    ("labels", "array"),
    [
        (["-3", "9007199254740993"], [-3, -1, 9007199254740993]),
        (["1.0", "2.0"], [1, -1, 2]),
        (["0.5", "2"], [0.5, np.nan, 2.0]),
        (["007", "12"], ["007", "", "12"]),
        (["größe, XL", "b"], ["größe, XL", "", "b"]),
    ],
)
def test_labels_come_back_as_they_were(yoke, labels, array):
    write_rows("train.csv", [["x", "y"], [0, labels[0]], [9, labels[1]]])
    Path("q.csv").write_text("x\n1\nNA\n8\n")
    line = "knn classify train.csv --queries q.csv --target y -k 1 --missing drop"
    assert yoke.table(line) == [["row", "prediction"], ["0", labels[0]], ["2", labels[1]]]
    assert "accuracy" not in yoke.json(f"{line} -o p.npy")
    np.testing.assert_array_equal(np.load("p.npy"), np.array(array), strict=True)


@pytest.mark.parametrize("job", ["classify", "regress"])
@pytest.mark.parametrize("missing", ["error", "drop"])
def test_only_queries_with_a_target_are_scored(yoke, job, missing):
    Path("train.csv").write_text("x,y\n0,1\n9,2\n")
    Path("q.csv").write_text("x,y\n0,\n9,2\n")
    summary = yoke.json(f"knn {job} train.csv --queries q.csv --target y -k 1 --missing {missing}")
    assert (summary["queries"], summary["scored"]) == (2, 1)


def test_sift_equals_its_ground_truth(yoke, shared):
    sift = shared / "sift"
    line = "knn search -k 100 --squared -o n.npy --distances d.npy"
    yoke(line, sift / "bigann10k_base.bvecs", "--queries", sift / "siftsmall_query.fvecs")
    for ours, theirs in (("n.npy", "groundtruth"), ("d.npy", "sqdist")):
        truth = np.fromfile(sift / f"siftsmall_query_vs_bigann10k_{theirs}.ivecs", np.int32)
        assert np.array_equal(np.load(ours), truth.reshape(100, 101)[:, 1:])


@pytest.mark.skipif(not FASHION.is_dir(), reason="dataset-fashion-mnist is not installed")
def test_the_nearest_neighbour_on_fashion_mnist(yoke):
    summary = yoke.json(
        f"knn classify {FASHION}/train-images-idx3-ubyte.gz -k 1"
        f" --target-file {FASHION}/train-labels-idx1-ubyte.gz"
        f" --queries {FASHION}/t10k-images-idx3-ubyte.gz"
        f" --query-target-file {FASHION}/t10k-labels-idx1-ubyte.gz"
    )
    assert (summary["correct"], summary["scored"]) == (8497, 10000)
