"""What the rest of a Village's table secures from a position, against a best response.

The adversary remembers all that it observes. It also sees which step and letters the table has
reached, though not tonight's draw, as the adversary of the guarantee's lower bound does. Where the
table is silent or illegal, the Village loses.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Final

from werewolf_models.game import CHANCE, END
from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import WEREWOLVES
from werewolf_solver.formats.following.book import NOTHING, Book, Observed, Rows, relettered
from werewolf_solver.formats.following.follower import Reading, TableState
from werewolf_solver.formats.following.lettering import seats_of, split
from werewolf_solver.formats.step_table import Choice

Belief = Mapping[Position, float]
"""Positions that the adversary cannot tell apart, with their weights."""
_Exit = tuple[tuple[int, ...], int | None]
"""A row's letters and its next step."""
_Bundle = list[tuple[_Exit, int, float]]
"""A belief while some rows' moves are played out. Positions go by their numbers."""
_Sight = tuple[int, Observed, tuple[Facts, ...]]
"""Who moves next, and what the Village and the adversary have observed on the way."""

_START: Final = -1
"""Stands for the `start` rows that apply."""
_MOST_MOVES: Final = 120_000
"""Of one search: about a second."""
_MOST_POSITIONS: Final = 40_000


class _TooLongError(Exception):
    pass


class _Positions:
    """The plain rules on numbered positions, since a position is slow to hash."""

    def __init__(self, game: Mansion) -> None:
        self.game = game
        self.all: list[Position] = []
        self.number = cache(self._add)
        self.played, self.reseated = cache(self._play), cache(self._reseat)
        self.moves = cache(lambda at: game.actions(self.all[at]))
        self.legal = cache(lambda at: listed(game.public(self.all[at])))
        listed = cache(lambda public: frozenset(game.actions(public)))

    def _add(self, position: Position) -> int:
        self.all.append(position)
        return len(self.all) - 1

    def _play(self, at: int, move: Facts) -> list[tuple[_Sight, int, float]]:
        """Where a move leads, once chance has had its turns."""
        return list(self._outcomes(self.all[at], move))

    def _outcomes(self, position: Position, move: Facts) -> Iterator[tuple[_Sight, int, float]]:
        after, seen = self.game.play(position, move)
        mover, heard = self.game.mover(after), frozenset(seen[VILLAGE])
        glimpse = (seen[WEREWOLVES],) if seen[WEREWOLVES] != seen[VILLAGE] else ()
        if mover != CHANCE:
            yield (mover, heard, glimpse), self.number(after), 1.0
            return
        lots = self.game.actions(after)
        for lot in lots:
            for (later, more, shown), end, chance in self._outcomes(after, lot):
                yield (later, heard | more, glimpse + shown), end, chance / len(lots)

    def _reseat(self, at: int, letters: tuple[int, ...]) -> int | None:
        """None if the letters name nobody, or forget a living player."""
        position = self.all[at]
        if max(letters) >= len(position.roles) or not set(position.living).issubset(letters):
            return None
        return self.number(position.reseated(letters))


_positions = lru_cache(maxsize=2)(_Positions)


def secured(
    game: Mansion, book: Book, state: TableState, beliefs: Iterable[Belief]
) -> list[float] | None:
    """The Village's chance under each belief, or None if that would take too long to find."""
    if len(_positions(game).all) > _MOST_POSITIONS:
        _positions.cache_clear()
    try:
        return list(map(_Search(_positions(game), book, state).value, beliefs))
    except _TooLongError:
        return None


def rows_ahead(book: Book, state: TableState) -> int:
    """How many rows the rest of a table has."""
    steps = [reading.step for reading in state.readings]
    if not steps:
        steps = [row.next for row in book.opening(book.heeded(state.first))[0]]
    return book.rows_from(steps)


