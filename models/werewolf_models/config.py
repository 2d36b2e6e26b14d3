"""The keys of both games, with the printed game as the default."""

from typing import Literal

import msgspec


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
