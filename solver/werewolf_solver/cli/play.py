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
@click.option("--as", "card", metavar="CARD", help="Your card in the Mansion, if you hold one.")
@click.option("--players", metavar="A,B,...", help="The names in the Mansion, yours first.")
def command(
    source: str | None,
    assignments: tuple[str, ...],
    seed: int | None,
    folder: Path | None,
    card: str | None,
    players: str | None,
) -> None:
    """Play a game against the solver, then see what each mistake cost.

    In the Mansion you lead the Village, or with a liar's card that side. Name the rules with
    --config, or start at once from a folder that solve --out wrote.
    """
    config, folder = load_source(source, assignments, folder)
    if isinstance(config, DuelConfig):
        if card is not None or players is not None:
            raise InputError("--as is for the Mansion, as is --players: a Duel deals each round")
        _play_duel(config, folder, seed)
        return
    from werewolf_solver.cli.mansion_source import adviser_for
    from werewolf_solver.cli.play_mansion import play
    from werewolf_solver.table.mansion.practice import Coach
    from werewolf_solver.table.mansion.seats import start_record

    if players is not None:  # A mistake should not have to wait for the solver.
        start_record(config, players)
    with adviser_for(config, folder, card) as adviser:
        play(Coach(adviser), card, players, seed)


def _play_duel(config: DuelConfig, folder: Path | None, seed: int | None) -> None:
    from werewolf_solver.cli.duel_guide import load_guide
    from werewolf_solver.cli.play_duel import Play
    from werewolf_solver.cli.review import review_lines
    from werewolf_solver.table.duel import Match
    from werewolf_solver.table.duel_practice import PlayedMatch

    game = Play(load_guide(config, folder), Dice(seed))
    echo_lines([title(config), COMMANDS])
    played = converse(game, PlayedMatch(Match()))
    if played.choices:
        echo_lines(review_lines(game.review(played), f"the {config.objective}"))
