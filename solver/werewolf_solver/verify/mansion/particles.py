"""The integer side of the search over beliefs: what happens to the seats of a particle.

A particle's code has its node above the name of its *colouring*. That lists the living seats in the
node's order, each as the first of its twins above its colour, and sorted among twins.
"""

from typing import Final, NamedTuple

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.verify.mansion.columns import BITS
from werewolf_solver.verify.mansion.records import Array, Records, number

NODE: Final = 32
_NAME: Final = (1 << NODE) - 1
_COLOUR: Final = (1 << BITS) - 1


class Seating(NamedTuple):
    """The graph but for its chances, the names of colourings, and room to work in."""

    first: Array
    counts: Array
    views: Array
    orders: Array
    targets: Array
    stops: Array
    """Each node's phase above its stop."""
    dead: Array
    settled: Array
    patterns: Array
    parts: Array
    twins: Array
    names: Records
    words: Array
    colours: Array
    new_colours: Array
    sizes: Array
    tints: Array


@inner
def _insert(words: Array, length: int, word: int) -> None:
    while length and words[length - 1] > word:
        words[length], length = words[length - 1], length - 1
    words[length] = word


@lean
def seen_as(seating: Seating, particle: int, edge: int) -> int:
    """A name for an edge's view in a particle's colours, and the kind of stop that it leads to."""
    view, dead, words = seating.views[edge], seating.dead[particle >> NODE], seating.words
    start, length = seating.names.starts[particle & _NAME] - dead, 0
    for seat in range(dead, len(seating.sizes)):
        part = seating.parts[view, seat]
        if part:
            _insert(words, length, (seating.names.words[start + seat] & _COLOUR) << BITS | part)
            length += 1
    words[length], words[length + 1] = seating.patterns[view], seating.stops[seating.targets[edge]]
    return number(seating.names, words, 0, length + 2)


@lean
def followed(seating: Seating, particle: int, edge: int, first: bool) -> int:
    """The particle after an edge. A child's `first` makes a colour for each colour and part."""
    view, order, target = seating.views[edge], seating.orders[edge], seating.targets[edge]
    dead, words, colours = seating.dead[particle >> NODE], seating.words, seating.colours
    start, length = seating.names.starts[particle & _NAME] - dead, 0
    for seat in range(dead, len(seating.sizes)):
        twin = seating.twins[order, seat]
        if twin >= seating.dead[target]:
            both = (seating.names.words[start + seat] & _COLOUR) << BITS | seating.parts[view, seat]
            if first:
                seating.new_colours[length] = both
                colours[both] = 0
                while seating.new_colours[colours[both]] != both:
                    colours[both] += 1
            _insert(words, length, twin << BITS | colours[both])
            length += 1
    return int(target << NODE | number(seating.names, words, 0, length))


@lean
def recoloured(seating: Seating, particle: int) -> int:
    """The particle in the `new_colours`."""
    names, name, length = seating.names, particle & _NAME, 0
    for at in range(names.starts[name], names.starts[name + 1]):
        word = names.words[at]
        _insert(seating.words, length, word & ~_COLOUR | seating.new_colours[word & _COLOUR])
        length += 1
    return particle - name + number(names, seating.words, 0, length)


@lean
def tint(seating: Seating, particle: int, share: float, first: bool) -> None:
    """Add a number for each seat to its colour's tint. The `first` particle counts their sizes."""
    names, name = seating.names, particle & _NAME
    for at in range(names.starts[name], names.starts[name + 1]):
        word = names.words[at]
        mixed = ((particle >> NODE << BITS) + (word >> BITS) + 1) * 0x2545F4914F6CDD1D
        mixed = (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D
        seating.tints[word & _COLOUR] += share * (mixed >> 11) * 2.0**-52
        seating.sizes[word & _COLOUR] += first


@lean
def arrangements(seating: Seating, particle: int, one: int, other: int) -> tuple[int, int]:
    """How many ways to deal two colours to their seats give this particle, and out of how many."""
    names, name = seating.names, particle & _NAME
    ways, every, twin = 1, 1, -1
    ones = others = all_ones = all_others = 0
    for at in range(names.starts[name], names.starts[name + 1]):
        word = names.words[at]
        if word >> BITS != twin:
            twin, ones, others = word >> BITS, 0, 0
        if word & _COLOUR == one:
            ones, all_ones = ones + 1, all_ones + 1
            ways, every = (
                ways * (ones + others) // ones,
                every * (all_ones + all_others) // all_ones,
            )
        elif word & _COLOUR == other:
            others, all_others = others + 1, all_others + 1
            ways = ways * (ones + others) // others
            every = every * (all_ones + all_others) // all_others
    return ways, every


@lean
def sort(keys: Array, origins: Array, length: int) -> None:
    """Shell's sort of the first keys, and their origins with them."""
    gap = length
    while gap > 1:
        gap = max(gap * 5 // 12, 1)
        for at in range(gap, length):
            key, origin, place = keys[at], origins[at], at
            while place >= gap and keys[place - gap] > key:
                keys[place], origins[place] = keys[place - gap], origins[place - gap]
                place -= gap
            keys[place], origins[place] = key, origin
