"""Kernels mean what their Python means, and their cache holds across processes."""

import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from werewolf_solver.engine.jit import inner, kernel, lean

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


class Pair(NamedTuple):
    table: np.ndarray
    flags: np.ndarray


@inner
def _depth(number):
    return 0 if number <= 1 else 1 + _depth(number // 2)


@lean
def _stirred(pair, rows, start):
    table, total = pair.table, start
    for at in range(len(rows)):
        row = rows[at]
        table[row, -1] += table[np.uint8(1), at - 2] + _depth(total)
        pair.flags[row] = not pair.flags[row - 1]
        table[row][0], total = total, total + pair.flags[-1] + 3
    return total


@pytest.mark.parametrize("layout", [np.array, np.asfortranarray, lambda a: a[::-1, ::2]])
def test_elements_are_read_and_written_as_numpy_does(layout):
    rows = np.array([-2, 3, 0, -1], np.int8)
    ours, theirs = (
        Pair(layout(np.arange(32.0).reshape(4, 8)), np.array([True, False, False, True]))
        for _ in range(2)
    )
    source = _stirred.py_func
    plain = type(source)(source.__code__, {"np": np, "_depth": lambda n: int(n).bit_length() - 1})
    assert _stirred(ours, rows, 5) == plain(theirs, rows, 5)
    assert all(np.array_equal(a, b) for a, b in zip(ours, theirs, strict=True))


@kernel
def _doubled(values):
    if not len(values):
        raise ValueError("nothing to double")
    return np.concatenate((values, values))


@kernel
def _quadrupled(values):
    return _doubled(_doubled(values))


def test_a_callee_can_allocate_and_raise_and_leaks_nothing():
    values = np.arange(2)
    held = sys.getrefcount(values)
    assert _quadrupled(values).tolist() == [0, 1] * 4
    assert _doubled(values).tolist() == [0, 1] * 2
    assert sys.getrefcount(values) == held
    with pytest.raises(ValueError, match="nothing to double"):
        _quadrupled(values[:0])


def test_python_cannot_call_an_inner_kernel():
    with pytest.raises(TypeError, match="only a kernel can call _depth"):
        _depth(4)


def test_a_cached_callee_is_also_cached_for_python(run, tmp_path):
    callee = "import numpy as np" + CALLEE.replace(
        "return {}", "print('called'); return np.arange(2)"
    )
    (tmp_path / "callee.py").write_text(callee)
    (tmp_path / "caller.py").write_text(CALLER + "print(offset())")
    results = ["called", "[1", "2]", "called", "[0", "1]"]
    assert (run(), run()) == (["compiling", *results], results)
