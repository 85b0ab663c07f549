"""Tables as people save them give the clean table's values, and users' text stays text."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

CLEAN = [["Zoë", "1234.5", "-2"], ["007", "0.25", "3"]]
GERMAN = "Bericht für 2024;;\r\n;;\r\nName ;X;Y\r\nZoë;1.234,5;\u20132\r\n007;0,25;3\r\n;;\r\n"
LINES = '{"name": "Zo\\u00eb", "x": 1234.5, "y": -2}\n{"y": 3, "name": "007", "x": 0.25}\n'


def read(yoke, data, **parameters):
    """The ids and values of a file, by way of a graph, and what was said."""
    Path("T.TXT").write_bytes(data.encode() if isinstance(data, str) else data)
    steps = {"t": {"op": "read", "path": "T.TXT", **parameters}, "w": {"op": "write", "in": "t"}}
    Path("g.json").write_text(json.dumps({"steps": steps}))
    done = yoke("run g.json")
    return [line.split(",") for line in done.stdout.splitlines()[1:]], done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_spreadsheets_export_is_read_in_any_encoding(yoke, encoding):
    rows, said = read(yoke, gzip.compress(GERMAN.encode(encoding)), id="name")
    assert rows == CLEAN
    (line,) = [line for line in said.splitlines() if "guessed" in line]
    assert all(flag in line for flag in ("--delimiter", "--decimal", "--skip-lines"))
    assert ("--encoding" in line) == (encoding != "utf-8-sig")


def test_each_guess_has_a_parameter(yoke):
    text = 'id;x\nid;x\n"Юля;1.234\n%2;3\nTotal;1.234\n'.encode("cp1251")
    given = {"encoding": "cp1251", "decimal": "comma", "quotes": "none"}
    skipped = {"comment_char": "%", "skip_lines": 1, "skip_footer": 1}
    rows, said = read(yoke, text, id="id", comment="a note on the step", **skipped, **given)
    assert rows == [['"""Юля"', "1234"]]
    assert "warning" not in said
    flags = " ".join(f"--{name} {value}" for name, value in given.items()) + " --comment %"
    assert yoke.json(f"inspect T.TXT {flags} --skip-lines 1 --skip-footer 1")["rows"] == 1


def test_json_lines_keep_ids_and_line_numbers(yoke):
    assert read(yoke, LINES.encode("utf-16"), id="name")[0] == CLEAN
    line = '{"id": 1234567890123456789, "v": [0.5, 2], "note": "a\\n\\"b\\ud83d\\ude00"}\n'
    assert read(yoke, line, id="id", columns="v")[0] == [["1234567890123456789", "0.5", "2"]]
    Path("t.jsonl").write_text(line * 2000 + '{"id": 1, "v": [1, "x"], "more": 1}\n')
    yoke.fails("kmeans t.jsonl -k 1 --columns v -o l.npy", "line 2001", "v[1]")
    yoke.fails("kmeans t.jsonl -k 1 --id id --target note -o l.npy", "line 2001", "--columns")


def test_what_the_first_rows_did_not_show_is_refused_with_its_line(yoke):
    for last, option in [(b"Zo\xeb;2", "--encoding"), (b"a;1.234", "--decimal")]:
        Path("t.csv").write_bytes(b"id;x\n" + b"a;1\n" * 10000 + last)
        yoke.fails("kmeans t.csv -k 1 --id id -o l.npy", "line 10002", option)


def test_a_number_cannot_choose_an_item_of_a_list_as_the_target(yoke):
    Path("t.csv").write_text('"[1, 2]",0\n"[3, 4]",1\n')
    yoke.fails("kmeans t.csv -k 1 --target 1 -o l.npy", "one list")
    assert yoke.json("kmeans t.csv -k 1 --target 2")["inertia"] == 4


