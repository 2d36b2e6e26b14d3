"""A saving: a lie whose worlds lie inside another's only tells the Village more.

The adversary may as well tell the other, and the Village may take the one for the other. That
holds with one adversary who hears the talk, in a stage where the Village has no move, and between
moves that alone settle what the Village observes: the adversary learns nothing from those.
"""

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.seating import DIGEST, normal
from werewolf_solver.mansion.graph.sorting import (
    COLOURING,
    FIRST_ROW,
    GROUP,
    GROUPS,
    JOINT,
    NEXT_ROW,
    NONE,
    ONWARD,
    OUTCOME,
    PAIRS,
    PATTERN,
    READ_AS,
    SIGHT,
    SIGHTS,
    SIZE,
    WORLD,
    Sorted,
    number_of,
)
from werewolf_solver.mansion.graph.states import PUBLIC_PATTERN, SEATS, TWINS
from werewolf_solver.mansion.graph.tabulation import ALOUD, COUNT, SEEN, TURNS, WAYS, RuleArrays


@inner
def read_lies(rules: RuleArrays, state: Ints, total: int, room: Sorted) -> None:
    """Have each group read as the widest that holds it, if the saving applies to this state."""
    rows, groups = room.rows, room.groups
    if state[PUBLIC_PATTERN] or rows.shape[1] > SIGHT + 1:
        return
    if rules.outcomes[rows[0, OUTCOME], TURNS + SEEN] != ALOUD:
        return
    settled = room.marks[SIGHTS, :, 1]
    for row in range(total):
        settled[rows[row, SIGHT]] = rows[row, GROUP]
    for row in range(total):
        outcome = rules.outcomes[rows[row, OUTCOME]]
        sure = outcome[COUNT] == outcome[WAYS] and rows[row, ONWARD] != NONE
        if not sure or settled[rows[row, SIGHT]] != rows[row, GROUP]:
            settled[rows[row, SIGHT]] = NONE
    holder = room.marks[PAIRS, :, 0]
    for row in range(total):  # Until joint moves are numbered, their column has room for this.
        world = rows[row, WORLD] if settled[rows[row, SIGHT]] != NONE else -1 - row
        rows[row, JOINT] = number_of(room, PAIRS, world, rows[row, ONWARD])[0]
        holder[rows[row, JOINT]] = NONE

    for wide in range(room.counts[GROUPS]):
        if groups[wide, PATTERN] < 0:
            continue
        row = groups[wide, FIRST_ROW]
        while row != NONE:
            holder[rows[row, JOINT]], row = wide, rows[row, NEXT_ROW]
        rank = _rank(rules, state, groups, wide)
        for group in range(room.counts[GROUPS]):
            row = groups[group, FIRST_ROW]
            while row != NONE and holder[rows[row, JOINT]] == wide:
                row = rows[row, NEXT_ROW]
            inside = row == NONE and groups[group, SIZE] > 0 and group != wide
            if inside and rank > _rank(rules, state, groups, groups[group, READ_AS]):
                groups[group, READ_AS] = wide


@inner
def _rank(rules: RuleArrays, state: Ints, groups: Ints, group: int) -> tuple[int, int, int]:
    """An order of the groups by size that no swap of twins changes."""
    patterns, pattern = rules.patterns, groups[group, PATTERN]
    colouring = normal(patterns, pattern, groups[group, COLOURING], state[TWINS], state[SEATS])
    return groups[group, SIZE], patterns.rows[pattern, DIGEST], colouring
