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

_PLACES = ("first", "second", "third")
"""Of options that tie, only these have their wins told."""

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
    names = [f"\u201c{change_words(one.rules, rules)}\u201d" for one in tied]
    if (rest := len(names) - len(_PLACES)) > 1:
        names[-rest:] = [f"{rest} more"]
    return joined(names)


def _outcome(one: Balance) -> str:
    apart = f"leaves the sides {one.gap_words} points apart"
    return f"{one.wins}, which {'is fair' if one.is_fair else apart}"


def _ranking(
    rules: MansionConfig, base: Balance | None, ranked: Sequence[Balance]
) -> Iterator[Block]:
    """A change that adds or drops the third side makes another game, and is named apart."""
    has_fox = has_side(rules, "fox")
    settled = [one for one in ranked if one.basis != "unsettled"]
    alike = [one for one in settled if has_side(one.rules, "fox") == has_fox]
    apart = [one for one in settled if one not in alike]
    first, second = balance.fairest(alike), balance.fairest(apart)
    if first or second:
        among = f"Of {counted(len(alike if first else apart), 'change')} solved"
        among += f" for {'three' if has_fox else 'two'} sides" * bool(first and apart)
        yield _answer(rules, base, first or second, among)
    else:
        yield Text("", "That is not known: no change was solved closely enough.")
    how = "without" if has_fox else "with"
    games = (*filter(None, [base]), *alike, *apart)
    rows = [(change_words(one.rules, rules), one) for one in games]
    if settled:
        drawn, cut = rows[: charts.MOST_ROWS], len(rows) - len(apart)
        groups = {"": drawn[:cut], f"{how.capitalize()} a third side": drawn[cut:]}
        title = "Who wins after each change, the fairest first"
        yield balance.chart("mansion-changes", title, groups)
    if base and (same := list(filter(base.covers, alike))):
        yield Text(
            f"With {_named(same, rules)}, every side's wins are within the range found for the "
            f"game as it stands. So {'these are' if same[1:] else 'that is'} not shown to help."
        )
    if first and second:
        lead = (
            f"For a game {how} a third side, the fairest is {_named(second, rules)}{mark(*second)}."
        )
        yield Text(_outcomes(second), lead)
    if len(rows) > charts.MOST_ROWS:
        yield balance.table(f"All {len(settled)} changes", "Change", rows)
    if unsettled := [(change_words(one.rules, rules), one) for one in ranked[len(settled) :]]:
        title = "Changes that did not converge, and so are not ranked"
        yield balance.table(title, "Change", unsettled)


def _outcomes(tied: Sequence[Balance]) -> str:
    """Options that are equally fair may favour different sides."""
    subjects = [f"The {place}" for place in _PLACES] if tied[1:] else ["It"]
    pairs = zip(subjects, tied, strict=False)
    return " ".join(f"{subject} gives {_outcome(one)}." for subject, one in pairs)


def _answer(
    rules: MansionConfig, base: Balance | None, tied: Sequence[Balance], among: str
) -> Text:
    """An option that may only be the game as it stands, played another way, is never advised."""
    base = base if base and base.basis != "unsettled" else None
    new = [one for one in tied if not (base and base.covers(one))]
    tied = new or tied
    best = tied[0]
    among += " with everyone playing at random" * (best.basis == "random")
    if base and (base in balance.fairest([base, best]) or not new):
        lead = (
            f"{among}, none {'makes' if new else 'is shown to make'} it fairer{mark(base, best)}."
        )
        return Text(f"The best is {_named([best], rules)}, with {_outcome(best)}.", lead)
    verb = "is" if len(tied) == 1 else "are, equally,"
    text = _outcomes(tied)
    if base:
        text += f" As it stands they are {base.gap_words} points apart."
    if best.basis == "equilibria" and lone_liars(best.rules):
        text += " The gain is not certain: a change may have equilibria that were not found."
    elif base and best.gap.upper >= base.gap.lower:
        text += " The gain is not certain, since the two overlap."
    lead = f"{among}, the fairest {verb} {_named(tied, rules)}{mark(*tied)}."
    return Text(text, lead + " None is shown to make it fair." * (not best.is_fair))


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
