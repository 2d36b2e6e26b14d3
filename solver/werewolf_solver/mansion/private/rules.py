"""A day and a night on bit masks, and what the plan hears of them.

What is *heard* is one integer: the mask of the newly dead, then a seat list with one more than
the word that each seat reports or, if it has just died, is shown to be. *Orders* are a seat list
of targets, in which a seat with no order holds its own number.
"""

from typing import Final, NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import medium_answers
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.bits.worlds import (
    CLEARED,
    FOX_AT,
    IN_ORDER,
    KNIGHT,
    MEDIUM,
    MEDIUM_FOUND_AT,
    SEATS,
    SEER,
    WEREWOLF,
    WORDS,
    as_seat_list,
    claiming,
    count,
    entry,
    liars,
    lowest,
    night_deaths,
    reseated,
    role_of,
    with_entry,
    without,
)

MAX_PLAYERS: Final = 12
DEAD: Final = (1 << MAX_PLAYERS) - 1
"""The part of what is heard that is the mask of the dead."""
DAY, NIGHT = range(2)

NO_SIDE, THE_VILLAGE, THE_WEREWOLVES, THE_FOX = 0, 1, 2, 4
ADVERSARY: Final = THE_WEREWOLVES | THE_FOX


class Rules(NamedTuple):
    """A config as kernels read it."""

    fox_counts: bool
    medium_by_side: bool
    reveal_roles: bool
    repeat_guard: bool
    visible_guard: bool
    merged: bool
    """Whether the Werewolves know the Fox, and so spare it by default."""
    answers: int
    """What a false Medium may say, as a seat list. The default comes first."""
    answer_count: int


class Board(NamedTuple):
    """What the plan is sure of: the living seats' claims, and the guards that it remembers."""

    seats: int
    claims: int
    guards: int
    seers: int
    mediums: int
    knights: int


def kernel_rules(config: MansionConfig) -> Rules:
    """The rules of a config."""
    answers = medium_answers(config)
    return Rules(
        config.fox_counts,
        config.medium == "side",
        config.reveal_roles,
        config.repeat_guard,
        config.visible_guard,
        config.analysis == "guarantee",
        as_seat_list(map(WORDS.index, answers)),
        len(answers),
    )


@lean
def new_board(seats: int, claims: int, guards: int) -> Board:
    """The board, with the masks of each claim."""
    return Board(
        seats,
        claims,
        guards,
        claiming(claims, seats, SEER),
        claiming(claims, seats, MEDIUM),
        claiming(claims, seats, KNIGHT),
    )


@inner
def nth_seat(mask: int, place: int) -> int:
    """The seat of a mask that has so many before it."""
    for _ in range(place):
        mask &= mask - 1
    return lowest(mask)


@inner
def reseated_board(board: Board, guards: int, living: int, new_seats: int) -> Board:
    """The board of the living in their new seats. `guards` must not name the dead."""
    moved_guards = IN_ORDER
    for seat in range(board.seats):
        if living >> seat & 1:
            target = entry(new_seats, entry(guards, seat))
            moved_guards = with_entry(moved_guards, entry(new_seats, seat), target)
    return new_board(count(living), reseated(board.claims, living, new_seats), moved_guards)


@inner
def guards_among(board: Board, orders: int, living: int) -> int:
    """The orders of claimed Knights in which both players live on."""
    guards = IN_ORDER
    for seat in range(board.seats):
        if (board.knights & living) >> seat & living >> entry(orders, seat) & 1:
            guards = with_entry(guards, seat, entry(orders, seat))
    return guards


@inner
def targets_for(rules: Rules, board: Board, seat: int) -> int:
    """The mask of the seats that a claimed Seer or Knight may be sent to."""
    others = (1 << board.seats) - 1 & ~(1 << seat)
    return others if rules.repeat_guard else others & ~(1 << entry(board.guards, seat))


@lean
def winner(rules: Rules, board: Board, world: int, dead: int) -> int:
    """The end check after these deaths: the side that has won, or NO_SIDE."""
    werewolves, foxes = count(world & SEATS & ~dead), count(world >> FOX_AT & SEATS & ~dead)
    others = board.seats - count(dead) - werewolves
    if 0 < werewolves < (others if rules.fox_counts else others - foxes):
        return NO_SIDE
    if foxes:
        return THE_FOX
    return THE_WEREWOLVES if werewolves else THE_VILLAGE


@inner
def heard_of_deaths(rules: Rules, board: Board, world: int, dead: int) -> int:
    """What everyone learns when these players die."""
    heard = dead
    while rules.reveal_roles and dead:
        seat = lowest(dead)
        heard |= role_of(world, board.claims, seat) + 1 << MAX_PLAYERS + 4 * seat
        dead &= dead - 1
    return heard


@inner
def after_execution(rules: Rules, board: Board, world: int, seat: int) -> int:
    """The world without a seat, and with what a living true Medium finds."""
    after = without(world, 1 << seat)
    if not board.mediums & ~liars(world) & ~(1 << seat):
        return after
    found = role_of(world, board.claims, seat)
    if rules.medium_by_side and found != WEREWOLF:
        found = CLEARED
    return after | found << MEDIUM_FOUND_AT


@inner
def true_target(claimants: int, world: int, orders: int) -> int:
    """The mask of the honest claimant's target; empty if only liars are left to claim."""
    honest = claimants & ~liars(world)
    return 1 << entry(orders, lowest(honest)) if honest else 0


@inner
def locked_in(rules: Rules, board: Board, world: int, orders: int) -> int:
    """The mask of the player whom the Werewolves see to be guarded."""
    return true_target(board.knights, world, orders) if rules.visible_guard else 0


@inner
def prey(rules: Rules, board: Board, world: int, orders: int) -> int:
    """The mask of the players who may be attacked."""
    return (1 << board.seats) - 1 & ~world & ~locked_in(rules, board, world, orders)


@inner
def default_prey(rules: Rules, board: Board, world: int, orders: int) -> int:
    """Those among whom Werewolves with a silent table attack uniformly."""
    allowed = prey(rules, board, world, orders)
    strangers = allowed & ~liars(world)
    return strangers if rules.merged and strangers else allowed


@inner
def dawn_deaths(board: Board, world: int, orders: int, attacked: int) -> int:
    """The mask of the dead after an attack on one seat."""
    looked = true_target(board.seers, world, orders)
    return night_deaths(world, 1 << attacked, looked, true_target(board.knights, world, orders))


@inner
def false_reporters(board: Board, world: int, dead: int) -> int:
    """The mask of the liars who must report."""
    return (board.seers | board.mediums) & liars(world) & ~dead


@inner
def lie_count(rules: Rules, board: Board, reporters: int) -> int:
    """In how many ways these liars can report together."""
    ways = 1 << count(reporters & board.seers)
    for _ in range(count(reporters & board.mediums)):
        ways *= rules.answer_count
    return ways


@inner
def honest_dawn(rules: Rules, board: Board, world: int, orders: int, dead: int) -> int:
    """What is heard at dawn, but for the lies."""
    heard = heard_of_deaths(rules, board, world, dead)
    honest = ~liars(world) & ~dead
    if board.seers & honest:
        word = WEREWOLF if world & true_target(board.seers, world, orders) else CLEARED
        heard |= word + 1 << MAX_PLAYERS + 4 * lowest(board.seers & honest)
    if board.mediums & honest:
        word = world >> MEDIUM_FOUND_AT & 7
        heard |= word + 1 << MAX_PLAYERS + 4 * lowest(board.mediums & honest)
    return heard
