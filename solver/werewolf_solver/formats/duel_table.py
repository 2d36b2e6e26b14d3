"""The Duel's strategy tables: the ones that we save, and the ones that players write."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from werewolf_models.duel import ATTACK, CARDS, ROLES, VILLAGER, Score, open_scores
from werewolf_models.errors import InputError, nearest, quoted
from werewolf_solver.formats.duel_histories import START, Histories
from werewolf_solver.formats.table import Cell, Row, csv_lines, read_rows

Numbers: TypeAlias = NDArray[Any]
"""An array of floats, or of Fractions."""

STRATEGY: Final = "strategy.csv"
EXACT_STRATEGY: Final = "strategy_exact.csv"
KEYS: Final = ("own_wins", "other_wins", "role", "history", "day", "footprints")
NUMBERS: Final = ("reach", *CARDS, *(f"{card}_value" for card in CARDS), "other_is_werewolf")
PLAY: Final = slice(1, 4)
WORTH: Final = slice(4, 7)

DETERRING: Final = 1e-6
"""After the other's mistake, a row whose mix is this far from the best card gives no values."""

_NOT_PLAYED = ("", "-", "\u2013", "\u2014", "n/a", "na", "x")
_MISSING_SHOWN = 3


@dataclass(frozen=True)
class DuelTable:
    """A strategy for the whole match: at each score, the chances `[role, history, card]`."""

    histories: Histories
    play: dict[Score, Numbers]


def number_of(array: Numbers) -> Callable[[Any], Any]:
    """The type of an array's numbers."""
    return Fraction if array.dtype == object else float


def row_names(histories: Histories, score: Score, marked: Numbers) -> Iterator[str]:
    """The marked places of a score's `[role, history]` or `[role, history, column]`, in words."""
    for role, history, *column in np.argwhere(marked):
        where = f"{score[0]}-{score[1]}, {ROLES[role]}, {histories.names[history]}"
        yield ", ".join([where, *(NUMBERS[at] for at in column)])


def illegal_rows(table: DuelTable, slack: float) -> Iterator[str]:
    """The rows that are not a mix of the cards in that role's hand."""
    for score, play in table.play.items():
        legal = (play >= 0).all(axis=2) & (abs(play.sum(axis=2) - 1) <= slack)
        legal[0] &= play[0, :, 2] == 0
        yield from row_names(table.histories, score, ~legal)


def table_lines(
    histories: Histories, columns: Sequence[str], numbers: Iterable[tuple[Score, Numbers]]
) -> Iterator[str]:
    """A table's text, given each score's `[role, history, column]`. A NaN is left empty."""
    keys = list(
        zip(histories.names, histories.day.tolist(), histories.footprints.tolist(), strict=True)
    )

    def rows() -> Iterator[list[Cell]]:
        for score, by_role in numbers:
            for role, block in zip(ROLES, by_role, strict=True):
                cells = np.where(block == block, block, np.array(None)).tolist()
                for key, row in zip(keys, cells, strict=True):
                    yield [*score, role, *key, *row]

    return csv_lines([*KEYS, *columns], rows())


def read_saved(folder: Path, histories: Histories) -> dict[Score, Numbers]:
    """The `NUMBERS` of a saved table, exactly as they stand. An empty cell is NaN."""

    def numbers(row: Row, _role: str) -> list[float]:
        return [row.real(column) if row.text(column) else np.nan for column in NUMBERS]

    return _read(folder / STRATEGY, histories, [*KEYS, *NUMBERS], numbers, float)[0]


def table_of(histories: Histories, saved: dict[Score, Numbers]) -> DuelTable:
    """The strategy among a saved table's numbers."""
    return DuelTable(histories, {score: numbers[..., PLAY] for score, numbers in saved.items()})


def read_exact(folder: Path, histories: Histories) -> DuelTable:
    """The saved rational table, exactly as it stands."""

    def numbers(row: Row, _role: str) -> list[Fraction]:
        return [row.number(card) for card in CARDS]

    play, _ = _read(folder / EXACT_STRATEGY, histories, [*KEYS, *CARDS], numbers, object)
    return DuelTable(histories, play)


def read_own(path: Path, histories: Histories) -> tuple[DuelTable, dict[Score, Numbers]]:
    """A player's table, full or short, and the line that gives each `[role, history]`."""

    def mix(row: Row, role: str) -> list[float]:
        if role != VILLAGER:
            return [float(share) for share in row.distribution(CARDS)]
        if row.word(ATTACK) not in _NOT_PLAYED and row.number(ATTACK):
            raise row.error("this row is impossible: a Villager cannot attack")
        return [*(float(share) for share in row.distribution(CARDS[:2])), 0.0]

    play, lines = _read(path, histories, ["role", *CARDS], mix, float)
    return DuelTable(histories, play), lines


