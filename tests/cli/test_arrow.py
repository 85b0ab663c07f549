"""Parquet and Arrow, in and out. Starting Python takes a while, so the rarer cases are `long`."""

import csv
import decimal
import gzip
import json
import uuid
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather
from stores import batch, helper, helper_program, lists, peak_memory, stop_after_a_save  # noqa: F401


def same(*names):
    return len({Path(name).read_bytes() for name in names}) == 1


def read_csv(name):
    with Path(name).open(newline="") as file:
        return list(csv.reader(file))


def as_text(table):
    """As Yoke's CSV would have it, but for how real numbers are spelled."""
    return [table.column_names, *([str(v) for v in row.values()] for row in table.to_pylist())]


def write_stream(table, name, rows):
    with pa.ipc.new_stream(name, table.schema) as writer:
        writer.write_table(table, rows)


@pytest.fixture
def rows(points):
    """x.npy, with values that a float16 holds."""
    values = points.astype(np.float16).astype(np.float32)
    np.save("x.npy", values)
    return values


def test_every_layout_gives_the_bytes_of_the_array(yoke, rows):
    kinds = [None, pa.list_(pa.float64()), pa.large_list(pa.float32())]
    Path("parts").mkdir()
    for part, kind in enumerate(kinds):
        table = pa.table({"v": lists(rows[100 * part : 100 * part + 100], kind)})
        pq.write_table(table, f"parts/part-{5 * part}.parquet", row_group_size=7 + 50 * part)
    pq.write_table(table[:0], "parts/part-7.parquet")
    pq.write_metadata(table.schema, "parts/_common_metadata")
    plain = pa.table({f"c{i}": rows[:, i] for i in range(5)})
    mixed = pa.table({"note": ["a"] * 300, "rest": lists(rows[:, 1:]), "first": rows[:, 0]})
    pq.write_table(pa.table({"v": lists(rows.astype(np.float16))}), "half.bin")
    pq.write_table(mixed, "mixed.parquet")
    feather.write_feather(plain, "plain.feather", chunksize=64)
    write_stream(pa.table({"v": lists(rows, kinds[1])}), "stream.arrows", 33)
    inputs = ["x.npy", "parts", "half.bin", "plain.feather", "stream.arrows"]
    inputs += ["mixed.parquet --columns first,rest"]
    batch(yoke, *(f"kmeans {x} -k 3 -o {i}.npy --centers c{i}.npy" for i, x in enumerate(inputs)))
    assert same(*(f"{i}.npy" for i in range(6)))
    assert same(*(f"c{i}.npy" for i in range(6)))


def test_ids_targets_and_nulls_are_as_in_csv(yoke, rows):
    values = [None if i % 50 == 3 else row for i, row in enumerate(rows.tolist())]
    values[8][2], values[9] = None, []
    ids = [f'00{i},"x"' for i in range(300)]
    labels = [None if i == 20 else "abc"[i % 3] for i in range(300)]
    table = pa.table({"id": ids, "v": values, "y": pa.array(labels).dictionary_encode()})
    pq.write_table(table, "t.parquet", row_group_size=64)
    with Path("t.csv").open("w", newline="") as file:
        lines = [[i, *(v or [None] * 5), y] for i, v, y in zip(ids, values, labels, strict=True)]
        csv.writer(file).writerows([["id", *(f"v[{i}]" for i in range(5)), "y"], *lines])
    jobs = [
        "kmeans t.{0} -k 3 --id id --columns v --missing mean -o mean-{0}.csv",
        "knn classify t.{0} --queries t.{0} -k 3 --id id --target y --missing drop -o drop-{0}.csv",
    ]
    batch(yoke, *(job.format(kind) for job in jobs for kind in ("csv", "parquet")))
    assert same("mean-csv.csv", "mean-parquet.csv")
    assert same("drop-csv.csv", "drop-parquet.csv")
    assert [row[0] for row in read_csv("mean-parquet.csv")[1:]] == ids
    assert len(read_csv("drop-parquet.csv")) == 1 + 300 - 8
    yoke.fails("kmeans t.parquet -k 3 --columns v", "t.parquet: row 3", '"v[0]"', "--missing drop")


