import json
import os
import signal
import subprocess
import sys
import threading

import pytest

import werewolf_solver
from werewolf_solver.cli import common
from werewolf_solver.cli.main import command
from werewolf_solver.formats.gambit.read import read_game

SMALL_DUEL = ["--config", "duel", "--set", "days=3", "--set", "footprints=2"]
PENNIES = 'NFG 1 R "Pennies" { "Even" "Odd" } { 2 2 } 2 -2 -1 1 -1 1 1 -1'


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(run.stdout.split("\n")[-2].split())


def test_help_and_the_bare_import_load_nothing_heavy():
    loaded = modules_after(
        "from werewolf_solver import solve\n"
        "from werewolf_solver.cli.main import exit_code\n"
        "assert [exit_code([word]) for word in ('--help', 'presets', '--config=x')] == [0, 0, 2]"
    )
    assert "click" in loaded
    assert not loaded & {"numba", "scipy", "numpy", "networkx"}


def test_verifying_loads_no_engine(tmp_path):
    werewolf_solver.solve("duel", {"days": 2}, out=tmp_path)
    loaded = modules_after(
        "from werewolf_solver.cli.main import exit_code\n"
        f"assert exit_code(['verify', {str(tmp_path)!r}]) == 0"
    )
    assert not loaded & {"numba", "werewolf_solver.engine", "werewolf_solver.duel"}


