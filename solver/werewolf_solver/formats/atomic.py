"""Writing that a full disk or a killed run cannot leave half done.

A folder's new files are first written in full to a hidden folder inside it. Renaming that to
`.solve-ready` commits them; they are then moved into place, the keystone last. A run killed before
the rename has changed nothing. After it, `recover` finishes the move. While files move there is no
keystone, so no reader takes files of two runs for one result.
"""

import gzip
import json
import os
import secrets
import shutil
import signal
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from werewolf_models.errors import InputError
from werewolf_solver.formats.text import reason

_PARTIAL = ".solve-partial"
_READY = ".solve-ready"
_PLAN = ".plan"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {reason(error)}") from None


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be made or written to. Nothing is left behind."""
    with _writing(folder):
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not existing.is_dir():
            raise InputError(f"cannot write {folder}: {existing} is not a folder")
        with suppress(FileNotFoundError):
            folder.stat()  # Fails on a name that is too long.
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(b"\n")


def check_file(path: Path) -> None:
    """Refuse a file that `write_file` could not write."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"cannot write {path}: it is not an ordinary file")
    check_folder(path.parent)


def _write(path: Path, pieces: Iterable[str], packed: bool) -> None:
    with path.open("xb") as file:
        with gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file) as sink:
            sink.writelines(piece.encode("utf-8", "replace") for piece in pieces)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Make a folder and its parents, and take them away again if the writing fails."""
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for path in new:
            with suppress(OSError):
                path.rmdir()
        raise


def write_file(path: Path, pieces: Iterable[str]) -> None:
    """Replace one file, or leave it as it was. A name that ends in .gz is compressed."""
    check_file(path)
    target = Path(os.path.realpath(path))
    partial = target.with_name(f"{_PARTIAL}-{secrets.token_hex(6)}")
    with _writing(path), _made(target.parent):
        try:
            _write(partial, pieces, path.suffix == ".gz")
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Take turns with other runs that use this folder, where the system has such locks."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
        with suppress(OSError):
            os.fsync(handle)
    finally:
        os.close(handle)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def folder_to_write(folder: Path) -> Iterator[None]:
    """Make and lock a folder for `replace_files`, and clear up after a killed run."""
    with _writing(folder), _made(folder), _locked(folder):
        _move_in(folder)
        shutil.rmtree(folder / _PARTIAL, ignore_errors=True)
        yield


def replace_files(
    folder: Path, files: Mapping[str, Iterable[str]], keystone: str, stale: Collection[str]
) -> None:
    """Write all of `files` and remove `stale`, or change nothing. Call in `folder_to_write`."""
    partial = folder / _PARTIAL
    partial.mkdir()
    try:
        for name, pieces in files.items():
            _write(partial / name, pieces, name.endswith(".gz"))
        plan = {"keystone": keystone, "stale": sorted(set(stale) - set(files))}
        _write(partial / _PLAN, [json.dumps(plan)], packed=False)
        with _uninterrupted():
            partial.rename(folder / _READY)
            _move_in(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def recover(folder: Path) -> None:
    """Finish the move of a run that was killed after it had committed its files."""
    if os.path.isdir(folder / _READY):
        with _writing(folder), _locked(folder):
            _move_in(folder)


def is_plain_name(name: object) -> bool:
    """Whether a stored name can only mean a visible file directly inside its folder."""
    return (
        isinstance(name, str)
        and name.isprintable()
        and name[:1] not in ("", ".")
        and not set(name) & set("/\\:")
    )


def _move_in(folder: Path) -> None:
    """Safe to run again from the top, wherever it was cut short."""
    ready = folder / _READY
    if ready.is_symlink() or not ready.is_dir():
        return
    keystone, stale = _read_plan(ready)
    if keystone is not None and (ready / keystone).exists():
        for name in (keystone, *stale):
            (folder / name).unlink(missing_ok=True)
        names = filter(is_plain_name, os.listdir(ready))
        for name in sorted(names, key=lambda name: name == keystone):
            (ready / name).replace(folder / name)
    shutil.rmtree(ready)


def _read_plan(ready: Path) -> tuple[str | None, list[str]]:
    try:
        plan = json.loads((ready / _PLAN).read_bytes())
        if is_plain_name(plan["keystone"]):
            return plan["keystone"], list(filter(is_plain_name, plan["stale"]))
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        pass
    return None, []
