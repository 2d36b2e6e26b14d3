"""The kernel cache, across processes."""

import subprocess
import sys

CALLER = """
from callee import offset
from werewolf_solver.engine.jit import announcing, kernel

@kernel
def shifted(number):
    return number + offset()

with announcing(lambda: print("compiling")):
    print(shifted(1))
"""
CALLEE = """
from werewolf_solver.engine.jit import kernel

@kernel
def offset():
    return {}
"""


def test_the_cache_is_used_until_a_callee_changes_or_it_is_damaged(tmp_path, monkeypatch):
    def run():
        command = [sys.executable, "-B", str(tmp_path / "caller.py")]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(10))
    assert run() == ["compiling", "11"]
    assert run() == ["11"]
    (tmp_path / "callee.py").write_text(CALLEE.format(200))
    assert run() == ["compiling", "201"]
    for entry in tmp_path.rglob("*.nbi"):
        entry.write_bytes(entry.read_bytes()[:40])
    assert run() == ["compiling", "201"]
