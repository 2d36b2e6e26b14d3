"""A sparse plan, drawn from self-play. It has a move for everything that can happen."""

from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inlined, inner, lean
from werewolf_solver.mansion.bits.records import (
    Ints,
    Records,
    find,
    has_room,
    intern,
    position_in,
    sized_for,
    sort_distinct,
)
from werewolf_solver.mansion.bits.worlds import (
    IN_ORDER,
    count,
    lowest,
    moved,
    with_entry,
    without,
)
from werewolf_solver.mansion.private.deals import Claims
from werewolf_solver.mansion.private.ledger import block_size
from werewolf_solver.mansion.private.marks import any_lies
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.playout import BLOCK, UNKNOWN, VISITS, Village
from werewolf_solver.mansion.private.rules import (
    DAY,
    MAX_PLAYERS,
    NO_SIDE,
    Board,
    Rules,
    after_execution,
    dawn_deaths,
    false_reporters,
    heard_of_deaths,
    honest_dawn,
    lie_count,
    nth_seat,
    prey,
    winner,
)
from werewolf_solver.mansion.private.selfplay import SelfPlay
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

STATE, MOVE, FIRST_EDGE, FIRST_SLOT = range(4)
NEXT, NEW_SEATS = range(2)
_MOST_STATES: Final = 1 << 18
_MOST_EDGES: Final = 1 << 22
_MOST_CHOICES: Final = 1 << 20
_MOST_MOVES: Final = 36


class Plan(NamedTuple):
    """States with their choices, and choices with an edge for each thing that may be heard."""

    starts: Ints
    data: Ints
    """State ``i`` is ``data[starts[i] : starts[i + 1]]``."""
    first_choice: Ints
    choices: Ints
    """A choice's STATE, MOVE and FIRST_EDGE, and its FIRST_SLOT in arrays by choice and world."""
    chances: Floats
    heard: Ints
    """By edge, rising within each choice."""
    edges: Ints
    """An edge's NEXT state, and the NEW_SEATS that lead to it."""
    roots: Ints
    """The same for each start."""


class Grain(NamedTuple):
    """How much of self-play's mixing a plan keeps."""

    visits: float
    """A state met in a smaller share of the games makes only its likeliest move."""
    chance: float
    """A move less likely than this share of the likeliest is dropped."""
    options: int
    """So many seats at most are kept for one choice."""


def sparse_plan(claims: Claims, selfplay: SelfPlay, grain: Grain) -> Plan | None:
    """The plan that self-play suggests, or None if it is too large."""
    states = sized_for(_MOST_STATES, 32 * _MOST_STATES)
    roots = np.array([(intern(states, start.state), start.new_seats) for start in claims.starts])
    plan = Plan(
        states.starts,
        states.data,
        np.zeros(_MOST_STATES + 1, np.int64),
        np.zeros((_MOST_CHOICES, 4), np.int64),
        np.zeros(_MOST_CHOICES),
        np.zeros(_MOST_EDGES, np.int64),
        np.zeros((_MOST_EDGES, 2), np.int64),
        roots,
    )
    grain = grain._replace(visits=float(grain.visits * selfplay.games))
    if not _unfold(selfplay.rules, selfplay.village, selfplay.ledger.cells, grain, states, plan):
        return None
    size = states.size[0]
    choices = plan.first_choice[size]
    edges = plan.choices[choices, FIRST_EDGE]
    lengths = (size + 1, states.starts[size], size + 1, choices + 1, choices, edges, edges, None)
    return Plan._make(array[:length].copy() for array, length in zip(plan, lengths, strict=True))


@lean
def _unfold(
    rules: Rules, village: Village, cells: Floats, grain: Grain, states: Records, plan: Plan
) -> bool:
    """Give each state its choices, and add the states that they lead to. False if out of room."""
    number, after = 0, village.scratch
    while number < states.size[0]:
        state = plan.data[plan.starts[number] : plan.starts[number + 1]]
        first, learnt = plan.first_choice[number], find(village.states, state)
        if first + _MOST_MOVES >= len(plan.choices):
            return False
        moves = _mix(
            rules, village, cells, grain, state, plan.choices[first:], plan.chances[first:]
        )
        for choice in range(first, first + moves):
            move, edge = plan.choices[choice, MOVE], plan.choices[choice, FIRST_EDGE]
            outcomes = _outcomes(rules, state, move, plan.heard[edge:])
            if outcomes < 0:
                return False
            for at in range(edge, edge + outcomes):
                length, new_seats = successor(rules, state, move, plan.heard[at], after)
                if not has_room(states, length):
                    return False
                if state[ORIGIN]:
                    after[ORIGIN] = origin(learnt, state, move, plan.heard[at], new_seats)
                    own = find(village.states, after[:length])
                    if own == UNKNOWN or not village.notes[own, BLOCK]:
                        after[ORIGIN] = 0
                plan.edges[at, NEXT] = intern(states, after[:length])
                plan.edges[at, NEW_SEATS] = new_seats
            plan.choices[choice, STATE], plan.choices[choice + 1, FIRST_EDGE] = (
                number,
                edge + outcomes,
            )
            slot = plan.choices[choice, FIRST_SLOT]
            plan.choices[choice + 1, FIRST_SLOT] = slot + len(state) - HEADER
        number += 1
        plan.first_choice[number] = first + moves
    return True


