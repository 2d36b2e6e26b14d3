"""A local search over decision lists, in which every step is scored against a response.

The gradient of the value ranks all rows of up to two conditions on the table and two on the player,
at every place in the list, and all small changes to the rows that are there. The best are tried.
Where a response is cheap, the search starts from the result of the `relaxation`.
"""

from itertools import islice
from typing import Final

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.table.crib.contest import Contest, gradient, soft_minimum
from werewolf_solver.table.crib.edits import COST, FACE, WEIGHTY, alterations, cost, new_rows
from werewolf_solver.table.crib.informed import InformedArena
from werewolf_solver.table.crib.relaxation import SHARPEST, relaxed
from werewolf_solver.table.crib.rows import MOST_ROWS, Crib

_WORK: Final = 750_000_000
"""Entries gone through, after which the search ends. The shortening gets half as many."""
_FIRST_TRIES, _MOST_TRIES = 6, 24
_ENOUGH: Final = 0.7
"""A crib is dropped if it gains nothing in profiles with this share of the soft minimum."""


class Search:
    """Improves a crib. Its work is counted and not timed, so it always gives the same result.

    It keeps some row for each move of the `start` until the end. A lie does not pay until later
    rows back it up, so it would be the first to go.
    """

    def __init__(self, contest: Contest, start: Crib, control: Control) -> None:
        self._contest, self._control = contest, control
        self._best: dict[int, tuple[float, Crib]] = {}
        """By number of rows: the most that a crib on the way secured, and that crib."""
        self._exact = np.zeros(len(contest.arenas))
        self._crib, self._values = start, np.zeros(len(contest.arenas))
        self._merit, self._most_work = -np.inf, 0
        self._kept = {row.move for row in start}
        self._tried: set[Crib] = set()

    def run(self, name: str) -> list[tuple[float, Crib]]:
        """Ever longer cribs, each after what it secures, which is more than the one before."""
        self._note(())
        self._note(self._crib)
        if isinstance(self._contest.arenas[0], InformedArena):
            for crib in relaxed(self._contest, self._crib, self._control):
                self._crib = crib
                self._progress(name)
            self._kept.clear()
        self._most_work = self._work + _WORK
        self._take(self._crib)
        while not self._spent and self._improve():
            self._progress(name)
        self._most_work = self._work + _WORK // 2
        for rows in range(len(max(self._best.values())[1]), 0, -1):
            crib = self._best.get(rows, (0, ()))[1]
            for place in range(len(crib)):
                if not self._spent:
                    self._note(crib[:place] + crib[place + 1 :])
        found: list[tuple[float, Crib]] = []
        for _, (secured, crib) in sorted(self._best.items()):
            if not found or secured > found[-1][0] + COST:
                found.append((secured, crib))
        return found

    @property
    def _work(self) -> int:
        return sum(arena.work for arena in self._contest.arenas)

    @property
    def _spent(self) -> bool:
        return self._control.stopped or self._work > self._most_work

    def _progress(self, name: str) -> None:
        self._note(self._crib)
        self._control.report(f"A crib for {name} secures {max(self._best.values())[0]:.4f}")

    def _note(self, crib: Crib) -> None:
        """Keep a crib if it secures more against a best response than any other of its length."""
        chances, needed = self._contest.chances(crib), self._best.get(len(crib), (-1,))[0]
        for at in np.argsort(self._exact, kind="stable"):
            self._exact[at] = self._contest.arenas[at].secured(chances)
            if self._exact[at] <= needed:
                return
        self._best[len(crib)] = float(self._exact.min()), crib

    def _take(self, crib: Crib) -> bool:
        """Move to a crib if it is better. It is dropped early if it fails the worst profiles."""
        if crib in self._tried or len(crib) > MOST_ROWS or self._kept - {row.move for row in crib}:
            return False
        self._tried.add(crib)
        chances, values = self._contest.chances(crib), self._values.copy()
        weights = soft_minimum(values, SHARPEST)[1]
        needed, covered = self._merit + cost(crib) + 1e-8, 0.0
        for at in np.argsort(values, kind="stable"):
            values[at] = self._contest.arenas[at].secured(chances, SHARPEST)
            covered += weights[at] / weights.sum()
            least = soft_minimum(values, SHARPEST)[0]
            if values[at] < needed or (covered > _ENOUGH and least < needed):
                return False
        self._crib, self._values, self._merit = crib, values, least - cost(crib)
        return True

    def _improve(self) -> bool:
        """Try what one gradient suggests. False if all of it fails."""
        before, worths = self._crib, gradient(self._contest, self._crib, SHARPEST)[1]
        lots, slopes = self._contest.lots.weightiest(worths, WEIGHTY)
        if not len(lots):
            return False

        def promise(crib: Crib) -> float:
            return float(slopes @ lots.chances(crib)) - cost(crib)

        now = promise(before)
        edits = [(promise(edit.of(before)) - now, edit) for edit in alterations(before)]
        for gain, (place, rows) in sorted(edits, key=lambda pair: -pair[0])[:_MOST_TRIES]:
            if gain > COST / 2 and before[place] in self._crib and not self._control.stopped:
                at = self._crib.index(before[place])
                self._take(self._crib[:at] + rows + self._crib[at + 1 :])
        altered = self._crib
        proposals = islice(new_rows(lots, slopes, altered), _MOST_TRIES)
        for tries, (place, row) in enumerate(proposals if len(altered) < MOST_ROWS else ()):
            if self._spent or (tries >= _FIRST_TRIES and self._crib != before):
                break
            at = self._crib.index(altered[place]) if altered[place:] else len(self._crib)
            head, tail = self._crib[:at], self._crib[at:]
            half, whole, slight = (
                (*head, row._replace(chance=faces * FACE), *tail) for faces in (3, 6, 1)
            )
            self._take(whole if self._take(half) else slight)
        return self._crib != before
