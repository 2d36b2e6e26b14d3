"""How the Village's belief moves while the liars follow a reply.

A case's place is the reply's step. All cases share the seats of one board, and a tag is what the
plan hears. Once the reply is silent its marks are dropped, so that more cases merge.
"""

from typing import NamedTuple

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.bits.records import Ints, mix
from werewolf_solver.mansion.bits.worlds import (
    FOX_AT,
    IN_ORDER,
    ROLE_BITS,
    count,
    entry,
    liars,
    lowest,
    moved,
    with_entry,
    without,
)
from werewolf_solver.mansion.private.beliefs import (
    CASE,
    MARKS,
    PLACE_AT,
    WEIGHT,
    WORLD_BITS,
    Stack,
    push,
    rounded,
)
from werewolf_solver.mansion.private.marks import lies, marked, see_deaths, see_orders, singled_out
from werewolf_solver.mansion.private.outlook import (
    AGAINST_ANYONE,
    AGAINST_DEFAULT,
    Floats,
    census,
    unit,
)
from werewolf_solver.mansion.private.reply import SILENT, Reply, after_event
from werewolf_solver.mansion.private.rules import (
    DAY,
    NIGHT,
    NO_SIDE,
    THE_VILLAGE,
    Board,
    Rules,
    after_execution,
    dawn_deaths,
    default_prey,
    false_reporters,
    heard_of_deaths,
    honest_dawn,
    locked_in,
    nth_seat,
    prey,
    reseated,
    reseated_board,
    targets_for,
    winner,
)


class Villagers(NamedTuple):
    """The Village as it responds to a reply."""

    reply: Reply
    outlook: Floats
    sums: Floats
    colours: Ints
    """This and `sums` are scratch space, by seat."""


@inner
def _kind(step: int) -> int:
    return AGAINST_DEFAULT if step == SILENT else AGAINST_ANYONE


@inner
def execution_hopes(
    outlook: Floats, stack: Stack, board: Board, dead: int, low: int, high: int, hopes: Floats
) -> float:
    """Write an upper bound on the worth of executing each seat, and give the largest."""
    for seat in range(board.seats):
        hopes[seat] = 0.0
    for at in range(low, high):
        case, weight = stack.rows[at, CASE], stack.weights[at, WEIGHT]
        kind, living = _kind(case >> PLACE_AT), census(board, case, dead)
        for seat in range(board.seats):
            if not dead >> seat & 1:
                hopes[seat] += weight * outlook[kind, NIGHT, living - unit(board, case, seat)]
    most = 0.0
    for seat in range(board.seats):
        most = max(most, hopes[seat])
    return most


@inner
def night_hope(
    outlook: Floats, stack: Stack, board: Board, dead: int, low: int, high: int
) -> float:
    """An upper bound on the value of a belief at nightfall."""
    hope = 0.0
    for at in range(low, high):
        case = stack.rows[at, CASE]
        ceiling = outlook[_kind(case >> PLACE_AT), NIGHT, census(board, case, dead)]
        hope += stack.weights[at, WEIGHT] * ceiling
    return hope


@inner
def reseat(
    colours: Ints, stack: Stack, board: Board, guards: int, dead: int, low: int, high: int
) -> Board:
    """Drop the dead, and sort the seats by what a belief says of them so that like beliefs meet."""
    rows, living = stack.rows, (1 << board.seats) - 1 & ~dead
    for seat in range(board.seats):
        colours[seat] = 0
    for seat in range(board.seats):
        colours[entry(guards, seat)] += entry(guards, seat) != seat
    for at in range(low, high):
        case, marks = rows[at, CASE], rows[at, MARKS]
        digest = mix(rounded(rows[at, WEIGHT]) + mix(case & ~ROLE_BITS))
        for seat in range(board.seats):
            look = case >> seat & 1 | (case >> FOX_AT + seat & 1) << 1 | entry(marks, seat) << 2
            colours[seat] += digest >> look if look else 0
    for seat in range(board.seats):
        colours[seat] = entry(board.claims, seat) << 58 | colours[seat] & (1 << 58) - 16 | seat
    new_seats = 0
    for seat in range(board.seats):
        for other in range(board.seats):
            new_seats += (living >> other & 1 & (colours[other] < colours[seat])) << 4 * seat
    for at in range(low, high):
        rows[at, CASE] = moved(rows[at, CASE], new_seats)
        if rows[at, MARKS]:
            rows[at, MARKS] = reseated(rows[at, MARKS], living, new_seats)
    return reseated_board(board, guards, living, new_seats)


