"""The last chapter: results that no section drew, the flags, and where the figures came from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from werewolf_models.config import DuelConfig, MansionConfig
from werewolf_solver._words import joined
from werewolf_solver.report import commands
from werewolf_solver.report.charts import MOST_ROWS
from werewolf_solver.report.document import Block, Chapter, Points, Section, Table, Text
from werewolf_solver.report.figures import DASH, at_most, counted, percent, sentence_case
from werewolf_solver.report.flags import MEANINGS, NOT_CHECKED, THREAT, mark
from werewolf_solver.report.library import Library, rules_of
from werewolf_solver.report.mansion_words import change_words
from werewolf_solver.report.results import (
    DuelResult,
    FileResult,
    MansionResult,
    RatesResult,
    Result,
)

_MOST_LISTED = 60
"""Past this many results, each folder that was named gets one row."""


def chapter(library: Library, duel: DuelConfig | None, mansion: MansionConfig | None) -> Chapter:
    """Call this last, once the other chapters have looked up what they show."""
    others = list(_others(library.unshown(), duel, mansion))
    sections = [Section("other-results", "What else was solved?", others)] if others else []
    sections.append(Section("all-results", "How sure are the figures?", list(_sources(library))))
    return Chapter("sources", "The results", "", sections)


def _others(
    results: Sequence[Result], duel: DuelConfig | None, mansion: MansionConfig | None
) -> Iterator[Block]:
    rows = []
    for result in results:
        if duel and isinstance(result, DuelResult):
            rows.append([", ".join(commands.settings(result.config, duel)), _finding(result)])
        elif mansion and isinstance(result, MansionResult):
            rows.append([change_words(rules_of(result.config), mansion), _finding(result)])
    if rows:
        yield Text("", f"{counted(len(rows), 'result')} that no question above draws on.")
        title, many = "Other games, by what they change", len(rows) > MOST_ROWS
        yield Table(title, ["Changes", "Finding"], rows, words=2, folded=many)


def _finding(result: Result) -> str:
    if isinstance(result, FileResult):
        values = ", ".join(f"{value:.6g}" for value in result.fields.values)
        text = f"{result.file}: values {values}; NashConv {result.fields.nash_conv:.2g}"
    elif isinstance(result, DuelResult):
        chance = percent(result.first_round.villager_beats_werewolf)
        text = f"Villager beats Werewolf {chance}; accurate to {at_most(result.gap)}"
    elif isinstance(result, RatesResult):
        rates = result.rates.named(result.config)
        text = ", ".join(f"{side} {percent(rate)}" for side, rate in rates.items())
        if result.config.talk == "none":
            text += " at random"
        else:
            text += f" with {result.config.talk} talk; no side gains over {at_most(result.gap)}"
            text += f"; {THREAT}" * result.details.threats
    else:
        text = f"Guarantee {result.bounds.span} with {result.config.talk} talk"
    return text + mark(result)


def _sources(library: Library) -> Iterator[Block]:
    results = library.results
    proven = sum(result.proven for result in results)
    yield Text(
        "None failed its check."
        + f" The others are marked {NOT_CHECKED}." * (proven < len(results)),
        f"An independent checker confirmed {proven} of {counted(len(results), 'result')} in full.",
    )
    yield Points(
        [
            f"A range with a dash, such as 30.2{DASH}30.4%, is a pair of bounds, rounded outwards. "
            "One number stands for both if they round alike.",
            "A range of win rates with \u201cto\u201d is the least and the most in the equilibria "
            "found. It is not a bound.",
            "A point is one game in 100.",
            *(f"{sentence_case(flag)}. {meaning}" for flag, meaning in MEANINGS.items()),
        ]
    )
    for name, statuses in library.unsolved.items():
        counts = joined([f"{count} {status}" for status, count in statuses.items()])
        yield Text(f"The sweep {name} has points without a result: {counts}.")
    if len(results) <= _MOST_LISTED:
        rows = [[result.name, _finding(result)] for result in results]
        yield Table("Every result", ["Folder", "Finding"], rows, words=2, folded=True)
        return
    folders = defaultdict(list)
    for result in results:
        folders[result.name.partition("/")[0]].append(result)
    rows = [
        [name, *map(str, (len(its), sum(r.converged for r in its), sum(r.proven for r in its)))]
        for name, its in folders.items()
    ]
    yield Table("Every folder", ["Folder", "Results", "Converged", "Checked"], rows, folded=True)
