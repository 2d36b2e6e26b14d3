"""The plans under one claim profile, round by round, and the best one that has been measured."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import Final, NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.bounds import Profile, ProfileBounds
from werewolf_solver.mansion.graph import training
from werewolf_solver.mansion.graph.actions import ONE_GUARD
from werewolf_solver.mansion.graph.graph import build
from werewolf_solver.mansion.graph.learner import ZERO_SUM, Learner
from werewolf_solver.mansion.graph.nodes import Strategies, Strategy
from werewolf_solver.mansion.graph.opening import Opening
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.root import summed
from werewolf_solver.mansion.graph.stage import Outcome, TooWideError
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.open_talk.attempt import plan_bounds
from werewolf_solver.mansion.private.menu import Menu
from werewolf_solver.mansion.private.recall import Recall
from werewolf_solver.mansion.private.response import by_default, least_loss
from werewolf_solver.mansion.private.seated import Seated, claims, seated
from werewolf_solver.mansion.private.view_graph import plan_of, viewed
from werewolf_solver.mansion.private.views import DIGEST, Views

MOST_ENTRIES: Final = 7_000_000
"""Of a graph in training, which takes about 150 bytes for each."""
CLEAR_GAIN: Final = 5e-4
_ITERATIONS: Final = 32
_FAINT: Final = 0.03
"""Actions this much less likely than the likeliest are dropped from a plan."""
_FAINTEST: Final = 1e-3
"""And these from the menu."""
_EXPLORING: Final = 0.1
"""States and histories are ranked as if the liars made a random move this often."""
_LEAST_REACH: Final = 1e-8
_FIRST_BUDGET, _LEAST_BUDGET, _TRIAL_ENTRIES = 6e5, 1e4, 4_500_000
"""The menu's budget for new actions is adjusted so that they are tried on about so many entries."""
_SLOW_GAIN: Final = 0.01
"""A plan gets memory only in a round in which new actions gained less. It lasts for that round."""
_CLONES: Final = 1000
_PATIENCE: Final = 2
"""An attempt ends after so many rounds in a row without a clear gain."""
_THREADS: Final = 2
_BUILDING: Final = 50
"""Making a graph costs about as much as so many iterations on it."""

Round = Callable[[Control], None]


class _Memory(NamedTuple):
    """The least chance of a history that the stand-in remembers, and the entries for them all."""

    least: float
    room: int


_SHORT, _LONG = _Memory(1e-4, 1_000_000), _Memory(3e-7, 2_000_000)
"""While new actions are tried, and on the narrowed menu."""


class _Trial(NamedTuple):
    """A menu's graph in training, and the digest of each of the stand-in's moves."""

    graph: Seated
    learner: Learner
    histories: Ints


def opening_of(table: Tabulation, profile: Profile) -> Opening:
    """The first stage when one side alone brings these claims about."""
    game = table.game

    def select(found: list[Outcome]) -> list[Outcome]:
        return [
            outcome
            for outcome in found
            if game.profile(sum((turn.move for turn in outcome.turns), ())) == profile
            and sum(not turn.by_default for turn in outcome.turns) <= 1
        ]

    if table.sides == 1:
        return Opening(table, profile=profile)
    return Opening(table, lambda _, move: set(game.profile(move)) <= set(profile), select)


def give_memory(learner: Learner, play: Strategies, clones: int = _CLONES) -> tuple[float, float]:
    """Add clones where the Village's best response gains. Returns the plan's value and its own."""
    floor = learner.judge.expected(VILLAGE, play)
    best, value = learner.judge.respond(VILLAGE, play, floor), float(floor[0])
    if learner.entries < MOST_ENTRIES:
        learner.remember([(best, best.value - value)], clones)
    return value, best.value


