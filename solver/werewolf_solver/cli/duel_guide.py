"""What `play` and `advise` share for the Duel: solving with progress, and the words for a match."""

from pathlib import Path

import click

from werewolf_models.config import DuelConfig
from werewolf_solver.cli.common import controlled
from werewolf_solver.formats.duel_histories import Histories
from werewolf_solver.formats.duel_table import (
    DuelTable,
)
from werewolf_solver.table.duel import Guide, Match


def solved(config: DuelConfig) -> DuelTable:
    """Solve a Duel to play from, with progress."""
    from werewolf_solver.duel.analysis import equilibrium

    with controlled() as control:
        table = equilibrium(config, control)
    if control.interrupted:
        raise click.Abort
    return table


def load_guide(config: DuelConfig, folder: Path | None) -> Guide:
    """Read a saved folder, or solve if there is none."""
    return Guide.of(solved(config)) if folder is None else Guide.read(config, folder)


def day_line(match: Match, histories: Histories) -> str:
    """Where the round stands."""
    config, at = histories.config, match.history
    return (
        f"Day {histories.day[at]} of {config.days}, "
        f"footprints {histories.footprints[at]} of {config.footprints}."
    )


def heading(match: Match, config: DuelConfig) -> str:
    """The line that opens a round."""
    if config.objective == "round":
        return "One round."
    return f"Round {match.round}, score {match.score[0]}-{match.score[1]} (yours first)."
