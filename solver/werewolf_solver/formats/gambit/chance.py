"""The probabilities of a chance node, which a person may have rounded."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver.formats.gambit.scanner import STRING, check_list
from werewolf_solver.formats.numbers import MOST_ROUNDING, parse_number, wrong_sum

MAX_BITS = 200_000  # Of a sum or product of the file's numbers: about 60,000 digits.

_STRING = re.compile(STRING)
_DECIMAL = re.compile(r"(?=[\d.,])(\d*)[.,]?(\d*)(?:[eE]([+-]?\d+))?")
_ONE_DIGIT = re.compile(r"\d[eE].*")
_FLOAT_ERROR = Fraction(1, 10**12)

_Spelt = dict[str, Fraction]  # A number for each spelling in a list.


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
    total = _total(numbers, counts)
    if total == 1:
        return tuple(numbers[spelling] for spelling in spellings), False
    for errors in _readings(numbers):
        if mended := _mended(numbers, counts, errors):
            return tuple(mended[spelling] for spelling in spellings), True
    fault = f"add to {total}, not 1" if bits(total) < 60 else wrong_sum(total)
    raise InputError(f"the probabilities {fault}")


def _mended(numbers: _Spelt, counts: Counter[str], errors: _Spelt) -> _Spelt | None:
    """Probabilities that add to 1, if rounding by at most these errors explains the numbers."""
    total, room = _total(numbers, counts), _total(errors, counts)
    miss = abs(total - 1)
    if miss > room or not total:
        return None
    simple = {
        spelling: _simplest(number - errors[spelling], number + errors[spelling])
        if number and errors[spelling]
        else number
        for spelling, number in numbers.items()
    }
    if _total(simple, counts) == 1:
        return simple
    if miss < min(room, MOST_ROUNDING) or len(set(numbers.values())) == 1:
        return {spelling: number / total for spelling, number in numbers.items()}
    # Every number may lie on a tie. That is believed if the ties are simpler than the decimals.
    ties = {key: number + errors[key] * (1 - total) / room for key, number in numbers.items()}
    plain = all(tie >= 0 and 2 * errors[key] * tie.denominator < 1 for key, tie in ties.items())
    return ties if miss == room and plain else None


def _total(numbers: _Spelt, counts: Counter[str]) -> Fraction:
    total = Fraction()
    for spelling, number in numbers.items():
        total += number * counts[spelling]
        bits(total)
    return total


def _readings(numbers: _Spelt) -> Iterator[_Spelt]:
    """How far each number may be off: if printed to so many places, then to so many digits.

    The longest sets the count for all, since trailing zeros get dropped. Fractions are exact.
    """
    places, digits = {}, {}
    for spelling in numbers:
        if found := _DECIMAL.search(spelling):
            whole, decimals, exponent = found.groups("")
            if (count := len(decimals) - int(exponent or 0) + 2 * ("%" in spelling)) > 0:
                places[spelling], digits[spelling] = count, len((whole + decimals).lstrip("0"))
    exact = dict.fromkeys(numbers, Fraction())
    fixed = {key: count for key, count in places.items() if not _ONE_DIGIT.fullmatch(key)}
    yield exact | dict.fromkeys(fixed, _half_unit(max(fixed.values(), default=0)))
    most = max(digits.values(), default=0)
    errors = {key: _half_unit(places[key] + most - digits[key]) for key in places}
    if errors and "1" in numbers:  # As C's %g prints 0.9999999.
        errors["1"] = _half_unit(max(6, most))
    yield exact | errors
    # A number with an exponent may also have been cut off, as 2/3 is in 6.66e-01.
    yield exact | {key: error * (1 + ("e" in key.lower())) for key, error in errors.items()}


def _half_unit(places: int) -> Fraction:
    return max(Fraction(1, 2 * 10 ** min(max(2, places), 20)), _FLOAT_ERROR)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the smallest denominator in an interval, by continued fractions."""
    if math.ceil(low) <= high:
        return Fraction(max(0, math.ceil(low)))
    whole = math.floor(low)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))
