"""Numbering of variable-length integer records. Whole records are compared, never only hashes."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.jit import kernel, lean

Ints = NDArray[np.int64]

_GOLDEN = -0x61C8864680B583EB


class Records(NamedTuple):
    """An open-addressing table. Record ``i`` is ``data[starts[i] : starts[i + 1]]``."""

    size: Ints
    """One element: how many records there are."""
    buckets: Ints
    starts: Ints
    data: Ints


signed: Callable[[Any], int] = cast(Any, np.int64)
"""For kernels, where a sum of signed and unsigned 64-bit integers would be a float."""


@lean
def wrapped(value: int, factor: int, addend: int) -> int:
    """``value * factor + addend`` modulo 2**64. A signed overflow would be undefined."""
    return int(np.int64(np.uint64(value) * np.uint64(factor) + np.uint64(addend)))


@lean
def mix(value: int) -> int:
    """Scramble 64 bits."""
    value = wrapped(value ^ (value >> 31), _GOLDEN, 0)
    value = wrapped(value ^ (value >> 29), 0x2545F4914F6CDD1D, 0)
    return value ^ (value >> 32)


@kernel
def new_records(capacity: int, words: int) -> Records:
    """An empty table for `capacity` records (a power of two) of `words` integers in all."""
    starts = np.empty(capacity + 1, np.int64)
    starts[0] = 0
    buckets = np.full(2 * capacity, -1, np.int64)
    return Records(np.zeros(1, np.int64), buckets, starts, np.empty(words, np.int64))


@kernel
def sized_for(records: int, words: int) -> Records:
    """An empty table that will not need more room."""
    capacity = 2
    while capacity < records:
        capacity *= 2
    return new_records(capacity, words)


@kernel
def record_at(table: Records, index: int) -> Ints:
    """A view of one record."""
    return table.data[table.starts[index] : table.starts[index + 1]]


@lean
def _bucket(table: Records, record: Ints) -> int:
    """The bucket that holds this record, or the empty one where it belongs."""
    _, buckets, starts, data = table
    length = len(record)
    digest = length
    for at in range(length):
        digest = wrapped(wrapped(digest, 1, record[at]), _GOLDEN, 0)
        digest ^= digest >> 29
    bucket = mix(digest) & (len(buckets) - 1)
    while buckets[bucket] >= 0:
        start = starts[buckets[bucket]]
        if starts[buckets[bucket] + 1] - start == length:
            at = 0
            while at < length and data[start + at] == record[at]:
                at += 1
            if at == length:
                break
        bucket = (bucket + 1) & (len(buckets) - 1)
    return bucket


@lean
def find(table: Records, record: Ints) -> int:
    """The number of a record, or -1."""
    return int(table.buckets[_bucket(table, record)])


@lean
def intern(table: Records, record: Ints) -> int:
    """The number of a record, which is added if new. Call `with_room` first."""
    bucket = _bucket(table, record)
    if table.buckets[bucket] < 0:
        index = table.size[0]
        start = table.starts[index]
        for at in range(len(record)):
            table.data[start + at] = record[at]
        table.starts[index + 1] = start + len(record)
        table.buckets[bucket] = index
        table.size[0] += 1
    return int(table.buckets[bucket])


@lean
def has_room(table: Records, words: int) -> bool:
    """Whether one more record of this length fits."""
    size = table.size[0]
    return bool(size + 1 < len(table.starts) and table.starts[size] + words <= len(table.data))


@kernel
def with_room(table: Records, words: int) -> Records:
    """This table, or a larger copy, with room for one more record of this length."""
    if has_room(table, words):
        return table
    size, capacity = table.size[0], len(table.starts) - 1
    needed = max(len(table.data), 2 * (table.starts[size] + words))
    larger = new_records(2 * capacity if 2 * size > capacity else capacity, needed)
    for index in range(size):
        intern(larger, record_at(table, index))
    return larger


@lean
def sort_distinct(values: Ints) -> int:
    """Sort in place, move the distinct values to the front, and count them.

    A Shell sort: the lists are short, and it compiles far faster than NumPy's.
    """
    gap = 1
    while 9 * gap < len(values):
        gap = 3 * gap + 1
    while gap:
        for at in range(gap, len(values)):
            value, hole = values[at], at
            while hole >= gap and values[hole - gap] > value:
                values[hole] = values[hole - gap]
                hole -= gap
            values[hole] = value
        gap //= 3
    count = min(1, len(values))
    for at in range(1, len(values)):
        if values[at] != values[count - 1]:
            values[count] = values[at]
            count += 1
    return count


@lean
def position_in(values: Ints, value: int) -> int:
    """Where a value stands in a sorted array that holds it."""
    low, high = 0, len(values) - 1
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


def with_space(table: Records, records: int, words: int) -> Records:
    """This table, or a larger copy, with room for so many more records and integers."""
    size = int(table.size[0])
    used = int(table.starts[size])
    if used + words > len(table.data):
        data = np.empty(used + used // 2 + words, np.int64)
        data[:used] = table.data[:used]
        table = table._replace(data=data)
    if size + records + 1 < len(table.starts):
        return table
    larger = new_records(1 << (size + records + 1).bit_length(), 0)._replace(data=table.data)
    _add_all(table, larger)
    return larger


@lean
def _add_all(source: Records, target: Records) -> None:
    for index in range(source.size[0]):
        intern(target, record_at(source, index))
