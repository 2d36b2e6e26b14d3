"""The responder's best play, with full memory and only what it really sees.

A *belief* weighs the nodes that the responder cannot tell apart. It gives the living seats
*colours*: those of one colour are all alike to it. A *particle* is a node with a colour for each
seat, and stands for all its reseatings within colours.

The search is a branch and bound, with the nodes' ceilings for estimates. A belief's value is linear
in scale and does not depend on seating, so it is remembered for beliefs that are scaled and
recoloured. A colouring that misses a likeness costs time, never truth.

Floats run compiled. Fractions run the same functions in Python.
"""

from collections.abc import Mapping
from types import FunctionType
from typing import Any, Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.formats.following.book import Number
from werewolf_solver.verify.mansion.ceilings import Ceilings
from werewolf_solver.verify.mansion.columns import BITS
from werewolf_solver.verify.mansion.events import Numbering
from werewolf_solver.verify.mansion.graph import Graph
from werewolf_solver.verify.mansion.particles import (
    NODE,
    Seating,
    arrangements,
    followed,
    recoloured,
    seen_as,
    sort,
    tint,
)
from werewolf_solver.verify.mansion.positions import CHOICE, PAUSE
from werewolf_solver.verify.mansion.records import (
    Array,
    Records,
    grown,
    has_room,
    no_records,
    number,
    with_room,
)
from werewolf_solver.verify.mansion.work import ENTRY

Particle = tuple[int, tuple[tuple[int, int], ...]]
"""A node, and for each seat the first of its twins and its colour. These pairs are sorted."""

_ROUNDING: Final = 1e-13
_NEGLIGIBLE: Final = 1e-100
"""A ceiling so low is taken for the value, so that no weight rounds to zero."""
_SHARES: Final = 2.0**44
"""Beliefs in floats that agree to this many parts count as one."""
_MOST_WORDS: Final = 1 << 26
"""The memory of beliefs starts afresh once it is so large."""
_BETWEEN_LOOKS: Final = 1 << 22

# A frame's integers: where its particles, entries and open children lie, and its place in memory.
_FIRST, _END, _ENTRIES, _CHILDREN, _OPEN, _KNOWN, _CHOOSING = range(7)
# Its numbers: what it must beat, its value so far, its weight, and the searched child's parts.
_FLOOR, _VALUE, _SCALE, _WON, _UPPER = range(5)
_DEPTH, _SPENT, _ROOM = range(3)
_PARTICLE, _EDGE, _NEXT = range(3)
_HEAD, _SIZE, _NAME = range(3)
_UNOPENED: Final = -1


class Stack(NamedTuple):
    """The search's integers. An *entry* is a particle and an edge; a *child* lists some entries."""

    status: Array
    frames: Array
    particles: Array
    entries: Array
    children: Array
    child_of: Array
    """By the name of what is seen: the child, plus one, while a belief is opened."""
    origins: Array
    places: Array
    key: Array
    memory: Records
    exact: Array


class Weights(NamedTuple):
    """The search's numbers."""

    chances: Array
    ceilings: Array
    frames: Array
    particles: Array
    children: Array
    """What each wins for certain, and the ceiling of the rest."""
    remembered: Array


@inner
def _share(weight: float, scale: float) -> int:
    return int(weight / scale * _SHARES + 0.5)


@inner
def _open(seating: Seating, stack: Stack, weights: Weights, depth: int) -> None:
    """Sort a belief's entries into children, by what the responder does or sees."""
    frame, entries = stack.frames[depth], stack.entries
    children, worth = stack.children, weights.children
    top, last, choosing = frame[_ENTRIES], frame[_CHILDREN], frame[_CHOOSING]
    value = weights.ceilings[0] * 0
    for at in range(frame[_FIRST], frame[_END]):
        particle, weight = stack.particles[at], weights.particles[at]
        first = seating.first[particle >> NODE]
        for edge in range(first, first + seating.counts[particle >> NODE]):
            target = seating.targets[edge]
            upper = weight * weights.chances[edge] * weights.ceilings[target]
            settled = seating.settled[target] or upper <= _NEGLIGIBLE
            if settled and not choosing:
                value += upper
                continue
            name = seen_as(seating, particle, edge)
            child = stack.child_of[name] - 1
            if child < 0:
                child, last, stack.child_of[name] = last, last + 1, last + 1
                children[child, _HEAD], children[child, _SIZE], children[child, _NAME] = -1, 0, name
                worth[child, 0] = worth[child, 1] = value * 0
            children[child, _SIZE] += 1
            if settled:
                worth[child, 0] += upper
            else:
                worth[child, 1] += upper
                entries[top, _PARTICLE], entries[top, _EDGE] = at, edge
                entries[top, _NEXT], children[child, _HEAD] = children[child, _HEAD], top
                top += 1
    for child in range(frame[_CHILDREN], last):
        stack.child_of[children[child, _NAME]] = 0
        if choosing:  # Each particle has as many moves that look like this one.
            children[child, _SIZE] //= frame[_END] - frame[_FIRST]
            worth[child, 0] /= int(children[child, _SIZE])
            worth[child, 1] /= int(children[child, _SIZE])
        else:
            children[child, _SIZE] = 1
            value += worth[child, 1]
    frame[_OPEN], weights.frames[depth, _VALUE] = last, value
    stack.frames[depth + 1, _ENTRIES] = top


