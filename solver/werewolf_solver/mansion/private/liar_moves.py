"""How the liars' belief moves while the Village follows a plan.

A case's place is a state of the plan by day, and the choice that it drew at night. Each case
keeps the seats of its own state; marks tie the cases together. Between the dawn and the reports,
the mask of the dead stands above the marks.
"""

from typing import Final, NamedTuple

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.bits.worlds import count, lowest, moved, reseated, without
from werewolf_solver.mansion.graph.records import position_in
from werewolf_solver.mansion.private.beliefs import (
    CASE,
    MARKS,
    PLACE_AT,
    WEIGHT,
    WORLD_BITS,
    Stack,
    push,
)
from werewolf_solver.mansion.private.marks import (
    lies,
    marked,
    marks_among,
    members,
    see_deaths,
    see_orders,
    singled_out,
)
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.plan import (
    FIRST_SLOT,
    MOVE,
    STATE,
    Plan,
    follow,
    state_ceiling,
    state_of,
)
from werewolf_solver.mansion.private.rules import (
    MAX_PLAYERS,
    NO_SIDE,
    THE_WEREWOLVES,
    Rules,
    after_execution,
    dawn_deaths,
    default_prey,
    false_reporters,
    heard_of_deaths,
    honest_dawn,
    lie_count,
    locked_in,
    prey,
    winner,
)
from werewolf_solver.mansion.private.states import HEADER, board_of

WATCH, STRIKE, SPEAK = range(2, 5)
"""The liars' stages: the day and the orders, the attack, and the reports."""
_DEAD_AT: Final = 4 * MAX_PLAYERS


class Liars(NamedTuple):
    """The side that responds to a plan. Other liars play by default."""

    side: int
    goal: int
    """The sides whose win it counts."""
    plan: Plan
    ceilings: Floats


@inner
def liar_options(rules: Rules, liars: Liars, stage: int, case: int, marks: int) -> tuple[int, int]:
    """How many moves to try, and for an attack the mask of the marks that it may fall on."""
    if stage == WATCH or (stage == STRIKE and not liars.side & THE_WEREWOLVES):
        return 1, -1
    plan, choice, world = liars.plan, case >> PLACE_AT, case & WORLD_BITS
    board = board_of(state_of(plan, plan.choices[choice, STATE]))
    if stage == SPEAK:
        return lie_count(rules, board, false_reporters(board, world, marks >> _DEAD_AT)), -1
    victims = prey(rules, board, world, plan.choices[choice, MOVE])
    return MAX_PLAYERS + 1, marks_among(marks, victims)


@inner
def liar_hope(liars: Liars, stack: Stack, stage: int, low: int, high: int) -> float:
    """An upper bound on a belief's value."""
    hope = 0.0
    for at in range(low, high):
        place, world = stack.rows[at, CASE] >> PLACE_AT, stack.rows[at, CASE] & WORLD_BITS
        if stage == WATCH:
            ceiling = state_ceiling(liars.plan, liars.ceilings, place, world)
        else:
            ceiling = _choice_ceiling(liars.plan, liars.ceilings, place, world)
        hope += stack.weights[at, WEIGHT] * ceiling
    return hope


@inner
def _choice_ceiling(plan: Plan, ceilings: Floats, choice: int, world: int) -> float:
    index = position_in(state_of(plan, plan.choices[choice, STATE])[HEADER:], world)
    return float(ceilings[plan.choices[choice, FIRST_SLOT] + index])


