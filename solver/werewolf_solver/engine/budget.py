"""A share of a run's time."""

from werewolf_solver._run import Control


class Budget(Control):
    """Stops when its own seconds are spent, or when the run that it is part of stops."""

    def __init__(self, run: Control, seconds: float) -> None:
        super().__init__(seconds, run.report)
        self._run = run

    @property
    def remaining(self) -> float:
        """Seconds left of this share, or of the run if that has fewer."""
        return min(super().remaining, self._run.remaining)
