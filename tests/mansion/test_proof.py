"""The open guarantee in fractions, against the unpruned tree's LP and the plain rules."""

from fractions import Fraction

import pytest

import werewolf_solver
from mansion_decks import deck
from werewolf_models.config import config_keys
from werewolf_solver._run import Control, Options
from werewolf_solver.engine.rational import ONE
from werewolf_solver.mansion.bounds import adversary_table, village_table
from werewolf_solver.mansion.open_talk import guarantee as open_talk
from werewolf_solver.mansion.open_talk import proof, proof_plan, proof_reply
from werewolf_solver.mansion.open_talk.proof_program import UNIT, Program
from werewolf_solver.mansion.tree import guarantee as tree
from werewolf_solver.verify.mansion.tables import Tables


def proven(config, tolerance=1e-4):
    """The bounds, once the plain rules have given the same fractions for the tables."""
    profiles = open_talk.solve(config, tolerance, Control(), exact=True)
    lower, upper = min(one.lower for one in profiles), min(one.upper for one in profiles)
    tables = Tables(config, [village_table(profiles), adversary_table(profiles)], exact=True)
    for one in profiles:
        assert isinstance(one.lower, Fraction)
        assert tables.floor(one.profile) == one.lower, one.profile
    assert isinstance(upper, Fraction)
    assert lower <= tables.best_response(0) <= upper
    return lower, upper


def solved_and_verified(config, folder):
    result = werewolf_solver.solve(config_keys(config), method="cfr", exact=True, out=folder)
    assert all(check.passed for check in werewolf_solver.verify_result(folder).checks)
    return result


@pytest.mark.parametrize(
    "rule",
    ["fox_counts", "reveal_roles", "repeat_guard", "visible_guard", "first_night_look"],
)
@pytest.mark.parametrize("initials", ["VVSWF", "VMKWF", "VVSWW"])
def test_the_value_is_that_of_the_unpruned_tree(initials, rule):
    config = deck(initials, **{rule: rule != "repeat_guard"})
    value = min(one.lower for one in tree.solve(config, Options(exact=True), Control()))
    assert proven(config) == (value, value)


@pytest.mark.parametrize("initials", ["VVSKWF", "VVVSWW", "VVVVKWW", "VVVSMWF", "VVVVVSWW"])
def test_the_bounds_meet_on_larger_decks(initials):
    lower, upper = proven(deck(initials))
    assert 0 < lower == upper < 1


def test_rough_training_is_mended():
    assert proven(deck("VVSKWF"), tolerance=0.05) == proven(deck("VVSKWF"))


@pytest.mark.parametrize("initials", ["VVSWF", "VVVWW", "VSW", "VSKW"])
def test_a_saved_proof_verifies(tmp_path, initials):
    config = deck(initials)
    result = solved_and_verified(config, tmp_path)
    by_lp = werewolf_solver.solve(config_keys(config), method="lp", exact=True)
    assert result["village_guarantee"]["exact"] == by_lp["village_guarantee"]["exact"] is not None


@pytest.mark.parametrize(
    ("module", "limit"),
    [(proof_reply, "_MOST_NODES"), (proof_plan, "_MOST_ROUNDS"), (proof, "_SECONDS")],
)
def test_a_proof_out_of_reach_leaves_proven_bounds(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, -1)
    result = solved_and_verified(deck("VVSWF"), tmp_path)
    lower, upper = (Fraction(result["details"]["exact_bounds"][end]) for end in ("lower", "upper"))
    assert result["village_guarantee"]["exact"] is None
    assert lower <= Fraction(1, 12) <= upper <= lower + Fraction(1, 10**4)


def test_a_stopped_run_claims_no_fractions():
    attempts = open_talk.attempts(deck("VVSWF"), 1e-4, Control(), exact=True)
    profiles = proof.prove(attempts, Control(0))
    assert [(one.lower, one.upper) for one in profiles] == [(a.lower, a.upper) for a in attempts]
    assert all(isinstance(one.lower, float) for one in profiles)


def test_a_vertex_that_only_floats_accept_is_refused():
    program = Program()
    share = {program.variable(): ONE}
    program.require(share, {UNIT: ONE / 3})
    assert program.optimise(share, -1, Control()) == pytest.approx(1 / 3)
    assert program.vertex(Control()) == [ONE, ONE / 3]

    program.require({UNIT: ONE / 3 + ONE / 10**30}, share)
    assert program.optimise(share, -1, Control()) == pytest.approx(1 / 3)
    assert program.vertex(Control()) is None


@pytest.mark.slow
def test_the_full_deck_is_worth_exactly_23_in_76(tmp_path):
    result = solved_and_verified(deck("VVVSMKWWF"), tmp_path)
    assert result["village_guarantee"]["exact"] == "23/76"
