"""The LP peer: the textbook sequence-form LP, handed to HiGHS through SciPy with its defaults."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from werewolf_solver.engine.form import Profile, SequenceForm
from werewolf_solver.engine.lp import flow_matrix


def plain_lp(form: SequenceForm) -> Profile:
    """Maximise q[0] where E x = e, x >= 0 and F' q <= A' x. The duals are the other's plan."""
    first, second = form.players
    own, other = flow_matrix(first), flow_matrix(second)
    rows, columns = form.tree.leaf_sequences[::-1].astype(np.int64)
    payoffs = sparse.csr_array(
        (form.leaf_weights[0], (rows, columns)), (second.sequences, first.sequences)
    )
    is_value = np.arange(first.sequences + other.shape[0]) - first.sequences
    found = linprog(
        -1.0 * (is_value == 0),
        A_ub=sparse.hstack([-payoffs, other.T]),
        b_ub=np.zeros(second.sequences),
        A_eq=sparse.hstack([own, sparse.coo_array((own.shape[0], other.shape[0]))]),
        b_eq=1.0 * (np.arange(own.shape[0]) == 0),
        bounds=np.column_stack(
            (np.where(is_value < 0, 0, -np.inf), np.full(len(is_value), np.inf))
        ),
    )
    if not found.success:
        raise RuntimeError(f"the plain LP failed: {found.message}")
    return first.normalised(found.x[: first.sequences]), second.normalised(-found.ineqlin.marginals)
