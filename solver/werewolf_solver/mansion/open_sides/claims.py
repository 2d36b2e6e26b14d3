"""Each liar's *choices* of claims on day 1, up to seating, and the profiles that they add up to."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np

from werewolf_models.mansion.facts import LOOKS, VILLAGER, Facts
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.bounds import Profile
from werewolf_solver.mansion.graph.opening import Claim, Opening
from werewolf_solver.mansion.graph.stage import Outcome
from werewolf_solver.mansion.graph.tabulation import Tabulation

Joint = tuple[int, ...]
"""A choice for each side but the Village."""
Support = frozenset[int]
"""The choices that are played: at least one for each of those sides. Any other is a deviation."""


class Claims:
    """Numbers the choices of all sides together. A side that is not in the deck claims nothing."""

    def __init__(self, table: Tabulation) -> None:
        self.table, self.liars = table, range(1, table.sides + 1)
        self.side: list[int] = []
        self.roles: list[Profile] = []
        self._numbers: dict[tuple[int, Facts], int] = {}
        for side in self.liars:
            for claim in self._listed(side):
                moves = [outcome.turns[side - 1].move for outcome in claim.outcomes]
                self._numbers |= {(side, move): len(self.side) for move in moves}
                self.side.append(side)
                self.roles.append(table.game.profile(moves[0]))
        self.every = range(len(self.side))
        self.honest = frozenset(choice for choice in self.every if not self.boldness(choice)[0])

    def _listed(self, side: int) -> list[Claim]:
        def allowed(mover: int, move: Facts) -> bool:
            return mover == side or set(self.table.game.profile(move)) == {VILLAGER}

        return [claim for claim in Opening(self.table, allowed).claims if claim.side == side]

    def of(self, side: int) -> list[int]:
        """One side's choices."""
        return [choice for choice in self.every if self.side[choice] == side]

    def boldness(self, choice: int) -> tuple[int, int]:
        """A choice's false roles, and those among them that look, whose graphs are the largest."""
        roles, night = self.roles[choice], self.table.game.rules.night
        return len(roles) - roles.count(VILLAGER), sum(night.get(role) == LOOKS for role in roles)

    def may_mirror(self, choices: Iterable[int]) -> bool:
        """Whether two players may be given like orders, or say like things of others."""
        rules = self.table.game.rules
        rivals = any(role in rules.night for choice in choices for role in self.roles[choice])
        return rivals or bool(rules.late) or any(rules.cards[role].in_pairs for role in rules.deck)

    def switched(self, support: Support, choice: int) -> Support:
        """The support with this choice in place of all others of its side."""
        return support.difference(self.of(self.side[choice])) | {choice}

    def uniform(self, support: Support) -> Floats:
        """The chance of each choice, if each side draws uniformly from the support."""
        played = np.isin(self.every, list(support))
        chances: Floats = played / np.bincount(self.side, played)[self.side]
        return chances

    def by_profile(self, support: Support) -> dict[Profile, list[Joint]]:
        """All that can be claimed while at most one side deviates."""
        found: dict[Profile, list[Joint]] = defaultdict(list)
        for joint in product(*map(self.of, self.liars)):
            if len(set(joint) - support) <= 1:
                roles = (role for choice in joint for role in self.roles[choice])
                found[tuple(sorted(roles))].append(joint)
        return found

    def opening(self, joints: list[Joint], support: Support) -> tuple[Opening, list[int]]:
        """The first stage of these claims, and each move's choice. Deviations come last."""
        used = set().union(*joints)

        def joint(outcome: Outcome) -> Joint:
            moves = (turn.move for turn in outcome.turns)
            return tuple(map(self._numbers.__getitem__, enumerate(moves, 1)))

        def select(found: list[Outcome]) -> list[Outcome]:
            kept = (outcome for outcome in found if joint(outcome) in joints)
            return sorted(kept, key=lambda outcome: not support.issuperset(joint(outcome)))

        opening = Opening(self.table, lambda *move: self._numbers[move] in used, select)
        return opening, [joint(claim.outcomes[0])[claim.side - 1] for claim in opening.claims]

    def in_words(self, choices: Support) -> str:
        """Who claims what."""
        return ", ".join(
            f"{self.table.game.players[self.side[choice]].title()} as {'+'.join(roles)}"
            for choice in sorted(choices)
            if (roles := self.roles[choice])
        )
