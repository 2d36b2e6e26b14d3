"""A round of the Duel in the engine's sequence form, with sequences in the order of table rows.

Both players have the same information sets. Each history holds five sequences: the Villager's two
cards, then the Werewolf's three.
"""

from fractions import Fraction
from typing import Final

import numpy as np

from werewolf_models.duel import ROLES, deals
from werewolf_solver.engine.form import Floats, SequenceForm, Treeplex
from werewolf_solver.engine.response import plan_of, respond
from werewolf_solver.formats.duel_histories import GOES_ON, OUTCOMES, Histories
from werewolf_solver.formats.duel_table import Numbers
from werewolf_solver.verify.duel_round import HAND_SIZE

_PER_HISTORY: Final = sum(HAND_SIZE)


def _sequence(role: Numbers | int, history: Numbers, card: Numbers) -> Numbers:
    return np.asarray(1 + _PER_HISTORY * history + HAND_SIZE[0] * role + card)


def round_form(histories: Histories) -> SequenceForm:
    """The tree of a round alone, with one payoff row for each of `OUTCOMES`."""
    parents = _sequence(np.arange(2), histories.parent[:, None], histories.own_card[:, None])
    parents[0] = 0
    player = Treeplex.from_widths(parents.ravel(), np.tile(HAND_SIZE, len(histories)))
    chances = deals(histories.config)
    leaves = []
    for index, roles in enumerate(chances):
        own, other = map(ROLES.index, roles)
        ends = histories.ends[own, other].transpose(2, 0, 1)
        history, card, reply = np.nonzero(ends != GOES_ON)
        columns = [
            _sequence(own, history, card),
            _sequence(other, histories.mirror[history], reply),
            np.full(len(history), index),
            ends[history, card, reply],
        ]
        leaves.append(np.array(columns, np.uint32))
    first, second, chance, outcome = np.concatenate(leaves, axis=1)
    return SequenceForm.from_arrays(
        [player, player],
        [first, second],
        list(chances.values()),
        [outcome.value for outcome in OUTCOMES],
        leaf_chance=chance,
        leaf_outcome=outcome,
    )


def staked(form: SequenceForm, stakes: Numbers) -> SequenceForm:
    """The zero-sum round in which the first player gets these stakes."""
    return form.with_payoffs([(stake, -stake) for stake in stakes.tolist()])


def strategy_of(play: Numbers) -> Numbers:
    """From a table's `[role, history, card]` to the engine's array over sequences."""
    sequences = np.hstack([play[role, :, :hand] for role, hand in enumerate(HAND_SIZE)])
    return np.concatenate([np.ones(1, play.dtype), sequences.ravel()])


def play_of(strategy: Numbers) -> Numbers:
    """From the engine's array over sequences to a table's `[role, history, card]`."""
    sequences = strategy[1:].reshape(-1, _PER_HISTORY)
    zero = Fraction() if strategy.dtype == object else 0.0
    play = np.full((len(ROLES), len(sequences), HAND_SIZE[1]), zero)
    play[0, :, : HAND_SIZE[0]], play[1] = np.hsplit(sequences, [HAND_SIZE[0]])
    return play


class Opponent:
    """One side's fixed strategy, as the other side meets it round after round at one score.

    Where an outcome is not `counted`, the round is played again and its stake is ignored.
    """

    def __init__(self, form: SequenceForm, play: Floats, counted: Numbers) -> None:
        self._player = form.players[0]
        self._counted = counted
        tree, size = form.tree, self._player.sequences
        own, other = tree.leaf_sequences
        reach = tree.leaf_probability * plan_of(self._player, strategy_of(play)).take(other)
        ends = np.bincount(tree.leaf_outcome * size + own, reach, len(counted) * size)
        self._ends = ends.reshape(-1, size)[counted]

    def value(self, play: Floats, stakes: Floats) -> float:
        """What `play` gets in the end."""
        return self._value(strategy_of(play), stakes)

    def _value(self, strategy: Floats, stakes: Floats) -> float:
        chances = (self._ends * plan_of(self._player, strategy)).sum(axis=1)
        return float(chances @ stakes[self._counted] / chances.sum())

    def best(self, stakes: Floats, guess: float) -> float:
        """What a best response gets in the end, by policy iteration from a guess of it."""
        best = -np.inf
        while True:
            direct = np.einsum("os,o->s", self._ends, stakes[self._counted] - guess)
            guess = self._value(respond(self._player, direct).strategy, stakes)
            if not guess > best:
                return best
            best = guess
