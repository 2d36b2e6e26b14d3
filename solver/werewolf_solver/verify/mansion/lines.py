"""The line of play that hurts a Village most.

The adversary plays its best response. Every lot, the plan's own too, falls the way that accounts
for most of the Village's losses from there on.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver.formats.following.book import Number
from werewolf_solver.verify.mansion.beliefs import Particle, Search
from werewolf_solver.verify.mansion.graph import Graph
from werewolf_solver.verify.mansion.opening import ADVERSARY
from werewolf_solver.verify.mansion.positions import CHOICE, OVER, is_unheard

Events = tuple[Facts, ...]


class Line(NamedTuple):
    """One game that the Village loses."""

    roles: tuple[str, ...]
    events: Events
    """The plan's moves, the attacks, and what the Village observes."""
    survivors: tuple[str, ...] | None
    """The roles alive at the end. None if the table had no legal move, and so forfeited."""


class _Way(NamedTuple):
    """One way to a particle: its weight, where it comes from, and the old seats in new order."""

    weight: Number
    origin: Particle
    edge: int
    order: list[int]


_Ways = dict[Particle, list[_Way]]


def worst_line(game: Mansion, graph: Graph, search: Search, root: int) -> Line | None:
    """None if the Village cannot lose."""
    belief = {(int(root), ((0, 0),) * graph.seats): graph.one}
    if not search.worth(belief):
        return None
    trail: list[_Ways] = []
    while (stop := graph.stop[next(iter(belief))[0]]) != OVER:
        children = _children(graph, belief)
        trail.append(max(children, key=lambda ways: _harm(search, ways, stop == CHOICE)))
        belief = _weighed(trail[-1])
    particle, path = next(iter(belief)), []
    for ways in reversed(trail):
        path.append(max(ways[particle], key=lambda way: way.weight))
        particle = path[-1].origin
    return _played(game, _moves(graph, path[::-1]))


def _children(graph: Graph, belief: dict[Particle, Number]) -> list[_Ways]:
    """The ways on, by what the adversary does or sees. The ends that it wins are one of these."""
    children: dict[Hashable, _Ways] = defaultdict(lambda: defaultdict(list))
    for particle, weight in belief.items():
        node, colours = particle[0], [colour for _, colour in particle[1]]
        _, (chances, views, orders, targets) = graph.edges.get(np.array([node]))
        columns = (chances, *graph.views[views], *graph.orders[orders], targets)
        edges = zip(*[column.tolist() for column in columns], strict=True)
        for edge, (chance, pattern, parts, twins, target) in enumerate(
            edges, graph.edges.first[node]
        ):
            if target == VILLAGE:
                continue
            marks = list(zip(colours, parts, strict=True))
            seats = list(zip(twins, map(sorted(marks).index, marks), strict=True))
            order = sorted(range(graph.seats), key=seats.__getitem__)
            seen = pattern, *sorted(marks), graph.phase[target], graph.stop[target]
            onward = target, tuple(sorted(seats))
            children[seen][onward].append(_Way(weight * chance, particle, edge, order))
    return list(children.values())


def _weighed(ways: _Ways) -> dict[Particle, Number]:
    return {particle: sum(way.weight for way in its) for particle, its in ways.items()}


def _harm(search: Search, ways: _Ways, chosen: bool) -> Number:
    """What the adversary wins. A move is listed once for each way to make it, so those average."""
    belief = _weighed(ways)
    if next(iter(belief))[0] == ADVERSARY:
        return sum(belief.values())
    return search.worth(belief) / (sum(belief.values()) if chosen else 1)


def _moves(graph: Graph, path: list[_Way]) -> Iterator[Facts | None]:
    """The moves along a path, in the seats of the deal."""
    seats = list(range(graph.seats))
    for _, (node, _), edge, order in path:
        for move in () if graph.stop[node] == CHOICE else graph.moves_along(node, edge):
            yield move and renamed(move, dict(enumerate(seats)))
        seats = [seats[old] for old in order]


def _played(game: Mansion, moves: Iterator[Facts | None]) -> Line:
    """Orders are told when they are given, and not again at dawn."""
    position = game.start()
    events: list[Facts] = []
    for move in moves:
        if move is None:
            return Line(game.rules.deck, tuple(events), None)
        if position.phase in (Phase.ORDER, Phase.ATTACK):
            events.append(move)
        position, seen = game.play(position, move)
        if is_unheard(position, seen):
            position, seen = game.play(position, ())
        events.append(tuple([f for f in seen[VILLAGE] if f.kind not in (say.LOOKS, say.GUARDS)]))
    return Line(game.rules.deck, tuple(events), position.roles)
