"""The command under a launcher: the same answer, in one voice."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from spread import JOBS, apart, make_inputs, messages, outputs_of, take_outputs

from tests.cluster.launchers import await_ranks, run_carrier, run_guest

KMEANS = "kmeans x.npy -k 3"


def test_a_result_and_its_summary_come_once(yoke, points, mpirun):
    """Open MPI gives each rank a terminal, but the user has a pipe."""
    done = yoke("kmeans - -k 3", under=mpirun(3), feed=Path("x.npy").read_bytes())
    assert done.stdout == yoke(KMEANS).stdout
    assert done.stderr.count("Grouped 300 rows") == 1
    assert "cpu of rank 2 on " in done.stderr


def test_one_summary_trace_and_report_cover_all_ranks(yoke, mpich):
    make_inputs(yoke, 8000)
    alone = outputs_of(yoke, JOBS["batch"])
    summary = yoke.json(f"{JOBS['batch']} --trace t.json --report r.html", under=mpich(2))
    assert take_outputs() == alone
    assert [device["rank"] for device in summary["devices"]] == [0, 1]
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    tracks = {e["args"]["name"]: e["pid"] for e in events if e["name"] == "process_name"}
    for rank, totals in enumerate(summary["ranks"]):
        name = f"cpu of rank {rank} on {totals['host']}"
        traced = [e for e in events if e["ph"] == "X" and e["pid"] == tracks[name]]
        assert len(traced) >= totals["tasks"] > 0
        assert name in Path("r.html").read_text()


def test_a_worker_needs_no_model_on_its_disk_and_may_have_no_other(yoke, points, mpich):
    yoke(f"{KMEANS} --model m.safetensors")
    Path("other").mkdir()
    steps = {
        "rows": {"op": "read", "path": "x.npy"},
        "labels": {"op": "predict", "in": "rows", "model": "m.safetensors"},
        "out": {"op": "write", "in": "labels", "path": "out-run.csv"},
    }
    for folder in (".", "other"):
        Path(folder, "g.json").write_text(json.dumps({"steps": steps}))
    jobs = [
        "predict m.safetensors x.npy -o out.csv",
        "kmeans x.npy --init m.safetensors -o out.npy",
        "run g.json",
    ]
    Path("jobs.json").write_text(json.dumps(jobs))
    batch = "batch jobs.json"
    alone = outputs_of(yoke, batch)
    assert outputs_of(yoke, batch, under=apart(yoke, mpich, batch)) == alone
    yoke(f"{KMEANS} --seed 1 --max-iter 1 --model other/m.safetensors")
    done = yoke.run(jobs[0], under=apart(yoke, mpich, jobs[0]))
    assert "m.safetensors: the ranks disagree on this input" in done.stderr
    assert not Path("out.csv").exists()


def test_starting_centres_may_be_on_a_workers_disk_alone(yoke, points, mpich):
    line = "kmeans x.npy --init start.npy -o out.npy"
    np.save("start.npy", points[:3])
    alone = outputs_of(yoke, line)
    under = apart(yoke, mpich, line)
    Path("start.npy").rename("other/start.npy")
    assert outputs_of(yoke, line, under=under) == alone


def test_a_failed_job_leaves_the_rest_of_a_batch(yoke, points, mpich):
    jobs = ["kmeans absent.npy -k 2 -o a.npy", f"{KMEANS} -o b.npy", f"{KMEANS} -o c.npy"]
    Path("jobs.json").write_text(json.dumps(jobs))
    done = yoke.run("batch jobs.json --json", under=mpich(2))
    assert done.returncode == 1
    assert [job["status"] for job in json.loads(done.stdout)["jobs"]] == ["failed", "done", "done"]
    assert done.stderr.count("absent.npy") == 1


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("", "--spill-dir absent", "rank 1 on {host}: absent: cannot spill there"),
        ("--seed 1", "", "the ranks disagree on --seed: rank 0 on {host} has '1', but rank 1"),
        ("--nope", "--nope", "unknown option '--nope'"),
    ],
)
def test_an_error_comes_once_with_its_host(yoke, points, mpich, first, last, words):
    line = f"{KMEANS} -o out.npy"
    done = yoke.run(f"{line} {last}", under=mpich.each(yoke.program, f"{line} {first}"))
    assert done.returncode == 2
    (message,) = messages(done.stderr)
    assert message.startswith("yoke: " + words.format(host=os.uname().nodename))
    assert not Path("out.npy").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [("run -", "cannot come through a pipe"), ("predict other x.npy", "other: not a model")],
)
def test_what_only_rank_0_sees_is_refused_for_what_it_is(yoke, points, mpich, line, words):
    done = yoke.run(line, under=apart(yoke, mpich, line))
    assert done.returncode == 2
    (message,) = messages(done.stderr)
    assert words in message


def test_ranks_on_one_machine_divide_it(yoke, opencl, mpich):
    alone = yoke.json("devices")["devices"][0]
    ranks = yoke.json("devices --devices cpu,opencl", under=mpich(2))["ranks"]
    devices = [rank["summary"]["devices"] for rank in ranks]
    assert [[device["name"] for device in own[1:]] for own in devices] == [
        ["opencl:0"],
        ["opencl:1"],
    ]
    assert sum(own[0]["threads"] for own in devices) <= max(alone["threads"], 2)
    assert all(own[0]["memory"] < 0.75 * alone["memory"] for own in devices)


def test_a_pinned_rank_is_pointed_out(yoke, points):
    if os.cpu_count() == 1:
        pytest.skip("this machine has one core")
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    launched = {"OMPI_COMM_WORLD_SIZE": "1"}
    assert "--bind-to none" in yoke(KMEANS, under=pinned, env=launched).stderr
    assert "pinned" not in yoke(f"{KMEANS} --threads 1", under=pinned, env=launched).stderr
    assert "pinned" not in yoke(KMEANS, under=pinned).stderr


def test_mpi_is_loaded_only_under_a_launcher(yoke, points):
    assert "libmpi" not in yoke(KMEANS, env={"LD_DEBUG": "files"}).stderr
    step = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0"}
    yoke.fails(KMEANS, "cannot find each other", "--mpi=pmix", env=step)
    yoke(KMEANS, env={**step, "YOKE_MPI": "off"})
    yoke.fails(KMEANS, "YOKE_MPI is 'lam'", env={**step, "PMIX_RANK": "0", "YOKE_MPI": "lam"})
    yoke.fails(KMEANS, "YOKE_CLUSTER_TIMEOUT", env={**step, "YOKE_CLUSTER_TIMEOUT": "soon"})


def start_endless_job(yoke, under, *words):
    np.save("x.npy", np.random.default_rng(1).normal(size=(20000, 8)))
    return yoke.start("kmeans x.npy -k 20 --restarts 1000000 -o out.npy", *words, under=under)


def test_a_rank_that_falls_silent_ends_the_job(yoke, mpich):
    job = start_endless_job(yoke, mpich(2), "--cluster-timeout", "1.5")
    os.kill(await_ranks(job, 2)[1], signal.SIGSTOP)
    _, errors = job.communicate(timeout=60)
    assert job.returncode != 0
    (message,) = messages(errors.decode())
    assert "has heard nothing from rank 1" in message
    assert not Path("out.npy").exists()


def test_the_bar_reaches_the_launchers_terminal(yoke, mpich):
    np.save("x.npy", np.random.default_rng(1).normal(size=(20000, 8)))
    screen = yoke.terminal("kmeans x.npy -k 20 --restarts 1000000 -o out.npy", under=mpich(2))
    assert "%" in screen.read(until="%")
    screen.process.send_signal(signal.SIGTERM)
    assert screen.read().count("yoke: interrupted") <= 1


@pytest.mark.parametrize("abi", ["openmpi", "mpich"])
def test_a_program_lends_its_communicator(abi, request):
    launcher = request.getfixturevalue({"openmpi": "mpirun"}.get(abi, abi))
    assert run_guest(launcher, abi, 3_000_000).stdout == "3000000 of 3000000 bytes are right\n"


@pytest.mark.parametrize("abi", ["openmpi", "mpich"])
def test_no_message_outlives_its_cluster_and_two_groups_are_refused(abi, request):
    done = run_carrier(request.getfixturevalue({"openmpi": "mpirun"}.get(abi, abi)), abi)
    refusal, strays = done.stdout.splitlines()
    assert "inter-communicator" in refusal
    assert (strays, done.returncode) == ("0 strays", 0)


def test_closing_gives_up_on_ranks_that_never_come(mpirun):
    assert run_carrier(mpirun, "openmpi", "alone").stdout.startswith("finalized: 0\n")


def test_a_program_must_allow_threads(mpich):
    assert "MPI_THREAD_MULTIPLE" in run_guest(mpich, "mpich").stderr
