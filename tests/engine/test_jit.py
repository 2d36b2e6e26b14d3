"""The kernel cache, across processes."""

import subprocess
import sys

import pytest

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


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the caller in a process of its own. The cache starts with both kernels in it."""

    def run():
        command = [sys.executable, "-B", str(tmp_path / "caller.py")]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(10))
    assert run() == ["compiling", "11"]
    return run


def test_a_write_that_fails_after_the_index_leaves_no_stale_kernel(run, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    changed = CALLER.replace("number + offset()", "number - offset()")
    (tmp_path / "caller.py").write_text(limit + changed)
    indices = {entry: entry.read_bytes() for entry in tmp_path.rglob("caller*.nbi")}
    data = {entry: entry.read_bytes() for entry in tmp_path.rglob("caller*.nbc")}
    assert run() == ["compiling", "-9"]
    assert [entry.read_bytes() == old for entry, old in indices.items()] == [False]
    assert [entry.read_bytes() == old for entry, old in data.items()] == [True]
    assert run() == ["compiling", "-9"]


def test_the_cache_is_used_until_a_callee_changes_or_it_is_damaged(run, tmp_path):
    assert run() == ["11"]
    (tmp_path / "callee.py").write_text(CALLEE.format(200))
    assert run() == ["compiling", "201"]
    for entry in tmp_path.rglob("*.nbi"):
        entry.write_bytes(entry.read_bytes()[:40])
    assert run() == ["compiling", "201"]
