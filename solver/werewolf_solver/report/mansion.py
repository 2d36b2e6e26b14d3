"""The Mansion's chapter: its verdict, whether it is fair, and the model."""

from collections.abc import Iterator

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_models.mansion.deck import cards, has_side
from werewolf_solver._words import extras, lone_liars
from werewolf_solver.report import (
    balance,
    charts,
    commands,
    mansion_cards,
    mansion_changes,
    mansion_decks,
    mansion_play,
    mansion_timing,
)
from werewolf_solver.report.balance import Balance
from werewolf_solver.report.document import (
    Block,
    Chapter,
    Chart,
    Missing,
    Model,
    Points,
    Section,
    Table,
    Text,
    Verdict,
)
from werewolf_solver.report.figures import at_most, counted, sentence_case
from werewolf_solver.report.flags import THREAT, mark
from werewolf_solver.report.library import Library, Talk
from werewolf_solver.report.mansion_words import (
    TALKS,
    change_words,
    deck_words,
    guarantee_meaning,
    model_words,
    players,
    rule_words,
    sure_of,
)

_SHORT_FRACTION = 13
_REAL_TABLE = "At a table that counts votes and lets roles wait"


def chapter(library: Library, rules: MansionConfig) -> Chapter:
    """All that the results say about one Mansion and those near it."""
    known = _Known(library, rules)
    sections = [
        Section("mansion-fair", "Is it fair to each side?", list(_fairness(known))),
        mansion_changes.section(library, rules),
        mansion_decks.by_size(library, rules),
        mansion_cards.section(library, rules),
        mansion_timing.section(library, rules),
        *mansion_decks.well_known(library),
        mansion_play.section(library, rules),
        _model(rules, known.talk),
    ]
    subject = ". ".join([f"{players(rules)} players: {deck_words(rules)}", *rule_words(rules)])
    return Chapter("mansion", "The Mansion", subject, sections, _verdict(known))


class _Known:
    """The evidence on one Mansion, under the kind of talk for which there is any."""

    def __init__(self, library: Library, rules: MansionConfig) -> None:
        self.rules = rules
        talks = {result.config.talk for result in library.mansions.get(rules, ())}
        self.talk: Talk = "private" if "private" in talks and "open" not in talks else "open"
        self.shares = balance.nearest(library, rules, self.talk)
        self.whispered = balance.with_talk(library, rules, "private")
        self.random = balance.at_random(library, rules)
        self.guarantee = library.guarantee(rules, self.talk)
        self.private = library.guarantee(rules, "private")
        called = {key: "called" for role, key in CLAIM_KEYS.items() if role in cards(rules)}
        self.table_rules = replace(rules, vote="counted", **called)
        self.at_table = library.guarantee(self.table_rules, "open")

    @property
    def settled(self) -> Balance | None:
        return self.shares if self.shares and self.shares.basis != "unsettled" else None


def _verdict(known: _Known) -> Verdict:
    """It rests on the best evidence that is a win rate, and never on a floor."""
    shares, floor = known.settled, known.guarantee
    sentences = []
    if shares is None and floor is not None:
        headline = f"In the Mansion, {sure_of(floor)}."
        sentences.append(
            "That is a floor against liars who conspire, not a predicted win rate. No result says "
            "how the wins divide when each side plays for itself, and so whether it is fair."
        )
    elif shares := shares or known.shares or known.random:
        headline = sentence_case(f"{_proviso(shares, known.rules)}the Mansion {shares.finding}.")
        sentences.append(_plainly(shares))
    else:
        headline = "No result says whether the Mansion is fair."
    if known.talk == "private":
        sentences.append(TALKS["private"])
    if known.at_table and known.table_rules != known.rules:
        sentences.append(f"{_REAL_TABLE}, {sure_of(known.at_table)}.")
    if shares is None:
        return Verdict(headline, " ".join(sentences), [])
    figures = [(shares.share(side), f"of games go to the {side}") for side in shares.sides]
    return Verdict(headline[:-1] + _plain_mark(shares) + ".", " ".join(sentences), figures)


def _proviso(shares: Balance, rules: MansionConfig) -> str:
    """How the figures' model differs from the game in hand."""
    if shares.basis == "random":
        return "with everyone playing at random, "
    ways = change_words(shares.rules, rules).replace("The ", "the ").replace("; ", " and ")
    return f"if {ways}, " * (shares.rules != rules)


def _plain_mark(shares: Balance) -> str:
    """A threat may concern only some equilibria, so the text after a verdict tells of it."""
    flags = [flag for flag in shares.flags if flag != THREAT]
    return f" ({'; '.join(flags)})" if flags else ""


def _plainly(shares: Balance) -> str:
    """What the figures are, in words that need no game theory."""
    if shares.basis != "equilibria":
        return {
            "bounds": "That is when both sides play their best.",
            "random": "Talk and skill can change these rates.",
            "unsettled": f"A side may still gain {at_most(shares.gain)} by playing better.",
        }[shares.basis]
    return (
        f"Fair would be an equal share. The figures cover {counted(len(shares.cases), 'way')} "
        f"found for all sides to play well, and there may be others.{_on_threats(shares)}"
    )