def test_results_are_typed_tables_and_centres_can_be_read_back(yoke, rows):
    names = [f"{i:03}" for i in range(300)]
    pq.write_table(pa.table({"name": names, "n": range(300), "v": lists(rows)}), "t.parquet")
    kmeans, knn = "kmeans t.parquet --columns v", "knn search t.parquet --columns v -k 2 --id name"
    batch(
        yoke,
        f"{kmeans} -k 3 --id n -o a.parquet --centers c.parquet",
        f"{kmeans} -k 3 --id n -o a.csv --centers c.npy",
        f"{kmeans} --init c.parquet --max-iter 1 --centers again.npy",
        f"{knn} -o near.feather",
        f"{knn} -o near.csv",
    )
    labels, near = pq.read_table("a.parquet"), feather.read_table("near.feather")
    assert labels.schema.types == [pa.int64(), pa.int64()]
    assert as_text(labels) == read_csv("a.csv")
    assert near.schema.types == [pa.string(), pa.int64(), pa.string(), pa.float64()]
    assert as_text(near) == read_csv("near.csv")
    assert pq.read_table("c.parquet")["v"].to_pylist() == np.load("c.npy").tolist()
    assert same("c.npy", "again.npy")


def test_text_and_entries_are_read_as_from_csv(yoke, text):
    sentences = ['a "good"\nfilm', "bad, bad film", None, "good fun"] * 5
    columns = {"text": sentences, "y": [1, 0, 0, 1] * 5, "unused": [[1.0]] * 20}
    pq.write_table(pa.table(columns), "t.parquet")
    ratings = {"user": list("aabbc"), "item": [1, 2, 1, 3, 2], "rating": [1.5, 2, 3, 4, 5]}
    pq.write_table(pa.table(ratings), "r.parquet")
    for name, table in (("t.csv", columns), ("r.csv", ratings)):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows([table, *zip(*table.values(), strict=True)])
    for kind in ("csv", "parquet"):
        yoke(f"bayes train t.{kind} --text text --target y --model {kind}.safetensors")
        yoke(f"similar r.{kind} -k 2 -o {kind}.csv")
    assert same("csv.safetensors", "parquet.safetensors")
    assert same("csv.csv", "parquet.csv")


def test_inspect_shows_a_list_as_one_column(yoke, rows):
    pq.write_table(pa.table({"id": ["a", None] * 150, "v": lists(rows)}), "t.parquet")
    lines = [line.split() for line in yoke("inspect t.parquet --memory 4G").stdout.splitlines()]
    assert " ".join(lines[0]) == "t.parquet: 300 rows, 6 columns (parquet, float32)"
    assert lines[3][:5] == ["0", "id", "150", "150", "a,"]
    assert lines[4][:7] == ["1", "v", "(list", "of", "5)", "0", "0"]


def test_a_build_without_the_package_says_how_to_get_it(yoke, rows):
    pq.write_table(pa.table({"v": lists(rows)}), "renamed.csv")
    plain = {"YOKE_ARROW": "", "PATH": "/nowhere"}
    for words, need in [
        ("renamed.csv", "renamed.csv: reading Parquet"),
        ("x.npy -o a.feather", "a.feather: writing Arrow"),
        ("s3://key:secret@bucket/x.npy", "s3://bucket/x.npy: reading a URL"),
    ]:
        yoke.fails(f"kmeans {words} -k 2", need, "pip install '.[arrow]'", code=1, env=plain)
    yoke("kmeans x.npy -k 2", env=plain)


