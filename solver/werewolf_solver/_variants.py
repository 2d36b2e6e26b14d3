"""The Mansions near a given one, which sweeps solve and reports compare."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import Any, cast

from msgspec.structs import replace

from werewolf_models.config import MansionConfig, config_keys, with_settings
from werewolf_models.errors import InputError, quoted
from werewolf_models.mansion import own_cards
from werewolf_models.mansion.cards import CARDS, CLAIM_KEYS
from werewolf_models.mansion.deck import cards, has_side
from werewolf_models.mansion.rules import Rules

Keys = Mapping[str, Any]
"""A config's keys with their values. They may not make a valid game."""

DECK_LETTERS = {
    "villagers": "V",
    "werewolves": "W",
    "seers": "S",
    "mediums": "M",
    "knights": "K",
    "foxes": "F",
}
SWAPS = {
    "seer": "seers",
    "medium": "mediums",
    "knight": "knights",
    "fox": "foxes",
    "werewolf": "werewolves",
    "madman": "madmen",
    "hunter": "hunters",
}
_RULE_NEEDS = {
    "fox_counts": "foxes",
    "medium": "mediums",
    "reveal_roles": "werewolves",
    "repeat_guard": "knights",
    "visible_guard": "knights",
    "first_night_look": "seers",
}
HOUSE_RULES = tuple(_RULE_NEEDS)
TABLE_RULES = (*CLAIM_KEYS.values(), "vote", "opening_night", "skips")
MORE_CARDS = ("madmen", "hunters", "masons", "cards")


def without_idle_keys(config: MansionConfig) -> MansionConfig:
    """The same game, with the default for each table rule that does nothing in it."""
    rules = Rules(config)
    hidden = {*rules.never, *rules.late} if rules.open else set()
    return replace(
        config,
        **{key: 1 for role, key in CLAIM_KEYS.items() if role not in hidden},
        opening_night=config.opening_night if rules.opening else "none",
        cards=tuple(card for card in config.cards if card.count),
    )


def real_table_keys(config: MansionConfig) -> list[str]:
    """The keys of more cards and of real tables that are in effect."""
    config, printed = without_idle_keys(config), MansionConfig()
    keys = (*MORE_CARDS, *TABLE_RULES)
    return [key for key in keys if getattr(config, key) != getattr(printed, key)]


def swaps_in(keys: Keys) -> list[str]:
    """The roles of this deck that a Villager can replace. The last Werewolf has to stay."""
    return [role for role, key in SWAPS.items() if keys[key] > (key == "werewolves")]


def swapped(keys: Keys, role: str) -> dict[str, Any]:
    """The changes that replace one card of a role with a Villager."""
    return {SWAPS[role]: keys[SWAPS[role]] - 1, "villagers": keys["villagers"] + 1}


def rules_in(keys: Keys) -> list[str]:
    """The house rules that concern a role of this deck."""
    return [rule for rule, role in _RULE_NEEDS.items() if keys[role]]


def switched(keys: Keys, rule: str) -> dict[str, Any]:
    """The change that gives a house rule its other setting."""
    if rule == "medium":
        return {rule: "side" if keys[rule] == "role" else "role"}
    return {rule: not keys[rule]}


def traits_of(like: str) -> dict[str, bool]:
    """What a designer's card has unless it is set otherwise."""
    card = next(card for card in CARDS.values() if card.name == like)
    return {name: getattr(card, name) for name, kind in own_cards.FIELDS.items() if kind is bool}


def single_changes(config: MansionConfig) -> dict[str, MansionConfig]:
    """By name, every game for as many players that differs in one card, trait or house rule."""
    keys = config_keys(config)
    more, fewer = ({"villagers": config.villagers + step} for step in (1, -1))
    changes = {f"no_{role}": swapped(keys, role) for role in swaps_in(keys)}
    changes |= {f"add_{role}": {key: keys[key] + 1, **fewer} for role, key in SWAPS.items()}
    for card in config.cards:
        if card.count:
            prefix = f"{own_cards.KEY}.{card.name}"
            changes[f"no_{card.name}"] = {f"{prefix}.count": card.count - 1, **more}
            for trait, value in (traits_of(card.like) | card.traits).items():
                changes[f"{card.name}.{trait}"] = {f"{prefix}.{trait}": not value}
    holding = {**keys, "werewolves": 1, "foxes": has_side(config, "fox")}
    changes |= {rule: switched(keys, rule) for rule in rules_in(holding)}
    valid = {}
    for name, change in changes.items():
        with suppress(InputError):
            valid[name] = cast(MansionConfig, with_settings(config, change))
    return valid


def decks(players: int, keys: Keys) -> Iterator[dict[str, int]]:
    """Every valid deck for this many players, those with few special roles first.

    The Madman, the Hunter, the Masons and a designer's cards stay as the keys have them.
    """
    more = {key: value for key, value in keys.items() if key.partition(".")[0] in MORE_CARDS}
    try:
        ample = with_settings(MansionConfig(), {**more, "villagers": 2 * players, "foxes": 0})
    except InputError:
        return
    assert isinstance(ample, MansionConfig)
    left = players - len(cards(ample)) + sum(getattr(ample, key) for key in DECK_LETTERS)
    for singles in sorted(product((0, 1), repeat=4), key=sum):
        others = left - sum(singles)
        for werewolves in range(others + 1):
            deck = dict(zip(DECK_LETTERS, (others - werewolves, werewolves, *singles), strict=True))
            with suppress(InputError):
                with_settings(ample, deck)
                yield deck


def deck_code(keys: Keys, separator: str = " ") -> str:
    """A deck in short, such as "3V 2W S M K F"."""
    return separator.join(
        f"{'' if keys[key] == 1 else keys[key]}{letter}"
        for key, letter in DECK_LETTERS.items()
        if keys[key] > 0
    )


def coded_deck(code: str) -> dict[str, int]:
    """The counts that a code such as "3V-2W-S-M-K-F" stands for."""
    parts = re.findall(r"([0-9]{0,4})([^\s-])", code.upper())
    counts = {letter: int(count or 1) for count, letter in parts}
    if not counts or len(counts) < len(parts) or not counts.keys() <= {*DECK_LETTERS.values()}:
        raise InputError(
            f"a deck is written as 3V-2W-S-M-K-F, each letter once: not {quoted(code)}"
        )
    return {key: counts.get(letter, 0) for key, letter in DECK_LETTERS.items()}
