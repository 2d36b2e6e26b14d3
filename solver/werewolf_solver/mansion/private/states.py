"""What the plan remembers: the board, and the worlds that fit all that it has heard.

A state is a record in canonical seat order: its phase, seats, claims, guards and ORIGIN, then its
sorted worlds. A *shared* state has no origin: it serves many histories, and so forgets how likely
each world is. Common histories get states of their own. Forgetting can only weaken the plan, never
a bound.
"""

from typing import Final

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.bits.canonical import canonical_seats
from werewolf_solver.mansion.bits.worlds import (
    FOX_AT,
    IN_ORDER,
    VILLAGER,
    count,
    entry,
    liars,
    lowest,
    moved,
    with_entry,
    without,
)
from werewolf_solver.mansion.graph.records import Ints, mix, position_in, sort_distinct
from werewolf_solver.mansion.private.outlook import Floats, census, unit
from werewolf_solver.mansion.private.rules import (
    DAY,
    DEAD,
    MAX_PLAYERS,
    NIGHT,
    NO_SIDE,
    Board,
    Rules,
    after_execution,
    dawn_deaths,
    false_reporters,
    guards_among,
    heard_of_deaths,
    honest_dawn,
    new_board,
    prey,
    reseated_board,
    targets_for,
    winner,
)

ORIGIN: Final = 4
HEADER: Final = 5
"""The worlds of a state start here."""


@inner
def board_of(state: Ints) -> Board:
    """The board of a state."""
    return new_board(state[1], state[2], state[3])


@lean
def finish_state(
    state: Ints, length: int, phase: int, board: Board, guards: int, living: int
) -> tuple[int, int]:
    """Make a state of the worlds in ``state[HEADER:length]``. Gives its length and new seats."""
    length = HEADER + sort_distinct(state[HEADER:length])
    new_seats = canonical_seats(living, 0, board.claims, guards, state[HEADER:length])
    for at in range(HEADER, length):
        state[at] = moved(state[at], new_seats)
    sort_distinct(state[HEADER:length])
    after = reseated_board(board, guards, living, new_seats)
    state[0], state[1], state[2], state[3] = phase, after.seats, after.claims, after.guards
    state[ORIGIN] = 0
    return length, new_seats


@inner
def origin(parent: int, state: Ints, move: int, heard: int, new_seats: int) -> int:
    """What sets a history apart from others with its state: the state before, and the news.

    Villager claimants are named by their new seats, so that like deaths give one history. Guards
    are left out. A clash of these digests would only make two histories share their moves.
    """
    board, dead, news = board_of(state), heard & DEAD, 0
    for seat in range(board.seats):
        if entry(board.claims, seat) != VILLAGER:
            told = (dead >> seat & 1) << 4 | entry(heard >> MAX_PLAYERS, seat)
            if state[0] == NIGHT and board.seers >> seat & 1:
                target = entry(move, seat)
                told |= (15 if dead >> target & 1 else entry(new_seats, target)) << 5
            news = mix(news + told + 1)
    return mix(news + parent) | 1


@inner
def successor(rules: Rules, state: Ints, move: int, heard: int, after: Ints) -> tuple[int, int]:
    """Write the state that follows a move and what was heard. Gives its length and new seats."""
    board, dead, length = board_of(state), heard & DEAD, HEADER
    living = (1 << board.seats) - 1 & ~dead
    for world in state[HEADER:]:
        if winner(rules, board, world, dead) != NO_SIDE:
            continue
        if state[0] == DAY and heard_of_deaths(rules, board, world, dead) == heard:
            after[length] = after_execution(rules, board, world, move)
            length += 1
        elif state[0] == NIGHT and _fits_dawn(rules, board, world, move, heard):
            after[length] = without(world, dead)
            length += 1
    if state[0] == DAY:
        guards = guards_among(board, board.guards, living)
        return finish_state(after, length, NIGHT, board, guards, living)
    # A guard that may have saved someone is worth remembering even where it may be repeated.
    guards = IN_ORDER if rules.repeat_guard and dead else guards_among(board, move, living)
    return finish_state(after, length, DAY, board, guards, living)


