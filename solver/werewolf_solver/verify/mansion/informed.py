"""A floor under the Village's chance: its table against an adversary that sees the table read.

This adversary knows every role, and the step and the letters that the plan has reached. Only
tonight's draw is hidden from it, apart from its own orders and a visible lock. It knows at least
as much as the real one under any talk, and backward induction finds its best play.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from msgspec.structs import replace

from werewolf_models.game import END
from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.book import NOTHING, Book, Number, Observed, Rows, relettered
from werewolf_solver.formats.following.lettering import seats_of, split
from werewolf_solver.formats.step_table import Choice
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile, claimings

REMEMBERED = 1 << 19

Letters = tuple[int, ...]


class InformedAdversary:
    """Positions here are always in the table's letters. A silent or illegal plan loses."""

    def __init__(self, game: Mansion, book: Book) -> None:
        self._game, self._book = game, book
        self._zero = book.one * 0
        self._shared: dict[Position, Position] = {}
        self._play = lru_cache(REMEMBERED)(self._play_move)
        self._reseated = lru_cache(REMEMBERED)(self._reseat)
        self._actions = lru_cache(REMEMBERED)(game.actions)
        self._ways_on = cache(self._find_ways_on)
        self._listed = cache(lambda public: set(game.actions(public)))
        self._allowed = lru_cache(REMEMBERED)(lambda position: self._listed(game.public(position)))
        self._at_step = cache(self._value_at_step)
        self._opened = cache(self._value_of_opening)

    def value(self, profile: Profile) -> Number:
        """The Village's chance when the adversary makes these claims."""
        game = self._game
        truthful = [role for role in game.rules.deck if role not in game.rules.side]
        if tuple(sorted([*truthful, *profile])) not in self._book.tells_pasts:
            # A past that the table never asks about changes nothing, and there are very many.
            game = Mansion(replace(game.config, first_night_look=False, opening_night="none"))
        return min(
            sum([self._heard(*result) for result in results], self._zero) / len(results)
            for results in claimings(game, profile)
        )

    def _heard(self, position: Position, heard: Facts) -> Number:
        openings = self._openings(position, heard)
        return sum([self._opened(*one) for one in openings], self._zero) / max(len(openings), 1)

    def _openings(self, position: Position, heard: Facts) -> list[tuple[Rows, Position, Observed]]:
        """The equally likely ways for the plan to begin, in its letters."""
        heard = self._book.heeded(heard)
        rows, letterings = self._book.opening(heard)
        roles = [
            {seat for seat, held in enumerate(position.roles) if held == role}
            for role in dict.fromkeys(position.roles)
        ]
        orders = [seats_of(way) for lettering in letterings for way in split(lettering, roles)]
        return [
            (rows, position.reseated(order), relettered(frozenset(heard), tuple(order)))
            for order in orders
        ]

    def _value_of_opening(self, rows: Rows, position: Position, observed: Observed) -> Number:
        return self._draw(rows, position, observed)

    def _value_at_step(self, step: int, position: Position, observed: Observed) -> Number:
        return self._draw(self._book.rows(step, observed), position, observed)

    def _follow(self, row: Choice, position: Position, observed: Observed) -> Number:
        """Change the letters and go to the next step, where the Village is to move."""
        after = self._reseated(position, row.letters) if row.letters else position
        if after is None or row.next is None:
            return self._zero
        asked = self._book.asked[row.next]
        bearing = relettered(observed, row.letters) & asked if asked else NOTHING
        return self._at_step(row.next, after, bearing)

    def _draw(self, rows: Rows, position: Position, observed: Observed) -> Number:
        """The value of drawing one of these rows in secret."""
        if len(rows) == 1 and not rows[0].do:
            return self._follow(rows[0], position, observed)
        allowed = self._allowed(position)
        moves = self._moves(rows, observed, len(position.roles))
        legal = [row for row in moves if row.do in allowed]
        if position.phase == Phase.ORDER:
            return self._night(legal, position)
        days = (row.chance * self._worst(row, *self._play(position, row.do)[:2]) for row in legal)
        return sum(days, self._zero)

    def _moves(self, rows: Rows, observed: Observed, letters: int) -> Iterator[Choice]:
        """The rows that make a move, through any that do not, in the present letters."""
        for row in rows:
            if max(row.letters, default=0) >= letters:
                continue
            if row.do:
                yield row
            elif row.next is not None:
                old = row.letters or tuple(range(letters))
                seen = relettered(observed, row.letters) & self._book.asked[row.next]
                for move in self._moves(self._book.rows(row.next, seen), seen, len(old)):
                    do = renamed(move.do, dict(enumerate(old)))
                    order = tuple([old[letter] for letter in move.letters]) or old
                    if len(do) == len(move.do):
                        yield Choice(row.chance * move.chance, do, order, move.next)

    def _night(self, rows: list[Choice], position: Position) -> Number:
        """One attack must serve against all the orders that look the same to the adversary."""
        alike: dict[Facts, list[tuple[Choice, Position]]] = defaultdict(list)
        for row in rows:
            ordered, _, glimpse = self._play(position, row.do)
            alike[glimpse].append((row, ordered))
        total = self._zero
        for draws in alike.values():
            least: Number = self._book.one
            for attack in self._actions(draws[0][1]):
                value = self._zero
                for row, ordered in draws:
                    value += row.chance * self._worst(row, *self._play(ordered, attack)[:2])
                    if value >= least:
                        break
                else:
                    least = value
            total += least
        return total

    def _worst(self, row: Choice, position: Position, observed: Observed) -> Number:
        """The value after a row's move, when the adversary decides all until the plan's next."""
        least = self._book.one
        for after, more in self._ways_on(position):
            if after.phase == Phase.TIE:
                lots = [self._play(after, lot)[:2] for lot in self._actions(after)]
                values = [self._worst(row, end, observed | more | seen) for end, seen in lots]
                least = min(least, sum(values, self._zero) / len(lots))
            elif after.phase != Phase.END:
                least = min(least, self._follow(row, after, observed | more))
            elif self._game.winner(after.roles) != VILLAGE:
                return self._zero
            if not least:
                break
        return least

    def _find_ways_on(self, position: Position) -> list[tuple[Position, Observed]]:
        """Where the game can stand at the Village's next move or a tie, and what it observes."""
        if self._game.mover(position) in (VILLAGE, END) or position.phase == Phase.TIE:
            return [(position, NOTHING)]
        steps = (self._play_move(position, action) for action in self._game.actions(position))
        return [
            (end, seen | more) for after, seen, _ in steps for end, more in self._ways_on(after)
        ]

    def _play_move(self, position: Position, action: Facts) -> tuple[Position, Observed, Facts]:
        after, seen = self._game.play(position, action)
        return self._shared.setdefault(after, after), frozenset(seen[VILLAGE]), seen[ADVERSARY]

    def _reseat(self, position: Position, letters: Letters) -> Position | None:
        """The position in new letters, unless they name nobody or forget a living player."""
        if max(letters) >= len(position.roles) or not set(position.living).issubset(letters):
            return None
        after = position.reseated(letters)
        return self._shared.setdefault(after, after)
