"""One side's strategy in one subgame, as the steps of a table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Fact, Facts
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.bits.worlds import SEER, WORDS
from werewolf_solver.mansion.sides.layout import Floats
from werewolf_solver.mansion.sides.needs import needed_turns, spread_flags
from werewolf_solver.mansion.sides.rules import (
    DAWN,
    DAY,
    DEAF,
    FOX,
    LOCK_AT,
    NIGHT,
    UNSEEN,
    VILLAGE,
    WEREWOLVES,
    State,
)
from werewolf_solver.mansion.sides.subgame import Subgame

Way = tuple[tuple[int, ...], int | None]
"""How to go on: the change of letters and the next step."""
_SILENT: Way = ((), None)

Turns = dict[int, list[tuple[int, int]]]
"""By own move: the edges that may follow, each with what the side knows afterwards."""


class Steps:
    """Writes the kept strategy from any node on, for all that the side knows there."""

    def __init__(self, table: StepTable, game: Subgame, side: int, mixes: list[Floats]) -> None:
        self._table, self._side, self._strategy = table, side, game.kept
        self._graph = graph = game.graph
        roots = game.roots
        werewolves, fox = mixes[WEREWOLVES][roots.werewolves] > 0, mixes[FOX][roots.fox] > 0
        self._flags = np.zeros(len(graph.keys.data), np.uint8)
        self._flags[roots.slots] = (
            (werewolves & fox) << VILLAGE | fox << WEREWOLVES | werewolves << FOX
        )
        spread_flags(graph.arrays, graph.keys.data, graph.in_order(), game.kept, self._flags)
        self._ways: dict[int, dict[int, Way]] = {}
        self._turns: dict[int, dict[int, Turns]] = {}

    def way(self, node: int, known: int) -> Way:
        """How the side goes on from a node."""
        if node not in self._ways:
            self._ways[node] = {}
            turns = self._turns[node] = defaultdict(lambda: defaultdict(list))
            arrays, worlds = self._graph.arrays, self._graph.keys.data
            for now, move, edge, after in needed_turns(
                arrays, worlds, node, self._side, self._strategy, self._flags
            ):
                turns[now][move].append((edge, after))
        if known not in self._ways[node]:
            self._ways[node][known] = self._decide(node, self._turns[node].pop(known, {}))
        return self._ways[node][known]

    def _decide(self, node: int, turns: Turns) -> Way:
        state, first = self._graph.state(node), int(self._graph.nodes["move"][node])
        cases: dict[Facts, list[Choice]] = defaultdict(list)
        for move in sorted(turns):
            view, sent, code = self._graph.arrays.moves[first + move].item()[:3]
            cases_after = self._observe(state, first, turns[move])
            if code == 0:
                return self._join(cases_after, inline=state.stage == DAWN)
            alone = state.stage == DAY and not self._graph.rules.reveal_roles
            letters, step = self._join(cases_after, inline=state.stage == DAWN, known=alone)
            chance, do = float(self._strategy[first + move]), self._move(state, code)
            cases[self._sees(state, view, sent)].append(Choice(chance, do, letters, step))
        return (), self._table.add(Case(when, tuple(choices)) for when, choices in cases.items())

    def _observe(
        self, state: State, first_move: int, turns: list[tuple[int, int]]
    ) -> list[tuple[Facts, Way]]:
        """What the side may observe after a move, and how it then goes on."""
        arrays = self._graph.arrays
        ways: dict[tuple[Facts, ...], Way] = {}
        for edge, after in turns:
            if after < 0 or (self._side == FOX and after == 0):
                continue
            seen, new_seats, _, _, child, _, _, plan = arrays.edges[edge].item()
            letters, step = self.way(child, after)
            order = _old_seats(new_seats, state.seats, 0 if state.stage == DAWN else seen)
            key: tuple[Facts, ...] = (_outcome(state.stage, seen),)
            if state.stage == NIGHT and self._side != VILLAGE:
                key += _orders(state.claims, int(arrays.moves["code"][first_move + plan]))
            elif state.stage == DAWN and self._graph.rules.detail == DEAF:
                key = ((),)
            ways[key] = _SILENT if step is None else (_then(order, letters, state.seats), step)
        return _decision_list(ways)

    def _join(self, cases: list[tuple[Facts, Way]], inline: bool, known: bool = False) -> Way:
        """A step that tells the cases apart, unless there is nothing to tell."""
        while cases and cases[-1][1] == _SILENT:
            cases.pop()
        if len(cases) == 1 and (known or inline):
            return cases[0][1]
        return (), self._table.add(Case(when, (Choice(1, (), *way),)) for when, way in cases)

    def _move(self, state: State, code: int) -> Facts:
        if state.stage == DAWN:
            return _outcome(DAWN, code)
        if state.stage == NIGHT and self._side == VILLAGE:
            looks, guards = _orders(state.claims, code)
            return tuple(sorted(looks + guards))
        return (Fact(say.EXECUTE if state.stage == DAY else say.ATTACK, code.bit_length() // 4),)

    def _sees(self, state: State, view: int, sent: int) -> Facts:
        """What the Werewolves see just before they attack."""
        facts = [Fact(say.SENT, seat, target - 1) for seat, target in filled(sent)]
        if self._side == WEREWOLVES and state.stage == NIGHT and self._graph.rules.visible_guard:
            lock = view >> LOCK_AT & 15
            facts.append(Fact(say.LOCKED, lock - 1) if lock else Fact(say.UNLOCKED))
        return tuple(sorted(facts))


def filled(seat_list: int) -> Iterator[tuple[int, int]]:
    """The seats for which a list holds something, each with its value."""
    for seat in range((seat_list.bit_length() + 3) // 4):
        if value := seat_list >> 4 * seat & 15:
            yield seat, value


@cache
def _old_seats(new_seats: int, seats: int, deaths: int) -> tuple[int, ...]:
    living = (seat for seat in range(seats) if not deaths >> 4 * seat & 15)
    return tuple(sorted(living, key=lambda seat: new_seats >> 4 * seat & 15))


def relettered(new_seats: int, seats: int, way: Way) -> Way:
    """A way on, from before all the seats moved."""
    letters, step = way
    return (
        _SILENT if step is None else (_then(_old_seats(new_seats, seats, 0), letters, seats), step)
    )


def _then(first: tuple[int, ...], second: tuple[int, ...], seats: int) -> tuple[int, ...]:
    """Two changes of letters as one."""
    order = tuple([first[seat] for seat in second]) if second else first
    return () if order == tuple(range(seats)) else order


@cache
def _outcome(stage: int, seen: int) -> Facts:
    values = dict(filled(seen))
    if stage == DAWN:
        return tuple(Fact(say.SAYS, seat, word=WORDS[word - 1]) for seat, word in values.items())
    shown = [Fact(say.IS, s, word=WORDS[role - 1]) for s, role in values.items() if role != UNSEEN]
    event = say.deaths(values) if stage == NIGHT else Fact(say.EXECUTE, min(values))
    return tuple(sorted((event, *shown)))


@cache
def _orders(claims: int, plan: int) -> tuple[Facts, Facts]:
    """The looks and the guards."""
    looks, guards = [], []
    for seat, target in filled(plan):
        if claims >> 4 * seat & 15 == SEER:
            looks.append(Fact(say.LOOKS, seat, target - 1))
        else:
            guards.append(Fact(say.GUARDS, seat, target - 1))
    return tuple(looks), tuple(guards)


def _decision_list(ways: dict[tuple[Facts, ...], Way]) -> list[tuple[Facts, Way]]:
    """Cases to be read in order, which name the later parts of a key only for the exceptions."""
    cases = []
    for length in range(len(next(iter(ways), ())), 1, -1):
        counts: dict[tuple[Facts, ...], Counter[Way]] = defaultdict(Counter)
        for key, way in ways.items():
            counts[key[: length - 1]][way] += 1
        usual = {start: max(count, key=count.__getitem__) for start, count in counts.items()}
        cases += [(key, way) for key, way in ways.items() if way != usual[key[: length - 1]]]
        ways = usual
    return [(tuple(sorted(sum(key, ()))), way) for key, way in (*cases, *ways.items())]
