"""A step table, checked for faults of form and indexed for following."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Final

from werewolf_models.errors import InputError
from werewolf_models.mansion.facts import CLAIMS, LETTERS, OURS_LIVE, Fact, Facts, renamed, to_text
from werewolf_models.mansion.past import is_past
from werewolf_solver.formats.following.lettering import Lettering, Mark, fitting, marks, mentioned
from werewolf_solver.formats.step_table import Case, Choice, StepTable

Number = float | Fraction
Rows = tuple[Choice, ...]
Observed = frozenset[Fact]

NOTHING: Final[Observed] = frozenset()
_FEW_CASES: Final = 24


class Book:
    """One side's table. Its chances are all fractions if `exact`, and otherwise all floats."""

    def __init__(self, table: StepTable, name: str, players: int, *, exact: bool = False) -> None:
        self.name = name
        self.one: Number = Fraction(1) if exact else 1.0
        self._players = players
        self._last = cache(lambda facts: max(mentioned(facts), default=0))
        self._steps = {step: self._cases(step, cases) for step, cases in table.steps.items()}
        self._starts: dict[tuple[Mark, ...], list[Case]] = defaultdict(list)
        self.tells_pasts: set[tuple[str, ...]] = set()
        """The sorted claims of each `start` row that tells a past."""
        for case in self._cases("start", table.start):
            self._add_start(case)
        self.asked = self._find_asked()
        """For each step, the facts that can bear on the next move."""
        self.topics = cache(self._topics)
        self.rows = cache(self._rows)
        self._index = cache(self._make_index)

    def opening(self, facts: Facts) -> tuple[Rows, list[Lettering]]:
        """The `start` rows for a first observation, and the equally likely letterings that fit."""
        for when, rows in self._starts.get(self._shape(facts), ()):
            if letterings := fitting(when, facts, self._players):
                return rows, letterings
        return (), []

    def heeded(self, first: Facts) -> Facts:
        """A first observation, without the claimants' pasts unless a `start` row tells them."""
        plain = without_pasts(first)
        return first if plain == first or self.opening(first)[1] else plain

    def rows_from(self, steps: Iterable[int | None]) -> int:
        """How many rows can be reached from some steps."""
        waiting = list({step for step in steps if step is not None})
        reached, count = set(waiting), 0
        while waiting:
            rows = [row for case in self._steps[waiting.pop()] for row in case.choices]
            new = {row.next for row in rows if row.next is not None} - reached
            reached |= new
            count += len(rows)
            waiting += new
        return count

    def _rows(self, step: int, observed: Observed) -> Rows:
        """The rows of the first `if` that holds; none if the table is silent."""
        cases = self._steps[step]
        if len(cases) > _FEW_CASES:
            index = self._index(step)
            places = [place for key in (None, *observed) for place in index.get(key, ())]
            cases = [cases[place] for place in sorted(places)]
        for when, choices in cases:
            if observed.issuperset(when):
                return choices
        return ()

    def _make_index(self, step: int) -> dict[Fact | None, list[int]]:
        """File each `if` under its rarest part, since one step may have thousands."""
        uses = Counter(fact for case in self._steps[step] for fact in case.when)
        index: dict[Fact | None, list[int]] = defaultdict(list)
        for place, case in enumerate(self._steps[step]):
            index[min(case.when, key=uses.__getitem__, default=None)].append(place)
        return index

    def kinds(self, step: int) -> set[str]:
        """The kinds of fact in a step's own `if`s."""
        return {fact.kind for case in self._steps[step] for fact in case.when}

    def _topics(self, step: int) -> set[tuple[str, str]]:
        return {(fact.kind, fact.word) for fact in self.asked[step]}

    def _cases(self, step: int | str, cases: Iterable[Case]) -> list[Case]:
        number = type(self.one)
        checked = []
        for case in cases:
            when, choices = case
            last, plain = self._last(when), True
            for chance, do, letters, _ in choices:
                last = max(last, self._last(do), *letters)
                plain = plain and type(chance) is number and chance > 0
            if last >= self._players:
                raise self.fault(step, f"there is no player {LETTERS[last]}")
            if not plain:
                rows = [Choice(number(row.chance), *row[1:]) for row in choices if row.chance]
                case = Case(when, tuple(rows))
            checked.append(case)
        return checked

    def _add_start(self, case: Case) -> None:
        members = str(len(mentioned(case.when)))
        when = tuple([fact for fact in case.when if fact != Fact(OURS_LIVE, word=members)])
        if self.opening(when)[1]:
            raise self.fault("start", f"an earlier `if` is '{to_text(when)}' under other letters")
        self._starts[self._shape(when)].append(Case(when, case.choices))
        if without_pasts(when) != when:
            self.tells_pasts.add(tuple(sorted(fact.word for fact in when if fact.kind == CLAIMS)))

    def _shape(self, facts: Facts) -> tuple[Mark, ...]:
        return tuple(sorted(marks(facts, self._players)))

    def _find_asked(self) -> dict[int, Observed]:
        leads_to = {
            step: {
                row.next
                for case in cases
                for row in case.choices
                if not row.do and row.next is not None
            }
            for step, cases in self._steps.items()
        }
        try:
            order = list(TopologicalSorter(leads_to).static_order())
        except CycleError as error:
            raise self.fault(error.args[1][0], "rows with no move lead round in a circle") from None
        asked: dict[int, Observed] = {}
        for step in order:
            facts = {fact for case in self._steps[step] for fact in case.when}
            for row in (row for case in self._steps[step] for row in case.choices):
                if not row.do and row.next is not None and asked[row.next]:
                    facts.update(_in_old_letters(asked[row.next], row.letters))
            asked[step] = frozenset(facts) or NOTHING
        return asked

    def fault(self, step: int | str, cause: str) -> InputError:
        """An error that names the table and the step."""
        return InputError(f"{self.name}, step {step}: {cause}")


def without_pasts(facts: Facts) -> Facts:
    """The facts but for those that a claimant tells of earlier nights and days."""
    return tuple([fact for fact in facts if not is_past(fact)])


def _in_old_letters(facts: Observed, letters: tuple[int, ...]) -> Iterable[Fact]:
    return renamed(facts, dict(enumerate(letters))) if letters else facts


@lru_cache(maxsize=1 << 18)
def relettered(observed: Observed, letters: tuple[int, ...]) -> Observed:
    """What was observed, after a row's change of letters."""
    if not letters or not observed:
        return observed
    return frozenset(renamed(observed, {old: new for new, old in enumerate(letters)}))
