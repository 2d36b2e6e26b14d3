"""One state's outcomes, sorted by what the Village observes of them.

A *group* is the outcomes that follow one action and look alike to the Village. A *sight* is all
that one other side knows and does in an outcome, with its seats.
"""

from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.graph.lookup import SEATING, TRANSITION
from werewolf_solver.mansion.graph.records import Ints, mix, signed, wrapped
from werewolf_solver.mansion.graph.seating import composed, normal
from werewolf_solver.mansion.graph.states import HEADER, SEATS
from werewolf_solver.mansion.graph.tabulation import (
    ENDED,
    HEARD,
    LOST,
    MOVE,
    NEXT,
    TURN_COLUMNS,
    TURNS,
    RuleArrays,
)

NONE: Final = -1
WORLD, OUTCOME, PLACES, GROUP, ONWARD, NEXT_ROW, JOINT, SIGHT = range(8)
"""A row: its world in the state, its outcome and seating in the table, its group, the number of
its next world (NONE if lost), the group's next row, its joint move, and each side's sight."""
ACTION, PATTERN, COLOURING, FIRST_ROW, LAST_ROW, SIZE, NEXT_GROUP, READ_AS = range(8)
"""A group: what is observed, its rows that are not lost, the action's next group, and the group
that the Village takes it for. The pattern is ENDED for the end of the game."""
GROUPS, ONWARDS, SIGHTS, JOINTS, CHAINS, MOVES, INFOSETS, BRANCHES, PAIRS = range(9)
_KINDS: Final = 9


class Sorted(NamedTuple):
    """Working room for one state at a time."""

    rows: Ints
    groups: Ints
    first_group: Ints
    """By action."""
    keys: Ints
    """By kind of thing and number: the two integers that it was numbered by."""
    marks: Ints
    """By kind of thing and number: three integers for the user of that kind."""
    counts: Ints
    """By kind of thing, then the mask of the hash tables in use, then the state's stamp."""
    buckets: Ints


def room_for(outcomes: int, actions: int, sides: int) -> Sorted:
    """Room for states of so many outcomes and actions. Untouched pages take no memory."""
    things = sides * outcomes + 1
    return Sorted(
        np.empty((outcomes, SIGHT + sides), np.int64),
        np.empty((outcomes, READ_AS + 1), np.int64),
        np.empty(actions, np.int64),
        np.empty((_KINDS, things, 2), np.int64),
        np.empty((_KINDS, things, 3), np.int64),
        np.zeros(_KINDS + 2, np.int64),
        np.zeros((_KINDS, 2 << things.bit_length(), 2), np.int32),
    )


@inner
def both(high: int, low: int) -> int:
    """Two small integers as one."""
    return (high << 32) + low


@inner
def high_of(number: int) -> int:
    """The first of the two that `both` was given, if neither was negative."""
    return number >> 32


@inner
def number_of(room: Sorted, kind: int, first: int, second: int) -> tuple[int, bool]:
    """The number of a thing of one kind in this state, and whether it is new."""
    mask, stamp = room.counts[_KINDS], room.counts[_KINDS + 1]
    bucket = mix(wrapped(first, 0x632BE59BD9B4E019, second)) & mask
    while room.buckets[kind, bucket, 0] == stamp:
        number = signed(room.buckets[kind, bucket, 1])
        if room.keys[kind, number, 0] == first and room.keys[kind, number, 1] == second:
            return number, False
        bucket = bucket + 1 & mask
    fresh = room.counts[kind]
    room.counts[kind] += 1
    room.buckets[kind, bucket, 0], room.buckets[kind, bucket, 1] = stamp, fresh
    room.keys[kind, fresh, 0], room.keys[kind, fresh, 1] = first, second
    return int(fresh), True


@inner
def clear(room: Sorted, things: int) -> None:
    """Forget every number, and make ready for so many things of each kind."""
    size = 2
    while size < 2 * things:
        size *= 2
    for kind in range(_KINDS):
        room.counts[kind] = 0
    room.counts[_KINDS] = size - 1
    room.counts[_KINDS + 1] += 1


@inner
def sort_outcomes(rules: RuleArrays, state: Ints, actions: int, pairs: Ints, room: Sorted) -> int:
    """Write a row for each outcome of each world under each action. Returns how many."""
    patterns, first_outcome, outcomes = rules
    rows, groups, seats, sides = room.rows, room.groups, state[SEATS], room.rows.shape[1] - SIGHT
    total = 0
    for pair in range(len(pairs)):
        total += first_outcome[pairs[pair, TRANSITION] + 1] - first_outcome[pairs[pair, TRANSITION]]
    clear(room, sides * total)
    room.first_group[:actions] = NONE
    row = pair = 0
    for world in range((len(state) - HEADER) // 2):
        for action in range(actions):
            transition, seating = pairs[pair, TRANSITION], pairs[pair, SEATING]
            pair += 1
            for at in range(first_outcome[transition], first_outcome[transition + 1]):
                after, colouring = outcomes[at, NEXT], outcomes[at, NEXT + 1]
                pattern, heard = ENDED, 0
                if after != ENDED:
                    pattern = outcomes[at, HEARD]
                    heard = composed(outcomes[at, HEARD + 1], seating, seats)
                    heard = normal(patterns, pattern, heard, 0, seats)
                    colouring = composed(colouring, seating, seats)
                group, new = number_of(room, GROUPS, both(action, pattern), heard)
                if new:
                    groups[group, ACTION], groups[group, PATTERN] = action, pattern
                    groups[group, COLOURING], groups[group, READ_AS] = heard, group
                    groups[group, FIRST_ROW], groups[group, SIZE] = NONE, 0
                    groups[group, NEXT_GROUP] = room.first_group[action]
                    room.first_group[action] = group
                rows[row, WORLD], rows[row, OUTCOME], rows[row, PLACES] = world, at, seating
                rows[row, GROUP], rows[row, ONWARD], rows[row, NEXT_ROW] = group, NONE, NONE
                if after != LOST:
                    rows[row, ONWARD] = number_of(room, ONWARDS, after, colouring)[0]
                    _append(rows, groups, group, row)
                for side in range(sides):
                    column = TURNS + TURN_COLUMNS * side + MOVE
                    pattern = outcomes[at, column]
                    colouring = composed(outcomes[at, column + 1], seating, seats)
                    colouring = normal(patterns, pattern, colouring, 0, seats)
                    sight, new = number_of(room, SIGHTS, both(side, pattern), colouring)
                    rows[row, SIGHT + side] = sight
                    if new:
                        room.marks[SIGHTS, sight, 0] = NONE
                row += 1
    return row


@inner
def _append(rows: Ints, groups: Ints, group: int, row: int) -> None:
    if groups[group, SIZE]:
        rows[groups[group, LAST_ROW], NEXT_ROW] = row
    else:
        groups[group, FIRST_ROW] = row
    groups[group, LAST_ROW] = row
    groups[group, SIZE] += 1
