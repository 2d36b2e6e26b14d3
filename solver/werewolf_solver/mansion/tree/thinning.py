"""Drop a strategy's rare moves, which would fill its table with rows that change nothing."""

from collections.abc import Iterator

import numpy as np

from werewolf_solver.engine.form import Floats, SequenceForm, Treeplex
from werewolf_solver.engine.response import gradient, plan_of, respond

_RARE = (2.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-7, 1e-9, 1e-12, 0.0)
_MOST_MOVES = 50_000


def thinned(player: Treeplex, strategy: Floats, hurry: bool) -> Iterator[Floats]:
    """Versions of the strategy, from a pure one to itself. The caller measures what each costs.

    In a `hurry` they end once they grow slow to write out, as a strategy far from solved is.
    """
    plan = plan_of(player, strategy)
    likeliest = np.lexsort((-strategy[1:], player.owner))[player.first[:-1] - 1] + 1
    plan[likeliest] = np.inf
    room = 0
    for rare in _RARE:
        version = player.normalised(np.where(plan >= rare, strategy, 0.0))
        moves = int(np.count_nonzero(plan_of(player, version)))
        room = room or _MOST_MOVES + 4 * moves
        if hurry and moves > room:
            return
        yield version


def thinnest(
    form: SequenceForm, side: int, strategy: Floats, goal: float, hurry: bool
) -> tuple[float, Floats]:
    """The thinnest version whose bound on the guarantee is as good as `goal`, with that bound."""
    sign, last = 1 if side else -1, np.zeros(0)
    for version in thinned(form.players[side], strategy, hurry):
        if np.array_equal(version, last):
            continue
        last = version
        plans = [plan_of(form.players[side], version)] * 2
        direct = gradient(form, 1 - side, plans, form.leaf_weights[0])
        bound = sign * respond(form.players[1 - side], sign * direct).value
        if sign * bound <= sign * goal:
            break
    return bound, version
