"""Strategies with a closed form. Best responses check them wherever they are used.

With d days left, this one included, and k footprints still to turn, the *level rule* is: the
Villager plays Torch with chance k / (d + 1), and the Werewolf attacks with chance 1 / (d + 1) and
never plays Torch. It is optimal between a Villager and the Werewolf.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from werewolf_models.duel import VILLAGER, WEREWOLF, deals
from werewolf_solver.duel.form import round_of
from werewolf_solver.formats.duel_histories import Histories
from werewolf_solver.formats.duel_table import Numbers, number_of


def still_to_go(histories: Histories) -> tuple[Numbers, Numbers]:
    """At each history, the days left, this one included, and the footprints still to turn."""
    config = histories.config
    return config.days + 1 - histories.day, config.footprints - histories.footprints


def level_rule(histories: Histories, helps: bool, number: Any = float) -> Numbers:
    """The level rule.

    Once a Villager cannot turn the footprints alone, the Werewolf shields to the end. A Villager
    then plays Torch only if they want two Villagers to succeed (`helps`), and two still can.
    """
    days, needed = still_to_go(histories)
    alone = needed <= days
    torch = np.where(alone, needed, (days + 1) * (helps & (needed <= 2 * days)))
    return _play(_ratios(torch, days + 1, number), _ratios(alone, days + 1, number))


def towards_level(histories: Histories, play: Numbers, share: float | Fraction) -> Numbers:
    """An equilibrium strategy, refitted to a score where two Villagers have `share` of the stake.

    While that stake is modest, the Villagers give the Werewolf no more than the level rule does,
    and so play alike at every score. The Werewolf strays from the rule only to offset the stake,
    in proportion to it: they follow `play` in this share of rounds, and the rule in the rest.
    """
    kept, rule = (
        round_of(histories).reach(one)[1, :, None] * one[1]
        for one in (play, level_rule(histories, False, number_of(play)))
    )
    plan = np.maximum(share * kept + (1 - share) * rule, 0 * share)
    reach = plan.sum(axis=1, keepdims=True)
    return np.array([play[0], np.divide(plan, reach, out=play[1].copy(), where=reach > 0)])


def round_equilibrium(histories: Histories, number: Any = float) -> Numbers:
    """An equilibrium of a round alone, in which both players use this one strategy.

    A Villager follows the level rule but counts only their own Torches, so plays at least
    `footprints` - 1 of them. That is enough for two Villagers unless `footprints` is 1.
    """
    config = histories.config
    if config.footprints == 1:
        return _one_footprint(histories, number)
    own = np.zeros(len(histories), np.int64)
    for rows in histories.days[1:]:
        own[rows] = own[histories.parent[rows]] + histories.own_card[rows]
    days, needed = still_to_go(histories)
    torch = np.minimum(config.footprints - own, days + 1) * (needed <= 2 * days)
    return _play(_ratios(torch, days + 1, number), _ratios(needed <= days, days + 1, number))


def _one_footprint(histories: Histories, number: Any) -> Numbers:
    """The Villager picks a day for the Torch, or none; the Werewolf wins by picking the same.

    Every day is equally likely. Picking none risks that two Villagers both do, so the Werewolf
    must guess it that much less often to leave the Villager indifferent. Where that would be less
    than never, the Villager picks none less often instead.
    """
    chances, days = deals(histories.config), histories.config.days
    odds = chances.get((VILLAGER, VILLAGER), 0) / chances[VILLAGER, WEREWOLF]
    no_torch = 1 / max(Fraction(days + 1), odds * days)
    no_attack = (1 - days * odds * no_torch) / (days + 1)

    def today(never: Fraction) -> Numbers:
        each = (1 - never) / days
        return np.array([number(each / (1 - past * each)) for past in range(days)])

    return _play(today(no_torch), today(no_attack))


def _ratios(above: Numbers, below: Numbers, number: Any) -> Numbers:
    if number is float:
        return np.asarray(above / below)
    return np.array(list(map(Fraction, above.tolist(), below.tolist())))


def _play(torch: Numbers, attack: Numbers) -> Numbers:
    never = 0 * torch
    return np.array([[1 - torch, torch, never], [1 - attack, never, attack]]).transpose(0, 2, 1)
