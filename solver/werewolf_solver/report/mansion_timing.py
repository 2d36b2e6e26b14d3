"""When roles should come out, and whether the vote matters."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import deck
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_solver._words import joined
from werewolf_solver.report import commands
from werewolf_solver.report.document import (
    Block,
    Missing,
    Points,
    Section,
    Table,
    Text,
)
from werewolf_solver.report.effects import Effects, Figure, compare, every_side, model
from werewolf_solver.report.figures import Span, counted, sentence_case
from werewolf_solver.report.flags import mark
from werewolf_solver.report.library import Library
from werewolf_solver.report.mansion_words import (
    PLAY_KEYS,
    TALKS,
    change_words,
    changes,
    deck_words,
    players,
    rule_change,
)

_NOTICEABLE = 0.001
_ROLES = {key: role for role, key in CLAIM_KEYS.items()}
_MEANING = (
    "Each change is measured against claims on day 1, or against a vote that the Village decides. "
    "A role that is not yet out passes for a Villager. \u201cCalled\u201d means that the Village "
    "picks the moment."
)

Settings = Mapping[str, tuple[str, object]]
"""The key and the value that each label stands for."""


def section(library: Library, rules: MansionConfig) -> Section:
    """Every deck counts, since the report's own may be too large to solve with late claims."""
    title = "When should roles come out, and does the vote matter?"
    return Section("mansion-timing", title, list(_blocks(library, rules)))


def _usual(rules: MansionConfig, key: str) -> MansionConfig:
    return replace(rules, **{key: getattr(MansionConfig(), key)})


def _blocks(library: Library, rules: MansionConfig) -> Iterator[Block]:
    pairs, settings = defaultdict(list), {}
    for key in PLAY_KEYS:
        for one in sorted(library.mansions, key=lambda one: str(getattr(one, key))):
            if (usual := _usual(one, key)) != one and usual in library.mansions:
                label = rule_change(key, getattr(one, key)).label
                pairs[label].append((one, usual))
                settings[label] = key, getattr(one, key)
    if effects := compare(library, pairs):
        yield from _across_decks(effects, settings, rules)
    ways = [r for r in library.mansions if all(one.key in PLAY_KEYS for one in changes(r, rules))]
    floors = [(other, floor) for other in ways if (floor := library.guarantee(other))]
    if len(floors) > 1:
        if not effects:
            yield Text("", "These results change several things at once, so none is known alone.")
        rows = [[change_words(r, rules) + mark(one), str(one.bounds.span)] for r, one in floors]
        yield Table("The guarantee in this deck", ["How the table plays", "Guarantee"], rows)
    if effects:
        yield from every_side(library, rules, ways)
        yield from model(effects, f"{TALKS[library.talk]} {_MEANING}")
    tried = {settings[label][0] for label in (effects.found if effects else ())}
    wanted = {key: f"a later {role}" for key, role in _ROLES.items() if role in deck.cards(rules)}
    for key, what in {**wanted, "vote": "a counted vote"}.items():
        if key not in tried:
            flags = f"--vary {key}=all --tolerance 0.005 --time-limit 300"
            yield Missing(what, commands.sweep(_usual(rules, key), key, flags))


def _moved(figures: Iterable[Figure], sign: int) -> list[Span]:
    """The sizes of the changes that are shown to go one way."""
    signed = (one.span if sign > 0 else Span(0, 0) - one.span for one in figures)
    return [span for span in signed if span.lower > _NOTICEABLE]


def _merit(figures: Collection[Figure]) -> float:
    gains, losses = (sum(span.lower for span in _moved(figures, sign)) for sign in (1, -1))
    return (gains - losses) / len(figures)


def _across_decks(effects: Effects, settings: Settings, rules: MansionConfig) -> Iterator[Block]:
    found = {label: its.values() for label, its in effects.found.items()}
    ranked = sorted(found, key=lambda label: _merit(found[label]))
    by_key = {settings[label][0]: label for label in ranked}
    best = {key: by_key[key] for key in PLAY_KEYS if key in by_key}
    roles = defaultdict(list)
    for key in best.keys() & _ROLES.keys():
        day = settings[best[key]][1] if _merit(found[best[key]]) > 0 else 1
        roles[day].append(_ROLES[key])
    advice = []
    for day, its in sorted(roles.items(), key=lambda item: str(item[0])):
        when = {"never": "stay hidden", "called": "wait to be called"}.get(str(day))
        who = joined([f"the {role}" for role in CLAIM_KEYS if role in its])
        advice.append(f"{sentence_case(who)} should {when or f'come out on day {day}'}")
    if "vote" in best:
        votes = found[best["vote"]]
        count = len(_moved(votes, 1) + _moved(votes, -1)) or "none"
        decks = counted(len(votes), "deck")
        advice.append(f"Counting the votes is shown to matter in {count} of {decks}")
        advice[-1] += _telling_card(effects.found[best["vote"]])
    sizes = sorted(players(one) for its in effects.found.values() for one in its)
    ends = " to ".join(map(str, dict.fromkeys((sizes[0], sizes[-1]))))
    text = f"The timing is what served the Village best on average, on decks of {ends} players."
    if "called" in roles:
        text += " A role is called when the Village asks for it, or accuses its holder."
    flags = mark(*(one for label in best.values() for one in found[label]))
    yield Text(text * bool(roles), f"{'. '.join(advice)}{flags}.")
    own = {label: replace(rules, **{key: value}) for label, (key, value) in settings.items()}
    yield from effects.chart("mansion-timing", "What each way of playing changes", own)
    yield Points([_evidence(label, found[label]) for label in best.values()])
    rows = [
        [label, deck_words(one) + mark(figure), figure.span.signed()]
        for label, its in effects.found.items()
        for one, figure in its.items()
    ]
    yield Table("Every comparison", ["Change", "Deck", "Points"], rows, words=2, folded=True)


def _telling_card(figures: Mapping[MansionConfig, Figure]) -> str:
    """The card, if there is one, that is in just those decks in which a change matters."""
    matters = {rules for rules, one in figures.items() if _moved([one], 1) or _moved([one], -1)}
    for name in dict.fromkeys(name for rules in figures for name in deck.cards(rules)):
        if matters == {rules for rules in figures if name in deck.cards(rules)} != set(figures):
            return f": those with the {name}"
    return ""


def _evidence(label: str, figures: Collection[Figure]) -> str:
    decks = counted(len(figures), "deck")
    counts = [
        f"{verb} the Village in {len(spans)} of {decks}, by as much as "
        f"{max(spans, key=lambda span: span.lower).points()} points"
        for verb, sign in (("helps", 1), ("hurts", -1))
        if (spans := _moved(figures, sign))
    ]
    effect = ", and ".join(counts) or f"is not shown to matter in any of {decks}"
    return f"\u201c{label}\u201d {effect}{mark(*figures)}."
