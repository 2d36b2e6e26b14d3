"""Strategies that treat alike whatever no history tells apart, so that their tables mean the same.

Twins are not the only symmetry. When two twins look at two other twins, the graph picks one of two
seatings, but in its table each side draws its own. A bound against one table survives that. The
win rates of several tables do not, unless each strategy is the same under both seatings.

So choices are tied by *keys*: digests of the game before and after them, which no reseating
changes. A clash only ties two choices needlessly.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import Learner, Response
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies, positions, sizes
from werewolf_solver.mansion.graph.records import Ints, mix, signed, wrapped


class Keys(NamedTuple):
    """For some of the nodes. That of a node or a world is of its history, if it remembers one."""

    nodes: Ints
    worlds: Ints
    actions: Ints
    branches: Ints
    moves: Ints


class SymmetricLearner(Learner):
    """A learner whose average strategies give equal chances to choices with equal keys."""

    def __init__(self, atlas: Atlas, payoffs: Floats) -> None:
        super().__init__(atlas, payoffs)
        self._futures = np.zeros(atlas.graph.state_worlds[-1], np.int64)
        _digest_futures(atlas.graph, np.argsort(atlas.places), self._futures)

    def scramble(self, random: np.random.Generator) -> None:
        """Go on from symmetric strategies that are drawn by lot."""
        super().scramble(random)
        self._even_out([self._now], every=True)
        self._now = self._normalised(self._now)

    def average(self, floor: float) -> Strategies:
        """The average strategies, made symmetric."""
        average = super().average(floor)
        self._even_out([average], every=not self._frozen)
        return self._normalised(average)

    def remember(self, gains: Iterable[tuple[Response, float]], most: int) -> None:
        """Give nodes to some histories, and to all with the same keys."""
        super().remember(gains, most)
        while True:
            nodes, (chosen, keys) = self.nodes, self._keys(every=False)
            branches = positions(nodes.branches, chosen)
            shared, alike = nodes.shared[nodes.child[branches]], keys.branches[branches]
            missing = shared & np.isin(alike, alike[~shared])
            if not missing.any():
                break
            parents = np.repeat(chosen, sizes(nodes.branches, chosen))[missing]
            branches = branches[missing]
            rows = nodes.child[branches], parents, branches - nodes.branches[parents]
            self._clone(np.stack(rows, 1).astype(np.int64))
        self._even_out([self._now, self._regrets], every=False)
        self._now = self._normalised(self._now)

    def _keys(self, every: bool) -> tuple[Indices, Keys]:
        """Every node, or those with a history; and their keys."""
        nodes = self.nodes
        chosen = np.flatnonzero(every | ~nodes.shared).astype(np.uint32)
        ranged = (nodes.worlds, nodes.actions, nodes.branches, nodes.moves)
        keys = Keys(
            *(np.zeros(n, np.int64) for n in (len(nodes.state), *(at[-1] for at in ranged)))
        )
        _write_keys(self.atlas.graph, nodes, chosen, self._futures, keys)
        return chosen, keys

    def _even_out(self, numbers: list[Strategies], every: bool) -> None:
        """Replace each choice's number by the mean for its key. The first stage needs no ties."""
        nodes, (chosen, keys) = self.nodes, self._keys(every)
        kinds = (
            (nodes.actions, nodes.actions, keys.actions),
            (nodes.moves, self._infoset_moves, keys.moves),
        )
        for at, (starts, infosets, own) in enumerate(kinds):
            choices = positions(starts, chosen[1:])
            rivals = np.diff(np.concatenate([[0], np.cumsum(own)])[infosets])
            key = own[choices] + 3 * np.repeat(rivals, np.diff(infosets))[choices]
            _, ties, counts = np.unique(key, return_inverse=True, return_counts=True)
            for one in numbers:
                one[at][choices] = (np.bincount(ties, one[at][choices]) / counts)[ties]


@inner
def _plus(total: int, first: int, second: int) -> int:
    """Add an ordered pair to the digest of an unordered collection."""
    return wrapped(mix(wrapped(first, 0x632BE59BD9B4E019, wrapped(second, 1, 1))), 1, total)


@inner
def _way(graph: Graph, state: int, branch: int, entry: int, futures: Ints) -> int:
    """The digest of an entry's chance, and of the world that it reaches."""
    share = graph.joint_share[graph.state_joints[state] + graph.entry_joint[entry]]
    after = futures[graph.state_worlds[graph.branch_child[branch]] + graph.entry_world[entry]]
    return _plus(0, after, signed(share * graph.branch_copies[branch] * 2.0**40))


@lean
def _digest_futures(graph: Graph, order: Ints, futures: Ints) -> None:
    """For each world, a digest of the game from there on. States are given in order of play.

    Digests go by links, since it can depend on the seating whether two of those share a branch.
    """
    for winner in range(graph.state_worlds[1]):
        futures[winner] = winner
    for state in order[::-1]:
        links = graph.action_links[graph.state_actions[state] : graph.state_actions[state + 1] + 1]
        for link in range(links[0], links[-1]):
            branch = graph.state_branches[state] + graph.link_branch[link]
            digest = 0
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                digest = _plus(digest, _way(graph, state, branch, at, futures), 0)
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                joint = graph.state_joints[state] + graph.entry_joint[at]
                world = graph.state_worlds[state] + graph.joint_world[joint]
                futures[world] = _plus(
                    futures[world], digest, _way(graph, state, branch, at, futures)
                )


@lean
def _write_keys(graph: Graph, nodes: Nodes, chosen: Indices, futures: Ints, keys: Keys) -> None:
    for node in chosen:
        state, worlds, base = nodes.state[node], nodes.worlds[node], nodes.branches[node]
        for local in range(signed(nodes.worlds[node + 1] - worlds)):
            world = worlds + local
            keys.worlds[world] = _plus(
                0, keys.worlds[world], futures[graph.state_worlds[state] + local]
            )
            keys.nodes[node] = _plus(keys.nodes[node], keys.worlds[world], 0)
        for local in range(signed(nodes.actions[node + 1] - nodes.actions[node])):
            action, key = graph.state_actions[state] + local, 0
            for link in range(graph.action_links[action], graph.action_links[action + 1]):
                branch = signed(graph.link_branch[link])
                keys.branches[base + branch] = _key_branch(
                    graph, nodes, node, branch, futures, keys
                )
                key = _plus(key, keys.branches[base + branch], 0)
            keys.actions[nodes.actions[node] + local] = key


@inner
def _key_branch(
    graph: Graph, nodes: Nodes, node: int, local: int, futures: Ints, keys: Keys
) -> int:
    """A branch's key. It goes into those of its moves, and of its child if that remembers."""
    state, key = nodes.state[node], keys.nodes[node]
    branch, child = graph.state_branches[state] + local, nodes.child[nodes.branches[node] + local]
    for final in range(2):
        for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
            joint = graph.state_joints[state] + graph.entry_joint[at]
            left = keys.worlds[nodes.worlds[node] + graph.joint_world[joint]]
            way = _plus(0, left, _way(graph, state, branch, at, futures))
            for side in range(graph.joint_moves.shape[1] if node == 0 else 0):
                way = _plus(0, way, signed(graph.joint_moves[joint, side]))
            if not final:
                key = _plus(key, way, 0)
                continue
            for side in range(graph.joint_moves.shape[1]):
                move = nodes.moves[node] + graph.joint_moves[joint, side]
                keys.moves[move] = _plus(keys.moves[move], key, _plus(0, way, side))
            if not (nodes.shared[child] or keys.branches[nodes.branches[node] + local]):
                world = nodes.worlds[child] + graph.entry_world[at]
                keys.worlds[world] = _plus(keys.worlds[world], key, way)
    return int(key)
