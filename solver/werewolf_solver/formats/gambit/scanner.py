"""What both formats share: the header, strings, payoff lists, and errors that name a line.

Every pattern is possessive, so matching never backtracks and takes time linear in the text.
"""

import re
from pathlib import Path

from werewolf_models.errors import InputError, TooLargeError, quoted
from werewolf_solver.formats.gambit.game import MAX_LIST, MAX_PLAYERS, Payoffs

STRING = r'"(?:[^"\\]++|\\"?+)*+"'
STRINGS = rf"\{{((?:[\s,;]*+{STRING})*+)[\s,;]*+\}}"

_STRING = re.compile(STRING)
_SPACE = re.compile(r"\s*+")
_OPENING = re.compile(r"^[^\S\n]*+(EFG|NFG)\s++(\d++)\s++[RD]\b", re.IGNORECASE | re.MULTILINE)
_NAMES = re.compile(rf"\s*+({STRING})\s*+{STRINGS}")
_COMMENT = re.compile(rf"\s*+(?:{STRING})?+")
_NEARBY = 10_000  # Characters in which to look for the header, or for a missing quote.
_VERSIONS = {"EFG": "2", "NFG": "1"}
_LOOSE_PERCENT = re.compile(r"(?<=\d)\s++%")


def label(string: str) -> str:
    """The text inside a string's quotes."""
    return string[1:-1].replace('\\"', '"')


def check_list(strings: str) -> None:
    """Refuse a list that is too long, before it is split."""
    if strings.count('"') > 2 * MAX_LIST:
        raise TooLargeError(f"a list has over {MAX_LIST:,} names, the limit")


def labels(strings: str) -> tuple[str, ...]:
    """The text of each string in a list."""
    check_list(strings)
    return tuple(map(label, _STRING.findall(strings)))


def split_numbers(text: str, gap: str) -> list[str]:
    """The spellings in a list of numbers that white space and `gap` separate."""
    if "%" in text:
        text = _LOOSE_PERCENT.sub("%", text)
    if gap == ";":  # Then a comma surely marks decimals, even in 1,250.
        text = text.replace(",", ".")
    return text.replace(gap, " ").split()


class Scanner:
    """A place in a game file. It starts just after the players' names."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.at = 0
        self.numbers = Payoffs()
        opening = _OPENING.search(text, 0, _NEARBY)
        if opening is None:
            raise self.unexpected("EFG 2 R or NFG 1 R, which start a Gambit file")
        self.kind = opening[1].upper()
        if opening[2] != _VERSIONS[self.kind]:
            cause = f"only version {_VERSIONS[self.kind]} of {self.kind} can be read"
            raise self.error(opening.start(), cause)
        self.at = opening.end()
        names = self.take(_NAMES, 'a title and the players, as in "title" { "one" "two" }')
        self.title, self.players = label(names[1]), self.labels(names, 2)
        if not self.players:
            raise self.error(names.start(2), "the game has no players")
        if len(self.players) > MAX_PLAYERS:
            cause = f"the game has {len(self.players):,} players; the limit is {MAX_PLAYERS}"
            raise self.error(names.start(2), cause, TooLargeError)

    def take(self, pattern: re.Pattern[str], expected: str) -> re.Match[str]:
        """Match here and move on, or else say what was expected."""
        found = pattern.match(self.text, self.at)
        if found is None:
            raise self.unexpected(expected)
        self.at = found.end()
        return found

    def labels(self, found: re.Match[str], group: int) -> tuple[str, ...]:
        """The names in a list that `take` matched."""
        try:
            return labels(found[group])
        except InputError as error:
            raise self.error(found.start(group), error) from None

    def skip_comment(self) -> None:
        """Pass the optional string after the header."""
        self.take(_COMMENT, "a comment")

    def peek(self) -> str:
        """Move to the next token and return its first character; empty at the end."""
        self.take(_SPACE, "space")
        return self.text[self.at : self.at + 1]

    def payoffs(self, text: str) -> list[int]:
        """The indices of one payoff for each player. The caller adds the line to an error."""
        if len(text) > MAX_LIST:
            raise TooLargeError(f"a list of payoffs has over {MAX_LIST:,} characters, the limit")
        spellings = split_numbers(text, ";" if ";" in text else ",")
        if len(spellings) != len(self.players):
            hint = ""
            if len(spellings) > len(self.players) and re.search(r"\d,\d", text):
                hint = "; decimal commas need semicolons between the payoffs"
            raise InputError(f"{len(self.players)} payoffs needed, {len(spellings)} given{hint}")
        return [self.numbers[spelling] for spelling in spellings]

    def line(self, at: int) -> int:
        """The number of the line that holds a position."""
        return self.text.count("\n", 0, at) + 1

    def error(self, at: int, cause: object, kind: type[InputError] = InputError) -> InputError:
        """An error about a position. One that wraps another keeps its type."""
        kind = type(cause) if isinstance(cause, InputError) else kind
        return kind(f"{self.path}, line {self.line(at)}: {cause}")

    def unexpected(self, expected: str) -> InputError:
        """The error for text that does not match here. A missing quote is the usual cause."""
        if not self.peek():
            return self.error(len(self.text.rstrip()), f"the file ends; expected {expected}")
        line_end = self.text.find("\n", self.at)
        line_end = len(self.text) if line_end < 0 else line_end
        at = self.at
        while (at := self.text.find('"', at, min(line_end, self.at + _NEARBY))) >= 0:
            string = _STRING.match(self.text, at)
            if string is None:
                return self.error(at, "the string opened here is never closed")
            if string.end() > line_end:
                cause = f"the string opened here is not closed until line {self.line(string.end())}"
                return self.error(at, cause + ": is a quote missing?")
            at = string.end()
        found = quoted(self.text[self.at : min(line_end, self.at + 100)])
        return self.error(self.at, f"expected {expected}, found {found}")
