"""Whatever the machine runs out of, a job ends in the right answer or a clear error. It keeps
earlier outputs, leaks nothing and leaves no files behind. scenes.py judges each run."""

import ctypes
import gzip
import itertools
import os
import re
import resource
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from graphs import graph, write
from scenes import EARLIER, MODELS, SCENES, SHIM, Scene, save_inputs, save_slides
from spread import apart, outputs_of, take_outputs

CAUSES = {
    "a": "out of memory|Cannot allocate memory",
    "t": "start a thread",
    "o": "Too many open files",
    "r": "Input/output error",
    "w": "No space left",
}
INPUTS = {
    "kmeans": "x.npy",
    "kmeans-table": "gaps.csv",
    "kmeans-scalable": "x.npy.gz",
    "knn": "x.npy",
    "knn-shards": "shards/part-1.npy",
    "dedup": "x.npy",
    "similar": "m.mtx",
    "similar-npz": "m.npz",
    "similar-triples": "ratings.csv",
    "bayes": "words.csv",
    "bayes-saved": "words.csv",
    "mlp": "t.csv",
    "predict-kmeans": "x.npy",
    "predict-bayes": "words.csv",
    "predict-mlp": "t.csv",
    "run": "t.csv",
    "slide": "s.tif",
    "slide-picture": "s.png",
}
SPILLS = {
    "kmeans": "kmeans big.npy.gz -k 3 --init random --max-iter 2 -o out/a.npy",
    "knn": "knn search big.npy.gz --queries q.npy -k 1 -o out/a.npy",
    "dedup": "dedup big.npy.gz --max-distance 0 -o out/a.npy",
    "similar": "similar big.npz -k 3 -o out/a.npy",
    "bayes": "bayes train big.npz --target-file few.npy --model out/m.safetensors",
    "mlp": "mlp train big.npy.gz --target-file many.npy --hidden 2 --epochs 1 --model out/m",
    "predict": "predict kmeans.safetensors big.npy.gz -o out/a.npy",
    "run": "run big.json",
    "slide": "slide classify slide.safetensors big.png --mpp 0.5 -o out/a.csv",
}
LIBRARY_JOBS = ["kmeans", "knn", "dedup", "similar", "bayes", "mlp", "slide", "run", "saved"]


def each(names, *quick):
    """All but the quick ones are long."""
    return [pytest.param(n, marks=() if n in quick else pytest.mark.long) for n in names]


@pytest.fixture
def stage(yoke, need, request):
    """stage(name) fills the test's folder with what that scene reads."""
    need(SHIM, "the shim, which `make test` builds")
    save_inputs(0)

    def prepare(name):
        if "bayes" in name:
            request.getfixturevalue("text")
        if "slide" in name:
            shutil.copy(request.getfixturevalue("slide_model"), "slide.safetensors")
            save_slides(0)
        for job, line in MODELS.items():
            if name == f"predict-{job}":
                yoke(f"{line} --model {job}.safetensors")
        return SCENES.get(name)

    return prepare


def sweep_library(job, kinds, threads, *lasting):
    Path("out").mkdir(exist_ok=True)
    command = [SHIM.with_name("fault_library"), job, kinds, str(threads), *lasting]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert not list(Path().glob(".*"))
    return int(done.stdout.split()[0])


@pytest.mark.parametrize("job", each(LIBRARY_JOBS, "knn", "dedup", "saved"))
def test_each_allocation_of_the_library_fails_in_turn(stage, job):
    stage(job)
    assert sweep_library(job, "a", 1) > 50


@pytest.mark.long
@pytest.mark.parametrize("job", LIBRARY_JOBS)
def test_the_library_runs_out_of_memory_and_threads_for_good(stage, job):
    stage(job)
    assert sweep_library(job, "at", 3, "+") > 50


@pytest.mark.parametrize("name", each(SCENES, "knn"))
def test_each_allocation_of_the_command_fails_in_turn(stage, name):
    assert sum(map(bool, Scene(stage(name)).sweep("a", CAUSES["a"]))) > 50


@pytest.mark.long
@pytest.mark.parametrize(
    ("first", "name"), list(enumerate(["kmeans", "knn", "similar", "bayes"], 1))
)
def test_allocations_fail_on_a_device(stage, cuda_double, first, name):
    """Each job takes every fourth, so that together they take all of the start that they share. A
    search for libraries that has no memory finds none."""
    scene = Scene(stage(name), devices="cuda:0")
    assert "cuda:0 ran" in scene.run().said
    cause = f"{CAUSES['a']}|NVRTC, CUDA's compiler, was not found"
    assert len(scene.sweep("a", cause, calls=itertools.count(first, 4), also_codes=[2])) > 40


