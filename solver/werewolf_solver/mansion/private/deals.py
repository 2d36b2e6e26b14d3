"""The deals and claims of one profile, sorted by what the liars know when they have claimed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.facts import NOBODY, VILLAGER
from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.bits.worlds import FOX_AT, IN_ORDER, WORDS, as_seat_list, with_entry
from werewolf_solver.mansion.bounds import Profile
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.marks import PLAIN_WEREWOLF, members, see_orders, singled_out
from werewolf_solver.mansion.private.namings import Names, Namings
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.rules import DAY, THE_FOX, THE_WEREWOLVES, Board, new_board
from werewolf_solver.mansion.private.states import HEADER, ORIGIN, finish_state

START, WORLD, MARKS = range(3)
_Key = tuple[tuple[str, ...], int]


class Start(NamedTuple):
    """All that the plan hears with the claims, its first state, and each seat's place in that."""

    names: Names
    state: Ints
    new_seats: int


class Deals(NamedTuple):
    """For each *stance*, a way to claim that the side can choose, the deals that it may meet.

    Stance ``i`` has the rows ``first[i]`` to ``first[i + 1]``. A row is a start's number, a world
    and the side's marks; its chance is given the stance.
    """

    first: Ints
    rows: Ints
    chances: Floats


@inner
def draw_deal(deals: Deals, stance: int, share: float) -> int:
    """The row that lies a share of the way through a stance's chances."""
    row = deals.first[stance]
    while row + 1 < deals.first[stance + 1] and share >= deals.chances[row]:
        share -= deals.chances[row]
        row += 1
    return int(row)


class Claims:
    """The start of the game under one profile. Seats are sorted by claim."""

    def __init__(self, config: MansionConfig, profile: Profile) -> None:
        self._namings = Namings(config, profile)
        self._patterns = self._namings.patterns()
        self.words = self._namings.claims
        claims = as_seat_list(map(WORDS.index, self.words))
        self.board: Board = new_board(len(self.words), claims, IN_ORDER)
        self._worlds = {
            names: worlds
            for names in self._patterns
            if (worlds := list(self._namings.worlds(names)))
        }
        self.starts = [self._start(number, names) for number, names in enumerate(self._worlds)]

    def _start(self, number: int, names: Names) -> Start:
        state = np.array([0] * HEADER + self._worlds[names], np.int64)
        everyone = (1 << self.board.seats) - 1
        length, new_seats = finish_state(state, len(state), DAY, self.board, IN_ORDER, everyone)
        state[ORIGIN] = -1 - number
        return Start(names, state[:length], new_seats)

    def deals(self, side: int) -> Deals:
        """The stances of a side, while all other liars claim Villager."""
        stances: dict[_Key, Counter[tuple[int, int, int]]] = defaultdict(Counter)
        for start, (names, worlds) in enumerate(self._worlds.items()):
            for world in worlds:
                others = self._seats(members(~side, world))
                if all(self.words[seat] == VILLAGER for seat in others):
                    for key, marks in self._views(side, world, names):
                        stances[key][start, world, marks] += self._patterns[names]
        groups = [stances[key] for key in sorted(stances)]
        return Deals(
            np.cumsum([0, *map(len, groups)]),
            np.array([row for group in groups for row in group], np.int64),
            np.concatenate([np.array(list(group.values())) / group.total() for group in groups]),
        )

    def _seats(self, mask: int) -> list[int]:
        return [seat for seat in range(self.board.seats) if mask >> seat & 1]

    def _views(self, side: int, world: int, names: Names) -> Iterator[tuple[_Key, int]]:
        """The stance and the marks, for each way to number Werewolves that claim alike."""
        werewolves = self._seats(members(side & THE_WEREWOLVES, world))
        foxes = self._seats(members(side & THE_FOX, world))
        named, namers = IN_ORDER, 0
        for seat in (*werewolves, *foxes):
            if names[seat] != NOBODY:
                named, namers = with_entry(named, seat, names[seat]), namers | 1 << seat
        claims = tuple(self.words[seat] for seat in (*werewolves, *foxes))
        for order in permutations(werewolves):
            if tuple(self.words[seat] for seat in (*order, *foxes)) != claims:
                continue
            marks = 0
            for seat in (*order, *foxes):
                if self.words[seat] == VILLAGER and not world >> FOX_AT + seat & 1:
                    marks = with_entry(marks, seat, PLAIN_WEREWOLF)
                else:
                    marks = singled_out(marks, seat)
            event, marks = see_orders(marks, namers, named, 0)
            yield (claims, event), marks
