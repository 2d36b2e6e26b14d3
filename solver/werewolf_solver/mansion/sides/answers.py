"""Answering claims that are not played, well enough that nobody is tempted to make them.

The Village plays for its own win there too. But it may believe what it likes about who strayed,
and where it cannot win it would rather that the stray side lost. Only as a last resort does it
*threaten*: it then plays to beat that side, whatever this costs.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from werewolf_solver.mansion.bits.worlds import KNIGHT, SEER
from werewolf_solver.mansion.sides.effort import Rounds
from werewolf_solver.mansion.sides.graph import GraphTooLargeError
from werewolf_solver.mansion.sides.layout import Floats
from werewolf_solver.mansion.sides.rules import DEAF, FOX, FREE, SHARED, VILLAGE, WEREWOLVES
from werewolf_solver.mansion.sides.subgame import Subgame
from werewolf_solver.mansion.sides.trial import (
    CLAIM_TREMBLE,
    FORGETFUL_ITERATIONS,
    LIARS,
    Branch,
    Trial,
)

_TIE_BREAK = 0.02
"""What it is worth to the Village that the other liar wins, beside 1 for its own win."""
_SUSPICION_RATE, _LEAST_SUSPICION = 2.0, -4.0
_ROUGH_GAP = 0.1
"""With a larger gap, play is too far from equilibrium to show what a stray really gains."""

Stray = tuple[int, int]
"""A side, and its choice of claims outside the support."""


class Answers:
    """The profiles off a trial's path. Each gets a coarse answer at once, to have a bound."""

    def __init__(self, trial: Trial, may_threaten: bool) -> None:
        self._trial = trial
        self._answers = [
            _Answer(trial, branch, may_threaten)
            for branch in trial.branches.values()
            if not branch.on_path
        ]

    def deter(self, stray: Stray, finest: int) -> float:
        """Answer a deviation of claims with graphs up to some detail. Returns its gain."""
        effort, gain = self._trial.effort, partial(self.gain, stray)
        answers = [answer for answer in self._answers if stray in answer.strays]
        while answers and gain() > effort.tolerance and not effort.spent:
            answers = [answer for answer in answers if answer.strengthen(gain, finest)]
        return gain()

    def gain(self, stray: Stray) -> float:
        """An upper bound on what a deviation of claims gains."""
        side, choice = stray
        return float(self._trial.standing().gains[side][choice])


