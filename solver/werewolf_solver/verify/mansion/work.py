"""A limit on work that does not depend on the machine, so a verdict is the same everywhere."""

import math


class OutOfWorkError(Exception):
    """A check would take more steps than it is allowed."""


class Work:
    """Counts steps. One is about the cost of moving one weight from one state to another."""

    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self.spent = 0

    def spend(self, steps: int) -> None:
        """Count steps, and raise OutOfWorkError once they pass the limit."""
        self.spent += steps
        if self.spent > self.limit:
            raise OutOfWorkError
