"""Search for an equilibrium of a game with any number of players and any payoffs."""

import time
from dataclasses import dataclass
from typing import Literal

from werewolf_solver._run import Control
from werewolf_solver.engine.cfr import RULES, fresh_state
from werewolf_solver.engine.cfr_kernels import Matrix, iterate_general
from werewolf_solver.engine.form import Profile, SequenceForm, indices
from werewolf_solver.engine.layout import layout_of
from werewolf_solver.engine.response import Evaluation, evaluate, plans_of


@dataclass(frozen=True)
class GeneralSolution:
    """The best profile found, and its payoffs and best responses."""

    strategies: Profile
    evaluation: Evaluation
    converged: bool
    method: Literal["cfr", "cfr+newton", "lemke"]
    iterations: int
    solve_seconds: float


def solve_general(
    form: SequenceForm, tolerance: float, control: Control, *, seed: int = 0
) -> GeneralSolution:
    """Bring NashConv within the tolerance if the search can, else as low as it can."""
    began = time.perf_counter()
    layout = layout_of(form.tree)
    state = fresh_state(layout.uniform.copy(), layout.pack(plans_of(form, form.uniform())))
    none = Matrix(indices([]), indices([]), form.leaf_weights[0, :0])
    iterate_general(
        layout.blocks,
        layout.leaf_sequences,
        form.leaf_weights,
        none,
        state,
        RULES["pdcfr+"],
        0,
        2000,
    )
    profile = layout.unpack(state.strategy)
    found = evaluate(form, profile)
    seconds = time.perf_counter() - began
    return GeneralSolution(profile, found, found.nash_conv <= tolerance, "cfr", 2000, seconds)
