"""What the search for a crib needs of a graph: a smooth value, and its gradient."""

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.expand import Floats
from werewolf_solver.mansion.graph.graph import Flags, Graph
from werewolf_solver.mansion.graph.learner import ADVERSARY
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies
from werewolf_solver.mansion.graph.records import signed
from werewolf_solver.mansion.graph.values import Room, _value_joints, weigh_branches, weigh_joints


@lean
def soft_values(
    graph: Graph,
    nodes: Nodes,
    play: Strategies,
    heat: float,
    wanted: Flags,
    values: Floats,
    room: Room,
) -> int:
    """Backward induction with a soft maximum, where `wanted` or reached. Returns the work done.

    Each information set must be of one world. The reply becomes the softmax.
    """
    wanted[0], work = True, len(nodes.state)
    for node in range(len(nodes.state) - 1):
        if wanted[node]:
            first = nodes.branches[node]
            weigh_branches(
                graph, nodes.state[node], play.plan[nodes.actions[node] :], room.branches
            )
            for local in range(nodes.branches[node + 1] - first):
                wanted[nodes.child[first + local]] |= room.branches[local] > 0.0
    for node in range(len(nodes.state) - 2, -1, -1):
        if not wanted[node]:
            continue
        _value_joints(graph, nodes, node, play, ADVERSARY, values, room)
        state, reply = nodes.state[node], play.reply[nodes.moves[node] :]
        first, joints = signed(graph.state_joints[state]), signed(graph.state_joints[state + 1])
        for joint in range(first, joints):
            room.moves[graph.joint_moves[joint, 0]] += room.joints[joint - first]
        infosets = graph.state_infosets[state]
        starts = graph.infoset_moves[infosets : graph.state_infosets[state + 1] + 1]
        for infoset in range(len(starts) - 1):
            low, high = signed(starts[infoset] - starts[0]), signed(starts[infoset + 1] - starts[0])
            _soften(room.moves, reply, low, high, heat)
        for joint in range(first, joints):
            part = room.joints[joint - first] * room.moves[graph.joint_moves[joint, 0]]
            values[nodes.worlds[node] + graph.joint_world[joint]] += part
        room.moves[: signed(starts[-1] - starts[0])] = 0.0
        work += joints - first
    return work


@inner
def _soften(worths: Floats, reply: Floats, low: int, high: int, heat: float) -> None:
    """Write the softmax of some moves. Each worth becomes their soft maximum over their sum."""
    best, total, weights = -np.inf, 0.0, 0.0
    for move in range(low, high):
        best, total = max(best, worths[move]), total + worths[move]
    for move in range(low, high):
        reply[move] = 1.0 if worths[move] == best else np.exp((worths[move] - best) / heat)
        weights += reply[move]
    soft = best if weights == high - low else best + heat * np.log(weights / (high - low))
    for move in range(low, high):
        reply[move] /= weights
        worths[move] = soft / total if total else 0.0


@lean
def add_slopes(
    graph: Graph,
    nodes: Nodes,
    play: Strategies,
    values: Floats,
    reach: Floats,
    found: Strategies,
    room: Room,
) -> None:
    """For each action and move: the chance of coming to it, times the value that follows."""
    reach[0] = 1.0
    for node in range(len(nodes.state) - 1):
        state, worlds, moves = nodes.state[node], nodes.worlds[node], nodes.moves[node]
        reached = False
        for world in range(worlds, nodes.worlds[node + 1]):
            reached |= reach[world] > 0.0
        if not reached:
            continue
        weigh_branches(graph, state, play.plan[nodes.actions[node] :], room.branches)
        weigh_joints(graph, state, play.reply[moves:], VILLAGE, room.joints)
        for local in range(nodes.branches[node + 1] - nodes.branches[node]):
            branch, planned, worth = graph.state_branches[state] + local, room.branches[local], 0.0
            after = nodes.worlds[nodes.child[nodes.branches[node] + local]]
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                joint = graph.state_joints[state] + graph.entry_joint[at]
                weight = reach[worlds + graph.joint_world[joint]] * graph.branch_copies[branch]
                value = values[after + graph.entry_world[at]]
                flow = weight * room.joints[graph.entry_joint[at]]
                worth += flow * value
                reach[after + graph.entry_world[at]] += flow * planned
                for side in range(graph.joint_moves.shape[1] if planned else 0):
                    part = weight * planned * graph.joint_share[joint] * value
                    for other in range(graph.joint_moves.shape[1]):
                        if other != side:
                            part *= play.reply[moves + graph.joint_moves[joint, other]]
                    found.reply[moves + graph.joint_moves[joint, side]] += part
            room.branches[local] = worth
        for local in range(nodes.actions[node + 1] - nodes.actions[node]):
            action = graph.state_actions[state] + local
            for link in range(graph.action_links[action], graph.action_links[action + 1]):
                found.plan[nodes.actions[node] + local] += room.branches[graph.link_branch[link]]
