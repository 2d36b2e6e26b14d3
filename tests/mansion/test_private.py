"""Private talk by self-play: its bounds against the references and the independent verifier."""

import json

import pytest

from mansion_decks import deck
from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards, claim_profiles
from werewolf_solver._run import Control, Options
from werewolf_solver.formats.step_table import StepTable, read_step_table, table_name
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.private import attempt as attempt_module
from werewolf_solver.mansion.private import guarantee, three_sided
from werewolf_solver.mansion.private.attempt import Attempt, check_size, workers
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


def attempted(config, profile, games):
    with workers(Control()) as (halt, _):
        attempt = Attempt(config, profile, 0, halt)
        attempt.improve_plan(games, 2.0)
        attempt.improve_reply(10**8)
    return attempt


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
        ("VSMKWF", "Seer Knight", ALL_RULES),
    ],
)
def test_both_bounds_are_what_the_tables_give(initials, claims, rules):
    config, profile = deck(initials, talk="private", **rules), tuple(claims.split())
    attempt = attempted(config, profile, 20_000)
    tables = tables_of(config, attempt.write_plan, attempt.write_reply)
    assert attempt.lower > 0
    assert tables.secured(profile) == pytest.approx(attempt.lower, abs=1e-10)
    if attempt.reply is not None:
        assert tables.best_response(0) == pytest.approx(attempt.upper, abs=1e-10)


def test_a_polished_plan_is_whole_and_beats_its_hunches():
    config, profile = deck("VVVSKWW", talk="private"), ("Villager", "Seer")
    with workers(Control()) as (halt, _):
        attempt = Attempt(config, profile, 0, halt)
        attempt.improve_plan(0, 2.0)
        hunches, attempt._next_polish = attempt.lower, 0
        attempt.improve_plan(0, 2.0)
    assert attempt.lower > hunches + 0.02
    tables = tables_of(config, attempt.write_plan, attempt.write_reply)
    assert tables.secured(profile) == pytest.approx(attempt.lower, abs=1e-10)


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
        attempts = [attempted(config, profile, 10_000) for profile in claim_profiles(config)]
        lower, upper = min(a.lower for a in attempts), min(a.upper for a in attempts)
        assert lower - 1e-9 <= case["village_guarantee"] <= upper + 1e-9, case
        assert upper - lower < 0.25, case


def test_a_run_ends_at_its_tolerance_and_is_repeatable():
    config = deck("VVVVSWW", talk="private")
    first, second = (solved(config, 0.12, Control()) for _ in range(2))
    lower, upper = min(b.lower for b in first), min(b.upper for b in first)
    assert lower <= 0.534945188794 <= upper <= lower + 0.12
    assert [(b.lower, b.upper) for b in first] == [(b.lower, b.upper) for b in second]


def test_a_run_that_cannot_close_ends_by_itself(monkeypatch):
    monkeypatch.setattr(guarantee, "_FEWEST_GAMES_TO_STALL", 0)
    monkeypatch.setattr(attempt_module, "_CLEAR_GAIN", 0.1)
    bounds = solved(deck("VVVVSWW", talk="private"), 1e-9, Control())
    assert min(b.upper for b in bounds) - min(b.lower for b in bounds) > 1e-9


def test_a_run_with_no_time_claims_nothing():
    bounds = solved(MansionConfig(talk="private"), 1e-4, Control(0))
    assert {(b.lower, b.upper, b.plan, b.reply) for b in bounds} == {(0, 1, None, None)}


def test_the_full_deck_against_default_play():
    """The one figure known from elsewhere, 0.7657, is this one rounded up."""
    config = MansionConfig(talk="private")
    with workers(Control()) as (halt, _):
        attempt = Attempt(config, claim_profiles(config)[0], 0, halt)
        attempt.improve_reply(10**8)
    assert 0.7656 < attempt.upper <= 0.7657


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
