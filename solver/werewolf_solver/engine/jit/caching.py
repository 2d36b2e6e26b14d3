"""The cache of compiled kernels."""

import hashlib
import pickle
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import is_jitted

_COMPILER = sorted(map(str, Path(__file__).parent.glob("*.py")))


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


class Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, which by itself misses changes in other files and fails on a full disk."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, stamp)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        ingredients = (*map(_file_digest, _COMPILER), *_ingredients(self._py_func, set()))
        digest = hashlib.sha256(b"\0".join(ingredients)).hexdigest()
        return (*super()._index_key(signature, codegen), numba.__version__, digest)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile, which takes over half a second.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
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
