"""From a state's sorted outcomes to its share of the graph: moves, joint moves and branches."""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph import sorting, states
from werewolf_solver.mansion.graph.columns import COLUMNS, Piece, layout, piece_of
from werewolf_solver.mansion.graph.lies import read_lies
from werewolf_solver.mansion.graph.lookup import TRANSITION, Batch
from werewolf_solver.mansion.graph.records import Ints, Records, record_at, with_space, wrapped
from werewolf_solver.mansion.graph.seating import at_seat, composed, normal, orbit_size, twins_left
from werewolf_solver.mansion.graph.sorting import (
    BRANCHES,
    CHAINS,
    COLOURING,
    FIRST_ROW,
    GROUP,
    INFOSETS,
    JOINT,
    JOINTS,
    MOVES,
    NEXT_GROUP,
    NEXT_ROW,
    NONE,
    ONWARD,
    ONWARDS,
    OUTCOME,
    PATTERN,
    PLACES,
    READ_AS,
    SIGHT,
    SIGHTS,
    SIZE,
    WORLD,
    Sorted,
    both,
    number_of,
    room_for,
    sort_outcomes,
)
from werewolf_solver.mansion.graph.states import END, HEADER, NUMBER, SEATS, TWINS, add_state
from werewolf_solver.mansion.graph.tabulation import (
    BY_DEFAULT,
    COUNT,
    ENDED,
    KNOWN,
    MOVE,
    TURN_COLUMNS,
    TURNS,
    UNNOTED,
    WAYS,
    RuleArrays,
)

_OWNERS: Final = ("link", "branch", "entry", "joint", "infoset", "move", "reading")
_LINK, _BRANCH, _ENTRY, _JOINT, _INFOSET, _MOVE, _READING = range(len(_OWNERS))
_COPIES, _FIRST_GROUP = 0, 1


def expanded(rules: RuleArrays, records: Records, batch: Batch) -> tuple[Records, Piece]:
    """The piece of a batch's states, and the table of states with those that they lead to."""
    transitions = batch.pairs[:, TRANSITION]
    sizes = rules.first_outcome[transitions + 1] - rules.first_outcome[transitions]
    widest = int(np.add.reduceat(sizes, batch.first_pair[:-1]).max())
    total, sides = int(sizes.sum()), (rules.outcomes.shape[1] - TURNS) // TURN_COLUMNS
    lengths = {"state": len(batch.states), "action": int(batch.first_action[-1])}
    columns: dict[str, NDArray[Any]] = {}
    for name in COLUMNS:
        row, kind = layout(name, sides)
        columns[name] = np.empty((lengths.get(name.split("_")[0], sides * total), *row), kind)
    columns["action_facts"] = batch.actions[: lengths["action"]]

    records = with_space(records, total, (HEADER + 2) * total)
    used = np.zeros(len(_OWNERS), np.int64)
    room = room_for(widest, int(np.diff(batch.first_action).max()), sides)
    worlds = np.empty((widest, states.WORLD_COLUMNS), np.int64)
    work = np.empty(states.WORK_WORDS + 2 * widest, np.int64)
    _expand(rules, records, batch, room, worlds, work, piece_of([*columns.values()]), used)
    lengths |= dict(zip(_OWNERS, used.tolist(), strict=True))
    return records, piece_of([c[: lengths[name.split("_")[0]]] for name, c in columns.items()])


