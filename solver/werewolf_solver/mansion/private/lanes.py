"""Work on two threads that neither wait for each other nor let the clock decide a result."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Final, TypeVar

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.mansion.graph.records import Ints

THREADS: Final = 2
_GLANCE: Final = 0.05
"""Seconds between looks at the clock."""

Task = Callable[[], object]
R = TypeVar("R")


def new_halt() -> Ints:
    """A flag that kernels poll. Once it is set they give up."""
    return np.zeros(1, np.int64)


@contextmanager
def _threads(halt: Ints) -> Iterator[ThreadPoolExecutor]:
    with ThreadPoolExecutor(THREADS) as threads:
        try:
            yield threads
        finally:
            halt[0] = 1


@contextmanager
def workers(control: Control) -> Iterator[tuple[Ints, Callable[[list[Task]], None]]]:
    """A halt flag, and a way to run tasks that sets it when the run must stop."""
    halt = new_halt()
    with _threads(halt) as threads:

        def run(tasks: list[Task]) -> None:
            halt[0] |= control.stopped
            futures = [threads.submit(task) for task in tasks]
            while wait(futures, timeout=_GLANCE).not_done:
                halt[0] |= control.stopped
            for future in futures:
                future.result()

        yield halt, run


def run_lanes(
    lanes: Sequence[Callable[[], R]],
    results: Sequence[R],
    due: Callable[[list[R]], list[int]],
    control: Control,
    halt: Ints,
    report: Callable[[list[R]], None],
) -> list[R]:
    """Call lanes until none is due or the run stops, and give the last result of each.

    `due` lists the lanes that need another call after these results, the most urgent first. A run
    that ends by itself gives what one thread would, by always calling the first. Spare threads work
    ahead, and their results wait for their turn; a run that is stopped counts those too.
    """
    taken, latest = list(results), list(results)
    waiting: list[deque[R]] = [deque() for _ in lanes]
    running: dict[int, Future[R]] = {}
    with _threads(halt) as threads:
        while not control.stopped:
            while (urgent := due(taken)) and waiting[urgent[0]]:
                taken[urgent[0]] = waiting[urgent[0]].popleft()
            if not urgent:
                return taken
            for lane in (urgent[0], *due(latest)):
                if lane not in running and len(running) < THREADS:
                    running[lane] = threads.submit(lanes[lane])
            wait(running.values(), _GLANCE, FIRST_COMPLETED)
            for lane in [lane for lane, future in running.items() if future.done()]:
                latest[lane] = running.pop(lane).result()
                waiting[lane].append(latest[lane])
                report(latest)
    return [running[lane].result() if lane in running else one for lane, one in enumerate(latest)]
