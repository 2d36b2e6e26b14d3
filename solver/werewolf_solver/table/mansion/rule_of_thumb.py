"""Sensible moves for the Village where its plan gives none, with all worlds equally likely."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.cards import Card
from werewolf_models.mansion.facts import NOBODY, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver.table.mansion.worlds import PublicState, Worlds

_GUARD_WORTH = {say.SEER_FOUND: 4, say.MEDIUM_FOUND: 2, "": 1}
"""What a living village role is worth guarding, by the report that it gives."""


def rule_of_thumb(game: Mansion, state: PublicState) -> list[Facts]:
    """The moves to draw among.

    Kill whoever most often stands between the Village and a win, unless that loses at once. Look
    where the answer is least sure, or the look may kill. Guard the likeliest village role, and
    first those that report.
    """
    actions, worlds = game.actions(state.position), state.worlds
    if state.phase != Phase.ORDER:
        return _best(actions, lambda action: _killing_score(game, worlds, action))
    scores = {order: _order_score(game, state, order) for order in set().union(*actions)}

    def score(action: Facts) -> tuple[Fraction]:
        shortlist = [scores[order] for order in action if order.other == NOBODY]
        given = sum(scores[order] for order in action if order.other != NOBODY)
        return (given + Fraction(sum(shortlist), len(shortlist) or 1),)

    return _best(actions, score)


def _best(
    actions: list[Facts], score: Callable[[Facts], tuple[int | Fraction, ...]]
) -> list[Facts]:
    scores = list(map(score, actions))
    top = max(scores)
    return [action for action, its in zip(actions, scores, strict=True) if its == top]


def _killing_score(game: Mansion, worlds: Worlds, action: Facts) -> tuple[int, int]:
    hits = safe = 0
    seat = action[0].seat
    for dealt, position in worlds:
        after, _ = game.play(position, action)
        if after.phase != Phase.END or game.winner(after.roles) == VILLAGE:
            safe += 1
            card = game.rules.cards[dealt[seat]]
            hits += seat != NOBODY and card.lies and card.wins_with == card.side
    return hits, safe


def _order_score(game: Mansion, state: PublicState, order: Fact) -> Fraction:
    """An order only counts in the worlds where its holder is honest. A shortlist is a guard."""
    rules, deals = game.rules, [world.dealt for world in state.worlds]
    targets: Sequence[int] = state.position.living if order.seat == NOBODY else [order.seat]
    if order.other != NOBODY:
        targets, deals = [order.other], [one for one in deals if one[order.seat] not in rules.side]
    cards = Counter[Card](rules.cards[dealt[seat]] for dealt in deals for seat in targets)
    if order.kind != say.LOOKS:
        worth = sum(_GUARD_WORTH[card.report] * n for card, n in cards.items() if not card.lies)
        return Fraction(worth, len(targets))
    seen = sum(count for card, count in cards.items() if card.seen_as_werewolf)
    killed = sum(count for card, count in cards.items() if card.dies_if_looked_at and card.lies)
    return Fraction(killed + min(seen, cards.total() - seen))
