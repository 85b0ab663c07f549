"""Fixtures that start ranks. Each gives a Launcher: `yoke(line, under=mpirun(3))`."""

import os
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("YOKE_BUILD", Path(__file__).parents[2] / "build")).resolve()
AS_ROOT = "--allow-run-as-root"
UNBOUND = ("--oversubscribe", "--bind-to", "none")
ONE_MACHINE = ("--mca", "pml", "ob1", "--mca", "btl", "self,vader")

Need = Callable[[Path, str], None]


@dataclass
class Launcher:
    words: list[str]

    def __call__(self, ranks: int) -> list[str]:
        """What goes in front of a command."""
        return [*self.words, "-n", str(ranks)]

    def each(self, program: object, *lines: str) -> list[str]:
        """In front of the last rank's command, these give the ranks before it their own lines."""
        words = [word for line in lines for word in ["-n", "1", str(program), *line.split(), ":"]]
        return [*self.words, *words, "-n", "1"]


def find_program(need: Need, name: str, package: str) -> str:
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/sbin")
    need(Path(path or "/nowhere"), f"{name}: install {package}")
    return str(path)


def find_open_mpi(need: Need) -> str:
    need(BUILD / "libyoke-openmpi.so", "the Open MPI module: install libopenmpi-dev")
    return find_program(need, "mpirun.openmpi", "openmpi-bin")


def descendants(ancestor: int) -> list[int]:
    children = defaultdict(list)
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parent = path.read_text().rpartition(")")[2].split()[1]
            children[int(parent)].append(int(path.parent.name))
    found = list(children[ancestor])
    for process in found:
        found.extend(children[process])
    return found


def rank_processes(candidates: list[int]) -> dict[int, int]:
    """Those that are ranks, by rank, once they have joined the rest."""
    found = {}
    for process in candidates:
        try:
            threads = [path.read_text() for path in Path(f"/proc/{process}/task").glob("*/comm")]
            settings = Path(f"/proc/{process}/environ").read_bytes().split(b"\0")
        except OSError:
            continue
        for name, _, value in (setting.partition(b"=") for setting in settings):
            if name in (b"PMIX_RANK", b"PMI_RANK") and "yoke-cluster\n" in threads:
                found[int(value)] = process
    return found


def await_ranks(
    job: subprocess.Popen[bytes], ranks: int, find: Callable[[], list[int]] | None = None
) -> dict[int, int]:
    """`find` lists the processes, where they are not all the launcher's descendants."""
    deadline = time.monotonic() + 60
    while len(found := rank_processes(find() if find else descendants(job.pid))) < ranks:
        assert job.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return found


def run_guest(launcher: Launcher, abi: str, *words: object) -> subprocess.CompletedProcess[str]:
    """Runs guest/guest.c on three ranks."""
    command = [*launcher(3), str(BUILD / f"tests/guest_{abi}"), *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def run_carrier(launcher: Launcher, abi: str, *words: str) -> subprocess.CompletedProcess[str]:
    """Runs guest/carrier.c on three ranks."""
    command = [*launcher(3), BUILD / f"tests/carrier_{abi}", BUILD / f"libyoke-{abi}.so", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.fixture(scope="session")
def mpirun(need: Need) -> Launcher:
    """Open MPI. It need not wait a second between the signals that end a failed job."""
    hasty = ("--mca", "odls_base_sigkill_timeout", "0")
    return Launcher([find_open_mpi(need), AS_ROOT, *UNBOUND, *ONE_MACHINE, *hasty])


@pytest.fixture(scope="session")
def mpich(need: Need) -> Launcher:
    """MPICH, which is the quicker to start."""
    need(BUILD / "libyoke-mpich.so", "the MPICH module: install libmpich-dev")
    return Launcher([find_program(need, "mpirun.mpich", "mpich"), "-hosts", "127.0.0.1"])


@pytest.fixture(scope="session")
def ulfm(need: Need) -> Launcher:
    """Open MPI 5 with ULFM, from $YOKE_OPENMPI5 or conda-forge. For tests marked `long`."""
    find_open_mpi(need)
    prefix = Path(os.environ.get("YOKE_OPENMPI5", BUILD / "openmpi5"))
    if not (prefix / "bin/mpirun").exists():
        micromamba = find_program(need, "micromamba", "it, or set YOKE_OPENMPI5 to a prefix")
        create = [micromamba, "create", "-yq", "-p", str(prefix), "-c", "conda-forge", "openmpi=5"]
        subprocess.run(create, check=True, capture_output=True, timeout=900)
    shared_memory = ("--mca", "btl", "self,sm")
    words = [AS_ROOT, "--with-ft", "ulfm", *UNBOUND, *shared_memory]
    return Launcher([str(prefix / "bin/mpirun"), *words])
