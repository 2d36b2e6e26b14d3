import copy
import json
import random
import re
import shutil
from fractions import Fraction

import pytest

import werewolf_solver

BLUFF = """EFG 2 R "The same door reached two ways" { "Wolf" "Knight" }
c "" 1 "" { "hungry" 1/4 "fed" 3/4 } 0
p "" 1 1 "" { "knock" "leave" } 0
p "" 2 1 "door" { "open" "bar" } 0
t "" 1 "" { 4, -4 }
t "" 2 "" { 0, 0 }
t "" 2
p "" 1 2 "" { "knock" "leave" } 0
p "" 2 1 0
t "" 3 "" { -2, 2 }
t "" 4 "" { 1, -1 }
t "" 2
"""
INSPECTION = 'NFG 1 R "Inspection" { "Worker" "Boss" } { 2 2 } 2 0 0 3 0 1 1 0'
UNCHECKABLE = {"format_version", "seconds", "solve_seconds", "iterations", "tolerance"}


@pytest.fixture(
    params=[(BLUFF, False), (BLUFF, True), (INSPECTION, False), (INSPECTION, True)],
    ids=["value", "exact value", "general", "exact general"],
)
def folder(request, tmp_path):
    """An output folder, moved away from a game file that no longer exists."""
    text, exact = request.param
    (tmp_path / "game.efg").write_text(text)
    werewolf_solver.solve(tmp_path / "game.efg", exact=exact, out=tmp_path / "first")
    (tmp_path / "game.efg").unlink()
    moved = shutil.move(tmp_path / "first", tmp_path / "out")
    assert werewolf_solver.verify_result(moved)
    return moved


def places(value, path=()):
    """The path to every value inside a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key), value[key]
            yield from places(value[key], (*path, key))


def write_with(folder, result, path, value):
    changed = inside = copy.deepcopy(result)
    for key in path[:-1]:
        inside = inside[key]
    inside[path[-1]] = value
    (folder / "result.json").write_text(json.dumps(changed))


def test_any_changed_number_of_the_result_fails(folder, run_solve):
    result = werewolf_solver.load_result(folder)
    tried = 0
    for path, value in places(result):
        if isinstance(value, str) and re.fullmatch(r"-?\d+(/\d+)?", value):
            changed = str(Fraction(value) + Fraction(1, 10**30))
        elif type(value) in (int, float) and path[-1] not in UNCHECKABLE:
            changed = value + 1e-9
        else:
            continue
        write_with(folder, result, path, changed)
        assert run_solve("verify", folder).code == 1, path
        tried += 1
    assert tried >= 8


def test_any_changed_number_of_the_table_or_the_game_fails(folder, run_solve):
    for name in werewolf_solver.load_result(folder)["files"]:
        text = (folder / name).read_text()
        for number in re.finditer(r"(?<![.\d])\d+(\.\d+)?", text):
            changed = float(number[0]) + 1e-9 if number[1] else int(number[0]) + 1
            (folder / name).write_text(f"{text[: number.start()]}{changed}{text[number.end() :]}")
            assert run_solve("verify", folder).code == 1, (name, number)
        (folder / name).write_text(text)


def test_a_claim_of_exactness_needs_a_proof(folder):
    result = werewolf_solver.load_result(folder)
    guesses = [str(Fraction(value).limit_denominator(100)) for value in result["values"]]
    write_with(folder, result, ["values_exact"], guesses)
    assert werewolf_solver.verify_result(folder).passed == all(result["values_exact"])


def test_missing_and_repeated_rows_are_named(folder, run_solve):
    lines = (folder / "strategy.csv").read_text().splitlines(keepends=True)
    (folder / "strategy.csv").write_text("".join(lines[:-1]))
    assert "no row for player 2, information set 1, action 2" in run_solve("verify", folder).out
    (folder / "strategy.csv").write_text("".join([*lines, lines[1]]))
    assert f"line {len(lines) + 1}: this action already" in run_solve("verify", folder).out


def test_a_folder_saved_again_by_a_spreadsheet_still_passes(folder):
    header, *rows = (folder / "strategy.csv").read_text().splitlines()
    text = "\n".join(["Strategies", header.upper(), *reversed(rows)])
    (folder / "strategy.csv").write_text(text.replace(",", ";").replace(".", ","))
    for path in folder.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert werewolf_solver.verify_result(folder)


def test_damage_is_a_failure_and_never_a_traceback(folder, run_solve):
    result = werewolf_solver.load_result(folder)
    rng = random.Random(0)
    for path, _ in places(result):
        junk = rng.choice([None, "x", [], {}, [[]], True, -1, 10**400, float("nan")])
        write_with(folder, result, path, junk)
        assert run_solve("verify", folder).code in (0, 1, 2)
    write_with(folder, result, ["method"], result["method"])
    for path in list(folder.iterdir()):
        whole = path.read_bytes()
        for damaged in (b"", whole[: len(whole) // 2], rng.randbytes(99), b"[" * 100_000):
            path.write_bytes(damaged)
            assert run_solve("verify", folder).code == 1, path
        path.unlink()
        assert run_solve("verify", folder).code == (2 if path.name == "result.json" else 1)
        path.write_bytes(whole)


def test_the_gains_of_a_poor_profile_are_found(tmp_path, run_solve):
    """Against even mixes the Wolf secures -1/4 and could get 1/2, as worked out by hand."""
    (tmp_path / "game.efg").write_text(BLUFF)
    werewolf_solver.solve(tmp_path / "game.efg", out=tmp_path)
    rows = [f"{infoset},{action},0.5\n" for infoset in ("1,1", "1,2", "2,1") for action in (1, 2)]
    (tmp_path / "strategy.csv").write_text("player,infoset,action,probability\n" + "".join(rows))
    run = run_solve("verify", tmp_path)
    assert run.code == 1
    assert "FAILED  NashConv: 0.75," in run.out
    assert "FAILED  bounds on the game's value: -0.25, 0.5," in run.out
