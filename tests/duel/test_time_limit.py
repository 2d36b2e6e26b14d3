"""What a Duel leaves undone in order to keep to its time limit."""

import itertools

import pytest

import werewolf_solver
from werewolf_models.config import DuelConfig
from werewolf_solver._run import Control, Options
from werewolf_solver.duel import match
from werewolf_solver.duel.analysis import analyse


def test_the_search_leaves_time_to_bound_the_table(monkeypatch, tmp_path):
    """On this clock, measuring one score takes a quarter of an hour."""
    monkeypatch.setattr(match, "working_seconds", itertools.count(step=900).__next__)
    hurried = werewolf_solver.solve("duel", time_limit=3600, out=tmp_path)
    assert (hurried["converged"], hurried["iterations"]) == (False, 0)
    assert werewolf_solver.verify_result(tmp_path)
    assert werewolf_solver.solve("duel", time_limit=36_000)["converged"]
    control = Control(3600)
    analyse(DuelConfig(), Options(), control)
    assert control.stopped


def test_a_large_table_is_not_tidied_once_time_is_up(monkeypatch):
    monkeypatch.setattr(match, "sound_advice", lambda *_: pytest.fail("the table was tidied"))
    result = werewolf_solver.solve("duel", {"days": 10, "footprints": 6}, time_limit=0)
    assert not result["converged"]
    assert all(one["lower"] <= one["upper"] + 1e-12 for one in result["details"]["scores"])


@pytest.mark.parametrize("objective", ["match", "round"])
def test_a_proof_that_would_overrun_is_not_begun(monkeypatch, run_solve, objective):
    monkeypatch.setattr(match, "EXACT_HISTORIES", 0)
    monkeypatch.setattr(match, "_FRACTION_SECONDS", 3600)
    command = "--config", "duel", "--set", "days=3", "--set", f"objective={objective}", "--exact"
    run = run_solve(*command, "--time-limit", 3600)
    assert run.code == 3
    assert "No proof in fractions" in run.out
    assert run_solve(*command).code == 0
