"""Compiling games, and building forms from arrays."""

from fractions import Fraction

import numpy as np
import pytest

from engine.games import Chain, Kuhn, RandomGame, expected_payoffs
from werewolf_models.errors import TooLargeError
from werewolf_models.game import END, Move
from werewolf_solver.engine.compiler import Step, compile_game
from werewolf_solver.engine.form import SequenceForm, Treeplex
from werewolf_solver.engine.response import (
    action_values,
    best_response,
    counterfactual_reach,
    evaluate,
)


def test_kuhn_has_its_known_size_and_histories():
    game = compile_game(Kuhn())
    assert [(own.infosets, own.sequences) for own in game.form.players] == [(6, 13), (6, 13)]
    assert len(game.form.tree.leaf_outcome) == 30
    facing_a_bet = (Step(False, "Q"), Step(True, "p"), Step(False, "p"), Step(False, "b"))
    infoset = [game.history(0, index) for index in range(6)].index(facing_a_bet)
    assert game.labels(0, infoset) == ("p", "b")
    assert game.position(0, infoset)[1] == "pb"


@pytest.mark.parametrize("seed", range(8))
def test_the_form_pays_what_a_walk_of_the_game_pays(seed):
    game = RandomGame(seed, players=1 + seed % 4, depth=6, zero_sum=False)
    compiled, rng = compile_game(game), np.random.default_rng(seed)
    profile = [own.normalised(rng.random(own.sequences)) for own in compiled.form.players]
    policy = {
        (player, compiled.history(player, infoset)): profile[player][own.actions(infoset)]
        for player, own in enumerate(compiled.form.players)
        for infoset in range(own.infosets)
    }
    assert len(policy) == sum(own.infosets for own in compiled.form.players)
    found = evaluate(compiled.form, profile)
    assert found.values == pytest.approx(expected_payoffs(game, policy))
    reply = best_response(compiled.form, 0, profile)
    assert evaluate(compiled.form, [reply.strategy, *profile[1:]]).values[0] == pytest.approx(
        found.best[0]
    )


def test_action_values_over_reach_are_expected_payoffs():
    game = compile_game(Kuhn())
    form, profile = game.form, game.form.uniform()
    king = next(index for index in range(6) if game.history(0, index) == (Step(False, "K"),))
    worth = action_values(form, 0, profile) / counterfactual_reach(form, 0, profile)
    # A bet wins 1 or 2. A pass wins 1, or meets a bet and then loses 1 or wins 2.
    assert worth[form.players[0].actions(king)] == pytest.approx([0.75, 1.5])


def test_a_tree_ten_thousand_moves_deep_compiles():
    game = compile_game(Chain(10_000))
    assert [own.infosets for own in game.form.players] == [5000, 5000]
    assert len(game.history(1, 4999)) == 4999


def test_a_huge_tree_is_refused_with_its_size():
    class Doubling(Chain):
        def moves(self, position):
            return [Move(label, (position[0] + 1, False), (None, None)) for label in "ab"]

    with pytest.raises(TooLargeError, match="2,199,023,255,551 histories"):
        compile_game(Doubling(40))


def test_an_endless_game_is_refused():
    class Loop(Chain):
        def moves(self, position):
            return [Move("again", position, (None, None))]

    with pytest.raises(ValueError, match="not finite"):
        compile_game(Loop(3))


def test_an_information_set_must_offer_the_same_moves_everywhere():
    class Leaky(Kuhn):
        def moves(self, position):
            moves = super().moves(position)
            return moves[:1] if position == (("J", "K"), "") else moves

    with pytest.raises(ValueError, match="different moves"):
        compile_game(Leaky())


def test_new_payoffs_follow_the_end_positions():
    game = compile_game(Kuhn())
    assert all(Kuhn().mover(end) == END for end in game.ends)
    folds = game.form.with_payoffs([(int(bets == "bp"), 0) for _, bets in game.ends])
    assert evaluate(folds, folds.uniform()).values[0] == pytest.approx(1 / 4)


def test_arrays_are_checked():
    with pytest.raises(ValueError, match="before its parent"):
        Treeplex.from_widths([3, 0], [2, 2])
    with pytest.raises(ValueError, match="does not exist"):
        SequenceForm.from_arrays([Treeplex.from_widths([0], [2])], [[1, 3]], [1, 1], [[0], [1]])


def test_a_payoff_past_the_range_of_floats_is_refused():
    form = compile_game(RandomGame(0, scale=Fraction(10**400))).form
    with pytest.raises(TooLargeError, match="payoff"):
        evaluate(form, form.uniform())
