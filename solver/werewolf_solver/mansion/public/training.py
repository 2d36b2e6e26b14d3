"""Predictive discounted CFR+ on the nodes, written out as flat lists so that each pass is one loop.

Where histories share a node CFR has no guarantee, so nothing here is a bound. Three departures
from the textbook keep the adversary's strategy sound against a Village that remembers more than
the nodes do: a tremble, a floor under the weight of nodes that the plan avoids, and ties.
"""

from typing import NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner, kernel, lean
from werewolf_solver.mansion.public.graph import Flags, Floats, Graph, Indices, ranges
from werewolf_solver.mansion.public.nodes import Nodes, Strategies, positions, sizes

_NOISE = 1e-12
"""Regrets below this share of the value are rounding, and must not make a strategy lopsided."""


class Lists(NamedTuple):
    """Every action, link, branch, slot and entry of the nodes, in order of play."""

    node_actions: Indices
    action_tie: Indices
    """At a shared node, actions that lead to the same states are played alike; this is the first
    of them. Otherwise the adversary learns to tell symmetric seats apart, and gives itself away."""
    tie_share: Floats
    link_action: Indices
    link_branch: Indices
    branch_node: Indices
    branch_child: Indices
    branch_copies: Floats
    infoset_slots: Indices
    infoset_node: Indices
    infoset_world: Indices
    slot_share: Floats
    entries: Indices
    """Rows of: the world left, the slot, the branch, the world reached."""


def flatten(graph: Graph, nodes: Nodes) -> Lists:
    """Write the nodes out."""

    def parts(starts: Indices, chosen: Indices) -> tuple[Indices, Indices]:
        owners = np.arange(len(chosen), dtype=np.uint32)
        return positions(starts, chosen), np.repeat(owners, sizes(starts, chosen))

    actions, action_node = parts(graph.state_actions, nodes.state)
    branches, branch_node = parts(graph.state_branches, nodes.state)
    infosets, infoset_node = parts(graph.state_infosets, nodes.state)
    links, link_action = parts(graph.action_links, actions)
    slots, slot_infoset = parts(graph.infoset_slots, infosets)
    entries, entry_branch = parts(graph.branch_entries, branches)
    link_branch = nodes.branches[action_node][link_action] + graph.link_branch[links]
    infoset_world = nodes.worlds[infoset_node] + graph.infoset_world[infosets]

    rows = np.empty((len(entries), 4), np.uint32)
    rows[:, 1] = nodes.slots[branch_node][entry_branch] + graph.entry_slot[entries]
    rows[:, 0] = infoset_world[slot_infoset][rows[:, 1]]
    rows[:, 2] = entry_branch
    rows[:, 3] = nodes.worlds[nodes.child][entry_branch] + graph.entry_world[entries]

    # A clash of these digests only ties two actions needlessly: any strategy gives true bounds.
    salts = np.random.default_rng(0).integers(1 << 62, size=len(graph.state_worlds))
    digests = np.zeros(len(actions), np.int64)
    branch_digests = salts[graph.branch_child[branches]] * sizes(graph.branch_entries, branches)
    np.add.at(digests, link_action, branch_digests[link_branch])
    own_number = np.arange(len(actions)) + len(nodes.state)
    digests += np.where(nodes.shared[action_node], action_node, own_number)
    _, first, tie, members = np.unique(
        digests, return_index=True, return_inverse=True, return_counts=True
    )

    return Lists(
        node_actions=nodes.actions,
        action_tie=first[tie].astype(np.uint32),
        tie_share=1.0 / members[tie],
        link_action=link_action,
        link_branch=link_branch,
        branch_node=branch_node,
        branch_child=nodes.child,
        branch_copies=graph.branch_copies[branches].astype(np.float64),
        infoset_slots=ranges(sizes(graph.infoset_slots, infosets)),
        infoset_node=infoset_node,
        infoset_world=infoset_world,
        slot_share=graph.slot_share[slots],
        entries=rows,
    )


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
def _follow_plan(lists: Lists, plan: Floats, tremble: float, weights: Floats, own: Floats) -> None:
    """The weight of each branch, and the chance that the plan's own moves reach each node."""
    weights[:] = 0.0
    for link, branch in enumerate(lists.link_branch):
        weights[branch] += plan[lists.link_action[link]] + tremble
    own[:] = 0.0
    own[0] = 1.0
    for branch, child in enumerate(lists.branch_child):
        own[child] += own[lists.branch_node[branch]] * weights[branch]
        weights[branch] *= lists.branch_copies[branch]


