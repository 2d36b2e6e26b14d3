"""A designer's own cards: the tables `[cards.NAME]` of a config."""

import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Final, Literal, get_args

import msgspec

from werewolf_models import values
from werewolf_models.errors import InputError, TooLargeError, canonical, nearest, quoted
from werewolf_models.mansion.facts import WORDS

KEY: Final = "cards"
LONGEST_NAME: Final = 100
MOST_CARDS: Final = 100
Like = Literal["Villager", "Werewolf", "Madman", "Fox"]
_LIKE: Final = get_args(Like)
_TRAITS: Final = ("seen_as_werewolf", "survives_attack", "dies_if_looked_at")
FIELDS: Final[dict[str, object]] = {"like": Like, "count": int, **dict.fromkeys(_TRAITS, bool)}

Tables = dict[str, dict[str, Any]]
"""Each card's keys, by its name."""


class OwnCard(msgspec.Struct, frozen=True, omit_defaults=True):
    """A card that plays like another, but for the traits that are set."""

    name: str
    like: str
    count: int
    seen_as_werewolf: bool | None = None
    survives_attack: bool | None = None
    dies_if_looked_at: bool | None = None

    @property
    def traits(self) -> dict[str, Any]:
        """Those that are set."""
        return {name: value for name in _TRAITS if (value := getattr(self, name)) is not None}


def as_tables(cards: Iterable[OwnCard]) -> Tables:
    """The cards as a config has them."""
    return {card.name: {"like": card.like, "count": card.count, **card.traits} for card in cards}


def split_key(key: str) -> tuple[str, str] | None:
    """The card's name and the field in a key such as `cards.Alpha.count`; None for another key."""
    head, dot, rest = key.strip().partition(".")
    if not dot or canonical(head) != KEY:
        return None
    name, dot, field = rest.rpartition(".")
    if not dot:
        raise InputError(f"a card's key has the form cards.NAME.KEY, not {quoted(key)}")
    return name, canonical(field)


def parse_field(name: str, field: str, value: object) -> Any:
    """One value of a card's table, in its proper type."""
    _check_name(name)
    where = f"{field} of the card {quoted(name)}"
    if field == "like":
        return values.choice(where, value, _LIKE)
    if field == "count":
        return values.count(where, value)
    if field in _TRAITS:
        return values.truth(where, value)
    raise InputError(
        f"the card {quoted(name)} has no key {quoted(field)}; {nearest(field, FIELDS)} "
        "(in a file, the game's own keys go above the first card)"
    )


def parse_tables(value: object) -> Tables:
    """The whole key `cards`: a mapping of mappings, or the same as an inline TOML table."""
    if isinstance(value, str):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            value = tomllib.loads(f"{KEY} = {value}")[KEY]
    if not isinstance(value, Mapping):
        raise InputError(
            f'cards must be tables, such as [cards.Alpha] with like = "Werewolf", '
            f"not {quoted(value)}"
        )
    tables: Tables = {}
    for name, table in value.items():
        _check_name(name)
        if not isinstance(table, Mapping):
            raise InputError(
                f'the card {quoted(name)} must be a table, with a key such as like = "Werewolf"'
            )
        fields = {canonical(str(field)): setting for field, setting in table.items()}
        tables[name] = {field: parse_field(name, field, fields[field]) for field in fields}
    return tables


def _check_name(name: object) -> None:
    if not isinstance(name, str) or not 0 < len(name) <= LONGEST_NAME:
        raise InputError(
            f"a card's name must be text of 1 to {LONGEST_NAME} characters, not {quoted(name)}"
        )
    if not name.isprintable() or name != " ".join(name.split()):
        raise InputError(
            f"the card's name {quoted(name)} has a control character, or a space too many"
        )
    if canonical(name) in map(canonical, WORDS):
        raise InputError(f"a card cannot be named {quoted(name)}: the game has that name already")


def from_tables(tables: Tables, fields: Mapping[tuple[str, str], Any]) -> tuple[OwnCard, ...]:
    """The cards of these tables, with single fields laid over them, in the order of their names."""
    tables = {name: dict(table) for name, table in tables.items()}
    for (name, field), value in fields.items():
        alike = (other for other in tables if name not in tables and other.lower() == name.lower())
        tables.setdefault(next(alike, name), {})[field] = value
    if len(tables) > MOST_CARDS:
        raise TooLargeError(f"a config may have {MOST_CARDS} cards of its own, not {len(tables)}")
    for name, table in tables.items():
        if "like" not in table:
            raise InputError(f"the card {quoted(name)} needs the key like: {', '.join(_LIKE)}")
    return tuple(OwnCard(name, **{"count": 1, **tables[name]}) for name in sorted(tables))
