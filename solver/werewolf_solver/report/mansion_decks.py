"""The fairest decks for each number of players."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from werewolf_models.config import MansionConfig, config_keys
from werewolf_models.mansion.deck import has_side
from werewolf_solver._variants import DECK_LETTERS, decks
from werewolf_solver._words import lone_liars
from werewolf_solver.report import charts, commands
from werewolf_solver.report.document import Block, Chart, Missing, Section, Table, Text
from werewolf_solver.report.figures import FAIR_WITHIN, Span, counted, listed, percent
from werewolf_solver.report.library import Library, Talk
from werewolf_solver.report.mansion_words import deck_words, floor_words, players

_PLAYERS = range(5, 10)
_RANKED = 3

BySize = Mapping[int, Sequence[MansionConfig]]


def section(library: Library, rules: MansionConfig) -> Section:
    """Decks are compared under the report's house rules."""
    shown = set(library.shown)
    blocks = list(_blocks(library, rules))
    if len(library.shown - shown) <= charts.MOST_ROWS:
        library.shown = shown  # A ranking names only the best, and so few can each have a row.
    return Section("mansion-decks", "The fairest decks", blocks)


def _blocks(library: Library, rules: MansionConfig) -> Iterator[Block]:
    wanted = [
        replace(rules, **deck) for count in _PLAYERS for deck in decks(count, config_keys(rules))
    ]
    talk = library.commonest_talk(wanted)
    values = {
        deck: result.bounds.span for deck in wanted if (result := library.guarantee(deck, talk))
    }
    if len(values) > 1:
        yield from _two_sides(
            {deck: span for deck, span in values.items() if not lone_liars(deck)}, talk
        )
        yield from _floors({deck: span for deck, span in values.items() if has_side(deck, "fox")})
    yield from _three_sides(library, [deck for deck in wanted if has_side(deck, "fox")], talk)
    if len(values) <= 1:
        yield from _no_talk(library, wanted)
    if len(values) < len(wanted):
        printed_deck = {key: config_keys(MansionConfig())[key] for key in DECK_LETTERS}
        flags = "--vary players=5..9 --tolerance 1e-3 --time-limit 120"
        command = commands.sweep(replace(rules, talk=talk, **printed_deck), "decks", flags)
        lacking = f"{len(wanted) - len(values)} of the {len(wanted)} decks for 5 to 9 players"
        yield Missing(f"the guarantees of {lacking}", command)


def _ranked(unfairness: Mapping[MansionConfig, float]) -> BySize:
    """The decks of each size, fairest first. Among equals, more kinds of role come first."""
    ranked: dict[int, list[MansionConfig]] = {count: [] for count in _PLAYERS}
    for deck in sorted(unfairness, key=lambda deck: (round(unfairness[deck], 3), deck.villagers)):
        ranked[players(deck)].append(deck)
    return {count: found for count, found in ranked.items() if found}


def _best(ranked: BySize) -> Iterator[MansionConfig]:
    return (deck for found in ranked.values() for deck in found[:_RANKED])


def _two_sides(values: Mapping[MansionConfig, Span], talk: Talk) -> Iterator[Block]:
    if not values:
        return
    unfairness = {deck: span.farthest_from(0.5) for deck, span in values.items()}
    ranked = _ranked(unfairness)
    fair = [str(count) for count, found in ranked.items() if unfairness[found[0]] <= FAIR_WITHIN]
    yield Text(
        "Without a Fox, the guarantee is the Village's win rate under best play, so a deck is fair "
        f"if it is within {100 * FAIR_WITHIN:g} points of 50%. The ranking covers "
        f"{counted(len(values), 'such deck')}, each judged by the worse of its two bounds.",
        f"There is a fair deck for {listed(fair)} players." if fair else "No deck solved is fair.",
    )
    rows = [
        charts.Interval(
            f"{count} players",
            values[best],
            strong=True,
            detail=deck_words(best),
            others=[values[deck] for deck in others],
        )
        for count, (best, *others) in ranked.items()
    ]
    key = charts.Key(
        bounds="The fairest deck, between its bounds",
        others="Other decks of that size with no Fox",
        reference="An even game",
    )
    title = f"The Village's chance with no Fox and {talk} talk"
    yield Chart("mansion-decks", title, charts.intervals(rows, key, 0.5))
    yield _table("The fairest decks with no Fox, and the runners-up", "Village", values, ranked)


def _floors(values: Mapping[MansionConfig, Span]) -> Iterator[Block]:
    if not values:
        return
    yield Text(
        f"{floor_words(*values)} It cannot show that a deck is fair to three sides. "
        "A floor near one third does "
        "show that the Village gets its share, which makes a deck worth a three-sided solve."
    )
    ranked = _ranked({deck: span.farthest_from(1 / 3) for deck, span in values.items()})
    yield _table("Decks with a Fox whose floor is nearest one third", "Floor", values, ranked)


def _table(title: str, column: str, values: Mapping[MansionConfig, Span], ranked: BySize) -> Table:
    rows = [[str(players(deck)), deck_words(deck), str(values[deck])] for deck in _best(ranked)]
    return Table(title, ["Players", "Deck", column], rows, words=2, folded=True)


def _rates_table(title: str, rates: Mapping[MansionConfig, Mapping[str, float]]) -> Iterator[Table]:
    if len(rates) > 1:
        spread = {deck: max(sides.values()) - min(sides.values()) for deck, sides in rates.items()}
        rows = [
            [str(players(deck)), deck_words(deck), " / ".join(map(percent, rates[deck].values()))]
            for deck in _best(_ranked(spread))
        ]
        yield Table(title, ["Players", "Deck", "Village / Werewolves / Fox"], rows, words=3)


def _three_sides(library: Library, wanted: Sequence[MansionConfig], talk: Talk) -> Iterator[Table]:
    found = {deck: result for deck in wanted if (result := library.three_sided(deck, talk))}
    rates = {deck: result.rates.named(deck) for deck, result in found.items() if result.converged}
    return _rates_table("The most even decks with a Fox, each in one equilibrium", rates)


def _no_talk(library: Library, wanted: Sequence[MansionConfig]) -> Iterator[Table]:
    rates = {deck: sides.named(deck) for deck in wanted if (sides := library.no_talk(deck))}
    return _rates_table("The most even decks with no talk", rates)
