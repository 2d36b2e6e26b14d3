"""Mirror ascent over a whole plan graph, against a stand-in for the adversary.

The stand-in needs no memory, so a sweep is linear in the graph. It knows the state and the roles,
and lies knowing the orders too, which is more than the real one knows. But it attacks almost
blind, as the real one does: its *aim* is only the players that its own side was sent to, the rest,
or the Fox. It picks softly, which keeps a plan that forgets from going round in circles.

A *pair* is a world in a state, numbered by its place in the plan's data. An *outcome* is an
execution or attack under one choice in one world; its *links* lead to a pair for each way to lie.
"""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.bits.worlds import FOX_AT, SEATS, count, entry, liars, moved, without
from werewolf_solver.mansion.graph.records import Ints, position_in
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.plan import (
    FIRST_SLOT,
    MOVE,
    STATE,
    Plan,
    deaths_by,
    follow,
    heard_after,
    state_of,
    ways_after,
)
from werewolf_solver.mansion.private.rules import (
    DAY,
    NO_SIDE,
    THE_VILLAGE,
    Board,
    Rules,
    after_execution,
    prey,
    winner,
)
from werewolf_solver.mansion.private.states import HEADER, board_of

AIMS: Final = 3
WON: Final = 0
"""The pair of a game that is won. Its place in the data is a header's, so no world has it."""
LEAST_CHANCE: Final = 1e-3

Singles = NDArray[np.float32]


class Graph(NamedTuple):
    """A plan's outcomes and links. Outcomes that lose the game are left out."""

    first_outcome: NDArray[np.int32]
    """By slot."""
    shares: Singles
    """By outcome and aim: the chance of this attack."""
    first_link: NDArray[np.int32]
    links: NDArray[np.int32]


class Sweep(NamedTuple):
    """Both sides' chances, and the figures of the last sweep."""

    chances: Floats
    """By choice."""
    aims: Singles
    """By pair and aim."""
    lies: Singles
    """By link."""
    reach: Floats
    values: Floats
    """This and `reach` are by pair."""
    worths: Floats
    """By slot."""
    scratch: Floats


@lean
def link(rules: Rules, plan: Plan, graph: Graph, halt: Ints) -> bool:
    """Fill the graph. False if it has no room, or if the run is halted."""
    outcome = links = 0
    for choice in range(len(plan.chances)):
        state, move = state_of(plan, plan.choices[choice, STATE]), plan.choices[choice, MOVE]
        phase, board = state[0], board_of(state)
        for index, world in enumerate(state[HEADER:]):
            slot, aims = (
                plan.choices[choice, FIRST_SLOT] + index,
                _aims(rules, phase, board, world, move),
            )
            for seat in range(board.seats):
                dead = deaths_by(rules, phase, board, world, move, seat)
                side = -1 if dead < 0 else winner(rules, board, world, dead)
                if side != NO_SIDE and side != THE_VILLAGE:
                    continue
                ways = ways_after(rules, phase, board, world, dead)
                if halt[0] or links + ways > len(graph.links) or outcome == len(graph.shares):
                    return False
                after = without(world, dead)
                if phase == DAY:
                    after = after_execution(rules, board, world, move)
                for way in range(ways):
                    graph.links[links + way] = WON
                    if side == NO_SIDE:
                        heard = heard_after(rules, phase, board, world, move, dead, way)
                        child, new_seats = follow(plan, choice, heard)
                        at = position_in(state_of(plan, child)[HEADER:], moved(after, new_seats))
                        graph.links[links + way] = plan.starts[child] + HEADER + at
                for aim in range(AIMS):
                    graph.shares[outcome, aim] = (aims[aim] >> seat & 1) / count(aims[aim])
                outcome, links = outcome + 1, links + ways
                graph.first_link[outcome] = links
            graph.first_outcome[slot + 1] = outcome
    return True


@inner
def _aims(rules: Rules, phase: int, board: Board, world: int, move: int) -> tuple[int, int, int]:
    """The mask of the victims under each aim. An aim that fits nobody takes any stranger."""
    if phase == DAY:
        return 1 << move, 1 << move, 1 << move
    victims, sent_to = prey(rules, board, world, move), 0
    for seat in range(board.seats):
        sent_to |= (liars(world) >> seat & 1) << entry(move, seat)
    strangers = victims & ~liars(world) or victims
    fox = victims & world >> FOX_AT & SEATS
    return strangers & ~sent_to or strangers, strangers & sent_to or strangers, fox or strangers


