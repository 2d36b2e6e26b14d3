"""Public states: the worlds that fit all that the Village has observed, in canonical seat order.

Each side may treat twins alike without loss, because their histories are alike and not merely
their prospects. So a state numbers its worlds only up to swaps of twins.

The order comes from colour refinement on digests. They only choose the order: states are compared
whole, and in the rare case that two equal states get different orders, they are stored twice.
"""

from typing import Final

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.records import Ints, Records, intern, mix, wrapped
from werewolf_solver.mansion.graph.seating import (
    DIGEST,
    GONE,
    LIARS,
    MAX_SEATS,
    PUBLIC,
    PUBLIC_COLOURS,
    RANKS,
    PatternArrays,
    at_seat,
    composed,
    in_seat,
    normal,
)

END, START = 0, 1
"""The states with no seats. The end has a world for each winner, and the start has one."""
SEATS, TWINS, PUBLIC_PATTERN, PUBLIC_COLOURING, KNOWN_LIARS, SUSPECTS, HEADER = range(7)
"""A state's record. After the header, each world is a pattern and a colouring."""
PATTERN, COLOURING, NUMBER, _ORBIT, _RANK = range(5)
WORLD_COLUMNS: Final = 5
WORK_WORDS: Final = 2 * MAX_SEATS + HEADER
"""The working room that `add_state` needs, beside two words for each world."""
_ODD: Final = 0x2545F4914F6CDD1D


def header_of(states: Records, number: int) -> list[int]:
    """The start of a state's record."""
    first = states.starts.item(number)
    header: list[int] = states.data[first : first + HEADER].tolist()
    return header


@lean
def add_state(
    patterns: PatternArrays, states: Records, worlds: Ints, twins: int, seats: int, work: Ints
) -> tuple[int, int]:
    """Find or add the state of these worlds' living, and write each world's NUMBER there.

    Returns the state's number, and the seat list of the old seats in their new order.
    """
    living = alive = kept = 0
    for seat in range(seats):
        if at_seat(worlds[0, COLOURING], seat) != GONE:
            living |= in_seat(seat, alive)
            kept |= (twins >> seat & 1) << alive
            alive += 1
    for at in range(len(worlds)):
        worlds[at, COLOURING] = composed(worlds[at, COLOURING], living, alive)
    order = _seat_order(patterns, worlds, kept, alive, work)
    twins = 0
    for seat in range(alive):
        twins |= (kept >> at_seat(order, seat) & 1) << seat
    for at in range(len(worlds)):
        pattern, colouring = worlds[at, PATTERN], composed(worlds[at, COLOURING], order, alive)
        worlds[at, COLOURING] = normal(patterns, pattern, colouring, 0, alive)
        worlds[at, _ORBIT] = normal(patterns, pattern, colouring, twins, alive)
    _sort(patterns, worlds)
    length = _write_record(patterns, worlds, twins, alive, work)
    return intern(states, work[:length]), composed(living, order, alive)


@inner
def _seat_order(patterns: PatternArrays, worlds: Ints, twins: int, seats: int, work: Ints) -> int:
    """The old seats in canonical order: by public rank, then by digest, with twins together."""
    colours, sums = work[:MAX_SEATS], work[MAX_SEATS:]
    ranks = composed(patterns.rows[worlds[0, PATTERN], RANKS], worlds[0, COLOURING], seats)
    run = 0
    for seat in range(seats - 1, -1, -1):
        colours[seat] = mix(at_seat(ranks, seat) + in_seat(run + 1, 1))
        run = run + 1 if twins >> seat & 1 else 0
    tied, ties = _first_tie(colours, twins, seats)
    while ties:
        _refine(patterns, worlds, seats, colours, sums)
        tied, left = _first_tie(colours, twins, seats)
        if left == ties:
            colours[tied] = mix(colours[tied] + 1)
            tied, left = _first_tie(colours, twins, seats)
        ties = left
    order = 0
    for seat in range(seats):
        if twins >> seat & 1:
            colours[seat] = colours[seat - 1]
    for seat in range(seats):
        ahead, key = 0, (at_seat(ranks, seat), colours[seat], seat)
        for other in range(seats):
            ahead += (at_seat(ranks, other), colours[other], other) < key
        order |= in_seat(seat, ahead)
    return order


