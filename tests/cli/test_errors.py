"""Bad input and bad outputs get a clear error, and nothing is written or lost."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest

JOBS = ["kmeans {} -k 2", "knn search {} -k 2", "knn search x.npy --queries {} -k 2"]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "infinit")])
def test_a_value_that_is_not_finite(yoke, points, job, value, word):
    points[17, 3] = value
    np.save("bad.npy", points.astype(np.float32))
    yoke.fails(job.format("bad.npy") + " -o out.npy", "bad.npy", "row 17", "column 3", word)


@pytest.mark.parametrize("job", JOBS)
def test_broken_files(yoke, points, job):
    Path("ragged.csv").write_text("a,b,c,d,e\n1,2,3,4,5\n1,2,3,4,5\n1,2,3\n1,2,3,4,5\n")
    Path("text.csv").write_text("a,b,c,d,e\n1,2,3,4,5\n1,2,three,4,5\n")
    Path("gap.csv").write_text("a,b,c,d,e\n1,2,3,4,5\n1,2,,4,5\n")
    Path("cut.npy").write_bytes(Path("x.npy").read_bytes()[:-7])
    Path("empty.csv").touch()
    Path("out.npy").write_text("an earlier result")
    job += " -o out.npy"
    yoke.fails(job.format("ragged.csv"), "ragged.csv", "line 4")
    yoke.fails(job.format("text.csv"), "text.csv", "line 3", "three")
    yoke.fails(job.format("gap.csv"), "gap.csv", "line 3", "--missing")
    yoke.fails(job.format("cut.npy"), "cut.npy", "truncated")
    yoke.fails(job.format("empty.csv"), "empty.csv", "empty")
    yoke.fails(job.format("absent.npy"), "absent.npy", "No such file")


def test_mismatched_widths(yoke, points):
    np.save("narrow.npy", points[:2, :4])
    for line in ("kmeans x.npy narrow.npy", "kmeans x.npy --init narrow.npy"):
        yoke.fails(line + " -k 2", "narrow.npy", "x.npy", "4", "5")
    yoke.fails("knn search x.npy --queries narrow.npy -k 2", "narrow.npy", "x.npy", "4", "5")


def test_k_out_of_range(yoke, points):
    yoke.fails("kmeans x.npy -k 301", "301", "300")
    yoke.fails("knn search x.npy -k 301 -o out.npy", "301", "300")
    yoke.fails("knn search x.npy -k 9000000000000000000 -o out.npy", "300")
    np.save("start.npy", points[:2])
    yoke.fails("kmeans x.npy -k 3 --init start.npy", "start.npy", "2 centres", "-k is 3")


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ("-o absent/out.npy", "absent/out.npy: cannot write: its folder does not exist"),
        ("-o out.npy --centers folder.npy", "folder.npy: cannot write: it is a folder"),
        ("-o out.txt", "out.txt: unknown output format"),
        ("-o out.csv.gz", "unknown output format"),
        ("--model out.npy", "safetensors"),
        ("-o out.npy --centers ./out.npy", "both -o and --centers"),
        ("-o - --distances /dev/stdout", "both -o and --distances"),
        ("--centers - --json", "both --json and --centers"),
    ],
)
def test_bad_outputs_are_found_before_the_input_is_read(yoke, outputs, message):
    Path("folder.npy").mkdir()
    os.mkfifo("silent.csv")  # reading this would wait for ever
    yoke.fails(f"kmeans silent.csv -k 2 {outputs}", message)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_output(yoke, points):
    Path("locked").mkdir(0o555)
    Path("kept.npy").touch(0o444)
    yoke.fails("kmeans x.npy -k 2 -o locked/out.npy", "locked/out.npy", "Permission denied")
    yoke.fails("kmeans x.npy -k 2 -o kept.npy", "kept.npy", "Permission denied")


def test_an_output_that_is_also_an_input(yoke, points):
    Path("soft.npy").symlink_to("x.npy")
    Path("hard.npy").hardlink_to("x.npy")
    Path("shards/deep").mkdir(parents=True)
    Path("shards/deep/part-0.npy").symlink_to("../../x.npy")
    np.save("other.npy", points)
    for line in (
        "kmeans x.npy -o x.npy",
        "kmeans x.npy --centers soft.npy",
        "kmeans hard.npy --distances ./x.npy",
        "kmeans shards -o x.npy",
        "kmeans other.npy --init x.npy --centers x.npy",
        "kmeans other.npy --id-file x.npy -o x.npy",
        "knn search other.npy --queries x.npy -o x.npy",
    ):
        yoke.fails(line + " -k 2", "also an input")
    yoke.fails("kmeans shards/ -k 2 -o shards/deep/new.npy", "inside the input folder")
    with Path("x.npy").open("rb") as source:
        yoke.fails("kmeans - -k 2 -o x.npy", "also an input", stdin=source)
    with Path("x.npy").open("ab") as sink:
        yoke.fails("kmeans x.npy -k 2", "standard output", "also an input", stdout=sink)
    yoke("kmeans shards -k 2 -o shards.npy")


def test_a_full_disk_publishes_nothing(yoke, points):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    Path("centers.npy").write_text("an earlier result")
    line = "kmeans x.npy -k 2 --centers centers.npy -o "
    yoke.fails(line + "labels.npy", "labels.npy", "cannot write", code=1, preexec_fn=limit_files)
    yoke.fails(line + "/dev/full", "/dev/full", "No space left", code=1)
    with Path("/dev/full").open("wb") as full:
        yoke.fails("devices", "standard output", code=1, stdout=full)
