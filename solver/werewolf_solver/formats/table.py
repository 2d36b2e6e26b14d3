"""CSV tables: read as spreadsheets save them, and written so that no cell is a formula."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from werewolf_models.errors import InputError, canonical, quoted
from werewolf_solver.formats.numbers import FULL_WIDTH, distribution, parse_number
from werewolf_solver.formats.text import read_lines, terminal_text

Cell = str | int | float | Fraction | None

MAX_TABLE_BYTES = 2_000_000_000
_HEADER_WITHIN = 50
_SEPARATORS = ",;\t"
_FORMULA_STARTS = ("=", "+", "-", "@", "'", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_AFTER_SEMICOLON = re.compile(r';(?=[\s"]*[=+@-])')
_NEEDS_QUOTES = re.compile(r'[",;]')


class Row:
    """One row of a table. A cell that cannot be read raises an InputError that names its line."""

    __slots__ = ("_cells", "_columns", "_decimal_comma", "line", "path")

    def __init__(
        self, path: Path, line: int, columns: dict[str, int], cells: list[str], decimal_comma: bool
    ) -> None:
        self.path = path
        self.line = line
        self._columns = columns
        self._cells = cells
        self._decimal_comma = decimal_comma

    def __contains__(self, column: str) -> bool:
        """Whether the table has this column."""
        return column in self._columns

    @property
    def columns(self) -> list[str]:
        """The table's column names, in lower case with underscores."""
        return list(self._columns)

    def error(self, cause: str) -> InputError:
        """An error to raise about this row."""
        return InputError(f"{self.path}, line {self.line}: {cause}")

    def text(self, column: str) -> str:
        """A cell without its outer spaces or formula guard; empty if it or its column is absent."""
        index = self._columns.get(column)
        if index is None or index >= len(self._cells):
            return ""
        return self._cells[index].strip().removeprefix("'")

    def word(self, column: str) -> str:
        """A cell in lower case with single spaces, for comparing."""
        text = self.text(column)
        return " ".join((text if text.isascii() else text.translate(FULL_WIDTH)).casefold().split())

    def number(self, column: str) -> Fraction:
        """A cell's exact value."""
        try:
            return parse_number(self.text(column), decimal_comma=self._decimal_comma)
        except InputError as error:
            raise self.error(f"{column}: {error}") from None

    def real(self, column: str) -> float:
        """A cell as a finite float: several times quicker than `number`."""
        text = self.text(column)
        try:
            if "_" not in text and math.isfinite(value := float(text)):
                return value
        except ValueError:
            pass
        try:
            return float(self.number(column))
        except OverflowError:
            raise self.error(f"{column}: {quoted(text)} is too large") from None

    def integer(self, column: str) -> int:
        """A cell that must be a whole number."""
        text = self.text(column)
        if text.isdecimal() and len(text) < 19:
            return int(text)
        number = self.number(column)
        if number.denominator != 1:
            raise self.error(f"{column}: {quoted(text)} is not a whole number")
        return number.numerator

    def distribution(self, columns: Sequence[str]) -> list[Fraction]:
        """A person's rounded probabilities, scaled to add to 1. An empty cell is 0."""
        numbers = [self.number(column) if self.text(column) else Fraction() for column in columns]
        try:
            return distribution(numbers)
        except InputError as error:
            raise self.error(str(error)) from None


def table_path(path: Path) -> Path:
    """The table itself, or NAME.csv.gz where only that exists."""
    packed = path.with_name(path.name + ".gz")
    return packed if not path.exists() and packed.exists() else path


def _find_header(
    path: Path, lines: Iterator[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    """The line number, separator and names of the first line that names every required column."""
    fewest_missing = list(required)
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        for separator in _SEPARATORS:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error:
                continue
            names = [canonical(cell) for cell in cells]
            missing = [column for column in required if column not in names]
            if not missing:
                return number, separator, names
            fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(f"{path}: the header row lacks the column(s) {', '.join(fewest_missing)}")


def nearer_header(path: Path, one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether a table's header has more of the first columns than of the second."""
    most = 0, False
    for line in islice(read_lines(table_path(path), MAX_TABLE_BYTES), _HEADER_WITHIN):
        names = {canonical(cell.strip(' "')) for cell in re.split(f"[{_SEPARATORS}]", line)}
        first, second = (len(names.intersection(columns)) for columns in (one, other))
        most = max(most, (max(first, second), first >= second))
    return most[1]


def read_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """Stream the rows under the header that names the `required` columns, in any order.

    Title rows, blank rows, Markdown's fences and repeats of the header are skipped.
    """
    path = table_path(path)
    lines = read_lines(path, MAX_TABLE_BYTES)
    header_line, separator, names = _find_header(path, lines, required)
    columns: dict[str, int] = {}
    for index, name in enumerate(names):
        if name and columns.setdefault(name, index) != index:
            raise InputError(f"{path}, line {header_line}: two columns are named {quoted(name)}")
    width = max(columns.values()) + 1
    first = columns[required[0]]
    # The extra line shows up inside the last cell if a quote is never closed.
    reader = csv.reader(chain(lines, ["\0"]), delimiter=separator, skipinitialspace=True)
    line = header_line + 1
    try:
        for cells in reader:
            row = Row(path, line, columns, cells, separator != ",")
            line = header_line + reader.line_num + 1
            if cells and cells[-1].endswith("\0"):
                if cells == ["\0"]:
                    return
                raise row.error("a quote is never closed")
            if not any(map(str.strip, cells)) or cells == ["```"]:
                continue
            if len(cells) > width and any(map(str.strip, cells[width:])):
                hint = "; decimal commas need semicolons between cells" if separator == "," else ""
                raise row.error(f"more cells than the header's {width}{hint}")
            if first < len(cells) and cells[first][:1].lower() == required[0][0]:
                if [canonical(cell) for cell in cells[:width]] == names[:width]:
                    continue
            yield row
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}; is a quote left open?") from None


def stored_text(text: str) -> str:
    """What `Row.text` gives back for text that `csv_lines` wrote."""
    text = terminal_text(text).strip()
    # A spreadsheet that splits at semicolons would start a cell after each of them.
    return _AFTER_SEMICOLON.sub(";'", text) if ";" in text else text


@lru_cache(maxsize=1 << 14)
def _as_cell(text: str) -> str:
    text = stored_text(text)
    if text.startswith(_FORMULA_STARTS):
        text = "'" + text
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """The lines of a table. Floats keep full precision, and text never becomes a formula."""
    for row in chain([header], rows):
        cells = [_as_cell(c) if isinstance(c, str) else "" if c is None else str(c) for c in row]
        yield ",".join(cells) + "\n"