@pytest.mark.long
@pytest.mark.parametrize(
    ("first", "name", "rank"),
    [
        (1, "kmeans", 0),
        (1, "kmeans", 1),
        (2, "knn", 0),
        (2, "knn", 1),
        (3, "similar", 0),
        (3, "similar", 1),
        (4, "run", 0),
        (4, "run", 1),
    ],
)
def test_allocations_fail_on_one_of_two_ranks(stage, mpich, rank, first, name):
    """A rank that fails before it has started MPI is only missed by the other. Where the two cannot
    end together, the launcher kills one and gives that signal's number."""
    scene = Scene(f"{stage(name)} --cluster-timeout 3", launcher=mpich, rank=rank)
    cause = f"{CAUSES['a']}|the ranks did not all start"
    assert len(scene.sweep("a", cause, calls=itertools.count(first, 7), also_codes=[2, 9])) > 20


@pytest.mark.long
@pytest.mark.parametrize("rank", [0, 1])
def test_each_allocation_fails_as_two_ranks_end(stage, mpich, rank):
    """These are for the ranks' totals and their farewells, after the job itself."""
    scene = Scene(f"{stage('similar')} --cluster-timeout 3", launcher=mpich, rank=rank)
    total = sorted(scene.run("a:0").counts["calls"] for _ in range(3))[1]  # it varies a little
    ends = [
        scene.sweep("a", CAUSES["a"], calls=[call], also_codes=[2, 9])
        for call in range(total - 50, total + 5)
    ]
    assert any(itertools.chain(*ends))


@pytest.mark.long
@pytest.mark.parametrize("kind", CAUSES)
def test_each_call_of_a_batch_fails_in_turn(stage, kind):
    Path("jobs.json").write_text('["knn search q.npy -k 2 -o out/a.npy"]')
    assert any(Scene("batch jobs.json").sweep(kind, CAUSES[kind]))


@pytest.mark.parametrize("name", each(SCENES, "slide"))
def test_allocations_succeed_at_their_second_try(stage, name):
    scene = Scene(stage(name))
    end = scene.run("e:1+")
    assert end.counts["struck"]
    assert (end.code, scene.judge(end, "")) == (0, None), end.said


@pytest.mark.parametrize("name", each(SCENES, "kmeans", "similar-saved"))
def test_threads_cannot_be_started(stage, name):
    scene = Scene(stage(name), threads=3)
    for lasting in (False, True):
        messages = scene.sweep("t", CAUSES["t"], lasting=lasting)
        assert messages
        assert "saved" in name or not any(messages)


@pytest.mark.parametrize("name", each(SCENES, "kmeans"))
def test_the_disk_is_full(stage, name):
    scene = Scene(stage(name))
    for lasting in (False, True):
        messages = scene.sweep("w", CAUSES["w"], lasting=lasting)
        assert any(messages)
    assert "out/" in messages[0]
    if "saved" in name:  # a save that fails is no reason to give up
        assert scene.sweep("w", CAUSES["w"], calls=[7]) == [""]


@pytest.mark.parametrize("name", each(SCENES, "knn-shards", "similar-npz"))
def test_files_cannot_be_opened(stage, name):
    assert any(Scene(stage(name)).sweep("o", CAUSES["o"], lasting="slide" in name))


@pytest.mark.parametrize("name", each(SCENES, "predict-mlp"))
def test_the_disk_cannot_be_read(stage, name):
    assert any(Scene(stage(name)).sweep("r", CAUSES["r"]))


def save_more_than_the_budget(job):
    random = np.random.default_rng(0)
    np.save("big.npy", random.random((100_000, 16), np.float32))
    Path("big.npy.gz").write_bytes(gzip.compress(Path("big.npy").read_bytes(), 0))
    np.save("many.npy", np.arange(100_000) % 2)
    np.save("few.npy", np.arange(500) % 2)
    graph("big.json", rows=("read", "big.npy.gz"), copy=write("rows", "out/a.npy"))
    if job in ("similar", "bayes"):
        from scipy import sparse  # only these tests wait for its imports

        matrix = sparse.random(500, 20_000, 0.06, "csr", random_state=random)
        sparse.save_npz("big.npz", matrix, compressed=False)
    if job == "slide":
        import slides

        slides.Image.fromarray(slides.picture(["d" + "." * 23] * 24)).save("big.png")


