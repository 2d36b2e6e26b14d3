"""What `solve_seconds` counts, on a clock that the test moves."""

from types import SimpleNamespace

import numba
import pytest

from engine.games import normal_form
from werewolf_solver._run import Control
from werewolf_solver.engine import clock
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.jit import announcing


def test_compiling_and_importing_are_not_solving(monkeypatch):
    now = [0.0]

    def spend(seconds):
        now[0] += seconds

    def on_progress(_):
        spend(1)
        with announcing(lambda: spend(100)):
            numba.njit(lambda: 0)()
        with clock.starting_up():
            spend(1000)

    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    form = normal_form([[(3, -3), (-1, 1)], [(-2, 2), (1, -1)]])
    found = solve_constant_sum(form, 1e-3, Control(progress=on_progress), method="cfr")
    assert (now[0], found.solve_seconds) == (1101, pytest.approx(1))
