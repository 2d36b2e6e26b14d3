"""What the two sides remember: nodes, each with a strategy of its own, over the graph's states.

At first each state is one node, shared by every history that leads to it. A *clone* is a further
node for a state, reached by one branch only, and so it remembers its history.
"""

from typing import NamedTuple

import numpy as np

from werewolf_solver.mansion.public.graph import Flags, Floats, Graph, Indices, ranges


class Nodes(NamedTuple):
    """Nodes in order of play. Node i has the range `worlds[i] : worlds[i + 1]`, and so on."""

    state: Indices
    shared: Flags
    worlds: Indices
    actions: Indices
    branches: Indices
    slots: Indices
    child: Indices
    """The node that each branch leads to."""


class Strategies(NamedTuple):
    """A number for each action of the Village and each slot of the adversary, node by node."""

    plan: Floats
    reply: Floats

    def of(self, nodes: Nodes, chosen: Indices) -> "Strategies":
        """The numbers of the chosen nodes, one node after another."""
        actions, slots = positions(nodes.actions, chosen), positions(nodes.slots, chosen)
        return Strategies(self.plan[actions], self.reply[slots])


class Clone(NamedTuple):
    """A node to copy, and the branch to point at the copy. Clones are numbered after the nodes."""

    original: int
    parent: int
    branch: int


def one_per_state(graph: Graph) -> Nodes:
    """The nodes of strategies that see only the state."""
    states = np.arange(len(graph.state_worlds) - 1, dtype=np.uint32)
    slots = graph.infoset_slots[graph.state_infosets]
    ranged = (graph.state_worlds, graph.state_actions, graph.state_branches, slots)
    return Nodes(states, states > 0, *ranged, graph.branch_child)


def sizes(starts: Indices, chosen: Indices) -> Indices:
    """The lengths of the chosen ranges."""
    return starts[chosen + 1] - starts[chosen]


def positions(starts: Indices, chosen: Indices) -> Indices:
    """The indices in the chosen ranges, one range after another."""
    lengths = sizes(starts, chosen)
    shift = np.repeat(starts[chosen] - ranges(lengths)[:-1], lengths)
    return np.arange(len(shift), dtype=np.uint32) + shift


def with_clones(nodes: Nodes, clones: list[Clone]) -> tuple[Nodes, Indices]:
    """The nodes with these clones, and for each the old node that it is or copies."""
    originals, parents, branches = np.array(clones, np.uint32).reshape(-1, 3).T
    old = len(nodes.state)
    sources = np.concatenate([np.arange(old, dtype=np.uint32), originals])
    starts = ranges(sizes(nodes.branches, sources))
    child = nodes.child[positions(nodes.branches, sources)]
    child[starts[parents] + branches] = np.arange(old, len(sources))

    order = np.argsort(nodes.state[sources], kind="stable").astype(np.uint32)
    child = np.argsort(order).astype(np.uint32)[child[positions(starts, order)]]
    sources = sources[order]
    worlds, actions, branches, slots = (
        ranges(sizes(starts, sources))
        for starts in (nodes.worlds, nodes.actions, nodes.branches, nodes.slots)
    )
    shared = nodes.shared[sources] & (order < old)
    return Nodes(nodes.state[sources], shared, worlds, actions, branches, slots, child), sources
