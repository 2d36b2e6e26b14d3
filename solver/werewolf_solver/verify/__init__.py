"""Check an output folder against the plain rules, with no engine or analysis code."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from werewolf_models.errors import InputError, TooLargeError
from werewolf_solver.formats.result import (
    DamagedResultError,
    read_result,
    result_config,
    table_names,
)
from werewolf_solver.formats.table import table_path
from werewolf_solver.verify.checks import Check, Verdict


def verify_folder(
    folder: Path, max_steps: int | None = None, *, needs_tables: bool = True
) -> Verdict:
    """Recompute a saved result's claims. Damage is a failed check, not an error.

    Unless it `needs_tables`, a result that was saved without any is unchecked and does not fail.
    """
    try:
        result = read_result(folder)
    except DamagedResultError as error:
        return _failed(str(error))
    try:
        if result["game"] == "file":
            checks = import_module(f"{__name__}.gamefile").check(folder, result)
        elif not needs_tables and _saved_without_tables(folder, result):
            checks = [Check("the figures: the tables behind them were not saved", None)]
            if result["game"] == "mansion":
                check = import_module(f"{__name__}.mansion").check_without_tables
                checks += check(result_config(result), result)
        elif result["game"] == "mansion":
            check = import_module(f"{__name__}.mansion").check
            checks = check(folder, result_config(result), result, max_steps)
        else:
            checks = import_module(f"{__name__}.duel").check(folder, result_config(result), result)
    except TooLargeError as error:
        return _failed(f"the result cannot be checked: {error}")
    except InputError as error:
        return _failed(str(error))
    except MemoryError:
        return _failed("the result cannot be checked: out of memory")
    except Exception as error:  # A field may have been removed, or given any type, size or shape.
        return _failed(f"the files are malformed ({type(error).__name__}: {error})")
    return Verdict(
        tuple(Check(claim, held if held is None else bool(held)) for claim, held in checks)
    )


def _saved_without_tables(folder: Path, result: Mapping[str, Any]) -> bool:
    tables = [table_path(folder / name) for name in table_names(result_config(result))]
    return bool(tables) and not result.get("files") and not any(map(Path.exists, tables))


def _failed(cause: str) -> Verdict:
    return Verdict((Check(cause, False),))
