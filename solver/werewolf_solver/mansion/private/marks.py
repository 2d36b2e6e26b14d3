"""What the liars see with private talk, in terms that do not depend on the seating.

They tell seats apart by *marks*, a seat list. All strangers start alike, and so do all Werewolves
who claim Villager; other members have a mark each. A seat gets its own mark once an order or an
attack singles it out. An *event* is what they observe, with marks in place of seats, so a side's
whole knowledge is its list of events.
"""

from typing import Final

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.bits.worlds import (
    CLEARED,
    FOX_AT,
    IN_ORDER,
    SEATS,
    WEREWOLF,
    entry,
    lowest,
    with_entry,
)
from werewolf_solver.mansion.private.rules import (
    DEAD,
    MAX_PLAYERS,
    THE_FOX,
    THE_WEREWOLVES,
    Board,
    Rules,
    lie_count,
)

STRANGER: Final = 0
PLAIN_WEREWOLF: Final = 15


@lean
def members(side: int, world: int) -> int:
    """The mask of a side's seats."""
    werewolves = world & SEATS if side & THE_WEREWOLVES else 0
    return werewolves | (world >> FOX_AT & SEATS if side & THE_FOX else 0)


@lean
def singled_out(marks: int, seat: int) -> int:
    """The marks once a seat has one of its own: the least that is free."""
    if entry(marks, seat) != STRANGER and entry(marks, seat) != PLAIN_WEREWOLF:
        return marks
    taken = 1
    for other in range(MAX_PLAYERS):
        taken |= 1 << entry(marks, other)
    return with_entry(marks, seat, lowest(~taken))


@inner
def marked(marks: int, mark: int, seats: int) -> int:
    """Those of a mask of seats that bear a mark."""
    mask = 0
    for seat in range(MAX_PLAYERS):
        mask |= (entry(marks, seat) == mark) << seat
    return mask & seats


@inner
def marks_among(marks: int, seats: int) -> int:
    """One bit for each mark that these seats bear."""
    present = 0
    for seat in range(MAX_PLAYERS):
        present |= (seats >> seat & 1) << entry(marks, seat)
    return present


@inner
def _least_marked(marks: int, seats: int) -> int:
    first = lowest(seats)
    while seats:
        if entry(marks, lowest(seats)) < entry(marks, first):
            first = lowest(seats)
        seats &= seats - 1
    return first


@lean
def see_deaths(marks: int, heard: int) -> tuple[int, int]:
    """The event of an execution or a dawn, and the marks of those who live on."""
    dead, event = heard & DEAD, 0
    while dead:
        seat = lowest(dead)
        death = 256 | entry(marks, seat) << 4 | entry(heard >> MAX_PLAYERS, seat)
        event = max(event, death) << 9 | min(event, death) if event else death
        marks = with_entry(marks, seat, STRANGER)
        dead &= dead - 1
    return event, marks


@lean
def see_orders(marks: int, recipients: int, orders: int, locked: int) -> tuple[int, int]:
    """The event of a side's own orders and of the lock that it sees, and the new marks."""
    event = 0
    while recipients:
        seat = _least_marked(marks, recipients)
        event = event << 4 | entry(marks, entry(orders, seat))
        marks = singled_out(marks, entry(orders, seat))
        recipients &= ~(1 << seat)
    if not locked:
        return event << 5, marks
    return event << 5 | 16 | entry(marks, lowest(locked)), singled_out(marks, lowest(locked))


@lean
def lies(rules: Rules, board: Board, marks: int, reporters: int, way: int) -> int:
    """What is heard from these liars when they report in one of their ways. Way 0 is default."""
    heard = 0
    while reporters:
        seat = _least_marked(marks, reporters)
        if board.seers >> seat & 1:
            word = WEREWOLF if way & 1 else CLEARED
            way >>= 1
        else:
            word = entry(rules.answers, way % rules.answer_count)
            way //= rules.answer_count
        heard |= word + 1 << MAX_PLAYERS + 4 * seat
        reporters &= ~(1 << seat)
    return heard


@inner
def any_lies(rules: Rules, board: Board, reporters: int, way: int) -> int:
    """Like `lies`, where all ways are tried and so their order does not matter."""
    return lies(rules, board, IN_ORDER, reporters, way)


@inner
def way_by_seat(rules: Rules, board: Board, marks: int, reporters: int, way: int) -> int:
    """The way in which `any_lies` says what `lies` says in this one."""
    same, left = 0, reporters
    while left:
        seat = _least_marked(marks, left)
        way, word = divmod(way, 2 if board.seers >> seat & 1 else rules.answer_count)
        same += word * lie_count(rules, board, reporters & (1 << seat) - 1)
        left &= ~(1 << seat)
    return same
