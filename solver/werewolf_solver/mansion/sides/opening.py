"""The deal and the claims: each side's choices, and the first days that they lead to."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import NamedTuple

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards, claimable
from werewolf_models.mansion.facts import NOBODY
from werewolf_solver.mansion.bits.worlds import (
    FOX_AT,
    SEER,
    WEREWOLF,
    WORDS,
    as_seat_list,
    entry,
    moved,
)
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.sides.graph import Graph, GraphTooLargeError
from werewolf_solver.mansion.sides.layout import Floats
from werewolf_solver.mansion.sides.rules import FOX_STRAYED, MEMORY_AT
from werewolf_solver.mansion.sides.symmetry import canonical

_MOST_NAMINGS = 5_000

Speech = tuple[tuple[int, int], ...]
"""Each Werewolf's claim and whom they name, with the Werewolves in the first seats."""
Profile = tuple[int, ...]
"""The claims of the Werewolves and the Fox together, sorted."""
Pair = tuple[int, int]
"""The numbers of the Werewolves' choice and of the Fox's."""


class Roots(NamedTuple):
    """The slots of the first days, each with its chance given the two choices that lead to it."""

    nodes: Ints
    slots: Ints
    chances: Floats
    werewolves: Ints
    fox: Ints
    by_names: dict[int, tuple[int, int]]
    """For the names as `Claims.seated` gives them: the node, and each seat's number there."""


class Claims:
    """What the liars of a deck may claim, up to seating. Choice 0 is to claim Villager.

    The deal is uniform and every strategy is symmetric, so choices that differ only by seating
    are worth the same. Without a Fox, its one choice is to claim nothing.
    """

    def __init__(self, config: MansionConfig) -> None:
        self.config = config
        self.seats = len(cards(config))
        self.names = bool(config.first_night_look and config.seers)
        roles = [WORDS.index(role) for role in claimable(config)]
        self.fox: list[tuple[int, ...]] = [(role,) for role in roles] if config.foxes else [()]
        self._honest = [WORDS.index(role) for role in cards(config) if WORDS.index(role) < WEREWOLF]
        speeches = {
            min(_reseatings(tuple(zip(claims, named, strict=True))))
            for claims in combinations_with_replacement(roles, config.werewolves)
            for named in product(*(self._nameable(seat, role) for seat, role in enumerate(claims)))
        }
        self.werewolves = sorted(speeches, key=lambda s: (sum(role > 0 for role, _ in s), s))
        self._numbers = {
            seated: number
            for number, speech in enumerate(self.werewolves)
            for seated in _reseatings(speech)
        }
        self._seatings = Counter(self._numbers.values())

    def profile(self, pair: Pair) -> Profile:
        """What the table hears of two choices, apart from the names."""
        return tuple(sorted((*(role for role, _ in self.werewolves[pair[0]]), *self.fox[pair[1]])))

    def open(self, graph: Graph, pairs: Sequence[Pair], by_fox: Container[Pair]) -> Roots:
        """Add the first days of some pairs of choices that share one profile.

        In those `by_fox`, the Fox strays from the claims that it plays.
        """
        claims = self.heard(self.profile(pairs[0]))
        seers = [seat for seat, role in enumerate(claims) if role == SEER]
        namings = Counter(self.seated(claims, names)[1] for names in self.namings(seers))
        claim_orders = math.prod(map(math.factorial, Counter(claims).values()))
        deal_orders = math.factorial(self.config.villagers) * math.factorial(self.config.werewolves)
        rows, by_names = [], {}
        for names, seatings in namings.items():
            found = [
                (world | FOX_STRAYED if pair in by_fox else world, chance, pair)
                for world, chance, pair in self._worlds(claims, names)
                if pair in pairs
            ]
            if not found:
                continue
            worlds = np.array([world for world, _, _ in found])
            node, new_seats = graph.add_opening(self.seats, as_seat_list(claims), names, worlds)
            by_names[names] = node, new_seats
            first = graph.keys.starts[node + 1] - len(worlds)
            for world, chance, pair in found:
                slot = first + np.searchsorted(graph.worlds(node), moved(world, new_seats))
                rows.append((node, slot, chance * seatings * deal_orders / claim_orders, *pair))
        nodes, slots, chances, werewolves, fox = map(np.array, zip(*rows, strict=True))
        return Roots(nodes, slots, chances, werewolves, fox, by_names)

    def heard(self, profile: Profile) -> list[int]:
        """Everyone's claims, sorted."""
        return sorted((*self._honest, *profile))

    def seated(self, claims: Sequence[int], names: int) -> tuple[int, int]:
        """Each seat's number in the canonical seating of what was said, and the names there."""
        everyone = (1 << self.seats) - 1
        new_seats, key, _ = canonical(everyone, as_seat_list(claims), names, np.zeros(0, np.int64))
        return new_seats, int(key[0])

    def namings(self, seers: Sequence[int]) -> Iterator[int]:
        """Every way in which these claimed Seers may name other players."""
        if not self.names:
            seers = ()
        if (self.seats - 1) ** len(seers) > _MOST_NAMINGS:
            raise GraphTooLargeError
        for named in product(*([to for to in range(self.seats) if to != seat] for seat in seers)):
            yield sum(to + 1 << 4 * seat for seat, to in zip(seers, named, strict=True))

    def _nameable(self, seat: int, role: int) -> list[int]:
        if not (self.names and role == SEER):
            return [NOBODY]
        return [other for other in range(self.config.werewolves + seat + 1) if other != seat]

    def _worlds(self, claims: list[int], names: int) -> Iterator[tuple[int, float, Pair]]:
        """The worlds that fit, the chance of these very words in each, and the choices made."""
        seats = range(self.seats)
        for pack in combinations(seats, self.config.werewolves):
            outsiders = [seat for seat in seats if seat not in pack]
            for foxes in combinations(outsiders, self.config.foxes):
                honest = [seat for seat in outsiders if seat not in foxes]
                if [claims[seat] for seat in honest] != self._honest:
                    continue
                named = [entry(names, seat) - 1 for seat in seats]
                if any(named[seat] in (*pack, *foxes) for seat in honest):
                    continue
                place = {seat: at for at, seat in enumerate((*pack, *outsiders))} | {NOBODY: NOBODY}
                speech = _tidy(tuple((claims[seat], place[named[seat]]) for seat in pack))
                number = self._numbers[speech]
                strangers = len({to for _, to in speech if to >= len(pack)})
                ways = self._seatings[number] * math.perm(len(outsiders), strangers)
                if self.names:
                    ways *= len(honest) - 1
                    ways *= self.seats - 1 if any(claims[fox] == SEER for fox in foxes) else 1
                world = sum(1 << seat for seat in pack) + sum(1 << FOX_AT + fox for fox in foxes)
                pair = number, self.fox.index(tuple(claims[fox] for fox in foxes))
                yield world | number << MEMORY_AT, 1 / ways, pair


def _tidy(speech: Speech) -> Speech:
    """The speech with the outsiders numbered in the order in which they are named."""
    strangers = list(dict.fromkeys(to for _, to in speech if to >= len(speech)))
    return tuple(
        (role, len(speech) + strangers.index(to) if to in strangers else to) for role, to in speech
    )


def _reseatings(speech: Speech) -> set[Speech]:
    """The speech under every order of the Werewolves."""
    result = set()
    for order in permutations(range(len(speech))):
        place = {old: new for new, old in enumerate(order)}
        said = (speech[old] for old in order)
        result.add(_tidy(tuple((role, place.get(to, to)) for role, to in said)))
    return result