@inner
def watch(rules: Rules, liars: Liars, stack: Stack, low: int, high: int) -> tuple[float, int]:
    """Push what the execution and the orders lead to. Gives what is won at once, and the top."""
    plan, won, top = liars.plan, 0.0, high
    for at in range(low, high):
        number, world = stack.rows[at, CASE] >> PLACE_AT, stack.rows[at, CASE] & WORLD_BITS
        board = board_of(state_of(plan, number))
        for choice in range(plan.first_choice[number], plan.first_choice[number + 1]):
            seat, weight = (
                plan.choices[choice, MOVE],
                stack.weights[at, WEIGHT] * plan.chances[choice],
            )
            side = winner(rules, board, world, 1 << seat)
            if side != NO_SIDE:
                won += weight if side & liars.goal else 0.0
                continue
            heard = heard_of_deaths(rules, board, world, 1 << seat)
            execution, marks = see_deaths(stack.rows[at, MARKS], heard)
            night, new_seats = follow(plan, choice, heard)
            after = moved(after_execution(rules, board, world, seat), new_seats)
            marks = reseated(marks, (1 << board.seats) - 1 & ~(1 << seat), new_seats)
            dusk = board_of(state_of(plan, night))
            recipients = (dusk.seers | dusk.knights) & members(liars.side, after)
            for drawn in range(plan.first_choice[night], plan.first_choice[night + 1]):
                if _choice_ceiling(plan, liars.ceilings, drawn, after) > 0:
                    orders = plan.choices[drawn, MOVE]
                    lock = (
                        locked_in(rules, dusk, after, orders) if liars.side & THE_WEREWOLVES else 0
                    )
                    event, seen = see_orders(marks, recipients, orders, lock)
                    tag, case = execution << 32 | event, drawn << PLACE_AT | after
                    top = push(stack, top, tag, case, seen, weight * plan.chances[drawn])
    return won, top


@inner
def strike(
    rules: Rules, liars: Liars, stack: Stack, low: int, high: int, mark: int
) -> tuple[float, int]:
    """Push the dawns after an attack on a mark, or after the default attack of another side."""
    plan, won, top = liars.plan, 0.0, high
    attacks = liars.side & THE_WEREWOLVES
    for at in range(low, high):
        case, marks = stack.rows[at, CASE], stack.rows[at, MARKS]
        choice, world = case >> PLACE_AT, case & WORLD_BITS
        board, orders = (
            board_of(state_of(plan, plan.choices[choice, STATE])),
            plan.choices[choice, MOVE],
        )
        if attacks:
            victims = marked(marks, mark, prey(rules, board, world, orders))
        else:
            victims = default_prey(rules, board, world, orders)
        weight = stack.weights[at, WEIGHT] / count(victims)
        while victims:
            seat = lowest(victims)
            victims &= victims - 1
            dead = dawn_deaths(board, world, orders, seat)
            side = winner(rules, board, world, dead)
            if side != NO_SIDE:
                won += weight if side & liars.goal else 0.0
                continue
            heard = heard_of_deaths(rules, board, world, dead)
            event, seen = see_deaths(singled_out(marks, seat) if attacks else marks, heard)
            top = push(stack, top, event, case, seen | dead << _DEAD_AT, weight)
    return won, top


@inner
def speak(rules: Rules, liars: Liars, stack: Stack, low: int, high: int, way: int) -> int:
    """Push the states that the plan reaches after one way to report. Gives the top."""
    plan, top = liars.plan, high
    for at in range(low, high):
        choice, world = stack.rows[at, CASE] >> PLACE_AT, stack.rows[at, CASE] & WORLD_BITS
        marks, dead = stack.rows[at, MARKS], stack.rows[at, MARKS] >> _DEAD_AT
        board = board_of(state_of(plan, plan.choices[choice, STATE]))
        heard = honest_dawn(rules, board, world, plan.choices[choice, MOVE], dead)
        heard |= lies(rules, board, marks, false_reporters(board, world, dead), way)
        number, new_seats = follow(plan, choice, heard)
        after = moved(without(world, dead), new_seats)
        if state_ceiling(plan, liars.ceilings, number, after) > 0:
            marks = reseated(marks, (1 << board.seats) - 1 & ~dead, new_seats)
            top = push(stack, top, 0, number << PLACE_AT | after, marks, stack.weights[at, WEIGHT])
    return top
