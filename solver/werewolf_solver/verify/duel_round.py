"""One round of the Duel against a fixed strategy, by plain sums over its histories.

A strategy (`play`) is an array `[role, history, card]`, and stakes follow the order of `OUTCOMES`.
Every function works alike on floats and on Fractions.
"""

from typing import Any

import numpy as np

from werewolf_models.duel import ROLES, deals
from werewolf_solver.formats.duel_histories import HAND_SIZE, OUTCOMES, Histories
from werewolf_solver.formats.duel_table import Numbers, number_of


def deal(histories: Histories, like: Numbers) -> Numbers:
    """The chance of each `[own role, other's role]`."""
    chances, number = deals(histories.config), number_of(like)
    return np.array([[number(chances.get((own, other), 0)) for other in ROLES] for own in ROLES])


def own_reach(histories: Histories, play: Numbers) -> Numbers:
    """For each `[role, history]`, the chance that this strategy plays its own cards in it."""
    reach = np.ones(play.shape[:2], play.dtype)
    for rows in histories.days[1:]:
        parent = histories.parent[rows]
        reach[:, rows] = reach[:, parent] * play[:, parent, histories.own_card[rows]]
    return reach


def other_reach(histories: Histories, other: Numbers) -> Numbers:
    """For each `[own role, other's role, history]`, the chance of the deal and their cards."""
    reach = own_reach(histories, other)[:, histories.mirror]
    return np.asarray(deal(histories, other)[:, :, None] * reach)


def row_reach(histories: Histories, own: Numbers, other: Numbers) -> Numbers:
    """The chance that a round comes to each `[role, history]`, the deal included."""
    return np.asarray(own_reach(histories, own) * other_reach(histories, other).sum(axis=1))


def suspicion(histories: Histories, other: Numbers) -> Numbers:
    """For each `[role, history]`, the chance that the other player is the Werewolf.

    A Villager takes someone who has played a card that their strategy never plays for the Werewolf.
    """
    villager, werewolf = other_reach(histories, other)[0]
    total = villager + werewolf
    belief = np.zeros(other.shape[:2], other.dtype)
    belief[0] = np.divide(werewolf, total, out=np.ones_like(total), where=total > 0)
    return belief


class Lookahead:
    """What each card is worth against `other`, worked out from the last day to the first.

    `worth` is `[role, history, card]` and `value` is `[role, history]`. Both are expectations
    given the history, under `belief` about the other's role.
    """

    def __init__(self, histories: Histories, other: Numbers, stakes: Numbers) -> None:
        self.histories = histories
        self.other = other
        self.belief = suspicion(histories, other)
        self.worth = np.zeros(other.shape, other.dtype)
        # A zero at the end of each stands for "the round goes on", and for "no next history".
        self._stakes = np.concatenate([stakes, np.zeros(1, stakes.dtype)])
        self._value = np.zeros((len(ROLES), len(histories) + 1), other.dtype)
        self.value = self._value[:, :-1]

    def weigh(self, role: int, rows: slice) -> Numbers:
        """Fill in and return the worth of the role's cards on a day, from the next day's value."""
        histories, hand = self.histories, HAND_SIZE[role]
        later = self._value[role][histories.child[:, :, rows]]
        werewolf = self.belief[role, rows]
        worth = np.zeros((hand, len(werewolf)), self.other.dtype)
        for other_role, chance in enumerate([1 - werewolf, werewolf][: len(ROLES) - role]):
            replies = HAND_SIZE[other_role]
            after = self._stakes[histories.ends[role, other_role, :hand, :replies, rows]]
            after[:2, :2] += later
            mix = self.other[other_role].take(histories.mirror[rows], axis=0)[:, :replies]
            worth += chance * (after * mix.T).sum(axis=1)
        self.worth[role, rows, :hand] = worth.T
        return worth

    def run(self, own: Numbers | None = None) -> "Lookahead":
        """Fill in every day, for a player who goes on with `own`, or else with the best cards."""
        for rows in reversed(self.histories.days):
            for role, hand in enumerate(HAND_SIZE):
                worth = self.weigh(role, rows)
                if own is None:
                    self.value[role, rows] = worth.max(axis=0)
                else:
                    self.value[role, rows] = (worth * own[role, rows, :hand].T).sum(axis=0)
        return self

    @property
    def total(self) -> Any:
        """The value before the deal."""
        return (deal(self.histories, self.other).sum(axis=1) * self.value[:, 0]).sum()

    def best_play(self) -> Numbers:
        """The strategy that always plays the first of the cards that are worth most."""
        play = np.zeros_like(self.worth)
        for role, hand in enumerate(HAND_SIZE):
            play[
                role, np.arange(len(self.histories)), self.worth[role, :, :hand].argmax(axis=1)
            ] = 1
        return play


def outcome_chances(histories: Histories, own: Numbers, other: Numbers) -> Numbers:
    """The chance of each `[own role, other's role, outcome]`, given the roles."""
    plays = own_reach(histories, own)[:, :, None] * own
    replies = (own_reach(histories, other)[:, :, None] * other)[:, histories.mirror]
    chances = np.zeros((len(ROLES), len(ROLES), len(OUTCOMES)), own.dtype)
    for role, other_role in ((0, 0), (0, 1), (1, 0)):
        both = plays[role].T[:, None] * replies[other_role].T
        for outcome in range(len(OUTCOMES)):
            chances[role, other_role, outcome] = both[
                histories.ends[role, other_role] == outcome
            ].sum()
    return chances


def outcome_totals(histories: Histories, own: Numbers, other: Numbers) -> Numbers:
    """The chance of each outcome before the deal."""
    chances = outcome_chances(histories, own, other)
    return np.asarray((deal(histories, chances)[:, :, None] * chances).sum(axis=(0, 1)))
