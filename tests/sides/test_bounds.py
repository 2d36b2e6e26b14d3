"""The rates and gains found on public states, against the plain rules played on the tables."""

import numpy as np
import pytest

from mansion_decks import deck
from werewolf_solver._run import Control
from werewolf_solver.mansion.sides import search
from werewolf_solver.mansion.sides.answers import Answers
from werewolf_solver.mansion.sides.effort import GRAPH_BYTES, Effort
from werewolf_solver.mansion.sides.opening import Claims
from werewolf_solver.mansion.sides.rules import DEAF
from werewolf_solver.mansion.sides.tables import table_files
from werewolf_solver.mansion.sides.trial import Support, Trial
from werewolf_solver.verify.mansion.tables import read_tables


def three_sided(initials, **rules):
    return deck(initials, analysis="three_sided", **rules)


def case(initials, *marks, **rules):
    name = "-".join([initials, *rules])
    return pytest.param(three_sided(initials, **rules), id=name, marks=marks)


def exported(config, files, folder):
    for name, lines in files.items():
        (folder / name).write_text("".join(lines()))
    return read_tables(folder, config)


def assert_exact(config, tables, rates, gains):
    true_rates = tables.rates()
    assert true_rates == pytest.approx(list(rates), abs=1e-11)
    for side in range(2 + config.foxes):
        true_gain = tables.best_response(side) - true_rates[side]
        assert true_gain - 1e-11 <= gains[side] <= true_gain + 1e-8


def random_standing(config, seed):
    """Random play with some remembered histories, where each liar mixes two choices of claims."""
    claims = Claims(config)
    effort = Effort(claims, 0.3, Control(), seed)
    choices = (frozenset({0, len(side) - 1}) for side in (claims.werewolves, claims.fox))
    trial = Trial(effort, Support(*choices), GRAPH_BYTES, lambda standing: None)
    Answers(trial, may_threaten=False)
    for game in trial.games:
        game.scramble(effort.random)
        game.conclude()
        game.freeze(0.3)
        before = game.rates(trial.weights(0))
        for side, mix in enumerate(trial.mixes):
            game.remember(side, trial.weights(side), np.ones_like(mix), 1e-9, 3, effort.control)
        game.conclude()
        assert game.rates(trial.weights(0)) == pytest.approx(before, abs=1e-12)
        game.scramble(effort.random)
        game.conclude()
    for branch in trial.branches.values():
        branch.worths.clear()
        branch.game.keep()
    return claims, trial.standing()


@pytest.mark.parametrize(
    "config",
    [
        case("VVSWF"),
        case("VVKWF"),
        case("VVMWF", fox_counts=True),
        case("VVMWF", fox_counts=True, medium="side"),
        case("VVSWF", reveal_roles=True),
        case("VVKWF", repeat_guard=False, fox_counts=True),
        case("VVKWF", visible_guard=True),
        case("VSWF", first_night_look=True, fox_counts=True),
        case("VVMWW"),
        case("VVSWW", pytest.mark.slow, first_night_look=True),
        case("VVVMWF", pytest.mark.slow),
        case("VVVKWF", pytest.mark.slow, repeat_guard=False, visible_guard=True),
        case("VVMWWF", pytest.mark.slow, fox_counts=True),
    ],
)
def test_gains_far_from_equilibrium_are_those_of_the_true_tree(config, tmp_path):
    claims, standing = random_standing(config, seed=1)
    games = standing.subgames.values()
    assert any(game.graph.nodes["has_history"].sum() > len(game.roots.by_names) for game in games)
    assert standing.largest_gain > 0.01
    tables = exported(config, table_files(claims, standing), tmp_path)
    assert_exact(config, tables, standing.rates, [gains.max() for gains in standing.gains])


@pytest.mark.parametrize(
    "config",
    [
        case("VVVSWF"),
        case("VSKWF"),
        case("VVSWF", fox_counts=True),
        case("VSMWF", medium="side", reveal_roles=True),
        case("VSKWF", repeat_guard=False, visible_guard=True),
        case("VVSWF", first_night_look=True),
        case("VVSMKWF", pytest.mark.slow),
        case("VVSWWF", pytest.mark.slow, first_night_look=True),
    ],
)
def test_the_search_finds_an_equilibrium_of_the_true_tree(config, tmp_path):
    found = search.solve(config, 1e-3, Control(), seed=0)
    assert found.largest_gain <= 1e-3
    assert_exact(config, exported(config, found.files, tmp_path), found.rates, found.gains)


@pytest.mark.parametrize("initials", ["VVSWF", "VVMWF"])
def test_a_deaf_village_is_bounded_against_liars_who_hear_and_choose_reports(initials, tmp_path):
    config = three_sided(initials, fox_counts=True, reveal_roles=True)
    effort = Effort(Claims(config), 1e-3, Control(), 0)
    trial = Trial(effort, search.HONEST, GRAPH_BYTES, lambda standing: None)
    Answers(trial, may_threaten=False)
    standing = trial.standing()
    assert [game.detail for game in standing.subgames.values()].count(DEAF) == 1
    for game in standing.subgames.values():
        game.keep()
    tables = exported(config, table_files(effort.claims, standing), tmp_path)
    assert_exact(config, tables, standing.rates, [gains.max() for gains in standing.gains])


class Countdown(Control):
    """Runs out after so many looks at the clock."""

    def __init__(self, looks):
        super().__init__(time_limit=1e9)
        self.looks = looks

    @property
    def remaining(self):
        self.looks -= 1
        return float(self.looks > 0)


@pytest.mark.parametrize("looks", [0, 20, 60, 150, 400])
def test_a_run_that_is_stopped_anywhere_gives_true_bounds(looks, tmp_path):
    config = three_sided("VVSWF", fox_counts=True)
    found = search.solve(config, 1e-9, Countdown(looks), seed=0)
    tables = exported(config, found.files, tmp_path)
    rates = tables.rates()
    assert rates == pytest.approx(list(found.rates), abs=1e-11)
    for side, gain in enumerate(found.gains):
        assert tables.best_response(side) - rates[side] <= gain + 1e-11


def test_seeded_replays_of_a_deck_past_the_tree_agree_with_the_rates(tmp_path):
    config, games = three_sided("VVVVKWWF"), 3000
    found = search.solve(config, 1e-3, Control(), seed=0)
    wins = exported(config, found.files, tmp_path).replay(games, seed=1)
    for won, rate in zip(wins, found.rates, strict=True):
        assert abs(won / games - rate) <= 4 * (rate * (1 - rate) / games) ** 0.5


@pytest.mark.parametrize(
    ("initials", "guarantee"),
    [("VVVSW", 1 / 2), ("VVSMW", 2 / 3), ("VVVSWW", 1 / 10), ("VVVVVWW", 8 / 35)],
)
def test_without_a_fox_the_rates_are_the_guarantee(initials, guarantee):
    found = search.solve(three_sided(initials), 1e-5, Control(), seed=0)
    assert found.largest_gain <= 1e-5
    assert found.rates == pytest.approx((guarantee, 1 - guarantee, 0), abs=1e-5)


def test_a_tolerance_out_of_reach_ends_by_itself():
    found = search.solve(three_sided("VVVKWF"), 1e-300, Control(), seed=0)
    assert 1e-300 < found.largest_gain < 1e-3