class _Keys:
    """Which scores and histories each row stands for, given the key columns that a table has."""

    def __init__(self, histories: Histories, first: Row) -> None:
        self._histories = histories
        self._by_score = "own_wins" in first or "other_wins" in first
        self._by_history = "history" in first
        needed = [] if self._by_history else ["day", "footprints"]
        needed += ["own_wins", "other_wins"] if self._by_score else []
        if lacking := [column for column in needed if column not in first]:
            raise InputError(f"{first.path}: the header row lacks the column {lacking[0]}")
        self._days = list(zip(histories.day.tolist(), histories.footprints.tolist(), strict=True))
        self._day_number = {day: at for at, day in enumerate(sorted(set(self._days)))}
        self._scores = open_scores(histories.config)
        self._score_number = {score: at for at, score in enumerate(self._scores)}
        self.shape = (
            len(self._scores) if self._by_score else 1,
            len(ROLES),
            len(histories) if self._by_history else len(self._day_number),
        )

    def find(self, row: Row) -> tuple[int, int, int]:
        """A row's place in an array of `shape`."""
        role = row.word("role")
        if role not in ROLES:
            raise row.error(f"there is no role {quoted(row.text('role'))}; {nearest(role, ROLES)}")
        moment = self._history(row) if self._by_history else self._day(row)
        return self._score(row) if self._by_score else 0, ROLES.index(role), moment

    def _score(self, row: Row) -> int:
        score = row.integer("own_wins"), row.integer("other_wins")
        if score not in self._score_number:
            raise row.error(f"this row is impossible: no round is played at {score[0]}-{score[1]}")
        return self._score_number[score]

    def _day(self, row: Row) -> int:
        day, footprints = row.integer("day"), row.integer("footprints")
        if (day, footprints) not in self._day_number:
            raise row.error(
                f"this row is impossible: no card is played on day {day} "
                f"with {footprints} footprints already turned"
            )
        return self._day_number[day, footprints]

    def _history(self, row: Row) -> int:
        text, index = row.text("history"), self._histories.index
        number = index.get(text)
        if number is None:
            letters = re.sub(r"[\s,;/|-]", "", text).upper()
            name = " ".join(re.findall("..?", letters)) if letters != START.upper() else ""
            number = index.get(name or START)
        if number is None:
            raise row.error(
                f"this row is impossible: no card is played after the history {quoted(text)} "
                "(write start, or one pair of S and T for each past day, as in ST SS)"
            )
        for column, right in zip(("day", "footprints"), self._days[number], strict=True):
            if row.text(column) and row.integer(column) != right:
                raise row.error(
                    f"this row is impossible: after {quoted(text)}, {column} is {right}, "
                    f"not {row.integer(column)}"
                )
        return number

    def name(self, place: Sequence[int]) -> str:
        """A row's key in words."""
        score, role, moment = place
        if self._by_history:
            when = f"history {self._histories.names[moment]}"
        else:
            when = "day {}, footprints {}".format(*list(self._day_number)[moment])
        at = "score {}-{}, ".format(*self._scores[score]) if self._by_score else ""
        return f"{at}{ROLES[role]}, {when}"

    def spread(self, cells: Numbers) -> dict[Score, Numbers]:
        """From an array of `shape` to one `[role, history]` array for each score."""
        if not self._by_history:
            cells = cells[:, :, [self._day_number[day] for day in self._days]]
        return {score: cells[at if self._by_score else 0] for at, score in enumerate(self._scores)}


def _read(
    path: Path,
    histories: Histories,
    required: Sequence[str],
    numbers: Callable[[Row, str], Sequence[float | Fraction]],
    kind: type,
) -> tuple[dict[Score, Numbers], dict[Score, Numbers]]:
    rows = read_rows(path, required)
    first = next(rows, None)
    if first is None:
        raise InputError(f"{path}: the table has no rows")
    keys = _Keys(histories, first)
    lines = np.zeros(keys.shape, np.int64)
    width = sum(column not in KEYS for column in required)
    cells: Numbers = np.zeros((*keys.shape, width), kind)
    for row in chain([first], rows):
        place = keys.find(row)
        if lines[place]:
            raise row.error(f"the row for {keys.name(place)} repeats line {lines[place]}")
        lines[place] = row.line
        cells[place] = numbers(row, ROLES[place[1]])
    missing = np.argwhere(lines == 0)
    if len(missing):
        shown = "; ".join(keys.name(place) for place in missing[:_MISSING_SHOWN].tolist())
        more = f"; and {len(missing) - _MISSING_SHOWN:,} more" * (len(missing) > _MISSING_SHOWN)
        count = "a row is" if len(missing) == 1 else f"{len(missing):,} rows are"
        raise InputError(f"{path}: {count} missing: {shown}{more}")
    return keys.spread(cells), keys.spread(lines)