class _Answer:
    def __init__(self, trial: Trial, branch: Branch, may_threaten: bool) -> None:
        self._trial, self._branch, self._may_threaten = trial, branch, may_threaten
        self.strays = [
            (FOX, fox) if werewolves in trial.support.werewolves else (WEREWOLVES, werewolves)
            for werewolves, fox in branch.pairs
        ]
        self._suspicion = np.zeros(len(self.strays))
        """The logarithm of the weight that the Village gives to each of the strays."""
        self._can_refine = False
        claims = trial.effort.claims
        heard = claims.heard(claims.profile(branch.pairs[0]))
        self._finest = FREE if max(heard.count(SEER), heard.count(KNIGHT)) > 1 else SHARED
        if not trial.effort.spent:
            self._rebuild(DEAF)

    def strengthen(self, gain: Callable[[], float], finest: int) -> bool:
        """Take the next measure against a deviation. False if there is none left."""
        game = self._branch.game
        if game is None:
            return False
        # A profile too large for more than a deaf Village has no better answer to wait for.
        cornered = self._finest == DEAF and self._trial.effort.claims.config.foxes
        if self._can_refine:
            self._refine(game, gain)
        elif game.detail == DEAF and self._finest > DEAF:
            self._rebuild(SHARED)
        elif (self._may_threaten or cornered) and not self._branch.threatens:
            self._rebuild(DEAF, threaten=True)
        elif game.detail < min(finest, self._finest):
            self._rebuild(FREE)
        else:
            return False
        return True

    def _rebuild(self, detail: int, threaten: bool = False) -> None:
        """Solve the profile afresh without histories, unless its graph is too large."""
        effort, branch = self._trial.effort, self._branch
        by_fox = [pair for pair in branch.pairs if pair[1] not in self._trial.support.fox]
        try:
            game = effort.build(branch.pairs, detail, by_fox=by_fox)
        except GraphTooLargeError:
            self._finest, self._may_threaten = detail - 1, self._may_threaten and not threaten
            return
        branch.threatens |= threaten
        game.resent(1.0 if branch.threatens else _TIE_BREAK)
        self._train(game, effort.shares(FORGETFUL_ITERATIONS, [game]))
        game.freeze(effort.tolerance)
        branch.game, self._can_refine = game, detail != DEAF

    def _refine(self, game: Subgame, gain: Callable[[], float]) -> None:
        """Add histories, until the stray side is deterred or better play could not deter it."""
        trial, effort = self._trial, self._trial.effort
        rounds = Rounds(effort)
        beliefs = self._train(game, rounds.shares([game]))
        taken, gap = [], 0.0
        while (left := gain()) > effort.tolerance:
            taken.append(self._taken())
            lasting = len(taken) > 1 and taken[-1] > max(left / 2, 0.8 * taken[-2])
            if lasting and gap < _ROUGH_GAP and not effort.earnest:
                self._can_refine = False  # The gain is a real one, and it is not shrinking.
                break
            worths = [game.worth(side, beliefs, effort.control) for side in range(3)]
            gaps = [(side, beliefs, best - now) for side, (now, best) in enumerate(worths)]
            believed = max(float(gains.max()) for _, _, gains in gaps)
            for side in LIARS:  # A side that is hardly suspected weighs little in the beliefs.
                now, best = trial.worth(self._branch, side)
                if (best - now).max() > 2 * believed:
                    gaps.append((side, trial.weights(side), best - now))
            gap = max(float(gains.max()) for _, _, gains in gaps)
            if gap < left / 3 or not rounds.go_on(gap):
                self._can_refine = False
                break
            for side, weights, gains in gaps:
                rounds.remember(game, side, weights, gains)
            beliefs = self._train(game, rounds.shares([game]))
        game.rest()

    def _train(self, game: Subgame, shares: Iterable[float]) -> Floats:
        """Learn, with suspicion shifting to the strays that gain most. Returns the mean beliefs."""
        trial, pairs = self._trial, self._branch.pairs
        weights = [trial.weights(side) for side in range(3)]
        sides, cells = [side for side, _ in self.strays], tuple(np.transpose(pairs))
        kept = np.array([weights[side][pair] for side, pair in zip(sides, pairs, strict=True)])
        allowances = self._allowances()
        beliefs, mean = np.zeros_like(weights[VILLAGE]), np.zeros_like(weights[VILLAGE])
        mean[cells] = CLAIM_TREMBLE
        for share in shares:
            beliefs[cells] = np.exp(self._suspicion) * (kept + CLAIM_TREMBLE)
            beliefs /= beliefs.sum()
            mean += share * beliefs
            for side in sorted({*game.movers, *sides}):
                game.step(side, beliefs, np.ones_like(trial.mixes[side]), share)
            worths = {side: game.learnt_worth(side, weights[side]) for side in sides}
            gains = np.array([worths[side][choice] for side, choice in self.strays]) - allowances
            shifted = self._suspicion + _SUSPICION_RATE * gains
            self._suspicion = np.maximum(shifted - shifted.max(), _LEAST_SUSPICION)
        game.conclude()
        self._branch.worths.clear()
        return mean / float(mean.sum())

    def _taken(self) -> float:
        """The most that a stray gains with the strategy that it has learnt."""
        now = [self._trial.worth(self._branch, side).now[choice] for side, choice in self.strays]
        return float((now - self._allowances()).max())

    def _allowances(self) -> Floats:
        """How much each stray could win in this profile without gaining overall."""
        trial, rates = self._trial, self._trial.rates()
        others = [
            other for other in trial.branches.values() if other.game and other is not self._branch
        ]
        return np.array(
            [
                rates[side] - sum(trial.worth(other, side).now[choice] for other in others)
                for side, choice in self.strays
            ]
        )
