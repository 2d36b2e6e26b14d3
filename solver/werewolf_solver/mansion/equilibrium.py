"""What each method for the three-sided result hands back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

MOST_PLAYERS = 12
"""Of a deck whose three sides are solved on the graph."""

BySide = tuple[float, float, float]
"""One number each for the Village, the Werewolves and the Fox."""

ClaimMix = Mapping[tuple[str, ...], float]
"""The chance of each multiset of claims by one side, in the order of `deck.claimable`."""


@dataclass(frozen=True)
class Equilibrium:
    """Three strategies, their win rates, and upper bounds on what each side gains by deviating.

    It is only as near to an equilibrium as `gains` say. `files` holds the three sides' tables, as
    in `Answer.files`; the rates and the gains are those of these very tables. Without a Fox,
    `fox_claims` is empty and the Fox's table has no rows.
    """

    rates: BySide
    gains: tuple[float, ...]
    """By side, and then the Madman's if he plays."""
    method: str
    files: Mapping[str, Callable[[], Iterable[str]]]
    werewolf_claims: ClaimMix = field(default_factory=dict)
    fox_claims: ClaimMix = field(default_factory=dict)
    iterations: int = 0
    solve_seconds: float = 0.0
    threats: bool = False
    """Whether the Village answers some unplayed claims by playing to beat the claimant."""
    madman_claims: ClaimMix = field(default_factory=dict)

    @property
    def largest_gain(self) -> float:
        """What the tolerance is compared with."""
        return max(self.gains)
