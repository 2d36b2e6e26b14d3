"""A crib as a CSV table, which is also the form in which users write a short plan."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Final

from werewolf_models.errors import InputError, quoted
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver.formats import table
from werewolf_solver.table.crib import village
from werewolf_solver.table.crib.conditions import Vocabulary
from werewolf_solver.table.crib.rows import Crib, Row

_HEADER: Final = ("move", "if", "who", "chance")
_MOST_ROWS: Final = 500
_ANYONE: Final = "anyone"
_FILLERS: Final = frozenset(("a", "an", "the", "is", "are", "at"))
_BLANK: Final = frozenset(("", "-", "always", _ANYONE, "anybody", "otherwise"))
_SAME: Final = {
    **{"werewolves": "werewolf", "foxes": "fox", "madmen": "madman", "claims": "claim"},
    **{"less": "fewer", "can't": "cannot", "doesn't": "does not", "one": "1", "two": "2"},
}
_AND: Final = re.compile(r"\s+and\s+|[,;&]", re.IGNORECASE)
_ODDS: Final = re.compile(r"(\d{1,9}) ?(?:in|of) ?(\d{1,9})")


def file_name(side: str) -> str:
    """The file that holds a side's crib."""
    return f"{side}-crib.csv"


def odds(chance: Fraction) -> str:
    """Such as "1 in 3", which no spreadsheet takes for a date."""
    return f"{chance.numerator} in {chance.denominator}"


def lines(crib: Crib) -> Iterator[str]:
    """The CSV text."""
    rows = (
        (move, " and ".join(when), " and ".join(who), odds(chance) * (chance != 1))
        for move, when, who, chance in crib
    )
    return table.csv_lines(_HEADER, rows)


def is_crib(path: Path) -> bool:
    """Whether a table is a crib and not a step table, by the header that it comes nearer to."""
    return table.nearer_header(path, _HEADER, ("step", "if", "chance", "do", "letters", "next"))


def read(path: Path, game: Mansion) -> Crib:
    """The Village's crib in a file. A mistake raises an InputError that names its line."""
    words, moves = Vocabulary(game.rules, VILLAGE), village.moves(game)
    phrases = {"move": _Phrases(moves), "if": _Phrases(words.when), "who": _Phrases(words.who)}
    crib: list[Row] = []
    for row in islice(table.read_rows(path, _HEADER), _MOST_ROWS + 1):
        if len(crib) == _MOST_ROWS:
            raise row.error(f"a crib has at most {_MOST_ROWS} rows")
        named, when, who = (_cell(row, column, phrases) for column in phrases)
        if len(named) != 1:
            raise row.error(f"move: each row needs one move; choose from {', '.join(moves)}")
        if who and not moves[named[0]]:
            raise row.error(f"who: {named[0]!r} is not done to a player, so leave this cell empty")
        crib.append(Row(named[0], when, who, _chance(row)))
    return tuple(crib)


def _key(text: str) -> str:
    """A phrase without its letter case, quotes, articles and plurals."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    words = (_SAME.get(word, word) for word in text.replace("can not", "cannot").split())
    kept = (word.strip(".'\"\u2018") for word in words if word not in _FILLERS)
    return " ".join(word.removesuffix("s") for word in " ".join(kept).split())


class _Phrases:
    """What one column can hold."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._exact = {phrase.casefold(): phrase for phrase in phrases}
        self._loose = {_key(phrase): phrase for phrase in reversed(self._exact.values())}

    def find(self, text: str) -> str | None:
        """The phrase that a text stands for."""
        key = _key(text)
        found = self._exact.get(text.casefold()) or self._loose.get(key)
        return found or self._loose.get(key.removeprefix("1 "))

    def nearest(self, text: str) -> list[str]:
        """The phrases that a wrong text looks most like."""
        return [self._loose[key] for key in get_close_matches(_key(text[:99]), self._loose, 3, 0.5)]


def _cell(row: table.Row, column: str, phrases: dict[str, _Phrases]) -> tuple[str, ...]:
    """The phrases of a cell. A designer's card may have "and" in its name, so the longest wins."""
    if row.word(column) in _BLANK:
        return ()
    text, found, start = row.text(column), [], 0
    ends = [
        *((one.start(), one.end()) for one in islice(_AND.finditer(text), 50)),
        (len(text),) * 2,
    ]
    while ends:
        for at, (end, following) in reversed(list(enumerate(ends))):
            part = text[start:end].strip()
            if phrase := phrases[column].find(part):
                found.append(phrase)
            if phrase or not part:
                start, ends = following, ends[at + 1 :]
                break
        else:
            raise row.error(f"{column}: {quoted(part)} {_why_not(part, column, phrases)}")
    return tuple(found)


def _why_not(text: str, column: str, phrases: dict[str, _Phrases]) -> str:
    for other, own in phrases.items():
        if own.find(text):
            return f"belongs in the column {other}"
    what = "a move" if column == "move" else "a condition"
    near = " or ".join(map(repr, phrases[column].nearest(text)))
    hint = f"did you mean {near}?" if near else "solve crib --words lists them"
    return f"is not {what} with this deck and these rules; {hint}"


def _chance(row: table.Row) -> Fraction:
    text = row.word("chance")
    if text in ("", "always"):
        return Fraction(1)
    if (ratio := _ODDS.fullmatch(text)) and int(ratio[2]):
        chance = Fraction(int(ratio[1]), int(ratio[2]))
    else:
        try:
            chance = row.number("chance")
        except InputError as error:
            raise InputError(f"{error}; write it as 1 in 3, 0.25 or 25%") from None
    if not 0 <= chance <= 1:
        raise row.error(f"chance: {quoted(text)} is not between 0 and 1; write it as 1 in 3 or 25%")
    return chance
