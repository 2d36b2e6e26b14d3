"""Past the work limit nothing is called verified, and replays still expose a gross forgery."""

import json
import math
import shutil

import pytest
from scipy.stats import binom

from mansion_decks import deck
from werewolf_models.config import config_keys
from werewolf_solver import solve, verify_result
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.verify.mansion import stated
from werewolf_solver.verify.mansion.refute import Response, surprise
from werewolf_solver.verify.mansion.tables import Tables, read_tables

OUT_OF_REACH = 10


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    root = tmp_path_factory.mktemp("results")
    solve("mansion5", {"talk": "private"}, out=root / "private")
    solve("mansion5", {"analysis": "three_sided"}, out=root / "sides")
    return root


@pytest.fixture
def forged(solved, tmp_path):
    """A copy of a private result whose bounds are changed wherever they stand."""

    def forge(**bounds):
        folder = shutil.copytree(solved / "private", tmp_path / "copy")
        result = json.loads((folder / "result.json").read_text())
        details = result["details"]
        for entry in (result["village_guarantee"], details["honest"], *details["profiles"]):
            entry.update(bounds)
        result["converged"] = bounds["upper"] - bounds["lower"] <= details["tolerance"]
        (folder / "result.json").write_text(json.dumps(result))
        return folder

    return forge


def failures(folder):
    checks = verify_result(folder, max_steps=OUT_OF_REACH).checks
    return [check.claim for check in checks if check.passed is False]


@pytest.mark.parametrize("name", ["private", "sides"])
def test_a_true_result_is_incomplete_and_so_is_its_tolerance(solved, run_solve, name):
    run = run_solve("verify", solved / name, "--max-steps", OUT_OF_REACH, "--strict", "--json")
    assert (run.code, run.json["passed"], run.json["complete"]) == (3, True, False)
    assert [one["passed"] for one in run.json["checks"] if "tolerance" in one["claim"]] == [None]


def test_a_result_checked_in_full_passes_strictly(solved, run_solve):
    run = run_solve("verify", solved / "sides", "--strict", "--json")
    assert (run.code, run.json["passed"], run.json["complete"]) == (0, True, True)


def test_a_raised_lower_bound_is_refuted(forged):
    (claim,) = failures(forged(lower=0.99, upper=0.99))
    assert "the Village's table wins 0.99 (refuted" in claim


def test_a_lowered_upper_bound_is_refuted(forged):
    claims = failures(forged(lower=0.0, upper=0.01))
    assert any("no plan wins more than 0.01 (refuted" in claim for claim in claims)


def test_replays_give_up_where_the_claims_are_too_many_to_list():
    config = deck("V" * 12 + "SMWWWWWX", opening_night="look")
    tables = Tables(config, [StepTable(), StepTable()])
    assert Response(tables.game, tables.books, 1).practise().refutation(0.0) is None


def test_the_limit_grows_with_the_plan(tmp_path, monkeypatch):
    solve("mansion5", out=tmp_path)
    monkeypatch.setattr(stated, "WORK_LIMIT", 10)

    def lower_bound_checked():
        return verify_result(tmp_path).checks[0].passed

    assert lower_bound_checked() is None
    monkeypatch.setattr(stated, "ROWS_PER_LIMIT", 1e-6)
    assert lower_bound_checked() is True


def test_a_hidden_gain_is_refuted(tmp_path):
    """A Village that plays at random gains much by heeding the claims."""
    config = deck("VSMKW", analysis="three_sided")
    sides = ("village", "werewolves", "fox")
    for side in sides:
        (tmp_path / f"{side}.csv").write_text("".join(StepTable().lines()))
    result = {
        "format_version": 1,
        "game": "mansion",
        "config": config_keys(config),
        "method": "cfr",
        "converged": True,
        "win_probability": dict(zip(sides, read_tables(tmp_path, config).rates(), strict=True)),
        "deviation_gain": dict.fromkeys(sides, 0.0),
        "details": {
            "tolerance": 1e-3,
            "claims": {"werewolves": [{"claims": ["Villager"], "chance": 1.0}]},
        },
    }
    (tmp_path / "result.json").write_text(json.dumps(result))
    (claim,) = failures(tmp_path)
    assert "the Village can gain at most 0 (refuted" in claim


def test_starts_whose_tables_are_not_saved_are_not_checked(solved, tmp_path):
    folder = shutil.copytree(solved / "sides", tmp_path / "copy")
    result = json.loads((folder / "result.json").read_text())
    details, rates = result["details"], result["win_probability"]
    own = {key: result[key] for key in ("win_probability", "deviation_gain", "converged")}
    own["claims"] = details["claims"]
    invented = {"village": 0.9, "werewolves": 0.05, "fox": 0.05}
    for other, complete in ((rates, True), (invented, False)):
        details["starts"] = [own, own | {"win_probability": other}]
        details["range"] = {side: sorted([rates[side], other[side]]) for side in rates}
        (folder / "result.json").write_text(json.dumps(result))
        verdict = verify_result(folder)
        assert (verdict.passed, verdict.complete) == (True, complete)


def test_no_cheap_response_beats_the_best_one():
    """It would, if it saw more than its side does."""
    tables = Tables(deck("VSKWF", talk="private", analysis="three_sided"), [StepTable()] * 3)
    for side in tables.books:
        response = Response(tables.game, tables.books, side).practise()
        assert response.refutation(tables.best_response(side)) is None


@pytest.mark.parametrize("chance", [0.0, 0.01, 0.3, 0.9, 1.0])
def test_surprise_bounds_the_binomial_tail(chance):
    for wins in range(101):
        tail = binom.sf(wins - 1, 100, chance)
        assert tail <= math.exp(-surprise(wins, 100, chance)) * (1 + 1e-9)
