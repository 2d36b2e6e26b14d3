"""The reduced tree against the labelled one, and its tables under the plain rules."""

import math
from fractions import Fraction

import pytest

from mansion_decks import deck
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.game import SIDES, Mansion
from werewolf_solver._run import Control, Options
from werewolf_solver.engine.compiler import compile_game
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.form import Treeplex
from werewolf_solver.formats.step_table import StepTable, read_step_table, table_name
from werewolf_solver.mansion.bounds import village_table
from werewolf_solver.mansion.tree import guarantee, search, thinning, three_sided
from werewolf_solver.mansion.tree.build import histories
from werewolf_solver.mansion.tree.game import SymmetricMansion
from werewolf_solver.verify.mansion.tables import Tables

TALKS = ["open", "private"]
slow = pytest.mark.slow


def value_of(game):
    found = solve_constant_sum(compile_game(game).form, 1e-9, Control())
    assert found.converged
    return found.value


def interval(bounds):
    return min(one.lower for one in bounds), min(one.upper for one in bounds)


def assert_tables_give(config, bounds, *, exact=False):
    """Best responses under the plain rules give each profile's very bounds."""
    for one in bounds:
        tables = StepTable(), StepTable()
        for table, write in zip(tables, (one.plan, one.reply), strict=True):
            if write:
                write(table)
        played = Tables(config, tables, exact=exact)
        found = played.secured(one.profile), played.best_response(0) if one.reply else 1
        stated = one.lower, one.upper
        assert found == (stated if exact else pytest.approx(stated, abs=1e-10)), one.profile


SMALL = [
    ("VSMW", {"first_night_look": True}),
    ("VSMW", {"first_night_look": True, "medium": "side"}),
    ("VVKW", {"visible_guard": True}),
    ("VVKW", {"repeat_guard": False}),
    ("VSWF", {"fox_counts": True}),
    ("VSKW", {"reveal_roles": True}),
    ("VVVWF", {}),
    pytest.param("VVVSW", {}, marks=slow),
    pytest.param("VVSWW", {"reveal_roles": True}, marks=slow),
    pytest.param("VVSWF", {"fox_counts": True}, marks=slow),
    pytest.param("VVVKW", {"repeat_guard": False}, marks=slow),
    pytest.param("VVMWF", {"medium": "side"}, marks=slow),
]
FIVE = [
    ("VVSWF", {}),
    ("VVSWF", {"fox_counts": True, "reveal_roles": True}),
    ("VVSMW", {"medium": "side"}),
    ("VVKWF", {"repeat_guard": False}),
    ("VMKWF", {"visible_guard": True}),
    ("VVSWW", {"first_night_look": True}),
]


@pytest.mark.parametrize("talk", TALKS)
@pytest.mark.parametrize(("cards", "rules"), SMALL, ids=str)
def test_reduced_and_labelled_trees_agree(cards, rules, talk):
    config = deck(cards, talk=talk, **rules)
    value = value_of(Mansion(config))
    assert value_of(SymmetricMansion(config)) == pytest.approx(value, abs=1e-8)
    found = interval(guarantee.solve(config, Options(), Control()))
    assert found == pytest.approx((value, value), abs=1e-8)


@pytest.mark.parametrize("talk", TALKS)
@pytest.mark.parametrize(("cards", "rules"), FIVE, ids=str)
def test_tables_give_their_bounds_under_the_plain_rules(cards, rules, talk):
    config = deck(cards, talk=talk, **rules)
    bounds = guarantee.solve(config, Options(method="lp"), Control())
    lower, upper = interval(bounds)
    assert upper - lower < 1e-9
    assert_tables_give(config, bounds)


@pytest.mark.parametrize("exact", [False, True])
def test_the_lp_on_supports_finds_the_value_alone(monkeypatch, exact):
    config = deck("VVSWF", talk="private")
    monkeypatch.setattr(search, "_SMALL", 0)
    monkeypatch.setattr(search, "solve_lp", None)
    bounds = guarantee.solve(config, Options(method="lp", exact=exact), Control())
    assert interval(bounds) == pytest.approx((Fraction(4, 27),) * 2, abs=0 if exact else 1e-10)
    assert_tables_give(config, bounds, exact=exact)


