"""The graph of public states of one claim profile, as flat arrays.

At each state the Village picks an *action* and the adversary, in one of its information sets,
picks a *slot*. An action links to *branches*, one for each thing that the Village may then see.
A branch leads to one state, and its *entries* say which slots lead to which of that state's worlds.
An entry's chance is that of its action and slot, times the branch's copies and the slot's share.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_models.mansion.facts import VILLAGER
from werewolf_solver._run import Control
from werewolf_solver.mansion.bits.records import Ints, Records, intern, new_records
from werewolf_solver.mansion.bits.worlds import IN_ORDER, WORDS, as_seat_list
from werewolf_solver.mansion.public.expand import Piece, expand
from werewolf_solver.mansion.public.opening import Names, Opening, Stance
from werewolf_solver.mansion.public.rules import ALL_ORDERS, Rules, kernel_rules
from werewolf_solver.mansion.public.state import DAY, WON, State, add_state, state_at

Indices = NDArray[np.uint32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_OUTCOMES_PER_PIECE = 1_000_000
_ENTRIES_PER_ORDER = 100
"""The least to expect. It refuses in time a first night that would not fit in memory."""
_WIDE_COLUMNS = ("branch_seen", "branch_seats")


class Graph(NamedTuple):
    """States in order of play, from the claims to the won state.

    `x_ys[i] : x_ys[i + 1]` is the range of the ys of x number i. Branches in links, slots in
    entries and all worlds are counted from the first of their state.
    """

    state_worlds: Indices
    state_actions: Indices
    state_branches: Indices
    state_infosets: Indices
    action_links: Indices
    link_branch: Indices
    branch_entries: Indices
    branch_child: Indices
    branch_copies: Indices
    entry_slot: Indices
    entry_world: Indices
    infoset_slots: Indices
    infoset_world: Indices
    slot_share: Floats
    slot_habit: Indices
    """A weight for each slot under the default attacks, which is where training starts."""


@dataclass(frozen=True)
class Atlas:
    """A graph, and what its numbers mean in the game."""

    graph: Graph
    rules: Rules
    opening: Opening
    stances: list[Stance]
    """The slots of the first state."""
    patterns: list[Names]
    """The branches of the first state."""
    branch_seen: Ints
    branch_seats: Ints
    records: Records
    record_numbers: Ints

    def state(self, number: int) -> State:
        """Any state but the first."""
        return state_at(self.records, self.record_numbers[number])


def build(opening: Opening, breadth: int, most_entries: int, control: Control) -> Atlas | None:
    """The graph of a profile, or None if it is too large or the run is stopped."""
    if breadth == ALL_ORDERS and _ENTRIES_PER_ORDER * opening.joint_orders > most_entries:
        return None
    rules = kernel_rules(opening.config, breadth)
    states = new_records(1024, 16384)
    intern(states, np.array([0, 0, 0, IN_ORDER, 0]))
    states, first, stances, patterns = _claims(opening, rules, states)
    pieces, order, entries = [_narrowed(first)], [np.array([-1])], 0
    for stage in range(3 * len(opening.claims), 0, -1):
        waiting = np.flatnonzero(states.data[states.starts[: states.size[0]]] == stage)
        order.append(waiting)
        while len(waiting):
            if control.stopped or entries > most_entries:
                return None
            states, piece = expand(rules, states, waiting, _OUTCOMES_PER_PIECE)
            pieces.append(_narrowed(piece))
            entries += len(piece.entry_slot)
            waiting = waiting[len(piece.state_worlds) :]
    won = {"state_worlds": [1], "state_actions": [0], "state_branches": [0], "state_infosets": [0]}
    pieces.append(_narrowed(_piece(**won)))
    numbers = np.concatenate([*order, [WON]])

    columns = {name: np.concatenate([p.pop(name) for p in pieces]) for name in Piece._fields}
    for name in Graph._fields:
        if name.endswith("s") and name != "branch_copies":
            columns[name] = ranges(columns[name])
    columns["branch_child"] = np.argsort(numbers)[1:].astype(np.uint32)[columns["branch_child"]]
    columns["slot_share"] = 1.0 / columns.pop("slot_ways")
    seen, seats = (columns.pop(name) for name in _WIDE_COLUMNS)
    return Atlas(Graph(**columns), rules, opening, stances, patterns, seen, seats, states, numbers)


def ranges(sizes: NDArray[Any]) -> Indices:
    """Where each of consecutive ranges starts, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.uint32)
    np.cumsum(sizes, out=starts[1:], dtype=np.uint32)
    return starts


def _piece(**columns: list[int]) -> Piece:
    return Piece(*(np.array(columns.get(name, []), np.int64) for name in Piece._fields))


def _narrowed(piece: Piece) -> dict[str, NDArray[Any]]:
    columns = piece._asdict().items()
    return {name: c if name in _WIDE_COLUMNS else c.astype(np.uint32) for name, c in columns}


def _claims(
    opening: Opening, rules: Rules, states: Records
) -> tuple[Records, Piece, list[Stance], list[Names]]:
    """The first state: one action, and one information set whose slots are the stances."""
    claims = as_seat_list(map(WORDS.index, opening.claims))
    everyone = (1 << len(opening.claims)) - 1
    villagers = [seat for seat in opening.seats if opening.claims[seat] == VILLAGER]
    config = opening.config
    deck = (config.knights, config.seers, config.villagers + config.mediums)
    hopeless = rules.hopeless[(0, *deck, config.werewolves, config.foxes)]

    ways: Counter[Stance] = Counter()
    patterns, stances, entry_world = [], [], []
    sizes, children, copies, seats = [], [], [], []
    for names, namings in opening.patterns().items():
        fitting = list(opening.worlds(names))
        for _, stance in fitting:
            ways[stance] += namings
        if hopeless or not fitting:
            continue
        worlds = np.array([world for world, _ in fitting])
        twins = sum(1 << seat for seat in villagers if seat not in names)
        states, child, new_seats = add_state(states, DAY, everyone, twins, claims, IN_ORDER, worlds)
        patterns.append(names)
        stances += [stance for _, stance in fitting]
        entry_world += worlds.tolist()
        sizes.append(len(worlds))
        children.append(child)
        copies.append(namings)
        seats.append(new_seats)

    slot_of = {stance: slot for slot, stance in enumerate(ways)}
    piece = _piece(
        state_worlds=[1],
        state_actions=[1],
        state_branches=[len(patterns)],
        state_infosets=[1],
        action_links=[len(patterns)],
        link_branch=list(range(len(patterns))),
        branch_entries=sizes,
        branch_child=children,
        branch_copies=copies,
        branch_seen=[0] * len(patterns),
        branch_seats=seats,
        entry_slot=[slot_of[stance] for stance in stances],
        entry_world=entry_world,
        infoset_slots=[len(ways)],
        infoset_world=[0],
        slot_habit=[1] * len(ways),
        slot_ways=list(ways.values()),
    )
    return states, piece, list(ways), patterns
