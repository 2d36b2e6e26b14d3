"""Numbers as people write them, read exactly."""

import re
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction

from werewolf_models.errors import InputError, TooLargeError, quoted

MAX_DIGITS = 4000
MAX_EXPONENT = 400

_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]([+-]?\d+))?", re.ASCII)
_RATIO = re.compile(r"([+-]?\d+)\s*/\s*(\d+)", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)
FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}  # As East Asian keyboards type.
_TYPESET = FULL_WIDTH | {0x2212: ord("-"), 0x2044: ord("/")}
_WHOLE_PERCENT_ERROR = Fraction(1, 200)
MOST_ROUNDING = Fraction(1, 50)


def parse_number(text: str, *, decimal_comma: bool = False) -> Fraction:
    """Read `3`, `0.25`, `0,25`, `2.5e-1`, `1/4` or `25%`.

    `1,250` could be either of two numbers, so it is refused unless the caller knows that the
    file has decimal commas.
    """
    body = text.translate(_TYPESET).strip()
    if max(map(len, body.split("/", 1))) > MAX_DIGITS:
        raise TooLargeError(f"{quoted(text)} has more than {MAX_DIGITS:,} digits")
    scale = 100 if body.endswith("%") else 1
    body = body.removesuffix("%").rstrip()
    if ratio := _RATIO.fullmatch(body):
        if not int(ratio[2]):
            raise InputError(f"{quoted(text)} divides by zero")
        return Fraction(int(ratio[1]), int(ratio[2]) * scale)
    if not decimal_comma and scale == 1 and _THOUSANDS.fullmatch(body):
        raise InputError(f"{quoted(text)} is ambiguous: its comma may mark decimals or thousands")
    decimal = _DECIMAL.fullmatch(body.replace(",", "."))
    if decimal is None:
        raise InputError(f"{quoted(text)} is not a number" if body else "a number is missing")
    if decimal[1] and abs(int(decimal[1])) > MAX_EXPONENT:
        raise TooLargeError(f"{quoted(text)} has an exponent past the limit of {MAX_EXPONENT}")
    number = Fraction(decimal[0])
    return number if scale == 1 else number / scale


def distribution(probabilities: Sequence[Fraction]) -> list[Fraction]:
    """Scale probabilities that a person rounded, to whole percents at worst, to add to 1."""
    if any(probability < 0 for probability in probabilities):
        raise InputError("a probability is negative")
    total = sum(probabilities, Fraction())
    if abs(total - 1) > min(_WHOLE_PERCENT_ERROR * len(probabilities), MOST_ROUNDING):
        hint = "; write percentages with a % sign" if abs(total - 100) <= 2 else ""
        raise InputError(f"the probabilities {wrong_sum(total)}{hint}")
    return [probability / total for probability in probabilities]


def wrong_sum(total: Fraction) -> str:
    """The end of a message about chances that do not add to 1, however near they come."""
    if total.denominator < 1000 and total < 1000 and 1000 % total.denominator:
        return f"add to {total}, not 1"
    if _rounded(total) != "1":
        return f"add to {_rounded(total)}, not 1"
    return f"add to {_rounded(abs(total - 1))} {'more' if total > 1 else 'less'} than 1"


def _rounded(number: Fraction) -> str:
    """To six digits, even beyond the range of a float."""
    short = Context(6).divide(number.numerator, number.denominator)
    return f"{float(short):g}" if abs(short.adjusted()) < 300 else f"{short.normalize():g}"
