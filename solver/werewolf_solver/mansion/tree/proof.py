"""Rational strategies for one profile, with the bounds that exact best responses give them."""

from werewolf_solver._run import Control
from werewolf_solver.engine.exact import Proof, prove
from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.rational import ExactForm, fraction, on_grid


def proven(form: SequenceForm, near: Profile, control: Control, *, optimal: bool) -> Proof:
    """Seek the exact value if `optimal`; otherwise prove what the strategies give once rounded."""
    if optimal:
        return prove(form, near, control)
    exact = ExactForm(form)
    shares = list(map(on_grid, form.players, near))
    lower, upper = (fraction(exact.guarantee(side, shares[side])) for side in range(2))
    return Proof(tuple(list(map(fraction, own)) for own in shares), lower, upper)