@inner
def _gather(seating: Seating, stack: Stack, weights: Weights, first: int, end: int) -> int:
    """Recolour some particles, and put them after `end`, sorted and each once. Gives their end."""
    particles, origins, key = stack.particles, stack.origins, stack.key
    for at in range(end - first):
        key[at], origins[at] = recoloured(seating, particles[first + at]), first + at
    sort(key, origins, end - first)
    top = end
    for at in range(end - first):
        if at == 0 or key[at] != key[at - 1]:
            particles[top], weights.particles[top] = key[at], weights.particles[origins[at]]
            top += 1
        else:
            weights.particles[top - 1] += weights.particles[origins[at]]
        stack.places[origins[at] - first] = top - 1
    return top


@inner
def _tidy(seating: Seating, stack: Stack, weights: Weights, depth: int) -> None:
    """Number the colours as most recolourings would, and join those that it treats alike."""
    frame, tints, sizes = stack.frames[depth], seating.tints, seating.sizes
    new = seating.new_colours
    first, end, seats = frame[_FIRST], frame[_END], len(new)
    for colour in range(seats):
        tints[colour], sizes[colour] = 0.0, 0
    for at in range(first, end):
        share = float(weights.particles[at] / weights.frames[depth, _SCALE])
        tint(seating, stack.particles[at], share, at == first)
    for colour in range(seats):
        tints[colour] = np.floor(tints[colour] / max(sizes[colour], 1) * 2.0**30)
    for colour in range(seats):
        new[colour] = 0
        for other in range(seats):
            tie = tints[other] == tints[colour] and other < colour
            new[colour] += sizes[other] * (tints[other] < tints[colour] or tie)
    ties = 0
    for colour in range(seats):
        for other in range(colour):
            if sizes[colour] and sizes[other] and tints[other] == tints[colour]:
                ties |= 1 << int(new[colour])
    used = 0
    for colour in range(seats):
        used |= int(sizes[colour] > 0) << int(new[colour])
    first, end = end, _gather(seating, stack, weights, first, end)
    kept = 0
    for colour in range(seats):
        if ties >> colour & 1:
            for other in range(seats):
                new[other] = kept if other == colour else other
            top, alike = _gather(seating, stack, weights, first, end), True
            for at in range(first, end):
                ways, every = arrangements(seating, stack.particles[at], kept, colour)
                even = weights.particles[stack.places[at - first]] * ways
                if abs(weights.particles[at] * every - even) > even * _ROUNDING:
                    alike = False
                    break
            if alike:
                first, end = end, top
                continue
        if used >> colour & 1:
            kept = colour
    frame[_FIRST], frame[_END] = first, end


@inner
def _descend(seating: Seating, stack: Stack, weights: Weights, depth: int, child: int) -> None:
    """Lay a child's belief on the stack, and find its place in the memory."""
    frame, below = stack.frames[depth], stack.frames[depth + 1]
    entry, top, scale = stack.children[child, _HEAD], frame[_END], weights.ceilings[0] * 0
    alike = int(stack.children[child, _SIZE])
    while entry >= 0:
        at, edge = stack.entries[entry, _PARTICLE], stack.entries[entry, _EDGE]
        stack.particles[top] = followed(seating, stack.particles[at], edge, top == frame[_END])
        weights.particles[top] = weights.particles[at] * weights.chances[edge] / alike
        scale += weights.particles[top]
        entry, top = stack.entries[entry, _NEXT], top + 1
    below[_FIRST], below[_END], weights.frames[depth + 1, _SCALE] = frame[_END], top, scale
    below[_CHILDREN], below[_OPEN], below[_KNOWN] = frame[_OPEN], _UNOPENED, -1
    below[_CHOOSING] = seating.stops[stack.particles[top - 1] >> NODE] & 3 == CHOICE
    stack.status[_SPENT] += 3 * (top - frame[_END])
    if frame[_CHOOSING]:
        return
    _tidy(seating, stack, weights, depth + 1)
    length = 0
    for at in range(below[_FIRST], below[_END]):
        stack.key[length] = stack.particles[at]
        stack.key[length + 1], length = _share(weights.particles[at], scale), length + 2
    known = stack.memory.size[0]
    below[_KNOWN] = number(stack.memory, stack.key, 0, length)
    if below[_KNOWN] == known:
        weights.remembered[known], stack.exact[known] = scale / scale, False


