"""What a crib means. It is a decision list: the first row that applies gives the move."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Final, NamedTuple

from werewolf_solver.table.crib.conditions import Player, Scene, Vocabulary

MOST_ROWS: Final = 24
"""So many fit on a page."""


class Row(NamedTuple):
    """If all of `when` holds, then with this chance, make the move on a player who fits `who`."""

    move: str
    when: tuple[str, ...] = ()
    who: tuple[str, ...] = ()
    chance: Fraction = Fraction(1)

    @property
    def size(self) -> int:
        """How much there is to read."""
        return 1 + len(self.when) + len(self.who) + (self.chance != 1)


Crib = tuple[Row, ...]


class Found(NamedTuple):
    """One side's crib, with what it is sure to win."""

    crib: Crib
    secures: float = 0.0
    exact: bool = False
    """Whether a best response holds it to just that."""
    lengths: tuple[tuple[int, float], ...] = ()
    """What the best crib that was found secures at least, by its number of rows."""
    profiles: tuple[tuple[tuple[str, ...], float], ...] = ()
    """For the Village, what it secures at least against each set of claims."""


class Option(NamedTuple):
    """Something that a side may do, as a crib sees it."""

    names: tuple[str, ...]
    """The moves of a crib that stand for it."""
    player: Player | None = None
    """Whom it is done to."""


def applies(words: Vocabulary, row: Row, scene: Scene) -> bool:
    """Whether a row's conditions on the table hold."""
    return all(words.when[condition](scene) for condition in row.when)


def fits(words: Vocabulary, row: Row, option: Option) -> bool:
    """Whether an option is the row's move, on a player who fits."""
    names, player = option
    return row.move in names and all(player and words.who[one](player) for one in row.who)


def draw(
    words: Vocabulary, crib: Crib, scene: Scene, options: Sequence[Option], usual: Sequence[bool]
) -> list[float]:
    """The chance of each option. Past the last row, the lot is among the `usual` ones."""
    chances, left = [0.0] * len(options), 1.0
    for row in crib:
        fitting = [at for at, option in enumerate(options) if fits(words, row, option)]
        if fitting and applies(words, row, scene):
            taken = left * float(row.chance)
            for at in fitting:
                chances[at] += taken / len(fitting)
            if not (left := left - taken):
                return chances
    return [chance + left * one / sum(usual) for chance, one in zip(chances, usual, strict=True)]
