"""A crib followed on the plain rules, as a person would: with real seats, and no saving."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from werewolf_models.errors import TooLargeError
from werewolf_models.game import END
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import IS, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion, Seen
from werewolf_models.mansion.position import Position
from werewolf_solver.mansion.seat_order import Order, canonical, order_of, reordered
from werewolf_solver.table.crib import liars
from werewolf_solver.table.crib.conditions import View, Vocabulary
from werewolf_solver.table.crib.rows import Crib, draw
from werewolf_solver.table.crib.village import Village

Worlds = frozenset[Position]
_POSITIONS = 1 << 17
"""So many are remembered. Simulated games meet ever new seatings."""
_MOST_WORLDS = 20_000


class Deduction(NamedTuple):
    """The worlds that fit what the Village has observed, and its move since. At first, none."""

    worlds: Worlds = frozenset()
    move: Facts = ()


class Following:
    """One side's crib as a policy, whose memory is a `Deduction`."""

    start = Deduction()

    def __init__(self, game: Mansion, side: int, crib: Crib) -> None:
        self._game, self._side, self._crib = game, side, crib
        cache, few = lru_cache(_POSITIONS), lru_cache(_POSITIONS // 16)
        self._village, self._words = Village(game), Vocabulary(game.rules, side)
        self._onward, self._sorted = cache(self._run), few(self._sort)
        self._first, self._view = few(self._first_worlds), few(self._look)
        self._bits, self._moved = cache(self._words.bits), cache(Position.reseated)
        self._plan = cache(self._village.mix)

    def after(self, memory: Deduction, position: Position, action: Facts, seen: Seen) -> Deduction:
        """The memory after a move from a position."""
        if self._game.mover(position) == VILLAGE:
            memory = Deduction(self._sorted(memory)[()], action)
        if not (heard := seen[VILLAGE]):
            return memory
        return Deduction(self._sorted(memory)[heard] if memory.worlds else self._first(heard))

    def view(self, memory: Deduction) -> View:
        """What can be told from a memory."""
        return self._view(memory.worlds)

    def mix(self, memory: Deduction, position: Position) -> dict[Facts, float]:
        """The chance of each move. Of the position, only what the side knows is used."""
        game, view = self._game, self.view(memory)
        if self._side == VILLAGE:
            return self._plan(self._crib, game.public(position), view)
        moves, known = game.actions(position), game.known(position, self._side)
        by_default = default_actions(game, position)
        usual = [move in by_default for move in moves]
        readings = (liars.read(known, move, usual=u) for move, u in zip(moves, usual, strict=True))
        options = [liars.option(reading, view) for reading in readings]
        chances = draw(self._words, self._crib, view.scene, options, usual)
        return dict(zip(moves, chances, strict=True))

    def reseated(self, memory: Deduction, order: Order) -> Deduction:
        """The same with seat ``order[i]`` as seat ``i``."""
        worlds = frozenset([self._moved(world, order) for world in memory.worlds])
        return Deduction(worlds, reordered(memory.move, order))

    def marks(self, memory: Deduction) -> list[object]:
        """Something about each seat that does not depend on seating."""
        held = zip(*(world.roles for world in memory.worlds), strict=True)
        return [sorted(roles) for roles in held]

    def _look(self, worlds: Worlds) -> View:
        if not worlds:
            return self._words.unseen()
        bits = reduce(or_, [self._bits(world.roles) for world in worlds])
        return self._words.view(next(iter(worlds)).claims, bits)

    def _run(self, position: Position, move: Facts) -> list[tuple[Facts, Position]]:
        """Each way on until the Village observes something, or else is to move."""
        if not move and self._game.mover(position) == VILLAGE:
            return [((), position)]
        found = []
        for action in [move] if move else self._game.actions(position):
            after, seen = self._game.play(position, action)
            if seen[VILLAGE]:
                found.append((seen[VILLAGE], after))
            elif self._game.mover(after) != END:
                found += self._onward(after, ())
        return found

    def _sort(self, memory: Deduction) -> dict[Facts, Worlds]:
        """The worlds in which the game goes on, by what the Village observes next."""
        found = defaultdict(set)
        for world in memory.worlds:
            for heard, after in self._onward(world, memory.move):
                if self._game.mover(after) != END:
                    found[heard].add(after)
                    _check(found[heard])
        return {heard: frozenset(worlds) for heard, worlds in found.items()}

    def _first_worlds(self, heard: Facts) -> Worlds:
        """The worlds of one deal, in every seating that fits the first observation."""
        game, deck = self._game, cards(self._game.config)
        deal = tuple(Fact(IS, seat, word=card) for seat, card in enumerate(deck))
        blank, words = [(0,) * len(deck)], sorted((fact.kind, fact.word) for fact in heard)
        wording, (colouring, *_) = canonical(blank, heard)
        worlds = set()
        for its, after in self._onward(game.play(game.start(), deal)[0], ()):
            if sorted((f.kind, f.word) for f in its) == words and game.mover(after) != END:
                same, colourings = canonical(blank, its)
                worlds |= {after.reseated(order_of(one)) for one in colourings if same == wording}
        back = order_of(order_of(colouring))
        return frozenset([one.reseated(back) for one in _swapped(worlds, sorted(colouring))])


def _swapped(worlds: set[Position], colours: list[int]) -> Iterator[Position]:
    """Some worlds, with the seats of each colour in every order."""
    seats, waiting = range(len(colours)), list(worlds)
    alike = [at for at in seats[1:] if colours[at] == colours[at - 1]]
    swaps = [(*seats[: at - 1], at, at - 1, *seats[at + 1 :]) for at in alike]
    for world in waiting:
        yield world
        new = {world.reseated(swap) for swap in swaps} - worlds
        worlds |= new
        waiting += new
        _check(worlds)


def _check(worlds: set[Position]) -> None:
    if len(worlds) > _MOST_WORLDS:
        raise TooLargeError(
            f"who may hold which card is deduced from {_MOST_WORLDS:,} worlds at most"
        )
