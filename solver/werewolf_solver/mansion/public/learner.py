"""Strategies on one graph: trained by CFR, measured by best responses, and given memory."""

import heapq
from typing import NamedTuple

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.mansion.bits.records import new_records
from werewolf_solver.mansion.public import search, sums, training
from werewolf_solver.mansion.public.graph import Floats, Graph, Indices, ranges
from werewolf_solver.mansion.public.nodes import (
    Clone,
    Nodes,
    Strategies,
    one_per_state,
    positions,
    sizes,
    with_clones,
)

_DISCOUNT_POWER = 2.3
_AVERAGE_POWER = 3
_TREMBLE = 1e-9
"""Added to every move in training, so that each node has a belief to train on."""
_NODE_FLOOR = 0.01
"""The adversary trains as if the plan reached each node at least this often."""
_ENTRIES_PER_SLICE = 20_000_000
_BELIEFS = 1 << 19
"""How many a search remembers. It may visit four times as many."""
_DEEPEST = 48
_LEAST_SHARE_OF_GAP = 1e-6
_OFF_PATH_WEIGHT = 0.01
"""Histories that the plan reaches get memory first: most profiles need only a lower bound."""


class _Lead(NamedTuple):
    """A history in which a best response wins more than the plan secures."""

    priority: float
    serial: int
    place: Clone
    reach: float
    """Its chance under the plan."""
    excess: float
    """What a best response that goes there wins above the lower bound."""
    belief: Floats


class Learner:
    """The state of CFR on one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._settle(one_per_state(graph))
        self._age = 0
        self._regrets = self._zeros()
        self._now = self.normalised(Strategies(self._zeros().plan, graph.slot_habit.astype(float)))
        ranged = (self.nodes.worlds, self.nodes.actions, self.nodes.branches, self.nodes.slots)
        self._widest = [int(np.diff(starts).max()) for starts in ranged]
        self._work = np.zeros((2, max(self._widest)))

    def _settle(self, nodes: Nodes) -> None:
        """Take these nodes, and start the average afresh."""
        graph, self.nodes = self.graph, nodes
        infosets = positions(graph.state_infosets, nodes.state)
        self._infoset_slots = ranges(sizes(graph.infoset_slots, infosets))
        state_entries = graph.branch_entries[graph.state_branches]
        self.entries = int(sizes(state_entries, nodes.state).sum())
        self.clones = len(nodes.state) - len(graph.state_worlds) + 1
        self._totals, self._averaged = self._zeros(), 0

    def _zeros(self) -> Strategies:
        return Strategies(np.zeros(self.nodes.actions[-1]), np.zeros(self.nodes.slots[-1]))

    def normalised(self, weights: Strategies, floor: float = 0.0) -> Strategies:
        """Weights as probabilities, without those under `floor` times the largest beside them."""
        return Strategies(
            _normalised(weights.plan, self.nodes.actions, floor),
            _normalised(weights.reply, self._infoset_slots, floor),
        )

    def train(self, iterations: int, control: Control) -> None:
        """Iterate, in slices short enough to notice a stop."""
        lists = training.flatten(self.graph, self.nodes)
        strategies = self._now, self._regrets, self._totals
        while iterations and not control.stopped:
            steps = np.arange(
                1.0, min(iterations, 1 + _ENTRIES_PER_SLICE // (1 + self.entries)) + 1
            )
            ages = (self._age + steps) ** _DISCOUNT_POWER
            schedule = np.stack([ages / (ages + 1), (self._averaged + steps) ** _AVERAGE_POWER], 1)
            worlds = int(self.nodes.worlds[-1])
            training.train(lists, worlds, *strategies, schedule, _TREMBLE, _NODE_FLOOR)
            self._age += len(steps)
            self._averaged += len(steps)
            iterations -= len(steps)

    def average(self, floor: float) -> Strategies:
        """The average strategies since the nodes last changed, without their faintest moves."""
        recent = (total + 1e-100 * now for total, now in zip(self._totals, self._now, strict=True))
        return self.normalised(Strategies(*recent), floor)

    def secured(self, plan: Floats) -> Floats:
        """What a plan wins against a best response, by world. The first is the lower bound."""
        return sums.secured(self.graph, self.nodes, plan, self._work)

    def respond(self, reply: Floats, secured: Floats) -> tuple[float, search.Search]:
        """The upper bound from the adversary's strategy, and the search that found it."""
        worlds, actions, branches, slots = self._widest
        told = search.told_values(self.graph, self.nodes, reply, self._work)
        capacity = min(_BELIEFS, 1 << (4 * self.entries + 1).bit_length())
        searched = search.Search(
            reply=reply,
            told=told,
            secured=secured,
            memory=new_records(capacity, 16 * capacity),
            remembered=np.empty(capacity),
            allowance=np.array([4 * _BELIEFS]),
            node=np.zeros(_DEEPEST, np.int64),
            branch=np.zeros(_DEEPEST, np.int64),
            keys=np.zeros((_DEEPEST, worlds + 1), np.int64),
            beliefs=np.zeros((_DEEPEST, worlds)),
            flows=np.zeros((_DEEPEST, slots)),
            upper=np.zeros((_DEEPEST, branches)),
            lower=np.zeros((_DEEPEST, branches)),
            actions=np.zeros(actions),
        )
        searched.beliefs[0, 0] = 1.0
        return search.best_response(self.graph, self.nodes, searched, 0), searched

    def worth_cloning(
        self, searched: search.Search, plan: Floats, gap: float, most: int, control: Control
    ) -> list[Clone]:
        """The histories without a node of their own that account for most of the gap."""
        graph, nodes = self.graph, self.nodes
        clones: list[Clone] = []
        leads, serial = [_Lead(-gap, 0, Clone(0, 0, 0), 1.0, gap, np.ones(1))], 0
        while leads and len(clones) < most and not control.stopped:
            lead = heapq.heappop(leads)
            node = number = lead.place.original
            if nodes.shared[node]:
                number = len(nodes.state) + len(clones)
                clones.append(lead.place)
            gaps, costs, beliefs = search.appraise(graph, nodes, searched, plan, node, lead.belief)
            reaches = np.empty(len(gaps))
            sums.weigh_branches(graph, int(nodes.state[node]), plan[nodes.actions[node] :], reaches)
            reaches *= lead.reach
            excesses = np.minimum(np.maximum(lead.excess - costs, 0.0), gaps)
            scores = reaches * gaps + _OFF_PATH_WEIGHT * excesses
            for at in np.flatnonzero(scores > gap * _LEAST_SHARE_OF_GAP).tolist():
                serial += 1
                place = Clone(int(nodes.child[nodes.branches[node] + at]), number, at)
                belief = beliefs[at].copy()
                heapq.heappush(
                    leads, _Lead(-scores[at], serial, place, reaches[at], excesses[at], belief)
                )
        return clones

    def clone(self, clones: list[Clone]) -> None:
        """Give histories nodes of their own, which start from what the shared ones have learnt."""
        old = self.nodes
        nodes, sources = with_clones(old, clones)
        self._now, self._regrets = self._now.of(old, sources), self._regrets.of(old, sources)
        self._settle(nodes)


def _normalised(weights: Floats, starts: Indices, floor: float) -> Floats:
    lengths = np.diff(starts)
    starts, lengths = starts[:-1][lengths > 0], lengths[lengths > 0]
    largest = np.repeat(np.maximum.reduceat(weights, starts), lengths)
    kept = np.where(largest > 0, np.where(weights >= floor * largest, weights, 0.0), 1.0)
    probabilities: Floats = kept / np.repeat(np.add.reduceat(kept, starts), lengths)
    return probabilities
