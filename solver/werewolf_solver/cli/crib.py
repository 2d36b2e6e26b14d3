"""`solve crib`."""

import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

import click
import msgspec

from werewolf_models.config import MansionConfig, config_keys
from werewolf_models.errors import InputError
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._api import run
from werewolf_solver._cribs import cribs
from werewolf_solver._run import Options
from werewolf_solver._scoring import with_talk
from werewolf_solver._words import percent_down
from werewolf_solver.cli import common
from werewolf_solver.cli.source import load_source
from werewolf_solver.formats.atomic import check_folder, write_file
from werewolf_solver.formats.result import FORMAT_VERSION, read_result, result_text
from werewolf_solver.table.crib import village
from werewolf_solver.table.crib.conditions import Vocabulary
from werewolf_solver.table.crib.page import Page
from werewolf_solver.table.crib.rows import MOST_ROWS
from werewolf_solver.table.crib.sheet import file_name

_WIDTH = 100


@click.command("crib")
@common.config_option(required=False)
@common.set_option
@click.option(
    "--rows",
    type=click.IntRange(0, MOST_ROWS),
    default=MOST_ROWS,
    metavar="N",
    help="At most N rows each.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Stop then, with the best cribs so far.",
)
@click.option("--out", type=common.PATH, metavar="DIR", help="Save the cribs as CSV and JSON.")
@click.option("--words", is_flag=True, help="Only list what the Village's crib can say.")
@common.json_option
@click.argument("folder", metavar="[DIR]", type=common.PATH, required=False)
def command(
    source: str | None,
    assignments: tuple[str, ...],
    rows: int,
    time_limit: float | None,
    out: Path | None,
    words: bool,
    as_json: bool,
    folder: Path | None,
) -> None:
    """Find a one-page crib for each side of a Mansion, and what it secures.

    Name a folder that solve --out wrote, or a game with --config. The Village's crib is saved in
    the form that solve exploit reads, so you can edit it and score it again.
    """
    config, folder = load_source(source, assignments, folder)
    if not isinstance(config, MansionConfig):
        raise InputError("crib takes a Mansion; solve report writes the Duel's crib sheet")

    with_talk(config)
    if words:
        common.echo_lines(_words(config))
        return
    if out is not None:
        if taken := [*out.glob("result.json"), *out.glob(file_name("*"))]:
            raise InputError(f"{out} already holds {taken[0].name}: name a new folder")
        check_folder(out)
    with common.controlled(time_limit) as control:
        result = read_result(folder) if folder else run(config, Options(), control)
        pages = cribs(result, control, rows)
        stopped = control.stopped
    head = {"format_version": FORMAT_VERSION, "game": "mansion", "config": config_keys(config)}
    best = result.get("village_guarantee")
    found = head | {"village_guarantee": best, "cribs": msgspec.to_builtins(pages)}
    if as_json:
        click.echo(result_text(found), nl=False)
    else:
        common.echo_lines(line for one in pages.items() for line in _page(*one, best))
    if out is not None:
        write_file(out / "cribs.json", [result_text(found)])
        for side, page in pages.items():
            write_file(out / file_name(side), [page.csv])
        common.echo_lines([f"Saved in {out}."], err=as_json)
    if stopped:
        common.echo_lines(["The search was cut short. The figures are still true."], err=True)
        code = common.INTERRUPTED if control.interrupted else common.STOPPED
        click.get_current_context().exit(code)


def _page(side: str, page: Page, best: Mapping[str, float] | None) -> Iterator[str]:
    yield page.title.upper()
    yield from textwrap.wrap(page.worth, _WIDTH)
    if best:
        full = best["lower"] if side == "village" else 1 - best["upper"]
        yield f"The full solution secures {percent_down(full, 2)}."
    for section in page.sections:
        yield ""
        yield section.title
        for number, row in enumerate(section.rows, 1):
            yield from textwrap.wrap(
                row, _WIDTH, initial_indent=f"{number:3}. ", subsequent_indent=" " * 5
            )
    yield ""
    for note in page.notes:
        yield from textwrap.wrap(note, _WIDTH)
    if len(page.lengths) > 1:
        pairs = (f"{one.rows}:\xa0{percent_down(one.secures, 1)}" for one in page.lengths)
        lines = textwrap.wrap(f"What it secures at least, by --rows. {'; '.join(pairs)}.", _WIDTH)
        yield from (line.replace("\xa0", " ") for line in lines)
    yield ""


def _words(config: MansionConfig) -> Iterator[str]:
    game = Mansion(config)
    words = Vocabulary(game.rules, VILLAGE)
    columns = {"move": [*village.moves(game)], "if": [*words.when], "who": [*words.who]}
    for column, phrases in columns.items():
        yield f"In the column {column}:"
        yield from (f"  {phrase}" for phrase in phrases)
