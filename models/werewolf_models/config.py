"""The keys of both games, with the printed game as the default."""

import re
from collections.abc import Mapping
from typing import Any, Literal, get_args

import msgspec

from werewolf_models.errors import InputError, TooLargeError, canonical, nearest, quoted

MAX_COUNT = 1000


class DuelConfig(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    forbid_unknown_fields=True,
    tag_field="game",
    tag="duel",
):
    """The rules of a Duel."""

    victories: int = 3
    villager_cards: int = 2
    days: int = 5
    footprints: int = 3
    objective: Literal["match", "round"] = "match"
    two_villagers: Literal["score", "replay"] = "score"


class MansionConfig(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    forbid_unknown_fields=True,
    tag_field="game",
    tag="mansion",
):
    """The deck, the talk, the analysis and the house rules of a Mansion."""

    villagers: int = 3
    werewolves: int = 2
    seers: int = 1
    mediums: int = 1
    knights: int = 1
    foxes: int = 1
    talk: Literal["open", "private", "none"] = "open"
    analysis: Literal["guarantee", "three_sided"] = "guarantee"
    fox_counts: bool = False
    medium: Literal["role", "side"] = "role"
    reveal_roles: bool = False
    repeat_guard: bool = True
    visible_guard: bool = False
    first_night_look: bool = False


Config = DuelConfig | MansionConfig

GAMES: dict[str, type[Config]] = {"duel": DuelConfig, "mansion": MansionConfig}
_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_SINGLE_CARDS = ("seers", "mediums", "knights", "foxes")
# Keys that people expect, where spelling is no guide to what they want.
_MISTAKEN: dict[tuple[type[Config], str], str] = {
    (MansionConfig, "players"): "there is one player for each card, so set how many there are of "
    "each card, or solve all decks of that size with: solve sweep --vary players=N",
    (MansionConfig, "fox_count"): "foxes is the number of Foxes, and fox_counts is a house rule",
}


def config_keys(config: Config) -> dict[str, Any]:
    """Every key of a config, `game` first, as plain values."""
    keys: dict[str, Any] = msgspec.to_builtins(config)
    return keys


def game_named(name: object) -> type[Config]:
    """The kind of config for a value of the key `game`."""
    kind = GAMES.get(canonical(str(name)))
    if kind is None:
        raise InputError(f"there is no game {quoted(name)}; {nearest(str(name), GAMES)}")
    return kind


def parse_setting(kind: type[Config], key: str, value: object) -> tuple[str, Any]:
    """One key and its value in their proper spelling and type. The value may be text."""
    types = kind.__annotations__
    name = canonical(key)
    if name not in types:
        game = kind.__struct_config__.tag
        for other, other_kind in GAMES.items():
            if name in other_kind.__annotations__:
                raise InputError(f"{name} is a key of the {other}, not of the {game}")
        hint = _MISTAKEN.get((kind, name)) or nearest(key, types)
        raise InputError(f"the {game} has no key {quoted(key)}; {hint}")
    text = str(value).strip().strip("\"'").strip()
    if types[name] is int:
        return name, _count(name, text)
    word = canonical(text)
    if types[name] is bool:
        if word not in _TRUTH:
            raise InputError(f"{name} must be true or false, not {quoted(text)}")
        return name, _TRUTH[word]
    choices = get_args(types[name])
    if word not in choices or value is None:
        raise InputError(f"{name} cannot be {quoted(text)}; {nearest(text, choices)}")
    return name, word


def _count(name: str, text: str) -> int:
    whole = re.fullmatch(r"([+-]?)0*([1-9][0-9]*|0)(?:[.,]0{1,2})?", text)
    if whole is None:
        raise InputError(f"{name} must be a whole number, not {quoted(text)}")
    if whole[1] == "-":
        raise InputError(f"{name} cannot be negative")
    if len(whole[2]) > len(str(MAX_COUNT)) or int(whole[2]) > MAX_COUNT:
        raise TooLargeError(f"{name} = {quoted(text)} is too large: no count may pass {MAX_COUNT}")
    return int(whole[2])


def make_config(keys: Mapping[str, object], settings: Mapping[str, object] | None = None) -> Config:
    """The config with these keys, `game` among them. Absent keys take the printed game's value.

    The rules are checked once `settings` are laid over the keys, so a setting may mend a deck.
    """
    games = [value for key, value in keys.items() if canonical(str(key)) == "game"]
    if not games:
        raise InputError('the key game is missing: add game = "duel" or game = "mansion"')
    return with_settings(game_named(games[0])(), {**keys, **(settings or {})})


def with_settings(config: Config, settings: Mapping[str, object]) -> Config:
    """A copy of a config with some keys changed, checked against the rules."""
    changes: dict[str, Any] = {}
    for key, value in settings.items():
        if canonical(str(key)) != "game":
            changes.update([parse_setting(type(config), str(key), value)])
        elif game_named(value) is not type(config):
            raise InputError("game cannot be changed: start from a config of the other game")
    changed = msgspec.structs.replace(config, **changes)
    if isinstance(changed, DuelConfig):
        _check_duel(changed)
    else:
        _check_deck(changed)
    return changed


def _check_duel(config: DuelConfig) -> None:
    for name in ("victories", "villager_cards", "days", "footprints"):
        if getattr(config, name) < 1:
            raise InputError(f"{name} must be at least 1")


def _check_deck(config: MansionConfig) -> None:
    for name in _SINGLE_CARDS:
        if getattr(config, name) > 1:
            raise InputError(f"{name} must be 0 or 1, not {getattr(config, name)}")
    if config.werewolves < 1:
        raise InputError("werewolves must be at least 1: a deck needs a Werewolf")
    village = config.villagers + config.seers + config.mediums + config.knights
    if village <= config.werewolves:
        raise InputError(
            "a deck needs more village roles (villagers, seers, mediums and knights) than "
            f"werewolves, but has {village} against {config.werewolves}"
        )
