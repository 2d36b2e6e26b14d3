"""Numbers for sets of facts and for worlds, up to seating."""

from functools import cache
from hashlib import blake2b
from typing import Final, NamedTuple

from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import DEAD, Fact, Facts, renamed
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Position
from werewolf_solver.mansion.graph.rows import Rows
from werewolf_solver.mansion.graph.seating import (
    GONE,
    MAX_SEATS,
    PATTERN_COLUMNS,
    PatternArrays,
    packed,
    unpacked,
)
from werewolf_solver.mansion.seat_order import Colouring, Order, canonical, order_of

NOTHING: Final = 0
"""The pattern of no facts."""
NOTED: Final = "noted"
"""The kind of the facts that spell out a side's notes."""

Seated = tuple[int, int]
"""A pattern and a colouring: a set of facts, or a world, with its seats."""
Notes = tuple[int, ...]
"""The living seats that a side has singled out in secret, the earliest first."""


class World(NamedTuple):
    """A position of the rules, with the notes of each side but the Village."""

    position: Position
    notes: tuple[Notes, ...]


def noted(notes: Notes, kind: str = NOTED) -> list[Fact]:
    """Notes as facts."""
    return [Fact(kind, seat, word=str(place)) for place, seat in enumerate(notes)]


class Patterns:
    """The patterns met so far. Their numbers follow the order of meeting, and their digests not."""

    def __init__(self, game: Mansion) -> None:
        self._game = game
        self._ranks = {card: chr(65 + at) for at, card in enumerate(cards(game.config))}
        self._numbers: dict[Facts, int] = {}
        self._wordings: list[Facts] = []
        self._worlds: dict[int, World] = {}
        self._rows, self._symmetries = Rows(PATTERN_COLUMNS), Rows(1)
        self._seated: list[dict[Facts, Seated]] = [{} for _ in range(MAX_SEATS + 1)]
        self._seated_worlds: dict[World, Seated] = {}
        self._publics: dict[Position, tuple[int, int, int]] = {}
        self._extended: dict[tuple[int, int, Facts], tuple[int, Colouring]] = {}
        self._frame = cache(self._find_frame)
        self.seated((), 1)

    @property
    def arrays(self) -> PatternArrays:
        """The patterns as kernels read them."""
        return PatternArrays(self._rows.array, self._symmetries.array.reshape(-1))

    def seated(self, facts: Facts, seats: int) -> Seated:
        """The pattern and the colouring of some facts."""
        found = self._seated[seats].get(facts)
        if found is None:
            pattern, colourings = self.colourings(facts, seats)
            found = self._seated[seats][facts] = pattern, packed(colourings[0])
        return found

    def seated_with(self, known: Facts, more: Facts, seats: int) -> Seated:
        """`seated` for two sets of facts together. It is quick where the first is a common one."""
        pattern, order, places = self._frame(known, seats)
        key = pattern, seats, renamed(more, places)
        found = self._extended.get(key)
        if found is None:
            both, (colouring, *_) = self.colourings(self._wordings[pattern] + key[2], seats)
            found = self._extended[key] = both, colouring
        return found[0], packed(map(found[1].__getitem__, order))

    def _find_frame(self, facts: Facts, seats: int) -> tuple[int, Order, dict[int, int]]:
        """The pattern of some facts, and each seat's place in it: in a row, and by seat."""
        pattern, colouring = self.seated(facts, seats)
        places = order_of(order_of(unpacked(colouring, seats)))
        return pattern, places, dict(enumerate(places))

    def colourings(self, facts: Facts, seats: int) -> tuple[int, list[Colouring]]:
        """The pattern of some facts, and each colouring that turns its wording into them."""
        wording, colourings = canonical([(0,) * seats], facts)
        if wording not in self._numbers:
            self._add(wording, colourings, (0, 0, 0, 0))
        return self._numbers[wording], colourings

    def wording(self, pattern: int) -> Facts:
        """A pattern's facts, in canonical order."""
        return self._wordings[pattern]

    def facts(self, pattern: int, colouring: int, seats: int) -> Facts:
        """The facts that `seated` gave these numbers."""
        order = order_of(unpacked(colouring, seats))
        return renamed(self._wordings[pattern], dict(enumerate(order)))

    def seated_world(self, world: World) -> Seated:
        """The pattern of a world's living, and a colouring in which its dead are GONE."""
        found = self._seated_worlds.get(world)
        if found is None:
            roles = world.position.roles
            wording, colourings = canonical([(0,) * len(roles)], self._describe(world))
            if wording not in self._numbers:
                self._add_world(wording, colourings, world)
            pairs = zip(roles, colourings[0], strict=True)
            colouring = packed([GONE if role == DEAD else colour for role, colour in pairs])
            found = self._seated_worlds[world] = self._numbers[wording], colouring
        return found

    def world(self, pattern: int) -> World:
        """A world in canonical order."""
        return self._worlds[pattern]

    def position(self, pattern: int, colouring: int) -> Position:
        """A world's position, or a public one, with its seats."""
        position = self._worlds[pattern].position
        return position.reseated(order_of(order_of(unpacked(colouring, len(position.roles)))))

    def _describe(self, world: World, title: str = "world") -> Facts:
        """Facts that say all there is to a world. Seats sort by their claims, in deck order."""
        (phase, roles, claims, pending, memory), ranks = world.position, self._ranks
        facts = [Fact(title, word=str(phase))]
        for seat, role in enumerate(roles):
            if role != DEAD:
                facts.append(Fact(ranks.get(claims[seat], "@"), seat, word=role))
        facts += [Fact("pending " + kind, seat, to, word) for kind, seat, to, word in pending]
        facts += [Fact("memory " + kind, seat, to, word) for kind, seat, to, word in memory]
        for side, notes in enumerate(world.notes):
            if notes:
                facts += noted(notes, f"{NOTED} {side}")
        return tuple(facts)

    def _add(self, wording: Facts, colourings: list[Colouring], rest: tuple[int, ...]) -> int:
        number = self._numbers[wording] = len(self._wordings)
        self._wordings.append(wording)
        first = len(self._symmetries)
        for colouring in colourings[1:]:
            change = dict(zip(colourings[0], colouring, strict=True))
            self._symmetries.append((packed(change.get(c, c) for c in range(MAX_SEATS)),))
        digest = int.from_bytes(blake2b(repr(wording).encode(), digest_size=7).digest())
        self._rows.append((digest, first, len(self._symmetries), *rest))
        return number

    def _add_world(self, wording: Facts, colourings: list[Colouring], world: World) -> None:
        order = order_of(colourings[0])[: len(world.position.living)]
        position = world.position.reseated(order)
        notes = tuple([tuple(map(order.index, own)) for own in world.notes])
        liars = self._game.liars(position)
        lying = packed([seat in liars for seat in range(len(order))])
        number = self._add(wording, colourings, (*self._public(position), lying))
        self._worlds[number] = World(position, notes)

    def _public(self, position: Position) -> tuple[int, int, int]:
        """The pattern of what the Village decides on, its colouring, and each seat's rank."""
        public = self._game.public(position)
        moves = self._game.mover(position) == VILLAGE
        if public not in self._publics:
            facts = self._describe(World(public, ()), "public")
            wording, colourings = canonical([(0,) * len(public.roles)], facts)
            if wording not in self._numbers:
                number = self._add(wording, colourings, (0, 0, 0, 0))
                self._worlds[number] = World(public.reseated(order_of(colourings[0])), ())
            ranks = packed(map(min, zip(*colourings, strict=True)))
            self._publics[public] = self._numbers[wording], packed(colourings[0]), ranks
        pattern, colouring, ranks = self._publics[public]
        return (pattern, colouring, ranks) if moves else (NOTHING, 0, self._by_claim(position))

    def _by_claim(self, position: Position) -> int:
        keys = [self._ranks.get(claim, "@") for claim in position.claims]
        return packed(map(sorted(keys).index, keys))
