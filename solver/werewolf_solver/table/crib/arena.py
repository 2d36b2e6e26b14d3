"""One graph on which cribs meet a best response, and the gradient of what they secure there."""

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.mansion.graph.expand import Floats, Indices
from werewolf_solver.mansion.graph.graph import Atlas, ranges
from werewolf_solver.mansion.graph.learner import ADVERSARY, ZERO_SUM, Judge
from werewolf_solver.mansion.graph.nodes import Strategies, one_per_state, positions, sizes
from werewolf_solver.mansion.graph.values import (
    at_the_end,
)
from werewolf_solver.table.crib.kernels import add_slopes, soft_values

_SOFTNESS = 0.05
"""A choice that is worse than the best by this share is still made about a third as often."""
_PASSES = 3
_TREMBLE = 0.003
"""So that the opponent also has an answer to the moves that a crib does not yet make."""


class Arena:
    """The Village against one adversary, or else one side of liars against the Village.

    `numbers` says where the chance of each action or move of the graph is found among those of a
    crib. A value is the chance that `side` wins, which its opponent wants to be small.
    """

    def __init__(self, atlas: Atlas, side: int, numbers: Indices) -> None:
        graph, nodes, game = atlas.graph, one_per_state(atlas), atlas.opening.table.game
        self._side, self.informed = side, side == VILLAGE and game.informed
        if side == VILLAGE:
            payoffs, self._opponent = ZERO_SUM, ADVERSARY
            self.numbers = numbers[positions(graph.state_actions, nodes.state)]
            infosets = positions(graph.state_infosets, nodes.state)
            self._choices = ranges(sizes(graph.infoset_moves, infosets))
        else:
            payoffs = np.array([[not game.wins(side, won) for won in range(len(game.players))]])
            self._opponent, self._choices = VILLAGE, nodes.actions
            moves = graph.infoset_moves[graph.state_infosets]
            self.numbers = numbers[positions(moves, nodes.state)]
        self.judge = Judge(atlas, nodes, payoffs.astype(float))
        self._at_random = self._soft(np.zeros(self._choices[-1]))
        self.work = 0
        """Entries gone through so far."""
        self.finished = True
        """Whether the last best response was searched to its end."""

    def secured(self, chances: Floats, heat: float = 0.0) -> float:
        """What a crib wins against a best response; less, if that search has to be cut short.

        With `heat`, an adversary who can tell the world makes mistakes of about that size. This
        is only a guide, which shows gains where the crib has many weak points that tie.
        """
        play, whole = self._play(chances, self._at_random), float(self._side != VILLAGE)
        if self.informed and heat:
            return -float(self._heated(play, heat, everywhere=False)[1][0])
        self.work += self.judge.entries
        if self.informed:
            return whole - float(self.judge.told(self._opponent, play)[0])
        harm = self.judge.respond(self._opponent, play)
        self.work += 2 * self.judge.entries + 100 * int(harm.search.memory.size[0])
        self.finished = bool(harm.search.allowance[0] > 0)
        return max(0.0, whole - harm.value)

    def slopes(self, chances: Floats, heat: float) -> Floats:
        """What each of a crib's chances is worth against an opponent who has nearly adapted."""
        play = self._play(chances, self._at_random)
        if self.informed:
            play, values = self._heated(play, heat, everywhere=True)
        else:
            values = self.judge.told(self._opponent, play)
            for _ in range(_PASSES):
                shaky = self._play(chances + _TREMBLE, play[self._opponent != VILLAGE])
                gains = self._slopes(shaky, values)[self._opponent != VILLAGE]
                play = self._play(chances, self._soft(gains))
                values = self.judge.expected(self._opponent, play)
        own = self._slopes(play, values)[self._side != VILLAGE]
        return -np.bincount(self.numbers, own, len(chances)).astype(float)

    def _heated(
        self, play: Strategies, heat: float, *, everywhere: bool
    ) -> tuple[Strategies, Floats]:
        graph, nodes, room = self.judge.atlas.graph, self.judge.nodes, self.judge.room
        values, wanted = (
            at_the_end(nodes, ZERO_SUM[ADVERSARY]),
            np.full(len(nodes.state), everywhere),
        )
        play = play._replace(reply=play.reply.copy())
        self.work += soft_values(graph, nodes, play, heat, wanted, values, room)
        return play, values

    def _play(self, chances: Floats, opponent: Floats) -> Strategies:
        own = chances[self.numbers]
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
        judge, found = self.judge, Strategies(*map(np.zeros_like, play))
        reach = np.zeros_like(values)
        add_slopes(judge.atlas.graph, judge.nodes, play, values, reach, found, judge.room)
        self.work += 2 * judge.entries
        return found
