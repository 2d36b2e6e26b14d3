"""What was released must keep working. Add to `stored/`; never remake it.

`stored/6ae7b4e` was written by that release: a folder from each writer of results with its config,
three sweeps, two Duel tables, its published `mansion9`, and `interface.json`, a record of its API
and commands.
"""

import inspect
import json
import shutil
from pathlib import Path

import click
import pytest

import werewolf_solver
from werewolf_models.config import config_keys
from werewolf_models.mansion.deck import cards
from werewolf_solver.cli.main import command
from werewolf_solver.formats.config import load_config

STORED = Path(__file__).parent / "stored"
RELEASE = STORED / "6ae7b4e"
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
FOLDERS = sorted(
    path.parent for path in STORED.rglob("result.json") if "bare-sweep" not in path.parts
)
LETTERS_MATTER = ["Villager", "Seer", "Medium"]
"""Claims under which `mansion9` states less than its table secures."""


def name(path):
    return path.relative_to(STORED).as_posix()


def fields(value, path=""):
    """The dotted names of all fields in a JSON value."""
    if isinstance(value, list):
        return {field for item in value for field in fields(item, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {field for key, item in items for field in {path + key} | fields(item, f"{path}{key}.")}


@pytest.fixture
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "release"))


def test_every_kind_of_result_is_stored():
    kinds = {
        (result["game"], *map(result["config"].get, ("talk", "analysis")), result["method"])
        for result in map(werewolf_solver.load_result, FOLDERS)
    }
    assert {kind[0] for kind in kinds} == {"duel", "mansion", "file"}
    assert {kind[1:] for kind in kinds} >= {
        *(("open", "guarantee", method) for method in ("lp", "cfr")),
        *(("private", "guarantee", method) for method in ("lp", "sampled_cfr")),
        ("open", "three_sided", "cfr"),
        ("private", "three_sided", "sampled_cfr"),
        ("none", "guarantee", "markov_chain"),
    }


@pytest.mark.parametrize("folder", FOLDERS, ids=name)
def test_a_stored_result_opens_and_verifies(folder):
    result = werewolf_solver.load_result(folder)
    assert result == json.loads((folder / "result.json").read_text())
    verdict = werewolf_solver.verify_result(folder)
    assert verdict.passed
    assert verdict.complete or "starts" in result["details"]


@pytest.mark.slow
def test_a_stored_floor_that_is_lowered_further_fails(tmp_path):
    folder = shutil.copytree(RELEASE / "mansion9", tmp_path / "copy")
    result = werewolf_solver.load_result(folder)
    (entry,) = [p for p in result["details"]["profiles"] if p["claims"] == LETTERS_MATTER]
    entry["lower"] -= 1e-6
    (folder / "result.json").write_text(json.dumps(result))
    (failed,) = [c for c in werewolf_solver.verify_result(folder).checks if not c.passed]
    assert ", ".join(LETTERS_MATTER) in failed.claim


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.toml")), ids=name)
def test_a_stored_config_still_means_the_same_rules(path):
    then = werewolf_solver.load_result(path.with_suffix(""))["config"]
    assert then.items() <= config_keys(load_config(path)).items()


@pytest.mark.parametrize(
    ("stem", "options"),
    [
        *((stem, {}) for stem in ("duel", "no-talk")),
        *((stem, {"exact": True}) for stem in ("duel-exact", "round", "open-exact")),
        *((stem, {"method": "lp"}) for stem in ("open-lp", "private-lp")),
        ("open-cfr", {"method": "cfr", "tolerance": 1e-3}),
        ("sides-tree", {"starts": 2}),
    ],
)
def test_solving_again_gives_the_same_fields_and_values(stem, options):
    then = werewolf_solver.load_result(RELEASE / stem)
    now = werewolf_solver.solve(RELEASE / f"{stem}.toml", **options)
    # The keys of `execute` are the roles that one of several best plans happens to pick.
    assert {field for field in fields(then) if ".execute." not in field} <= fields(now)
    assert now["converged"]
    near = 2 * options.get("tolerance", 1e-8)
    for field in then.keys() & {"village_guarantee", "values", "win_probability_exact"}:
        assert now[field] == pytest.approx(then[field], abs=near)
    for score, same in zip(then.get("scores", []), now.get("scores", []), strict=True):
        assert same == pytest.approx(score, abs=near)


