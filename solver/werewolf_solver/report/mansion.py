"""The Mansion's chapter: its verdict, each side's chances, and the model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_solver._words import assumptions, extras, lone_liars
from werewolf_solver.report import charts, commands, mansion_changes, mansion_claims, mansion_decks
from werewolf_solver.report.document import (
    Block,
    Chapter,
    Chart,
    Missing,
    Points,
    Section,
    Table,
    Text,
    Verdict,
)
from werewolf_solver.report.figures import DASH, FAIR_WITHIN, Span, at_most, listed, percent
from werewolf_solver.report.library import TALKS, Library, differences
from werewolf_solver.report.mansion_words import (
    deck_words,
    floor_words,
    guarantee_meaning,
    house_rule_words,
    players,
    table_rule_words,
)
from werewolf_solver.report.results import GuaranteeResult, RatesResult, Sides
from werewolf_solver.report.unchecked import mark, marked

_TRUSTED_GAIN = 0.01
"""Past this, three strategies are too far from an equilibrium for their rates to judge a deck."""

_SHORT_FRACTION = 13


@dataclass(frozen=True)
class _Chances:
    """All that is known about one Mansion, open talk first."""

    rules: MansionConfig
    no_talk: Sides | None
    guarantees: list[GuaranteeResult]
    three_sided: list[RatesResult]


def chapter(library: Library, rules: MansionConfig) -> Chapter:
    """All that the results say about one Mansion and those near it."""
    known = _Chances(
        rules,
        library.no_talk(rules),
        [result for talk in TALKS if (result := library.guarantee(rules, talk))],
        [found for talk in TALKS if (found := library.three_sided(rules, talk))],
    )
    guarantee = next(iter(known.guarantees), None)
    sides = Section("mansion-sides", "Each side's chances", list(_sides(known)))
    bounds = Section(
        "mansion-guarantee", "What the Village can guarantee", list(_guarantees(known))
    )
    sections = [
        marked(sides, [*known.three_sided, *_values(known)]),
        marked(bounds, known.guarantees),
        library.section(lambda: mansion_changes.roles(library, rules)),
        marked(mansion_claims.lying(rules, guarantee), known.guarantees[:1]),
        library.section(lambda: mansion_changes.rules_section(library, rules)),
        library.section(lambda: mansion_decks.section(library, rules)),
        marked(mansion_claims.opening(rules, guarantee), known.guarantees[:1]),
        _model(rules),
    ]
    keys = differences(rules, MansionConfig())
    changed = [*house_rule_words(keys), *table_rule_words(keys)]
    subject = ". ".join([f"{players(rules)} players: {deck_words(rules)}", *changed])
    return Chapter("mansion", "The Mansion", subject, sections, _verdict(known))


def _leaning(rates: Mapping[str, float]) -> str:
    """Which way a set of win rates leans, to follow "the Mansion"."""
    first, second, *_ = ranked = sorted(rates, key=lambda side: -rates[side])
    if rates[first] - rates[ranked[-1]] <= 2 * FAIR_WITHIN:
        return "is close to even"
    if rates[first] - rates[second] <= 2 * FAIR_WITHIN:
        return f"favours the {first} and the {second} over the {ranked[-1]}"
    return f"favours the {first}"


def _value_leaning(value: Span) -> str | None:
    """The same for the value of a game of two sides, or None if its bounds leave that open."""
    if value.farthest_from(0.5) <= FAIR_WITHIN:
        return "is close to even"
    if value.lower > 0.5:
        return "favours the Village"
    return "favours the Werewolves" if value.upper < 0.5 else None


def _wins(rates: Mapping[str, float]) -> str:
    return listed([f"the {side} {percent(rate)}" for side, rate in rates.items()])


def _ranges(result: RatesResult) -> dict[str, Span]:
    """Each side's lowest and highest rate over several starts, if those visibly differ."""
    ends = result.details.range or {}
    sides = [side for side in result.rates.named(result.config) if side.lower() in ends]
    ranges = {side: Span(*ends[side.lower()]) for side in sides}
    return ranges if any(len(span.rounded()) > 1 for span in ranges.values()) else {}


