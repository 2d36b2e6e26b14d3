"""What the Village can know in a real game: the deals that fit all that it has seen and heard."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import (
    FOX,
    MEDIUM,
    ROLES,
    SEER,
    VILLAGE_ROLES,
    WEREWOLF,
    Fact,
    Facts,
)
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position

# What a living Villager, Seer or Medium is worth guarding, by rule of thumb.
_WORTH = {**dict.fromkeys(VILLAGE_ROLES, 1), MEDIUM: 2, SEER: 4}


class World(NamedTuple):
    """One way that things may stand: the roles as dealt, and the position that they have led to."""

    dealt: tuple[str, ...]
    position: Position


Worlds = tuple[World, ...]


def after_claims(game: Mansion, heard: Facts) -> Worlds:
    """The worlds in which exactly this is what the players claim."""
    worlds = []
    for dealt in _deals(game, [fact.word for fact in heard if fact.kind == say.CLAIMS]):
        deal = tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(dealt))
        position, _ = game.play(game.start(), deal)
        if position.phase == Phase.FIRST_LOOK:
            look = tuple(f for f in heard if f.kind == say.NAMES and dealt[f.seat] == SEER)
            if look not in game.actions(position):
                continue
            position, _ = game.play(position, look)
        worlds.append(World(dealt, position))
    return after_words(game, worlds, heard)


def _deals(game: Mansion, claims: list[str]) -> Iterator[tuple[str, ...]]:
    """Village roles claim truly, so the liars are the claimants that the deck has no card for."""
    surplus = Counter(claims) - Counter(cards(game.config))
    choices = [
        combinations([seat for seat, claim in enumerate(claims) if claim == role], count)
        for role, count in surplus.items()
    ]
    for groups in product(*choices):
        liars = {seat: WEREWOLF for group in groups for seat in group}
        for foxes in combinations(liars, game.config.foxes):
            roles = liars | dict.fromkeys(foxes, FOX)
            yield tuple(roles.get(seat, claim) for seat, claim in enumerate(claims))


def after_words(game: Mansion, worlds: Iterable[World], heard: Facts) -> Worlds:
    """The worlds in which the honest say their part of these claims or reports."""
    fitting = []
    for dealt, position in worlds:
        while position.phase != Phase.HEAR:
            liars = game.members(position, game.mover(position))
            position, _ = game.play(position, tuple(f for f in heard if f.seat in liars))
        position, seen = game.play(position, ())
        if seen[VILLAGE] == heard:
            fitting.append(World(dealt, position))
    return tuple(fitting)


def outcomes(game: Mansion, worlds: Worlds, action: Facts | None = None) -> dict[Facts, Worlds]:
    """The worlds after the Village's action, or else after any attack, by what it observes."""
    found: dict[Facts, dict[World, None]] = {}
    for dealt, position in worlds:
        for move in game.actions(position) if action is None else [action]:
            after, seen = game.play(position, move)
            found.setdefault(seen[VILLAGE], {})[World(dealt, after)] = None
    return {seen: tuple(group) for seen, group in found.items()}


def possible_roles(worlds: Worlds, seat: int) -> list[str]:
    """The roles that a player may have been dealt."""
    dealt = {world.dealt[seat] for world in worlds}
    return [role for role in ROLES if role in dealt]


def rule_of_thumb(game: Mansion, worlds: Worlds) -> list[Facts]:
    """Sensible moves to draw among, with every world taken as equally likely.

    Execute whoever is most often an enemy, unless that loses at once. Look where the answer is
    least sure, or the Fox may be. Guard the likeliest Seer, Medium or other village role.
    """
    actions = game.actions(worlds[0].position)
    if worlds[0].position.phase == Phase.EXECUTE:
        return _best(actions, lambda action: _execution_score(game, worlds, action))
    scores = {order: _order_score(worlds, order) for order in set().union(*actions)}
    return _best(actions, lambda action: (sum(scores[order] for order in action),))


def _best(actions: list[Facts], score: Callable[[Facts], tuple[int, ...]]) -> list[Facts]:
    scores = list(map(score, actions))
    top = max(scores)
    return [action for action, its in zip(actions, scores, strict=True) if its == top]


def _execution_score(game: Mansion, worlds: Worlds, action: Facts) -> tuple[int, int]:
    hits = safe = 0
    for dealt, position in worlds:
        if game.winner(game.play(position, action)[0].roles) in (None, VILLAGE):
            safe += 1
            hits += dealt[action[0].seat] not in VILLAGE_ROLES
    return hits, safe


def _order_score(worlds: Worlds, order: Fact) -> int:
    """An order only counts in the worlds where its holder is honest."""
    roles = [dealt[order.other] for dealt, _ in worlds if dealt[order.seat] in VILLAGE_ROLES]
    if order.kind == say.GUARDS:
        return sum(_WORTH.get(role, 0) for role in roles)
    werewolves = roles.count(WEREWOLF)
    return roles.count(FOX) + min(werewolves, len(roles) - werewolves)
