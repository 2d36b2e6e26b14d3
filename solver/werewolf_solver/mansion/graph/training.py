"""Predictive discounted CFR+ on the nodes, written out as flat lists so that each pass is one loop.

The update is that of Farina, Kroer and Sandholm (arXiv 2007.14358). Where histories share a node
CFR has no guarantee, so nothing here is a bound. Three departures from the textbook keep the other
sides' strategies sound against a Village that remembers more than the nodes do: a tremble, a floor
under the weight of nodes that the plan avoids, and ties.
"""

from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies, sizes
from werewolf_solver.mansion.graph.records import Ints, mix, signed, wrapped
from werewolf_solver.mansion.graph.states import END

_NOISE = 1e-12
"""Regrets below this share of the value are rounding, and must not make a strategy lopsided."""
_TREMBLE = 1e-9
"""Added to every move, so that each node has a belief to train on."""
_NODE_FLOOR = 0.01
"""The other sides train as if the plan reached each node at least this often."""


class Lists(NamedTuple):
    """Every action, link, branch, information set, joint move and entry, in order of play."""

    node_actions: Indices
    action_tie: Indices
    """At a shared node, actions that lead to the same states are played alike; this is the first
    of them. Otherwise the adversary learns to tell symmetric seats apart, and gives itself away."""
    tie_size: Indices
    links: Indices
    """Rows of: the action, the branch."""
    branches: Indices
    """Rows of: the node, the child, the copies."""
    infosets: Indices
    """Only those with a choice. Rows of: the node, the side, the first move, the end."""
    joints: Indices
    """Rows of: the world, then each side's move."""
    joint_share: Floats
    entries: Indices
    """Rows of: the world left, the joint move, the branch, the world reached."""


class Sums(NamedTuple):
    """The working figures of an iteration."""

    own: Floats
    """By node: the chance that the plan's own moves reach it."""
    earlier: Floats
    """The same, as it was when `reach` was worked out."""
    reach: Floats
    values: Floats
    weights: Floats
    branch_gains: Floats
    chances: Floats
    joint_gains: Floats
    masses: Floats
    move_gains: Floats
    action_gains: Floats
    tied_gains: Floats


def flatten(graph: Graph, nodes: Nodes) -> tuple[Lists, Sums]:
    """Write the nodes out, and make room to train on them."""
    links, infosets, joints, entries = (
        int(sizes(starts, nodes.state).sum())
        for starts in (
            *(graph.action_links[graph.state_actions], graph.state_infosets, graph.state_joints),
            graph.branch_entries[graph.state_branches],
        )
    )
    worlds, actions, branches, moves = (int(starts[-1]) for starts in nodes[2:6])
    lists = Lists(
        nodes.actions,
        np.empty(actions, np.uint32),
        np.zeros(actions, np.uint32),
        np.empty((links, 2), np.uint32),
        np.empty((branches, 3), np.uint32),
        np.empty((infosets, 4), np.uint32),
        np.empty((joints, 1 + graph.joint_moves.shape[1]), np.uint32),
        np.empty(joints),
        np.empty((entries, 4), np.uint32),
    )
    infosets = _write_out(graph, nodes, lists, np.empty(np.diff(nodes.actions).max(), np.int64))
    count = len(nodes.state)
    lengths = (count, count, worlds, worlds, branches, branches, joints, joints, moves, moves)
    sums = Sums(*map(np.empty, (*lengths, actions, actions)))
    return lists._replace(infosets=lists.infosets[:infosets]), sums


@inner
def _digest(graph: Graph, branch: int) -> int:
    """Of where a branch leads, in how many ways, and who wins if that is the end."""
    child, first, end = (
        graph.branch_child[branch],
        graph.branch_entries[branch],
        graph.branch_entries[branch + 1],
    )
    digest = wrapped(mix(signed(child) + 1), signed(end - first), 0)
    if child == END:
        for at in range(first, end):
            digest = wrapped(digest, 1, mix(signed(graph.entry_world[at])))
    return digest


