"""Many draws from a crib at once, as arrays."""

from collections.abc import Hashable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from werewolf_solver.mansion.graph.expand import Floats
from werewolf_solver.mansion.graph.graph import Flags
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.table.crib.conditions import Scene, Vocabulary
from werewolf_solver.table.crib.rows import Crib, Option, Row, fits


class Columns(NamedTuple):
    """The options of all lots, lot after lot."""

    scene: Ints
    """By lot. The rest are by option."""
    lot: Ints
    kind: Ints
    """Its number among the distinct options."""
    copies: Floats
    """How many moves it stands for."""
    usual: Floats
    """Its chance where no row applies."""


class Census:
    """Numbers the distinct lots that a graph has."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self._scenes: dict[Scene, int] = {}
        self._kinds: dict[Option, int] = {}
        self._firsts: dict[Hashable, int] = {}
        self._scene: list[int] = []
        self._options: list[tuple[float, ...]] = []

    def add(self, scene: Scene, options: Iterable[tuple[Option, int, int]]) -> int:
        """The number of a lot's first option. Each has its copies, and its weight by default."""
        kinds = self._kinds
        own = tuple([(kinds.setdefault(one, len(kinds)), *rest) for one, *rest in options])
        key = self._scenes.setdefault(scene, len(self._scenes)), own
        if key not in self._firsts:
            self._firsts[key] = len(self._options)
            self._options += [(len(self._scene), *option) for option in own]
            self._scene.append(key[0])
        return self._firsts[key]

    def lots(self) -> "Lots":
        """All that were added."""
        lot, kind, copies, usual = np.array(self._options, float).reshape(-1, 4).T
        lot, kind = lot.astype(np.int64), kind.astype(np.int64)
        usual = usual / np.bincount(lot, usual)[lot]
        columns = Columns(np.array(self._scene, np.int64), lot, kind, copies, usual)
        return Lots(self._words, list(self._scenes), list(self._kinds), columns)


class Lots:
    """What `rows.draw` gives in each of many lots."""

    def __init__(
        self, words: Vocabulary, scenes: list[Scene], kinds: list[Option], columns: Columns
    ) -> None:
        self.words, self._scenes, self.kinds, self.columns = words, scenes, kinds, columns
        self.holds, self.fitting = cache(self._lots_where), lru_cache(64)(self._options_for)
        self.shares = lru_cache(128)(self._row_shares)

    def __len__(self) -> int:
        return len(self.columns.lot)

    def _lots_where(self, condition: str) -> Flags:
        return np.array([*map(self.words.when[condition], self._scenes)], bool)[self.columns.scene]

    def _options_for(self, move: str, who: tuple[str, ...]) -> Ints:
        fitting = np.array([fits(self.words, Row(move, (), who), one) for one in self.kinds], bool)
        return np.flatnonzero(fitting[self.columns.kind])

    def _row_shares(self, row: Row) -> tuple[Ints, Ints, Floats]:
        """The options that a row can pick, their lots, and their chances if the row is reached."""
        at = self.fitting(row.move, row.who)
        for condition in row.when:
            at = at[self.holds(condition)[self.columns.lot[at]]]
        lot, copies = self.columns.lot[at], self.columns.copies[at]
        return at, lot, float(row.chance) * copies / np.bincount(lot, copies)[lot]

    def chances(self, crib: Crib) -> Floats:
        """The chance of every option."""
        chances, left = np.zeros(len(self)), np.ones(len(self.columns.scene))
        for row in crib:
            at, lot, shares = self.shares(row)
            reach = left[lot]
            chances[at] += reach * shares
            left[lot] = reach * (1 - float(row.chance))
        return chances + left[self.columns.lot] * self.columns.usual

    def weightiest(self, slopes: Floats, most: int) -> tuple["Lots", Floats]:
        """The lots in which most is at stake, by what each option is worth, and those worths."""
        scene, lot, kind, copies, usual = self.columns
        starts = np.flatnonzero(np.diff(lot, prepend=-1))
        stakes = np.maximum.reduceat(slopes, starts) - np.minimum.reduceat(slopes, starts)
        chosen = np.sort(np.argsort(-stakes, kind="stable")[: min(most, np.count_nonzero(stakes))])
        at = np.flatnonzero(np.isin(lot, chosen))
        seen, scene = np.unique(scene[chosen], return_inverse=True)
        columns = Columns(scene, np.searchsorted(chosen, lot[at]), kind[at], copies[at], usual[at])
        return Lots(self.words, [self._scenes[one] for one in seen], self.kinds, columns), slopes[
            at
        ]