@pytest.mark.parametrize("stem", ["tree-file", "table-file"])
def test_a_stored_game_file_solves_to_the_same_fields(stem):
    (game,) = (RELEASE / stem).glob("solved-game.*")
    then = werewolf_solver.load_result(RELEASE / stem)
    now = werewolf_solver.solve(game, exact=stem == "tree-file")
    assert fields(then) <= fields(now)
    assert (now["converged"], now["values_exact"]) == (True, then["values_exact"])


@pytest.mark.parametrize(
    "stem",
    [
        *("open-lp", "open-exact", "open-cfr", "private-lp", "private-sampled"),
        *("sides-tree", "sides-cfr", "sides-private"),
    ],
)
def test_a_stored_plan_advises(run_solve, stem):
    config = load_config(RELEASE / f"{stem}.toml")
    deck = cards(config)
    players = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"][: len(deck)]
    claims = [
        f"{player} {card}" + " names Ann" * (card == "Seer" and config.first_night_look)
        for player, card in zip(players, deck, strict=True)
        if card in ("Seer", "Medium", "Knight")
    ]
    arguments = ("advise", RELEASE / stem, "--players", ",".join(players), "--seed", 1)
    run = run_solve(*arguments, stdin=", ".join(claims) + "\nquit\n")
    assert run.code == 0
    assert "Mix: execute" in run.out
    assert "rule of thumb" not in run.out


@pytest.mark.parametrize("stem", ["duel", "duel-exact"])
def test_a_stored_duel_advises(run_solve, stem):
    run = run_solve("advise", RELEASE / stem, "--seed", 1, stdin="villager\nquit\n")
    assert run.code == 0
    assert "Mix: Shield" in run.out


@pytest.mark.usefixtures("in_a_copy")
def test_all_stored_results_make_a_report(run_solve):
    folders = sorted(path for path in Path().iterdir() if path.is_dir())
    assert run_solve("report", *folders, "--out", "report").code == 0
    text = Path("report/report.md").read_text("utf-8").replace("\\", "")
    for path in Path().rglob("result.json"):
        assert f"| {path.parent.as_posix()} |" in text


@pytest.mark.usefixtures("in_a_copy")
@pytest.mark.parametrize("then", INTERFACE["runs"], ids=lambda run: run["arguments"])
def test_a_command_keeps_its_exit_code_and_fields(run_solve, then):
    run = run_solve(*then["arguments"].split(), stdin="quit\n")
    assert run.code == then["code"]
    if then["fields"]:
        assert set(then["fields"]) <= fields(run.json)
    if then["arguments"].startswith("sweep"):
        assert all(point["reused"] for point in run.json["points"])


@pytest.mark.parametrize("subcommand", INTERFACE["flags"])
def test_a_command_keeps_its_flags(subcommand):
    now = command.get_command(click.Context(command), subcommand) if subcommand else command
    assert set(INTERFACE["flags"][subcommand]) <= {flag for one in now.params for flag in one.opts}


@pytest.mark.parametrize("public", INTERFACE["names"])
def test_a_public_name_keeps_its_parameters(public):
    then, thing = INTERFACE["names"][public], getattr(werewolf_solver, public)
    if public.endswith("Error"):
        assert issubclass(thing, werewolf_solver.InputError) and issubclass(thing, ValueError)
        return
    now = [
        f"{one.name}:{one.kind.name}:"
        + ("required" if one.default is one.empty else repr(one.default))
        for one in inspect.signature(thing).parameters.values()
    ]
    assert now[: len(then)] == then
    assert not [added for added in now[len(then) :] if added.endswith("required")]
