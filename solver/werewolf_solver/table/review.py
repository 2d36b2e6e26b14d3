"""What a practice game's moves cost, in either game."""

from collections.abc import Iterable
from typing import Final, NamedTuple

_VISIBLE: Final = 5e-5


class Mistake(NamedTuple):
    """A move and a better one, each with the user's chance of winning, by what the user knew."""

    when: str
    move: str
    value: float
    best: str
    best_value: float
    exact: bool = True
    """Otherwise the values are estimates."""

    @property
    def cost(self) -> float:
        """The chance of winning that was lost. A hundredth is a point."""
        return self.best_value - self.value


def costliest(mistakes: Iterable[Mistake]) -> list[Mistake]:
    """Those that cost anything, the costliest first."""
    return sorted((one for one in mistakes if one.cost >= _VISIBLE), key=lambda one: -one.cost)
