"""What other programs write is read as they meant it, and yoke inspect says how."""

import gzip
import re
from pathlib import Path

import numpy as np
import pytest

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]


@pytest.mark.parametrize("kind", TYPES)
def test_arrays_of_every_type_and_order(yoke, kind):
    random = np.random.default_rng(3)
    values = (random.uniform(0 if kind[0] == "u" else -100, 100, (50, 7))).astype(kind)
    if kind == "?":
        values = random.random((50, 7)) < 0.5
    np.save("plain.npy", values.astype(np.float64))
    line = "knn search {} --queries plain.npy -k 3"
    expected = yoke(line.format("plain.npy")).stdout
    for byte_order in "<>":
        for order in "CF":
            np.save("a.npy", values.astype(np.dtype(kind).newbyteorder(byte_order), order=order))
            assert yoke(line.format("a.npy")).stdout == expected


def test_pipes_compression_and_formats_by_option(yoke, points):
    expected = yoke("kmeans x.npy -k 4 --distances -").stdout
    line = "kmeans - -k 4 --distances -"
    array = Path("x.npy").read_bytes()
    fbin = np.array([300, 5], "<u4").tobytes() + points.astype("<f4").tobytes()
    text = "".join(":".join(map(repr, row)) + "\n" for row in points.tolist()).encode()
    assert yoke(line, feed=array).stdout == expected
    assert yoke(line, feed=gzip.compress(array)).stdout == expected
    assert yoke(f"{line} --format fbin", feed=fbin).stdout == expected
    assert yoke(f"{line} --delimiter : --no-header", feed=text).stdout == expected
    assert yoke(f"{line} --delimiter : --header", feed=b"1:2:3:4:5\n" + text).stdout == expected


def test_text_is_rounded_only_on_request(yoke):
    line = "kmeans - -k 1 --centers -"
    assert yoke.table(line, feed=b"a\n0.1\n")[1] == ["0", "0.1"]
    assert yoke.table(f"{line} --float32", feed=b"a\n0.1\n")[1] == ["0", "0.10000000149011612"]


def test_inspect_an_array_and_shards(yoke, points):
    Path("shards").mkdir()
    np.save("shards/part-10.npy", np.asfortranarray(points.astype(">f8")))
    Path("shards/part-2.npy.gz").write_bytes(gzip.compress(Path("x.npy").read_bytes()))
    text = yoke("inspect shards").stdout
    assert text.splitlines()[:3] == [
        "shards/part-2.npy.gz: 300 rows, 5 columns (npy, gzip, float32)",
        "shards/part-10.npy: 300 rows, 5 columns (npy, float64, big-endian, Fortran order)",
        "2 files, 600 rows in all",
    ]
    assert np.allclose(np.loadtxt(text.splitlines()[4:]), points[:5], rtol=1e-5)
    described = yoke.json("inspect shards")
    assert [file["type"] for file in described["files"]] == ["float32", "float64"]


def test_inspect_gives_the_options_that_a_table_needs(yoke):
    Path("t.csv").write_text("kind;a;b;place;c\nx;1;2;here;3\ny;NA;5;there;6\nz;7;8;here;9\n")
    text = yoke("inspect t.csv").stdout
    assert "3 rows, 5 columns (csv, separated by ';', with a header)" in text
    assert "--missing drop" in text
    [columns] = re.findall(r"--columns (\S+)", text)
    assert columns == "1-2,4"
    assert yoke.json(f"kmeans t.csv -k 2 --missing drop --columns {columns}")["columns"] == 3
    features = yoke.json("inspect t.csv")["features"]
    assert [(c["text"], c["missing"]) for c in features] == [(3, 0), (0, 1), (0, 0), (3, 0), (0, 0)]


def test_real_tables(yoke, shared):
    for name, options, rows, columns in (
        ("penguins.csv", "--columns 2-5 --missing drop", 342, 4),
        ("winequality-red.csv", "--target quality", 1599, 11),
        ("breast-cancer-wisconsin.data", "--id 0 --target 10 --missing mean", 699, 9),
    ):
        summary = yoke.json(f"kmeans -k 3 {options}", shared / "tables" / name)
        assert (summary["rows"], summary["columns"]) == (rows, columns)
