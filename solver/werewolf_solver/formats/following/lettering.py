"""Letterings drawn by lot, kept without listing them.

A side draws one of up to 9! letterings, but the draw only matters once two players whom it could
have swapped are told apart. So each letter holds a *pool* of seats: the letters that hold the same
pool are matched to its seats uniformly at random. Pools are split as play requires.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from werewolf_models.mansion.facts import NOBODY, TWO_DIE, Facts, renamed

Pool = tuple[int, ...]
Lettering = tuple[Pool, ...]
"""Each letter's pool. A dead player's letter has an empty one."""

Mark = tuple[tuple[str, str, bool], ...]


def split(lettering: Lettering, parts: Iterable[Collection[int]]) -> list[Lettering]:
    """The equally likely ways for each pool to lie wholly inside or outside each set of seats."""
    ways = [lettering]
    for part in parts:
        for pool in {pool: None for pool in ways[0] if len(pool) > 1}:
            inside = tuple([seat for seat in pool if seat in part])
            if 0 < len(inside) < len(pool):
                ways = [new for way in ways for new in _divide(way, pool, inside)]
    return ways


def _divide(lettering: Lettering, pool: Pool, inside: Pool) -> Iterator[Lettering]:
    outside = tuple([seat for seat in pool if seat not in inside])
    letters = [letter for letter, held in enumerate(lettering) if held == pool]
    rest = [outside if held == pool else held for held in lettering]
    for chosen in combinations(letters, len(inside)):
        yield tuple([inside if letter in chosen else held for letter, held in enumerate(rest)])


def settle(lettering: Lettering, letters: Iterable[int]) -> list[Lettering]:
    """The equally likely ways for each of these letters to stand for one seat."""
    ways = [lettering]
    for letter in letters:
        if len(ways[0][letter]) > 1:
            ways = [_give(way, letter, seat) for way in ways for seat in way[letter]]
    return ways


def _give(lettering: Lettering, letter: int, seat: int) -> Lettering:
    pool = lettering[letter]
    rest = tuple([other for other in pool if other != seat])
    pools = [rest if held == pool else held for held in lettering]
    pools[letter] = (seat,)
    return tuple(pools)


def seats_of(lettering: Lettering) -> list[int]:
    """One seat for each letter: any will do where the seats of each pool are alike."""
    unused = {pool: iter(pool) for pool in lettering}
    return [next(unused[pool], NOBODY) for pool in lettering]


def told_apart(facts: Facts) -> list[set[int]]:
    """Sets of seats such that the facts say the same of any two seats that no set separates."""
    parts: dict[Hashable, set[int]] = defaultdict(set)
    for fact in facts:
        if fact.other != NOBODY:
            parts[fact.seat].add(fact.seat)
            parts[fact.other].add(fact.other)
        elif fact.seat != NOBODY:
            parts[fact.kind, fact.word].add(fact.seat)
    return list(parts.values())


def mentioned(facts: Facts) -> list[int]:
    """The seats that the facts name, in order of appearance."""
    seats = dict.fromkeys(seat for fact in facts for seat in (fact.seat, fact.other))
    return [seat for seat in seats if seat != NOBODY]


def marks(facts: Facts, players: int) -> list[Mark]:
    """What the facts say of each seat, in terms that no lettering changes."""
    said: list[list[tuple[str, str, bool]]] = [[] for _ in range(players)]
    for kind, seat, other, word in facts:
        if seat != NOBODY:
            said[seat].append((kind, word, True))
        if other != NOBODY:
            said[other].append((kind, word, kind == TWO_DIE))
    return [tuple(sorted(mark)) for mark in said]


def fitting(when: Facts, facts: Facts, players: int) -> list[Lettering]:
    """The equally likely letterings under which `when`, in letters, is `facts`, in seats."""
    of_letter, of_seat = marks(when, players), marks(facts, players)
    if sorted(of_letter) != sorted(of_seat):
        return []
    pools = tuple(
        tuple([seat for seat in range(players) if of_seat[seat] == mark]) for mark in of_letter
    )
    linked = mentioned(tuple([fact for fact in when if fact.other != NOBODY]))
    ways = settle(pools, linked)
    return [way for way in ways if renamed(when, dict(enumerate(seats_of(way)))) == facts]


def pattern(action: Facts, kinds: Sequence[Hashable]) -> Facts:
    """The action moved to the first seats of each kind: equal patterns mean actions alike."""
    unused: dict[Hashable, list[int]] = defaultdict(list)
    for seat in reversed(range(len(kinds))):
        unused[kinds[seat]].append(seat)
    return renamed(action, {seat: unused[kinds[seat]].pop() for seat in mentioned(action)})
