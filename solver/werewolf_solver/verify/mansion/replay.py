"""Play whole games from the tables as people would: real seats, one lettering, one row at a time.

This shares none of the exact methods' shortcuts, so it is a check on them too.
"""

import random
from collections import Counter
from collections.abc import Mapping

from werewolf_models.errors import InputError
from werewolf_models.game import CHANCE, END
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import IS, Fact, Facts, renamed, to_text
from werewolf_models.mansion.game import Mansion
from werewolf_solver.verify.mansion.book import Book, Rows
from werewolf_solver.verify.mansion.lettering import seats_of


class Reader:
    """One side with its table open, during one game."""

    def __init__(self, book: Book, dice: random.Random) -> None:
        self._book, self._dice = book, dice
        self._seats: list[int] = []
        self._step: int | None = None
        self.observed: Facts = ()

    def move(self, known: Facts) -> Facts:
        """The side's next move, or nothing if the table is silent."""
        observed, self.observed = self.observed, ()
        rows = self._rows(observed + known) if self._seats else self._open(observed)
        while rows:
            (row,) = self._dice.choices(rows, [float(row.chance) for row in rows])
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
        rows, letterings = self._book.opening(tuple(sorted(observed)))
        lettering = self._dice.choice(letterings or [((0,),)])
        drawn = {
            pool: tuple(self._dice.sample(pool, len(pool))) for pool in dict.fromkeys(lettering)
        }
        self._seats = seats_of(tuple([drawn[pool] for pool in lettering]))
        return rows


def replay(game: Mansion, books: Mapping[int, Book], games: int, seed: int) -> list[int]:
    """How many games each side wins. Every side plays by default where its table is silent."""
    dice = random.Random(seed)
    wins = Counter(_play_one(game, books, dice) for _ in range(games))
    return [wins[side] for side in range(len(game.players))]


def _play_one(game: Mansion, books: Mapping[int, Book], dice: random.Random) -> int | None:
    readers = {side: Reader(book, dice) for side, book in books.items()}
    deck = cards(game.config)
    roles = dice.sample(deck, len(deck))
    position = game.start()
    action = tuple(Fact(IS, seat, word=role) for seat, role in enumerate(roles))
    while True:
        position, seen = game.play(position, action)
        for side, reader in readers.items():
            reader.observed += seen[side]
        side = game.mover(position)
        if side == END:
            return game.winner(position.roles)
        if side == CHANCE:
            action = dice.choice(game.actions(position))
            continue
        action = readers[side].move(game.known(position, side))
        if not action:
            action = dice.choice(default_actions(game, position))
        elif action not in game.actions(position):
            raise InputError(f"{books[side].name} makes the illegal move '{to_text(action)}'")