@lean
def _expand(
    rules: RuleArrays,
    records: Records,
    batch: Batch,
    room: Sorted,
    worlds: Ints,
    work: Ints,
    piece: Piece,
    used: Ints,
) -> None:
    for at in range(len(batch.states)):
        state, first_action = record_at(records, batch.states[at]), batch.first_action[at]
        actions = batch.actions[first_action : batch.first_action[at + 1]]
        pairs = batch.pairs[batch.first_pair[at] : batch.first_pair[at + 1]]
        total = sort_outcomes(rules, state, len(actions), pairs, room)
        read_lies(rules, state, total, room)
        readings, branches = used[_READING], used[_BRANCH]
        _weigh_groups(rules, state, actions, room, piece, used)
        piece.part.state_worlds[at] = _number_worlds(rules, state, worlds)
        _add_joints(rules, state, total, room, worlds, piece, used)
        _add_moves(room, piece, used)
        for action in range(len(actions)):
            links, twins = used[_LINK], twins_left(state[TWINS], actions[action, 1])
            group = room.first_group[action]
            while group != NONE:
                if room.marks[sorting.GROUPS, group, _COPIES]:
                    left = _twins_after(rules, room, group, twins, state[SEATS])
                    branch = _find_branch(room, group, left, used[_BRANCH] - branches)
                    if branches + branch == used[_BRANCH]:
                        _add_branch(
                            rules, records, state, room, group, left, worlds, work, piece, used
                        )
                    piece.part.link_branch[used[_LINK]] = branch
                    used[_LINK] += 1
                group = room.groups[group, NEXT_GROUP]
            piece.part.action_links[first_action + action] = used[_LINK] - links
        piece.part.state_actions[at] = len(actions)
        piece.part.state_branches[at] = used[_BRANCH] - branches
        piece.part.state_infosets[at] = room.counts[INFOSETS]
        piece.part.state_joints[at] = room.counts[JOINTS]
        piece.state_readings[at] = used[_READING] - readings


@inner
def _weigh_groups(
    rules: RuleArrays, state: Ints, actions: Ints, room: Sorted, piece: Piece, used: Ints
) -> None:
    """Mark each group with the copies that it stands for: none, if another stands for it."""
    groups, seats = room.groups, state[SEATS]
    for group in range(room.counts[sorting.GROUPS]):
        action, pattern = groups[group, sorting.ACTION], groups[group, PATTERN]
        colouring, read_as = groups[group, COLOURING], groups[group, READ_AS]
        twins, copies = twins_left(state[TWINS], actions[action, 1]), 0
        if pattern == ENDED:
            copies = 1
        elif read_as != group or not groups[group, SIZE]:
            reading = piece.reading_facts[used[_READING]]
            reading[0], reading[1], reading[2] = action, pattern, colouring
            reading[3] = groups[read_as, PATTERN] if groups[group, SIZE] else NONE
            reading[4] = groups[read_as, COLOURING]
            used[_READING] += 1
        elif not twins:
            copies = 1
        elif normal(rules.patterns, pattern, colouring, twins, seats) == colouring:
            copies = orbit_size(rules.patterns, pattern, colouring, twins, seats)
        room.marks[sorting.GROUPS, group, _COPIES] = copies


@inner
def _number_worlds(rules: RuleArrays, state: Ints, worlds: Ints) -> int:
    """Write each world's number up to swaps of twins, and how many share it. Counts the numbers."""
    world = number = 0
    while HEADER + 2 * world < len(state):
        pattern, colouring = state[HEADER + 2 * world], state[HEADER + 2 * world + 1]
        colouring = normal(rules.patterns, pattern, colouring, state[TWINS], state[SEATS])
        size = orbit_size(rules.patterns, pattern, colouring, state[TWINS], state[SEATS])
        for _ in range(size):
            worlds[world, 0], worlds[world, 1] = number, size
            world += 1
        number += 1
    return number


