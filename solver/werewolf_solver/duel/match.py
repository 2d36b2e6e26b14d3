"""Solve a match score by score, in floating point.

A score and its mirror are one game, solved once from the trailer's side, whose small chances keep
their precision. Stakes are scaled so that winning the round alone is worth 1 and losing it 0,
which makes many scores the same game.
"""

import math
from dataclasses import dataclass, field
from typing import Literal

import networkx as nx
import numpy as np

from werewolf_models.config import DuelConfig
from werewolf_models.duel import Outcome, Score, open_scores, score_after
from werewolf_solver._run import Control
from werewolf_solver.duel.advice import default_play, others_stakes, shared_stake, sound_advice
from werewolf_solver.duel.closed_forms import towards_level
from werewolf_solver.duel.figures import LOSS, WIN, best_replies, exploitability
from werewolf_solver.duel.form import Opponent, play_of, round_of, staked, strategy_of
from werewolf_solver.engine.budget import Budget, end_early
from werewolf_solver.engine.clock import working_seconds
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.form import Floats
from werewolf_solver.formats.duel_histories import Histories, counted, stakes_at
from werewolf_solver.formats.duel_table import DuelTable

LEVEL = np.array([1.0, 0.0, 0.5, 0.5])
QUICK_HISTORIES = 1000
EXACT_HISTORIES = 10_000
"""Past this size, no exact equilibrium is sought: the bounds come from the floats, rounded."""
_FRACTION_SECONDS = 3e-4  # About what one history of one score costs in rational arithmetic.
_ROUGH = 1e-2  # A first pass gives every score a fair strategy, in case time runs out.
_FINEST = 1e-14
_MOST_STEPS = 40
_MOST_REFITS = 2
_FEW_SCORES = 30
_FEW_ROWS = 100_000  # Histories times scores: a table of this size is tidied in a moment.
_CLOSING = 3  # Measurements that a stop may still set off. Bounding a score costs half of one.


def time_for_fractions(histories: Histories, control: Control) -> bool:
    """Whether to start on a score in rational arithmetic, which cannot be stopped part way.

    If it would overrun the time limit, the run's time ends now.
    """
    if len(histories) <= EXACT_HISTORIES:
        return True
    if control.remaining < _FRACTION_SECONDS * len(histories):
        end_early(control)
    return not control.stopped


def solving_order(config: DuelConfig) -> list[Score]:
    """The level scores and the trailer's, each after all those that it can lead to."""
    graph = nx.DiGraph()
    graph.add_nodes_from(score for score in open_scores(config) if score[0] <= score[1])
    for score in list(graph):
        for outcome in Outcome:
            after = tuple(sorted(score_after(config, score, outcome)))
            if after != score and after in graph:
                graph.add_edge(after, score)
    return list(nx.lexicographical_topological_sort(graph))


def twin(config: DuelConfig, score: Score) -> Score:
    """The first score in the solving order whose scaled stakes are this one's.

    That is a level score wherever two Villagers have nothing at stake. And once the leader needs
    one more victory, succeeding together is as bad for the trailer as losing, however far behind.
    """
    last = config.victories - 1
    if score[0] == score[1] or config.two_villagers == "replay" or config.villager_cards == 1:
        return last, last
    return (last - 1, last) if score[1] == last else score


@dataclass(frozen=True)
class _Round:
    """Two strategies for one score, measured over as many rounds as it takes to leave it.

    `stakes` are scaled, with `value` as that of a repeated round.
    """

    plays: list[Floats]
    stakes: Floats
    value: float
    gap: float