def _on_threats(shares: Balance) -> str:
    some = shares.threats if shares.threats < len(shares.cases) else "each"
    which = f"{some} of those found" if len(shares.cases) > 1 else "the one found"
    return f" In {which}, the Village makes a threat that it might not keep." * bool(shares.threats)


def _fairness(known: _Known) -> Iterator[Block]:
    rules, shares = known.rules, known.shares
    if shares:
        yield Text(
            f"The wins go to {shares.wins}: {shares.source}.{_on_threats(shares)}",
            sentence_case(f"{_proviso(shares, rules)}it {shares.finding}{_plain_mark(shares)}."),
        )
    elif known.guarantee:
        yield Text(
            "There is no three-sided result, which would give each side's share.",
            f"That is not known, but {sure_of(known.guarantee)}.",
        )
    elif known.random:
        lead = f"With everyone playing at random, it {known.random.finding}."
        yield Text(f"The wins go to {known.random.wins}.", lead)
    rows = [("Each side plays to win", shares)] if shares else []
    if known.whispered and known.talk == "open":
        rows.append(("The same, with a trusted go-between", known.whispered))
    rows += [("Everyone plays at random", known.random)] if known.random else []
    if rows:
        yield balance.chart("mansion-sides", "Who wins the Mansion", {"": rows})
        yield Text(balance.STANDARD + (_on_equilibria(shares) if shares else ""))
    yield from _guarantees(known, drawn=not rows)
    if shares or known.guarantee:
        yield Model(model_words(shares.rules if shares else rules, known.talk))
    if not known.settled:
        wanted = replace(rules, analysis="three_sided", vote="plan") if lone_liars(rules) else rules
        yield Missing("each side's wins with talk", commands.solve(wanted, "sides"))


def _on_equilibria(shares: Balance) -> str:
    if shares.basis != "equilibria":
        return ""
    return (
        " An equilibrium is a way of playing in which no side can win more by changing its own "
        f"play; in those found, none can gain over {at_most(shares.gain)}. A game can have many, "
        "with different winners. So the range is the least and the most found, and not a bound."
    )


def _guarantees(known: _Known, drawn: bool) -> Iterator[Block]:
    rules = known.rules
    found = {
        f"{sentence_case(known.talk)} talk": known.guarantee,
        "Counted votes, and roles come out when called": known.at_table,
        "Private talk, through a trusted go-between": known.private,
    }
    rows = {result: label for label, result in found.items() if result}
    if known.at_table:
        text = f"{_REAL_TABLE} until they are called, {sure_of(known.at_table)}."
        if balance.is_too_much(known.at_table.bounds.lower, rules):
            text += " That alone is more than a fair share."
        if has_side(rules, "fox"):
            text += (
                " How the other wins divide there is not known, since the solver counts votes "
                "only against liars who play as one."
            )
        yield Text(text)
    if rows:
        exact = [
            f" With {result.config.talk} talk it is exactly {result.bounds.exact}."
            for result in {known.guarantee, known.private}
            if result and result.proven and 0 < len(result.bounds.exact or "") <= _SHORT_FRACTION
        ]
        private = f" {TALKS['private']}" * bool(known.private)
        yield Text(guarantee_meaning(rules) + "".join(sorted(exact)) + private)
        title = "Bounds on the Village's guarantee"
        if drawn:
            bars = [charts.Bar(label + mark(one), one.bounds.span) for one, label in rows.items()]
            yield Chart("mansion-guarantee", title, charts.bars(bars))
        else:
            cells = [[label + mark(one), str(one.bounds.span)] for one, label in rows.items()]
            yield Table(title, ["How the table plays", "Guarantee"], cells)
    if not known.at_table:
        what = "the guarantee with counted votes, and roles that come out when called"
        yield Missing(what, commands.solve(known.table_rules, "table"))


def _model(rules: MansionConfig, talk: Talk) -> Section:
    points = [
        "Those with village roles tell the plan the truth, and obey it. The other players, the "
        "liars, may claim any village role in the deck, and may lie in every report.",
        *extras(rules),
        "Assumed: the Werewolves win once they are at least as many as all living village roles"
        + (" and the Fox" if rules.fox_counts else ", not counting the Fox")
        + ". A Fox that lives to the end wins alone.",
        "Assumed: attacks, looks and guards are compulsory. The night is simultaneous, and causes "
        "of death stay hidden.",
        *["Assumed: the Werewolves do not see the Knight's lock, so an attack on it is wasted."]
        * (not rules.visible_guard),
        "Assumed: night orders are drawn in secret and, with open talk, shown truthfully at dawn. "
        "A false Seer cannot pick a target afterwards.",
        "A table that times or hides its claims may guarantee more than the figure for open talk, "
        "but not more than that for private talk.",
    ]
    lead = Text(model_words(rules, talk), "Players who make no mistakes, and read no faces.")
    return Section("mansion-model", "What does the model assume?", [lead, Points(points)])
