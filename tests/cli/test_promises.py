"""Result files do not depend on threads, kernels, budget or sharding, and budgets hold."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

LEVELS = ["portable", "avx2", "avxvnni", "avx512", "vnni", "neon", "neondot"]
KMEANS = "kmeans {} -k 24 --max-iter 8 -o out/a.npy --centers out/b.npy --distances out/c.npy"
SEARCH = "knn search {} --queries q.npy -k 9 -o out/a.npy --distances out/b.csv"
JOBS = {
    "kmeans": KMEANS,
    "kmeans-sampled": KMEANS + " --sample 9000 --spherical --init scalable --seed 4",
    "euclidean": SEARCH,
    "cosine": SEARCH + " --metric cosine",
    "manhattan": SEARCH + " --metric manhattan",
}

# A child's peak starts from its parent's size, so the parent has to be small.
MEASURE = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(status, usage.ru_maxrss * 1024)"""


def blobs(rows, columns, seed):
    centers = np.random.default_rng(0).normal(100, 0.7, (60, columns)).astype(np.float32)
    random = np.random.default_rng(seed)
    noise = random.standard_normal((rows, columns), np.float32)
    return noise + centers[random.integers(60, size=rows)]


@pytest.mark.parametrize("job", JOBS)
def test_the_same_bytes_however_it_runs(yoke, job):
    rows = blobs(60_000, 51, 1)  # 12 MB, which is more than the small budget
    rows[-500:] = rows[:500]  # ties
    np.save("x.npy", rows)
    np.save("q.npy", np.vstack([blobs(100, 51, 2), rows[:20]]))
    Path("out").mkdir()
    Path("shards").mkdir()
    for i, shard in enumerate(np.split(rows, [1, 777, *range(5003, 60_000, 5003)])):
        np.save(f"shards/part-{i}.npy", shard.astype(np.float64 if i == 3 else np.float32))

    def results(data="x.npy", **env):
        yoke(JOBS[job].format(data), env=env)
        return {path.name: path.read_bytes() for path in Path("out").iterdir()}

    expected = results("x.npy --threads 1")
    for way in ("x.npy --threads 2", "x.npy --threads 7", "x.npy --memory 10M", "shards"):
        assert results(way) == expected, way
    levels = [name for name in LEVELS if not yoke.run("devices", env={"YOKE_ISA": name}).returncode]
    assert "portable" in levels
    for level in levels:
        assert yoke.json("devices", env={"YOKE_ISA": level})["devices"][0]["kernels"] == level
        assert results(YOKE_ISA=level) == expected, level


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """320 MiB of rows, as links to one shard."""
    folder = tmp_path_factory.mktemp("large")
    np.save(folder / "part-0.npy", blobs(1 << 18, 64, 3))
    for i in range(1, 5):
        (folder / f"part-{i}.npy").hardlink_to(folder / "part-0.npy")
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    "job",
    [
        "kmeans {} -k 16 --max-iter 3 --distances /dev/null",
        "knn search {} --queries small.npy -k 10",
        "knn search small.npy --queries {} -k 1",
    ],
)
def test_memory_stays_near_a_budget_a_tenth_of_the_input(yoke, large, job):
    np.save("small.npy", blobs(50, 64, 4))
    words = [*job.format(large).split(), "-o", "out.npy", "--memory", "32M", "--threads", "2"]
    command = [sys.executable, "-S", "-c", MEASURE, yoke.program, *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    status, peak = map(int, done.stdout.split())
    assert status == 0, done.stderr
    assert peak <= 1.25 * (32 << 20)


@pytest.mark.parametrize(
    ("job", "shape"),
    [
        ("kmeans x.npy -k 2000 --init random --max-iter 2", (3000, 256)),
        ("kmeans x.npy -k 5", (20, 100_000)),
        ("knn search x.npy -k 3", (20, 100_000)),
    ],
)
def test_the_budget_that_a_refusal_advises_is_enough(yoke, job, shape):
    np.save("x.npy", np.random.default_rng(0).normal(size=shape).astype(np.float32))
    line = f"{job} -o out.npy --threads 2 --memory "
    refused = yoke.run(line + "256K")
    assert refused.returncode == 2
    yoke(line + refused.stderr.split("--memory ")[-1].split()[0])
