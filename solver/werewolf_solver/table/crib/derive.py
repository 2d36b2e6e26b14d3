"""From a Mansion's result to a crib for each side."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Final

import msgspec

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import claim_profiles, splits_by_claims
from werewolf_models.mansion.facts import VILLAGER, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._collector import uncollected
from werewolf_solver._run import Control
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.graph import build
from werewolf_solver.mansion.graph.opening import Opening
from werewolf_solver.mansion.graph.stage import TooWideError
from werewolf_solver.table.crib import liars, village
from werewolf_solver.table.crib.conditions import spelt
from werewolf_solver.table.crib.plans import Plans, on_the_graph, open_guarantee
from werewolf_solver.table.crib.rows import Crib, Found, Row
from werewolf_solver.table.crib.search import Search
from werewolf_solver.table.crib.states import States

MOST_ENTRIES: Final = 12_000_000
_SMALL_DECK, _SMALL_GRAPH = 6, 1_000_000
_SUSPECT: Final[tuple[str, ...]] = ("may be a liar",)


@uncollected()
def derive(
    config: MansionConfig, lies: list[list[str]], most_rows: int, control: Control
) -> list[Found]:
    """A crib for each of the game's players. One that the graph cannot score secures 0.

    `lies` has the false claims that each side of liars may make.
    The graph cannot hold deaths before the claims, so there the search leaves out that night.
    """
    near = config
    if not splits_by_claims(config):
        near = msgspec.structs.replace(config, opening_night="none")
    found = [_village(open_guarantee(near), most_rows, control)]
    found += _liars(near, lies, most_rows, control)
    if near != config:
        return [Found(one.crib) for one in found]
    return [found[0]._replace(exact=found[0].exact and config.talk == "open"), *found[1:]]


def _start(game: Mansion, ward: tuple[str, ...]) -> Crib:
    """Call every role, go after suspects, and guard a `ward`."""
    who = dict.fromkeys((village.EXECUTE, village.SHOOT, village.LOOK), _SUSPECT)
    who |= dict.fromkeys((village.GUARD, village.SHORTLIST), ward)
    moves = [move for move in village.moves(game) if move in who or move.startswith("call")]
    return tuple(Row(move, (), who.get(move, ())) for move in moves)


def _widths(game: Mansion) -> Iterator[tuple[Crib, Crib, int]]:
    """Ever narrower searches: the first crib, one with all moves to be tried, and the room."""
    rules, start = game.rules, _start(game, ("claims a role",))
    perhaps = tuple(Row(move, chance=Fraction(1, 2)) for move in village.moves(game))
    if len(rules.deck) <= _SMALL_DECK:
        yield start, perhaps, _SMALL_GRAPH
    yield start, (*(row for row in perhaps if row.move == village.SKIP), *start), MOST_ENTRIES
    if (seer := rules.holder.get(say.LOOKS)) and seer not in rules.never:
        start = _start(game, (f"claims {spelt(seer)}",))
        yield start, start, MOST_ENTRIES


def _village(config: MansionConfig, most_rows: int, control: Control) -> Found:
    game = Mansion(config)
    states = States(config) if on_the_graph(config) else None
    for start, widest, room in _widths(game):
        if states and (plans := Plans(states, widest)).build(room, control):
            return _searched(states, plans, start, most_rows, control)
    return Found(_in_order(game, _start(game, ("claims a role",))))


def _searched(states: States, plans: Plans, start: Crib, most_rows: int, control: Control) -> Found:
    game = states.game
    ladder = Search(plans, start, control).run("the Village")
    crib = _within(ladder, most_rows)
    secured, exact = plans.secured(crib), plans.covers(crib)
    if not exact and (own := Plans(states, crib)).build(MOST_ENTRIES, control):
        secured, exact = own.secured(crib), True
    profiles = tuple(zip(claim_profiles(game.config), secured, strict=True))
    lengths = tuple((len(one), value) for value, one in ladder)
    return Found(_in_order(game, crib), min(secured), exact and game.informed, lengths, profiles)


def _within(ladder: list[tuple[float, Crib]], most_rows: int) -> Crib:
    return next((crib for _, crib in reversed(ladder) if len(crib) <= most_rows), ())


def _in_order(game: Mansion, crib: Crib) -> Crib:
    """The same crib with the rows of each lot together."""
    order = [*map(village.occasion, village.moves(game))]
    return tuple(sorted(crib, key=lambda row: order.index(village.occasion(row.move))))


def _liars(
    config: MansionConfig, lies: list[list[str]], most_rows: int, control: Control
) -> list[Found]:
    """Each side tells the lie of the solution, or none. The sides are improved one by one."""
    game = Mansion(config)
    names, atlas = game.players[VILLAGE + 1 :], None
    states = States(config) if on_the_graph(config) else None
    for told in (lies, [own[:0] for own in lies])[not any(lies) :]:

        def allowed(side: int, claims: Facts, told: list[list[str]] = told) -> bool:
            false = sorted(claim for claim in game.profile(claims) if claim != VILLAGER)
            return not false or false == told[side - 1]

        control.report("Listing the Village's answers to the liars")
        room = MOST_ENTRIES // (4 if game.rules.secrets else 1)
        with suppress(TooWideError):
            if states and (
                atlas := build(Opening(states.table, allowed), EVERY_ACTION, room, control)
            ):
                break
    if states is None or atlas is None:
        return [Found(()) for _ in names]
    moves = liars.Moves(states, atlas)
    cribs: list[Crib] = [() for _ in names]
    ladders = []
    for side, name in enumerate(names, VILLAGE + 1):
        contest = liars.Replies(moves, side, cribs)
        ladders.append(
            Search(contest, liars.opening_rows(contest.lots), control).run(f"the {name}")
        )
        cribs[side - 1] = liars.in_order(_within(ladders[-1], most_rows))
    found = []
    for side, (crib, ladder) in enumerate(zip(cribs, ladders, strict=True), VILLAGE + 1):
        contest = liars.Replies(moves, side, cribs)
        (arena,) = contest.arenas
        secured = arena.secured(contest.chances(crib))
        # What the shorter ones secure was measured before the later sides had their cribs.
        lengths = tuple((len(one), value) for value, one in ladder if side == len(names))
        found.append(Found(crib, secured, arena.finished, lengths))
    return found
