"""Follow a table exactly, with all its secret draws at once.

What a side has observed and done leaves a distribution over where it is in its table: its
*table state*. That turns any table into plain probabilities for the next move.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Final, NamedTuple, TypeVar

from werewolf_models.mansion.facts import Facts, renamed
from werewolf_solver.formats.following.book import NOTHING, Book, Number, Observed, Rows, relettered
from werewolf_solver.formats.following.lettering import (
    Lettering,
    mentioned,
    seats_of,
    settle,
    split,
    told_apart,
)

K = TypeVar("K")

_DIGITS = 13


class Reading(NamedTuple):
    """A place in a table: the step, the letters, and what was observed since the last move."""

    step: int | None
    lettering: Lettering = ()
    observed: Observed = NOTHING


SILENCE: Final = Reading(None)


class TableState:
    """Readings with their chances or, before the first move, all that was observed.

    A `Follower` makes each distinct one once, so they compare by identity.
    """

    def __init__(self, readings: Mapping[Reading, Number], first: Facts = ()) -> None:
        self.readings, self.first = readings, first


class Decision(NamedTuple):
    """What a side does next. The chances of its moves, of silence and of a fault add to 1."""

    moves: dict[Facts, tuple[Number, TableState]]
    silence: Number
    fault: Number
    """The table names a letter that nobody alive has, or has forgotten a living player."""


def shares(weights: Mapping[K, Number]) -> tuple[Number, frozenset[tuple[K, Number]]]:
    """The total weight, and a key that weights share if they differ only in scale.

    Floats are compared to 13 places, which can move a result by about as little.
    """
    total = sum(weights.values())
    if isinstance(total, float):
        key = [(item, round(weight / total, _DIGITS)) for item, weight in weights.items()]
        return total, frozenset(key)
    return total, frozenset([(item, weight / total) for item, weight in weights.items()])


class Follower:
    """One side's table states, and how observations and moves change them."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self._states: dict[frozenset[tuple[Reading, Number]], TableState] = {}
        self._unstarted = cache(lambda first: TableState({}, first))
        self.blank: TableState = self._unstarted(())
        self.silent = self._state({SILENCE: book.one})
        self.observe = cache(self._observe)
        self.decide = cache(self._decide)

    def _state(self, weights: Mapping[Reading, Number]) -> TableState:
        total, key = shares(weights)
        if key not in self._states:
            self._states[key] = TableState(
                {reading: part / total for reading, part in weights.items()}
            )
        return self._states[key]

    def _merged(self, readings: Iterable[tuple[Reading, Number]]) -> TableState:
        weights: dict[Reading, Number] = defaultdict(int)
        for reading, chance in readings:
            weights[reading] += chance
        return self._state(weights)

    def _observe(self, state: TableState, facts: Facts) -> TableState:
        """The state after an observation."""
        if not state.readings:
            return self._unstarted(tuple(sorted(state.first + facts)))
        steps = {reading.step for reading in state.readings if reading.step is not None}
        if not any((f.kind, f.word) in self.book.topics(step) for step in steps for f in facts):
            return state
        return self._merged(
            noted for item in state.readings.items() for noted in self._note(*item, facts)
        )

    def _note(
        self, reading: Reading, chance: Number, facts: Facts
    ) -> Iterator[tuple[Reading, Number]]:
        """Keep only what some `if` asks about, so that states differ as little as they can."""
        step, lettering, observed = reading
        if step is None:
            yield reading, chance
            return
        topics = self.book.topics(step)
        bearing = tuple([fact for fact in facts if (fact.kind, fact.word) in topics])
        ways = split(lettering, told_apart(bearing))
        for way in ways:
            letters = {seat: letter for letter, seat in enumerate(seats_of(way))}
            new = self.book.asked[step].intersection(renamed(bearing, letters))
            yield Reading(step, way, observed | new), chance / len(ways)

    def _decide(self, state: TableState, known: Facts, living: tuple[int, ...]) -> Decision:
        """The side's next move, given what it always knows and who is alive."""
        after: dict[Facts, list[tuple[Reading, Number]]] = defaultdict(list)
        silence = fault = self.book.one * 0
        for chance, move, reading in self._draws(state, known, living):
            if move is None:
                fault += chance
            elif not move:
                silence += chance
            else:
                after[move].append((reading, chance))
        moves = {
            move: (sum(chance for _, chance in readings), self._merged(readings))
            for move, readings in after.items()
        }
        return Decision(moves, silence, fault)

    def _draws(
        self, state: TableState, known: Facts, living: tuple[int, ...]
    ) -> Iterator[tuple[Number, Facts | None, Reading]]:
        if state.readings:
            for (step, lettering, observed), chance in self.observe(state, known).readings.items():
                rows = () if step is None else self.book.rows(step, observed)
                yield from self._read(rows, lettering, observed, chance, living)
            return
        first = self.book.heeded(state.first)
        rows, letterings = self.book.opening(first)
        for lettering in letterings or [()]:
            letters = {seat: letter for letter, seat in enumerate(seats_of(lettering))}
            observed = frozenset(renamed(first + known, letters))
            chance = self.book.one / max(len(letterings), 1)
            yield from self._read(rows, lettering, observed, chance, living)

    def _read(
        self,
        rows: Rows,
        lettering: Lettering,
        observed: Observed,
        chance: Number,
        living: tuple[int, ...],
    ) -> Iterator[tuple[Number, Facts | None, Reading]]:
        """Draw a row: (chance, the move or () for silence or None for a fault, the next place)."""
        if not rows:
            yield chance, (), SILENCE
        elif not {seat for pool in lettering for seat in pool}.issuperset(living):
            yield chance, None, SILENCE
            return
        for row in rows:
            named = mentioned(row.do)
            if max((*named, *row.letters), default=0) >= len(lettering):
                yield chance * row.chance, None, SILENCE
                continue
            dropped = [old for old in range(len(lettering)) if old not in row.letters]
            ways = settle(lettering, named + dropped if row.letters else named)
            share = chance * row.chance / len(ways)
            for way in ways:
                new = tuple([way[old] for old in row.letters]) or way
                if row.do:
                    move = renamed(
                        row.do, {letter: way[letter][0] for letter in named if way[letter]}
                    )
                    place = SILENCE if row.next is None else Reading(row.next, new)
                    yield share, move if len(move) == len(row.do) else None, place
                elif row.next is None:
                    yield share, (), SILENCE
                else:
                    seen = relettered(observed, row.letters) & self.book.asked[row.next]
                    yield from self._read(self.book.rows(row.next, seen), new, seen, share, living)
