"""A round of the Duel in the engine's sequence form, with sequences in the order of table rows.

Both players have the same information sets. Each history holds five sequences: the Villager's two
cards, then the Werewolf's three.
"""

from fractions import Fraction
from typing import Final
from weakref import WeakKeyDictionary

import numpy as np

from werewolf_models.duel import ROLES, deals
from werewolf_solver.engine.form import Floats, SequenceForm, Treeplex
from werewolf_solver.engine.response import plan_of, respond
from werewolf_solver.formats.duel_histories import GOES_ON, HAND_SIZE, OUTCOMES, Histories
from werewolf_solver.formats.duel_table import Numbers, number_of

_PER_HISTORY: Final = sum(HAND_SIZE)
_PAIRS: Final = ((0, 0), (0, 1), (1, 0))


def _sequence(role: Numbers | int, history: Numbers, card: Numbers) -> Numbers:
    return np.asarray(1 + _PER_HISTORY * history + HAND_SIZE[0] * role + card)


class Round:
    """The tree of a round alone. Its `form` has one payoff row for each of `OUTCOMES`.

    `leaves` has, for each pair of roles, the two players' last sequences and the outcome, in the
    order of the first player's histories. It has two Villagers even if the deck holds only one.
    """

    def __init__(self, histories: Histories) -> None:
        parents = _sequence(np.arange(2), histories.parent[:, None], histories.own_card[:, None])
        parents[0] = 0
        self.player = Treeplex.from_widths(parents.ravel(), np.tile(HAND_SIZE, len(histories)))
        self.leaves = {roles: _leaves(histories, *roles) for roles in _PAIRS}
        self.deals = {
            (ROLES.index(own), ROLES.index(other)): chance
            for (own, other), chance in deals(histories.config).items()
        }
        dealt = [self.leaves[roles] for roles in self.deals]
        joined = np.concatenate(dealt, axis=1)
        sizes = [leaves.shape[1] for leaves in dealt]
        self.leaves.update(zip(self.deals, np.hsplit(joined, np.cumsum(sizes)[:-1]), strict=True))
        self.form = SequenceForm.from_arrays(
            [self.player, self.player],
            joined[:2],
            list(self.deals.values()),
            [outcome.value for outcome in OUTCOMES],
            leaf_chance=np.repeat(np.arange(len(sizes)), sizes),
            leaf_outcome=joined[2],
        )

    def plan(self, play: Numbers) -> Numbers:
        """A strategy's realisation plan, in floats or in Fractions."""
        if number_of(play) is float:
            return plan_of(self.player, strategy_of(play))
        from werewolf_solver.engine.rational import exact_plan, fraction, rational

        plan = exact_plan(self.player, list(map(rational, strategy_of(play))))
        return np.array(list(map(fraction, plan)))

    def reach(self, play: Numbers) -> Numbers:
        """For each `[role, history]`, the chance that a strategy plays its own cards in it."""
        return np.asarray(self.plan(play)[self.player.parent].reshape(-1, len(ROLES)).T)


_rounds: WeakKeyDictionary[Histories, Round] = WeakKeyDictionary()


def round_of(histories: Histories) -> Round:
    """The tree of these histories, built once."""
    if histories not in _rounds:
        _rounds[histories] = Round(histories)
    return _rounds[histories]


def _leaves(histories: Histories, own: int, other: int) -> Numbers:
    ends = histories.ends[own, other].transpose(2, 0, 1)
    history, card, reply = np.nonzero(ends != GOES_ON)
    columns = [
        _sequence(own, history, card),
        _sequence(other, histories.mirror[history], reply),
        ends[history, card, reply],
    ]
    return np.array(columns, np.uint32)


def sequences_of(rows: slice) -> slice:
    """The sequences that end at these histories."""
    return slice(1 + _PER_HISTORY * rows.start, 1 + _PER_HISTORY * rows.stop)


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
