"""The last chapter: results that no section drew, and where every figure came from."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from werewolf_models.config import DuelConfig, MansionConfig
from werewolf_solver._variants import DECK_LETTERS
from werewolf_solver.report import charts, commands
from werewolf_solver.report.document import Block, Chapter, Chart, Section, Table, Text
from werewolf_solver.report.figures import at_most, counted, listed, percent
from werewolf_solver.report.library import Library
from werewolf_solver.report.mansion_words import deck_words, floor_words, players
from werewolf_solver.report.results import (
    DuelResult,
    FileResult,
    GuaranteeResult,
    MansionResult,
    RatesResult,
    Result,
)
from werewolf_solver.report.unchecked import mark, marked


def chapter(library: Library, duel: DuelConfig | None, mansion: MansionConfig | None) -> Chapter:
    """Call this last, once the other chapters have looked up what they show."""
    unshown = library.unshown()
    others = Section("other-results", "Other rules compared", list(_others(unshown, duel, mansion)))
    sections = [marked(others, unshown)] if others.blocks else []
    sections.append(Section("all-results", "Where the figures come from", list(_sources(library))))
    return Chapter("sources", "The results", counted(len(library.results), "folder"), sections)


def _others(
    results: Sequence[Result], duel: DuelConfig | None, mansion: MansionConfig | None
) -> Iterator[Block]:
    duels = [result for result in results if isinstance(result, DuelResult)]
    mansions = [result for result in results if isinstance(result, MansionResult)]
    if duels or mansions:
        yield Text("These results fit no section above. Each is named by what it changes.")
    if duel and duels:
        rows = [
            [
                ", ".join(commands.settings(result.config, duel)),
                percent(result.first_round.villager_beats_werewolf),
                percent(result.values[1, 0]) if (1, 0) in result.values else "",
                at_most(result.gap),
            ]
            for result in duels
        ]
        header = ["Changes", "Villager beats Werewolf", "Match chance at 1-0", "Accuracy"]
        yield Table("Other Duels", header, rows, folded=len(rows) > charts.MOST_ROWS)
    if mansion and len(mansions) > charts.MOST_ROWS:
        rows = [
            [*_changes(result, mansion), _finding(result) + mark(result)] for result in mansions
        ]
        header = ["Changes", "Deck", "Finding"]
        yield Table(f"{len(rows)} other Mansions", header, rows, words=3, folded=True)
    elif mansion and mansions:
        drawn = [_interval(result, mansion) for result in mansions]
        drawing = charts.intervals(drawn, charts.Key(rate="Village's win rate"))
        yield Chart(
            "other-mansions",
            "The Village's chance in other Mansions",
            drawing,
            floor_words(*(one.config for one in mansions)),
        )


def _changes(result: MansionResult, base: MansionConfig) -> tuple[str, str]:
    """How a Mansion differs from the report's own, and its deck."""
    config = result.config
    deck = {key: getattr(config, key) for key in DECK_LETTERS}
    size = [f"{players(config)} players"] if replace(base, **deck) != base else []
    return ", ".join(size + commands.settings(config, replace(base, **deck))), deck_words(config)


def _interval(result: MansionResult, base: MansionConfig) -> charts.Interval:
    label, deck = _changes(result, base)
    if isinstance(result, GuaranteeResult):
        return charts.Interval(label, result.bounds.span, detail=deck)
    label += " (stopped short)" * (not result.converged)
    return charts.Interval(label, rate=result.rates.village, detail=deck)


def _finding(result: Result) -> str:
    if isinstance(result, FileResult):
        values = ", ".join(f"{value:.6g}" for value in result.fields.values)
        return f"{result.file}: values {values}; NashConv {result.fields.nash_conv:.2g}"
    if isinstance(result, DuelResult):
        chance = percent(result.first_round.villager_beats_werewolf)
        return f"Villager beats Werewolf {chance}; accurate to {at_most(result.gap)}"
    if isinstance(result, RatesResult):
        rates = result.rates.named(result.config)
        wins = ", ".join(f"{side} {percent(rate)}" for side, rate in rates.items())
        if result.config.talk == "none":
            return f"No talk: {wins}"
        return f"{wins}; no side gains over {at_most(result.gap)}"
    return f"Guarantee {result.bounds.span} with {result.config.talk} talk"


def _sources(library: Library) -> Iterator[Block]:
    results = library.results
    text = (
        f"This report was drawn from {counted(len(results), 'saved result')}, and solved nothing. "
        "Each was first checked against the plain rules, and none failed. The range of a guarantee "
        "is a pair of bounds, rounded outwards; one number stands for both if they round alike. "
        "The range of a three-sided win rate is the least and most of the runs made, and other "
        "equilibria may lie outside it. A point is one percentage point."
    )
    if unchecked := sum(not result.proven for result in results):
        text += (
            f" Of these results, {unchecked} could not be checked in full: tables were not saved, "
            "or a proof is past the work limit of solve verify. Their figures are marked."
        )
    if stopped := sum(not result.converged for result in results):
        text += f" Of these runs, {stopped} stopped short of the tolerance."
    yield Text(text)
    for name, statuses in library.unsolved.items():
        counts = listed([f"{count} {status}" for status, count in statuses.items()])
        yield Text(f"The sweep {name} has points without a result: {counts}.")
    rows = [
        [result.name, _finding(result) + " (stopped short)" * (not result.converged) + mark(result)]
        for result in results
    ]
    yield Table("Every result", ["Folder", "Finding"], rows, words=2, folded=len(rows) > 8)
