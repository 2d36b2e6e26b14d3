"""The errors that a user can mend, and the wording that they share."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

_LONGEST_QUOTE = 60
_ALIKE = 0.75  # One wrong letter in four.


class InputError(ValueError):
    """Bad input or a refusal. The message names the cause in a line or two."""


class TooLargeError(InputError):
    """The game is past a stated limit. The message gives its size."""


def quoted(value: object) -> str:
    """A user's text for a message: in quotes, short, and with control characters spelt out."""
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def canonical(name: str) -> str:
    """A name as we spell it, whatever its letter case, spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def nearest(name: str, names: Iterable[str]) -> str:
    """The end of a message about a wrong name: the one that it misspells, or else all of them."""
    valid = list(names)
    typed = canonical(name[:_LONGEST_QUOTE])
    meant = [other for other in valid if _misspells(typed, canonical(other))]
    if not meant:
        return f"choose from {', '.join(valid)}"
    return f"did you mean {max(meant, key=lambda other: _likeness(typed, other))}?"


def _misspells(typed: str, name: str) -> bool:
    """Whether every word is only spelt amiss. A name that merely looks alike means something else.

    Another first letter makes another word (nights, invisible), and so does another number.
    """
    words, right = typed.split("_"), name.split("_")
    if len(words) != len(right):
        return "".join(words) == "".join(right)
    return re.findall(r"\d+", typed) == re.findall(r"\d+", name) and all(
        word[:1] == other[:1] and _likeness(word, other) >= _ALIKE
        for word, other in zip(words, right, strict=True)
    )


def _likeness(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one, other).ratio()
