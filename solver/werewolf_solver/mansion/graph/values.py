"""Backward induction: what each world is worth to a side that follows its strategy, or is told it.

A side that is told the world can do no worse than the real one, so that value bounds its best
response. Where the side can tell the world anyway, it is the best response.
"""

from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies
from werewolf_solver.mansion.graph.records import signed

U = np.uint64


class Room(NamedTuple):
    """Working room for one node at a time."""

    branches: Floats
    joints: Floats
    moves: Floats
    """All zero between uses."""
    worlds: Floats


def room_in(graph: Graph) -> Room:
    """Room for the widest state."""
    moves = graph.infoset_moves[graph.state_infosets]
    ranged = (graph.state_branches, graph.state_joints, moves, graph.state_worlds)
    return Room(*(np.zeros(int(np.diff(starts).max()) + 1) for starts in ranged))


def at_the_end(nodes: Nodes, payoffs: Floats) -> Floats:
    """A value for each world of each node: the payoff by winner at the end, and zero elsewhere."""
    values = np.zeros(nodes.worlds[-1])
    values[nodes.worlds[-2] :] = payoffs
    return values


@lean
def weigh_branches(graph: Graph, state: int, plan: Floats, weights: Floats) -> None:
    """The chance that the plan at one node takes an action that links to each branch."""
    for branch in range(U(graph.state_branches[state + 1] - graph.state_branches[state])):
        weights[branch] = 0.0
    first = graph.state_actions[state]
    for action in range(first, graph.state_actions[state + 1]):
        chance = plan[U(action - first)]
        if chance > 0.0:
            for link in range(graph.action_links[action], graph.action_links[U(action + 1)]):
                weights[graph.link_branch[link]] += chance


@inner
def weigh_joints(graph: Graph, state: int, reply: Floats, side: int, weights: Floats) -> None:
    """The chance of each joint move at one node, given its world and any move of `side`."""
    first = graph.state_joints[state]
    for joint in range(first, graph.state_joints[state + 1]):
        weight = graph.joint_share[joint]
        for other in range(graph.joint_moves.shape[1]):
            if other + 1 != side:
                weight *= reply[graph.joint_moves[joint, other]]
        weights[U(joint - first)] = weight


@inner
def _value_joints(
    graph: Graph, nodes: Nodes, node: int, play: Strategies, side: int, values: Floats, room: Room
) -> None:
    """What each joint move of one node adds to its world's value, given any move of `side`."""
    state, base = nodes.state[node], nodes.branches[node]
    weigh_branches(graph, state, play.plan[nodes.actions[node] :], room.branches)
    first = graph.state_joints[state]
    for joint in range(U(graph.state_joints[state + 1] - first)):
        room.joints[joint] = 0.0
    for local in range(U(nodes.branches[node + 1] - base)):
        if room.branches[local] > 0.0:
            branch = U(graph.state_branches[state] + local)
            weight = room.branches[local] * graph.branch_copies[branch]
            worlds = nodes.worlds[nodes.child[U(base + local)]]
            for at in range(graph.branch_entries[branch], graph.branch_entries[U(branch + 1)]):
                room.joints[graph.entry_joint[at]] += (
                    weight * values[U(worlds + graph.entry_world[at])]
                )
    for joint in range(first, graph.state_joints[state + 1]):
        weight = graph.joint_share[joint]
        for other in range(graph.joint_moves.shape[1]):
            if other + 1 != side:
                weight *= play.reply[U(nodes.moves[node] + graph.joint_moves[joint, other])]
        room.joints[U(joint - first)] *= weight


@lean
def expected(graph: Graph, nodes: Nodes, play: Strategies, values: Floats, room: Room) -> None:
    """Fill in what each world is worth when every side follows its strategy."""
    for node in range(len(nodes.state) - 2, -1, -1):
        _value_joints(graph, nodes, node, play, VILLAGE, values, room)
        first = graph.state_joints[nodes.state[node]]
        for joint in range(first, graph.state_joints[nodes.state[node] + 1]):
            values[U(nodes.worlds[node] + graph.joint_world[joint])] += room.joints[
                U(joint - first)
            ]


