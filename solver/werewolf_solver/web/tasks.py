"""The long jobs, as a worker runs them."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec

from werewolf_models.config import Config, DuelConfig, config_keys
from werewolf_models.errors import InputError
from werewolf_solver.formats.atomic import write_file
from werewolf_solver.formats.result import check_output, read_result, result_config, table_names
from werewolf_solver.web.views import Crib
from werewolf_solver.web.worker import report

COMPILING = "compiling"


def solve(config: Config, folder: Path, seconds: float) -> None:
    """Solve into a folder of the server's own, in place of whatever is damaged there."""
    import werewolf_solver
    from werewolf_solver.engine.jit import announcing

    try:
        check_output(folder, table_names(config))
    except InputError:
        shutil.rmtree(folder, ignore_errors=True)
    with announcing(lambda: report(COMPILING)):
        werewolf_solver.solve(config_keys(config), time_limit=seconds, out=folder, progress=report)


def write_report(folder: Path, title: str, file: Path) -> None:
    """Check a result, and write its report as one page."""
    from werewolf_solver.report import publish
    from werewolf_solver.verify.remembered import FailedCheckError

    os.chdir(folder.parent)  # The report names its sources, and must not tell where they are.
    scratch = file.with_name(f"{file.name}-files")
    try:
        publish.save(publish.compose([Path(folder.name)], title, report), scratch)
    except FailedCheckError as error:
        raise InputError(str(error)) from None
    write_file(file, [(scratch / publish.PAGE).read_text("utf-8")])
    shutil.rmtree(scratch)


def write_cribs(folder: Path, seconds: float, file: Path) -> None:
    """Find each side's crib, and save them as a list of views."""
    config = result_config(read_result(folder))
    cribs = (
        _duel_cribs(config, folder) if isinstance(config, DuelConfig) else _cribs(folder, seconds)
    )
    write_file(file, [msgspec.json.encode(list(cribs)).decode()])


def _duel_cribs(config: DuelConfig, folder: Path) -> Iterator[Crib]:
    from werewolf_solver.report import crib
    from werewolf_solver.report.document import Table, Text
    from werewolf_solver.table.duel import Guide

    guide = Guide.read(config, folder)
    blocks = crib.section(guide.table.histories, guide.numbers((0, 0))).blocks
    worth = next(block for block in blocks if isinstance(block, Text))
    tables = [(one.title, [one.header, *one.rows]) for one in blocks if isinstance(one, Table)]
    how = (
        "Draw afresh each day, in secret. For 2 in 5, roll a die, and again on a 6: play on 1 or 2."
    )
    yield Crib("A crib for the Duel", worth.lead, [how, worth.text], tables=tables)


def _cribs(folder: Path, seconds: float) -> Iterator[Crib]:
    from werewolf_solver._cribs import cribs
    from werewolf_solver._run import Control
    from werewolf_solver.engine.jit import announcing

    with announcing(lambda: report(COMPILING)):
        pages = cribs(read_result(folder), Control(seconds, report))
    for page in pages.values():
        yield Crib(page.title, page.worth, page.notes, [(s.title, s.rows) for s in page.sections])
