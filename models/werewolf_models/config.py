"""The keys of both games, with the printed game as the default."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

import msgspec

from werewolf_models import values
from werewolf_models.errors import InputError, canonical, nearest, quoted
from werewolf_models.mansion import own_cards
from werewolf_models.mansion.own_cards import OwnCard
from werewolf_models.mansion.refusals import check_mansion

ClaimDay = int | Literal["never", "called"]
CLAIM_WORDS = ("never", "called")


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
    madmen: int = 0
    hunters: int = 0
    masons: int = 0
    cards: tuple[OwnCard, ...] = ()
    seer_claims_on: ClaimDay = 1
    medium_claims_on: ClaimDay = 1
    knight_claims_on: ClaimDay = 1
    vote: Literal["plan", "counted"] = "plan"
    opening_night: Literal["none", "look", "full"] = "none"
    skips: int = 0


Config = DuelConfig | MansionConfig

GAMES: dict[str, type[Config]] = {"duel": DuelConfig, "mansion": MansionConfig}
# Keys that people expect, where spelling is no guide to what they want.
_MISTAKEN: dict[tuple[type[Config], str], str] = {
    (MansionConfig, "players"): "there is one player for each card, so set how many there are of "
    "each card, or solve all decks of that size with: solve sweep --vary players=N",
    (MansionConfig, "fox_count"): "foxes is the number of Foxes, and fox_counts is a house rule",
}


def config_keys(config: Config) -> dict[str, Any]:
    """Every key of a config, `game` first, as plain values. `cards` is left out if empty."""
    keys: dict[str, Any] = msgspec.to_builtins(config)
    if isinstance(config, MansionConfig) and keys.pop(own_cards.KEY):
        keys[own_cards.KEY] = own_cards.as_tables(config.cards)
    return keys


def settings_text(config: Config) -> dict[str, str]:
    """Every key of a config as `--set` takes it, with a key for each field of a designer's card."""
    keys = config_keys(config)
    for name, table in keys.pop(own_cards.KEY, {}).items():
        keys |= {f"{own_cards.KEY}.{name}.{field}": value for field, value in table.items()}
    return {key: str(value).lower() for key, value in keys.items()}


def key_name(key: str) -> str:
    """A key as we spell it. The name in `cards.NAME.KEY` is the user's text, and stays as it is."""
    parts = own_cards.split_key(key)
    return canonical(key) if parts is None else ".".join((own_cards.KEY, *parts))


def game_named(name: object) -> type[Config]:
    """The kind of config for a value of the key `game`."""
    kind = GAMES.get(canonical(str(name)))
    if kind is None:
        raise InputError(f"there is no game {quoted(name)}; {nearest(str(name), GAMES)}")
    return kind


def parse_setting(kind: type[Config], key: str, value: object) -> tuple[str, Any]:
    """One key and its value in their proper spelling and type. The value may be text."""
    types = kind.__annotations__
    parts = own_cards.split_key(key)
    name = canonical(key) if parts is None else own_cards.KEY
    if name not in types:
        game = kind.__struct_config__.tag
        for other, other_kind in GAMES.items():
            if name in other_kind.__annotations__:
                raise InputError(f"{name} is a key of the {other}, not of the {game}")
        hint = _MISTAKEN.get((kind, name)) or nearest(key, types)
        raise InputError(f"the {game} has no key {quoted(key)}; {hint}")
    if parts is not None:
        return key_name(key), own_cards.parse_field(*parts, value)
    if name == own_cards.KEY:
        return name, own_cards.parse_tables(value)
    if types[name] is int:
        return name, values.count(name, value)
    if types[name] is bool:
        return name, values.truth(name, value)
    if types[name] == ClaimDay:
        return name, values.day(name, value, CLAIM_WORDS)
    return name, values.choice(name, value, get_args(types[name]))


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
    if isinstance(config, MansionConfig):
        dotted = {key: parts for key in changes if (parts := own_cards.split_key(key))}
        fields = {parts: changes.pop(key) for key, parts in dotted.items()}
        tables = changes.get(own_cards.KEY, own_cards.as_tables(config.cards))
        changes[own_cards.KEY] = own_cards.from_tables(tables, fields)
    changed = msgspec.structs.replace(config, **changes)
    if isinstance(changed, DuelConfig):
        _check_duel(changed)
    else:
        check_mansion(changed)
    return changed


def _check_duel(config: DuelConfig) -> None:
    for name in ("victories", "villager_cards", "days", "footprints"):
        if getattr(config, name) < 1:
            raise InputError(f"{name} must be at least 1")