class _Search:
    """Positions in here are in the table's letters."""

    def __init__(self, positions: _Positions, book: Book, state: TableState) -> None:
        self._positions, self._game, self._book = positions, positions.game, book
        self._allowance = _MOST_MOVES
        self._at_step, self._draws = cache(self._value_at_step), cache(self._list_draws)
        self._readings = dict(state.readings)
        if not state.readings:
            self._first_rows, letterings = book.opening(first := book.heeded(state.first))
            for lettering in letterings:
                observed = relettered(frozenset(first), tuple(seats_of(lettering)))
                self._readings[Reading(_START, lettering, observed)] = 1 / len(letterings)

    def value(self, belief: Belief) -> float:
        whole, total, parts = sum(belief.values()), 0.0, _unlike(belief)
        numbered = [(self._positions.number(at), w / whole) for at, w in belief.items()]
        mover = self._game.mover(next(iter(belief)))
        for (step, lettering, observed), chance in self._readings.items():
            ways = split(lettering, parts)
            for order in (tuple(seats_of(way)) for way in ways if way):
                moved = [(self._positions.reseated(at, order), weight) for at, weight in numbered]
                bundle: _Bundle = [(((), step), at, w) for at, w in moved if at is not None]
                if bundle:
                    total += chance / len(ways) * self._go_on(mover, bundle, observed)
        return total

    def _go_on(self, mover: int, bundle: _Bundle, observed: Observed) -> float:
        game, positions = self._game, self._positions
        if mover == VILLAGE:
            if len(bundle) == 1:
                way, at, weight = bundle[0]
                return weight * self._follow(way, ((at, 1.0),), observed)
            beliefs: dict[_Exit, dict[int, float]] = defaultdict(lambda: defaultdict(float))
            for way, at, weight in bundle:
                beliefs[way][at] += weight
            total = 0.0
            for way, belief in beliefs.items():
                whole = sum(belief.values())
                shares = tuple([(at, round(part / whole, 12)) for at, part in belief.items()])
                total += whole * self._follow(way, shares, observed)
            return total
        if mover == END:
            return sum(w for _, at, w in bundle if game.winner(positions.all[at].roles) == VILLAGE)
        some = positions.all[bundle[0][1]]
        if some.phase == Phase.CLAIM and game.most_claims(some) > self._allowance:
            raise _TooLongError
        if mover == CHANCE:
            lots = [(one, positions.moves(one[1])) for one in bundle]
            drawn = [(way, at, w / len(of), lot) for (way, at, w), of in lots for lot in of]
            return self._play(drawn, observed)
        least = 1.0
        for move in positions.moves(bundle[0][1]):
            least = min(least, self._play([(*one, move) for one in bundle], observed, least))
            if not least:
                break
        return least

    def _play(
        self, moves: list[tuple[_Exit, int, float, Facts]], observed: Observed, enough: float = 2.0
    ) -> float:
        """The value of making a move in each position, or any part of it that is `enough`."""
        bundles: dict[_Sight, _Bundle] = {}
        for way, at, weight, move in moves:
            for sight, after, chance in self._positions.played(at, move):
                bundles.setdefault(sight, []).append((way, after, weight * chance))
                self._allowance -= 1
        if self._allowance < 0:
            raise _TooLongError
        total = 0.0
        for (mover, heard, _), bundle in bundles.items():
            total += self._go_on(mover, bundle, observed | heard if observed else heard)
            if total >= enough:
                break
        return total

    def _follow(self, way: _Exit, belief: tuple[tuple[int, float], ...], seen: Observed) -> float:
        """Change the letters and go to the next step, where the Village is to move."""
        letters, step = way
        if step is None:
            return 0.0
        if letters:
            moved = [(self._positions.reseated(at, letters), share) for at, share in belief]
            belief = tuple(sorted([(at, share) for at, share in moved if at is not None]))
        if step != _START:
            asked = self._book.asked[step]
            seen = relettered(seen, letters) & asked if asked else NOTHING
        return self._at_step(step, belief, seen) if belief else 0.0

    def _value_at_step(
        self, step: int, belief: tuple[tuple[int, float], ...], observed: Observed
    ) -> float:
        rows = self._first_rows if step == _START else self._book.rows(step, observed)
        if len(rows) == 1 and not rows[0].do:
            return self._follow((rows[0].letters, rows[0].next), belief, observed)
        some = belief[0][0]
        legal, seats = self._positions.legal(some), len(self._positions.all[some].roles)
        moves = [
            ((letters, following), at, float(chance) * share, do)
            for chance, do, letters, following in self._draws(step, observed, seats)
            if do in legal
            for at, share in belief
        ]
        return self._play(moves, NOTHING)

    def _list_draws(self, step: int, observed: Observed, seats: int) -> list[Choice]:
        rows = self._first_rows if step == _START else self._book.rows(step, observed)
        return list(self._moving(rows, observed, tuple(range(seats))))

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
