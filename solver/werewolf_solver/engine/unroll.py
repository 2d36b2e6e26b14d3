"""The kernel that unrolls a graph of positions into every history.

What a player knows is a node of a trie, whose edges are tokens: observations and own actions.
Chance has a trie too, whose tokens are probabilities, so that each product is worked out once.
"""

from typing import NamedTuple

import numpy as np

from werewolf_solver.engine.form import Indices
from werewolf_solver.engine.jit import inner, lean


class Graph(NamedTuple):
    """Tabulated positions. Position 0 is the start, and a position without edges is an end."""

    mover: Indices  # Chance is one past the last player.
    first_edge: Indices
    outcome: Indices
    target: Indices
    tokens: Indices  # By edge: each player's observation, then the probability. 0 is none.


class Trie(NamedTuple):
    """A chained hash table from (node, token) to node. Node `p` is the root of player `p`."""

    buckets: Indices
    chain: Indices
    above: Indices
    token: Indices
    infoset: Indices  # One more than the row of the node's information set, or 0.


class Found(NamedTuple):
    """What unrolling fills in."""

    infosets: Indices  # A row for each: mover, node, parent sequence, position, first sequence.
    leaves: Indices  # A column for each: every player's sequence, chance's node, the outcome.
    sequences: Indices  # How many each player has.


@inner
def _descend(trie: Trie, node: int, token: int, used: int) -> int:
    """The child of a node by a token. A new one gets the number `used`."""
    mixed = (np.uint64(node) * np.uint64(0x9E3779B1) + np.uint64(token)) * np.uint64(0x85EBCA6B)
    bucket = (mixed >> np.uint64(15)) & np.uint64(len(trie.buckets) - 1)
    child = trie.buckets[bucket]
    while child != 0:
        if trie.above[child] == node and trie.token[child] == token:
            return int(child)
        child = trie.chain[child]
    trie.above[used] = node
    trie.token[used] = token
    trie.infoset[used] = 0
    trie.chain[used] = trie.buckets[bucket]
    trie.buckets[bucket] = used
    return used


@lean
def unroll(
    graph: Graph, choices: Indices, action_token: int, trie: Trie, stack: Indices, found: Found
) -> tuple[int, int, int]:
    """Walk every history, depth first. Action `a` has the token ``action_token + a``.

    A row of `stack` holds the position, the next action, each trie node and each sequence.
    Returns the counts of trie nodes and information sets, and the index of an information set
    whose positions differ in `choices`, or -1.
    """
    players = len(found.sequences)
    nodes, sequences = 2, 3 + players
    used, infosets, leaves, depth = players + 1, 0, 0, 0
    while depth >= 0:
        position, action = stack[depth, 0], stack[depth, 1]
        start = graph.first_edge[position]
        width = graph.first_edge[position + 1] - start
        if width == 0:
            for player in range(players):
                found.leaves[player, leaves] = stack[depth, sequences + player]
            found.leaves[players, leaves] = stack[depth, nodes + players]
            found.leaves[players + 1, leaves] = graph.outcome[position]
            leaves += 1
        if action == width:
            depth -= 1
            continue
        stack[depth, 1] = action + 1
        for column in range(nodes, stack.shape[1]):
            stack[depth + 1, column] = stack[depth, column]
        depth += 1
        stack[depth, 0] = graph.target[start + action]
        stack[depth, 1] = 0
        mover = graph.mover[position]
        if mover < players:
            node = stack[depth, nodes + mover]
            if trie.infoset[node] == 0:
                trie.infoset[node] = infosets + 1
                found.infosets[infosets, 0] = mover
                found.infosets[infosets, 1] = node
                found.infosets[infosets, 2] = stack[depth, sequences + mover]
                found.infosets[infosets, 3] = position
                found.infosets[infosets, 4] = found.sequences[mover]
                found.sequences[mover] += width
                infosets += 1
            infoset = trie.infoset[node] - 1
            if choices[found.infosets[infoset, 3]] != choices[position]:
                return used, infosets, int(infoset)
            stack[depth, sequences + mover] = found.infosets[infoset, 4] + action
            child = _descend(trie, int(node), action_token + action, used)
            used += child == used
            stack[depth, nodes + mover] = child
        for owner in range(players + 1):
            token = graph.tokens[start + action, owner]
            if token != 0:
                child = _descend(trie, int(stack[depth, nodes + owner]), int(token), used)
                used += child == used
                stack[depth, nodes + owner] = child
    return used, infosets, -1
