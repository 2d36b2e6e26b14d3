"""The part of a graph that one side's strategy can reach, with what its numbers mean."""

from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph import states
from werewolf_solver.mansion.graph.columns import Flags, Graph, ranges
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies, Strategy, sizes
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
        self.live = _live(strategy)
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


def _live(strategy: Strategy) -> Live:
    """What a side's table must cover."""
    graph, nodes, side = strategy.atlas.graph, strategy.nodes, strategy.side
    live = Live(*(np.zeros(at[-1], bool) for at in (nodes.worlds, nodes.branches, nodes.moves)))
    weights, wanted = room_in(graph).branches, np.ones_like(live.worlds)
    if strategy.against is None:
        played = np.asarray(strategy.chances != 0, float)
        _mark(graph, nodes, side, 1 << side, Strategies(played, played), wanted, weights, live)
        return live
    if side != VILLAGE:
        options = np.diff(graph.infoset_moves)
        _mark_choices(graph, nodes, side, np.repeat(options > 1, options), wanted)
    for deviator in set(range(strategy.atlas.opening.table.sides + 1)) - {side}:
        own = live._replace(worlds=np.zeros_like(live.worlds))
        _mark(graph, nodes, side, ~(1 << deviator), strategy.against, wanted, weights, own)
        live.worlds[own.worlds] = True
    return live


@lean
def _mark_choices(graph: Graph, nodes: Nodes, side: int, optional: Flags, ahead: Flags) -> None:
    """Flag the worlds from which a side may yet have a choice. Elsewhere default play serves."""
    ahead[:] = False
    for node in range(len(nodes.state) - 2, -1, -1):
        state, base = nodes.state[node], nodes.branches[node]
        moves = graph.infoset_moves[graph.state_infosets[state]]
        for local in range(nodes.branches[node + 1] - base):
            branch = graph.state_branches[state] + local
            after = nodes.worlds[nodes.child[base + local]]
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                joint = graph.state_joints[state] + graph.entry_joint[at]
                chooses = optional[moves + graph.joint_moves[joint, side - 1]]
                if chooses or ahead[after + graph.entry_world[at]]:
                    ahead[nodes.worlds[node] + graph.joint_world[joint]] = True


@lean
def _mark(
    graph: Graph,
    nodes: Nodes,
    side: int,
    bound: int,
    play: Strategies,
    wanted: Flags,
    weights: Floats,
    live: Live,
) -> None:
    """Mark the `wanted` worlds that are reached if the sides in the mask `bound` keep to `play`."""
    live.worlds[0] = True
    for node, state in enumerate(nodes.state):
        worlds, moves, base = nodes.worlds[node], nodes.moves[node], nodes.branches[node]
        if bound >> VILLAGE & 1:
            weigh_branches(graph, state, play.plan[nodes.actions[node] :], weights)
        for local in range(nodes.branches[node + 1] - base):
            if bound >> VILLAGE & 1 and not weights[local]:
                continue
            branch = graph.state_branches[state] + local
            for at in range(graph.branch_entries[branch], graph.branch_entries[branch + 1]):
                joint = graph.state_joints[state] + graph.entry_joint[at]
                if not live.worlds[worlds + graph.joint_world[joint]]:
                    continue
                played = True
                for mover in range(1, graph.joint_moves.shape[1] + 1):
                    move = moves + graph.joint_moves[joint, mover - 1]
                    live.moves[move] |= mover == side
                    played &= not bound >> mover & 1 or play.reply[move] != 0.0
                reached = nodes.worlds[nodes.child[base + local]] + graph.entry_world[at]
                if played and wanted[reached]:
                    live.branches[base + local] = live.worlds[reached] = True
