"""Fixtures for every area's tests."""

import io
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from werewolf_solver.cli.main import exit_code

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


class Run(NamedTuple):
    """What one run of the command did."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep the record of checked folders apart from the user's, and from other test runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of public games and reference values, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "public-games").is_dir():
        pytest.skip("the folder of public games and reference values is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def run_solve():
    """Run the command in this process: `run_solve("verify", folder, stdin="")`.

    An exception that would reach the user as a traceback fails the test.
    """

    def run(*arguments, stdin=""):
        out, err = io.StringIO(), io.StringIO()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stdin", io.StringIO(stdin))
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            try:
                code = exit_code([str(argument) for argument in arguments])
            except SystemExit as stop:
                code = stop.code or 0
        return Run(code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def solve_command():
    """The start of an argument list that runs the command in a process of its own."""
    return [sys.executable, "-m", "werewolf_solver"]