def test_a_helper_that_dies_is_reported(yoke, rows):
    pq.write_table(pa.table({"v": lists(rows)}), "t.parquet")
    Path("broken").write_text("#!/bin/sh\necho 'No module named yoke_arrow' >&2\n")
    Path("broken").chmod(0o755)
    line = "kmeans t.parquet -k 2 -o a.npy"
    yoke.fails(
        line, "t.parquet: yoke-arrow ended", "No module", code=1, env={"YOKE_ARROW": "./broken"}
    )


def test_only_numbers_leaves_out_the_columns_of_text(yoke, rows):
    table = pa.table({"a": rows[:, 0], "note": ["x"] * 300, "v": lists(rows[:, 1:])})
    Path("parts").mkdir()
    pq.write_table(table[:100], "parts/1.parquet")
    pq.write_table(table[100:], "parts/2.parquet")
    np.save("same.npy", rows)
    done = yoke("kmeans parts -k 3 --only-numbers")
    assert done.stdout == yoke("kmeans same.npy -k 3").stdout
    assert 'text in column 1 ("note") left out\n' in done.stderr


@pytest.mark.long
def test_bad_tables_are_refused_with_the_way_out(yoke, rows):
    good = pa.table({"id": ["a"] * 300, "v": lists(rows)})
    pq.write_table(good, "a.parquet")
    pq.write_table(pa.table({"v": lists(np.hstack([rows, rows]))}), "b.parquet")
    pq.write_table(pa.table({"v": [[1.0, 2.0]] * 40 + [[1.0]]}), "ragged.parquet")
    pq.write_table(pa.table({"v": [[1.0, float("inf")]] * 4}), "infinite.parquet")
    pq.write_table(good[:0], "empty.parquet")
    Path("cut.parquet").write_bytes(Path("a.parquet").read_bytes()[:-100])
    write_stream(good, "cut.arrows", 100)
    Path("cut.arrows").write_bytes(Path("cut.arrows").read_bytes()[:-100])
    for words, *phrases in [
        ("a.parquet", 'column 0 ("id") is of type string', "--columns v"),
        ("a.parquet --columns w", 'no column "w"', ": id, v"),
        ("a.parquet b.parquet --columns v", "b.parquet", "10 values", "have 5"),
        ("ragged.parquet", 'row 40, column "v"', "has 1 values"),
        ("infinite.parquet", "row 0, column 1", "infinite"),
        ("empty.parquet", "no rows"),
        ("cut.parquet", "cut.parquet: cannot read it as Parquet", "truncated"),
        ("cut.arrows --columns v", "cut.arrows: cannot read it as Arrow"),
        ("a.parquet --columns v --memory 48M", "Python and PyArrow", "--memory"),
    ]:
        yoke.fails(f"kmeans {words} -k 2 -o out.parquet", *phrases)


@pytest.mark.long
def test_rarer_types(yoke, rows):
    ids = [uuid.UUID(int=i << 64 | 255) for i in range(300)]
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(rows[:, :4].reshape(300, 2, 2).copy())
    values = [None if i == 7 else row for i, row in enumerate(rows[:, :2].tolist())]
    columns = {
        "id": pa.array([one.bytes for one in ids], pa.binary(16)),
        "tensor": tensors,
        "nested": rows[:, :4].reshape(300, 2, 2).tolist(),
        "s": pa.StructArray.from_arrays([lists(rows), pa.array(rows[:, 0] > 0)], ["v", "flag"]),
        "price": [decimal.Decimal(i) / 10 for i in range(300)],
        "gap": pa.array(values, pa.list_(pa.float32(), 2)),
        "__index_level_0__": range(300),
    }
    pq.write_table(pa.table(columns), "t.parquet")
    gap = np.array([row or [np.nan] * 2 for row in values])
    prices = np.arange(300) / 10
    np.save("t.npy", np.column_stack([rows[:, :4], rows[:, :4], rows, rows[:, 0] > 0, prices, gap]))
    yoke("kmeans t.parquet -k 3 --id id --missing mean -o a.csv --centers a.npy")
    yoke("kmeans t.npy -k 3 --missing mean --centers b.npy")
    assert same("a.npy", "b.npy")
    assert [row[0] for row in read_csv("a.csv")[1:]] == [one.hex for one in ids]


