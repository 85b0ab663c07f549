"""Small files with the names that the manual's commands use, made where a script names them."""

import gzip
import json
import re
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np

from tests.cli.conftest import PROGRAM

from .pages import ROOT, listings

OUTPUT = re.compile(
    r" (?:-o|--(?:centers|distances|model|pairs|scores|probabilities|report|trace|map|areas"
    r"|geojson|save-profile)|>) ([\w./-]+\.\w+|\w+/)(?=\s)"
)


def rows(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 3)).astype(np.float32)


def array(count):
    return lambda name: np.save(name, rows(count))


def shards(name):
    """Just enough rows for -k 4096."""
    Path(name).mkdir()
    for part in (1, 2):
        np.save(f"{name}/part-{part}.npy", rows(2100, part))


def fvecs(name):
    np.column_stack([np.full(200, 3, np.int32), rows(200).view(np.int32)]).tofile(name)


def text(content):
    return lambda name: Path(name).write_text(content)


def table(header, line):
    """`line` gives the cells of each of 60 rows."""
    return text("".join(f"{row}\n" for row in [header, *map(line, range(60))]))


def sparse(name):
    import scipy.io
    import scipy.sparse

    matrix = scipy.sparse.csr_matrix(np.random.default_rng(0).integers(0, 3, (40, 30)))
    (scipy.io.mmwrite if name.endswith("mtx") else scipy.sparse.save_npz)(name, matrix)


def yoke(line):
    subprocess.run([PROGRAM, *line.split()], check=True, capture_output=True, timeout=120)


def tiles(name):
    from tests.cli import slides

    slides.save_tiles(name, count=6)
    files = sorted(path.relative_to(name) for path in Path(name).rglob("*.png"))
    groups = "".join(f"{file},case-{number % 3}\n" for number, file in enumerate(files))
    Path(name, "labels.csv").write_text(f"file,slide\n{groups}")


def slide(name):
    from tests.cli import slides

    slides.save_slide(name, slides.picture(), description="Aperio|MPP = 0.5")


def slide_folder(name):
    Path(name).mkdir()
    for case in "bc":
        slide(f"{name}/{case}.svs")


def slide_model(name):
    tiles("training")
    yoke(f"slide train training --mpp 0.5 --model {name}")


def batch(name):
    """The one that its page shows."""
    Path(name).write_text(listings("batch.md", "json")[0])
    for data in ("old.npy", "new.npy", "my base.npy"):
        np.save(data, rows(200))


def graph(name):
    np.save("rows.npy", rows(200))
    steps = {
        "rows": {"op": "read", "path": "rows.npy"},
        "groups": {"op": "kmeans", "in": "rows", "k": 3},
        "result": {"op": "write", "in": "groups", "path": "groups.csv"},
    }
    Path(name).write_text(json.dumps({"steps": steps}))


def clusters(name):
    np.save("rows.npy", rows(200))
    yoke(f"kmeans rows.npy -k 3 --model {name}")


def key(name):
    yoke(f"remote keygen {name}")


def program(name):
    Path(name).write_text("#include <yoke/yoke.h>\nint main(void) { return !yk_version(); }\n")


flowers = table("length,width,species", lambda n: f"{n % 3 + n / 99},{n % 7},kind-{n % 3}")
MAKERS = {
    r"(vectors|embeddings|base|q|new)\.npy": array(300),
    r"small\.npy": array(20),
    r"(x|data)\.npy": array(1100),
    r"(shards|embeddings)(?=/)": shards,
    r"(base|queries|q)\.fvecs": fvecs,
    r"(train|test)\.csv": flowers,
    r"shops\.csv": table("name,latitude,longitude", lambda n: f"shop-{n},{n // 2},{n / 1e4}"),
    r"birds\.csv": table("ring,age,mass", lambda n: f"r{n},{n % 5},{n * n % 17}"),
    r"ratings\.csv": table("user,item,rating", lambda n: f"u{n % 12},i{n % 11},{n % 5 + 1}"),
    r"(mail|tickets|new)\.csv": table(
        "ticket,body,team,folder", lambda n: f"{n},word{n % 2} word{n % 7},t{n % 2},f{n % 2}"
    ),
    r"ratings\.mtx|tfidf\.npz": sparse,
    r"tiles(?=/)": tiles,
    r"(a|case)\.svs": slide,
    r"slides(?=/)": slide_folder,
    r"tissue\.safetensors": slide_model,
    r"jobs\.json": batch,
    r"(graph|job)\.json": graph,
    r"birds\.json": lambda name: Path(name).write_text(listings("graphs.md", "json")[0]),
    r"graph\.min": text("p min 2 1\nn 1 4\nn 2 -4\na 1 2 0 5 3\n"),
    r"hosts": text("localhost\n"),
    r"(team|lab)\.key": key,
    r"program\.c": program,
    r"clusters\.safetensors": clusters,
}


def make_for(script):
    """Fills the current folder with what the script reads before it has written it."""
    for pattern, maker in MAKERS.items():
        for match in re.finditer(rf"(?<![\w./-])(?:{pattern})(?![\w.])", script):
            made = re.search(rf"(keygen|--model|>) {re.escape(match[0])}", script[: match.end()])
            if not made and not Path(match[0]).exists():
                maker(match[0])
    if re.search(r"(?<![\w/])examples/", script):
        shutil.copytree(ROOT / "examples", "examples", dirs_exist_ok=True)


def fashion(folder):
    """Fashion-MNIST's four files, with few and small pictures."""
    folder.mkdir()
    labels = np.arange(100, dtype=np.uint8) % 10
    for part in ("train", "t10k"):
        images = struct.pack(">4i", 0x803, 100, 4, 4) + labels.repeat(16).tobytes()
        (folder / f"{part}-images-idx3-ubyte.gz").write_bytes(gzip.compress(images))
        listed = struct.pack(">2i", 0x801, 100) + labels.tobytes()
        (folder / f"{part}-labels-idx1-ubyte.gz").write_bytes(gzip.compress(listed))


def outputs(script):
    """The files that the script's `yoke` commands should leave."""
    lines = script.replace("\\\n", " ").splitlines()
    jobs = [line for line in lines if re.search(r"\byoke (?!plan)", line)]
    return [name for line in jobs for name in OUTPUT.findall(f"{line} ")]
