"""What the sides remember: nodes, each with a strategy of its own, over the graph's states.

At first each state is one node, shared by every history that leads to it. A *clone* is a further
node for a state, reached by one branch only, and so it remembers its history.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.mansion.graph.columns import Flags, Graph, ranges
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.states import END


class Nodes(NamedTuple):
    """Nodes in order of play. Node i has the range `worlds[i] : worlds[i + 1]`, and so on."""

    state: Indices
    shared: Flags
    worlds: Indices
    actions: Indices
    branches: Indices
    moves: Indices
    child: Indices
    """The node that each branch leads to."""


class Strategies(NamedTuple):
    """A number for each action of the Village and each move of the other sides, node by node."""

    plan: Floats
    reply: Floats

    def of(self, nodes: Nodes, chosen: Indices) -> "Strategies":
        """The numbers of the chosen nodes, one node after another."""
        actions, moves = positions(nodes.actions, chosen), positions(nodes.moves, chosen)
        return Strategies(self.plan[actions], self.reply[moves])

    def put(self, nodes: Nodes, chosen: Indices, part: "Strategies") -> None:
        """Write back what `of` gave."""
        self.plan[positions(nodes.actions, chosen)] = part.plan
        self.reply[positions(nodes.moves, chosen)] = part.reply


@dataclass(frozen=True)
class Strategy:
    """One side's chances (floats or fractions), with the nodes that they belong to."""

    atlas: Atlas
    nodes: Nodes
    side: int
    chances: NDArray[Any]
    against: Strategies | None = None
    """Everyone's strategies, if the side need only be ready for one other to deviate from them."""

    @property
    def starts(self) -> Indices:
        """Where each node's chances lie."""
        return self.nodes.actions if self.side == VILLAGE else self.nodes.moves


def sizes(starts: Indices, chosen: Indices) -> Indices:
    """The lengths of the chosen ranges."""
    return starts[chosen + 1] - starts[chosen]


def positions(starts: Indices, chosen: Indices) -> Indices:
    """The indices in the chosen ranges, one range after another."""
    lengths = sizes(starts, chosen)
    shift = np.repeat(starts[chosen] - ranges(lengths)[:-1], lengths)
    return np.arange(len(shift), dtype=np.uint32) + shift


def by_state(graph: Graph) -> Nodes:
    """One node for each state, in the graph's order and not in that of play."""
    states = np.arange(len(graph.state_worlds) - 1, dtype=np.uint32)
    moves = graph.infoset_moves[graph.state_infosets]
    ranged = (graph.state_worlds, graph.state_actions, graph.state_branches, moves)
    return Nodes(states, np.ones(len(states), bool), *ranged, graph.branch_child)


def rearranged(
    atlas: Atlas, old: Nodes, sources: Indices, shared: Flags, child: Indices
) -> tuple[Nodes, Indices]:
    """Copies of some old nodes, with these children, in order of play; and that order."""
    order = np.argsort(atlas.places[old.state[sources]], kind="stable").astype(np.uint32)
    starts = ranges(sizes(old.branches, sources))
    child = np.argsort(order).astype(np.uint32)[child[positions(starts, order)]]
    sources = sources[order]
    worlds, actions, branches, moves = (
        ranges(sizes(ranged, sources))
        for ranged in (old.worlds, old.actions, old.branches, old.moves)
    )
    return Nodes(old.state[sources], shared[order], worlds, actions, branches, moves, child), order


def one_per_state(atlas: Atlas) -> Nodes:
    """The nodes of strategies that see only the state."""
    nodes = by_state(atlas.graph)
    return rearranged(atlas, nodes, nodes.state, atlas.places > 0, nodes.child)[0]


def cut_short(nodes: Nodes, chosen: Indices) -> tuple[Nodes, Indices]:
    """The chosen nodes, and then as ends of the game the others that they lead to; and those."""
    child = nodes.child[positions(nodes.branches, chosen)]
    ends = np.setdiff1d(child, chosen)
    kept, number = np.concatenate([chosen, ends]), np.empty(len(nodes.state), np.uint32)
    number[kept] = np.arange(len(kept))
    actions, branches, moves = (
        ranges(np.pad(sizes(ranged, chosen), (0, len(ends))))
        for ranged in (nodes.actions, nodes.branches, nodes.moves)
    )
    state = np.pad(nodes.state[chosen], (0, len(ends)), constant_values=END)
    worlds = ranges(sizes(nodes.worlds, kept))
    return Nodes(state, nodes.shared[kept], worlds, actions, branches, moves, number[child]), ends


def with_clones(atlas: Atlas, nodes: Nodes, clones: Ints) -> tuple[Nodes, Indices]:
    """The nodes with some clones, and for each the old node that it is or copies.

    A clone is a node to copy, and the parent and its branch to point at the copy. Clones are
    numbered after the nodes.
    """
    originals, parents, branches = clones.astype(np.uint32).T
    old = len(nodes.state)
    sources = np.concatenate([np.arange(old, dtype=np.uint32), originals])
    child = nodes.child[positions(nodes.branches, sources)]
    child[ranges(sizes(nodes.branches, sources))[parents] + branches] = np.arange(old, len(sources))
    shared = np.concatenate([nodes.shared, np.zeros(len(clones), bool)])
    nodes, order = rearranged(atlas, nodes, sources, shared, child)
    return nodes, sources[order]
