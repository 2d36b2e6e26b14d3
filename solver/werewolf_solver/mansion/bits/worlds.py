"""Worlds and seat lists, each packed in one integer.

A *world* holds the seats of the Werewolves (bits 0 to 15) and of the Fox (16 to 31), then what the
true Seer (32 to 34) and Medium (35 to 37) found; higher bits are the caller's. Everyone else's
role is their claim. A *seat list* holds four bits for each seat. Roles and reports are numbered
as in WORDS.
"""

from collections.abc import Iterable
from typing import Final

from werewolf_models.mansion.facts import NOT_WEREWOLF, ROLES
from werewolf_solver.engine.jit import kernel

WORDS: Final = (*ROLES, NOT_WEREWOLF)
VILLAGER, SEER, MEDIUM, KNIGHT, WEREWOLF, FOX, CLEARED = range(len(WORDS))
SEATS: Final = 0xFFFF
FOX_AT: Final = 16
SEER_FOUND_AT: Final = 32
MEDIUM_FOUND_AT: Final = 35
ROLE_BITS: Final = (1 << SEER_FOUND_AT) - 1
IN_ORDER: Final = 0xEDCBA9876543210
"""The seat list in which each seat holds its own number."""


@kernel
def count(mask: int) -> int:
    """How many of 16 seats a mask holds."""
    mask -= (mask >> 1) & 0x5555
    mask = (mask & 0x3333) + ((mask >> 2) & 0x3333)
    mask = (mask + (mask >> 4)) & 0x0F0F
    return (mask + (mask >> 8)) & 31


@kernel
def lowest(mask: int) -> int:
    """The first seat of a mask that is not empty."""
    return count((mask & -mask) - 1)


@kernel
def entry(seat_list: int, seat: int) -> int:
    """What a seat list holds for one seat."""
    return (seat_list >> 4 * seat) & 15


@kernel
def with_entry(seat_list: int, seat: int, value: int) -> int:
    """The seat list with one seat's value replaced."""
    return seat_list & ~(15 << 4 * seat) | value << 4 * seat


def members(mask: int) -> list[int]:
    """The seats of a mask."""
    return [seat for seat in range(mask.bit_length()) if mask >> seat & 1]


def as_seat_list(values: Iterable[int]) -> int:
    """One small value for each seat, packed. Kernels cannot call this."""
    return sum(value << 4 * seat for seat, value in enumerate(values))


@kernel
def claiming(claims: int, seats: int, role: int) -> int:
    """The mask of the seats that claim a role."""
    mask = 0
    for seat in range(seats):
        if entry(claims, seat) == role:
            mask |= 1 << seat
    return mask


@kernel
def liars(world: int) -> int:
    """The mask of the Werewolves and the Fox."""
    return (world | world >> FOX_AT) & SEATS


@kernel
def role_of(world: int, claims: int, seat: int) -> int:
    """A living seat's true role."""
    if world >> seat & 1:
        return WEREWOLF
    return FOX if world >> (FOX_AT + seat) & 1 else entry(claims, seat)


@kernel
def without(world: int, dead: int) -> int:
    """The seats of the Werewolves and the Fox that outlive the dead."""
    return world & ROLE_BITS & ~(dead | dead << FOX_AT)


@kernel
def moved(world: int, new_seats: int) -> int:
    """The world after each seat moves to its entry in a seat list."""
    result = world & ~ROLE_BITS
    mask = liars(world)
    while mask:
        seat = lowest(mask)
        result |= (world >> seat & (1 | 1 << FOX_AT)) << entry(new_seats, seat)
        mask &= mask - 1
    return result


@kernel
def reseated(values: int, living: int, new_seats: int) -> int:
    """A seat list after each living seat moves to its entry in `new_seats`."""
    result = 0
    while living:
        seat = lowest(living)
        result |= entry(values, seat) << 4 * entry(new_seats, seat)
        living &= living - 1
    return result


@kernel
def night_deaths(world: int, attacked: int, looked: int, guarded: int) -> int:
    """The mask of the dead at dawn. The targets are masks, empty for a dead Seer or Knight."""
    fox = world >> FOX_AT & SEATS
    return attacked & ~guarded & ~fox | looked & fox
