"""The fairest deck for each number of players, and how fair the well-known decks are."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from werewolf_models import presets
from werewolf_models.config import MansionConfig, config_keys
from werewolf_models.mansion.deck import has_side
from werewolf_solver._variants import DECK_LETTERS
from werewolf_solver._words import joined
from werewolf_solver.mansion.equilibrium import MOST_PLAYERS
from werewolf_solver.report import balance, charts, commands
from werewolf_solver.report.balance import Balance
from werewolf_solver.report.document import Block, Chart, Missing, Model, Section, Table, Text
from werewolf_solver.report.figures import counted
from werewolf_solver.report.flags import mark
from werewolf_solver.report.library import Library, rules_of
from werewolf_solver.report.mansion_words import (
    changes,
    deck_words,
    guarantee_meaning,
    model_words,
    players,
    rule_words,
    sure_of,
)
from werewolf_solver.report.results import GuaranteeResult

_PLAYERS = range(5, 14)
_GROUPS = {False: "Without a third side", True: "With a third side"}
_WELL_KNOWN = {
    "standard9": "The standard nine",
    "aiwolf5": "AIWolf for five",
    "aiwolf13": "AIWolf for thirteen",
}

Fairest = Mapping[int, Sequence[Balance]]
"""By the number of players, the decks that tie for the fairest."""


def other_decks(library: Library, rules: MansionConfig) -> list[MansionConfig]:
    """The Mansions that differ from this one in the deck alone, and this one."""
    return [
        other for other in library.mansions if all(c.key == "deck" for c in changes(other, rules))
    ]


def by_size(library: Library, rules: MansionConfig) -> Section:
    """Decks are compared under the report's house rules."""
    return Section("mansion-decks", "Which deck should I deal?", list(_by_size(library, rules)))


def recommended(library: Library, decks: Sequence[MansionConfig]) -> dict[bool, Fairest]:
    """Without a third side and with one. Random play judges only where no deck has more."""
    found = [one for deck in decks if (one := balance.with_talk(library, deck))]
    if not found and not any(map(library.guarantee, decks)):
        found = [one for deck in decks if (one := balance.at_random(library, deck))]
    groups: dict[bool, dict[int, list[Balance]]] = {False: {}, True: {}}
    for one in sorted(found, key=lambda one: players(one.rules)):
        groups[len(one.sides) > 2].setdefault(players(one.rules), []).append(one)
    return {
        third: {size: tied for size, its in sizes.items() if (tied := balance.fairest(its))}
        for third, sizes in groups.items()
    }


def _by_size(library: Library, rules: MansionConfig) -> Iterator[Block]:
    decks = other_decks(library, rules)
    if players(rules) in _PLAYERS:
        decks = [deck for deck in decks if players(deck) >= _PLAYERS[0]]
    best = recommended(library, decks)
    picks = [tied[0] for sizes in best.values() for tied in sizes.values()]
    if len(decks) > 1 and picks:
        first, second = (_finding(third, sizes) for third, sizes in best.items())
        random = " Everyone plays at random here." * (picks[0].basis == "random")
        nearest = "".join(_nearest(third, sizes) for third, sizes in best.items())
        text = f"{nearest}The chart has the fairest deck solved for each size.{random}"
        yield Text(text, first + second)
        groups = {
            _GROUPS[third]: [
                (f"{size} players: {deck_words(tied[0].rules)}", tied[0])
                for size, tied in sizes.items()
            ]
            for third, sizes in best.items()
        }
        yield balance.chart("mansion-decks", "Who wins with the fairest deck of each size", groups)
        ties = [one for sizes in best.values() for tied in sizes.values() for one in tied[1:]]
        talked = (balance.with_talk(library, deck) for deck in sorted(decks, key=players))
        found = [one for one in talked if one]
        yield from _tried(found)
        others = {
            "Decks that tie with those": ties,
            "Other fair decks": [one for one in found if one.is_fair and one not in picks + ties],
            "Decks that did not converge, and so are not ranked": [
                one for one in found if one.basis == "unsettled"
            ],
        }
        for title, its in others.items():
            if rows := [(f"{players(one.rules)}: {deck_words(one.rules)}", one) for one in its]:
                yield balance.table(title, "Players and deck", rows)
        yield from _floors(library, [deck for deck in decks if players(deck) not in best[True]])
        if not random:
            yield Model(f"{model_words(rules, library.talk)} {balance.STANDARD}")
    for third, sizes in best.items():
        solvable = [size for size in _PLAYERS if not third or size <= MOST_PLAYERS]
        lacking = [size for size in solvable if size not in sizes or len(decks) == 1]
        if lacking:
            printed_deck = {key: config_keys(MansionConfig())[key] for key in DECK_LETTERS}
            plain = replace(rules, talk=library.talk, **printed_deck)
            flags = f"--vary players={lacking[0]} --tolerance 0.005 --time-limit 120"
            if third:
                plain, flags = replace(plain, vote="plan"), f"--three-sided {flags}"
            what = f"decks {_GROUPS[third].lower()} for {_sizes(lacking)} players"
            yield Missing(what, commands.sweep(plain, "sides" if third else "decks", flags))


