"""Decks, results and chances in words, for someone who knows Werewolf and no game theory."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from werewolf_models.config import Config, DuelConfig, MansionConfig, config_keys
from werewolf_models.mansion.deck import cards, has_side
from werewolf_solver import _words
from werewolf_solver.web.knobs import GROUPS, LABELS, settings

_SIDES = {"village": "The Village wins", "werewolves": "The Werewolves win", "fox": "The Fox wins"}
_MOST_LEADS = 6
_NOISE = 1e-6


def percent(chance: float, places: int = 1) -> str:
    """A chance. Only what is impossible or certain is shown as such."""
    least = 10.0 ** -(places + 2)
    if 1e-9 < chance < least / 2:
        return f"<{least:.{places}%}"
    return f">{1 - least:.{places}%}" if 1e-9 < 1 - chance < least / 2 else f"{chance:.{places}%}"


def span(lower: float, upper: float) -> str:
    """Two bounds on a chance, rounded outwards so that they stay true."""
    low, high = math.floor(lower * 1e4 + _NOISE) / 1e4, math.ceil(upper * 1e4 - _NOISE) / 1e4
    if high >= 1 > low:
        return f"at least {low:.2%}"
    return f"{low:.2%}" if low == high else f"{low:.2%} to {high:.2%}"


def labelled(text: str) -> str:
    """A text with the builder's labels for the keys of a config. What is in quotes stays."""

    def label(found: re.Match[str]) -> str:
        key, value = found[1], found[2]
        if key not in LABELS or not (value or "_" in key):
            return found[0]
        knob = LABELS[key]
        known = value in (knob.options or knob.values)
        return f"\u201c{knob.label}{f': {_setting(key, value).lower()}' if known else ''}\u201d"

    return re.sub(r"""'[^']*'|".*"|\b(\w+)(?: ?= ?(\w+))?""", label, text)


def refusal(message: str) -> str:
    """A message as a sentence. One that is not yet a sentence was written for the command line."""
    if message.endswith((".", "?")):
        return message
    text = labelled(message)
    return f"{text[:1].upper()}{text[1:]}."


def contents(config: Config) -> str:
    """A deck's cards, or a Duel's counts."""
    if isinstance(config, MansionConfig):
        return ", ".join(_words.card_count(*pair) for pair in Counter(cards(config)).items())
    counts = {"day": config.days, "footprint": config.footprints}
    counts["Villager card"] = config.villager_cards
    goal = f"First to {config.victories}" if config.objective == "match" else "One round"
    return ", ".join([goal, *(f"{n} {name}{'s' * (n != 1)}" for name, n in counts.items())])


def _setting(key: str, value: str) -> str:
    knob = LABELS[key]
    if knob.options is not None:
        return knob.options.get(value, f"On day {value}")
    return value if knob.least is not None else ("no", "yes")[knob.values.index(value)]


def changes(before: Config, after: Config) -> Iterator[tuple[str, str, str]]:
    """Each rule that differs between two decks of one game, with both settings."""
    old, new = settings(config_keys(before)), settings(config_keys(after))
    for key, knob in LABELS.items():
        if old.get(key) != new.get(key):
            yield knob.label, _setting(key, old[key]), _setting(key, new[key])
    if old.get("cards") != new.get("cards"):
        yield "Own cards", _own_cards(before), _own_cards(after)


def _own_cards(config: Config) -> str:
    assert isinstance(config, MansionConfig)
    own = (
        f"{card.count} {card.name} (like the {card.like}"
        + "".join(
            f", {key.replace('_', ' ')}: {('no', 'yes')[on]}" for key, on in card.traits.items()
        )
        + ")"
        for card in config.cards
    )
    return ", ".join(own) or "none"


def house_rules(config: Config) -> list[str]:
    """The rules that are not the printed game's, apart from what `contents` tells."""
    told = {"Victories", "Days", "Footprints", "Villager cards", "One round alone", "Own cards"}
    told.update(knob.label for knob in GROUPS["mansion"]["Cards"])
    return [
        label
        if value == "yes"
        else f"{label}: {value[0].lower()}{value[1:]}".replace("out:", "out")
        for label, _, value in changes(type(config)(), config)
        if label not in told
    ]


