"""The best response to a plan of a side that hears no talk: the source of the lower bounds.

Its belief is a weight for each *case*: a node of the plan, a seated world, and the side's classes
there. As in `graph/search.py`, this is a branch-and-bound search that remembers beliefs up to
scale, but here one belief spans many nodes. The side keeps its *loss* least, and what it would lose
if it were told the node and the world bounds that from below. A case in which no later move matters
is paid off at once, and leaves the belief.
"""

from collections import defaultdict
from typing import Final, NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import Judge, wins
from werewolf_solver.mansion.graph.lookup import SEATING, TRANSITION
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies, Strategy, positions, sizes
from werewolf_solver.mansion.graph.records import (
    Ints,
    Records,
    find,
    has_room,
    intern,
    new_records,
    signed,
)
from werewolf_solver.mansion.graph.search import CLOSED
from werewolf_solver.mansion.graph.seating import composed
from werewolf_solver.mansion.graph.sorting import (
    BRANCHES,
    MOVES,
    NONE,
    Sorted,
    both,
    clear,
    high_of,
    number_of,
    room_for,
)
from werewolf_solver.mansion.graph.tabulation import (
    KNOWN,
    MOVE,
    SEEN,
    TURN_COLUMNS,
    TURNS,
    RuleArrays,
)
from werewolf_solver.mansion.graph.values import weigh_branches
from werewolf_solver.mansion.private.classes import observed, split, ways
from werewolf_solver.mansion.private.seated import OUTCOME, Seated, Seats, claims

_BELIEF_STEPS: Final = 2.0**42
_BELIEFS, _WORDS, _STACK, _WIDEST, _DEEPEST = 1 << 20, 1 << 24, 1 << 22, 1 << 14, 128
_SLICE: Final = 2_000_000
_SEARCHING, _FOUND, _FULL = range(3)

_DEPTH, _ENTERING, _WORK = range(3)
_CASES, _STEPS, _ARCS, _CHOICES, _END, _INFOSET, _ARC = range(7)
"""A frame: where its cases, steps, arcs and choices start, where its cases end, the first choice of
the information set being searched, and the arc being searched."""
_PLACE, _CLASSES, _NEXT = range(3)
"""A case, or a step to one: its node and world as one number, and its classes. A step goes on with
the next step of its arc."""
_OWNER, _FIRST = 0, 1
"""An arc has its choice, its first step and the choice's next arc. A choice has the end of its
information set, its first arc, and how many moves it stands for."""
_ALIKE: Final = 2
_LEAST, _DOUBT = 0, 1


class _Stakes(NamedTuple):
    """All that the side plays against."""

    column: int
    """Of its turn, in an outcome."""
    branches: Floats
    """By branch of each node: the plan's chance, times the copies."""
    joints: Floats
    """The chance of each joint move, given its seated world and the side's own move."""
    least: Floats
    """By world of each node: the side's loss if it were told both."""
    doubt: Floats
    """How much more it loses by chance moves. It is zero where no move matters."""


class _Stack(NamedTuple):
    counters: Ints
    frames: Ints
    totals: Floats
    """By frame: the loss in the information sets that are done, and the belief's scale."""
    cases: Ints
    case_weights: Floats
    steps: Ints
    step_weights: Floats
    arcs: Ints
    arc_losses: Floats
    choices: Ints
    choice_losses: Floats
    key: Ints
    memory: Records
    remembered: Floats


def least_loss(seated: Seated, plan: Strategy, side: int, control: Control) -> float:
    """The chance that a side does not win under its best response, if any others play by default.

    Raises TimeoutError at a stop, or with no room left.
    """
    graph, nodes, stakes = seated.atlas.graph, plan.nodes, _stakes(seated, plan, side)
    stack = _empty_stack()
    room, beliefs = room_for(2 * _WIDEST, 1, 1), defaultdict(list)
    for _, claim, branch, world, classes, chance in seated.starts(side):
        beliefs[claim].append(((nodes.child.item(branch) << 32) + world, classes, chance))
    losses = []
    for claim in claims(seated.atlas.opening, side):
        if not (cases := beliefs[claim]):
            return 0.0
        stack.cases[: len(cases)] = [case[:2] for case in cases]
        stack.case_weights[: len(cases)] = [case[2] for case in cases]
        stack.frames[0, _END], stack.counters[:_WORK] = len(cases), (0, 1)
        status = _SEARCHING
        while status != _FOUND:
            if control.stopped or status == _FULL:
                raise TimeoutError
            status = _search(seated.rules, graph, seated.seats, nodes, stakes, room, stack)
        losses.append(stack.totals.item(0, 0))
    return float(min(losses))


