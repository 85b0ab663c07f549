"""A small run of every job, and a way to repeat it with each of its calls failing in turn."""

import gzip
import itertools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from graphs import graph, write

BUILD = Path(os.environ.get("YOKE_BUILD", Path(__file__).parents[2] / "build")).resolve()
PROGRAM, SHIM = BUILD / "yoke", BUILD / "tests/faults/libfault_shim.so"
PATIENCE = 60  # seconds before a run counts as hung
TABLE = "t.csv --id name --target kind"
SAVING = "--checkpoint saves --checkpoint-every 1e-9"
EARLIER = b"an earlier result\n"

# Outputs are in out/, but for those that differ from run to run.
SCENES = {
    "kmeans": "kmeans x.npy -k 3 --max-iter 3 -o out/a.npy --centers out/b.csv "
    "--model out/m.safetensors",
    "kmeans-table": "kmeans gaps.csv -k 3 --missing drop --id name --restarts 2 -o out/a.csv",
    "kmeans-scalable": "kmeans x.npy.gz -k 3 --init scalable --sample 500 --spherical -o out/a.npy",
    "kmeans-wide": "kmeans wide.csv -k 2 --model out/m.safetensors -o out/a.csv",
    "kmeans-saved": f"kmeans x.npy -k 3 --init random --max-iter 2 -o out/a.npy {SAVING}",
    "kmeans-watched": "kmeans q.npy -k 3 -o out/a.npy --trace t.json --report r.html",
    "knn": "knn search x.npy --queries q.npy -k 3 -o out/a.npy --distances out/b.npy",
    "knn-shards": "knn search shards -k 2 --metric cosine -o out/a.csv",
    "knn-classify": f"knn classify {TABLE} --queries t.csv -k 3 -o out/a.csv",
    "knn-saved": f"knn search x.npy --queries q.npy -k 3 -o out/a.csv {SAVING}",
    "dedup": "dedup x.npy --max-distance 2.3 -o out/a.csv --pairs out/b.csv",
    "dedup-saved": f"dedup q.npy --max-distance 4 -o out/a.csv {SAVING}",
    "similar": "similar m.mtx -k 3 -o out/a.csv",
    "similar-npz": "similar m.npz -k 3 --metric pearson -o out/a.npy --scores out/b.npy",
    "similar-triples": "similar ratings.csv --format triples -k 3 -o out/a.csv",
    "similar-saved": f"similar m.mtx -k 3 -o out/a.csv {SAVING}",
    "bayes": "bayes train words.csv --text text --target kind --model out/m.safetensors",
    "bayes-saved": f"bayes train words.csv --text text --target kind --model out/m {SAVING}",
    "mlp": f"mlp train {TABLE} --hidden 4 --epochs 2 --model out/m.safetensors",
    "mlp-saved": f"mlp train {TABLE} --hidden 4 --epochs 2 --model out/m.safetensors {SAVING}",
    "predict-kmeans": "predict kmeans.safetensors x.npy -o out/a.npy",
    "predict-bayes": "predict bayes.safetensors words.csv -o out/a.npy --probabilities out/b.csv",
    "predict-mlp": "predict mlp.safetensors t.csv -o out/a.csv --probabilities out/b.npy",
    "run": "run g.json -o out/a.csv",
    "run-saved": f"run g.json -o out/a.csv {SAVING}",
    "slide": "slide classify slide.safetensors s.tif -o out/a.csv --map out/b.png",
    "slide-picture": "slide classify slide.safetensors s.png --mpp 0.5 --geojson out/b.json "
    "-o out/a.csv",
    "slide-saved": f"slide classify slide.safetensors s.tif -o out/a.csv {SAVING}",
    "slide-train": "slide train tiles --mpp 0.5 --model out/m.safetensors",
}
MODELS = {"kmeans": "kmeans x.npy -k 3", "bayes": "bayes train words.csv --text text --target kind"}
MODELS["mlp"] = f"mlp train {TABLE} --hidden 4 --epochs 2"


def save_inputs(seed):
    """Another seed gives files of the same sizes, with other values."""
    random = np.random.default_rng(seed)
    rows = (random.normal(size=(1100, 16)) + np.arange(1100)[:, None] % 3).astype(np.float32)
    np.save("x.npy", rows)  # large enough to be mapped
    np.save("q.npy", rows[:20] + 0.5)
    Path("x.npy.gz").write_bytes(gzip.compress(Path("x.npy").read_bytes(), 0))
    Path("shards").mkdir()
    for i in range(3):
        np.save(f"shards/part-{i}.npy", rows[10 * i : 10 * i + 10])
    cells = [",".join(f"{value:+.3f}" for value in row[:3]) for row in rows[:60]]
    lines = [f"r{i},{row},{'uvw'[i % 3]}\n" for i, row in enumerate(cells)]
    Path("t.csv").write_text("name,a,b,c,kind\n" + "".join(lines))
    lines = [f"r{i},{row if i % 7 else '1,NA,2'}\n" for i, row in enumerate(cells)]
    Path("gaps.csv").write_text("name,a,b,c\n" + "".join(lines))
    names = ",".join(f"a name that is long enough for a large header {i}" for i in range(400))
    np.savetxt("wide.csv", random.integers(10, size=(3, 400)), "%d", ",", header=names, comments="")
    lines = [" ".join(f"w{n}" for n in random.integers(10, 40, 6)) for _ in range(30)]
    lines = [f"{text} été,{'uvw'[i % 3]}\n" for i, text in enumerate(lines)]
    Path("words.csv").write_text("text,kind\n" + "".join(lines))
    columns, values = np.arange(40) * 7 % 9, random.integers(1, 10, 40)
    lines = [f"{i // 4 + 1} {columns[i] + 1} {values[i]}\n" for i in range(40)]
    head = "%%MatrixMarket matrix coordinate integer general\n10 9 40\n"
    Path("m.mtx").write_text(head + "".join(lines))
    Path("ratings.csv").write_text("item,user,rating\n" + "".join(lines).replace(" ", ","))
    parts = {"indices": columns, "indptr": np.arange(0, 41, 4), "data": values / 2}
    np.savez("m.npz", **parts, format=b"csr", shape=(10, 9))
    graph(
        rows=("read", "t.csv", {"id": "name", "target": "kind"}),
        some=("select", "rows", {"where": "a > -1"}),
        scaled=("normalize", "some"),
        groups=("kmeans", "scaled", {"k": 2, "max_iter": 2}),
        labels=write("groups", "out/b.csv"),
        both=("join", "some", {"with": "groups"}),
        means=("aggregate", "both", {"by": "cluster", "functions": ["count", "mean"]}),
        summary=("write", "means"),
    )


