"""What a crib may ask about the table and about a player, in the words that it is written in.

"May" and "must" range over the deals that fit all that the Village has observed. No condition
counts those deals or weighs them, since nobody could at a table.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from operator import or_
from typing import Final, NamedTuple

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import DEAD, VILLAGER
from werewolf_models.mansion.rules import Rules
from werewolf_solver._words import card_count

LIAR: Final = "liar"


class Scene(NamedTuple):
    """What can be told of the living as a whole."""

    claims: tuple[str, ...]
    """Sorted, one for each."""
    counts: tuple[tuple[int, int], ...]
    """The least and the most that can be alive, for each of the `groups`."""
    suspects: tuple[int, ...]
    """How many players may belong to each."""


class Player(NamedTuple):
    """What can be told of one living player."""

    claim: str
    cards: frozenset[str]
    """Those that the Village cannot rule out."""
    ours: str = ""
    """The card, to a side of liars that the player belongs to."""


class View(NamedTuple):
    """Both, with the players by seat."""

    scene: Scene
    players: tuple[Player, ...]


def spelt(card: str) -> str:
    """A card's name. A designer's stands in quotes, as in the step tables."""
    return card if card in say.WORDS else "'" + card.replace("'", "''") + "'"


class Vocabulary:
    """Every condition that has a meaning under some rules: `when` of the table, `who` of a player.

    The Village's has no "our", and liars who hear no talk have little else.
    """

    def __init__(self, rules: Rules, side: int) -> None:
        self._rules = rules
        self.cards = list(dict.fromkeys(rules.deck))
        self.groups = {spelt(card): frozenset([card]) for card in self.cards}
        self.groups[LIAR] = frozenset(rules.side).intersection(self.cards)
        self._roles = [c for c in self.cards if c not in rules.side and c not in rules.never]
        self.when: dict[str, Callable[[Scene], bool]] = dict(self._head_counts())
        self.who: dict[str, Callable[[Player], bool]] = {}
        if side:
            self.who |= self._own(side)
        if rules.open or not side:
            self.when |= self._of_the_table()
            self.who |= self._of_a_player()

    def _head_counts(self) -> Iterator[tuple[str, Callable[[Scene], bool]]]:
        def within(least: int, most: int, scene: Scene) -> bool:
            return least <= len(scene.claims) <= most

        players = len(self._rules.deck)
        for count in range(1, players + 1):
            yield f"{count} are alive", partial(within, count, count)
            yield f"{count} or fewer are alive", partial(within, 0, count)
            yield f"{count} or more are alive", partial(within, count, players)

    def _of_the_table(self) -> Iterator[tuple[str, Callable[[Scene], bool]]]:
        def claimed(role: str, least: int, most: int, scene: Scene) -> bool:
            return least <= scene.claims.count(role) <= most

        def counted(group: int, end: int, least: int, most: int, scene: Scene) -> bool:
            return least <= scene.counts[group][end] <= most

        def suspected(group: int, least: int, most: int, scene: Scene) -> bool:
            return least <= scene.suspects[group] <= most

        deck = self._rules.deck
        liars = sum(card in self._rules.side for card in deck)
        for role in self._roles:
            yield f"nobody claims {spelt(role)}", partial(claimed, role, 0, 0)
            yield f"somebody claims {spelt(role)}", partial(claimed, role, 1, len(deck))
            for count in range(1, deck.count(role) + liars + 1):
                verb = "claims" if count == 1 else "claim"
                yield f"{count} {verb} {spelt(role)}", partial(claimed, role, count, count)
                yield f"{count} or fewer claim {spelt(role)}", partial(claimed, role, 0, count)
                at_least = partial(claimed, role, count, len(deck))
                yield f"{count} or more claim {spelt(role)}", at_least
        for group, (name, cards) in reversed(list(enumerate(self.groups.items()))):
            dealt = sum(card in cards for card in deck) * (name != VILLAGER)
            for count in range(1, dealt + 1):
                some = f"{count} {LIAR}s" if name == LIAR else card_count(name, count)
                some = f"a {name}" if count == 1 else some
                yield f"{some} may be alive", partial(counted, group, 1, count, dealt)
                yield f"{some} must be alive", partial(counted, group, 0, count, dealt)
                yield f"{some} must be dead", partial(counted, group, 1, 0, dealt - count)
                yield f"{some} may be dead", partial(counted, group, 0, 0, dealt - count)
            for count in range(1, len(deck) * bool(dealt)):
                yield f"{count} or fewer may be a {name}", partial(suspected, group, 0, count)
                at_least = partial(suspected, group, count, len(deck))
                yield f"{count} or more may be a {name}", at_least

    def _of_a_player(self) -> Iterator[tuple[str, Callable[[Player], bool]]]:
        def claims(role: str, so: bool, player: Player) -> bool:
            return (player.claim == role) == so

        def may_be(cards: frozenset[str], so: bool, player: Player) -> bool:
            return cards.isdisjoint(player.cards) != so

        def must_be(cards: frozenset[str], so: bool, player: Player) -> bool:
            return (player.cards <= cards) == so

        yield "claims a role", partial(claims, VILLAGER, False)
        for role in dict.fromkeys([VILLAGER, *self._roles]):
            yield f"claims {spelt(role)}", partial(claims, role, True)
            yield f"does not claim {spelt(role)}", partial(claims, role, False)
        for name, cards in reversed(self.groups.items()):
            yield f"may be a {name}", partial(may_be, cards, True)
            yield f"cannot be a {name}", partial(may_be, cards, False)
            yield f"must be a {name}", partial(must_be, cards, True)
            yield f"need not be a {name}", partial(must_be, cards, False)

    def _own(self, side: int) -> Iterator[tuple[str, Callable[[Player], bool]]]:
        def holds(card: str, player: Player) -> bool:
            return player.ours == card

        yield "is not one of us", partial(holds, "")
        for card in self.cards:
            if self._rules.side.get(card) == side:
                yield f"is our {spelt(card)}", partial(holds, card)

    def bits(self, roles: tuple[str, ...]) -> int:
        """One world as a set of bits. Those of many worlds, joined by `|`, are all `view` needs."""
        width, found = len(self._rules.deck) + 1, 0
        for group, cards in enumerate(self.groups.values()):
            found |= 1 << group * width + sum(role in cards for role in roles)
            for seat, role in enumerate(roles):
                found |= (role in cards) << (len(self.groups) + group) * width + seat
        return found

    def unseen(self) -> View:
        """What can be told just after the deal."""
        deck = self._rules.deck
        turned = (deck[seat:] + deck[:seat] for seat in range(len(deck)))
        return self.view((VILLAGER,) * len(deck), reduce(or_, map(self.bits, turned)))

    def view(self, claims: tuple[str, ...], bits: int) -> View:
        """What can be told from the claims by seat, and the `bits` of every possible world."""
        width, groups = len(self._rules.deck) + 1, len(self.groups)
        parts = [bits >> part * width & (1 << width) - 1 for part in range(2 * groups)]
        counts = [((part & -part).bit_length() - 1, part.bit_length() - 1) for part in parts]
        holders = list(zip(self.cards, parts[groups:], strict=False))
        players = [
            Player(claim, frozenset([card for card, seats in holders if seats >> seat & 1]))
            for seat, claim in enumerate(claims)
        ]
        living = sorted(claim for claim in claims if claim != DEAD)
        suspects = tuple([seats.bit_count() for seats in parts[groups:]])
        return View(Scene(tuple(living), tuple(counts[:groups]), suspects), tuple(players))
