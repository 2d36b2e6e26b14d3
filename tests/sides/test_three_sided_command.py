"""The three-sided result as a user asks for it."""

import pytest

from werewolf_solver.cli import summary_three_sided
from werewolf_solver.formats.result import result_config

THREE = ("--set", "analysis=three_sided")
SMALL = (
    *("--config", "mansion9", *THREE),
    *("--set", "villagers=1", "--set", "mediums=0", "--set", "werewolves=1"),
)


def test_public_states_export_three_tables_that_verify(run_solve, tmp_path):
    run = run_solve(*SMALL, "--method", "cfr", "--json", "--out", str(tmp_path / "out"))
    result = run.json
    assert (run.code, result["method"], result["converged"]) == (0, "cfr", True)
    assert result["files"] == ["fox.csv", "village.csv", "werewolves.csv"]
    assert sum(result["win_probability"].values()) == pytest.approx(1)
    assert sum(row["chance"] for row in result["details"]["claims"]["fox"]) == pytest.approx(1)
    assert result["iterations"] > 0
    assert run_solve("verify", str(tmp_path / "out")).code == 0


def test_starts_are_seeded_and_give_the_range_of_those_that_converged(run_solve):
    command = (
        *SMALL,
        "--set",
        "villagers=3",
        "--set",
        "seers=0",
        "--method",
        "cfr",
        "--starts",
        "4",
    )
    details = run_solve(*command, "--json").json["details"]
    rates = [start["win_probability"] for start in details["starts"] if start["converged"]]
    for side, (low, high) in details["range"].items():
        assert (low, high) == (min(row[side] for row in rates), max(row[side] for row in rates))
    assert details["range"]["fox"][1] - details["range"]["fox"][0] > 1e-3
    assert run_solve(*command, "--json").json["details"] == details
    assert (
        run_solve(*command, "--seed", "1", "--json").json["details"]["starts"] != details["starts"]
    )


def test_the_summary_speaks_of_one_equilibrium(run_solve):
    text = run_solve(*SMALL, "--method", "cfr", "--starts", "2").out
    assert "in one equilibrium" in text
    assert "2 of 2 starts converged" in text
    assert "the win rates" not in text.lower()


def test_no_time_gives_bounds_and_no_range(run_solve):
    run = run_solve("--config", "mansion9", *THREE, "--time-limit", "0", "--starts", "3", "--json")
    assert (run.code, run.json["converged"], run.json["details"]["range"]) == (3, False, None)
    assert max(run.json["deviation_gain"].values()) > 0.1
    text = "\n".join(summary_three_sided.lines(result_config(run.json), run.json))
    assert "No equilibrium was reached" in text
    assert "0 of 3 starts converged (1 ran before the stop)" in text


@pytest.mark.parametrize(("gain", "shown"), [(1.04e-4, "1.1e-04"), (9.94e-3, "1.0e-02")])
def test_a_gain_is_rounded_up(run_solve, gain, shown):
    result = run_solve(*SMALL, "--method", "cfr", "--json").json
    result["deviation_gain"]["village"] = gain
    assert f"gains at most {shown}" in summary_three_sided.lines(result_config(result), result)[1]


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (("--method", "lp"), "needs two sides"),
        (("--exact",), "--exact"),
        (("--set", "villagers=14"), "20 players and 3,420 ways"),
    ],
)
def test_refusals_name_their_cause(run_solve, extra, cause):
    run = run_solve("--config", "mansion9", *THREE, *extra)
    assert run.code == 2
    assert cause in run.err


def test_lp_serves_a_small_deck_without_a_fox(run_solve):
    result = run_solve(*SMALL, "--set", "foxes=0", "--method", "lp", "--json").json
    assert result["win_probability"]["village"] == pytest.approx(1 / 2, abs=1e-6)


@pytest.mark.slow
def test_the_full_deck_converges_and_verifies(run_solve, tmp_path):
    result = run_solve("--config", "mansion9", *THREE, "--json", "--out", str(tmp_path / "o")).json
    assert max(result["deviation_gain"].values()) <= 1e-3
    assert result["win_probability"]["village"] >= 23 / 76 - 1e-3
    assert run_solve("verify", str(tmp_path / "o")).code == 0
