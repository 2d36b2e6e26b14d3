"""Refute a bound whose proof is out of reach, by playing a cheap response against the tables.

A bound says that no strategy of one side wins more than some chance, so any strategy that does
refutes it. The response here uses only what its side observes, and is fixed before the games that
test it. Those games are therefore independent trials, and the Chernoff bound limits the chance
that luck refutes a true bound. A weak response can only miss a false one.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import Final

from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import NOBODY, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.book import Book, Number
from werewolf_solver.verify.mansion.opening import ADVERSARY
from werewolf_solver.verify.mansion.replay import Player, Reader, play
from werewolf_solver.verify.mansion.work import OutOfWorkError, Work

FALSE_ALARM: Final = 1e-12
"""The most chance that one look at the wins refutes a true bound."""

_LOOKS: Final = (100, 200, 400, 800, 1600, 3200, 6400)
"""The numbers of games after which the wins are looked at."""
_PRACTICE_GAMES: Final = 1500
_STEP_SIZE: Final = 0.2
_MOVES_WEIGHED: Final = 16
_MOST_CLAIMS: Final = 5_000_000
"""That practice may list, and all tests. A large deck can have a hundred thousand in each game."""

_BY_TABLE: Final = "the side's own table makes this move"
_BY_DEFAULT: Final = "the default play makes this move"

Allowed = Callable[[Facts], bool]


def surprise(wins: int, games: int, chance: float) -> float:
    """At this chance or less, so many wins or more have probability at most exp(-surprise)."""
    if wins <= games * chance:
        return 0.0
    if chance <= 0:
        return math.inf
    counts = ((wins, chance), (games - wins, 1 - chance))
    return sum(count * math.log(count / (games * share)) for count, share in counts if count)


class Response:
    """One side's cheap response to the other sides' tables.

    It scores each move by a sum of weights. At first it follows its own table, and otherwise the
    default play. Practice moves the weights by policy gradient (REINFORCE).
    """

    def __init__(self, game: Mansion, books: Mapping[int, Book], side: int) -> None:
        self._game, self._books, self._side = game, books, side
        self._dice, self._testing = random.Random(side), Work(_MOST_CLAIMS)
        self._weights: dict[Hashable, float] = defaultdict(float, {_BY_TABLE: 2, _BY_DEFAULT: 1})

    def practise(self) -> "Response":
        """Learn from a fixed number of games."""
        wins, work = 0, Work(_MOST_CLAIMS)
        for games in range(_PRACTICE_GAMES):
            gradient: dict[Hashable, float] = defaultdict(float)
            try:
                won = self._wins(None, work, gradient)
            except OutOfWorkError:
                break
            advantage = won - (wins + 1) / (games + 2)
            for feature, slope in gradient.items():
                self._weights[feature] += _STEP_SIZE * advantage * slope
            wins += won
        return self

    def refutation(self, at_most: Number, first: Allowed | None = None) -> str | None:
        """Evidence that the side wins more than `at_most`, with a first move that `first` allows.

        Play stops once the rate so far would not be evidence even at the last look.
        """
        needed, wins, played = -math.log(FALSE_ALARM), 0, 0
        for games in _LOOKS:
            try:
                wins += sum(self._wins(first, self._testing) for _ in range(games - played))
            except OutOfWorkError:
                break
            played = games
            found = surprise(wins, games, float(at_most))
            if found >= needed:
                return f"a simple response won {wins:,} of {games:,} replayed games"
            if found / games * _LOOKS[-1] < needed:
                break
        return None

    def _wins(
        self, first: Allowed | None, work: Work, gradient: dict[Hashable, float] | None = None
    ) -> bool:
        game, dice = self._game, self._dice
        forfeits = len(game.players) == 2 and self._side == ADVERSARY
        readers = {
            side: Reader(game, book, dice, forfeits=forfeits and side == VILLAGE)
            for side, book in self._books.items()
        }
        player = _Responder(game, readers[self._side], self._weights, dice, first, work, gradient)
        players: dict[int, Player] = {**readers, self._side: player}
        return game.wins(self._side, play(game, players, dice))


class _Responder:
    """The response during one game. With a `gradient` to add to, it explores."""

    def __init__(
        self,
        game: Mansion,
        table: Reader,
        weights: Mapping[Hashable, float],
        dice: random.Random,
        first: Allowed | None,
        work: Work,
        gradient: dict[Hashable, float] | None,
    ) -> None:
        self._game, self._table, self._weights, self._dice = game, table, weights, dice
        self._first, self._work, self._gradient = first, work, gradient
        self._marks: dict[int, dict[Hashable, None]] = defaultdict(dict)
        """What the side has seen of each seat, in terms that name no seat."""
        self._targets: dict[int, int] = {}

    def observe(self, facts: Facts) -> None:
        self._table.observe(facts)
        self._note(facts)

    def _note(self, facts: Facts) -> None:
        for kind, seat, other, word in facts:
            if other != NOBODY:
                self._marks[other][kind, "target"] = None
                self._targets[seat] = other
            elif seat != NOBODY:
                self._marks[seat][kind, word] = None
                if word and seat in self._targets:  # It may be a word about that target.
                    self._marks[self._targets[seat]][kind, word, "target"] = None

    def move(self, position: Position) -> Facts:
        dice = self._dice
        if position.phase == Phase.CLAIM:
            self._work.spend(self._game.most_claims(position))
        legal = list(filter(self._first, self._game.actions(position)))
        self._first = None
        advice = {
            _BY_TABLE: self._table.read(position),
            _BY_DEFAULT: dice.choice(default_actions(self._game, position)),
        }
        moves = dice.sample(legal, min(len(legal), _MOVES_WEIGHED))
        moves += [
            move for move in dict.fromkeys(advice.values()) if move in legal and move not in moves
        ]
        features = [
            self._features(move) + [source for source, its in advice.items() if its == move]
            for move in moves
        ]
        scores = [sum([self._weights[feature] for feature in its]) for its in features]
        best = max(scores)
        chosen = scores.index(best)
        if self._gradient is not None:
            odds = [math.exp(score - best) for score in scores]
            (chosen,) = dice.choices(range(len(moves)), odds)
            total = sum(odds)
            for place, its in enumerate(features):
                for feature in its:
                    self._gradient[feature] += (place == chosen) - odds[place] / total
        self._note(moves[chosen])
        return moves[chosen]

    def _features(self, move: Facts) -> list[Hashable]:
        """The move's words, and each of its parts with each mark of the seat that it concerns."""
        features: list[Hashable] = [tuple(sorted([(fact.kind, fact.word) for fact in move]))]
        for kind, seat, other, word in move:
            marks = self._marks[seat if other == NOBODY else other]
            features += [(kind, word, mark) for mark in marks]
        return features