@lean
def _has_room(seating: Seating, stack: Stack, room: int) -> bool:
    frames, depth, seats = stack.frames, stack.status[_DEPTH], len(seating.sizes)
    stack.status[_ROOM] = room
    top = max(frames[depth, _END], frames[depth, _ENTRIES], frames[depth, _CHILDREN])
    return bool(
        (top + room <= len(stack.particles))
        & has_room(seating.names, room, room * (seats + 2))
        & has_room(stack.memory, 1, 2 * room)
    )


@lean
def _run(seating: Seating, stack: Stack, weights: Weights) -> bool:
    """Search on. False if it needs more room, or it is time to count the work.

    A value that is above a frame's floor is exact. Any other is only an upper bound.
    """
    status, children, worth = stack.status, stack.children, weights.children
    while status[_SPENT] < _BETWEEN_LOOKS:
        depth = status[_DEPTH]
        frame, own = stack.frames[depth], weights.frames[depth]
        if frame[_OPEN] == _UNOPENED:
            room = 0
            for at in range(frame[_FIRST], frame[_END]):
                room += seating.counts[stack.particles[at] >> NODE]
            if not _has_room(seating, stack, room):
                return False
            status[_SPENT] += room
            _open(seating, stack, weights, depth)
        best, choosing = frame[_CHILDREN], frame[_CHOOSING]
        for child in range(best + 1, frame[_OPEN]):
            if worth[child, 0] + worth[child, 1] > worth[best, 0] + worth[best, 1]:
                best = child
        value, need, done = own[_VALUE], own[_FLOOR], best >= frame[_OPEN]
        if not done and choosing:
            need, upper = max(need, value), worth[best, 0] + worth[best, 1]
            if children[best, _HEAD] < 0:
                value, done = max(value, upper), True
            elif upper <= need + need * _ROUNDING:
                value, done = max(value, min(upper, need)), True
        elif not done:
            done = value <= need
        if not done:
            room, entry = 0, children[best, _HEAD]
            while entry >= 0:
                room, entry = room + len(seating.sizes) + 3, stack.entries[entry, _NEXT]
            if not _has_room(seating, stack, room):
                return False
            own[_WON], own[_UPPER] = worth[best, 0], worth[best, 1]
            floor = need - own[_WON] if choosing else need - (value - own[_UPPER])
            last = frame[_OPEN] - 1
            _descend(seating, stack, weights, depth, best)
            for column in range(2):
                children[best, column] = children[last, column]
                worth[best, column] = worth[last, column]
            frame[_OPEN], depth = last, depth + 1
            weights.frames[depth, _FLOOR], known = floor, stack.frames[depth, _KNOWN]
            if known >= 0:
                value = weights.remembered[known] * weights.frames[depth, _SCALE]
            if known < 0 or not (stack.exact[known] or value <= floor):
                status[_DEPTH] = depth
                continue
        elif frame[_KNOWN] >= 0:
            weights.remembered[frame[_KNOWN]] = value / own[_SCALE]
            stack.exact[frame[_KNOWN]] = value > own[_FLOOR]
        if depth == 0:
            own[_VALUE] = value
            return True
        short, depth = value <= weights.frames[depth, _FLOOR], depth - 1
        own, status[_DEPTH] = weights.frames[depth], depth
        if stack.frames[depth, _CHOOSING]:
            value, need = own[_WON] + value, max(own[_FLOOR], own[_VALUE])
            own[_VALUE] = max(own[_VALUE], min(value, need) if short else value)
        else:
            value = own[_VALUE] - own[_UPPER] + value
            own[_VALUE] = min(value, own[_FLOOR]) if short else value
    return False


def _in_fractions() -> Any:
    """`_run` in Python, where nothing is rounded."""
    shares: Numbering[Number] = Numbering()
    names = {
        **globals(),
        "_ROUNDING": 0,
        "_NEGLIGIBLE": 0,
        "_share": lambda weight, scale: shares[weight / scale],
    }
    for name in ("_open", "_gather", "_tidy", "_descend", "_run"):
        names[name] = FunctionType(names[name].py_func.__code__, names)
    return names["_run"]


