"""Seat lists, and what kernels do with facts: reseat them, and compare them up to swaps of twins.

A *seat list* packs a number below 16 for each seat. Kernels know a set of facts as a *pattern*,
which is its wording in canonical order, and a *colouring*: the seat list that says which part of
the wording each seat plays. *Twins* are neighbouring seats that nothing has told apart. A mask of
twins has the bit of each seat that is the twin of the seat before it.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final, NamedTuple

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.graph.records import Ints

MAX_SEATS: Final = 15
GONE: Final = 15
"""The colour of a seat that has just died."""

DIGEST, FIRST_SYMMETRY, END_SYMMETRY, PUBLIC, PUBLIC_COLOURS, RANKS, LIARS = range(7)
PATTERN_COLUMNS: Final = 7


class PatternArrays(NamedTuple):
    """What kernels know of each pattern."""

    rows: Ints
    """Its digest and the range of its symmetries. A world's row goes on with its public pattern,
    and three seat lists by colour: the public colour, the place in the order, and 1 for a liar."""
    symmetries: Ints
    """The changes of colour, other than none, that leave a pattern's facts as they are."""


def packed(values: Iterable[int]) -> int:
    """The seat list of these values."""
    result = 0
    for seat, value in enumerate(values):
        result |= value << 4 * seat
    return result


@lru_cache(maxsize=1 << 16)
def unpacked(seat_list: int, seats: int) -> tuple[int, ...]:
    """The values of a seat list."""
    return tuple([seat_list >> shift & 15 for shift in range(0, 4 * seats, 4)])


@inner
def at_seat(seat_list: int, seat: int) -> int:
    """What a seat list holds for one seat."""
    return seat_list >> 4 * seat & 15


@inner
def in_seat(value: int, seat: int) -> int:
    """The seat list that holds a value for one seat, and zero for the others."""
    return value << 4 * seat


@inner
def composed(outer: int, inner: int, seats: int) -> int:
    """The seat list of `outer`'s value at `inner`'s value, seat by seat."""
    result = 0
    for seat in range(seats):
        result |= in_seat(at_seat(outer, at_seat(inner, seat)), seat)
    return result


@inner
def _sorted_among(twins: int, colouring: int) -> int:
    """The colouring with the colours of each run of twins in rising order."""
    seat = 1
    while twins >> seat:
        hole = seat
        while twins >> hole & 1 and at_seat(colouring, hole - 1) > at_seat(colouring, hole):
            change = at_seat(colouring, hole - 1) ^ at_seat(colouring, hole)
            colouring ^= in_seat(change, hole - 1) | in_seat(change, hole)
            hole -= 1
        seat += 1
    return colouring


@inner
def normal(patterns: PatternArrays, pattern: int, colouring: int, twins: int, seats: int) -> int:
    """The one colouring that stands for all whose facts differ from these only among twins."""
    best = _sorted_among(twins, colouring)
    for at in range(patterns.rows[pattern, FIRST_SYMMETRY], patterns.rows[pattern, END_SYMMETRY]):
        best = max(best, _sorted_among(twins, composed(patterns.symmetries[at], colouring, seats)))
    return best


@inner
def twins_left(twins: int, colouring: int) -> int:
    """The twins that a normal colouring does not tell apart."""
    seat = 1
    while twins >> seat:
        if at_seat(colouring, seat - 1) != at_seat(colouring, seat):
            twins &= ~(1 << seat)
        seat += 1
    return twins


@inner
def orbit_size(
    patterns: PatternArrays, pattern: int, colouring: int, twins: int, seats: int
) -> int:
    """How many sets of facts a normal colouring stands for."""
    size, run, alike, left = 1, 1, 1, twins_left(twins, colouring)
    for seat in range(1, seats):
        run = run + 1 if twins >> seat & 1 else 1
        alike = alike + 1 if left >> seat & 1 else 1
        size = size * run // alike
    fixed = 1
    for at in range(patterns.rows[pattern, FIRST_SYMMETRY], patterns.rows[pattern, END_SYMMETRY]):
        fixed += (
            _sorted_among(twins, composed(patterns.symmetries[at], colouring, seats)) == colouring
        )
    return size // fixed