def _verdict(known: _Chances) -> Verdict:
    """The headline rests on the best evidence that is a win rate, and never on a floor."""
    rules = known.rules
    headlines, sentences, figures = [], [], []
    settled = next((found for found in known.three_sided if found.gap <= _TRUSTED_GAIN), None)
    if settled is not None:
        rates = settled.rates.named(rules)
        headlines.append(f"The Mansion {_leaning(rates)}, in the equilibrium found{mark(settled)}.")
        ranges = [f"the {side} {span}" for side, span in _ranges(settled).items()]
        sentences += [
            f"These rates are for {settled.config.talk} talk, with each side playing for itself.",
            f"Equilibria differ: those found give {listed(ranges)}{mark(settled)}. "
            "These are the least and most of the runs made, and not bounds."
            if ranges
            else "Other equilibria may differ.",
        ]
        figures = [
            (percent(rate), f"of games go to the {side}{mark(settled)}")
            for side, rate in rates.items()
        ]
    for result in known.guarantees[:1]:
        span, talk = result.bounds.span, result.config.talk
        if not lone_liars(rules) and (leaning := _value_leaning(span)):
            headlines.append(f"With {talk} talk, the Mansion {leaning}{mark(result)}.")
        headlines.append(
            f"With {talk} talk, the Village can guarantee {span} of games{mark(result)}."
        )
        if figures:
            sentences.append(
                f"Whatever the others do, the Village can guarantee {span}{mark(result)}."
            )
        else:
            figures.append(
                (str(span), f"is the Village's guarantee with {talk} talk{mark(result)}")
            )
        sentences.append(guarantee_meaning(rules))
    if known.no_talk is not None:
        rates = known.no_talk.named(rules)
        headlines.append(f"With no talk, the Mansion {_leaning(rates)}.")
        if figures:
            sentences.append(f"With no talk, the wins go to {_wins(rates)}.")
        else:
            sentences.append("Every choice is made at random here. Talk can change these rates.")
            figures = [(percent(p), f"of games go to the {side}") for side, p in rates.items()]
    headlines.append("The Mansion was not solved closely enough for a verdict.")
    return Verdict(headlines[0], " ".join(sentences), figures)


def _values(known: _Chances) -> list[GuaranteeResult]:
    """The guarantees that stand in for win rates: close ones, with no Fox."""
    shown = {found.config.talk for found in known.three_sided}
    return [
        result
        for result in known.guarantees
        if not (lone_liars(known.rules) or result.config.talk in shown)
        and len(result.bounds.span.rounded()) == 1
    ]


def _sides(known: _Chances) -> Iterator[Block]:
    rules = known.rules
    rows = [("No talk", known.no_talk.named(rules))] if known.no_talk else []
    notes = ["With no talk, every choice is made at random."] * len(rows)
    for found in known.three_sided:
        talk = found.config.talk
        kind = "one equilibrium" if found.gap <= _TRUSTED_GAIN else "not yet an equilibrium"
        rows.append((f"{talk.capitalize()} talk: {kind}", found.rates.named(rules)))
        notes.append(f"With {talk} talk, no side gains over {at_most(found.gap)} by deviating.")
    for result in _values(known):
        value = result.bounds.span.lower
        rates = {"Village": value, "Werewolves": 1 - value}
        rows.append((f"{result.config.talk.capitalize()} talk: best play", rates))
    settled = all(found.gap <= _TRUSTED_GAIN for found in known.three_sided[:1])
    if len(rows) > 1 and known.no_talk and settled:
        (_, before), (_, after) = rows[:2]
        moves = [
            f"the {side} from {percent(before[side])} to {percent(after[side])}" for side in before
        ]
        rest = f"It takes {listed(moves[1:])}. Each side plays for itself, on what it really knows."
        if lone_liars(rules):
            rest += " A game of three sides can have many equilibria, and this is one of them."
        yield Text(rest, f"Talk takes {moves[0]}.")
    if rows:
        yield Chart("mansion-sides", "Who wins the Mansion", charts.shares(rows), " ".join(notes))
    for found in known.three_sided:
        if ranges := _ranges(found):
            title = f"The least and most in the equilibria found with {found.config.talk} talk"
            cells = [[side, str(span)] for side, span in ranges.items()]
            yield Table(title, ["Side", "Win rate"], cells)
    if known.no_talk is None:
        yield Missing("no talk", commands.solve(replace(rules, talk="none"), "no-talk"))
    if lone_liars(rules) and rules.vote == "plan" and not known.three_sided:
        command = commands.solve(replace(rules, analysis="three_sided"), "three-sides")
        yield Missing("a three-sided result, which gives win rates with talk", command)
    elif not (known.three_sided or known.guarantees):
        yield Missing("the win rates with talk", commands.solve(rules, "open-talk"))


