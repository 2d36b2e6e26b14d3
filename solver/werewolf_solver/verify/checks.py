"""What a verifier reports."""

from dataclasses import dataclass
from typing import NamedTuple


class Check(NamedTuple):
    """One claim of a result, in words with its numbers, and whether it holds."""

    claim: str
    passed: bool


@dataclass(frozen=True)
class Verdict:
    """All the checks of one output folder. It is true only if every one passed."""

    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        """Whether something was checked, and nothing failed."""
        return bool(self.checks) and all(check.passed for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed
