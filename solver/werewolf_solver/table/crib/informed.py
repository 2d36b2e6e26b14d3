"""A graph on which the Village's cribs meet an adversary who can tell the world.

That adversary faces a Markov decision process, which is written out here as flat lists, without
the worlds that every plan loses. A pass over those is many times as quick as one over the graph.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats, Indices, indices
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph.columns import Flags, ranges
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import ADVERSARY
from werewolf_solver.mansion.graph.nodes import Nodes, positions, sizes
from werewolf_solver.mansion.graph.training import flatten

_ENTRIES_PER_WORK = 8


class _Lists(NamedTuple):
    """The adversary's information sets in order of play, their moves, and the moves' entries."""

    infoset_world: Indices
    infoset_moves: Indices
    move_entries: Indices
    entry_branch: Indices
    entry_world: Indices
    entry_chance: Floats

    def only(self, infosets: Flags, entries: Flags) -> "_Lists":
        """These information sets, with these of their entries."""
        widths, lengths = np.diff(self.infoset_moves), np.diff(self.move_entries)
        moves = np.repeat(infosets, widths)
        entries = entries & np.repeat(moves, lengths)
        counts = np.diff(ranges(indices(entries))[self.move_entries])[moves]
        kept = (self.entry_branch[entries], self.entry_world[entries], self.entry_chance[entries])
        return _Lists(self.infoset_world[infosets], ranges(widths[infosets]), ranges(counts), *kept)


class InformedArena:
    """An `Arena` for the Village, where the game is `informed`."""

    def __init__(self, atlas: Atlas, nodes: Nodes, numbers: Indices) -> None:
        graph, (whole, _) = atlas.graph, flatten(atlas.graph, nodes)
        left, joint, branch, reached = whole.entries.T
        move, chance = whole.joints[joint, ADVERSARY], whole.joint_share[joint]
        widths = sizes(graph.infoset_moves, positions(graph.state_infosets, nodes.state))
        world = np.zeros(len(widths), np.uint32)
        world[np.repeat(np.arange(len(widths)), widths)[move]] = left
        order, counts = np.argsort(move, kind="stable"), np.bincount(move, None, widths.sum())
        entries = (branch[order], reached[order], (chance * whole.branches[branch, 2])[order])
        self._lists = _Lists(world, ranges(widths), ranges(indices(counts)), *entries)
        action, linked = whole.links.T
        shape = len(whole.branches), int(numbers.max()) + 1
        self._links = csr_array((np.ones(len(action)), (linked, numbers[action])), shape)
        self._worlds, self._won = int(nodes.worlds[-1]), int(nodes.worlds[-2]) + VILLAGE
        self.work = 0
        self._drop_lost_worlds()

    def _drop_lost_worlds(self) -> None:
        self.secured(np.ones(self._links.shape[1]))
        lists, hopeful = self._lists, self._values[self._lists.entry_world] > 0
        chances = np.diff(ranges(indices(hopeful))[lists.move_entries])
        lists = lists.only(np.minimum.reduceat(chances, lists.infoset_moves[:-1]) > 0, hopeful)
        reach, gains = np.zeros(self._worlds), np.zeros_like(self._weights)
        _carry(lists, self._weights, self._values, np.ones_like(self._reply), reach, gains)
        lists = lists.only(reach[lists.infoset_world] > 0, np.ones(len(lists.entry_world), bool))
        worlds = np.unique(np.concatenate([[0, self._won], lists.infoset_world, lists.entry_world]))
        branches, entry_branch = np.unique(lists.entry_branch, return_inverse=True)
        self._lists = lists._replace(
            infoset_world=indices(np.searchsorted(worlds, lists.infoset_world)),
            entry_world=indices(np.searchsorted(worlds, lists.entry_world)),
            entry_branch=indices(entry_branch),
        )
        self._links, self._worlds = self._links[branches], len(worlds)
        self._won = int(np.searchsorted(worlds, self._won))

    def secured(self, chances: Floats, sharpness: int = 0) -> float:
        """What a crib wins against a best response; with a `sharpness`, against one who errs."""
        self._weights = self._links @ chances[: self._links.shape[1]]
        self._values, self._reply = np.zeros(self._worlds), np.empty(self._lists.infoset_moves[-1])
        self._values[self._won] = 1.0
        _induct(self._lists, self._weights, sharpness, self._values, self._reply)
        self.work += len(self._lists.entry_world) // _ENTRIES_PER_WORK
        return float(self._values[0])

    def slopes(self, chances: Floats) -> Floats:
        """The gradient of what was last `secured`, which must have been with these chances."""
        reach, gains = np.zeros(self._worlds), np.zeros_like(self._weights)
        _carry(self._lists, self._weights, self._values, self._reply, reach, gains)
        self.work += len(self._lists.entry_world) // _ENTRIES_PER_WORK
        return np.pad(gains @ self._links, (0, len(chances) - self._links.shape[1]))


@lean
def _induct(lists: _Lists, weights: Floats, sharpness: int, values: Floats, reply: Floats) -> None:
    """Backward induction. The reply becomes each move's weight in its information set's value.

    With a sharpness k, that value is the mean of power -2^k, and else the least.
    """
    for infoset in range(len(lists.infoset_world) - 1, -1, -1):
        first, end, least = lists.infoset_moves[infoset], lists.infoset_moves[infoset + 1], np.inf
        for move in range(first, end):
            worth = 0.0
            for at in range(lists.move_entries[move], lists.move_entries[move + 1]):
                chance = lists.entry_chance[at] * weights[lists.entry_branch[at]]
                worth += chance * values[lists.entry_world[at]]
            reply[move], least = worth, min(least, worth)
        total, scale = 0.0, 1.0
        if sharpness and least > 0.0 and end - first > 1:
            for move in range(first, end):
                power = ratio = least / reply[move]
                for _ in range(sharpness):
                    power *= power
                total, reply[move] = total + power, power * ratio
            scale = (end - first) / total
            for _ in range(sharpness):
                scale = np.sqrt(scale)
        else:
            for move in range(first, end):
                reply[move] = reply[move] == least
                total += reply[move]
        for move in range(first, end):
            reply[move] *= scale / total
        values[lists.infoset_world[infoset]] += least * scale


@lean
def _carry(
    lists: _Lists, weights: Floats, values: Floats, reply: Floats, reach: Floats, gains: Floats
) -> None:
    """Carry the chance of each world forward, and add up what each branch's weight is worth."""
    reach[0] = 1.0
    for infoset in range(len(lists.infoset_world)):
        for move in range(lists.infoset_moves[infoset], lists.infoset_moves[infoset + 1]):
            flow = reach[lists.infoset_world[infoset]] * reply[move]
            if flow > 1e-30:
                for at in range(lists.move_entries[move], lists.move_entries[move + 1]):
                    branch, after = lists.entry_branch[at], lists.entry_world[at]
                    gains[branch] += flow * lists.entry_chance[at] * values[after]
                    reach[after] += flow * lists.entry_chance[at] * weights[branch]