@dataclass
class MatchSolver:
    """Solves every score, and keeps count of the work."""

    histories: Histories
    method: Literal["cfr", "lp"]
    control: Control
    iterations: int = 0
    solve_seconds: float = 0.0
    _rounds: dict[Score, _Round] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.config = self.histories.config
        self.form = round_of(self.histories).form
        self._quick = len(self.histories) <= QUICK_HISTORIES
        self._order = solving_order(self.config)
        self._brief = (
            len(self._order) <= _FEW_SCORES and len(self._order) * len(self.histories) <= _FEW_ROWS
        )
        self._seconds, self._measuring = self.control.remaining, math.inf
        self._run, self.control = self.control, Budget(self.control, None)

    @property
    def _hurried(self) -> bool:
        """Whether time is up, with too large a table to finish each score off at once."""
        return self.control.stopped and not self._brief

    def _leave_time(self, measuring: float) -> None:
        """Stop soon enough to bound every score, now that one took this long to measure."""
        self._measuring = min(self._measuring, measuring)
        closing = (self.config.victories**2 / 2 + _CLOSING) * self._measuring
        self.control.time_limit = self._seconds - closing

    def solve(self, tolerance: float) -> tuple[DuelTable, dict[Score, float]]:
        """The table, and a perfect opponent's chances against it."""
        # Errors add up over the rounds of a match, in proportion to what each has at stake.
        allowed = 2 * tolerance / math.sqrt(self.config.victories)
        if self.method == "cfr" and allowed < _ROUGH:
            self._sweep(_ROUGH)
        for _ in range(3):
            # A small game is solved further, which leaves room to tidy its table.
            target = max(_FINEST, allowed * (0.2 if self._quick else 0.9))
            self._sweep(target)
            table = self._table(allowed)
            best = best_replies(table)
            settled = all(one.gap <= target for one in self._rounds.values())
            if (
                exploitability(best) <= tolerance
                or not settled
                or target == _FINEST
                or self._hurried
            ):
                break
            allowed *= 0.7 * tolerance / exploitability(best)
        if self.control.stopped and exploitability(best) > tolerance:
            end_early(self._run)
        return table, best

    def _sweep(self, target: float) -> None:
        """Bring each score within the target."""
        values = dict.fromkeys(open_scores(self.config), 0.0)
        for score in self._order:
            stakes = stakes_at(self.config, score, values)
            loss, spread = stakes[LOSS], stakes[WIN] - stakes[LOSS]
            if twin(self.config, score) == score and not (self._hurried and score in self._rounds):
                level = score[0] == score[1] or spread <= 0
                self._settle(score, LEVEL if level else (stakes - loss) / spread, target)
            value = loss + spread * self._rounds[twin(self.config, score)].value
            values[score[::-1]], values[score] = 1 - value, value

    def _settle(self, score: Score, stakes: Floats, target: float) -> None:
        """Find the fixed point of one score: the stake of a repeated round is the score's value.

        Each step solves the round from the last strategies, and takes what the new ones get
        against each other as the next stake. That is Newton's method.
        """
        found = self._start(score, stakes, target)
        counting = 2 / (self.config.villager_cards + 1)  # Rounds with a Werewolf always count.
        for _ in range(_MOST_STEPS):
            if found.gap <= target or self.control.stopped:
                break
            self.control.report(f"Score {score[1]}-{score[0]}: gap {found.gap:.1e}")
            rough = self.method == "cfr" and score[0] != score[1]
            solution = solve_constant_sum(
                staked(self.form, found.stakes),
                counting * (max(target, found.gap**2) if rough else target),
                self.control,
                method=self.method,
                start=tuple(map(strategy_of, found.plays)),
            )
            self.iterations += solution.iterations
            self.solve_seconds += solution.solve_seconds
            new = self._measured(score, list(map(play_of, solution.strategies)), stakes)
            stuck = not solution.converged and not new.gap < found.gap / 2
            found = found if stuck and found.gap <= new.gap else new
            if stuck:
                break
        self._rounds[score] = found

    def _start(self, score: Score, stakes: Floats, target: float) -> _Round:
        """The better of this score's last pass and a refit of the first uneven score's solution."""
        starts = (
            [self._measured(score, self._rounds[score].plays, stakes)]
            if score in self._rounds
            else []
        )
        last = self.config.victories - 1
        model = self._rounds.get((last - 1, last))
        if (
            model is not None
            and shared_stake(model.stakes)
            and score[1] < last
            and not self._hurried
        ):
            found = self._measured(score, model.plays, stakes) if not starts else starts[0]
            for _ in range(_MOST_REFITS):
                share = shared_stake(found.stakes) / shared_stake(model.stakes)
                plays = [towards_level(self.histories, play, share) for play in model.plays]
                found = self._measured(score, plays, stakes)
                if found.gap <= target or self._hurried:
                    break
            starts.append(found)
        if starts:
            return min(starts, key=lambda one: one.gap)
        if score[0] == score[1] and self._quick and not self.control.stopped:
            # Where it is quick, the level round is solved afresh and so confirms the closed form.
            return self._measured(score, list(map(play_of, self.form.uniform())), stakes)
        rule = [default_play(self.histories, own) for own in (stakes, others_stakes(stakes))]
        return self._measured(score, rule, stakes)

    def _measured(self, score: Score, plays: list[Floats], stakes: Floats) -> _Round:
        began, counts = working_seconds(), counted(self.config, score)
        first, second = (Opponent(self.form, play, counts) for play in plays)
        value = 0.5 if score[0] == score[1] else second.value(plays[0], stakes)
        gap = second.best(stakes, value) + first.best(others_stakes(stakes), -value)
        self._leave_time(working_seconds() - began)
        return _Round(plays, np.where(counts, stakes, value), value, gap)

    def _table(self, allowed: float) -> DuelTable:
        advice = {}
        for score, found in self._rounds.items():
            if self._hurried:
                advice[score] = found.plays
                continue
            tie = min(1e-3, 100 * max(allowed, found.gap))
            plays = self._trimmed(score, allowed)
            advice[score] = sound_advice(self.histories, plays, found.stakes, tie)
        play = {}
        for score in self._order:
            play[score[::-1]], play[score] = advice[twin(self.config, score)][::-1]
        return DuelTable(self.histories, dict(sorted(play.items())))

    def _trimmed(self, score: Score, allowed: float) -> list[Floats]:
        """Drop the traces of chance that a solver leaves on bad cards, where that costs little."""
        found = self._rounds[score]
        for trace in (min(1e-2, 1e4 * allowed), min(1e-3, 100 * allowed), min(1e-4, allowed)):
            kept = [play * (play > trace) for play in found.plays]
            plays = [play / play.sum(axis=2, keepdims=True) for play in kept]
            if self._measured(score, plays, found.stakes).gap <= max(allowed, found.gap):
                return plays
        return found.plays
