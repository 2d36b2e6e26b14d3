"""The work on one claim profile, round by round, and the best bounds that it has proven."""

from functools import partial

from werewolf_solver._run import Control
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.public.graph import Atlas, build
from werewolf_solver.mansion.public.learner import E, Learner
from werewolf_solver.mansion.public.opening import Opening
from werewolf_solver.mansion.public.plan_table import first_execution, write_plan
from werewolf_solver.mansion.public.reply_table import write_reply
from werewolf_solver.mansion.public.wording import Strategy

MOST_ENTRIES = 25_000_000
"""Of one profile's nodes. Training takes about 60 bytes for each."""
_SMALL_ENTRIES = 50_000
_FIRST_ITERATIONS = int(E('I0',20))
_ITERATIONS = int(E('I',50))
_FLOORS = (0.3, 0.1, 1e-2, 1e-3, 1e-4, 1e-5)
"""Moves this much less likely than the likeliest are dropped if the bound allows: short tables."""


class Attempt:
    """Bounds for one profile. It first tries shared targets, which give no upper bound."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self.lower, self.upper = 0.0, 1.0
        self.plan: Strategy | None = None
        self.reply: Strategy | None = None
        self.rounds = self.iterations = self.work = 0
        self.stuck = False
        self._work: tuple[Atlas, Learner] | None = None
        self._shared_targets = opening.has_rival_orders

    @property
    def entries(self) -> int:
        """The size of one iteration."""
        return 0 if self._work is None else self._work[1].entries

    def bounds(self) -> ProfileBounds:
        """The best bounds so far, with the strategies that prove them."""
        plan = None if self.plan is None else partial(write_plan, self.plan)
        reply = None if self.reply is None else partial(write_reply, self.reply)
        opening = None if self.plan is None else first_execution(self.plan)
        found = self.lower, self.upper, plan, reply, opening, self.iterations
        return ProfileBounds(self.opening.profile, *found)

    def release(self) -> None:
        """Free what only further training needs."""
        self._work = None

    def advance(self, target: float, tolerance: float, control: Control) -> None:
        """Train for one round. Beyond a lower bound of `target` there is nothing to prove."""
        fresh = self._work is None
        if fresh:
            self._start(control)
        if self._work is None:
            return
        atlas, learner = self._work
        iterations = _FIRST_ITERATIONS if fresh and learner.entries > _SMALL_ENTRIES else _ITERATIONS + self.rounds * int(E('IG',2))
        learner.train(iterations, control)
        self.rounds += 1
        self.iterations += iterations
        self.work += iterations * learner.entries

        floor = min(1e-3, 10 * tolerance)
        plan, reply = learner.average(floor)
        secured = learner.secured(plan)
        if secured[0] > self.lower or self.plan is None:
            self.lower, self.plan = float(secured[0]), Strategy(atlas, learner.nodes, plan)
        if self.lower >= target:
            self._thin_plan(target)
            return
        upper, searched = learner.respond(reply, secured)
        if not self._shared_targets and (upper < self.upper or self.reply is None):
            self.upper, self.reply = min(1.0, upper), Strategy(atlas, learner.nodes, reply)
        gap = upper - secured[0]
        if E('V',0): print(''.join(c[0] for c in self.opening.profile), self._shared_targets, self.rounds, f'{secured[0]:.6f} {upper:.6f} tgt {target:.6f} ent {learner.entries} clones {(~learner.nodes.shared).sum()} beliefs {(4<<19)-searched.allowance[0]} t {control.elapsed:.1f}',flush=True)
        if self._shared_targets and (upper < target or gap < tolerance):
            self._shared_targets, self._work = False, None
        elif learner.entries < MOST_ENTRIES:
            most = max(int(E('M',1500)), len(learner.nodes.state) // int(E('MD',15)))
            if clones := learner.worth_cloning(searched, plan, gap, most, control):
                learner.clone(clones)

    def _start(self, control: Control) -> None:
        atlas = build(self.opening, self._shared_targets, MOST_ENTRIES, control)
        if atlas and self._shared_targets and len(atlas.graph.entry_slot) < _SMALL_ENTRIES:
            if whole := build(self.opening, False, 10 * _SMALL_ENTRIES, control):
                atlas, self._shared_targets = whole, False
        self.stuck = atlas is None
        self._work = None if atlas is None else (atlas, Learner(atlas.graph))

    def _thin_plan(self, target: float) -> None:
        """Take the plainest form of the latest plan that still reaches the target."""
        assert self._work is not None
        atlas, learner = self._work
        for floor in _FLOORS:
            plan = learner.average(floor).plan
            if (lower := float(learner.secured(plan)[0])) >= target:
                self.lower, self.plan = lower, Strategy(atlas, learner.nodes, plan)
                return
