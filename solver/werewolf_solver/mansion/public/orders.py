"""The orders that the Village may give at a night state: all of them, or a promising few."""

import numpy as np

from werewolf_solver.engine.jit import inner, kernel, lean
from werewolf_solver.mansion.bits.records import Ints
from werewolf_solver.mansion.bits.worlds import (
    IN_ORDER,
    KNIGHT,
    SEER,
    VILLAGER,
    claiming,
    count,
    entry,
    liars,
    lowest,
    with_entry,
)
from werewolf_solver.mansion.public.rules import ALL_ORDERS, Rules
from werewolf_solver.mansion.public.state import State


@inner
def _relevant_claimants(state: State, role: int) -> int:
    """The mask of those who claim a role and hold it in some world."""
    claimants, relevant = claiming(state.claims, state.seats, role), 0
    for world in state.worlds:
        relevant |= claimants & ~liars(world)
    return relevant


@lean
def ordered_seats(rules: Rules, state: State) -> int:
    """The mask of those whose order matters. The others get any legal target."""
    knights = claiming(state.claims, state.seats, KNIGHT)
    if rules.repeat_guard:
        knights = _relevant_claimants(state, KNIGHT)
    return _relevant_claimants(state, SEER) | knights


@inner
def _first_seats(mask: int, most: int) -> int:
    rest = mask
    for _ in range(most):
        rest &= rest - 1
    return mask ^ rest


@inner
def _suspects(state: State) -> int:
    """The mask of those who lie in some world."""
    suspects = 0
    for world in state.worlds:
        suspects |= liars(world)
    return suspects | state.twins if suspects & state.twins else suspects


@kernel
def orders_at(rules: Rules, state: State, ordered: int) -> Ints:
    """The seat lists of orders, up to swaps of twins."""
    _, seats, twins, claims, barred, _ = state
    seers, knights = claiming(claims, seats, SEER), claiming(claims, seats, KNIGHT)
    everyone = (1 << seats) - 1
    free, looked_at, guarded = ordered, everyone, everyone
    if rules.breadth != ALL_ORDERS:
        free = _first_seats(ordered & seers, rules.breadth) | _first_seats(ordered & knights, 1)
        looked_at, guarded = _suspects(state), everyone & ~claiming(claims, seats, VILLAGER)
    result, total = np.empty(seats ** count(free), np.int64), 0
    for number in range(len(result)):
        orders, unused, legal, digits = IN_ORDER, twins, True, number
        for seat in range(seats):
            if not (seers | knights) >> seat & 1:
                continue
            peers, wanted = (seers, looked_at) if seers >> seat & 1 else (knights, guarded)
            allowed = everyone & ~(1 << seat | 1 << entry(barred, seat))
            target = lowest(allowed & ~twins or allowed)
            if free >> seat & 1:
                target, digits = digits % seats, digits // seats
                legal &= (allowed & wanted or allowed) >> target & 1 == 1
                legal &= not unused >> target & 1 or target == lowest(unused)
                unused &= ~(1 << target)
            elif ordered >> seat & 1:
                leader = lowest(free & peers)
                shared = leader if entry(orders, leader) == seat else entry(orders, leader)
                target = shared if allowed >> shared & 1 else target
            orders = with_entry(orders, seat, target)
        if legal:
            result[total] = orders
            total += 1
    return result[:total]
