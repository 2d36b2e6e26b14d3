"""Recompute a Mansion's result from its tables and the plain rules."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_solver.verify.checks import Check
from werewolf_solver.verify.mansion.guarantee import check_guarantee
from werewolf_solver.verify.mansion.rates import check_baseline, check_no_talk, check_three_sides


def check(
    folder: Path, config: MansionConfig, result: Mapping[str, Any], max_steps: int | None
) -> list[Check]:
    """Every claim of the result, and whether it holds. `max_steps` replaces the work limits."""
    if config.talk == "none":
        return check_no_talk(config, result)
    own = check_guarantee if config.analysis == "guarantee" else check_three_sides
    return [*own(folder, config, result, max_steps), *check_baseline(config, result)]
