"""Choose a broad plan's chances: by sweeps, which reach every state, and then by sparring."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from werewolf_solver.mansion.bits.worlds import moved
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.deals import Deals
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.partner import new_partner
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
from werewolf_solver.mansion.private.sparring import Bout, spar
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
    write_results,
)

_SWEEPS: Final = 20
_CLAIMING: Final = 15.0
_AIMING: Final = 30.0
_LYING: Final = (8.0, 20.0)
"""How sharply the stand-in picks its stance, its aim, and its lies (at first and at last)."""
_PACE: Final = (12.0, 4.0)
_MOST_LINKS: Final = 1 << 25
_ROUND: Final = 50_000
"""So many games are played between looks at the clock."""
_PROPOSALS: Final = 4
_AS_GOOD: Final = 1e-3
_RARE: Final = 0.04
"""A choice less likely than this share of the likeliest is dropped."""


class Polish:
    """The work on one broad plan. It only proposes strategies: no bound rests on it."""

    def __init__(self, rules: Rules, broad: Plan, deals: Deals, halt: Ints) -> None:
        self._rules, self._plan, self._deals, self._halt = rules, broad, deals, halt
        slots = broad.choices[-1, FIRST_SLOT]
        most = min(MAX_PLAYERS * slots, _MOST_LINKS // 2)
        self._graph = Graph(
            np.zeros(slots + 1, np.int32),
            np.zeros((most, AIMS), np.float32),
            np.zeros(most + 1, np.int32),
            np.zeros(_MOST_LINKS, np.int32),
        )
        self.fits = link(rules, broad, self._graph, halt)
        """False if the plan is too large, or the run is halted."""
        self.games = 0

    def plans(self, games: int, seed: int) -> Iterator[Plan]:
        """The part that is worth playing, at even spaces through so many games."""
        rules, plan, deals, graph = self._rules, self._plan, self._deals, self._graph
        bout, average = self._swept(), np.zeros(len(plan.chances))
        widest = max(np.diff(graph.first_link).max(), len(deals.first), MAX_PLAYERS + 1)
        partner, rounds = new_partner(games, widest, seed), -(-games // _ROUND)
        proposals = {rounds * part // _PROPOSALS for part in range(1, _PROPOSALS + 1)}
        for done in range(1, rounds + 1):
            if self._halt[0]:
                return
            spar(rules, deals, plan, graph, bout, partner, _ROUND)
            self.games += _ROUND
            average += done**2 * bout.chances
            if done in proposals:
                weights = average.copy()
                drop_dominated(plan, bout.worths, weights, _AS_GOOD)
                yield _played_part(plan._replace(chances=_thinned(plan, weights, _RARE)))

    def _swept(self) -> Bout:
        plan, deals, graph = self._plan, self._deals, self._graph
        widths, outcomes = np.diff(plan.first_choice), graph.first_outcome[-1]
        sweep = Sweep(
            np.repeat(1 / widths, widths),
            np.zeros((len(plan.data), AIMS), np.float32),
            np.zeros(graph.first_link[outcomes], np.float32),
            np.zeros(len(plan.data)),
            np.zeros(len(plan.data)),
            np.zeros(plan.choices[-1, FIRST_SLOT]),
            np.zeros((widths.max(), AIMS)),
        )
        sweep.values[WON] = 1.0
        order, pairs = last_states_first(plan), _first_pairs(plan, deals)
        schedule = np.linspace(*_LYING, _SWEEPS), np.linspace(*_PACE, _SWEEPS)
        for lying, pace in zip(*schedule, strict=True):
            if self._halt[0]:
                break
            gather(plan, graph, sweep, order, lying, _AIMING)
            stances = np.add.reduceat(sweep.values[pairs] * deals.chances, deals.first[:-1])
            weights = np.repeat(np.exp(-_CLAIMING * stances), np.diff(deals.first)) * deals.chances
            sweep.reach[:] = np.bincount(pairs, weights, len(plan.data))
            spread(plan, graph, sweep, order, pace)
        results = np.zeros(outcomes, np.float32)
        write_results(graph, sweep, results)
        return Bout(
            sweep.chances,
            np.zeros(len(widths), np.int64),
            sweep.values.astype(np.float32),
            sweep.worths.astype(np.float32),
            results,
            pairs,
            np.zeros((2 * MAX_PLAYERS, 3), np.int64),
        )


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
