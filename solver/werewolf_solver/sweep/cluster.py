"""Points solved on a Dask cluster, whose scheduler hands a dead worker's points to the others."""

import logging
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError

from werewolf_models.errors import InputError, quoted
from werewolf_solver._run import Control
from werewolf_solver.sweep.grid import Point
from werewolf_solver.sweep.task import Outcome, Request, solve_point

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2
_NO_LIMIT = "start the workers with --memory-limit 0"


def _solve_while_wanted(point: Point, request: Request) -> Outcome:
    """Solve a point on a worker, and stop if the sweep that asked for it has gone.

    Dask cannot end a running task: it only marks it as cancelled.
    """
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    control, done = Control(request.time_limit), threading.Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            if task.state == "cancelled":
                control.interrupted = True

    threading.Thread(target=watch, daemon=True).start()
    try:
        return solve_point(point, request, control)
    finally:
        done.set()


def solve_on_cluster(
    points: Sequence[Point], request: Request, address: str, notify: Callable[[str], None]
) -> Generator[Outcome, None, None]:
    """Yield each point's outcome as it finishes. Closing the generator stops the rest."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("--scheduler needs Dask: install werewolf-solver[cluster]") from None
    for logger in ("distributed", "distributed.client"):  # They would repeat our errors at length.
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {quoted(address)}: {error}") from None
    with client:
        if not client.nthreads():
            notify("The scheduler has no workers yet: waiting for one.")
        workers = client.scheduler_info()["workers"].values()
        if limit := min(filter(None, (worker["memory_limit"] for worker in workers)), default=0):
            notify(
                f"Dask kills a worker that nears its memory limit, here {limit / 1e9:.1f} GB. "
                f"For larger solves, {_NO_LIMIT}."
            )
        running = {
            client.submit(_solve_while_wanted, point, request, pure=False, priority=-place): point
            for place, point in enumerate(points)
        }
        for future in as_completed(running, loop=client.loop):
            point = running.pop(future)
            try:
                outcome = future.result()
            except KilledWorker:
                cause = f"each worker that tried it died, perhaps out of memory: {_NO_LIMIT}"
                outcome = Outcome(point, "failed", cause)
            except Exception as error:
                if isinstance(error, CancelledError) or client.status != "running":
                    raise InputError(
                        f"lost the scheduler at {quoted(address)}: run the sweep again to resume"
                    ) from None
                outcome = Outcome(point, "failed", f"{type(error).__name__}: {error}")
            yield outcome
            future.release()
