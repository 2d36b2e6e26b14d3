"""What a verifier reports."""

from dataclasses import dataclass
from typing import NamedTuple


class Check(NamedTuple):
    """One claim of a result, in words with its numbers, and whether it holds.

    `passed` is None for a claim that would take too long to check.
    """

    claim: str
    passed: bool | None


@dataclass(frozen=True)
class Verdict:
    """All the checks of one output folder. It is true if it passed."""

    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        """Whether something was checked, and nothing failed."""
        return {check.passed for check in self.checks} - {None} == {True}

    def __bool__(self) -> bool:
        return self.passed
