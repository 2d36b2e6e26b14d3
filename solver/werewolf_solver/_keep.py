"""Saving a result, unless its run was cut short and the folder holds a better one."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from werewolf_models.errors import InputError
from werewolf_solver.formats.result import exact_values, read_result, result_config, save_result
from werewolf_solver.verify.remembered import is_undamaged, note_written

Result = Mapping[str, Any]


def save_or_keep(
    folder: Path, result: Result, files: Mapping[str, Callable[[], Iterable[str]]], stopped: bool
) -> bool:
    """Whether the result was saved. A run that met its goal in time always is."""
    cut_short = stopped or not result["converged"]
    saved = save_result(folder, result, files, lambda: cut_short and _holds_better(folder, result))
    if saved:
        note_written(folder)
    return saved


def _holds_better(folder: Path, result: Result) -> bool:
    try:
        earlier = read_result(folder)
        if _game(earlier) != _game(result):
            return False
        tolerance = result["details"]["tolerance"]
        return _rank(earlier, tolerance) < _rank(result, tolerance) and is_undamaged(folder)
    except (InputError, LookupError, TypeError, ValueError, AttributeError):
        return False


def _game(result: Result) -> object:
    """A game file is known by its content, since its name may stay while it changes."""
    if result["game"] == "file":
        return result["details"]["sha256"]
    return result_config(result)


def _rank(result: Result, tolerance: float) -> tuple[bool, float, int, float]:
    """Least is best: a proof, then accuracy down to the tolerance, then more starts."""
    exact, error = exact_values(result), _error(result)
    starts = len(result["details"].get("starts", ()))
    return not exact or None in exact, max(error, tolerance), -starts, error


def _error(result: Result) -> float:
    """The figure that the tolerance applies to."""
    if bounds := result.get("village_guarantee"):
        return float(bounds["upper"] - bounds["lower"])
    if gains := result.get("deviation_gain"):
        return float(max(gains.values()))
    return float(result["exploitability" if "exploitability" in result else "nash_conv"])