def _empty_stack() -> _Stack:
    return _Stack(
        counters=np.zeros(3, np.int64),
        frames=np.zeros((_DEEPEST, _ARC + 1), np.int64),
        totals=np.zeros((_DEEPEST, 2)),
        cases=np.empty((_STACK, 2), np.int64),
        case_weights=np.empty(_STACK),
        steps=np.empty((_STACK, 3), np.int64),
        step_weights=np.empty(_STACK),
        arcs=np.empty((_STACK, 3), np.int64),
        arc_losses=np.empty((_STACK, 2)),
        choices=np.empty((_STACK, 3), np.int64),
        choice_losses=np.empty(_STACK),
        key=np.empty(3 * _STACK, np.int64),
        memory=new_records(_BELIEFS, _WORDS),
        remembered=np.empty(_BELIEFS),
    )


def loss_range(plan: Strategy, side: int) -> tuple[Floats, Floats]:
    """The `least` and the `doubt` of the stakes."""
    atlas, nodes = plan.atlas, plan.nodes
    judge = Judge(atlas, nodes, wins(atlas.opening.table.game) - 1.0)
    play = Strategies(plan.chances, by_default(atlas, nodes, side))
    least = -judge.told(side, play)
    return least, np.maximum(0.0, -judge.expected(side, play) - least)


def by_default(atlas: Atlas, nodes: Nodes, free: int = VILLAGE) -> Floats:
    """The liars' default play, except that a `free` side gives each of its moves an even chance."""
    graph = atlas.graph
    infosets = positions(graph.state_infosets, nodes.state)
    lengths = sizes(graph.infoset_moves, infosets)
    owners = np.repeat(np.arange(len(infosets)), lengths)
    weights = graph.move_default[positions(graph.infoset_moves, infosets)].astype(float)
    weights[graph.infoset_side[infosets][owners] == free] = 1.0
    chances: Floats = weights / np.maximum(1.0, np.bincount(owners, weights))[owners]
    return chances


def _stakes(seated: Seated, plan: Strategy, side: int) -> _Stakes:
    branches = np.empty(plan.nodes.branches[-1])
    _weigh(seated.atlas.graph, plan.nodes, plan.chances, branches)
    column = TURNS + TURN_COLUMNS * (side - 1)
    return _Stakes(column, branches, seated.chances(side), *loss_range(plan, side))


@lean
def _weigh(graph: Graph, nodes: Nodes, plan: Floats, weights: Floats) -> None:
    for node, state in enumerate(nodes.state):
        own = weights[nodes.branches[node] : nodes.branches[node + 1]]
        weigh_branches(graph, state, plan[nodes.actions[node] :], own)
        for local in range(len(own)):
            own[local] *= graph.branch_copies[graph.state_branches[state] + local]


@lean
def _search(
    rules: RuleArrays,
    graph: Graph,
    seats: Seats,
    nodes: Nodes,
    stakes: _Stakes,
    room: Sorted,
    stack: _Stack,
) -> int:
    """Go on for one slice of work."""
    counters, frames, totals = stack.counters, stack.frames, stack.totals
    pause = counters[_WORK] + _SLICE
    while counters[_WORK] < pause:
        depth, known = counters[_DEPTH], NONE
        if counters[_ENTERING]:
            _merge(stack, depth)
            known = find(stack.memory, stack.key[: _write_key(stack, depth)])
            if known < 0 and not _open(rules, graph, seats, nodes, stakes, room, stack):
                return _FULL
        if known >= 0:
            totals[depth, 0] = stack.remembered[known] * totals[depth, 1]
        else:
            arc = _next_arc(stack, depth)
            if arc != NONE:
                if not _descend(stack, depth, arc):
                    return _FULL
                counters[_DEPTH], counters[_ENTERING] = depth + 1, 1
                continue
            length = _write_key(stack, depth)
            if has_room(stack.memory, length):
                known = intern(stack.memory, stack.key[:length])
                stack.remembered[known] = totals[depth, 0] / totals[depth, 1]
        if not depth:
            return _FOUND
        arc = frames[depth - 1, _ARC]
        stack.choice_losses[stack.arcs[arc, _OWNER]] += totals[depth, 0]
        stack.choice_losses[stack.arcs[arc, _OWNER]] -= stack.arc_losses[arc, _LEAST]
        stack.arc_losses[arc, _DOUBT] = 0.0
        counters[_DEPTH], counters[_ENTERING] = depth - 1, 0
    return _SEARCHING


