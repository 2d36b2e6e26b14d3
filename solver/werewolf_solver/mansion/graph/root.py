"""A first stage that leads straight to a position of a game in progress.

It is the gadget of safe subgame solving (Burch, Johanson and Bowling, arXiv 1303.4441), beside a
prior. Chance deals every world by its prior weight. The adversary may add weight to any of its
information sets, but must then pay what the Village had secured there. So the Village wins as much
as it can under the prior, among the strategies that still secure all that.
"""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from werewolf_models.mansion.facts import IS, Fact
from werewolf_models.mansion.game import VILLAGE
from werewolf_models.mansion.position import Position
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph import states
from werewolf_solver.mansion.graph.columns import Graph, Piece
from werewolf_solver.mansion.graph.nodes import Nodes
from werewolf_solver.mansion.graph.opening import Opening
from werewolf_solver.mansion.graph.patterns import NOTHING, Notes, World
from werewolf_solver.mansion.graph.records import Records, with_space
from werewolf_solver.mansion.graph.seating import unpacked
from werewolf_solver.mansion.graph.stage import Outcome, Turn
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.seat_order import order_of

_STAKE: Final = 4.0
"""The most weight that the adversary may add, where the prior weighs 1."""


def summed(groups: ArrayLike, numbers: ArrayLike, size: int = 0) -> Floats:
    """The sum of the numbers in each group, for at least `size` groups."""
    return np.asarray(np.bincount(groups, numbers, size), float)


class Infoset(NamedTuple):
    """Worlds that the adversary cannot tell apart, with their prior weights."""

    worlds: dict[Position, float]
    secured: float = 0.0
    """The chance that the Village must keep there, against a best response."""
    notes: Notes = ()
    """The seats that the adversary has singled out in secret."""


class Root(Opening):
    """The stage before some worlds. Seats with the same number in `kinds` are twins.

    The adversary's first moves are: one for each information set, one that adds no weight, and
    the only move of the prior.
    """

    def __init__(
        self, table: Tabulation, infosets: Sequence[Infoset], kinds: Sequence[int]
    ) -> None:
        self.table, self.infosets, self.kinds = table, infosets, kinds
        self.joint_orders, self.stake = 0, _STAKE
        self.labels = tuple(Fact(IS, seat, word=str(kind)) for seat, kind in enumerate(kinds))
        """What the `start` row of a table for this root asks."""
        self._order = order_of(kinds)
        with table.lock:
            every = dict.fromkeys((at, one.notes) for one in infosets for at in one.worlds)
            seated = {world: self._seated(*world) for world in every}
        self._live = {world: numbers for world, numbers in seated.items() if numbers[0] >= 0}
        self.numbers: dict[tuple[Position, Notes], int] = {}
        """Each world's number in the first state. A world that is surely lost has none."""
        self.seats: tuple[int, ...] = ()
        """The real seat of each seat of the first state."""

    @property
    def is_lost(self) -> bool:
        """Whether the Village is sure to lose every world."""
        return not self._live

    def _seated(self, position: Position, noted: Notes) -> tuple[int, int]:
        table, moved = self.table, position.reseated(self._order)
        own = tuple(map(self._order.index, noted)) if table.keeps_notes else ()
        notes, turns = (own, *[()] * (table.sides - 1)), (Turn((), ()),) * table.sides
        return table.after(World(moved, notes), Outcome(moved, (), turns, 1))

    def raise_stake(self, graph: Graph, factor: float) -> None:
        """Multiply the weight that the adversary may add, in a graph of this root."""
        joints = slice(*graph.state_joints[states.START : states.START + 2])
        added = graph.joint_moves[joints, 0] <= len(self.infosets)
        graph.joint_share[joints][added] *= factor
        self.stake *= factor

    def first_values(self, graph: Graph, nodes: Nodes, values: Floats) -> Floats:
        """What each of the adversary's first moves is worth, given the value of every world."""
        joints = slice(*graph.state_joints[states.START : states.START + 2])
        first, middle, end = graph.branch_entries[graph.state_branches[states.START] :][:3]
        children = np.repeat(nodes.child[:2], [middle - first, end - middle])
        reached = values[nodes.worlds[children] + graph.entry_world[first:end]]
        return summed(graph.joint_moves[joints, 0], graph.joint_share[joints] * reached)

    def piece(self, records: Records) -> tuple[Records, Piece]:
        """The first state's piece, and the table of states with the one that it leads to."""
        table, seats, count = self.table, self.table.seats, len(self.infosets)
        kinds = sorted(self.kinds)
        twins = sum(1 << seat for seat in range(1, seats) if kinds[seat] == kinds[seat - 1])
        rows = np.zeros((len(self._live), states.WORLD_COLUMNS), np.int64)
        rows[:, : states.NUMBER] = list(self._live.values())
        work = np.empty(states.WORK_WORDS + 2 * len(rows), np.int64)
        records = with_space(records, 1, len(work))
        with table.lock:
            labels = tuple(Fact(IS, seat, word=str(kind)) for seat, kind in enumerate(kinds))
            heard, patterns = table.patterns.seated(labels, seats), table.patterns.arrays
        child, order = states.add_state(patterns, records, rows, twins, seats, work)
        self.numbers = dict(zip(self._live, rows[:, states.NUMBER].tolist(), strict=True))
        living = len(next(iter(self._live))[0].living)
        self.seats = tuple(self._order[seat] for seat in unpacked(order, living))

        joints = []  # Each is a move, a sight, a share and the world that it leads to.
        for at, (worlds, _, notes) in enumerate(self.infosets):
            whole = sum(worlds.values())
            for position in worlds:
                if (world := self.numbers.get((position, notes))) is None:
                    continue
                joints.append((at, at, self.stake * worlds[position] / whole, world))
                joints.append((count + 1, count + 1 + at, worlds[position], world))
        joints.sort()
        onward = len(joints)
        rebates = [1 - one.secured for one in self.infosets] + [1.0]
        joints += [(at, at, self.stake * rebate, VILLAGE) for at, rebate in enumerate(rebates)]
        moves, sights, shares, reached = zip(*joints, strict=True)
        others = list(range(count + 2, count + 1 + table.sides))
        sizes = {"worlds": 1, "actions": 1, "branches": 2, "infosets": 1 + table.sides}
        sizes |= {"joints": len(joints), "readings": 0}
        columns: dict[str, Sequence[Any]] = {
            "action_links": [2],
            "link_branch": [0, 1],
            "branch_entries": [onward, len(rebates)],
            "branch_child": [child, states.END],
            "branch_copies": [1, 1],
            "branch_facts": [(*heard, order), (NOTHING, 0, 0)],
            "entry_joint": range(len(joints)),
            "entry_world": reached,
            "joint_world": [0] * len(joints),
            "joint_share": shares,
            "joint_moves": [[move, *others] for move in moves],
            "joint_sights": [[sight] * table.sides for sight in sights],
            "infoset_moves": [count + 1, *[1] * table.sides],
            "infoset_side": [1, *range(1, table.sides + 1)],
            "move_default": [0] * count + [1] * (1 + table.sides),
        }
        counts = {f"state_{name}": [size] for name, size in sizes.items()}
        return records, Piece.of(counts | columns, table.sides)