@inner
def _add_joints(
    rules: RuleArrays, state: Ints, total: int, room: Sorted, worlds: Ints, piece: Piece, used: Ints
) -> None:
    """Number the moves of every outcome, and the joint moves of those that make an entry."""
    rows, sides = room.rows, room.rows.shape[1] - SIGHT
    for row in range(total):
        group, outcome = rows[row, GROUP], rules.outcomes[rows[row, OUTCOME]]
        if room.groups[group, READ_AS] != group:
            continue
        for side in range(sides):
            if room.marks[SIGHTS, rows[row, SIGHT + side], 0] == NONE:
                _number_move(rules, state, room, row, side)
        if rows[row, ONWARD] == NONE or not room.marks[sorting.GROUPS, group, _COPIES]:
            continue
        chain = rows[row, SIGHT]
        for side in range(1, sides):
            chain = number_of(room, CHAINS, both(side, chain), rows[row, SIGHT + side])[0]
        world, chance = rows[row, WORLD], both(outcome[COUNT], outcome[WAYS])
        rows[row, JOINT], new = number_of(room, JOINTS, both(world, chain), chance)
        if new:
            joint, ways = used[_JOINT], outcome[WAYS] * worlds[world, 1]
            for side in range(sides):
                sight = rows[row, SIGHT + side]
                piece.part.joint_sights[joint, side] = sight
                piece.part.joint_moves[joint, side] = room.marks[SIGHTS, sight, 0]
                ways *= room.marks[SIGHTS, sight, 1]
            piece.part.joint_world[joint] = worlds[world, 0]
            piece.part.joint_share[joint] = outcome[COUNT] / ways
            used[_JOINT] += 1


@inner
def _twins_after(rules: RuleArrays, room: Sorted, group: int, twins: int, seats: int) -> int:
    """The twins that outlast a group: none, if one was singled out in secret and is not noted."""
    twins, row = twins_left(twins, room.groups[group, COLOURING]), room.groups[group, FIRST_ROW]
    while twins and row != NONE:
        unnoted = rules.outcomes[room.rows[row, OUTCOME], UNNOTED]
        if unnoted:
            unnoted = composed(unnoted, room.rows[row, PLACES], seats)
            for seat in range(1, seats):
                if twins >> seat & 1 and at_seat(unnoted, seat - 1) + at_seat(unnoted, seat):
                    return 0
        row = room.rows[row, NEXT_ROW]
    return twins


@inner
def _number_move(rules: RuleArrays, state: Ints, room: Sorted, row: int, side: int) -> None:
    """Mark a row's sight with its move up to swaps of twins, and how many moves that stands for."""
    patterns, seats, twins = rules.patterns, state[SEATS], state[TWINS]
    turn = rules.outcomes[room.rows[row, OUTCOME], TURNS + TURN_COLUMNS * side :]
    sight, seating = room.rows[row, SIGHT + side], room.rows[row, PLACES]
    colouring = normal(patterns, turn[MOVE], room.keys[SIGHTS, sight, 1], twins, seats)
    move, new = number_of(room, MOVES, both(turn[MOVE], side), colouring)
    if new:
        known = normal(
            patterns, turn[KNOWN], composed(turn[KNOWN + 1], seating, seats), twins, seats
        )
        infoset, opens = number_of(room, INFOSETS, both(turn[KNOWN], side), known)
        if opens:
            room.marks[INFOSETS, infoset, 0], room.marks[INFOSETS, infoset, 1] = 0, side
        room.marks[INFOSETS, infoset, 0] += 1
        alike = 1
        if twins:
            alike = orbit_size(patterns, turn[MOVE], colouring, twins, seats)
            alike //= orbit_size(patterns, turn[KNOWN], known, twins, seats)
        room.marks[MOVES, move, 0], room.marks[MOVES, move, 1] = infoset, alike
        room.marks[MOVES, move, 2] = alike * turn[BY_DEFAULT]
    room.marks[SIGHTS, sight, 0], room.marks[SIGHTS, sight, 1] = move, room.marks[MOVES, move, 1]


@inner
def _add_moves(room: Sorted, piece: Piece, used: Ints) -> None:
    """Write the information sets, and number their moves afresh so that they stand together."""
    infosets, moves, first = room.marks[INFOSETS], room.marks[MOVES], 0
    for infoset in range(room.counts[INFOSETS]):
        piece.part.infoset_moves[used[_INFOSET]] = size = infosets[infoset, 0]
        piece.part.infoset_side[used[_INFOSET]] = infosets[infoset, 1] + 1
        infosets[infoset, 0] = first
        first += size
        used[_INFOSET] += 1
    for move in range(room.counts[MOVES]):
        number = infosets[moves[move, 0], 0]
        infosets[moves[move, 0], 0] += 1
        moves[move, 0] = number
        piece.part.move_default[used[_MOVE] + number] = moves[move, 2]
        piece.move_facts[used[_MOVE] + number, 0] = sorting.high_of(room.keys[MOVES, move, 0])
        piece.move_facts[used[_MOVE] + number, 1] = room.keys[MOVES, move, 1]
    used[_MOVE] += first
    for joint in range(used[_JOINT] - room.counts[JOINTS], used[_JOINT]):
        for side in range(piece.part.joint_moves.shape[1]):
            piece.part.joint_moves[joint, side] = moves[piece.part.joint_moves[joint, side], 0]