@inner
def _mix(
    rules: Rules,
    village: Village,
    cells: Floats,
    grain: Grain,
    state: Ints,
    choices: Ints,
    chances: Floats,
) -> int:
    """Write a state's moves and their chances, and count them."""
    learnt, seats = find(village.states, state), state[1]
    block = 0 if learnt == UNKNOWN else village.notes[learnt, BLOCK]
    common = block != 0 and village.notes[learnt, VISITS] >= grain.visits
    weights, choosers, moves = village.values, deciders(state), 1
    choices[0, MOVE], chances[0] = IN_ORDER, 1.0
    while choosers:
        decider = lowest(choosers)
        if block:
            best = 0
            for seat in range(seats):
                weights[seat] = cells[block + seats + seat]
                best = seat if weights[seat] > weights[best] else best
            block += block_size(seats, len(state) - HEADER)
        else:
            allowed = options(rules, state, decider)
            best = best_hunch(village.guess, state, decider, allowed, weights)
            weights[best] = 1.0
        kept = 1 << best
        for seat in range(seats if common else 0):
            kept |= (weights[seat] > grain.chance * weights[best]) << seat
        while count(kept) > 1 and count(kept) > min(grain.options, _MOST_MOVES // moves):
            kept ^= 1 << _least(weights, kept & ~(1 << best))
        _round(weights, kept, best)
        for at in range(moves * count(kept) - 1, -1, -1):
            seat = nth_seat(kept, at // moves)
            move = seat if state[0] == DAY else with_entry(choices[at % moves, MOVE], decider, seat)
            choices[at, MOVE], chances[at] = move, chances[at % moves] * weights[seat]
        moves *= count(kept)
        choosers &= choosers - 1
    return moves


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


@inner
def _outcomes(rules: Rules, state: Ints, move: int, heard: Ints) -> int:
    """Write all that may be heard after a move if the game goes on; -1 if there is no room."""
    board, size = board_of(state), 0
    for world in state[HEADER:]:
        for seat in range(board.seats):
            dead = _deaths(rules, state[0], board, world, move, seat)
            if dead < 0 or winner(rules, board, world, dead) != NO_SIDE:
                continue
            for way in range(_ways(rules, state[0], board, world, dead)):
                if size == len(heard):
                    return -1
                heard[size] = _heard(rules, state[0], board, world, move, dead, way)
                size += 1
    return sort_distinct(heard[:size])


@inner
def _deaths(rules: Rules, phase: int, board: Board, world: int, move: int, seat: int) -> int:
    """The mask of the dead if this seat is executed or attacked, or -1 if it cannot be."""
    if phase == DAY:
        return 1 << seat if seat == move else -1
    allowed = prey(rules, board, world, move) >> seat & 1
    return dawn_deaths(board, world, move, seat) if allowed else -1


@inner
def _ways(rules: Rules, phase: int, board: Board, world: int, dead: int) -> int:
    return 1 if phase == DAY else lie_count(rules, board, false_reporters(board, world, dead))


@inner
def _heard(
    rules: Rules, phase: int, board: Board, world: int, move: int, dead: int, way: int
) -> int:
    if phase == DAY:
        return heard_of_deaths(rules, board, world, dead)
    false = any_lies(rules, board, false_reporters(board, world, dead), way)
    return honest_dawn(rules, board, world, move, dead) | false


@inlined
def state_of(plan: Plan, number: int) -> Ints:
    """A view of one state."""
    return plan.data[plan.starts[number] : plan.starts[number + 1]]


@inner
def follow(plan: Plan, choice: int, heard: int) -> tuple[int, int]:
    """The next state after a choice and what was heard, and the new seats."""
    first, last = plan.choices[choice, FIRST_EDGE], plan.choices[choice + 1, FIRST_EDGE]
    edge = first + position_in(plan.heard[first:last], heard)
    return plan.edges[edge, NEXT], plan.edges[edge, NEW_SEATS]


@inner
def state_ceiling(plan: Plan, ceilings: Floats, number: int, world: int) -> float:
    """The ceiling of a world in a state, before the plan draws its choice."""
    index, total = position_in(state_of(plan, number)[HEADER:], world), 0.0
    for choice in range(plan.first_choice[number], plan.first_choice[number + 1]):
        total += plan.chances[choice] * ceilings[plan.choices[choice, FIRST_SLOT] + index]
    return total


def ceilings_for(rules: Rules, plan: Plan, goal: int) -> Floats:
    """By choice and world, the chance that a side in `goal` wins if the liars see everything."""
    firsts = plan.starts[plan.choices[:-1, STATE]]
    last_first = np.argsort(2 * plan.data[firsts + 1] + plan.data[firsts], kind="stable")
    ceilings = np.zeros(plan.choices[-1, FIRST_SLOT])
    _fill_ceilings(rules, plan, goal, last_first, ceilings)
    return ceilings


@lean
def _fill_ceilings(rules: Rules, plan: Plan, goal: int, order: Ints, ceilings: Floats) -> None:
    for choice in order:
        state, move = state_of(plan, plan.choices[choice, STATE]), plan.choices[choice, MOVE]
        phase, board = state[0], board_of(state)
        for index, world in enumerate(state[HEADER:]):
            most = 0.0
            for seat in range(board.seats):
                dead = _deaths(rules, phase, board, world, move, seat)
                if dead < 0 or most >= 1:
                    continue
                side = winner(rules, board, world, dead)
                if side != NO_SIDE:
                    most = 1.0 if side & goal else most
                    continue
                after = without(world, dead)
                if phase == DAY:
                    after = after_execution(rules, board, world, move)
                for way in range(_ways(rules, phase, board, world, dead)):
                    heard = _heard(rules, phase, board, world, move, dead, way)
                    number, new_seats = follow(plan, choice, heard)
                    most = max(most, state_ceiling(plan, ceilings, number, moved(after, new_seats)))
            ceilings[plan.choices[choice, FIRST_SLOT] + index] = most