@inner
def told_liar(
    graph: Graph, nodes: Nodes, node: int, play: Strategies, side: int, values: Floats, room: Room
) -> None:
    """Fill in one node's worlds for a side other than the Village, from those of later nodes."""
    _value_joints(graph, nodes, node, play, side, values, room)
    state = nodes.state[node]
    for world in range(nodes.worlds[node], nodes.worlds[node + 1]):
        values[world] = 0.0
    first, end = signed(graph.state_joints[state]), signed(graph.state_joints[state + 1])
    starts = graph.infoset_moves[graph.state_infosets[state] : graph.state_infosets[state + 1] + 1]
    low = first
    while low < end:
        high, world = low, graph.joint_world[low]
        while high < end and graph.joint_world[high] == world:
            room.moves[graph.joint_moves[high, side - 1]] += room.joints[high - first]
            high += 1
        for joint in range(low, high):
            move = graph.joint_moves[joint, side - 1]
            if room.moves[move] != 0.0:
                infoset, best = _range_of(starts, starts[0] + move), -np.inf
                for other in range(starts[infoset] - starts[0], starts[infoset + 1] - starts[0]):
                    best, room.moves[other] = max(best, room.moves[other]), 0.0
                values[U(nodes.worlds[node] + world)] += best
        low = high


@inner
def _range_of(starts: Indices, index: int) -> int:
    low, high = 0, len(starts) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        if starts[middle] <= index:
            low = middle
        else:
            high = middle
    return low


@inner
def _told_village(
    graph: Graph, nodes: Nodes, node: int, play: Strategies, values: Floats, room: Room
) -> None:
    state, start = nodes.state[node], nodes.worlds[node]
    worlds, joints = U(nodes.worlds[node + 1] - start), graph.state_joints[state]
    weigh_joints(graph, state, play.reply[nodes.moves[node] :], VILLAGE, room.joints)
    for action in range(graph.state_actions[state], graph.state_actions[state + 1]):
        for world in range(worlds):
            room.worlds[world] = 0.0
        for link in range(graph.action_links[action], graph.action_links[U(action + 1)]):
            branch = U(graph.state_branches[state] + graph.link_branch[link])
            after = nodes.worlds[nodes.child[U(nodes.branches[node] + graph.link_branch[link])]]
            copies = graph.branch_copies[branch]
            for at in range(graph.branch_entries[branch], graph.branch_entries[U(branch + 1)]):
                joint = graph.entry_joint[at]
                value = copies * room.joints[joint] * values[U(after + graph.entry_world[at])]
                room.worlds[graph.joint_world[U(joints + joint)]] += value
        for world in range(worlds):
            values[U(start + world)] = max(values[U(start + world)], room.worlds[world])


@lean
def told(
    graph: Graph, nodes: Nodes, play: Strategies, side: int, values: Floats, room: Room
) -> None:
    """Fill in what each world is worth to a side that is told it, up to swaps of twins."""
    for node in range(len(nodes.state) - 2, -1, -1):
        if side == VILLAGE:
            _told_village(graph, nodes, node, play, values, room)
        else:
            told_liar(graph, nodes, node, play, side, values, room)


@lean
def spread(graph: Graph, nodes: Nodes, plan: Floats, reach: Floats, room: Room) -> None:
    """Fill in the chance of each world if the other sides made every move at once."""
    reach[0] = 1.0
    for node, state in enumerate(nodes.state):
        if not is_reached(nodes, node, reach):
            continue
        weigh_branches(graph, state, plan[nodes.actions[node] :], room.branches)
        for local in range(nodes.branches[node + 1] - nodes.branches[node]):
            branch = graph.state_branches[state] + local
            chance = room.branches[local] * graph.branch_copies[branch]
            worlds = nodes.worlds[nodes.child[nodes.branches[node] + local]]
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                joint = graph.state_joints[state] + graph.entry_joint[at]
                flow = min(1.0, reach[nodes.worlds[node] + graph.joint_world[joint]])
                reach[worlds + graph.entry_world[at]] += chance * flow * graph.joint_share[joint]


@inner
def is_reached(nodes: Nodes, node: int, reach: Floats) -> bool:
    """Whether any of a node's worlds is."""
    for world in range(nodes.worlds[node], nodes.worlds[node + 1]):
        if reach[world] > 0.0:
            return True
    return False
