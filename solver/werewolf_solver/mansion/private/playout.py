"""A sampled game between the plan, on its states, and an adversary that forgets nothing."""

from typing import Final, NamedTuple

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.bits.worlds import (
    IN_ORDER,
    count,
    liars,
    lowest,
    moved,
    reseated,
    with_entry,
    without,
)
from werewolf_solver.mansion.graph.records import (
    Ints,
    Records,
    find,
    has_room,
    intern,
    mix,
    position_in,
)
from werewolf_solver.mansion.private.deals import MARKS, START, WORLD, Deals, draw_deal
from werewolf_solver.mansion.private.ledger import (
    BARRED,
    LIARS,
    NOW,
    OWN_STATE,
    SHARED_STATE,
    Ledger,
    allocate,
    block_size,
    choose,
    inherit,
    learn,
    roll,
)
from werewolf_solver.mansion.private.marks import (
    lies,
    marked,
    marks_among,
    see_deaths,
    see_orders,
    singled_out,
)
from werewolf_solver.mansion.private.outlook import Floats, census
from werewolf_solver.mansion.private.rules import (
    DAY,
    NO_SIDE,
    THE_VILLAGE,
    Rules,
    after_execution,
    dawn_deaths,
    false_reporters,
    heard_of_deaths,
    honest_dawn,
    lie_count,
    locked_in,
    nth_seat,
    prey,
    winner,
)
from werewolf_solver.mansion.private.states import (
    HEADER,
    ORIGIN,
    best_hunch,
    board_of,
    deciders,
    options,
    origin,
    successor,
)

VISITS, BLOCK, HUNCH, SHARED = range(4)
_EVENT_BITS: Final = 32
UNKNOWN: Final = -1
"""The number of a state or a history that has no record."""
_VISITS_TO_LEARN: Final = 4
_VISITS_TO_PART: Final = 300.0
_SHARE_TO_PART: Final = 2e-4
"""A history parts from its shared state after so many visits, in this share of the games."""
_ANY: Final = -1


class Village(NamedTuple):
    """The plan's states, with notes on each.

    The notes are its VISITS, its first BLOCK, its HUNCH (a move, plus one), and for a history's
    own state the SHARED one.
    """

    states: Records
    notes: Ints
    roots: Ints
    """For each start, its state and each seat's place in it."""
    recent: Ints
    """A cache of moves: (state plus one and next state, move, heard, new seats)."""
    guess: Floats
    scratch: Ints
    values: Floats


class Adversary(NamedTuple):
    """A tree of histories, each a parent and an event or move, with VISITS and BLOCK."""

    histories: Records
    notes: Ints
    key: Ints


@lean
def play(
    rules: Rules, deals: Deals, village: Village, adversary: Adversary, ledger: Ledger, games: int
) -> None:
    """Play so many games, and learn from each."""
    for _ in range(games):
        ledger.counters[NOW] += 1
        learn(ledger, _play_game(rules, deals, village, adversary, ledger))


@inner
def _play_game(
    rules: Rules, deals: Deals, village: Village, adversary: Adversary, ledger: Ledger
) -> float:
    adversary.notes[0, VISITS] += 1
    stance = _adversary_move(adversary.notes, ledger, 0, len(deals.first) - 1, _ANY)
    history = _remember(adversary, 0, stance)
    row = draw_deal(deals, stance, roll(ledger.counters))
    world, marks, start = deals.rows[row, WORLD], deals.rows[row, MARKS], deals.rows[row, START]
    number, new_seats = village.roots[start, 0], village.roots[start, 1]
    states = village.states
    living = (1 << states.data[states.starts[number] + 1]) - 1

    while True:
        state = states.data[states.starts[number] : states.starts[number + 1]]
        board = board_of(state)
        world, marks = moved(world, new_seats), reseated(marks, living, new_seats)
        move = _village_move(rules, village, ledger, number, state, world)
        if state[0] == DAY:
            dead = 1 << move
        else:
            recipients = (board.seers | board.knights) & liars(world)
            event, marks = see_orders(marks, recipients, move, locked_in(rules, board, world, move))
            history = _remember(adversary, history, event)
            victims = prey(rules, board, world, move)
            present = marks_among(marks, victims)
            mark = _adversary_move(adversary.notes, ledger, history, _bit_length(present), present)
            history = _remember(adversary, history, mark)
            attacked = _any_of(marked(marks, mark, victims), roll(ledger.counters))
            marks, dead = singled_out(marks, attacked), dawn_deaths(board, world, move, attacked)

        side = winner(rules, board, world, dead)
        if side != NO_SIDE:
            return 1.0 if side == THE_VILLAGE else 0.0
        heard = heard_of_deaths(rules, board, world, dead)
        event, marks = see_deaths(marks, heard)
        history = _remember(adversary, history, event)
        if state[0] == DAY:
            after = after_execution(rules, board, world, move)
        else:
            reporters = false_reporters(board, world, dead)
            ways = lie_count(rules, board, reporters)
            way = _adversary_move(adversary.notes, ledger, history, ways, _ANY)
            history = _remember(adversary, history, way)
            heard = honest_dawn(rules, board, world, move, dead)
            heard |= lies(rules, board, marks, reporters, way)
            after = without(world, dead)

        number, new_seats = _next_state(rules, village, number, state, move, heard)
        if number == UNKNOWN:
            return float(village.guess[1 - state[0], census(board, world, dead)])
        number = _in_charge(village, ledger, number)
        world, living = after, (1 << board.seats) - 1 & ~dead


@inner
def _bit_length(mask: int) -> int:
    return nth_seat(mask, count(mask) - 1) + 1


@inner
def _any_of(mask: int, share: float) -> int:
    """The bit that lies a share of the way through a mask."""
    return nth_seat(mask, int(share * count(mask)))


