"""What a side wins if it is shown the node at each stop, by backward induction.

Only the night's draw stays hidden: its first move after dusk is made on what it really sees.
"""

import numpy as np

from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver.verify.mansion.columns import by_seat, distinct, firsts, ranked, taken, totals
from werewolf_solver.verify.mansion.graph import BATCH, Graph
from werewolf_solver.verify.mansion.positions import CHOICE, PAUSE
from werewolf_solver.verify.mansion.records import Array, Rows, grown


class Ceilings:
    """For each node that can be reached from those that were `covered`."""

    def __init__(self, graph: Graph, game: Mansion, side: int) -> None:
        self._graph, wins = graph, [game.wins(side, winner) for winner in range(graph.ends)]
        self.values = np.array([graph.one * won for won in wins], graph.chances)
        self.settled = np.ones(len(wins), bool)
        """Whether the side wins just as much whatever it does."""
        self._done = self.settled.copy()

    def cover(self, nodes: Array) -> Array:
        """The ceilings of some nodes."""
        self.values, self.settled, self._done = (
            grown(column, len(self._graph)) for column in (self.values, self.settled, self._done)
        )
        new = distinct(nodes[~self._done[nodes]])
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            if len(batch := batch[~self._done[batch]]):
                self._induce(batch)
        return self.values[nodes]

    def _induce(self, nodes: Array) -> None:
        graph = self._graph
        owners, (chance, view, order, target) = graph.edges_of(nodes)
        worth, starts, stop = chance * self.cover(target), firsts(owners), graph.stop[nodes]
        settled = np.logical_and.reduceat(self.settled[target], starts)
        dusk = (stop == PAUSE) & (graph.phase[nodes] == Phase.ORDER)
        guessing = dusk[owners] & (graph.stop[target] == CHOICE) & ~self.settled[target]
        values = np.add.reduceat(np.where(guessing, 0, worth), starts)
        if (choosing := stop == CHOICE).any():
            most = np.maximum.reduceat(worth, starts)
            settled &= ~choosing | (np.minimum.reduceat(worth, starts) == most)
            values = np.where(choosing, most, values)
        if guessing.any():
            edges = taken([owners, chance, view, order, target], np.flatnonzero(guessing))
            np.add.at(values, *self._guessed(*edges))
        self.values[nodes], self.settled[nodes] = values, settled | (values == 0)
        self._done[nodes] = True

    def _guessed(
        self, source: Array, chance: Array, view: Array, order: Array, target: Array
    ) -> tuple[Array, Array]:
        """For the edges with each source and view: that source, and the best move's worth."""
        graph, seats = self._graph, self._graph.seats
        alike = Rows(3, 0, seats).number(source, view, graph.phase[target])
        owners, (_, move, _, chosen) = graph.edges.get(target)
        pairs = Rows(2, 0, seats)
        same = pairs.number(move, order[owners])
        move, order = pairs[np.arange(len(pairs))]
        pattern, parts = graph.views[move]
        move = Rows(1, 1, seats).number(pattern, by_seat(parts, ranked(*graph.orders[order])[0]))
        options = Rows(2, 0, seats).number(alike[owners], move[same])
        best = np.zeros(alike.max() + 1, graph.chances)
        worth = totals(options, chance[owners] * self.values[chosen])
        np.maximum.at(best, alike[owners[firsts(options)]], worth)
        return source[firsts(alike)], best
