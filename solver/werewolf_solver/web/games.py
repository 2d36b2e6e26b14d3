"""A game as it is stored, and what a worker can be asked about it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from werewolf_models.config import Config, DuelConfig, MansionConfig
from werewolf_models.errors import InputError
from werewolf_solver.web.views import Board, Counsel, Review

Picks = Sequence[int]


class Game(msgspec.Struct, frozen=True, kw_only=True):
    """A game at a table, or for practice. Undo drops the last of its `steps`."""

    title: str
    """The name of the deck that was picked. `config` may be a variant that suits the card."""
    config: Config
    practice: bool
    seed: int
    names: tuple[str, ...] = ()
    seat: int | None = None
    card: str | None = None
    opening: str | None = None
    """In practice, what happens before the user's first move, once that has been played."""
    steps: tuple[str, ...] = ()


class Source(NamedTuple):
    """A result's folder. The stamp changes when it is solved again, which outdates all caches."""

    folder: Path
    stamp: str


class Sitting(ABC):
    """A game with its result. A game at a table needs that only for its advice."""

    def __init__(self, game: Game, source: Source | None) -> None:
        self.game, self.source = game, source

    @abstractmethod
    def board(self) -> Board:
        """The position, and the entries that can come next."""

    @abstractmethod
    def step(self, ask: int, picks: Picks) -> str:
        """The step for the picks in one of the board's asks. Raises InputError."""

    @abstractmethod
    def counsel(self) -> Counsel | None:
        """The advice, if the position has any."""

    def opening(self) -> str:
        """What happens before the user's first move."""
        return ""

    def review(self) -> Review:
        """What the user's moves have cost."""
        raise InputError("Only a practice game has a review.")


def _sitting(game: Game, source: Source | None) -> Sitting:
    if isinstance(game.config, DuelConfig):
        from werewolf_solver.web import duel

        return (duel.ForPractice if game.practice else duel.AtTheTable)(game, source)
    from werewolf_solver.web import mansion

    return (mansion.ForPractice if game.practice else mansion.AtTheTable)(game, source)


def warm_up(config: Config, source: Source | None) -> None:
    """Do the slow part of a deck's first answers. With no result, that is only importing."""
    if isinstance(config, MansionConfig):
        from werewolf_solver.web import mansion

        if source is not None:
            mansion.warm_up(config, source)


def board(game: Game, source: Source | None) -> Board:
    return _sitting(game, source if game.practice else None).board()


def step(game: Game, source: Source | None, ask: int, picks: Picks) -> str:
    sitting = _sitting(game, source if game.practice else None)
    asks = sitting.board().asks
    if not 0 <= ask < len(asks):
        raise InputError("That cannot be entered now.")
    choices = asks[ask].choices
    picks = [*picks, *[-1] * len(choices)][: len(choices)]
    for at, choice in enumerate(choices):
        if choice.needs is not None and picks[choice.needs[0]] != choice.needs[1]:
            picks[at] = 0  # The page has put it away, with whatever was picked in it.
        elif not 0 <= picks[at] < len(choice.options):
            raise InputError(f"Pick one option under \u201c{choice.label}\u201d.")
    return sitting.step(ask, picks)


def counsel(game: Game, source: Source) -> Counsel | None:
    return _sitting(game, source).counsel()


def opening(game: Game, source: Source) -> str:
    return _sitting(game, source).opening()


def review(game: Game, source: Source) -> Review:
    return _sitting(game, source).review()
