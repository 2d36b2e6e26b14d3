"""A game read from a file: its information sets, and a row of flat arrays for each leaf."""

import hashlib
import operator
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_models.errors import TooLargeError, quoted
from werewolf_solver.formats.numbers import parse_number

MAX_GAME_BYTES = 250_000_000
MAX_PLAYERS = 32
MAX_LIST = 2_000_000
MAX_DEPTH = 100_000
MAX_PAYOFFS = 60_000_000  # Leaves times players.
MAX_PAYOFF = 10**100
REMEMBERED = 100_000  # Spellings that a reader keeps, so as not to work out a repeat again.

_PLAIN = re.compile(r"(-?[0-9]{1,30})(?:\.([0-9]{0,30}))?")
_ALL_PLAIN = re.compile(r"(?:-?+[0-9]{1,30}+(?:\.[0-9]{0,30}+)?+ )*+")
_DECIMALS = re.compile(r"-?+[0-9]++\.?+([0-9]*+) ")
_POWERS = [10**places for places in range(31)]
_BLOCK = 1 << 16


class Payoffs(dict[str, int]):
    """Exact payoffs, each with an index. Looking up a spelling that is new adds its number.

    Two lists of integers take a third of the time and memory of a list of Fractions.
    """

    def __init__(self) -> None:
        self.numerators = [0]
        self.denominators = [1]

    def __missing__(self, spelling: str) -> int:
        if plain := _PLAIN.fullmatch(spelling):
            whole, decimals = plain.groups("")
            self.numerators.append(int(whole + decimals))
            self.denominators.append(_POWERS[len(decimals)])
        else:
            number = parse_number(spelling)
            if abs(number) > MAX_PAYOFF:
                raise TooLargeError(f"the payoff {quoted(spelling)} is past the limit of 1e100")
            self.add(number)
        if len(self) >= REMEMBERED:
            self.clear()
        index = self[spelling] = len(self.numerators) - 1
        return index

    def indices(self, spellings: list[str]) -> Iterable[int]:
        """Many at once. Where repeats have proved rare, plain decimals are added in bulk."""
        first = len(self.numerators)
        if first <= REMEMBERED or not _ALL_PLAIN.fullmatch(text := " ".join([*spellings, ""])):
            return map(self.__getitem__, spellings)
        self.numerators += map(int, text.replace(".", "").split())
        self.denominators += map(_POWERS.__getitem__, map(len, _DECIMALS.findall(text)))
        return range(first, len(self.numerators))

    def add(self, number: Fraction) -> int:
        """Store a number, and return its index."""
        self.numerators.append(number.numerator)
        self.denominators.append(number.denominator)
        return len(self.numerators) - 1

    def exact(self, index: int) -> Fraction:
        """The number with this index."""
        return Fraction(self.numerators[index], self.denominators[index])


class Infoset(NamedTuple):
    """An information set. Its actions are the player's sequences from `first` on; 0 is none."""

    number: int
    name: str
    actions: tuple[str, ...]
    parent: int
    first: int


@dataclass(frozen=True, eq=False)
class FileGame:
    """A game with perfect recall. Each player's information sets are in order of appearance.

    Leaf `k` is reached when each player `p` plays the sequence `leaf_sequences[p, k]`, with the
    chance `chances[leaf_chance[k]]`. It pays the `numbers` whose indices are
    `outcomes[leaf_outcome[k]]`. Every outcome belongs to a leaf.
    """

    text: str
    suffix: str
    title: str
    players: tuple[str, ...]
    infosets: tuple[list[Infoset], ...]
    leaf_sequences: NDArray[np.uint32]
    leaf_chance: NDArray[np.uint32]
    chances: list[Fraction]
    leaf_outcome: NDArray[np.uint32]
    outcomes: NDArray[np.uint32]
    numbers: Payoffs
    notes: list[str]

    def sequences(self, player: int) -> int:
        """How many sequences a player has, counting the empty one."""
        own = self.infosets[player]
        return own[-1].first + len(own[-1].actions) if own else 1

    @cached_property
    def _rounded(self) -> NDArray[np.float64]:
        floats = map(operator.truediv, self.numbers.numerators, self.numbers.denominators)
        return np.fromiter(floats, np.float64)[self.outcomes]

    @cached_property
    def offsets(self) -> list[Fraction]:
        """What each player gets whatever happens, where it dwarfs the differences; else 0.

        The payoff tables leave it out, or floats could not tell 10^19 from 10^19 + 1.
        """
        return [
            self.numbers.exact(first) if np.ptp(own) < abs(own[0]) / 1000 else Fraction()
            for first, own in zip(self.outcomes[0].tolist(), self._rounded.T, strict=True)
        ]

    @cached_property
    def float_payoffs(self) -> NDArray[np.float64]:
        """The payoffs less the offsets: a row for each outcome and a column for each player."""
        table = self._rounded.copy() if any(self.offsets) else self._rounded
        for player, offset in enumerate(self.offsets):
            if offset:
                table[:, player] = self._less_offset(player, np.float64)
        return table

    def exact_payoffs(self) -> NDArray[np.object_]:
        """The same table in rationals."""
        players = range(len(self.players))
        return np.column_stack([self._less_offset(player, np.object_) for player in players])

    def _less_offset(self, player: int, kind: type[Any]) -> NDArray[Any]:
        distinct, index = np.unique(self.outcomes[:, player], return_inverse=True)
        less = (self.numbers.exact(at) - self.offsets[player] for at in distinct.tolist())
        return np.fromiter(less, kind)[index]

    @cached_property
    def largest_payoff(self) -> float:
        """The scale that rounding errors are measured against."""
        return float(max(self.float_payoffs.max(), -self.float_payoffs.min()))

    def digest(self) -> str:
        """The SHA-256 of the text in UTF-8 with Unix line ends, which ties a result to its game."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    @cached_property
    def constant(self) -> Fraction | None:
        """What the payoffs always add to, exactly, if this is a two-player constant-sum game."""
        if len(self.players) != 2:
            return None
        total = sum(map(self.numbers.exact, self.outcomes[0].tolist()), Fraction())
        top, bottom = total.as_integer_ratio()
        above, below = self.numbers.numerators, self.numbers.denominators
        for a, b in self._outcome_pairs():
            if (above[a] * below[b] + above[b] * below[a]) * bottom != top * below[a] * below[b]:
                return None
        return total

    def _outcome_pairs(self) -> Iterator[list[int]]:
        for start in range(0, len(self.outcomes), _BLOCK):
            pairs = np.unique(self.outcomes[start : start + _BLOCK].view(np.uint64))
            yield from pairs.view(np.uint32).reshape(-1, 2).tolist()


def used_outcomes(
    leaf_outcome: NDArray[np.uint32], outcomes: NDArray[np.uint32]
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Drop the outcomes that no leaf has, and renumber the rest."""
    used = np.zeros(len(outcomes), dtype=np.bool_)
    used[leaf_outcome] = True
    return (np.cumsum(used) - 1).astype(np.uint32)[leaf_outcome], outcomes[used]
