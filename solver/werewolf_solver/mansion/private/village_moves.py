"""How the Village's belief moves while the liars follow a reply.

A case's place is the reply's memory, and its marks are the reply's labels. All cases share the
seats of one board, and a tag is what the plan hears.
"""

from typing import NamedTuple

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.bits.worlds import (
    FOX_AT,
    IN_ORDER,
    ROLE_BITS,
    count,
    entry,
    lowest,
    moved,
    reseated,
    with_entry,
    without,
)
from werewolf_solver.mansion.graph.records import Ints, mix
from werewolf_solver.mansion.private.beliefs import (
    CASE,
    MARKS,
    PLACE_AT,
    TAG,
    WEIGHT,
    WORLD_BITS,
    Stack,
    push,
    rounded,
)
from werewolf_solver.mansion.private.outlook import Floats, census, unit
from werewolf_solver.mansion.private.reply import (
    Reply,
    noting_execution,
    noting_report,
    outliving,
    situation_of,
    write_chances,
)
from werewolf_solver.mansion.private.rules import (
    DAY,
    DEAD,
    MAX_PLAYERS,
    NIGHT,
    NO_SIDE,
    THE_VILLAGE,
    Board,
    Rules,
    after_execution,
    dawn_deaths,
    default_prey,
    false_reporters,
    guards_among,
    heard_of_deaths,
    honest_dawn,
    nth_seat,
    reseated_board,
    targets_for,
    winner,
)


class Villagers(NamedTuple):
    """The Village as it responds to a reply."""

    reply: Reply
    met: Ints
    """By situation: its row of `chances`, or 0 until it is met. The last entry counts them."""
    chances: Floats
    """The reply's chance of each word."""
    outlook: Floats
    """By DAY or NIGHT, and by census: the ceiling."""
    sums: Floats
    colours: Ints
    """This and `sums` are scratch space, by seat."""


@inner
def execution_hopes(
    outlook: Floats, stack: Stack, board: Board, dead: int, low: int, high: int, hopes: Floats
) -> float:
    """Write an upper bound on the worth of executing each seat, and give the largest."""
    for seat in range(board.seats):
        hopes[seat] = 0.0
    for at in range(low, high):
        case, weight = stack.rows[at, CASE], stack.weights[at, WEIGHT]
        living = census(board, case, dead)
        for seat in range(board.seats):
            if not dead >> seat & 1:
                hopes[seat] += weight * outlook[NIGHT, living - unit(board, case, seat)]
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
        ceiling = outlook[NIGHT, census(board, case, dead)]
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
def advance(
    rules: Rules,
    village: Villagers,
    stack: Stack,
    stage: int,
    board: Board,
    low: int,
    high: int,
    top: int,
    move: int,
) -> tuple[float, int]:
    """Push the cases after an execution or a night. Gives what is won at once, and the top."""
    if stage == DAY:
        return _execute(rules, village, stack, board, low, high, top, move)
    return 0.0, _send(rules, village, stack, board, low, high, top, move)


@inner
def kept_guards(rules: Rules, stage: int, board: Board, move: int, heard: int) -> int:
    """The guards that may not be repeated after a move."""
    if rules.repeat_guard or stage > NIGHT:
        return board.guards
    return guards_among(board, board.guards if stage == DAY else move, ~heard & DEAD)


@inner
def _execute(
    rules: Rules,
    village: Villagers,
    stack: Stack,
    board: Board,
    low: int,
    high: int,
    top: int,
    seat: int,
) -> tuple[float, int]:
    won = 0.0
    for at in range(low, high):
        memory, world = stack.rows[at, CASE] >> PLACE_AT, stack.rows[at, CASE] & WORLD_BITS
        weight, side = stack.weights[at, WEIGHT], winner(rules, board, world, 1 << seat)
        if side != NO_SIDE:
            won += weight if side == THE_VILLAGE else 0.0
        elif village.outlook[NIGHT, census(board, world, 1 << seat)] > 0:
            memory, labels = noting_execution(
                rules, board, world, memory, stack.rows[at, MARKS], seat
            )
            case = memory << PLACE_AT | after_execution(rules, board, world, seat)
            heard = heard_of_deaths(rules, board, world, 1 << seat)
            top = push(stack, top, heard, case, labels, weight)
    return won, top


@inner
def _send(
    rules: Rules,
    village: Villagers,
    stack: Stack,
    board: Board,
    low: int,
    high: int,
    top: int,
    orders: int,
) -> int:
    rows = stack.rows
    for at in range(low, high):
        memory, world = rows[at, CASE] >> PLACE_AT, rows[at, CASE] & WORLD_BITS
        labels, victims = rows[at, MARKS], default_prey(rules, board, world, orders)
        share = stack.weights[at, WEIGHT] / count(victims)
        while victims:
            dead = dawn_deaths(board, world, orders, lowest(victims))
            victims &= victims - 1
            if village.outlook[DAY, census(board, world, dead)] == 0:
                continue
            first, heard = top, honest_dawn(rules, board, world, orders, dead)
            top = push(stack, top, heard, memory, labels, share)
            reporters = false_reporters(board, world, dead)
            while reporters:
                seat = lowest(reporters)
                reporters &= reporters - 1
                target = entry(orders, seat)
                situation = situation_of(board, world, memory, labels, dead, seat, target)
                chances = village.chances[_meet(village, situation)]
                top = _report(stack, board, first, top, seat, target, chances)
            for row in range(first, top):
                kept, rows[row, MARKS] = outliving(
                    board, world, dead, rows[row, CASE], rows[row, MARKS]
                )
                rows[row, CASE] = kept << PLACE_AT | without(world, dead)
    return top


@inner
def _meet(village: Villagers, situation: int) -> int:
    """A situation's row of chances, which is written when it is first needed."""
    if not village.met[situation]:
        village.met[-1] += 1
        village.met[situation] = village.met[-1]
        write_chances(village.reply, situation, village.chances[village.met[-1]])
    return int(village.met[situation])


@inner
def _report(
    stack: Stack, board: Board, low: int, high: int, seat: int, target: int, chances: Floats
) -> int:
    """Split the last rows, whose case is as yet only a memory, by a report. Gives the top."""
    rows, top = stack.rows, high
    for at in range(low, high):
        heard, memory, labels = rows[at, TAG], rows[at, CASE], rows[at, MARKS]
        weight, place = stack.weights[at, WEIGHT], at
        for word in range(len(chances)):
            if chances[word] > 0:
                noted, seen = noting_report(board, memory, labels, seat, target, word)
                told = heard | word + 1 << MAX_PLAYERS + 4 * seat
                top = max(top, push(stack, place, told, noted, seen, weight * chances[word]))
                place = top
    return top
