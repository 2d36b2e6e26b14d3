"""The part of a graph that one side's strategy can reach, with what its numbers mean."""

from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph import states
from werewolf_solver.mansion.graph.expand import Floats
from werewolf_solver.mansion.graph.graph import Flags, Graph, ranges
from werewolf_solver.mansion.graph.nodes import Nodes, Strategy, sizes
from werewolf_solver.mansion.graph.values import room_in, weigh_branches


class Live(NamedTuple):
    """What some play of the other sides reaches, by node."""

    worlds: Flags
    branches: Flags
    moves: Flags


class Meaning:
    """The facts of the actions, branches, moves and readings of the states that are reached."""

    def __init__(self, strategy: Strategy) -> None:
        atlas, nodes = strategy.atlas, strategy.nodes
        graph = atlas.graph
        self.live = Live(
            *(np.zeros(at[-1], bool) for at in (nodes.worlds, nodes.branches, nodes.moves))
        )
        played = np.asarray(strategy.chances != 0, float)
        _mark(graph, nodes, strategy.side, played, room_in(graph).branches, self.live)
        reached = np.unique(nodes.state[nodes.child[self.live.branches]])
        reached = reached[reached > states.START]
        self._row = {state: row for row, state in enumerate([states.START, *reached.tolist()])}
        kept = ("action_facts", "branch_facts", "move_facts", "reading_facts", "state_readings")
        parts = [[getattr(atlas.first, name) for name in kept]]
        for piece in atlas.pieces(reached.astype(np.int64)):
            parts.append([getattr(piece, name).copy() for name in kept])
        *columns, readings = map(np.concatenate, zip(*parts, strict=True))
        moves = graph.infoset_moves[graph.state_infosets]
        counts = [
            np.concatenate([[len(first)], sizes(starts, reached)])
            for first, starts in zip(
                parts[0], (graph.state_actions, graph.state_branches, moves), strict=False
            )
        ]
        starts = [ranges(count).tolist() for count in (*counts, readings)]
        self._columns = dict(zip(kept, zip(columns, starts, strict=True), strict=False))

    def rows(self, column: str, state: int) -> list[list[int]]:
        """A state's rows of one of the columns of facts in a `Piece`."""
        (rows, starts), row = self._columns[column], self._row[state]
        return list(rows[starts[row] : starts[row + 1]].tolist())


@lean
def _mark(
    graph: Graph, nodes: Nodes, side: int, played: Floats, weights: Floats, live: Live
) -> None:
    live.worlds[0] = True
    for node, state in enumerate(nodes.state):
        worlds, moves, base = nodes.worlds[node], nodes.moves[node], nodes.branches[node]
        if side == VILLAGE:
            weigh_branches(graph, state, played[nodes.actions[node] :], weights)
        for local in range(nodes.branches[node + 1] - base):
            if side == VILLAGE and not weights[local]:
                continue
            branch = graph.state_branches[state] + local
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                joint = graph.state_joints[state] + graph.entry_joint[at]
                if not live.worlds[worlds + graph.joint_world[joint]]:
                    continue
                if side != VILLAGE:
                    move = moves + graph.joint_moves[joint, side - 1]
                    live.moves[move] = True
                    if not played[move]:
                        continue
                live.branches[base + local] = True
                live.worlds[nodes.worlds[nodes.child[base + local]] + graph.entry_world[at]] = True
