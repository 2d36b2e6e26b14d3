"""`solve verify` passes the Mansion's real results, and fails each with one number changed."""

import csv
import json
import shutil
from fractions import Fraction

import pytest

from werewolf_solver import solve, verify_result
from werewolf_solver.verify.mansion import stated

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


def test_past_the_work_limit_only_the_lower_bound_is_vouched_for(tmp_path, monkeypatch):
    solve("mansion4", out=tmp_path / "open")
    solve("mansion6", {"talk": "private"}, out=tmp_path / "private")
    monkeypatch.setattr(stated, "WORK_LIMIT", 10)
    skipped = [check for check in verify_result(tmp_path / "open").checks if check.passed is None]
    assert ["no plan wins more" in check.claim for check in skipped] == [True]
    (check,) = verify_result(tmp_path / "private").checks
    assert check.passed is False
    assert "is proven within 10 steps" in check.claim
