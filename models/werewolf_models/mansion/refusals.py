"""The decks and the pairs of rules that make no game."""

from typing import TYPE_CHECKING

from werewolf_models.errors import InputError, quoted
from werewolf_models.mansion.cards import CARDS, Card, card_counts
from werewolf_models.mansion.facts import LOOKS

if TYPE_CHECKING:
    from werewolf_models.config import MansionConfig

_ANY_NUMBER = ("villagers", "werewolves")


def check_mansion(config: "MansionConfig") -> None:
    """Raise InputError, with the cause, unless the config is a game."""
    for key, card in CARDS.items():
        count, whole = getattr(config, key), 2 if card.in_pairs else 1
        if key not in _ANY_NUMBER and count not in (0, whole):
            raise InputError(f"{key} must be 0 or {whole}, not {count}")
    deck = {card: count for card, count in card_counts(config).items() if count}
    _check_deck(deck)
    if config.vote == "counted" and config.analysis == "three_sided" and config.talk != "none":
        raise InputError(
            "vote = counted has the liars vote as one, so it cannot go with "
            "analysis = three_sided: set vote = plan, or analysis = guarantee"
        )
    if config.opening_night != "none" and config.first_night_look:
        raise InputError(
            f"opening_night = {config.opening_night} cannot go with first_night_look: "
            "each gives the Seer a look before the claims"
        )
    if config.opening_night == "full" and any(card.in_pairs for card in deck):
        raise InputError(
            "masons cannot go with opening_night = full: one could die before they claim as a pair"
        )
    seers = [card for card in deck if card.night == LOOKS]
    shown = [card for card in deck if not (card.seen_as_werewolf or card.dies_if_looked_at)]
    if config.first_night_look and seers and shown == seers:
        raise InputError(
            "first_night_look has no card to show the Seer: "
            "every other is seen as a Werewolf, or dies if looked at"
        )


def _check_deck(deck: dict[Card, int]) -> None:
    for side, name in (("fox", "Fox"), ("madman", "Madman")):
        alike = {card.name: count for card, count in deck.items() if card.side == side}
        if sum(alike.values()) > 1:
            found = " and ".join(f"{count} {quoted(role)}" for role, count in alike.items())
            raise InputError(f"a deck holds at most one {name} or card like it, but has {found}")
    werewolves = sum(count for card, count in deck.items() if card.counts_as == "Werewolf")
    village = sum(count for card, count in deck.items() if not card.lies)
    madmen = sum(count for card, count in deck.items() if card.side == "madman")
    if not werewolves:
        raise InputError("werewolves must be at least 1: a deck needs a Werewolf")
    if village + madmen <= werewolves:
        raise InputError(
            "a deck needs more village roles (villagers, seers, mediums, knights and the like)"
            f"{' and madmen' * madmen} than werewolves, but has {village + madmen} against "
            f"{werewolves}"
        )
