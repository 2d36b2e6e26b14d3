"""Solve a match score by score, in floating point.

A score and its mirror are one game, solved once from the trailer's side, whose small chances keep
their precision. Stakes are scaled so that winning the round alone is worth 1 more than losing it.
"""

import math
from dataclasses import dataclass, field
from typing import Literal

import networkx as nx
import numpy as np

from werewolf_models.config import DuelConfig
from werewolf_models.duel import Outcome, Score, open_scores, score_after
from werewolf_solver._run import Control
from werewolf_solver.duel.advice import default_play, others_stakes, sound_advice
from werewolf_solver.duel.form import Opponent, play_of, round_form, staked, strategy_of
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.form import Floats, SequenceForm
from werewolf_solver.formats.duel_histories import OUTCOMES, Histories
from werewolf_solver.formats.duel_table import DuelTable
from werewolf_solver.verify.duel_match import counted, stakes_at, widest_gap

LEVEL = np.array([1.0, 0.0, 0.5, 0.5])
_WIN, _LOSS = OUTCOMES.index(Outcome.FIRST), OUTCOMES.index(Outcome.SECOND)
_ROUGH = 1e-2  # A first pass gives every score a fair strategy, in case time runs out.
_FINEST = 1e-14
_MOST_STEPS = 40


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


def is_level(config: DuelConfig, score: Score) -> bool:
    """Whether two Villagers have nothing at stake. All such rounds are the same game."""
    return score[0] == score[1] or config.two_villagers == "replay" or config.villager_cards == 1


def best_replies(form: SequenceForm, table: DuelTable) -> dict[Score, float]:
    """A perfect opponent's chance of winning the match against the table, from each score."""
    config = table.histories.config
    best = dict.fromkeys(open_scores(config), 0.0)
    for trailing in solving_order(config):
        for score in {trailing, trailing[::-1]}:
            stakes = stakes_at(config, score, best)
            opponent = Opponent(form, table.play[score[::-1]], counted(config, score))
            best[score] = opponent.best(stakes, (stakes[_WIN] + stakes[_LOSS]) / 2)
    return best


@dataclass
class _Round:
    """The best strategies so far for one score, and what they are worth in scaled stakes."""

    plays: list[Floats]
    value: float
    gap: float = math.inf


@dataclass
class MatchSolver:
    """Solves every score, and keeps count of the work."""

    histories: Histories
    method: Literal["cfr", "lp"]
    control: Control
    iterations: int = 0
    solve_seconds: float = 0.0
    _rounds: dict[Score | None, _Round] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.form = round_form(self.histories)

    def solve(self, tolerance: float) -> tuple[DuelTable, dict[Score, float]]:
        """The table, and a perfect opponent's chances against it."""
        # Errors add up over the rounds of a match, in proportion to what each has at stake.
        target = max(_FINEST, tolerance / math.sqrt(self.histories.config.victories))
        if target < _ROUGH:
            self._sweep(_ROUGH)
        for _ in range(3):
            table = self._table(self._sweep(target), target)
            best = best_replies(self.form, table)
            settled = all(one.gap <= target for one in self._rounds.values())
            if widest_gap(best) <= tolerance or not settled or target == _FINEST:
                break
            target = max(_FINEST, target / 4)
        return table, best

    def _key(self, score: Score) -> Score | None:
        return None if is_level(self.histories.config, score) else score

    def _sweep(self, target: float) -> dict[Score, Floats]:
        """Bring each score within the target, and return its scaled stakes."""
        config = self.histories.config
        values = dict.fromkeys(open_scores(config), 0.0)
        scaled = {}
        for score in solving_order(config):
            stakes = stakes_at(config, score, values)
            loss, spread = stakes[_LOSS], stakes[_WIN] - stakes[_LOSS]
            key = self._key(score)
            stakes = LEVEL if key is None or spread <= 0 else (stakes - loss) / spread
            found = self._settle(score, stakes, target)
            value = 0.5 if score[0] == score[1] else loss + spread * found.value
            values[score[::-1]], values[score] = 1 - value, value
            scaled[score] = np.where(counted(config, score), stakes, found.value)
        return scaled

    def _settle(self, score: Score, stakes: Floats, target: float) -> _Round:
        """Find the fixed point of one score: the stake of a repeated round is the score's value.

        Each step solves the round from the last strategies, and takes what the new ones get
        against each other as the next stake. That is Newton's method.
        """
        key, counts = self._key(score), counted(self.histories.config, score)
        found = self._rounds.get(key)
        if found is None:
            plays = [default_play(self.histories, own) for own in (stakes, others_stakes(stakes))]
            near = [one.plays for other, one in self._rounds.items() if other and key]
            # The level rule would leave the method nothing to find at a level score.
            found = self._measured(score, near[-1] if near else plays, stakes)
            if key is None and not self.control.stopped:
                found.gap = math.inf
        elif key is not None:
            found = self._measured(score, found.plays, stakes)
        share = 2 / (self.histories.config.villager_cards + 1)  # Rounds with a Werewolf all count.
        for _ in range(_MOST_STEPS):
            if found.gap <= target or self.control.stopped:
                break
            self.control.report(f"Score {score[1]}-{score[0]}: gap {min(found.gap, 1):.1e}")
            wanted = target if key is None else max(target, found.gap**2)
            form = staked(self.form, np.where(counts, stakes, found.value) - found.value)
            start = None if math.isinf(found.gap) else tuple(map(strategy_of, found.plays))
            solution = solve_constant_sum(
                form, 0.7 * share * wanted, self.control, method=self.method, start=start
            )
            self.iterations += solution.iterations
            self.solve_seconds += solution.solve_seconds
            new = self._measured(score, list(map(play_of, solution.strategies)), stakes)
            stuck = not solution.converged and not new.gap < found.gap / 2
            if new.gap < found.gap or not stuck:
                found = new
            if stuck:
                break
        self._rounds[key] = found
        return found

    def _measured(self, score: Score, plays: list[Floats], stakes: Floats) -> _Round:
        """Measure two strategies over as many rounds as it takes to leave the score."""
        counts = counted(self.histories.config, score)
        first, second = (Opponent(self.form, play, counts) for play in plays)
        value = 0.5 if self._key(score) is None else second.value(plays[0], stakes)
        gap = second.best(stakes, value) + first.best(others_stakes(stakes), -value)
        return _Round(plays, value, gap)

    def _table(self, scaled: dict[Score, Floats], target: float) -> DuelTable:
        advice: dict[Score | None, list[Floats]] = {}
        play = {}
        for score, stakes in scaled.items():
            key = self._key(score)
            if key not in advice:
                plays = self._trimmed(score, stakes, target)
                tie = min(1e-3, 100 * max(target, self._rounds[key].gap))
                advice[key] = sound_advice(self.histories, plays, stakes, tie)
            play[score[::-1]], play[score] = advice[key][::-1]
        return DuelTable(self.histories, dict(sorted(play.items())))

    def _trimmed(self, score: Score, stakes: Floats, target: float) -> list[Floats]:
        """Drop the traces of chance that a solver leaves on bad cards, if the target allows."""
        found = self._rounds[self._key(score)]
        for trace in (min(1e-2, 1000 * target), min(1e-3, 10 * target)):
            kept = [play * (play > trace) for play in found.plays]
            plays = [play / play.sum(axis=2, keepdims=True) for play in kept]
            if self._measured(score, plays, stakes).gap <= max(target, found.gap):
                return plays
        return found.plays
