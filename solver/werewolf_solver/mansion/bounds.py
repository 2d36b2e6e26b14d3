"""What each method for the Village's guarantee hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from werewolf_solver.formats.step_table import StepTable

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