def assumptions(config: Config) -> list[str]:
    """How the rules were read."""
    if isinstance(config, DuelConfig):
        if config.objective == "round" or config.villager_cards == 1:
            return []
        if config.two_villagers == "replay":
            return ["A round between two Villagers never counts."]
        return ["Two winning Villagers each score, and a tied match counts as half a win."]
    if config.talk == "none":
        return [
            "Nobody talks: every vote, look, guard and attack is random.",
            *_words.extras(config),
        ]
    plan = (
        "The Village follows one agreed plan: its players obey it and tell the truth. "
        "A liar is anyone who is not on the Village's side."
    )
    secrecy = ["Claims and reports are told only to the plan."] * (config.talk == "private")
    rules = f"It is assumed that {'; '.join(_words.assumptions(config))}."
    return [plan, *secrecy, rules, *_words.extras(config)]


class Figure(NamedTuple):
    """A chance, or bounds on one."""

    label: str
    lower: float
    upper: float

    @property
    def text(self) -> str:
        """In percent."""
        close = self.upper - self.lower < _NOISE
        return percent(self.lower, 2) if close else span(self.lower, self.upper)

    def since(self, other: "Figure") -> str:
        """The change in points, with all that the bounds leave open."""
        low, high = 100 * (self.lower - other.upper), 100 * (self.upper - other.lower)
        if high - low < 0.05:
            return f"{round((low + high) / 2, 1) + 0:+.1f}"
        return f"{math.floor(low * 10) / 10:+.1f} to {math.ceil(high * 10) / 10:+.1f}"


class Findings(NamedTuple):
    """What a result says, and what that means."""

    figures: list[Figure]
    meaning: list[str]
    warning: str


def guarantee(lower: float, upper: float) -> Figure:
    """Bounds on the Village's guarantee."""
    return Figure("The Village can be sure to win", lower, upper)


def findings(config: Config, result: Mapping[str, Any]) -> Findings:
    """The main figures of a result."""
    short = not result["converged"]
    unsettled = "The search ended before play had settled, so these figures are rough." * short
    if isinstance(config, DuelConfig):
        return _duel(config, result, unsettled)
    if bounds := result.get("village_guarantee"):
        meaning = [
            "This is the share of games that the Village wins with its best plan, against liars "
            "who know that plan and play perfectly. The true figure is within the range shown."
        ]
        if others := _words.lone_liars(config):
            liars = _words.joined([f"the {side}" for side in ("Werewolves", *others)])
            meaning.append(
                f"It holds even if {liars} share all that they know. So it is a floor, and not a "
                "forecast."
            )
        wide = "The search ended before the range had closed. The range is still true." * short
        return Findings([guarantee(bounds["lower"], bounds["upper"])], meaning, wide)
    rates = result["win_probability"]
    sides = list(_SIDES)[: 2 + has_side(config, "fox")]
    meaning = ["These win rates are exact."]
    if gains := result.get("deviation_gain"):
        meaning = [
            "Each side plays for its own win. By playing otherwise, none could gain more than "
            f"{math.ceil(1e4 * max(gains.values())) / 100:.2f} points. "
            "Other ways of playing may be as stable, and have other rates."
        ]
    return Findings([Figure(_SIDES[s], rates[s], rates[s]) for s in sides], meaning, unsettled)


def _duel(config: DuelConfig, result: Mapping[str, Any], warning: str) -> Findings:
    details = result["details"]["scores"]
    level = details[0]["villager_beats_werewolf"]
    figures = [Figure("A Villager beats the Werewolf", level, level)]
    if config.objective == "round":
        figures.append(Figure("You win the round", result["values"][0], result["values"][0]))
        meaning = (
            "Neither player can do better alone. Other such ways to play may give other rates."
        )
        return Findings(figures, [meaning], warning)
    leads = [
        Figure(f"You win from {one['own_wins']}-{one['other_wins']}", more["lower"], more["upper"])
        for one, more in zip(result["scores"], details, strict=True)
        if one["own_wins"] > one["other_wins"]
    ]
    meaning = (
        "Both players play perfectly. The first figure is for one round at a level score, and any "
        "others are for the whole match."
    )
    return Findings(figures + leads[:_MOST_LEADS], [meaning], warning)
