"""The designer's tutorial and the script of results/, run as written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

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
