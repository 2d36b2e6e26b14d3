"""Two ways in which a small NashConv in floats can mislead, and a measure of each.

Rounding can swallow a gain, where outsize payoffs cancel. And NashConv weighs each mistake by the
chance of getting to it, so a deep tree hides gross ones: in a long centipede, both players can mix
all the way down, each kept indifferent by the next, until the blunder that holds it all up is
reached once in a billion plays. A *well-supported* profile (Daskalakis, Goldberg and
Papadimitriou, 2009) has no such move, however rarely it is played.
"""

from collections.abc import Iterator

import numpy as np

from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.response import (
    counterfactual_reach,
    follow,
    gradient,
    plan_of,
    plans_of,
    respond,
)

_ROUNDING = 1e-15  # Of each term in a sum. The sums themselves are compensated.
_RARE = (1e-2, 1e-5, 1e-9, 0.0)


def rounding_errors(form: SequenceForm, profile: Profile) -> list[float]:
    """How much rounding may hide of each player's gain. A payoff that is avoided adds nothing."""
    plans, errors = plans_of(form, profile), []
    for player, own in enumerate(form.players):
        weights = form.leaf_weights[player]
        direct = gradient(form, player, plans, weights)
        error = _ROUNDING * gradient(form, player, plans, np.abs(weights))
        in_best = respond(own, direct + error).value - respond(own, direct).value
        errors.append(in_best + float(follow(own, error, profile[player])[0]))
    return errors


def worst_losses(form: SequenceForm, profile: Profile) -> list[float]:
    """For each player, the most that a move in play loses, given that its turn has come."""
    losses = []
    for player, own in enumerate(form.players):
        direct = gradient(form, player, plans_of(form, profile), form.leaf_weights[player])
        values = respond(own, direct).action_values
        best = np.maximum.reduceat(values, own.first[:-1].astype(np.int64))[own.owner]
        reach = counterfactual_reach(form, player, profile)[1:]
        in_play = (plan_of(own, np.sign(profile[player]))[1:] > 0) & (reach > 0)
        losses.append(float(np.max((best - values[1:])[in_play] / reach[in_play], initial=0.0)))
    return losses


def without_rare_actions(form: SequenceForm, profile: Profile) -> Iterator[Profile]:
    """Versions of a profile that drop fewer and fewer of the traces that a solver leaves."""
    for rare in _RARE:
        yield tuple(
            own.normalised(np.where(strategy < rare, 0.0, strategy))
            for own, strategy in zip(form.players, profile, strict=True)
        )
