"""Answering claims that are not played, well enough that nobody is tempted to make them.

The Village plays for its own win there too. But it may believe what it likes about who deviated,
and where it cannot win it would rather that this side lost. Only as a last resort does it
*threaten*: it then plays to beat that side, whatever this costs.
"""

from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph.actions import EVERY_ACTION, ONE_GUARD
from werewolf_solver.mansion.open_sides.effort import Rounds
from werewolf_solver.mansion.open_sides.subgame import Subgame
from werewolf_solver.mansion.open_sides.trial import Part, Trial

_TIE_BREAK = 0.02
"""What it is worth to the Village that another liar wins, beside 1 for its own win."""
_SUSPICION_RATE, _LEAST_SUSPICION = 12.0, -4.0
_ROUGH_GAP = 0.1
"""With a larger gap, play is too far from equilibrium to show what a deviation really gains."""


class Measure(NamedTuple):
    """How broad a graph an answer takes, and whether the Village threatens on it."""

    breadth: int
    threatens: bool


MILDEST = Measure(1, False)


class Answer:
    """One profile off a trial's path. It starts from few of the Village's actions."""

    def __init__(self, trial: Trial, part: Part) -> None:
        self._trial, self._part = trial, part
        self.deviations = sorted(set().union(*part.joints) - trial.support)
        self._suspicion = np.zeros(len(self.deviations))
        """The logarithm of the weight that the Village gives to each of the deviations."""
        self._can_refine = False
        lies = sum(trial.claims.boldness(choice)[0] for choice in part.joints[0])
        narrow = [ONE_GUARD, 1] if lies > 1 else [1]
        self._measures = [
            Measure(breadth, threatens)
            for breadths in (narrow, [EVERY_ACTION])
            for threatens in (False, True)
            for breadth in breadths
        ]

    def begin(self) -> None:
        """Give the profile some answer, if it has none."""
        if self._part.game is None:
            self.strengthen(MILDEST)

    def strengthen(self, limit: Measure) -> bool:
        """Take the next measure. False if there is none left."""
        if self._trial.effort.spent:
            return False
        if self._can_refine and self._part.game:
            self._refine(self._part.game)
            return True
        for measure in self._measures:
            if measure.breadth <= limit.breadth and measure.threatens <= limit.threatens:
                self._measures.remove(measure)
                self._start_afresh(measure)
                return True
        return False

    def _start_afresh(self, measure: Measure) -> None:
        """Solve the profile without histories, unless its graph is too large."""
        trial, part, breadth = self._trial, self._part, measure.breadth
        if part.game and part.game.play.atlas.breadth == breadth:
            game: Subgame | None = part.game.untrained()
        else:
            game = Subgame.built(trial.claims, part.joints, trial.support, breadth, trial.effort)
        if game is None:
            self._measures = [other for other in self._measures if other.breadth < breadth]
            return
        part.game, part.threatens, self._can_refine = game, measure.threatens, True
        self._suspect(game)
        game.train_shared()
        part.worths.clear()

    def _suspect(self, game: Subgame) -> Floats:
        """Set the Village's beliefs and payoffs by its suspicion. Returns the beliefs, as a mix."""
        trial, shares = self._trial, np.exp(self._suspicion) / np.exp(self._suspicion).sum()
        beliefs = trial.mix.copy()
        beliefs[self.deviations] = shares
        suspects = shares @ game.payoffs[[trial.claims.side[at] for at in self.deviations]]
        game.payoffs[VILLAGE, 1:] = (1.0 if self._part.threatens else _TIE_BREAK) * (
            np.maximum(0.0, 1.0 - suspects[1:])
        )
        game.learner.aim(game.payoffs)
        game.learner.open_with(beliefs[game.play.choices])
        return beliefs

    def _refine(self, game: Subgame) -> None:
        """Add histories, until the deviations are deterred or better play could not deter them."""
        trial, part, effort = self._trial, self._part, self._trial.effort
        sides = sorted({trial.claims.side[at] for at in self.deviations})
        rounds, taken = Rounds(effort), [np.inf] * 2
        while (gains := trial.standing().temptations[self.deviations]).max() > effort.tolerance:
            shifted = self._suspicion + _SUSPICION_RATE * gains / np.sqrt(len(taken) - 1)
            shifted = np.maximum(shifted - shifted.max(), _LEAST_SUSPICION)
            steady = np.allclose(shifted, self._suspicion, atol=0.05)
            self._suspicion, left = shifted, float(gains.max())
            beliefs = self._suspect(game)
            now, best = game.worth(VILLAGE, beliefs)
            unlearnt = sum(np.subtract(*trial.worth(part, side)[::-1]) for side in sides)
            gap = max(float(best[0] - now[0]), float(np.max(unlearnt)))
            taken.append(float((gains - np.take(unlearnt, self.deviations)).max()))
            lasting = taken[-1] > max(left / 2, 0.8 * taken[-3])
            real = gap < left / 3 or (lasting and gap < _ROUGH_GAP and not effort.earnest)
            if (real and steady) or not rounds.go_on(max(gap, left)):
                break
            game.remember({VILLAGE: beliefs} | dict.fromkeys(sides, trial.mix), rounds)
            game.train(rounds.iterations)
            part.worths.clear()
        self._can_refine = bool(gains.max() <= effort.tolerance)
        game.rest()
