"""Private talk on the graph: its bounds against the references and the independent verifier."""

import json
from itertools import count

import pytest
from msgspec.structs import replace

from mansion_decks import deck, random_config
from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards, claim_profiles, splits_by_claims
from werewolf_models.mansion.own_cards import OwnCard
from werewolf_solver import solve, verify_result
from werewolf_solver._run import Control, Options
from werewolf_solver.formats.step_table import StepTable, read_step_table
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.private import guarantee, three_sided
from werewolf_solver.mansion.private.attempt import Attempt
from werewolf_solver.mansion.private.guarantee import check_size
from werewolf_solver.mansion.private.replies import Replies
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
OGRE = (OwnCard("Ogre", "Villager", 1, seen_as_werewolf=True, survives_attack=True),)


def attempted(table, profile, rounds):
    attempt, control = Attempt(table, profile), Control()
    for _ in range(rounds):
        attempt.advance(control)
    return attempt.bounds()


def replied(table, profile):
    replies = Replies(table, [profile])
    replies.advance(Control())
    return replies.best[profile]


def solved(config, tolerance, control):
    known = [ProfileBounds(profile) for profile in claim_profiles(config)]
    return guarantee.on_the_graph(config, tolerance, control, known)


def seeds(quick, every):
    return [*range(quick), *[pytest.param(n, marks=pytest.mark.slow) for n in range(quick, every)]]


def is_small(config):
    return tree.fits(replace(config, analysis="guarantee"), quickly=True)


def private_config(seed, analysis):
    """Any mix of cards and rules for five, with a small tree and no death before the claims."""
    fixed = {"talk": "private", "analysis": analysis}
    configs = (random_config(1000 * seed + draw, 5, **fixed) for draw in count())
    return next(one for one in configs if splits_by_claims(one) and is_small(one))


def tables_of(config, *writers):
    tables = [StepTable() for _ in writers]
    for write, table in zip(writers, tables, strict=True):
        if write:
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
        ("VVVSWX", "Villager Seer", {}),
        ("VVVSWX", "Villager Seer", {"vote": "counted"}),
        ("VVVSHW", "Hunter", {}),
        ("VVSPPWW", "Mason Mason", {}),
        ("VVMKW", "Medium", {"skips": 1}),
        ("VVVSW", "Seer", {"opening_night": "look"}),
        ("VVSWF", "Villager Seer", {"cards": OGRE}),
        pytest.param("VVVVVSWWF", "Villager Villager Seer", {}, marks=pytest.mark.slow),
    ],
)
def test_both_bounds_are_what_the_tables_give(initials, claims, rules):
    config, profile = deck(initials, talk="private", **rules), tuple(claims.split())
    table = Tabulation(config, notes=False)
    planned, reply = attempted(table, profile, 3), replied(table, profile)
    tables = tables_of(config, planned.plan, reply.reply)
    assert 0 < planned.lower <= reply.upper + 1e-10
    assert tables.secured(profile) == pytest.approx(planned.lower, abs=1e-10)
    assert tables.best_response(0) == pytest.approx(reply.upper, abs=1e-10)


@pytest.mark.parametrize("seed", seeds(6, 40))
def test_any_mix_of_keys_agrees_with_the_true_tree_and_the_verifier(seed):
    config = private_config(seed, "guarantee")
    value = min(one.lower for one in tree.solve(config, Options(), Control()))
    bounds = solved(config, 0.02, Control())
    worst, best = min(bounds, key=lambda b: b.lower), min(bounds, key=lambda b: b.upper)
    assert value - 0.03 <= worst.lower <= value + 1e-7
    assert value - 1e-7 <= best.upper <= value + 0.15
    tables = tables_of(config, worst.plan, best.reply)
    assert tables.secured(worst.profile) == pytest.approx(worst.lower, abs=1e-10)
    assert tables.best_response(0) == pytest.approx(best.upper, abs=1e-10)


def test_a_deck_too_large_for_the_graph_keeps_the_plans_for_open_talk(monkeypatch, tmp_path):
    monkeypatch.setattr(tree, "fits", lambda *_, **__: False)
    monkeypatch.setattr(tree, "within_reach", lambda *_: False)
    monkeypatch.setattr(guarantee, "_MOST_PLAYERS", 4)
    result = solve("mansion5", {"talk": "private"}, out=tmp_path)
    assert 0 < result["village_guarantee"]["lower"] < result["village_guarantee"]["upper"] == 1
    assert not result["converged"]
    assert verify_result(tmp_path).complete
    assert all(check.passed for check in verify_result(tmp_path).checks)


def test_known_bounds_are_kept_where_they_are_better():
    config = deck("VVVVSWW", talk="private")
    known = tree.solve(config, Options(), Control())
    known[0] = ProfileBounds(known[0].profile)
    bounds = guarantee.on_the_graph(config, 1e-4, Control(), known)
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
        bounds = solved(MansionConfig(**case["config"]), 0.02, Control())
        lower, upper = min(b.lower for b in bounds), min(b.upper for b in bounds)
        assert lower - 1e-9 <= case["village_guarantee"] <= upper + 1e-9, case
        assert upper - lower < 0.25, case


