"""Prove each score's value in rational arithmetic, or else rational bounds on it.

A value v is proven when the round, with v as the stake of a repeat, has exactly the value v.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from werewolf_models.duel import VILLAGER, Score, deals
from werewolf_solver._run import Control
from werewolf_solver.duel.advice import default_play, shared_stake, sound_advice
from werewolf_solver.duel.closed_forms import towards_level
from werewolf_solver.duel.figures import LOSS, WIN, Contest, Meeting
from werewolf_solver.duel.form import play_of, staked, strategy_of
from werewolf_solver.duel.match import (
    EXACT_HISTORIES,
    LEVEL,
    solving_order,
    time_for_fractions,
    twin,
)
from werewolf_solver.engine.exact import prove
from werewolf_solver.engine.form import SequenceForm
from werewolf_solver.engine.rational import ExactForm, fraction, rational
from werewolf_solver.formats.duel_histories import counted, stakes_at
from werewolf_solver.formats.duel_table import DuelTable, Numbers

_DENOMINATORS = (10**5, 10**9, 10**17, 10**33)  # Each step of Newton's method doubles the digits.
_LONGEST = 10**400
_GRID = 10**30
_FLOAT_GRID = 10**15
_SIMPLE = 1000
_SECONDS_PER_PROOF = 60.0


@dataclass(frozen=True)
class ExactMatch:
    """A rational table, and the upper bounds that it proves on each score's value."""

    table: DuelTable
    upper: dict[Score, Fraction]

    def lower(self, score: Score) -> Fraction:
        """The lower bound on a score's value."""
        return 1 - self.upper[score[::-1]]

    def value(self, score: Score) -> Fraction | None:
        """A score's value, where the bounds meet."""
        return self.upper[score] if self.upper[score] == self.lower(score) else None

    def estimate(self, score: Score) -> Fraction:
        """A score's value, or a number within its bounds."""
        return (self.upper[score] + self.lower(score)) / 2


def prove_match(form: SequenceForm, near: DuelTable, control: Control) -> ExactMatch | None:
    """Make a good table exact. None if time runs out on a game too large to bound at once."""
    histories, config = near.histories, near.histories.config
    floats = Contest(near, near).values
    proof = ExactMatch(DuelTable(histories, dict(near.play)), dict.fromkeys(near.play, Fraction()))
    estimates = dict(proof.upper)
    rule = default_play(histories, np.array([Fraction(stake) for stake in LEVEL]))
    rounds = {twin(config, (0, 0)): ([rule, rule], Fraction(1, 2))}
    search = _Search(form, near, control)
    in_reach = len(histories) <= EXACT_HISTORIES
    for score in solving_order(config):
        if not time_for_fractions(histories, control):
            return None
        control.report(f"Proving score {score[1]}-{score[0]}")
        sides = score, score[::-1]
        stakes = stakes_at(config, score, estimates, Fraction)
        loss, spread = stakes[LOSS], stakes[WIN] - stakes[LOSS]
        if twin(config, score) not in rounds:
            scaled = (Fraction(floats[score]) - loss) / spread if spread > 0 else Fraction()
            found = None
            if in_reach and spread > 0 and not control.stopped:
                found = search.equilibrium(score, (stakes - loss) / spread, scaled)
            in_reach = found is not None
            plays = found[0] if found else [_on_grid(near.play[one], _FLOAT_GRID) for one in sides]
            rounds[score] = plays, found[1] if found else scaled
        plays, scaled = rounds[twin(config, score)]
        proof.table.play.update(zip(sides, plays, strict=True))
        value = loss + spread * scaled
        for side, guess in zip(sides, (value, 1 - value), strict=True):
            level = side[0] == side[1]
            proof.upper[side] = Fraction(1, 2) if level else _ceiling(form, proof, side, guess)
        estimates.update({side: proof.estimate(side) for side in sides})
    return proof