@inner
def order_count(rules: Rules, board: Board) -> int:
    """In how many ways tonight's orders can be given."""
    ways = 1
    for seat in range(board.seats):
        if (board.seers | board.knights) >> seat & 1:
            ways *= count(targets_for(rules, board, seat))
    return ways


@inner
def nth_orders(rules: Rules, board: Board, way: int) -> int:
    """One of the ways to give the orders."""
    orders = IN_ORDER
    for seat in range(board.seats - 1, -1, -1):
        if (board.seers | board.knights) >> seat & 1:
            targets = targets_for(rules, board, seat)
            way, place = divmod(way, count(targets))
            orders = with_entry(orders, seat, nth_seat(targets, place))
    return orders


@inner
def execute(
    rules: Rules, village: Villagers, stack: Stack, board: Board, low: int, high: int, seat: int
) -> tuple[float, int]:
    """Push the cases after an execution. Gives what is won at once, and the top."""
    won, top = 0.0, high
    for at in range(low, high):
        step, world = stack.rows[at, CASE] >> PLACE_AT, stack.rows[at, CASE] & WORLD_BITS
        weight, side = stack.weights[at, WEIGHT], winner(rules, board, world, 1 << seat)
        if side != NO_SIDE:
            won += weight if side == THE_VILLAGE else 0.0
            continue
        heard = heard_of_deaths(rules, board, world, 1 << seat)
        event, marks = see_deaths(stack.rows[at, MARKS], heard)
        step = after_event(village.reply, step, event)
        if village.outlook[_kind(step), NIGHT, census(board, world, 1 << seat)] > 0:
            case = step << PLACE_AT | after_execution(rules, board, world, seat)
            top = push(stack, top, heard, case, 0 if step == SILENT else marks, weight)
    return won, top


@inner
def send(
    rules: Rules, village: Villagers, stack: Stack, board: Board, low: int, high: int, orders: int
) -> int:
    """Push the cases after a night with these orders, and give the top. No night wins the game."""
    reply, top = village.reply, high
    for at in range(low, high):
        step, world = stack.rows[at, CASE] >> PLACE_AT, stack.rows[at, CASE] & WORLD_BITS
        marks, weight = stack.rows[at, MARKS], stack.weights[at, WEIGHT]
        if step != SILENT:
            recipients = (board.seers | board.knights) & liars(world)
            event, marks = see_orders(
                marks, recipients, orders, locked_in(rules, board, world, orders)
            )
            step = after_event(reply, step, event)
        first = reply.first[step]
        for edge in range(first, max(first + 1, reply.first[step + 1])):
            if step == SILENT:
                victims, share, after = default_prey(rules, board, world, orders), weight, SILENT
            else:
                victims = marked(marks, reply.events[edge], prey(rules, board, world, orders))
                share, after = weight * reply.chances[edge], reply.leads_to[edge]
            share /= count(victims)
            while victims:
                seat = lowest(victims)
                victims &= victims - 1
                dead = dawn_deaths(board, world, orders, seat)
                if village.outlook[_kind(after), DAY, census(board, world, dead)] > 0:
                    seen = 0 if after == SILENT else singled_out(marks, seat)
                    case = after << PLACE_AT | world
                    top = _report(rules, reply, stack, board, top, case, seen, orders, dead, share)
    return top


@inner
def _report(
    rules: Rules,
    reply: Reply,
    stack: Stack,
    board: Board,
    top: int,
    case: int,
    marks: int,
    orders: int,
    dead: int,
    weight: float,
) -> int:
    step, world = case >> PLACE_AT, case & WORLD_BITS
    if step != SILENT:
        event, marks = see_deaths(marks, heard_of_deaths(rules, board, world, dead))
        step = after_event(reply, step, event)
    truths, after = honest_dawn(rules, board, world, orders, dead), without(world, dead)
    reporters = false_reporters(board, world, dead)
    if step == SILENT:
        return push(stack, top, truths | lies(rules, board, 0, reporters, 0), after, 0, weight)
    for edge in range(reply.first[step], reply.first[step + 1]):
        heard = truths | lies(rules, board, marks, reporters, reply.events[edge])
        then = reply.leads_to[edge]
        kept = 0 if then == SILENT else marks
        top = push(stack, top, heard, then << PLACE_AT | after, kept, weight * reply.chances[edge])
    return top
