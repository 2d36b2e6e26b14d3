"""The Village's cribs as plans on the graph of all that one crib can lead to."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Final

import msgspec
import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_models.mansion.deck import claim_profiles, splits_by_claims
from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import VILLAGE
from werewolf_models.mansion.position import Position
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.mansion.graph.graph import Atlas, build
from werewolf_solver.mansion.graph.nodes import Nodes, Strategy, one_per_state, positions
from werewolf_solver.mansion.graph.patterns import NOTHING, Seated
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.seating import packed
from werewolf_solver.mansion.graph.stage import TooWideError
from werewolf_solver.mansion.graph.states import KNOWN_LIARS, PUBLIC_PATTERN, SEATS, START
from werewolf_solver.mansion.graph.writer import write
from werewolf_solver.mansion.open_talk.attempt import opening_of
from werewolf_solver.mansion.open_talk.size import fits
from werewolf_solver.table.crib.arena import Arena
from werewolf_solver.table.crib.conditions import View
from werewolf_solver.table.crib.informed import InformedArena
from werewolf_solver.table.crib.lots import Census
from werewolf_solver.table.crib.rows import Crib
from werewolf_solver.table.crib.states import States
from werewolf_solver.table.crib.village import Village, actions

_SURE: Final = -1
"""In place of an option, where an action is made of fewer than two."""
_Way = tuple[Facts, int, int, float]


def open_guarantee(config: MansionConfig) -> MansionConfig:
    """The game in which the Village sees the same, and one adversary hears all the talk."""
    at_once = {} if config.talk == "open" else dict.fromkeys(CLAIM_KEYS.values(), 1)
    return msgspec.structs.replace(config, talk="open", analysis="guarantee", **at_once)


def on_the_graph(config: MansionConfig) -> bool:
    """Whether the graph can hold a game: it starts from claims that are made by all the players."""
    return splits_by_claims(config) and fits(open_guarantee(config))


class Plans:
    """The actions that the `widest` crib can take. Any other crib loses where it leaves them."""

    def __init__(self, states: States, widest: Crib) -> None:
        self._states, self._widest, self._table = states, widest, states.table
        self._village = Village(states.game, brief=True)
        self._census = Census(self._village.words)
        self.arenas: list[Arena | InformedArena] = []
        self._graphs: list[tuple[Atlas, Nodes, Indices]] = []
        self._ways: list[tuple[int, int, int, float]] = [(0, _SURE, _SURE, 1.0)]
        """An action's number, the options of two lots, and its chance given those."""
        self._count = 1
        self._menus: dict[bytes, tuple[tuple[int, int], int]] = {}
        self._menu, self._class = cache(self._list), cache(self._up_to_twins)
        self._public = cache(self._table.patterns.position)

    def build(self, most_entries: int, control: Control) -> bool:
        """Add a graph for each of `claim_profiles`. False if they are too large, or at a stop."""
        game = self._states.game
        for profile in claim_profiles(game.config):
            control.report(f"Listing the positions where the liars claim {', '.join(profile)}")
            atlas = None
            with suppress(TooWideError):
                opening = opening_of(self._table, profile)
                atlas = build(opening, self._options, most_entries, control)
            if atlas is None:
                return False
            self._graphs.append(self._numbered(atlas))
            self.arenas.append((InformedArena if game.informed else Arena)(*self._graphs[-1]))
            most_entries -= len(atlas.graph.entry_world)
            self._menus.clear()
        self.lots = self._census.lots()
        *numbers, self._shares = np.array(self._ways).T
        self._action, self._first, self._second = np.array(numbers, np.int64)
        return True

    def secured(self, crib: Crib) -> list[float]:
        """What a crib wins against a best response, profile by profile."""
        chances = self.chances(crib)
        return [arena.secured(chances) for arena in self.arenas]

    def covers(self, crib: Crib) -> bool:
        """Whether a crib keeps to these graphs, so that what it `secured` is all that it wins."""
        used = np.zeros(len(self.lots) + 1, bool)
        used[self._first] = used[self._second] = True
        return not self.lots.chances(crib)[~used[:-1]].any()

    def step_table(self, crib: Crib, profile: int) -> StepTable:
        """A crib spelt out move by move, for the profile at one place in their order."""
        (atlas, nodes, numbers), table = self._graphs[profile], StepTable()
        write(Strategy(atlas, nodes, VILLAGE, self.chances(crib)[numbers]), table)
        return table

    def chances(self, crib: Crib) -> Floats:
        """The chance of each action, by its number."""
        drawn = np.append(self.lots.chances(crib), 1.0)
        weights = self._shares * drawn[self._first] * drawn[self._second]
        return np.bincount(self._action, weights).astype(float)

    def by_option(self, crib: Crib, slopes: Floats) -> Floats:
        """The slopes of the lots' options, from those of the actions."""
        drawn, size = np.append(self.lots.chances(crib), 1.0), len(self.lots) + 1
        pairs = ((self._first, self._second), (self._second, self._first))
        weights = self._shares * slopes[self._action]
        parts = [np.bincount(one % size, weights * drawn[other], size) for one, other in pairs]
        return np.add(*parts)[:-1].astype(float)

    def _numbered(self, atlas: Atlas) -> tuple[Atlas, Nodes, Indices]:
        """A graph with its nodes, and the number of each of their actions."""
        data, starts = atlas.records.data, atlas.records.starts[: len(atlas.places) + 1].tolist()
        later = zip(starts[START + 1 :], starts[START + 2 :], strict=False)
        firsts = [0, 0, *(self._look_up(data[start:end])[1] for start, end in later)]
        ranged = atlas.graph.state_actions.astype(np.int64)
        numbers = np.arange(ranged[-1]) + np.repeat(firsts - ranged[:-1], np.diff(ranged))
        nodes = one_per_state(atlas)
        own = positions(atlas.graph.state_actions, nodes.state)
        return atlas, nodes, numbers[own].astype(np.uint32)

    def _options(self, record: Ints) -> tuple[int, int]:
        return self._look_up(record)[0]

    def _look_up(self, record: Ints) -> tuple[tuple[int, int], int]:
        """A state's range of the table's options, and the number of its first action."""
        if not record[PUBLIC_PATTERN]:
            return self._table.chosen(((NOTHING, 0),)), 0
        if (key := record.tobytes()) not in self._menus:
            header = record[SEATS:KNOWN_LIARS].tolist()
            self._menus[key] = self._menu(*header, self._states.view(record))
        return self._menus[key]

    def _list(
        self,
        seats: int,
        twins: int,
        pattern: int,
        colouring: int,
        view: View,
    ) -> tuple[tuple[int, int], int]:
        listed: dict[Seated, int] = {}
        first = self._count
        for action, one, other, share in self._ways_to_act(self._public(pattern, colouring), view):
            number = listed.setdefault(self._class(action, twins, seats), first + len(listed))
            self._ways.append((number, one, other, share))
        self._count += len(listed)
        return self._table.chosen(tuple(listed)), first

    def _ways_to_act(self, public: Position, view: View) -> Iterator[_Way]:
        lots = self._village.lots(public, view)
        firsts = [
            self._census.add(
                view.scene, [(one, 1, usual) for one, usual in zip(*lot[:2], strict=True)]
            )
            for lot in lots
        ]
        for picks, action, share in actions(lots, self._village.drawn(self._widest, lots, view)):
            one, other, *_ = *map(int.__add__, firsts, picks), _SURE, _SURE
            yield action, one, other, share

    def _up_to_twins(self, action: Facts, twins: int, seats: int) -> Seated:
        """The same for all actions that differ only by swaps of twins."""
        pattern, colourings = self._table.patterns.colourings(action, seats)
        starts = [seat for seat in range(seats + 1) if not twins >> seat & 1]
        runs = list(map(slice, starts, starts[1:]))
        return pattern, max(
            packed(chain(*(sorted(one[run]) for run in runs))) for one in colourings
        )


class FunctionPlan(Plans):
    """One plan that is given as a function, and stands in for the crib with no rows."""

    def __init__(
        self, states: States, mix: Callable[[Position, View], Mapping[Facts, float]]
    ) -> None:
        super().__init__(states, ())
        self._mix = mix

    def _ways_to_act(self, public: Position, view: View) -> Iterator[_Way]:
        return ((action, _SURE, _SURE, p) for action, p in self._mix(public, view).items())
