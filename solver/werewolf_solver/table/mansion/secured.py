"""What the rest of a Village's table secures from a position, against a best response.

The adversary remembers all that it observes. It also sees which step and letters the table has
reached, though not tonight's draw, as the adversary of the guarantee's lower bound does. Where the
table is silent or illegal, the Village loses.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from werewolf_models.game import CHANCE, END
from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import WEREWOLVES
from werewolf_solver.formats.following.book import Book, Observed, Rows, relettered
from werewolf_solver.formats.following.follower import Reading, TableState
from werewolf_solver.formats.following.lettering import seats_of, split
from werewolf_solver.formats.step_table import Choice

_START = -1

Belief = Mapping[Position, float]
"""Positions that the adversary cannot tell apart, with their weights."""
_Frozen = tuple[tuple[Position, float], ...]
_Bundle = list[tuple[Choice, Position, float]]
"""The same while a row's move is being played out."""
_Sight = tuple[int, Observed, tuple[Facts, ...]]
"""Who moves next, and what the Village and the adversary have observed on the way."""


class TooLongError(Exception):
    """The search needs more moves than it was allowed."""


@lru_cache(maxsize=1 << 16)
def _played(game: Mansion, position: Position, move: Facts) -> list[tuple[_Sight, Position, float]]:
    """Where a move leads, once chance has had its turns."""
    after, seen = game.play(position, move)
    mover, heard = game.mover(after), frozenset(seen[VILLAGE])
    glimpse = (seen[WEREWOLVES],) if seen[WEREWOLVES] else ()
    if mover != CHANCE:
        return [((mover, heard, glimpse), after, 1.0)]
    lots = game.actions(after)
    return [
        ((later, heard | more, glimpse + shown), end, chance / len(lots))
        for lot in lots
        for (later, more, shown), end, chance in _played(game, after, lot)
    ]


@lru_cache(maxsize=1 << 10)
def _legal(game: Mansion, public: Position) -> frozenset[Facts]:
    return frozenset(game.actions(public))


class Securing:
    """One table's values, within an allowance of moves. Positions inside are in its letters."""

    def __init__(self, game: Mansion, book: Book, state: TableState, allowance: int) -> None:
        self._game, self._book, self._allowance = game, book, allowance
        self._at_step = cache(self._value_at_step)
        self._readings = dict(state.readings)
        if not state.readings:
            self._first_rows, letterings = book.opening(state.first)
            for lettering in letterings:
                observed = relettered(frozenset(state.first), tuple(seats_of(lettering)))
                self._readings[Reading(_START, lettering, observed)] = 1 / len(letterings)

    def value(self, belief: Belief) -> float:
        """The Village's chance if the adversary has this belief. Raises TooLongError."""
        whole, total, parts = sum(belief.values()), 0.0, _unlike(belief)
        living = next(iter(belief)).living
        for (step, lettering, observed), chance in self._readings.items():
            ways, row = split(lettering, parts), Choice(next=step)
            for order in map(seats_of, ways):
                if set(living).issubset(order):
                    bundle = [(row, at.reseated(order), w / whole) for at, w in belief.items()]
                    total += chance / len(ways) * self._go_on(bundle, observed)
        return total

    def _go_on(self, bundle: _Bundle, observed: Observed) -> float:
        """The value of a bundle whose positions all have the same mover."""
        game, position = self._game, bundle[0][1]
        mover = game.mover(position)
        if mover == END:
            return sum(weight for _, at, weight in bundle if game.winner(at.roles) == VILLAGE)
        if mover == VILLAGE:
            beliefs: dict[Choice, dict[Position, float]] = defaultdict(lambda: defaultdict(float))
            for row, at, weight in bundle:
                beliefs[row][at] += weight
            return sum(self._follow(row, belief, observed) for row, belief in beliefs.items())
        if position.phase == Phase.CLAIM and game.most_claims(position) > self._allowance:
            raise TooLongError
        moves = game.actions(position)
        if mover == CHANCE:
            lots = [(r, at, w / len(moves), lot) for r, at, w in bundle for lot in moves]
            return self._play(lots, observed)
        least = 1.0
        for move in moves:
            least = min(least, self._play([(*one, move) for one in bundle], observed, least))
            if not least:
                break
        return least

    def _play(
        self,
        moves: list[tuple[Choice, Position, float, Facts]],
        observed: Observed,
        enough: float = 2.0,
    ) -> float:
        """The value of making a move in each position, or any part of it that is `enough`."""
        bundles: dict[_Sight, _Bundle] = defaultdict(list)
        for row, position, weight, move in moves:
            for sight, after, chance in _played(self._game, position, move):
                bundles[sight].append((row, after, weight * chance))
                self._allowance -= 1
        if self._allowance < 0:
            raise TooLongError
        total = 0.0
        for (_, heard, _), bundle in bundles.items():
            total += self._go_on(bundle, observed | heard)
            if total >= enough:
                break
        return total

    def _follow(self, row: Choice, belief: Belief, observed: Observed) -> float:
        """Change the letters and go to the next step, where the Village is to move."""
        some, letters = next(iter(belief)), row.letters
        if row.next is None:
            return 0.0
        if letters:
            if max(letters) >= len(some.roles) or not set(some.living).issubset(letters):
                return 0.0
            belief = {position.reseated(letters): part for position, part in belief.items()}
        observed = relettered(observed, letters)
        if row.next != _START:
            observed &= self._book.asked[row.next]
        whole = sum(belief.values())
        shares = sorted([(at, round(part / whole, 12)) for at, part in belief.items()])
        return whole * self._at_step(row.next, tuple(shares), observed)

    def _value_at_step(self, step: int, belief: _Frozen, observed: Observed) -> float:
        rows = self._first_rows if step == _START else self._book.rows(step, observed)
        if len(rows) == 1 and not rows[0].do:
            return self._follow(rows[0], dict(belief), observed)
        some = belief[0][0]
        legal = _legal(self._game, self._game.public(some))
        moves = [
            (row._replace(chance=1), position, float(row.chance) * weight, row.do)
            for row in self._moving(rows, observed, tuple(range(len(some.roles))))
            if row.do in legal
            for position, weight in belief
        ]
        return self._play(moves, frozenset())

    def _moving(self, rows: Rows, observed: Observed, old: tuple[int, ...]) -> Iterator[Choice]:
        """The rows that make a move, through any that do not. `old` are the letters' seats."""
        for chance, do, letters, step in rows:
            if max(letters, default=0) >= len(old):
                continue
            new = tuple([old[letter] for letter in letters]) or old
            if do:
                yield Choice(chance, renamed(do, dict(enumerate(old))), new, step)
            elif step is not None:
                seen = relettered(observed, letters) & self._book.asked[step]
                for row in self._moving(self._book.rows(step, seen), seen, new):
                    yield row._replace(chance=chance * row.chance)


def _unlike(belief: Belief) -> list[set[int]]:
    """Sets of seats, such that swapping two of one set leaves the belief as it is."""
    some, parts = next(iter(belief)), list[set[int]]()
    for seat in some.living:
        for part in parts:
            order = list(range(len(some.roles)))
            order[seat], order[min(part)] = min(part), seat
            gaps = (abs(belief.get(at.reseated(order), 0) / w - 1) for at, w in belief.items())
            if all(gap < 1e-9 for gap in gaps):
                part.add(seat)
                break
        else:
            parts.append({seat})
    return parts
