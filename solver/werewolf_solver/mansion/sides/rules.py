"""The three-sided game on bit masks: who knows what, what they may do, and what follows.

A world (see `bits.worlds`) here also holds what the Werewolves remember. Moves and observations
are seat lists in which 0 means nothing: an order holds its target plus one, a report its word plus
one, an execution or an attack a one, and a death UNSEEN or the revealed role plus one.
"""

from typing import Final, NamedTuple

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import medium_answers
from werewolf_solver.engine.jit import kernel
from werewolf_solver.mansion.bits.worlds import (
    CLEARED,
    FOX_AT,
    KNIGHT,
    MEDIUM,
    MEDIUM_FOUND_AT,
    SEATS,
    SEER,
    SEER_FOUND_AT,
    WEREWOLF,
    WORDS,
    claiming,
    count,
    entry,
    liars,
    lowest,
    night_deaths,
    role_of,
    without,
)
from werewolf_solver.mansion.graph.records import Ints, sort_distinct

VILLAGE, WEREWOLVES, FOX = range(3)
NIGHT, DAWN, DAY = range(3)
"""The stages, in the order in which they come for one number of living players."""

DEAF, SHARED, FREE = range(3)
"""How finely a graph is built. A DEAF Village remembers only who died, so that lies are idle. Up
to SHARED, it sends all claimed Seers to one target, and all claimed Knights. FREE has no limits."""

UNSEEN: Final = 15
EXECUTED_OURS: Final = 1 << 38
FOX_KNOWN: Final = 1 << 39
MEMORY_AT: Final = 40
"""In a state with a history: the class of the Werewolves' private past."""
WEIGHT_AT: Final = 51
"""In a state with a history: worlds that differ here may differ in probability."""
TAGS: Final = 1 << (WEIGHT_AT - MEMORY_AT)
FOX_STRAYED: Final = 1 << 62
"""Set from the first day on where the Fox made a claim that it does not play. Nobody sees it."""
ENDS: Final = 6
"""An end is the winning side, plus 3 where FOX_STRAYED is set."""
PRESENT: Final = FOX_KNOWN - 1 | FOX_STRAYED
"""The bits that a state without a history keeps."""
LOCK_AT: Final = SEER_FOUND_AT
"""In a view, the locked room plus one takes the place of the findings."""
FOX_BITS: Final = SEATS << FOX_AT
_OUR_BITS: Final = SEATS | EXECUTED_OURS | FOX_KNOWN | (TAGS - 1) << MEMORY_AT


class Rules(NamedTuple):
    """The house rules, a mask of the words that a false Medium may use, and the graph's detail."""

    fox_counts: bool
    medium_sides: bool
    reveal_roles: bool
    repeat_guard: bool
    visible_guard: bool
    answers: int
    detail: int


class State(NamedTuple):
    """What is public. `links` are last night's guards or, on day 1, the names given."""

    stage: int
    seats: int
    claims: int
    links: int
    seers: int
    mediums: int
    knights: int


def rules_of(config: MansionConfig, detail: int) -> Rules:
    """A config's rules for kernels."""
    return Rules(
        config.fox_counts,
        config.medium == "side",
        config.reveal_roles,
        config.repeat_guard,
        config.visible_guard,
        sum(1 << WORDS.index(word) for word in medium_answers(config)),
        detail,
    )


@kernel
def state_of(stage: int, seats: int, claims: int, links: int) -> State:
    """The state, with the masks of its claimants."""
    seers, mediums = claiming(claims, seats, SEER), claiming(claims, seats, MEDIUM)
    return State(stage, seats, claims, links, seers, mediums, claiming(claims, seats, KNIGHT))


@kernel
def marked(seat_list: int) -> int:
    """The mask of the seats for which a list holds something."""
    mask, bit = 0, 1
    while seat_list:
        if seat_list & 15:
            mask |= bit
        seat_list >>= 4
        bit <<= 1
    return mask


@kernel
def only(seat_list: int, mask: int) -> int:
    """The part of a seat list that is about these seats."""
    kept = 0
    while mask:
        kept |= seat_list & 15 << 4 * lowest(mask)
        mask &= mask - 1
    return kept


@kernel
def targets(orders: int, senders: int) -> int:
    """The mask of the seats that these players are sent to."""
    mask = 0
    while senders:
        mask |= 1 << entry(orders, lowest(senders)) >> 1
        senders &= senders - 1
    return mask


@kernel
def own_part(side: int, world: int) -> int:
    """What a side knows of a world."""
    if side == WEREWOLVES:
        return world & (_OUR_BITS | FOX_BITS if world & FOX_KNOWN else _OUR_BITS)
    return world & FOX_BITS if side == FOX else 0


@kernel
def view_of(rules: Rules, state: State, side: int, world: int, orders: int) -> int:
    """What a liar's move may depend on, apart from the orders that they were given."""
    view = own_part(side, world)
    if side == FOX:
        speaks = state.stage == DAWN and view >> FOX_AT & (state.seers | state.mediums)
        return view if speaks else 0
    if state.stage == NIGHT and rules.visible_guard:
        locked = targets(orders, state.knights & ~liars(world))
        if locked:
            view |= lowest(locked) + 1 << LOCK_AT
    return view


