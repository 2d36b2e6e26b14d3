"""The Village's best response to a reply, replayed to see which false reports lose."""

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.bits.worlds import entry, lowest
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.beliefs import (
    CASE,
    MARKS,
    PLACE_AT,
    TAG,
    WEIGHT,
    WORLD_BITS,
    merged_into,
    push_scaled,
    run_end,
    sort_and_merge,
)
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.reply import situation_of
from werewolf_solver.mansion.private.rules import DEAD, MAX_PLAYERS, NIGHT, Board, false_reporters
from werewolf_solver.mansion.private.search import ALLOWED, BEST_MOVE, SPENT, Search, belief_value
from werewolf_solver.mansion.private.village_moves import advance, kept_guards, reseat


@lean
def replay(
    search: Search,
    stage: int,
    board: Board,
    guards: int,
    low: int,
    high: int,
    top: int,
    values: Floats,
    wins: Floats,
) -> float:
    """A belief's value. Writes the Village's chance in each row, and adds to the `wins` by report.

    `wins` is laid out like the search's chances of reports. The stack is free from `top` on.
    """
    rules, village, stack = search.rules, search.village, search.stack
    rows, weights = stack
    mass, _ = push_scaled(stack, low, high, top)
    value, _ = belief_value(search, stage, board, guards, low, high, top, mass, -1.0)
    move = search.work[BEST_MOVE]
    for at in range(low, high):
        values[at] = 0.0
    if move < 0 or search.work[SPENT] > search.work[ALLOWED]:
        return value
    # The move names the seats as the search orders them. The rows must keep their order.
    _, end = push_scaled(stack, low, high, top)
    board = reseat(village.colours, stack, board, guards, rows[low, TAG] & DEAD, top, end)
    for at in range(top, end):
        weights[at, WEIGHT] *= mass

    _, stop = advance(rules, village, stack, stage, board, top, end, end, move)
    if stop == len(rows) - 1:
        search.work[ALLOWED] = -1
        return value
    first, stop = end, sort_and_merge(stack, end, stop)
    while first < stop:
        last = run_end(rows, first, stop)
        kept = kept_guards(rules, stage, board, move, rows[first, TAG])
        replay(search, 1 - stage, board, kept, first, last, stop, values, wins)
        first = last

    for at in range(top, end):
        won, last = advance(rules, village, stack, stage, board, at, at + 1, stop, move)
        for after in range(stop, last):
            share = weights[after, WEIGHT] * values[merged_into(rows, end, stop, after)]
            won += share
            if stage == NIGHT:
                _credit(village.met, board, rows[at], move, rows[after, TAG], share, wins)
        values[low + at - top] = won / weights[at, WEIGHT]
    return value


@inner
def _credit(
    met: Ints, board: Board, row: Ints, orders: int, heard: int, won: float, wins: Floats
) -> None:
    memory, world, dead = row[CASE] >> PLACE_AT, row[CASE] & WORLD_BITS, heard & DEAD
    reporters = false_reporters(board, world, dead)
    while reporters:
        seat = lowest(reporters)
        situation = situation_of(board, world, memory, row[MARKS], dead, seat, entry(orders, seat))
        wins[met[situation], entry(heard >> MAX_PLAYERS, seat) - 1] += won
        reporters &= reporters - 1
