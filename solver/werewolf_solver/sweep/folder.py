"""A sweep's folder: what it holds already, and each new point as it arrives.

The points' own folders are the only state. Each is replaced as a whole, so a sweep that is killed
at any moment loses only the points that it was still solving.
"""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from werewolf_models.config import make_config
from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver._api import check_options
from werewolf_solver._keep import save_or_keep
from werewolf_solver.formats.result import check_output, read_result
from werewolf_solver.sweep.grid import Point
from werewolf_solver.sweep.resume import saved_outcome
from werewolf_solver.sweep.summary import check_summary, write_summary
from werewolf_solver.sweep.task import Outcome, Request, unpacked

Runner = Callable[[Sequence[Point], Request], Generator[Outcome, None, None]]

_KEPT = "kept the earlier result, which is better than this run's"

_SUMMARY_SHARE = 0.05
"""The most of a sweep's time that may go to rewriting its summary."""


class Sweep:
    """The points of a grid, each with its outcome so far."""

    def __init__(self, folder: Path, points: Sequence[Point], request: Request) -> None:
        """Check everything that can be checked before the work starts. Nothing is written."""
        check_options(request.options, request.time_limit)
        check_summary(folder)
        self.folder = folder
        self.request = request
        self._outcomes = {point.name: self._opening_outcome(point) for point in points}
        if all(outcome.status == "invalid" for outcome in self.outcomes):
            raise InputError(f"no point of this sweep is valid: {self.outcomes[0].message}")

    @property
    def outcomes(self) -> list[Outcome]:
        """Each point's outcome, in the grid's order."""
        return list(self._outcomes.values())

    @property
    def pending(self) -> list[Point]:
        """The points that are still to be solved."""
        return [outcome.point for outcome in self.outcomes if outcome.status == "pending"]

    def _opening_outcome(self, point: Point) -> Outcome:
        try:
            make_config(point.keys)
        except InputError as error:
            too_large = isinstance(error, TooLargeError)
            return Outcome(point, "refused" if too_large else "invalid", str(error))
        saved = saved_outcome(self.folder / point.name, point, self.request)
        if saved is None:
            check_output(self.folder / point.name)
        return saved or Outcome(point, "pending")

    def run(self, runner: Runner, finished: Callable[[Outcome], None]) -> None:
        """Solve the pending points. However this ends, the summary tells where each one stands."""
        summary_due = self._summarise()
        if not self.pending:
            return
        try:
            with closing(runner(self.pending, self.request)) as outcomes:
                for outcome in map(self._saved, outcomes):
                    self._outcomes[outcome.point.name] = outcome
                    finished(outcome)
                    if time.monotonic() >= summary_due:
                        summary_due = self._summarise()
        finally:
            self._summarise()

    def _saved(self, outcome: Outcome) -> Outcome:
        if outcome.result is not None:
            files = {name: partial(unpacked, table) for name, table in outcome.tables.items()}
            folder, limit = self.folder / outcome.point.name, self.request.time_limit
            stopped = limit is not None and outcome.result["seconds"] >= limit
            try:
                if not save_or_keep(folder, outcome.result, files, stopped):
                    return Outcome(
                        outcome.point, "stopped", _KEPT, read_result(folder), reused=True
                    )
            except InputError as error:
                return Outcome(outcome.point, "failed", str(error))
        return replace(outcome, tables={})

    def _summarise(self) -> float:
        """Write the summary, and return the time at which it may next be written."""
        started = time.monotonic()
        write_summary(self.folder, self.outcomes)
        return started + (time.monotonic() - started) / _SUMMARY_SHARE
