"""Work on many rows at once. A row has numbers, and arrays with a byte for each seat."""

from collections.abc import Callable, Sequence
from typing import Any, Final

import numpy as np

from werewolf_solver.engine.jit import lean
from werewolf_solver.verify.mansion.records import Array, Rows, grown
from werewolf_solver.verify.mansion.work import CALL, ROW, Work

BITS: Final = 5
"""These hold a seat's number."""


@lean
def _rank(keys: Array, ranks: Array, classes: Array) -> None:
    for row in range(len(keys)):
        for seat in range(keys.shape[1]):
            key, below, before = keys[row, seat], 0, 0
            for other in range(keys.shape[1]):
                below += keys[row, other] < key
                before += (keys[row, other] == key) & (other < seat)
            ranks[row, seat], classes[row, seat] = below + before, below


def ranked(*arrays: Array) -> tuple[Array, Array]:
    """Each seat's place when they are sorted by the arrays, and the first place of its like."""
    keys = arrays[0].astype(np.int32)
    for array in arrays[1:]:
        keys <<= BITS
        keys |= array
    ranks, classes = np.empty(keys.shape, np.uint8), np.empty(keys.shape, np.uint8)
    _rank(keys, ranks, classes)
    return ranks, classes


@lean
def _move(array: Array, ranks: Array, moved: Array, back: bool) -> None:
    for row in range(len(array)):
        for seat in range(array.shape[1]):
            if back:
                moved[row, seat] = array[row, ranks[row, seat]]
            else:
                moved[row, ranks[row, seat]] = array[row, seat]


def by_rank(array: Array, ranks: Array) -> Array:
    """What is given for each seat, in the order of the ranks."""
    _move(array, ranks, moved := np.empty_like(array), False)
    return moved


def by_seat(array: Array, ranks: Array) -> Array:
    """What is given for each rank, in the order of the seats."""
    _move(array, ranks, moved := np.empty_like(array), True)
    return moved


def taken(columns: Sequence[Array], rows: Array) -> list[Array]:
    """Some rows of some columns."""
    return [column.take(rows, axis=0) for column in columns]


def where(columns: Sequence[Array], which: Array) -> list[Array]:
    """The rows for which something is true."""
    return list(columns) if which.all() else taken(columns, np.flatnonzero(which))


def joined(*parts: Sequence[Array]) -> list[Array]:
    """The rows of some sets of columns, one after another."""
    return [np.concatenate(columns) for columns in zip(*parts, strict=True)]


def distinct(numbers: Array) -> Array:
    """Each number once, in order. This is quicker than NumPy's `unique`, which hashes."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) > 0]


def totals(groups: Array, weights: Array) -> Array:
    """The weight of each group."""
    sums = np.zeros(groups.max(initial=-1) + 1, weights.dtype)
    np.add.at(sums, groups, weights)
    return sums


def firsts(numbers: Array) -> Array:
    """Where each number first stands, if they are given out in order of first sight."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


class Lists:
    """A list of rows for each of some numbers."""

    def __init__(self, work: Work) -> None:
        self.first, self.count = np.zeros(0, np.int64), np.zeros(0, np.int32)
        self.columns: list[Array] = []
        self._size, self._work = 0, work

    def put(self, numbers: Array, counts: Array, columns: Sequence[Array]) -> None:
        """Keep some lists, whose rows follow one another."""
        self.reserve(numbers.max() + 1)
        self.first[numbers] = self._size + np.cumsum(counts) - counts
        self.count[numbers] = counts
        start, self._size = self._size, self._size + len(columns[0])
        self.columns = self.columns or [column[:0] for column in columns]
        for at, column in enumerate(columns):
            self.columns[at] = grown(self.columns[at], self._size)
            self.columns[at][start : self._size] = column

    def reserve(self, numbers: int) -> None:
        """Give each number below this one a list, which is empty at first."""
        self.first, self.count = grown(self.first, numbers), grown(self.count, numbers)

    def get(self, numbers: Array) -> tuple[Array, list[Array]]:
        """The rows of some lists, each with its list's place among `numbers`."""
        counts = self.count[numbers]
        ends = np.cumsum(counts)
        self._work.spend(ROW * int(counts.sum()))
        owners = np.repeat(np.arange(len(numbers)), counts)
        rows = (self.first[numbers] - ends + counts)[owners] + np.arange(len(owners))
        return owners, taken(self.columns, rows)


class Tabulated:
    """A function from a row to some rows, which is called once for each distinct one.

    It takes integers and then bytes. Each row that it gives has a chance, then integers and bytes.
    """

    def __init__(
        self,
        function: Callable[..., Sequence[tuple[Any, ...]]],
        arguments: Rows,
        chances: type,
        work: Work,
    ) -> None:
        self._function, self._arguments, self._chances = function, arguments, chances
        self._lists, self._work, self._done = Lists(work), work, 0

    def __call__(self, *columns: Array) -> tuple[Array, list[Array]]:
        """What the function gives for each of some rows, as `Lists.get` does."""
        numbers = self._arguments.number(*columns)
        if new := self._arguments.since(self._done):
            self._work.spend(CALL * len(new))
            lists = [self._function(*arguments) for arguments in new]
            chances, *rest = zip(*[row for rows in lists for row in rows], strict=True)
            results = [np.array(chances, self._chances), *map(_column, rest)]
            counts = np.array([*map(len, lists)])
            self._lists.put(self._done + np.arange(len(new)), counts, results)
            self._done += len(new)
        return self._lists.get(numbers)


def _column(cells: Sequence[Any]) -> Array:
    if isinstance(cells[0], bytes):
        return np.frombuffer(b"".join(cells), np.uint8).reshape(len(cells), -1)
    return np.array(cells, np.int32)
