"""The game after one claim profile is heard: its graph, what is learnt on it, and its bounds.

All nodes learn at first. Then those without a history are frozen, and the histories in which a
side could gain get nodes of their own. These form a game with all but perfect recall, which is
small and learns fast.
"""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.mansion.sides import learn, link, respond
from werewolf_solver.mansion.sides.deviation import Deviation, Visit
from werewolf_solver.mansion.sides.graph import Graph, with_length
from werewolf_solver.mansion.sides.layout import MOST_PER_NODE, MOVES, SLOTS, Floats
from werewolf_solver.mansion.sides.opening import Claims, Pair
from werewolf_solver.mansion.sides.rules import (
    DEAF,
    ENDS,
    FOX,
    VILLAGE,
    WEREWOLVES,
    own_part,
    rules_of,
)

_FORGETFUL = learn.Pace(tremble=0.02, focus=0.9, inertia=0.0, prunes=False, weight=0.0)
_REMEMBERING = learn.Pace(tremble=1e-4, focus=0.0, inertia=0.1, prunes=True, weight=0.0)
_LEAST_FORGETFUL = 0.05
_LEAST_REMEMBERING = 1e-3


class Worth(NamedTuple):
    """One side's payoff by its choice of claims (the Village has one): as played, and at best."""

    now: Floats
    best: Floats


