"""What the page shows of a game, in one form for both games. Workers make these."""

from collections.abc import Sequence

import msgspec

from werewolf_solver.table.review import Mistake


class Choice(msgspec.Struct, frozen=True):
    """A row of buttons, of which one is picked."""

    label: str
    options: Sequence[str]
    default: int | None = None
    needs: tuple[int, int] | None = None
    """It applies only once this earlier choice has this pick."""


class Ask(msgspec.Struct, frozen=True):
    """One kind of entry. The picks of its choices make a step of the game."""

    title: str
    choices: Sequence[Choice]
    hint: str = ""
    secret: bool = False
    aside: bool = False
    """It is not what the game waits for, so it starts folded."""
    instant: bool = False
    """Its one choice is entered by the tap that picks it."""


class Board(msgspec.Struct, frozen=True):
    """A position, as far as it can be shown without solving anything."""

    heading: str
    asks: Sequence[Ask]
    log: Sequence[str]
    you: str = ""
    """The user's secret part."""
    standing: Sequence[tuple[str, str]] = ()
    news: Sequence[str] = ()
    deal: Sequence[tuple[str, str]] = ()
    over: bool = False


class Move(msgspec.Struct, frozen=True):
    """A move, its share of the mix, and the chance of winning with it, if that is known."""

    words: str
    chance: float
    value: float | None


class Player(msgspec.Struct, frozen=True):
    """A player's possible cards: the name, the chance, and the kind that gives its colour."""

    name: str
    cards: Sequence[tuple[str, float, str]]
    note: str = ""
    dead: bool = False


class Counsel(msgspec.Struct, frozen=True):
    """The advice for a position."""

    goal: str
    """What `value` is the chance of."""
    value: float | None
    exact: bool
    basis: str
    model: Sequence[str]
    notes: Sequence[str]
    players: Sequence[Player]
    moves: Sequence[Move]
    drawn: Move | None = None
    fill: tuple[int, Sequence[int | None]] | None = None
    """The ask, and the picks in it, that enter the drawn move."""
    shared: bool = False
    """Whether other phones draw for the same side."""


class Review(msgspec.Struct, frozen=True):
    """A practice game's mistakes, the costliest first."""

    mistakes: Sequence[Mistake]
    stake: str


class Crib(msgspec.Struct, frozen=True):
    """One side's play on one sheet: lists of rules and tables, each with its title."""

    title: str
    promise: str
    notes: Sequence[str]
    lists: Sequence[tuple[str, Sequence[str]]] = ()
    tables: Sequence[tuple[str, Sequence[Sequence[str]]]] = ()
    """The first row of each is its heading."""
