"""CFR, the LP, the default solver and the exact proof on two-player constant-sum games."""

import random
from fractions import Fraction

import numpy as np
import pytest

from engine.games import Chain, Kuhn, RandomGame, zero_sum
from werewolf_solver._run import Control
from werewolf_solver.engine import cfr, constant_sum, exact
from werewolf_solver.engine.cfr import RULES, solve_cfr
from werewolf_solver.engine.compiler import compile_game
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.exact import prove
from werewolf_solver.engine.form import SequenceForm, Treeplex
from werewolf_solver.engine.general import solve_general
from werewolf_solver.engine.lp import solve_lp
from werewolf_solver.engine.rational import ExactForm, exact_evaluate, exact_strategy
from werewolf_solver.engine.response import evaluate, evaluate_constant_sum
from werewolf_solver.engine.restrict import restrict
from werewolf_solver.engine.simplex import optimal_plans

KUHN = Fraction(-1, 18)


@pytest.fixture(scope="module")
def kuhn():
    return compile_game(Kuhn()).form


def random_form(seed, **options):
    return compile_game(RandomGame(seed, **options)).form


def random_matrix(seed, size):
    rng = random.Random(seed)
    return zero_sum([[rng.randint(-99, 99) for _ in range(size)] for _ in range(size)])


def proven_value(form):
    proof = prove(form, form.uniform(), Control())
    values, best = exact_evaluate(form, proof.strategies)
    assert values == best == (proof.value, -proof.value)
    return proof.value


@pytest.mark.parametrize("variant", [*RULES, "auto"])
def test_every_variant_solves_kuhn(kuhn, variant):
    found = solve_cfr(kuhn, 1e-4, Control(), variant=variant)
    assert found.converged
    assert found.lower <= KUHN <= found.upper
    assert 0 < found.iterations < 10_000
    assert found.nash_conv == pytest.approx(evaluate(kuhn, found.strategies).nash_conv, abs=1e-14)


def test_the_lp_and_the_proof_give_kuhn_minus_one_eighteenth(kuhn):
    assert solve_lp(kuhn, 1e-12, Control()).value == pytest.approx(KUHN, abs=1e-14)
    assert proven_value(kuhn) == KUHN


@pytest.mark.parametrize("seed", range(30))
def test_cfr_lp_and_proof_agree_on_random_games(seed):
    form = random_form(seed, depth=4 + seed % 4, spread=1 if seed % 2 else 50)
    value = proven_value(form)
    for method in ("cfr", "lp", None):
        found = solve_constant_sum(form, 1e-8, Control(), method=method)
        assert found.converged
        assert found.lower - 1e-12 <= value <= found.upper + 1e-12


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("scale", "shift"), [(10**200, 0), (Fraction(1, 10**400), 0), (1, 10**30), (0, 7)]
)
def test_the_proof_sees_what_floats_cannot(seed, scale, shift):
    plain = proven_value(random_form(seed))
    assert proven_value(random_form(seed, scale=scale, shift=shift)) == plain * scale + shift


def test_a_value_that_only_looks_like_a_simple_fraction_is_not_rounded():
    tiny = Fraction(1, 10**25)
    assert proven_value(zero_sum([[1 + tiny, 0], [0, 1]])) == (1 + tiny) / (2 + tiny)


def test_a_dense_game_is_proven():
    form = random_matrix(0, 50)
    assert proven_value(form) == pytest.approx(solve_lp(form, 0, Control()).value, abs=1e-10)


@pytest.mark.parametrize("seed", range(6))
def test_exact_pivots_reach_the_optimum_from_any_guess(seed):
    form = random_form(seed, spread=1)
    rows = form.players[0].infosets + 1 + form.players[1].sequences
    for guess in (None, range(rows)):
        rational = ExactForm(form)
        plans = optimal_plans(rational, guess, Control())
        first, second = map(exact_strategy, form.players, plans)
        assert rational.guarantee(0, first) == rational.guarantee(1, second)


@pytest.mark.parametrize("seed", range(8))
def test_proofs_on_supports_agree_with_the_whole_lp(seed, monkeypatch):
    form = random_form(seed, depth=7, spread=1 + seed)
    whole = proven_value(form)
    monkeypatch.setattr(exact, "_SMALL", 0)
    assert proven_value(form) == whole


@pytest.mark.parametrize("seed", range(8))
def test_what_a_restricted_strategy_secures_holds_in_the_whole_game(seed):
    form, player = random_form(seed, depth=7, spread=1), seed % 2
    weights = np.random.default_rng(seed).random(form.players[player].sequences)
    smaller = restrict(form, player, weights, 0.7)
    found, profile = solve_lp(smaller.form, 0, Control()), list(form.uniform())
    profile[player] = smaller.lifted(found.strategies[player])
    assert evaluate_constant_sum(form, profile)[2 * player] == pytest.approx(found.value)


