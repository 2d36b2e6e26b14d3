"""Which seats a side can tell apart.

A side gives the seats letters, so that all it has seen and done reads in one canonical way.
Several letterings may do that equally well, and the side's *view* is the set of them. To keep the
set small it is stored as *colourings*: seats that can be swapped freely share a colour, which is
the first of their letters.
"""

from itertools import pairwise, product

from werewolf_models.mansion.facts import Facts, renamed
from werewolf_solver.mansion.seat_order import Colouring, Order, canonical

View = frozenset[Colouring]


def blank(seats: int) -> View:
    """The view of a side that has seen nothing."""
    return frozenset({(0,) * seats})


def observed(view: View, facts: Facts) -> tuple[Facts, View]:
    """The facts in canonical letters, and the view of a side that has also seen them.

    Two sets of facts get the same wording exactly when the view cannot tell them apart.
    """
    if not facts:
        return facts, view
    wording, colourings = canonical(view, facts)
    return wording, frozenset(colourings)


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
