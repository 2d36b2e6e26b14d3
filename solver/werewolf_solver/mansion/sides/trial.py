"""A try at an equilibrium in which the liars keep to some of their choices of claims.

The profiles that those choices give are *on the path*, and are solved together. Every other
profile that one side can bring about is solved by itself, and only until that side is deterred.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from werewolf_solver.mansion.bits.worlds import KNIGHT, SEER
from werewolf_solver.mansion.sides.effort import Effort, Progress
from werewolf_solver.mansion.sides.graph import GraphTooLargeError
from werewolf_solver.mansion.sides.layout import Floats
from werewolf_solver.mansion.sides.opening import Pair, Profile
from werewolf_solver.mansion.sides.rules import DEAF, FOX, FREE, SHARED, VILLAGE, WEREWOLVES
from werewolf_solver.mansion.sides.subgame import Subgame, Worth

LIARS = (WEREWOLVES, FOX)
_FIRST_ITERATIONS = 35
_OFF_PATH_ITERATIONS = 70
_TIE_BREAK = 0.02
_CLAIM_TREMBLE = 1e-5
_SUSPICION_RATE, _LEAST_SUSPICION = 2.0, -4.0


class Support(NamedTuple):
    """The choices of claims that the Werewolves and the Fox may use."""

    werewolves: frozenset[int]
    fox: frozenset[int]


class Standing(NamedTuple):
    """A trial as it stands, with true bounds. `mixes` and `gains` are by side, then by choice."""

    subgames: dict[Profile, Subgame]
    mixes: list[Floats]
    rates: Floats
    gains: list[Floats]
    threats: bool

    @property
    def largest_gain(self) -> float:
        """What the tolerance is compared with."""
        return max(float(gains.max()) for gains in self.gains)


@dataclass
class _Branch:
    """One profile, and how far its solving has come.

    Off the path, `suspicion` is the logarithm of the weight that the Village gives each pair, and
    `pressed` says that more histories would not deter the deviator.
    """

    pairs: list[Pair]
    on_path: bool = False
    game: Subgame | None = None
    worths: dict[int, Worth] = field(default_factory=dict)
    suspicion: Floats = field(default_factory=lambda: np.zeros(0))
    pressed: bool = False
    finest: int = FREE
    threatens: bool = False


class _ClaimLearner:
    """Predictive regret matching over one side's choices of claims."""

    def __init__(self, allowed: Floats) -> None:
        self.allowed = allowed
        self.play = allowed / allowed.sum()
        self.average = np.zeros_like(allowed)
        self._regrets = 0.1 * self.play

    def learn(self, worths: Floats, share: float) -> None:
        gains = (worths - worths @ self.play) * self.allowed
        self.average += share * self.play
        self._regrets = np.maximum(self._regrets + gains, 0.0)
        weights = np.maximum(self._regrets + gains, 0.0)
        if weights.sum() > 0:
            self.play = weights / weights.sum()