@lean
def _write_out(graph: Graph, nodes: Nodes, lists: Lists, digests: Ints) -> int:
    """Fill the lists. Returns how many information sets have a choice."""
    link = infoset = joint = entry = 0
    for node, state in enumerate(nodes.state):
        worlds, moves, base = nodes.worlds[node], nodes.moves[node], nodes.branches[node]
        branches, joints = graph.state_branches[state], graph.state_joints[state]
        for local in range(signed(nodes.actions[node + 1] - nodes.actions[node])):
            action, number, digest = (
                graph.state_actions[state] + local,
                nodes.actions[node] + local,
                0,
            )
            for at in range(graph.action_links[action], graph.action_links[action + 1]):
                lists.links[link, 0], lists.links[link, 1] = number, base + graph.link_branch[at]
                branch = branches + graph.link_branch[at]
                digest = wrapped(digest, 1, _digest(graph, branch))
                link += 1
            # A clash of digests only ties two actions needlessly: any strategy gives true bounds.
            digests[local], tie = digest, 0 if nodes.shared[node] else local
            while digests[tie] != digest:
                tie += 1
            lists.action_tie[number] = nodes.actions[node] + tie
            lists.tie_size[nodes.actions[node] + tie] += 1
        for local in range(signed(nodes.branches[node + 1] - base)):
            branch, child = branches + local, nodes.child[base + local]
            row = lists.branches[base + local]
            row[0], row[1], row[2] = node, child, graph.branch_copies[branch]
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                row = lists.entries[entry]
                row[0] = worlds + graph.joint_world[joints + graph.entry_joint[at]]
                row[1], row[2] = joint + graph.entry_joint[at], base + local
                row[3] = nodes.worlds[child] + graph.entry_world[at]
                entry += 1
        for at in range(joints, graph.state_joints[state + 1]):
            lists.joints[joint, 0] = worlds + graph.joint_world[at]
            for side in range(1, lists.joints.shape[1]):
                lists.joints[joint, side] = moves + graph.joint_moves[at, side - 1]
            lists.joint_share[joint] = graph.joint_share[at]
            joint += 1
        first = graph.infoset_moves[graph.state_infosets[state]]
        for at in range(graph.state_infosets[state], graph.state_infosets[state + 1]):
            row = lists.infosets[infoset]
            row[0], row[1] = node, graph.infoset_side[at]
            row[2] = moves + graph.infoset_moves[at] - first
            row[3] = moves + graph.infoset_moves[at + 1] - first
            infoset += row[3] - row[2] > 1
    return infoset


@inner
def _match(start: int, end: int, keep: float, gains: Floats, regret: Floats, mix: Floats) -> None:
    """One step of predictive regret matching+ on the choices `start : end`."""
    mean = total = 0.0
    for at in range(start, end):
        mean += mix[at] * gains[at]
    for at in range(start, end):
        regret[at] = max(0.0, keep * regret[at] + gains[at] - mean)
        gains[at] = max(0.0, regret[at] + gains[at] - mean)
        total += gains[at]
    if total > _NOISE * abs(mean):
        for at in range(start, end):
            mix[at] = gains[at] / total


@inner
def _weigh_branches(lists: Lists, plan: Floats, sums: Sums) -> None:
    weights, own, branches = sums.weights, sums.own, lists.branches
    weights[:] = 0.0
    for link in range(len(lists.links)):
        weights[lists.links[link, 1]] += plan[lists.links[link, 0]] + _TREMBLE
    own[:], own[0] = 0.0, 1.0
    for branch in range(len(branches)):
        own[branches[branch, 1]] += own[branches[branch, 0]] * weights[branch]
        weights[branch] *= branches[branch, 2]


@inner
def _weigh_joints(lists: Lists, reply: Floats, chances: Floats) -> None:
    for joint in range(len(chances)):
        chances[joint] = lists.joint_share[joint] * (reply[lists.joints[joint, 1]] + _TREMBLE)
    for side in range(2, lists.joints.shape[1]):
        for joint in range(len(chances)):
            chances[joint] *= reply[lists.joints[joint, side]] + _TREMBLE


@inner
def _spread(entries: Indices, sums: Sums) -> None:
    reach, chances, weights = sums.reach, sums.chances, sums.weights
    for node, chance in enumerate(sums.own):
        sums.earlier[node] = chance
    reach[:], reach[0] = 0.0, 1.0
    for at in range(len(entries)):
        left, joint, branch, reached = _row(entries, at)
        reach[reached] += reach[left] * chances[joint] * weights[branch]


@inner
def _end_values(values: Floats, payoffs: Floats) -> None:
    values[:] = 0.0
    for winner, payoff in enumerate(payoffs):
        values[len(values) - len(payoffs) + winner] = payoff


