"""A setting's value, read from text or from a value of its own type."""

import re
from collections.abc import Sequence

from werewolf_models.errors import InputError, TooLargeError, canonical, nearest, quoted

MAX_COUNT = 1000

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def _text(value: object) -> str:
    return str(value).strip().strip("\"'").strip()


def count(name: str, value: object) -> int:
    """A whole number from 0 to MAX_COUNT."""
    text = _text(value)
    whole = re.fullmatch(r"([+-]?)0*([1-9][0-9]*|0)(?:[.,]0{1,2})?", text)
    if whole is None:
        raise InputError(f"{name} must be a whole number, not {quoted(text)}")
    if whole[1] == "-":
        raise InputError(f"{name} cannot be negative")
    if len(whole[2]) > len(str(MAX_COUNT)) or int(whole[2]) > MAX_COUNT:
        raise TooLargeError(f"{name} = {quoted(text)} is too large: no count may pass {MAX_COUNT}")
    return int(whole[2])


def truth(name: str, value: object) -> bool:
    """True or false, in any of the usual words."""
    word = canonical(_text(value))
    if word not in _TRUTH:
        raise InputError(f"{name} must be true or false, not {quoted(_text(value))}")
    return _TRUTH[word]


def choice(name: str, value: object, choices: Sequence[str]) -> str:
    """One of the choices, in its proper spelling."""
    text = _text(value)
    found = {canonical(one): one for one in choices}.get(canonical(text))
    if found is None or value is None:
        raise InputError(f"{name} cannot be {quoted(text)}; {nearest(text, choices)}")
    return found


def day(name: str, value: object, words: Sequence[str]) -> int | str:
    """A day from 1, or one of the words."""
    text = _text(value)
    if canonical(text) in words:
        return canonical(text)
    if text[:1].isdigit() and (number := count(name, text)):
        return number
    raise InputError(f"{name} must be a day from 1, {' or '.join(words)}, not {quoted(text)}")
