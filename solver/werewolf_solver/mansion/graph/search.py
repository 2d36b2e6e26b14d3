"""One side's best response to the others' strategies, with full memory: the source of the bounds.

A branch-and-bound search over beliefs. What the side would get if it were told the world bounds
each arc from above, and only the arcs of the choices that look best are searched. Results are
remembered by node and belief up to scale. A search that is cut short keeps the optimistic values,
so its result is still a true bound.

An *arc* is a branch as the side lives it: for the Village the branch itself, and for another side
the part of it with one sight. A *choice* is an action of the Village, or a move of another side.
"""

from typing import Final, NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies
from werewolf_solver.mansion.graph.records import (
    Ints,
    Records,
    find,
    has_room,
    intern,
    new_records,
    signed,
)
from werewolf_solver.mansion.graph.values import U, weigh_branches, weigh_joints

_BELIEF_STEPS: Final = 2.0**42
"""Beliefs that agree to this many parts count as one. The error is that of rounding, near 1e-12."""
CLOSED: Final = 1e-13
_ENTRIES_PER_BELIEF: Final = 1000
_NODE, _ARC, ARCS, LINKS = range(4)
BRANCH, _SIGHT = 0, 1
CHOICE, ARC = 0, 1


class Search(NamedTuple):
    """The estimates, the memory and the stack of a search. The stack has a row for each depth."""

    side: int
    play: Strategies
    ceiling: Floats
    """For each world of each node: what the side would get if it were told the world."""
    floor: Floats
    """Likewise, what one strategy of the side is known to get."""
    memory: Records
    remembered: Floats
    allowance: Ints
    """How many more beliefs may be searched. One in a large state counts as several."""
    frames: Ints
    """The node, the arc being searched, and how many ARCS and LINKS there are."""
    keys: Ints
    beliefs: Floats
    flows: Floats
    """By joint move: its weight, but for the side's own move."""
    plan: Floats
    """By branch: its weight, but for the side's own action."""
    arcs: Indices
    links: Indices
    """Each ARC of each CHOICE."""
    upper: Floats
    lower: Floats
    choices: Floats
    best: Ints
    """Not by depth, like `choices`: by choice whether it looks best, or by sight its arc."""


def new_search(
    graph: Graph,
    side: int,
    play: Strategies,
    ceiling: Floats,
    floor: Floats,
    beliefs: int,
    depth: int,
) -> Search:
    """A search that remembers so many beliefs, a power of two. It has no allowance yet."""
    entries = graph.branch_entries[graph.state_branches]
    worlds, branches, joints, links, actions, moves = (
        int(np.diff(starts).max())
        for starts in (
            *(graph.state_worlds, graph.state_branches, graph.state_joints),
            graph.action_links[graph.state_actions] if side == VILLAGE else entries,
            *(graph.state_actions, graph.infoset_moves[graph.state_infosets]),
        )
    )
    assert side == VILLAGE or len(graph.joint_sights) or not len(graph.joint_world)
    choices = actions if side == VILLAGE else max(moves, int(graph.joint_sights.max(initial=0)) + 1)
    return Search(
        *(side, play, ceiling, floor),
        memory=new_records(beliefs, 16 * beliefs),
        remembered=np.empty(beliefs),
        allowance=np.zeros(1, np.int64),
        frames=np.zeros((depth, 4), np.int64),
        keys=np.zeros((depth, worlds + 1), np.int64),
        beliefs=np.zeros((depth, worlds)),
        flows=np.zeros((depth, joints)),
        plan=np.zeros((depth, branches)),
        arcs=np.zeros((depth, links, 2), np.uint32),
        links=np.zeros((depth, links, 2), np.uint32),
        upper=np.zeros((depth, links)),
        lower=np.zeros((depth, links)),
        choices=np.zeros(choices),
        best=np.zeros(choices, np.int64),
    )


