"""The start of a record: the players, and who holds which card."""

import random
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError, canonical, nearest, quoted
from werewolf_models.mansion.deck import cards
from werewolf_solver.table.mansion.names import Names, split_names
from werewolf_solver.table.mansion.record import Record, Saved

_names = lru_cache(maxsize=64)(Names)


def names_of(game: Saved) -> Names:
    """The players' names. Raises InputError if entries could not tell them apart."""
    deck = cards(game.config)
    return _names(game.names, len(deck), deck)


def card_named(config: MansionConfig, text: str) -> str:
    """The deck's card of this name, in any letter case."""
    deck = {canonical(card): card for card in cards(config)}
    if (card := deck.get(canonical(text))) is None:
        raise InputError(f"This deck has no {quoted(text)}; {nearest(text, deck.values())}")
    return card


def start_record(
    config: MansionConfig,
    names: str | Sequence[str],
    player: str | None = None,
    card: str | None = None,
    seed: int | None = None,
) -> Record:
    """A game with no entries. `names` may be one text, with commas."""
    given = split_names(names) if isinstance(names, str) else names
    seed = random.SystemRandom().getrandbits(63) if seed is None else seed
    record = Record(config=config, names=tuple([" ".join(n.split()) for n in given]), seed=seed)
    reader = names_of(record)
    if player is None and card is None:
        return record
    seats = reader.read(player or "")
    if len(seats) != 1 or not isinstance(seats[0], int):
        raise InputError(f"{quoted(player or '')} is not one of the players.")
    return replace(record, seat=seats[0], card=card_named(config, card or ""))
