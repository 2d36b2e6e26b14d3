"""Decks written by their initials, for the Mansion's tests."""

import random
from contextlib import suppress

from werewolf_models.config import MansionConfig, make_config
from werewolf_models.errors import InputError

KEYS = ("villagers", "seers", "mediums", "knights", "werewolves", "foxes")
MORE = {"hunters": "H", "masons": "P", "madmen": "X"}
_DAYS = (1, 2, 2, 3, "never", "called", "called")
_RULES = {
    "talk": ("open", "private", "private", "none"),
    "analysis": ("guarantee", "three_sided", "three_sided"),
    "medium": ("role", "side"),
    "repeat_guard": (True, False),
    **dict.fromkeys(("fox_counts", "reveal_roles", "visible_guard"), (False, True)),
    "first_night_look": (False, True),
    **dict.fromkeys(("seer_claims_on", "medium_claims_on", "knight_claims_on"), _DAYS),
    "vote": ("plan", "counted"),
    "opening_night": ("none", "look", "full"),
    "skips": (0, 1, 2),
}


def deck(initials, **rules):
    """`deck("VVSW", talk="private")` is two Villagers, a Seer and a Werewolf.

    H is the Hunter, P is one of the pair of Masons, and X is the Madman.
    """
    counts = {key: initials.count(letter) for key, letter in zip(KEYS, "VSMKWF", strict=True)}
    more = {key: initials.count(letter) for key, letter in MORE.items()}
    return MansionConfig(**counts, **more, **rules)


def random_config(seed, players, **fixed):
    """A valid config of so many players, with any mix of cards and rules."""
    dice = random.Random(seed)
    while True:
        keys = {"game": "mansion", **dict.fromkeys(KEYS, 0), "werewolves": dice.choice([1, 1, 2])}
        for key, odds in (("seers", 0.6), ("mediums", 0.35), ("knights", 0.45), ("foxes", 0.3)):
            keys[key] = int(dice.random() < odds)
        keys |= {"madmen": int(dice.random() < 0.3), "hunters": int(dice.random() < 0.25)}
        keys["masons"] = 2 * (dice.random() < 0.15)
        own = int(dice.random() < 0.3)
        keys["villagers"] = players - own - sum(n for n in keys.values() if n != "mansion")
        if own:
            traits = ("seen_as_werewolf", "survives_attack", "dies_if_looked_at")
            card = {trait: dice.random() < 0.5 for trait in traits}
            like = dice.choice(["Villager", "Werewolf", "Madman", "Fox"])
            keys["cards"] = {"it's; <odd>": {"like": like, **card}}
        for key, choices in _RULES.items():
            keys[key] = choices[0] if dice.random() < 0.55 else dice.choice(choices)
        with suppress(InputError):
            return make_config(keys | fixed)
