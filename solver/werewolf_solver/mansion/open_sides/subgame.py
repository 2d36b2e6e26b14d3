"""The game after some claims: its graph, what is learnt on it, and what it is worth to each side.

All nodes train at first. Then the shared ones are frozen, and the histories in which a side could
gain get nodes of their own. Those are few, and train fast.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import Judge, Learner, Response, wins
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies, Strategy
from werewolf_solver.mansion.graph.symmetry import SymmetricLearner
from werewolf_solver.mansion.open_sides import effort as costs
from werewolf_solver.mansion.open_sides.claims import Claims, Joint, Support
from werewolf_solver.mansion.open_sides.effort import Effort, Rounds

_SHARED_ITERATIONS = 32
_FAINT_SHARED, _FAINT = 0.05, 1e-3
"""Moves this much less likely than the likeliest are noise, and would only slow the search."""


class Play(NamedTuple):
    """Every side's strategy in a subgame, but for the chances of its claims."""

    atlas: Atlas
    nodes: Nodes
    choices: list[int]
    """The choice of claims that each move of the first stage is."""
    strategies: Strategies

    def under(self, mix: Floats) -> Strategies:
        """The strategies, with these chances for the choices."""
        plan, reply = self.strategies
        return Strategies(plan, np.concatenate([mix[self.choices], reply[len(self.choices) :]]))

    def of(self, side: int, mix: Floats) -> Strategy:
        """One side's strategy, for its table."""
        every = self.under(mix)
        own = every.plan if side == VILLAGE else every.reply
        return Strategy(self.atlas, self.nodes, side, own, every)


class Worth(NamedTuple):
    """A side's payoff as played and, as an upper bound, at best. A liar's are by choice."""

    now: Floats
    best: Floats


class Subgame:
    """The strategies after some joint choices. A `mix` has a weight for each choice."""

    def __init__(self, atlas: Atlas, choices: list[int], claims: Claims, effort: Effort) -> None:
        self._choices, self._claims, self._effort = choices, claims, effort
        self.payoffs = wins(claims.table.game)
        """What the sides are measured by. They may be trained for others."""
        symmetric = claims.may_mirror(choices) or atlas.breadth != EVERY_ACTION
        self.learner = (SymmetricLearner if symmetric else Learner)(atlas, self.payoffs)
        """Narrow graphs only answer deviations, and do so sooner with symmetric strategies."""
        self._floor = _FAINT_SHARED
        self._responses: dict[int, tuple[Response, float]] = {}
        self.conclude()

    @staticmethod
    def built(
        claims: Claims,
        joints: list[Joint],
        support: Support,
        breadth: int,
        effort: Effort,
        most: int = costs.MOST_ENTRIES,
        control: Control | None = None,
    ) -> "Subgame | None":
        """The subgame, or None if it has more than `most` entries or the run is stopped."""
        opening, choices = claims.opening(joints, support)
        atlas = effort.build(opening, breadth, most, control)
        return None if atlas is None else Subgame(atlas, choices, claims, effort)

    def untrained(self) -> "Subgame":
        """The same game, with nothing learnt."""
        return Subgame(self.play.atlas, self._choices, self._claims, self._effort)

    def train(self, iterations: int) -> None:
        """Iterate, and make the average of what was played the strategies."""
        effort = self._effort
        entries = self.learner.train(iterations, effort.control)
        effort.iterations += iterations
        effort.work += iterations * entries + costs.WORK_PER_ROUND
        self.conclude()

    def train_shared(self) -> None:
        """Train all nodes, for the last time."""
        self.train(_SHARED_ITERATIONS)
        self.learner.freeze(self._floor)
        self._floor = min(_FAINT, self._effort.tolerance)

    def conclude(self) -> None:
        """Take the learner's average as the strategies."""
        learner = self.learner
        self.play = Play(learner.atlas, learner.nodes, self._choices, learner.average(self._floor))
        self._judge = Judge(learner.atlas, learner.nodes, self.payoffs)
        self.rest()

    def rest(self) -> None:
        """Free what was kept from measuring."""
        self._responses.clear()

    def worth(self, side: int, mix: Floats) -> Worth:
        """What a side gets here against the others' claims, and what it could get."""
        judge, claims, control = self._judge, self._claims, self._effort.control
        self._effort.work += costs.WORK_PER_MEASURED_ENTRY * judge.entries
        own = np.equal(claims.side, side)
        play = self.play.under(np.where(own, 1.0, mix))
        floor = judge.expected(side, play)
        if side == VILLAGE:
            response = judge.respond(side, play, floor)
            worth = Worth(floor[:1].copy(), np.array([response.value]))
        else:
            found, response = judge.respond_by_claim(side, play, floor, control)
            worth = Worth(*found @ np.eye(len(own))[self._choices])
        self._responses[side] = response, float((worth.best - worth.now).max())
        return worth

    def remember(self, mixes: Mapping[int, Floats], rounds: Rounds) -> None:
        """Give nodes to the histories behind some sides' gains, each against a mix."""
        for side in mixes.keys() - self._responses.keys():
            self.worth(side, mixes[side])
        before = self.learner.clones
        self.learner.remember([self._responses[side] for side in mixes], rounds.clones)
        rounds.added(self.learner.clones - before)
        self.rest()
