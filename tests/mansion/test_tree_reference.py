"""Every reference guarantee within the LP's reach, through the public API."""

import json

import pytest

import werewolf_solver
from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards
from werewolf_solver.mansion.tree.guarantee import fits


def cases(shared, talk, *, small):
    """Decks of up to five players are small, and so are those with no claim to make."""
    for name in ("mansion", "house-rules"):
        for case in json.loads((shared / "reference" / f"{name}.json").read_text())["cases"]:
            config = MansionConfig(**case["config"])
            plain = not (config.seers or config.mediums or config.knights)
            if config.talk == talk and small == (plain or len(cards(config)) <= 5):
                yield config, case


@pytest.mark.parametrize("small", [True, pytest.param(False, marks=pytest.mark.slow)])
@pytest.mark.parametrize("talk", ["open", "private"])
def test_reference_guarantees(shared, talk, small):
    solved = 0
    for config, case in cases(shared, talk, small=small):
        if talk == "open" and not small and not fits(config, quickly=False):
            continue
        result = werewolf_solver.solve("mansion9", case["config"], method="lp", tolerance=1e-8)
        found = result["village_guarantee"]
        assert result["converged"], case
        assert found["lower"] == pytest.approx(case["village_guarantee"], abs=1e-8), case
        assert found["upper"] == pytest.approx(case["village_guarantee"], abs=1e-8), case
        solved += 1
    assert solved > 10
