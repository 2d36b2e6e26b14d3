"""The game that is left to one side, the *responder*, when the others follow their tables.

A *node* is a position and a reading of each table, up to seating; or that with a move that the
responder has just chosen. An *edge* leads on to the next stop: a pause, a choice of the responder,
or the end. It has a chance, the responder's *view* of what happened, and where each seat went. The
view of an edge from a choice is the move itself.

Python plays each position and reads each place of a table once. Their combinations, which are far
more, are worked out for many nodes at a time.
"""

from collections.abc import Mapping, Sequence
from typing import Final

import numpy as np

from werewolf_models.errors import InputError
from werewolf_models.mansion.game import Mansion
from werewolf_solver.formats.following.book import Book
from werewolf_solver.verify.mansion.columns import (
    Lists,
    Tabulated,
    by_rank,
    by_seat,
    distinct,
    firsts,
    joined,
    ranked,
    taken,
    totals,
)
from werewolf_solver.verify.mansion.events import NO_FACTS, Events
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile
from werewolf_solver.verify.mansion.positions import CHOICE, PASSING, Positions
from werewolf_solver.verify.mansion.readings import FAULT, SILENCE, SILENT, Readings
from werewolf_solver.verify.mansion.records import Array, Rows, grown
from werewolf_solver.verify.mansion.work import NODE, Work

BATCH: Final = 1 << 13

# A path is a move from a node, as columns. The last two repeat for each table.
_SOURCE, _CHANCE, _POSITION, _TWINS, _PATTERN, _PARTS, _READING, _POOLS = range(8)
Paths = list[Array]


