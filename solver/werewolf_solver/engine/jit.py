"""The one decorator for Numba kernels."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.types import unliteral
from numba.extending import is_jitted

F = TypeVar("F", bound=Callable[..., Any])


@cache
def _file_digest(path: str) -> bytes:
    try:
        return hashlib.sha256(Path(path).read_bytes()).digest()
    except OSError:  # Run from an archive, which is replaced only as a whole.
        return b""


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _ingredients(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """What Numba bakes into a kernel: its source, its callees' sources and global constants."""
    seen.add(function)
    yield _file_digest(function.__code__.co_filename)
    names = list(_names(function.__code__))
    used = [function.__globals__.get(name) for name in names]
    for module in [value for value in used if isinstance(value, ModuleType)]:
        if module.__name__.startswith("werewolf_"):
            used += [getattr(module, name, None) for name in names]
    for value in used:
        callee = cast(Any, value).py_func if is_jitted(value) else None
        if callee is not None and callee not in seen:
            yield from _ingredients(callee, seen)
        elif isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, int | float | str | tuple):
            yield repr(value).encode()


class _Files(IndexDataCacheFile):  # type: ignore[misc]
    """Each data file holds its own key, so that no index can pass off another kernel's code.

    Numba writes the index first, and reuses the names of data files. After a failed write, a kill
    or a race between two runs, the index can name a file that holds something else.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        return entry[1] if entry is not None and entry[0] == key else None


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, which by itself misses changes in other files and fails on a full disk."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, stamp)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        ingredients = (_file_digest(__file__), *_ingredients(self._py_func, set()))
        digest = hashlib.sha256(b"\0".join(ingredients)).hexdigest()
        return (*super()._index_key(signature, codegen), numba.__version__, digest)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError, AttributeError, ImportError):
            # The entry is cut short, or names a class that an upgrade has removed.
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, data)


def _compile(function: F, **options: Any) -> F:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    # Left to itself, Numba compiles a kernel afresh for each constant that a caller passes.
    for_types = compiled.get_call_template
    compiled.get_call_template = lambda types, named: for_types([*map(unliteral, types)], named)
    with suppress(RuntimeError):  # Numba found no folder that it can write its cache to.
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def kernel(function: F) -> F:
    """Compile on first use, cached where a folder is writable, and run without the GIL."""
    return _compile(function, _nrt=True)  # Left unsaid, it is inherited from the first caller.


def lean(function: F) -> F:
    """A kernel that allocates nothing, so it needs no reference counts: it compiles faster."""
    return _compile(function, _nrt=False)


def inner(function: F) -> F:
    """A lean kernel that only other kernels may call. It is spared its wrapper for Python."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inlined(function: F) -> F:
    """A small kernel that is pasted into its callers."""
    return _compile(function, _nrt=True, inline="always")


class _FirstCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, callback: Callable[[], object]) -> None:
        self._pending = [callback]

    def on_start(self, _: Any) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, _: Any) -> None:
        """Only the start is announced."""


@contextmanager
def announcing(callback: Callable[[], object]) -> Iterator[None]:
    """Call back once, just before the first kernel that the cache does not hold is compiled."""
    with event.install_listener("numba:compile", _FirstCompile(callback)):
        yield