@inner
def _improve_reply(
    lists: Lists, sums: Sums, side: int, keep: float, weight: float, learnt: tuple[Floats, ...]
) -> None:
    now, regrets, totals = learnt
    values, joint_gains, gains, masses = sums.values, sums.joint_gains, sums.move_gains, sums.masses
    joint_gains[:] = 0.0
    for at in range(len(lists.entries) - 1, -1, -1):
        left, joint, branch, reached = _row(lists.entries, at)
        value = sums.weights[branch] * values[reached]
        joint_gains[joint] += value
        values[left] += sums.chances[joint] * value
    gains[:], masses[:] = 0.0, 0.0
    for joint in range(len(joint_gains)):
        move = lists.joints[joint, side]
        mass = sums.reach[lists.joints[joint, 0]] * sums.chances[joint]
        gains[move] += mass * joint_gains[joint]
        masses[move] += mass
    for infoset in range(len(lists.infosets)):
        node, owner, start, end = _row(lists.infosets, infoset)
        if owner != side:
            continue
        mass = 0.0
        for move in range(start, end):
            others = 1.0 / (now[move] + _TREMBLE)
            gains[move] *= others
            mass += masses[move] * others
        if mass > 0.0:
            scale, share = (sums.own[node] + _NODE_FLOOR) / mass, weight * mass / sums.earlier[node]
            for move in range(start, end):
                gains[move] *= scale
                totals[move] += share * now[move]
            _match(start, end, keep, gains, regrets, now)


@inner
def _improve_plan(
    lists: Lists, sums: Sums, keep: float, weight: float, learnt: tuple[Floats, ...]
) -> None:
    now, regrets, totals = learnt
    values, branch_gains, gains, tied = (
        sums.values,
        sums.branch_gains,
        sums.action_gains,
        sums.tied_gains,
    )
    branch_gains[:] = 0.0
    for at in range(len(lists.entries) - 1, -1, -1):
        left, joint, branch, reached = _row(lists.entries, at)
        value = sums.chances[joint] * values[reached]
        branch_gains[branch] += sums.reach[left] * value
        values[left] += sums.weights[branch] * value
    tied[:] = 0.0
    for link in range(len(lists.links)):
        action, branch = lists.links[link, 0], lists.links[link, 1]
        tied[lists.action_tie[action]] += branch_gains[branch] * lists.branches[branch, 2]
    for node, chance in enumerate(sums.own):
        start, end = lists.node_actions[node], lists.node_actions[node + 1]
        if end - start > 1 and chance > 0.0:
            for action in range(start, end):
                tie = lists.action_tie[action]
                totals[action] += weight * chance * now[action]
                gains[action] = tied[tie] / (lists.tie_size[tie] * chance)
            _match(start, end, keep, gains, regrets, now)


@lean
def begin(lists: Lists, sums: Sums, now: Strategies) -> None:
    """Work out the chances that the first iteration starts from."""
    _weigh_branches(lists, now.plan, sums)
    _weigh_joints(lists, now.reply, sums.chances)
    _spread(lists.entries, sums)


@lean
def iterate(
    lists: Lists,
    sums: Sums,
    now: Strategies,
    regrets: Strategies,
    totals: Strategies,
    payoffs: Floats,
    schedule: Floats,
) -> None:
    """Run an iteration for each row of `schedule`: its regret discount and averaging weight.

    The sides take turns, the Village last. `payoffs` are by side, and by the last of the worlds.
    """
    for step in range(len(schedule)):
        keep, weight = schedule[step, 0], schedule[step, 1]
        for side in range(1, len(payoffs)):
            if not _has_choice(lists, side):
                continue
            _end_values(sums.values, payoffs[side])
            _improve_reply(
                lists, sums, side, keep, weight, (now.reply, regrets.reply, totals.reply)
            )
            _weigh_joints(lists, now.reply, sums.chances)
        _spread(lists.entries, sums)
        _end_values(sums.values, payoffs[VILLAGE])
        _improve_plan(lists, sums, keep, weight, (now.plan, regrets.plan, totals.plan))
        _weigh_branches(lists, now.plan, sums)


@inner
def _has_choice(lists: Lists, side: int) -> bool:
    for infoset in range(len(lists.infosets)):
        if lists.infosets[infoset, 1] == side:
            return True
    return False


@inner
def _row(rows: Indices, at: int) -> tuple[int, int, int, int]:
    row = np.uint64(at)
    return rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
