"""Rounding never makes a bound claim more than was proven."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from werewolf_solver.report.figures import DASH, Span, at_most

chances = st.floats(0, 1)


@given(chances, chances)
def test_a_printed_range_holds_its_bounds(one, other):
    span = Span(*sorted((one, other)))
    text = re.sub(r"at least (.*)%", rf"\1{DASH}100%", str(span))
    ends = [float(end) / 100 for end in text.rstrip("%").split(DASH)]
    slack = 1e-9 if len(ends) == 2 else 5.0001e-4
    assert ends[0] - slack <= span.lower <= span.upper <= ends[-1] + slack


@given(chances)
def test_a_printed_gain_is_never_too_small(gain):
    printed = float(at_most(gain).split()[0]) / 100
    assert gain * (1 - 1e-9) <= printed <= max(1.1 * gain, 1e-8)


@pytest.mark.parametrize(
    ("after", "before", "text"),
    [
        (Span(0.4, 0.45), Span(0.3, 0.31), "+9.0 to +15.0"),
        (Span(0.25, 0.25), Span(0.5, 0.5), "\N{MINUS SIGN}25.0"),
        (Span(0.3, 0.30001), Span(0.3, 0.30001), "0.0"),
    ],
)
def test_a_difference_spans_both_intervals(after, before, text):
    assert (after - before).signed() == text
