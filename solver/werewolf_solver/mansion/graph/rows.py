"""A table of integers that Python appends to and kernels read."""

from collections.abc import Sequence

import numpy as np

from werewolf_solver.mansion.graph.records import Ints


class Rows:
    """Rows of one width. An array that was handed out stays valid while more rows are added."""

    def __init__(self, width: int) -> None:
        self._width, self._stored = width, 0
        self._array = np.empty((1024, width), np.int64)
        self._waiting: list[Sequence[int]] = []
        self.append = self._waiting.append

    def __len__(self) -> int:
        return self._stored + len(self._waiting)

    @property
    def array(self) -> Ints:
        """All rows so far."""
        end = len(self)
        if end > len(self._array):
            self._array = np.resize(self._array, (2 * end, self._width))
        if self._waiting:
            self._array[self._stored : end] = self._waiting
            self._stored = end
            self._waiting.clear()
        return self._array[:end]
