"""The Duel's table boiled down to one page, and what that simplicity costs."""

from fractions import Fraction

import numpy as np

from werewolf_models.duel import CARDS, ROLES, open_scores
from werewolf_solver.formats.duel_histories import Histories
from werewolf_solver.formats.duel_table import PLAY, DuelTable, Numbers
from werewolf_solver.formats.table import csv_lines
from werewolf_solver.report.document import Block, Section, Table, Text
from werewolf_solver.report.figures import Span, at_most
from werewolf_solver.verify import duel_match

FILE = "crib-sheet.csv"
_HEADER = ("role", "day", "footprints", *CARDS)

_MOST_SIDES = 12
_UNREACHED_WEIGHT = 1e-12

Sheet = dict[tuple[int, int, int], list[int]]
"""By role, day and footprints: how many faces of a die stand for each card."""


def section(histories: Histories, level: Numbers) -> Section:
    """The crib sheet, from the table's numbers at 0-0."""
    sheet, play = {}, np.zeros((len(ROLES), len(histories), len(CARDS)))
    for day, rows in enumerate(histories.days, 1):
        for footprints in np.unique(histories.footprints[rows]).tolist():
            alike = rows.start + np.flatnonzero(histories.footprints[rows] == footprints)
            for role, numbers in enumerate(level[:, alike]):
                mix = np.average(numbers[:, PLAY], 0, numbers[:, 0] + _UNREACHED_WEIGHT)
                faces = sheet[role, day, footprints] = _faces(mix)
                play[role, alike] = np.divide(faces, sum(faces))
    table = DuelTable(histories, dict.fromkeys(open_scores(histories.config), play))
    blocks: list[Block] = [
        _cost(table),
        _table(sheet, 0, "As a Villager: play Torch this often, and otherwise Shield"),
        _table(sheet, 1, "As the Werewolf: Attack this often, and otherwise Shield"),
        Text(
            "Draw afresh each day, in secret. For 2 in 5, roll a die, roll again on a 6, and play "
            f"the card on a 1 or a 2. The sheet is saved beside this report as {FILE}."
        ),
    ]
    lines = csv_lines(
        _HEADER,
        (
            [ROLES[role], day, footprints, *(Fraction(count, sum(faces)) for count in faces)]
            for (role, day, footprints), faces in sorted(sheet.items())
        ),
    )
    return Section("duel-crib", "What should each role do?", blocks, {FILE: list(lines)})


def _faces(mix: Numbers) -> list[int]:
    """Share out the faces of the smallest die that comes closest to a mix."""
    dice = [
        np.diff(np.round(np.cumsum(mix) * sides), prepend=0) for sides in range(1, _MOST_SIDES + 1)
    ]
    closest = min(dice, key=lambda faces: round(np.abs(faces / faces.sum() - mix).max(), 6))
    return [int(count) for count in closest]


def _cost(table: DuelTable) -> Text:
    basis = "The sheet rounds the advice to simple odds, and goes by the day and footprints alone"
    if table.histories.config.objective == "round":
        value, best = duel_match.round_alone(table)
        gain = at_most(best - value)
        return Text(f"{basis}.", f"Against this sheet, other play gains at most {gain}.")
    opponent = duel_match.best_reply(table)[0][0, 0]
    _, upper = Span(opponent, opponent).outwards(2)
    return Text(
        f"Against perfect play they would win 50%. {basis}, whatever the score.",
        f"A perfect opponent who knows this sheet wins at most {upper:.2f}% of matches.",
    )


def _table(sheet: Sheet, role: int, title: str) -> Table:
    days, turned = (sorted({place[axis] for place in sheet}) for axis in (1, 2))
    rows = [
        [f"Day {day}", *(_advice(sheet.get((role, day, count)), role) for count in turned)]
        for day in days
    ]
    return Table(title, ["Footprints turned", *map(str, turned)], rows)


def _advice(faces: list[int] | None, role: int) -> str:
    if faces is None:
        return ""

    def odds(count: int) -> str:
        return {0: "never", sum(faces): "always"}.get(count, f"{count} in {sum(faces)}")

    _, torch, attack = faces
    if role == 0:
        return odds(torch)
    return odds(attack) + (f"; Torch {odds(torch)}" if torch else "")
