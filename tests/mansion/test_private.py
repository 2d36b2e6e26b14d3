"""Private talk by self-play: its bounds against the references and the independent verifier."""

import json

import pytest

from mansion_decks import deck
from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards, claim_profiles
from werewolf_solver import solve, verify_result
from werewolf_solver._run import Control, Options
from werewolf_solver.formats.step_table import StepTable, read_step_table, table_name
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.private import attempt as attempt_module
from werewolf_solver.mansion.private import guarantee, route, three_sided
from werewolf_solver.mansion.private.attempt import Attempt, check_size
from werewolf_solver.mansion.private.challenge import Challenge
from werewolf_solver.mansion.private.lanes import new_halt
from werewolf_solver.mansion.tree import guarantee as tree
from werewolf_solver.verify.mansion.tables import Tables

ALL_RULES = {
    "fox_counts": True,
    "medium": "side",
    "reveal_roles": True,
    "repeat_guard": False,
    "visible_guard": True,
    "first_night_look": True,
}


def attempted(config, profile, games, sparring=50_000):
    attempt = Attempt(config, profile, 0, new_halt())
    attempt.improve_plan(games, sparring, 2.0)
    return attempt.bounds


def challenged(config, profile, steps):
    challenge = Challenge(config, profile, new_halt(), 10**8)
    for _ in range(steps):
        challenge.step()
    return challenge.bounds


def solved(config, tolerance, control):
    known = [ProfileBounds(profile) for profile in claim_profiles(config)]
    return guarantee.solve(config, tolerance, control, known, True)


def tables_of(config, *writers):
    tables = [StepTable() for _ in writers]
    for write, table in zip(writers, tables, strict=True):
        write(table)
    return Tables(config, tables)


@pytest.mark.parametrize(
    ("initials", "claims", "rules"),
    [
        ("VVSMWF", "Villager Medium", {}),
        ("VVSMWF", "Seer Medium", {"medium": "side"}),
        ("VVSKWF", "Villager Seer", {}),
        ("VVMKWF", "Villager Knight", {}),
        ("VVVVSWW", "Villager Seer", {}),
        ("VVVKWW", "Knight Knight", {}),
        ("SMKWF", "Villager Medium", {}),
        ("VVKWWF", "Villager Villager Knight", {"fox_counts": True}),
        ("VVSMWF", "Villager Seer", {"reveal_roles": True}),
        ("VVVVKWF", "Villager Knight", {"repeat_guard": False}),
        ("VVVKWF", "Villager Knight", {"visible_guard": True}),
        ("VVSMWF", "Villager Seer", {"first_night_look": True}),
        ("VVVSWW", "Seer Seer", {"first_night_look": True}),
        ("VVSMWW", "Seer Medium", {}),
        ("VVSMWW", "Medium Medium", {}),
        ("VVSMWW", "Villager Medium", {"reveal_roles": True}),
        ("VVSKWF", "Seer Seer", {"visible_guard": True}),
        ("VSMKWF", "Seer Knight", ALL_RULES),
        ("VSMKWF", "Seer Medium", ALL_RULES),
        ("VVVVVVSWW", "Villager Seer", {}),
        ("VVVVVMWWF", "Villager Villager Medium", {}),
        pytest.param("VVVVVSWWF", "Villager Villager Seer", {}, marks=pytest.mark.slow),
    ],
)
def test_both_bounds_are_what_the_tables_give(initials, claims, rules):
    config, profile = deck(initials, talk="private", **rules), tuple(claims.split())
    planned, replied = attempted(config, profile, 20_000), challenged(config, profile, 4)
    tables = tables_of(config, planned.plan, replied.reply)
    assert 0 < planned.lower <= replied.upper + 1e-10
    assert tables.secured(profile) == pytest.approx(planned.lower, abs=1e-10)
    assert tables.best_response(0) == pytest.approx(replied.upper, abs=1e-10)


def test_known_bounds_are_kept_where_they_are_better():
    config = deck("VVVVSWW", talk="private")
    known = tree.solve(config, Options(), Control())
    known[0] = ProfileBounds(known[0].profile)
    bounds = guarantee.solve(config, 1e-4, Control(), known, True)
    assert min(b.lower for b in bounds) == pytest.approx(0.534945188794, abs=1e-4)
    assert bounds[0].plan is not None
    assert bounds[1].reply is known[1].reply


@pytest.mark.slow
def test_bounds_bracket_every_private_reference(shared):
    cases = [
        case
        for name in ("mansion.json", "house-rules.json")
        for case in json.loads((shared / "reference" / name).read_text())["cases"]
        if case["config"]["talk"] == "private" and "village_guarantee" in case
    ]
    assert len(cases) > 20
    for case in cases:
        config = MansionConfig(**case["config"])
        lower = min(attempted(config, one, 10_000).lower for one in claim_profiles(config))
        upper = min(challenged(config, one, 5).upper for one in claim_profiles(config))
        assert lower - 1e-9 <= case["village_guarantee"] <= upper + 1e-9, case
        assert upper - lower < 0.25, case


