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
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from werewolf_models.errors import InputError
from werewolf_solver.formats.text import reason

_PARTIAL = ".solve-partial"
_READY = ".solve-ready"
_LOCK = ".solve-lock"
_PLAN = ".plan"
_ENDINGS = [sign for sign in signal.Signals if sign.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {reason(error)}") from None


@contextmanager
def _scratch_file(folder: Path) -> Iterator[Path]:
    """A name for a new file, which is removed afterwards if it is still there."""
    path = folder / f"{_PARTIAL}-{secrets.token_hex(6)}"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be made or written to. Nothing is left behind."""
    with _writing(folder):
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not existing.is_dir():
            raise InputError(f"cannot write {folder}: {existing} is not a folder")
        with suppress(FileNotFoundError):
            folder.stat()  # Fails on a name that is too long.
        with _scratch_file(existing) as probe:
            probe.write_bytes(b"\n")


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
    with _writing(path), _made(target.parent), _scratch_file(target.parent) as partial:
        _write(partial, pieces, path.suffix == ".gz")
        partial.replace(target)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Take turns with other runs that use this folder."""
    from filelock import FileLock

    with FileLock(folder / _LOCK):
        try:
            yield
        finally:
            # Removed while it is held: filelock makes a run that waited on it start again.
            with suppress(OSError):
                (folder / _LOCK).unlink()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off the signals that end a run, whichever thread the system hands them to."""
    with ExitStack() as afterwards, ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():  # Only it may set handlers.
            for ending in _ENDINGS:
                if (before := signal.getsignal(ending)) is not None:
                    handlers.callback(signal.signal, ending, before)
                    signal.signal(
                        ending, lambda number, _: afterwards.callback(signal.raise_signal, number)
                    )
        yield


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
    if _is_committed(folder):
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


def _is_committed(folder: Path) -> bool:
    return os.path.isdir(folder / _READY) and not os.path.islink(folder / _READY)


def _move_in(folder: Path) -> None:
    """Safe to run again from the top, wherever it was cut short."""
    if not _is_committed(folder):
        return
    ready = folder / _READY
    keystone, stale = _read_plan(ready)
    if keystone is not None and (ready / keystone).exists():
        for name in (keystone, *stale):
            (folder / name).unlink(missing_ok=True)
        names = filter(is_plain_name, os.listdir(ready))
        for name in sorted(names, key=lambda name: name == keystone):
            (ready / name).replace(folder / name)
    shutil.rmtree(ready)
    with suppress(OSError), ExitStack() as stack:  # Not every system can flush a folder.
        handle = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, handle)
        os.fsync(handle)


def _read_plan(ready: Path) -> tuple[str | None, list[str]]:
    try:
        plan = json.loads((ready / _PLAN).read_bytes())
        if is_plain_name(plan["keystone"]):
            return plan["keystone"], list(filter(is_plain_name, plan["stale"]))
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        pass
    return None, []
