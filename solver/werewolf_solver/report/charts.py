"""The kinds of chart. Every value is also printed, so that none depends on colour or a ruler."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from werewolf_solver.report.figures import DASH, Span, listed, percent
from werewolf_solver.report.svg import (
    BLUE,
    INK,
    LINE_HEIGHT,
    MUTED,
    ORANGE,
    PALE,
    PAPER,
    RULE,
    Drawing,
    Style,
    tint,
)

MOST_ROWS = 16
"""Past this many rows, a table serves better than a chart."""

_DIAMOND = "M0 -6L6 0L0 6L-6 0Z"
_RATE_STYLE: dict[str, Style] = {"fill": PAPER, "stroke": ORANGE, "stroke_width": 2}
_DASHED: dict[str, Style] = {"stroke": MUTED, "stroke_dasharray": "2 2"}
_LABEL_LENGTH = 32  # What fits beside a value on a narrow phone.
_LINE_LENGTH = 46
_CELL_WIDTH = 53
_SCALES = {0.2: 4, 0.4: 4, 0.6: 6, 0.8: 4, 1.0: 4}  # Where a scale may end, and its steps.


@dataclass(frozen=True)
class Interval:
    """A row: bounds, a win rate, or both. `others` are drawn faintly, for context."""

    label: str
    bounds: Span | None = None
    rate: float | None = None
    others: Sequence[Span] = ()
    strong: bool = False
    detail: str = ""

    @property
    def value(self) -> str:
        if self.bounds is not None:
            return str(self.bounds)
        return DASH if self.rate is None else percent(self.rate)


@dataclass(frozen=True)
class Key:
    """What the marks of an interval chart mean. A mark that is not drawn is not listed."""

    bounds: str = "Guarantee, between its bounds"
    rate: str = "Village's win rate with no talk"
    others: str = "Other decks"
    reference: str = ""


def _bounds_mark(drawing: Drawing, x: tuple[float, float], y: int) -> None:
    drawing.box(x, (y - 4, y + 4), fill=BLUE)
    for end in x:
        drawing.line((end, end), (y - 8, y + 8), stroke=BLUE, stroke_width=3)


def _open_mark(drawing: Drawing, x: tuple[float, float], y: int) -> None:
    drawing.line((x[0], x[0]), (y - 8, y + 8), stroke=BLUE, stroke_width=3)
    drawing.line(x, (y, y), stroke=BLUE, stroke_width=1.5)
    drawing.mark(x[1], y, "M2 0L-6 -4V4Z", fill=BLUE)


def _faint_mark(drawing: Drawing, x: tuple[float, float], y: int) -> None:
    drawing.line(x, (y, y), stroke=MUTED, stroke_width=5, stroke_linecap="round", opacity=0.4)


def _row_heading(drawing: Drawing, top: int, label: str, value: str, strong: bool = False) -> int:
    room = min(_LABEL_LENGTH, _LINE_LENGTH - 4 - len(value))
    y = drawing.wrapped(0, top + 14, label, room, font_weight=700 if strong else 400)
    drawing.text(1, y, value, "end", font_weight=700)
    return y


def _scale_end(values: Sequence[float]) -> float:
    """The scale starts at zero, and ends on a round number past the largest value."""
    largest = max(values, default=1.0)
    return next((end for end in _SCALES if largest <= 0.97 * end), 1.0)


def _axis(drawing: Drawing, top: int, end: float) -> int:
    steps = _SCALES[end]
    for step in range(steps + 1):
        anchor = "start" if step == 0 else "end" if step == steps else "middle"
        label = percent(end * step / steps, 0)
        drawing.text(step / steps, top + 14, label, anchor, fill=MUTED, font_size=12)
    return top + 20


def _track(drawing: Drawing, y: int, end: float) -> None:
    steps = _SCALES[end]
    drawing.line((0, 1), (y, y), stroke=RULE)
    for step in range(steps + 1):
        drawing.line((step / steps,) * 2, (y - 3, y + 3), stroke=RULE)


def intervals(rows: Sequence[Interval], key: Key, reference: float | None = None) -> Drawing:
    """Rows of bounds on one scale, with a dashed line at `reference`."""
    names = (f"{row.label}, {row.detail}" if row.detail else row.label for row in rows)
    drawing = Drawing("; ".join(f"{n}: {row.value}" for n, row in zip(names, rows, strict=True)))
    spans = [span for row in rows for span in (row.bounds, *row.others) if span]
    tops = [span.lower if span.is_open else span.upper for span in spans]
    end = _scale_end([*tops, *(row.rate or 0 for row in rows), reference or 0])
    top = 0
    for row in rows:
        # Beside guarantees, a bare win rate would be read as one more of them.
        bare_rate = spans and row.bounds is None and row.rate is not None
        value = f"\N{WHITE DIAMOND} {row.value}" if bare_rate else row.value
        y = _row_heading(drawing, top, row.label, value, row.strong)
        y = drawing.wrapped(0, y + LINE_HEIGHT, row.detail, _LINE_LENGTH, fill=MUTED) + 14
        _track(drawing, y, end)
        if row.bounds is not None and not row.others:
            drawing.box((0, row.bounds.lower / end), (y - 4, y + 4), fill=tint(BLUE, 0.25))
        if reference is not None:
            drawing.line((reference / end,) * 2, (y - 11, y + 11), **_DASHED)
        for other in row.others:
            _faint_mark(drawing, (other.lower / end, min(1, other.upper / end)), y)
        if row.rate is not None:
            drawing.mark(row.rate / end, y, _DIAMOND, **_RATE_STYLE)
        if row.bounds is not None:
            mark = _open_mark if row.bounds.is_open else _bounds_mark
            mark(drawing, (row.bounds.lower / end, min(1, row.bounds.upper / end)), y)
        top = y + 19
    top = _axis(drawing, top - 8, end) + 6
    drawing.height = _legend(drawing, top, rows, key, reference is not None)
    return drawing


def _legend(drawing: Drawing, top: int, rows: Sequence[Interval], key: Key, dashed: bool) -> int:
    def entry(label: str) -> int:
        nonlocal top
        top += 21
        drawing.text(0.03, top - 6, label, dx=20, fill=MUTED, font_size=12)
        return top - 10

    if any(row.bounds for row in rows):
        _bounds_mark(drawing, (0.005, 0.04), entry(key.bounds))
    if any(row.bounds and row.bounds.is_open for row in rows):
        _open_mark(drawing, (0.005, 0.045), entry("Only a lower bound is known"))
    if any(row.rate is not None for row in rows):
        drawing.mark(0.0225, entry(key.rate), _DIAMOND, **_RATE_STYLE)
    if any(row.others for row in rows):
        _faint_mark(drawing, (0.0225, 0.0225), entry(key.others))
    if dashed:
        y = entry(key.reference)
        drawing.line((0.0225, 0.0225), (y - 8, y + 8), **_DASHED)
    return top


def bars(rows: Sequence[tuple[str, float]]) -> Drawing:
    """Chances as bars, on a scale from 0 to 100%."""
    drawing = Drawing("; ".join(f"{label}: {percent(chance)}" for label, chance in rows))
    top = 0
    for label, chance in rows:
        y = _row_heading(drawing, top, label, percent(chance)) + 7
        drawing.box((0, 1), (y, y + 14), fill=PALE)
        drawing.box((0, chance), (y, y + 14), fill=BLUE)
        top = y + 22
    drawing.height = _axis(drawing, top - 6, 1)
    return drawing


def shares(rows: Sequence[tuple[str, Mapping[str, float]]]) -> Drawing:
    """How the wins divide among two or three sides: one bar for each row."""

    def named(parts: Mapping[str, float]) -> list[str]:
        return [f"{side} {percent(share)}" for side, share in parts.items()]

    drawing = Drawing("; ".join(f"{label}: {', '.join(named(parts))}" for label, parts in rows))
    fills = (BLUE, drawing.hatching("stripes", ORANGE), PALE)
    top = -14
    for label, parts in rows:
        y = drawing.wrapped(0, top + 28, label, _LINE_LENGTH, font_weight=700) + 8
        left = 0.0
        for share, name, fill, x in zip(
            parts.values(), named(parts), fills, (0, 0.325, 0.755), strict=False
        ):
            drawing.box((left, left + share), (y, y + 26), fill=fill, stroke=INK, stroke_width=0.7)
            drawing.mark(x, y + 34, "M0 0h10v10h-10z", fill=fill, stroke=INK, stroke_width=0.7)
            drawing.text(x, y + 43, name, dx=14, font_size=12.5)
            left += share
        top = y + 48
    drawing.height = top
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
        fill = tint(BLUE if cell.shade > 0 else ORANGE, 0.5 * abs(cell.shade))
        edge, weight = (INK, 2) if cell.tag else (RULE, 0.6)
        drawing.box((x, x + width), (y, y + height), fill=fill, stroke=edge, stroke_width=weight)
        if cell.tag:
            drawing.text(x + width / 2, y + 17, cell.text, "middle", font_weight=700)
            drawing.text(x + width / 2, y + 31, cell.tag, "middle", font_size=12)
        else:
            drawing.text(x + width / 2, y + 24, cell.text, "middle")
    drawing.height = top + height * len(rows) + 2
    return drawing


def branches(
    headings: tuple[str, str], cases: Sequence[tuple[Sequence[str], Mapping[str, float]]]
) -> Drawing:
    """A decision diagram: from each case, given as short lines, arrows to its moves."""
    drawing = Drawing(
        "; ".join(
            f"{listed(case)}: " + ", ".join(f"{move} {percent(p, 0)}" for move, p in moves.items())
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
            drawing.box((move_start, filled), (y - 13, y + 13), fill=tint(BLUE, 0.35))
            drawing.text(move_start, y + 5, move, dx=8)
            drawing.text(1, y + 5, percent(chance, 0), "end", dx=-8, font_weight=700)
        top += round(height) + 16
    drawing.height = top - 14
    return drawing