@kernel
def train(
    lists: Lists,
    worlds: int,
    now: Strategies,
    regrets: Strategies,
    totals: Strategies,
    schedule: Floats,
    tremble: float,
    floor: float,
) -> None:
    """Run an iteration for each row of `schedule`: its regret discount and averaging weight."""
    entries, infoset_slots, node_actions = lists.entries, lists.infoset_slots, lists.node_actions
    own, reach, values = np.empty(len(node_actions) - 1), np.empty(worlds), np.empty(worlds)
    weights, branch_gains = np.empty(len(lists.branch_child)), np.empty(len(lists.branch_child))
    chances, slot_gains = np.empty(len(now.reply)), np.empty(len(now.reply))
    gains, tied_gains = np.empty(len(now.plan)), np.empty(len(now.plan))
    for at, share in enumerate(lists.slot_share):
        chances[at] = (now.reply[at] + tremble) * share

    for step in range(len(schedule)):
        keep, weight = schedule[step, 0], schedule[step, 1]
        _follow_plan(lists, now.plan, tremble, weights, own)

        values[:], values[-1], slot_gains[:] = 0.0, 1.0, 0.0
        for at in range(len(entries) - 1, -1, -1):
            left, slot, branch, reached = _row(entries, at)
            value = weights[branch] * values[reached]
            slot_gains[slot] += value
            values[left] += chances[slot] * value
        for infoset, node in enumerate(lists.infoset_node):
            start, end = infoset_slots[infoset], infoset_slots[infoset + 1]
            if end - start > 1:
                for slot in range(start, end):
                    slot_gains[slot] *= -(own[node] + floor) * lists.slot_share[slot]
                _match(start, end, keep, slot_gains, regrets.reply, now.reply)
                for slot in range(start, end):
                    chances[slot] = (now.reply[slot] + tremble) * lists.slot_share[slot]

        reach[:], reach[0] = 0.0, 1.0
        for at in range(len(entries)):
            left, slot, branch, reached = _row(entries, at)
            reach[reached] += reach[left] * chances[slot] * weights[branch]
        for infoset, node in enumerate(lists.infoset_node):
            start, end = infoset_slots[infoset], infoset_slots[infoset + 1]
            if end - start > 1 and own[node] > 0.0:
                share = weight * reach[lists.infoset_world[infoset]] / own[node]
                for slot in range(start, end):
                    totals.reply[slot] += share * now.reply[slot]

        values[:], values[-1], branch_gains[:] = 0.0, 1.0, 0.0
        for at in range(len(entries) - 1, -1, -1):
            left, slot, branch, reached = _row(entries, at)
            value = chances[slot] * values[reached]
            branch_gains[branch] += reach[left] * value
            values[left] += weights[branch] * value
        tied_gains[:] = 0.0
        for link, branch in enumerate(lists.link_branch):
            tie = lists.action_tie[lists.link_action[link]]
            tied_gains[tie] += branch_gains[branch] * lists.branch_copies[branch]
        for node, chance in enumerate(own):
            start, end = node_actions[node], node_actions[node + 1]
            if end - start > 1 and chance > 0.0:
                for action in range(start, end):
                    totals.plan[action] += weight * chance * now.plan[action]
                    gains[action] = (
                        tied_gains[lists.action_tie[action]] * lists.tie_share[action] / chance
                    )
                _match(start, end, keep, gains, regrets.plan, now.plan)


@lean
def mark_reachable(lists: Lists, played: Flags, worlds: Flags, branches: Flags) -> None:
    """Mark the worlds and branches that some play of the Village reaches against these slots."""
    worlds[0] = True
    for at in range(len(lists.entries)):
        left, slot, branch, reached = _row(lists.entries, at)
        if worlds[left] and played[slot]:
            worlds[reached] = branches[branch] = True


@inner
def _row(entries: Indices, at: int) -> tuple[int, int, int, int]:
    row = np.uint64(at)
    return entries[row, 0], entries[row, 1], entries[row, 2], entries[row, 3]
