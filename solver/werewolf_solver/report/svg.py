"""Drawings that fill any width while their text keeps its size.

A plotting library fixes a chart's proportions, so on a phone its labels shrink with it. Here x is a
share of the width, from 0 to 1, and only y is in pixels.
"""

import textwrap
from copy import deepcopy
from xml.etree.ElementTree import Element, SubElement, tostring

INK = "#1c2128"
MUTED = "#57606a"
RULE = "#d0d5db"
PAPER = "#ffffff"
BLUE = "#1f4e8c"
ORANGE = "#c9651a"
GREEN = "#2c7a5b"
PALE = "#eef1f5"
_THEMES = {  # For each of the page's colours, the light one and the dark one.
    "ink": (INK, "#e4e8ee"),
    "muted": (MUTED, "#a3adb9"),
    "rule": (RULE, "#3c444e"),
    "paper": (PAPER, "#14181d"),
    "blue": (BLUE, "#7db1f0"),
    "orange": (ORANGE, "#f0a262"),
    "green": (GREEN, "#6cc9a1"),
    "pale": (PALE, "#232931"),
}

LINE_HEIGHT = 17
FILE_MARK = "werewolf-solver chart"

_FONT = "system-ui, -apple-system, 'Segoe UI', 'Liberation Sans', Arial, sans-serif"
_FILE_WIDTH = 640
_FILE_MARGIN = 18
_FILE_LINE = 92

Style = str | float


def _add(parent: Element, tag: str, **attributes: Style) -> Element:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    return SubElement(parent, tag, named)


def _across(x: float) -> str:
    return f"{round(100 * x, 2):g}%"


def colour_style() -> str:
    """The CSS of both themes. A drawing names its light colours, and follows the page's theme."""
    light, dark = (
        "".join(f"--{name}: {colours[theme]}; " for name, colours in _THEMES.items())
        for theme in (0, 1)
    )
    rules = [
        f":root {{ {light}}}",
        f"@media screen and (prefers-color-scheme: dark) {{ :root {{ {dark}}} }}",
        *(
            f'[{paint}="{colour}"] {{ {paint}: var(--{name}); }}'
            for name, (colour, _) in _THEMES.items()
            for paint in ("fill", "stroke")
        ),
    ]
    return "\n".join(rules) + "\n"


class Drawing:
    """An SVG under construction. `description` says in words what it shows."""

    def __init__(self, description: str, min_width: int = 0) -> None:
        self.description = description
        self.min_width = min_width
        self.height = 0
        self._shapes = Element("g")

    def text(self, x: float, y: float, text: str, anchor: str = "start", **style: Style) -> None:
        """One line, with its baseline at y."""
        _add(self._shapes, "text", x=_across(x), y=y, text_anchor=anchor, **style).text = text

    def wrapped(self, x: float, y: int, text: str, width: int, **style: Style) -> int:
        """Lines of at most `width` characters. Returns the last baseline."""
        lines = textwrap.wrap(text, width)
        for number, line in enumerate(lines):
            self.text(x, y + number * LINE_HEIGHT, line, "start", **style)
        return y + (len(lines) - 1) * LINE_HEIGHT

    def line(self, x: tuple[float, float], y: tuple[float, float], **style: Style) -> None:
        _add(self._shapes, "line", x1=_across(x[0]), x2=_across(x[1]), y1=y[0], y2=y[1], **style)

    def box(self, x: tuple[float, float], y: tuple[float, float], **style: Style) -> None:
        width, height = _across(max(0.0, x[1] - x[0])), y[1] - y[0]
        _add(self._shapes, "rect", x=_across(x[0]), y=y[0], width=width, height=height, **style)

    def mark(self, x: float, y: float, path: str, **style: Style) -> None:
        """A shape of fixed size, drawn in pixels around a point."""
        _add(
            _add(self._shapes, "svg", x=_across(x), y=y, overflow="visible"),
            "path",
            d=path,
            **style,
        )

    def _root(self, title: str, **attributes: str) -> Element:
        style = {"font-family": _FONT, "font-size": "13", "fill": INK}
        label = {"role": "img", "aria-label": f"{title}. {self.description}"}
        return Element("svg", {**attributes, **label, **style})

    def inline(self, title: str) -> str:
        """The markup for a page."""
        root = self._root(title, width="100%", height=str(self.height), overflow="visible")
        if self.min_width:
            root.set("style", f"min-width:{self.min_width}px")
        root.append(self._shapes)
        return tostring(root, encoding="unicode")

    def file(self, title: str, note: str) -> str:
        """A file that stands alone, on its own paper and with its title and note."""
        inner = max(_FILE_WIDTH, self.min_width)
        frame = Drawing(self.description)
        top = frame.wrapped(0, 14, title, _FILE_LINE - 20, font_size=15, font_weight=600) + 16
        body = _add(frame._shapes, "svg", y=top, width=inner, overflow="visible")
        body.append(deepcopy(self._shapes))
        bottom = frame.wrapped(0, top + self.height + 18, note, _FILE_LINE, fill=MUTED)
        width, height = inner + 2 * _FILE_MARGIN, bottom + 2 * _FILE_MARGIN
        root = self._root(title, xmlns="http://www.w3.org/2000/svg")
        root.attrib.update(width=str(width), height=str(height), viewBox=f"0 0 {width} {height}")
        _add(root, "rect", width=width, height=height, fill=PAPER)
        content = _add(root, "svg", x=_FILE_MARGIN, y=_FILE_MARGIN, width=inner, overflow="visible")
        content.append(frame._shapes)
        return f"<!-- {FILE_MARK} -->\n{tostring(root, encoding='unicode')}\n"
