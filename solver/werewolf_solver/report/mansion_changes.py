"""One change at a time: a role swapped for a Villager, or a house rule switched."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_solver._words import lone_liars
from werewolf_solver.report import charts, commands
from werewolf_solver.report.document import Block, Chart, Missing, Section, Table, Text
from werewolf_solver.report.figures import DASH, Span, percent
from werewolf_solver.report.library import Library, Talk, differences, house_rules, swaps
from werewolf_solver.report.mansion_words import floor_words, house_rule_words
from werewolf_solver.report.results import Sides

_NOTICEABLE = 0.001


@dataclass(frozen=True)
class _Variant:
    label: str
    guarantee: Span | None
    no_talk: Sides | None

    @property
    def silent_rate(self) -> Span | None:
        return Span(self.no_talk.village, self.no_talk.village) if self.no_talk else None


class _Comparison:
    """The rules as they stand beside their variants, under one kind of talk."""

    def __init__(
        self, library: Library, rules: MansionConfig, variants: Mapping[str, MansionConfig]
    ) -> None:
        self.rules = rules
        self.talk: Talk = library.commonest_talk(list(variants.values()))
        self.base = self._variant(library, "As it stands", rules)
        self.variants = [self._variant(library, *variant) for variant in variants.items()]
        self.known = [variant for variant in self.variants if variant.guarantee or variant.no_talk]

    def _variant(self, library: Library, label: str, rules: MansionConfig) -> _Variant:
        result = library.guarantee(rules, self.talk)
        return _Variant(label, result.bounds.span if result else None, library.no_talk(rules))

    def changes(self) -> tuple[str, dict[str, Span]]:
        """The best measure that can be compared, and how each variant moves it."""
        base, known = self.base, self.known
        moved = {
            v.label: v.guarantee - base.guarantee for v in known if v.guarantee and base.guarantee
        }
        if moved:
            return "the Village's guarantee", moved
        silent = base.silent_rate
        moved = {v.label: v.silent_rate - silent for v in known if v.silent_rate and silent}
        return "the Village's win rate with no talk", moved

    def blocks(self, name: str, title: str, flag: str) -> Iterator[Block]:
        """The chart and the table, and the command for whatever they lack."""
        if self.known:
            yield self._chart(name, title)
            yield from self._tables()
        lacking = [variant for variant in (self.base, *self.variants) if not variant.guarantee]
        if lacking:
            flags = f"--vary {flag}=all --tolerance 1e-3 --time-limit 120"
            command = commands.sweep(replace(self.rules, talk=self.talk), name, flags)
            what = "each variant" if len(lacking) >= len(self.variants) else "some variants"
            yield Missing(f"the guarantee of {what}", command)

    def _chart(self, name: str, title: str) -> Chart:
        rows = [
            charts.Interval(
                variant.label,
                variant.guarantee,
                variant.no_talk.village if variant.no_talk else None,
                strong=variant is self.base,
            )
            for variant in (self.base, *self.known)
        ]
        key = charts.Key(
            bounds=f"Guarantee with {self.talk} talk: its bounds",
            reference="Guarantee as the game stands",
        )
        standing = self.base.guarantee
        drawing = charts.intervals(rows, key, standing.lower if standing else None)
        floors = lone_liars(self.rules) and any(row.bounds for row in rows)
        return Chart(f"mansion-{name}", title, drawing, floor_words(self.rules) if floors else "")

    def _tables(self) -> Iterator[Table]:
        def change(after: Span | None, before: Span | None) -> str:
            return (after - before).signed() if after and before else DASH

        base = self.base
        rows = [
            [v.label, change(v.guarantee, base.guarantee), change(v.silent_rate, base.silent_rate)]
            for v in self.known
        ]
        header = ["Change", "Guarantee", "No talk"]
        yield Table("Change in the Village's chance, in points", header, rows)
        silent = {v.label: v.no_talk.named(self.rules) for v in (base, *self.known) if v.no_talk}
        if silent:
            rows = [[label, *map(percent, rates.values())] for label, rates in silent.items()]
            header = ["Change", *next(iter(silent.values()))]
            yield Table("Every side's win rate with no talk", header, rows, folded=True)


def _largest(sizes: Mapping[str, Span], complete: bool) -> tuple[str, Span, bool] | None:
    """The largest proven effect, and whether it is also proven to exceed all the others."""
    label = max(sizes, key=lambda label: sizes[label].lower)
    size = sizes[label]
    rivals = [other.upper for name, other in sizes.items() if name != label]
    alone = complete and bool(rivals) and size.lower > max(rivals)
    return (label, size, alone) if size.lower > _NOTICEABLE else None


def _findings(comparison: _Comparison, names: Mapping[str, str], removed: bool) -> list[str]:
    """What helps and what harms the Village most. A `removed` role has the reverse effect."""
    measure, changes = comparison.changes()
    if not changes:
        return []
    reversed_changes = {label: Span(0, 0) - span for label, span in changes.items()}
    effects = (reversed_changes, changes) if removed else (changes, reversed_changes)
    findings = []
    for sizes, verb, link in zip(effects, ("adds", "takes"), ("to", "from"), strict=True):
        if largest := _largest(sizes, len(changes) == len(comparison.variants)):
            label, size, alone = largest
            amount = f"{size.points()} points"
            effect = f"most {link} {measure}: {amount}" if alone else f"{amount} {link} {measure}"
            findings.append(f"{names[label]} {verb} {effect}.")
    return findings or [f"No {'swap' if removed else 'house rule'} is proven to move {measure}."]


def _paragraph(findings: Sequence[str], method: str) -> list[Block]:
    return [Text(" ".join([*findings[1:], method]), findings[0])] if findings else []


def roles(library: Library, rules: MansionConfig) -> Section:
    """What each role is worth, found by swapping it for a Villager."""
    title = "What each role is worth"
    variants, names = {}, {}
    for role, variant in swaps(rules).items():
        label, name = f"No {role.capitalize()}", f"The {role.capitalize()}"
        if role == "werewolf":
            label, name = "One Werewolf fewer", "One Werewolf"
        variants[label], names[label] = variant, name
    if not variants:
        return Section("mansion-roles", title, [Text("This deck has no role to swap.")])
    comparison = _Comparison(library, rules, variants)
    method = "Each row swaps one card for a Villager, so the number of players stays the same."
    blocks = _paragraph(_findings(comparison, names, removed=True), method)
    blocks += comparison.blocks("roles", "The Village's chance without each role", "swap")
    return Section("mansion-roles", title, blocks)


def rules_section(library: Library, rules: MansionConfig) -> Section:
    """What each house rule does on its own."""
    variants = {
        house_rule_words(differences(variant, rules))[0]: variant
        for variant in house_rules(rules).values()
    }
    comparison = _Comparison(library, rules, variants)
    names = {label: f"\u201c{label}\u201d" for label in variants}
    method = "Each row switches one rule, and keeps the others."
    blocks = _paragraph(_findings(comparison, names, removed=False), method)
    blocks += comparison.blocks("rules", "The Village's chance under each house rule", "house_rule")
    return Section("mansion-rules", "What each house rule does", blocks)
