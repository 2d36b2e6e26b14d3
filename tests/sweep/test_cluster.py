"""Sweeps on a real Dask scheduler and its workers, all on loopback."""

import json
import signal
import socket
import subprocess
import sys

import pytest

from werewolf_solver.sweep import cluster

distributed = pytest.importorskip("distributed", reason="the extra named cluster is not installed")

DUELS = ("sweep", "--config", "duel", "--vary", "days=2..4", "--vary", "footprints=1,2")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

# Holds a worker inside its first point, so that it is certainly busy when it is killed.
HANG = """
import pathlib, time
from werewolf_solver.sweep import task

def hang(*arguments):
    pathlib.Path("busy").touch()
    time.sleep(600)

task.answer = hang
"""

# A solve that ends only when it is told to stop.
ENDLESS = """
import pathlib, time
from werewolf_solver.sweep import task

def endless(config, options, control):
    pathlib.Path("busy").touch()
    while not control.stopped:
        time.sleep(0.01)
    pathlib.Path("stopped").touch()

task.answer = endless
"""

# A solve that needs more memory than its worker is allowed.
HUNGRY = """
import time
from werewolf_solver.sweep import task

def hungry(*arguments):
    held = b"x" * 300_000_000
    time.sleep(600)

task.answer = hungry
"""


@pytest.fixture
def start(tmp_path):
    """Start a process in the test's folder, and end it with the test."""
    processes = []

    def run(*command):
        with (tmp_path / f"process-{len(processes)}.log").open("w") as log:
            processes.append(subprocess.Popen(command, cwd=tmp_path, stdout=log, stderr=log))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def scheduler(start, wait_for, tmp_path):
    """A scheduler's process and its address."""
    file = tmp_path / "scheduler.json"
    flags = (*LOOPBACK, "--port", "0", "--scheduler-file", file)
    process = start(sys.executable, "-m", "dask", "scheduler", *flags)
    wait_for(lambda: file.exists() and file.read_text().endswith("}"))
    return process, json.loads(file.read_text())["address"]


@pytest.fixture
def start_worker(start, scheduler, tmp_path):
    """Start a worker that first runs some Python, and wait until it has joined."""
    _, address = scheduler
    workers = []

    def run(*flags, preload=""):
        script = tmp_path / f"preload_{len(workers)}.py"
        script.write_text(preload)
        flags += ("--nthreads", "1", "--local-directory", tmp_path, "--preload", script)
        workers.append(start(sys.executable, "-m", "dask", "worker", address, *LOOPBACK, *flags))
        with distributed.Client(address) as client:
            client.wait_for_workers(len(workers), timeout=180)
        return workers[-1]

    return run


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    start, scheduler, start_worker, run_solve, solve_command, contents, wait_for, tmp_path
):
    assert run_solve(*DUELS, "--jobs", 1, "--out", tmp_path / "local").code == 0
    _, address = scheduler
    start_worker("--no-nanny")
    doomed = start_worker("--no-nanny", preload=HANG)

    out = tmp_path / "cluster"
    sweep = start(*solve_command, *DUELS, "--scheduler", address, "--out", out)
    wait_for(lambda: (tmp_path / "busy").exists() and any(out.glob("*/result.json")))
    assert sweep.poll() is None
    doomed.kill()
    assert sweep.wait(180) == 0
    assert len(contents(out)) >= 12
    assert contents(out) == contents(tmp_path / "local")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_sweep_that_ends_stops_its_running_point(
    start, scheduler, start_worker, solve_command, wait_for, tmp_path, ending
):
    start_worker("--no-nanny", "--memory-limit", "0", preload=ENDLESS)
    sweep = start(*solve_command, *DUELS, "--scheduler", scheduler[1], "--out", "out")
    wait_for((tmp_path / "busy").exists)
    assert not (tmp_path / "stopped").exists()
    sweep.send_signal(ending)
    wait_for((tmp_path / "stopped").exists)
    assert "memory limit" not in (tmp_path / "process-2.log").read_text()


@pytest.fixture
def no_second_try(monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")


def test_a_workers_memory_limit_is_named_with_its_cure(
    no_second_try, scheduler, start_worker, run_solve, tmp_path
):
    start_worker("--memory-limit", "300MB", preload=HUNGRY)
    one_point = ("sweep", "--config", "duel", "--vary", "days=2", "--json")
    run = run_solve(*one_point, "--scheduler", scheduler[1], "--out", tmp_path / "out")
    (point,) = run.json["points"]
    assert (run.code, point["status"]) == (3, "failed")
    assert "--memory-limit 0" in point["message"]
    assert "memory limit, here 0.3 GB" in run.err


@pytest.mark.slow
def test_a_lost_scheduler_leaves_the_points_pending(
    start, scheduler, solve_command, summary, wait_for, tmp_path
):
    process, address = scheduler
    sweep = start(*solve_command, *DUELS, "--scheduler", address, "--out", "out")
    log = tmp_path / "process-1.log"
    wait_for(lambda: "no workers yet" in log.read_text())
    process.kill()
    assert sweep.wait(120) == 2
    assert "lost the scheduler" in log.read_text()
    assert "Traceback" not in log.read_text()
    assert {row["status"] for row in summary(tmp_path / "out").values()} == {"pending"}


def test_an_address_without_a_scheduler_is_named(run_solve, monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        run = run_solve(*DUELS, "--scheduler", address, "--out", tmp_path)
    assert run.code == 2
    assert f"no Dask scheduler answers at '{address}'" in run.err
