"""Best responses in rational arithmetic. Inside, numbers are FLINT's, which are far faster."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from werewolf_solver.engine.form import Floats, Number, SequenceForm, Treeplex

Rational: TypeAlias = Any  # flint.fmpq, which has no type information.
ZERO, ONE = fmpq(0), fmpq(1)
_GRID = 1 << 48


def rational(number: Number) -> Rational:
    """The same number, exactly."""
    return fmpq(*(number.item() if isinstance(number, np.generic) else number).as_integer_ratio())


def fraction(number: Rational) -> Fraction:
    """The same number, in the standard library's type."""
    return Fraction(int(number.p), int(number.q))


def exact_plan(player: Treeplex, strategy: Sequence[Rational]) -> list[Rational]:
    """Multiply a strategy down. Raises ValueError unless it is exactly a strategy."""
    first, plan = player.first.tolist(), [ONE] + [ZERO] * (player.sequences - 1)
    for infoset, parent in enumerate(player.parent.tolist()):
        span = slice(first[infoset], first[infoset + 1])
        mix, reach = strategy[span], plan[parent]
        if sum(mix, ZERO) != ONE or min(mix) < ZERO:
            raise ValueError(f"information set {infoset} has no probability distribution")
        if reach:
            plan[span] = [reach * share for share in mix]
    return plan


def best_value(player: Treeplex, direct: Sequence[Rational]) -> Rational:
    """The most that the player can get when each sequence directly earns `direct`."""
    values, first, parents = list(direct), player.first.tolist(), player.parent.tolist()
    for infoset in reversed(range(player.infosets)):
        values[parents[infoset]] += max(values[first[infoset] : first[infoset + 1]])
    return values[0]


def rounded(player: Treeplex, strategy: Floats, denominator: int) -> list[Rational]:
    """A rational strategy nearby: each information set's likeliest action takes what is left."""
    distinct, index = np.unique(strategy, return_inverse=True)
    near = [rational(Fraction(share).limit_denominator(denominator)) for share in distinct.tolist()]
    shares, first = [near[at] for at in index.tolist()], player.first.tolist()
    for infoset in range(player.infosets):
        span = slice(first[infoset], first[infoset + 1])
        mix = shares[span]
        total = sum(mix, ZERO)
        if total != ONE:
            likeliest = int(np.argmax(strategy[span]))
            mix[likeliest] += ONE - total
            if mix[likeliest] < ZERO:
                mix = [share / total for share in shares[span]]
            shares[span] = mix
    shares[0] = ONE
    return shares


def on_grid(player: Treeplex, strategy: Floats) -> list[Rational]:
    """A strategy in whole multiples of 2^-48. One denominator keeps the sums short."""
    units = np.floor(player.normalised(strategy) * _GRID).astype(np.int64)
    likeliest = np.lexsort((units[1:], player.owner))[player.first[1:] - 2] + 1
    units[likeliest] += _GRID - np.add.reduceat(units, player.first[:-1].astype(np.int64))
    distinct, index = np.unique(units, return_inverse=True)
    shares = [fmpq(unit, _GRID) for unit in distinct.tolist()]
    return [shares[at] for at in index.tolist()]


def exact_strategy(player: Treeplex, plan: Sequence[Rational]) -> list[Rational]:
    """The strategy that has this plan. Where the plan never goes, it picks every action alike."""
    strategy = [ONE]
    for parent, width in zip(player.parent.tolist(), player.widths.tolist(), strict=True):
        reach, at = plan[parent], len(strategy)
        strategy += [x / reach for x in plan[at : at + width]] if reach else [ONE / width] * width
    return strategy


class ExactForm:
    """A sequence form with its tables read as rationals."""

    def __init__(self, form: SequenceForm) -> None:
        self.form = form

    def _weights(self, payee: int, leaves: NDArray[np.intp]) -> list[Rational]:
        """Chance times the payee's payoff at these leaves. Each product is worked out once."""
        tree, payoffs = self.form.tree, self.form.payoffs
        keys = tree.leaf_chance[leaves].astype(np.int64) << 32 | tree.leaf_outcome[leaves]
        pairs, index = np.unique(keys, return_inverse=True)
        products = [
            rational(tree.chances[key >> 32]) * rational(payoffs[key & 0xFFFFFFFF][payee])
            for key in pairs.tolist()
        ]
        return [products[at] for at in index.tolist()]

    def matrix(self, payee: int) -> dict[tuple[int, int], Rational]:
        """What each pair of two players' sequences pays to `payee`, where that is not zero."""
        first, second = self.form.tree.leaf_sequences.tolist()
        weights = self._weights(payee, np.arange(len(first)))
        summed: dict[tuple[int, int], Rational] = {}
        for own, other, weight in zip(first, second, weights, strict=True):
            summed[own, other] = summed.get((own, other), ZERO) + weight
        return {pair: weight for pair, weight in summed.items() if weight}

    def gradient(self, player: int, plans: dict[int, list[Rational]], payee: int) -> list[Rational]:
        """What each of the player's sequences directly pays to `payee`, against `plans`."""
        sequences = self.form.tree.leaf_sequences
        others = [other for other in plans if other != player]
        reached = np.ones(sequences.shape[1], dtype=bool)
        for other in others:
            reached &= np.array([bool(share) for share in plans[other]])[sequences[other]]
        leaves = np.flatnonzero(reached)
        terms = self._weights(payee, leaves)
        for other in others:
            plan, played = plans[other], sequences[other, leaves].tolist()
            terms = [term * plan[at] for term, at in zip(terms, played, strict=True)]
        direct = [ZERO] * self.form.players[player].sequences
        for term, sequence in zip(terms, sequences[player, leaves].tolist(), strict=True):
            direct[sequence] += term
        return direct

    def guarantee(self, player: int, strategy: Sequence[Rational]) -> Rational:
        """The first player's payoff when this strategy meets its worst opponent."""
        plans = {player: exact_plan(self.form.players[player], strategy)}
        direct = self.gradient(1 - player, plans, payee=0)
        if player == 1:
            return best_value(self.form.players[0], direct)
        return -best_value(self.form.players[1], [-value for value in direct])


def exact_evaluate(
    form: SequenceForm, profile: Sequence[Sequence[Number]]
) -> tuple[tuple[Fraction, ...], tuple[Fraction, ...]]:
    """Every player's payoff, and every player's best-response payoff."""
    exact = ExactForm(form)
    plans = {
        player: exact_plan(own, [rational(share) for share in profile[player]])
        for player, own in enumerate(form.players)
    }
    values, best = [], []
    for player, own in enumerate(form.players):
        direct = exact.gradient(player, plans, payee=player)
        pairs = zip(direct, plans[player], strict=True)
        values.append(fraction(sum((value * share for value, share in pairs), ZERO)))
        best.append(fraction(best_value(own, direct)))
    return tuple(values), tuple(best)
