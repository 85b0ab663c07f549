"""Every kind of input gives the answer of the plain array, and what cannot be read is refused."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import yoke
from yoke import _inputs

ROWS = np.random.default_rng(0).integers(0, 100, (3000, 6)) * (np.arange(3000)[:, None] % 9 > 1)
NAMES = list("abcdef")


def mapped(rows):
    np.save("mapped.npy", rows)
    return np.load("mapped.npy", mmap_mode="r")


def unaligned(rows):
    return np.frombuffer(b"x" + rows.astype(float).tobytes(), offset=1).reshape(rows.shape)


def shards(rows):
    Path("parts").mkdir()
    for number, part in zip((2, 10), np.array_split(rows, 2), strict=True):
        np.save(f"parts/{number}.npy", part)
    return "parts"


def table(rows):
    pd.DataFrame(rows, columns=NAMES).assign(note="text").to_csv("x.txt", sep="|", index=False)
    return yoke.Files("x.txt", columns=NAMES, delimiter="|", header=True, format="csv")


def exported(rows):
    frame = pd.DataFrame(rows, columns=NAMES, dtype=float).assign(note="Юля")
    text = frame.to_csv(sep=";", decimal=",", index=False)
    Path("x.txt").write_bytes(f"1;2\n{text}%\n3\n".encode("cp1251"))
    given = {"encoding": "cp1251", "decimal": "comma", "quotes": "none", "comment": "%"}
    return yoke.Files("x.txt", skip_lines=1, skip_footer=1, only_numbers=True, **given)


def test_an_empty_row_between_others_is_never_passed_over(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n0,0\n,\n4,8\n")
    with pytest.raises(yoke.InputError, match="missing='mean'"):
        yoke.KMeans(1).fit(tmp_path / "t.csv")
    assert len(yoke.KMeans(1).fit(yoke.Files(tmp_path / "t.csv", missing="mean")).labels_) == 3


@pytest.mark.parametrize("user", ["", "me@", "me:hush@", "key:hu/sh@"])
def test_the_packages_own_messages_hide_secrets_too(user):
    from yoke._files import expand

    urls = [f"s3://{user}bucket/{part}\x1b.csv?token=hush" for part in "ba"]
    with pytest.warns(yoke.YokeWarning, match=r"from s3://bucket/a\\x1b\.csv on$"):
        expand(yoke.Files(urls))


def test_a_message_spells_out_controls_and_hides_secrets(tmp_path):
    (tmp_path / "a\n\x1b\u202e\udcff").touch()
    with pytest.raises(yoke.InputError, match=r"a\\n\\x1b\\u202e\\xff: "):
        yoke.KMeans(1).fit(tmp_path / "a\n\x1b\u202e\udcff")
    with (
        pytest.raises(yoke.YokeError) as caught,
        yoke.config_context(spill_dir="http://h/a?token=hush"),
    ):
        yoke.KMeans(1).fit([[1.0]])
    assert "http://h/a: " in str(caught.value)


FORMS = {
    "export": exported,
    "list": np.ndarray.tolist,
    "float16": lambda rows: rows.astype(np.float16),
    "uint8 map": lambda rows: mapped(rows.astype(np.uint8)),
    "float32 map": lambda rows: mapped(rows.astype(np.float32)),
    "big-endian": lambda rows: rows.astype(">f4"),
    "fortran": lambda rows: np.asfortranarray(rows, float),
    "strided": lambda rows: np.repeat(rows.astype(float), 2, axis=0)[::2],
    "unaligned": unaligned,
    "objects": lambda rows: rows.astype(object),
    "csr": sparse.csr_matrix,
    "coo": sparse.coo_array,
    "pandas": lambda rows: pd.DataFrame(rows, columns=NAMES).astype({"a": "f4", "b": "Int64"}),
    "pandas embeddings": lambda rows: pd.DataFrame({"vector": list(rows)}),
    "pandas series": lambda rows: pd.Series(list(rows)),
    "polars": lambda rows: pl.DataFrame(rows, NAMES),
    "polars embeddings": lambda rows: pl.DataFrame({"vector": rows.astype(np.float32)}),
    "arrow": lambda rows: pa.table(dict(zip(NAMES, rows.T, strict=True))),
    "arrow embeddings": lambda rows: pa.table({"vector": rows.tolist()}),
    "folder": lambda rows: Path(shards(rows)),
    "glob": lambda rows: shards(rows) + "/*.npy",
    "paths": lambda rows: [shards(rows) + "/2.npy", Path("parts/10.npy")],
    "table": table,
}


@pytest.fixture(scope="module")
def expected():
    plain = ROWS.astype(float)
    model = yoke.KMeans(4, random_state=0, max_iter=3).fit(plain)
    return model.cluster_centers_, yoke.knn(plain[:20], plain, 3)[1]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_answer(form, expected, monkeypatch):
    X = FORMS[form](ROWS)
    for small in (_inputs.SMALL_BYTES, 0):  # converted whole, and a block at a time
        monkeypatch.setattr(_inputs, "SMALL_BYTES", small)
        with yoke.config_context(memory="2M", threads=2):
            model = yoke.KMeans(4, random_state=0, max_iter=3).fit(X)
            found = yoke.NearestNeighbors().fit(X).kneighbors(ROWS[:20], 3, False)
        assert np.array_equal(model.cluster_centers_, expected[0])
        assert np.array_equal(found, expected[1])
    named = form in ("pandas", "polars", "arrow", "table", "export")
    assert list(getattr(model, "feature_names_in_", [])) == (NAMES if named else [])


@pytest.mark.parametrize("form", ["float32 map", "uint8 map", "fortran"])
def test_numpy_makes_no_copy(form):
    X = FORMS[form](np.tile(ROWS, (3, 50)))
    yoke.KMeans(1).fit(X[:1])
    tracemalloc.start()
    try:
        with yoke.config_context(memory="8M"):
            yoke.KMeans(2, max_iter=1).fit(X)
            yoke.NearestNeighbors().fit(X).kneighbors(X[:1])
        assert tracemalloc.get_traced_memory()[1] < X.size / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", ["KMeans", "KNeighborsTransformer"])
def test_fit_transform_reads_a_stream_once(kind):
    estimator = getattr(yoke, kind)(**({"random_state": 0} if kind == "KMeans" else {}))
    stream = FORMS["arrow embeddings"](ROWS[:50]).to_reader()
    assert (estimator.fit_transform(stream) != estimator.fit_transform(ROWS[:50])).sum() == 0


def test_a_list_that_is_read_in_another_order_warns():
    shards(ROWS)
    with pytest.warns(yoke.YokeWarning, match=r"natural order of their files, from parts/2\.npy"):
        yoke.KMeans(1).fit(["parts/10.npy", "parts/2.npy"])


def test_a_sparse_matrix_that_is_slow_as_dense_rows_warns(monkeypatch):
    monkeypatch.setattr(_inputs, "MOST_ZEROS", 1000)
    with pytest.warns(yoke.YokeWarning, match="200 values, but takes the time of all 40,000"):
        yoke.KMeans(1).fit(sparse.eye(200))


def test_flags_beside_numbers_do_not_become_python_objects():
    frame = pd.DataFrame(np.tile(ROWS, (3, 2)) / 3).assign(flag=True).rename(columns=str)
    yoke.NearestNeighbors().fit(frame[:1])
    tracemalloc.start()
    try:
        yoke.NearestNeighbors().fit(frame)
        assert tracemalloc.get_traced_memory()[1] < 16 * frame.size
    finally:
        tracemalloc.stop()


def test_wide_integers_are_not_rounded_to_float32():
    X = np.array([[2**30], [2**30 + 1]], np.int32)
    assert yoke.knn(X, X, 2)[0].tolist() == [[0, 1], [0, 1]]


def test_gaps_in_a_file_are_refused_or_filled():
    Path("x.csv").write_text("a,b\n1,2\n,4\n5,6\n")
    with pytest.raises(yoke.InputError, match=r'x\.csv.*missing="mean"'):
        yoke.KMeans(1).fit("x.csv")
    assert yoke.KMeans(1).fit(yoke.Files("x.csv", missing="mean")).inertia_ == 16


def test_a_gap_in_an_array_is_given_advice_that_python_can_follow():
    with pytest.raises(yoke.InputError, match=r"NaN; remove such rows, or fill them in$"):
        yoke.KMeans(1).fit([[1], [np.nan]])


@pytest.mark.parametrize(
    ("X", "error", "phrase"),
    [
        ([[1, 2], [3, np.nan]], ValueError, "row 1"),
        (sparse.csr_matrix([[0, 2], [0, 0], [np.inf, 0]]), ValueError, "row 2"),
        (pd.DataFrame({"a": pd.array([1, None], "Int64")}), ValueError, "row 1"),
        (pd.DataFrame({"a": [1], "name": ["x"]}), ValueError, "column 'name'"),
        (pd.DataFrame({"a": [1], "day": pd.to_datetime([0])}), ValueError, "column 'day'"),
        (pd.DataFrame({"day": pd.to_datetime([0], utc=True)}), ValueError, "column 'day'"),
        (pd.Series([[1, 2], None]), ValueError, "row 1 is missing"),
        (np.ma.array([[1.0]], mask=True), ValueError, "masked"),
        (np.zeros((2, 2, 2)), ValueError, "3D"),
        (np.zeros((0, 2)), ValueError, "0 sample"),
        (np.array([["1"]]), ValueError, "convert them to numbers"),
        (None, ValueError, "None"),
        ("absent.npy", FileNotFoundError, "absent.npy"),
        ("absent/*.npy", FileNotFoundError, "absent"),
        ("a\0b", (ValueError, FileNotFoundError), "a"),
    ],
)
def test_bad_input_is_refused(X, error, phrase):
    for estimator in (yoke.KMeans(1), yoke.NearestNeighbors()):
        with pytest.raises(error, match=phrase):
            estimator.fit(X)


def test_a_failure_while_converting_is_raised_as_it_was(monkeypatch):
    class Unreadable(sparse.csr_matrix):
        def toarray(self):
            raise LookupError("unreadable")

    monkeypatch.setattr(_inputs, "SMALL_BYTES", 0)
    with pytest.raises(LookupError, match="unreadable"):
        yoke.KMeans(2).fit(Unreadable(ROWS))


def test_advice_about_text_names_no_flag_of_the_command():
    Path("t.csv").write_text("name,x\na,1\nb,2\n")
    with pytest.raises(yoke.InputError, match="name it with `id` or `target`"):
        yoke.KMeans(1).fit("t.csv")
