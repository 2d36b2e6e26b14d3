"""A config's cards and sides, indexed for the phases, and the end check."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, product
from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.cards import card_counts
from werewolf_models.mansion.deck import cards, claimable, medium_answers
from werewolf_models.mansion.facts import DEAD, Fact, Facts
from werewolf_models.mansion.position import Position

VILLAGE: Final = 0
WEREWOLVES: Final = 1
"""The side that attacks. For the guarantee it is the whole adversary."""
SIDES: Final = ("village", "werewolves", "fox")
"""Those that can win. The Madman plays for himself, and shares the Werewolves' win."""
MERGED_SIDES: Final = ("village", "adversary")

OPENING: Final = Fact(say.OPENING)
_SPOKEN: Final = (say.CLAIMS, say.PASSES, say.SAYS)

Seen = tuple[Facts, ...]
"""What each side observes."""
Step = tuple[Position, Seen]


class Rules:
    """What the phases ask of a config, worked out once."""

    def __init__(self, config: MansionConfig, mute: frozenset[str] = frozenset()) -> None:
        """The `mute` cards have no report."""
        self.config = config
        self.silent = config.talk == "none"
        self.open = config.talk == "open"
        self.merged = config.analysis == "guarantee" and not self.silent
        self.counted = config.vote == "counted" and not self.silent
        self.deck = cards(config)
        self.claimable = claimable(config)
        self.medium_answers = medium_answers(config)

        every = [c._replace(report="") if c.name in mute else c for c in card_counts(config)]
        self.cards = {card.name: card for card in every}
        deck = [self.cards[name] for name in dict.fromkeys(self.deck)]
        self.players: tuple[str, ...] = MERGED_SIDES
        if not self.merged:
            others = (card.side for card in deck if card.side not in SIDES and not self.silent)
            self.players = (*SIDES, *others)
        self.nothing: Seen = ((),) * len(self.players)
        self.side = {card.name: self._player(card.side) for card in every if card.lies}
        """Who decides for each liar's card."""
        self.wins_with = list(range(len(self.players)))
        for card in deck:
            if card.lies and card.side in self.players:
                self.wins_with[self.side[card.name]] = self._player(card.wins_with)

        self.werewolves = tuple(card.name for card in every if card.counts_as == "Werewolf")
        self._uncounted = (DEAD, *(card.name for card in every if card.counts_as == "nobody"))
        self._usurpers = tuple(card.name for card in every if card.wins_with == "fox")
        self.winner = lru_cache(maxsize=4096)(self._winner)
        self.frail = frozenset(card.name for card in deck if card.dies_if_looked_at)
        self.armed = any(card.shoots for card in deck)
        self.night = {card.name: card.night for card in deck if card.night}
        self.report = {card.name: card.report for card in deck if card.report}
        self.holder = {kind: role for of in (self.night, self.report) for role, kind in of.items()}
        """The one role in the deck, if any, that has each power and each kind of finding."""

        days = {card.name: card.claims_on for card in deck if not card.lies}
        self.never = frozenset(role for role, day in days.items() if day == "never")
        self.late = {role: day for role, day in days.items() if day not in (1, "never")}
        self.opening = config.opening_night == "full" or (
            config.opening_night == "look" and say.LOOKS in self.holder
        )
        self.secrets = bool(self.never or self.late or self.opening)
        """Whether anyone ever acts before their role is out."""

    def _player(self, side: str) -> int:
        return self.players.index(side) if side in self.players else WEREWOLVES

    def _winner(self, roles: tuple[str, ...]) -> int | None:
        """The end check: the side that has won, or None if the game goes on."""
        werewolves = sum(map(roles.count, self.werewolves))
        others = len(roles) - werewolves - sum(map(roles.count, self._uncounted))
        if 0 < werewolves < others:
            return None
        if any(map(roles.count, self._usurpers)):
            return self._player("fox")
        return WEREWOLVES if werewolves else VILLAGE

    def is_to_come(self, role: str | None, memory: Facts) -> bool:
        """Whether a role is not out yet, but may come out, so that its past must be kept."""
        if not self.secrets or role is None or role in self.never:
            return False
        return OPENING in memory or Fact(say.HIDDEN, word=role) in memory

    def is_hidden(self, role: str | None, memory: Facts) -> bool:
        """Whether a role is in the deck and not out."""
        return role in self.never or self.is_to_come(role, memory)

    def members(self, position: Position, side: int) -> list[int]:
        """The living seats of a side of liars. The Village has none."""
        side_of = self.side.get
        return [seat for seat, role in enumerate(position.roles) if side_of(role) == side]

    def liars(self, position: Position) -> list[int]:
        """The living seats without a village role."""
        return [seat for seat, role in enumerate(position.roles) if role in self.side]

    def next_side(self, position: Position, seats: Iterable[int]) -> int | None:
        """The first side with one of these liars' seats that has not had its say yet."""
        done = {fact.seat for fact in position.pending if fact.kind in _SPOKEN}
        sides = [self.side[position.roles[seat]] for seat in seats if seat not in done]
        return min(sides, default=None)

    def to_all(self, facts: Iterable[Fact]) -> Seen:
        """Show the facts to every side."""
        return (tuple(sorted(facts)),) * len(self.players)

    def to_own_side(self, roles: tuple[str, ...], facts: Iterable[Fact]) -> Seen:
        """Show each fact that is about a liar to that liar's side."""
        seen = list(self.nothing)
        for fact in facts:
            if side := self.side.get(roles[fact.seat]):
                seen[side] = tuple(sorted((*seen[side], fact)))
        return tuple(seen)


def jointly(options: Iterable[list[Facts]]) -> list[Facts]:
    """Every way for several players to choose at once."""
    return [tuple(sorted(chain.from_iterable(choice))) for choice in product(*options)]


def count(memory: Facts, kind: str) -> int:
    """A counter in the memory. One that is not there is zero."""
    return next((int(fact.word) for fact in memory if fact.kind == kind), 0)


def with_count(memory: Facts, kind: str, number: int) -> Facts:
    """The memory with a counter set."""
    counter = [Fact(kind, word=str(number))] if number else []
    return tuple(sorted([fact for fact in memory if fact.kind != kind] + counter))