@inner
def _find_branch(room: Sorted, group: int, twins: int, fresh: int) -> int:
    """The branch of an earlier group with the very same outcomes, or else `fresh`."""
    rows, groups = room.rows, room.groups
    copies = room.marks[sorting.GROUPS, group, _COPIES]
    digest, row = groups[group, PATTERN], groups[group, FIRST_ROW]
    while row != NONE:
        digest = wrapped(digest, 0x9E3779B97F4A7C1, both(rows[row, JOINT], rows[row, ONWARD]))
        row = rows[row, NEXT_ROW]
    number, new = number_of(room, BRANCHES, digest, both(twins, copies))
    if new:
        room.marks[BRANCHES, number, 0], room.marks[BRANCHES, number, _FIRST_GROUP] = fresh, group
        return fresh
    other = room.marks[BRANCHES, number, _FIRST_GROUP]
    same = groups[other, PATTERN] == groups[group, PATTERN]
    same &= groups[other, COLOURING] == groups[group, COLOURING]
    same &= groups[other, SIZE] == groups[group, SIZE]
    row, twin = groups[group, FIRST_ROW], groups[other, FIRST_ROW]
    while same and row != NONE:
        same = rows[row, JOINT] == rows[twin, JOINT] and rows[row, ONWARD] == rows[twin, ONWARD]
        row, twin = rows[row, NEXT_ROW], rows[twin, NEXT_ROW]
    return int(room.marks[BRANCHES, number, 0]) if same else fresh


@inner
def _add_branch(
    rules: RuleArrays,
    records: Records,
    state: Ints,
    room: Sorted,
    group: int,
    twins: int,
    worlds: Ints,
    work: Ints,
    piece: Piece,
    used: Ints,
) -> None:
    """Write a group as a branch, and find or add the state that it leads to."""
    rows, groups, onwards = room.rows, room.groups, room.marks[ONWARDS]
    branch, first, distinct = used[_BRANCH], used[_ENTRY], 0
    row = groups[group, FIRST_ROW]
    while row != NONE:
        onward = rows[row, ONWARD]
        at = onwards[onward, 0]
        if not (0 <= at < distinct and worlds[at, NUMBER] == onward):
            at = onwards[onward, 0] = distinct
            worlds[at, states.PATTERN] = room.keys[ONWARDS, onward, 0]
            worlds[at, states.COLOURING], worlds[at, NUMBER] = room.keys[ONWARDS, onward, 1], onward
            distinct += 1
        piece.part.entry_joint[used[_ENTRY]] = rows[row, JOINT]
        piece.part.entry_world[used[_ENTRY]] = at
        used[_ENTRY] += 1
        row = rows[row, NEXT_ROW]
    child, order, column = END, 0, states.COLOURING
    if groups[group, PATTERN] != ENDED:
        child, order = add_state(
            rules.patterns, records, worlds[:distinct], twins, state[SEATS], work
        )
        column = NUMBER
    for entry in range(first, used[_ENTRY]):
        piece.part.entry_world[entry] = worlds[piece.part.entry_world[entry], column]
    piece.part.branch_entries[branch], piece.part.branch_child[branch] = used[_ENTRY] - first, child
    piece.part.branch_copies[branch] = room.marks[sorting.GROUPS, group, _COPIES]
    facts = piece.branch_facts[branch]
    facts[0], facts[1], facts[2] = groups[group, PATTERN], groups[group, COLOURING], order
    used[_BRANCH] += 1
