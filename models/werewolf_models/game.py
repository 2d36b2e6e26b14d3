"""The protocol that every game meets.

A game is a graph of immutable, hashable positions. A position does not record who knows what:
each move says what every player observes. A player's information set is the list of their own
moves and of their observations (``None`` is no observation), so recall is perfect by construction.
All positions of one information set offer the same labels in the same order.
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Final, Generic, NamedTuple, Protocol, TypeVar

CHANCE: Final = -1
END: Final = -2

P = TypeVar("P", bound=Hashable)


class Move(NamedTuple, Generic[P]):
    """One way on from a position. Only a move of chance has a probability."""

    label: str
    after: P
    seen: tuple[Hashable, ...]
    probability: Fraction | None = None


class Game(Protocol[P]):
    """A finite game with perfect recall."""

    @property
    def players(self) -> tuple[str, ...]:
        """The players' names, in the order of observations and payoffs."""

    def start(self) -> P:
        """The first position."""

    def mover(self, position: P) -> int:
        """The index of the player to move, or CHANCE, or END."""

    def moves(self, position: P) -> Sequence[Move[P]]:
        """The moves from a position that is not an end."""

    def payoffs(self, position: P) -> tuple[Fraction, ...]:
        """What each player gets at an end."""