@pytest.mark.long
def test_the_index_of_pandas_is_no_feature_unless_it_is_chosen(yoke, rows):
    import pandas as pd

    users = np.arange(300) ** 2
    frame = pd.DataFrame({"v": list(rows)})
    frame.set_axis(pd.Index(users, name="user")).to_parquet("named.parquet")
    levels = pd.MultiIndex.from_arrays([users % 7, users + 1, users], names=["a", None, "user"])
    frame.set_axis(levels).to_parquet("levels.parquet")
    np.save("wide.npy", np.column_stack([users, rows]))
    inputs = ["x.npy", "named.parquet", "levels.parquet --id user"]
    inputs += ["wide.npy", "named.parquet --columns user,v"]
    batch(yoke, *(f"kmeans {x} -k 3 -o {i}.csv --centers {i}.npy" for i, x in enumerate(inputs)))
    assert same("0.npy", "1.npy", "2.npy")
    assert same("3.npy", "4.npy")
    assert [int(row[0]) for row in read_csv("2.csv")[1:]] == users.tolist()


@pytest.mark.long
def test_pipes_and_graph_files(yoke, rows):
    table = pa.table({"v": lists(rows)})
    pq.write_table(table, "t.parquet")
    feather.write_feather(table, "t.feather")
    write_stream(table, "t.arrows", 64)
    expected = yoke("kmeans x.npy -k 3").stdout
    for name in ("t.parquet", "t.feather", "t.arrows"):
        assert yoke("kmeans - -k 3", feed=gzip.compress(Path(name).read_bytes())).stdout == expected
    piped = yoke("kmeans x.npy -k 3 --output-format parquet").stdout.encode(
        errors="surrogateescape"
    )
    assert as_text(pq.read_table(pa.BufferReader(piped))) == list(csv.reader(expected.split()))
    steps = {
        "rows": {"op": "read", "path": "t.parquet", "columns": "v"},
        "copy": {"op": "write", "in": "rows", "path": "copy.parquet"},
    }
    Path("graph.json").write_text(json.dumps({"steps": steps}))
    yoke("run graph.json")
    assert pq.read_table("copy.parquet")["v"].to_pylist() == rows.tolist()
    yoke("dedup x.npy --max-distance 0 --pairs none.parquet")
    assert pq.read_table("none.parquet").num_rows == 0


@pytest.mark.long
def test_a_huge_row_group_of_many_columns_stays_under_the_budget(yoke):
    rows = np.random.default_rng(0).standard_normal((300_000, 200), np.float32)
    np.save("x.npy", rows)
    pq.write_table(pa.table({f"c{i}": rows[:, i] for i in range(200)}), "t.parquet")
    line = "-k 4 --max-iter 2 --init random --memory 256M"
    assert peak_memory(yoke.start(f"kmeans t.parquet {line} -o a.npy")) <= 256 << 20
    yoke(f"kmeans x.npy {line} -o b.npy")
    assert same("a.npy", "b.npy")


@pytest.mark.long
def test_a_checkpoint_notices_other_values_but_not_other_row_groups(yoke):
    rows = np.random.default_rng(0).random((20_000, 8), np.float32)
    line = "kmeans t.parquet -k 20 --restarts 1000000 --checkpoint saves -o a.npy"
    for group in (9999, 777):
        pq.write_table(pa.table({"v": lists(rows)}), "t.parquet", row_group_size=group)
        said = stop_after_a_save(yoke, line)
    assert "resuming" in said
    rows[12_345, 6] += 1
    pq.write_table(pa.table({"v": lists(rows)}), "t.parquet")
    yoke.fails(line, "t.parquet", "have changed")
