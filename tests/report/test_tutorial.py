"""The designer's tutorial and the script of results/, run as written."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

from werewolf_solver.cli import sweep

ROOT = Path(__file__).resolve().parents[2]


def test_the_designers_tutorial(run_solve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (ROOT / "docs" / "tutorial-designer.md").read_text("utf-8")
    printed = ""
    for kind, block in re.findall(r"```(sh|text)\n(.*?)\n```", tutorial, re.DOTALL):
        if kind == "text":
            assert block in printed
            continue
        runs = [run_solve(*shlex.split(line)[1:]) for line in block.splitlines()]
        assert [run.code for run in runs] == [0] * len(runs), runs
        printed = "".join(run.out for run in runs)
    report = (tmp_path / "report" / "report.md").read_text("utf-8").replace("\\", "")
    assert "a Villager beats the Werewolf in 40.0%" in report
    assert "Days 3, Footprints 2: 50.0% fair" in report
    assert re.search(r"!\[.* 5 players, [\w, ]+: 50\.0%\]", report)
    assert re.findall("Not in these results: the guarantees? (.*?) ", report) == ["with", "of"]
    for chart in ("sides", "guarantee", "roles", "lying", "rules", "decks", "opening"):
        assert f"(chart-mansion-{chart}.svg)" in report


def test_remake_makes_named_parts_once(tmp_path):
    def remake(*parts):
        command = [sys.executable, ROOT / "results" / "remake.py", *parts, "--out", tmp_path]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    assert "--config duel --exact" in remake("duel")
    assert "--config duel --exact" not in remake("duel", "report")
    assert "The Duel is fair to both roles." in (tmp_path / "index.html").read_text("utf-8")


def test_the_published_sweeps_are_valid_and_share_their_decks(run_solve, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "solve_locally", lambda points, request, jobs: (_ for _ in ()))
    points = {}
    for name, part in runpy.run_path(ROOT / "results" / "remake.py")["PARTS"].items():
        if part.arguments.startswith("sweep"):
            run = run_solve(*part.arguments.split(), "--out", tmp_path / part.folder, "--json")
            assert {row["status"] for row in run.json["points"]} == {"pending"}
            points[name] = {json.dumps(row) for row in run.json["points"]}
    assert points["roles"] < points["decks"]
    assert [len(points[name]) for name in ("roles", "rules", "decks")] == [5, 6, 222]
