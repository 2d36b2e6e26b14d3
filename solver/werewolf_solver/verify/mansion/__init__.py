"""Recompute a Mansion's result from its tables and the plain rules."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_solver.verify.checks import Check
from werewolf_solver.verify.mansion.guarantee import check_guarantee, check_stated_bounds
from werewolf_solver.verify.mansion.rates import (
    check_baseline,
    check_no_talk,
    check_stated_rates,
    check_three_sides,
)


def check(
    folder: Path, config: MansionConfig, result: Mapping[str, Any], max_steps: int | None
) -> list[Check]:
    """Every claim of the result, and whether it holds. `max_steps` replaces the work limits."""
    if config.talk == "none":
        return check_no_talk(config, result)
    own = check_guarantee if config.analysis == "guarantee" else check_three_sides
    return [*own(folder, config, result, max_steps), *check_baseline(config, result)]


def check_without_tables(config: MansionConfig, result: Mapping[str, Any]) -> list[Check]:
    """What needs no table: that the figures agree with each other, and the rates with no talk."""
    own = check_stated_bounds if config.analysis == "guarantee" else check_stated_rates
    return [*own(config, result), *check_baseline(config, result)]
