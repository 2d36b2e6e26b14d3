"""A report's content, apart from its form as HTML or Markdown. All text in it is plain."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from werewolf_solver.report.svg import Drawing


@dataclass(frozen=True)
class Text:
    """A paragraph. `lead` is its finding, set first and in bold."""

    text: str
    lead: str = ""


@dataclass(frozen=True)
class Points:
    """A list with bullets."""

    items: Sequence[str]


@dataclass(frozen=True)
class Model:
    """What the figures before it assume."""

    text: str


@dataclass(frozen=True)
class Crib:
    """One side's page: what it secures, its numbered rows under their headings, and its notes."""

    title: str
    worth: str
    parts: Sequence[tuple[str, Sequence[str]]]
    notes: Sequence[str]


@dataclass(frozen=True)
class Chart:
    """A drawing. Its name is unique in the report, and names its file."""

    name: str
    title: str
    drawing: Drawing
    note: str = ""

    @property
    def file(self) -> str:
        return f"chart-{self.name}.svg"


@dataclass(frozen=True)
class Table:
    """The first `words` columns hold words, and the rest numbers. A folded table starts closed."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1
    folded: bool = False


@dataclass(frozen=True)
class Missing:
    """What cannot be shown. Only the terminal prints the command that would supply it."""

    what: str
    command: str


@dataclass(frozen=True)
class Explorer:
    """The data of the Duel's explorer, as page/script.js reads it."""

    data: Mapping[str, Any]


Block = Text | Points | Model | Crib | Chart | Table | Missing | Explorer


@dataclass(frozen=True)
class Section:
    """One question. Its first block is the answer, and a phone folds the rest away.

    `name` is its anchor, and `files` are saved beside the report.
    """

    name: str
    title: str
    blocks: Sequence[Block]
    files: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def shown(self) -> list[Block]:
        return [block for block in self.blocks if not isinstance(block, Missing)]

    @property
    def lacks(self) -> str:
        """What cannot be shown, as one sentence."""
        missing = [block.what for block in self.blocks if isinstance(block, Missing)]
        return f"Not in these results: {'; '.join(missing)}." if missing else ""


@dataclass(frozen=True)
class Verdict:
    """A game's balance in plain words, with its main figures as (number, meaning)."""

    headline: str
    text: str
    figures: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Chapter:
    """One game, or the list of sources."""

    name: str
    title: str
    subject: str
    sections: Sequence[Section]
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Report:
    """The whole report."""

    title: str
    chapters: Sequence[Chapter]

    @property
    def sections(self) -> list[Section]:
        return [section for chapter in self.chapters for section in chapter.sections]

    def blocks(self) -> Iterator[Block]:
        for section in self.sections:
            yield from section.blocks