@inner
def open_node(graph: Graph, nodes: Nodes, search: Search, depth: int, node: int) -> None:
    """List and bound the arcs of a node, from the belief at one depth of the stack."""
    state, flows, side = nodes.state[node], search.flows[depth], search.side
    weigh_joints(graph, state, search.play.reply[nodes.moves[node] :], side, flows)
    first = graph.state_joints[state]
    for joint in range(first, graph.state_joints[state + 1]):
        flows[U(joint - first)] *= search.beliefs[depth, graph.joint_world[joint]]
    search.frames[depth, _NODE] = node
    entries = graph.branch_entries[graph.state_branches[state + 1]]
    entries -= graph.branch_entries[graph.state_branches[state]]
    search.allowance[0] -= 1 + signed(entries) // _ENTRIES_PER_BELIEF
    if side == VILLAGE:
        _open_branches(graph, nodes, search, depth, node)
    else:
        _open_sights(graph, nodes, search, depth, node)


@inner
def _open_branches(graph: Graph, nodes: Nodes, search: Search, depth: int, node: int) -> None:
    state, base, flows = nodes.state[node], nodes.branches[node], search.flows[depth]
    arcs, links = U(nodes.branches[node + 1] - base), 0
    for local in range(arcs):
        branch = U(graph.state_branches[state] + local)
        worlds = nodes.worlds[nodes.child[U(base + local)]]
        upper = lower = 0.0
        for at in range(graph.branch_entries[branch], graph.branch_entries[U(branch + 1)]):
            flow, world = flows[graph.entry_joint[at]], U(worlds + graph.entry_world[at])
            upper += flow * search.ceiling[world]
            lower += flow * search.floor[world]
        search.arcs[depth, local, BRANCH] = local
        search.upper[depth, local] = upper * graph.branch_copies[branch]
        search.lower[depth, local] = lower * graph.branch_copies[branch]
    first = graph.state_actions[state]
    for action in range(first, graph.state_actions[state + 1]):
        for link in range(graph.action_links[action], graph.action_links[U(action + 1)]):
            if search.upper[depth, graph.link_branch[link]] != 0.0:
                search.links[depth, links, CHOICE] = action - first
                search.links[depth, links, ARC] = graph.link_branch[link]
                links += 1
    search.frames[depth, ARCS], search.frames[depth, LINKS] = arcs, links


@inner
def _open_sights(graph: Graph, nodes: Nodes, search: Search, depth: int, node: int) -> None:
    state, base, flows = nodes.state[node], nodes.branches[node], search.flows[depth]
    plan, arcs, column, count = search.plan[depth], search.arcs[depth], search.side - 1, 0
    weigh_branches(graph, state, search.play.plan[nodes.actions[node] :], plan)
    for local in range(U(nodes.branches[node + 1] - base)):
        if plan[local] == 0.0:
            continue
        branch, first = U(graph.state_branches[state] + local), count
        worlds = nodes.worlds[nodes.child[U(base + local)]]
        for at in range(graph.branch_entries[branch], graph.branch_entries[U(branch + 1)]):
            if flows[graph.entry_joint[at]] == 0.0:
                continue
            flow = flows[graph.entry_joint[at]] * plan[local] * graph.branch_copies[branch]
            joint = U(graph.state_joints[state] + graph.entry_joint[at])
            sight, world = graph.joint_sights[joint, column], U(worlds + graph.entry_world[at])
            arc = search.best[sight]
            if not (first <= arc < count and arcs[arc, _SIGHT] == sight):
                arc = search.best[sight] = count
                arcs[arc, BRANCH], arcs[arc, _SIGHT] = local, sight
                search.links[depth, arc, CHOICE] = graph.joint_moves[joint, column]
                search.links[depth, arc, ARC] = arc
                search.upper[depth, arc] = search.lower[depth, arc] = 0.0
                count += 1
            search.upper[depth, arc] += flow * search.ceiling[world]
            search.lower[depth, arc] += flow * search.floor[world]
    search.frames[depth, ARCS] = search.frames[depth, LINKS] = count


