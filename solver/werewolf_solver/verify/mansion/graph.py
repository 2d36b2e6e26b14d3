"""The nodes as a graph, whose edges lead from stop to stop: a pause, a choice, or the end.

An edge has a chance, the responder's *view* of what happened, an *order* that gives the first of
each seat's twins at the target, and the target. The view of an edge from a choice is the move.
"""

from typing import Final

import numpy as np

from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import Mansion
from werewolf_solver.verify.mansion.columns import (
    Lists,
    by_rank,
    by_seat,
    distinct,
    firsts,
    joined,
    ranked,
    taken,
    totals,
    where,
)
from werewolf_solver.verify.mansion.events import NO_FACTS, seated
from werewolf_solver.verify.mansion.nodes import Nodes, Strategies
from werewolf_solver.verify.mansion.positions import CHOICE, PASSING
from werewolf_solver.verify.mansion.records import Array, Rows
from werewolf_solver.verify.mansion.work import Work

BATCH: Final = 1 << 13


class Graph(Nodes):
    """Edges are found when they are first asked for."""

    def __init__(self, game: Mansion, strategies: Strategies, work: Work) -> None:
        super().__init__(game, strategies, work)
        self.edges = Lists(work)
        self.orders = Rows(0, 1, self.seats)
        self.orders.number(np.zeros((1, self.seats), np.uint8))
        self._sequences = Rows(2, 2, self.seats)

    def edges_of(self, nodes: Array) -> tuple[Array, list[Array]]:
        """The edges of some nodes, as `Lists.get` gives them."""
        self.edges.reserve(len(self))
        new = distinct(nodes[self.edges.count[nodes] == 0])
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            batch = batch[self.edges.count[batch] == 0]
            choosing = self.stop[batch] == CHOICE
            if choosing.any():
                source, chance, view, twins, target = self.choices(batch[choosing])
                edges = [chance, view, self.orders.number(twins), target]
                self.edges.put(batch[choosing], np.bincount(source), edges)
            if not choosing.all():
                source, *edges = self._merged(*self._extended(*self.steps(batch[~choosing])[:5]))
                self.edges.put(batch[~choosing], np.bincount(source), edges)
        return self.edges.get(nodes)

    def moves_along(self, node: int, edge: int) -> list[Facts | None]:
        """The likeliest moves behind an edge of a node that is no choice. None is a forfeit."""
        source, *steps, patterns, parts = self.steps(np.array([node]))
        step, chance, *rest = self._extended(np.arange(len(source)), *steps)
        own = [column[edge] for column in self.edges.columns[1:]]
        rows = np.flatnonzero((np.column_stack(rest) == own).all(1))
        row = rows[chance[rows].argmax()]
        at = step[row]
        if patterns[at] < 0:
            return [None]
        move, twins, target = (
            self.events.facts(patterns[at], bytes(parts[at])),
            *taken(steps[2:], at),
        )
        if self.stop[target] != PASSING:
            return [move]
        later = self.moves_along(
            int(target), self.edges.first[target] + row - (step == at).argmax()
        )
        ranks = ranked(twins[None])[0][0].tolist()
        return [move, *[facts and seated(facts, ranks) for facts in later]]

    def _merged(self, source: Array, chance: Array, *rest: Array) -> list[Array]:
        """The edges in the order of their sources, and each once."""
        same = Rows(4, 0, self.seats).number(source, *rest)
        kept = firsts(same)
        order = np.argsort(source[kept], kind="stable")
        source, *others = taken([source, *rest], kept[order])
        return [source, totals(same, chance)[order], *others]

    def _extended(
        self, source: Array, chance: Array, view: Array, twins: Array, target: Array
    ) -> list[Array]:
        """The edges that begin with some steps."""
        order = np.zeros_like(view) if self.responder is None else self.orders.number(twins)
        steps, passing = [source, chance, view, order, target], self.stop[target] == PASSING
        if not passing.any():
            return steps
        return joined(where(steps, ~passing), self._continued(*where(steps, passing)))

    def _continued(
        self, source: Array, chance: Array, view: Array, order: Array, node: Array
    ) -> list[Array]:
        """Steps to nodes that are no stop, each joined to each edge from there."""
        owners, (share, then, next_order, target) = self.edges_of(node)
        source, chance, view, order = taken([source, chance, view, order], owners)
        if self.responder is None:
            return [source, chance * share, view, order, target]
        pairs = Rows(4, 0, self.seats)  # Far fewer of these occur than edges.
        same = pairs.number(view, order, then, next_order)
        view, order, then, next_order = pairs[np.arange(len(pairs))]
        ranks = ranked(*self.orders[order])[0]
        (first, its_parts), (second, parts) = self.views[view], self.views[then]
        parts = by_seat(parts, ranks)
        places, both = ranked(its_parts, parts)
        sequence = ~self._sequences.number(
            first, second, by_rank(its_parts, places), by_rank(parts, places)
        )
        pattern = np.where(first == NO_FACTS, second, np.where(second == NO_FACTS, first, sequence))
        view = self.views.number(pattern, both)[same]
        view[target < self.ends] = 0
        order = self.orders.number(by_seat(self.orders[next_order][0], ranks))[same]
        return [source, chance * share, view, order, target]
