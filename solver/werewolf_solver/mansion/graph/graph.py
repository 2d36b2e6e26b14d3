"""Building the graph of public states that can follow an opening."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.form import Indices
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.columns import RANGES, Graph, Piece, ranges
from werewolf_solver.mansion.graph.expand import expanded
from werewolf_solver.mansion.graph.lookup import Breadth, look_up
from werewolf_solver.mansion.graph.opening import Opening
from werewolf_solver.mansion.graph.records import Ints, Records, intern, new_records
from werewolf_solver.mansion.graph.stage import TooWideError
from werewolf_solver.mansion.graph.states import END, START

_ENTRIES_PER_ACTION = 5000
"""Tabulating an action of the first night takes about as long as adding so many entries."""


@dataclass(frozen=True)
class Atlas:
    """A graph, and what it takes to tell what its numbers mean in the game."""

    graph: Graph
    opening: Opening
    breadth: Breadth
    records: Records
    first: Piece
    """The piece of START."""
    places: Indices
    """Each state's place in an order of play."""

    def pieces(self, states: Ints) -> Iterator[Piece]:
        """The pieces of some states after START, in their order."""
        records = self.records
        while len(states):
            batch, rules = look_up(self.opening.table, records, states, self.breadth, Control())
            records, piece = expanded(rules, records, batch)
            yield piece
            states = states[len(batch.states) :]


def build(
    opening: Opening,
    breadth: Breadth,
    most_entries: int,
    control: Control,
    watch: Callable[[Piece], object] = id,
) -> Atlas | None:
    """The graph of an opening, or None if it is too large or the run is stopped.

    `watch` is shown each piece after that of START.
    """
    if breadth == EVERY_ACTION and _ENTRIES_PER_ACTION * opening.joint_orders > most_entries:
        return None
    table, records = opening.table, new_records(1024, 16384)
    for number in (END, START):
        intern(records, np.array([0, number]))
    nothing = {name: [0] for name in RANGES if name.startswith("state_")}
    end = Piece.of(nothing | {"state_worlds": [table.sides + 1]}, table.sides)
    records, first = opening.piece(records)
    # These grow in place. Pieces that are kept and then joined take twice the memory.
    columns = {name: bytearray() for name in Graph._fields}
    _append(columns, end)
    _append(columns, first)
    done, entries = START + 1, 0
    while done < records.size[0]:
        if control.stopped or entries > most_entries:
            return None
        try:
            batch, rules = look_up(
                table, records, np.arange(done, records.size[0]), breadth, control
            )
        except (TooWideError, TimeoutError):
            return None
        records, piece = expanded(rules, records, batch)
        _append(columns, piece)
        watch(piece)
        done, entries = done + len(piece.part.state_worlds), entries + len(piece.part.entry_joint)
    joined: dict[str, Any] = {
        name: np.frombuffer(columns.pop(name), like.dtype).reshape(-1, *like.shape[1:])
        for name, like in end.part._asdict().items()
    }
    joined.update((name, ranges(joined[name])) for name in RANGES)
    graph = Graph(**joined)
    places = np.empty(done, np.uint32)
    _place(graph, np.bincount(graph.branch_child, minlength=done), np.empty(done, np.int64), places)
    return Atlas(graph, opening, breadth, records, first, places)


def _append(columns: dict[str, bytearray], piece: Piece) -> None:
    for name, column in columns.items():
        column += getattr(piece.part, name).tobytes()


@lean
def _place(graph: Graph, parents: Ints, queue: Ints, places: Indices) -> None:
    """Kahn's topological sort, with END last."""
    queue[0], end = START, 1
    places[END] = len(places) - 1
    for place in range(len(places) - 1):
        state = queue[place]
        places[state] = place
        for branch in range(graph.state_branches[state], graph.state_branches[state + 1]):
            child = graph.branch_child[branch]
            parents[child] -= 1
            if parents[child] == 0 and child != END:
                queue[end] = child
                end += 1
