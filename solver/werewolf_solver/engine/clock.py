"""The clock behind `solve_seconds`. It stands still while kernels and libraries are loaded."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class _Pauses(event.Listener):  # type: ignore[misc]
    """The time during which at least one thread was starting something up."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._depth = 0
        self._since = self._total = 0.0

    def on_start(self, _: Any) -> None:
        with self._lock:
            if not self._depth:
                self._since = time.perf_counter()
            self._depth += 1

    def on_end(self, _: Any) -> None:
        with self._lock:
            if self._depth == 1:
                self._total += time.perf_counter() - self._since
            self._depth = max(0, self._depth - 1)

    def now(self) -> float:
        with self._lock:
            return (self._since if self._depth else time.perf_counter()) - self._total


_PAUSES = _Pauses()
event.register("numba:compiler_lock", _PAUSES)  # Held both to compile and to load from the cache.


def working_seconds() -> float:
    """Seconds since some fixed moment, without start-up."""
    return _PAUSES.now()


@contextmanager
def starting_up() -> Iterator[None]:
    """Stop the clock, as for the late import of a heavy library."""
    _PAUSES.on_start(None)
    try:
        yield
    finally:
        _PAUSES.on_end(None)
