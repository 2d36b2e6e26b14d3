"""Rational strategies for one profile, with the bounds that exact best responses give them."""

from werewolf_solver._run import Control
from werewolf_solver.engine.exact import Proof, prove
from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.rational import ExactForm, fraction, rounded

_DECIMALS = 6


def proven(form: SequenceForm, near: Profile, control: Control, *, optimal: bool) -> Proof:
    """Seek the exact value if `optimal`; otherwise prove what the strategies give once rounded."""
    if optimal:
        return prove(form, near, control)
    exact = ExactForm(form)
    # One denominator for all chances keeps the sums short.
    shares = [
        rounded(player, strategy.round(_DECIMALS), 10**_DECIMALS)
        for player, strategy in zip(form.players, near, strict=True)
    ]
    lower, upper = (fraction(exact.guarantee(side, shares[side])) for side in (0, 1))
    return Proof(tuple([fraction(share) for share in own] for own in shares), lower, upper)
