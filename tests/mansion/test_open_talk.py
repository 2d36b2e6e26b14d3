"""The open guarantee on public states, against the LP, the plain rules and the references."""

import json

import pytest

import werewolf_solver
from mansion_decks import deck
from werewolf_models.config import MansionConfig, config_keys
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards
from werewolf_solver._run import Control, Options
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.mansion.bounds import adversary_table, village_table
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.graph import build
from werewolf_solver.mansion.graph.learner import ADVERSARY, ZERO_SUM, Learner
from werewolf_solver.mansion.graph.nodes import Strategy
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.graph.writer import write
from werewolf_solver.mansion.open_talk import guarantee as open_talk
from werewolf_solver.mansion.open_talk.attempt import opening_of
from werewolf_solver.mansion.tree import guarantee as tree
from werewolf_solver.verify.mansion.tables import Tables
from werewolf_solver.verify.mansion.work import Work

RULES = [
    {},
    {"fox_counts": True},
    {"medium": "side"},
    {"reveal_roles": True},
    {"repeat_guard": False},
    {"visible_guard": True},
    {"first_night_look": True},
]
EVERY_RULE = {key: value for rule in RULES for key, value in rule.items()}


def named(rules):
    return "+".join(rules) or "printed"


def span(profiles):
    return min(one.lower for one in profiles), min(one.upper for one in profiles)


@pytest.mark.parametrize("rules", [*RULES, EVERY_RULE], ids=named)
@pytest.mark.parametrize("initials", ["VVSWF", "VVVKW", "VMKWF", "VVSWW", "VVVMWF"])
def test_every_profile_brackets_the_value_of_the_unpruned_tree(initials, rules):
    config = deck(initials, **rules)
    found = open_talk.solve(config, 1e-5, Control())
    exact = tree.solve(config, Options(tolerance=1e-9), Control())
    lower, upper = span(found)
    assert upper - lower <= 1e-5
    assert lower - 1e-8 <= span(exact)[0] <= upper + 1e-8
    for ours, theirs in zip(found, exact, strict=True):
        assert ours.lower <= theirs.upper + 1e-8
        assert ours.upper >= theirs.lower - 1e-8


@pytest.mark.parametrize("rules", [*RULES, EVERY_RULE], ids=named)
@pytest.mark.parametrize("initials", ["VSMKWF", "VVSKWW", "VVSWWF"])
def test_the_tables_prove_both_bounds_under_the_plain_rules(initials, rules):
    config = deck(initials, **rules)
    profiles = open_talk.solve(config, 1e-3, Control())
    tables = Tables(config, [village_table(profiles), adversary_table(profiles)])
    for one in profiles:
        assert tables.floor(one.profile) == pytest.approx(one.lower, abs=1e-9), one.profile
    lower, upper = span(profiles)
    assert lower - 1e-9 <= tables.best_response(0, Work(3_000_000)) <= upper + 1e-9 <= lower + 1e-3


@pytest.mark.parametrize("rules", [*RULES, EVERY_RULE], ids=named)
@pytest.mark.parametrize(
    ("initials", "profile"),
    [
        ("VVSKWF", ("Seer", "Knight")),
        ("VVVSKWW", ("Villager", "Seer")),
        ("VVVSWWF", ("Villager", "Seer", "Seer")),
    ],
)
def test_fewer_orders_give_smaller_graphs_and_true_lower_bounds(initials, profile, rules):
    config = deck(initials, **rules)
    opening, entries = opening_of(Tabulation(config), profile), []
    for breadth in (1, 2, EVERY_ACTION):
        atlas = build(opening, breadth, 10**7, Control())
        entries.append(len(atlas.graph.entry_joint))
        if breadth != EVERY_ACTION:
            learner = Learner(atlas, ZERO_SUM)
            learner.train(30, Control())
            play = learner.average(0.05)
            table = StepTable()
            write(Strategy(atlas, learner.nodes, 0, play.plan), table)
            floor = Tables(config, [table, StepTable()]).floor(profile)
            assert floor == pytest.approx(-learner.judge.told(ADVERSARY, play)[0], abs=1e-9)
    assert entries[0] < entries[1] < entries[2]


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES[1:], ids=named)
def test_the_full_deck_closes_under_each_house_rule(rules):
    lower, upper = span(open_talk.solve(MansionConfig(**rules), 1e-3, Control()))
    assert 0 <= upper - lower <= 1e-3