@pytest.mark.parametrize("job", each(SPILLS, "knn"))
def test_the_disk_under_the_spill_file_is_full(stage, job):
    stage("predict-kmeans" if job == "predict" else job)
    save_more_than_the_budget(job)
    scene = Scene(f"{SPILLS[job]} --memory 5M --spill-dir tmp")
    messages = scene.sweep("w", CAUSES["w"], lasting=True, calls=[3, 10, 30, 100, 300])
    assert any(re.search("the spill file in tmp.*give --spill-dir", said) for said in messages)


@pytest.mark.parametrize("cut", [False, True], ids=["rewritten", "cut"])
@pytest.mark.parametrize("name", each(INPUTS, "knn", "bayes"))
def test_an_input_changes_at_each_step(stage, name, cut):
    """The answer is that of the file as it was, or as it is, and never of a mixture."""
    scene, path = Scene(stage(name)), Path(INPUTS[name])
    old = path.read_bytes()
    Path("other").mkdir()
    os.chdir("other")
    (save_slides if "slide" in name else save_inputs)(1)
    new = old[: len(old) // 2] if cut else path.read_bytes()
    assert cut or "slide" in name or len(new) == len(old)
    os.chdir("..")
    Path("new").write_bytes(new)

    def save(data=old):
        path.unlink()
        path.write_bytes(data)
        os.utime(path, (0, 0))  # a file system's clock is coarse

    save(new)
    after = scene.run()
    assert after.outputs != scene.right
    cause = f"{path}: the file changed" + f"|{re.escape(after.message)}" * (after.code != 0)
    how = {"env": {"FAULT_RUN": f"cp new {path}"}, "before": save, "code": 2}
    how["also_right"] = None if after.code else after.outputs
    assert any("changed" in message for message in scene.sweep("or", cause, **how))
    if path.name == "x.npy":  # it is mapped, and then only allocations mark the steps
        messages = scene.sweep("a", cause, calls=range(20, 1000, 17), **how)
        assert any("changed" in message for message in messages)


def test_a_workers_copy_changes(stage, yoke, mpich):
    """Only the worker has the file, which is rewritten once the worker is well into the rounds."""
    line = "kmeans x.npy -k 9 --init random --max-iter 30 --tol 0 -o out.npy --threads 1"
    line += " --devices cpu"
    right = outputs_of(yoke, line)
    under = [*apart(yoke, mpich, line), "env", f"LD_PRELOAD={SHIM}"]
    Path("x.npy").rename("other/x.npy")
    np.save("x.npy", np.load("other/x.npy")[::-1])
    after = outputs_of(yoke, line)
    Path("x.npy").rename("other/new.npy")
    os.utime("other/x.npy", (0, 0))
    calls = int(re.search(r"calls=(\d+)", yoke(line, under=[*under, "FAULT=a:0"]).stderr)[1])
    assert take_outputs() == right
    done = yoke.run(line, under=[*under, f"FAULT=a:{calls // 2}", "FAULT_RUN=cp new.npy x.npy"])
    if done.returncode:
        assert "x.npy: the file changed" in done.stderr
        assert not Path("out.npy").exists()
    else:
        assert take_outputs() in (right, after)


def limited_to(files):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))


@pytest.mark.parametrize("name", each(SCENES, "kmeans", "bayes-saved"))
def test_each_low_limit_on_open_files(stage, name):
    scene = Scene(stage(name))
    endings = [scene.run(preexec_fn=limited_to(files)) for files in range(4, 13)]
    for end in endings:
        assert scene.judge(end, "Too many open files.*ulimit -n") is None, end.said
    assert endings[0].code
    assert not endings[-1].code


MANY = {
    "kmeans many/npy -k 3 -o out/a.npy": "kmeans",
    "knn search many/csv --columns a,b,c --queries many/csv -k 1 -o out/a.npy": "knn",
    "dedup many/npy --max-distance 0 -o out/a.npy --checkpoint saves": "dedup",
    "similar many/svm -k 1 -o out/a.npy": "similar",
    "bayes train many/texts --model out/m.safetensors": "bayes",
    "mlp train many/csv --id name --target kind --hidden 2 --epochs 1 --model out/m": "mlp",
    "predict kmeans.safetensors many/npy -o out/a.npy": "predict-kmeans",
    "run g.json --set rows.path=many/csv -o out/a.csv": "run",
    "slide classify slide.safetensors many/tif -o out/a.csv": "slide",
}


