"""The warnings that follow a figure wherever it goes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from werewolf_solver.report.document import Block, Chart, Section, Table, Text

NOT_CONVERGED = "did not converge"
THREAT = "rests on a threat"
NOT_CHECKED = "not checked"

_OF_SOME = {THREAT: "some rest on a threat"}
MEANINGS = {
    NOT_CONVERGED: "The solver stopped before it was as accurate as asked. Bounds are still true, "
    "but wide. Win rates that a side could still improve on by over a point judge no deck.",
    THREAT: "In at least one of the equilibria, the Village deters a lie by promising to play "
    "against the liar even at its own cost. A real table might not carry that out.",
    NOT_CHECKED: "The independent checker has not confirmed the figure: the strategies behind it "
    "were not kept, or the proof is too long. It is the solver's own word.",
}


class Flagged(Protocol):
    """Whatever has figures to show."""

    @property
    def flags(self) -> Sequence[str]: ...


def flags_of(*sources: Flagged) -> list[str]:
    """The flags that any of these has."""
    return [flag for flag in MEANINGS if any(flag in source.flags for source in sources)]


def flag_words(*sources: Flagged) -> list[str]:
    """The same for a summary of many, which says so where only some have a flag."""
    shared = {flag for flag in MEANINGS if all(flag in source.flags for source in sources)}
    return [
        flag if flag in shared or len(sources) <= 2 else _OF_SOME.get(flag, f"some {flag}")
        for flag in flags_of(*sources)
    ]


def mark(*sources: Flagged) -> str:
    """What follows a figure that rests on these."""
    flags = flag_words(*sources)
    return f" ({'; '.join(flags)})" if flags else ""


def marked(section: Section, *sources: Flagged) -> Section:
    """The section with the mark on its answer, and on each part that may be copied alone."""

    def with_mark(block: Block) -> Block:
        if isinstance(block, Chart | Table):
            return replace(block, title=block.title + mark(*sources))
        if isinstance(block, Text) and block.lead:
            return replace(block, lead=f"{block.lead[:-1]}{mark(*sources)}.")
        return block

    return replace(section, blocks=list(map(with_mark, section.blocks)))
