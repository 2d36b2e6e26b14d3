"""Turn an equilibrium of one round into advice that is sound after mistakes too.

A solver leaves any mix that does no harm at the rows that its equilibrium never reaches. Nothing
here makes a strategy more exploitable. Arrays hold floats or Fractions.
"""

from typing import Any

import numpy as np

from werewolf_models.duel import CARDS, SHIELD, TORCH, Outcome
from werewolf_solver.duel.cards import CardValues, belief_of, counterfactual_reach
from werewolf_solver.duel.closed_forms import level_rule, still_to_go
from werewolf_solver.duel.form import round_of
from werewolf_solver.formats.duel_histories import HAND_SIZE, OUTCOMES, Histories
from werewolf_solver.formats.duel_table import Numbers, number_of

_SHIELD, _TORCH = CARDS.index(SHIELD), CARDS.index(TORCH)
_ROUNDING = 1e-15


def others_stakes(stakes: Numbers) -> Numbers:
    """The stakes of a zero-sum round as the other player sees them."""
    return -stakes[[OUTCOMES.index(Outcome(outcome.value[::-1])) for outcome in OUTCOMES]]


def shared_stake(stakes: Numbers) -> Any:
    """What two Villagers' success is worth to the first player, over their failure."""
    return stakes[OUTCOMES.index(Outcome.BOTH)] - stakes[OUTCOMES.index(Outcome.NOBODY)]


def default_play(histories: Histories, stakes: Numbers) -> Numbers:
    """The level rule, for a player with these stakes."""
    return level_rule(histories, bool(shared_stake(stakes) > 0), number_of(stakes))


def sound_advice(
    histories: Histories, plays: list[Numbers], stakes: Numbers, tie: float
) -> list[Numbers]:
    """Both players' strategies for the zero-sum round that gives the first these stakes."""
    sides = [stakes, others_stakes(stakes)]
    safe = [_safe_play(histories, play, own) for play, own in zip(plays, sides, strict=True)]
    return mend_own_mistakes(histories, safe, sides, tie)


def _safe_play(histories: Histories, play: Numbers, stakes: Numbers) -> Numbers:
    """Drop dominated cards, and follow the level rule wherever it gives nothing away."""
    rule, play = default_play(histories, stakes), play.copy()
    days, needed = still_to_go(histories)
    decided = needed > days
    play[:, decided] = rule[:, decided]
    # The Werewolf's Torch can only lose where it turns the last footprint, or where it gives up
    # the sure win of Shield against Shield and loses outright against Torch.
    useless = (needed == 1) | ((needed == 2) & (days == 2))
    play[1, useless, _SHIELD] += play[1, useless, _TORCH]
    play[1, useless, _TORCH] *= 0
    harmless = _rule_is_harmless(histories, play, rule, others_stakes(stakes))
    play[:, harmless] = rule[:, harmless]
    return play


def _rule_is_harmless(
    histories: Histories, play: Numbers, rule: Numbers, stakes: Numbers
) -> Numbers:
    """The histories from which `play` can switch to `rule` at no gain to the other player.

    From the other's view, with their `stakes`: a card that is worse than their best leaves room,
    which the two histories after it share. The switch may give away that much there.
    """
    weights = counterfactual_reach(histories, play)
    weight = weights.sum(axis=1)
    now = CardValues(histories, play, stakes, belief_of(weights)).fold()
    # Telling the other player our role can only overstate what they get against the rule.
    gain = -weight * now.value
    for role in range(len(HAND_SIZE)):
        told = np.full_like(now.belief, role)
        told[1] = 0
        gain += weights[:, role] * CardValues(histories, rule, stakes, told).fold().value
    if number_of(play) is float:
        gain -= _ROUNDING * weight
    room = np.zeros_like(gain)
    harmless = (gain <= 0).all(axis=0)
    for rows in histories.days[1:]:
        parent, card = histories.parent[rows], histories.own_card[rows]
        lost = weight[:, parent] * (now.value[:, parent] - now.worth[:, parent, card])
        room[:, rows] = (room[:, parent] + lost) / 2
        harmless[rows] = harmless[parent] | (gain[:, rows] <= room[:, rows]).all(axis=0)
    return np.asarray(harmless[histories.mirror])


def mend_own_mistakes(
    histories: Histories, plays: list[Numbers], stakes: list[Numbers], tie: float
) -> list[Numbers]:
    """At rows that only a player's own mistake reaches, reply best to the other's strategy.

    Cards within `tie` of the best are mixed as in the level rule. No such row bears on what a
    strategy secures, or on what the other believes. A single play is its own opponent.
    """
    plays = [play.copy() for play in plays]
    sides = [
        (
            play,
            round_of(histories).reach(play) == 0,
            default_play(histories, own),
            CardValues(histories, other, own),
        )
        for play, other, own in zip(plays, plays[::-1], stakes, strict=True)
    ]
    for rows in reversed(histories.days):
        for play, unreached, rule, _ in sides:
            np.copyto(play[:, rows], rule[:, rows], where=unreached[:, rows, None])
        for role, hand in enumerate(HAND_SIZE):
            for play, unreached, rule, ahead in sides:
                mix = _best_mix(ahead.weigh(role, rows), rule[role, rows, :hand].T, tie)
                np.copyto(play[role, rows, :hand], mix.T, where=unreached[role, rows, None])
        for *_, ahead in sides:
            for role in range(len(HAND_SIZE)):
                ahead.value[role, rows] = ahead.weigh(role, rows).max(axis=0)
    return plays


def _best_mix(worth: Numbers, rule: Numbers, tie: float) -> Numbers:
    """The rule's mix among the best cards, or the best card if the rule plays none of them."""
    mix = rule * (worth.max(axis=0) - worth <= tie)
    unplayed = np.flatnonzero(mix.sum(axis=0) == 0)
    mix[worth[:, unplayed].argmax(axis=0), unplayed] += 1
    return np.asarray(mix / mix.sum(axis=0))
