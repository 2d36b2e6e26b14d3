"""Follow a barrier path to an equilibrium of any game.

At time `t`, each player maximises (1 - t) times their payoff plus t^2 times a weighted sum of the
logarithms of their plan. At t = 1 the answer has a closed form, and for almost all weights a
smooth path leads from it to a Nash equilibrium at t = 0. The path may turn back in `t`, so it is
followed by arc length, with a tangent predictor and a Newton corrector.

Each sequence has one unknown `u`, which gives both its plan x = (r + u) / 2 and its shortfall
s = (r - u) / 2, with r = sqrt(u^2 + 4 t^2 w). So x s = t^2 w holds by construction. The other
unknowns are the values of the information sets, and `t` comes last.
"""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from werewolf_solver.engine.form import Floats, Profile, SequenceForm, Treeplex
from werewolf_solver.engine.lp import flow_matrix
from werewolf_solver.engine.response import follow, plan_of

_LAST_TIME = 1e-9
_NEWTON_STEPS = 6
_SHORTEST_STEP = 1e-13
_LEAST_COSINE = 0.9  # A sharper turn suggests that the step has jumped to another branch.


class Path:
    """One path. `payoffs` are leaf weights of about unit size; `barrier` has positive weights."""

    def __init__(self, form: SequenceForm, payoffs: Floats, barrier: Profile) -> None:
        self.form, self.payoffs = form, payoffs
        self.edges = np.cumsum([0] + [player.sequences for player in form.players])
        self.leaves = form.tree.leaf_sequences + self.edges[:-1, None]
        self.flow = sparse.block_diag([flow_matrix(player) for player in form.players], "coo")
        self.flow_transposed = self.flow.T
        self.ones = np.concatenate([np.arange(own.infosets + 1) == 0 for own in form.players])
        self.barrier = np.concatenate(barrier)
        self.work = 0  # Matrix entries handled so far.
        starts = map(_centre, form.players, barrier)
        plans, values = (np.concatenate(part) for part in zip(*starts, strict=True))
        self.point: Floats = np.concatenate((plans - self.barrier / plans, values, [1.0]))

    def _split(self, point: Floats) -> tuple[Floats, Floats]:
        """Plans and shortfalls. The smaller of each pair is found without cancellation."""
        unknown, product = point[: self.edges[-1]], point[-1] ** 2 * self.barrier
        large = (np.sqrt(unknown**2 + 4 * product) + np.abs(unknown)) / 2
        small = product / large
        return np.where(unknown > 0, large, small), np.where(unknown > 0, small, large)

    def profile(self) -> Profile:
        """The strategies at the present point."""
        plans = np.split(self._split(self.point)[0], self.edges[1:-1])
        return tuple(map(Treeplex.normalised, self.form.players, plans))

    def _linearised(self, point: Floats, tangent: Floats) -> tuple[Floats, Any]:
        """The residual, and the factored Jacobian with the tangent as its last row."""
        count, size, time = self.edges[-1], len(point), point[-1]
        plan, short = self._split(point)
        slope, drift = plan / (plan + short), 2 * time * self.barrier / (plan + short)
        reach, flow, players = plan[self.leaves], self.flow, range(len(self.leaves))
        direct, by_time = np.zeros(count), -drift
        for player in players:
            paid = self.payoffs[player] * np.delete(reach, player, 0).prod(0)
            direct += np.bincount(self.leaves[player], paid, count)
        each, every = np.arange(count), np.arange(size)
        parts = [
            (each, each, 1 - slope),
            (flow.col, count + flow.row, flow.data),
            (count + flow.row, flow.col, flow.data * slope[flow.col]),
            (np.full(size, size - 1), every, tangent),
        ]
        for player, other in permutations(players, 2):
            rows, columns = self.leaves[player], self.leaves[other]
            rate = (time - 1) * self.payoffs[player] * np.delete(reach, (player, other), 0).prod(0)
            parts.append((rows, columns, rate * slope[columns]))
            by_time += np.bincount(rows, rate * drift[columns], count)
        last_column = np.concatenate((by_time + direct, flow @ drift))
        parts.append((every[:-1], np.full(size - 1, size - 1), last_column))
        rows, columns, entries = (np.concatenate(part) for part in zip(*parts, strict=True))
        factors = splu(sparse.csc_array((entries, (rows, columns)), (size, size)))
        self.work += len(entries) + factors.nnz + factors.nnz**2 // (200 * size) + 10_000
        optimality = self.flow_transposed @ point[count:-1] - (1 - time) * direct - short
        return np.concatenate((optimality, flow @ plan - self.ones, [0.0])), factors

    def _corrected(self, tangent: Floats, length: float) -> tuple[Floats, Floats, int] | None:
        """The next point, its tangent and the Newton steps taken; None if the step is too long."""
        point = self.point + length * tangent
        allowed = max(0.5 * length, 1e-12)
        for steps in range(_NEWTON_STEPS):
            if not 0 < point[-1] <= 1:
                return None
            try:
                residual, factors = self._linearised(point, tangent)
            except RuntimeError:  # SuperLU's word for a singular matrix.
                return None
            change = factors.solve(residual)
            moved = float(np.linalg.norm(change))
            settled = np.abs(residual).max() < 1e-14  # Any further change is rounding noise.
            if not (settled or moved <= allowed):
                return None
            if not settled:
                point, allowed = point - change, 0.5 * moved
            if settled or moved <= 1e-3 * min(point[-1], length):
                onward = factors.solve(_last_axis(len(point)))
                return point, onward / np.linalg.norm(onward), steps
        return None

    def steps(self) -> Iterator[float]:
        """Walk on, yielding the time after each attempted step, until the path ends or is lost."""
        start = self._corrected(-_last_axis(len(self.point)), 0.0)
        tangent, length = (-_last_axis(len(self.point)) if start is None else start[1]), 0.5
        while self.point[-1] > _LAST_TIME and length > _SHORTEST_STEP:
            if tangent[-1] < 0:
                length = min(length, -0.8 * self.point[-1] / tangent[-1])
            found = self._corrected(tangent, length)
            if found is None or not found[1] @ tangent >= _LEAST_COSINE:
                length /= 2
            else:
                self.point, tangent, newton_steps = found
                length *= 2.0 if newton_steps <= 2 else 1.1
            yield float(self.point[-1])


def _last_axis(size: int) -> Floats:
    return np.append(np.zeros(size - 1), 1.0)


def _centre(player: Treeplex, barrier: Floats) -> tuple[Floats, Floats]:
    """The plan that maximises the barrier alone, and its information sets' values."""
    below = follow(player, barrier, np.ones(player.sequences))
    plan = plan_of(player, player.normalised(below))
    values = np.bincount(player.owner, below[1:], player.infosets) / plan[player.parent]
    return plan, np.concatenate((below[:1], values))