@pytest.mark.parametrize("small", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_reference_guarantees(shared, small):
    solved = 0
    for name in ("mansion", "house-rules"):
        for case in json.loads((shared / "reference" / f"{name}.json").read_text())["cases"]:
            config = MansionConfig(**case["config"])
            if config.talk == "open" and small == (len(cards(config)) < 9 or not config.seers):
                lower, upper = span(open_talk.solve(config, 1e-4, Control()))
                assert upper - lower <= 1e-4, case
                assert lower - 1e-9 <= case["village_guarantee"] <= upper + 1e-9, case
                solved += 1
    assert solved


def test_the_full_deck_is_solved_and_verified(tmp_path):
    result = werewolf_solver.solve("mansion9", out=tmp_path)
    found, details = result["village_guarantee"], result["details"]
    assert found["lower"] <= 23 / 76 <= found["upper"] <= found["lower"] + 1e-4
    assert details["profiles"][0]["claims"] == ["Villager", "Villager", "Medium"]
    assert details["honest"]["lower"] == pytest.approx(7 / 20, abs=1e-4)
    assert all(check.passed for check in werewolf_solver.verify_result(tmp_path).checks)


def test_a_run_is_reproducible():
    first, second = (open_talk.solve(deck("VVSMKWF"), 1e-4, Control()) for _ in range(2))
    assert [(one.lower, one.upper) for one in first] == [(one.lower, one.upper) for one in second]
    assert list(village_table(first).lines()) == list(village_table(second).lines())


@pytest.mark.parametrize("polls", [0, 5, 40, 400])
def test_a_stopped_run_keeps_true_bounds_and_their_tables(polls):
    class Impatient(Control):
        left = polls

        @property
        def remaining(self):
            self.left -= 1
            return max(0.0, self.left)

    config = deck("VVSMWF")
    profiles = open_talk.solve(config, 1e-9, Impatient())
    lower, upper = span(profiles)
    assert lower - 1e-12 <= 1 / 6 <= upper + 1e-12
    tables = Tables(config, [village_table(profiles), adversary_table(profiles)])
    assert min(tables.floor(one.profile) for one in profiles) == pytest.approx(lower, abs=1e-9)
    assert tables.best_response(0) <= upper + 1e-9


def test_exact_gives_proven_bounds_that_verify(tmp_path):
    keys = config_keys(deck("VVSMWF"))
    result = werewolf_solver.solve(keys, method="cfr", exact=True, out=tmp_path)
    assert set(result["details"]["exact_bounds"]) == {"lower", "upper"}
    assert all(check.passed for check in werewolf_solver.verify_result(tmp_path).checks)


@pytest.mark.parametrize("initials", ["V" * 8 + "SMKWWWWF", "V" * 18 + "SMKWWWWF"])
def test_a_deck_too_large_is_refused_with_its_size(initials):
    with pytest.raises(TooLargeError, match=r"about \de\+\d+ entries"):
        werewolf_solver.solve(config_keys(deck(initials)))


@pytest.mark.parametrize(("fits", "width"), [(True, 0.2), (False, 0.01)])
def test_every_profile_gets_a_plan_where_memory_is_short(monkeypatch, fits, width):
    for name in ("_USUAL", "_IN_TURNS"):
        monkeypatch.setattr(open_talk, name, getattr(open_talk, name)._replace(entries=10_000))
    monkeypatch.setattr(open_talk.size, "fits", lambda _: fits)
    config = deck("VVSMKWF")
    profiles = open_talk.solve(config, 1e-2, Control())
    lower, upper = span(profiles)
    assert lower <= 5 / 12 <= upper <= lower + width
    tables = Tables(config, [village_table(profiles), adversary_table(profiles)])
    assert min(tables.floor(one.profile) for one in profiles) == pytest.approx(lower, abs=1e-9)
