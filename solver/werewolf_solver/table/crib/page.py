"""A crib in words, for a terminal or a web page alike."""

from collections.abc import Iterator
from itertools import groupby

import msgspec

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._words import percent_down
from werewolf_solver.table.crib import liars, sheet, village
from werewolf_solver.table.crib.rows import Crib, Found, Row

_AT_RANDOM = "anyone"
_NAMES = {"adversary": "liars"}
_TITLES = {
    village.EXECUTE: "By day",
    village.SHOOT: "The Hunter's shot",
    village.LOOK: "At night, for the Seer",
    village.GUARD: "At night, for the Knight",
    village.SHORTLIST: "At night, while the Knight is hidden",
    liars.CLAIM: "Claims",
    liars.ANSWER: "When challenged",
    liars.VOTE: "The vote",
    liars.ATTACK: "At night",
    liars.SAY: "False reports",
}


class Section(msgspec.Struct, frozen=True):
    """The rows for one occasion, as sentences. The last one always applies."""

    title: str
    rows: list[str]


class Length(msgspec.Struct, frozen=True):
    """What the best crib that was found with this many rows secures at least."""

    rows: int
    secures: float


class Page(msgspec.Struct, frozen=True):
    """One side's crib. The text is plain, and may hold the names of a designer's cards."""

    title: str
    secures: float
    """The chance of winning against a best response."""
    exact: bool
    """If not, the crib may win more; and 0 then means that nothing is known."""
    worth: str
    """Both in words, with the opponent that they hold against."""
    sections: list[Section]
    notes: list[str]
    """How to follow it."""
    lengths: list[Length]
    csv: str


def page(game: Mansion, side: int, found: Found) -> Page:
    """All that is to be said of a crib."""
    name, crib = game.players[side], found.crib
    return Page(
        f"A crib for the {_NAMES.get(name, name.title())}",
        found.secures,
        found.exact,
        " ".join(_worth(game, side, found)),
        _sections(game, side, crib),
        list(_notes(game, side, crib)),
        [Length(*one) for one in found.lengths],
        "".join(sheet.lines(crib)),
    )


def _worth(game: Mansion, side: int, found: Found) -> Iterator[str]:
    if not (found.secures or found.exact):
        yield "What it secures is not known: that search was too long to finish."
        return
    yield f"It wins at least {percent_down(found.secures, 2)} of games, even if"
    if side == VILLAGE:
        yield "the liars know it and play as one."
    elif game.rules.merged:
        yield "the Village knows it. The liars are taken to know each other."
    else:
        yield "the Village knows it and plays to spite you, while other liars keep to their cribs."


def _sections(game: Mansion, side: int, crib: Crib) -> list[Section]:
    """A crib whose rows are in order, with what its side does where none applies."""
    occasion = village.occasion if side == VILLAGE else liars.occasion
    rows = {key: [*map(_sentence, own)] for key, own in groupby(crib, lambda r: occasion(r.move))}
    last = {occasion(row.move): row for row in crib}
    found = []
    for key, usual in _defaults(game, side).items():
        own = rows.get(key, [])
        if key not in last or side != VILLAGE or not _always_applies(last[key]):
            own.append(f"Otherwise {usual}." if own else f"{usual[0].upper()}{usual[1:]}.")
        found.append(Section(_TITLES[key], own))
    return found


def _always_applies(row: Row) -> bool:
    """While the game goes on, a Werewolf lives."""
    suspect = row.who == ("may be a liar",) and row.move in (village.EXECUTE, village.SHOOT)
    return not row.when and row.chance == 1 and (suspect or row == Row(village.occasion(row.move)))


def _sentence(row: Row) -> str:
    """Such as "If 9 are alive, 1 in 3: execute one who claims Villager."."""
    lead = [f"if {' and '.join(row.when)}"] * bool(row.when) + [sheet.odds(row.chance)] * (
        row.chance < 1
    )
    move = row.move
    if row.who:
        move += f" one who {' and '.join(row.who)}"
    elif move in _TITLES or move == village.CHALLENGE:
        move += f" {_AT_RANDOM}"
    text = f"{', '.join(lead)}: {move}." if lead else f"{move}."
    return text[0].upper() + text[1:]


def _notes(game: Mansion, side: int, crib: Crib) -> Iterator[str]:
    """How to follow a crib."""
    yield (
        "Take the first row that applies, and draw by lot among the players who fit it. Pass over "
        "a row that nobody fits."
    )
    if any(row.chance < 1 for row in crib):
        yield "For a chance such as '1 in 3', roll a die, and pass over the row unless it comes up."
    if side == VILLAGE or any(" be " in one for row in crib for one in row.when + row.who):
        yield (
            "'May', 'must' and 'cannot' are what follows for certain from the claims, the reports "
            "and the deaths, and from the game's going on. A liar is anyone without a village role."
        )
    if side == VILLAGE and {village.LOOK, village.GUARD}.intersection(village.moves(game)):
        yield (
            "Draw the night's targets in secret, one for all who claim the role. One who cannot go "
            "there, or must be a liar, is sent to a rival claimant, or else anywhere."
        )


def _defaults(game: Mansion, side: int) -> dict[str, str]:
    """By occasion, what `default_actions` does for a side."""
    rules = game.rules
    if side == VILLAGE:
        return {key: f"{key} {_AT_RANDOM}" for key in map(village.occasion, village.moves(game))}
    powers = (say.GUARDS, say.LOOKS, say.MEDIUM_FOUND) if rules.open else ()
    feared = [
        f"a claimed {rules.holder[power]}, else " for power in powers if power in rules.holder
    ]
    attacks = any(rules.side[card] == side for card in rules.werewolves)
    harmless = "Villager" if game.config.medium == "role" else "not a Werewolf"
    reports = {
        say.SEER_FOUND: "as a Seer, say not a Werewolf",
        say.MEDIUM_FOUND: "as a Medium, say "
        + "what the true one found, or else " * game.informed
        + (harmless if harmless in rules.medium_answers else rules.medium_answers[0]),
    }
    usual = {
        liars.CLAIM: "claim Villager" + ", and pass when a role comes out" * bool(rules.late),
        liars.ANSWER: "answer Villager" * ("called" in rules.late.values()),
        liars.VOTE: "vote for the accused" * rules.counted,
        liars.ATTACK: f"attack {''.join(feared)}anyone; but none of us" * attacks,
        liars.SAY: "; ".join(text for kind, text in reports.items() if kind in rules.holder),
    }
    return {key: text for key, text in usual.items() if text}
