"""What HiGHS is given."""

import pytest

from werewolf_models.errors import TooLargeError
from werewolf_solver._run import Control
from werewolf_solver.engine.rational import ONE
from werewolf_solver.mansion.open_talk.proof_program import UNIT, Program


def least(weight):
    program = Program()
    variable = program.variable()
    program.require({UNIT: ONE, program.variable(): weight}, {variable: ONE})
    return program.optimise({variable: ONE}, 1, Control())


def test_a_model_that_highs_refuses_is_not_solved():
    with pytest.raises(TooLargeError, match="HiGHS refused"):
        least(ONE * 10**30)


def test_a_model_that_highs_only_warns_of_is_solved():
    assert least(ONE / 10**30) == 1