def test_a_run_ends_at_its_tolerance_and_is_repeatable():
    config = deck("VVVVSWW", talk="private")
    first, second = (solved(config, 0.08, Control()) for _ in range(2))
    lower, upper = min(b.lower for b in first), min(b.upper for b in first)
    assert lower <= 0.534945188794 <= upper <= lower + 0.08
    assert [(b.lower, b.upper) for b in first] == [(b.lower, b.upper) for b in second]


def test_a_run_that_cannot_close_ends_by_itself():
    bounds = solved(deck("VVVVSWW", talk="private"), 1e-9, Control())
    assert min(b.upper for b in bounds) - min(b.lower for b in bounds) > 1e-9


def test_a_result_from_the_graph_beats_open_talk_and_verifies(monkeypatch, tmp_path):
    keys = {"foxes": 0, "mediums": 1, "talk": "private"}
    monkeypatch.setattr(tree, "fits", lambda *_, **__: False)
    monkeypatch.setattr(tree, "within_reach", lambda *_: False)
    private = solve("mansion6", keys, out=tmp_path)
    monkeypatch.undo()
    in_the_open = solve("mansion6", keys | {"talk": "open"})["village_guarantee"]
    assert private["method"] == "cfr"
    assert 0 < in_the_open["lower"] - 5e-3 <= private["village_guarantee"]["lower"]
    assert all(check.passed for check in verify_result(tmp_path).checks)


@pytest.mark.parametrize("step", ["within_reach", "solve_within_reach"])
def test_a_tree_that_runs_out_of_time_leaves_some_for_the_graph(monkeypatch, step):
    config, real = deck("VVVVSWW", talk="private"), getattr(tree, step)
    control = Control(300)

    def too_slow(*arguments):
        share = arguments[-1]
        assert share.remaining < control.remaining - 30
        share.time_limit = 0
        return real(*arguments)

    monkeypatch.setattr(tree, "fits", lambda *_, **__: False)
    monkeypatch.setattr(tree, step, too_slow)
    method, bounds = guarantee.solve(config, Options(), 0.25, control)
    lower, upper = min(b.lower for b in bounds), min(b.upper for b in bounds)
    assert method == "cfr"
    assert lower <= 0.534945188794 <= upper <= lower + 0.25


def test_a_run_with_no_time_claims_nothing():
    bounds = solved(MansionConfig(talk="private"), 1e-4, Control(0))
    assert {(b.lower, b.upper, b.plan, b.reply) for b in bounds} == {(0, 1, None, None)}


class StopsAfter(Control):
    """Stops once it has been asked so many times."""

    def __init__(self, times):
        super().__init__()
        self.times = times

    @property
    def stopped(self):
        self.times -= 1
        return self.times < 0


@pytest.mark.parametrize("times", [30, 100, 170, 250])
def test_a_run_that_is_stopped_midway_has_true_bounds(times):
    config, control = deck("VVVVSWW", talk="private"), StopsAfter(times)
    bounds = solved(config, 1e-9, control)
    assert control.times < 0
    assert min(b.lower for b in bounds) <= 0.534945188794 <= min(b.upper for b in bounds)
    for one in bounds:
        if one.plan:
            secured = tables_of(config, one.plan, None).secured(one.profile)
            assert secured == pytest.approx(one.lower, abs=1e-10)


def test_the_full_deck_against_default_play():
    """The one figure known from elsewhere, 0.7657, is this one rounded up."""
    config = MansionConfig(talk="private")
    honest = Attempt(Tabulation(config, notes=False), claim_profiles(config)[0])
    assert 0.7656 < three_sided.against_default_play(honest.opening, Control()) <= 0.7657


def test_only_decks_past_nine_players_are_refused():
    for initials in ("VVVVVWWWF", "VVVVVWWWW", "VVVVVVWWF"):
        assert len(cards(deck(initials))) == 9
        check_size(deck(initials))
    with pytest.raises(TooLargeError, match="16 players"):
        solved(MansionConfig(villagers=10, talk="private"), 1e-4, Control())


@pytest.mark.parametrize(
    ("initials", "rules", "limit"),
    [
        ("VVSKWF", {}, None),
        ("VVVSWW", {}, None),
        ("VSKWF", ALL_RULES, None),
        ("VVSWFX", {}, None),
        ("VVSMWF", {}, 0),
    ],
)
def test_three_sides_have_the_rates_and_gains_of_their_tables(initials, rules, limit, tmp_path):
    config = deck(initials, talk="private", analysis="three_sided", **rules)
    check_three_sides(config, limit, tmp_path)


@pytest.mark.parametrize("seed", seeds(4, 30))
def test_three_sides_take_any_mix_of_keys(seed, tmp_path):
    check_three_sides(private_config(seed, "three_sided"), None, tmp_path)


def check_three_sides(config, limit, tmp_path):
    found = three_sided.solve(config, 0.25, Control(limit), 0)
    for name, lines in found.files.items():
        (tmp_path / name).write_text("".join(lines()))
    tables = Tables(config, [read_step_table(tmp_path / name) for name in found.files])
    assert tables.rates()[:3] == pytest.approx(list(found.rates), abs=1e-10)
    for side in range(len(tables.game.players)):
        gain = tables.best_response(side) - tables.rates()[side]
        assert gain <= found.gains[side] + 1e-10
        assert limit == 0 or gain == pytest.approx(found.gains[side], abs=1e-10)
