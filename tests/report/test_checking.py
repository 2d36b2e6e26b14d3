"""A report checks each folder: it refuses one that fails, and marks what was not checked."""

import json
import re
import shutil
from pathlib import Path

import pytest

from werewolf_solver import verify

RELEASE = Path(__file__).parents[1] / "formats" / "stored" / "6ae7b4e"
NINE_TENTHS = {"village_guarantee": {"lower": 0.9, "upper": 0.9, "exact": "9/10"}}
TOO_MUCH = {"win_probability": {"village": 0.9, "werewolves": 0.9, "fox": 0.9}}
NO_TABLES = {"files": []}


@pytest.fixture
def copy(tmp_path):
    """A stored result with some fields changed. With no `files`, it has no tables either."""

    def make(name, changes=None):
        folder = shutil.copytree(RELEASE / name, tmp_path / name)
        result = json.loads((folder / "result.json").read_text()) | (changes or {})
        (folder / "result.json").write_text(json.dumps(result))
        for table in folder.glob("*.csv"):
            if table.name not in result["files"]:
                table.unlink()
        return folder

    return make


@pytest.fixture
def refused(run_solve, tmp_path):
    def run(folder):
        run = run_solve("report", RELEASE / "round", folder, "--out", tmp_path / "refused")
        named = f"{folder} fails its check" in run.err
        return run.code == 1 and named and not (tmp_path / "refused").exists()

    return run


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("open-exact", NINE_TENTHS),
        ("open-exact", NINE_TENTHS | NO_TABLES),
        ("sides-cfr", TOO_MUCH | NO_TABLES),
        ("sides-tree", TOO_MUCH),
        ("no-talk", TOO_MUCH),
        ("duel", {"exploitability": 0.5}),
        ("tree-file", {"values": [1, -1]}),
    ],
)
def test_an_edited_result_is_refused(copy, refused, name, changes):
    assert refused(copy(name, changes))


@pytest.mark.parametrize("name", ["strategy.csv", "result.json"])
def test_a_damaged_file_is_refused(copy, refused, name):
    folder = copy("duel")
    (folder / name).write_text((folder / name).read_text()[:-40])
    assert refused(folder)


def test_a_lost_table_is_refused(copy, refused):
    folder = copy("duel")
    (folder / "strategy.csv").unlink()
    assert refused(folder)


def questions(text):
    """The verdicts, and then each section but the last, which explains the flags."""
    return text.split("\n### ")[:-1]


def test_proven_results_carry_no_mark(report):
    text = "".join(questions(report(RELEASE / "duel", RELEASE / "open-exact")))
    assert "it is exactly 8/9" in text
    assert "not checked" not in text.replace("(upper ends not checked)", "")


@pytest.mark.parametrize("name", ["duel", "open-exact", "private-lp", "sides-cfr"])
def test_every_part_with_a_figure_is_marked_if_the_tables_were_not_saved(
    copy, report, tmp_path, name
):
    folder = copy(name, NO_TABLES)
    result = json.loads((folder / "result.json").read_text())
    result["details"].pop("no_talk", None)  # Those rates need no table, and are checked.
    (folder / "result.json").write_text(json.dumps(result))
    text = report(folder)
    verdict, *sections = questions(text)
    assert "not checked" in re.search(r"\*\*(.*?)\*\*", verdict)[1]
    assert [
        part for part in sections if re.search(r"\d%", part) and "not checked" not in part
    ] == []
    assert "is exactly" not in text
    for chart in (tmp_path / "report").glob("*.svg"):
        assert "checked" in chart.read_text("utf-8")


def test_a_variant_marks_only_the_answers_that_draw_on_it(report):
    text = report(RELEASE / "mansion-sweep" / "talk=open", RELEASE / "bare-sweep")
    marked = [part.partition("\n")[0] for part in questions(text) if "(not checked)" in part]
    assert "What is each card worth?" in marked
    assert "Is it fair to each side?" not in marked


def test_only_a_changed_folder_is_checked_again(copy, report, refused, monkeypatch, tmp_path):
    folder, checked, check = copy("duel"), [], verify.verify_folder
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(
        verify, "verify_folder", lambda path, **how: checked.append(path) or check(path, **how)
    )
    assert report(folder) == report(folder)
    assert checked == [folder]
    table = folder / "strategy.csv"
    table.write_text(table.read_text().replace("0.5", "0.4"))
    assert refused(folder)


def test_a_cache_that_cannot_be_written_does_no_harm(report, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert "The Duel is fair" in report(RELEASE / "duel")
