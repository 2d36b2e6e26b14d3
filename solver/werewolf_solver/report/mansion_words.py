"""A Mansion's deck, rules and claims in words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards
from werewolf_solver.report.figures import counted, listed

FLOOR = "With a Fox in the deck, a guarantee is a floor and not a predicted win rate."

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
    return ", ".join(
        role if count == 1 else counted(count, role, "Werewolves" * (role == "Werewolf"))
        for role, count in Counter(cards(rules)).items()
    )


def house_rule_words(keys: Mapping[str, Any]) -> list[str]:
    """The house rules among these keys."""
    return [words for setting, words in _HOUSE_RULES.items() if setting in keys.items()]


def guarantee_meaning(rules: MansionConfig) -> str:
    """How to read a guarantee for this deck."""
    if rules.foxes:
        return (
            "That is a floor against Werewolves and a Fox who conspire, not a predicted win rate."
        )
    return "With no Fox, that is also the Village's win rate when both sides play their best."


def lies(claims: Sequence[str]) -> list[str]:
    """The false claims among those of the Werewolves and the Fox. Villager is mere cover."""
    return [claim for claim in claims if claim != "Villager"]


def lie_words(claims: Sequence[str]) -> str:
    """The false claims, such as "1 false Seer and 2 false Mediums"."""
    counts = Counter(lies(claims))
    parts = [counted(count, f"false {role}") for role, count in counts.items()]
    return listed(parts) if parts else "No false Seer, Medium or Knight"
