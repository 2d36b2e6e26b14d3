"""Choose a plan's chances by exact sweeps, which reach the states that self-play seldom meets."""

from typing import Final

import numpy as np

from werewolf_solver.mansion.bits.records import Ints
from werewolf_solver.mansion.bits.worlds import moved
from werewolf_solver.mansion.private.deals import Deals
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.plan import (
    FIRST_EDGE,
    FIRST_SLOT,
    MOVE,
    NEXT,
    STATE,
    Plan,
    last_states_first,
)
from werewolf_solver.mansion.private.rules import MAX_PLAYERS, Rules
from werewolf_solver.mansion.private.states import HEADER
from werewolf_solver.mansion.private.sweeps import (
    AIMS,
    WON,
    Graph,
    Sweep,
    drop_dominated,
    gather,
    link,
    spread,
)

_SWEEPS: Final = 70
_CLAIMING, _AIMING, _LYING = 15.0, 30.0, (8.0, 30.0)
"""How sharply the stand-in picks. Its lies sharpen as the plan's pace falls."""
_PACE: Final = (8.0, 1.5)
_MOST_LINKS: Final = 1 << 25
_RARE_CHOICE: Final = 0.07
"""A choice less likely than this share of the likeliest is dropped."""
_AS_GOOD: Final = 1e-3


def polished(rules: Rules, plan: Plan, deals: Deals, halt: Ints) -> Plan | None:
    """The part of a broad plan that is worth playing; None if it is too large, or halted."""
    slots = plan.choices[-1, FIRST_SLOT]
    most = min(MAX_PLAYERS * slots, _MOST_LINKS // 2)
    graph = Graph(
        np.zeros(slots + 1, np.int32),
        np.zeros((most, AIMS), np.float32),
        np.zeros(most + 1, np.int32),
        np.zeros(_MOST_LINKS, np.int32),
    )
    if not link(rules, plan, graph, halt):
        return None
    widths = np.diff(plan.first_choice)
    sweep = Sweep(
        np.repeat(1 / widths, widths),
        np.zeros((len(plan.data), AIMS), np.float32),
        np.zeros(graph.first_link[graph.first_outcome[-1]], np.float32),
        np.zeros(len(plan.data)),
        np.zeros(len(plan.data)),
        np.zeros(slots),
        np.zeros((widths.max(), AIMS)),
    )
    sweep.values[WON] = 1.0
    order, pairs, sizes = last_states_first(plan), _first_pairs(plan, deals), np.diff(deals.first)
    average = np.zeros(len(plan.chances))
    for number in range(1, _SWEEPS + 1):
        if halt[0]:
            return None
        gather(plan, graph, sweep, order, np.interp(number, (1, _SWEEPS), _LYING), _AIMING)
        stances = np.add.reduceat(sweep.values[pairs] * deals.chances, deals.first[:-1])
        weights = np.repeat(np.exp(-_CLAIMING * stances), sizes) * deals.chances
        sweep.reach[:] = np.bincount(pairs, weights, len(plan.data))
        spread(plan, graph, sweep, order, np.interp(number, (1, _SWEEPS), _PACE))
        average += number**4 * sweep.chances
    drop_dominated(plan, sweep.worths, average, _AS_GOOD)
    return _played_part(plan._replace(chances=_thinned(plan, average)))


def _first_pairs(plan: Plan, deals: Deals) -> Ints:
    pairs = []
    for start, world, _ in deals.rows.tolist():
        number, new_seats = plan.roots[start].tolist()
        first = plan.starts[number] + HEADER
        worlds = plan.data[first : plan.starts[number + 1]]
        pairs.append(first + np.searchsorted(worlds, moved(world, new_seats)))
    return np.array(pairs)


def _thinned(plan: Plan, weights: Floats) -> Floats:
    """Chances in whole per cent, without the rare choices."""
    firsts, states = plan.first_choice[:-1], plan.choices[:-1, STATE]
    most = np.maximum.reduceat(weights, firsts)[states]
    kept = np.where(weights >= _RARE_CHOICE * most, weights, 0)
    percent = np.floor(100 * kept / np.add.reduceat(kept, firsts)[states])
    likeliest = np.flatnonzero(weights == most)
    likeliest = likeliest[np.unique(states[likeliest], return_index=True)[1]]
    percent[likeliest] += 100 - np.add.reduceat(percent, firsts)
    return np.asarray(percent / 100)


def _played_part(plan: Plan) -> Plan:
    """The plan without the choices that it never makes, and the states that it never reaches."""
    state_of_choice, sizes = plan.choices[:-1, STATE], np.diff(plan.choices, axis=0)
    choice_of_edge = np.repeat(np.arange(len(sizes)), sizes[:, FIRST_EDGE])
    states = np.zeros(len(plan.starts) - 1, bool)
    reached = plan.roots[:, NEXT]
    while not states[reached].all():
        states[reached] = True
        choices = states[state_of_choice] & (plan.chances > 0)
        edges = choices[choice_of_edge]
        reached = plan.edges[edges, NEXT]
    number = np.cumsum(states) - 1

    def renumbered(ways: Ints) -> Ints:
        return np.column_stack([number[ways[:, NEXT]], ways[:, 1]])

    def offsets(lengths: Ints) -> Ints:
        return np.concatenate([[0], np.cumsum(lengths)])

    table = np.zeros((choices.sum() + 1, 4), np.int64)
    table[:-1, STATE] = number[state_of_choice[choices]]
    table[:-1, MOVE] = plan.choices[:-1, MOVE][choices]
    for column in (FIRST_EDGE, FIRST_SLOT):
        table[:, column] = offsets(sizes[choices, column])
    return Plan(
        offsets(np.diff(plan.starts)[states]),
        plan.data[np.repeat(states, np.diff(plan.starts))],
        offsets(np.bincount(table[:-1, STATE])),
        table,
        plan.chances[choices],
        plan.heard[edges],
        renumbered(plan.edges[edges]),
        renumbered(plan.roots),
    )