def test_an_empty_row_between_others_keeps_its_number(yoke, text):
    Path("t.csv").write_text("x,y\n0,0\n,\n9,9\n,\n")
    done = yoke("knn search t.csv -k 1 --distances d.npy")
    assert [line[:5] for line in done.stdout.split()[1:]] == ["0,0,2", "2,0,0"]
    assert np.isnan(np.load("d.npy")[:, 0]).tolist() == [False, True, False]
    assert "left out 1 empty row between others" in done.stderr
    Path("d.csv").write_text("text,y\ngood words,a\n,\nother things,b\n")
    assert yoke.json("bayes train d.csv --text text --target y --model m.safetensors")["rows"] == 2
    assert yoke.table("predict m.safetensors d.csv")[-1] == ["2", "b"]


def test_empty_columns_on_the_right_lose_no_row_and_hide_no_value(yoke):
    assert read(yoke, "id,x,\na,1,\n,,\nb,2,\n", id="id")[0] == [["a", "1"], ["b", "2"]]
    assert read(yoke, "id,x,,,\na,1,,,\n#b,2,,,\n", id="id")[0] == [["a", "1"], ["#b", "2"]]
    Path("t.csv").write_text("x,y,,,\n" + "1,2,,,\n" * 100 + "1,2,,3,\n")
    yoke.fails("kmeans t.csv -k 1 -o l.npy", "line 102 has 5 columns")


def test_documents_may_have_empty_columns_on_the_right(yoke, text):
    Path("d.csv").write_text("text,y,,,\ngood words,a,,,\nother things,b,,,\n")
    assert yoke.json("bayes train d.csv --text text --target y --model m.safetensors")["rows"] == 2


def test_each_index_of_a_table_that_was_saved_twice_is_told(yoke):
    rows, said = read(yoke, ",Unnamed: 0,x\n0,7,1.5\n1,9,2\n", id="1")
    assert rows == [["7", "1.5"], ["9", "2"]]
    assert "columns 0-1 as indexes" in said


def test_names_match_beyond_ascii(yoke, text):
    table = "ID\u00a0,GRÖSSE,Été,été\n007,1,2,3\n8,\u00a0,2,3\n"
    assert read(yoke, table, id="id", columns="größe,été", missing="drop")[0] == [["007", "1", "3"]]
    yoke.fails("kmeans T.TXT -k 1 --columns ÉTÉ -o l.npy", "more than one column")


def test_one_option_leaves_out_text_and_gaps(yoke):
    Path("t.csv").write_text("kind,x,sex,y\na,1,f,2\nb,NA,NA,3\nc,3,NA,4\n")
    yoke.fails("kmeans t.csv -k 1 -o l.npy", '"kind"', "--only-numbers")
    done = yoke("kmeans t.csv -k 1 --only-numbers --centers c.npy")
    assert done.stdout.split()[1:] == ["0,0", "2,0"]
    assert np.load("c.npy").tolist() == [[2, 3]]
    assert '"kind"' in done.stderr
    assert '"sex"' in done.stderr


@pytest.mark.parametrize("dtype", ["<U4", ">U9", "S4"])
def test_labels_may_be_an_array_of_strings(yoke, dtype):
    labels = ["id", 'a,"b', "007" if dtype == "S4" else "é🐧"]
    np.save("x.npy", np.arange(3.0))
    np.save("y.npy", np.array(labels, dtype))
    line = "knn classify x.npy --target-file y.npy --queries x.npy -k 1"
    assert [row[1] for row in yoke.table(line)[1:]] == labels
    Path("y.npy").write_bytes(Path("y.npy").read_bytes()[:-1])
    yoke.fails(line, "y.npy", "shorter")


def test_long_doubles_of_another_machine_are_refused(yoke):
    np.save("x.npy", np.array([1, 0, -1.5], np.longdouble))
    data = Path("x.npy").read_bytes()
    assert [row[1] for row in read(yoke, data)[0]] == ["1", "0", "-1.5"]
    ieee, x86 = [0x3FFF << 112, 0, 0xBFFF8 << 108], [0x3FFF8 << 60, 0, 0xBFFFC << 60]
    other = ieee if np.finfo(np.longdouble).nmant == 63 else x86
    Path("x.npy").write_bytes(data[:-48] + b"".join(v.to_bytes(16, "little") for v in other))
    yoke.fails("kmeans x.npy -k 1 -o l.npy", "another kind of machine")


