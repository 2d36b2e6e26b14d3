"""The controls of the deck builder: each key of a config, explained in a line."""

from collections.abc import Mapping
from typing import Any, Final, NamedTuple

from werewolf_models.config import Config, config_keys, make_config
from werewolf_models.errors import InputError, canonical, quoted
from werewolf_models.mansion import own_cards


class Knob(NamedTuple):
    """A stepper from `least`, a switch between two `values`, or a list of `options`."""

    key: str
    label: str
    line: str
    least: int | None = None
    values: tuple[str, str] = ("false", "true")
    options: Mapping[str, str] | None = None


_ONE: Final = ("0", "1")
_DAYS: Final = {
    **{str(day): f"On day {day}" for day in (1, 2, 3)},
    "called": "When called",
    "never": "Never",
}


def _card(key: str, label: str, line: str) -> Knob:
    return Knob(key, label, line, values=_ONE)


def _comes_out(role: str) -> Knob:
    line = f"Until then, the {role} claims to be a Villager."
    return Knob(f"{role.lower()}_claims_on", f"The {role} comes out", line, options=_DAYS)


GROUPS: Final[dict[str, dict[str, list[Knob]]]] = {
    "mansion": {
        "Cards": [
            Knob("villagers", "Villagers", "No power but their vote.", 0),
            Knob("werewolves", "Werewolves", "Know each other, and attack each night.", 1),
            _card("seers", "Seer", "Learns each night whether one player is a Werewolf."),
            _card("mediums", "Medium", "Learns the card of each executed player."),
            _card("knights", "Knight", "Guards another player from the attack each night."),
            _card("foxes", "Fox", "Survives attacks, dies if looked at, and wins by lasting."),
            _card("madmen", "Madman", "Wins with the Werewolves, but does not know them."),
            _card("hunters", "Hunter", "Shoots a player on being executed or attacked."),
            Knob("masons", "Two Masons", "Villagers who know each other.", values=("0", "2")),
        ],
        "House rules": [
            Knob("reveal_roles", "Show the dead's cards", "Every card is turned up on death."),
            Knob("fox_counts", "The Fox counts", "It counts for the Village in the head count."),
            Knob(
                "medium",
                "The Medium learns only sides",
                "Werewolf or not, and not the card.",
                values=("role", "side"),
            ),
            Knob("repeat_guard", "Repeat guards", "The Knight may guard one player twice running."),
            Knob("visible_guard", "Visible guard", "The Werewolves see who is guarded."),
            Knob(
                "first_night_look",
                "A free look",
                "Before day 1, the Seer is shown one player who is no Werewolf.",
            ),
            Knob(
                "opening_night",
                "Opening night",
                "A night before the first claims.",
                options={"none": "None", "look": "Only the Seer", "full": "A full night"},
            ),
            Knob("skips", "Days off", "On this many days, nobody need be executed.", 0),
        ],
        "Talk and votes": [
            Knob(
                "talk",
                "Talk",
                "Claims and reports are said aloud, told only to a trusted leader, or not made.",
                options={"open": "Aloud", "private": "In private", "none": "No talk"},
            ),
            *map(_comes_out, ("Seer", "Medium", "Knight")),
            Knob(
                "vote",
                "Count the votes",
                "Enough liars can outvote the Village. If off, the Village always has its way.",
                values=("plan", "counted"),
            ),
            Knob(
                "analysis",
                "Each side for itself",
                "Find all sides' win rates. If off, find what the Village can be sure of.",
                values=("guarantee", "three_sided"),
            ),
        ],
    },
    "duel": {
        "Rules": [
            Knob("victories", "Victories", "Rounds that it takes to win the match.", 1),
            Knob("days", "Days", "The Werewolf wins a round that lasts this long.", 1),
            Knob("footprints", "Footprints", "Villagers win once this many have turned.", 1),
            Knob("villager_cards", "Villager cards", "Shuffled with the one Werewolf.", 1),
            Knob(
                "two_villagers",
                "Replay two Villagers",
                "A round between two Villagers never counts.",
                values=("score", "replay"),
            ),
            Knob(
                "objective",
                "One round alone",
                "Play for this round, and not for a match.",
                values=("match", "round"),
            ),
        ]
    },
}
LABELS: Final = {
    knob.key: knob for groups in GROUPS.values() for knobs in groups.values() for knob in knobs
}

_TRAIT: Final = {"": "As that card", "true": "Yes", "false": "No"}
OWN_CARD: Final = [
    Knob(
        "like",
        "Plays like",
        "It has that card's side and powers.",
        options={name: name for name in ("Villager", "Werewolf", "Madman", "Fox")},
    ),
    Knob("count", "How many", "They are added to the deck.", 0),
    Knob("seen_as_werewolf", "Seen as a Werewolf", "What the Seer is told.", options=_TRAIT),
    Knob("survives_attack", "Survives an attack", "The Werewolves cannot kill it.", options=_TRAIT),
    Knob("dies_if_looked_at", "Dies if looked at", "The Seer's look kills it.", options=_TRAIT),
]


def settings(keys: Mapping[str, Any]) -> dict[str, str]:
    """Values as the controls hold them."""
    return {key: str(v).lower() if isinstance(v, bool) else str(v) for key, v in keys.items()}


def own_settings(config: Config) -> list[dict[str, str]]:
    """The config's own cards, and a blank one to fill in."""
    tables = {**config_keys(config).get(own_cards.KEY, {}), "": {"like": "Villager", "count": 1}}
    return [settings({"name": name, **table}) for name, table in tables.items()]


def config_from(form: Mapping[str, str]) -> Config:
    """The rules that the builder's form gives. A card with no name is left out."""
    keys: dict[str, object] = {key: form[key] for key in form if not key.startswith("own.")}
    cards: dict[str, dict[str, str]] = {}
    for at in range(own_cards.MOST_CARDS + 1):
        if name := " ".join(form.get(f"own.{at}.name", "").split()):
            if canonical(name) in map(canonical, cards):
                raise InputError(f"Two of your cards are called {quoted(name)}.")
            fields = {knob.key: form.get(f"own.{at}.{knob.key}") for knob in OWN_CARD}
            cards[name] = {key: value for key, value in fields.items() if value}
    return make_config(keys | ({own_cards.KEY: cards} if cards else {}))
