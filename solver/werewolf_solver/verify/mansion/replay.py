"""Play whole games from the tables as people would: real seats, one lettering, one row at a time.

This shares none of the exact methods' shortcuts, so it is a check on them too.
"""

import random
from collections import Counter
from collections.abc import Mapping
from typing import Protocol

from werewolf_models.errors import InputError
from werewolf_models.game import CHANCE, END
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import IS, Fact, Facts, renamed, to_text
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Position
from werewolf_solver.formats.following.book import Book, Rows
from werewolf_solver.formats.following.lettering import seats_of
from werewolf_solver.verify.mansion.opening import ADVERSARY


class Player(Protocol):
    """One side, during one game."""

    def observe(self, facts: Facts) -> None:
        """Take note of what the side has just seen."""

    def move(self, position: Position) -> Facts | None:
        """A legal move, chosen on what the side knows of the position; or None to forfeit."""


class Reader:
    """One side with its table open. Where that is silent it plays by default, or `forfeits`."""

    def __init__(
        self, game: Mansion, book: Book, dice: random.Random, *, forfeits: bool = False
    ) -> None:
        self._game, self._book, self._dice, self._forfeits = game, book, dice, forfeits
        self._seats: list[int] = []
        self._step: int | None = None
        self._observed: Facts = ()

    def observe(self, facts: Facts) -> None:
        """Keep what was seen until the next move."""
        self._observed += facts

    def move(self, position: Position) -> Facts | None:
        """The table's move. An illegal one forfeits too, or else is an InputError."""
        action = self.read(position)
        if action and action in self._game.actions(position):
            return action
        if self._forfeits:
            return None
        if action:
            raise InputError(f"{self._book.name} makes the illegal move '{to_text(action)}'")
        return self._dice.choice(default_actions(self._game, position))

    def read(self, position: Position) -> Facts:
        """What the table says to do, legal or not; nothing if it is silent."""
        known = self._game.known(position, self._game.mover(position))
        observed, self._observed = self._observed, ()
        if not self._seats:
            observed = self._book.heeded(tuple(sorted(observed)))
        rows = self._rows(observed + known) if self._seats else self._open(observed)
        while rows:
            (row,) = self._dice.choices(rows, [float(row.chance) for row in rows])
            if max(row.letters, default=0) >= len(self._seats):
                break
            move = renamed(row.do, dict(enumerate(self._seats)))
            self._seats = [self._seats[letter] for letter in row.letters] or self._seats
            self._step = row.next
            if row.do:
                return move
            rows = self._rows(observed + known)
        self._step = None
        return ()

    def _rows(self, facts: Facts) -> Rows:
        if self._step is None:
            return ()
        letters = {seat: letter for letter, seat in enumerate(self._seats)}
        return self._book.rows(self._step, frozenset(renamed(facts, letters)))

    def _open(self, observed: Facts) -> Rows:
        rows, letterings = self._book.opening(observed)
        lettering = self._dice.choice(letterings or [((0,),)])
        drawn = {
            pool: tuple(self._dice.sample(pool, len(pool))) for pool in dict.fromkeys(lettering)
        }
        self._seats = seats_of(tuple([drawn[pool] for pool in lettering]))
        return rows


def replay(game: Mansion, books: Mapping[int, Book], games: int, seed: int) -> list[int]:
    """How many games each side wins. Every side plays by default where its table is silent."""
    dice = random.Random(seed)
    wins = Counter(
        play(game, {side: Reader(game, book, dice) for side, book in books.items()}, dice)
        for _ in range(games)
    )
    return [wins[winner] for winner in game.rules.wins_with]


def play(game: Mansion, players: Mapping[int, Player], dice: random.Random) -> int | None:
    """The winner of one game. Only the Village of a guarantee can forfeit."""
    deck = cards(game.config)
    roles = dice.sample(deck, len(deck))
    position = game.start()
    action: Facts | None = tuple(Fact(IS, seat, word=role) for seat, role in enumerate(roles))
    while action is not None:
        position, seen = game.play(position, action)
        for side, player in players.items():
            player.observe(seen[side])
        side = game.mover(position)
        if side == END:
            return game.winner(position.roles)
        if side == CHANCE:
            action = dice.choice(game.actions(position))
        else:
            action = players[side].move(position)
    return ADVERSARY