@dataclass
class _Search:
    """Finds exact equilibria of one score after another, in scaled stakes."""

    form: SequenceForm
    near: DuelTable
    control: Control
    _last: tuple[list[Numbers], Numbers] | None = None  # The last exact solve, and its stakes.

    def equilibrium(
        self, score: Score, stakes: Numbers, value: Fraction
    ) -> tuple[list[Numbers], Fraction] | None:
        """Both sides' strategies and the value: exact if a fraction is found, else very near.

        Each guess is the simplest fraction near what the last strategies get against each other.
        """
        histories, counts = self.near.histories, counted(self.near.histories.config, score)
        profile = tuple(strategy_of(self.near.play[side]) for side in (score, score[::-1]))
        if self._last is not None and (found := self._refitted(counts, stakes)):
            return found
        denominators, before = list(_DENOMINATORS), None
        for _ in range(2 * len(_DENOMINATORS)):
            # A value that two solves agree on is tried as it is, however long.
            guess = value if value == before else value.limit_denominator(denominators.pop(0))
            worth = np.where(counts, stakes, np.array(guess))
            proof = prove(
                staked(self.form, worth), profile, self.control, budget=_SECONDS_PER_PROOF
            )
            if proof.value is None:
                return None
            plays = [play_of(np.array(strategy, object)) for strategy in proof.strategies]
            profile = tuple(np.array(strategy, float) for strategy in proof.strategies)
            self._last = plays, worth
            if found := self._refitted(counts, stakes):
                return found
            before, value = value, self._value(counts, stakes)
            if not denominators and value != before:
                break
        return [_on_grid(play, _GRID) for play in sound_advice(histories, plays, worth, 0)], value

    def _value(self, counts: Numbers, stakes: Numbers) -> Fraction:
        """What the last strategies get against each other at a score with these stakes."""
        assert self._last is not None
        chances = Meeting(self.near.histories, *self._last[0]).chances * counts
        return Fraction((chances * stakes).sum() / chances.sum())

    def _refitted(self, counts: Numbers, stakes: Numbers) -> tuple[list[Numbers], Fraction] | None:
        """The last strategies refitted to these stakes, and the value, if they prove one."""
        assert self._last is not None
        histories, (plays, before) = self.near.histories, self._last
        value = self._value(counts, stakes)
        worth = np.where(counts, stakes, np.array(value))
        if shared_stake(before):
            share = shared_stake(worth) / shared_stake(before)
            plays = [towards_level(histories, play, share) for play in plays]
        exact = ExactForm(staked(self.form, worth))
        if any(_guarantee(exact, side, play) != value for side, play in enumerate(plays)):
            return None
        plays = sound_advice(histories, plays, worth, 0)
        if max(share.denominator for play in plays for share in play.flat) > _LONGEST:
            plays = [_on_grid(play, _GRID) for play in plays]
        return plays, value


def _guarantee(exact: ExactForm, side: int, play: Numbers) -> Fraction:
    """What the first player gets when one side's strategy meets its worst opponent."""
    return fraction(exact.guarantee(side, [rational(share) for share in strategy_of(play)]))


def _on_grid(play: Numbers, grid: int) -> Numbers:
    """Round to decimals, whose products stay short. Each row's likeliest card takes the rest."""

    def rounded(share: Fraction | float) -> Fraction:
        if isinstance(share, Fraction) and share.denominator <= _SIMPLE:
            return share
        return Fraction(round(share * grid), grid)

    near = np.asarray(np.frompyfunc(rounded, 1, 1)(play))
    role, history = np.indices(play.shape[:2])
    near[role, history, play.argmax(axis=2)] += 1 - near.sum(axis=2)
    return near


def _ceiling(form: SequenceForm, proof: ExactMatch, score: Score, guess: Fraction) -> Fraction:
    """A stake for a repeated round that no reply to the table beats, which bounds the value.

    Raising that stake by x lowers the best reply's excess over it by at most x, and by at least x
    times the share of rounds with a Werewolf, since those are never repeated.
    """
    config = proof.table.histories.config
    values: Mapping[Score, Fraction] = {**proof.upper, score: guess}
    exact = ExactForm(staked(form, stakes_at(config, score, values, Fraction)))
    excess = _guarantee(exact, 1, proof.table.play[score[::-1]]) - guess
    if excess == 0 and guess.denominator <= _LONGEST:
        return guess
    with_werewolf = 1 - deals(config).get((VILLAGER, VILLAGER), 0)
    bound = guess + max(excess, excess / with_werewolf)
    return min(Fraction(1), Fraction(math.ceil(bound * _GRID), _GRID))
