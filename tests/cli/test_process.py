"""The command as a process: its standard streams, and Ctrl-C while it starts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import werewolf_solver
from werewolf_solver.cli.common import shell_word

# Presses Ctrl-C inside one import, which reports it as extension modules do: as its own failure.
INTERRUPTED_IMPORT = """
import signal, sys

class Finder:
    def find_spec(self, name, *_):
        if name == "{module}":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError(name)

if {when}:
    sys.meta_path.insert(0, Finder())
"""


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def interrupting(tmp_path):
    """The environment of processes that get Ctrl-C while they import a module."""

    def environment(module, when="True"):
        script = INTERRUPTED_IMPORT.format(module=module, when=when)
        (tmp_path / "sitecustomize.py").write_text(script)
        return os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}

    return environment


@pytest.mark.parametrize("argument", ["presets", "--help"])
def test_closed_output_is_not_a_failed_verification(solve_command, closed_pipe, argument):
    run = subprocess.run([*solve_command, argument], stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.parametrize(("days", "code"), [(0, 2), (1, 0)])
def test_a_closed_log_changes_no_exit_code(solve_command, closed_pipe, days, code):
    command = [*solve_command, "--config", "duel", "--set", f"days={days}"]
    assert subprocess.run(command, stderr=closed_pipe).returncode == code


def test_undecodable_bytes_are_one_more_wrong_entry(solve_command, tmp_path):
    werewolf_solver.solve("duel", {"days": 2}, out=tmp_path)
    run = subprocess.run(
        [*solve_command, "advise", tmp_path],
        input=b"\xff\xfe\nundo\n",
        env=os.environ | {"PYTHONIOENCODING": "utf-8:strict"},
        capture_output=True,
    )
    assert (run.returncode, run.stderr) == (0, b"")
    assert b"There is nothing to undo." in run.stdout


@pytest.mark.parametrize("module", ["click", "numpy", "numba"])
def test_ctrl_c_during_start_up_gives_no_traceback(solve_command, interrupting, module):
    command = [*solve_command, "--config", "duel"]
    run = subprocess.run(command, env=interrupting(module), capture_output=True, text=True)
    assert (run.returncode, run.stderr.strip()) == (130, "Interrupted.")


def test_a_sweeps_worker_ignores_ctrl_c_while_it_starts(solve_command, interrupting, tmp_path):
    sweep = ["sweep", "--config", "mansion4", "--vary", "talk=none", "--out", tmp_path / "out"]
    environment = interrupting("msgspec", when='"--multiprocessing-fork" in sys.argv')
    run = subprocess.run([*solve_command, *sweep], env=environment, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "[1/1] talk=none: solved\n")


@pytest.mark.parametrize(
    ("platform", "name", "word"),
    [("linux", "a b", "'a b'"), ("win32", "a b", '"a b"'), ("win32", r"out\duel", r"out\duel")],
)
def test_a_suggested_command_suits_the_systems_shell(monkeypatch, platform, name, word):
    path = Path(name)
    monkeypatch.setattr(sys, "platform", platform)
    assert shell_word(path) == word


# Presses Ctrl-C at the fifth step of compiling, and prints how many steps began in all.
INTERRUPTED_COMPILER = """
import atexit, signal
from werewolf_solver.__main__ import main
from werewolf_solver.engine import clock
from werewolf_solver.engine.jit import while_compiling

def step():
    steps.append(None)
    if len(steps) == 5:
        signal.getsignal(signal.SIGINT)(signal.SIGINT, None)

steps = []
atexit.register(lambda: print(len(steps)))
clock.working_seconds = lambda: 0.0
with while_compiling(step):
    main()
"""


@pytest.mark.parametrize("game", [["duel"], ["mansion7", "--method", "cfr"]])
def test_ctrl_c_ends_a_first_run_at_the_compilers_next_step(tmp_path, game):
    command = [sys.executable, "-c", INTERRUPTED_COMPILER, "--config", *game]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (130, "5\n")
    assert run.stderr.endswith("Interrupted.\n") and "Traceback" not in run.stderr
