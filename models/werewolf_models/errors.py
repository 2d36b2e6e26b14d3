"""The errors that a user can mend, and the wording that they share."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

_LONGEST_QUOTE = 60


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
    """The end of a message about a wrong name: the nearest valid one, or else all of them."""
    valid = list(names)
    close = difflib.get_close_matches(canonical(name[:_LONGEST_QUOTE]), valid, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(valid)}"
