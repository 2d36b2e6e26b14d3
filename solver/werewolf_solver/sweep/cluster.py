"""Points solved on a Dask cluster, whose scheduler hands a dead worker's points to the others."""

import logging
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError

from werewolf_models.errors import InputError, quoted
from werewolf_solver.sweep.grid import Point
from werewolf_solver.sweep.task import Outcome, Request, solve_point

_CONNECT_SECONDS = 10


def solve_on_cluster(
    points: Sequence[Point], request: Request, address: str, notify: Callable[[str], None]
) -> Generator[Outcome, None, None]:
    """Yield each point's outcome as it finishes. Closing the generator withdraws the rest."""
    try:
        from distributed import Client, as_completed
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
        running = {
            client.submit(solve_point, point, request, pure=False, priority=-place): point
            for place, point in enumerate(points)
        }
        for future in as_completed(running, loop=client.loop):
            point = running.pop(future)
            try:
                outcome = future.result()
            except Exception as error:
                if isinstance(error, CancelledError) or client.status != "running":
                    raise InputError(
                        f"lost the scheduler at {quoted(address)}: run the sweep again to resume"
                    ) from None
                outcome = Outcome(point, "failed", f"{type(error).__name__}: {error}")
            yield outcome
            future.release()