@inner
def descend(graph: Graph, nodes: Nodes, search: Search, depth: int, arc: int) -> int:
    """Put the belief after an arc on the stack, one deeper. Returns its node."""
    node, belief, side = search.frames[depth, _NODE], search.beliefs[depth + 1], search.side
    state, local = nodes.state[node], search.arcs[depth, arc, BRANCH]
    branch, child = graph.state_branches[state] + local, nodes.child[nodes.branches[node] + local]
    weight = graph.branch_copies[branch] * (1.0 if side == VILLAGE else search.plan[depth, local])
    search.frames[depth, _ARC] = arc
    belief[: nodes.worlds[child + 1] - nodes.worlds[child]] = 0.0
    sights, sight = graph.joint_sights[graph.state_joints[state] :], search.arcs[depth, arc, _SIGHT]
    for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
        joint = graph.entry_joint[at]
        if side == VILLAGE or sights[joint, side - 1] == sight:
            belief[graph.entry_world[at]] += weight * search.flows[depth, joint]
    return signed(child)


@inner
def rank_choices(graph: Graph, search: Search, depth: int, state: int, by_arc: Floats) -> float:
    """The value of the best choices. Leaves in `choices` how far each falls short of the best."""
    side, values, links, total = search.side, search.choices, search.links[depth], 0.0
    starts = graph.infoset_moves[graph.state_infosets[state] : graph.state_infosets[state + 1] + 1]
    if side == VILLAGE:
        starts = graph.state_actions[state : state + 2]
    for choice in range(U(starts[-1] - starts[0])):
        values[choice] = 0.0
    for link in range(search.frames[depth, LINKS]):
        values[links[link, CHOICE]] += by_arc[links[link, ARC]]
    for infoset in range(len(starts) - 1):
        first, end = (
            signed(starts[infoset] - starts[0]),
            signed(starts[infoset + 1] - starts[0]),
        )
        best = first
        for choice in range(first + 1, end):
            if values[choice] > values[best]:
                best = choice
        most = values[best]
        for choice in range(first, end):
            values[choice], search.best[choice] = most - values[choice], choice == best
        total += most
    return total


@inner
def _next_arc(graph: Graph, nodes: Nodes, search: Search, depth: int) -> tuple[int, float]:
    """The least settled arc of the best-looking choices (-1 if none is open), and their value."""
    upper, lower, links = search.upper[depth], search.lower[depth], search.links[depth]
    value = rank_choices(graph, search, depth, nodes.state[search.frames[depth, _NODE]], upper)
    chosen, widest = -1, CLOSED * abs(value)
    for link in range(search.frames[depth, LINKS]):
        arc = signed(links[link, ARC])
        if search.best[links[link, CHOICE]] and upper[arc] - lower[arc] > widest:
            chosen, widest = arc, upper[arc] - lower[arc]
    return chosen, value


@inner
def _write_key(nodes: Nodes, search: Search, depth: int, node: int) -> tuple[int, float]:
    """Write the memory's key for one depth of the stack. Returns its length, and the scale."""
    belief, key = search.beliefs[depth], search.keys[depth]
    size, scale = signed(nodes.worlds[node + 1] - nodes.worlds[node]), 0.0
    for world in range(size):
        scale += belief[world]
    key[0], length = node, 1
    for world in range(size):
        if belief[world] > 0.0:
            key[length] = signed(belief[world] / scale * _BELIEF_STEPS + 0.5) * size + world
            length += 1
    return length, scale


@lean
def best_response(graph: Graph, nodes: Nodes, search: Search, top: int, node: int) -> float:
    """The most that the side gets from a node, with the belief at one depth of the stack."""
    depth, entering = top, True
    while True:
        known = -1
        if entering:
            length, scale = _write_key(nodes, search, depth, node)
            known = find(search.memory, search.keys[depth, :length])
            if known < 0:
                open_node(graph, nodes, search, depth, node)
        if known >= 0:
            value = search.remembered[known] * scale
        else:
            arc, value = _next_arc(graph, nodes, search, depth)
            if arc >= 0 and search.allowance[0] > 0:
                node = descend(graph, nodes, search, depth, arc)
                depth, entering = depth + 1, True
                continue
            length, scale = _write_key(nodes, search, depth, search.frames[depth, _NODE])
            if arc < 0 and has_room(search.memory, length):
                search.remembered[intern(search.memory, search.keys[depth, :length])] = (
                    value / scale
                )
        if depth == top:
            return float(value)
        depth, entering = depth - 1, False
        search.upper[depth, search.frames[depth, _ARC]] = value
        search.lower[depth, search.frames[depth, _ARC]] = value
