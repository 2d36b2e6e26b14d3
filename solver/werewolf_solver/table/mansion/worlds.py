"""What the Village can know in a real game: the worlds that fit all that it has seen and heard.

Every world is moved on by the plain rules, so nothing here knows a card.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, product
from typing import NamedTuple, Self

from werewolf_models.mansion import facts as say
from werewolf_models.mansion import talk
from werewolf_models.mansion.deck import arrangements
from werewolf_models.mansion.facts import VILLAGER, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position


class World(NamedTuple):
    """One way that things may stand: the roles as dealt, and the position that they have led to."""

    dealt: tuple[str, ...]
    position: Position


Worlds = tuple[World, ...]


@dataclass(frozen=True)
class PublicState:
    """The worlds in which the game goes on, and those in which the last event ended it.

    `position` is what the first kind share. Its phase says what is to be entered next: ATTACK
    stands for the deaths at dawn. `move` and `observed` are the Village's part in the last event.
    """

    position: Position = Position(Phase.CLAIM)  # noqa: RUF009
    worlds: Worlds = ()
    ended: Worlds = ()
    day: int = 0
    move: Facts = ()
    observed: Facts = ()

    @property
    def phase(self) -> Phase:
        """What is to be entered next."""
        return self.position.phase

    def then(self, game: Mansion, worlds: Worlds, move: Facts = (), observed: Facts = ()) -> Self:
        """The state once an event has left these worlds."""
        ended = tuple(world for world in worlds if world.position.phase == Phase.END)
        going = tuple(world for world in worlds if world.position.phase != Phase.END)
        if not going:
            return type(self)(Position(Phase.END), (), ended, self.day, move, observed)
        position = game.public(going[0].position)
        if position.phase == Phase.HEAR and not talk.reporters(game.rules, position):
            going = after_words(game, going, ())
            position = game.public(going[0].position)
        if position.phase == Phase.HEAR:
            position = position._replace(phase=Phase.REPORT)
        elif game.mover(going[0].position) != VILLAGE:
            position = position._replace(phase=Phase.ATTACK)
        day = self.day + (position.phase == Phase.EXECUTE)
        return type(self)(position, going, ended, day, move, observed)


def first_claims(game: Mansion) -> list[str]:
    """What each card that does not lie claims on day 1."""
    rules = game.rules
    honest = (role for role in rules.deck if role not in rules.side)
    return [role if role in rules.claimable else VILLAGER for role in honest]


def after_claims(game: Mansion, heard: Facts) -> Worlds:
    """The worlds in which exactly this is what the players claim."""
    worlds = []
    for dealt in _deals(game, [fact.word for fact in heard if fact.kind == say.CLAIMS]):
        deal = tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(dealt))
        position, _ = game.play(game.start(), deal)
        unseen = game.actions(position) if position.phase == Phase.FIRST_LOOK else []
        starts = [game.play(position, look)[0] for look in unseen] or [position]
        worlds += [World(dealt, start) for start in dict.fromkeys(starts)]
    return after_words(game, worlds, heard)


def _deals(game: Mansion, claims: list[str]) -> Iterator[tuple[str, ...]]:
    """The liars are the claimants for whom the deck has no honest card."""
    rules, honest = game.rules, first_claims(game)
    cards: dict[str, tuple[str, ...]] = dict.fromkeys(claims, ())
    for claim, role in zip(honest, rules.deck, strict=False):
        cards[claim] += (role,)
    seats = {role: [seat for seat, claim in enumerate(claims) if claim == role] for role in cards}
    surplus = Counter(claims) - Counter(honest)
    orders = [list(arrangements(held)) for held in (rules.deck[len(honest) :], *cards.values())]
    for groups in product(*(combinations(seats[role], count) for role, count in surplus.items())):
        liars = list(chain(*groups))
        places = [*liars, *(seat for seat in chain(*seats.values()) if seat not in liars)]
        for order in product(*orders):
            yield tuple(role for _, role in sorted(zip(places, chain(*order), strict=True)))


def after_words(game: Mansion, worlds: Iterable[World], heard: Facts) -> Worlds:
    """The worlds in which the honest say their part of these claims or reports."""
    # Anyone who lies may say what another could, except to vouch: that takes an accomplice.
    vouchers = {fact.seat for fact in heard if fact.kind == say.VOUCHES}
    fitting = []
    for dealt, position in worlds:
        while position.phase != Phase.HEAR:
            liars = game.members(position, game.mover(position))
            lies = tuple(fact for fact in heard if fact.seat in liars)
            if not vouchers.isdisjoint(liars) and lies not in game.actions(position):
                break
            position, _ = game.play(position, lies)
        else:
            position, seen = game.play(position, ())
            if seen[VILLAGE] == heard:
                fitting.append(World(dealt, position))
    return tuple(fitting)


def after_move(game: Mansion, worlds: Worlds, move: Facts) -> dict[Facts, Worlds]:
    """The worlds after the Village's move, by what it observes."""
    found: dict[Facts, dict[World, None]] = {}
    for dealt, position in worlds:
        after, seen = game.play(position, move)
        found.setdefault(seen[VILLAGE], {})[World(dealt, after)] = None
    return {seen: tuple(group) for seen, group in found.items()}


def after_night(game: Mansion, worlds: Worlds) -> dict[Facts, Worlds]:
    """The worlds after any moves that the Village does not see, by what it observes next."""
    found: dict[Facts, dict[World, None]] = {}
    for dealt, position in worlds:
        unseen = [position]
        while unseen:
            position = unseen.pop()
            for action in game.actions(position):
                after, seen = game.play(position, action)
                if seen[VILLAGE]:
                    found.setdefault(seen[VILLAGE], {})[World(dealt, after)] = None
                else:
                    unseen.append(after)
    return {seen: tuple(group) for seen, group in found.items()}


def possible_roles(game: Mansion, worlds: Worlds, seat: int) -> list[str]:
    """The roles that a player may have been dealt."""
    dealt = {world.dealt[seat] for world in worlds}
    return [role for role in game.rules.cards if role in dealt]
