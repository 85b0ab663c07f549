"""The aarch64 command, under emulation, writes the same bytes as the native one."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(__file__).resolve().parents[2] / os.environ.get("YOKE_BUILD", "build")
CROSS = BUILD / "aarch64/yoke"
JOBS = {
    "kmeans": "kmeans base.npy -k 40 --max-iter 8 --centers values.npy",
    "knn": "knn search base.npy --queries queries.npy -k 7 --distances values.npy",
    "cosine": "knn search queries.npy -k 7 --metric cosine --distances values.npy",
    "minkowski": "knn search queries.npy -k 7 --metric minkowski:2.5 --distances values.npy",
}

pytestmark = pytest.mark.skipif(not CROSS.exists(), reason="`make test` builds for aarch64")


def results(program, job, folder):
    subprocess.run([*program, *job.split(), "-o", "indices.npy", "--quiet"], cwd=folder, check=True)
    files = [folder / "indices.npy", folder / "values.npy"]
    contents = [file.read_bytes() for file in files]
    for file in files:
        file.unlink()
    return contents


# The Cortex-A53 has NEON but no dot product, so it also shows that none is used unasked.
@pytest.mark.parametrize("cpu", ["max", "cortex-a53"])
@pytest.mark.parametrize("job", JOBS)
def test_results_equal_the_native_ones(job, cpu, tmp_path):
    random = np.random.default_rng(0)
    for name, rows in [("base", 3000), ("queries", 100)]:
        np.save(tmp_path / f"{name}.npy", random.normal(3, 1, (rows, 77)).astype(np.float32))
    emulated = ["qemu-aarch64", "-cpu", cpu, "-L", "/usr/aarch64-linux-gnu", CROSS]
    assert results(emulated, JOBS[job], tmp_path) == results([BUILD / "yoke"], JOBS[job], tmp_path)
