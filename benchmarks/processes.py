"""What a command costs, measured in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

SOLVE = ("-m", "werewolf_solver")
_DONE_OR_STOPPED = (0, 3)


class Finished(NamedTuple):
    """What a process cost and said. `seconds` is CPU time."""

    seconds: float
    wall_seconds: float
    gibibytes: float
    out: str
    err: str


def python(*arguments: str, interpreter: str = sys.executable, **environment: str) -> Finished:
    """Run Python, and take its time and peak memory. A solve may end at a limit."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began = time.monotonic()
        process = subprocess.Popen(
            [interpreter, *arguments], stdout=out, stderr=err, env=os.environ | environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode not in _DONE_OR_STOPPED:
            raise RuntimeError(f"{' '.join(arguments)} failed: {err.read()}")
        peak = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
        return Finished(usage.ru_utime + usage.ru_stime, wall, peak, out.read(), err.read())