def test_cfr_meets_the_tolerance_with_tables_to_match():
    config = deck("VVSWF", talk="private")
    bounds = guarantee.solve(config, Options(method="cfr", tolerance=1e-3), Control())
    lower, upper = interval(bounds)
    assert upper - 1e-3 <= lower <= 4 / 27 + 1e-12 <= upper + 2e-12
    assert_tables_give(config, bounds)


@pytest.mark.parametrize(("cards", "value"), [("VVVKW", "7/12"), ("VVSWF", "4/27"), ("VVWF", "0")])
def test_exact_values_are_proven_by_rational_tables(cards, value):
    config = deck(cards, talk="private")
    bounds = guarantee.solve(config, Options(exact=True), Control())
    assert interval(bounds) == (Fraction(value), Fraction(value))
    assert_tables_give(config, bounds, exact=True)


class Countdown(Control):
    """Ctrl-C after so many looks at the clock."""

    def __init__(self, looks):
        super().__init__()
        self.looks = looks

    @property
    def remaining(self):
        self.looks -= 1
        return 1000.0 if self.looks > 0 else 0.0


@pytest.mark.parametrize("exact", [False, True])
def test_a_stop_at_any_time_leaves_true_bounds(exact):
    config, options = deck("VVVKW", talk="private"), Options(exact=exact)
    whole = Countdown(10**6)
    guarantee.solve(config, options, whole)
    looks, intervals = 10**6 - whole.looks, set()
    for stop in {0, looks // 2, *range(looks - 6, looks + 2)}:
        bounds = guarantee.solve(config, options, Countdown(stop))
        lower, upper = interval(bounds)
        assert lower - 1e-12 <= 7 / 12 <= upper + 1e-12
        assert_tables_give(config, bounds, exact=exact)
        intervals.add((lower, upper))
    assert len(intervals) > 2


def test_an_open_plan_holds_with_private_talk():
    for one in guarantee.solve(deck("VVVSW"), Options(), Control()):
        played = Tables(deck("VVVSW", talk="private"), [village_table([one]), StepTable()])
        assert played.secured(one.profile) >= one.lower - 1e-10 > 0


@pytest.mark.parametrize("exact", [False, True])
def test_narrow_plans_spare_profiles_and_keep_the_value(monkeypatch, exact):
    config = deck("VVKWF", talk="private", repeat_guard=False)
    whole = guarantee.solve(config, Options(exact=exact), Control())
    monkeypatch.setattr(guarantee, "_SMALL", 0)
    bounds = guarantee.solve(config, Options(exact=exact), Control())
    assert interval(bounds) == pytest.approx(interval(whole), abs=0 if exact else 1e-10)
    assert bounds[-1].reply is None
    assert_tables_give(config, bounds, exact=exact)


def test_a_profile_past_the_limit_gets_wider_plans_and_true_bounds(monkeypatch):
    config, worst = deck("VVSWW", talk="private", first_night_look=True), ("Villager", "Seer")
    value = interval(guarantee.solve(config, Options(), Control()))[0]
    monkeypatch.setattr(guarantee, "_SMALL", 0)
    monkeypatch.setattr(guarantee, "MAX_HISTORIES", histories(config, worst, 1e9) - 1)
    assert not guarantee.fits(config, quickly=False)
    bounds = guarantee.solve(config, Options(), Control())
    lower, upper = interval(bounds)
    assert 0 < lower <= value + 1e-10 < upper
    assert_tables_give(config, bounds)


def test_the_lp_gives_up_where_its_lower_bound_would_stay_at_zero():
    config = deck(
        "SMKWWF", medium="side", reveal_roles=True, visible_guard=True, first_night_look=True
    )
    with pytest.raises(TooLargeError, match=r"too large for the LP.*Leave out --method lp"):
        guarantee.solve(config, Options(method="lp"), Control())


@pytest.mark.parametrize("cards", ["VVVSMKWWF", "V" * 500 + "SMKF" + "W" * 400], ids=len)
def test_a_large_deck_is_refused_with_its_size(cards):
    config, three = deck(cards), deck(cards, analysis="three_sided")
    assert not guarantee.fits(config, quickly=False)
    assert not three_sided.fits(three)
    with pytest.raises(TooLargeError, match=r"more than [\d,]+ histories"):
        guarantee.solve(config, Options(), Control())
    with pytest.raises(TooLargeError, match=r"more than [\d,]+ histories"):
        three_sided.solve(three, 1e-3, Control(), 0)


def test_the_size_is_exact_up_to_the_limit():
    config = deck("VVVSWF", talk="private")
    game, profile = SymmetricMansion(config, ("Seer", "Seer")), ("Seer", "Seer")
    layer, count = [game.start()], 0
    while layer:
        count += len(layer)
        moves = {node: game.moves(node) for node in set(layer)}
        layer = [move.after for node in layer for move in moves[node]]
    assert histories(config, profile, count) == count
    assert histories(config, profile, count - 1) == math.inf
    assert histories(config, profile, count, control=Control(0)) == math.inf


def measured(config, equilibrium, folder):
    """The rates and the gains from any deviation, from the written tables and the plain rules."""
    for name, lines in equilibrium.files.items():
        (folder / name).write_text("".join(lines()))
    tables = Tables(config, [read_step_table(folder / table_name(side)) for side in SIDES])
    rates = tables.rates()
    return rates, [tables.best_response(side) - rates[side] for side in range(3)]


@pytest.mark.parametrize("talk", TALKS)
@pytest.mark.parametrize(
    ("cards", "rules"), [*FIVE[:2], *FIVE[3:5], ("VSWF", {"first_night_look": True})], ids=str
)
def test_three_sides_gain_no_more_than_stated(cards, rules, talk, tmp_path):
    config = deck(cards, talk=talk, analysis="three_sided", **rules)
    found = three_sided.solve(config, 1e-3, Control(), seed=0)
    rates, gains = measured(config, found, tmp_path)
    assert found.largest_gain <= 1e-3
    assert found.rates == pytest.approx(rates, abs=1e-10)
    assert found.gains == pytest.approx(gains, abs=1e-10)
    assert sum(found.werewolf_claims.values()) == pytest.approx(1)
    assert sum(found.fox_claims.values()) == pytest.approx(1)


@pytest.mark.parametrize("talk", TALKS)
def test_symmetric_deviations_suffice_far_from_equilibrium(talk, tmp_path):
    config = deck("VVKWF", talk=talk, analysis="three_sided")
    found = three_sided.solve(config, 1e-3, Countdown(0), seed=5)
    rates, gains = measured(config, found, tmp_path)
    assert min(gains) > 1e-3
    assert found.rates == pytest.approx(rates, abs=1e-10)
    assert found.gains == pytest.approx(gains, abs=1e-10)


def test_only_a_hurry_cuts_thinning_short(monkeypatch):
    monkeypatch.setattr(thinning, "_MOST_MOVES", 0)
    player = Treeplex.from_widths([0], [50])
    spread = player.uniform()
    assert list(thinning.thinned(player, spread, hurry=False))[-1] == pytest.approx(spread)
    assert list(thinning.thinned(player, spread, hurry=True))[-1][1:].max() == 1


@pytest.mark.parametrize(("talk", "value"), [("open", 2 / 3), ("private", 8 / 9)])
def test_without_a_fox_three_sides_get_the_value(talk, value):
    config = deck("VVSMW", talk=talk, analysis="three_sided")
    found = three_sided.solve(config, 1e-3, Control(), seed=0)
    assert found.rates == pytest.approx((value, 1 - value, 0), abs=1e-6)
    assert not found.fox_claims
