"""The report as Markdown, with its charts as files beside it."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from werewolf_solver.formats.text import markdown_text
from werewolf_solver.report.document import (
    Block,
    Chart,
    Crib,
    Explorer,
    Model,
    Points,
    Report,
    Table,
    Text,
)

_NEEDLESS_ESCAPE = re.compile(r"\\(?=: )|(?<=\w)\\(?=[-=]\w)")


def _plain(text: str) -> str:
    """Escaped, but for the marks in "2-1" and "so: ", which Markdown leaves alone."""
    return _NEEDLESS_ESCAPE.sub("", markdown_text(text))


def markdown_page(report: Report, page: str, manual: str) -> str:
    """The text. `page` is the HTML file, which has the parts that Markdown cannot hold."""
    name = "the manual of werewolf-solver"
    last = f"The method and the commands are in {f'[{name}]({manual})' if manual else name}."
    return "\n" + "\n\n".join(filter(None, [*_paragraphs(report, page), last])) + "\n"


def _paragraphs(report: Report, page: str) -> Iterator[str]:
    yield f"# {_plain(report.title)}"
    for chapter in report.chapters:
        if verdict := chapter.verdict:
            yield f"**{_plain(verdict.headline)}** {_plain(chapter.subject)}."
            yield "\n".join(
                f"- **{_plain(n)}** {_plain(meaning)}" for n, meaning in verdict.figures
            )
            yield _plain(verdict.text)
    for chapter in report.chapters:
        yield f"## {_plain(chapter.title)}"
        yield f"{_plain(chapter.subject)}." * bool(chapter.subject)
        for section in chapter.sections:
            yield f"### {_plain(section.title)}"
            for block in section.shown:
                yield from _block(block, page)
            yield _plain(section.lacks)


def _block(block: Block, page: str) -> Iterator[str]:
    match block:
        case Text(text, lead):
            yield (f"**{_plain(lead)}** " * bool(lead) + _plain(text)).strip()
        case Points(items):
            yield "\n".join(f"- {_plain(item)}" for item in items)
        case Chart(title=title, drawing=drawing):
            yield f"![{_plain(f'{title}. {drawing.description}')}]({block.file})"
        case Table(title, header, rows, words, folded):
            rule = "|" + "---|" * words + "---:|" * (len(header) - words)
            summary = f"<details><summary>{escape(title, quote=False)}</summary>"
            yield summary if folded else f"*{_plain(title)}*"
            yield "\n".join([_row(header), rule, *map(_row, rows)])
            yield "</details>" * folded
        case Model(text):
            yield f"> **Model.** {_plain(text)}"
        case Crib(title, worth, parts, notes):
            yield from (f"#### {_plain(title)}", _plain(worth))
            for heading, lines in parts:
                yield f"*{_plain(heading)}*"
                yield "\n".join(f"{n}. {_plain(line)}" for n, line in enumerate(lines, 1))
            yield from map(_plain, notes)
        case Explorer():
            yield f"The explorer needs a browser: open [{page}]({page}#duel-explorer)."


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_plain, cells))} |"