def save_slides(seed):
    import slides  # only these scenes wait for its imports

    pixels = slides.picture([["dg.", "sgd"], [".sg", "dds"]][seed], seed)
    slides.save_slide("s.tif", pixels)
    slides.Image.fromarray(pixels).save("s.png")
    slides.save_tiles("tiles", 6)


def outputs():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


def litter():
    """Files that no run should leave. A save that is whole may stay after a failure."""
    kept = re.compile(r"yoke-\d+\.(safetensors|records)|[0-9a-f]{16}(\.lock)?")
    names = [
        name for top in ("saves", "tmp", "cache") for *_, some in os.walk(top) for name in some
    ]
    names += [path.name for path in Path().glob(".*")]
    return [name for name in names if not kept.fullmatch(name)]


@dataclass
class Ending:
    code: int
    said: str
    counts: dict
    outputs: dict

    @property
    def message(self):
        """The last one, or that of a batch's job."""
        own = re.findall(r"^yoke: .*", self.said, re.MULTILINE)
        return ["", *own, *re.findall(r"^\[job 1\] (yoke: .*)", self.said, re.MULTILINE)][-1]


class Scene:
    """Runs one command line again and again in the current folder, over earlier outputs."""

    def __init__(self, line, threads=1, devices="cpu", launcher=None, rank=0):
        """With a launcher there are two ranks, and the faults strike one of them."""
        self.command = [PROGRAM, *line.split(), "--devices", devices, "--threads", str(threads)]
        self.env = os.environ | {"TMPDIR": "tmp", "YOKE_CACHE_DIR": "cache"}
        self.alone = not launcher
        if launcher:
            ranks = [["-n", "1", *self.command] for _ in range(2)]
            ranks[rank][2:2] = ["env", f"LD_PRELOAD={SHIM}"]
            self.command = [*launcher.words, *ranks[0], ":", *ranks[1]]
        else:
            self.env["LD_PRELOAD"] = str(SHIM)
        for folder in ("out", "tmp"):
            shutil.rmtree(folder, ignore_errors=True)
            Path(folder).mkdir()
        self.earlier = {}
        first = self.run()
        assert first.code == 0, first.said
        assert first.outputs
        assert first.counts, "the shim is not loaded"
        self.right = first.outputs
        self.earlier = dict.fromkeys(self.right, EARLIER)

    def run(self, fault=":0", env=None, **how):
        for name, data in self.earlier.items():
            Path("out", name).unlink()  # truncating would wait for the disk
            Path("out", name).write_bytes(data)
        shutil.rmtree("saves", ignore_errors=True)
        env = self.env | {"FAULT": fault} | (env or {})
        try:
            done = subprocess.run(
                self.command, env=env, capture_output=True, timeout=PATIENCE, **how
            )
        except subprocess.TimeoutExpired as late:
            done = subprocess.CompletedProcess(self.command, "a hang", b"", late.stderr or b"")
        said = done.stderr.decode()
        books = said.rpartition("shim: ")[2] if "shim: " in said else ""
        counts = {name: int(count) for name, count in re.findall(r"(\w+)=(-?\d+)", books)}
        return Ending(done.returncode, said, counts, outputs())

    def leaked(self, end):
        """A rank ends with its watchdog, without the launcher's socket, and after a failure with
        what MPI may still refer to."""
        if self.alone:
            return any(end.counts.get(held) for held in ("blocks", "mapped", "files", "threads"))
        return end.counts.get("mapped") or "shim leaked +" in end.said

    def judge(self, end, cause, code=1, also_right=None, also_codes=()):
        """What is wrong with how a run ended, or None."""
        if end.code not in (0, code, *also_codes):
            return f"it ended with {end.code}"
        if end.code == 0 and end.outputs not in (self.right, also_right):
            return "it gave a wrong answer"
        if end.code and not re.search(cause, end.message):
            return "its message does not name the cause"
        written = set(re.findall(r"wrote out/(\S+)", end.said))
        if end.code and end.outputs != self.earlier | {name: self.right[name] for name in written}:
            return "it spoiled an earlier output"
        if self.leaked(end):
            return "it leaked"
        return f"it left {litter()}" if litter() else None

    def sweep(self, kinds, cause, *, lasting=False, calls=None, before=None, env=None, **how):
        """Strikes each call in turn, or those listed. Gives each run's error message, or ""."""
        faults, messages = [], []
        for call in calls or itertools.count(1):
            fault = f"{kinds}:{call}{'+' * lasting}"
            if before:
                before()
            end = self.run(fault, env)
            if verdict := self.judge(end, cause, **how):
                faults.append(f"FAULT={fault}: {verdict}\n{end.said}")
            if not end.counts.get("struck", "shim struck" in end.said):
                break
            messages.append(end.message if end.code else "")
        assert not faults, "\n".join(faults)
        return messages
