"""The decorators for Numba kernels."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

from numba.core import config, event

from werewolf_solver.engine.jit.dispatch import Callee, Entry

F = TypeVar("F", bound=Callable[..., Any])


def _compiled(kind: type, function: F, **options: Any) -> F:
    return function if config.DISABLE_JIT else cast(F, kind(function, **options))


def kernel(function: F) -> F:
    """Compile on first use, cached where a folder is writable, and run without the GIL."""
    return _compiled(Entry, function, _nrt=True)  # Left unsaid, it is inherited from a caller.


def lean(function: F) -> F:
    """A kernel that allocates nothing, so it needs no reference counts: it compiles faster."""
    return _compiled(Entry, function, _nrt=False)


def unrolled(function: F) -> F:
    """A lean kernel whose loops are worth unrolling, though that is slower to compile."""
    return _compiled(Entry, function, _nrt=False, unroll=True)


def inner(function: F) -> F:
    """A lean kernel that only other kernels can call."""
    return _compiled(Callee, function, _nrt=False)


def inlined(function: F) -> F:
    """A small kernel that is pasted into its callers."""
    return _compiled(Entry, function, _nrt=True, inline="always")


class _Steps(event.Listener):  # type: ignore[misc]
    def __init__(self, callback: Callable[[], object]) -> None:
        self._callback = callback

    def on_start(self, _: Any) -> None:
        self._callback()

    def on_end(self, _: Any) -> None:
        """Only starts are reported."""


@contextmanager
def while_compiling(callback: Callable[[], object]) -> Iterator[None]:
    """Call back before each step of compiling a kernel that the cache does not hold.

    The call comes from the thread that compiles. To give up, raise KeyboardInterrupt in it.
    """
    with event.install_listener("numba:run_pass", _Steps(callback)):
        yield


@contextmanager
def announcing(callback: Callable[[], object]) -> Iterator[None]:
    """Call back once, just before the first kernel that the cache does not hold is compiled."""
    with while_compiling(cache(callback)):
        yield
