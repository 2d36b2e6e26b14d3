"""Best responses in floating point, from which every reported bound comes.

Sums are compensated (Knuth's two-sum), so that a million terms lose no more digits than two do.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from werewolf_solver.engine.form import Floats, Indices, SequenceForm, Treeplex, indices
from werewolf_solver.engine.jit import inlined, lean


@lean
def _multiply_down(parent: Indices, first: Indices, plan: Floats) -> None:
    for infoset in range(len(parent)):
        for sequence in range(first[infoset], first[infoset + 1]):
            plan[sequence] *= plan[parent[infoset]]


@inlined
def _add(sums: Floats, lost: Floats, at: int, term: float) -> None:
    """Add to one of the sums, and keep what rounding takes from it."""
    old = sums[at]
    sums[at] = new = old + term
    added = new - old
    lost[at] += (old - (new - added)) + (term - added)


@lean
def _add_up(index: Indices, terms: Floats, sums: Floats, lost: Floats) -> None:
    for at in range(len(index)):
        _add(sums, lost, index[at], terms[at])


@lean
def _fold_best(
    parent: Indices, first: Indices, values: Floats, lost: Floats, choice: Floats
) -> None:
    for infoset in range(len(parent) - 1, -1, -1):
        best = first[infoset]
        for sequence in range(first[infoset], first[infoset + 1]):
            values[sequence] += lost[sequence]
            if values[sequence] > values[best]:
                best = sequence
        choice[best] = 1.0
        _add(values, lost, parent[infoset], values[best])
    values[0] += lost[0]


@lean
def _fold_mean(
    parent: Indices, first: Indices, values: Floats, lost: Floats, strategy: Floats
) -> None:
    for infoset in range(len(parent) - 1, -1, -1):
        for sequence in range(first[infoset], first[infoset + 1]):
            values[sequence] += lost[sequence]
            _add(values, lost, parent[infoset], strategy[sequence] * values[sequence])
    values[0] += lost[0]


@dataclass(frozen=True)
class Response:
    """A best response: its value, a pure strategy, and each sequence's counterfactual value."""

    value: float
    strategy: Floats
    action_values: Floats


@dataclass(frozen=True)
class Evaluation:
    """What each player gets under a profile, and what each could get by a best response."""

    values: tuple[float, ...]
    best: tuple[float, ...]

    @property
    def gains(self) -> tuple[float, ...]:
        """What each player would gain by deviating alone."""
        return tuple(max(0.0, b - v) for b, v in zip(self.best, self.values, strict=True))

    @property
    def nash_conv(self) -> float:
        """The sum of the gains."""
        return sum(self.gains)


def plan_of(player: Treeplex, strategy: Floats) -> Floats:
    """The chance that a strategy plays each whole sequence."""
    if len(strategy) != player.sequences:
        raise ValueError("a strategy needs one entry for each sequence")
    plan = np.array(strategy, dtype=np.float64)
    plan[0] = 1.0
    _multiply_down(player.parent, player.first, plan)
    return plan


def plans_of(form: SequenceForm, profile: Sequence[Floats]) -> list[Floats]:
    """Every player's plan."""
    return [plan_of(own, strategy) for own, strategy in zip(form.players, profile, strict=True)]


def gradient(form: SequenceForm, player: int, plans: Sequence[Floats], weights: Floats) -> Floats:
    """Sum the leaves' `weights`, times the others' reach, by the player's last sequence."""
    sequences = form.tree.leaf_sequences
    for other, plan in enumerate(plans):
        if other != player:
            weights = weights * plan.take(sequences[other])
    sums, lost = np.zeros((2, form.players[player].sequences))
    _add_up(indices(sequences[player]), np.ascontiguousarray(weights, np.float64), sums, lost)
    return np.asarray(sums + lost)


def respond(player: Treeplex, direct: Floats) -> Response:
    """The best strategy when each sequence directly earns `direct`. Ties go to the first action."""
    values, choice = direct.copy(), np.zeros(player.sequences)
    choice[0] = 1.0
    _fold_best(player.parent, player.first, values, np.zeros(player.sequences), choice)
    return Response(float(values[0]), choice, values)


def follow(player: Treeplex, direct: Floats, strategy: Floats) -> Floats:
    """What each sequence earns directly, plus what `strategy` goes on to earn after it."""
    values, shares = direct.copy(), np.ascontiguousarray(strategy, np.float64)
    _fold_mean(player.parent, player.first, values, np.zeros(player.sequences), shares)
    return values


def best_response(form: SequenceForm, player: int, profile: Sequence[Floats]) -> Response:
    """The player's best response to the others' strategies.

    Divide `action_values` by `counterfactual_reach` to get each action's expected payoff.
    """
    direct = gradient(form, player, plans_of(form, profile), form.leaf_weights[player])
    return respond(form.players[player], direct)


def action_values(form: SequenceForm, player: int, profile: Sequence[Floats]) -> Floats:
    """Each sequence's counterfactual value when the player follows the profile afterwards."""
    direct = gradient(form, player, plans_of(form, profile), form.leaf_weights[player])
    return follow(form.players[player], direct, profile[player])


def counterfactual_reach(form: SequenceForm, player: int, profile: Sequence[Floats]) -> Floats:
    """For each sequence, how likely chance and the others are to let the player get to play it."""
    direct = gradient(form, player, plans_of(form, profile), form.tree.leaf_probability)
    return follow(form.players[player], direct, profile[player])


def evaluate(form: SequenceForm, profile: Sequence[Floats]) -> Evaluation:
    """Every player's payoff and best-response payoff."""
    plans = plans_of(form, profile)
    values, best = [], []
    for player, own in enumerate(form.players):
        direct = gradient(form, player, plans, form.leaf_weights[player])
        values.append(float(follow(own, direct, profile[player])[0]))
        best.append(respond(own, direct).value)
    return Evaluation(tuple(values), tuple(best))


def evaluate_constant_sum(form: SequenceForm, profile: Sequence[Floats]) -> tuple[float, ...]:
    """The first player's floor, payoff and ceiling, from that player's payoffs alone."""
    plans, weights = plans_of(form, profile), form.leaf_weights[0]
    direct = gradient(form, 0, plans, weights)
    upper = respond(form.players[0], direct).value
    lower = 0.0 - respond(form.players[1], -gradient(form, 1, plans, weights)).value
    value = float(follow(form.players[0], direct, profile[0])[0])
    return min(lower, value), value, max(upper, value)