@inner
def _number_of(table: Records, record: Ints) -> int:
    """A record's number, which is UNKNOWN if it is new and the table is full."""
    return intern(table, record) if has_room(table, len(record)) else find(table, record)


@inner
def _in_charge(village: Village, ledger: Ledger, number: int) -> int:
    """A history's own state once it proves common, and until then the shared one."""
    notes, shared = village.notes, village.notes[number, SHARED]
    if not shared or notes[number, BLOCK]:
        return number
    notes[number, VISITS] += 1
    common = max(_VISITS_TO_PART, _SHARE_TO_PART * ledger.counters[NOW])
    if notes[number, VISITS] < common or not notes[shared, BLOCK]:
        return int(shared)
    state = village.states.data[village.states.starts[number] : village.states.starts[number + 1]]
    seats, choices = state[1], count(deciders(state))
    size = block_size(seats, len(state) - HEADER)
    notes[number, BLOCK] = block = allocate(ledger, size * choices)
    if not block:
        return int(shared)
    share = notes[number, VISITS] / notes[shared, VISITS]
    for at in range(0, size * choices, size):
        inherit(ledger.cells, block + at, notes[shared, BLOCK] + at, seats, size, share)
    return number


@inner
def _next_state(
    rules: Rules, village: Village, number: int, state: Ints, move: int, heard: int
) -> tuple[int, int]:
    recent = village.recent
    row = mix(mix(mix(number) + move) + heard) & len(recent) - 1
    if recent[row, 0] >> 32 != number + 1 or recent[row, 1] != move or recent[row, 2] != heard:
        length, new_seats = successor(rules, state, move, heard, village.scratch)
        after = _number_of(village.states, village.scratch[:length])
        if after == UNKNOWN:
            return UNKNOWN, 0
        if state[ORIGIN]:
            village.scratch[ORIGIN] = origin(number, state, move, heard, new_seats)
            own = _number_of(village.states, village.scratch[:length])
            if own != UNKNOWN:
                village.notes[own, SHARED], after = after, own
        recent[row, 0], recent[row, 1] = number + 1 << 32 | after, move
        recent[row, 2], recent[row, 3] = heard, new_seats
    return recent[row, 0] & 0xFFFFFFFF, recent[row, 3]


@inner
def _village_move(
    rules: Rules, village: Village, ledger: Ledger, number: int, state: Ints, world: int
) -> int:
    """The seat to execute, or the orders. A state plays its hunch until it proves common."""
    notes, seats, worlds = village.notes, state[1], len(state) - HEADER
    choosers, size = deciders(state), block_size(seats, worlds)
    notes[number, VISITS] += 1
    if not notes[number, BLOCK] and notes[number, VISITS] > _VISITS_TO_LEARN + worlds:
        notes[number, BLOCK] = allocate(ledger, size * count(choosers))
        if notes[number, BLOCK]:
            _open_blocks(rules, village, ledger.cells, notes[number, BLOCK], state)
    block, move = notes[number, BLOCK], IN_ORDER
    if not block and notes[number, HUNCH]:
        return int(notes[number, HUNCH] - 1)
    context = position_in(state[HEADER:], world)
    while choosers:
        decider = lowest(choosers)
        if block:
            seat = choose(
                ledger, block, seats, context, OWN_STATE if state[ORIGIN] else SHARED_STATE
            )
            block += size
        else:
            allowed = options(rules, state, decider)
            seat = best_hunch(village.guess, state, decider, allowed, village.values)
        move = seat if state[0] == DAY else with_entry(move, decider, seat)
        choosers &= choosers - 1
    notes[number, HUNCH] = move + 1
    return move


@inner
def _open_blocks(rules: Rules, village: Village, cells: Floats, block: int, state: Ints) -> None:
    """Start each choice of a state from its hunches."""
    seats, worlds, choosers = state[1], len(state) - HEADER, deciders(state)
    while choosers:
        allowed = options(rules, state, lowest(choosers))
        best = best_hunch(village.guess, state, lowest(choosers), allowed, village.values)
        for seat in range(seats):
            cells[block + seat] = 0.0 if allowed >> seat & 1 else BARRED
            for context in range(worlds):
                guess = village.values[context * seats + seat]
                cells[block + block_size(seats, context) + seat] = guess
        cells[block + best] = 1e-9
        block += block_size(seats, worlds)
        choosers &= choosers - 1


@inner
def _remember(adversary: Adversary, history: int, event: int) -> int:
    """The history after one more event. Only common histories get children."""
    if history == UNKNOWN or adversary.notes[history, VISITS] < _VISITS_TO_LEARN:
        return UNKNOWN
    adversary.key[0] = history << _EVENT_BITS | event
    history = _number_of(adversary.histories, adversary.key)
    if history != UNKNOWN:
        adversary.notes[history, VISITS] += 1
    return history


@inner
def _adversary_move(notes: Ints, ledger: Ledger, history: int, width: int, allowed: int) -> int:
    """One of `width` options, within the mask `allowed`. After a rare history, any will do."""
    if width == 1 or (allowed != _ANY and count(allowed) == 1):
        return 0 if width == 1 else lowest(allowed)
    if history != UNKNOWN:
        if not notes[history, BLOCK] and notes[history, VISITS] > _VISITS_TO_LEARN + width:
            notes[history, BLOCK] = block = allocate(ledger, block_size(width, 1))
            for option in range(width if block and allowed != _ANY else 0):
                ledger.cells[block + option] = 0.0 if allowed >> option & 1 else BARRED
        if notes[history, BLOCK]:
            return choose(ledger, notes[history, BLOCK], width, 0, LIARS)
    share = roll(ledger.counters)
    return int(share * width) if allowed == _ANY else _any_of(allowed, share)
