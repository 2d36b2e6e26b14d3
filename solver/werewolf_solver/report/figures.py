"""Numbers in words. Bounds are rounded outwards, so that what is printed stays true."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

FAIR_GAP = 0.05
"""The most by which two sides' shares of the wins may differ in a game that is called fair."""
FAIR_WITHIN = FAIR_GAP / 2
"""The same for two sides, as the distance from an even chance."""

DASH = "\N{EN DASH}"
_MINUS = "\N{MINUS SIGN}"
_NOISE = 1e-9


@dataclass(frozen=True)
class Span:
    """A chance, or a difference of chances, that is known to lie between two bounds."""

    lower: float
    upper: float

    def __sub__(self, other: "Span") -> "Span":
        return Span(self.lower - other.upper, self.upper - other.lower)

    def __str__(self) -> str:
        if self.is_open:
            return f"at least {self.outwards(1)[0]:.1f}%"
        return DASH.join(f"{end:.1f}" for end in self.rounded()) + "%"

    @property
    def width(self) -> float:
        return self.upper - self.lower

    @property
    def middle(self) -> float:
        return (self.lower + self.upper) / 2

    @property
    def is_open(self) -> bool:
        """Whether the upper bound says nothing, while the lower one leaves much room."""
        return self.upper >= 1 and 0 < self.lower < 0.99

    def outwards(self, digits: int) -> tuple[float, float]:
        """The bounds in percent, rounded away from each other."""
        scale = 10**digits
        lower = math.floor(self.lower * 100 * scale + _NOISE)
        upper = math.ceil(self.upper * 100 * scale - _NOISE)
        return lower / scale, upper / scale

    def rounded(self) -> tuple[float, ...]:
        """One number in percent if both bounds round to it, and otherwise both."""
        lower, upper = (round(100 * end, 1) + 0.0 for end in (self.lower, self.upper))
        return (lower,) if lower == upper else self.outwards(1)

    def points(self) -> str:
        """A difference in percentage points, without its sign."""
        return " to ".join(f"{end:.1f}" for end in self.rounded()).replace("-", _MINUS)

    def signed(self) -> str:
        """A difference in percentage points, with its sign."""
        ends = (f"{end:+.1f}" if end else "0.0" for end in self.rounded())
        return " to ".join(ends).replace("-", _MINUS)


def extremes(chances: Iterable[float], unit: str = "%") -> str:
    """The least and the most of some figures that were computed outright. They bound nothing."""
    ends = sorted(chances)
    texts = dict.fromkeys(percent(end)[:-1] for end in (ends[0], ends[-1]))
    return " to ".join(texts) + unit


def percent(chance: float, digits: int = 1) -> str:
    """A chance that was computed outright."""
    return f"{100 * max(0.0, chance):.{digits}f}%"


def at_most(gain: float) -> str:
    """An upper bound on a gain in percentage points, rounded up to two figures."""
    points = max(100 * gain, 1e-6)
    digits = max(0, 1 - math.floor(math.log10(points)))
    text = f"{math.ceil(points * 10**digits - _NOISE) / 10**digits:.{digits}f}"
    return f"{text.rstrip('0').rstrip('.') if digits else text} points"


def counted(count: int, one: str, many: str = "") -> str:
    """A count with its noun."""
    return f"{count} {one if count == 1 else many or one + 's'}"


def sentence_case(text: str) -> str:
    """With a capital first letter, and the other capitals kept."""
    return text[:1].upper() + text[1:]
