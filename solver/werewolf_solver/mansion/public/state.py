"""Public states: the living claims, and the worlds that fit everything heard.

Villager claimants whom nothing has yet singled out are *twins*. They come first, and a state
keeps one world of each set that differ only among them. Both sides may treat twins alike without
loss, because their histories are alike and not merely their prospects.
"""

from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import kernel
from werewolf_solver.mansion.bits.canonical import canonical_seats
from werewolf_solver.mansion.bits.records import (
    Ints,
    Records,
    intern,
    position_in,
    record_at,
    sort_distinct,
    with_room,
)
from werewolf_solver.mansion.bits.worlds import (
    FOX_AT,
    IN_ORDER,
    count,
    entry,
    moved,
    packed,
    with_entry,
)

DAY, DAWN, NIGHT = range(3)
WON: Final = 0
"""The number of the state in which the Village has won. It has no seats and one world."""
_HEADER: Final = 4


class State(NamedTuple):
    """A public state. `claims` and `barred` (the guard not to repeat) are seat lists."""

    phase: int
    seats: int
    twins: int
    claims: int
    barred: int
    worlds: Ints


@kernel
def state_at(states: Records, number: int) -> State:
    """Unpack a state. Its record starts with a stage that falls with every move."""
    record = record_at(states, number)
    return State(record[0] % 3, record[0] // 3, record[1], record[2], record[3], record[_HEADER:])


@kernel
def add_state(
    states: Records, phase: int, living: int, twins: int, claims: int, barred: int, worlds: Ints
) -> tuple[Records, int, int]:
    """Find or add the state of the living, in canonical order.

    Replaces each of `worlds` by its index in that state, and returns the table, the state's
    number and the seat list of the new seats.
    """
    seats = count(living)
    if count(twins) < 2:
        twins = 0
    record = np.empty(_HEADER + len(worlds), np.int64)
    for at in range(len(worlds)):
        record[_HEADER + at] = worlds[at] = packed(worlds[at], twins)
    record = record[: _HEADER + sort_distinct(record[_HEADER:])]
    kept = record[_HEADER:]
    new_seats = canonical_seats(living, twins, claims, barred, kept)
    for at in range(len(kept)):
        kept[at] = moved(kept[at], new_seats)
    sort_distinct(kept)
    for at in range(len(worlds)):
        worlds[at] = position_in(kept, moved(worlds[at], new_seats))

    record[0], record[1], record[2], record[3] = 3 * seats + phase, 0, 0, IN_ORDER
    for seat in range(15):
        if living >> seat & 1:
            new = entry(new_seats, seat)
            record[1] |= (twins >> seat & 1) << new
            record[2] |= entry(claims, seat) << 4 * new
            record[3] = with_entry(record[3], new, entry(new_seats, entry(barred, seat)))
    states = with_room(states, len(record))
    return states, intern(states, record), new_seats


@kernel
def orbit_size(world: int, twins: int) -> int:
    """How many worlds differ from this one only among the twins, itself included."""
    size, free = 1, count(twins)
    for placed in range(count(world & twins)):
        size = size * free // (placed + 1)
        free -= 1
    return size * free if world >> FOX_AT & twins else size


@kernel
def all_worlds(state: State) -> tuple[Ints, Ints]:
    """Every world of a state, and the index of the kept world that stands for each."""
    twins = state.twins
    total = 0
    for world in state.worlds:
        total += orbit_size(world, twins)
    worlds, kept = np.empty(total, np.int64), np.empty(total, np.int64)
    total = 0
    for index, world in enumerate(state.worlds):
        rest = world & ~(twins | twins << FOX_AT)
        for werewolves in range(twins + 1):
            if count(werewolves) == count(world & twins):
                for seat in range(count(twins) if world >> FOX_AT & twins else 1):
                    fox = 1 << seat if world >> FOX_AT & twins else 0
                    if not fox & werewolves:
                        worlds[total], kept[total] = rest | werewolves | fox << FOX_AT, index
                        total += 1
    return worlds, kept
