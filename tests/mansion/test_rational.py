"""Bounds in fractions for tables that were found in floats."""

from dataclasses import replace
from fractions import Fraction

import pytest

from mansion_decks import deck
from werewolf_solver._run import Control, Options
from werewolf_solver.mansion.rational import in_fractions
from werewolf_solver.mansion.tree import guarantee
from werewolf_solver.verify.mansion import certify

CONFIG = deck("VVVSW")


@pytest.fixture(scope="module")
def floats():
    found = guarantee.solve(CONFIG, Options(method="lp"), Control())
    return [replace(one, lower=float(one.lower), upper=float(one.upper)) for one in found]


def test_rounded_tables_prove_about_the_same_bounds(floats):
    proven = in_fractions(CONFIG, floats, Control(), certify)
    lower, upper = min(one.lower for one in proven), min(one.upper for one in proven)
    assert isinstance(lower, Fraction)
    assert isinstance(upper, Fraction)
    assert lower <= upper
    assert [lower, upper] == pytest.approx([min(one.lower for one in floats)] * 2, abs=1e-6)


def test_a_search_past_the_work_limit_leaves_the_floats(floats, monkeypatch):
    monkeypatch.setattr(certify, "WORK_LIMIT", 1)
    assert in_fractions(CONFIG, floats, Control(), certify) == floats
