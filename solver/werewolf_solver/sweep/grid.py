"""From `--vary` flags to the points of a sweep."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, get_args

from werewolf_models.config import GAMES, Config, config_keys, parse_setting
from werewolf_models.errors import InputError, TooLargeError, canonical, nearest, quoted
from werewolf_solver import _variants as variants
from werewolf_solver._variants import Keys
from werewolf_solver.formats.numbers import parse_number

MAX_POINTS = 10_000
MAX_PLAYERS = 30

_ALL = "all"
_NONE = "none"
_COUNTS = re.compile(r"(-?[0-9]{1,9})|(-?[0-9]+)\s*\.\.\s*(-?[0-9]+)")
_FAMILIES = ("players", "swap", "house_rule")


@dataclass(frozen=True)
class Point:
    """One set of rules, and the name of its folder. The rules may be invalid."""

    name: str
    keys: Keys


@dataclass(frozen=True)
class _Value:
    """One value on an axis: its part of the folder's name, and the keys that it changes."""

    label: str
    changes: Keys


def grid(base: Config, settings: Mapping[str, str], flags: Sequence[str]) -> list[Point]:
    """Every combination of the flags' values, over the base with its settings.

    A misspelt key or value is refused here. Numbers that break the rules make invalid points
    instead, since a grid of decks is bound to have some.
    """
    kind = type(base)
    fixed = dict(parse_setting(kind, key, value) for key, value in settings.items())
    keys = {**config_keys(base), **fixed}
    axes: dict[str, list[_Value]] = {}
    changed_by: dict[str, str] = {}
    for flag in flags:
        name, values = _axis(keys, flag)
        if name in axes:
            raise InputError(f"{name} is varied twice: give all its values in one --vary")
        for key in dict.fromkeys(key for value in values for key in value.changes):
            if key in changed_by:
                raise InputError(f"--vary {changed_by[key]} and --vary {name} both change {key}")
            if key in fixed and name in (key, "players"):
                raise InputError(f"--set {key} and --vary {name} both change {key}")
            changed_by[key] = name
        axes[name] = values
    if (points := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise TooLargeError(f"this sweep has {points:,} points; the limit is {MAX_POINTS:,}")
    return [
        _point(keys, dict(zip(axes, values, strict=True))) for values in product(*axes.values())
    ]


def _point(base: Keys, values: Mapping[str, _Value]) -> Point:
    """The name does not depend on the order of the flags, so neither does resuming."""
    keys = dict(base)
    for value in values.values():
        keys.update(value.changes)
    return Point(",".join(sorted(value.label for value in values.values())), keys)


def _axis(keys: Keys, flag: str) -> tuple[str, list[_Value]]:
    key, equals, text = flag.partition("=")
    words = [word.strip() for word in text.split(",") if word.strip()]
    if not (equals and key.strip() and words):
        raise InputError(f"--vary takes KEY=A,B,C, not {quoted(flag)}")
    name = canonical(key)
    if name not in _FAMILIES:
        values = [
            _Value(f"{name}={str(value).lower()}", {name: value})
            for word in words
            for value in _key_values(GAMES[keys["game"]], key, word)
        ]
    elif keys["game"] != "mansion":
        raise InputError(f"{name} can be varied only in the mansion")
    elif name == "players":
        values = [_deck(keys, deck) for count in _players(words) for deck in variants.decks(count)]
    elif name == "swap":
        values = [
            _deck(keys, {} if role == _NONE else variants.swapped(keys, role))
            for role in _chosen(name, words, variants.swaps_in(keys))
        ]
    else:
        values = [
            _Value(f"{name}={rule}", {} if rule == _NONE else variants.switched(keys, rule))
            for rule in _chosen(name, words, variants.rules_in(keys))
        ]
    return name, list({value.label: value for value in values}.values())


def _key_values(kind: type[Config], key: str, word: str) -> Sequence[Any]:
    annotation = kind.__annotations__.get(canonical(key))
    if annotation is int and (counts := _counts(word)):
        if counts[MAX_POINTS:]:
            raise TooLargeError(
                f"the range {quoted(word)} is too long: a sweep's limit is {MAX_POINTS:,} points"
            )
        return counts
    if annotation not in (int, None) and canonical(word) == _ALL:
        return get_args(annotation) or (False, True)
    return [parse_setting(kind, key, word)[1]]


def _counts(word: str) -> range | None:
    """The numbers that "7" or "3..9" stands for."""
    match = _COUNTS.fullmatch(word)
    if match is None:
        return None
    first, last = (int(parse_number(match[1] or end)) for end in (match[2], match[3]))
    counts = range(first, last + 1)
    if not counts:
        raise InputError(f"the range {quoted(word)} is empty: put the lower number first")
    return counts


def _players(words: Sequence[str]) -> list[int]:
    players: list[int] = []
    for word in words:
        counts = _counts(word)
        if counts is None or counts[0] < 3 or counts[-1] > MAX_PLAYERS:
            raise InputError(f"players must be from 3 to {MAX_PLAYERS}, not {quoted(word)}")
        players += counts
    return players


def _deck(keys: Keys, changes: Keys) -> _Value:
    return _Value(f"deck={variants.deck_code({**keys, **changes}, '-')}", changes)


def _chosen(name: str, words: Sequence[str], possible: Sequence[str]) -> list[str]:
    choices = [_NONE, *possible]
    chosen = []
    for word in words:
        if canonical(word) not in (*choices, _ALL):
            hint = nearest(word, [*choices, _ALL])
            raise InputError(f"with this deck, {name} cannot be {quoted(word)}; {hint}")
        chosen += choices if canonical(word) == _ALL else [canonical(word)]
    return chosen
