"""Many draws from a crib at once, as arrays."""

from collections.abc import Hashable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph.columns import Flags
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
        self.shares, self.chances = lru_cache(128)(self._row_shares), lru_cache(1)(self._draw)

    def __len__(self) -> int:
        return len(self.columns.lot)

    def _lots_where(self, condition: str) -> Flags:
        return np.array([*map(self.words.when[condition], self._scenes)], bool)[self.columns.scene]

    def _options_for(self, move: str, who: tuple[str, ...]) -> Ints:
        fitting = np.array([fits(self.words, Row(move, (), who), one) for one in self.kinds], bool)
        return np.flatnonzero(fitting[self.columns.kind])

    def _row_shares(
        self, move: str, when: tuple[str, ...], who: tuple[str, ...]
    ) -> tuple[Ints, Ints, Floats]:
        """The options that a row can pick, their lots, and their chances if the row is taken."""
        at = self.fitting(move, who)
        for condition in when:
            at = at[self.holds(condition)[self.columns.lot[at]]]
        lot, copies = self.columns.lot[at], self.columns.copies[at]
        return at, lot, copies / np.bincount(lot, copies)[lot]

    def _draw(self, crib: Crib) -> Floats:
        """The chance of every option."""
        chances, left = np.zeros(len(self)), np.ones(len(self.columns.scene))
        for row in crib:
            at, lot, shares = self.shares(*row[:3])
            reach = left[lot]
            chances[at] += reach * shares * float(row.chance)
            left[lot] = reach * (1 - float(row.chance))
        return chances + left[self.columns.lot] * self.columns.usual

    def prospects(self, crib: Crib, slopes: Floats) -> tuple[Floats, Floats]:
        """By place in a crib and by lot: the chance of getting so far, and the worth of the rest.

        `slopes` says what each option is worth.
        """
        scene, lot, _, _, usual = self.columns
        left, onward = np.ones((2, len(crib) + 1, len(scene)))
        onward[-1] = np.bincount(lot, slopes * usual, len(scene))
        for place, row in reversed(list(enumerate(crib))):
            (at, own, shares), chance = self.shares(*row[:3]), float(row.chance)
            left[place + 1, own] = 1 - chance
            taken = chance * np.bincount(own, shares * slopes[at], len(scene))
            onward[place] = taken + left[place + 1] * onward[place + 1]
        for place in range(len(crib)):
            left[place + 1] *= left[place]
        return left, onward

    def by_row(self, crib: Crib, slopes: Floats) -> Floats:
        """The slopes of the rows' chances, from those of the options."""
        (left, onward), found = self.prospects(crib, slopes), np.zeros(len(crib))
        for place, row in enumerate(crib):
            at, lot, shares = self.shares(*row[:3])
            found[place] = (left[place, lot] * shares * (slopes[at] - onward[place + 1, lot])).sum()
        return found

    def weightiest(self, slopes: Floats, most: int) -> tuple["Lots", Floats]:
        """The lots in which most is at stake, by what each option is worth, and those worths."""
        scene, lot, kind, copies, usual = self.columns
        starts = np.flatnonzero(np.diff(lot, prepend=-1))
        stakes = np.maximum.reduceat(slopes, starts) - np.minimum.reduceat(slopes, starts)
        chosen = np.sort(np.argsort(-stakes, kind="stable")[: min(most, np.count_nonzero(stakes))])
        at = np.flatnonzero(np.isin(lot, chosen))
        seen, scene = np.unique(scene[chosen], return_inverse=True)
        columns = Columns(scene, np.searchsorted(chosen, lot[at]), kind[at], copies[at], usual[at])
        scenes = [self._scenes[one] for one in seen]
        return Lots(self.words, scenes, self.kinds, columns), slopes[at]
