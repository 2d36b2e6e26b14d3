"""What a plan secures, and what a reply concedes: the source of every bound."""

from collections.abc import Iterable
from typing import Final, NamedTuple

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_solver.mansion.bits.worlds import IN_ORDER, WORDS, moved, reseated
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.beliefs import (
    PLACE_AT,
    new_memory,
    new_stack,
    push,
    sort_and_merge,
)
from werewolf_solver.mansion.private.credit import replay
from werewolf_solver.mansion.private.deals import START, WORLD, Claims, Deals
from werewolf_solver.mansion.private.liar_moves import WATCH, Liars
from werewolf_solver.mansion.private.outlook import CEILING, Floats, outlook
from werewolf_solver.mansion.private.plan import Plan, ceilings_for
from werewolf_solver.mansion.private.reply import SITUATIONS, Reply, first_labels, plain_reply
from werewolf_solver.mansion.private.rules import (
    DAY,
    MAX_PLAYERS,
    NO_SIDE,
    kernel_rules,
)
from werewolf_solver.mansion.private.search import ALLOWED, SPENT, Search, belief_value
from werewolf_solver.mansion.private.village_moves import Villagers

_ROWS: Final = 1 << 22
_Row = tuple[int, int, float]


class OutOfWorkError(Exception):
    """A search was halted, or would take more work or memory than it may."""


class Concession(NamedTuple):
    """What the Village's best response wins against a reply."""

    value: float
    by_stance: Floats
    situations: Ints
    chances: Floats
    """By situation and word: the reply's chance."""
    wins: Floats
    """By situation and word: the chance that the word is said there and the Village wins."""


class Responder:
    """Best responses under one claim profile. Work is counted in rows of beliefs."""

    def __init__(self, config: MansionConfig, claims: Claims, halt: Ints) -> None:
        self._config, self._claims, self._halt = config, claims, halt
        self._rules = kernel_rules(config)
        self.spent = 0
        """The work of the last search."""

    def against_plan(self, plan: Plan, deals: Deals, side: int, goal: int, work: int) -> float:
        """The highest chance that `side` can give a win by one of `goal`. NO_SIDE only watches."""
        liars = Liars(side, goal, plan, ceilings_for(self._rules, plan, goal))
        search = self._search(plain_reply(), liars, work)
        everyone, best = (1 << self._claims.board.seats) - 1, 0.0
        for stance in range(len(deals.first) - 1):
            rows = []
            for start, world, marks, chance in _deals_of(deals, stance):
                number, new_seats = plan.roots[start].tolist()
                case = number << PLACE_AT | moved(world, new_seats)
                rows.append((case, reseated(marks, everyone, new_seats), chance))
            best = max(best, self._value(search, rows, best if stance else -1.0))
        return min(best, 1.0)

    def against_reply(self, reply: Reply, deals: Deals, work: int) -> Concession:
        """The highest chance of a win that the Village can reach, and where its wins come from."""
        ints, table = np.zeros(0, np.int64), np.zeros((0, 0), np.int64)
        no_plan = Plan(ints, ints, ints, table, np.zeros(0), ints, table, table)
        search = self._search(reply, Liars(NO_SIDE, NO_SIDE, no_plan, np.zeros(0)), work)
        starts, worlds = deals.rows[:, START], deals.rows[:, WORLD]
        weights = np.repeat(reply.stances, np.diff(deals.first)) * deals.chances
        by_deal, by_row = np.zeros(len(worlds)), np.zeros(_ROWS)
        value, wins = 0.0, np.zeros(search.village.chances.shape)
        for start in np.unique(starts):
            own, top = np.flatnonzero(starts == start), 0
            for world, weight in zip(worlds[own].tolist(), weights[own].tolist(), strict=True):
                labels = first_labels(self._claims.starts[start].names, world)
                top = push(search.stack, top, 0, world, labels, weight)
            value += replay(search, DAY, self._claims.board, IN_ORDER, 0, top, top, by_row, wins)
            self._check(search)
            by_deal[own] = by_row[:top]
        met = np.flatnonzero(search.village.met[:-1])
        rows = search.village.met[met]
        stances = np.add.reduceat(by_deal * deals.chances, deals.first[:-1])
        return Concession(min(value, 1.0), stances, met, search.village.chances[rows], wins[rows])

    def _search(self, reply: Reply, liars: Liars, work: int) -> Search:
        seats = MAX_PLAYERS + 1
        beliefs = 1 << min(20, 2 * self._claims.board.seats + 4)
        return Search(
            self._rules,
            Villagers(
                reply,
                np.zeros(SITUATIONS + 1, np.int64),
                np.zeros((SITUATIONS, len(WORDS))),
                outlook(self._config)[CEILING],
                np.zeros(seats),
                np.zeros(seats, np.int64),
            ),
            liars,
            new_stack(_ROWS),
            np.zeros(_ROWS),
            np.zeros((seats, seats)),
            new_memory(beliefs),
            np.array([0, work, 0], np.int64),
            self._halt,
        )

    def _value(self, search: Search, rows: Iterable[_Row], floor: float) -> float:
        top, mass = 0, 0.0
        for case, marks, weight in rows:
            top, mass = push(search.stack, top, 0, case, marks, weight), mass + weight
        top = sort_and_merge(search.stack, 0, top)
        board = self._claims.board
        value, _ = belief_value(search, WATCH, board, IN_ORDER, 0, top, top, mass, floor)
        self._check(search)
        return value

    def _check(self, search: Search) -> None:
        self.spent = int(search.work[SPENT])
        if self.spent > search.work[ALLOWED]:
            raise OutOfWorkError


def _deals_of(deals: Deals, stance: int) -> list[tuple[int, int, int, float]]:
    span = slice(deals.first[stance], deals.first[stance + 1])
    pairs = zip(deals.rows[span].tolist(), deals.chances[span].tolist(), strict=True)
    return [(start, world, marks, chance) for (start, world, marks), chance in pairs]
