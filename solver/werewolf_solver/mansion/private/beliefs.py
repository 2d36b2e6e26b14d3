"""Beliefs, as runs of rows on one stack, and the memory of their values.

A row is one case that the responder cannot rule out: what it has just observed (TAG), a world
with the opponent's place in its strategy above it (CASE), the liars' MARKS, and a WEIGHT.
"""

from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.records import (
    Ints,
    Records,
    find,
    has_room,
    intern,
    sized_for,
)
from werewolf_solver.mansion.private.outlook import Floats

TAG, CASE, MARKS, WEIGHT = range(4)
PLACE_AT: Final = 38
WORLD_BITS: Final = (1 << PLACE_AT) - 1
_ROUNDED_BITS: Final = 14
"""Weights that agree but for these last bits, to 4e-12 of their size, count as equal."""


class Stack(NamedTuple):
    """The rows, seen as integers and as floats."""

    rows: Ints
    weights: Floats


class Memory(NamedTuple):
    """Beliefs searched so far. It starts afresh when it is full."""

    beliefs: Records
    values: Floats
    """A belief's value, or minus one minus an upper bound on it."""
    moves: Ints
    """The move that reaches a value."""
    key: Ints


def new_stack(size: int) -> Stack:
    """An empty stack. Memory is taken only as it fills."""
    rows = np.zeros((size, 4), np.int64)
    return Stack(rows, rows.view(np.float64))


def new_memory(beliefs: int) -> Memory:
    """An empty memory for so many beliefs, a power of two."""
    return Memory(
        sized_for(beliefs, 24 * beliefs),
        np.zeros(beliefs),
        np.zeros(beliefs, np.int64),
        np.zeros(beliefs, np.int64),
    )


@lean
def push(stack: Stack, top: int, tag: int, case: int, marks: int, weight: float) -> int:
    """Add a row, and give the new top. On a full stack the top stays at the last row."""
    stack.rows[top, TAG], stack.rows[top, CASE], stack.rows[top, MARKS] = tag, case, marks
    stack.weights[top, WEIGHT] = weight
    return min(top + 1, len(stack.rows) - 1)


@inner
def push_scaled(stack: Stack, low: int, high: int, top: int) -> tuple[float, int]:
    """Copy a run without its tags, with weights that add to one. Gives its mass, and the top."""
    mass = 0.0
    for at in range(low, high):
        mass += stack.weights[at, WEIGHT]
    for at in range(low, high):
        weight = stack.weights[at, WEIGHT] / mass
        top = push(stack, top, 0, stack.rows[at, CASE], stack.rows[at, MARKS], weight)
    return mass, top


@lean
def sort_and_merge(stack: Stack, low: int, high: int) -> int:
    """Sort a run, add up the weights of equal cases, and give its new end."""
    rows, weights = stack
    gap = 1
    while 9 * gap < high - low:
        gap = 3 * gap + 1
    while gap:
        for at in range(low + gap, high):
            tag, case, marks, weight = rows[at, 0], rows[at, 1], rows[at, 2], rows[at, 3]
            hole = at
            while hole - gap >= low and _after(rows, hole - gap, tag, case, marks):
                for column in range(4):
                    rows[hole, column] = rows[hole - gap, column]
                hole -= gap
            rows[hole, 0], rows[hole, 1], rows[hole, 2], rows[hole, 3] = tag, case, marks, weight
        gap //= 3
    end = min(low + 1, high)
    for at in range(low + 1, high):
        if _after(rows, at, rows[end - 1, TAG], rows[end - 1, CASE], rows[end - 1, MARKS]):
            for column in range(4):
                rows[end, column] = rows[at, column]
            end += 1
        else:
            weights[end - 1, WEIGHT] += weights[at, WEIGHT]
    return end


@inner
def _after(rows: Ints, at: int, tag: int, case: int, marks: int) -> bool:
    if rows[at, TAG] != tag:
        return bool(rows[at, TAG] > tag)
    return bool(rows[at, CASE] > case or (rows[at, CASE] == case and rows[at, MARKS] > marks))


@inner
def merged_into(rows: Ints, low: int, high: int, row: int) -> int:
    """The row of a sorted run that has the tag, case and marks of a row outside it."""
    while high - low > 1:
        middle = (low + high) >> 1
        if _after(rows, middle, rows[row, TAG], rows[row, CASE], rows[row, MARKS]):
            high = middle
        else:
            low = middle
    return low


@inner
def run_end(rows: Ints, low: int, high: int) -> int:
    """Where the rows that share the tag of row `low` end."""
    end = low + 1
    while end < high and rows[end, TAG] == rows[low, TAG]:
        end += 1
    return end


@inner
def rounded(weight_bits: int) -> int:
    """A weight's bits without those that the order of additions can change."""
    return weight_bits + (1 << _ROUNDED_BITS - 1) >> _ROUNDED_BITS


@inner
def _write_key(key: Ints, rows: Ints, low: int, high: int, first: int, second: int) -> int:
    length = 2 + 3 * (high - low)
    if length > len(key):
        return 0
    key[0], key[1] = first, second
    for at in range(high - low):
        key[2 + 3 * at], key[3 + 3 * at] = rows[low + at, CASE], rows[low + at, MARKS]
        key[4 + 3 * at] = rounded(rows[low + at, WEIGHT])
    return length


@inner
def recall(
    memory: Memory, rows: Ints, low: int, high: int, first: int, second: int
) -> tuple[float, bool, int]:
    """An upper bound on a belief's value, whether it is the value, and if so the best move.

    Two words name the belief's stage.
    """
    length = _write_key(memory.key, rows, low, high, first, second)
    number = find(memory.beliefs, memory.key[:length])
    if number < 0:
        return 1.0, False, -1
    value = memory.values[number]
    return (value, True, memory.moves[number]) if value >= 0 else (-1 - value, False, -1)


@inner
def remember(
    memory: Memory,
    rows: Ints,
    low: int,
    high: int,
    first: int,
    second: int,
    value: float,
    exact: bool,
    move: int,
) -> None:
    """Keep a value, or an upper bound on it, for `recall`."""
    length = _write_key(memory.key, rows, low, high, first, second)
    if not has_room(memory.beliefs, length):
        memory.beliefs.size[0] = 0
        for bucket in range(len(memory.beliefs.buckets)):
            memory.beliefs.buckets[bucket] = -1
    if length:
        value = max(value, 0.0)
        number = intern(memory.beliefs, memory.key[:length])
        memory.values[number], memory.moves[number] = value if exact else -1 - value, move