def _sizes(sizes: Sequence[int]) -> str:
    """Such as "5 to 9 and 12"."""
    runs: list[list[int]] = []
    for size in sizes:
        if not runs or runs[-1][-1] != size - 1:
            runs.append([])
        runs[-1].append(size)
    parts = ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run) for run in runs)
    return joined([text for part in parts for text in part])


def _finding(third: bool, sizes: Fairest) -> str:
    start = " With a third side, " if third else "Without a third side, such as the Fox, "
    if not sizes:
        return f"{start}no deck has a result for each side."
    fair = [size for size, tied in sizes.items() if tied[0].is_fair]
    flags = mark(*(sizes[size][0] for size in fair or sizes))
    if not fair:
        return f"{start}no deck solved for {_sizes(list(sizes))} players is fair{flags}."
    return f"{start}there is a fair deck for {_sizes(fair)} players{flags}."


def _nearest(third: bool, sizes: Fairest) -> str:
    """Where no deck is fair, the one that comes closest."""
    closest = balance.fairest(tied[0] for tied in sizes.values())
    if not closest or (one := closest[0]).is_fair:
        return ""
    return (
        f"{_GROUPS[third]}, the nearest to fair is for {players(one.rules)} players: "
        f"{deck_words(one.rules)}. It gives {one.wins}{mark(one)}. "
    )


def _tried(found: Sequence[Balance]) -> Iterator[Text]:
    """The fairest of one or two decks says little of those that were not solved."""
    counts = Counter(
        (len(one.sides) > 2, players(one.rules)) for one in found if one.basis != "unsettled"
    )
    parts = [
        f"{_between(its)} {heading.lower()}"
        for third, heading in _GROUPS.items()
        if (its := [count for (kind, _), count in counts.items() if kind == third])
    ]
    if parts:
        text = f"For each size, the choice was among {joined(parts)}."
        yield Text(f"{text} A deck that was not solved may be fairer.")


def _between(counts: Sequence[int]) -> str:
    return f"{min(counts)} to " * (min(counts) < max(counts)) + counted(max(counts), "deck")


def _floors(library: Library, decks: Sequence[MansionConfig]) -> Iterator[Block]:
    """For sizes with no three-sided result, the deck that most deserves one."""
    floors = [one for deck in decks if has_side(deck, "fox") and (one := library.guarantee(deck))]
    floors.sort(key=lambda one: -abs(one.bounds.lower - 1 / 3))
    nearest = {players(one.config): one for one in floors}
    rows = [
        [f"{size}: {deck_words(one.config)}{mark(one)}", str(one.bounds.span)]
        for size, one in sorted(nearest.items())
    ]
    if rows:
        title = "Sizes with no three-sided result: the Village's floor nearest to a third"
        yield Table(title, ["Players and deck", "Guarantee"], rows, folded=True)


def _well_known_finding(label: str, floor: GuaranteeResult | None) -> str:
    """Only the floor counts the votes, and with a Madman they can decide the game."""
    if floor is None:
        return f"{label} has no result that counts the votes."
    if balance.is_too_much(floor.bounds.lower, floor.config):
        return f"{label} is not fair: {sure_of(floor)}."
    return f"{label} may or may not be fair: {sure_of(floor)}."


def well_known(library: Library) -> list[Section]:
    """A section if there is a result for any of these presets, and otherwise none."""
    findings, bars, shares, random, rows, lacking = [], [], [], [], [], []
    decks = {name: presets.preset(name) for name in _WELL_KNOWN}
    games = {name: rules_of(one) for name, one in decks.items() if isinstance(one, MansionConfig)}
    for name, rules in games.items():
        label = _WELL_KNOWN[name]
        floor, found = library.guarantee(rules, "open"), balance.nearest(library, rules, "open")
        if not (floor or found):
            lacking.append(Missing(label, commands.solve(rules, name)))
            continue
        findings.append(_well_known_finding(label, floor))
        bars += [charts.Bar(label, floor.bounds.span, "; ".join(floor.flags))] if floor else []
        shares += [(label, found)] if found else []
        random += [(label, one) for one in filter(None, [balance.at_random(library, rules)])]
        rows.append([f"{label} ({name})", ". ".join([deck_words(rules), *rule_words(rules)])])
    if not findings:
        return []
    text = (
        "Fair would be half the games. The Village may win more than it can be sure of, since a "
        "real Madman does not know the Werewolves."
    )
    blocks: list[Block] = [Text(text * bool(bars), " ".join(findings))]
    if bars:
        title, note = "Bounds on the Village's guarantee", "The dashed line is an even game."
        blocks.append(Chart("mansion-well-known", title, charts.bars(bars, 0.5), note))
    if shares:
        title = "Who wins if each plays for itself, but the Village decides every vote"
        blocks.append(balance.table(title, "Deck", shares))
    if random:
        blocks.append(balance.table("Who wins with no talk", "Deck", random))
    blocks.append(Table("Their cards and rules", ["Deck", "Game"], rows, words=2, folded=True))
    model = (
        f"{guarantee_meaning(*games.values())} Votes are counted, the liars vote as one, and "
        "everyone claims on day 1. A floor can show only that a deck favours the Village."
    )
    title = "How fair are the standard nine and the AIWolf decks?"
    return [Section("mansion-well-known", title, [*blocks, Model(model), *lacking])]
