"""The probabilities of a chance node, which a person may have rounded."""

import math
import re
from collections import Counter
from fractions import Fraction

from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver.formats.gambit.scanner import STRING, check_list
from werewolf_solver.formats.numbers import MOST_ROUNDING, parse_number

MAX_BITS = 200_000  # Of a sum or product of the file's numbers: about 60,000 digits.

_STRING = re.compile(STRING)
_DECIMALS = re.compile(r"[.,](\d*)")
_FLOAT_ERROR = Fraction(1, 10**12)


def bits(number: Fraction) -> int:
    """The size of a sum or product, which is refused past the limit."""
    size = max(number.numerator.bit_length(), number.denominator.bit_length())
    if size > MAX_BITS:
        raise TooLargeError("the exact probabilities or payoffs grow past 60,000 digits, the limit")
    return size


def read_probabilities(actions: str) -> tuple[tuple[Fraction, ...], bool]:
    """The probabilities in a list of actions, and whether they had to be mended to add to 1."""
    check_list(actions)
    before, *spellings = (part.strip().strip(",;") for part in _STRING.split(actions))
    if before:
        raise InputError("each action of a chance node is a name in quotes, then a probability")
    counts = Counter(spellings)
    numbers = {spelling: parse_number(spelling, decimal_comma=True) for spelling in counts}
    if any(number < 0 for number in numbers.values()):
        raise InputError("a probability is negative")
    probabilities = [numbers[spelling] for spelling in spellings]
    total = _total([numbers[spelling] * count for spelling, count in counts.items()])
    if total == 1:
        return tuple(probabilities), False
    errors = _rounding_errors(spellings)
    if abs(total - 1) >= min(sum(errors), MOST_ROUNDING):
        shown = total if bits(total) < 60 else f"about {float(min(total, Fraction(10**300))):.12g}"
        raise InputError(f"the probabilities add to {shown}, not 1")
    simple = [
        _simplest(probability - error, probability + error)
        if probability and error
        else probability
        for probability, error in zip(probabilities, errors, strict=True)
    ]
    if _total(simple) == 1:
        return tuple(simple), True
    return tuple(probability / total for probability in probabilities), True


def _total(numbers: list[Fraction]) -> Fraction:
    total = Fraction()
    for number in numbers:
        total += number
        bits(total)
    return total


def _rounding_errors(spellings: list[str]) -> list[Fraction]:
    """Half a unit in the longest decimal's last place, since trailing zeros get dropped."""
    places = [
        sum(map(len, _DECIMALS.findall(spelling))) + 2 * ("%" in spelling) for spelling in spellings
    ]
    error = max(Fraction(1, 2 * 10 ** min(max(2, *places), 20)), _FLOAT_ERROR)
    return [error if count else Fraction() for count in places]


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the smallest denominator in an interval, by continued fractions."""
    if math.ceil(low) <= high:
        return Fraction(max(0, math.ceil(low)))
    whole = math.floor(low)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))
