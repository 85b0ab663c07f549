"""Models and checkpoints of earlier releases still work. Add to them, and never change one.

earlier_files/ has the inputs, and each model with the first rows that it gave. Each folder of
earlier_saves/ is what a killed run of its `command` left, and store_save.py adds one. Names begin
with the format's version.
"""

import csv
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from saves import forge_header, list_saves, read_save

FILES = Path(__file__).with_name("earlier_files")
SAVES = sorted(Path(__file__).with_name("earlier_saves").iterdir())
MODELS = sorted(path.stem for path in FILES.glob("*.safetensors"))
USES = {
    "kmeans": "predict {} t.csv -o /dev/null --distances -",
    "bayes": "predict {} t.csv -o /dev/null --probabilities -",
    "mlp-classes": "predict {} t.csv -o /dev/null --probabilities -",
    "mlp-numbers": "predict {} t.csv",
    "slide": "slide classify {} slide.png --mpp 0.5",
}
WRITTEN = 1_000_000_000  # a graph's checkpoint knows its input by size and time


def write_inputs(line):
    shutil.copytree(FILES, ".", dirs_exist_ok=True)
    cells = (np.arange(1200) ** 3 % 1009 + np.arange(1200) % 7 * 300).reshape(400, 3)
    np.savetxt("x.csv", cells, "%d", ",")
    header, rows = Path("t.csv").read_text().split("\n", 1)
    for times in (10, 1000):
        Path(f"t{times}.csv").write_text(f"{header}\n{rows * times}")
    if "triples.csv" in line:
        np.savetxt("triples.csv", np.arange(3000)[:, None] ** (1, 2, 3) % (601, 101, 7), "%d", ",")
    if "tall.npy" in line:  # so many rows that a unit's are not just a share of them
        np.save("tall.npy", (np.arange(1_000_000) ** 2 % 10007).astype("f4").reshape(-1, 2))
    for path in Path().iterdir():
        os.utime(path, (WRITTEN, WRITTEN))


@pytest.fixture
def lay_out(yoke, request, need):
    """Puts the inputs of a command in place."""

    def inputs(line):
        if "bayes-text" in line or "--text" in line:
            request.getfixturevalue("text")
        if line.startswith("slide"):
            need(yoke.program.with_name("libyoke-image.so"), "libopenslide-dev and libpng-dev")
        write_inputs(line)

    return inputs


def assert_same(line, found, expected):
    """A network's numbers depend on the CPU in their last digits. All else is exact."""
    if "mlp" not in line:
        assert found == expected
        return
    (header, *rows), (known, *wanted) = csv.reader(found), csv.reader(expected)
    assert header == known
    rows, wanted = np.array(rows), np.array(wanted)
    differing = rows != wanted
    assert rows[differing].astype(float) == pytest.approx(wanted[differing].astype(float), 1e-3)


def use_of(name):
    [use] = (use for kind, use in USES.items() if name.split("-", 1)[1].startswith(kind))
    return use.format(f"{name}.safetensors")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_what_it_did(yoke, lay_out, name):
    line = use_of(name)
    lay_out(line)
    expected = Path(f"{name}.csv").read_text().splitlines()
    assert_same(line, yoke(line).stdout.splitlines()[: len(expected)], expected)

    model = Path(f"{name}.safetensors")
    model.write_bytes(model.read_bytes().replace(b'"format_version":"1"', b'"format_version":"9"'))
    yoke.fails(line, "version 9", "upgrade Yoke")


def results_of(line, done):
    """What the command printed and wrote, which is then removed."""
    written = {path.name: path.read_bytes() for path in Path().glob("out.*")}
    for name in written:
        Path(name).unlink()
    assert done.stdout or written
    if "mlp train" in line:
        return written["out.csv"].decode().splitlines()
    return [*done.stdout.splitlines(), *(written[name] for name in sorted(written))]


@pytest.mark.parametrize("saved", SAVES, ids=lambda folder: folder.name)
def test_a_save_resumes(yoke, lay_out, saved):
    line = (saved / "command").read_text()
    lay_out(line)
    shutil.copytree(saved, "saves")
    journals = read_save((list_saves("saves") or list_saves("saves/job-1"))[-1])
    assert any(journal.arrays or journal.records for journal in journals.values())
    resumed = yoke(f"{line} --checkpoint saves")
    assert "resuming" in resumed.stderr
    assert "warning" not in resumed.stderr
    assert_same(line, results_of(line, resumed), results_of(line, yoke(line)))


def test_every_command_that_saves_has_an_earlier_save_and_model():
    names = (Path(__file__).parents[1] / "api/baseline/names.txt").read_text()
    lines = [(saved / "command").read_text() for saved in SAVES]
    commands = re.findall(r"^flags of (?!plan)(.+)\n((?:.+\n)+)", names, re.MULTILINE)
    assert len(commands) > 10
    for command, flags in commands:
        if "--checkpoint" in flags.split():
            assert any(line.startswith(f"{command} ") for line in lines), command
        if "--model" in flags.split():
            assert any(name.split("-")[1] == command.split()[0] for name in MODELS), command


def test_a_later_journal_is_refused(yoke, lay_out):
    [saved] = (folder for folder in SAVES if folder.name == "1-knn-search")
    line = (saved / "command").read_text()
    lay_out(line)
    shutil.copytree(saved, "saves")
    forge_header(list_saves("saves")[-1], rb"\"version\":1", rb"\"version\":9")
    yoke.fails(f"{line} --checkpoint saves", "upgrade")
