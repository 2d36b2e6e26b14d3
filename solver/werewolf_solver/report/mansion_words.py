"""A Mansion's deck, rules and claims in words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import WORDS
from werewolf_solver._words import card_count, lone_liars
from werewolf_solver.report.figures import counted, listed

_HOUSE_RULES: dict[tuple[str, object], str] = {
    ("fox_counts", True): "The Fox counts with the Village",
    ("fox_counts", False): "The Fox does not count",
    ("medium", "side"): "The Medium learns only the side",
    ("medium", "role"): "The Medium learns the role",
    ("reveal_roles", True): "Roles are shown on death",
    ("reveal_roles", False): "Roles stay hidden on death",
    ("repeat_guard", True): "The Knight may repeat a guard",
    ("repeat_guard", False): "The Knight never repeats a guard",
    ("visible_guard", True): "The Werewolves see the guard",
    ("visible_guard", False): "The guard is hidden",
    ("first_night_look", True): "The Seer looks on a first night",
    ("first_night_look", False): "The Seer has no first night",
}


def players(rules: MansionConfig) -> int:
    """How many sit at the table."""
    return len(cards(rules))


def deck_words(rules: MansionConfig) -> str:
    """A deck as a list of its roles."""
    return ", ".join(card_count(role, count) for role, count in Counter(cards(rules)).items())


def house_rule_words(keys: Mapping[str, Any]) -> list[str]:
    """The house rules among these keys."""
    return [words for setting, words in _HOUSE_RULES.items() if setting in keys.items()]


def table_rule_words(keys: Mapping[str, Any]) -> list[str]:
    """The rules of real tables among these keys, which differ from the printed game's."""
    words = ["Votes are counted"] * ("vote" in keys)
    for role, key in CLAIM_KEYS.items():
        if key in keys:
            days = {"never": "never comes out", "called": "comes out when called"}
            words.append(f"The {role} {days.get(keys[key], f'comes out on day {keys[key]}')}")
    words += ["A night opens the game"] * ("opening_night" in keys)
    return words + ["Executions may be skipped"] * ("skips" in keys)


def floor_words(*decks: MansionConfig) -> str:
    """Why a guarantee for these decks is no win rate."""
    liars = "a Fox" + " or a Madman" * any("Madman" in lone_liars(deck) for deck in decks)
    return f"With {liars} in the deck, a guarantee is a floor and not a predicted win rate."


def guarantee_meaning(rules: MansionConfig) -> str:
    """How to read a guarantee for this deck."""
    if others := lone_liars(rules):
        liars = listed(["Werewolves", *(f"a {other}" for other in others)])
        return f"That is a floor against {liars} who conspire, not a predicted win rate."
    return "With no Fox, that is also the Village's win rate when both sides play their best."


def lies(claims: Sequence[str]) -> list[str]:
    """The false claims among those of the Werewolves and the Fox. Villager is mere cover."""
    return [claim for claim in claims if claim != "Villager"]


def lie_words(claims: Sequence[str]) -> str:
    """The false claims, such as "1 false Seer and 2 false Mediums"."""
    counts = Counter(lies(claims))
    parts = [
        counted(count, f"false {role}", f"false {role}" * (role not in WORDS))
        for role, count in counts.items()
    ]
    return listed(parts) if parts else "No false Seer, Medium or Knight"
