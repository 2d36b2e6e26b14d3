"""Prove the value of a two-player constant-sum game, or else rational bounds on it."""

from dataclasses import dataclass
from fractions import Fraction

from werewolf_solver._run import Control
from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.lp import solve_lp
from werewolf_solver.engine.rational import ExactForm, fraction, rounded


@dataclass(frozen=True)
class Proof:
    """Rational strategies, and what rational best responses to them give the first player."""

    strategies: tuple[list[Fraction], ...]
    lower: Fraction
    upper: Fraction

    @property
    def value(self) -> Fraction | None:
        """The game's value, where the bounds meet."""
        return self.lower if self.lower == self.upper else None


def prove(form: SequenceForm, near: Profile, control: Control, *, budget: float = 120.0) -> Proof:
    """Seek exact optimal strategies, starting from good ones, for up to `budget` seconds."""
    exact = ExactForm(form)
    profiles = [near, solve_lp(form, 0.0, control).strategies]
    firsts, seconds = (
        [rounded(own, one[player], size) for one in profiles for size in (10**6, 10**15)]
        for player, own in enumerate(form.players)
    )
    lower, first = max((exact.guarantee(0, one), one) for one in firsts)
    upper, second = min((exact.guarantee(1, one), one) for one in seconds)
    strategies = tuple([fraction(share) for share in one] for one in (first, second))
    return Proof(strategies, fraction(lower), fraction(upper))
