"""The Mansion's strategy tables, as docs/mansion-tables.md defines them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

from werewolf_models.errors import InputError, quoted
from werewolf_models.mansion.facts import LETTERS, Facts, from_text, to_text
from werewolf_solver.formats import table
from werewolf_solver.formats.numbers import wrong_sum

_HEADER = ("step", "if", "chance", "do", "letters", "next", "note")
_START = "start"
_ROUNDING = 1e-12


class Choice(NamedTuple):
    """One row: a move (or none), the old seats in their new order (or no change), the next step."""

    chance: float | Fraction = 1
    do: Facts = ()
    letters: tuple[int, ...] = ()
    next: int | None = None


class Case(NamedTuple):
    """The rows of one step that share an `if`."""

    when: Facts
    choices: tuple[Choice, ...]


Step = tuple[Case, ...]


class StepTable:
    """One side's strategy. It is built from the end of the game back; equal steps are shared."""

    def __init__(self) -> None:
        self.start: list[Case] = []
        self.steps: dict[int, Step] = {}
        self.notes: dict[int, str] = {}
        self._numbers: dict[Step, int] = {}

    def add(self, cases: Iterable[Case], note: str = "") -> int | None:
        """The number of the step with these cases; None, for silence, if there are none."""
        step = tuple(cases)
        if not step:
            return None
        number = self._numbers.setdefault(step, len(self.steps) + 1)
        self.steps[number] = step
        if self.notes.setdefault(number, note) != note:
            self.notes[number] = ""  # The step serves situations that differ.
        return number

    def lines(self) -> Iterator[str]:
        """The CSV text, with the steps that can be reached numbered in order of play."""
        return table.csv_lines(_HEADER, self._rows())

    def records(self) -> list[dict[str, table.Cell]]:
        """The same rows, by column."""
        return [dict(zip(_HEADER, row, strict=True)) for row in self._rows()]

    def _rows(self) -> Iterator[tuple[table.Cell, ...]]:
        words = cache(to_text)
        printed: dict[int, int] = {}
        queue: list[tuple[str | int, Iterable[Case], str]] = [(_START, self.start, "")]
        for name, cases, note in queue:
            for when, choices in cases:
                for chance, do, order, step in choices:
                    if step is not None and step not in printed:
                        printed[step] = len(printed) + 1
                        queue.append((printed[step], self.steps[step], self.notes.get(step, "")))
                    letters = "".join([LETTERS[seat] for seat in order])
                    following = None if step is None else printed[step]
                    chance = 1 if chance == 1 else chance
                    yield name, words(when), chance, words(do), letters, following, note
                    note = ""


def table_name(side: str) -> str:
    """The file that holds a side's table."""
    return f"{side}.csv"


def read_step_table(path: Path, *, exact: bool = False) -> StepTable:
    """Read a table. With `exact`, chances are fractions that must add to exactly 1."""
    facts = cache(from_text)
    rows: dict[int | None, dict[Facts, list[Choice]]] = defaultdict(lambda: defaultdict(list))
    result = StepTable()
    for row in table.read_rows(path, _HEADER[:-1]):
        step = None if row.word("step") == _START else row.integer("step")
        try:
            when, do = facts(row.text("if")), facts(row.text("do"))
            letters = _order(row.text("letters"))
        except ValueError as error:
            raise row.error(str(error)) from None
        chance = row.number("chance") if exact else row.real("chance")
        if not 0 <= chance <= 1:
            raise row.error(f"the chance {quoted(row.text('chance'))} is not between 0 and 1")
        following = row.integer("next") if row.text("next") else None
        rows[step][when].append(Choice(chance, do, letters, following))
        if step is not None and (note := row.text("note")):
            result.notes[step] = note

    for step, cases in rows.items():
        where = f"{path}, step {_START if step is None else step}"
        for when, choices in cases.items():
            chances = [choice.chance for choice in choices]
            if (sum(chances) != 1) if exact else abs(math.fsum(chances) - 1) > _ROUNDING:
                case = f" if {to_text(when)}" if when else ""
                total = sum((Fraction(chance) for chance in chances), Fraction())
                raise InputError(f"{where}{case}: the chances {wrong_sum(total)}")
            for choice in choices:
                if choice.next is not None and choice.next not in rows:
                    raise InputError(f"{where}: there is no step {choice.next}")
        read = tuple(Case(when, tuple(choices)) for when, choices in cases.items())
        if step is None:
            result.start = list(read)
        else:
            result.steps[step] = read
    return result


@cache
def _order(letters: str) -> tuple[int, ...]:
    order = tuple(LETTERS.find(letter) for letter in letters.upper() if not letter.isspace())
    if -1 in order or len(set(order)) < len(order):
        raise ValueError(f"{quoted(letters)} is not a list of different letters")
    return order
