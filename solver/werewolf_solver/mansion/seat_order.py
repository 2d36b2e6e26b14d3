"""A canonical order of the seats under a set of facts: colour refinement, with individualisation.

A *colouring* gives each seat a colour, which is the first place that its cell takes in the order.
Seats of one colour can be swapped freely. The method is that of McKay and Piperno, "Practical
graph isomorphism, II" (arXiv 1301.1493), without pruning, since a table has few seats.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from werewolf_models.mansion.facts import NOBODY, TWO_DIE, Facts, renamed

Colouring = tuple[int, ...]
Order = tuple[int, ...]
"""Old seats in their new order."""


def order_of(colouring: Sequence[int]) -> Order:
    """The seats by colour."""
    return tuple(sorted(range(len(colouring)), key=colouring.__getitem__))


def reordered(facts: Facts, order: Sequence[int]) -> Facts:
    """The facts with seat ``order[i]`` as seat ``i``."""
    return renamed(facts, {old: new for new, old in enumerate(order)})


def canonical(colourings: Collection[Colouring], facts: Facts) -> tuple[Facts, list[Colouring]]:
    """The facts' least wording under a refinement of these colourings, and all that give it.

    Two sets of facts get one wording exactly when they differ by a reseating that the colourings
    allow. Within a colour, seats that the facts do not name come last.
    """
    marks: list[list[tuple[str, bool, str]]] = [[] for _ in next(iter(colourings))]
    pairs = []
    for fact in facts:
        kind, seat, other, word = fact
        if seat != NOBODY:
            marks[seat].append((kind, False, word))
        if other != NOBODY:
            marks[other].append((kind, kind != TWO_DIE, word))
            pairs.append(fact)
    said = [(not own, sorted(own)) for own in marks]
    wordings: dict[Facts, list[Colouring]] = {}
    for colouring in colourings:
        refined = _ranked(list(zip(colouring, said, strict=True)))
        for leaf in _individualised(refined, tuple(pairs)) if pairs else (refined,):
            wordings.setdefault(reordered(facts, order_of(leaf)), []).append(leaf)
    wording = min(wordings)
    return wording, wordings[wording]


def _ranked(keys: list[Any]) -> Colouring:
    return tuple(map(sorted(keys).index, keys))


def _individualised(colouring: Colouring, pairs: Facts) -> Iterator[Colouring]:
    """Each way to refine until every seat in a pair has a colour of its own."""
    paired = {seat for pair in pairs for seat in (pair.seat, pair.other)}
    while tied := [seat for seat in paired if colouring.count(colouring[seat]) > 1]:
        partners: list[list[tuple[str, bool, str, int]]] = [[] for _ in colouring]
        for kind, seat, other, word in pairs:
            partners[seat].append((kind, False, word, colouring[other]))
            partners[other].append((kind, kind != TWO_DIE, word, colouring[seat]))
        refined = _ranked(list(zip(colouring, map(sorted, partners), strict=True)))
        if refined == colouring:
            least = min(colouring[seat] for seat in tied)
            for first in sorted(seat for seat in tied if colouring[seat] == least):
                keys = [(colour, seat != first) for seat, colour in enumerate(colouring)]
                yield from _individualised(_ranked(keys), pairs)
            return
        colouring = refined
    yield colouring