@kernel
def _jointly(options: Ints) -> Ints:
    """Every seat list that takes one value from each seat's mask of values, in rising order."""
    total = 1
    for mask in options:
        total *= max(1, count(mask))
    lists = np.zeros(total, np.int64)
    for index in range(total):
        rest = index
        for seat in range(len(options)):
            mask = options[seat]
            if mask:
                choices = count(mask)
                for _ in range(rest % choices):
                    mask &= mask - 1
                lists[index] |= lowest(mask) << 4 * seat
                rest //= choices
    return lists


@kernel
def _orders(rules: Rules, state: State, senders: int) -> Ints:
    """The orders that the Village may give to the claimants of one role."""
    allowed = np.zeros(state.seats, np.int64)
    for seat in range(state.seats):
        if senders >> seat & 1:
            barred = 2 << seat | (1 << entry(state.links, seat))
            allowed[seat] = (2 << state.seats) - 2 & ~barred
    if rules.detail == FREE or count(senders) < 2:
        return _jointly(allowed)
    shared = []
    options = np.zeros(state.seats, np.int64)
    for target in range(state.seats):
        for seat in range(state.seats):
            options[seat] = allowed[seat]
            if allowed[seat] & 2 << target:
                options[seat] = 2 << target
            elif allowed[seat] & senders << 1:
                options[seat] &= senders << 1
        for order in _jointly(options):
            shared.append(order)
    return np.array(shared)


@kernel
def village_moves(rules: Rules, state: State) -> Ints:
    """The executions or the joint orders, in rising order; a lone 0 if there is nothing to do."""
    if state.stage == DAWN:
        return np.zeros(1, np.int64)
    if state.stage == DAY:
        return _single_seats((1 << state.seats) - 1)
    looks, guards = _orders(rules, state, state.seers), _orders(rules, state, state.knights)
    moves = np.empty(len(looks) * len(guards), np.int64)
    for index in range(len(moves)):
        moves[index] = looks[index // len(guards)] | guards[index % len(guards)]
    return moves[: sort_distinct(moves)]


@kernel
def _single_seats(mask: int) -> Ints:
    moves = np.empty(count(mask), np.int64)
    for index in range(len(moves)):
        moves[index] = 1 << 4 * lowest(mask)
        mask &= mask - 1
    return moves


@kernel
def liar_moves(rules: Rules, state: State, side: int, view: int) -> Ints:
    """The attacks or the joint false reports, in rising order; a lone 0 if there are none."""
    ours = view & SEATS if side == WEREWOLVES else view >> FOX_AT & SEATS
    if state.stage == NIGHT and side == WEREWOLVES:
        locked = 1 << (view >> LOCK_AT & 15) >> 1
        return _single_seats((1 << state.seats) - 1 & ~ours & ~locked)
    options = np.zeros(state.seats, np.int64)
    for seat in range(state.seats):
        if state.stage == DAWN and (ours & (state.seers | state.mediums)) >> seat & 1:
            words = rules.answers if state.mediums >> seat & 1 else 1 << WEREWOLF | 1 << CLEARED
            if rules.detail == DEAF:
                words = 1 << CLEARED if words >> CLEARED else words & -words
            options[seat] = words << 1
    return _jointly(options)


@kernel
def outcome(rules: Rules, state: State, world: int, plan: int, lies: int) -> tuple[int, int]:
    """What all observe, and the next world; or in its place -1 minus the end.

    `plan` is the Village's move, and `lies` the attack or all the false reports.
    """
    honest, notes = ~liars(world), world & (FOX_KNOWN | FOX_STRAYED)
    if state.stage == DAWN:
        heard = lies
        if state.seers & honest:
            heard |= (world >> SEER_FOUND_AT & 7) + 1 << 4 * lowest(state.seers & honest)
        if state.mediums & honest:
            heard |= (world >> MEDIUM_FOUND_AT & 7) + 1 << 4 * lowest(state.mediums & honest)
        return heard, without(world, 0) | notes

    if state.stage == DAY:
        dead = marked(plan)
        role = role_of(world, state.claims, lowest(dead))
        if state.mediums & honest & ~dead:
            found = CLEARED if rules.medium_sides and role != WEREWOLF else role
            notes |= found << MEDIUM_FOUND_AT
        if state.mediums & world & ~dead and role == WEREWOLF:
            notes |= EXECUTED_OURS
    else:
        attacked, looked = marked(lies), targets(plan, state.seers & honest)
        dead = night_deaths(world, attacked, looked, targets(plan, state.knights & honest))
        notes |= world & EXECUTED_OURS
        if state.mediums & honest & ~dead:
            notes |= world & 7 << MEDIUM_FOUND_AT
        if state.seers & honest & ~dead:
            notes |= (WEREWOLF if looked & world else CLEARED) << SEER_FOUND_AT
        if attacked & ~dead & ~targets(plan, state.knights & ~world):
            notes |= FOX_KNOWN

    deaths, rest = 0, dead
    while rest:
        seat = lowest(rest)
        shown = role_of(world, state.claims, seat) + 1 if rules.reveal_roles else UNSEEN
        deaths |= shown << 4 * seat
        rest &= rest - 1
    after = without(world, dead)
    werewolves, foxes = count(after & SEATS), count(after >> FOX_AT)
    others = state.seats - count(dead) - werewolves - (0 if rules.fox_counts else foxes)
    if 0 < werewolves < others:
        return deaths, after | (notes if foxes else notes & ~FOX_KNOWN)
    winner = FOX if foxes else WEREWOLVES if werewolves else VILLAGE
    return deaths, -1 - winner - (3 if world & FOX_STRAYED else 0)
