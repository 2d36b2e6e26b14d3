"""What a report reads, writes and refuses."""

import csv
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_markdown_has_its_charts_beside_it(report, duel_folder, mansion, tmp_path):
    text = report(duel_folder, mansion("m", rates=(0.2, 0.4, 0.4)))
    out = tmp_path / "report"
    charts = re.findall(r"\]\((chart-[a-z-]+\.svg)\)", text)
    assert names(out) == {*charts, "index.html", "report.md", "crib-sheet.csv"}
    assert len(charts) == (out / "index.html").read_text("utf-8").count('role="img"') >= 4
    for chart in charts:
        assert ElementTree.parse(out / chart).getroot().tag == "{http://www.w3.org/2000/svg}svg"


def test_a_new_report_replaces_only_the_old_one(report, duel_folder, mansion, tmp_path):
    out = tmp_path / "report"
    report(duel_folder)
    (out / "chart-mine.svg").write_text("<svg/>")
    report(mansion("m", rates=(0.2, 0.4, 0.4)))
    assert "chart-mine.svg" in names(out)
    assert not [name for name in names(out) if "duel" in name or "crib" in name]


def test_the_crib_sheet_is_a_plain_table_that_is_kept_once_edited(
    report, run_solve, duel_folder, tmp_path
):
    report(duel_folder)
    report(duel_folder)
    sheet = tmp_path / "report" / "crib-sheet.csv"
    rows = list(csv.reader(sheet.read_text().splitlines()))
    assert rows[0] == ["role", "day", "footprints", "shield", "torch", "attack"]
    assert {len(row) for row in rows} == {6}
    edited = sheet.read_text().replace("1/2,1/2", "1/4,3/4")
    sheet.write_text(edited)
    assert run_solve("report", duel_folder, "--out", sheet.parent).code == 2
    assert sheet.read_text() == edited


def test_a_crib_sheet_with_a_title_is_still_read_and_replaced(
    report, run_solve, duel_folder, tmp_path
):
    report(duel_folder)
    sheet = tmp_path / "report" / "crib-sheet.csv"
    plain, exploit = sheet.read_text(), ("exploit", "--config", "duel", sheet, "--json")
    expected = run_solve(*exploit).json["opponent_wins"]
    sheet.write_text("Crib sheet of a werewolf-solver report: edit a copy\n" + plain)
    assert run_solve(*exploit).json["opponent_wins"] == expected
    report(duel_folder)
    assert sheet.read_text() == plain


@pytest.mark.parametrize("name", ["index.html", "report.md", "crib-sheet.csv"])
def test_somebody_elses_file_is_not_overwritten(run_solve, duel_folder, tmp_path, name):
    (tmp_path / name).write_text("mine")
    run = run_solve("report", duel_folder, "--out", tmp_path)
    assert run.code == 2
    assert f"{name} is not part of an earlier report" in run.err
    assert names(tmp_path) == {name}


@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "is not a folder"), (".", "holds no result.json")]
)
def test_a_folder_without_results_is_named(run_solve, duel_folder, tmp_path, name, cause):
    run = run_solve("report", duel_folder, tmp_path / name, "--out", tmp_path / "report")
    assert run.code == 2
    assert cause in run.err
    assert not names(tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        {"village_guarantee": None},
        {"village_guarantee": {"lower": 0.6, "upper": 0.5}},
        {"village_guarantee": {"lower": "<b>", "upper": 1e300}},
        {"details": {"opening": [{"claims": ["<script>"], "execute": {}}]}},
        {"config": {"werewolves": 0}},
        {"game": "duel"},
    ],
)
def test_a_damaged_result_is_named(run_solve, mansion, tmp_path, damage):
    path = mansion("m", bounds=(0.3, 0.3)) / "result.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    run = run_solve("report", path.parent, "--out", tmp_path / "report")
    assert run.code == 2
    assert f"{path} is damaged" in run.err


def test_points_without_a_result_are_owned_up_to(report, mansion, tmp_path):
    mansion("a", bounds=(0.3, 0.3), sweep=True)
    rows = "point,status\na,solved\nb,failed\nc,invalid\nd,pending\n"
    (tmp_path / "results" / "summary.csv").write_text(rows)
    assert "without a result: 1 failed and 1 pending" in report(tmp_path / "results")


def test_markup_is_escaped_in_markdown(run_solve, mansion, tmp_path):
    folder = mansion("<b>a|b", bounds=(0.3, 0.3))
    run_solve("report", folder, "--title", "[x](y) <i>\n# z", "--out", tmp_path / "report")
    text = (tmp_path / "report" / "report.md").read_text("utf-8")
    assert r"# \[x\]\(y\) \<i\> \# z" in text
    assert r"| \<b\>a\|b |" in text


def test_a_report_loads_no_solver_and_is_the_same_each_time(report, duel_folder, tmp_path):
    script = (
        "import sys; from werewolf_solver.cli.main import exit_code; exit_code(sys.argv[1:]); "
        "sys.exit(any(name.startswith('werewolf_solver.engine') for name in sys.modules))"
    )
    arguments = ["report", duel_folder, "--out", tmp_path / "again"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    report(duel_folder)
    for path in (tmp_path / "report").iterdir():
        assert path.read_bytes() == (tmp_path / "again" / path.name).read_bytes()
