"""Drop a strategy's rare moves, which would fill its table with rows that change nothing."""

from collections.abc import Iterator

import numpy as np

from werewolf_solver.engine.form import Floats, Treeplex
from werewolf_solver.engine.response import plan_of

_RARE = (2.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-7, 1e-9, 1e-12)


def thinned(player: Treeplex, strategy: Floats) -> Iterator[Floats]:
    """Versions of the strategy, from a pure one to itself. The caller measures what each costs."""
    if player.infosets:
        plan = plan_of(player, strategy)
        likeliest = np.lexsort((-strategy[1:], player.owner))[player.first[:-1] - 1] + 1
        plan[likeliest] = np.inf
        for rare in _RARE:
            yield player.normalised(np.where(plan >= rare, strategy, 0.0))
    yield strategy
