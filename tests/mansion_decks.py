"""Decks written by their initials, for the Mansion's tests."""

from werewolf_models.config import MansionConfig

KEYS = ("villagers", "seers", "mediums", "knights", "werewolves", "foxes")


def deck(initials, **rules):
    """`deck("VVSW", talk="private")` is two Villagers, a Seer and a Werewolf."""
    counts = {key: initials.count(letter) for key, letter in zip(KEYS, "VSMKWF", strict=True)}
    return MansionConfig(**counts, **rules)
