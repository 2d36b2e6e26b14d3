"""What follows from a deck alone."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.facts import NOT_WEREWOLF, ROLES, VILLAGE_ROLES, WEREWOLF


def cards(config: MansionConfig) -> tuple[str, ...]:
    """One role for each player, in the order of ROLES."""
    counts = (
        *(config.villagers, config.seers, config.mediums, config.knights),
        *(config.werewolves, config.foxes),
    )
    return tuple(role for role, count in zip(ROLES, counts, strict=True) for _ in range(count))


def claimable(config: MansionConfig) -> tuple[str, ...]:
    """What a Werewolf or the Fox may claim: Villager, or any other village role in the deck."""
    deck = cards(config)
    return (VILLAGE_ROLES[0], *(role for role in VILLAGE_ROLES[1:] if role in deck))


def medium_answers(config: MansionConfig) -> tuple[str, ...]:
    """What a claimed Medium may say."""
    if config.medium == "side":
        return (NOT_WEREWOLF, WEREWOLF)
    return tuple(dict.fromkeys(cards(config)))


def claim_profiles(config: MansionConfig) -> list[tuple[str, ...]]:
    """Every multiset of claims by the Werewolves and the Fox, those with few false roles first."""
    profiles = combinations_with_replacement(claimable(config), config.werewolves + config.foxes)
    return sorted(profiles, key=lambda profile: -profile.count(VILLAGE_ROLES[0]))


def arrangements(deck: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The distinct orders of the cards."""
    if not deck:
        yield ()
    for role in dict.fromkeys(deck):
        at = deck.index(role)
        for rest in arrangements(deck[:at] + deck[at + 1 :]):
            yield (role, *rest)
