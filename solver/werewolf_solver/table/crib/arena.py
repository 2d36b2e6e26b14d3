"""One graph on which cribs meet a best response, and the gradient of what they secure there."""

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph.columns import Graph, ranges
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import ADVERSARY, ZERO_SUM, Judge
from werewolf_solver.mansion.graph.nodes import Nodes, Strategies, positions, sizes
from werewolf_solver.mansion.graph.values import Room, weigh_branches, weigh_joints

_SOFTNESS = 0.05
"""A choice that is worse than the best by this share is still made about a third as often."""
_PASSES = 3
_TREMBLE = 0.003
"""So that the opponent also has an answer to the moves that a crib does not yet make."""


class Arena:
    """The Village against one adversary, or else one side of liars against the Village.

    `numbers` says where the chance of each of the nodes' actions or moves is found among those of a
    crib. A value is the chance that `side` wins, which its opponent wants to be small.
    """

    def __init__(self, atlas: Atlas, nodes: Nodes, numbers: Indices, side: int = VILLAGE) -> None:
        graph, game = atlas.graph, atlas.opening.table.game
        self._side, self._numbers = side, numbers
        if side == VILLAGE:
            payoffs, self._opponent = ZERO_SUM, ADVERSARY
            infosets = positions(graph.state_infosets, nodes.state)
            self._choices = ranges(sizes(graph.infoset_moves, infosets))
        else:
            payoffs = np.array([[not game.wins(side, won) for won in range(len(game.players))]])
            self._opponent, self._choices = VILLAGE, nodes.actions
        self._judge = Judge(atlas, nodes, payoffs.astype(float))
        self._at_random = self._soft(np.zeros(self._choices[-1]))
        self.work = 0
        """Entries gone through so far."""
        self.finished = True
        """Whether the last best response was searched to its end."""

    def secured(self, chances: Floats, sharpness: int = 0) -> float:
        """What a crib wins against a best response; less, if that search has to be cut short."""
        play, whole = self._play(chances, self._at_random), float(self._side != VILLAGE)
        harm = self._judge.respond(self._opponent, play)
        self.work += 3 * self._judge.entries + 100 * int(harm.search.memory.size[0])
        self.finished = bool(harm.search.allowance[0] > 0)
        return max(0.0, whole - harm.value)

    def slopes(self, chances: Floats) -> Floats:
        """What each of a crib's chances is worth against an opponent who has nearly adapted."""
        play = self._play(chances, self._at_random)
        values = self._judge.told(self._opponent, play)
        for _ in range(_PASSES):
            shaky = self._play(chances + _TREMBLE, play[self._opponent != VILLAGE])
            gains = self._slopes(shaky, values)[self._opponent != VILLAGE]
            play = self._play(chances, self._soft(gains))
            values = self._judge.expected(self._opponent, play)
        own = self._slopes(play, values)[self._side != VILLAGE]
        return -np.bincount(self._numbers, own, len(chances)).astype(float)

    def _play(self, chances: Floats, opponent: Floats) -> Strategies:
        own = chances[self._numbers]
        return Strategies(own, opponent) if self._side == VILLAGE else Strategies(opponent, own)

    def _soft(self, gains: Floats) -> Floats:
        """The opponent's strategy that favours the choices with these gains: a softmax."""
        lengths = np.diff(self._choices)
        starts, lengths = self._choices[:-1][lengths > 0], lengths[lengths > 0]
        best = np.repeat(np.maximum.reduceat(gains, starts), lengths)
        scale = np.repeat(np.maximum.reduceat(np.abs(gains), starts), lengths)
        weights = np.exp((gains - best) / (_SOFTNESS * scale + 1e-300))
        chances: Floats = weights / np.repeat(np.add.reduceat(weights, starts), lengths)
        return chances

    def _slopes(self, play: Strategies, values: Floats) -> Strategies:
        judge, found = self._judge, Strategies(*map(np.zeros_like, play))
        reach = np.zeros_like(values)
        _add_slopes(judge.atlas.graph, judge.nodes, play, values, reach, found, judge.room)
        self.work += 2 * judge.entries
        return found


@lean
def _add_slopes(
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
