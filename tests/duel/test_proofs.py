"""`--exact`, the exported round, and what `solve verify` catches."""

import csv
import json
import shutil
from fractions import Fraction

import pytest

import werewolf_solver
from duel import oracle
from werewolf_models.config import DuelConfig
from werewolf_models.duel import Outcome
from werewolf_models.errors import InputError
from werewolf_solver.cli import summary_duel
from werewolf_solver.duel import exact
from werewolf_solver.duel.export import round_game

SMALL = {"days": 2, "footprints": 2, "victories": 2}
NO_FRACTION = {"days": 3, "footprints": 3, "villager_cards": 3}
NOT_CLAIMS = {"seconds", "solve_seconds", "iterations", "tolerance", "format_version"}


def bounds(result, score):
    detail = oracle.by_score(result["details"]["scores"])[score]
    return Fraction(detail["exact_lower"]), Fraction(detail["exact_upper"])


@pytest.mark.parametrize("method", [None, "lp"])
def test_the_printed_values_are_proven(saved, method):
    result, folder = saved(method, exact=True)
    proven = {score: one["exact"] for score, one in oracle.by_score(result["scores"]).items()}
    assert (proven[2, 1], proven[1, 2]) == ("5731/6931", "1200/6931")
    assert (proven[2, 0], proven[0, 0]) == ("45158761/48038761", "1/2")
    assert float(Fraction(proven[1, 0])) == pytest.approx(0.752873337161, abs=1e-12)
    assert werewolf_solver.verify_result(folder)


def test_a_value_without_a_short_fraction_gets_tight_bounds(saved):
    result, folder = saved(exact=True, **NO_FRACTION)
    proven = oracle.by_score(result["scores"])
    assert (proven[1, 0]["exact"], proven[0, 0]["exact"]) == (None, "1/2")
    lower, upper = bounds(result, (1, 0))
    assert 0 < upper - lower < 1e-25
    assert werewolf_solver.verify_result(folder)


def test_the_summary_tells_a_proof_from_bounds(saved):
    assert "proven: exactly 5731/6931" in "".join(summary_duel.lines(saved(exact=True)[0]))
    lines = summary_duel.lines(saved(exact=True, **NO_FRACTION)[0])
    assert any("1-0" in line and "proven rational bounds" in line for line in lines)


def test_replay_is_proven(saved):
    result, folder = saved(exact=True, two_villagers="replay")
    proven = oracle.by_score(result["scores"])
    assert [proven[at]["exact"] for at in [(1, 0), (2, 0), (2, 1)]] == ["11/16", "7/8", "3/4"]
    assert werewolf_solver.verify_result(folder)


@pytest.mark.parametrize(
    "keys",
    [
        {"days": 3, "footprints": 2, "victories": 5},
        {"days": 4, "footprints": 1, "villager_cards": 6},
        {"days": 2, "footprints": 3},
        {"victories": 1},
        NO_FRACTION,
    ],
    ids=str,
)
def test_proven_bounds_hold_the_lps_values(saved, keys):
    result, folder = saved(exact=True, **keys)
    for score, entry in oracle.by_score(saved("lp", **keys)[0]["scores"]).items():
        assert list(map(float, bounds(result, score))) == pytest.approx(
            [entry["value"]] * 2, abs=1e-10
        )
    assert werewolf_solver.verify_result(folder)


def test_a_proof_out_of_reach_gives_rational_bounds(monkeypatch, tmp_path):
    monkeypatch.setattr(exact, "EXACT_HISTORIES", 0)
    result = werewolf_solver.solve("duel", exact=True, out=tmp_path)
    lower, upper = bounds(result, (2, 1))
    assert lower < Fraction(5731, 6931) < upper < lower + Fraction(1, 10**8)
    assert oracle.by_score(result["scores"])[2, 1]["exact"] is None
    assert werewolf_solver.verify_result(tmp_path)


def test_an_exported_round_has_exact_stakes():
    stakes = round_game(DuelConfig(), (2, 1)).stakes
    assert [stakes[outcome] for outcome in Outcome] == [1, Fraction(1, 2), 1, Fraction(5731, 6931)]
    assert round_game(DuelConfig(), (0, 2)).stakes[Outcome.FIRST] == Fraction(1200, 6931)
    assert round_game(DuelConfig(), (2, 2)).stakes[Outcome.BOTH] == Fraction(1, 2)
    with pytest.raises(InputError, match="3-0"):
        round_game(DuelConfig(), (3, 0))


def changed(value):
    if isinstance(value, bool):
        return [not value]
    if value is None:
        return ["1/2"]
    if isinstance(value, str):
        nudge = Fraction(1, 10**40)
        return [str(Fraction(value) + nudge), str(Fraction(value) - nudge)]
    return [value + 1] if isinstance(value, int) else [value + 1e-11, value - 1e-11]


def claims(node):
    """The holder and key of every number, flag and exact value in a result."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from claims(value)
        elif key not in NOT_CLAIMS and (not isinstance(value, str) or value[0].isdigit()):
            yield node, key


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("objective", ["match", "round"])
def test_any_changed_number_in_the_result_fails(saved, tmp_path, objective, exact):
    folder = shutil.copytree(saved(exact=exact, objective=objective, **SMALL)[1], tmp_path / "copy")
    result = json.loads((folder / "result.json").read_text())
    for holder, key in list(claims(result)):
        right = holder[key]
        if (objective, key) == ("round", "victories"):
            continue
        for wrong in changed(right):
            holder[key] = wrong
            (folder / "result.json").write_text(json.dumps(result))
            assert not werewolf_solver.verify_result(folder), (key, holder[key])
        holder[key] = right


def write(folder, name, rows):
    with (folder / name).open("w", newline="") as table:
        writer = csv.DictWriter(table, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("name", ["strategy.csv", "strategy_exact.csv"])
def test_any_changed_number_in_a_table_fails(saved, tmp_path, name):
    folder = shutil.copytree(saved(exact=True, **SMALL)[1], tmp_path / "copy")
    rows = oracle.rows(folder, name)
    nudge = Fraction(1, 10**11 if name == "strategy.csv" else 10**40)
    for row in rows[::3]:
        for column in row.keys() - {"role", "history"}:
            right = row[column]
            row[column] = Fraction(right or 0) + nudge
            write(folder, name, rows)
            assert not werewolf_solver.verify_result(folder), (row, column)
            row[column] = right
    write(folder, name, rows)
    assert werewolf_solver.verify_result(folder)


def test_a_legal_but_worse_rational_mix_fails_the_proof(saved, run_solve, tmp_path):
    folder = shutil.copytree(saved(exact=True)[1], tmp_path / "copy")
    rows = oracle.rows(folder, "strategy_exact.csv")
    row = next(row for row in rows if (row["own_wins"], row["other_wins"]) == ("2", "1"))
    row["shield"] = Fraction(row["shield"]) + Fraction(1, 10**40)
    row["torch"] = 1 - row["shield"]
    write(folder, "strategy_exact.csv", rows)
    assert run_solve("verify", folder).code == 1
    failed = [one.claim for one in werewolf_solver.verify_result(folder).checks if not one.passed]
    assert failed == ["the value at 1-2 is exactly 1200/6931"]


@pytest.mark.parametrize("edit", [lambda rows: rows[:-1], lambda rows: rows + rows[:1]])
def test_a_missing_or_repeated_row_fails(saved, run_solve, tmp_path, edit):
    folder = shutil.copytree(saved(**SMALL)[1], tmp_path / "copy")
    write(folder, "strategy.csv", edit(oracle.rows(folder)))
    assert run_solve("verify", folder).code == 1
