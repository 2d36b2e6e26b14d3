"""Which change of a card or a rule makes a Mansion fairest, and what it does to each side."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import has_side
from werewolf_solver._words import joined, lone_liars
from werewolf_solver.report import balance, charts, commands
from werewolf_solver.report.balance import Balance
from werewolf_solver.report.document import Block, Chart, Missing, Model, Section, Table, Text
from werewolf_solver.report.figures import counted
from werewolf_solver.report.flags import mark
from werewolf_solver.report.library import Library
from werewolf_solver.report.mansion_words import (
    PLAY_KEYS,
    Change,
    change_words,
    changes,
    guarantee_meaning,
    model_words,
    players,
)

NAME = "mansion-change"

_MOST_NAMED = 3

Options = Mapping[MansionConfig, Sequence[Change]]


def section(library: Library, rules: MansionConfig) -> Section:
    """Options are ranked by every side's wins, and never by a floor."""
    return Section(NAME, "Which single change makes it fairest?", list(_blocks(library, rules)))


def _options(library: Library, rules: MansionConfig) -> Options:
    """The Mansions within one card of this one: those for as many players, if there are any."""
    near = {other: changes(other, rules) for other in library.mansions if other != rules}
    near = {other: its for other, its in near.items() if all(one.size == 1 for one in its)}
    return {other: its for other, its in near.items() if players(other) == players(rules)} or near


def _blocks(library: Library, rules: MansionConfig) -> Iterator[Block]:
    options = _options(library, rules)
    single = [other for other, its in options.items() if len(its) == 1]
    shares = {
        other: one for other in (rules, *options) if (one := balance.with_talk(library, other))
    }
    floors = {other: floor for other in (rules, *single) if (floor := library.guarantee(other))}
    if not shares and not floors:
        found = (balance.at_random(library, other) for other in (rules, *options))
        shares = {one.rules: one for one in found if one}
    ranked = sorted((shares[other] for other in single if other in shares), key=_order)
    lacking = [
        other for other in single if other not in shares and options[other][0].key not in PLAY_KEYS
    ]
    bars = [
        charts.Bar(change_words(other, rules) + mark(one), one.bounds.span)
        for other, one in floors.items()
    ]
    title = "Bounds on the Village's guarantee after each change"
    if ranked:
        yield from _ranking(rules, shares.get(rules), ranked)
        if lacking:
            labels = "; ".join(change_words(other, rules) for other in lacking)
            yield Text(f"These have no three-sided result, and so are not ranked. {labels}.")
        if len(bars) > 1 and any(map(lone_liars, floors)):
            cells = [[bar.label, str(bar.bounds)] for bar in bars]
            yield Table(title, ["Change", "Guarantee"], cells, folded=True)
    elif lacking and len(bars) > 1:
        lead = "That is not known: no change has a three-sided result."
        yield Text(f"{guarantee_meaning(*floors)} It says nothing of the other sides.", lead)
        yield Chart("mansion-changes", title, charts.bars(bars))
    several = [shares[other] for other in options if other in shares and other not in single]
    yield from _combined(rules, several, ranked)
    meanings = {one.label: one.meaning for its in options.values() for one in its if one.meaning}
    if meanings and (ranked or several or (lacking and len(bars) > 1)):
        rows = list(meanings.items())
        yield Table("What the changes mean", ["Change", "Meaning"], rows, words=2, folded=True)
    if (ranked or several) and (floors or (ranked or several)[0].basis != "random"):
        yield Model(f"{model_words(rules, library.talk)} {balance.STANDARD}")
    if lacking or not ranked:
        flags = "--vary change=all --time-limit 300"
        plain = replace(rules, talk=library.talk, vote="plan")
        command = commands.sweep(plain, "changes", f"--three-sided {flags}")
        yield Missing("each side's wins after every single change", command)


def _order(one: Balance) -> tuple[bool, float]:
    return one.basis == "unsettled", round(one.gap.upper, 3)


def _named(tied: Sequence[Balance], rules: MansionConfig) -> str:
    names = [f"\u201c{change_words(one.rules, rules)}\u201d" for one in tied[:_MOST_NAMED]]
    rest = len(tied) - len(names)
    return joined(names + [f"{rest} more"] * bool(rest))


def _outcome(one: Balance) -> str:
    return f"{one.wins}, which is {'fair' if one.is_fair else f'{one.gap_words} points apart'}"


def _ranking(
    rules: MansionConfig, base: Balance | None, ranked: Sequence[Balance]
) -> Iterator[Block]:
    """A change that adds or drops the third side makes another game, and is named apart."""
    has_fox = has_side(rules, "fox")
    alike = [one for one in ranked if has_side(one.rules, "fox") == has_fox]
    apart = [one for one in ranked if one not in alike]
    first, second = balance.fairest(alike), balance.fairest(apart)
    if first or second:
        among = f"Of {counted(len(alike if first else apart), 'change')} solved"
        among += f" for {'three' if has_fox else 'two'} sides" * bool(first and apart)
        yield _answer(rules, base, first or second, among)
    else:
        yield Text("", "That is not known: no change was solved closely enough.")
    games = (*filter(None, [base]), *alike, *apart)
    rows = [(change_words(one.rules, rules), one) for one in games]
    title = "Who wins after each change, the fairest first"
    yield balance.chart("mansion-changes", title, {"": rows[: charts.MOST_ROWS]})
    if first and second:
        how, other = "without" if has_fox else "with", second[0]
        lead = (
            f"For a game {how} a third side, the fairest is {_named(second, rules)}{mark(*second)}."
        )
        yield Text(f"{'It' if len(second) == 1 else 'The first'} gives {_outcome(other)}.", lead)
    if len(rows) > charts.MOST_ROWS:
        yield balance.table(f"All {len(ranked)} changes", "Change", rows)


def _answer(
    rules: MansionConfig, base: Balance | None, tied: Sequence[Balance], among: str
) -> Text:
    best = tied[0]
    base = base if base and base.basis != "unsettled" else None
    among += " with everyone playing at random" * (best.basis == "random")
    if base and base in balance.fairest([base, best]):
        lead = f"{among}, none makes it fairer{mark(base, best)}."
        return Text(f"The best is {_named([best], rules)}, with {_outcome(best)}.", lead)
    verb, which = ("is", "It") if len(tied) == 1 else ("are, equally,", "The first")
    text = f"{which} gives {_outcome(best)}."
    if base:
        text += f" Now the sides are {base.gap_words} points apart."
    if best.basis == "equilibria" and lone_liars(best.rules):
        text += f" The gain is not certain, with {best.source} for the change."
    elif base and best.gap.upper >= base.gap.lower:
        text += " The gain is not certain, since the two overlap."
    return Text(text, f"{among}, the fairest {verb} {_named(tied, rules)}{mark(*tied)}.")


def _combined(
    rules: MansionConfig, several: Sequence[Balance], single: Sequence[Balance]
) -> Iterator[Block]:
    """Options that change several things at once."""
    if not (tied := balance.fairest(several)):
        return
    text = f"Of {counted(len(several), 'option')} with several changes, the fairest is "
    text += f"{_named(tied[:1], rules)}{mark(tied[0])}."
    outcome = f"It gives {_outcome(tied[0])}."
    yield Text(f"{text} {outcome}") if single else Text(outcome, text)
    rows = [(change_words(one.rules, rules), one) for one in sorted(several, key=_order)]
    yield balance.table("Several changes at once, the fairest first", "Changes", rows)