class Subgame:
    """The strategies for some pairs of choices that share a profile.

    `weights` and `beliefs` are tables by the Werewolves' choice of claims and the Fox's.
    """

    def __init__(
        self,
        claims: Claims,
        pairs: Sequence[Pair],
        by_fox: Container[Pair],
        detail: int,
        limit: float,
        control: Control | None,
    ) -> None:
        self.claims, self.pairs, self.detail = claims, pairs, detail
        self.graph = Graph(rules_of(claims.config, detail))
        self.roots = claims.open(self.graph, pairs, by_fox)
        self.graph.complete(limit, control)
        self._choices = np.zeros_like(self.roots.fox), self.roots.werewolves, self.roots.fox
        self.payoffs = np.tile(np.eye(3), ENDS // 3)
        """Each side's payoff by end. Only the Village's changes, and only off the path."""
        self.leanings = np.zeros((3, 3))
        """By winner, what is added to the payoffs in learning, on the path and in no bound."""
        self._pace, self._least = _FORGETFUL, _LEAST_FORGETFUL
        self._order = self.graph.in_order()
        moves, slots = self.graph.arrays.used[[MOVES, SLOTS]]
        self.strategy = 1.0 / self.graph.arrays.moves["width"][:moves]
        """The strategy that the bounds are about."""
        self.kept = self.strategy.copy()
        """The strategy that was last put by with `keep`."""
        self._values = np.zeros((slots, 6))
        self._learner = learn.Learner(
            np.zeros((moves, 5)), np.zeros((slots, 5)), np.zeros((MOST_PER_NODE + 1, 3))
        )
        self._learner.moves[:, learn.PLAY] = self.strategy
        self._deviations: dict[int, Deviation] = {}
        widths, nodes = self.graph.arrays.moves["width"], self.graph.nodes
        fox_has_choice = (widths[nodes["move"] + nodes["sides"][:, 3] - 1] > 1).any()
        self.movers = (VILLAGE, WEREWOLVES, FOX) if fox_has_choice else (VILLAGE, WEREWOLVES)
        self._evaluate()

    @property
    def learning_entries(self) -> int:
        """The size of the part of the graph that learns."""
        return int(self.graph.entries_of(self._order).sum())

    def resent(self, spite: float) -> None:
        """Give the Village so much for a win by the liar that did not stray."""
        self.payoffs[VILLAGE, [FOX, 3 + WEREWOLVES]] = spite

    def scramble(self, random: np.random.Generator) -> None:
        """Go on from a random strategy in the nodes that learn."""
        weights = random.exponential(size=len(self.strategy)) ** 3
        self._settle(weights, 0.0)
        self._restart()

    def step(self, side: int, beliefs: Floats, own: Floats, share: float) -> None:
        """Let a side learn once, and add to its average with a `share`.

        A step without a share is a quick one, without trembles.

        `beliefs` weighs each pair of choices, and `own` the side's choices in the average.
        """
        slots, arrays = self._learner.slots, self.graph.arrays
        pace = self._pace._replace(tremble=0.0)
        if share:
            pace = self._pace._replace(prunes=False, weight=share)
        slots[self.roots.slots, learn.REACH] = self._root_chances(beliefs)
        slots[self.roots.slots, learn.OWN_REACH] = own[self._choices[side]]
        learn.spread(arrays, self._learner, self._order, side, pace)
        payoffs = self.payoffs[side] + np.tile(self.leanings[side], ENDS // 3)
        learn.improve(arrays, self._learner, self._order, side, payoffs, pace)

    def learnt_worth(self, side: int, weights: Floats) -> Floats:
        """What each of a side's choices was worth in its last step."""
        payoffs = self._learner.slots[self.roots.slots, learn.WORTH + side]
        return self._by_choice(side, weights, payoffs)

    def conclude(self) -> None:
        """Make the average of what was played the strategy, and start a new average."""
        average = self._learner.moves[:, learn.AVERAGE]
        self._settle(average.copy(), self._least)
        average[:] = 0.0
        self._evaluate()

    def freeze(self, tolerance: float) -> None:
        """From now on only the nodes with a history learn, finely enough for this tolerance."""
        self._least = min(tolerance, _LEAST_REMEMBERING)
        self._pace = _REMEMBERING._replace(tremble=self._least * 0.1)
        self._order = self.graph.in_order(with_history=True)
        self._learner.slots[:, learn.WORTH :] = self._values[:, :3] @ (np.eye(3) + self.leanings).T
        self._restart()

    def keep(self) -> None:
        """Put the strategy by. Later growth of the graph leaves it the same strategy."""
        self.kept = self.strategy.copy()

    def rates(self, weights: Floats) -> Floats:
        """Each side's chance to come to this subgame, on the path, and win it."""
        return self._root_chances(weights) @ self._values[self.roots.slots, :3]

    def worth(self, side: int, weights: Floats, control: Control) -> Worth:
        """What a side gets here from each choice, and an upper bound on what it could get."""
        now = self._by_choice(side, weights, self._values[self.roots.slots, side])
        best = np.zeros_like(now)
        for choice, visit in self._first_visits(side, weights):
            best[choice] += self._deviation(side).value(visit, control)
        return Worth(now, best)

    def remember(
        self, side: int, weights: Floats, slacks: Floats, least: float, width: int, control: Control
    ) -> int:
        """Add the histories in which a side gains; `slacks` is its gain by choice of claims."""
        if self.detail == DEAF:
            return 0
        starts = [
            Visit(visit.node, visit.belief, slacks[choice], visit.belief.sum())
            for choice, visit in self._first_visits(side, weights)
            if slacks[choice] > least
        ]
        added = self._deviation(side).follow(starts, least, width, self._copy, control)
        self._order = self.graph.in_order(with_history=True)
        self._deviations.pop(side)
        return added

    def rest(self) -> None:
        """Free the memos."""
        self._deviations.clear()

    def _copy(self, node: int, edge: int) -> tuple[Floats, Floats]:
        """Give an edge new nodes that play just as the forgetful ones did."""
        graph, learner = self.graph, self._learner
        new = graph.remember(node, edge)
        moves, slots = graph.arrays.used[[MOVES, SLOTS]].tolist()
        self.strategy, self.kept = with_length(self.strategy, moves), with_length(self.kept, moves)
        self._values = with_length(self._values, slots)
        self._learner = learner = learner._replace(
            moves=with_length(learner.moves, moves), slots=with_length(learner.slots, slots)
        )
        for index in new:
            old_slots, old_moves = link.counterparts(graph.keys, graph.arrays, index)
            first_slot, first_move = graph.nodes[index].item()[:2]
            for by_slot in (self._values, learner.slots):
                by_slot[first_slot : first_slot + len(old_slots)] = by_slot[old_slots]
            for by_move in (self.strategy, self.kept, learner.moves):
                by_move[first_move : first_move + len(old_moves)] = by_move[old_moves]
        return self.strategy, self._values

    def _restart(self) -> None:
        self._learner.moves[:, learn.PLAY] = self.strategy
        self._learner.moves[:, learn.REGRET] = 0.0

    def _settle(self, weights: Floats, least: float) -> None:
        learn.settle(self.graph.arrays, self._order, weights, least, self.strategy)

    def _evaluate(self) -> None:
        respond.evaluate(self.graph.arrays, self._order, self.strategy, self.payoffs, self._values)
        self.rest()

    def _deviation(self, side: int) -> Deviation:
        if side not in self._deviations:
            self._deviations[side] = Deviation(self.graph, side, self.payoffs[side])
        self._deviations[side].use(self.strategy, self._values)
        return self._deviations[side]

    def _root_chances(self, weights: Floats) -> Floats:
        return self.roots.chances * weights[self.roots.werewolves, self.roots.fox]

    def _by_choice(self, side: int, weights: Floats, payoffs: Floats) -> Floats:
        choices = (1, *weights.shape)[side]
        by_slot = self._root_chances(weights) * payoffs
        return np.bincount(self._choices[side], by_slot, choices).astype(float)

    def _first_visits(self, side: int, weights: Floats) -> list[tuple[int, Visit]]:
        """The side's information sets once the claims are heard, each with the choice it made."""
        visits: dict[tuple[int, int], tuple[int, Visit]] = {}
        columns = self.roots.nodes, self.roots.slots, self._choices[side]
        for node, slot, choice, chance in zip(
            *(column.tolist() for column in (*columns, self._root_chances(weights))), strict=True
        ):
            if chance > 0:
                first, slots = self.graph.nodes[["slot", "slots"]][node].item()
                key = node, own_part(side, self.graph.keys.data[slot])
                if key not in visits:
                    visits[key] = choice, Visit(node, np.zeros(slots))
                visits[key][1].belief[slot - first] = chance
        return list(visits.values())
