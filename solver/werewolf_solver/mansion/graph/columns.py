"""The graph of public states that can follow an opening, as flat arrays.

At each state the Village picks an *action*, and each other side, in one of its information sets,
picks a *move*. A *joint move* is a world with a move for each of those sides, and its *share* is
the chance of that, given the moves and the world up to swaps of twins. An action links to
*branches*, one for each thing that the Village may then observe. A branch leads to one state, and
its *entries* say which joint moves lead to which of that state's worlds. An entry's chance is that
of its action and its moves, times the joint move's share and the branch's copies.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.mansion.graph.records import Ints

Flags = NDArray[np.bool_]


class Graph(NamedTuple):
    """States in the order in which they were found, after END and START.

    `x_ys[i] : x_ys[i + 1]` is the range of the ys of x number i. Branches in links, joint moves in
    entries, moves in joint moves, and all worlds are counted from the first of their state. A
    state's joint moves are in the order of their worlds.
    """

    state_worlds: Indices
    state_actions: Indices
    state_branches: Indices
    state_infosets: Indices
    state_joints: Indices
    action_links: Indices
    link_branch: Indices
    branch_entries: Indices
    branch_child: Indices
    branch_copies: Indices
    entry_joint: Indices
    entry_world: Indices
    joint_world: Indices
    joint_share: Floats
    joint_moves: Indices
    joint_sights: Indices
    """For each side, a number that is equal where that side cannot tell two joint moves apart."""
    infoset_moves: Indices
    infoset_side: NDArray[np.uint8]
    move_default: Indices
    """Each move's weight in the side's default play, which is where training starts."""


RANGES = frozenset(
    {name for name in Graph._fields if name.startswith("state_")}
    | {"action_links", "branch_entries", "infoset_moves"}
)
"""The columns that hold sizes in a piece, and ranges in a graph."""


class Piece(NamedTuple):
    """Some states' share of a graph, and what its numbers mean, which only tables need."""

    part: Graph
    """With sizes in place of ranges."""
    state_readings: Indices
    action_facts: Ints
    """A pattern and a colouring, as in all the columns of facts."""
    branch_facts: Ints
    """What the Village observes, then the seat list of the old seats in their new order."""
    move_facts: Ints
    """What the side knows, with its move."""
    reading_facts: Ints
    """Observations with no branch: the action, the facts, and those that they are read as. The
    pattern of those is NONE if every world is lost."""

    @staticmethod
    def of(columns: Mapping[str, Sequence[Any]], sides: int) -> "Piece":
        """The piece with these columns, and the others empty."""
        layouts = ((columns.get(name, ()), *layout(name, sides)) for name in COLUMNS)
        return piece_of([np.array(rows, kind).reshape(-1, *row) for rows, row, kind in layouts])


COLUMNS = Graph._fields + Piece._fields[1:]


def piece_of(arrays: Sequence[Any]) -> Piece:
    """The piece with an array for each of `COLUMNS`."""
    count = len(Graph._fields)
    return Piece(Graph(*arrays[:count]), *arrays[count:])


def layout(name: str, sides: int) -> tuple[tuple[int, ...], type]:
    """The shape of a column's rows, and their type."""
    if name.endswith("facts"):
        return ({"branch_facts": 3, "reading_facts": 5}.get(name, 2),), np.int64
    if name in ("joint_moves", "joint_sights"):
        return (sides,), np.uint32
    return (), {"joint_share": float, "infoset_side": np.uint8}.get(name, np.uint32)


def ranges(sizes: NDArray[Any]) -> Indices:
    """Where each of consecutive ranges starts, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.uint32)
    np.cumsum(sizes, out=starts[1:], dtype=np.uint32)
    return starts
