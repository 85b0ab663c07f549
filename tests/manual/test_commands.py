"""Every `sh` block of the manual runs as written, in the place that commands.py gives it."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.cli.stores import helper, helper_program, lists, s3  # noqa: F401
from tests.cluster.launchers import find_program
from tests.examples.conftest import BUILD, _own_folder, run  # noqa: F401

from . import stand_ins
from .commands import (
    BLOCKS,
    CANNOT_RUN,
    ELSEWHERE,
    Place,
    bare,
    blocks_in,
    commands_in,
    home,
    is_elsewhere,
    place,
    script,
)
from .pages import PAGES, ROOT, Page

HERE = Path(__file__).parent
SLOW = 3600  # seconds, for what compiles the library
ON_PATH = {"PATH": f"{BUILD}:{os.environ['PATH']}"}
# Seeding 4,096 centres takes as many short rounds, in which threads on a busy machine wait.
CORES = sorted(os.sched_getaffinity(0))
ONE_CORE = ["taskset", "-c", str(CORES[os.getpid() % len(CORES)])]
BASH = ["bash", "-euxo", "pipefail", "-c"]
FASHION = "/usr/share/datasets/fashion-mnist"

# What a block with these words takes for granted: lines of bash to run before it, and after it.
SCENES = {
    "pip install": ("a_python_environment", ""),
    "yoke remote migrate": ("a_client_to_move", ""),
    "gpu2:7800": ("two_servers lab.key 7800", ""),
    "systemctl": ("groupadd -f render", "the_unit_serves"),
    "~/.local/share/doc": (
        'cmake --install "$BUILD" --prefix ~/.local; mkdir ~/mine; cd ~/mine',
        "",
    ),
    "--devices cuda": ('export YOKE_CUDA_PATH="$BUILD/tests/double"', ""),
    "venv-lint": ("the_linters", ""),
    FASHION: (f"mkdir -p {FASHION}; mount --bind fashion {FASHION}", ""),
}


# What a block with these words must print, where its command would succeed without doing its work.
SHOWS = {
    "ipmitool": r"220 W",
    "clinfo --list": r"Device #5",
    "clinfo  ": r"Number of devices +4",
    "yoke remote migrate": r"gpu2:7747/1",
}


def unplaced(blocks):
    return [f"{one}: {command}" for one in blocks for command in one.commands if not place(command)]


def test_every_command_has_a_place():
    assert unplaced(BLOCKS) == [], "say where these run, in tests/manual/commands.py"
    assert set(map(bare, commands_in(Place.NOWHERE))) == set(CANNOT_RUN)
    new = Page("new.md", "```sh\nyoke devices\nfrobnicate \\\n  --now\n```\n").blocks
    assert (unplaced(new), home(new[0])) == (["new.md:1: frobnicate \\\n  --now"], None)


def test_a_command_that_fails_anywhere_fails_its_block():
    (block,) = Page("new.md", "```sh\ncat absent && cat absent\nprintf done\n```\n").blocks
    assert run(*BASH, script(block), status=1).stdout == ""


def test_no_command_hides_in_another_kind_of_block():
    """A synopsis, which has placeholders, and a transcript are only parsed: see test_pages.py."""
    for block in (block for page in PAGES for block in page.blocks if block.kind != "sh"):
        assert block.kind not in ("bash", "shell", "zsh", "console"), f"{block}: write ```sh"
        if block.kind in ("", "text") and re.search(r"^(build/|yoke |make )", block.text, re.M):
            assert re.search(r" [A-Z]{2,}\.\.", block.text), f"{block}: write ```sh"


@pytest.mark.parametrize(("where", "test"), ELSEWHERE.items(), ids=str)
def test_the_blocks_that_are_left_to_other_tests_have_them(where, test):
    file, name = test.split("::")
    source = (ROOT / "tests" / file).read_text()
    assert f"def {name}(" in source
    assert Path(where[0]).name in source
    blocks = [one for one in Page(where[0]).blocks if one.kind == "sh" and where[1] in one.text]
    assert blocks
    if file.startswith("python/"):  # these have no shell
        assert all(line.startswith("yoke ") for one in blocks for line in one.text.splitlines())


def assert_outputs(text):
    assert [name for name in stand_ins.outputs(text) if not Path(name).stat().st_size] == []


def assert_shown(text, done):
    for pattern in (pattern for words, pattern in SHOWS.items() if words in text):
        assert re.search(pattern, done.stdout), done.stdout + done.stderr


def quick_blocks(page):
    return [
        block
        for block in page.blocks
        if not is_elsewhere(block)
        and (block.kind == "python" or (block.kind == "sh" and home(block) is Place.FOLDER))
        and "s3://" not in block.text
    ]


@pytest.mark.parametrize("page", list(filter(quick_blocks, PAGES)), ids=str)
def test_a_reader_follows_the_page(page, need, monkeypatch, capsys):
    Path("build").symlink_to(BUILD)
    Path("ipmitool").write_text("#!/bin/sh\necho 'Instantaneous power reading: 220 Watts'\n")
    Path("ipmitool").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{ON_PATH['PATH']}")
    needs = {"yoke slide": "libyoke-image.so", "yoke remote": "libyoke-server.so"}
    needs["flow_lemon"] = "bench/flow_lemon"
    for block in quick_blocks(page):
        for file in (file for words, file in needs.items() if words in block.text):
            need(BUILD / file, f"a build with {file}")
        stand_ins.make_for(block.text)
        if block.kind == "python":
            exec(compile(block.text, str(block), "exec"), {})
            promised = re.findall(r"^print\(.*\)  # (.*)", block.text, re.M)
            assert set(promised) <= set(capsys.readouterr().out.splitlines())
        else:
            done = run(*ONE_CORE, *BASH, script(block), timeout=SLOW)
            assert page.output_of(block) in (None, done.stdout), done.stdout
            assert_shown(block.text, done)
            assert_outputs(script(block))


@pytest.mark.long
@pytest.mark.usefixtures("opencl")
@pytest.mark.parametrize("block", blocks_in(Place.SANDBOX, Place.INSTALLER), ids=str)
def test_in_a_sandbox(block, need):
    need(Path("/" if os.geteuid() == 0 else "/nonexistent"), "root, for namespaces")
    find_program(need, "ip", "iproute2")
    scratch, text = Path.cwd(), script(block)
    for program in ("micromamba", "systemctl"):
        if program in text:
            find_program(need, program, "it")
    stand_ins.make_for(text)
    if FASHION in text:
        stand_ins.fashion(Path("fashion"))
    given = " ".join(f"'{path}'" for path in scratch.iterdir())
    if BUILD != ROOT / "build":
        text = re.sub(r"(?<![\w/-])(\./|\$PWD/)?build\b", str(BUILD), text)
    scenes = [scene for words, scene in SCENES.items() if words in text]
    lines = [
        f"source {HERE}/reader.sh; mkdir ~",
        f"cp -a {given} ." * bool(given),
        'cmake --install "$BUILD" --prefix /usr/local >/dev/null; ldconfig',
        *(before for before, _ in scenes),
        text,
        *(after for _, after in scenes),
        *(f"test -s {name}" for name in stand_ins.outputs(text)),
        "exit",  # or bash would become the last command, and leave the servers without a parent
    ]
    settings = {
        "PATH": f"/usr/local/bin:{os.environ['PATH']}:/usr/sbin",
        "HOME": "/run/home",
        "USER": "root",
        "BUILD": str(BUILD),
        "YOKE_BUILD": str(BUILD),
        "MAKEFLAGS": "",
        "DESTDIR": "",
        "PYTHONPATH": "",
        "DEBFULLNAME": "A Test",
        "DEBEMAIL": "test@example.org",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }
    command = [HERE / "sandbox.sh", scratch, ROOT, *BASH, "\n".join(lines)]
    assert_shown(text, run(*command, env=settings, timeout=SLOW, input="y\n" * 9))


@pytest.mark.long
def test_against_a_bucket(s3):  # noqa: F811
    rows = stand_ins.rows(4200)
    table = pa.table({"id": np.arange(len(rows)), "embedding": lists(rows)})
    s3.files.create_dir("bucket/embeddings")
    pq.write_table(table, "bucket/embeddings/part-1.parquet", filesystem=s3.files)
    for block in blocks_in(Place.STORE):
        assert set(map(place, block.commands)) == {Place.STORE}
        run(*ONE_CORE, *BASH, script(block), env=ON_PATH, timeout=SLOW)
    assert pq.read_table("bucket/labels.parquet", filesystem=s3.files).num_rows == len(rows)
    pq.write_table(table.select(["embedding"]), "embeddings.parquet")
    for block in (one for page in PAGES for one in page.blocks if one.kind == "python"):
        if "s3://" in block.text:
            package = {"PYTHONPATH": str(ROOT / "python")}
            run(*ONE_CORE, sys.executable, "-c", block.text, env=package, timeout=SLOW)


@pytest.mark.long
@pytest.mark.parametrize("command", commands_in(Place.SLURM))
def test_under_slurm(command, slurm):
    """It has one node, so the ranks share that."""
    command = re.sub(r"-N \d+", "-N 1 -n 2 --overcommit", bare(command))
    stand_ins.make_for(command)
    run(*slurm.prefix, *BASH, command, env=ON_PATH, timeout=SLOW)
    assert_outputs(command)


@pytest.mark.long
@pytest.mark.parametrize("block", blocks_in(Place.BARE), ids=str)
def test_on_a_bare_debian(block, need):
    need(Path("/" if os.geteuid() == 0 else "/nonexistent"), "root, for chroot")
    need(Path(shutil.which("mmdebstrap") or "mmdebstrap"), "mmdebstrap")
    run(ROOT / "scripts/bare-debian.sh", script(block), timeout=2 * SLOW)