@inner
def _first_tie(colours: Ints, twins: int, seats: int) -> tuple[int, int]:
    """Among the first seats of the runs of twins: one of the least shared colour, and the ties."""
    tied, ties = -1, 0
    for seat in range(seats):
        if twins >> seat & 1:
            colours[seat] = colours[seat - 1]
            continue
        for other in range(seat):
            if colours[other] == colours[seat] and not twins >> other & 1:
                ties += 1
                if tied < 0 or colours[seat] < colours[tied]:
                    tied = other
    return tied, ties


@inner
def _refine(patterns: PatternArrays, worlds: Ints, seats: int, colours: Ints, sums: Ints) -> None:
    """Recolour each seat by the parts that it plays in the worlds."""
    for seat in range(seats):
        sums[seat] = 0
    for at in range(len(worlds)):
        digest, colouring = patterns.rows[worlds[at, PATTERN], DIGEST], worlds[at, COLOURING]
        for seat in range(seats):
            digest = wrapped(colours[seat], _weight(at_seat(colouring, seat)), digest)
        digest = mix(digest)
        for seat in range(seats):
            sums[seat] = wrapped(digest, _weight(at_seat(colouring, seat)), sums[seat])
    for seat in range(seats):
        colours[seat] = mix(wrapped(colours[seat], 3, sums[seat]))


@inner
def _weight(colour: int) -> int:
    return _ODD >> colour | 1


@inner
def _key(patterns: PatternArrays, worlds: Ints, at: int) -> tuple[int, int, int, int]:
    pattern = worlds[at, PATTERN]
    return patterns.rows[pattern, DIGEST], pattern, worlds[at, _ORBIT], worlds[at, COLOURING]


@inner
def _sort(patterns: PatternArrays, worlds: Ints) -> None:
    """Write the rows' numbers down the column _RANK, in sorted order. A Shell sort."""
    gap = 1
    while 9 * gap < len(worlds):
        gap = 3 * gap + 1
    for at in range(len(worlds)):
        worlds[at, _RANK] = at
    while gap:
        for at in range(gap, len(worlds)):
            row, hole = worlds[at, _RANK], at
            key = _key(patterns, worlds, row)
            while hole >= gap and _key(patterns, worlds, worlds[hole - gap, _RANK]) > key:
                worlds[hole, _RANK] = worlds[hole - gap, _RANK]
                hole -= gap
            worlds[hole, _RANK] = row
        gap //= 3


@inner
def _write_record(
    patterns: PatternArrays, worlds: Ints, twins: int, seats: int, record: Ints
) -> int:
    """Number the sorted worlds, and write the record of the distinct ones. Returns its length."""
    length, number, last = HEADER, -1, -1
    always, ever = -1, 0
    for rank in range(len(worlds)):
        at = worlds[rank, _RANK]
        pattern, colouring = worlds[at, PATTERN], worlds[at, COLOURING]
        other = last < 0 or pattern != worlds[last, PATTERN]
        number += other or worlds[at, _ORBIT] != worlds[last, _ORBIT]
        worlds[at, NUMBER] = number
        if other or colouring != worlds[last, COLOURING]:
            record[length], record[length + 1] = pattern, colouring
            length += 2
            liars = composed(patterns.rows[pattern, LIARS], colouring, seats)
            always, ever = always & liars, ever | liars
        last = at
    row = patterns.rows[record[HEADER]]
    public = composed(row[PUBLIC_COLOURS], record[HEADER + 1], seats)
    record[SEATS], record[TWINS], record[PUBLIC_PATTERN] = seats, twins, row[PUBLIC]
    record[PUBLIC_COLOURING] = normal(patterns, row[PUBLIC], public, 0, seats)
    record[KNOWN_LIARS] = record[SUSPECTS] = 0
    for seat in range(seats):
        record[KNOWN_LIARS] |= at_seat(always, seat) << seat
        record[SUSPECTS] |= at_seat(ever, seat) << seat
    return length
