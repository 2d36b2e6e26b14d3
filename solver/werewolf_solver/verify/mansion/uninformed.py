"""The floor where roles hide: the plan against an adversary that sees it read, but no hidden card.

This adversary hears all that is said, and sees each row that the plan draws, a night's only at
dawn. That is all that the real one learns with open talk, and more. It does not know the position,
so it keeps a belief. A belief is worth at least what its positions are worth one by one, which
spares many of the adversary's moves a search.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cache, lru_cache

from werewolf_models.game import CHANCE, END
from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.book import NOTHING, Book, Number, Observed, Rows, relettered
from werewolf_solver.formats.following.follower import shares
from werewolf_solver.formats.step_table import Choice
from werewolf_solver.verify.mansion.informed import REMEMBERED, InformedAdversary
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile, claimings
from werewolf_solver.verify.mansion.work import Work

Belief = dict[Position, Number]
Case = tuple[int, Position, Observed]
"""The number of the row that was drawn, the position, and what the Village has observed since."""
Cases = dict[Case, Number]
Onward = tuple[Hashable, Position, Observed, Number]
"""What the adversary sees on the way to a position, what the Village does, and its chance."""


class UninformedAdversary(InformedAdversary):
    """Raises OutOfWorkError once `work` is spent."""

    def __init__(self, game: Mansion, book: Book, work: Work) -> None:
        super().__init__(game, book)
        self._work = work
        self._rows: list[Choice] = []
        self._number = cache(self._add_row)
        self._onward = lru_cache(REMEMBERED)(self._run)
        self._alone = cache(lambda case: self._go_on({case: book.one}))
        self._known: dict[Hashable, Number] = {}

    def value(self, profile: Profile) -> Number:
        """The Village's chance when the adversary makes these claims."""
        values = []
        for results in claimings(self._game, profile):
            beliefs: dict[tuple[Rows, Observed, Facts], Belief] = defaultdict(dict)
            for result in results:
                openings = self._openings(*result)
                for rows, position, observed in openings:
                    belief = beliefs[rows, observed, self._game.known(position, ADVERSARY)]
                    chance = self._book.one / (len(results) * len(openings))
                    belief[position] = belief.get(position, 0) + chance
            read = (self._read(rows, its, observed) for (rows, observed, _), its in beliefs.items())
            values.append(sum(read, self._zero))
        return min(values)

    def _add_row(self, letters: tuple[int, ...], step: int | None) -> int:
        self._rows.append(Choice(letters=letters, next=step))
        return len(self._rows) - 1

    def _next_step(self, row: Choice, belief: Belief, observed: Observed) -> Number:
        """Change the letters and go to the next step, where the Village is to move."""
        if row.next is None:
            return self._zero
        if row.letters:
            moved = ((self._reseated(one, row.letters), part) for one, part in belief.items())
            belief = {position: part for position, part in moved if position is not None}
        if not belief:
            return self._zero
        observed = relettered(observed, row.letters) & self._book.asked[row.next]
        if self._all_out(next(iter(belief))):
            values = (part * self._at_step(row.next, one, observed) for one, part in belief.items())
            return sum(values, self._zero)
        scale, shape = shares(belief)
        if (key := (row.next, observed, shape)) not in self._known:
            rows = self._book.rows(row.next, observed)
            self._known[key] = self._read(rows, belief, observed) / scale
        return self._known[key] * scale

    def _all_out(self, position: Position) -> bool:
        """Whether no role hides any more, so that the adversary can tell the position."""
        rules = self._game.rules
        return not (rules.never or any(rules.is_to_come(r, position.memory) for r in rules.late))

    def _read(self, rows: Rows, belief: Belief, observed: Observed) -> Number:
        """The value of drawing one of these rows."""
        total, drawn = self._zero, []
        allowed = self._allowed(next(iter(belief)))
        for row in rows:
            if not row.do:
                total += row.chance * self._next_step(row, belief, observed)
            elif row.do in allowed:
                number = self._number(row.letters, row.next)
                drawn += [
                    ((number, position, NOTHING), row.do, row.chance * part)
                    for position, part in belief.items()
                ]
        won, parts = self._parted(drawn)
        return sum(map(self._value, parts), total + won)

    def _parted(self, moves: Iterable[tuple[Case, Facts, Number]]) -> tuple[Number, list[Cases]]:
        """After a move in each case: what is won, and the cases that the adversary confuses."""
        won, steps = self._zero, 0
        parts: dict[Hashable, Cases] = defaultdict(dict)
        for (row, position, observed), move, weight in moves:
            at_once, later = self._onward(position, move)
            won += weight * at_once
            steps += 1 + len(later)
            for seen, after, heard, chance in later:
                case = row, after, (observed | heard if observed else heard)
                part = parts[seen, None if after.phase == Phase.ATTACK else (row, case[2])]
                part[case] = part.get(case, 0) + weight * chance
        self._work.spend(steps)
        return won, list(parts.values())

    def _run(self, position: Position, move: Facts) -> tuple[Number, list[Onward]]:
        """Make a move, and all of chance's that follow: the chance of a win, and the other ends."""
        game, one = self._game, self._book.one
        after, heard, seen = self._play_move(position, move)
        mover = game.mover(after)
        if mover == END:
            return one * (game.winner(after.roles) == VILLAGE), []
        if mover != CHANCE:
            return self._zero, [((seen, mover), after, heard, one)]
        lots, won = game.actions(after), self._zero
        ends: dict[tuple[Hashable, Position, Observed], Number] = defaultdict(int)
        for lot in lots:
            at_once, later = self._onward(after, lot)
            won += at_once / len(lots)
            for then, end, more, chance in later:
                ends[(seen, then) if seen else then, end, heard | more] += chance / len(lots)
        return won, [(*end, chance) for end, chance in ends.items()]

    def _value(self, cases: Cases) -> Number:
        if len(cases) > 1:
            return self._go_on(cases)
        ((case, weight),) = cases.items()
        return weight * self._alone(case)

    def _go_on(self, cases: Cases) -> Number:
        """The value of some cases in which the same side is to move."""
        row, position, observed = next(iter(cases))
        if self._game.mover(position) == VILLAGE:
            belief = {case[1]: weight for case, weight in cases.items()}
            return self._next_step(self._rows[row], belief, observed)
        options = []
        for move in self._actions(position):
            won, parts = self._parted((case, move, weight) for case, weight in cases.items())
            floors = [sum([w * self._alone(case) for case, w in p.items()]) for p in parts]
            options.append((sum(floors, won), floors, parts))
        least: Number = sum(cases.values())
        for value, floors, parts in sorted(options, key=lambda option: option[0]):
            for floor, part in zip(floors, parts, strict=True):
                if value >= least:
                    break
                value += self._value(part) - floor
            least = min(least, value)
        return least
