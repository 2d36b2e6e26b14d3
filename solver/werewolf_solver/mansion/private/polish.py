"""Choose a plan's chances by exact sweeps, which reach the states that self-play seldom meets."""

from collections.abc import Iterator
from typing import Final, NamedTuple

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

_CLAIMING: Final = 15.0
"""How sharply the stand-in picks its stance."""
_MOST_LINKS: Final = 1 << 25
_AS_GOOD: Final = 1e-3


class _Pass(NamedTuple):
    """A run of sweeps. The stand-in sharpens, and the plan's pace falls, from first to last."""

    sweeps: int
    lying: tuple[float, float]
    aiming: float
    pace: tuple[float, float]
    rare: float
    """Afterwards, a choice less likely than this share of the likeliest is dropped."""


_PASSES: Final = (
    _Pass(45, (8, 25), 30.0, (8, 2.5), 0.03),
    _Pass(150, (25, 50), 40.0, (2, 0.7), 0.05),
)


def polished(rules: Rules, broad: Plan, deals: Deals, halt: Ints) -> Iterator[Plan]:
    """Ever smaller and more settled parts of a broad plan; none if it is too large."""
    widths = np.diff(broad.first_choice)
    plan: Plan | None = broad._replace(chances=np.repeat(1 / widths, widths))
    for run in _PASSES:
        if plan := plan and _swept(rules, plan, deals, run, halt):
            yield plan


def _swept(rules: Rules, plan: Plan, deals: Deals, run: _Pass, halt: Ints) -> Plan | None:
    """The part of a plan that is worth playing; None if it is too large, or the run is halted."""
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
    sweep = Sweep(
        plan.chances.copy(),
        np.zeros((len(plan.data), AIMS), np.float32),
        np.zeros(graph.first_link[graph.first_outcome[-1]], np.float32),
        np.zeros(len(plan.data)),
        np.zeros(len(plan.data)),
        np.zeros(slots),
        np.zeros((np.diff(plan.first_choice).max(), AIMS)),
    )
    sweep.values[WON] = 1.0
    order, pairs, sizes = last_states_first(plan), _first_pairs(plan, deals), np.diff(deals.first)
    average = np.zeros(len(plan.chances))
    for progress in np.linspace(0, 1, run.sweeps):
        if halt[0]:
            return None
        gather(plan, graph, sweep, order, np.interp(progress, (0, 1), run.lying), run.aiming)
        stances = np.add.reduceat(sweep.values[pairs] * deals.chances, deals.first[:-1])
        weights = np.repeat(np.exp(-_CLAIMING * stances), sizes) * deals.chances
        sweep.reach[:] = np.bincount(pairs, weights, len(plan.data))
        spread(plan, graph, sweep, order, np.interp(progress, (0, 1), run.pace))
        average += progress**4 * sweep.chances
    drop_dominated(plan, sweep.worths, average, _AS_GOOD)
    return _played_part(plan._replace(chances=_thinned(plan, average, run.rare)))


def _first_pairs(plan: Plan, deals: Deals) -> Ints:
    pairs = []
    for start, world, _ in deals.rows.tolist():
        number, new_seats = plan.roots[start].tolist()
        first = plan.starts[number] + HEADER
        worlds = plan.data[first : plan.starts[number + 1]]
        pairs.append(first + np.searchsorted(worlds, moved(world, new_seats)))
    return np.array(pairs)


def _thinned(plan: Plan, weights: Floats, rare: float) -> Floats:
    """Chances in whole per cent, without the rare choices."""
    firsts, states = plan.first_choice[:-1], plan.choices[:-1, STATE]
    most = np.maximum.reduceat(weights, firsts)[states]
    kept = np.where(weights >= rare * most, weights, 0)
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
