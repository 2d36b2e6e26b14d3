"""How large a deck's graphs will be, known before any is built."""

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards, dealt, liar_count
from werewolf_models.mansion.facts import GUARDS, LOOKS, WEREWOLF
from werewolf_models.mansion.game import Mansion
from werewolf_solver.mansion.graph.seating import MAX_SEATS

_ALWAYS_TAKEN = 9
_MOST_ENTRIES = 5e7


def estimated_entries(config: MansionConfig, *, muted: bool = False) -> float:
    """The entries of all profiles' graphs, if claimants of one role share a target.

    A fit to 22 decks of 8 to 15 players, each of which it meets within a factor of three.
    """
    deck = dealt(config)
    players, liars = len(deck), liar_count(config)
    attackers = sum(card.counts_as == WEREWOLF for card in deck)
    looks, guards = (any(card.night == power for card in deck) for power in (LOOKS, GUARDS))
    reports = any(card.report and not card.night for card in deck)
    if muted:
        looks, reports = looks and any(card.dies_if_looked_at for card in deck), False
    entries: float = 1.75 * max(1, players - liars - attackers) ** 2.25
    entries *= 4**looks * 6.5**reports * 12.5**guards * 10.7 ** (attackers - 1)
    for card in deck:
        if card.lies and card.counts_as != WEREWOLF:
            entries *= 57 if looks and card.dies_if_looked_at else 6.7
    if guards and not config.repeat_guard:
        entries *= 5
    if looks and not muted and (config.first_night_look or config.opening_night == "look"):
        entries = 3 * entries + 1000 * (players - 1) ** (liars + 1)
    return float(entries)


def fits(config: MansionConfig) -> bool:
    """Whether plans can heed every report from the start, as with up to nine players."""
    players = len(cards(config))
    small = players <= MAX_SEATS and estimated_entries(config) <= _MOST_ENTRIES
    return small or players <= _ALWAYS_TAKEN


def check_size(config: MansionConfig) -> None:
    """Refuse a deck that does not fit even for a plan that ignores all that it may."""
    entries, players = estimated_entries(config, muted=Mansion(config).informed), len(cards(config))
    if not fits(config) and (players > MAX_SEATS or entries > _MOST_ENTRIES):
        raise TooLargeError(
            f"this deck is too large: its graphs of public states would have about "
            f"{entries:.0e} entries for {players} players, and the "
            f"limits are {_MOST_ENTRIES:.0e} and {MAX_SEATS}"
        )