@pytest.mark.parametrize("job", each(MANY.values(), "kmeans"))
def test_many_more_shards_than_open_files(stage, job):
    stage(job)
    line = next(line for line, its in MANY.items() if its == job)
    Path("one.svm").write_text("1 1:2 3:4\n0 2:1 3:1\n")
    kind = re.search(r"many/(\w+)", line)[1]
    source = {"npy": "x.npy", "csv": "t.csv", "svm": "one.svm", "tif": "s.tif"}.get(kind, "t.csv")
    for i in range(60):
        name = f"{i % 2}/{i}.txt" if kind == "texts" else f"{i}.{kind}"
        Path("many", kind, name).parent.mkdir(parents=True, exist_ok=True)
        Path("many", kind, name).hardlink_to(source)
    scene = Scene(line, threads=4)
    end = scene.run(preexec_fn=limited_to(16))
    assert (end.code, scene.judge(end, "")) == (0, None), end.said


def obey_permissions():
    """As root too, by giving up CAP_DAC_OVERRIDE."""
    ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)


@pytest.mark.parametrize("name", each(SCENES, "kmeans-watched"))
def test_the_home_folder_is_read_only(stage, name):
    scene = Scene(stage(name))
    Path("home").mkdir(0o555)
    if not subprocess.run(["mkdir", "home/a"], preexec_fn=obey_permissions).returncode:
        pytest.skip("permissions do not bind this user")
    env = {"HOME": str(Path("home").resolve()), "YOKE_CACHE_DIR": "", "XDG_CACHE_HOME": ""}
    end = scene.run(env=env, preexec_fn=obey_permissions)
    assert (end.code, scene.judge(end, "")) == (0, None), end.said


def test_another_run_uses_the_same_cache_and_outputs_at_each_step(stage):
    scene = Scene(stage("kmeans-watched"))
    (entry,) = [path for path in Path("cache").rglob("*") if path.is_file()]
    other = shlex.join([*map(str, scene.command), "--quiet"])
    assert set(scene.sweep("w", "", env={"FAULT_RUN": other})) == {""}
    assert list(entry.parent.iterdir()) == [entry]


@pytest.mark.parametrize("name", each([n for n in SCENES if "saved" in n], "similar-saved"))
def test_another_run_wants_the_same_checkpoint(stage, name):
    scene = Scene(stage(name))
    other = shlex.join(map(str, scene.command))
    end = scene.run("w:7", {"FAULT_RUN": f"{other} 2>refusal; test $? = 2"})
    assert (end.code, scene.judge(end, "")) == (0, None), end.said
    assert "saves: the checkpoint is in use by process" in Path("refusal").read_text()


@pytest.mark.long
def test_a_real_disk_fills_up(stage, yoke):
    if subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("this test needs user and mount namespaces")
    save_more_than_the_budget("knn")
    Path("disk").mkdir()

    def on_small_disk(line):
        script = 'mount -t tmpfs -o size=64k tmpfs disk && printf %s "$0" >disk/a.csv || exit 9\n'
        script += '"$@"; code=$?; find disk -type f ! -name "yoke-0*"; cat disk/a.csv; exit $code'
        done = yoke.run(line, under=["unshare", "-rm", "sh", "-c", script, EARLIER])
        assert done.stdout == f"disk/a.csv\n{EARLIER.decode()}"
        return done.returncode, done.stderr

    search = "knn search q.npy --queries big.npy.gz -k 3"
    code, said = on_small_disk(f"{search} -o disk/a.csv")
    assert (code, "disk/a.csv: cannot write: No space left" in said) == (1, True), said
    code, said = on_small_disk(f"{search} -o a.npy --memory 4M --spill-dir disk")
    assert (code, "the spill file in disk: the disk is nearly full" in said) == (1, True), said
    assert not Path("a.npy").exists()
    code, said = on_small_disk(f"{search} -o a.npy --checkpoint disk/saves --checkpoint-every 1e-9")
    assert (code, "No space left on device; the job goes on" in said) == (0, True), said
    yoke(f"{search} -o b.npy")
    assert Path("a.npy").read_bytes() == Path("b.npy").read_bytes()
