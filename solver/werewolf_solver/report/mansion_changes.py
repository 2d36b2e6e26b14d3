"""One change at a time: a role swapped for a Villager, or a house rule switched."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_solver.report import charts, commands
from werewolf_solver.report.document import Block, Chart, Missing, Section, Table, Text
from werewolf_solver.report.figures import DASH, Span, listed, percent
from werewolf_solver.report.library import Library, Talk, differences, house_rules, swaps
from werewolf_solver.report.mansion_words import FLOOR, house_rule_words
from werewolf_solver.report.results import Sides

_NOTICEABLE = 0.001


@dataclass(frozen=True)
class _Variant:
    label: str
    guarantee: Span | None
    no_talk: Sides | None

    @property
    def silent_rate(self) -> Span | None:
        return self.no_talk and Span(self.no_talk.village, self.no_talk.village)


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
        return _Variant(label, result and result.bounds.span, library.no_talk(rules))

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
                variant.no_talk and variant.no_talk.village,
                strong=variant is self.base,
            )
            for variant in (self.base, *self.known)
        ]
        key = charts.Key(
            bounds=f"Guarantee with {self.talk} talk, between proven bounds",
            reference="Guarantee as the game stands",
        )
        drawing = charts.intervals(rows, key, self.base.guarantee and self.base.guarantee.lower)
        floors = self.rules.foxes and any(row.bounds for row in rows)
        return Chart(f"mansion-{name}", title, drawing, FLOOR if floors else "")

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


def _extremes(changes: Mapping[str, Span]) -> tuple[str | None, str | None]:
    """The variants with the largest proven fall and the largest proven rise, if any."""
    falls = {label: -span.upper for label, span in changes.items() if span.upper < -_NOTICEABLE}
    rises = {label: span.lower for label, span in changes.items() if span.lower > _NOTICEABLE}
    return max(falls, key=falls.__getitem__, default=None), max(
        rises, key=rises.__getitem__, default=None
    )


def _size(fall: Span) -> str:
    return f"{(Span(0, 0) - fall).points()} points"


def roles(library: Library, rules: MansionConfig) -> Section:
    """What each role is worth, found by swapping it for a Villager."""
    title = "What each role is worth"
    swapped = swaps(rules)
    if not swapped:
        return Section("mansion-roles", title, [Text("This deck has no role to swap.")])
    names = {
        "One Werewolf fewer" if role == "werewolf" else f"No {role.capitalize()}": role
        for role in swapped
    }
    comparison = _Comparison(
        library, rules, {label: swapped[role] for label, role in names.items()}
    )
    measure, changes = comparison.changes()
    fall, rise = _extremes(changes)
    findings = []
    if fall:
        role = names[fall].capitalize()
        findings.append(f"The {role} adds most to {measure}: {_size(changes[fall])}.")
    if rise:
        role = "A Werewolf" if names[rise] == "werewolf" else f"The {names[rise].capitalize()}"
        findings.append(f"{role} takes most from {measure}: {changes[rise].points()} points.")
    if changes and not findings:
        findings.append(f"No swap is proven to move {measure}.")
    method = "Each row swaps one card for a Villager, so the number of players stays the same."
    blocks: list[Block] = [Text(" ".join([*findings[1:], method]), findings[0])] if findings else []
    blocks += comparison.blocks("roles", "The Village's chance without each role", "swap")
    return Section("mansion-roles", title, blocks)


def rules_section(library: Library, rules: MansionConfig) -> Section:
    """What each house rule does on its own."""
    variants = {
        house_rule_words(differences(variant, rules))[0]: variant
        for variant in house_rules(rules).values()
    }
    comparison = _Comparison(library, rules, variants)
    measure, changes = comparison.changes()
    fall, rise = _extremes(changes)
    findings = []
    if rise:
        findings.append(
            f"\u201c{rise}\u201d adds most to {measure}: {changes[rise].points()} points."
        )
    if fall:
        findings.append(f"\u201c{fall}\u201d takes most from {measure}: {_size(changes[fall])}.")
    if changes and not findings:
        findings.append(f"No house rule is proven to move {measure}.")
    idle = [label for label, span in changes.items() if span.farthest_from(0) <= 2 * _NOTICEABLE]
    if idle and (rise or fall):
        quoted = listed([f"\u201c{label}\u201d" for label in idle])
        findings.append(f"It moves by at most {200 * _NOTICEABLE:g} points under {quoted}.")
    method = "Each row switches one rule, and keeps the others."
    blocks: list[Block] = [Text(" ".join([*findings[1:], method]), findings[0])] if findings else []
    blocks += comparison.blocks("rules", "The Village's chance under each house rule", "house_rule")
    return Section("mansion-rules", "What each house rule does", blocks)
