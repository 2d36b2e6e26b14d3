"""The arrays that hold a graph of public states.

A *node* is a state with its sorted worlds, the *slots*. Its *moves* are those of all three sides,
by information set. An *edge* is one move of the Village with one public outcome, and its *entries*
are the ways in which that comes about. Moves and slots are numbered within their node. Whatever
a symmetry of the node maps onto each other shares one `tie`: the least of their numbers.
"""

from collections.abc import Callable
from typing import Any, Final, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.mansion.graph.records import Ints

Floats = NDArray[np.float64]
Rows = NDArray[Any]

as_int: Final = cast(Callable[[int], int], np.int64)
"""Widens a narrow field or a constant, so that a kernel is not compiled again for its type."""

HEADER: Final = 4
"""A node's key is its stage and seats, claims, links and history (0 for none), then its worlds."""
MOST_PER_NODE: Final = 2**15 - 1

NODE: Final = np.dtype(
    [
        ("slot", "i8"),  # Where its worlds start, in the keys' data and in every array by slot.
        ("move", "i8"),
        ("edge", "i8"),
        ("slots", "i4"),
        ("edges", "i4"),
        ("sides", "i4", 4),  # Where each side's moves start, and where the last one's end.
        ("level", "i4"),  # Every edge leads to a higher level.
        ("has_history", "?"),
    ],
    align=True,
)
MOVE: Final = np.dtype(
    [
        ("view", "i8"),
        ("sent", "i8"),
        ("code", "i8"),
        ("tie", "u2"),
        ("width", "u2"),  # The size of its information set.
        ("witness", "u2"),  # A slot in which it can be made.
    ],
    align=True,
)
EDGE: Final = np.dtype(
    [
        ("seen", "i8"),
        ("new_seats", "i8"),
        ("entry", "u4"),
        ("end", "u4"),
        ("child", "i4"),  # -1 if the game is always over.
        ("tie", "u4"),
        ("copies", "u4"),  # How many edges have this one as their tie.
        ("plan", "u2"),
    ],
    align=True,
)
ENTRY: Final = np.dtype(
    [
        ("source", "u2"),
        ("werewolves", "u2"),
        ("fox", "u2"),
        ("target", "i2"),  # A slot of the child, or -1 minus the end.
    ],
    align=True,
)

NODES, SLOTS, MOVES, EDGES, ENTRIES = range(5)


class Arrays(NamedTuple):
    """The graph, in the order of NODES to ENTRIES, and how much of each array is used."""

    nodes: Rows
    slot_ties: NDArray[np.uint16]
    moves: Rows
    edges: Rows
    entries: Rows
    used: Ints
