"""Local sweeps on real processes, some of which are killed."""

import os
import signal
import subprocess

import psutil
import pytest

from werewolf_models.config import MansionConfig
from werewolf_solver._run import Options
from werewolf_solver.sweep.grid import Point, grid
from werewolf_solver.sweep.local import solve_locally
from werewolf_solver.sweep.task import Request

DECKS = ("sweep", "--config", "mansion9", "--set", "talk=none", "--vary", "players=3..6")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stamps(folder):
    return {path.parent.name: path.stat().st_mtime_ns for path in folder.glob("*/result.json")}


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_sweep_resumes_with_nothing_lost_or_solved_twice(
    run_solve, solve_command, contents, wait_for, tmp_path, ending, code
):
    cut, whole = tmp_path / "cut", tmp_path / "whole"
    command = [*solve_command, *DECKS, "--jobs", "2", "--out", cut]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as sweep:
        announced = {sweep.stderr.readline().split()[1].rstrip(":") for _ in range(3)}
        sweep.send_signal(signal.SIGSTOP)
        workers = psutil.Process(sweep.pid).children()
        sweep.send_signal(ending)
        sweep.send_signal(signal.SIGCONT)
        assert sweep.wait() == code
    assert len(workers) >= 2
    wait_for(lambda: all(map(has_ended, workers)))
    before = stamps(cut)
    assert announced <= set(before)

    resumed = run_solve(*DECKS, "--jobs", 1, "--out", cut, "--json")
    reused = {point["point"] for point in resumed.json["points"] if point["reused"]}
    solved = [line.split()[1].rstrip(":") for line in resumed.err.splitlines()]
    assert resumed.code == 0
    assert set(before) <= reused
    assert before.items() <= stamps(cut).items()
    assert solved
    assert sorted([*reused, *solved]) == sorted(stamps(cut))

    run_solve(*DECKS, "--jobs", 1, "--out", whole)
    assert contents(cut) == contents(whole)


class Fatal(dict):
    """Keys that end the process which receives them, as the system does when memory runs out."""

    def __reduce__(self):
        return os._exit, (9,)


def test_a_worker_that_dies_fails_only_its_own_point():
    first, second, *_ = grid(MansionConfig(talk="none"), {}, ["players=3"])
    points = [first, Point("fatal", Fatal()), second]
    outcomes = list(solve_locally(points, Request(Options()), jobs=1))
    assert [outcome.status for outcome in outcomes] == ["solved", "failed", "solved"]
    assert "died with code 9" in outcomes[1].message
