"""The report as Markdown, with its charts as files beside it."""

from collections.abc import Iterator, Sequence

from werewolf_solver.formats.text import markdown_text as plain
from werewolf_solver.report.document import (
    Block,
    Chart,
    Explorer,
    Missing,
    Points,
    Report,
    Table,
    Text,
)


def markdown_page(report: Report, page: str) -> str:
    """The text. `page` is the HTML file, which has the parts that Markdown cannot hold."""
    return "\n" + "\n\n".join(_paragraphs(report, page)) + "\n"


def _paragraphs(report: Report, page: str) -> Iterator[str]:
    yield f"# {plain(report.title)}"
    for chapter in report.chapters:
        if verdict := chapter.verdict:
            yield f"**{plain(verdict.headline)}** {plain(chapter.subject)}."
            yield "\n".join(f"- **{plain(n)}** {plain(meaning)}" for n, meaning in verdict.figures)
            yield plain(verdict.text)
    for chapter in report.chapters:
        yield f"## {plain(chapter.title)}"
        yield f"{plain(chapter.subject)}."
        for section in chapter.sections:
            yield f"### {plain(section.title)}"
            for block in section.blocks:
                yield from _block(block, page)


def _block(block: Block, page: str) -> Iterator[str]:
    match block:
        case Text(text, lead):
            yield (f"**{plain(lead)}** " * bool(lead) + plain(text)).strip()
        case Points(items):
            yield "\n".join(f"- {plain(item)}" for item in items)
        case Chart(title=title, drawing=drawing):
            yield f"![{plain(f'{title}. {drawing.description}')}]({block.file})"
        case Table(title, header, rows, words):
            rule = "|" + "---|" * words + "---:|" * (len(header) - words)
            yield f"*{plain(title)}*"
            yield "\n".join([_row(header), rule, *map(_row, rows)])
        case Missing(what, command):
            yield f"Not in these results: {plain(what)}. Run this, and add its folder:"
            yield f"```sh\n{command}\n```"
        case Explorer():
            yield f"The explorer needs a browser: open [{page}]({page}#duel-explorer)."


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(plain, cells))} |"