@inner
def _merge(stack: _Stack, depth: int) -> None:
    """Sort a belief's cases, by a Shell sort, and add up those that are equal."""
    first, end = stack.frames[depth, _CASES], stack.frames[depth, _END]
    cases, weights, gap = stack.cases, stack.case_weights, 1
    while 9 * gap < end - first:
        gap = 3 * gap + 1
    while gap:
        for at in range(first + gap, end):
            case, weight, hole = (cases[at, 0], cases[at, 1]), weights[at], at
            while hole >= first + gap and (cases[hole - gap, 0], cases[hole - gap, 1]) > case:
                cases[hole, 0], cases[hole, 1] = cases[hole - gap, 0], cases[hole - gap, 1]
                weights[hole] = weights[hole - gap]
                hole -= gap
            cases[hole, 0], cases[hole, 1], weights[hole] = case[0], case[1], weight
        gap //= 3
    last, scale = first, weights[first]
    for at in range(first + 1, end):
        scale += weights[at]
        if cases[at, 0] == cases[last, 0] and cases[at, 1] == cases[last, 1]:
            weights[last] += weights[at]
        else:
            last += 1
            cases[last, 0], cases[last, 1], weights[last] = cases[at, 0], cases[at, 1], weights[at]
    stack.frames[depth, _END], stack.totals[depth, 1] = last + 1, scale


@inner
def _write_key(stack: _Stack, depth: int) -> int:
    """Write the memory's key for one depth of the stack. Returns its length."""
    key, length, scale = stack.key, 0, _BELIEF_STEPS / stack.totals[depth, 1]
    for at in range(stack.frames[depth, _CASES], stack.frames[depth, _END]):
        key[length], key[length + 1] = stack.cases[at, _PLACE], stack.cases[at, _CLASSES]
        key[length + 2] = signed(stack.case_weights[at] * scale + 0.5)
        length += 3
    return length


@inner
def _open(
    rules: RuleArrays,
    graph: Graph,
    seats: Seats,
    nodes: Nodes,
    stakes: _Stakes,
    room: Sorted,
    stack: _Stack,
) -> bool:
    """List the choices, arcs and steps of the belief on top of the stack. False with no room."""
    depth = stack.counters[_DEPTH]
    frame, steps, arcs, losses = stack.frames[depth], stack.steps, stack.arcs, stack.arc_losses
    step, turns = frame[_STEPS], rules.outcomes[:, stakes.column :]
    if depth + 2 > _DEEPEST or max(frame[_ARCS], frame[_CHOICES]) + 2 * _WIDEST > _STACK:
        return False
    clear(room, 2 * _WIDEST)
    for case in range(frame[_CASES], frame[_END]):
        node, classes = high_of(stack.cases[case, _PLACE]), stack.cases[case, _CLASSES]
        world, state = stack.cases[case, _PLACE] - both(node, 0), nodes.state[node]
        size = seats.state_seats[state]
        shift = signed(nodes.branches[node]) - signed(graph.state_branches[state])
        for joint in range(seats.world_joints[world], seats.world_joints[world + 1]):
            choice, moved, flow = NONE, 0, stack.case_weights[case] * stakes.joints[joint]
            for at in range(seats.joint_entries[joint], seats.joint_entries[joint + 1]):
                entry = seats.entries[at]
                branch = signed(seats.entry_branch[entry])
                if stakes.branches[branch + shift] == 0.0:
                    continue
                if step == _STACK or max(room.counts[MOVES], room.counts[BRANCHES]) > _WIDEST:
                    return False
                child = signed(nodes.child[branch + shift])
                reached = nodes.worlds[child] + graph.entry_world[entry]
                if stakes.least[reached] + stakes.doubt[reached] == 0.0:
                    continue
                if choice == NONE:
                    rule = seats.joint_rule[joint]
                    choice, moved = _choice(rules, turns, rule, classes, size, room, stack)
                stack.counters[_WORK] += 1
                weight = flow * stakes.branches[branch + shift] / stack.choices[choice, _ALIKE]
                stack.choice_losses[choice] += weight * stakes.least[reached]
                if stakes.doubt[reached] <= CLOSED:
                    continue
                seen = turns[seats.entry_outcome[entry], SEEN:]
                sign, finer = observed(
                    rules.patterns, seen, seats.entry_seating[entry], moved, size
                )
                arc, new = number_of(room, BRANCHES, both(choice, seen[0]), sign)
                arc += frame[_ARCS]
                if new:
                    arcs[arc, _OWNER], arcs[arc, _FIRST] = choice, NONE
                    arcs[arc, _NEXT], stack.choices[choice, _FIRST] = (
                        stack.choices[choice, _FIRST],
                        arc,
                    )
                    losses[arc, _LEAST] = losses[arc, _DOUBT] = 0.0
                losses[arc, _LEAST] += weight * stakes.least[reached]
                losses[arc, _DOUBT] += weight * stakes.doubt[reached]
                left = seats.state_seats[nodes.state[child]]
                finer = composed(finer, seats.branch_order[branch], left)
                steps[step, _PLACE] = both(child, signed(seats.entry_world[entry]))
                steps[step, _CLASSES] = split(finer, 0, left)[1] if left < size else finer
                steps[step, _NEXT], arcs[arc, _FIRST] = arcs[arc, _FIRST], step
                stack.step_weights[step] = weight
                step += 1
    deeper = stack.frames[depth + 1]
    deeper[_CASES], deeper[_STEPS] = frame[_END], step
    deeper[_ARCS] = frame[_ARCS] + room.counts[BRANCHES]
    deeper[_CHOICES] = frame[_CHOICES] + room.counts[MOVES]
    frame[_INFOSET], stack.totals[depth, 0] = frame[_CHOICES], 0.0
    return True