def test_small_lps_finish_what_cfr_leaves(monkeypatch):
    monkeypatch.setattr(constant_sum, "_FIRST_TURN", 60)
    form = random_matrix(1, 70)
    found = solve_constant_sum(form, 1e-9, Control())
    assert (found.converged, found.method) == (True, "cfr+lp")


def test_a_proof_out_of_time_gives_true_rational_bounds(kuhn):
    near = solve_cfr(kuhn, 1e-5, Control()).strategies
    proof = prove(kuhn, near, Control(), budget=0)
    assert proof.value is None
    assert KUHN - Fraction(1, 10**5) < proof.lower <= KUHN <= proof.upper
    assert exact_evaluate(kuhn, proof.strategies)[1] == (proof.upper, -proof.lower)


def test_exact_evaluation_refuses_what_is_not_a_strategy():
    with pytest.raises(ValueError, match="no probability distribution"):
        exact_evaluate(zero_sum([[1, 0], [0, 1]]), [[1, 1, 1], [1, 1, 0]])


@pytest.mark.parametrize("method", ["cfr", "lp", None])
def test_a_stopped_run_still_has_true_bounds(kuhn, method):
    found = solve_constant_sum(kuhn, 1e-9, Control(time_limit=0), method=method)
    assert not found.converged
    assert found.lower < KUHN < found.upper


@pytest.mark.parametrize("method", ["cfr", "lp"])
def test_an_interrupt_midway_is_honoured(method):
    def interrupt(_line):
        control.interrupted = True

    control = Control(progress=interrupt)
    form = random_matrix(2, 400)
    found = solve_constant_sum(form, 1e-9, control, method=method)
    assert not found.converged
    assert (found.lower, found.value, found.upper) == evaluate_constant_sum(form, found.strategies)


@pytest.mark.parametrize("method", ["cfr", None])
def test_a_tolerance_below_rounding_error_ends_the_run(method):
    found = solve_constant_sum(random_matrix(3, 9), 1e-300, Control(), method=method)
    assert found.nash_conv < 1e-10
    assert found.iterations < 100_000


def test_warm_starts_save_iterations():
    saved = 0
    for seed in range(6):
        form = random_matrix(seed, 20)
        nudged = form.with_payoffs(form.float_payoffs + 1e-4 * random_matrix(15, 20).float_payoffs)
        start = solve_cfr(form, 1e-6, Control()).strategies
        assert solve_cfr(form, 1e-6, Control(), start=start).iterations == 0
        warm, cold = (solve_cfr(nudged, 1e-3, Control(), start=one) for one in (start, None))
        assert warm.converged
        saved += cold.iterations - warm.iterations
    assert saved > 0


def test_runs_are_reproducible():
    first, second = (solve_constant_sum(random_matrix(6, 30), 1e-9, Control()) for _ in range(2))
    assert all(map(np.array_equal, first.strategies, second.strategies))


@pytest.mark.parametrize("length", [0, 1, 10_000])
@pytest.mark.parametrize("method", ["cfr", "lp", None])
def test_trees_without_choices_and_very_deep_ones(length, method):
    form = compile_game(Chain(length)).form
    found = solve_constant_sum(form, 1e-6, Control(), method=method)
    assert found.converged
    assert prove(form, found.strategies, Control()).value == 0


@pytest.mark.parametrize("seed", [0, 7, 8])
@pytest.mark.parametrize("method", ["lp", None])
def test_payoffs_twelve_orders_of_magnitude_apart_are_resolved(seed, method):
    form, rng = random_form(seed, depth=8, spread=50), random.Random(seed)
    scaled = [first * Fraction(10) ** rng.randint(-9, 3) for first, _ in form.payoffs]
    form = form.with_payoffs([(first, -first) for first in scaled])
    assert solve_constant_sum(form, 1e-9, Control(), method=method).converged


@pytest.mark.parametrize("seed", range(4))
def test_the_trial_of_dcfr_keeps_the_run_sound(seed, monkeypatch):
    monkeypatch.setattr(cfr, "_TRIAL_WORK", range(10**9))
    form = random_matrix(seed, 25)
    found = solve_cfr(form, 1e-5, Control())
    assert found.converged
    assert found.iterations > 300
    assert found.lower <= solve_lp(form, 1e-9, Control()).value <= found.upper


@pytest.mark.parametrize("method", ["cfr", "lp"])
def test_forced_moves_change_nothing(method):
    # Matching pennies with odds. A forced move comes before the choice, and one after heads.
    first = Treeplex.from_widths([0, 1, 2], [1, 2, 1])
    second = Treeplex.from_widths([0], [2])
    payoffs = [(paid, -paid) for paid in (2, 0, 0, 1)]
    form = SequenceForm.from_arrays([first, second], [[4, 4, 3, 3], [1, 2, 1, 2]], [1] * 4, payoffs)
    found = solve_constant_sum(form, 1e-10, Control(), method=method, start=form.uniform())
    assert found.strategies[0] == pytest.approx([1, 1, 1 / 3, 2 / 3, 1])
    assert solve_general(form, 1e-10, Control()).converged
