"""The graph that a side which hears no talk plays on, made from the Village's graph.

It has the same states, actions and branches, and its worlds are the side's cases, up to swaps of
twins. All states in which the side has one view share their moves. Those are listed under END, so
that every other node counts them from the first. The core trains and searches this graph like any
other. With several sides of liars, its first move picks the one that leaves its default play.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph.columns import Graph, ranges
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import ADVERSARY
from werewolf_solver.mansion.graph.nodes import Nodes, Strategy, by_state, sizes
from werewolf_solver.mansion.graph.records import Ints, Records, intern, signed, sized_for
from werewolf_solver.mansion.graph.seating import at_seat, in_seat
from werewolf_solver.mansion.graph.states import START
from werewolf_solver.mansion.private.classes import split
from werewolf_solver.mansion.private.seated import Seated, Seats, Start
from werewolf_solver.mansion.private.views import (
    ALIKE,
    CASE_WORDS,
    CLASSES,
    FIRST_CASE,
    MARKS,
    PAST,
    SIDE,
    WORLD,
    Lists,
    Moves,
    Views,
)


class Viewed(NamedTuple):
    """The graph, whose moves are the claims and then the views', with the sequels of `Lists`."""

    atlas: Atlas
    sequels: Ints
    sequel_ends: Ints


def viewed(seated: Seated, views: Views, most: int, control: Control) -> Viewed:
    """Raises TooWideError past so many entries, and TimeoutError at a stop."""
    sides = range(1, seated.atlas.opening.table.sides + 1)
    starts = [start for side in sides for start in seated.starts(side)]
    lists, opened = views.follow(seated, starts, most, control)
    atlas = replace(seated.atlas, graph=_laid_out(seated, starts, opened, views.moves, lists))
    count = lists.sequels.size[0]
    return Viewed(atlas, lists.sequels.data[: 3 * count].reshape(-1, 3), lists.sequel_ends[:count])


def plan_of(seated: Seated, nodes: Nodes, chances: Floats) -> Strategy:
    """A plan that was trained against views, on the graph that they were made from."""
    own = by_state(seated.atlas.graph)
    worlds, moves = (ranges(sizes(starts, nodes.state)) for starts in (own.worlds, own.moves))
    return Strategy(seated.atlas, nodes._replace(worlds=worlds, moves=moves), VILLAGE, chances)


def _laid_out(
    seated: Seated, starts: list[Start], opened: list[int], moves: Moves, lists: Lists
) -> Graph:
    """The graph's columns."""
    graph, seats, opening = seated.atlas.graph, seated.seats, seated.atlas.opening
    cases = lists.cases.data[: CASE_WORDS * lists.cases.size[0]].reshape(-1, CASE_WORDS)
    state_worlds, numbers = _number_cases(seats, cases)
    order, alike = np.argsort(numbers, kind="stable"), np.bincount(numbers)[numbers]
    local = numbers - state_worlds[seats.world_state[cases[:, WORLD]]]
    copies = np.bincount(cases[:, WORLD], minlength=len(seats.worlds)).astype(np.uint32)
    per_joint = copies[seats.joint_world]
    per_state = np.diff(ranges(per_joint)[graph.state_joints])
    per_entry = np.empty(len(seats.entries), np.uint32)
    per_entry[seats.entries] = np.repeat(per_joint, np.diff(seats.joint_entries))
    per_branch = np.diff(ranges(per_entry)[graph.branch_entries])
    branches, count = np.array([start.branch for start in starts], np.int64), len(starts)
    per_state[START] = count
    per_branch[: len(opening.heard)] = np.bincount(branches, minlength=len(opening.heard))
    claims, rows = list(dict.fromkeys(start.claim for start in starts)), moves.listed
    first_moves = moves.first_move[: moves.infosets.size[0] + 1]
    joints, entries = int(per_state.sum()), int(per_branch.sum())
    made = graph._replace(
        state_worlds=state_worlds,
        state_infosets=np.array([0, *[len(first_moves)] * len(per_state)], np.uint32),
        state_joints=ranges(per_state),
        branch_entries=ranges(per_branch),
        entry_joint=np.empty(entries, np.uint32),
        entry_world=np.empty(entries, np.uint32),
        joint_world=np.zeros(joints, np.uint32),
        joint_share=np.empty(joints),
        joint_moves=np.empty((joints, 1), np.uint32),
        joint_sights=np.zeros((1, 1), np.uint32),
        infoset_moves=np.concatenate([[0], len(claims) + first_moves]).astype(np.uint32),
        infoset_side=np.full(len(first_moves), ADVERSARY, np.uint8),
        move_default=np.ones(len(claims) + len(rows), np.uint32),
    )
    made.joint_share[:count] = [start.chance for start in starts]
    made.joint_moves[:count, 0] = [claims.index(start.claim) for start in starts]
    made.entry_joint[:count] = np.argsort(branches, kind="stable")
    made.entry_world[:count] = local[opened][made.entry_joint[:count]]
    chances = np.array([seated.chances(side + 1) for side in range(opening.table.sides)])
    filled = made.branch_entries.astype(np.int64)
    _write(seats, cases, order[FIRST_CASE:], local, alike, chances, rows, lists, made, filled)
    return made


