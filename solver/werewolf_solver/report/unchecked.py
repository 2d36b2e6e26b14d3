"""The marks on whatever is drawn from a result that was not checked in full."""

from collections.abc import Iterable
from dataclasses import replace

from werewolf_solver.report.document import Block, Chart, Section, Table, Text, Verdict
from werewolf_solver.report.figures import counted, listed
from werewolf_solver.report.results import Result

_MOST_NAMED = 3


def mark(*results: Result) -> str:
    """What follows a figure that rests on these results."""
    return "" if all(result.proven for result in results) else " (not checked)"


def _warning(results: Iterable[Result]) -> str:
    names = list(dict.fromkeys(result.name for result in results if not result.proven))
    if not names:
        return ""
    if len(names) > _MOST_NAMED:
        return f"Figures here come from {counted(len(names), 'result')} not checked in full."
    return f"Figures here come from {listed(names)}, not checked in full."


def marked(section: Section, results: Iterable[Result]) -> Section:
    """The section with a warning first, and on each part that may be read or copied alone."""
    if not (warning := _warning(results)):
        return section

    def with_warning(block: Block) -> Block:
        if isinstance(block, Chart):
            return replace(block, note=f"{block.note} {warning}".strip())
        if isinstance(block, Table):
            return replace(block, title=f"{block.title} (some figures not checked)")
        return block

    first = Text(f"{warning} Read them as stated, and not as proven.", "Not checked.")
    return replace(section, blocks=[first, *map(with_warning, section.blocks)])


def marked_verdict(verdict: Verdict, result: Result) -> Verdict:
    """A verdict whose headline and figures rest on this result."""
    return replace(
        verdict,
        headline=f"{verdict.headline[:-1]}{mark(result)}.",
        figures=[(number, meaning + mark(result)) for number, meaning in verdict.figures],
    )
