"""Numbers for records of integers. Records are compared whole, never by hash alone."""

from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.jit import inner, lean

Array = NDArray[Any]

_LOW: Final = (1 << 32) - 1
_MIXER: Final = 0x2545F4914F6CDD1D


class Records(NamedTuple):
    """Records, numbered from 0 in the order of their first sight."""

    slots: Array
    """A hash table. A slot has a record's hash above its number plus one, or else is 0."""
    starts: Array
    words: Array
    size: Array


def no_records() -> Records:
    """An empty store."""
    return Records(*[np.zeros(length, np.int64) for length in (64, 32, 64, 1)])


def grown(array: Array, length: int) -> Array:
    """The array if it is so long, or else a copy that is, filled up with zeros."""
    if len(array) >= length:
        return array
    longer = np.zeros((length + length // 2, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def with_room(records: Records, more: int, words: int) -> Records:
    """The same records, with room for so many more, of so many words in all."""
    slots, size = records.slots, int(records.size[0])
    if len(slots) < 2 * (size + more):
        slots = np.zeros(2 << (size + more).bit_length(), np.int64)
        _refile(records.slots, slots)
    starts = grown(records.starts, size + more + 1)
    return Records(slots, starts, grown(records.words, starts[size] + words), records.size)


@inner
def has_room(records: Records, more: int, words: int) -> bool:
    """Whether `with_room` would change nothing."""
    size = records.size[0] + more
    return bool(
        (len(records.slots) >= 2 * size)
        & (len(records.starts) > size)
        & (len(records.words) >= records.starts[records.size[0]] + words)
    )


@lean
def _refile(old: Array, slots: Array) -> None:
    last = len(slots) - 1
    for slot in old:
        if slot:
            at = slot >> 32 & last
            while slots[at]:
                at = at + 1 & last
            slots[at] = slot


@lean
def number(records: Records, words: Array, first: int, length: int) -> int:
    """The number of the record that starts at `first` in `words`. There must be room for it."""
    slots, starts, kept, size = records
    mixed = length
    for at in range(first, first + length):
        mixed = (mixed ^ mixed >> 29 ^ words[at]) * _MIXER
    mixed = ((mixed ^ mixed >> 31) * _MIXER >> 32) & _LOW >> 1
    place = mixed & len(slots) - 1
    while slots[place]:
        found = (slots[place] & _LOW) - 1
        if slots[place] >> 32 == mixed and starts[found + 1] - starts[found] == length:
            same = 0
            while same < length and kept[starts[found] + same] == words[first + same]:
                same += 1
            if same == length:
                return int(found)
        place = place + 1 & len(slots) - 1
    found = size[0]
    for at in range(length):
        kept[starts[found] + at] = words[first + at]
    starts[found + 1], size[0] = starts[found] + length, found + 1
    slots[place] = mixed << 32 | found + 1
    return int(found)


@lean
def _number_all(records: Records, words: Array, width: int, numbers: Array) -> None:
    for row in range(len(numbers)):
        numbers[row] = number(records, words, row * width, width)


class Rows:
    """Numbers for rows that have some integers, and some arrays with a byte for each seat."""

    def __init__(self, integers: int, arrays: int, seats: int) -> None:
        fields = [*["i4"] * integers, *[f"V{seats}"] * arrays]
        self._width = -(-(4 * integers + arrays * seats) // 8)
        self._names = [f"f{at}" for at in range(len(fields))]
        self._layout = np.dtype(
            {"names": self._names, "formats": fields, "itemsize": 8 * self._width}
        )
        self._integers, self._seats, self._records = integers, seats, no_records()

    def __len__(self) -> int:
        return int(self._records.size[0])

    def number(self, *columns: Array) -> Array:
        """The number of each row."""
        count = len(columns[0])
        words = np.zeros(count * self._width, np.int64)
        rows = words.view(self._layout)
        for name, column in zip(self._names, columns, strict=True):
            rows[name] = column if column.ndim == 1 else column.view(f"V{self._seats}")[:, 0]
        self._records = with_room(self._records, count, len(words))
        numbers = np.empty(count, np.int32)
        _number_all(self._records, words, self._width, numbers)
        return numbers

    def __getitem__(self, numbers: Array) -> list[Array]:
        """The columns of some rows."""
        rows = self._all().take(numbers, axis=0).view(self._layout)[:, 0]
        columns = [rows[name].copy() for name in self._names]
        arrays = [one.view(np.uint8).reshape(-1, self._seats) for one in columns[self._integers :]]
        return columns[: self._integers] + arrays

    def since(self, first: int) -> list[Any]:
        """The rows from a number on, as tuples of integers and bytes."""
        return list(self._all()[first:].view(self._layout)[:, 0].tolist())

    def _all(self) -> Array:
        return self._records.words[: len(self) * self._width].reshape(-1, self._width)
