"""Games that are not constant-sum."""

from fractions import Fraction

import numpy as np
import pytest

from engine.games import RandomGame, normal_form
from werewolf_solver._run import Control
from werewolf_solver.engine.compiler import compile_game
from werewolf_solver.engine.general import prove_equilibrium, solve_general
from werewolf_solver.engine.homotopy import Path
from werewolf_solver.engine.lemke import lemke
from werewolf_solver.engine.rational import exact_evaluate, fraction
from werewolf_solver.engine.response import evaluate

# Learning cycles here for ever. The only equilibrium is mixed, and not uniform.
SHAPLEY = normal_form(
    [[(0, 0), (2, 0), (0, 1)], [(0, 3), (0, 0), (1, 0)], [(1, 0), (0, 1), (0, 0)]]
)


@pytest.mark.parametrize("seed", range(15))
def test_random_games_of_one_to_five_players_are_solved(seed):
    form = compile_game(RandomGame(seed, players=1 + seed % 5, zero_sum=False, spread=9)).form
    found = solve_general(form, 1e-9, Control())
    assert found.converged
    assert found.evaluation == evaluate(form, found.strategies)


def test_a_game_that_defeats_learning_is_solved_and_proven():
    found = solve_general(SHAPLEY, 1e-10, Control())
    assert found.converged
    first, second = prove_equilibrium(SHAPLEY, found.strategies)
    assert first[1:] == [Fraction(3, 7), Fraction(1, 7), Fraction(3, 7)]
    assert second[1:] == [Fraction(2, 5), Fraction(1, 5), Fraction(2, 5)]


@pytest.mark.parametrize("seed", range(4))
def test_the_barrier_path_ends_at_an_equilibrium(seed):
    rng = np.random.default_rng(seed)
    form = normal_form(rng.random((3, 4, 3, 3)))
    path = Path(form, form.leaf_weights, tuple(rng.random(own.sequences) for own in form.players))
    assert list(path.steps())[-1] < 1e-6
    assert evaluate(form, path.profile()).nash_conv < 1e-10


@pytest.mark.parametrize("seed", range(12))
def test_lemke_has_exactly_no_regret_on_degenerate_games(seed):
    form = compile_game(RandomGame(seed, zero_sum=False, spread=1 + seed % 3)).form
    profile = [list(map(fraction, strategy)) for strategy in lemke(form, Control())]
    values, best = exact_evaluate(form, profile)
    assert values == best


def test_no_proof_is_claimed_for_a_profile_that_is_not_an_equilibrium():
    form = normal_form(np.random.default_rng(0).integers(0, 99, (2, 2, 2, 3)))
    assert prove_equilibrium(form, form.uniform()) is None


def test_a_stopped_search_reports_its_true_nash_conv():
    found = solve_general(SHAPLEY, 1e-9, Control(time_limit=0))
    assert not found.converged
    assert found.evaluation.nash_conv == evaluate(SHAPLEY, found.strategies).nash_conv > 0.1
