"""`solve play`."""

from pathlib import Path

import click

from werewolf_models.config import DuelConfig
from werewolf_models.errors import InputError
from werewolf_solver.cli.common import echo_lines
from werewolf_solver.cli.prompt import COMMANDS, converse
from werewolf_solver.cli.source import load_source, source_options
from werewolf_solver.cli.summary_duel import title
from werewolf_solver.table.dice import Dice


@click.command("play")
@source_options
def command(
    source: str | None, assignments: tuple[str, ...], seed: int | None, folder: Path | None
) -> None:
    """Play a Duel against the equilibrium, then see what each mistake cost.

    The opponent sees neither your role nor your card. Name the rules with --config, or start at
    once from a folder that solve --out wrote.
    """
    from werewolf_solver.cli.duel_guide import load_guide
    from werewolf_solver.cli.play_duel import Play, PlayedMatch
    from werewolf_solver.table.duel import Match

    config, folder = load_source(source, assignments, folder)
    if not isinstance(config, DuelConfig):
        raise InputError("play takes a Duel; to follow a Mansion, use solve advise")
    game = Play(load_guide(config, folder), Dice(seed))
    echo_lines([title(config), COMMANDS])
    echo_lines(game.review(converse(game, PlayedMatch(Match()))))
