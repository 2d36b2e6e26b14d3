"""The one decorator for Numba kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def _compile(function: F, **options: Any) -> F:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no folder that it can write its cache to.
        return cast(F, numba.njit(**options)(function))


def kernel(function: F) -> F:
    """Compile on first use, cached where a folder is writable, and run without the GIL."""
    return _compile(function)


def inlined(function: F) -> F:
    """A small kernel that is pasted into its callers."""
    return _compile(function, inline="always")
