"""The kinds of chart. Every value is also printed, so that none depends on colour or a ruler."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from werewolf_solver._words import joined
from werewolf_solver.report.figures import Span, percent
from werewolf_solver.report.svg import (
    BLUE,
    GREEN,
    INK,
    LINE_HEIGHT,
    MUTED,
    ORANGE,
    PALE,
    PAPER,
    RULE,
    Drawing,
    Style,
)

MOST_ROWS = 20
"""Past this many rows, a table serves better than a chart."""

_DIAMOND = "M0 -7L7 0L0 7L-7 0Z"
_DOT = "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0"
_DASHED: dict[str, Style] = {"stroke": INK, "stroke_dasharray": "2 2"}
_LINE_LENGTH = 38  # What fits on a phone 320 px wide.
_CELL_WIDTH = 46
_SIDE_COLOURS = (BLUE, ORANGE, GREEN)
_BAR = (0.29, 0.65)  # Between a side's name and its figure.


def _heading(drawing: Drawing, top: int, label: str, value: str = "", detail: str = "") -> int:
    """A row's words. Returns the last baseline."""
    room = _LINE_LENGTH - 3 - len(value)
    y = drawing.wrapped(0, top + 14, label, room, font_weight=600)
    if value:
        drawing.text(1, y, value, "end", font_weight=700)
    return drawing.wrapped(0, y + LINE_HEIGHT, detail, _LINE_LENGTH + 4, fill=MUTED, font_size=12)


def _axis(drawing: Drawing, top: int, labels: Sequence[str]) -> int:
    last = len(labels) - 1
    for step, label in enumerate(labels):
        anchor = "start" if step == 0 else "end" if step == last else "middle"
        drawing.text(step / last, top + 14, label, anchor, fill=MUTED, font_size=12)
    return top + 20


def _bounded_bar(drawing: Drawing, x: Sequence[float], y: int, colour: str) -> None:
    """Solid from `x[0]` to `x[1]`, pale on to `x[2]`, on a track that ends at `x[3]`."""
    drawing.box((x[0], x[3]), (y, y + 12), fill=PALE)
    drawing.box((x[0], x[1]), (y, y + 12), fill=colour)
    drawing.box((x[1], x[2]), (y, y + 12), fill=colour, fill_opacity=0.3)


@dataclass(frozen=True)
class Bar:
    """A chance between two bounds, which may be the same."""

    label: str
    bounds: Span
    detail: str = ""


def bars(rows: Sequence[Bar], reference: float | None = None) -> Drawing:
    """Bars on a scale from 0 to 100%, with a dashed line at `reference`."""
    drawing = Drawing("; ".join(f"{row.label}: {row.bounds}" for row in rows))
    top = 0
    for row in rows:
        y = _heading(drawing, top, row.label, str(row.bounds), row.detail) + 7
        _bounded_bar(drawing, (0, row.bounds.lower, row.bounds.upper, 1), y, BLUE)
        if reference is not None:
            drawing.line((reference, reference), (y - 3, y + 15), **_DASHED)
        top = y + 22
    drawing.height = _axis(drawing, top - 6, [percent(step / 4, 0) for step in range(5)])
    return drawing


@dataclass(frozen=True)
class Shares:
    """Each side's figure, as text and as numbers: the ends of its bounds, or else `dots`."""

    label: str
    detail: str
    sides: Mapping[str, tuple[str, Sequence[float]]]
    dots: bool


def shares(groups: Mapping[str, Sequence[Shares]]) -> Drawing:
    """How the wins divide: a bar for each side, and a dashed line at an equal share."""
    drawing = Drawing(
        "; ".join(
            f"{row.label}: {', '.join(f'{side} {text}' for side, (text, _) in row.sides.items())}"
            for rows in groups.values()
            for row in rows
        )
    )
    top = 0
    for heading, rows in groups.items():
        if heading and rows:
            drawing.text(0, top + 20, heading, font_size=15, font_weight=700)
            drawing.line((0, 1), (top + 28, top + 28), stroke=INK)
            top += 36
        for row in rows:
            top = _shares_row(drawing, _heading(drawing, top, row.label, "", row.detail) + 7, row)
    drawing.height = top - 10
    return drawing


def _shares_row(drawing: Drawing, top: int, row: Shares) -> int:
    def across(chance: float) -> float:
        return _BAR[0] + chance * (_BAR[1] - _BAR[0])

    y = top
    for (side, (text, chances)), colour in zip(row.sides.items(), _SIDE_COLOURS, strict=False):
        drawing.text(0, y + 10, side, font_size=12)
        _bounded_bar(drawing, [*map(across, (0, min(chances), max(chances), 1))], y, colour)
        for chance in chances if row.dots else ():
            drawing.mark(across(chance), y + 6, _DOT, fill=PAPER, stroke=INK)
        drawing.text(1, y + 10, text, "end", font_size=12, font_weight=700)
        y += LINE_HEIGHT
    drawing.line((across(1 / len(row.sides)),) * 2, (top - 3, y - 2), **_DASHED)
    return y + 10


@dataclass(frozen=True)
class Strip:
    """A difference of chances in each of some decks, and in the report's `own`."""

    label: str
    value: str
    detail: str
    changes: Sequence[float]
    own: float | None


