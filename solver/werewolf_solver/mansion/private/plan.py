"""A sparse plan, drawn from self-play. It has a move for everything that can happen."""

from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inlined, inner, lean
from werewolf_solver.mansion.bits.worlds import (
    moved,
    without,
)
from werewolf_solver.mansion.graph.records import (
    Ints,
    Records,
    find,
    has_room,
    intern,
    position_in,
    sized_for,
    sort_distinct,
)
from werewolf_solver.mansion.private.deals import Claims
from werewolf_solver.mansion.private.marks import any_lies
from werewolf_solver.mansion.private.moves import MOST_MOVES, Grain, moves_of
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.playout import BLOCK, UNKNOWN, Village
from werewolf_solver.mansion.private.rules import (
    DAY,
    NO_SIDE,
    Board,
    Rules,
    after_execution,
    dawn_deaths,
    false_reporters,
    heard_of_deaths,
    honest_dawn,
    lie_count,
    prey,
    winner,
)
from werewolf_solver.mansion.private.selfplay import SelfPlay
from werewolf_solver.mansion.private.states import (
    HEADER,
    ORIGIN,
    board_of,
    origin,
    successor,
)

STATE, MOVE, FIRST_EDGE, FIRST_SLOT = range(4)
NEXT, NEW_SEATS = range(2)
_MOST_STATES: Final = 1 << 19
_MOST_EDGES: Final = 1 << 23
_MOST_CHOICES: Final = 1 << 20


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


def sparse_plan(claims: Claims, selfplay: SelfPlay, grain: Grain, halt: Ints) -> Plan | None:
    """The plan that self-play suggests, or None if it is too large or the run is halted."""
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
    grain = grain._replace(visits=grain.visits * selfplay.games)
    if not _unfold(
        selfplay.rules, selfplay.village, selfplay.ledger.cells, grain, states, plan, halt
    ):
        return None
    size = states.size[0]
    choices = plan.first_choice[size]
    edges = plan.choices[choices, FIRST_EDGE]
    lengths = (size + 1, states.starts[size], size + 1, choices + 1, choices, edges, edges, None)
    return Plan._make(array[:length].copy() for array, length in zip(plan, lengths, strict=True))


@lean
def _unfold(
    rules: Rules,
    village: Village,
    cells: Floats,
    grain: Grain,
    states: Records,
    plan: Plan,
    halt: Ints,
) -> bool:
    """Give each state its choices, and add the states that they lead to. False if out of room."""
    number, after = 0, village.scratch
    while number < states.size[0]:
        state = plan.data[plan.starts[number] : plan.starts[number + 1]]
        first, learnt = plan.first_choice[number], find(village.states, state)
        if halt[0] or first + MOST_MOVES >= len(plan.choices):
            return False
        moves = moves_of(
            rules, village, cells, grain, state, plan.choices[first:, MOVE], plan.chances[first:]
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
def _outcomes(rules: Rules, state: Ints, move: int, heard: Ints) -> int:
    """Write all that may be heard after a move if the game goes on; -1 if there is no room."""
    board, size = board_of(state), 0
    for world in state[HEADER:]:
        for seat in range(board.seats):
            dead = deaths_by(rules, state[0], board, world, move, seat)
            if dead < 0 or winner(rules, board, world, dead) != NO_SIDE:
                continue
            for way in range(ways_after(rules, state[0], board, world, dead)):
                if size == len(heard):
                    return -1
                heard[size] = heard_after(rules, state[0], board, world, move, dead, way)
                size += 1
    return sort_distinct(heard[:size])


@inner
def deaths_by(rules: Rules, phase: int, board: Board, world: int, move: int, seat: int) -> int:
    """The mask of the dead if this seat is executed or attacked, or -1 if it cannot be."""
    if phase == DAY:
        return 1 << seat if seat == move else -1
    allowed = prey(rules, board, world, move) >> seat & 1
    return dawn_deaths(board, world, move, seat) if allowed else -1


@inner
def ways_after(rules: Rules, phase: int, board: Board, world: int, dead: int) -> int:
    """In how many ways the liars can report after these deaths."""
    return 1 if phase == DAY else lie_count(rules, board, false_reporters(board, world, dead))


@inner
def heard_after(
    rules: Rules, phase: int, board: Board, world: int, move: int, dead: int, way: int
) -> int:
    """What the plan hears after these deaths and one way to report."""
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


def _stages(plan: Plan) -> Ints:
    """By state, a number that falls with every move."""
    firsts = plan.starts[:-1]
    return 2 * plan.data[firsts + 1] + plan.data[firsts]


def last_states_first(plan: Plan) -> Ints:
    """The states, each after all that it leads to."""
    return np.argsort(_stages(plan), kind="stable")


def ceilings_for(rules: Rules, plan: Plan, goal: int) -> Floats:
    """By choice and world, the chance that a side in `goal` wins if the liars see everything."""
    last_first = np.argsort(_stages(plan)[plan.choices[:-1, STATE]], kind="stable")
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
                dead = deaths_by(rules, phase, board, world, move, seat)
                if dead < 0 or most >= 1:
                    continue
                side = winner(rules, board, world, dead)
                if side != NO_SIDE:
                    most = 1.0 if side & goal else most
                    continue
                after = without(world, dead)
                if phase == DAY:
                    after = after_execution(rules, board, world, move)
                for way in range(ways_after(rules, phase, board, world, dead)):
                    heard = heard_after(rules, phase, board, world, move, dead, way)
                    number, new_seats = follow(plan, choice, heard)
                    most = max(most, state_ceiling(plan, ceilings, number, moved(after, new_seats)))
            ceilings[plan.choices[choice, FIRST_SLOT] + index] = most
