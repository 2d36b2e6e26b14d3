"""Spare an unchanged folder a second check.

What is known of a folder is filed under a digest of its files and of the code that checks them. It
is kept in the user's cache and never in the folder, where whoever edits a result could edit it too.
`solve verify` never looks here.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

import werewolf_models
from werewolf_solver import formats, verify
from werewolf_solver.formats.result import RESULT

_COMPLETE, _INCOMPLETE, _WRITTEN = "complete", "incomplete", "written"
_OUR_FILES = (RESULT, "*.csv", "*.gz", "*.efg", "*.nfg")


class FailedCheckError(Exception):
    """A folder fails its check."""


def is_proven(folder: Path) -> bool:
    """Whether all of a result's claims are checked. Raises FailedCheckError if one fails."""
    digest = _digest(folder)
    for state in (_COMPLETE, _INCOMPLETE):
        if _is_noted(digest, state):
            return state == _COMPLETE
    verdict = verify.verify_folder(folder, needs_tables=False)
    for check in verdict.checks:
        if check.passed is False:
            raise FailedCheckError(f"{folder} fails its check: {check.claim}")
    if digest == _digest(folder):
        _note(digest, _COMPLETE if verdict.complete else _INCOMPLETE)
    return verdict.complete


def note_written(folder: Path) -> None:
    """Record that the folder is as the solver has just written it. That proves nothing."""
    _note(_digest(folder), _WRITTEN)


def is_undamaged(folder: Path) -> bool:
    """Whether a result is still as the solver wrote it, or else fails no check."""
    if not _is_noted(_digest(folder), _WRITTEN):
        try:
            is_proven(folder)
        except FailedCheckError:
            return False
    return True


def _record(digest: str, state: str) -> Path:
    return user_cache_path("werewolf-solver", appauthor=False) / "checks" / f"{digest}.{state}"


def _is_noted(digest: str | None, state: str) -> bool:
    with suppress(OSError):
        return digest is not None and _record(digest, state).exists()
    return False


def _note(digest: str | None, state: str) -> None:
    if digest is not None:
        with suppress(OSError):  # Without a cache, checks are only repeated.
            record = _record(digest, state)
            record.parent.mkdir(parents=True, exist_ok=True)
            record.touch()


def _digest(folder: Path) -> str | None:
    """None if a file cannot be read."""
    try:
        paths = [path for pattern in _OUR_FILES for path in folder.glob(pattern)]
        return _hashed(paths, _checker())
    except OSError:
        return None


@cache
def _checker() -> str:
    roots = [Path(package.__path__[0]) for package in (werewolf_models, formats, verify)]
    return _hashed(path for root in roots for path in root.rglob("*.py"))


def _hashed(paths: Iterable[Path], salt: str = "") -> str:
    parts = [salt]
    for path in sorted(filter(Path.is_file, paths)):
        with path.open("rb") as file:
            parts += [path.name, hashlib.file_digest(file, "sha256").hexdigest()]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
