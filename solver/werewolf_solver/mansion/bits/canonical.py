"""A canonical order of the seats, so that states that differ only by seating become one.

Colour refinement, with ties broken by singling out a seat. Hashes only choose the order: in the
rare case that two equal states get different orders they are stored twice, and nothing is wrong.
"""

import numpy as np

from werewolf_solver.engine.jit import kernel
from werewolf_solver.mansion.bits.worlds import ROLE_BITS, entry, liars, lowest
from werewolf_solver.mansion.graph.records import Ints, mix, wrapped


@kernel
def canonical_seats(living: int, twins: int, kinds: int, links: int, worlds: Ints) -> int:
    """The seat list of each living seat's new number.

    Seats are sorted by their entry in the seat list `kinds`. In the seat list `links` a seat may
    point to another, else to itself. The `twins` are interchangeable: they keep their order, ahead
    of their kind, and `worlds` need only hold one of each set of worlds that differ among them.
    """
    work = np.zeros(32, np.int64)
    colours, sums = work[:16], work[16:]
    others = living & ~twins
    for seat in range(16):
        if others >> seat & 1:
            colours[seat] = mix(entry(kinds, seat) + 1)
    tied, ties = _first_tie(colours, others)
    while ties:
        _refine(colours, sums, others, links, worlds)
        tied, left = _first_tie(colours, others)
        if left == ties:
            colours[tied] = mix(colours[tied] + 1)
            tied, left = _first_tie(colours, others)
        ties = left

    for seat in range(15):
        if living >> seat & 1:
            rank = seat if twins >> seat & 1 else 1 << 57 | colours[seat] & ((1 << 57) - 16) | seat
            colours[seat] = entry(kinds, seat) << 58 | rank
    new_seats = 0
    for seat in range(15):
        if living >> seat & 1:
            ahead = 0
            for other in range(15):
                ahead += living >> other & 1 & (colours[other] < colours[seat])
            new_seats |= ahead << 4 * seat
    return new_seats


@kernel
def _refine(colours: Ints, sums: Ints, seats: int, links: int, worlds: Ints) -> None:
    """Recolour each seat by the worlds that it lies in and the seats that it is linked with."""
    for seat in range(16):
        sums[seat] = 0
    for world in worlds:
        digest = world & ~ROLE_BITS
        mask = liars(world)
        while mask:
            seat = lowest(mask)
            digest = wrapped(digest, 1, mix(colours[seat] + 1 + (world >> seat & 1)))
            mask &= mask - 1
        as_werewolf = mix(digest)
        mask = liars(world)
        while mask:
            seat = lowest(mask)
            sums[seat] = wrapped(sums[seat], 1, as_werewolf >> (0 if world >> seat & 1 else 7))
            mask &= mask - 1
    for seat in range(15):
        target = entry(links, seat)
        if seats >> seat & 1 and target != seat:
            sums[seat] = wrapped(sums[seat], 1, mix(colours[target] + 3))
            sums[target] = wrapped(sums[target], 1, mix(colours[seat] + 4))
    for seat in range(15):
        if seats >> seat & 1:
            colours[seat] = mix(wrapped(colours[seat], 3, sums[seat]))


@kernel
def _first_tie(colours: Ints, seats: int) -> tuple[int, int]:
    """A seat of the least colour that is shared, and how many pairs of seats share a colour."""
    tied, ties = -1, 0
    while seats:
        seat = lowest(seats)
        seats &= seats - 1
        rest = seats
        while rest:
            if colours[lowest(rest)] == colours[seat]:
                ties += 1
                if tied < 0 or colours[seat] < colours[tied]:
                    tied = seat
            rest &= rest - 1
    return tied, ties
