"""result.json, and the output folder that holds it with its tables."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from werewolf_models.config import Config, MansionConfig, config_keys, make_config
from werewolf_models.errors import InputError, quoted
from werewolf_models.mansion.game import Mansion
from werewolf_solver.formats import atomic
from werewolf_solver.formats.text import read_text

FORMAT_VERSION = 1
RESULT = "result.json"
MAX_RESULT_BYTES = 100_000_000

_COMMON_FIELDS = {"game": str, "config": dict, "method": str, "converged": bool}


class DamagedResultError(InputError):
    """result.json is there, but is not a result."""


def result_text(result: Mapping[str, Any]) -> str:
    """The JSON that `--json` prints and result.json holds."""
    return json.dumps(result, indent=2, allow_nan=False) + "\n"


def read_result(folder: Path) -> dict[str, Any]:
    """The result saved in an output folder, with the fields that all results share checked."""
    atomic.recover(folder)
    path = folder / RESULT
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is not a folder: name one that solve --out wrote")
    if not os.path.exists(path):
        raise InputError(f"{folder} holds no {RESULT}: name a folder that solve --out wrote")
    try:
        result = msgspec.json.decode(read_text(path, MAX_RESULT_BYTES))
    except (ValueError, RecursionError) as error:
        raise DamagedResultError(f"{path} is damaged: {error}") from None
    version = result.get("format_version") if isinstance(result, dict) else None
    if type(version) is not int or version < 1:
        raise DamagedResultError(f"{path} is not a result: it has no valid format_version")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {quoted(version)}, which needs a newer solver")
    for name, kind in _COMMON_FIELDS.items():
        if not isinstance(result.get(name), kind):
            raise DamagedResultError(f"{path} is damaged: {name} is missing or of the wrong type")
    return dict(result)


def result_config(result: Mapping[str, Any]) -> Config:
    """The rules that a Duel's or a Mansion's result holds in."""
    if result["game"] == "file":
        raise InputError("this is the result of a game file, not of a Duel or a Mansion")
    config = make_config({"game": result["game"], **result["config"]})
    if config_keys(config)["game"] != result["game"]:
        raise DamagedResultError(f"{RESULT} is damaged: its config is of another game")
    return config


def exact_values(result: Mapping[str, Any]) -> list[str | None]:
    """Each value that `--exact` tries to prove, or None where it has not."""
    if "village_guarantee" in result:
        return [result["village_guarantee"]["exact"]]
    scores = [score["exact"] for score in result.get("scores", [])]
    return [*scores, *result.get("values_exact", [])]


def table_names(config: object) -> list[str]:
    """The tables that the result of a config or a game file comes with."""
    if not isinstance(config, MansionConfig):
        return ["strategy.csv"]
    return [] if config.talk == "none" else [f"{side}.csv" for side in Mansion(config).players]


def _replaceable(folder: Path, names: Iterable[str]) -> set[str]:
    """The files of an earlier result here. Refuses if any of `names` is somebody else's file."""
    earlier: set[str] = set()
    path = folder / RESULT
    if os.path.lexists(path):
        try:
            listed = read_result(folder).get("files")
        except DamagedResultError:
            if not (path.is_file() and '"format_version"' in read_text(path, MAX_RESULT_BYTES)):
                raise _foreign(path) from None
            listed = None
        tables = filter(atomic.is_plain_name, listed) if isinstance(listed, list) else names
        earlier = {RESULT, *(name + ending for name in tables for ending in ("", ".gz"))}
    for name in names:
        if os.path.isdir(folder / name) or (name not in earlier and os.path.lexists(folder / name)):
            raise _foreign(folder / name)
    return {name for name in earlier if os.path.isfile(folder / name)}


def _foreign(path: Path) -> InputError:
    return InputError(
        f"{path} is not part of an earlier result, and would be overwritten: "
        "move it, or choose another folder"
    )


def check_output(folder: Path, names: Iterable[str] = ()) -> None:
    """Refuse, before any long work, a folder that cannot take a result with these tables."""
    atomic.check_folder(folder)
    atomic.recover(folder)
    _replaceable(folder, list(names))


def _when_asked(pieces: Callable[[], Iterable[str]]) -> Iterator[str]:
    """So that only one table is in memory at a time."""
    yield from pieces()


def save_result(
    folder: Path,
    result: Mapping[str, Any],
    files: Mapping[str, Callable[[], Iterable[str]]],
    unless: Callable[[], bool] = lambda: False,
) -> bool:
    """Replace the folder's result and its tables as one, and leave every other file alone.

    `unless` is asked once no other run can write there. Returns whether the result was saved.
    """
    with atomic.folder_to_write(folder):
        if unless():
            return False
        stale = _replaceable(folder, list(files))
        contents = {name: _when_asked(pieces) for name, pieces in files.items()}
        atomic.replace_files(folder, {**contents, RESULT: [result_text(result)]}, RESULT, stale)
    return True
