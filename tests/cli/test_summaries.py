"""What a summary prints stays true once it is rounded, and says what was not done."""

import re

import pytest

from werewolf_solver.cli import summary_duel
from werewolf_solver.cli.rounding import between, rounded_up


@pytest.mark.parametrize(
    ("bound", "shown"), [(0.04104, "4.2e-02"), (0.041, "4.1e-02"), (9.91e-9, "1.0e-08")]
)
def test_an_upper_bound_is_rounded_up(bound, shown):
    assert rounded_up(bound) == shown


def test_bounds_are_rounded_outwards():
    assert between({"lower": 2 / 3, "upper": 0.7000001}) == "between 66.6666% and 70.0001%"
    assert between({"lower": 0.8, "upper": 0.8}) == "80.0000%"


def test_the_duel_prints_no_gain_below_the_true_one(run_solve):
    result = run_solve("--config", "duel", "--time-limit", 0, "--json").json
    result["exploitability"] = 0.04104
    assert "gains at most 4.2e-02" in "\n".join(summary_duel.lines(result))


def test_a_loose_tolerance_gives_bounds_that_hold_the_value(run_solve):
    run = run_solve("--config", "duel", "--tolerance", 0.5)
    assert run.code == 0
    lower, upper = re.search(r"2-1  between (\S+)% and (\S+)%", run.out).groups()
    assert float(lower) <= 100 * 5731 / 6931 <= float(upper)


def test_an_unsolved_mansion_promises_no_win_rate(run_solve):
    out = run_solve("--config", "mansion4", "--time-limit", 0).out
    assert "at least 0.0000%" in out
    assert "wins this often" not in out
    assert "\n\n\n" not in out


def test_a_summary_names_no_role_that_the_deck_lacks(run_solve):
    out = run_solve("--config", "mansion5").out
    assert "Most harmful claims: every liar claiming Villager." in out
    assert not re.search("Medium|Knight", out)


@pytest.mark.parametrize("game", ["duel", "mansion4"])
def test_a_finished_proof_gets_no_apology(run_solve, game):
    assert "No proof" not in run_solve("--config", game, "--exact").out


def test_a_proof_that_was_never_started_is_owned_up_to(run_solve):
    large = ("--set", "days=9", "--set", "footprints=6", "--set", "victories=1")
    run = run_solve("--config", "duel", *large, "--exact", "--time-limit", 0)
    assert "No proof in fractions" in run.out


@pytest.mark.parametrize("game", ["duel", "mansion4"])
def test_a_proof_that_time_cut_short_is_not_done(run_solve, game):
    loose = ("--config", game, "--tolerance", 1, "--time-limit", 0)
    assert run_solve(*loose).code == 0
    assert run_solve(*loose, "--exact").code == 3
