"""From `--vary` flags to the points of a sweep."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, get_args
from urllib.parse import quote

from werewolf_models.config import (
    CLAIM_WORDS,
    GAMES,
    ClaimDay,
    Config,
    MansionConfig,
    config_keys,
    key_name,
    make_config,
    parse_setting,
    settings_text,
)
from werewolf_models.errors import InputError, TooLargeError, canonical, nearest, quoted
from werewolf_models.mansion import own_cards
from werewolf_solver import _variants as variants
from werewolf_solver._variants import Keys
from werewolf_solver.formats.numbers import parse_number

MAX_POINTS = 10_000
MAX_PLAYERS = 30

_ALL = "all"
_NONE = "none"
_COUNTS = re.compile(r"(-?[0-9]{1,9})|(-?[0-9]+)\s*\.\.\s*(-?[0-9]+)")
_PLAYERS = "players"
_DECK = "deck"
_FAMILIES = (_PLAYERS, _DECK, "swap", "house_rule", "change")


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
        changed = (key for value in values for key in value.changes)
        for key in variants.DECK_LETTERS if name == _PLAYERS else dict.fromkeys(changed):
            if key in changed_by:
                raise InputError(f"--vary {changed_by[key]} and --vary {name} both change {key}")
            if key in fixed and name in (key, _PLAYERS, _DECK):
                raise InputError(f"--set {key} and --vary {name} both change {key}")
            changed_by[key] = name
        axes[name] = values
    _check_size(math.prod(map(len, axes.values())))
    points: list[Point] = []
    for chosen in product(*axes.values()):
        points += _points(keys, dict(zip(axes, chosen, strict=True)))
        _check_size(len(points), more=True)
    if not points:
        raise InputError("no valid deck of that many players holds the cards that are set")
    return points


def _check_size(points: int, more: bool = False) -> None:
    if points > MAX_POINTS:
        size = f"{'at least ' * more}{points:,}"
        raise TooLargeError(f"this sweep has {size} points; the limit is {MAX_POINTS:,}")


def _points(base: Keys, values: Mapping[str, _Value]) -> list[Point]:
    """A number of players stands for every deck of that size, around the other cards set."""
    if _PLAYERS not in values:
        return [_point(base, values)]
    keys = _point(base, values).keys
    return [
        _point(base, {**values, _PLAYERS: _deck(keys, deck)})
        for deck in variants.decks(int(values[_PLAYERS].label), keys)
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
    name = key_name(key)
    if name == own_cards.KEY:
        raise InputError("vary one key of a card at a time, as in --vary cards.Alpha.count=0,1")
    if name not in _FAMILIES:
        values = [
            _Value(f"{quote(name, safe='')}={str(value).lower()}", {name: value})
            for word in words
            for value in _key_values(GAMES[keys["game"]], key, word)
        ]
    elif keys["game"] != "mansion":
        raise InputError(f"{name} can be varied only in the mansion")
    elif name == _PLAYERS:
        values = [_Value(str(count), {}) for count in _players(words)]
    elif name == _DECK:
        values = [_deck(keys, variants.coded_deck(word)) for word in words]
    elif name == "change":
        changes = _single_changes(keys)
        values = [
            _Value(f"{name}={quote(change, safe='')}", changes.get(change, {}))
            for change in _chosen(name, words, list(changes))
        ]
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
    if parts := own_cards.split_key(key):
        annotation = own_cards.FIELDS.get(parts[1])
    if annotation in (int, ClaimDay) and (counts := _counts(word)):
        if counts[MAX_POINTS:]:
            raise TooLargeError(
                f"the range {quoted(word)} is too long: a sweep's limit is {MAX_POINTS:,} points"
            )
        return counts
    if annotation == ClaimDay and canonical(word) == _ALL:
        return (1, *CLAIM_WORDS)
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


def _single_changes(keys: Keys) -> dict[str, Keys]:
    """A card's keys are given one by one, as `--set` gives them, so that they replace those."""
    base = make_config(keys)
    assert isinstance(base, MansionConfig)
    before = settings_text(base).items()
    return {
        name: dict(
            parse_setting(MansionConfig, *item)
            for item in settings_text(changed).items()
            if item not in before
        )
        for name, changed in variants.single_changes(base).items()
    }


def _chosen(name: str, words: Sequence[str], possible: Sequence[str]) -> list[str]:
    choices = [_NONE, *possible]
    meanings = {canonical(choice): [choice] for choice in choices} | {_ALL: choices}
    chosen = []
    for word in words:
        if canonical(word) not in meanings:
            hint = nearest(word, [*choices, _ALL])
            raise InputError(f"with this deck, {name} cannot be {quoted(word)}; {hint}")
        chosen += meanings[canonical(word)]
    return chosen
