"""One side's best deviation in a graph, and the histories that it shows to be worth remembering."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.mansion.graph.records import sized_for
from werewolf_solver.mansion.sides import respond
from werewolf_solver.mansion.sides.graph import Graph
from werewolf_solver.mansion.sides.layout import MOST_PER_NODE, Floats
from werewolf_solver.mansion.sides.rules import VILLAGE

_FIRST_MEMO, _LARGEST_MEMO = 2**16, 2**22
_WORDS_PER_BELIEF = 8


@dataclass
class Visit:
    """A node as the deviator comes to it.

    `slack` is what the deviation would still gain after the worse moves on the way here.
    """

    node: int
    belief: Floats
    slack: float = 0.0
    score: float = 0.0


class _Lead(NamedTuple):
    """An edge to follow, the deviator's move before it, and how much there is to gain below."""

    score: float
    slack: float
    edge: int
    move: int
    visit: Visit


class Deviation:
    """Best responses of one side to fixed strategies, with a memo that they share."""

    def __init__(self, graph: Graph, side: int, payoffs: Floats) -> None:
        self._graph, self._side = graph, side
        nodes = graph.nodes
        entries = graph.entries_of(np.arange(len(nodes)))
        levels = len(np.unique(nodes["level"])) + 1
        # Untouched pages take no memory, so the stacks are sized for the worst case.
        frames, arcs = (
            levels * (MOST_PER_NODE + 1),
            np.zeros(int(nodes["level"].max()) + 1, np.int64),
        )
        np.maximum.at(arcs, nodes["level"], entries)
        self._search = respond.Search(
            side=side,
            payoffs=payoffs,
            strategy=np.empty(0),
            values=np.empty((0, 0)),
            memo=sized_for(_FIRST_MEMO, _FIRST_MEMO * _WORDS_PER_BELIEF),
            known=np.empty(_FIRST_MEMO),
            status=np.zeros(2, np.int64),
            beliefs=np.empty(frames),
            keys=np.empty(frames, np.int64),
            bounds=np.empty(frames),
            heads=np.empty(frames, np.int64),
            arcs=np.empty(int(arcs.sum()), respond.ARC),
        )

    def use(self, strategy: Floats, values: Floats) -> None:
        """Name the arrays of the strategy and its values. They move when the graph grows."""
        self._search = self._search._replace(strategy=strategy, values=values)

    def value(self, visit: Visit, control: Control, margin: float = 0.0) -> float:
        """An upper bound on the side's payoff from here. It is the best payoff, given time."""
        while True:
            search = self._search
            search.beliefs[: len(visit.belief)] = visit.belief
            search.status[0] = 0
            value = respond.best_value(self._graph.arrays, search, visit.node, 0, 0, margin)
            size = 4 * len(search.known)
            if not search.status[0] or size > _LARGEST_MEMO or control.stopped:
                return value
            memo = sized_for(size, size * _WORDS_PER_BELIEF)
            self._search = search._replace(memo=memo, known=np.empty(size))

    def follow(
        self,
        starts: Iterable[Visit],
        least: float,
        width: int,
        remember: Callable[[int, int], tuple[Floats, Floats]],
        control: Control,
    ) -> int:
        """Walk down the profitable deviations, and have their edges remembered. Returns how many.

        At each level, at most `width` new edges are taken, of those with `least` or more to gain.
        `remember` takes a node and an edge, and returns the strategy and values with the copies.
        """
        waiting: dict[int, dict[tuple[int, bytes], Visit]] = defaultdict(dict)
        for visit in starts:
            self._queue(waiting, visit)
        added = 0
        while waiting and not control.stopped:
            visits = sorted(waiting.pop(min(waiting)).values(), key=lambda visit: -visit.score)
            leads = [
                lead for visit in visits[: 4 * width] for lead in self._leads(visit, least, control)
            ]
            most = added + width
            for lead in sorted(leads, key=lambda lead: -lead.score)[: 16 * width]:
                if not self._graph.nodes[self._child(lead.edge)]["has_history"]:
                    if added == most or not self._graph.can_remember(lead.edge):
                        continue
                    self.use(*remember(lead.visit.node, lead.edge))
                    added += 1
                self._queue(waiting, self._after(lead))
        return added

    def _child(self, edge: int) -> int:
        return int(self._graph.arrays.edges["child"][edge])

    def _queue(self, waiting: dict[int, dict[tuple[int, bytes], Visit]], visit: Visit) -> None:
        shape = (visit.belief / visit.belief.max()).round(9).tobytes()
        level = int(self._graph.nodes["level"][visit.node])
        known = waiting[level].setdefault((visit.node, shape), visit)
        if known is not visit:
            known.slack, known.score = max(known.slack, visit.slack), max(known.score, visit.score)

    def _leads(self, visit: Visit, least: float, control: Control) -> Iterator[_Lead]:
        """The arcs of a visit with enough to gain, one for each orbit of edges."""
        self.value(visit, control, visit.slack)
        arrays, search = self._graph.arrays, self._search
        node = arrays.nodes[visit.node]
        low, high = node["sides"][self._side : self._side + 2].tolist()
        moves = arrays.moves[node["move"] + low : node["move"] + high]
        opens = np.ones(len(moves), bool)
        opens[1:] = (np.diff(moves["view"]) != 0) | (np.diff(moves["sent"]) != 0)
        bounds = search.bounds[low:high]
        losses = np.maximum.reduceat(bounds, np.flatnonzero(opens))[opens.cumsum() - 1] - bounds

        arcs = search.arcs[: search.status[1]]
        orbits = arrays.edges["tie"][arcs["edge"]]
        if self._side == VILLAGE:  # Its symmetric moves are alternatives, so their gains don't add.
            arcs = arcs[moves["tie"][arcs["move"]] == arcs["move"]]
            orbits = arrays.edges["tie"][arcs["edge"]]
        slacks = visit.slack - losses[arcs["move"] - low]
        gains = np.where(slacks > least, arcs["value"] - arcs["now"], 0.0)
        totals = np.bincount(orbits, gains)[orbits]
        scores = np.minimum(totals, slacks)
        seen = set()
        for at in np.argsort(-gains, kind="stable").tolist():
            if scores[at] >= least and gains[at] > 0 and orbits[at] not in seen:
                seen.add(orbits[at])
                edge, move = arcs[at].item()[:2]
                # The arc stands for its whole orbit, so it carries the orbit's weight.
                heavier = Visit(visit.node, visit.belief * (totals[at] / gains[at]))
                yield _Lead(scores[at], slacks[at], edge, move, heavier)

    def _after(self, lead: _Lead) -> Visit:
        child, visit = self._child(lead.edge), lead.visit
        belief = np.empty(self._graph.nodes["slots"][child])
        arrays = self._graph.arrays
        respond.push(arrays, self._search, visit.node, lead.edge, lead.move, visit.belief, belief)
        return Visit(child, belief, lead.slack, lead.score)
