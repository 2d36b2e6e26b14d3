"""summary.csv: one row for each point of a sweep."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from werewolf_models.errors import InputError
from werewolf_solver.formats.atomic import check_file, write_file
from werewolf_solver.formats.table import Cell, csv_lines
from werewolf_solver.formats.text import starts_with
from werewolf_solver.sweep.task import Outcome

SUMMARY = "summary.csv"

_FIGURES = {
    "duel": ("villager_beats_werewolf", "first_round_lead", "exploitability", "nash_conv"),
    "mansion": (
        *("guarantee_lower", "guarantee_upper", "guarantee_exact"),
        *("village_wins", "werewolves_win", "fox_wins", "deviation_gain"),
    ),
}


def figures(result: Mapping[str, Any]) -> dict[str, Cell]:
    """A result's headline numbers, by column."""
    if result["game"] == "duel":
        level = result["details"]["scores"][0]
        found = {"villager_beats_werewolf": level["villager_beats_werewolf"]}
        if result["config"]["objective"] == "round":
            return {**found, "nash_conv": result["nash_conv"]}
        values = {(row["own_wins"], row["other_wins"]): row["value"] for row in result["scores"]}
        lead = values.get((1, 0), 1.0)
        return {**found, "first_round_lead": lead, "exploitability": result["exploitability"]}
    if "village_guarantee" in result:
        bounds = result["village_guarantee"]
        return {f"guarantee_{name}": bounds[name] for name in ("lower", "upper", "exact")}
    rates, gains = result["win_probability"], result.get("deviation_gain")
    return {
        "village_wins": rates["village"],
        "werewolves_win": rates["werewolves"],
        "fox_wins": rates["fox"],
        "deviation_gain": max(gains.values()) if gains else None,
    }


def summary_row(outcome: Outcome) -> dict[str, Cell]:
    """A point's row. Only the keys of a designer's card can differ from those of another row."""
    keys, result = outcome.point.keys, outcome.result or {}
    return {
        "point": outcome.point.name,
        "status": outcome.status,
        **keys,
        **dict.fromkeys(_FIGURES[keys["game"]]),
        **(figures(result) if result else {}),
        "method": result.get("method"),
        "seconds": result.get("seconds"),
        "message": outcome.message,
    }


def check_summary(folder: Path) -> None:
    """Refuse a folder where the summary cannot be written, or would replace somebody's file."""
    path = folder / SUMMARY
    check_file(path)
    if os.path.exists(path) and not starts_with(path, ("POINT,STATUS,", "POINT;STATUS;")):
        raise InputError(
            f"{path} is not the summary of an earlier sweep, and would be overwritten: "
            "move it, or choose another folder"
        )


def write_summary(folder: Path, outcomes: Sequence[Outcome]) -> None:
    """Replace the summary."""
    rows = [summary_row(outcome) for outcome in outcomes]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = ([_cell(row.get(column)) for column in columns] for row in rows)
    write_file(folder / SUMMARY, csv_lines(columns, cells))


def _cell(value: Cell | Mapping[str, Any]) -> Cell:
    """Truth values and a designer's cards as JSON has them."""
    if isinstance(value, bool | Mapping):
        return None if value == {} else json.dumps(value, ensure_ascii=False)
    return value