@lean
def gather(
    plan: Plan, graph: Graph, sweep: Sweep, order: Ints, lying: float, aiming: float
) -> None:
    """Value every pair from the end of the game back, as the stand-in softly picks the worst.

    `lying` and `aiming` say how sharply it picks.
    """
    chances, aims, lies, _, values, worths, by_aim = sweep
    for number in order:
        first = plan.starts[number] + HEADER
        own = range(plan.first_choice[number], plan.first_choice[number + 1])
        for pair in range(first, plan.starts[number + 1]):
            for aim in range(AIMS):
                aims[pair, aim] = 0.0
            for choice in own:
                slot, row = plan.choices[choice, FIRST_SLOT] + pair - first, choice - own.start
                for aim in range(AIMS):
                    by_aim[row, aim] = 0.0
                for outcome in range(graph.first_outcome[slot], graph.first_outcome[slot + 1]):
                    low, high = graph.first_link[outcome], graph.first_link[outcome + 1]
                    for at in range(low, high):
                        lies[at] = values[graph.links[at]]
                    value = _soft_least(lies[low:high], lying)
                    for aim in range(AIMS):
                        by_aim[row, aim] += value * graph.shares[outcome, aim]
                for aim in range(AIMS):
                    aims[pair, aim] += chances[choice] * by_aim[row, aim]
            values[pair] = _soft_least(aims[pair], aiming)
            for choice in own:
                slot, worth = plan.choices[choice, FIRST_SLOT] + pair - first, 0.0
                for aim in range(AIMS):
                    worth += aims[pair, aim] * by_aim[choice - own.start, aim]
                worths[slot] = worth


@inner
def _soft_least(options: Singles, sharpness: float) -> float:
    """Replace values by the chances of picking them, the least likeliest. Gives their mean."""
    least, total, mean = options[0], 0.0, 0.0
    for value in options:
        least = min(least, value)
    for at in range(len(options)):
        weight = falling(sharpness * (options[at] - least))
        total, mean, options[at] = total + weight, mean + weight * options[at], weight
    for at in range(len(options)):
        options[at] /= total
    return mean / total


@inner
def falling(excess: float) -> float:
    """Like exp(-excess), but quicker, and with a tail that leaves no state without a belief."""
    base = 1 / (1 + excess / 4)
    return base * base * base * base


@lean
def spread(plan: Plan, graph: Graph, sweep: Sweep, order: Ints, pace: float) -> None:
    """Carry the reach of the first states on, and shift each state toward its better choices."""
    chances, aims, lies, reach, _, worths, gains = sweep
    for number in order[::-1]:
        first, last = plan.starts[number] + HEADER, plan.starts[number + 1]
        own = range(plan.first_choice[number], plan.first_choice[number + 1])
        mass, best, total = 1e-300, 0.0, 0.0
        for pair in range(first, last):
            mass += reach[pair]
        for choice in own:
            gain = 0.0
            for pair in range(first, last):
                slot = plan.choices[choice, FIRST_SLOT] + pair - first
                gain += reach[pair] * worths[slot] / mass
                for outcome in range(graph.first_outcome[slot], graph.first_outcome[slot + 1]):
                    share = 0.0
                    for aim in range(AIMS):
                        share += graph.shares[outcome, aim] * aims[pair, aim]
                    share *= reach[pair] * chances[choice]
                    for at in range(graph.first_link[outcome], graph.first_link[outcome + 1]):
                        reach[graph.links[at]] += share * lies[at]
            gains[choice - own.start, 0], best = gain, max(best, gain)
        for choice in own:
            shifted = chances[choice] * falling(pace * (best - gains[choice - own.start, 0]))
            chances[choice] = max(shifted, LEAST_CHANCE)
            total += chances[choice]
        for choice in own:
            chances[choice] /= total


@lean
def write_results(graph: Graph, sweep: Sweep, results: Singles) -> None:
    """Write the value of each outcome, as the last sweep left it."""
    for outcome in range(len(results)):
        for at in range(graph.first_link[outcome], graph.first_link[outcome + 1]):
            results[outcome] += sweep.lies[at] * sweep.values[graph.links[at]]


@lean
def drop_dominated(plan: Plan, worths: Singles, chances: Floats, slack: float) -> None:
    """Give a choice's chance to an earlier one that is as good in every world.

    Mixed orders hide something even so, and they are merged only where they are sure to win.
    """
    for choice in range(len(chances)):
        number, slot = plan.choices[choice, STATE], plan.choices[choice, FIRST_SLOT]
        state = state_of(plan, number)
        for other in range(plan.first_choice[number], choice):
            better = chances[other] > 0
            for index in range(len(state) - HEADER):
                rival, own = worths[plan.choices[other, FIRST_SLOT] + index], worths[slot + index]
                better = better and rival >= (own if state[0] == DAY or not own else 1.0) - slack
            if better:
                chances[other], chances[choice] = chances[other] + chances[choice], 0.0
