"""The actions that each state offers: those that have served, and new ones where most is at stake.

All the actions that matter make a graph too large to train on against a side that remembers, but
a good plan takes few of them. So they are found in rounds, as in the double oracle method.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Final

import numpy as np

from werewolf_solver.engine.form import Floats
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.nodes import Strategy, positions
from werewolf_solver.mansion.graph.patterns import NOTHING
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.seating import PatternArrays, normal
from werewolf_solver.mansion.graph.states import (
    KNOWN_LIARS,
    PUBLIC_PATTERN,
    SEATS,
    START,
    SUSPECTS,
    TWINS,
)
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.private.seated import Seated

_MOST_NEW, _LARGEST_SHARE = 40, 0.1
"""For one state in one round: of actions, and of the entries."""
_MOST_KEPT: Final = ((1e-2, 8), (1e-3, 6), (1e-4, 4), (1e-5, 3), (0.0, 2))
"""The most actions that a state keeps, by the least stake that it takes."""
_FEW_SEATS: Final = 4
"""Among so few, an action adds about one entry, and a new state offers them all."""
_PER_SEAT: Final = 11.0
"""With one more player, an action adds about so many times the entries."""
_PER_TURN: Final = 4.0
"""A state's claim to new actions falls by this factor each time that it has had some."""
_MOST_JOINT_ORDERS: Final = 2500
"""With more, listing every action of a night takes too long."""

Options = tuple[tuple[int, int], ...]
"""Actions, each as a pattern and a colouring."""


@dataclass(frozen=True)
class Menu:
    """A `Breadth` that has its own actions for some states, and one breadth for the rest."""

    table: Tabulation
    breadth: int
    options: dict[bytes, Options] = field(default_factory=dict)
    """By the state's record, like the rest."""
    stakes: dict[bytes, float] = field(default_factory=dict)
    """The state's chance under the plan that the menu was last narrowed for."""
    turns: Counter[bytes] = field(default_factory=Counter)
    """How often the state has been offered new actions."""
    offered: Counter[bytes] = field(default_factory=Counter)
    """How many it has been offered."""

    def __call__(self, record: Ints) -> tuple[int, int]:
        if own := self.options.get(record.tobytes()):
            return self.table.chosen(own)
        return self._listed(record, self.breadth if record[SEATS] > _FEW_SEATS else EVERY_ACTION)

    def _listed(self, record: Ints, breadth: int) -> tuple[int, int]:
        pattern, colouring, liars = record[PUBLIC_PATTERN : KNOWN_LIARS + 1].tolist()
        if pattern == NOTHING:
            colouring = liars = 0
        return self.table.listed((pattern, colouring), liars, breadth)

    def narrowed(self, seated: Seated, plan: Strategy, reach: Floats) -> "Menu":
        """The menu without the actions that a plan seldom takes where it has `reach`, by node."""
        graph, records, nodes = seated.atlas.graph, seated.atlas.records, plan.nodes
        chances = np.bincount(nodes.state, reach, len(seated.atlas.places))
        flows = np.repeat(reach, np.diff(nodes.actions)) * plan.chances
        actions = positions(graph.state_actions, nodes.state)
        flows = np.bincount(actions, flows, len(seated.actions))
        options, stakes = dict(self.options), dict[bytes, float]()
        for state in START + 1 + np.flatnonzero(chances[START + 1 :]):
            record = records.data[records.starts[state] : records.starts[state + 1]]
            if record[PUBLIC_PATTERN] != NOTHING:
                key, own = record.tobytes(), slice(*graph.state_actions[state : state + 2].tolist())
                stakes[key] = chances.item(state)
                most = next(most for least, most in _MOST_KEPT if stakes[key] >= least)
                best = np.argsort(-flows[own], kind="stable")[:most]
                kept = seated.actions[own][np.sort(best[flows[own][best] > 0])]
                options[key] = tuple(map(tuple, kept.tolist()))
        return replace(self, options=options, stakes=stakes)

    def widened(self, entries: float) -> "Menu":
        """The menu with new actions, for about so many entries, where each has most at stake."""
        options, turns, offered = dict(self.options), Counter(self.turns), Counter(self.offered)
        records = {key: np.frombuffer(key, np.int64) for key in self.stakes}
        costs = {key: _PER_SEAT ** (one.item(SEATS) - _FEW_SEATS) for key, one in records.items()}
        claims = {key: self.stakes[key] / costs[key] / _PER_TURN ** turns[key] for key in costs}
        candidates, share = cache(self._candidates), entries * _LARGEST_SHARE
        for key in sorted(claims, key=claims.__getitem__, reverse=True):
            if entries <= 0:
                break
            every = candidates(tuple(records[key][: SUSPECTS + 1].tolist()))
            count = min(len(every), _MOST_NEW, 1 + int(min(entries, share) / costs[key]))
            new = [every[(offered[key] + at) % len(every)] for at in range(count)]
            turns[key], offered[key] = turns[key] + 1, offered[key] + count
            old, options[key] = options[key], tuple(dict.fromkeys((*options[key], *new)))
            entries -= (len(options[key]) - len(old)) * costs[key]
        return replace(self, options=options, turns=turns, offered=offered)

    def _candidates(self, header: tuple[int, ...]) -> Options:
        """A state's actions up to swaps of twins: the promising ones first, each part shuffled."""
        table, found = self.table, []
        public = table.patterns.position(header[PUBLIC_PATTERN], header[PUBLIC_PATTERN + 1])
        sent = sum(claim in table.game.rules.night for claim in public.claims)
        listable = (header[SEATS] - 1) ** sent <= _MOST_JOINT_ORDERS
        for breadth in (2, EVERY_ACTION) if listable else (2,):
            with table.lock:
                first, end = self._listed(np.array(header), breadth)
                rows, patterns = table.options.array[first:end], table.patterns.arrays
            rows = rows[rows[:, 2] & ~header[SUSPECTS] == 0]
            _make_normal(patterns, rows, header[TWINS], header[SEATS])
            found += np.random.default_rng(0).permutation(rows[:, :2]).tolist()
        return tuple(dict.fromkeys(map(tuple, found)))


@lean
def _make_normal(patterns: PatternArrays, actions: Ints, twins: int, seats: int) -> None:
    for action in actions:
        action[1] = normal(patterns, action[0], action[1], twins, seats)
