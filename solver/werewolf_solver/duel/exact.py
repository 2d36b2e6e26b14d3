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
from werewolf_solver.duel.advice import default_play, sound_advice
from werewolf_solver.duel.form import play_of, staked, strategy_of
from werewolf_solver.duel.match import LEVEL, LOSS, WIN, solving_order, twin
from werewolf_solver.engine.exact import prove
from werewolf_solver.engine.form import SequenceForm
from werewolf_solver.engine.rational import ExactForm, fraction, rational
from werewolf_solver.formats.duel_table import DuelTable, Numbers
from werewolf_solver.verify.duel_match import counted, match_values, stakes_at
from werewolf_solver.verify.duel_round import outcome_totals

MAX_HISTORIES = 10_000
"""Past this size, no exact equilibrium is sought: the bounds come from the floats, rounded."""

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
    floats = match_values(near, near)
    proof = ExactMatch(DuelTable(histories, dict(near.play)), dict.fromkeys(near.play, Fraction()))
    estimates = dict(proof.upper)
    rule = default_play(histories, np.array([Fraction(stake) for stake in LEVEL]))
    rounds = {twin(config, (0, 0)): ([rule, rule], Fraction(1, 2))}
    in_reach = len(histories) <= MAX_HISTORIES
    for score in solving_order(config):
        if control.stopped and len(histories) > MAX_HISTORIES:
            return None
        control.report(f"Proving score {score[1]}-{score[0]}")
        sides = score, score[::-1]
        stakes = stakes_at(config, score, estimates, Fraction)
        loss, spread = stakes[LOSS], stakes[WIN] - stakes[LOSS]
        if twin(config, score) not in rounds:
            scaled = (Fraction(floats[score]) - loss) / spread if spread > 0 else Fraction()
            found = None
            if in_reach and spread > 0 and not control.stopped:
                found = _equilibrium(form, near, score, (stakes - loss) / spread, scaled, control)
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


def _equilibrium(
    form: SequenceForm,
    near: DuelTable,
    score: Score,
    stakes: Numbers,
    value: Fraction,
    control: Control,
) -> tuple[list[Numbers], Fraction] | None:
    """Both sides' strategies and the value in these stakes: exact if it is found, else very near.

    Each guess is the simplest fraction near what the last exact strategies get against each other.
    """
    histories, counts = near.histories, counted(near.histories.config, score)
    profile = tuple(strategy_of(near.play[side]) for side in (score, score[::-1]))
    denominators = list(_DENOMINATORS)
    guess = value.limit_denominator(denominators.pop(0))
    for _ in range(2 * len(_DENOMINATORS)):
        worth = np.where(counts, stakes, np.array(guess))
        proof = prove(staked(form, worth), profile, control, budget=_SECONDS_PER_PROOF)
        if proof.value is None:
            return None
        plays = [play_of(np.array(strategy, object)) for strategy in proof.strategies]
        profile = tuple(np.array(strategy, float) for strategy in proof.strategies)
        chances = outcome_totals(histories, *plays) * counts
        before, value = value, (chances * stakes).sum() / chances.sum()
        if proof.value == guess or (not denominators and value != before):
            break
        guess = value if value == before else value.limit_denominator(denominators.pop(0))
    plays = sound_advice(histories, plays, worth, 0)
    longest = max(share.denominator for play in plays for share in play.flat)
    if proof.value != guess or longest > _LONGEST:
        plays = [_on_grid(play, _GRID) for play in plays]
    return plays, value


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
    other = [rational(share) for share in strategy_of(proof.table.play[score[::-1]])]
    excess = fraction(exact.guarantee(1, other)) - guess
    if excess == 0 and guess.denominator <= _LONGEST:
        return guess
    with_werewolf = 1 - deals(config).get((VILLAGER, VILLAGER), 0)
    bound = guess + max(excess, excess / with_werewolf)
    return min(Fraction(1), Fraction(math.ceil(bound * _GRID), _GRID))
