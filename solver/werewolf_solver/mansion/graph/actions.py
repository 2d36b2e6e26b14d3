"""The Village's actions in a public position: all that can matter, or a promising few.

A *breadth* is how many claimed Seers get a suspect of their own to look at. The others follow the
first, and the claimed Knights all guard one player who claims a role. A shortlist holds one such
player or, from breadth 2, two rivals. No role is called, and whoever could be challenged is. Until
few are left, only suspects are executed. That restricts only the Village, so it proves lower bounds
and no others.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain, combinations, product
from typing import Final, NamedTuple

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Position

NARROWEST: Final = -1
"""As 0, but a look goes to the *crowd*, the most suspects whom nothing has told apart. A guard goes
to any claimant of the first role in the deck's order, unless that one is known to lie."""
ONE_GUARD: Final = 0
"""As 1, but with no choice of guard and no challenge. It serves where lies expose the liars."""
EVERY_ACTION: Final = 99
"""The breadth that leaves the Village free."""
CROWD: Final = 16
"""Where the mask of the crowd begins, after that of the suspects."""
_FEW_SEATS: Final = 5
"""Among more, executing the cleared or shortlisting everyone multiplies the graph for nothing."""
_ASKING: Final = (say.CALL, say.CHALLENGE)
_NAMING: Final = (say.EXECUTE, say.ACCUSE, say.CHALLENGE)
_EVERYONE: Final = (Fact(say.EVERYONE_SHORTLISTED),)


class Action(NamedTuple):
    """An action, perhaps without the orders that change nothing."""

    facts: Facts
    suspects: int = 0
    """The mask of the seats that must be suspects, or of the crowd, for it to be promising."""


class _Parts(NamedTuple):
    """An action is one order for each of some seats, and one choice of the rest."""

    orders: dict[int, list[Fact]]
    rest: list[Facts]


class Actions:
    """Lists actions, and puts back the orders that they leave out."""

    def __init__(self, game: Mansion) -> None:
        self._game = game
        self._parts = cache(self._split)

    def breadths(self, profile: tuple[str, ...]) -> list[int]:
        """The breadths worth trying, in turn, when the liars make these claims."""
        rules = self._game.rules
        powers = [rules.night[claim] for claim in profile if claim in rules.night]
        lies = len(profile) - profile.count(VILLAGER)
        called, guard = "called" in rules.late.values(), rules.holder.get(say.GUARDS)
        breadths = [ONE_GUARD] if called or (lies > 1 and guard not in rules.never) else []
        if powers or rules.secrets:
            breadths += [1, 2] if say.LOOKS in powers else [1]
        return [*breadths, EVERY_ACTION]

    def listed(self, public: Position, known_liars: int, breadth: int) -> Iterator[Action]:
        """The actions of one breadth. `known_liars` masks the seats that lie in every world."""
        orders, rest = self._parts(public)
        # A liar's order has no effect, unless it bars tomorrow's, or is all that the liar hears.
        # Nor has a look that is never told and cannot kill.
        rules = self._game.rules
        known_liars *= rules.open
        idle = say.LOOKS if say.SEER_FOUND not in rules.holder and not rules.frail else None
        heeded = [
            options
            for seat, options in orders.items()
            if not (known_liars >> seat & 1 or options[0].kind == idle)
            or (options[0].kind == say.GUARDS and not self._game.config.repeat_guard)
        ]
        if breadth == EVERY_ACTION:
            for given, other in product(product(*heeded), rest):
                yield Action(tuple(sorted((*given, *other))))
            return
        roles = {seat for seat, claim in enumerate(public.claims) if claim != VILLAGER}
        looks = [options for options in heeded if options[0].kind == say.LOOKS]
        guards = [options for options in heeded if options[0].kind == say.GUARDS]
        leads = [[o for o in own if o.other in roles] or own for own in guards[:1]]
        few = len(public.claims) <= _FEW_SEATS
        trusted = [seat for seat in sorted(roles) if not known_liars >> seat & 1]
        if _EVERYONE in rest:
            rest = _shortlists(public, trusted, rivals=breadth > 1)
            rest += [_EVERYONE] * (few or not rest)
        if any(other[0].kind == say.CALL for other in rest if other):
            rest = _without_calls(rest, challenging=breadth > ONE_GUARD)
        crowd = CROWD * (breadth == NARROWEST)
        if breadth <= ONE_GUARD:
            wards = trusted if breadth == NARROWEST else []
            breadth, leads = 1, [_first_role(public, own, wards) or own[:1] for own in leads]
        for looked, guarded, other in product(product(*looks[:breadth]), product(*leads), rest):
            followers = chain(_following(looked, looks[breadth:]), _following(guarded, guards[1:]))
            facts = tuple(sorted((*looked, *guarded, *followers, *other)))
            named = [fact.seat for fact in other if fact.kind in _NAMING and not few]
            named += [crowd + order.other for order in looked]
            yield Action(facts, sum({1 << seat for seat in named}))

    def completed(self, public: Position, action: Facts) -> Facts:
        """The action with some order for each seat that it leaves without one."""
        ordered = {fact.seat for fact in action if fact.other != NOBODY}
        orders = self._parts(public).orders
        return tuple(sorted((*action, *(orders[seat][0] for seat in orders.keys() - ordered))))

    def _split(self, public: Position) -> _Parts:
        orders: dict[int, dict[Fact, None]] = {}
        rest: dict[Facts, None] = {}
        for action in self._game.actions(public):
            for fact in action:
                if fact.other != NOBODY:
                    orders.setdefault(fact.seat, {})[fact] = None
            rest[tuple([fact for fact in action if fact.other == NOBODY])] = None
        return _Parts({seat: list(own) for seat, own in sorted(orders.items())}, list(rest))


def _shortlists(public: Position, trusted: list[int], *, rivals: bool) -> list[Facts]:
    """Each of these players alone, and perhaps each two who claim one role."""
    pairs = [(a, b) for a, b in combinations(trusted, 2) if public.claims[a] == public.claims[b]]
    lists = [*zip(trusted), *pairs * rivals]
    return [tuple([Fact(say.SHORTLISTED, seat) for seat in seats]) for seats in lists]


def _first_role(public: Position, orders: list[Fact], targets: list[int]) -> list[Fact]:
    """The orders for those of some targets who claim what the first of them does."""
    own = [order for order in orders if order.other in targets]
    return [order for order in own if public.claims[order.other] == public.claims[own[0].other]]


def _without_calls(choices: list[Facts], *, challenging: bool) -> list[Facts]:
    """One way to name each candidate."""
    named = {choice[0].seat: choice for choice in choices if choice[0].kind not in _ASKING}
    if challenging:
        named |= {choice[0].seat: choice for choice in choices if choice[0].kind == say.CHALLENGE}
    return list(named.values())


def _following(leads: tuple[Fact, ...], followers: list[list[Fact]]) -> Iterator[Fact]:
    """Each follower's order: to the first one's target or, if it is that target, to the first."""
    for options in followers:
        lead = leads[0]
        target = lead.seat if lead.other == options[0].seat else lead.other
        yield next((order for order in options if order.other == target), options[0])
