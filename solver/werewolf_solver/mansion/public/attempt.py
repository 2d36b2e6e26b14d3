"""The work on one claim profile, round by round, and the best bounds that it has proven."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from werewolf_solver._run import Control
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.public.graph import Atlas, build
from werewolf_solver.mansion.public.learner import Learner
from werewolf_solver.mansion.public.opening import Opening
from werewolf_solver.mansion.public.plan_table import first_execution, write_plan
from werewolf_solver.mansion.public.reply_table import write_reply
from werewolf_solver.mansion.public.thinning import thinned
from werewolf_solver.mansion.public.wording import Strategy

MOST_ENTRIES = 25_000_000
"""Of one profile's nodes. Training takes about 60 bytes for each."""
_SMALL_ENTRIES = 50_000
_ITERATIONS, _MORE_ITERATIONS = 24, 3
_FEWEST_CLONES, _ENTRIES_PER_CLONE = 2000, 400
_FAINT = 1e-3
"""Moves this much less likely than the likeliest are noise, and would only slow the search."""


class Aim(NamedTuple):
    """What a round is for."""

    target: float
    """Beyond this lower bound there is nothing to prove."""
    needed: float
    """The target may yet fall this far. Shared targets that cannot reach even that are given up."""
    tolerance: float


class Attempt:
    """Bounds for one profile. It first tries shared targets, which give no upper bound."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self.lower, self.upper = 0.0, 1.0
        self.plan: Strategy | None = None
        self.reply: Strategy | None = None
        self.rounds = self.iterations = self.work = 0
        self.stuck = False
        self._learning: tuple[Atlas, Learner] | None = None
        self._may_widen = True

    @property
    def entries(self) -> int:
        """The size of one iteration."""
        return 0 if self._learning is None else self._learning[1].entries

    @property
    def gives_upper_bounds(self) -> bool:
        """Whether it is training on the whole graph."""
        return self._learning is not None and not self._learning[0].rules.shared_targets

    def bounds(self) -> ProfileBounds:
        """The best bounds so far, with the strategies that prove them."""
        plan = None if self.plan is None else partial(write_plan, self.plan)
        reply = None if self.reply is None else partial(write_reply, self.reply)
        opening = None if self.plan is None else first_execution(self.plan)
        found = self.lower, self.upper, plan, reply, opening, self.iterations
        return ProfileBounds(self.opening.profile, *found)

    def release(self) -> None:
        """Free what only further training needs."""
        self._learning = None

    def advance(self, aim: Aim, control: Control) -> None:
        """Train for one round, measure the bounds, and add memory for the next."""
        if self._learning is None:
            self._start(control)
        if self._learning is None:
            self.stuck = True
            return
        atlas, learner = self._learning
        iterations = _ITERATIONS + _MORE_ITERATIONS * self.rounds
        learner.train(iterations, control)
        self.rounds += 1
        self.iterations += iterations
        self.work += iterations * learner.entries

        plan, reply = learner.average(min(_FAINT, 10 * aim.tolerance))
        secured = learner.secured(plan)
        if secured[0] > self.lower or self.plan is None:
            self.lower, self.plan = float(secured[0]), Strategy(atlas, learner.nodes, plan)
        if self.lower >= aim.target:
            return
        upper, searched = learner.respond(reply, secured)
        restricted = atlas.rules.shared_targets
        if not restricted and (upper < self.upper or self.reply is None):
            self.upper, self.reply = min(1.0, upper), Strategy(atlas, learner.nodes, reply)
        gap = upper - secured[0]
        if restricted and self._may_widen and (upper < aim.needed or gap < aim.tolerance):
            self._may_widen = False
            if self._learn_on(build(self.opening, False, MOST_ENTRIES, control)):
                return
        if learner.entries < MOST_ENTRIES:
            most = max(_FEWEST_CLONES, learner.entries // _ENTRIES_PER_CLONE, learner.clones // 4)
            if clones := learner.worth_cloning(searched, plan, gap, most, control):
                learner.clone(clones)

    def _start(self, control: Control) -> None:
        """Begin with shared targets, unless the whole graph is small anyway."""
        atlas = build(self.opening, self.opening.has_rival_orders, MOST_ENTRIES, control)
        if atlas and atlas.rules.shared_targets and len(atlas.graph.entry_slot) < _SMALL_ENTRIES:
            atlas = build(self.opening, False, 10 * _SMALL_ENTRIES, control) or atlas
        self._learn_on(atlas)

    def _learn_on(self, atlas: Atlas | None) -> bool:
        if atlas is not None:
            self._learning = atlas, Learner(atlas.graph)
        return atlas is not None

    def thin(self, least: float) -> None:
        """Trade what the plan secures above `least` for a shorter table."""
        plan = self.plan
        if plan and (found := thinned(plan.atlas.graph, plan.nodes, plan.chances, least)):
            self.plan, self.lower = replace(plan, chances=found[0]), found[1]
