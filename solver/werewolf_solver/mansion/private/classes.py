"""What a side makes of some facts, when it does not know the Village's order of the seats.

Its *classes* are a seat list that is equal where it cannot tell two seats apart: each seat has the
first place that its class takes in the side's own order. A *signature* is the colouring of some
facts in that order, up to swaps within classes. The side can tell two sets of facts apart exactly
when their patterns or their signatures differ.
"""

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.graph.patterns import NOTHING
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.seating import (
    END_SYMMETRY,
    FIRST_SYMMETRY,
    PatternArrays,
    at_seat,
    composed,
    in_seat,
    orbit_size,
)


@inner
def split(classes: int, colouring: int, seats: int) -> tuple[int, int]:
    """The colouring in the side's order, and the classes once it has split them."""
    signature = finer = taken = 0
    for seat in range(seats):
        colour, place = at_seat(colouring, seat), 0
        key = 16 * at_seat(classes, seat) + colour
        for other in range(seats):
            place += 16 * at_seat(classes, other) + at_seat(colouring, other) < key
        finer |= in_seat(place, seat)
        signature |= in_seat(colour, place + at_seat(taken, place))
        taken += in_seat(1, place)
    return signature, finer


@inner
def observed(
    patterns: PatternArrays, facts: Ints, seating: int, classes: int, seats: int
) -> tuple[int, int]:
    """The signature of an outcome's pattern and colouring, and the classes that they leave."""
    if facts[0] == NOTHING:
        return 0, classes
    pattern, colouring = facts[0], composed(facts[1], seating, seats)
    signature, finer = split(classes, colouring, seats)
    for at in range(patterns.rows[pattern, FIRST_SYMMETRY], patterns.rows[pattern, END_SYMMETRY]):
        other, its = split(classes, composed(patterns.symmetries[at], colouring, seats), seats)
        if other > signature:
            signature, finer = other, its
    return signature, finer


@inner
def ways(patterns: PatternArrays, pattern: int, signature: int, classes: int, seats: int) -> int:
    """How many sets of facts have one signature."""
    twins = (1 << seats) - 1
    for seat in range(seats):
        twins &= ~(1 << at_seat(classes, seat))
    return orbit_size(patterns, pattern, signature, twins, seats)
