"""What a verifier reports."""

from dataclasses import dataclass
from typing import NamedTuple


class Check(NamedTuple):
    """One claim of a result, in words with its numbers, and whether it holds.

    `passed` is None for a claim that was not checked, or that rests on one that was not.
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

    @property
    def complete(self) -> bool:
        """Whether no claim was left unchecked."""
        return all(check.passed is not None for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed
