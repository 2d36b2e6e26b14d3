"""A local search over decision lists, in which every step is scored against a response.

The gradient of the value ranks all rows of up to two conditions on the table and two on the player,
at every place in the list, and all small changes to the rows that are there. The best are tried.
Against a best response, mending one weak point gains nothing while another is as bad. So the
opponent starts out erring, and is cooled step by step, as in deterministic annealing.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final, Protocol

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.mansion.graph.expand import Floats
from werewolf_solver.table.crib.arena import Arena
from werewolf_solver.table.crib.edits import FACE, alterations, insertions
from werewolf_solver.table.crib.lots import Lots
from werewolf_solver.table.crib.rows import MOST_ROWS, Crib, Row

_HEATS: Final = (0.04, 0.02, 0.01, 0.005, 0.002)
_COST: Final = 2e-4
"""What a row, a condition or a die must add to the chance of winning."""
_WORK: Final = 750_000_000
"""Entries gone through in all, after which a search ends."""
_FIRST_TRIES, _MOST_TRIES = 6, 24
_ENOUGH: Final = 0.7
"""A crib is dropped if it gains nothing in profiles with this share of the soft minimum."""
_WEIGHTY: Final = 3000
_ALIKE: Final = 0.8
"""Two changes are much the same from this cosine on."""


class Contest(Protocol):
    """One side's cribs, on some graphs among which its opponent chooses."""

    @property
    def lots(self) -> Lots:
        """All the draws that a crib makes there."""

    @property
    def arenas(self) -> Sequence[Arena]:
        """The graphs."""

    def chances(self, crib: Crib) -> Floats:
        """What the arenas take for a crib."""

    def by_option(self, crib: Crib, slopes: Floats) -> Floats:
        """The slopes of the lots' options, from those of the `chances`."""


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
        self._heat = self._merit = self._most_work = 0.0
        self._kept = {row.move for row in start}
        self._tried: set[Crib] = set()

    def run(self, name: str) -> list[tuple[float, Crib]]:
        """Ever longer cribs, each after what it secures, which is more than the one before."""
        self._note(())
        self._note(self._crib)
        heats = _HEATS if self._contest.arenas[0].informed else (_HEATS[2],)
        for self._heat in heats:
            self._merit, self._most_work = -np.inf, self._work + _WORK // len(heats)
            self._tried.clear()
            self._take(self._crib)
            while not self._spent and self._improve():
                self._note(self._crib)
                most = max(self._best.values())[0]
                self._control.report(f"A crib for {name} secures {most:.4f}")
        self._most_work = self._work + _WORK // 2
        for rows in range(len(max(self._best.values())[1]), 0, -1):
            crib = self._best.get(rows, (0, ()))[1]
            for place in range(len(crib)):
                if not self._spent:
                    self._note(crib[:place] + crib[place + 1 :])
        found: list[tuple[float, Crib]] = []
        for _, (secured, crib) in sorted(self._best.items()):
            if not found or secured > found[-1][0] + _COST:
                found.append((secured, crib))
        return found

    @property
    def _work(self) -> int:
        return sum(arena.work for arena in self._contest.arenas)

    @property
    def _spent(self) -> bool:
        return self._control.stopped or self._work > self._most_work

    def _note(self, crib: Crib) -> None:
        """Keep a crib if it secures more against a best response than any other of its length."""
        chances, needed = self._contest.chances(crib), self._best.get(len(crib), (-1,))[0]
        for at in np.argsort(self._exact, kind="stable"):
            self._exact[at] = self._contest.arenas[at].secured(chances)
            if self._exact[at] <= needed:
                return
        self._best[len(crib)] = float(self._exact.min()), crib

    def _soft_minimum(self, values: Floats) -> float:
        least = values.min()
        return float(least - self._heat * np.log(np.exp((least - values) / self._heat).sum()))

    def _weights(self) -> Floats:
        """Each profile's share in the soft minimum."""
        return np.exp((self._soft_minimum(self._values) - self._values) / self._heat)

    def _take(self, crib: Crib) -> bool:
        """Move to a crib if it is better. It is dropped early if it fails the worst profiles."""
        if crib in self._tried or len(crib) > MOST_ROWS or self._kept - {row.move for row in crib}:
            return False
        self._tried.add(crib)
        chances, values, weights = self._contest.chances(crib), self._values.copy(), self._weights()
        needed, covered = self._merit + _cost(crib) + 1e-9, 0.0
        for at in np.argsort(values, kind="stable"):
            values[at] = self._contest.arenas[at].secured(chances, self._heat)
            covered += weights[at]
            if values[at] < needed or (covered > _ENOUGH and self._soft_minimum(values) < needed):
                return False
        self._crib, self._values = crib, values
        self._merit = self._soft_minimum(values) - _cost(crib)
        return True

    def _improve(self) -> bool:
        """Try what one gradient suggests. False if all of it fails."""
        contest, before = self._contest, self._crib
        chances, pairs = contest.chances(before), zip(self._weights(), contest.arenas, strict=True)
        parts = [w * arena.slopes(chances, self._heat) for w, arena in pairs if w > 0.005]
        lots, slopes = contest.lots.weightiest(
            contest.by_option(before, np.sum(parts, 0)), _WEIGHTY
        )
        if not len(lots):
            return False

        def promise(crib: Crib) -> float:
            return float(slopes @ lots.chances(crib)) - _cost(crib)

        now = promise(before)
        edits = [(promise(edit.of(before)) - now, edit) for edit in alterations(before)]
        for gain, (place, rows) in sorted(edits, key=lambda pair: -pair[0])[:_MOST_TRIES]:
            if gain > _COST / 2 and before[place] in self._crib and not self._control.stopped:
                at = self._crib.index(before[place])
                self._take(self._crib[:at] + rows + self._crib[at + 1 :])
        altered = self._crib
        proposals = islice(_unalike(lots, slopes, altered), _MOST_TRIES)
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


def _cost(crib: Crib) -> float:
    return _COST * sum(row.size for row in crib)


def _unalike(lots: Lots, slopes: Floats, crib: Crib) -> Iterator[tuple[int, Row]]:
    """The `insertions`, without those that do much the same as a better one."""
    now, weights = lots.chances(crib), np.abs(slopes) ** 0.5
    changes: list[Floats] = []
    for place, row in insertions(lots, slopes, crib, _COST):
        change = weights * (lots.chances((*crib[:place], row, *crib[place:])) - now)
        change /= np.linalg.norm(change) or 1
        if all(change @ other < _ALIKE for other in changes):
            changes.append(change)
            yield place, row
