"""`solve advise`."""

from pathlib import Path

import click

from werewolf_models.config import DuelConfig
from werewolf_models.errors import InputError, quoted
from werewolf_solver.cli import common
from werewolf_solver.cli.source import load_source, source_options


@click.command("advise")
@source_options
@click.option("--players", metavar="A,B,...", help="The players' names. In a Duel, yours first.")
@click.option(
    "--as",
    "seats",
    metavar="NAME=CARD",
    multiple=True,
    help="Advise one seat of the Mansion, and not the whole Village. Repeat it for known partners.",
)
@click.option(
    "--game",
    "file",
    type=common.PATH,
    metavar="FILE",
    help="Save the Mansion here after each entry, and resume it if the file exists.",
)
@common.json_option
def command(
    source: str | None,
    assignments: tuple[str, ...],
    seed: int | None,
    folder: Path | None,
    players: str | None,
    seats: tuple[str, ...],
    file: Path | None,
    as_json: bool,
) -> None:
    """Follow a real game: enter what happens, and get the mix to play now and a draw from it.

    Name the rules with --config, or start at once from a folder that solve --out wrote. With
    --json, the entries are read from standard input, and only the last position is printed.
    """
    config, folder = load_source(source, assignments, folder)
    if isinstance(config, DuelConfig):
        from werewolf_solver.cli.advise_duel import advise as advise_duel

        if seats or file:
            raise InputError("--as and --game are for the Mansion: a Duel asks for your role")
        advise_duel(config, folder, players, seed, as_json)
        return
    from werewolf_solver.cli.advise_mansion import Advising, advise
    from werewolf_solver.cli.mansion_source import adviser_for
    from werewolf_solver.formats.atomic import check_file
    from werewolf_solver.table.mansion.seats import start_record

    held = list(map(_seat, seats))
    player, card = held[0] if held else (None, None)
    if players is not None:  # A mistake should not have to wait for the solver.
        start_record(config, players, player, card, seed)
    if file is not None:
        check_file(file)
    with adviser_for(config, folder, card) as adviser:
        advise(Advising(adviser, held, seed, file), players, as_json)


def _seat(text: str) -> tuple[str, str]:
    player, _, card = text.partition("=")
    if not player.strip() or not card.strip():
        raise InputError(f"--as takes NAME=CARD, such as Ann=Werewolf, not {quoted(text)}")
    return player, card
