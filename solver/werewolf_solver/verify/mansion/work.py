"""A limit on work that does not depend on the machine, so a verdict is the same everywhere."""

import math
from typing import Final

CALL: Final = 4
"""The steps for playing a position, or reading a place in a table."""
NODE: Final = 1 / 4
ROW: Final = 1 / 32
"""For a row of the graph's arrays, each time that it is looked up."""
ENTRY: Final = 1 / 128
"""For moving one weight along one edge."""


class OutOfWorkError(Exception):
    """A check would take more steps than it is allowed."""


class Work:
    """Counts steps. One takes about five microseconds."""

    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self.spent = 0.0

    def spend(self, steps: float) -> None:
        """Count steps, and raise OutOfWorkError once they pass the limit."""
        self.spent += steps
        if self.spent > self.limit:
            raise OutOfWorkError
