"""A run that is cut short never replaces a better result for the same game."""

import pytest

from werewolf_solver import _api, load_result, solve, verify_result
from werewolf_solver._run import Control, Options
from werewolf_solver.formats.config import load_config

DUEL = {"game": "duel", "days": 3, "footprints": 2}
GAME = 'NFG 1 R "" {{ "A" "B" }} {{ 2 2 }}\n{0} -{0} -1 1 -1 1 1 -1\n'


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "flags",
    [
        "--config duel --set days=3",
        "--config mansion5",
        "--config mansion5 --set talk=private",
        "--config mansion5 --set analysis=three_sided",
    ],
)
def test_the_better_result_stays_and_the_run_says_so(run_solve, tmp_path, flags):
    command = (*flags.split(), "--out", tmp_path)
    assert run_solve(*command).code == 0
    before = contents(tmp_path)
    run = run_solve(*command, "--time-limit", 0)
    assert run.code == 3
    assert "kept the earlier result" in run.out
    assert "Saved." not in run.out
    run = run_solve(*command, "--time-limit", 0, "--json")
    assert (run.json["converged"], run.json["kept_earlier"]) == (False, True)
    assert "kept the earlier result" in run.err
    assert contents(tmp_path) == before


def test_ctrl_c_keeps_it_too(tmp_path):
    earlier = solve("mansion5", out=tmp_path)
    control = Control()
    control.interrupted = True
    assert _api.run(load_config("mansion5"), Options(), control, tmp_path)["kept_earlier"]
    assert load_result(tmp_path) == earlier


def test_a_proof_outlasts_a_stopped_run_that_met_its_tolerance(tmp_path):
    earlier = solve(DUEL, exact=True, out=tmp_path)
    assert solve(DUEL, tolerance=1, time_limit=0, out=tmp_path)["converged"]
    assert load_result(tmp_path) == earlier


def test_a_result_from_another_machine_is_checked_and_kept(tmp_path, monkeypatch):
    earlier = solve(DUEL, out=tmp_path / "out")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    solve(DUEL, time_limit=0, out=tmp_path / "out")
    assert load_result(tmp_path / "out") == earlier


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"time_limit": 0}, {}),
        ({}, {"tolerance": 0.1}),
        ({}, {"time_limit": 0, "settings": {"days": 4}}),
    ],
    ids=["better", "finished as asked", "other rules"],
)
def test_other_runs_replace_it(tmp_path, first, second):
    solve(DUEL, out=tmp_path, **first)
    assert solve(DUEL, out=tmp_path, **second) == load_result(tmp_path)


def test_a_damaged_result_is_not_better(tmp_path):
    solve(DUEL, out=tmp_path)
    (tmp_path / "strategy.csv").write_text("")
    assert solve(DUEL, time_limit=0, out=tmp_path) == load_result(tmp_path)
    assert verify_result(tmp_path)


@pytest.mark.parametrize(("payoff", "kept"), [(2, True), (3, False)])
def test_a_game_file_is_known_by_its_content(tmp_path, payoff, kept):
    game = tmp_path / "game.nfg"
    game.write_text(GAME.format(2))
    solve(game, exact=True, out=tmp_path / "out")
    game.write_text(GAME.format(payoff))
    assert ("kept_earlier" in solve(game, time_limit=0, out=tmp_path / "out")) == kept
