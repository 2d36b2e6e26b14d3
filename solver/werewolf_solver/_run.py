"""What every analysis is given, and what it hands back."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Options:
    """How to solve. ``None`` leaves the choice to the analysis."""

    method: Literal["cfr", "lp"] | None = None
    tolerance: float | None = None
    exact: bool = False
    starts: int = 1
    seed: int = 0


class Control:
    """The clock, the interrupt flag and the progress line of one run.

    Ctrl-C only sets `interrupted`. An analysis polls `stopped` between short steps, and then
    returns the best true bounds and strategies that it has.
    """

    def __init__(
        self, time_limit: float | None = None, progress: Callable[[str], None] | None = None
    ) -> None:
        self._started = time.monotonic()
        self._progress = progress
        self.time_limit = time_limit
        self.interrupted = False

    @property
    def elapsed(self) -> float:
        """Seconds since the run began."""
        return time.monotonic() - self._started

    @property
    def remaining(self) -> float:
        """Seconds left: infinite without a limit, and zero once interrupted."""
        if self.interrupted:
            return 0.0
        return math.inf if self.time_limit is None else max(0.0, self.time_limit - self.elapsed)

    @property
    def stopped(self) -> bool:
        """Whether the analysis should return what it has."""
        return self.remaining <= 0.0

    def report(self, line: str) -> None:
        """Offer a line of progress, with the current bounds. The listener limits the rate."""
        if self._progress is not None:
            self._progress(line)


@dataclass(frozen=True)
class Answer:
    """What an analysis found.

    `fields` are result fields, as plain JSON values. `files` maps each file's name to a function
    that yields its text in pieces; it is called only when the answer is saved.
    """

    method: str
    converged: bool
    fields: Mapping[str, Any]
    files: Mapping[str, Callable[[], Iterable[str]]] = field(default_factory=dict)
