"""Points solved on this machine's processes.

A standard process pool loses every task when one worker dies, and cannot say whose fault it was.
Here each worker has one point at a time, so a point that runs out of memory fails alone.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from werewolf_solver.sweep.grid import Point
from werewolf_solver.sweep.task import Outcome, Request, solve_point

_MOST_DEFAULT_JOBS = 8


def default_jobs() -> int:
    """One process for each core, but no more than ordinary memory can feed."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_DEFAULT_JOBS)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _serve(pipe: Connection, request: Request) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass that on to a process.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(solve_point(pipe.recv(), request))


class _Worker:
    """A process that solves one point after another, and so loads the kernels once."""

    point: Point

    def __init__(self, request: Request) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, request))
        # Ctrl-C is for the parent. The worker must ignore it from the start, while it imports too.
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, before)
        far_end.close()

    def give(self, point: Point) -> None:
        self.point = point
        with suppress(ConnectionError):  # `take` will find the process dead.
            self.pipe.send(point)

    def take(self) -> Outcome:
        try:
            outcome: Outcome = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            cause = f"its process died with code {self.process.exitcode}, perhaps out of memory"
            return Outcome(self.point, "failed", cause)
        return outcome

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def solve_locally(
    points: Sequence[Point], request: Request, jobs: int
) -> Generator[Outcome, None, None]:
    """Yield each point's outcome as it finishes. Closing the generator ends the processes."""
    waiting = deque(points)
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while waiting and len(workers) < jobs:
                workers.append(_Worker(request))
                workers[-1].give(waiting.popleft())
            ready = wait([worker.pipe for worker in workers])
            for worker in [worker for worker in workers if worker.pipe in ready]:
                yield worker.take()
                if waiting and worker.process.is_alive():
                    worker.give(waiting.popleft())
                else:
                    worker.end()
                    workers.remove(worker)
    finally:
        for worker in workers:
            worker.end()
