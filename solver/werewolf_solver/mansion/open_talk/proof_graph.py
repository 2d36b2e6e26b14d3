"""The graph in whole numbers and plain lists, for work in fractions, and new nodes for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from werewolf_solver.engine.form import Indices
from werewolf_solver.engine.rational import Rational, rational
from werewolf_solver.mansion.graph.columns import Graph, ranges
from werewolf_solver.mansion.graph.nodes import Strategy, positions, rearranged, sizes

_LARGEST_DENOMINATOR = 1 << 25
"""Two fractions with no larger ones differ by more than a float's rounding."""


class Move(NamedTuple):
    """One choice of the adversary."""

    number: int
    entries: list[tuple[int, int, Rational]]
    """Each branch that it can lead along, with the world reached and the chance of that, given the
    move and an action with that branch. With none, the Village loses."""


class Stage(NamedTuple):
    """One state of the graph. Branches, moves and worlds are counted from its first."""

    actions: list[list[int]]
    """The branches of each action."""
    children: list[int]
    infosets: list[list[list[Move]]]
    """The adversary's information sets in each world."""


class Reader:
    """Reads each state's stage once, when it is first needed."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.stage = cache(self._read)

    def _read(self, state: int) -> Stage:
        graph = self.graph

        def span(starts: Indices) -> slice:
            return slice(int(starts[state]), int(starts[state + 1]))

        def parts(starts: Indices, owners: slice, *columns: Indices) -> list[list[list[int]]]:
            ends = starts[owners.start : owners.stop + 1].tolist()
            return [[column[a:b].tolist() for column in columns] for a, b in pairwise(ends)]

        branches, sets = span(graph.state_branches), span(graph.state_infosets)
        joints, worlds = span(graph.state_joints), span(graph.state_worlds)
        ends = (
            graph.infoset_moves[sets.start : sets.stop + 1] - graph.infoset_moves[sets.start]
        ).tolist()
        moves = [Move(number, []) for number in range(ends[-1])]
        made, shares = graph.joint_moves[joints, 0].tolist(), graph.joint_share[joints].tolist()
        entries = parts(graph.branch_entries, branches, graph.entry_joint, graph.entry_world)
        for branch, copies in enumerate(graph.branch_copies[branches].tolist()):
            for joint, world in zip(*entries[branch], strict=True):
                moves[made[joint]].entries.append((branch, world, copies * _exactly(shares[joint])))
        world_of = dict(zip(made, graph.joint_world[joints].tolist(), strict=True))
        infosets: list[list[list[Move]]] = [[] for _ in range(worlds.stop - worlds.start)]
        for first, end in pairwise(ends):
            for world in {world_of[move] for move in range(first, end) if move in world_of}:
                infosets[world].append(moves[first:end])
        links = parts(graph.action_links, span(graph.state_actions), graph.link_branch)
        return Stage([found for (found,) in links], graph.branch_child[branches].tolist(), infosets)


@cache
def _exactly(share: float) -> Rational:
    exact = Fraction(share).limit_denominator(_LARGEST_DENOMINATOR)
    if float(exact) != share:
        raise OverflowError("a chance has too long a denominator to be read from a float")
    return rational(exact)


class Graft(NamedTuple):
    """A copy of a node with chances of its own. Some of its branches lead to other grafts."""

    original: int
    children: Mapping[int, int]
    chances: Sequence[Fraction]


def grafted(base: Strategy, grafts: Sequence[Graft]) -> Strategy:
    """The strategy that begins at the first graft."""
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

    shared = np.concatenate([np.zeros(count, bool), old.shared])
    nodes, order = rearranged(base.atlas, old, sources, shared, child)
    chances = chances[positions(ranges(sizes(base.starts, sources)), order)]
    return replace(base, nodes=nodes, chances=chances)
