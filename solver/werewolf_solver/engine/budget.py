"""A share of a run's time."""

from collections.abc import Callable

from werewolf_solver._run import Control


class Budget(Control):
    """Stops when its own seconds are spent, or when the run that it is part of stops.

    Its lines of progress go to the run's listener, unless it has a `progress` of its own.
    """

    def __init__(
        self, run: Control, seconds: float | None, progress: Callable[[str], None] | None = None
    ) -> None:
        super().__init__(seconds, progress or run.report)
        self._run = run

    @property
    def remaining(self) -> float:
        """Seconds left of this share, or of the run if that has fewer."""
        return min(super().remaining, self._run.remaining)


def end_early(run: Control) -> None:
    """Count the run's time as spent, because what is left is too little for its next step."""
    run.time_limit = run.elapsed