class Graph:
    """Edges are found when they are first asked for. The first nodes are the ends, by winner.

    With two sides, the Village forfeits where its table is silent or illegal. Any other side
    falls back on the default play where its table is silent, and raises InputError if illegal.
    """

    def __init__(self, game: Mansion, books: Mapping[int, Book], work: Work) -> None:
        self.seats = seats = len(game.rules.deck)
        self.responder = next((s for s in range(len(game.players)) if s not in books), None)
        self.one = next(iter(books.values())).one
        self.chances = float if isinstance(self.one, float) else object
        self.work, self._books, events = work, books, Events(seats)
        self._rules = Positions(game, events, list(books), self.responder, self.one)
        readings = [Readings(book, events) for book in books.values()]
        self._blank = [table.blank for table in readings]

        def tabulated(function: object, integers: int, arrays: int) -> Tabulated:
            assert callable(function)
            return Tabulated(function, Rows(integers, arrays, seats), self.chances, work)

        self._about = tabulated(self._rules.about, 1, 0)
        self._moves = tabulated(self._rules.moves, 1, 0)
        self._play = tabulated(self._rules.play, 2, 1)
        self._hear = [tabulated(table.hear, 2, 1) for table in readings]
        self._draw = [tabulated(table.draw, 1, 0) for table in readings]

        self._nodes = Rows(2 + len(books), 1 + len(books), seats)
        self._sequences = Rows(2, 2, seats)
        self.views, self.orders = Rows(1, 1, seats), Rows(0, 1, seats)
        self.edges = Lists(work)
        """By node: each edge's chance, view, order and target."""
        self.stop, self.phase, self.dead = (np.zeros(0, np.uint8) for _ in range(3))
        blank = np.zeros((1, seats), np.uint8)
        self.views.number(np.array([NO_FACTS]), blank)
        self.orders.number(blank)
        self.ends = self._rules.ends
        self._plain_nodes(range(self.ends), [SILENT] * len(books))

    def __len__(self) -> int:
        return len(self._nodes)

    def roots(self, openings: Sequence[tuple[Mansion, Profile]]) -> Array:
        """The nodes before the deal, each with the rules that list the first claims, and which."""
        return self._plain_nodes([self._rules.start(*one) for one in openings], self._blank)

    def edges_of(self, nodes: Array) -> tuple[Array, list[Array]]:
        """The edges of some nodes, as `Lists.get` gives them."""
        new = distinct(nodes[self.edges.count[nodes] == 0])
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            batch = batch[self.edges.count[batch] == 0]
            choosing = self.stop[batch] == CHOICE
            for some, find in ((batch[choosing], self._choices), (batch[~choosing], self._onward)):
                if len(some):
                    source, *edges = find(some)
                    self.edges.put(some, np.bincount(source), edges)
        return self.edges.get(nodes)

    def _plain_nodes(self, positions: Sequence[int], readings: Sequence[int]) -> Array:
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
            self.edges.reserve(len(self))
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

    def _choices(self, nodes: Array) -> list[Array]:
        paths = self._listed(self._leave(nodes)[0])
        view, (target, twins) = self.views.number(*paths[_PATTERN:_READING]), self._arrive(paths)
        return [paths[_SOURCE], paths[_CHANCE], view, self.orders.number(twins), target]

    def _onward(self, nodes: Array) -> list[Array]:
        """One move from each node, followed by the edges from where that leads."""
        paths, mover = self._leave(nodes)
        chosen = paths[_PATTERN] != NO_FACTS
        parts = [_where(paths, chosen)]
        if (by_chance := ~chosen & (mover < 0)).any():
            parts.append(self._listed(_where(paths, by_chance)))
        for place, side in enumerate(self._books):
            if (its := mover == side).any():
                parts += self._drawn(_where(paths, its), place, side)
        paths = joined(*parts)
        over = paths[_POSITION] < self.ends
        edges = [_ending(_where(paths, over))]
        if not over.all():
            edges += self._played(_where(paths, ~over))
        source, chance, *rest = joined(*edges)
        same = Rows(4, 0, self.seats).number(source, *rest)
        kept = firsts(same)
        order = np.argsort(source[kept], kind="stable")
        source, *rest = taken([source, *rest], kept[order])
        return [source, totals(same, chance)[order], *rest]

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
            paths[_POSITION][fault | silent] = ADVERSARY
            silent[:] = False
        elif fault.any():
            raise InputError(f"{self._books[side].name} loses track of the players' letters")
        found = [_where(paths, ~silent & ~again)]
        if silent.any():
            found.append(self._listed(_where(paths, silent)))
        if again.any():
            found += self._drawn(_where(paths, again), place, side)
        return found

    def _played(self, paths: Paths) -> list[list[Array]]:
        """The edges that begin with the paths' moves."""
        ranks = ranked(paths[_TWINS], paths[_PARTS])[0]
        move = paths[_PATTERN], by_rank(paths[_PARTS], ranks)
        owners, (chance, position, *results) = self._play(paths[_POSITION], *move)
        *paths, ranks = taken([*paths, ranks], owners)
        twins, *events = [one if one.ndim == 1 else by_seat(one, ranks) for one in results]
        paths[_CHANCE], paths[_POSITION], paths[_TWINS] = paths[_CHANCE] * chance, position, twins
        over = position < self.ends
        ending = _ending(_where(paths, over))
        if over.all():
            return [ending]
        paths = _where(paths + events, ~over)
        for place in range(len(self._books)):
            paths = self._heard(paths, place)
        view = self.views.number(*paths[-2:])
        paths = paths[: -len(events)]
        paths[_PATTERN], paths[_PARTS] = (np.zeros_like(one) for one in paths[_PATTERN:_READING])
        target, twins = self._arrive(paths)
        if self.responder is None:
            twins[:] = 0
        edges = [paths[_SOURCE], paths[_CHANCE], view, twins, target]
        passing = self.stop[target] == PASSING
        stopped = _where(edges, ~passing)
        stopped[3] = self.orders.number(stopped[3])
        if not passing.any():
            return [ending, stopped]
        return [ending, stopped, self._continued(*_where(edges, passing))]

    def _heard(self, paths: Paths, place: int) -> Paths:
        """Once one table has taken note of its event, which follows the readings in a path."""
        at = _READING + 2 * place
        event = at + 2 * len(self._books)
        listening = (paths[at] != SILENT) & (paths[event] != NO_FACTS)
        if not listening.any():
            return paths
        deaf, paths = _where(paths, ~listening), _where(paths, listening)
        ranks = ranked(paths[at + 1], paths[event + 1])[0]
        heard = paths[event], by_rank(paths[event + 1], ranks)
        owners, (chance, reading, pools) = self._hear[place](paths[at], *heard)
        if len(owners) > len(ranks):
            *paths, ranks = taken([*paths, ranks], owners)
            paths[_CHANCE] = paths[_CHANCE] * chance
        paths[at], paths[at + 1] = reading, by_seat(pools, ranks)
        return joined(paths, deaf) if len(deaf[0]) else paths

    def _continued(
        self, source: Array, chance: Array, view: Array, twins: Array, node: Array
    ) -> list[Array]:
        """Edges into nodes that are no stop, each joined to each edge from there."""
        owners, (share, then, order, target) = self.edges_of(node)
        source, chance, view = taken([source, chance, view], owners)
        if self.responder is None:
            return [source, chance * share, view, order, target]
        # Far fewer pairs of seatings and views occur than edges.
        pairs = Rows(4, 0, self.seats)
        same = pairs.number(view, self.orders.number(twins)[owners], then, order)
        view, first_order, then, order = pairs[np.arange(len(pairs))]
        ranks = ranked(*self.orders[first_order])[0]
        (first, its_parts), (second, parts) = self.views[view], self.views[then]
        parts = by_seat(parts, ranks)
        places, both = ranked(its_parts, parts)
        sequence = self._sequences.number(
            first, second, by_rank(its_parts, places), by_rank(parts, places)
        )
        pattern = np.where(
            first == NO_FACTS, second, np.where(second == NO_FACTS, first, ~sequence)
        )
        view = self.views.number(pattern, both)[same]
        order = self.orders.number(by_seat(self.orders[order][0], ranks))[same]
        view[target < self.ends] = 0
        return [source, chance * share, view, order, target]


def _where(paths: Paths, which: Array) -> Paths:
    return list(paths) if which.all() else taken(paths, np.flatnonzero(which))


def _ending(paths: Paths) -> list[Array]:
    """Edges for paths that are at an end, where nothing more needs to be seen."""
    none = np.zeros(len(paths[_SOURCE]), np.int32)
    return [paths[_SOURCE], paths[_CHANCE], none, none, paths[_POSITION]]
