"""The Duel's chapter, from real results."""

import re

import pytest

from werewolf_solver import solve


def test_the_printed_duel(report, duel_folder):
    text = report(duel_folder)
    assert text.index("The Duel is fair to both roles.") < text.index("## The Duel")
    assert "The leader wins 82.7% of matches at 2-1, and 94.0% at 2-0." in text
    assert "from 50% to 75.3%" in text
    assert "Only when ahead" in text
    assert "| Day 2 | 3 in 5 | 2 in 5 | 1 in 5 |" in text
    assert "Assumed: two winning Villagers score one victory each." in text


def test_the_crib_sheet_costs_what_solve_exploit_finds(report, duel_folder, run_solve, tmp_path):
    stated = re.search(r"wins at most ([\d.]+)% of matches", report(duel_folder))[1]
    sheet = tmp_path / "report" / "crib-sheet.csv"
    found = run_solve("exploit", "--config", "duel", sheet, "--json").json["opponent_wins"]
    assert 0.5 < found <= float(stated) / 100 < found + 1e-4


@pytest.mark.parametrize(
    ("keys", "verdict", "chance"),
    [
        (
            {"days": 3, "footprints": 1, "victories": 8},
            "is not fair: it favours the Villager",
            "75.0%",
        ),
        ({"days": 3, "two_villagers": "replay"}, "is not fair: it favours the Werewolf", "25.0%"),
        ({"days": 2, "villager_cards": 1}, "is not fair: it favours the Werewolf", "0.0%"),
        ({"days": 1, "footprints": 1, "victories": 1}, "is fair", "50.0%"),
        ({"days": 4, "objective": "round"}, "is not fair: it favours the Werewolf", "40.0%"),
    ],
)
def test_the_verdict_follows_the_numbers(report, tmp_path, keys, verdict, chance):
    solve("duel", keys, out=tmp_path / "duel")
    text = report(tmp_path / "duel")
    assert f"The Duel {verdict}" in text
    assert f"**{chance}** of rounds against the Werewolf" in text


def test_an_unfinished_table_gets_no_verdict(report, tmp_path):
    solve("duel", time_limit=0, out=tmp_path / "duel")
    text = report(tmp_path / "duel")
    assert "not solved closely enough" in text
    assert "is fair" not in text


def test_only_fair_settings_of_the_same_rules_are_marked(report, duel_folder, tmp_path):
    for name, keys in enumerate([(3, 2, 3), (4, 2, 3), (1, 1, 2)]):
        settings = dict(zip(("days", "footprints", "victories"), keys, strict=True))
        solve("duel", settings, out=tmp_path / "grid" / str(name))
    text = report(duel_folder, tmp_path / "grid")
    assert re.findall(r"Days (\d), Footprints (\d): 50.0% fair", text) == [("3", "2"), ("5", "3")]
    assert "Days 4, Footprints 2: 60.0%;" in text
    assert "| victories=2, days=1, footprints=1 | Villager beats Werewolf 50.0%;" in text


def test_a_table_that_was_not_saved_is_asked_for(report, run_solve, tmp_path):
    run_solve(
        "sweep", "--config", "duel", "--vary", "days=5", "--no-tables", "--out", tmp_path / "d"
    )
    assert "Not in these results: the strategy table." in report(tmp_path / "d")
    assert (
        "solve --config duel --out duel"
        in run_solve("report", tmp_path / "d", "--out", tmp_path).out
    )
