"""Exact best responses with full memory: a memoised branch and bound over beliefs.

One search serves both the Village and the liars. A belief's value is linear in its weights, so it
is remembered for weights that add to one.
"""

from typing import Final, NamedTuple

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.bits.worlds import count
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.beliefs import (
    CASE,
    MARKS,
    TAG,
    Memory,
    Stack,
    push_scaled,
    recall,
    remember,
    run_end,
    sort_and_merge,
)
from werewolf_solver.mansion.private.liar_moves import (
    SPEAK,
    STRIKE,
    WATCH,
    Liars,
    liar_hope,
    liar_options,
    speak,
    strike,
    watch,
)
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.rules import DAY, DEAD, NIGHT, Board, Rules
from werewolf_solver.mansion.private.village_moves import (
    Villagers,
    advance,
    execution_hopes,
    kept_guards,
    night_hope,
    nth_orders,
    order_count,
    reseat,
)

SPENT, ALLOWED, BEST_MOVE = range(3)
_SLACK: Final = 1e-13
_LAST_DAY: Final = 3
"""Among so few, any execution ends the game, so the hope of a day is its value."""


class Search(NamedTuple):
    """All that a search works with. The responder that it is not about is empty."""

    rules: Rules
    village: Villagers
    liars: Liars
    stack: Stack
    hopes: Floats
    """By row: the upper bound on the belief that starts there."""
    ranks: Floats
    """By living seats and seat: the hopes of the executions that are still to be tried."""
    memory: Memory
    work: Ints
    """The rows SPENT and ALLOWED, and the BEST_MOVE in the last belief that was valued exactly.
    Once too many are spent, all results are void."""
    halt: Ints
    """Another thread sets this to void the search."""


@lean
def belief_value(
    search: Search,
    stage: int,
    board: Board,
    guards: int,
    low: int,
    high: int,
    top: int,
    hope: float,
    floor: float,
) -> tuple[float, bool]:
    """(A belief's value, True), or else (an upper bound on it that is at most `floor`, False).

    The belief is the rows from `low` to `high`, and its value is at most `hope`. The stack is free
    from `top` on.
    """
    stack, rows, work = search.stack, search.stack.rows, search.work
    mass, end = push_scaled(stack, low, high, top)
    if stage <= NIGHT:
        board = reseat(
            search.village.colours, stack, board, guards, rows[low, TAG] & DEAD, top, end
        )
        end = sort_and_merge(stack, top, end)
    hope, floor = hope / mass, floor / mass
    name = (board.claims << 4 | board.seats) << 4 | stage
    known, exact, work[BEST_MOVE] = recall(search.memory, rows, top, end, name, board.guards)
    if exact or known <= floor:
        return known * mass, exact

    hope, best, following = min(hope, known), 0.0, _following(stage)
    chosen = -1
    moves, allowed = _options(search, stage, board, top, end)
    for turn in range(moves):
        if allowed != -1 and not allowed >> turn & 1:
            continue
        need = max(floor, best)
        move, total = _pick(search, stage, board, turn)
        if total <= need:
            best = max(best, total)
            break
        total, stop = _advance(search, stage, board, top, end, move)
        work[SPENT] += stop - top
        if stop == len(rows) - 1 or search.halt[0]:
            work[ALLOWED] = 0
        if work[SPENT] > work[ALLOWED]:
            return 0.0, False
        stop = sort_and_merge(stack, end, stop)
        total += _write_hopes(search, following, board, end, stop)

        first = end
        while first < stop and total > need:
            last, hoped = run_end(rows, first, stop), search.hopes[first]
            if following == DAY and board.seats - count(rows[first, TAG] & DEAD) <= _LAST_DAY:
                first = last
                continue
            kept = kept_guards(search.rules, stage, board, move, rows[first, TAG])
            value, exact = belief_value(
                search, following, board, kept, first, last, stop, hoped, need - (total - hoped)
            )
            total += value - hoped
            total = total if exact else min(total, need)
            first = last
        best, chosen = max(best, total), move if total > need else chosen
        if best >= hope - _SLACK:
            break
    remember(search.memory, rows, top, end, name, board.guards, best, best > floor, chosen)
    work[BEST_MOVE] = chosen
    return best * mass, best > floor


@inner
def _following(stage: int) -> int:
    if stage <= NIGHT:
        return 1 - stage
    return WATCH if stage == SPEAK else stage + 1


@inner
def _options(search: Search, stage: int, board: Board, low: int, high: int) -> tuple[int, int]:
    """How many moves there are, and a mask of those that are allowed."""
    stack = search.stack
    if stage == DAY:
        execution_hopes(
            search.village.outlook, stack, board, 0, low, high, search.ranks[board.seats]
        )
        return board.seats, -1
    if stage == NIGHT:
        return order_count(search.rules, board), -1
    case, marks = stack.rows[low, CASE], stack.rows[low, MARKS]
    return liar_options(search.rules, search.liars, stage, case, marks)


@inner
def _pick(search: Search, stage: int, board: Board, turn: int) -> tuple[int, float]:
    """The next move to try, and an upper bound on its worth and that of all later ones."""
    if stage != DAY:
        return nth_orders(search.rules, board, turn) if stage == NIGHT else turn, 2.0
    hopes, move = search.ranks[board.seats], 0
    for seat in range(board.seats):
        move = seat if hopes[seat] > hopes[move] else move
    hope, hopes[move] = hopes[move], -1.0
    return move, hope


@inner
def _advance(
    search: Search, stage: int, board: Board, low: int, high: int, move: int
) -> tuple[float, int]:
    """Push the cases after a move. Gives what is won at once, and the top."""
    rules, stack = search.rules, search.stack
    if stage <= NIGHT:
        return advance(rules, search.village, stack, stage, board, low, high, high, move)
    if stage == WATCH:
        return watch(rules, search.liars, stack, low, high)
    if stage == STRIKE:
        return strike(rules, search.liars, stack, low, high, move)
    return 0.0, speak(rules, search.liars, stack, low, high, move)


@inner
def _write_hopes(search: Search, stage: int, board: Board, low: int, high: int) -> float:
    """Bound each belief in a sorted run, and give the sum."""
    stack, village, total = search.stack, search.village, 0.0
    while low < high:
        end, dead = run_end(stack.rows, low, high), stack.rows[low, TAG] & DEAD
        if stage == DAY:
            hope = execution_hopes(village.outlook, stack, board, dead, low, end, village.sums)
        elif stage == NIGHT:
            hope = night_hope(village.outlook, stack, board, dead, low, end)
        else:
            hope = liar_hope(search.liars, stack, stage, low, end)
        search.hopes[low] = hope
        total += hope
        low = end
    return total
