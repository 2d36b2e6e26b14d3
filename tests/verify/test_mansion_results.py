"""`solve verify` passes the Mansion's real results, and fails each with one number changed."""

import csv
import json
import shutil
from fractions import Fraction

import pytest

from werewolf_solver import InputError, solve, verify_result

RUNS = {
    "open": ({}, {}),
    "private": ({"talk": "private"}, {}),
    "exact": ({}, {"exact": True}),
    "house rules": ({"first_night_look": True, "reveal_roles": True, "foxes": 0}, {}),
    "public states": ({"foxes": 0, "mediums": 1}, {"method": "cfr"}),
    "three sides": ({"analysis": "three_sided"}, {}),
    "no talk": ({"talk": "none"}, {}),
}
UNCHECKABLE = (
    *("seconds", "solve_seconds", "iterations", "threats"),
    *("tolerance", "config", "format_version"),
)


@pytest.fixture(scope="module", params=RUNS)
def saved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    settings, options = RUNS[request.param]
    solve("mansion5", settings, out=folder, **options)
    return folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "copy")


def changes(value, path=()):
    """Each copy of a JSON value with one number moved, or one truth reversed."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            for where, changed in changes(item, (*path, key)) if key not in UNCHECKABLE else ():
                copy = value.copy()
                copy[key] = changed
                yield where, copy
    elif isinstance(value, bool):
        yield path, not value
    elif isinstance(value, float | int):
        yield from (((*path, step), value + step) for step in (0.002, -0.002))
    elif isinstance(value, str) and value[:1].isdigit():
        yield path, str(Fraction(value) + Fraction(1, 10**12))


def test_the_result_is_verified_in_full(saved):
    assert {check.passed for check in verify_result(saved).checks} == {True}


def test_any_changed_number_of_the_result_fails(folder):
    result = json.loads((folder / "result.json").read_text())
    unnoticed = []
    for where, changed in changes(result):
        (folder / "result.json").write_text(json.dumps(changed))
        # No table backs the upper bound of a claim profile other than the worst.
        if not ("profiles" in where and "upper" in where) and verify_result(folder):
            unnoticed.append(where)
    assert not unnoticed


def test_a_changed_chance_or_a_lost_table_fails(folder, run_solve):
    for path in folder.glob("*.csv"):
        text = path.read_text()
        rows = list(csv.reader(text.splitlines()))
        rows[-1][2] = str(Fraction(rows[-1][2]) * Fraction(999, 1000))
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        assert run_solve("verify", folder).code == 1
        path.unlink()
        assert run_solve("verify", folder).code == 1
        path.write_text(text)
    assert run_solve("verify", folder).code == 0


@pytest.mark.parametrize(
    ("preset", "settings", "verdicts"),
    [
        ("mansion4", {}, [True, True, None]),
        ("mansion6", {"talk": "private"}, [None, None]),
        ("mansion5", {"knights": 1}, [False, None]),
    ],
)
def test_past_the_work_limit_nothing_is_called_passed(tmp_path, preset, settings, verdicts):
    solve(preset, settings, method="lp", out=tmp_path)
    checks = verify_result(tmp_path, max_steps=10).checks
    assert [check.passed for check in checks if " wins " in check.claim] == verdicts


def test_a_true_table_too_long_to_go_through_is_unchecked_and_not_failed(tmp_path, monkeypatch):
    solve("mansion5", out=tmp_path)
    monkeypatch.setattr("werewolf_solver.verify.mansion.stated.WORK_LIMIT", 10)
    checks = verify_result(tmp_path).checks
    assert [check.passed for check in checks if " wins " in check.claim] == [None, None]


def test_the_command_takes_a_work_limit_for_gains_too(tmp_path, run_solve):
    solve("mansion5", {"analysis": "three_sided"}, out=tmp_path)
    # The three gains, and the tolerance that rests on them.
    for limit, unchecked in (("10", 4), ("10000000", 0)):
        checks = run_solve("verify", tmp_path, "--max-steps", limit, "--json").json["checks"]
        assert [check["passed"] for check in checks].count(None) == unchecked
    assert run_solve("verify", tmp_path, "--max-steps", "0").code == 2


@pytest.mark.parametrize("limit", [0, -1, 2.5, True, "many"])
def test_a_work_limit_is_a_count(tmp_path, limit):
    with pytest.raises(InputError, match="max_steps"):
        verify_result(tmp_path, max_steps=limit)


def test_a_lower_bound_raised_everywhere_fails(tmp_path):
    result = solve("mansion5", {"talk": "private"}, out=tmp_path)
    details = result["details"]
    for entry in (result["village_guarantee"], details["honest"], *details["profiles"]):
        entry.update(lower=entry["lower"] + 0.01, upper=entry["upper"] + 0.01)
    (tmp_path / "result.json").write_text(json.dumps(result))
    (failed,) = [check.claim for check in verify_result(tmp_path).checks if not check.passed]
    assert "the Village's table wins" in failed


def test_a_weaker_adversary_than_stated_fails(tmp_path):
    solve("mansion4", out=tmp_path)
    (tmp_path / "adversary.csv").write_text(
        "step,if,chance,do,letters,next\nstart,A is Werewolf,1,A claims Seer,,\n"
    )
    (failed,) = [check.claim for check in verify_result(tmp_path).checks if not check.passed]
    assert "no plan wins more than 0.3333333333 (recomputed: 0.5)" in failed


@pytest.mark.slow
def test_both_bounds_of_the_full_deck(tmp_path):
    solve("mansion9", out=tmp_path)
    assert {check.passed for check in verify_result(tmp_path).checks} == {True}
