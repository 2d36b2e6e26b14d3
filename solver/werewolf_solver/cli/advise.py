"""`solve advise`."""

from pathlib import Path

import click

from werewolf_models.config import DuelConfig
from werewolf_solver.cli.source import load_source, source_options


@click.command("advise")
@source_options
@click.option("--players", metavar="A,B,...", help="The players' names. In a Duel, yours first.")
def command(
    source: str | None,
    assignments: tuple[str, ...],
    seed: int | None,
    folder: Path | None,
    players: str | None,
) -> None:
    """Follow a real game: enter what happens, and get the mix to play now and a draw from it.

    Name the rules with --config, or start at once from a folder that solve --out wrote.
    """
    config, folder = load_source(source, assignments, folder)
    if isinstance(config, DuelConfig):
        from werewolf_solver.cli.advise_duel import advise as advise_duel

        advise_duel(config, folder, players, seed)
    else:
        from werewolf_solver.cli.advise_mansion import advise as advise_mansion

        advise_mansion(config, folder, players, seed)
