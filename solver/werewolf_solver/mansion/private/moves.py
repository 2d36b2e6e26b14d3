"""Which moves a plan keeps in a state."""

from typing import Final, NamedTuple

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.bits.worlds import IN_ORDER, count, liars, lowest, with_entry
from werewolf_solver.mansion.graph.records import Ints, find
from werewolf_solver.mansion.private.ledger import block_size
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.playout import BLOCK, UNKNOWN, VISITS, Village
from werewolf_solver.mansion.private.rules import DAY, MAX_PLAYERS, Rules, nth_seat, targets_for
from werewolf_solver.mansion.private.states import HEADER, best_hunch, board_of, deciders, options

_MOST_LEARNT: Final = 36
MOST_MOVES: Final = _MOST_LEARNT + 2 * MAX_PLAYERS + 2


class Grain(NamedTuple):
    """How much of self-play's mixing a plan keeps."""

    visits: float
    """A state met in a smaller share of the games makes only its likeliest move."""
    chance: float
    """A move less likely than this share of the likeliest is dropped."""
    options: int
    """So many seats at most are kept for one choice."""
    broad: bool = False
    """Whether to add a move against each suspect. The chances are then left to `polish`."""


@inner
def moves_of(
    rules: Rules,
    village: Village,
    cells: Floats,
    grain: Grain,
    state: Ints,
    moves: Ints,
    chances: Floats,
) -> int:
    """Write a state's moves and their chances, and count them."""
    learnt, seats = find(village.states, state), state[1]
    block = 0 if learnt == UNKNOWN else village.notes[learnt, BLOCK]
    common = block != 0 and village.notes[learnt, VISITS] >= grain.visits
    block = block if common or not grain.broad else 0
    weights, choosers, size = village.values, deciders(state), 1
    moves[0], chances[0], likeliest = IN_ORDER, 1.0, IN_ORDER
    while choosers:
        decider = lowest(choosers)
        if block:
            best = 0
            for seat in range(seats):
                weights[seat] = cells[block + seats + seat]
                best = seat if weights[seat] > weights[best] else best
            block += block_size(seats, len(state) - HEADER)
        else:
            best = best_hunch(
                village.guess, state, decider, options(rules, state, decider), weights
            )
            weights[best] = 1.0
        kept = 1 << best
        for seat in range(seats if common else 0):
            kept |= (weights[seat] > grain.chance * weights[best]) << seat
        while count(kept) > min(grain.options, _MOST_LEARNT // size):
            kept ^= 1 << _least(weights, kept & ~(1 << best))
        _round(weights, kept, best)
        for at in range(size * count(kept) - 1, -1, -1):
            seat = nth_seat(kept, at // size)
            moves[at] = seat if state[0] == DAY else with_entry(moves[at % size], decider, seat)
            chances[at] = chances[at % size] * weights[seat]
        size, likeliest = size * count(kept), with_entry(likeliest, decider, best)
        choosers &= choosers - 1
    return _broaden(rules, state, likeliest, moves, size) if grain.broad else size


@inner
def _broaden(rules: Rules, state: Ints, orders: int, moves: Ints, size: int) -> int:
    """Add each suspect's execution, or all Seers' look at each suspect. Gives the new count.

    Suspects that the state cannot tell apart all get a move, since the liars may tell them apart.
    """
    board, suspects = board_of(state), 0
    for world in state[HEADER:]:
        suspects |= liars(world)
    # A false Knight learns from its order, so Knights may also be sent where that tells nothing.
    quiet = orders
    for seat in range(board.seats if suspects & board.knights else 0):
        if board.knights >> seat & 1 and state[0] != DAY:
            quiet = with_entry(quiet, seat, lowest(targets_for(rules, board, seat)))
    for target in range(board.seats):
        if suspects >> target & 1 and state[0] == DAY:
            size = _add(moves, size, target)
        elif suspects >> target & 1:
            size = _add(moves, size, _all_look(board.seers, orders, target))
            size = _add(moves, size, _all_look(board.seers, quiet, target))
    return size


@inner
def _all_look(seers: int, orders: int, target: int) -> int:
    """These orders with all Seers sent to one seat. A Seer in that seat keeps its own target."""
    for seat in range(MAX_PLAYERS):
        if seers >> seat & 1 and seat != target:
            orders = with_entry(orders, seat, target)
    return orders


@inner
def _add(moves: Ints, size: int, move: int) -> int:
    for at in range(size):
        if moves[at] == move:
            return size
    moves[size] = move
    return size + 1


@inner
def _least(weights: Floats, seats: int) -> int:
    least = lowest(seats)
    for seat in range(least, MAX_PLAYERS):
        if seats >> seat & 1 and weights[seat] < weights[least]:
            least = seat
    return least


@inner
def _round(weights: Floats, kept: int, best: int) -> None:
    """Turn the kept weights into chances in whole per cent, which a person can draw."""
    total, left = 0.0, 100
    for place in range(count(kept)):
        total += weights[nth_seat(kept, place)]
    for place in range(count(kept)):
        seat = nth_seat(kept, place)
        if seat != best:
            percent = max(1, int(100 * weights[seat] / total + 0.5))
            weights[seat], left = percent / 100, left - percent
    weights[best] = left / 100
