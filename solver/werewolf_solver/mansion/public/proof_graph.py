"""The graph in whole numbers and plain lists, for work in fractions, and new nodes for it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from werewolf_solver.mansion.public.graph import Graph, Indices, ranges
from werewolf_solver.mansion.public.nodes import Nodes, positions, sizes
from werewolf_solver.mansion.public.wording import Strategy


class Slot(NamedTuple):
    """One choice of the adversary."""

    number: int
    ways: int
    """The inverse of its share."""
    entries: list[tuple[int, int]]
    """Each branch that it can lead along, with the world reached. With none, the Village loses."""


class Moves(NamedTuple):
    """One state of the graph. Branches, slots and worlds are counted from its first."""

    actions: list[list[int]]
    """The branches of each action."""
    children: list[int]
    copies: list[int]
    infosets: list[list[list[Slot]]]
    """The adversary's information sets in each world."""


class Reader:
    """Reads each state's moves once, when they are first needed."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.won = len(graph.state_worlds) - 2
        self.moves = cache(self._read)

    def _read(self, state: int) -> Moves:
        graph = self.graph

        def span(starts: Indices) -> slice:
            return slice(int(starts[state]), int(starts[state + 1]))

        def parts(starts: Indices, owners: slice, *columns: Indices) -> list[list[list[int]]]:
            ends = starts[owners.start : owners.stop + 1].tolist()
            return [[column[a:b].tolist() for column in columns] for a, b in pairwise(ends)]

        branches, sets = span(graph.state_branches), span(graph.state_infosets)
        ends = graph.infoset_slots[sets.start : sets.stop + 1].tolist()
        shares = graph.slot_share[ends[0] : ends[-1]].tolist()
        slots = [Slot(number, round(1 / share), []) for number, share in enumerate(shares)]
        entries = parts(graph.branch_entries, branches, graph.entry_slot, graph.entry_world)
        for branch, columns in enumerate(entries):
            for slot, world in zip(*columns, strict=True):
                slots[slot].entries.append((branch, world))
        worlds = span(graph.state_worlds)
        infosets: list[list[list[Slot]]] = [[] for _ in range(worlds.stop - worlds.start)]
        for world, (a, b) in zip(graph.infoset_world[sets].tolist(), pairwise(ends), strict=True):
            infosets[world].append(slots[a - ends[0] : b - ends[0]])
        links = parts(graph.action_links, span(graph.state_actions), graph.link_branch)
        children, copies = graph.branch_child[branches], graph.branch_copies[branches]
        return Moves([found for (found,) in links], children.tolist(), copies.tolist(), infosets)


class Graft(NamedTuple):
    """A copy of a node with chances of its own. Some of its branches lead to other grafts."""

    original: int
    children: Mapping[int, int]
    chances: Sequence[Fraction]


def grafted(base: Strategy, starts: Indices, grafts: Sequence[Graft]) -> Strategy:
    """The strategy that begins at the first graft. `starts` is where each node's chances lie."""
    old, count = base.nodes, len(grafts)
    originals = np.array([graft.original for graft in grafts], np.uint32)
    sources = np.concatenate([originals, np.arange(len(old.state), dtype=np.uint32)])
    branches = ranges(sizes(old.branches, sources))
    child = old.child[positions(old.branches, sources)] + np.uint32(count)
    for first, graft in zip(branches.tolist(), grafts, strict=False):
        for branch, number in graft.children.items():
            child[first + branch] = number
    own = np.array([chance for graft in grafts for chance in graft.chances], object)
    chances = np.concatenate([own, base.chances])

    order = np.argsort(old.state[sources], kind="stable").astype(np.uint32)
    child = np.argsort(order).astype(np.uint32)[child[positions(branches, order)]]
    chances = chances[positions(ranges(sizes(starts, sources)), order)]
    sources = sources[order]
    worlds, actions, branches, slots = (
        ranges(sizes(ranged, sources))
        for ranged in (old.worlds, old.actions, old.branches, old.slots)
    )
    shared = old.shared[sources] & (order >= count)
    nodes = Nodes(old.state[sources], shared, worlds, actions, branches, slots, child)
    return Strategy(base.atlas, nodes, chances)
