"""Read a table game, as a tree in which each player moves once and sees nothing."""

import math
import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import NDArray

from werewolf_models.errors import InputError, TooLargeError, quoted
from werewolf_solver.formats.gambit.game import MAX_PAYOFFS, FileGame, Infoset, used_outcomes
from werewolf_solver.formats.gambit.scanner import (
    STRING,
    STRINGS,
    Scanner,
    split_numbers,
)

_OPEN = re.compile(r"\s*+\{")
_CLOSE = re.compile(r"\s*+\}")
_COUNTS = re.compile(r"((?:[\s,;]*+[0-9]{1,30}+(?![0-9])){0,1000}+)[\s,;]*+\}")
_NAMES = re.compile(STRINGS)
_OUTCOME = re.compile(rf'\{{\s*+(?:{STRING})?+([^{{}}"]*+)\}}\s*+')
_NO_DECIMAL_COMMA = re.compile(r",(?:\D|\d++,)")
_PIECE = 1 << 18


def _strategies(scanner: Scanner) -> tuple[list[int], list[tuple[str, ...]]]:
    """How many strategies each player has, and their names if the file gives any."""
    expected = 'the strategies, as counts { 3 2 } or names { { "a" "b" } { "x" "y" } }'
    start = scanner.take(_OPEN, expected).end()
    names: list[tuple[str, ...]] = []
    while scanner.peek() == "{" and len(names) <= len(scanner.players):
        names.append(scanner.labels(scanner.take(_NAMES, expected), 1))
    if names:
        scanner.take(_CLOSE, expected)
        counts = list(map(len, names))
    else:
        counts = list(map(int, re.findall("[0-9]+", scanner.take(_COUNTS, expected)[1])))
    if len(counts) != len(scanner.players):
        cause = f"there are {len(scanner.players)} players, but strategies for {len(counts)}"
        raise scanner.error(start, cause)
    if not all(counts):
        raise scanner.error(start, f"player {counts.index(0) + 1} has no strategies")
    if math.prod(counts) * len(counts) > MAX_PAYOFFS:
        size = f"{float(min(math.prod(counts) * len(counts), 10**300)):.3g}"
        cause = f"the table has {size} payoffs; the limit is {MAX_PAYOFFS:,}"
        raise scanner.error(start, cause, TooLargeError)
    return counts, names


def _pieces(scanner: Scanner, gap: str) -> Iterator[tuple[int, str]]:
    """The rest of the file, cut between numbers, so that its words never all exist at once."""
    text, start = scanner.text, scanner.at
    between = re.compile(rf"[\s{gap}](?=[^\s%])")
    while start < len(text):
        cut = between.search(text, start + _PIECE)
        end = cut.end() if cut else len(text)
        yield start, text[start:end]
        start = end


def _gap(scanner: Scanner, needed: int) -> str:
    """What separates the numbers. The format has no commas here, so see which reading fits."""
    if scanner.text.find(";", scanner.at) >= 0:
        return ";"
    if scanner.text.find(",", scanner.at) < 0:
        return " "
    if _NO_DECIMAL_COMMA.search(scanner.text, scanner.at):
        return ","
    count = sum(len(split_numbers(piece, ",")) for _, piece in _pieces(scanner, ","))
    return "," if count == needed else " "


def _body(
    scanner: Scanner, needed: int, meanings: Callable[[list[str]], Iterable[int]]
) -> NDArray[np.uint32]:
    """What each of the remaining words stands for."""
    gap = _gap(scanner, needed)
    body = array("I")
    for start, piece in _pieces(scanner, gap):
        done = len(body)
        if done > needed + _PIECE:
            raise scanner.error(start, f"{needed:,} numbers needed, but far more are given")
        try:
            body.extend(meanings(split_numbers(piece, gap)))
        except InputError as error:
            for line in piece.split("\n"):
                done += len(split_numbers(line, gap))
                if done > len(body):
                    break
                start += len(line) + 1
            raise scanner.error(start, error) from None
    if len(body) != needed:
        cause = f"{needed:,} numbers needed, {len(body):,} given"
        raise scanner.error(len(scanner.text.rstrip()), cause)
    return np.frombuffer(body, np.uint32)


class _OutcomeNumbers(dict[str, int]):
    def __init__(self, last: int) -> None:
        self.last = last

    def __missing__(self, word: str) -> int:
        if not (word.isdecimal() and len(word) < 19 and int(word) <= self.last):
            raise InputError(f"{quoted(word)} is not an outcome's number, from 0 to {self.last}")
        self[word] = int(word)
        return self[word]


def _outcomes(scanner: Scanner) -> NDArray[np.uint32]:
    """The list of outcomes, after outcome 0, which pays nothing."""
    expected = 'an outcome, as in { "name" 1, -1 }'
    rows = array("I", [0] * len(scanner.players))
    scanner.take(_OPEN, expected)
    scanner.peek()
    while outcome := _OUTCOME.match(scanner.text, scanner.at):
        try:
            rows.extend(scanner.payoffs(outcome[1]))
        except InputError as error:
            raise scanner.error(scanner.at, error) from None
        scanner.at = outcome.end()
    scanner.take(_CLOSE, expected)
    return np.frombuffer(rows, np.uint32).reshape(-1, len(scanner.players))


def read_table(scanner: Scanner) -> FileGame:
    """The rest of an .nfg file."""
    counts, names = _strategies(scanner)
    cells = math.prod(counts)
    scanner.skip_comment()
    if scanner.peek() == "{":
        rows = _outcomes(scanner)
        numbered = _body(scanner, cells, partial(map, _OutcomeNumbers(len(rows) - 1).__getitem__))
        leaf_outcome, outcomes = used_outcomes(numbered, rows)
    else:
        outcomes = _body(scanner, cells * len(counts), scanner.numbers.indices).reshape(cells, -1)
        leaf_outcome = np.arange(cells, dtype=np.uint32)
    cell = np.arange(cells, dtype=np.uint32)
    # The first player's strategy changes fastest.
    sequences = [cell // math.prod(counts[:p]) % count + 1 for p, count in enumerate(counts)]
    return FileGame(
        text=scanner.text,
        suffix=".nfg",
        title=scanner.title,
        players=scanner.players,
        infosets=tuple([Infoset(1, "", own, 0, 1)] for own in names or [("",) * n for n in counts]),
        leaf_sequences=np.stack(sequences),
        leaf_chance=np.zeros(cells, dtype=np.uint32),
        chances=[Fraction(1)],
        leaf_outcome=leaf_outcome,
        outcomes=outcomes,
        numbers=scanner.numbers,
        notes=[],
    )
