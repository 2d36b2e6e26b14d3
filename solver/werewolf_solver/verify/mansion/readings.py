"""A table as it is read, with a number for each place in it up to seating.

The seats are sorted by their pools' first letters. Those that the table has forgotten come last.
"""

from collections import defaultdict
from functools import cache
from typing import Any, Final

from werewolf_models.errors import TooLargeError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Fact, Facts, renamed
from werewolf_solver.formats.following.book import NOTHING, Book, Number, Observed, Rows, relettered
from werewolf_solver.formats.following.lettering import (
    Lettering,
    mentioned,
    seats_of,
    settle,
    split,
    told_apart,
)
from werewolf_solver.verify.mansion.events import NO_FACTS, Event, Events, Numbering, seated

SILENT: Final = 0
"""The reading of a table that has no more to say."""
SILENCE, FAULT = -1, -2
"""In place of a move's pattern. At a fault, the table names a letter that it does not have."""
GONE: Final = (Fact("the side is gone"),)

_TURN: Final = Fact("the side is to move")
_KNOWN: Final = "known: "
_UNSTARTED: Final = -1
_SPOILT: Final = 1

_OCCASIONS: Final = (
    (say.NOBODY_DIES, say.ONE_DIES, say.TWO_DIE, say.LOOKS, say.GUARDS),
    (say.SAYS,),
    (say.CLAIMS, say.PASSES, say.VOUCHES, say.NAMES),
    (say.ACCUSE, say.ACCUSE_NOBODY),
    (say.EXECUTE, say.SKIP, say.VOTE, say.VOTE_NOBODY, say.DISSENTS, say.DISSENTERS),
    (say.SENT, say.SHORTLISTED, say.EVERYONE_SHORTLISTED, say.SHORTLIST_SIZE),
)
"""Kinds of fact that a side observes on one occasion at most between two of its moves.

A step that asks only about occasions that are past is read at once, so that readings meet early.
This is not taken on trust: a reading is spoilt if such an occasion comes again.
"""
_OCCASION: Final = {kind: 2 << at for at, kinds in enumerate(_OCCASIONS) for kind in kinds}
_ANY_TIME: Final = 1

Topics = frozenset[tuple[str, str]]
Reading = tuple[int, int, Observed, int]


@cache
def turn(known: Facts) -> Facts:
    """What tells a table that its side is to move, and knows these facts."""
    return (_TURN, *[fact._replace(kind=_KNOWN + fact.kind) for fact in known])


