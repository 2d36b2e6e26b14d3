"""A pause for Python's cycle collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
