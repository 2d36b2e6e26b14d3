"""The designer's tutorial and the script of results/, run as written."""

import csv
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from werewolf_solver import load_result
from werewolf_solver.cli import sweep

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests" / "formats" / "stored" / "6ae7b4e"
PUBLISHED = [path.relative_to(ROOT / "results") for path in (ROOT / "results").rglob("*.json")]


def test_the_designers_tutorial(run_solve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (ROOT / "docs" / "tutorial-designer.md").read_text("utf-8")
    printed = ""
    for kind, block in re.findall(r"```(sh|text|toml)\n(.*?)\n```", tutorial, re.DOTALL):
        if kind == "toml":
            Path("mine.toml").write_text(block)
        elif kind == "text":
            assert block in printed
        else:
            runs = [run_solve(*shlex.split(line)[1:]) for line in block.splitlines()]
            assert [run.code for run in runs] == [0] * len(runs), runs
            printed += "".join(run.out for run in runs)
    report, duel = (
        Path(name, "report.md").read_text("utf-8") for name in ("report", "duel-report")
    )
    assert "Days 3, Footprints 2: 50.0% fair" in duel
    assert float(re.search(r"([\d.]+)%\*\* of games go to the Fox", report)[1]) > 50
    chart = re.search(r"!\[Who wins after each change.*", report)[0]
    with Path("changes/summary.csv").open() as file:
        points = {row["point"]: row for row in csv.DictReader(file)}
    assert [row["cards.Kitsune.count"] for row in points.values()] == ["", "0", "", "", ""]
    assert {row["status"] for row in points.values()} == {"solved"}
    for point, label in (("reveal_roles", "shown on death"), ("fox_counts", "with the Village")):
        details = load_result(f"changes/change={point}")["details"]
        assert details["starts_asked"] == 3
        shares = [
            " to ".join(dict.fromkeys(f"{100 * end:.1f}" for end in ends))
            for ends in details["range"].values()
        ]
        assert "{}: Village {}%, Werewolves {}%, Fox {}%".format(label, *shares) in chart
        assert re.search(" +".join([f"change={point}", *shares]), printed)


def test_remake_makes_named_parts_once(tmp_path):
    def remake(*parts):
        command = [sys.executable, ROOT / "results" / "remake.py", *parts, "--out", tmp_path]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    assert "--config duel --exact" in remake("duel")
    assert "--config duel --exact" not in remake("duel", "report")
    assert "The Duel is fair to both roles." in (tmp_path / "index.html").read_text("utf-8")


def test_remake_drops_large_tables_and_the_report_says_so(run_solve, report, tmp_path):
    pack = runpy.run_path(ROOT / "results" / "remake.py")["pack"]
    for most_bytes, flagged in ((100_000, False), (10, True)):
        folder = shutil.copytree(STORED / "open-exact", tmp_path / str(most_bytes))
        pack(folder, most_bytes)
        assert not list(folder.glob("*.csv"))
        assert (run_solve("verify", folder, "--strict").code != 0) == flagged
        assert ("(not checked)" in report(folder).partition("## ")[0]) == flagged


def test_the_published_folders_are_those_that_remake_names(run_solve, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "solve_locally", lambda points, request, jobs: (_ for _ in ()))
    script = runpy.run_path(ROOT / "results" / "remake.py")
    parts = script["PARTS"]
    assert {path.parts[0] for path in PUBLISHED} == {*parts, script["KEPT"]}
    for name, command in parts.items():
        if command.startswith("sweep"):
            run = run_solve(*command.split(), "--out", tmp_path / name, "--json")
            assert {row["status"] for row in run.json["points"]} == {"pending"}
            saved = {path.parent.name for path in PUBLISHED if path.parts[0] == name}
            assert {row["point"] for row in run.json["points"]} == saved
