"""What one card, or one way of playing, is worth to the Village in each deck that was solved."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from werewolf_models.config import MansionConfig
from werewolf_solver.report import balance, charts
from werewolf_solver.report.document import (
    Block,
    Chart,
    Model,
    Text,
)
from werewolf_solver.report.figures import Span, counted
from werewolf_solver.report.flags import flag_words, flags_of
from werewolf_solver.report.library import Library
from werewolf_solver.report.mansion_words import (
    change_words,
    guarantee_meaning,
)

_TOO_WIDE = 0.03
"""Bounds on a difference that are further apart than this give no dot, and enter no average."""
_GUARANTEE = "the Village's guarantee"

Pairs = Mapping[str, Sequence[tuple[MansionConfig, MansionConfig]]]
"""For each label, some Mansions with the thing and without it."""


@dataclass(frozen=True)
class Figure:
    """Bounds, or a range over equilibria."""

    span: Span
    flags: Sequence[str]


@dataclass(frozen=True)
class Effects:
    """For each label, the change in one `measure`, by the Mansion that has the thing."""

    measure: str
    found: Mapping[str, Mapping[MansionConfig, Figure]]

    def sharp(self, label: str) -> dict[MansionConfig, Figure]:
        """Without bounds that are too wide. A range over equilibria is as wide as it is."""
        return {
            rules: one
            for rules, one in self.found[label].items()
            if self.measure != _GUARANTEE or one.span.width <= _TOO_WIDE
        }

    def chart(self, name: str, title: str, own: Mapping[str, MansionConfig]) -> Iterator[Chart]:
        """`own` has, for each label, the report's own deck with the thing."""
        rows = []
        for label in self.found:
            if sharp := self.sharp(label):
                spans = [one.span for one in sharp.values()]
                ends = [end / 100 for span in spans for end in span.rounded()]
                whole = Span(min(ends), max(ends))
                detail = "; ".join([counted(len(sharp), "deck"), *flag_words(*sharp.values())])
                here = next(
                    (one.span.middle for r, one in sharp.items() if r == own.get(label)), None
                )
                dots = [span.middle for span in spans]
                rows.append(charts.Strip(label, whole.signed(), detail, dots, here))
        if rows:
            note = "Each dot is a deck."
            note += " The diamond is this one." * any(row.own is not None for row in rows)
            yield Chart(name, f"{title}, in points of {self.measure}", charts.strips(rows), note)


def compare(library: Library, pairs: Pairs) -> Effects | None:
    """By the first measure that can compare any pair."""

    def guarantee(rules: MansionConfig) -> Figure | None:
        result = library.guarantee(rules)
        return Figure(result.bounds.span, result.flags) if result else None

    def wins(found: balance.Balance | None) -> Figure | None:
        settled = found and found.basis != "unsettled"
        return Figure(found.span("Village"), found.flags) if found and settled else None

    measures: dict[str, Callable[[MansionConfig], Figure | None]] = {
        _GUARANTEE: guarantee,
        "the Village's wins": lambda rules: wins(balance.with_talk(library, rules)),
    }
    if not any(one.config.talk != "none" for its in library.mansions.values() for one in its):
        measures = {"the Village's wins at random": lambda r: wins(balance.at_random(library, r))}
    for measure, figure in measures.items():
        found: dict[str, dict[MansionConfig, Figure]] = defaultdict(dict)
        for label, its in pairs.items():
            for rules, without in its:
                if (after := figure(rules)) and (before := figure(without)):
                    found[label][rules] = Figure(after.span - before.span, flags_of(after, before))
        if found:
            return Effects(measure, dict(found))
    return None


def every_side(
    library: Library, rules: MansionConfig, others: Sequence[MansionConfig]
) -> list[Block]:
    """Each side's wins in the report's own Mansion, and in these near it."""
    found = (balance.with_talk(library, other) for other in dict.fromkeys((rules, *others)))
    rows = [(change_words(one.rules, rules), one) for one in found if one]
    if len(rows) > 1:
        return [balance.table("Each side's wins in this deck", "Change", rows)]
    return [Text("No result gives the effect on each side in this deck.")]


def model(effects: Effects, words: str) -> Iterator[Model]:
    """How to read the effects, after `words` on how the table plays."""
    if effects.measure == _GUARANTEE:
        decks = (rules for its in effects.found.values() for rules in its)
        yield Model(f"{words} {guarantee_meaning(*decks)} The ends of a range are bounds.")
    elif "random" not in effects.measure:
        yield Model(f"{words} A range covers the equilibria found, and is not a bound.")