def _statement(result: GuaranteeResult) -> str:
    exact, talk = result.bounds.exact, result.config.talk
    if result.proven and exact is not None and len(exact) <= _SHORT_FRACTION:
        return f"With {talk} talk it is exactly {exact}."
    lower, upper = result.bounds.span.outwards(2)
    unfinished = "" if result.converged else "; the run stopped before the bounds met"
    ends = f"{lower:.2f}{DASH}{upper:.2f}%{mark(result)}"
    how = "proven" if result.proven else "stated"
    return f"With {talk} talk it is {how} to lie in {ends}{unfinished}."


def _guarantees(known: _Chances) -> Iterator[Block]:
    rules, results = known.rules, known.guarantees
    if results:
        best = results[0]
        yield Text(
            " ".join([guarantee_meaning(rules), *map(_statement, results)]),
            f"Its best plan wins {best.bounds.span} of games against the worst opposition"
            f"{mark(best)}.",
        )
        rows = [charts.Interval("No talk", rate=known.no_talk.village)] if known.no_talk else []
        rows += [
            charts.Interval(
                f"{result.config.talk.capitalize()} talk{mark(result)}", result.bounds.span
            )
            for result in results
        ]
        note = "Open talk is heard by all. Private talk is heard only by the Village's plan."
        drawing = charts.intervals(rows, charts.Key())
        yield Chart("mansion-guarantee", "The Village's chance, by kind of talk", drawing, note)
    for talk in TALKS:
        if all(result.config.talk != talk for result in results):
            command = commands.solve(replace(rules, talk=talk), f"{talk}-talk")
            yield Missing(f"the guarantee with {talk} talk", command)


def _model(rules: MansionConfig) -> Section:
    changed = house_rule_words(differences(rules, MansionConfig()))
    vote, claims = assumptions(rules)
    printed_vote, printed_claims = assumptions(MansionConfig())
    if vote == printed_vote:
        vote += (
            ", even where the Werewolves and the Fox could tie or outvote it. Executions are "
            "always carried out"
        )
    if claims == printed_claims:
        claims = "everyone claims a role on day 1, the Knight too"
    model = (
        "The Village follows one agreed, randomised plan: those with village roles tell it the "
        "truth and obey it. The Werewolves and the Fox may claim any village role in the deck, and "
        "may lie in every report. For the guarantee they are merged into one adversary that pools "
        f"its knowledge and only wants the Village to lose. {floor_words(rules)} "
        "In the three-sided result, each side plays for its own win."
    )
    points = [
        f"House rules in force: {'; '.join(changed)}." if changed else "No house rule is in force.",
        *extras(rules),
        f"Assumed: {vote}.",
        "Assumed: the Werewolves win once they are at least as many as all living village roles"
        + (" and the Fox" if rules.fox_counts else ", not counting the Fox")
        + ". A Fox that lives to the end wins alone.",
        "Assumed: attacks, looks and guards are compulsory. The night is simultaneous, and causes "
        "of death stay hidden.",
        *["Assumed: the Werewolves do not see the Knight's lock, so an attack on it is wasted."]
        * (not rules.visible_guard),
        "Assumed: night orders are drawn in secret and, with open talk, shown truthfully at dawn. "
        "A false Seer cannot pick a target afterwards.",
        f"Assumed: {claims}. A table that times or hides its "
        "claims may guarantee more than the open figure, but not more than the private one.",
    ]
    return Section("mansion-model", "The model and its assumptions", [Text(model), Points(points)])
