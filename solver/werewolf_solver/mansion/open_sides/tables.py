"""Each side's table: its claims, and then the steps of the subgame that they lead to."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.formats.step_table import Case, Choice, StepTable, table_name
from werewolf_solver.mansion.graph.writer import write
from werewolf_solver.mansion.open_sides.trial import Standing


def table_files(standing: Standing) -> dict[str, Callable[[], Iterable[str]]]:
    """The files of a standing. Each is made when it is asked for."""
    players = standing.plays[0].atlas.opening.table.game.players
    return {table_name(name): partial(_lines, standing, side) for side, name in enumerate(players)}


def _lines(standing: Standing, side: int) -> Iterator[str]:
    table = StepTable()
    for play in standing.plays:
        write(play.of(side, standing.mix), table)
    if side != VILLAGE and table.start:
        rows: dict[Facts, list[Choice]] = {}
        for row in (row for case in table.start for row in case.choices):
            rows.setdefault(row.do, []).append(row)
        joined = tuple([_joined(table, alike) for alike in rows.values()])
        table.start = [Case(table.start[0].when, joined)]
    return table.lines()


def _joined(table: StepTable, rows: list[Choice]) -> Choice:
    """One row for claims that have one in each subgame. Each leads to cases of its own profiles."""
    onward = [row for row in rows if row.next is not None]
    cases = [case for row in onward if row.next for case in table.steps[row.next]]
    return (onward or rows)[0]._replace(next=table.add(cases))