@inner
def _choice(
    rules: RuleArrays, turns: Ints, rule: Ints, classes: int, size: int, room: Sorted, stack: _Stack
) -> tuple[int, int]:
    """The choice that a joint move is part of, and the classes after it.

    A new information set gets all its choices at once, since one that ends the game has no entries.
    """
    patterns, seating, turn = rules.patterns, rule[SEATING], turns[rule[OUTCOME]]
    base, choices = stack.frames[stack.counters[_DEPTH], _CHOICES], stack.choices
    sign, finer = observed(patterns, turn[MOVE:], seating, classes, size)
    choice, new = number_of(room, MOVES, turn[MOVE], sign)
    if new:
        known = observed(patterns, turn[KNOWN:], seating, classes, size)[0]
        sights = ways(patterns, turn[KNOWN], known, classes, size)
        transition = rule[TRANSITION]
        for other in turns[rules.first_outcome[transition] : rules.first_outcome[transition + 1]]:
            if other[KNOWN] == turn[KNOWN] and other[KNOWN + 1] == turn[KNOWN + 1]:
                sign = observed(patterns, other[MOVE:], seating, classes, size)[0]
                at = base + number_of(room, MOVES, other[MOVE], sign)[0]
                choices[at, _ALIKE] = ways(patterns, other[MOVE], sign, classes, size) // sights
        for at in range(base + choice, base + room.counts[MOVES]):
            choices[at, _OWNER], choices[at, _FIRST] = base + room.counts[MOVES], NONE
            stack.choice_losses[at] = 0.0
    return base + choice, finer


@inner
def _next_arc(stack: _Stack, depth: int) -> int:
    """The most doubtful arc of a best-looking choice, or NONE once the belief's loss is known."""
    frame, losses = stack.frames[depth], stack.choice_losses
    while frame[_INFOSET] < stack.frames[depth + 1, _CHOICES]:
        best, end = frame[_INFOSET], stack.choices[frame[_INFOSET], _OWNER]
        for choice in range(best + 1, end):
            if losses[choice] < losses[best]:
                best = choice
        chosen, widest, arc = NONE, 0.0, stack.choices[best, _FIRST]
        while arc != NONE:
            if stack.arc_losses[arc, _DOUBT] > widest:
                chosen, widest = arc, stack.arc_losses[arc, _DOUBT]
            arc = stack.arcs[arc, _NEXT]
        if chosen != NONE:
            return chosen
        stack.totals[depth, 0] += losses[best]
        frame[_INFOSET] = end
    return NONE


@inner
def _descend(stack: _Stack, depth: int, arc: int) -> bool:
    """Put the belief after an arc on the stack. False with no room."""
    stack.frames[depth, _ARC] = arc
    step, case = stack.arcs[arc, _FIRST], stack.frames[depth + 1, _CASES]
    while step != NONE and case < _STACK:
        stack.cases[case, _PLACE] = stack.steps[step, _PLACE]
        stack.cases[case, _CLASSES] = stack.steps[step, _CLASSES]
        stack.case_weights[case] = stack.step_weights[step]
        step, case = stack.steps[step, _NEXT], case + 1
    stack.frames[depth + 1, _END] = case
    return bool(step == NONE)
