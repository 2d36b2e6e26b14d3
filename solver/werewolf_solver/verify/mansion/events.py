"""Moves and observations as numbers: a *pattern* of facts, and the *part* that each seat plays."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import chain, groupby, permutations, product
from typing import Final, Generic, TypeVar

from werewolf_models.mansion.facts import NOBODY, Facts, renamed
from werewolf_solver.formats.following.lettering import marks

Event = tuple[int, bytes]
H = TypeVar("H", bound=Hashable)

NO_FACTS: Final = 0


class Numbering(dict[H, int], Generic[H]):
    """Gives each thing that is looked up a number."""

    def __init__(self, first: Iterable[H] = ()) -> None:
        self.things = list(first)
        super().__init__({thing: number for number, thing in enumerate(self.things)})

    def __missing__(self, thing: H) -> int:
        self[thing] = number = len(self.things)
        self.things.append(thing)
        return number


def seated(facts: Facts, order: Sequence[int]) -> Facts:
    """The facts with seat ``order[i]`` as seat ``i``."""
    return renamed(facts, {old: new for new, old in enumerate(order)})


def classes_of(order: Sequence[int], kinds: Sequence[Hashable]) -> bytes:
    """For each seat, the place in `order` where its run of one kind begins."""
    classes = bytearray(len(order))
    for place, seat in enumerate(order):
        like = place and kinds[seat] == kinds[order[place - 1]]
        classes[seat] = classes[order[place - 1]] if like else place
    return bytes(classes)


def linked(facts: Facts) -> set[int]:
    """The seats that a fact names together with another."""
    return {seat for fact in facts if fact.other != NOBODY for seat in (fact.seat, fact.other)}


class Events:
    """Facts that differ only in seating share a pattern. Seats with one part can be swapped."""

    def __init__(self, seats: int) -> None:
        self.seats = seats
        self.nothing: Event = NO_FACTS, bytes(seats)
        self._patterns: Numbering[Facts] = Numbering([()])
        self._sorted = cache(self._ways_when_sorted)
        self.ways = cache(self._ways)
        self.facts = cache(self._facts)

    def _ways(self, facts: Facts) -> list[Event]:
        """Every way to give the seats their parts."""
        order = sorted(range(self.seats), key=marks(facts, self.seats).__getitem__)
        pattern, ways = self._sorted(seated(facts, order))
        places = [*map(order.index, range(self.seats))]
        return [(pattern, bytes([parts[place] for place in places])) for parts in ways]

    def _ways_when_sorted(self, facts: Facts) -> tuple[int, list[bytes]]:
        seats, said, pairs = range(self.seats), marks(facts, self.seats), linked(facts)
        choices = []
        for _, run in groupby(seats, key=said.__getitem__):
            twins: list[list[int]] = []
            for seat in run:
                for group in twins:
                    if seat not in pairs or self._swappable(facts, group[0], seat):
                        group.append(seat)
                        break
                else:
                    twins.append([seat])
            choices.append(permutations(twins))
        wordings: dict[Facts, list[bytes]] = {}
        for choice in product(*choices):
            groups = list(chain(*choice))
            order, first = list(chain(*groups)), {s: group[0] for group in groups for s in group}
            parts = classes_of(order, [first[seat] for seat in seats])
            wordings.setdefault(seated(facts, order), []).append(parts)
        return self._patterns[min(wordings)], wordings[min(wordings)]

    def _swappable(self, facts: Facts, one: int, other: int) -> bool:
        same = {seat: seat for seat in range(self.seats)}
        return renamed(facts, same | {one: other, other: one}) == facts

    def _facts(self, pattern: int, parts: bytes) -> Facts:
        """The facts of an event."""
        order = sorted(range(self.seats), key=parts.__getitem__)
        return renamed(self._patterns.things[pattern], dict(enumerate(order)))
