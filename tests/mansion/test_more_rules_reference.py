"""The reference values for real tables and more cards: each is solved, saved and verified."""

import json
from fractions import Fraction

import pytest

import werewolf_solver
from mansion_decks import random_config
from werewolf_models.config import config_keys
from werewolf_models.presets import preset

# The places in each file of the cases that take more than two seconds.
LONG = {
    "more-cards": {0, 4, 13, 30, 34, 56, 57, 58, 59},
    "real-tables": {3, 8, 11, 16, 22, 26, 30, 32},
}
SPEEDS = [False, pytest.param(True, marks=pytest.mark.slow)]


def solved(keys, folder, **options):
    result = werewolf_solver.solve({"game": "mansion", **keys}, out=folder, **options)
    verdict = werewolf_solver.verify_result(folder)
    assert verdict.passed and verdict.complete, (keys, verdict.checks)
    return result


@pytest.mark.parametrize("long", SPEEDS)
@pytest.mark.parametrize("name", LONG)
def test_reference_values(shared, tmp_path, name, long):
    cases = json.loads((shared / "reference" / f"{name}.json").read_text())["cases"]
    chosen = [case for place, case in enumerate(cases) if (place in LONG[name]) == long]
    assert len(chosen) >= len(LONG[name])
    for place, case in enumerate(chosen):
        result = solved(case["config"], tmp_path / str(place), tolerance=1e-8)
        for side, rate in case.get("win_probability", {}).items():
            assert Fraction(result["win_probability_exact"][side]) == Fraction(rate), case
        for bound in ("lower", "upper") if "village_guarantee" in case else ():
            found = result["village_guarantee"][bound]
            assert found == pytest.approx(case["village_guarantee"], abs=1e-8), case


def test_aiwolf5_is_proven(tmp_path):
    keys = config_keys(preset("aiwolf5"))
    assert solved(keys, tmp_path, exact=True)["village_guarantee"]["exact"] == "19/48"


def test_deaths_before_the_claims_are_refused_past_the_tree():
    with pytest.raises(werewolf_solver.TooLargeError, match="No other method takes"):
        werewolf_solver.solve("mansion9", {"talk": "private", "opening_night": "full"})


@pytest.mark.parametrize("seed", range(40, 100))
def test_any_mix_of_keys_solves_and_verifies(tmp_path, seed):
    result = solved(config_keys(random_config(seed, 4)), tmp_path)
    assert result["converged"]
