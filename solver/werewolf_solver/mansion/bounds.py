"""What each method for the Village's guarantee hands back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from werewolf_models.config import MansionConfig
from werewolf_solver.formats.step_table import StepTable

DEFAULT_TOLERANCE = 1e-4

Profile = tuple[str, ...]
"""The claims that the Werewolves and the Fox make, as in `deck.claim_profiles`."""

TableWriter = Callable[[StepTable], None]
"""Adds steps and their `start` rows to a table."""


@dataclass(frozen=True)
class ProfileBounds:
    """Bounds on the Village's chance when the adversary keeps to one claim profile.

    `plan` writes the part of the Village's table that secures `lower` under these claims, and
    `reply` writes a whole adversary's table that holds the Village to `upper`. The bounds are
    fractions only if they were proven in rational arithmetic.
    """

    profile: Profile
    lower: float | Fraction = 0
    upper: float | Fraction = 1
    plan: TableWriter | None = None
    reply: TableWriter | None = None
    opening: Mapping[str, float] | None = None
    """The plan's first execution by claimed role, if that is known without writing the plan."""
    iterations: int = 0
    """Of CFR, if that was the method."""


class Certifier(Protocol):
    """Proves bounds from tables in fractions, or gives None. Whoever starts a run supplies it."""

    def lower_bound(
        self, config: MansionConfig, plan: StepTable, profile: Profile, expected: float
    ) -> Fraction | None:
        """What a plan secures under these claims, which the solver puts at `expected`."""

    def upper_bound(self, config: MansionConfig, reply: StepTable) -> Fraction | None:
        """The most that the Village wins against an adversary's table."""


def village_table(profiles: Iterable[ProfileBounds]) -> StepTable:
    """The Village's plans under these claim profiles, as one table."""
    table = StepTable()
    for one in profiles:
        if one.plan is not None:
            one.plan(table)
    return table


def adversary_table(profiles: Iterable[ProfileBounds]) -> StepTable:
    """The reply that proves the least upper bound."""
    table = StepTable()
    worst = min(profiles, key=lambda one: (one.upper, one.reply is None))
    if worst.reply is not None:
        worst.reply(table)
    return table
