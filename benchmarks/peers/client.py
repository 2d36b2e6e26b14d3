"""Install the peers in an environment of their own, and talk to them."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
VARIANTS = {
    "OpenSpiel": ("cfr+",),
    "LiteEFG": ("pcfr+", "dcfr", "cfr+"),
    "NoRegret": ("pcfr+", "dcfr", "cfr+"),
}


class PeerError(Exception):
    """A peer would not install or run. The message holds its last words."""


def _last_line(text: str) -> str:
    """The last line that names an error, or else the last of all."""
    lines = text.strip().splitlines() or ["it was killed without a message"]
    return ([line for line in lines if "error" in line.lower()] or lines)[-1]


def _python_312() -> str:
    """NoRegret needs Python 3.12."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = sorted(pyenv.glob("versions/3.12.*/bin/python")) or [shutil.which("python3.12")]
    if found[-1] is None:
        raise PeerError("the peers need Python 3.12, on the PATH or from pyenv")
    return str(found[-1])


class Environment:
    """The peers' virtual environment. Making it the first time takes minutes and about 3 GB."""

    def __init__(self, folder: Path, work: Path) -> None:
        self._python = folder / "bin" / "python"
        self._work = work
        if not self._python.exists():
            subprocess.run([_python_312(), "-m", "venv", folder], check=True)
        for requirement in (HERE / "requirements.txt").read_text().split():
            command = [str(self._python), "-m", "pip", "install", "--quiet", requirement]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                print(f"{requirement} will not install: {_last_line(done.stderr)}\n")

    def worker(self, *arguments: object) -> subprocess.Popen[str]:
        """Start worker.py. LiteEFG writes under HOME, so that is moved to the work folder."""
        command = [
            str(part)
            for part in (self._python, "-X", "faulthandler", HERE / "worker.py", *arguments)
        ]
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        with self._log.open("w") as log:
            return subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env={**os.environ, **threads, "HOME": str(self._work)},
            )

    @property
    def _log(self) -> Path:
        return self._work / "worker.log"

    def failure(self) -> PeerError:
        """Why the last worker ended."""
        return PeerError(_last_line(self._log.read_text().partition("\nCurrent thread")[0]))


class Peer:
    """One peer, with one game loaded. It ends when `stack` closes its input."""

    def __init__(self, environment: Environment, name: str, game: Path, stack: ExitStack) -> None:
        self._environment = environment
        self._process = stack.enter_context(environment.worker(name, game))
        self._answer()

    def _answer(self) -> Any:
        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line:
            raise self._environment.failure()
        return json.loads(line)

    def ask(self, **request: object) -> Any:
        """Send a request of worker.py, and wait for its answer."""
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return self._answer()