class Search:
    """A search on what some ceilings cover. It remembers beliefs from one root to the next."""

    def __init__(self, graph: Graph, ceilings: Ceilings, *, shown: bool = False) -> None:
        """A responder that is `shown` the node at each pause has beliefs only before the first."""
        self._graph, nodes, seats = graph, len(graph), graph.seats
        chances, views, orders, targets = graph.edges.columns
        self._run = _run if graph.chances is float else _in_fractions()
        stops = graph.stop[:nodes]
        settled = grown(ceilings.settled, nodes)[:nodes] | (shown & (stops == PAUSE))
        patterns, parts = graph.views[np.arange(len(graph.views))]
        (twins,) = graph.orders[np.arange(len(graph.orders))]
        self._seating = Seating(
            *(graph.edges.first, graph.edges.count, views, orders, targets),
            *(graph.phase[:nodes] << 2 | stops, graph.dead, settled, patterns, parts, twins),
            names=with_room(no_records(), 1, seats),
            words=np.zeros(seats + 2, np.int64),
            colours=np.zeros(1 << 2 * BITS, np.int64),
            new_colours=np.zeros(seats, np.int64),
            sizes=np.zeros(seats, np.int64),
            tints=np.zeros(seats),
        )
        depth, none = 32 * seats, np.zeros(0, np.int64)
        self._stack = Stack(
            *(np.zeros(3, np.int64), np.zeros((depth, 7), np.int64), none),
            *(np.zeros((1, 3), np.int64), np.zeros((1, 3), np.int64), none, none, none, none),
            *(no_records(), np.zeros(0, bool)),
        )
        numbers = [np.zeros(shape, graph.chances) for shape in ((depth, 5), 1, (1, 2), 0)]
        self._weights = Weights(chances, ceilings.values, *numbers)

    def value(self, root: int, at_least: Number = -1) -> Number:
        """The most that the responder wins; below `at_least`, some number from that up to it."""
        return self.worth({(int(root), ((0, 0),) * self._graph.seats): self._graph.one}, at_least)

    def worth(self, belief: Mapping[Particle, Number], at_least: Number = -1) -> Number:
        """The same from a belief."""
        graph = self._graph
        self._stack.status[:] = 0, 0, len(belief)
        choosing = graph.stop[next(iter(belief))[0]] == CHOICE
        self._stack.frames[0] = 0, len(belief), 0, 0, _UNOPENED, -1, choosing
        self._make_room()
        stack, weights = self._stack, self._weights
        for at, ((node, seats), weight) in enumerate(belief.items()):
            words = np.array([twin << BITS | colour for twin, colour in seats[graph.dead[node] :]])
            stack.particles[at] = node << NODE | number(self._seating.names, words, 0, len(words))
            weights.particles[at] = weight
        weights.frames[0, _FLOOR] = type(graph.one)(at_least)
        while True:
            self._make_room()
            finished = self._run(self._seating, self._stack, self._weights)
            spent, stack.status[_SPENT] = int(stack.status[_SPENT]), 0
            graph.work.spend(ENTRY * spent)
            if finished:
                return type(graph.one)(weights.frames[0, _VALUE])

    def _make_room(self) -> None:
        stack, weights, seats = self._stack, self._weights, self._graph.seats
        depth, _, room = stack.status.tolist()
        room, memory = max(room, 1024), stack.memory
        if memory.starts[memory.size[0]] > _MOST_WORDS:
            memory, stack.frames[:, _KNOWN] = no_records(), -1
        memory = with_room(memory, 1, 2 * room)
        names = with_room(self._seating.names, room, room * (seats + 2))
        top = stack.frames[depth, [_END, _ENTRIES, _CHILDREN]].max() + room
        particles = grown(stack.particles, top)
        self._seating = self._seating._replace(names=names)
        self._stack = stack._replace(
            particles=particles,
            entries=_as_long(stack.entries, particles),
            children=_as_long(stack.children, particles),
            child_of=_as_long(stack.child_of, names.starts),
            origins=_as_long(stack.origins, particles),
            places=_as_long(stack.places, particles),
            key=_as_long(stack.key, particles),
            memory=memory,
            exact=_as_long(stack.exact, memory.starts),
        )
        self._weights = weights._replace(
            particles=_as_long(weights.particles, particles),
            children=_as_long(weights.children, particles),
            remembered=_as_long(weights.remembered, memory.starts),
        )


def _as_long(array: Array, other: Array) -> Array:
    return grown(array, len(other))
