"""The Village's actions as a crib sees them: one or two lots, each with its own rows.

By day there is one. At night there is one for all who claim to look, and one for all who claim to
guard or else for the shortlist.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, product
from math import prod
from typing import Final, NamedTuple

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Position
from werewolf_solver.table.crib.conditions import LIAR, View, Vocabulary
from werewolf_solver.table.crib.rows import Crib, Option, draw

EXECUTE: Final = "execute"
CHALLENGE: Final = "challenge"
SHOOT: Final = "shoot"
LOOK: Final = "look at"
GUARD: Final = "guard"
SHORTLIST: Final = "shortlist"
SKIP: Final = "execute nobody"
EVERYONE: Final = "shortlist everyone"
_NAMES: Final = {
    **dict.fromkeys((say.EXECUTE, say.ACCUSE), EXECUTE),
    **dict.fromkeys((say.SKIP, say.ACCUSE_NOBODY), SKIP),
    say.CALL: "call {}",
    say.CHALLENGE: CHALLENGE,
    say.SHOOT: SHOOT,
    say.LOOKS: LOOK,
    say.GUARDS: GUARD,
    say.SHORTLISTED: SHORTLIST,
    say.EVERYONE_SHORTLISTED: EVERYONE,
}
_USUAL: Final = (EXECUTE, SHOOT, LOOK, GUARD, SHORTLIST)


class Lot(NamedTuple):
    """One draw from a crib."""

    options: tuple[Option, ...]
    usual: tuple[bool, ...]
    ways: tuple[tuple[Facts, ...], ...]
    """For each option, the equally likely ways to carry it out."""


def moves(game: Mansion) -> dict[str, bool]:
    """The moves that a crib can have under some rules, and whether each is done to a player."""
    rules = game.rules
    called = [role for role, day in rules.late.items() if day == "called"]
    seer, knight = rules.holder.get(say.LOOKS), rules.holder.get(say.GUARDS)
    hidden = knight in rules.never or knight in rules.late
    present = {
        **{_NAMES[say.CALL].format(role): (True, False) for role in called},
        CHALLENGE: (called, True),
        SKIP: (game.config.skips, False),
        EXECUTE: (True, True),
        SHOOT: (rules.armed, True),
        LOOK: (seer and seer not in rules.never, True),
        GUARD: (knight and knight not in rules.never, True),
        EVERYONE: (hidden, False),
        SHORTLIST: (hidden, True),
    }
    return {move: aimed for move, (possible, aimed) in present.items() if possible}


def occasion(move: str) -> str:
    """The usual move of the lot in which a move is drawn."""
    return next((usual for usual in _USUAL if move.startswith(usual)), EXECUTE)


class Village:
    """With `brief`, an action leaves out the orders that change nothing, as the graph's do."""

    def __init__(self, game: Mansion, *, brief: bool = False) -> None:
        self.game, self.words, self._brief = game, Vocabulary(game.rules, VILLAGE), brief
        self._parts = cache(self._split)

    def mix(self, crib: Crib, public: Position, view: View) -> dict[Facts, float]:
        """The chance of each action."""
        lots, mix = self.lots(public, view), defaultdict[Facts, float](float)
        drawn = self.drawn(crib, lots, view)
        for picks, action, share in actions(lots, drawn):
            mix[action] += share * prod(own[pick] for own, pick in zip(drawn, picks, strict=True))
        return mix

    def drawn(self, crib: Crib, lots: Sequence[Lot], view: View) -> list[list[float]]:
        """The chance of each option of each lot."""
        return [draw(self.words, crib, view.scene, lot.options, lot.usual) for lot in lots]

    def lots(self, public: Position, view: View) -> list[Lot]:
        """The lots where the Village is to move."""
        orders, singles = self._parts(public)
        found = [self._night(public, view, own) for own in orders]
        if singles:
            found.append([(fact, fact.seat, ((fact,),)) for fact in singles])
        lots = []
        for picks in filter(None, found):
            names = [_NAMES[fact.kind].format(fact.word) for fact, _, _ in picks]
            players = [None if seat == NOBODY else view.players[seat] for _, seat, _ in picks]
            options = tuple(map(Option, zip(names), players))
            usual = tuple([name in _USUAL for name in names])
            lots.append(Lot(options, usual, tuple([ways for _, _, ways in picks])))
        return lots

    def _night(
        self, public: Position, view: View, orders: dict[int, dict[int, Fact]]
    ) -> list[tuple[Fact, int, tuple[Facts, ...]]]:
        """The claimants of one power go to one target. Who cannot, or surely lies, goes to a rival.

        Failing that they go anywhere. So a proven liar's order tells nothing of the true one.
        """
        liars = self.words.groups[LIAR]
        trusted = {seat for seat in orders if not view.players[seat].cards <= liars}
        first = next(iter(next(iter(orders.values())).values()))
        idle = self._brief and (first.kind == say.LOOKS or self.game.config.repeat_guard)
        sent = {seat: own for seat, own in orders.items() if seat in trusted or not idle}
        picks = []
        for target in public.living:
            if any(target in orders[seat] for seat in trusted or sent):
                each = [
                    [own[target]]
                    if target in own and (seat in trusted or not trusted)
                    else [own[rival] for rival in orders if rival in own] or list(own.values())
                    for seat, own in sent.items()
                ]
                picks.append((first, target, tuple(product(*each))))
        return picks

    def _split(self, public: Position) -> tuple[list[dict[int, dict[int, Fact]]], list[Fact]]:
        """The legal orders by power, claimant and target; and what else an action may hold."""
        orders: dict[str, dict[int, dict[int, Fact]]] = {}
        singles: dict[Fact, None] = {}
        for fact in dict.fromkeys(chain.from_iterable(self.game.actions(public))):
            if fact.other == NOBODY:
                singles[fact] = None
            else:
                orders.setdefault(fact.kind, {}).setdefault(fact.seat, {})[fact.other] = fact
        return list(orders.values()), list(singles)


def actions(
    lots: Sequence[Lot], drawn: Sequence[Sequence[float]]
) -> Iterator[tuple[tuple[int, ...], Facts, float]]:
    """Each way for the lots to fall: an option of each, an action, and its chance given those."""
    for picks in product(*([at for at, chance in enumerate(own) if chance] for own in drawn)):
        ways = list(product(*(lot.ways[pick] for lot, pick in zip(lots, picks, strict=True))))
        for parts in ways:
            yield picks, tuple(sorted(chain.from_iterable(parts))), 1 / len(ways)
