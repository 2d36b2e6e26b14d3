"""What follows from a deck alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from math import factorial, perm, prod

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.cards import Card, card_counts
from werewolf_models.mansion.facts import LOOKS, NOT_WEREWOLF, VILLAGER, WEREWOLF


@lru_cache(maxsize=64)
def dealt(config: MansionConfig) -> tuple[Card, ...]:
    """One card for each player, village roles first."""
    return tuple(card for card, count in card_counts(config).items() for _ in range(count))


def cards(config: MansionConfig) -> tuple[str, ...]:
    """One role for each player, village roles first."""
    return tuple([card.name for card in dealt(config)])


def liar_count(config: MansionConfig) -> int:
    """How many players hold no village role."""
    return sum(card.lies for card in dealt(config))


def has_side(config: MansionConfig, side: str) -> bool:
    """Whether the deck has a card of this side, such as "fox" or "madman"."""
    return any(card.side == side for card in dealt(config))


def claimable(config: MansionConfig) -> tuple[str, ...]:
    """What a liar may claim on day 1: Villager, or any village role that comes out then."""
    out = (card.name for card in dealt(config) if not card.lies and card.claims_on == 1)
    return tuple(dict.fromkeys((VILLAGER, *out)))


def medium_answers(config: MansionConfig) -> tuple[str, ...]:
    """What a claimed Medium may say."""
    if config.medium == "side":
        return (NOT_WEREWOLF, WEREWOLF)
    return tuple(dict.fromkeys(cards(config)))


def splits_by_claims(config: MansionConfig) -> bool:
    """Whether the claims of day 1 come before anything else that the liars do or observe."""
    if config.opening_night != "look":
        return config.opening_night == "none"
    deck = dealt(config)
    return not any(card.night == LOOKS for card in deck) or not any(
        card.dies_if_looked_at for card in deck
    )


def honest_profile(config: MansionConfig) -> tuple[str, ...]:
    """The first of `claim_profiles`, without listing the rest."""
    return (VILLAGER,) * liar_count(config) if splits_by_claims(config) else ()


def claim_profiles(config: MansionConfig) -> list[tuple[str, ...]]:
    """Every multiset of the liars' claims on day 1, those with few false roles first.

    The plan can tell the profile from what it hears, so each is a game of its own. Where players
    may die before the claims, the game cannot be split so: one empty profile stands for all of it.
    """
    if not splits_by_claims(config):
        return [()]
    paired = {card.name for card in dealt(config) if card.in_pairs}
    profiles = (
        profile
        for profile in combinations_with_replacement(claimable(config), liar_count(config))
        if not any(profile.count(role) % 2 for role in paired)
    )
    return sorted(profiles, key=lambda profile: -profile.count(VILLAGER))


def seatings(roles: Sequence[str], seats: int) -> int:
    """In how many ways some cards or claims can be put on so many seats."""
    return perm(seats, len(roles)) // prod(map(factorial, Counter(roles).values()))


def arrangements(deck: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The distinct orders of the cards."""
    if not deck:
        yield ()
    for role in dict.fromkeys(deck):
        at = deck.index(role)
        for rest in arrangements(deck[:at] + deck[at + 1 :]):
            yield (role, *rest)
