"""The game that is left to one side, the *responder*, when the others' strategies are given.

A *node* is a position and a reading of each table, up to seating; or that with a move that the
responder has just chosen. Python plays each position and reads each place of a table once. Their
combinations, which are far more, are worked out for many nodes at a time.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from werewolf_models.errors import InputError
from werewolf_models.mansion.game import Mansion
from werewolf_solver.formats.following.book import Book
from werewolf_solver.verify.mansion.columns import (
    Tabulated,
    by_rank,
    by_seat,
    joined,
    ranked,
    taken,
    where,
)
from werewolf_solver.verify.mansion.events import NO_FACTS, Events
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile
from werewolf_solver.verify.mansion.policies import Policies, Policy
from werewolf_solver.verify.mansion.positions import FORFEIT, PASSING, Positions
from werewolf_solver.verify.mansion.readings import FAULT, SILENCE, SILENT, Readings
from werewolf_solver.verify.mansion.records import Array, Rows, grown
from werewolf_solver.verify.mansion.work import NODE, Work

# A path is a move from a node, as columns. The last two repeat for each table.
_SOURCE, _CHANCE, _POSITION, _TWINS, _PATTERN, _PARTS, _READING, _POOLS = range(8)
Paths = list[Array]

Strategies = Mapping[int, Book | Policy]


class Nodes:
    """The first nodes are the ends, by winner.

    With two sides, the Village forfeits where its table is silent or illegal. Any other side
    falls back on the default play where its table is silent, and raises InputError if illegal.
    """

    def __init__(self, game: Mansion, strategies: Strategies, work: Work) -> None:
        books = {side: its for side, its in strategies.items() if isinstance(its, Book)}
        policies = {side: its for side, its in strategies.items() if not isinstance(its, Book)}
        self.seats = seats = len(game.rules.deck)
        self.ends = len(game.players)
        self.responder = next((side for side in range(self.ends) if side not in strategies), None)
        self.one = next((book.one for book in books.values()), 1.0)
        self.chances = float if isinstance(self.one, float) else object
        self.work, self.events, self._books = work, Events(seats), books
        self._rules = Positions(
            game, self.events, list(books), Policies(policies, work), self.responder, self.one
        )
        readings = [Readings(book, self.events) for book in books.values()]
        self._blank = [table.blank for table in readings]

        def tabulated(function: Callable[..., Any], integers: int, arrays: int) -> Tabulated:
            return Tabulated(function, Rows(integers, arrays, seats), self.chances, work)

        self._about = tabulated(self._rules.about, 1, 0)
        self._moves = tabulated(self._rules.moves, 1, 0)
        self._play = tabulated(self._rules.play, 2, 1)
        self._hear = [tabulated(table.hear, 2, 1) for table in readings]
        self._draw = [tabulated(table.draw, 1, 0) for table in readings]

        self._nodes = Rows(2 + len(books), 1 + len(books), seats)
        self.stop, self.phase, self.dead = (np.zeros(0, np.uint8) for _ in range(3))
        self.views = Rows(1, 1, seats)
        """The events that the responder sees or chooses. The first is that of nothing."""
        self.views.number(np.array([NO_FACTS]), np.zeros((1, seats), np.uint8))
        self._plain(range(self.ends), [SILENT] * len(books))

    def __len__(self) -> int:
        return len(self._nodes)

    def roots(self, openings: Sequence[tuple[Mansion, Profile]]) -> Array:
        """The nodes before the deal, each with the rules that list the first claims, and which."""
        return self._plain([self._rules.start(*one) for one in openings], self._blank)

    def choices(self, nodes: Array) -> list[Array]:
        """The responder's moves at some nodes: the first five columns that `steps` gives."""
        paths = self._listed(self._leave(nodes)[0])
        view, (target, twins) = self.views.number(*paths[_PATTERN:_READING]), self._arrive(paths)
        return [paths[_SOURCE], paths[_CHANCE], view, twins, target]

    def steps(self, nodes: Array) -> list[Array]:
        """The next move from some nodes that are no choice.

        The columns are the node's place among `nodes`, the chance, the responder's view, the first
        of each seat's twins at the target, the target, and the move's pattern and parts. The
        pattern is negative if the Village forfeits.
        """
        paths, mover = self._leave(nodes)
        chosen = paths[_PATTERN] != NO_FACTS
        parts = [where(paths, chosen)]
        if (by_chance := ~chosen & (mover < 0)).any():
            parts.append(self._listed(where(paths, by_chance)))
        for place, side in enumerate(self._books):
            if (its := mover == side).any():
                parts += self._drawn(where(paths, its), place, side)
        paths = joined(*parts)
        over = paths[_POSITION] < self.ends
        played = [] if over.all() else self._played(where(paths, ~over))
        return joined(_ending(where(paths, over)), *played)

    def _plain(self, positions: Sequence[int], readings: Sequence[int]) -> Array:
        count = len(positions)
        zeros, blank = np.zeros(count, np.int32), np.zeros((count, self.seats), np.uint8)
        tables = [column for reading in readings for column in (zeros + reading, blank)]
        return self._arrive([zeros, zeros, np.array(positions), blank, zeros, blank, *tables])[0]

    def _arrive(self, paths: Paths) -> tuple[Array, Array]:
        """The node where each path stands, and the first of each seat's twins there."""
        arrays = [paths[_PARTS], *paths[_POOLS::2]]
        ranks, twins = ranked(paths[_TWINS], *arrays)
        old = len(self)
        nodes = self._nodes.number(
            paths[_POSITION],
            paths[_PATTERN],
            *paths[_READING::2],
            *[by_rank(array, ranks) for array in arrays],
        )
        if old < len(self):
            self.work.spend(NODE * (len(self) - old))
            position, chosen, *_ = self._nodes[np.arange(old, len(self))]
            _, (_, _, stop, phase, dead, _) = self._about(position)
            self.stop, self.phase, self.dead = (
                grown(column, len(self)) for column in (self.stop, self.phase, self.dead)
            )
            new = slice(old, len(self))
            self.stop[new] = np.where(chosen == NO_FACTS, stop, PASSING)
            self.phase[new], self.dead[new] = phase, dead
        return nodes, twins

    def _leave(self, nodes: Array) -> tuple[Paths, Array]:
        """A path at each node, and who is to move there."""
        columns, tables = self._nodes[nodes], len(self._books)
        position, pattern, *readings = columns[: 2 + tables]
        parts, *pools = columns[2 + tables :]
        _, (one, mover, *_, twins) = self._about(position)
        own = [column for pair in zip(readings, pools, strict=True) for column in pair]
        return [np.arange(len(nodes)), one, position, twins, pattern, parts, *own], mover

    def _listed(self, paths: Paths) -> Paths:
        """With each move of the responder, of chance or of the default play."""
        owners, (chance, pattern, parts) = self._moves(paths[_POSITION])
        paths = taken(paths, owners)
        paths[_CHANCE], paths[_PATTERN], paths[_PARTS] = paths[_CHANCE] * chance, pattern, parts
        return paths

    def _drawn(self, paths: Paths, place: int, side: int) -> list[Paths]:
        """With each move of one table. A path on which the Village forfeits is at an end."""
        at, ranks = _READING + 2 * place, ranked(paths[_POOLS + 2 * place])[0]
        owners, (chance, pattern, parts, reading, pools, lettered) = self._draw[place](paths[at])
        *paths, ranks = taken([*paths, ranks], owners)
        forgotten = ranks >= lettered[:, None]
        dead = self._about(paths[_POSITION])[1][4]
        fault = (pattern == FAULT) | (forgotten & (np.arange(self.seats) >= dead[:, None])).any(1)
        paths[_CHANCE], paths[_PATTERN] = paths[_CHANCE] * chance, pattern
        paths[_PARTS], paths[at], paths[at + 1] = (
            by_seat(parts, ranks),
            reading,
            by_seat(pools, ranks),
        )
        silent, again = pattern == SILENCE, (pattern == NO_FACTS) & ~fault
        if self._rules.forfeits(side):
            paths[_POSITION][fault | silent] = FORFEIT
            silent[:] = False
        elif fault.any():
            raise InputError(f"{self._books[side].name} loses track of the players' letters")
        found = [where(paths, ~silent & ~again)]
        if silent.any():
            found.append(self._listed(where(paths, silent)))
        if again.any():
            found += self._drawn(where(paths, again), place, side)
        return found

    def _played(self, paths: Paths) -> list[list[Array]]:
        """The steps that the paths' moves make."""
        ranks = ranked(paths[_TWINS], paths[_PARTS])[0]
        move = paths[_PATTERN], by_rank(paths[_PARTS], ranks)
        owners, (chance, position, *results) = self._play(paths[_POSITION], *move)
        *paths, ranks = taken([*paths, ranks], owners)
        twins, *events = [one if one.ndim == 1 else by_seat(one, ranks) for one in results]
        paths[_CHANCE], paths[_POSITION], paths[_TWINS] = paths[_CHANCE] * chance, position, twins
        over = position < self.ends
        ending = _ending(where(paths, over))
        if over.all():
            return [ending]
        paths = where(paths + events, ~over)
        for place in range(len(self._books)):
            paths = self._heard(paths, place)
        view, paths = self.views.number(*paths[-2:]), paths[: -len(events)]
        made = paths[_PATTERN:_READING]
        paths[_PATTERN:_READING] = map(np.zeros_like, made)
        target, twins = self._arrive(paths)
        return [ending, [paths[_SOURCE], paths[_CHANCE], view, twins, target, *made]]

    def _heard(self, paths: Paths, place: int) -> Paths:
        """Once one table has taken note of its event, which follows the readings in a path."""
        at = _READING + 2 * place
        event = at + 2 * len(self._books)
        listening = (paths[at] != SILENT) & (paths[event] != NO_FACTS)
        if not listening.any():
            return paths
        deaf, paths = where(paths, ~listening), where(paths, listening)
        ranks = ranked(paths[at + 1], paths[event + 1])[0]
        heard = paths[event], by_rank(paths[event + 1], ranks)
        owners, (chance, reading, pools) = self._hear[place](paths[at], *heard)
        if len(owners) > len(ranks):
            *paths, ranks = taken([*paths, ranks], owners)
            paths[_CHANCE] = paths[_CHANCE] * chance
        paths[at], paths[at + 1] = reading, by_seat(pools, ranks)
        return joined(paths, deaf) if len(deaf[0]) else paths


def _ending(paths: Paths) -> list[Array]:
    """Steps for paths that are at an end, where nothing more needs to be seen."""
    source, chance, position, twins, pattern, parts, *_ = paths
    forfeit, view = position == FORFEIT, np.zeros(len(source), np.int32)
    ends = np.where(forfeit, ADVERSARY, position), np.where(forfeit, FAULT, pattern)
    return [source, chance, view, np.zeros_like(twins), *ends, parts]
