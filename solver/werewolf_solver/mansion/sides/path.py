"""Solving the profiles that a trial's claims give, and the liars' mixes of those claims."""

import math
from collections.abc import Iterable
from itertools import product

import numpy as np

from werewolf_solver.mansion.sides.effort import Rounds
from werewolf_solver.mansion.sides.layout import Floats
from werewolf_solver.mansion.sides.rules import VILLAGE
from werewolf_solver.mansion.sides.trial import CLAIM_TREMBLE, FORGETFUL_ITERATIONS, LIARS, Trial

_INERTIA = 0.1


class _ClaimLearner:
    """Predictive regret matching over one side's choices of claims."""

    def __init__(self, mix: Floats) -> None:
        self.allowed = (mix > 0).astype(float)
        self.has_choice = bool(self.allowed.sum() > 1)
        self.play = mix
        self._average, self._regrets = np.zeros_like(mix), _INERTIA * mix

    def learn(self, worths: Floats, share: float) -> None:
        gains = (worths - worths @ self.play) * self.allowed
        self._average += share * self.play
        self._regrets = np.maximum(self._regrets + gains, 0.0)
        weights = np.maximum(self._regrets + gains, 0.0)
        if weights.sum() > 0:
            self.play = weights / weights.sum()

    def conclude(self, least: float) -> Floats:
        """The average mix without its rare choices. A new average begins."""
        weights = self._average if self._average.any() else self.play
        self._average = np.zeros_like(weights)
        weights = np.where(weights < least * weights.max(), 0.0, weights)
        return weights / float(weights.sum())


class Path:
    """The learning on a trial's path. It begins at once, from uniform or from random play.

    Where the Village cannot win, it would rather that its `favourite` did.
    """

    def __init__(self, trial: Trial, scrambled: bool, favourite: int) -> None:
        self._trial, effort = trial, trial.effort
        self._learners = [_ClaimLearner(mix) for mix in trial.mixes]
        self._rounds = Rounds(effort)
        for game in trial.games:
            game.leanings[VILLAGE, favourite] = min(effort.tolerance, 1.0) / 4
            if scrambled:
                game.scramble(effort.random)
        self._train(effort.shares(FORGETFUL_ITERATIONS, trial.games))
        for game in trial.games:
            game.freeze(effort.tolerance)

    def settle(self, rounds: float = math.inf) -> float:
        """Add histories and learn. Returns what a side could still gain within the path."""
        trial = self._trial
        while True:
            gaps = [self._gaps(side, gains) for side, gains in enumerate(trial.standing().gains)]
            gap = max(float(by_choice.max()) for by_choice in gaps)
            if rounds <= 0 or not self._rounds.go_on(gap):
                for game in trial.games:
                    game.rest()
                return gap
            for game, side in product(trial.games, range(3)):
                self._rounds.remember(game, side, trial.weights(side), gaps[side])
            self._train(self._rounds.shares(trial.games))
            rounds -= 1

    def _gaps(self, side: int, gains: Floats) -> Floats:
        """By choice, the part of a side's gain that better play on the path should remove."""
        now, best = np.sum([self._trial.worth(branch, side) for branch in self._trial.path], axis=0)
        return np.where(self._learners[side].allowed > 0, gains, np.minimum(gains, best - now))

    def _train(self, shares: Iterable[float]) -> None:
        trial, learners = self._trial, self._learners
        for share in shares:
            for side, learner in enumerate(learners):
                werewolves, fox = (
                    learners[liar].allowed if liar == side else learners[liar].play
                    for liar in LIARS
                )
                beliefs = np.outer(werewolves + CLAIM_TREMBLE, fox + CLAIM_TREMBLE)
                for game in trial.games:
                    if learner.has_choice or side in game.movers:
                        game.step(side, beliefs, learner.play + CLAIM_TREMBLE, share)
                if learner.has_choice:
                    worths = [game.learnt_worth(side, beliefs) for game in trial.games]
                    learner.learn(np.sum(worths, axis=0), share)
        for game in trial.games:
            game.conclude()
        least = min(trial.effort.tolerance, 1.0)
        trial.mixes = [learner.conclude(least) for learner in learners]
        mixed = any(learner.has_choice for learner in learners)
        for branch in trial.branches.values() if mixed else trial.path:
            branch.worths.clear()