@pytest.mark.parametrize("name", command.list_commands(None))
def test_every_command_has_help(run_solve, name):
    run = run_solve(name, "--help")
    assert run.code == 0
    assert run.out.startswith(f"Usage: solve {name}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--config"),
        (["duel"], "put --config before it"),
        (["verfy"], "did you mean verify"),
        (["--config", "dual"], "did you mean duel"),
        (["--config", ""], "no preset or file"),
        (["--config", "."], "no preset or file"),
        (["--config", "duel", "--set", "dayz=3"], "did you mean days"),
        (["--config", "duel", "--method", "magic"], "cfr"),
        (["--config", "duel", "--tolerance", "nan"], "tolerance"),
        (["--config", "duel", "--tolerance", "0"], "tolerance"),
        (["--config", "duel", "--time-limit", "-1"], "time limit"),
        (["--config", "duel", "--starts", "0"], "starts"),
        (["--config", "duel", "--seed", "-1"], "seed"),
        (["--config", "duel", "--out", ""], "empty"),
        (["--config", "mansion9", "--out", __file__], "is not a folder"),
        (["--json", "presets"], "put --json after presets"),
        (["verify", "no-such-folder"], "not a folder"),
        (["--config", "\x1b[2J.toml"], "cannot read <U+001B>"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(run_solve, arguments, message):
    run = run_solve(*arguments)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_the_command_the_folder_and_the_api_hold_the_same_result(run_solve, tmp_path):
    run = run_solve(*SMALL_DUEL, "--json", "--out", tmp_path)
    assert run.code == 0
    assert run.out == (tmp_path / "result.json").read_text()
    assert run.json == werewolf_solver.load_result(tmp_path)
    assert (run.json["format_version"], run.json["game"]) == (1, "duel")
    lines = []
    again = werewolf_solver.solve(run.json["config"], progress=lines.append)
    timings = {"seconds": 0, "solve_seconds": 0}
    assert again | timings == run.json | timings
    assert lines


def test_nothing_is_written_without_out(run_solve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_solve(*SMALL_DUEL).code == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "table"), [("duel", "strategy.csv"), ("mansion9", "village.csv")])
def test_a_players_own_table_stops_the_run_before_it_starts(run_solve, tmp_path, name, table):
    (tmp_path / table).write_text("mine")
    run = run_solve("--config", name, "--out", tmp_path)
    assert (run.code, run.err.count("\n")) == (2, 1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_verify_reports_as_json_and_refuses_a_newer_format(run_solve, tmp_path):
    result = run_solve(*SMALL_DUEL, "--json", "--out", tmp_path).json
    report = run_solve("verify", tmp_path, "--json").json
    assert report["passed"] is True
    assert all(check.keys() == {"claim", "passed"} for check in report["checks"])
    (tmp_path / "result.json").write_text(json.dumps(result | {"format_version": 2}))
    run = run_solve("verify", tmp_path)
    assert run.code == 2
    assert "newer" in run.err


@pytest.mark.parametrize(
    ("outcomes", "code", "last_line"),
    [
        ([True], 0, "Verified."),
        ([True, None], 0, "Incomplete: nothing failed, but 1 claim was not checked."),
        ([True, None, False], 1, "Verification failed."),
        ([None], 1, "Verification failed."),
        ([], 1, "Verification failed."),
    ],
)
def test_an_unchecked_claim_is_never_passed_off_as_checked(
    run_solve, monkeypatch, outcomes, code, last_line
):
    verdict = werewolf_solver.Verdict(tuple(werewolf_solver.Check("", held) for held in outcomes))
    monkeypatch.setattr("werewolf_solver.cli.verify.verify_folder", lambda *_: verdict)
    run = run_solve("verify", "folder")
    assert (run.code, run.out.splitlines()[-1]) == (code, last_line)
    strict = run_solve("verify", "folder", "--strict", "--json")
    assert strict.code == (code or (3 if None in outcomes else 0))
    assert strict.json["complete"] == (None not in outcomes)


def test_ctrl_c_keeps_true_bounds(run_solve, tmp_path, monkeypatch):
    (tmp_path / "game.nfg").write_text(PENNIES)

    def read_and_be_interrupted(path):
        signal.raise_signal(signal.SIGINT)
        return read_game(path)

    monkeypatch.setattr("werewolf_solver.gamefile.analysis.read_game", read_and_be_interrupted)
    run = run_solve("--config", tmp_path / "game.nfg", "--json", "--out", tmp_path / "out")
    assert (run.code, run.json["converged"]) == (130, False)
    assert run.json["details"]["bounds"]["lower"] <= 0.2 <= run.json["details"]["bounds"]["upper"]
    assert werewolf_solver.verify_result(tmp_path / "out")


def test_a_second_ctrl_c_quits(monkeypatch):
    monkeypatch.setattr(common, "_ONE_PRESS", -1.0)
    with common.controlled() as control:
        signal.raise_signal(signal.SIGINT)
        assert control.stopped
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_progress_is_thinned_out_but_its_last_line_is_shown(monkeypatch):
    shown, done = [], threading.Event()
    monkeypatch.setattr(common, "_LOG_INTERVAL", 0.2)
    progress = common.Progress()
    monkeypatch.setattr(
        progress, "_draw", lambda line: (shown.append(line), line == "999" and done.set())
    )
    for step in range(1000):
        progress(str(step))
    assert done.wait(60)
    assert shown[0] == "0"
    assert len(shown) < 100


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_write_that_fails_midway_keeps_the_earlier_result(run_solve, solve_command, tmp_path):
    import resource

    run_solve(*SMALL_DUEL, "--out", tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    run = subprocess.run(
        [*solve_command, "--config", "duel", "--out", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 2
    assert "cannot write" in run.stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_public_api_is_small_and_refuses_bad_input():
    assert sorted(dir(werewolf_solver)) == werewolf_solver.__all__
    assert all(getattr(werewolf_solver, name).__doc__ for name in werewolf_solver.__all__)
    with pytest.raises(werewolf_solver.InputError, match="did you mean cfr"):
        werewolf_solver.solve("duel", method="cfr+")
    with pytest.raises(werewolf_solver.InputError, match="game is missing"):
        werewolf_solver.solve({"days": 3})
    with pytest.raises(werewolf_solver.TooLargeError):
        werewolf_solver.solve("duel", {"days": 500})