@inner
def _fits_dawn(rules: Rules, board: Board, world: int, orders: int, heard: int) -> bool:
    dead = heard & DEAD
    truths, reporters = heard, false_reporters(board, world, dead)
    while reporters:
        truths &= ~(15 << MAX_PLAYERS + 4 * lowest(reporters))
        reporters &= reporters - 1
    if truths != honest_dawn(rules, board, world, orders, dead):
        return False
    attacked = prey(rules, board, world, orders)
    while attacked and dawn_deaths(board, world, orders, lowest(attacked)) != dead:
        attacked &= attacked - 1
    return attacked != 0


@inner
def deciders(state: Ints) -> int:
    """One bit for each choice of a seat: the execution, or each claimed Seer's or Knight's."""
    board = board_of(state)
    return 1 if state[0] == DAY else board.seers | board.knights


@inner
def options(rules: Rules, state: Ints, decider: int) -> int:
    """The mask of the seats worth choosing.

    Of Villager claimants that the state cannot tell apart, one will do for the execution and one
    more for each Seer. Guards keep them all, so that the Werewolves cannot foresee a guard.
    """
    board = board_of(state)
    allowed, copies = (1 << board.seats) - 1, 1
    if state[0] == NIGHT:
        allowed = targets_for(rules, board, decider)
        if board.knights >> decider & 1:
            return allowed
        copies += count(board.seers & (1 << decider) - 1)
    kept = 0
    for seat in range(board.seats):
        if allowed >> seat & 1:
            twins = 0
            for other in range(seat):
                twins += kept >> other & 1 and _alike(board, state[HEADER:], seat, other)
            kept |= (twins < copies) << seat
    return kept


@inner
def _alike(board: Board, worlds: Ints, seat: int, other: int) -> bool:
    if entry(board.claims, seat) != VILLAGER or entry(board.claims, other) != VILLAGER:
        return False
    for knight in range(board.seats):
        target = entry(board.guards, knight)
        if target != knight and (1 << knight | 1 << target) & (1 << seat | 1 << other):
            return False
    swap = with_entry(with_entry(IN_ORDER, seat, other), other, seat)
    for world in worlds:
        image = moved(world, swap)
        if worlds[position_in(worlds, image)] != image:
            return False
    return True


@inner
def hunches(guess: Floats, state: Ints, decider: int, values: Floats) -> None:
    """Write a rough worth of each seat as a choice, for each world in turn."""
    board, worlds = board_of(state), state[HEADER:]
    for seat in range(board.seats):
        doubt = 0.0
        for world in worlds:
            doubt += (1 - (world >> seat & 1)) / len(worlds)
        for index, world in enumerate(worlds):
            living = census(board, world, 0)
            value = guess[NIGHT, living]
            if state[0] == DAY:
                value = guess[NIGHT, living - unit(board, world, seat)]
            elif liars(world) >> decider & 1:
                pass
            elif board.seers >> decider & 1:
                value *= 1 + 0.4 * (world >> FOX_AT + seat & 1) + 0.2 * doubt * (world >> seat & 1)
            elif not liars(world) >> seat & 1:
                value *= 1.1 + 0.05 * (board.seers >> seat & 1)
            values[index * board.seats + seat] = value


@inner
def best_hunch(guess: Floats, state: Ints, decider: int, allowed: int, values: Floats) -> int:
    """The choice in a state that self-play has not learnt. `values` is scratch space."""
    hunches(guess, state, decider, values)
    seats, best, most = state[1], -1, -1.0
    for seat in range(seats):
        total = 0.0
        for index in range(len(state) - HEADER):
            total += values[index * seats + seat]
        if allowed >> seat & 1 and total > most + 1e-9:
            best, most = seat, total
    return best
