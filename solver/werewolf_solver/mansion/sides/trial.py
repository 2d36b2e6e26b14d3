"""A try at an equilibrium in which the liars keep to some of their choices of claims.

The profiles that those choices give are *on the path*, and `path` solves them together. Every other
profile that one side can bring about is solved by `answers`, until that side is deterred. This
module keeps the books, and every bound comes from `Trial.standing`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.mansion.sides.effort import Effort
from werewolf_solver.mansion.sides.layout import Floats
from werewolf_solver.mansion.sides.opening import Pair, Profile
from werewolf_solver.mansion.sides.rules import FOX, FREE, VILLAGE, WEREWOLVES
from werewolf_solver.mansion.sides.subgame import Subgame, Worth

LIARS: Final = (WEREWOLVES, FOX)
FORGETFUL_ITERATIONS: Final = 35
"""How long a new subgame learns before its nodes without a history are frozen."""
CLAIM_TREMBLE: Final = 1e-5


class Support(NamedTuple):
    """The choices of claims that the Werewolves and the Fox may use."""

    werewolves: frozenset[int]
    fox: frozenset[int]

    def of(self, side: int) -> frozenset[int]:
        """One side's choices. The Village has just one."""
        return (frozenset({0}), *self)[side]

    def changed(self, side: int, choices: set[int]) -> "Support":
        """The support with other choices for one of the liars."""
        if side == WEREWOLVES:
            return Support(frozenset(choices), self.fox)
        return Support(self.werewolves, frozenset(choices))


class Standing(NamedTuple):
    """A trial as it stands, with true bounds. `mixes` and `gains` are by side, then by choice."""

    subgames: dict[Profile, Subgame]
    mixes: list[Floats]
    rates: Floats
    gains: list[Floats]
    threats: bool

    @property
    def largest_gain(self) -> float:
        """What the tolerance is compared with."""
        return max(float(gains.max()) for gains in self.gains)


@dataclass
class Branch:
    """One profile, with its pairs of choices. Clear `worths` when its game or the mixes change."""

    pairs: list[Pair] = field(default_factory=list)
    on_path: bool = False
    game: Subgame | None = None
    worths: dict[int, Worth] = field(default_factory=dict)
    threatens: bool = False


class Trial:
    """The subgames of one support. `offer` is called with every standing that is worked out.

    Raises GraphTooLargeError if a graph on the path takes more than `limit` bytes.
    """

    def __init__(
        self, effort: Effort, support: Support, limit: int, offer: Callable[[Standing], None]
    ) -> None:
        self.effort, self.support, self._offer = effort, support, offer
        claims = effort.claims
        self.mixes = [
            np.isin(range(choices), list(support.of(side))) / len(support.of(side))
            for side, choices in enumerate((1, len(claims.werewolves), len(claims.fox)))
        ]
        self.branches: dict[Profile, Branch] = {}
        for pair in product(range(len(claims.werewolves)), range(len(claims.fox))):
            if keeping := (pair[0] in support.werewolves) + (pair[1] in support.fox):
                branch = self.branches.setdefault(claims.profile(pair), Branch())
                branch.pairs.append(pair)
                branch.on_path |= keeping == len(LIARS)
        self.path = [branch for branch in self.branches.values() if branch.on_path]
        for branch in self.path:
            branch.game = effort.build(branch.pairs, FREE, limit)
        self.games = [branch.game for branch in self.path if branch.game]

    def standing(self) -> Standing:
        """The rates, and by how much each side's best deviation could beat its rate."""
        rates = self.rates()
        gains = [
            np.sum([self.worth(branch, side).best for branch in self.branches.values()], axis=0)
            - rates[side]
            for side in range(3)
        ]
        games = {profile: branch.game for profile, branch in self.branches.items() if branch.game}
        threats = any(branch.threatens for branch in self.branches.values())
        standing = Standing(games, list(self.mixes), rates, gains, threats)
        self._offer(standing)
        return standing

    def rates(self) -> Floats:
        """Each side's chance to win."""
        return sum((game.rates(self.weights(VILLAGE)) for game in self.games), np.zeros(3))

    def weights(self, side: int) -> Floats:
        """The chance of each pair of choices, but for the side's own."""
        werewolves, fox = (
            np.ones_like(self.mixes[liar]) if liar == side else self.mixes[liar] for liar in LIARS
        )
        return np.outer(werewolves, fox)

    def worth(self, branch: Branch, side: int) -> Worth:
        """A side's wins in one profile. One without strategies counts as won by the deviator."""
        if side not in branch.worths:
            weights = self.weights(side)
            if branch.game and (branch.on_path or side != VILLAGE):
                branch.worths[side] = branch.game.worth(side, weights, self.effort.control)
                if not branch.on_path:
                    branch.game.rest()
            else:
                chances = np.zeros_like(self.mixes[side])
                for pair in branch.pairs:
                    chances[(0, *pair)[side]] += weights[pair]
                branch.worths[side] = Worth(chances, chances)
        return branch.worths[side]