def test_a_run_ends_at_its_tolerance_and_is_repeatable():
    config = deck("VVVVSWW", talk="private")
    first, second = (solved(config, 0.08, Control()) for _ in range(2))
    lower, upper = min(b.lower for b in first), min(b.upper for b in first)
    assert lower <= 0.534945188794 <= upper <= lower + 0.08
    assert [(b.lower, b.upper) for b in first] == [(b.lower, b.upper) for b in second]


def test_a_run_that_cannot_close_ends_by_itself(monkeypatch):
    monkeypatch.setattr(guarantee, "_FEWEST_GAMES_TO_STALL", 0)
    monkeypatch.setattr(attempt_module, "_CLEAR_GAIN", 0.1)
    bounds = solved(deck("VVVVSWW", talk="private"), 1e-9, Control())
    assert min(b.upper for b in bounds) - min(b.lower for b in bounds) > 1e-9


def test_the_open_plan_is_a_floor_that_verifies(monkeypatch, tmp_path):
    keys = {"foxes": 0, "mediums": 1, "talk": "private"}
    monkeypatch.setattr(tree, "fits", lambda *_, **__: False)
    monkeypatch.setattr(tree, "within_reach", lambda *_: False)
    monkeypatch.setattr(Attempt, "try_harder", lambda *_: None)
    monkeypatch.setattr(Attempt, "stalled", lambda *_: True)
    private = solve("mansion6", keys, out=tmp_path)["village_guarantee"]
    monkeypatch.undo()
    in_the_open = solve("mansion6", keys | {"talk": "open"})["village_guarantee"]
    assert 0 < in_the_open["lower"] - 5e-3 <= private["lower"] <= in_the_open["upper"] + 1e-9
    assert all(check.passed for check in verify_result(tmp_path).checks)


@pytest.mark.parametrize("step", ["within_reach", "solve_within_reach"])
def test_a_tree_that_runs_out_of_time_leaves_some_for_sampling(monkeypatch, step):
    config, real = deck("VVVVSWW", talk="private"), getattr(tree, step)
    control = Control(300)

    def too_slow(*arguments):
        share = arguments[-1]
        assert share.remaining < control.remaining - 30
        share.time_limit = 0
        return real(*arguments)

    monkeypatch.setattr(tree, "fits", lambda *_, **__: False)
    monkeypatch.setattr(tree, step, too_slow)
    method, bounds = route.solve(config, Options(), 0.25, control)
    lower, upper = min(b.lower for b in bounds), min(b.upper for b in bounds)
    assert method == "sampled_cfr"
    assert lower <= 0.534945188794 <= upper <= lower + 0.25


def test_a_run_with_no_time_claims_nothing():
    bounds = solved(MansionConfig(talk="private"), 1e-4, Control(0))
    assert {(b.lower, b.upper, b.plan, b.reply) for b in bounds} == {(0, 1, None, None)}


def test_the_full_deck_against_default_play():
    """The one figure known from elsewhere, 0.7657, is this one rounded up."""
    config = MansionConfig(talk="private")
    assert 0.7656 < challenged(config, claim_profiles(config)[0], 1).upper <= 0.7657


def test_only_decks_past_nine_players_are_refused():
    for initials in ("VVVVVWWWF", "VVVVVWWWW", "VVVVVVWWF"):
        assert len(cards(deck(initials))) == 9
        check_size(deck(initials))
    with pytest.raises(TooLargeError, match="16 players"):
        solved(MansionConfig(villagers=10, talk="private"), 1e-4, Control())


@pytest.mark.parametrize(
    ("initials", "rules", "limit"),
    [("VVSKWF", {}, None), ("VVVSWW", {}, None), ("VSKWF", ALL_RULES, None), ("VVSMWF", {}, 0)],
)
def test_three_sides_have_the_rates_and_gains_of_their_tables(initials, rules, limit, tmp_path):
    config = deck(initials, talk="private", analysis="three_sided", **rules)
    found = three_sided.solve(config, 0.25, Control(limit), 0)
    paths = [tmp_path / table_name(side) for side in ("village", "werewolves", "fox")]
    for path in paths:
        path.write_text("".join(found.files[path.name]()))
    tables = Tables(config, [read_step_table(path) for path in paths])
    assert tables.rates() == pytest.approx(list(found.rates), abs=1e-10)
    for side in range(2 + config.foxes):
        gain = tables.best_response(side) - found.rates[side]
        assert gain <= found.gains[side] + 1e-10
        assert limit == 0 or gain == pytest.approx(found.gains[side], abs=1e-10)