class Attempt:
    """One profile. A plan's `lower` is the least of each side's loss, plus its entry in `rates`.

    With one adversary and no rates, that is what the plan secures.
    """

    def __init__(self, table: Tabulation, profile: Profile) -> None:
        self.table, self.profile = table, profile
        self.rates: Mapping[int, float] = {}
        self.plan: Strategy | None = None
        self.lower = 0.0
        self.losses: dict[int, float] = {}
        """Of the plan, for each side that can bring the claims about."""
        self.iterations = self.work = 0
        """`work` counts entries times iterations."""
        self._menu = Menu(table, min(1, *table.actions.breadths(profile)))
        self._budget = _FIRST_BUDGET
        self._forgetful = 0.0
        """The most that a plan without memory has secured."""
        self._histories, self._chances = np.zeros(0, np.int64), np.zeros(0)
        """The digests of the stand-in's moves that are likely, and the chance of each."""
        self._rounds = self._idle = 0

    @property
    def stuck(self) -> bool:
        """Whether more rounds are unlikely to help."""
        return self._idle >= _PATIENCE

    @cached_property
    def opening(self) -> Opening:
        """The first stage."""
        return opening_of(self.table, self.profile)

    def bounds(self) -> ProfileBounds:
        """What is proven so far."""
        found = plan_bounds(self.profile, self.plan) if self.plan else ProfileBounds(self.profile)
        return replace(found, lower=self.lower, iterations=self.iterations)

    def score(self, plan: Strategy, losses: dict[int, float]) -> float:
        """What would be `lower` for a plan with these losses."""
        return min(loss + self.rates.get(side, 0.0) for side, loss in losses.items())

    def advance(self, control: Control) -> None:
        """Work for one round. The first gives a plan, and each of the others tries new actions."""
        before, menu = self.lower, self._menu
        try:
            if self._rounds:
                self._menu = replace(menu.widened(self._budget), breadth=1)
            trial = self._trial(_SHORT, control)
            self._train(trial, _ITERATIONS, control)
            self._narrow(trial)
            if self._rounds:
                self._budget *= min(2.0, _TRIAL_ENTRIES / trial.learner.entries)
                menu = self._menu
                del trial
                self._refine(self._trial(_LONG, control), control)
        except (TooWideError, TimeoutError):
            self._menu = menu if self._rounds else Menu(self.table, ONE_GUARD)
            self._budget /= 3
            self._idle += not self._rounds or self._budget < _LEAST_BUDGET
        else:
            self._rounds += 1
            self._idle = 0 if self.lower > before + CLEAR_GAIN else self._idle + 1

    def _trial(self, memory: _Memory, control: Control) -> _Trial:
        """The menu's graph, against a stand-in that remembers so much."""
        atlas = build(self.opening, self._menu, MOST_ENTRIES // 3, control)
        if atlas is None:
            raise TooWideError
        graph, likely = seated(atlas, control), self._histories[self._chances >= memory.least]
        views = Views(Recall(np.sort(likely), memory.room))
        learner = Learner(viewed(graph, views, MOST_ENTRIES, control).atlas, ZERO_SUM)
        self.work += _BUILDING * learner.entries
        return _Trial(graph, learner, views.moves.listed[:, DIGEST].copy())

    def _train(self, trial: _Trial, iterations: int, control: Control) -> float:
        """Train, and keep the plan if it is the best so far. Returns its `score`."""
        graph, learner, _ = trial
        self.work += iterations * learner.train(iterations, control)
        self.iterations += iterations
        plan = plan_of(graph, learner.nodes, learner.average(_FAINT).plan)
        sides = [side for side in range(1, self.table.sides + 1) if claims(self.opening, side)]
        losses = {side: least_loss(graph, plan, side, control) for side in sides}
        lower = self.score(plan, losses)
        if self.plan is None or lower > self.lower:
            self.plan, self.lower, self.losses = plan, lower, losses
        return lower

    def _refine(self, trial: _Trial, control: Control) -> None:
        """Train for longer. Once new actions gain little, give the plan memory while that pays."""
        learner, best = trial.learner, -inf
        lower = self._train(trial, 2 * _ITERATIONS, control)
        gain, self._forgetful = lower - self._forgetful, max(lower, self._forgetful)
        for cloning in range(self._rounds if gain < _SLOW_GAIN else 0):
            if lower < best or learner.entries > MOST_ENTRIES // 2:
                break
            give_memory(learner, learner.average(_FAINT), _CLONES * (2 + cloning))
            best, lower = lower + CLEAR_GAIN, self._train(trial, 2 * _ITERATIONS, control)
        self._narrow(trial)

    def _narrow(self, trial: _Trial) -> None:
        """Keep the actions and the histories that the trial has shown to matter."""
        graph, learner, histories = trial
        play = learner.average(_FAINTEST)
        reach, chances = _reach(learner, play)
        self._note(histories, chances[len(chances) - len(histories) :])
        self._menu = self._menu.narrowed(graph, plan_of(graph, learner.nodes, play.plan), reach)

    def _note(self, histories: Ints, chances: Floats) -> None:
        """Keep the chances of the likely histories, and the old ones of those not followed."""
        old, new = ~np.isin(self._histories, histories), chances >= _LONG.least
        self._histories = np.concatenate([self._histories[old], histories[new]])
        self._chances = np.concatenate([self._chances[old], chances[new]])


def promising(behind: list[Attempt]) -> list[Round]:
    """The next rounds of some attempts that are sorted from the worst.

    Once that can gain no more, the others need only have a plan.
    """
    return [one.advance for one in behind if not (one.stuck or (behind[0].stuck and one.plan))]


def work_on(due: Callable[[], Sequence[Round]], control: Control) -> None:
    """Run the first rounds that are `due`, until there are none or the run is stopped.

    The threads keep in step, so the result does not depend on their speed.
    """
    with ThreadPoolExecutor(_THREADS) as threads:
        while not control.stopped and (rounds := due()[:_THREADS]):
            list(threads.map(lambda advance: advance(control), rounds))


def _reach(learner: Learner, play: Strategies) -> tuple[Floats, Floats]:
    """The chance of each node, and of each of the stand-in's moves."""
    lists, sums = training.flatten(learner.atlas.graph, learner.nodes)
    reply = (1 - _EXPLORING) * play.reply + _EXPLORING * by_default(learner.atlas, learner.nodes)
    training.begin(lists, sums, Strategies(play.plan, reply))
    nodes = np.repeat(np.arange(len(learner.nodes.state)), np.diff(learner.nodes.worlds))
    reach = summed(nodes, sums.reach, len(learner.nodes.state))
    going_on = np.bincount(
        lists.entries[:, 1], sums.weights[lists.entries[:, 2]], len(lists.joints)
    )
    flows = sums.reach[lists.joints[:, 0]] * sums.chances * going_on
    return reach * (reach >= _LEAST_REACH), summed(lists.joints[:, 1], flows, len(reply))
