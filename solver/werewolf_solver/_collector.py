"""When memory is collected, and when it goes back to the system."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def trim() -> None:
    """Give freed memory back. After a large graph, glibc would keep hundreds of megabytes."""
    if sys.platform == "linux":
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


@contextmanager
def paused() -> Iterator[None]:
    """For work that makes much and drops most of it, which one scan afterwards can free."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@contextmanager
def uncollected() -> Iterator[None]:
    """For work that keeps all that it makes, where scanning that for cycles is time lost."""
    running = gc.isenabled()
    with paused():
        yield
        if running:
            gc.freeze()  # This pair moves all to the oldest generation, which is seldom scanned.
            gc.unfreeze()
