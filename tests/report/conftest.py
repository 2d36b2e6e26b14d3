"""Results for reports to draw."""

import json

import pytest

from werewolf_models.config import config_keys, make_config
from werewolf_solver import solve


@pytest.fixture(scope="session")
def duel_folder(tmp_path_factory):
    """The printed Duel's output folder."""
    folder = tmp_path_factory.mktemp("results") / "duel"
    solve("duel", out=folder)
    return folder


@pytest.fixture
def taken_as_proven(monkeypatch):
    """Let made-up results through, to test what is drawn from them."""
    monkeypatch.setattr("werewolf_solver.report.results.is_proven", lambda folder: True)


@pytest.fixture
def mansion(tmp_path, taken_as_proven):
    """Save a Mansion result with made-up numbers, to see what a report makes of them."""

    def save(name, *, bounds=None, rates=None, gain=None, details=None, sweep=False, **keys):
        converged = keys.pop("converged", True)
        sides = ("village", "werewolves", "fox")
        if rates:
            keys |= {"talk": "none"} if gain is None else {"analysis": "three_sided"}
        result = {
            "format_version": 1,
            "game": "mansion",
            "config": config_keys(make_config({"game": "mansion", **keys})),
            "method": "cfr",
            "converged": converged,
            "details": details or {},
            **({"sweep": {}} if sweep else {}),
        }
        if bounds:
            result["village_guarantee"] = {"lower": bounds[0], "upper": bounds[1], "exact": None}
        if rates:
            result["win_probability"] = dict(zip(sides, rates, strict=True))
        if gain is not None:
            result["deviation_gain"] = dict.fromkeys(sides, gain)
        folder = tmp_path / "results" / name
        folder.mkdir(parents=True)
        (folder / "result.json").write_text(json.dumps(result))
        return folder

    return save


@pytest.fixture
def report(run_solve, tmp_path):
    """Write a report into tmp_path/report, and return its Markdown without the escapes."""

    def write(*arguments):
        run = run_solve("report", *arguments, "--out", tmp_path / "report")
        assert run.code == 0, run.err
        return (tmp_path / "report" / "report.md").read_text("utf-8").replace("\\", "")

    return write