class Readings:
    """A reading is a step, a lettering, and the facts and occasions since the last move.

    Once the side is to move, the step is replaced by the rows that apply. Before the first move
    there is only the event of all that was observed.
    """

    def __init__(self, book: Book, events: Events) -> None:
        self._book, self._events, self._seats = book, events, events.seats
        self._unmarked = bytes(self._seats)
        self._readings: Numbering[Any] = Numbering([SILENT, _SPOILT])
        self._letterings: Numbering[Lettering] = Numbering()
        self._rows: dict[int, Rows] = {}
        self._alike: dict[Topics, Topics] = {}
        self._topics, self._asks = cache(self._topics_of), cache(self._occasions_of)
        self._parted = cache(self._part)
        self._bearing = cache(self._bear)
        self._noted = cache(self._note)
        self._changed = cache(self._change)
        self._sorted = cache(self._sort)
        self.blank = self._readings[_UNSTARTED, *events.nothing, 0]

    def hear(self, reading: int, pattern: int, parts: bytes) -> list[tuple[Any, ...]]:
        """After an event: the chance of each next reading, and each seat's pool there."""
        book = self._book
        if reading == _SPOILT:
            if self._parted(pattern, parts)[1] is not None:
                raise TooLargeError(f"an `if` of {book.name} would have to span two days")
            return [(book.one, _SPOILT, self._unmarked)]
        step, lettering, observed, past = self._readings.things[reading]
        if step == _UNSTARTED:
            return self._start(self._events.facts(lettering, observed), pattern, parts)
        ways, occasions, moves = self._bearing(lettering, pattern, parts, self._topics(step))
        if not ways:
            return [(book.one, SILENT, self._unmarked)]
        if occasions & past:
            return self.hear(_SPOILT, pattern, parts)
        chance, rows = book.one / len(ways), []
        for way, pools, facts in ways:
            seen = observed | (book.asked[step] & facts) if facts else observed
            if moves:
                rows.append((chance, *self._ready(book.rows(step, seen), way, seen, pools)))
            else:
                rows += self._ahead(chance, (step, way, seen, past | occasions), pools)
        return rows

    def _ahead(self, chance: Number, reading: Reading, pools: bytes) -> list[tuple[Any, ...]]:
        """The readings after all the rows with no move that nothing can change any more."""
        book, (step, lettering, observed, past) = self._book, reading
        if self._asks(step) & ~past:
            return [(chance, self._readings[reading], pools)]
        rows = book.rows(step, observed)
        ways = [[] if row.do else self._changed(lettering, (), row.letters) for row in rows]
        if any(len(its) != 1 for its in ways):
            return [(chance, self._readings[reading], pools)]
        found: dict[tuple[int, bytes], Number] = {} if rows else {(SILENT, self._unmarked): chance}
        for (share, _, letters, then), ((_, way, moved),) in zip(rows, ways, strict=True):
            ends = [(chance * share, SILENT, self._unmarked)]
            if then is not None:
                onward = then, way, self._kept(observed, letters, then), past
                ends = self._ahead(chance * share, onward, pools.translate(moved.ljust(256)))
            if len(rows) == 1:
                return ends
            for part, number, marks in ends:
                found[number, marks] = found.get((number, marks), 0) + part
        return [(part, *end) for end, part in found.items()]

    def _kept(self, observed: Observed, letters: tuple[int, ...], step: int) -> Observed:
        """What bears on a step, of what was observed before a change of letters."""
        asked = self._book.asked[step]
        return asked & relettered(observed, letters) if asked and observed else NOTHING

    def _topics_of(self, step: int) -> Topics:
        topics = frozenset(self._book.topics(step))
        return self._alike.setdefault(topics, topics)

    def _occasions_of(self, step: int) -> int:
        return sum({_OCCASION.get(kind, _ANY_TIME) for kind in self._book.kinds(step)})

    def draw(self, reading: int) -> list[tuple[Any, ...]]:
        """Each row's chance and event, the next reading, its pools, and how many had a letter.

        After a row with no move, the side has yet to draw again.
        """
        silence = SILENCE, self._unmarked, SILENT, self._unmarked, self._seats
        if reading == SILENT:
            return [(self._book.one, *silence)]
        rows, lettering, observed = self._readings.things[reading]
        lettered = len(self._letterings.things[lettering])
        drawn: dict[tuple[Any, ...], Number] = defaultdict(int)
        for chance, do, letters, step in self._rows[rows]:
            ways = self._changed(lettering, do, letters)
            if not ways:
                drawn[FAULT, *silence[1:]] += chance
            for move, way, pools in ways:
                if step is None:
                    row = (*move, SILENT, self._unmarked, lettered) if do else silence
                elif do:
                    row = *move, self._readings[step, way, NOTHING, 0], pools, lettered
                else:
                    seen = self._kept(observed, letters, step)
                    onward = self._ready(self._book.rows(step, seen), way, seen, pools)
                    row = NO_FACTS, self._unmarked, *onward, lettered
                drawn[row] += chance / len(ways)
        return [(chance, *row) for row, chance in drawn.items()]

    def _ready(
        self, rows: Rows, lettering: int, observed: Observed, pools: bytes
    ) -> tuple[int, bytes]:
        """The reading at these rows, or further on if they only lead to one other step."""
        book = self._book
        while len(rows) == 1 and not rows[0].do and (step := rows[0].next) is not None:
            if letters := rows[0].letters:
                ways = self._changed(lettering, (), letters)
                if len(ways) != 1:
                    break
                ((_, lettering, onward),) = ways
                pools = pools.translate(onward.ljust(256))
            observed = self._kept(observed, letters, step)
            rows = book.rows(step, observed)
        if not rows:
            return SILENT, self._unmarked
        if observed and all(row.do for row in rows):
            observed = NOTHING
        self._rows[id(rows)] = rows
        return self._readings[id(rows), lettering, observed], pools

    def _start(self, earlier: Facts, pattern: int, parts: bytes) -> list[tuple[Any, ...]]:
        book, (seen, known) = self._book, self._parted(pattern, parts)
        first = tuple(sorted(earlier + seen))
        if known is None and seen != GONE:
            pattern, parts = self._events.ways(first)[0]
            return [(book.one, self._readings[_UNSTARTED, pattern, bytes(sorted(parts)), 0], parts)]
        first = book.heeded(first)
        rows, letterings = book.opening(first)
        if known is None or not letterings:
            return [(book.one, SILENT, self._unmarked)]
        found = []
        for lettering in letterings:
            way, pools = self._sorted(lettering)
            observed = frozenset(seated(first + known, seats_of(lettering)))
            found.append((book.one / len(letterings), *self._ready(rows, way, observed, pools)))
        return found

    def _part(self, pattern: int, parts: bytes) -> tuple[Facts, Facts | None]:
        """What is seen and, if the side is to move, what it knows."""
        facts = self._events.facts(pattern, parts)
        seen = [fact for fact in facts if fact != _TURN and not fact.kind.startswith(_KNOWN)]
        known = [f._replace(kind=f.kind[len(_KNOWN) :]) for f in facts if f.kind.startswith(_KNOWN)]
        return tuple(seen), tuple(known) if _TURN in facts else None

    def _bear(
        self, lettering: int, pattern: int, parts: bytes, topics: Topics
    ) -> tuple[list[tuple[int, bytes, Observed]], int, bool]:
        """The ways to note an event, none if the side is gone; its occasions; whether it moves."""
        seen, known = self._parted(pattern, parts)
        facts = tuple([fact for fact in seen + (known or ()) if (fact.kind, fact.word) in topics])
        occasions = sum({_OCCASION.get(fact.kind, 0) for fact in seen})
        return [] if seen == GONE else self._noted(lettering, facts), occasions, known is not None

    def _note(self, lettering: int, facts: Facts) -> list[tuple[int, bytes, Observed]]:
        ways = split(self._letterings.things[lettering], told_apart(facts))
        return [(*self._sorted(way), frozenset(seated(facts, seats_of(way)))) for way in ways]

    def _change(
        self, lettering: int, do: Facts, letters: tuple[int, ...]
    ) -> list[tuple[Event, int, bytes]]:
        """The equally likely ways for a row to go: the move, the new lettering and its pools."""
        pools, named = self._letterings.things[lettering], mentioned(do)
        if max((*named, *letters), default=-1) >= len(pools):
            return []
        kept = {pools[old] for old in letters}
        dropped = [old for old, pool in enumerate(pools) if old not in letters and pool in kept]
        return [
            (
                self._events.ways(renamed(do, {letter: way[letter][0] for letter in named}))[0],
                *self._sorted(tuple([way[old] for old in letters]) or way),
            )
            for way in settle(pools, named + dropped)
        ]

    def _sort(self, lettering: Lettering) -> tuple[int, bytes]:
        """The lettering's number once the seats are sorted, and where each seat's pool begins."""
        pools, moved, place = bytearray([len(lettering)] * self._seats), {}, 0
        for pool in dict.fromkeys(lettering):
            moved[pool] = tuple(range(place, place + len(pool)))
            for seat in pool:
                pools[seat] = place
            place += len(pool)
        return self._letterings[tuple([moved[pool] for pool in lettering])], bytes(pools)
