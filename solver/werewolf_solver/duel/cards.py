"""What each card is worth against a fixed strategy, at every history of a round.

The engine's counterfactual values are zero wherever the other player never goes, and advice is
needed there too. So this is its fold over the leaves, with a belief in place of the other's reach.
Arrays hold floats or Fractions.
"""

from typing import Self

import numpy as np

from werewolf_models.duel import CARDS, ROLES
from werewolf_solver.duel.form import round_of, sequences_of, strategy_of
from werewolf_solver.formats.duel_histories import HAND_SIZE, Histories
from werewolf_solver.formats.duel_table import Numbers, number_of


def counterfactual_reach(histories: Histories, other: Numbers) -> Numbers:
    """For each `[own role, other's role, history]`, the chance of the deal and their cards."""
    tree, number = round_of(histories), number_of(other)
    theirs = tree.reach(other)[:, histories.mirror]
    reach = np.zeros((len(ROLES), *theirs.shape), other.dtype)
    for (role, other_role), chance in tree.deals.items():
        reach[role, other_role] = number(chance) * theirs[other_role]
    return reach


def belief_of(reach: Numbers) -> Numbers:
    """The chance, by `[role, history]`, that the other is the Werewolf, from the reach above.

    A card that their strategy never plays marks them as the Werewolf, to a Villager.
    """
    total = reach.sum(axis=1)
    belief = np.zeros_like(total)
    belief[0] = 1
    return np.asarray(np.divide(reach[:, 1], total, out=belief, where=total > 0))


class CardValues:
    """The expected stakes against `other`, given a history and the `belief` about their role.

    `worth` is `[role, history, card]`, and `value` is `[role, history]`.
    """

    def __init__(
        self, histories: Histories, other: Numbers, stakes: Numbers, belief: Numbers | None = None
    ) -> None:
        self._histories, self._other, self._stakes = histories, other, stakes
        self._leaves = round_of(histories).leaves
        if belief is None:
            belief = belief_of(counterfactual_reach(histories, other))
        self.belief = belief
        self.worth = np.zeros(other.shape, other.dtype)
        # Where the round ends, the next history is -1: a last column, which stays zero.
        self._value = np.zeros((len(ROLES), len(histories) + 1), other.dtype)
        self.value = self._value[:, :-1]

    def weigh(self, role: int, rows: slice) -> Numbers:
        """Fill in and return one day's worth by `[card, history]`, from the next day's value."""
        histories, day = self._histories, sequences_of(rows)
        mirror = histories.mirror[rows]
        werewolf = self.belief[role, mirror, None]
        # The chance of each of the other's roles and cards, by their own view of the history.
        replies = self._other[:, rows].copy()
        replies[0] *= 1 - werewolf
        replies[1] *= werewolf
        weights = strategy_of(replies)[1:]
        direct = np.zeros_like(weights)
        for other_role in range(len(ROLES) - role):
            leaves = self._leaves[role, other_role]
            first, last = np.searchsorted(leaves[0], np.array([day.start, day.stop], leaves.dtype))
            own, theirs, outcome = leaves[:, first:last]
            np.add.at(direct, own - day.start, weights[theirs - day.start] * self._stakes[outcome])
        before, hand = sum(HAND_SIZE[:role]), HAND_SIZE[role]
        worth = direct.reshape(len(mirror), -1).T[before : before + hand].copy()
        onward = (replies[0] + replies[1]).take(mirror - rows.start, axis=0)
        later = self._value[role][histories.child[:, :, rows]]
        worth[:2] += later[:, 0] * onward[:, 0] + later[:, 1] * onward[:, 1]
        self.worth[role, rows, :hand] = worth.T
        return np.asarray(worth)

    def fold(self, own: Numbers | None = None) -> Self:
        """Fill in every day, for a player who goes on with `own`, or else with the best cards."""
        for rows in reversed(self._histories.days):
            for role, hand in enumerate(HAND_SIZE):
                worth = self.weigh(role, rows)
                if own is None:
                    self.value[role, rows] = worth.max(axis=0)
                else:
                    self.value[role, rows] = (worth * own[role, rows, :hand].T).sum(axis=0)
        return self

    def best_response(self) -> Numbers:
        """The strategy that always plays the first of the cards that are worth most."""
        best = [self.worth[role, :, :hand].argmax(axis=1) for role, hand in enumerate(HAND_SIZE)]
        return np.asarray(np.eye(len(CARDS))[np.array(best)])