def _number_cases(seats: Seats, cases: Ints) -> tuple[Indices, Indices]:
    """Each state's range of worlds, and each case's world."""
    words = CASE_WORDS + 2
    kinds, numbers = sized_for(len(cases) + 1, words * len(cases)), np.empty(len(cases), np.int64)
    _sort_cases(seats, cases, kinds, numbers, np.zeros(words, np.int64))
    states = kinds.data[: words * kinds.size[0] : words]
    places = np.argsort(np.argsort(states, kind="stable")).astype(np.uint32)
    return ranges(np.bincount(states, minlength=len(seats.state_seats))), places[numbers]


@lean
def _sort_cases(seats: Seats, cases: Ints, kinds: Records, numbers: Ints, key: Ints) -> None:
    """Cases that differ only by a swap of twins are equally likely, and get one number."""
    for at, case in enumerate(cases):
        world, state, classes = case[WORLD], seats.world_state[case[WORLD]], 0
        size = seats.state_seats[state]
        for seat in range(1, size):
            twin = seats.state_twins[state] >> seat & 1
            classes |= in_seat(at_seat(classes, seat - 1) if twin else seat, seat)
        key[0], key[1] = state, seats.worlds[world, 0] if size else world
        key[2], classes = split(classes, seats.worlds[world, 1], size)
        key[3], classes = split(classes, case[MARKS], size)
        key[4], key[5], key[6] = split(classes, case[CLASSES], size)[0], case[SIDE], case[PAST]
        numbers[at] = intern(kinds, key)


@lean
def _write(
    seats: Seats,
    cases: Ints,
    order: Ints,
    local: Indices,
    alike: Ints,
    chances: Floats,
    moves: Ints,
    lists: Lists,
    made: Graph,
    filled: Ints,
) -> None:
    """Lay out the joint moves and the entries after those of START."""
    at = signed(made.state_joints[START + 1])
    for number in order:
        world, side = cases[number, WORLD], cases[number, SIDE]
        first, joints = made.state_joints[seats.world_state[world]], seats.world_joints[world]
        listed = lists.joint_move[lists.case_starts[number, 0] :]
        reached = signed(lists.case_starts[number, 1])
        for joint in range(joints, seats.world_joints[world + 1]):
            move, own = listed[joint - joints], seats.joint_entries[joint:]
            made.joint_world[at] = local[number]
            made.joint_moves[at, 0] = made.infoset_moves[1] + move
            made.joint_share[at] = chances[side, joint] / (moves[move, ALIKE] * alike[number])
            for entry in seats.entries[own[0] : own[1]]:
                branch = seats.entry_branch[entry]
                made.entry_joint[filled[branch]] = at - first
                made.entry_world[filled[branch]] = local[lists.entry_case[reached]]
                filled[branch] += 1
                reached += 1
            at += 1
