"""The open guarantee in fractions, starting from strategies that were trained in floats.

Training shows which moves matter. Two linear programs on those moves then give a reply and a plan
whose bounds are exact, each against an opponent who is free to do anything. If the bounds do not
meet, both programs are given more moves.
"""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.budget import Budget
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.graph.columns import Flags
from werewolf_solver.mansion.graph.learner import ADVERSARY, ZERO_SUM, Judge
from werewolf_solver.mansion.graph.nodes import Strategies, Strategy, positions
from werewolf_solver.mansion.graph.writer import write
from werewolf_solver.mansion.open_talk.attempt import Attempt, plan_bounds
from werewolf_solver.mansion.open_talk.proof_graph import Reader
from werewolf_solver.mansion.open_talk.proof_plan import Secured, Trunk, on_grid
from werewolf_solver.mansion.open_talk.proof_reply import best_reply
from werewolf_solver.mansion.rational import GRID, with_upper

_SECONDS = 300.0
_LEAST_CHANCES = (0.1, 1e-3, 0.0)
"""Try by try, how likely the trained reply must make a move, somewhere, for it to be allowed."""
_COARSE_GRID = 5040
"""For a plan that is to be mended: any flaw is then large enough for floats to see."""
_ROUNDING = 1e-9
_SURE = 1 - 1e-6


def prove(attempts: list[Attempt], control: Control) -> list[ProfileBounds]:
    """Each profile's bounds. Those that could not be proven in fractions are left as floats."""
    proof = _Proof(attempts)
    with suppress(TimeoutError, OverflowError):
        proof.round_plans(control)
        proof.close(Budget(control, _SECONDS))
    return proof.bounds()


class _Proof:
    """The best bounds in fractions so far."""

    def __init__(self, attempts: list[Attempt]) -> None:
        self._found = {attempt: attempt.bounds() for attempt in attempts}
        self._trained_upper = min(attempt.upper for attempt in attempts)
        self._upper = Fraction(1)
        self._reply: tuple[Attempt, Strategy] | None = None

    @property
    def _is_tight(self) -> bool:
        """Whether the proven upper bound is as good as the trained one, as the value must be."""
        return self._upper <= self._trained_upper + _ROUNDING

    def bounds(self) -> list[ProfileBounds]:
        """In the order of the attempts."""
        profiles = list(self._found.values())
        if self._reply is None or not self._is_tight:
            return profiles
        attempt, reply = self._reply
        return with_upper(profiles, self._found[attempt], self._upper, partial(write, reply))

    def round_plans(self, control: Control) -> None:
        """For all profiles but the worst, this is usually enough."""
        for attempt in self._found:
            if attempt.plan is not None:
                control.report(f"Rounding the plan against {', '.join(attempt.profile)}")
                self._take_plan(attempt, on_grid(attempt.plan, GRID), control)

    def close(self, control: Control) -> None:
        """Raise every lower bound to the upper one. One profile out of reach ends the search."""
        for attempt in sorted(self._found, key=lambda attempt: attempt.upper):
            if self._found[attempt].lower < self._upper and not self._settle(attempt, control):
                return

    def _settle(self, attempt: Attempt, control: Control) -> bool:
        """Show that a profile is no worse than the upper bound, which it may lower on the way."""
        if attempt.plan is None:
            return False
        plan = on_grid(attempt.plan, _COARSE_GRID)
        trunk = Trunk(Secured(plan, Reader(plan.atlas.graph), control), control)
        for least in _LEAST_CHANCES:
            if attempt.reply is not None:
                control.report("Solving for the adversary's reply in fractions")
                allowed = _likeliest(attempt.reply) >= least
                sure = _sure_worlds(attempt.plan, attempt.reply)
                found = best_reply(attempt.reply.atlas, allowed, sure, control)
                if found is not None and found[0] < self._upper:
                    self._upper, self._reply = found[0], (attempt, found[1])
            if self._is_tight and self._found[attempt].lower < self._upper:
                mended = trunk.mend(self._upper, every_action=least < _LEAST_CHANCES[0])
                if mended is not None:
                    self._take_plan(attempt, mended, control)
            if self._found[attempt].lower >= self._upper:
                return True
        return False

    def _take_plan(self, attempt: Attempt, plan: Strategy, control: Control) -> None:
        found = plan_bounds(attempt.profile, plan)
        self._found[attempt] = replace(
            self._found[attempt],
            lower=Secured(plan, Reader(plan.atlas.graph), control).bound,
            plan=found.plan,
            opening=found.opening,
        )


def _likeliest(reply: Strategy) -> Floats:
    """The greatest chance that any node gives to each move of the graph."""
    graph = reply.atlas.graph
    chances = np.zeros(graph.infoset_moves[-1])
    moves = positions(graph.infoset_moves[graph.state_infosets], reply.nodes.state)
    np.maximum.at(chances, moves, reply.chances)
    return chances


def _sure_worlds(plan: Strategy, reply: Strategy) -> Flags:
    """The worlds of the reply's graph that one plan wins whatever the adversary does."""
    graph, nodes = reply.atlas.graph, plan.nodes
    sure = np.zeros(graph.state_worlds[-1], np.bool_)
    if plan.atlas is reply.atlas:
        play = Strategies(plan.chances, np.zeros(0))
        secured = -Judge(plan.atlas, nodes, ZERO_SUM).told(ADVERSARY, play)
        shared = np.flatnonzero(nodes.shared).astype(np.uint32)
        won = secured[positions(nodes.worlds, shared)] > _SURE
        sure[positions(graph.state_worlds, nodes.state[shared])] = won
    return sure
