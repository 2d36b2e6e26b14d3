"""Sensible moves for the Village from the odds alone.

They break the solver's ties, and stand in for it where the rest of the game is too large.
"""

from typing import Final

import numpy as np

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
from werewolf_solver.table.mansion.deals import Deals, Floats
from werewolf_solver.table.mansion.story import Story

_KILLING: Final = (say.EXECUTE, say.ACCUSE, say.CHALLENGE, say.SHOOT)
_FEW: Final = 7
_GUARD_WORTH: Final = {say.SEER_FOUND: 4, say.MEDIUM_FOUND: 2, "": 1}
"""What a living village role is worth guarding, by the report that it gives."""


class RuleOfThumb:
    """Kill the likeliest enemy, but not the last Werewolf while a Fox lives. Look where the answer
    is least sure, or the look may kill. Guard the likeliest village role, and first a reporter.
    """

    def __init__(self, story: Story, deals: Deals, weights: Floats) -> None:
        self._story, self._deals, self._shares = story, deals, weights / weights.sum()
        self._cards = [story.rules.cards[name] for name in deals.names]
        self._lies = np.array([card.lies for card in self._cards])
        self._wolves = np.array([card.counts_as == "Werewolf" for card in self._cards])
        self._usurpers = np.array([card.wins_with == "fox" for card in self._cards])
        self._scores: dict[Fact, float] = {}
        self.liars = set(np.flatnonzero(self._lies[deals.cards].all(axis=0)).tolist())
        """The seats that hold no village role in any deal."""

    def best(self, moves: list[Facts]) -> list[Facts]:
        """The moves of most merit."""
        merits = [round(self.merit(move), 9) for move in moves]
        top = max(merits)
        return [move for move, merit in zip(moves, merits, strict=True) if merit == top]

    def merit(self, move: Facts) -> float:
        """Each order counts by itself, and a shortlist by its mean."""
        for fact in set(move) - self._scores.keys():
            self._scores[fact] = self._score(fact)
        rest = [self._scores[fact] for fact in move if fact.other == NOBODY]
        orders = sum(self._scores[fact] for fact in move if fact.other != NOBODY)
        return orders + sum(rest) / max(1, len(rest))

    def is_wasteful(self, move: Facts) -> bool:
        """Whether it spares a sure Werewolf, or kills one who is no threat.

        Either can be right while a Fox may live: the first at any time, the second near the end.
        """
        kind, seat, _, _ = move[0]
        if kind not in _KILLING:
            return False
        held, victim = self._deals.cards[:, self._story.living], self._deals.cards[:, seat]
        fox = self._usurpers[held].any()
        if not fox and self._wolves[held].all(axis=0).any():
            return not self._wolves[victim].all()
        harmless = not (self._wolves | self._usurpers)[victim].any() and seat not in self.liars
        return harmless and not (fox and held.shape[1] <= _FEW)

    def _score(self, fact: Fact) -> float:
        kind, seat, other, _ = fact
        if kind == say.EVERYONE_SHORTLISTED:
            return float(np.mean([self._guarding(one, self._shares) for one in self._story.living]))
        if kind == say.SHORTLISTED:
            return self._guarding(seat, self._shares)
        if kind == say.CALL:  # A role with a past to tell is worth hearing before any execution.
            return 2.0 * (fact.word in self._story.rules.report and self._story.day > 1)
        if other == NOBODY:
            return 0.0 if seat == NOBODY else self._killing(seat) + self._asking(fact)
        honest = self._shares * ~self._lies[self._deals.cards[:, seat]]
        return self._guarding(other, honest) if kind == say.GUARDS else self._looking(other, honest)

    def _asking(self, fact: Fact) -> float:
        """A challenge is an execution that spares a hidden role."""
        return 1e-3 * (fact.kind == say.CHALLENGE and self._story.claims[fact.seat] == VILLAGER)

    def _chance(self, seat: int, shares: Floats, traits: list[bool] | list[int]) -> float:
        return float(shares @ np.array(traits)[self._deals.cards[:, seat]])

    def _killing(self, seat: int) -> float:
        cards, wolves, usurpers = self._deals.cards, self._wolves, self._usurpers
        living = cards[:, self._story.living]
        last = wolves[cards[:, seat]] & (wolves[living].sum(axis=1) == 1)
        fatal = last & usurpers[living].any(axis=1)
        enemy = (wolves | usurpers)[cards[:, seat]]
        return float(self._shares @ (enemy - 2.0 * fatal + 0.1 * self._lies[cards[:, seat]]))

    def _guarding(self, seat: int, shares: Floats) -> float:
        worth = [0 if card.lies else _GUARD_WORTH[card.report] for card in self._cards]
        return self._chance(seat, shares, worth)

    def _looking(self, seat: int, shares: Floats) -> float:
        seen = self._chance(seat, shares, [card.seen_as_werewolf for card in self._cards])
        killed = [card.dies_if_looked_at and card.lies for card in self._cards]
        return min(seen, float(shares.sum()) - seen) + self._chance(seat, shares, killed)