def strips(rows: Sequence[Strip]) -> Drawing:
    """Dots on one scale of points, with zero in the middle."""
    drawing = Drawing("; ".join(f"{row.label}: {row.value}" for row in rows))
    largest = max(abs(change) for row in rows for change in row.changes)
    end = next((end for end in (0.02, 0.1, 0.2, 0.4, 0.6, 0.8) if largest < 0.95 * end), 1.0)
    top = 0
    for row in rows:
        y = _heading(drawing, top, row.label, row.value, row.detail) + 14
        drawing.line((0, 1), (y, y), stroke=RULE)
        drawing.line((0.5, 0.5), (y - 9, y + 9), **_DASHED)
        for x in sorted({round(0.5 + change / end / 2, 2) for change in row.changes}):
            drawing.mark(x, y, _DOT, fill=BLUE, fill_opacity=0.7)
        if row.own is not None:
            x = 0.5 + row.own / end / 2
            drawing.mark(x, y, _DIAMOND, fill=PAPER, stroke=ORANGE, stroke_width=2)
        top = y + 14
    steps = (Span(end * step / 2, end * step / 2).signed() for step in range(-2, 3))
    drawing.height = _axis(drawing, top - 4, [step.removesuffix(".0") for step in steps])
    return drawing


@dataclass(frozen=True)
class Cell:
    """A cell of a grid. `shade` runs from -1 (orange) to 1 (blue); a tag also gets a frame."""

    text: str
    shade: float
    tag: str = ""


def grid(rows_name: str, columns_name: str, cells: Mapping[tuple[int, int], Cell]) -> Drawing:
    """Cells by (row, column), each shaded and with its value printed."""
    rows, columns = (sorted({place[axis] for place in cells}) for axis in (0, 1))
    description = "; ".join(
        f"{rows_name} {row}, {columns_name} {column}: {cell.text} {cell.tag}".strip()
        for (row, column), cell in sorted(cells.items())
    )
    drawing = Drawing(description, _CELL_WIDTH * (len(columns) + 1))
    left, top, height = min(0.13, 1 / (len(columns) + 1)), 44, 38
    width = (0.997 - left) / len(columns)
    drawing.text((1 + left) / 2, 14, columns_name, "middle", fill=MUTED)
    middle = top + height * len(rows) / 2
    turned = f"translate(12 {middle}) rotate(-90)"
    drawing.text(0, 0, rows_name, "middle", fill=MUTED, transform=turned)
    for place, column in enumerate(columns):
        drawing.text(left + width * (place + 0.5), top - 8, str(column), "middle", font_weight=700)
    for place, row in enumerate(rows):
        drawing.text(left, top + height * place + 24, str(row), "end", dx=-9, font_weight=700)
    for (row, column), cell in sorted(cells.items(), key=lambda item: bool(item[1].tag)):
        x, y = left + width * columns.index(column), top + height * rows.index(row)
        fill: dict[str, Style] = {"fill_opacity": round(0.45 * abs(cell.shade), 3)}
        fill["fill"] = BLUE if cell.shade > 0 else ORANGE
        edge, weight = (INK, 2) if cell.tag else (RULE, 0.6)
        drawing.box((x, x + width), (y, y + height), stroke=edge, stroke_width=weight, **fill)
        if cell.tag:
            drawing.text(x + width / 2, y + 17, cell.text, "middle", font_size=12, font_weight=700)
            drawing.text(x + width / 2, y + 31, cell.tag, "middle", font_size=12)
        else:
            drawing.text(x + width / 2, y + 24, cell.text, "middle", font_size=12)
    drawing.height = top + height * len(rows) + 2
    return drawing


def branches(
    headings: tuple[str, str], cases: Sequence[tuple[Sequence[str], Mapping[str, float]]]
) -> Drawing:
    """A decision diagram: from each case, given as short lines, arrows to its moves."""
    drawing = Drawing(
        "; ".join(
            f"{joined(list(case))}: "
            + ", ".join(f"{move} {percent(p, 0)}" for move, p in moves.items())
            for case, moves in cases
        )
    )
    case_end, fork, move_start, step = 0.47, 0.52, 0.59, 30
    for x, heading in zip((0, move_start), headings, strict=True):
        drawing.text(x, 14, heading, fill=MUTED)
    top = 26
    for case, moves in cases:
        half = (len(case) * LINE_HEIGHT + 12) / 2
        height = max(2 * half, step * len(moves) - 4)
        middle = top + height / 2
        frame = (middle - half, middle + half)
        drawing.box((0.002, case_end), frame, fill=PAPER, stroke=INK, rx=4)
        for number, line in enumerate(case):
            drawing.text(0, frame[0] + 19 + number * LINE_HEIGHT, line, dx=9)
        drawing.line((case_end, fork), (middle, middle), stroke=INK)
        for place, (move, chance) in enumerate(moves.items()):
            y = middle + step * (place - (len(moves) - 1) / 2)
            drawing.line((fork, fork), (middle, y), stroke=INK)
            drawing.line((fork, move_start), (y, y), stroke=INK)
            drawing.mark(move_start, y, "M0 0L-7 -4V4Z", fill=INK)
            drawing.box((move_start, 1), (y - 13, y + 13), fill=PALE)
            filled = move_start + chance * (1 - move_start)
            drawing.box((move_start, filled), (y - 13, y + 13), fill=BLUE, fill_opacity=0.35)
            drawing.text(move_start, y + 5, move, dx=8)
            drawing.text(1, y + 5, percent(chance, 0), "end", dx=-8, font_weight=700)
        top += round(height) + 16
    drawing.height = top - 14
    return drawing
