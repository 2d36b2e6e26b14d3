"""The one seating of a state that stands for all its seatings, and the state's symmetries.

Each side letters the players by a lot of its own, so the tables describe one game only if the
strategies are the same under every symmetry. That needs an order that is truly canonical and the
whole group, which `bits.canonical` does not promise. So every seating that colour refinement
cannot rule out is tried, apart from those that only swap twins.
"""

import numpy as np

from werewolf_solver.engine.jit import kernel, lean
from werewolf_solver.mansion.bits.worlds import (
    IN_ORDER,
    ROLE_BITS,
    entry,
    liars,
    lowest,
    moved,
    reseated,
    with_entry,
)
from werewolf_solver.mansion.graph.records import Ints, mix, position_in, sort_distinct

_REFINEMENTS = 2


@kernel
def moved_words(seat_list: int, new_seats: int) -> int:
    """A seat list after each seat moves to its entry in `new_seats`."""
    result = 0
    while seat_list:
        result |= (seat_list & 15) << 4 * (new_seats & 15)
        seat_list >>= 4
        new_seats >>= 4
    return result


@kernel
def moved_links(links: int, new_seats: int) -> int:
    """The same for a list whose values are seats plus one."""
    result, seat = 0, 0
    while links:
        if links & 15:
            result |= entry(new_seats, (links & 15) - 1) + 1 << 4 * entry(new_seats, seat)
        links >>= 4
        seat += 1
    return result


@lean
def _colour(colours: Ints, sums: Ints, claims: int, links: int, worlds: Ints) -> None:
    """Give each seat a colour that no symmetry changes. The claim decides the top bits."""
    for seat in range(15):
        colours[seat] = entry(claims, seat)
    for _ in range(_REFINEMENTS):
        for seat in range(15):
            sums[seat] = colours[seat]
        for world in worlds:
            digest, rest = world & ~ROLE_BITS, liars(world)
            while rest:
                digest += mix(2 * colours[lowest(rest)] + (world >> lowest(rest) & 1) + 1)
                rest &= rest - 1
            digest, rest = mix(digest), liars(world)
            while rest:
                sums[lowest(rest)] += digest >> 7 * (world >> lowest(rest) & 1)
                rest &= rest - 1
        for seat in range(15):
            target = entry(links, seat) - 1
            if target >= 0:
                sums[seat] += mix(colours[target] + 3)
                sums[target] += mix(colours[seat] + 11)
        for seat in range(15):
            colours[seat] = entry(claims, seat) << 56 | mix(sums[seat]) & (1 << 56) - 1


@kernel
def _swap(first: int, second: int) -> int:
    return with_entry(with_entry(IN_ORDER, first, second), second, first)


@lean
def _keeps(new_seats: int, links: int, worlds: Ints) -> bool:
    """Whether a move among seats of one claim leaves the state as it is."""
    for world in worlds:
        image = moved(world, new_seats)
        if image != world and worlds[position_in(worlds, image)] != image:
            return False
    return moved_links(links, new_seats) == links


@lean
def _next_seating(kinds: Ints, colours: Ints, seats: int) -> bool:
    """Step to the next arrangement of twins' classes within each colour; False after the last."""
    start = 0
    while start < seats:
        end = start + 1
        while end < seats and colours[kinds[end]] == colours[kinds[start]]:
            end += 1
        pivot = end - 2
        while pivot >= start and kinds[pivot] >= kinds[pivot + 1]:
            pivot -= 1
        if pivot >= start:
            larger = end - 1
            while kinds[larger] <= kinds[pivot]:
                larger -= 1
            kinds[pivot], kinds[larger] = kinds[larger], kinds[pivot]
        for step in range((end - 1 - pivot) // 2):
            low, high = pivot + 1 + step, end - 1 - step
            kinds[low], kinds[high] = kinds[high], kinds[low]
        if pivot >= start:
            return True
        start = end
    return False


@kernel
def canonical(living: int, claims: int, links: int, worlds: Ints) -> tuple[int, Ints, list[int]]:
    """Each living seat's new number; the links and worlds so seated; and symmetries of the input.

    `worlds` must be sorted. Where all are alive, the symmetries generate the whole group.
    """
    work = np.zeros(80, np.int64)
    colours, twins, kinds, unseated = work[:16], work[16:32], work[32:48], work[48:64]
    _colour(colours, work[64:], claims, links, worlds)

    # A class of twins is named by its first seat. `kinds` lists the classes in order of colour.
    symmetries = [IN_ORDER for _ in range(0)]
    seats = 0
    for seat in range(15):
        if living >> seat & 1:
            kind = seat
            for first in range(seat):
                alike = twins[first] and colours[first] == colours[seat]
                if alike and _keeps(_swap(first, seat), links, worlds):
                    kind = first
                    symmetries.append(_swap(first, seat))
                    break
            twins[kind] |= 1 << seat
            at = seats
            while at and (colours[kinds[at - 1]], kinds[at - 1]) > (colours[kind], kind):
                kinds[at] = kinds[at - 1]
                at -= 1
            kinds[at] = kind
            seats += 1

    best, trial = np.empty(len(worlds) + 1, np.int64), np.empty(len(worlds) + 1, np.int64)
    best_seats = -1
    while True:
        new_seats = 0
        for seat in range(15):
            unseated[seat] = twins[seat]
        for at in range(seats):
            new_seats |= at << 4 * lowest(unseated[kinds[at]])
            unseated[kinds[at]] &= unseated[kinds[at]] - 1
        trial[0] = moved_links(links, new_seats)
        for at in range(len(worlds)):
            trial[at + 1] = moved(worlds[at], new_seats)
        sort_distinct(trial[1:])
        at = 0
        while best_seats >= 0 and at < len(best) and trial[at] == best[at]:
            at += 1
        if at == len(best):
            was, now = reseated(IN_ORDER, living, best_seats), reseated(IN_ORDER, living, new_seats)
            symmetries.append(reseated(now, (1 << seats) - 1, was))
        elif best_seats < 0 or trial[at] < best[at]:
            best, trial, best_seats = trial, best, new_seats
        if not _next_seating(kinds, colours, seats):
            return best_seats, best, symmetries
