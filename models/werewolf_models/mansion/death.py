"""What every death brings about, by day or by night."""

from collections.abc import Sequence

from werewolf_models.mansion import facts as say
from werewolf_models.mansion import past
from werewolf_models.mansion.facts import DEAD, Fact, Facts
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import Rules


def kill(
    rules: Rules, position: Position, dead: Sequence[int], memory: Facts, then: Phase, shot: Phase
) -> tuple[Position, list[Fact]]:
    """Remove the dead, and say which cards are shown.

    The next phase is `shot` if one of them shoots. Otherwise it is `then`, after the end check.
    """
    roles, claims = list(position.roles), list(position.claims)
    shown = []
    for seat in dead:
        card = rules.cards[roles[seat]]
        if card.shoots or rules.config.reveal_roles:
            shown.append(Fact(say.IS, seat, word=card.name))
        elif rules.armed:
            shown.append(Fact(say.NO_CARD, seat))
        if card.shoots:
            then = shot
        roles[seat] = claims[seat] = DEAD
        if memory:
            memory = _without(rules, memory, seat, card.report, roles)
    left = tuple(roles)
    if then != shot and rules.winner(left) is not None:
        return Position(Phase.END, left, tuple(claims)), shown
    return Position(then, left, tuple(claims), (), memory), shown


def looks_matter(rules: Rules, roles: Sequence[str], memory: Facts) -> bool:
    """Whether a hidden Seer lives, and has a card to kill or a claim to make."""
    seer = rules.holder.get(say.LOOKS)
    return seer in roles and (
        rules.silent or rules.is_to_come(seer, memory) or not rules.frail.isdisjoint(roles)
    )


def _without(rules: Rules, memory: Facts, seat: int, finding: str, roles: list[str]) -> Facts:
    """The memory once a seat is dead, and its own finding with it."""
    kept = []
    for fact in memory:
        if fact.seat == seat or fact.kind == finding:
            continue
        if fact.other != seat:
            kept.append(fact)
        elif fact.kind != say.GUARDS:
            kept.append(past.of_victim(fact, len(rules.deck) - len(roles) + roles.count(DEAD)))
    if not rules.secrets:
        return tuple(kept)
    looking = looks_matter(rules, roles, memory)
    return tuple(sorted([fact for fact in kept if looking or fact.kind != say.LOOKED_AT]))
