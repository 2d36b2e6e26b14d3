"""What the commands share: flags, exit codes, progress and Ctrl-C."""

import math
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any, TypeVar

import click

from werewolf_solver._run import Control
from werewolf_solver.formats.text import terminal_text

F = TypeVar("F", bound=Callable[..., Any])

FAILED = 1
BAD_INPUT = 2
STOPPED = 3
INTERRUPTED = 130
CLOSED_PIPE = 141

_TERMINAL_INTERVAL = 0.2
_LOG_INTERVAL = 2.0
_ONE_PRESS = 0.25  # Seconds. A launcher may pass on a signal that the terminal has already sent.
COMPILING = "First run: compiling the solver's kernels, which later runs reuse."
_STOPPING = b"\nStopping with the best bounds so far. Ctrl-C again quits.\n"
_QUITTING = b"\nStopping. The kernels that are compiled so far are kept for the next run.\n"


class _PathType(click.Path):
    """A path, with ~ expanded. An empty one, as from an unset shell variable, is refused."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("the path is empty", param, ctx)
        return Path(os.path.expanduser(value))


PATH = _PathType()

set_option = click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Override a key. Repeatable."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def config_option(required: bool = True) -> Callable[[F], F]:
    """`--config`, passed as `source`."""
    return click.option(
        "--config",
        "source",
        required=required,
        metavar="NAME|FILE",
        help="A preset (see: solve presets) or a file.",
    )


def solver_options(command: F) -> F:
    """The flags that say how to solve: `time_limit`, and one for each field of Options."""
    options = [
        click.option(
            "--method",
            type=click.Choice(["cfr", "lp"], case_sensitive=False),
            help="Default: whichever suits the game.",
        ),
        click.option("--tolerance", type=float, metavar="X", help="Stop once this accurate."),
        click.option(
            "--time-limit",
            type=float,
            metavar="SECONDS",
            help="Stop then, with the best true bounds so far.",
        ),
        click.option("--exact", is_flag=True, help="Prove the value in rational arithmetic."),
        click.option(
            "--starts",
            type=int,
            default=1,
            metavar="N",
            help="Search from N starting points, where equilibria are not unique.",
        ),
        click.option("--seed", type=int, default=0, metavar="N", help="Seed of the starts."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def echo_lines(lines: Iterable[str], err: bool = False) -> None:
    """Print lines that may hold users' text, which must not drive the terminal."""
    for line in lines:
        click.echo(terminal_text(line), err=err)


def shell_word(path: Path) -> str:
    """A path as it is typed in a command on this system."""
    return subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(str(path))


class Progress:
    """Progress on standard error: one line redrawn in a terminal, or a line now and then in a log.

    A line that comes too soon is held back and shown when its turn comes, since the next one may
    be a long compilation away.
    """

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._interval = _TERMINAL_INTERVAL if self._live else _LOG_INTERVAL
        self._shown_at = -math.inf
        self._waiting: str | None = None
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()
        self._width = 0

    def __call__(self, line: str) -> None:
        with self._lock:
            self._waiting = line
            wait = self._shown_at + self._interval - time.monotonic()
            if wait > 0 and self._timer is None:
                self._timer = threading.Timer(wait, self._show)
                self._timer.daemon = True
                self._timer.start()
        if wait <= 0:
            self._show()

    def _show(self) -> None:
        with self._lock:
            line, self._waiting, self._timer = self._waiting, None, None
            if line is not None:
                self._shown_at = time.monotonic()
                self._draw(terminal_text(line))

    def note(self, line: str) -> None:
        """Show a line at once, however recent the last."""
        with self._lock:
            self._waiting = line
        self._show()

    def _draw(self, line: str) -> None:
        with suppress(OSError):  # A closed log must not cost the user a long run.
            if self._live:
                line = line[: shutil.get_terminal_size().columns - 1]
                click.echo(f"\r{line:<{self._width}}\r", err=True, nl=False)
                self._width = len(line)
            else:
                click.echo(line, err=True)

    def close(self) -> None:
        """Drop what is held back, and wipe the terminal's line."""
        with self._lock:
            self._waiting = None
            if self._timer is not None:
                self._timer.cancel()
            if self._width:
                self._draw("")


@contextmanager
def controlled(time_limit: float | None = None) -> Iterator[Control]:
    """A Control that shows progress. Ctrl-C asks it to stop, and a later one quits at once.

    So does the first, in a run that has mostly been compiling and would need to compile more.
    """
    from werewolf_solver.engine.clock import working_seconds
    from werewolf_solver.engine.jit import while_compiling

    progress = Progress()
    control = Control(time_limit, progress)
    started, asked_at = working_seconds(), math.inf
    first_run = quitting = False

    def compiling() -> None:
        nonlocal first_run
        if quitting:
            raise KeyboardInterrupt
        if not first_run:
            first_run = True
            progress.note(COMPILING)

    def interrupt(_signal: int, _frame: FrameType | None) -> None:
        nonlocal asked_at, quitting
        if time.monotonic() - asked_at > _ONE_PRESS:
            quitting = True
            raise KeyboardInterrupt
        if not control.interrupted:
            asked_at = time.monotonic()
            control.interrupted = True
            quitting = first_run and working_seconds() - started < control.elapsed / 2
            with suppress(OSError):
                os.write(2, _QUITTING if quitting else _STOPPING)

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        with while_compiling(compiling):
            yield control
    finally:
        signal.signal(signal.SIGINT, before)
        progress.close()
