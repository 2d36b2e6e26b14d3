"""What each card is worth, and how that depends on the deck."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import deck
from werewolf_models.mansion.cards import CARDS
from werewolf_models.mansion.facts import VILLAGER, WEREWOLF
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
from werewolf_solver.report.figures import DASH, Span
from werewolf_solver.report.flags import mark
from werewolf_solver.report.library import Library, rules_of
from werewolf_solver.report.mansion_decks import other_decks
from werewolf_solver.report.mansion_words import (
    model_words,
    players,
)

_FEWEST_TO_AVERAGE = 3


def _without(rules: MansionConfig, name: str) -> MansionConfig:
    """With a Villager for one such card, or for both of a pair."""
    for key, card in CARDS.items():
        if card.name == name:
            count = 1 + card.in_pairs
            fewer = {key: getattr(rules, key) - count}
            return replace(rules, villagers=rules.villagers + count, **fewer)
    own = tuple(replace(card, count=card.count - (card.name == name)) for card in rules.cards)
    return rules_of(replace(rules, villagers=rules.villagers + 1, cards=own))


def section(library: Library, rules: MansionConfig) -> Section:
    """A card's worth is what is lost when a Villager takes its place."""
    return Section("mansion-cards", "What is each card worth?", list(_cards(library, rules)))


def _cards(library: Library, rules: MansionConfig) -> Iterator[Block]:
    pairs = defaultdict(list)
    for one in dict.fromkeys((rules, *other_decks(library, rules))):
        for name in dict.fromkeys(deck.cards(one)):
            if name != VILLAGER and (without := _without(one, name)) in library.mansions:
                pairs[name].append((one, without))
    effects = compare(library, pairs)
    if effects is None:
        flags = "--vary change=all --tolerance 1e-3 --time-limit 120"
        command = commands.sweep(replace(rules, talk=library.talk), "cards", flags)
        yield Missing("two decks that differ by one card", command)
        return
    here = {name: its[rules] for name, its in effects.found.items() if rules in its}
    if here:
        ranked = sorted(here, key=lambda name: -here[name].span.middle)
        worths = joined([f"{name} {here[name].span.signed()}" for name in ranked])
        lead = f"In this deck, in points of {effects.measure}: {worths}{mark(*here.values())}."
    else:
        lead = "That is known only for other decks than this one."
    text = "A card's worth is what the Village gains, in games in 100, when it replaces a Villager."
    yield Text(text, lead)
    yield from effects.chart("mansion-cards", "Each card's worth", dict.fromkeys(here, rules))
    if points := [
        text for name in effects.found if (text := _dependence(name, effects.sharp(name)))
    ]:
        yield Points(points)
    yield from _by_players(effects)
    yield from every_side(library, rules, [_without(rules, name) for name in here])
    yield from model(effects, model_words(rules, library.talk))


def _about(changes: Sequence[float]) -> str:
    points = round(fmean(changes), 2)
    return Span(points, points).signed().removesuffix(".0")


def _dependence(name: str, worths: Mapping[MansionConfig, Figure]) -> str:
    """The other card whose presence goes with the largest difference in this one's worth."""
    split: dict[str, tuple[list[float], list[float]]] = {}
    counts = {rules: Counter(deck.cards(rules)) for rules in worths}
    for other in dict.fromkeys(card for its in counts.values() for card in its):
        least = (other == WEREWOLF) + (other == name)
        groups: tuple[list[float], list[float]] = [], []
        for rules, one in worths.items():
            groups[counts[rules][other] > least].append(one.span.middle)
        if other not in (VILLAGER, name) and min(map(len, groups)) >= _FEWEST_TO_AVERAGE:
            split["a second Werewolf" if other == WEREWOLF else f"the {other}"] = groups
    if not split:
        return ""
    other = max(split, key=lambda other: abs(fmean(split[other][1]) - fmean(split[other][0])))
    without, beside = map(_about, split[other])
    return (
        f"{name}: its worth depends most on {other}. It averages {beside} points with that card, "
        f"and {without} without{mark(*worths.values())}."
    )


def _by_players(effects: Effects) -> Iterator[Table]:
    worths: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    figures = []
    for name in effects.found:
        for rules, one in effects.sharp(name).items():
            worths[players(rules)][name].append(one.span.middle)
            figures.append(one)
    if len(worths) > 1:
        rows = [
            [str(size), *(_about(its[name]) if name in its else DASH for name in effects.found)]
            for size, its in sorted(worths.items())
        ]
        title = f"Average worth by the number of players{mark(*figures)}"
        yield Table(title, ["Players", *effects.found], rows, folded=True)
