"""Says where each command of the manual is run. One that no line here matches fails the tests."""

import re
from enum import Enum

from .pages import PAGES


class Place(Enum):
    FOLDER = "in a temporary folder, by `make test`"
    SANDBOX = "as root, in a throwaway copy of the machine that has only loopback"
    INSTALLER = "in the same, but with the network, for a package manager"
    STORE = "against SeaweedFS on loopback"
    SLURM = "on a Slurm of one node"
    BARE = "on a new Debian"
    BENCH = "only parsed: the suites take hours in all"
    NOWHERE = "see CANNOT_RUN"


CANNOT_RUN = {
    "make gpu-check": "needs a GPU; tests/bench/test_gpu_check.py has stand-ins",
    "make gpu-check DEVICES=cuda:1": "needs two NVIDIA cards",
}

# These tests take the blocks from the page themselves, and check more than that they run.
ELSEWHERE = {
    ("docs/tutorial.md", ""): "examples/test_first.py::test_the_tutorial_works_word_for_word",
    ("docs/api.md", ""): "examples/test_first.py::test_the_api_pages_program_word_for_word",
    ("docs/plugins.md", ""): "examples/test_graphs.py::test_the_manuals_plugin_word_for_word",
    ("docs/python.md", ""): "python/test_python_page.py::test_the_page_runs",
    ("docs/python-jobs.md", ""): "python/test_job_functions.py::test_the_page_runs_as_written",
    ("docs/clusters.md", "#SBATCH"): (
        "cli/test_cluster_long.py::test_the_manuals_slurm_script_requeues_and_resumes"
    ),
}

# The first pattern that matches the command's start counts.
PLACES = [
    (r"make bench(-scale)?( ARGS=\S.*)?$", Place.BENCH),
    (r"make (demo|test)$", Place.BARE),
    (r"srun ", Place.SLURM),
    (r"yoke .*s3://bucket/", Place.STORE),
    (r"(pip install|micromamba create|sudo apt install) ", Place.INSTALLER),
    (r"make (wheel|deb|fuzz)\b|scripts/(sanitize|fuzz|abi)\.sh\b", Place.INSTALLER),
    # These name other machines, or listen for them.
    (
        r".*(://|YOKE_REMOTE|--listen|--servers|remote(:| (?!keygen|revoke)|$)|serve\b)",
        Place.SANDBOX,
    ),
    (r".*\b(sudo|mpirun|mpiexec|oclgrind|dot|clinfo|fashion-mnist) ?\b", Place.SANDBOX),
    (
        r"(make|cmake|python3?|clang-format) |build/(venv-|tests/|bench/flow --rounds)",
        Place.SANDBOX,
    ),
    (r"export .*(PATH|OCL_ICD_VENDORS)=|cc |yoke .*\$F/", Place.SANDBOX),
    (r"(build/)?yoke |build/(examples|bench)/|(export|printf|cat|head) ", Place.FOLDER),
]

# A block is run whole, in the first of these that one of its commands needs.
WHOLE = [Place.BARE, Place.STORE, Place.INSTALLER, Place.SANDBOX, Place.FOLDER]


def bare(command):
    """On one line, and without its comment."""
    return re.sub(r"\s+# .*", "", re.sub(r"\s*\\\n\s*", " ", command))


def place(command):
    if bare(command) in CANNOT_RUN:
        return Place.NOWHERE
    return next((where for pattern, where in PLACES if re.match(pattern, bare(command))), None)


def is_elsewhere(block):
    return any(block.page == page and words in block.text for page, words in ELSEWHERE)


def home(block):
    needed = set(map(place, block.commands))
    return None if None in needed else next((one for one in WHOLE if one in needed), None)


def script(block):
    """The block, less the commands that have a test of their own or cannot be run."""
    # `set -e` alone lets the first half of `a && b` fail.
    return "".join(
        f"{'online ' * (place(command) is Place.INSTALLER)}{command}\n(($? == 0))\n"
        for command in block.commands
        if place(command) in WHOLE
    )


BLOCKS = [
    one for page in PAGES for one in page.blocks if one.kind == "sh" and not is_elsewhere(one)
]


def blocks_in(*places):
    return [block for block in BLOCKS if home(block) in places]


def commands_in(where):
    return [command for block in BLOCKS for command in block.commands if place(command) is where]
