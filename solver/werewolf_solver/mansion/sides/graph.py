"""A graph of public states that grows, within a limit on its size."""

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.mansion.bits.worlds import SEATS
from werewolf_solver.mansion.graph.records import Ints, new_records
from werewolf_solver.mansion.sides import link
from werewolf_solver.mansion.sides.layout import (
    EDGE,
    ENTRY,
    HEADER,
    MOST_PER_NODE,
    MOVE,
    NODE,
    NODES,
    Arrays,
    Rows,
)
from werewolf_solver.mansion.sides.rules import DAY, WEREWOLVES, Rules, State, state_of

_ENTRIES_BETWEEN_POLLS = 500_000
_BYTES = np.array([NODE.itemsize + 24, 100, MOVE.itemsize + 56, EDGE.itemsize, ENTRY.itemsize])
"""What a node, slot, move, edge and entry cost, with the numbers that are learnt for them."""


class GraphTooLargeError(Exception):
    """A graph passed its limit, or time ran out while it was built."""


def with_length(array: Rows, length: int) -> Rows:
    """This array, or a longer copy. The new part is not touched, so it takes no memory yet."""
    if length <= len(array):
        return array
    longer = np.zeros((max(length, 3 * len(array) // 2), *array.shape[1:]), array.dtype)
    longer[: len(array)].view(np.uint8)[...] = array.view(np.uint8)
    return longer


class Graph:
    """Every public state that can follow some openings, up to seating."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.keys = new_records(64, 1024)
        kinds = (NODE, np.uint16, MOVE, EDGE, ENTRY)
        nodes, slot_ties, moves, edges, entries = (np.zeros(256, kind) for kind in kinds)
        self.arrays = Arrays(nodes, slot_ties, moves, edges, entries, np.zeros(5, np.int64))

    @property
    def nodes(self) -> Rows:
        """The nodes that are laid out."""
        return self.arrays.nodes[: self.arrays.used[NODES]]

    @property
    def size(self) -> int:
        """Bytes in use."""
        return int(self.arrays.used @ _BYTES)

    def state(self, node: int) -> State:
        """A node's public part."""
        header, claims, links = self.keys.data[self.keys.starts[node] :][:3].tolist()
        return state_of(header & 3, header >> 2, claims, links)

    def worlds(self, node: int) -> Ints:
        """A node's worlds."""
        return self.keys.data[self.keys.starts[node] + HEADER : self.keys.starts[node + 1]]

    def entries_of(self, nodes: Ints) -> Ints:
        """How many entries each of these nodes has."""
        first, edges = self.nodes["edge"][nodes], self.arrays.edges
        last = first + self.nodes["edges"][nodes] - 1
        return np.asarray(edges["end"][last] - edges["entry"][first], np.int64)

    def add_opening(self, seats: int, claims: int, names: int, worlds: Ints) -> tuple[int, int]:
        """The node of a first day, and each seat's number there."""
        self.keys, node, new_seats = link.add_node(
            self.keys, DAY, (1 << seats) - 1, claims, names, 1, np.sort(worlds)
        )
        return node, new_seats

    def complete(self, limit: float = np.inf, control: Control | None = None) -> None:
        """Lay out every node that can be reached. Raises GraphTooLargeError past `limit` bytes."""
        wanted = np.zeros(5, np.int64)
        while self.arrays.used[NODES] < self.keys.size[0]:
            self.keys, status = link.grow(
                self.keys, self.arrays, self.rules, _ENTRIES_BETWEEN_POLLS, wanted
            )
            stopped = control is not None and control.stopped
            if status == link.TOO_WIDE or wanted @ _BYTES > limit or stopped:
                raise GraphTooLargeError
            if status == link.NEEDS_ROOM:
                longer = map(with_length, self.arrays[:-1], wanted.tolist())
                nodes, slot_ties, moves, edges, entries = longer
                self.arrays = Arrays(nodes, slot_ties, moves, edges, entries, self.arrays.used)

    def can_remember(self, edge: int) -> bool:
        """Whether a copy of an edge's child is sure to fit in a node, with all its new views."""
        row = self.arrays.edges[edge]
        ways, child = self.arrays.entries[row["entry"] : row["end"]], self.nodes[row["child"]]
        if len(ways) * int(child["sides"][3]) <= MOST_PER_NODE:
            return True
        low, high = child["move"] + child["sides"][WEREWOLVES : WEREWOLVES + 2]
        packs = self.arrays.moves["view"][low:high] & SEATS
        added = len(np.unique(ways["werewolves"])) * np.bincount(packs).max()
        return bool(max(len(ways), child["sides"][3] + added) <= MOST_PER_NODE)

    def remember(self, node: int, edge: int) -> range:
        """Give an edge's child a copy that knows its history. Returns the new nodes."""
        first = int(self.keys.size[0])
        self.keys = link.remember(self.keys, self.arrays, self.rules, node, edge)
        self.complete()
        return range(first, int(self.keys.size[0]))

    def in_order(self, *, with_history: bool = False) -> Ints:
        """All nodes, or those with a history, parents first."""
        order = np.argsort(self.nodes["level"], kind="stable")
        return order[self.nodes["has_history"][order]] if with_history else order
