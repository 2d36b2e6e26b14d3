"""What a sweep records, and what it reuses. Points are solved in this process, to be quick."""

import json

import pytest

from werewolf_solver import solve, verify_result
from werewolf_solver.cli import sweep as cli
from werewolf_solver.sweep import task

DUELS = ("sweep", "--config", "duel", "--set", "footprints=2", "--vary", "days=2,3")


def edit(path, change):
    path.write_text(change(path.read_text()))


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    def solve_here(points, request, jobs):
        yield from (task.solve_point(point, request) for point in points)

    monkeypatch.setattr(cli, "solve_locally", solve_here)


@pytest.fixture
def reused(run_solve, tmp_path):
    def run(*flags):
        points = run_solve(*DUELS, "--out", tmp_path, "--json", *flags).json["points"]
        return [point["reused"] for point in points]

    return run


def test_each_point_is_an_output_folder_with_a_row(run_solve, summary, tmp_path):
    run = run_solve(*DUELS, "--out", tmp_path)
    assert run.code == 0
    assert "2 points: 2 solved" in run.out
    assert "[2/2]" in run.err
    rows = summary(tmp_path)
    for days in (2, 3):
        folder, row = tmp_path / f"days={days}", rows[f"days={days}"]
        alone = solve("duel", {"days": days, "footprints": 2})
        assert json.loads((folder / "result.json").read_text())["scores"] == alone["scores"]
        assert verify_result(folder)
        assert (row["status"], row["days"], row["footprints"]) == ("solved", str(days), "2")
        assert float(row["villager_beats_werewolf"]) == pytest.approx((days - 1) / (days + 1))


def test_mansion_rows_keep_guarantees_apart_from_win_rates(run_solve, summary, tmp_path):
    deck = ("--set", "villagers=4", "--set", "seers=0", "--set", "foxes=0")
    run_solve("sweep", "--config", "mansion5", *deck, "--vary", "talk=open,none", "--out", tmp_path)
    talk, silence = summary(tmp_path).values()
    assert float(talk["guarantee_lower"]) == pytest.approx(7 / 15, abs=1e-4)
    assert float(silence["village_wins"]) == pytest.approx(7 / 15)
    assert talk["village_wins"] == silence["guarantee_lower"] == ""


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("", "", True),
        ("", "--tolerance 1e-3", True),
        ("", "--no-tables", True),
        ("--exact", "", True),
        ("--tolerance 1e-3", "--tolerance 1e-4", False),
        ("--tolerance 1e-3", "", False),
        ("", "--set victories=2", False),
        ("", "--exact", False),
        ("--method cfr", "--method lp", False),
        ("", "--seed 1", False),
        ("--no-tables", "", False),
        ("--time-limit 0", "--time-limit 0", True),
        ("--time-limit 0", "--time-limit 60", False),
        ("--time-limit 0", "", False),
    ],
)
def test_a_point_is_reused_only_if_it_is_as_good(reused, first, second, kept):
    assert reused(*first.split()) == [False, False]
    assert reused(*second.split()) == [kept, kept]


@pytest.mark.parametrize(
    "damage",
    [
        lambda point: (point / "strategy.csv").unlink(),
        lambda point: (point / "strategy.csv").write_text(""),
        lambda point: edit(point / "strategy.csv", lambda text: text.partition("\n")[0]),
        lambda point: edit(point / "strategy.csv", lambda text: text[: len(text) // 2]),
        lambda point: edit(point / "result.json", lambda text: text.replace(": 0.5,", ": 0.6,")),
        lambda point: (point / "result.json").write_text('{"format_version": 1, "ga'),
        lambda point: solve("duel", {"days": 2, "footprints": 2}, tolerance=0.1, out=point),
    ],
)
def test_a_damaged_or_replaced_point_is_solved_again(reused, tmp_path, damage):
    reused()
    damage(tmp_path / "days=2")
    assert reused() == [False, True]


def test_a_mansion_whose_table_has_lost_its_rows_is_solved_again(run_solve, tmp_path):
    sweep = ("sweep", "--config", "mansion4", "--vary", "talk=open,private", "--out", tmp_path)
    run_solve(*sweep)
    edit(tmp_path / "talk=open" / "village.csv", lambda text: text.partition("\n")[0])
    assert [point["reused"] for point in run_solve(*sweep, "--json").json["points"]] == [
        False,
        True,
    ]
    assert verify_result(tmp_path / "talk=open")


def test_resuming_checks_no_point_that_is_as_it_was_written(reused, monkeypatch):
    reused()
    monkeypatch.delattr("werewolf_solver.verify.verify_folder")
    assert reused() == [True, True]


def test_a_stopped_point_does_not_replace_a_better_one(run_solve, summary, tmp_path):
    run_solve(*DUELS, "--tolerance", 1e-6, "--out", tmp_path)
    before = (tmp_path / "days=3" / "result.json").read_text()
    run = run_solve(*DUELS, "--time-limit", 0, "--out", tmp_path)
    assert run.code == 3
    assert "days=3 stopped: kept the earlier result" in run.out
    assert (tmp_path / "days=3" / "result.json").read_text() == before
    assert float(summary(tmp_path)["days=3"]["exploitability"]) <= 1e-6


def test_no_tables_keeps_only_results(run_solve, tmp_path):
    run_solve(*DUELS, "--no-tables", "--out", tmp_path)
    assert [path.name for path in tmp_path.glob("*/*")] == ["result.json"] * 2


def test_bad_points_are_recorded_and_do_not_stop_the_rest(
    run_solve, summary, tmp_path, monkeypatch
):
    def faulty(config, *rest, answer=task.answer):
        if config.days == 2:
            raise RuntimeError("=1+1")
        return answer(config, *rest)

    sweep = ("sweep", "--config", "duel", "--vary", "days=0,2,999,3", "--out", tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(task, "answer", faulty)
        run = run_solve(*sweep)
    rows = summary(tmp_path)
    assert run.code == 3
    assert [row["status"] for row in rows.values()] == ["invalid", "failed", "refused", "solved"]
    assert rows["days=0"]["message"] == "days must be at least 1"
    assert "days=2 failed: RuntimeError" in run.out
    run_solve(*sweep)
    assert summary(tmp_path)["days=2"]["status"] == "solved"


def test_a_point_out_of_time_keeps_its_bounds(run_solve, summary, tmp_path):
    run = run_solve(*DUELS, "--time-limit", 0, "--out", tmp_path)
    row = summary(tmp_path)["days=3"]
    assert (run.code, row["status"]) == (3, "stopped")
    assert float(row["exploitability"]) > 1e-9


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--vary days=0,-1", "no point of this sweep is valid"),
        ("--vary days=3 --tolerance 0", "tolerance"),
        ("--vary days=3 --jobs 2 --scheduler nowhere", "cannot go with"),
    ],
)
def test_a_refusal_writes_nothing(run_solve, tmp_path, flags, cause):
    run = run_solve("sweep", "--config", "duel", *flags.split(), "--out", tmp_path / "out")
    assert run.code == 2
    assert cause in run.err
    assert not (tmp_path / "out").exists()


def test_somebody_elses_summary_is_not_overwritten(run_solve, tmp_path):
    (tmp_path / "summary.csv").write_text("my,own\n")
    assert run_solve(*DUELS, "--out", tmp_path).code == 2
    assert (tmp_path / "summary.csv").read_text() == "my,own\n"
