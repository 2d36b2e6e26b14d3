"""Small changes to a crib, with what each would gain if the other side did not adapt."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph.columns import Flags
from werewolf_solver.table.crib.lots import Lots
from werewolf_solver.table.crib.rows import Crib, Row

FACE: Final = Fraction(1, 6)
COST: Final = 1e-4
"""What a row, a condition or a die must add to the chance of winning."""
WEIGHTY: Final = 3000
"""Changes are ranked on so many lots, where most is at stake."""
_ALIKE: Final = 0.8
"""Two changes are much the same from this cosine on."""


def cost(crib: Crib) -> float:
    """What a crib must win to be worth reading."""
    return COST * sum(row.size for row in crib)


class Edit(NamedTuple):
    """Some rows in place of the one at `place`."""

    place: int
    rows: Crib

    def of(self, crib: Crib) -> Crib:
        """The changed crib."""
        return crib[: self.place] + self.rows + crib[self.place + 1 :]


def alterations(crib: Crib) -> Iterator[Edit]:
    """Each row left out, with one condition less, or with another chance on a die."""
    for place, row in enumerate(crib):
        yield Edit(place, ())
        for at in range(len(row.when)):
            yield Edit(place, (row._replace(when=row.when[:at] + row.when[at + 1 :]),))
        for at in range(len(row.who)):
            yield Edit(place, (row._replace(who=row.who[:at] + row.who[at + 1 :]),))
        for chance in dict.fromkeys((row.chance - FACE, row.chance + FACE, Fraction(1))):
            if 0 < chance <= 1 and chance != row.chance:
                yield Edit(place, (row._replace(chance=chance),))


def new_rows(every: Lots, worths: Floats, crib: Crib) -> Iterator[tuple[int, Row]]:
    """The rows that promise to gain more than their cost, the best first, each after its place.

    `worths` are the options'. A row is left out if it does much the same as a better one.
    """
    lots, slopes = every.weightiest(worths, WEIGHTY)
    left, onward = lots.prospects(crib, slopes)
    found = [
        one
        for move in dict.fromkeys(name for option in lots.kinds for name in option.names)
        if len(lots.fitting(move, ()))
        for one in _best_rows(lots, move, slopes, left, onward)
    ]
    now, weights = lots.chances(crib), np.abs(slopes) ** 0.5
    changes: list[Floats] = []
    for _, place, row in sorted((one for one in found if one[0] > 0), reverse=True):
        change = weights * (lots.chances((*crib[:place], row, *crib[place:])) - now)
        change /= np.linalg.norm(change) or 1
        if all(change @ other < _ALIKE for other in changes):
            changes.append(change)
            yield place, row


def _best_rows(
    every: Lots, move: str, slopes: Floats, left: Floats, onward: Floats
) -> Iterator[tuple[float, int, Row]]:
    """For each kind of player, the best rows with one move, after their gains and places."""
    (scene, lot, kind, copies, _), at, words = every.columns, every.fitting(move, ()), every.words
    lots, row = np.unique(lot[at], return_inverse=True)
    met, column = np.unique(kind[at], return_inverse=True)
    heads, sums = np.zeros((2, len(lots), len(met)))
    np.add.at(heads, (row, column), copies[at])
    np.add.at(sums, (row, column), copies[at] * slopes[at])
    players = [player for one in met if (player := every.kinds[one].player)]
    asked = words.who.items() if players else ()
    whos, fit = _conjunctions({name: [*map(holds, players)] for name, holds in asked}, len(met))
    seen, firsts, group = np.unique(scene[lots], return_index=True, return_inverse=True)
    held = {name: every.holds(name)[lots[firsts]] for name in words.when}
    whens, hold = _conjunctions(held, len(seen))
    by_scene = csr_array((np.ones(len(lots)), (group, np.arange(len(lots)))))
    heads, sums = csr_array(heads) @ fit.T, csr_array(sums) @ fit.T
    means, best = sums / np.maximum(heads, 1), np.full((len(whens), len(whos)), -np.inf)
    places = np.zeros(best.shape, np.int64)
    for place, (reach, rest) in enumerate(zip(left[:, lots], onward[:, lots], strict=True)):
        if reach.any() and not (place and np.array_equal(reach, left[place - 1, lots])):
            gains = by_scene @ (reach[:, None] * (heads > 0) * (means - rest[:, None]))
            gains = hold @ gains.astype(np.float32)
            places[gains > best], best = place, np.maximum(best, gains)
    best -= COST * (1 + np.add.outer([*map(len, whens)], [*map(len, whos)]))
    for who, when in enumerate(best.argmax(axis=0)):
        for one in dict.fromkeys([when, 0]):
            yield float(best[one, who]), int(places[one, who]), Row(move, whens[one], whos[who])


def _conjunctions(
    conditions: Mapping[str, Flags | list[bool]], cases: int
) -> tuple[list[tuple[str, ...]], NDArray[np.float32]]:
    """The shortest conjunction for each set of cases that one can pick out, and those sets."""
    width, everything = (cases + 7) // 8, (1 << cases) - 1
    found: dict[int, tuple[str, ...]] = {everything: ()}
    for name, holds in conditions.items():
        found.setdefault(int.from_bytes(np.packbits(holds, bitorder="little"), "little"), (name,))
    for (one, first), (other, second) in combinations(list(found.items()), 2):
        found.setdefault(one & other, first + second)
    found.pop(0, None)
    packed = np.frombuffer(b"".join([one.to_bytes(width, "little") for one in found]), np.uint8)
    sets = np.unpackbits(packed.reshape(-1, width), axis=1, count=cases, bitorder="little")
    return list(found.values()), sets.astype(np.float32)