@pytest.mark.parametrize(
    "text",
    [
        "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1.5\n2 1 3\n2 2 4\n",
        "1 1:1.5\n0 1:3 2:4\n",
        "Ratings\nuser;item;rating\n0;a;1,5\n1;a;3\n1;b;4\n",
    ],
)
def test_sparse_text_may_have_any_line_end_and_encoding(yoke, text):
    Path("m.txt").write_bytes(text.replace("\n", "\r").encode("utf-16"))
    assert float(yoke.table("similar m.txt -k 1")[1][-1]) == pytest.approx(0.6)


def test_two_spellings_of_a_number_in_training_are_two_classes(yoke):
    Path("t.csv").write_text("x,y\n0,1.5\n10,1.50\n20,2.5\n")
    Path("q.csv").write_text("x,y\n0,1.50\n10,1.50\n20,2.50\n")
    assert yoke.json("knn classify t.csv --target y --queries q.csv -k 1")["correct"] == 2


@pytest.mark.parametrize(
    ("one", "other", "warned"),
    [("Spam", "spam", 1), ("Zo\u00eb", "Zoe\u0308", 1), ("a", "A", 0), ("spam", " spam. ", 1)],
)
def test_labels_that_look_alike_get_a_warning(yoke, one, other, warned):
    Path("t.csv").write_text(f'x,y\n0,ham\n1,{one}\n2,"{other}"\n3,{one}\n')
    said = yoke("knn classify t.csv --target y --queries t.csv -k 1").stderr
    assert said.count(f'"{one}" and "{other}" differ only') == warned
    Path("d.csv").write_text(f'text,y\nsome words,{one}\nmore words,"{other}"\n')
    said = yoke("bayes train d.csv --text text --target y --model m.safetensors").stderr
    assert said.count("differ only") == warned


def test_entries_with_their_value_first_are_told_the_order(yoke):
    Path("t.csv").write_text("rating,item,user\n4.5,a,u1\n3,b,u1\n2,a,u2\n")
    yoke.fails("similar t.csv -k 1", "second and third columns", "--columns user,item,rating")
    assert "warning" not in yoke("similar t.csv -k 1 --columns user,item,rating").stderr
    Path("t.csv").write_text("rating,item,user\n4,1,1\n3,2,1\n2,1,2\n")
    assert "second and third columns" in yoke("similar t.csv -k 1 --format triples").stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "items", "fault"),
    [("v", 2**24 + 1, "over 16777216 columns"), ("v" * 2**12, 2**16, "256 MiB")],
    ids=["width", "names"],
)
def test_a_list_cannot_spread_past_the_limits(yoke, name, items, fault):
    Path("t.csv").write_text(f"{name}\n[{'1 ' * items}]\n")
    yoke.fails("inspect t.csv --delimiter ;", fault)


def test_formulas_are_defused_unless_kept(yoke):
    ids = ["=1+1", "@SUM(A1)", "-2+3+cmd|x", "@bob", "-5", "+1", "="]
    Path("t.csv").write_text("id,x\n" + "".join(f"{name},0\n" for name in ids))
    line = "kmeans t.csv -k 1 --id id"
    assert [row[0] for row in yoke.table(line)[1:]] == [f"'{name}" for name in ids[:3]] + ids[3:]
    assert "(3 of them); give --keep-formulas" in yoke(line).stderr
    assert [row[0] for row in yoke.table(line, "--keep-formulas")[1:]] == ids
    rows, said = read(yoke, "id,x\n=A1,2\n", id="id")
    assert rows == [['"\'=A1"', "2"]]
    assert "--keep-formulas" in said
    assert yoke("run g.json --keep-formulas").stdout.split()[1] == "=A1,2"
    Path("jobs.json").write_text('["run g.json -o kept.csv"]')
    yoke("batch jobs.json --keep-formulas")
    assert Path("kept.csv").read_text().split()[1] == "=A1,2"
