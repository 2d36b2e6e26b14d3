"""The work on one claim profile, round by round, and the best bounds that it has proven."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from werewolf_models.mansion.facts import KNIGHT, SEER
from werewolf_solver._run import Control
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.public.graph import Atlas, build
from werewolf_solver.mansion.public.learner import Learner
from werewolf_solver.mansion.public.opening import Opening
from werewolf_solver.mansion.public.plan_table import first_execution, write_plan
from werewolf_solver.mansion.public.reply_table import write_reply
from werewolf_solver.mansion.public.rules import ALL_ORDERS, ONE_LOOK, TWO_LOOKS
from werewolf_solver.mansion.public.thinning import thinned
from werewolf_solver.mansion.public.wording import Strategy

MOST_ENTRIES = 25_000_000
"""Of one profile's nodes. Training takes about 60 bytes for each."""
_SMALL_ENTRIES = 50_000
_ITERATIONS, _MORE_ITERATIONS = 24, 3
_FEWEST_CLONES, _ENTRIES_PER_CLONE = 2000, 400
_FAINT = 1e-3
"""Moves this much less likely than the likeliest are noise, and would only slow the search."""
_PATIENCE = 3
"""A breadth is given up if it falls short of so many times what its last two rounds gained."""
_LEAST_GROWTH = 3
"""A broader graph has at least about so many times the entries."""


class Aim(NamedTuple):
    """What a round is for."""

    target: float
    """Beyond this lower bound there is nothing to prove."""
    needed: float
    """The target may yet fall this far. A breadth that cannot reach even that is given up."""
    tolerance: float


class Attempt:
    """Bounds for one profile. It first tries few orders, which give no upper bound."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self.lower, self.upper = 0.0, 1.0
        self.plan: Strategy | None = None
        self.reply: Strategy | None = None
        self.rounds = self.iterations = self.work = 0
        self.stuck = False
        self._learning: tuple[Atlas, Learner] | None = None
        self._broader = _breadths(opening)
        self._secured: list[float] = []
        """By each round's plan on the present graph."""

    @property
    def entries(self) -> int:
        """The size of one iteration."""
        return 0 if self._learning is None else self._learning[1].entries

    @property
    def gives_upper_bounds(self) -> bool:
        """Whether it is training on the whole graph."""
        return self._learning is not None and self._learning[0].rules.breadth == ALL_ORDERS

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
        self._secured.append(float(secured[0]))
        if secured[0] > self.lower or self.plan is None:
            self.lower, self.plan = float(secured[0]), Strategy(atlas, learner.nodes, plan)
        if self.lower >= aim.target:
            return
        upper, searched = learner.respond(reply, secured)
        if self.gives_upper_bounds and (upper < self.upper or self.reply is None):
            self.upper, self.reply = min(1.0, upper), Strategy(atlas, learner.nodes, reply)
        gap = upper - secured[0]
        spent = min(upper, self._prospect()) < aim.needed or gap < aim.tolerance
        if spent and self._broaden(control):
            return
        if learner.entries < MOST_ENTRIES:
            most = max(_FEWEST_CLONES, learner.entries // _ENTRIES_PER_CLONE, learner.clones // 4)
            if clones := learner.worth_cloning(searched, plan, gap, most, control):
                learner.clone(clones)

    def _prospect(self) -> float:
        """A guess at what more rounds on this graph can secure."""
        if len(self._secured) < 3:
            return 1.0
        best = max(self._secured)
        return best + _PATIENCE * (best - max(self._secured[:-2]))

    def _start(self, control: Control) -> None:
        """Begin with few orders, unless the whole graph is small anyway."""
        if self._broaden(control) and self._broader and self.entries < _SMALL_ENTRIES:
            if whole := build(self.opening, ALL_ORDERS, 30 * _SMALL_ENTRIES, control):
                self._learning, self._broader = (whole, Learner(whole.graph)), []

    def _broaden(self, control: Control) -> bool:
        """Start afresh on the next broader graph. False if there is none that fits."""
        atlas, built = None, len(self._learning[0].graph.entry_slot) if self._learning else 0
        if self._broader and _LEAST_GROWTH * built <= MOST_ENTRIES:
            atlas = build(self.opening, self._broader.pop(0), MOST_ENTRIES, control)
        if atlas is None:
            self._broader = []
            return False
        self._learning, self._secured = (atlas, Learner(atlas.graph)), []
        return True

    def thin(self, least: float) -> None:
        """Trade what the plan secures above `least` for a shorter table."""
        plan = self.plan
        if plan and (found := thinned(plan.atlas.graph, plan.nodes, plan.chances, least)):
            self.plan, self.lower = replace(plan, chances=found[0]), found[1]


def _breadths(opening: Opening) -> list[int]:
    """The breadths worth trying. Only false Seers and Knights make the orders many."""
    if SEER in opening.profile:
        return [ONE_LOOK, TWO_LOOKS, ALL_ORDERS]
    return [ONE_LOOK, ALL_ORDERS] if KNIGHT in opening.profile else [ALL_ORDERS]
