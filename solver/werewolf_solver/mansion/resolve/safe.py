"""Safe subgame solving: the best plan under a prior, among those that secure what the old one did.

The prior is tried alone first. Only if its best plan falls short somewhere may the adversary add
weight there. A best response checks the result, since CFR on shared nodes has no guarantee.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final, NamedTuple

import numpy as np

from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._run import Control
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import ADVERSARY, ZERO_SUM, Judge, Response
from werewolf_solver.mansion.graph.nodes import Strategies, Strategy
from werewolf_solver.mansion.graph.root import Root
from werewolf_solver.mansion.graph.thinning import thinned
from werewolf_solver.mansion.graph.writer import write
from werewolf_solver.mansion.resolve.learning import CLONES, FAINT, RootLearner
from werewolf_solver.mansion.resolve.solution import FirstNode, Solution

SHORTFALL: Final = 1e-4
"""The most by which a new plan may fall short of the old one, anywhere, and count as safe."""
_TOLERANCE: Final = 2e-5
_VISIBLE: Final = 1e-3
_MOST_WORK: Final = 18_000_000
"""Entries times iterations: under a second."""
_MOST_ROUNDS: Final = 16
_MOST_TIDYINGS: Final = 6
_FEW_ENTRIES: Final = 10_000
_RAISE: Final = 4.0
_MOST_STAKE: Final = 64.0


class Resolved(NamedTuple):
    """A plan for the rest of the game. If it is not `safe`, it is the best under the prior."""

    solution: Solution
    moves: list[Facts]
    """The plan's first moves, without the orders that change nothing."""
    margin: float
    """The least by which it secures more than the old plan, in any information set."""
    gain: float
    """How much more than the old plan it wins under the prior."""
    solved: bool
    """Whether no plan at all does visibly better, also with moves that the graph leaves out."""
    write: Callable[[StepTable], None]

    @property
    def safe(self) -> bool:
        """Whether it secures what the old plan did."""
        return self.margin >= -SHORTFALL


class _Trial(NamedTuple):
    judge: Judge
    play: Strategies
    value: float
    shortfall: float
    stake: float
    gap: float = 1.0


def resolve(root: Root, atlas: Atlas, merit: Callable[[Facts], float]) -> Resolved:
    """Solve the guarantee from a root. Among moves that are as good, take those of most `merit`."""
    trials, count = list(_trials(root, atlas)), len(root.infosets)
    safe = [trial for trial in trials if trial.shortfall <= SHORTFALL]
    plain = max((trial for trial in trials if not trial.play.reply[:count].any()), key=_rank)
    best = max(safe, key=_rank, default=plain)
    root.raise_stake(atlas.graph, best.stake / root.stake)
    first = FirstNode(root, best.judge)
    best = _thinned(root, _tidied(root, first, best, merit))
    chances = zip(first.moves, best.play.plan[first.actions].tolist(), strict=True)
    moves = [move for alike, chance in chances if chance for move in alike]
    # Where safety costs nothing, any weight that the adversary adds is arbitrary.
    free = best.play.reply[:count].any() and best.value > plain.value + plain.gap - SHORTFALL
    shown = plain if free else best
    return Resolved(
        FirstNode(root, shown.judge).solution(shown.play),
        moves,
        -best.shortfall,
        best.value - sum(sum(one.worlds.values()) * one.secured for one in root.infosets),
        shown.gap < _VISIBLE and atlas.breadth == EVERY_ACTION,
        partial(write, Strategy(atlas, best.judge.nodes, VILLAGE, best.play.plan)),
    )


def _rank(trial: _Trial) -> float:
    return trial.value - trial.gap - max(0.0, trial.shortfall)


def _trials(root: Root, atlas: Atlas) -> Iterator[_Trial]:
    learner, count = RootLearner(atlas, ZERO_SUM), len(root.infosets)
    weighted = False
    for done in range(_MOST_ROUNDS):
        learner.train_round()
        judge, play = learner.judge, learner.average(FAINT)
        trial, harm = _measured(root, judge, play)
        floor = judge.expected(VILLAGE, play)
        best = judge.respond(VILLAGE, play, floor)
        lower = trial.value + root.stake * (1 - weighted * max(0.0, trial.shortfall))
        gap = max(0.0, best.value - lower)
        yield trial._replace(gap=gap)
        short = trial.shortfall > SHORTFALL / 2
        if (done and learner.work > _MOST_WORK) or (gap < _TOLERANCE and not short):
            return
        late = 3 * learner.work > _MOST_WORK
        if not weighted and short and (trial.shortfall > 10 * gap or late):
            weighted = True
            learner.open_with(learner.unweighted, [(ADVERSARY, 0, count + 1)])
        elif weighted and short and play.reply[count] < FAINT and gap < trial.shortfall:
            if root.stake >= _MOST_STAKE:
                return
            root.raise_stake(atlas.graph, _RAISE)
        gains = [(best, best.value - float(floor[0]))]
        gains += [] if harm is None else [(harm, float(floor[0]) - lower)]
        learner.remember(gains, CLONES)
        learner.forget()


def _measured(root: Root, judge: Judge, play: Strategies) -> tuple[_Trial, Response | None]:
    """What a plan wins against a best response: under the prior, and where it falls most short."""
    if root.table.game.informed:
        harm, told = None, -judge.told(ADVERSARY, play)
        first = root.first_values(judge.atlas.graph, judge.nodes, told)
    else:
        floor = judge.expected(ADVERSARY, play)
        found, harm = judge.respond_by_claim(ADVERSARY, play, floor, Control())
        first = -found[1]
    count = len(root.infosets)
    shortfall = 1 - float(first[:count].min()) / root.stake
    return _Trial(judge, play, float(first[count + 1]), shortfall, root.stake), harm


def _tidied(root: Root, first: FirstNode, trial: _Trial, merit: Callable[[Facts], float]) -> _Trial:
    """The trial with only the first moves of most merit, as far as that costs nothing."""
    judge, play = trial.judge, trial.play
    values = first.action_values(play, judge.expected(VILLAGE, play))
    merits = np.array([round(merit(moves[0]), 9) for moves in first.moves])
    chances, tied = play.plan[first.actions], values > values.max() - _TOLERANCE
    alike = np.array(list(map(len, first.moves)))
    played = chances > 0
    bars = [bar for bar in np.unique(merits[played | tied])[::-1] if bar > merits[played].min()]
    for bar in bars[: _MOST_TIDYINGS - 1] + bars[_MOST_TIDYINGS - 1 :][-1:]:
        kept = chances * (merits >= bar)
        kept = kept if kept.any() else alike * (tied & (merits >= bar))
        plan = play.plan.copy()
        plan[first.actions] = kept / kept.sum()
        other, _ = _measured(root, judge, Strategies(plan, play.reply))
        allowed = max(trial.shortfall, SHORTFALL)
        if other.value > trial.value - _TOLERANCE and other.shortfall <= allowed:
            return other._replace(gap=trial.gap)
    return trial


def _thinned(root: Root, trial: _Trial) -> _Trial:
    """The trial without the later moves that it can do without, so that its table is short."""
    judge, play = trial.judge, trial.play
    if not root.table.game.informed or judge.entries < _FEW_ENTRIES:
        return trial
    least = -float(judge.told(ADVERSARY, play)[0]) - _TOLERANCE
    if (found := thinned(judge, play.plan, least, None)) is None:
        return trial
    other, _ = _measured(root, judge, Strategies(found[0], play.reply))
    short = other.shortfall > max(trial.shortfall, SHORTFALL)
    return trial if short else other._replace(gap=trial.gap)