class Trial:
    """The subgames of one support. `offer` is called with every standing that it reaches."""

    def __init__(self, effort: Effort, support: Support, offer: Callable[[Standing], None]) -> None:
        self._effort, self._offer, self.support = effort, offer, support
        claims = effort.claims
        self._learners = [
            _ClaimLearner(np.isin(np.arange(size), list(allowed)).astype(float))
            for size, allowed in zip(
                (1, len(claims.werewolves), len(claims.fox)), ({0}, *support), strict=True
            )
        ]
        self._mixes = [learner.play for learner in self._learners]
        self._branches: dict[Profile, _Branch] = defaultdict(lambda: _Branch([]))
        for pair in product(range(len(claims.werewolves)), range(len(claims.fox))):
            keeping = (pair[0] in support.werewolves) + (pair[1] in support.fox)
            if keeping:
                branch = self._branches[claims.profile(pair)]
                branch.pairs.append(pair)
                branch.suspicion = np.zeros(len(branch.pairs))
                branch.on_path |= keeping == 2
        self._path = [branch for branch in self._branches.values() if branch.on_path]
        for branch in self._path:
            branch.game = effort.build(branch.pairs, FREE)
        self._games = [branch.game for branch in self._path if branch.game]

    def standing(self) -> Standing:
        """The rates and the bounds. A profile without strategies counts as won by the deviator."""
        rates = self._rates()
        gains = [self._total(side).best - rates[side] for side in range(3)]
        games = {profile: branch.game for profile, branch in self._branches.items() if branch.game}
        threats = any(branch.threatens for branch in self._branches.values())
        standing = Standing(games, list(self._mixes), rates, gains, threats)
        self._offer(standing)
        return standing

    def settle_path(self, scrambled: bool) -> float:
        """Solve the profiles on the path. Returns what a side could still gain within them."""
        effort = self._effort
        for game in self._games if scrambled else ():
            game.scramble(effort.random)
        self._train_path(_FIRST_ITERATIONS)
        for game in self._games:
            game.freeze(effort.tolerance)
        for branch in self._branches.values():
            if not branch.on_path:
                self._rebuild(branch, DEAF)
        progress = Progress(effort.tolerance)
        while True:
            rates = self.standing().rates
            gaps = [self._path_gaps(side, rates[side]) for side in range(3)]
            gap = max(float(gaps[side].max()) for side in range(3))
            effort.tell(gap)
            if not progress.goes_on(gap) or effort.control.stopped:
                return gap
            added = 0
            for game, side in product(self._games, range(3)):
                added += effort.remember(game, side, self._weights(side), gaps[side], gap, progress)
            self._train_path(progress.iterations(added))

    def deter(self, side: int, choice: int, detail: int, threaten: bool) -> float:
        """Answer a deviation of claims with graphs up to some detail. Returns its gain.

        If `threaten`, and playing for its own win is not enough, the Village sets out to make the
        deviator lose.
        """
        branches = [
            branch
            for branch in self._branches.values()
            if not branch.on_path and any(pair[side - 1] == choice for pair in branch.pairs)
        ]

        def excess() -> float:
            return float(self.standing().gains[side][choice])

        while excess() > self._effort.tolerance and not self._effort.control.stopped:
            for branch in list(branches):
                if not self._strengthen(branch, excess, detail, threaten):
                    branches.remove(branch)
            if not branches:
                break
        return excess()

    def _rates(self) -> Floats:
        return sum((game.rates(self._weights(VILLAGE)) for game in self._games), np.zeros(3))

    def _weights(self, side: int) -> Floats:
        """The chance of each pair of choices, but for the side's own."""
        werewolves, fox = (
            np.ones_like(self._mixes[liar]) if liar == side else self._mixes[liar] for liar in LIARS
        )
        return np.outer(werewolves, fox)

    def _worth(self, branch: _Branch, side: int) -> Worth:
        if side not in branch.worths:
            weights = self._weights(side)
            if branch.game and (branch.on_path or side != VILLAGE):
                branch.worths[side] = branch.game.worth(side, weights, self._effort.control)
            else:
                chances = np.zeros_like(self._mixes[side])
                for pair in branch.pairs:
                    chances[(0, *pair)[side]] += weights[pair]
                branch.worths[side] = Worth(chances, chances)
        return branch.worths[side]

    def _total(self, side: int) -> Worth:
        worths = [self._worth(branch, side) for branch in self._branches.values()]
        for branch in self._branches.values():
            if branch.game and not branch.on_path:
                branch.game.rest()
        return Worth(*np.sum(worths, axis=0))

    def _path_gaps(self, side: int, rate: float) -> Floats:
        """By choice, the part of a side's gain that better play on the path should remove."""
        total = self._total(side)
        now, best = np.sum([self._worth(branch, side) for branch in self._path], axis=0)
        allowed = self._learners[side].allowed > 0
        return np.where(allowed, total.best - rate, np.minimum(total.best - rate, best - now))

    def _train_path(self, iterations: int) -> None:
        learners = self._learners
        mixed = [len(self.support[side - 1]) > 1 if side else False for side in range(3)]
        for share in self._effort.shares(iterations):
            for side, learner in enumerate(learners):
                werewolves, fox = (
                    learners[liar].allowed if liar == side else learners[liar].play
                    for liar in LIARS
                )
                beliefs = np.outer(werewolves + _CLAIM_TREMBLE, fox + _CLAIM_TREMBLE)
                for game in self._games:
                    if mixed[side] or side in game.movers:
                        game.step(side, beliefs, learner.play + _CLAIM_TREMBLE, share)
                if mixed[side]:
                    worths = [game.learnt_worth(side, beliefs) for game in self._games]
                    learner.learn(np.sum(worths, axis=0), share)
        for game in self._games:
            game.conclude()
        for side, learner in enumerate(learners):
            if learner.average.any():
                rare = learner.average < self._effort.tolerance * learner.average.max()
                weights = np.where(rare, 0.0, learner.average)
                self._mixes[side] = weights / weights.sum()
                learner.average[:] = 0.0
        for branch in self._branches.values() if any(mixed) else self._path:
            branch.worths.clear()

    def _deviator(self, pair: Pair) -> tuple[int, int]:
        """The side that left its support for a pair off the path, and its choice."""
        return (FOX, pair[1]) if pair[0] in self.support.werewolves else (WEREWOLVES, pair[0])

    def _rebuild(self, branch: _Branch, detail: int) -> bool:
        """Solve a profile off the path afresh, without histories. False if it is too large."""
        try:
            game = self._effort.build(branch.pairs, detail)
        except GraphTooLargeError:
            branch.finest = detail - 1
            return False
        self._train_alone(branch, game, _FIRST_ITERATIONS)
        game.freeze(self._effort.tolerance)
        return True

    def _train_alone(self, branch: _Branch, game: Subgame, iterations: int) -> Floats:
        """Train off the path, and return the Village's mean beliefs about the pairs of choices.

        Any beliefs are allowed there, so they shift towards the deviations that gain the most.
        """
        deviators = [self._deviator(pair) for pair in branch.pairs]
        weights = [self._weights(side) for side in range(3)]
        own = [np.ones_like(mix) for mix in self._mixes]
        cells = tuple(np.transpose(branch.pairs))
        kept = [
            weights[side][pair] for (side, _), pair in zip(deviators, branch.pairs, strict=True)
        ]
        allowances = self._allowances(branch, deviators)
        beliefs, mean = np.zeros_like(weights[VILLAGE]), np.zeros_like(weights[VILLAGE])
        mean[cells] = _CLAIM_TREMBLE
        for share in self._effort.shares(iterations):
            beliefs[cells] = np.exp(branch.suspicion) * np.add(kept, _CLAIM_TREMBLE)
            beliefs /= beliefs.sum()
            mean += share * beliefs
            if not game.frozen:
                blame = np.bincount([side for side, _ in deviators], np.exp(branch.suspicion), 3)
                spite = 1.0 if branch.threatens else _TIE_BREAK
                game.payoffs[VILLAGE, WEREWOLVES:] = spite * (1 - blame / blame.sum())[WEREWOLVES:]
            for side in game.movers:
                game.step(side, beliefs, own[side], share)
            if len(deviators) > 1:
                if FOX not in game.movers:
                    game.step(FOX, beliefs, own[FOX], 0.0)
                worths = {side: game.learnt_worth(side, weights[side]) for side in LIARS}
                gains = np.array([worths[side][choice] for side, choice in deviators]) - allowances
                shifted = branch.suspicion + _SUSPICION_RATE * gains
                branch.suspicion = np.maximum(shifted - shifted.max(), _LEAST_SUSPICION)
        game.conclude()
        branch.game = game
        branch.worths.clear()
        return mean / float(mean.sum())

    def _allowances(self, branch: _Branch, deviators: list[tuple[int, int]]) -> Floats:
        """How much each deviator could get in this profile without gaining overall."""
        rates = self._rates()
        others = [other for other in self._branches.values() if other.game and other is not branch]
        return np.array(
            [
                rates[side] - sum(self._worth(other, side).now[choice] for other in others)
                for side, choice in deviators
            ]
        )

    def _strengthen(
        self, branch: _Branch, excess: Callable[[], float], finest: int, threaten: bool
    ) -> bool:
        """Take the next measure against a deviation. False if there is none left."""
        game, claims = branch.game, self._effort.claims
        if game is None:
            return False
        heard = claims.heard(claims.profile(branch.pairs[0]))
        shares_orders = max(heard.count(SEER), heard.count(KNIGHT)) > 1
        if game.detail == DEAF and branch.finest >= SHARED:
            detail = SHARED
        elif not branch.pressed and game.detail != DEAF:
            self._refine_alone(branch, game, excess)
            return True
        elif threaten and not branch.threatens:
            branch.threatens, detail = True, DEAF
        elif shares_orders and game.detail < FREE == min(finest, branch.finest):
            detail = FREE
        else:
            return False
        branch.pressed = not self._rebuild(branch, detail)
        return True

    def _refine_alone(self, branch: _Branch, game: Subgame, excess: Callable[[], float]) -> None:
        """Add histories, until the deviator is deterred or better play could not deter it."""
        effort, progress = self._effort, Progress(self._effort.tolerance)
        beliefs = self._train_alone(branch, game, _OFF_PATH_ITERATIONS)
        while not effort.control.stopped and (left := excess()) > effort.tolerance:
            worths = [game.worth(side, beliefs, effort.control) for side in range(3)]
            gaps = [worth.best - worth.now for worth in worths]
            gap = max(float(gaps[side].sum()) for side in range(3))
            slack = [self._worth(branch, side) for side in LIARS]
            loose = max(float((worth.best - worth.now).max()) for worth in slack)
            effort.tell(gap)
            if gap + loose < left / 2 or not progress.goes_on(gap + loose):
                branch.pressed = True
                break
            added = 0
            for side in range(3):
                added += effort.remember(game, side, beliefs, gaps[side], gap, progress)
            for side, worth in zip(LIARS, slack, strict=True):
                if loose > 2 * gap:
                    weights, gains = self._weights(side), worth.best - worth.now
                    added += effort.remember(game, side, weights, gains, loose, progress)
            beliefs = self._train_alone(branch, game, progress.iterations(added) // 2)
        game.rest()
