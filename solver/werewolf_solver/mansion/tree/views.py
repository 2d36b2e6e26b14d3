"""Which seats a side can tell apart.

A side gives the seats letters, so that all it has seen and done reads in one canonical way.
Several letterings may do that equally well, and the side's *view* is the set of them. To keep the
set small it is stored as *colourings*: seats that can be swapped freely share a colour, which is
the first of their letters.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise, permutations, product

from werewolf_models.mansion.facts import NOBODY, TWO_DIE, Facts, renamed

Colouring = tuple[int, ...]
View = frozenset[Colouring]
Order = tuple[int, ...]
"""Old seats in their new order."""


def blank(seats: int) -> View:
    """The view of a side that has seen nothing."""
    return frozenset({(0,) * seats})


def observed(view: View, facts: Facts) -> tuple[Facts, View]:
    """The facts in canonical letters, and the view of a side that has also seen them.

    Two sets of facts get the same wording exactly when the view cannot tell them apart.
    """
    if not facts:
        return facts, view
    wordings: dict[Facts, list[Colouring]] = {}
    for colouring in view:
        for cells in _refinements(colouring, facts):
            letter: dict[int, int] = {}
            refined = list(colouring)
            for cell in cells:
                colour = len(letter)
                for seat in cell:
                    letter[seat], refined[seat] = len(letter), colour
            wordings.setdefault(renamed(facts, letter), []).append(tuple(refined))
    wording = min(wordings)
    return wording, frozenset(wordings[wording])


def _refinements(colouring: Colouring, facts: Facts) -> Iterator[Iterator[Sequence[int]]]:
    """Split the colours by what is said of each seat. Seats in a pair are tried in every order."""
    marks: list[list[tuple[str, bool, str]]] = [[] for _ in colouring]
    paired: set[int] = set()
    for kind, seat, other, word in facts:
        if seat != NOBODY:
            marks[seat].append((kind, False, word))
        if other != NOBODY:
            marks[other].append((kind, kind != TWO_DIE, word))
            paired.update((seat, other))
    keys = [(colour, not own, sorted(own)) for colour, own in zip(colouring, marks, strict=True)]
    options: list[list[Sequence[Sequence[int]]]] = []
    for _, alike in groupby(sorted(range(len(keys)), key=keys.__getitem__), keys.__getitem__):
        cell = list(alike)
        singles = [(seat,) for seat in cell]
        options.append(list(permutations(singles)) if cell[0] in paired else [[cell]])
    return map(chain.from_iterable, product(*options))


def reseated(view: View, order: Order) -> View:
    """The same view with seat ``order[i]`` as seat ``i``. Letters close up over seats left out."""
    colourings = []
    for colouring in view:
        kept = [colouring[seat] for seat in order]
        colourings.append(tuple(map(sorted(kept).index, kept)))
    return frozenset(colourings)


def aligned(symmetry: View, views: tuple[View, ...]) -> tuple[View, ...]:
    """One fixed choice among the ways to seat the views at a position with this symmetry."""
    seatings = set()
    for colourings in product(symmetry, *views):
        keys = list(zip(*colourings, strict=True))
        seatings.add(tuple(sorted(range(len(keys)), key=keys.__getitem__)))
    seated = [tuple([reseated(view, order) for view in views]) for order in seatings]
    return seated[0] if len(seated) == 1 else min(seated, key=lambda one: list(map(sorted, one)))


def lookalikes(view: View, facts: Facts) -> dict[Facts, Order]:
    """All that the view cannot tell from `facts`, each with the order that turns it into `facts`.

    Here seats are the side's own letters, so the view is a group, and this is an orbit.
    """
    cells = min(view)
    seats = range(len(cells))
    moves = [tuple(sorted(seats, key=colouring.__getitem__)) for colouring in sorted(view)[1:]]
    for left, right in pairwise(seats):
        if cells[left] == cells[right]:
            moves.append((*seats[:left], right, left, *seats[right + 1 :]))
    found = {facts: tuple(seats)}
    queue = [facts]
    for known in queue:
        for move in moves:
            image = renamed(known, dict(enumerate(move)))
            if image not in found:
                found[image] = tuple([move[seat] for seat in found[known]])
                queue.append(image)
    return found
