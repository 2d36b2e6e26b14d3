"""Strategies on one graph: trained by CFR, measured by best responses, and given memory."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph import first_moves, memory, search, training, values
from werewolf_solver.mansion.graph.columns import Flags, ranges
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.nodes import (
    Nodes,
    Strategies,
    by_state,
    cut_short,
    one_per_state,
    positions,
    sizes,
    with_clones,
)
from werewolf_solver.mansion.graph.records import Ints

_DISCOUNT_POWER = 2.3
_AVERAGE_POWER = 3
_KEPT_AT_A_RESTART = 0.02
_ENTRIES_PER_SLICE = 20_000_000
_ENTRIES_PER_ROUND = 3_000_000
"""The clones of one round may add so many, or an eighth of a larger graph."""
_FEW_CLONES = 300
"""So few change so little that a focused learner keeps its average."""
_BELIEFS = 1 << 19
_STAGES_PER_SEAT = 8

ADVERSARY = 1
ZERO_SUM = np.array([[1.0, 0.0], [-1.0, 0.0]])
"""The payoffs of the guarantee, by side and winner. A game that is lost needs no entries."""


def wins(game: Mansion) -> Floats:
    """The payoffs where each side plays for itself, by side and winner: one for a win."""
    sides = range(len(game.players))
    return np.array([[game.wins(side, winner) for winner in sides] for side in sides], float)


class Response(NamedTuple):
    """An upper bound on what a side can get, and the search that found it."""

    value: float
    search: search.Search
    allowance: int = 0
    """What the search started with."""

    @property
    def opened(self) -> int:
        """How many beliefs it has searched so far."""
        return self.allowance - int(self.search.allowance[0])

    @property
    def searched(self) -> Ints:
        """The nodes that it had to search."""
        memory = self.search.memory
        return memory.data[memory.starts[: memory.size[0]]]


class Judge:
    """Values strategies on some nodes. `payoffs` are by side and winner."""

    def __init__(self, atlas: Atlas, nodes: Nodes, payoffs: Floats) -> None:
        self.atlas, self.nodes, self.payoffs = atlas, nodes, payoffs
        self.room = values.room_in(atlas.graph)
        state_entries = atlas.graph.branch_entries[atlas.graph.state_branches]
        self.entries = int(sizes(state_entries, nodes.state).sum())

    def expected(self, side: int, play: Strategies) -> Floats:
        """A side's payoff in each world, when all keep to their strategies."""
        found = values.at_the_end(self.nodes, self.payoffs[side])
        values.expected(self.atlas.graph, self.nodes, play, found, self.room)
        return found

    def told(self, side: int, play: Strategies) -> Floats:
        """A side's best payoff in each world, if it were told the world."""
        found = values.at_the_end(self.nodes, self.payoffs[side])
        values.told(self.atlas.graph, self.nodes, play, side, found, self.room)
        return found

    def reach(self, plan: Floats) -> Floats:
        """How much each world can matter: its chance if the others made every move at once."""
        found = np.zeros(self.nodes.worlds[-1])
        values.spread(self.atlas.graph, self.nodes, plan, found, self.room)
        return found

    def respond(
        self, side: int, play: Strategies, floor: Floats | None = None, *, rough: bool = False
    ) -> Response:
        """A side's best response. `floor` is what one strategy of the side is known to get.

        A `rough` one is cut short sooner. That serves to find where memory pays.
        """
        searched = self._search(side, play, self.expected(side, play) if floor is None else floor)
        searched.allowance[0] //= 8 if rough else 1
        allowance = int(searched.allowance[0])
        value = search.best_response(self.atlas.graph, self.nodes, searched, 0, 0)
        return Response(value, searched, allowance)

    def respond_by_claim(
        self, side: int, play: Strategies, floor: Floats, control: Control
    ) -> tuple[Floats, Response]:
        """A liar's payoff after each move of the first stage: the `floor`, and a bound at best."""
        searched, found = self._search(side, play, floor), np.zeros((2, self.nodes.moves[1]))
        searched.allowance[0] *= not control.stopped
        first_moves.value_each(self.atlas.graph, self.nodes, searched, found)
        return found, Response(float(found[1].max()), searched)

    def _search(self, side: int, play: Strategies, floor: Floats) -> search.Search:
        graph, depth = self.atlas.graph, _STAGES_PER_SEAT * self.atlas.opening.table.seats
        beliefs = min(_BELIEFS, 1 << (4 * self.entries + 1).bit_length())
        searched = search.new_search(
            graph, side, play, self.told(side, play), floor, beliefs, depth
        )
        searched.allowance[0], searched.beliefs[0, 0] = 4 * _BELIEFS, 1.0
        return searched


class Learner:
    """The state of CFR on one graph. `payoffs` are by side and winner."""

    def __init__(self, atlas: Atlas, payoffs: Floats) -> None:
        self.atlas, self._payoffs = atlas, payoffs
        self._settle(one_per_state(atlas))
        self._age = 0
        self._regrets = self._zeros()
        moves = positions(by_state(atlas.graph).moves, self.nodes.state)
        usual = atlas.graph.move_default[moves].astype(float)
        self._now = self._normalised(Strategies(self._zeros().plan, usual))
        self._frozen = False
        self._training: Flags | None = None
        """The nodes that train, if some do not."""
        self._resting: Floats | None = None
        """What each world of the others is worth to the Village, if that has been given."""
        self._first: Indices | None = None

    def _settle(self, nodes: Nodes) -> None:
        """Take these nodes, and start the average afresh."""
        graph, self.nodes = self.atlas.graph, nodes
        self.judge = Judge(self.atlas, nodes, self._payoffs)
        infosets = positions(graph.state_infosets, nodes.state)
        self._infoset_moves = ranges(sizes(graph.infoset_moves, infosets))
        self.clones = len(nodes.state) - len(self.atlas.places)
        self._totals, self._averaged = self._zeros(), 0

    @property
    def entries(self) -> int:
        """The size of one iteration."""
        return self.judge.entries

    def _zeros(self) -> Strategies:
        return Strategies(np.zeros(self.nodes.actions[-1]), np.zeros(self.nodes.moves[-1]))

    def _normalised(self, weights: Strategies, floor: float = 0.0) -> Strategies:
        """Weights as probabilities, without those under `floor` times the largest beside them."""
        found = self._zeros()
        _normalise(weights.plan, self.nodes.actions, floor, found.plan)
        _normalise(weights.reply, self._infoset_moves, floor, found.reply)
        return found

    def scramble(self, random: np.random.Generator) -> None:
        """Go on from strategies that are drawn by lot."""
        drawn = (random.exponential(size=len(now)) ** 3 for now in self._now)
        self._now = self._normalised(Strategies(*drawn))

    def restart(self) -> None:
        """Forget most of the regrets, so that the strategies move in long steps again."""
        for regrets in self._regrets:
            regrets *= _KEPT_AT_A_RESTART

    def aim(self, payoffs: Floats) -> None:
        """Play for other payoffs from now on."""
        self._payoffs = self.judge.payoffs = payoffs

    def open_with(self, chances: Floats, mixed: Iterable[tuple[int, int, int]] = ()) -> None:
        """Fix the moves of the first stage, but for the `mixed`: each a side and a range."""
        self._now.reply[: len(chances)] = chances
        self._first = np.array([(0, *row) for row in mixed], np.uint32).reshape(-1, 4)

    def freeze(self, floor: float) -> None:
        """Keep the shared nodes to their average. The others are few, and so they train fast."""
        self._now, self._frozen = self.average(floor), True
        self._totals, self._averaged = self._zeros(), 0
        self._training = ~self.nodes.shared

    def focus(
        self, play: Strategies, worth: Floats, responses: Iterable[Response], least: float
    ) -> None:
        """Train only the nodes that matter more than `least` to the plan, or to a best response.

        The others keep to `play`, and end a zero-sum game with each world's `worth` to the Village.
        """
        self._resting = worth
        nodes, reach = self.nodes, self.judge.reach(play.plan)
        self._training = np.maximum.reduceat(reach, nodes.worlds[:-1]) > least
        for response in responses:
            self._training[response.searched] = True
        self._training[-1] = False
        for now, kept, starts in zip(self._now, play, (nodes.actions, nodes.moves), strict=True):
            np.copyto(now, kept, where=np.repeat(~self._training, np.diff(starts)))

    def train(self, iterations: int, control: Control) -> int:
        """Iterate, in slices short enough to notice a stop. Returns the entries of an iteration."""
        nodes, whole = self.nodes, (self._now, self._regrets, self._totals)
        if self._training is None:
            return self._iterate(nodes, whole, self._payoffs, iterations, control)
        chosen = np.flatnonzero(self._training).astype(np.uint32)
        part, ends = cut_short(nodes, chosen)
        worlds, learnt = positions(nodes.worlds, ends), [one.of(nodes, chosen) for one in whole]
        if self._resting is None:
            sides = range(len(self._payoffs))
            payoffs = np.array([self.judge.expected(side, self._now)[worlds] for side in sides])
        else:
            payoffs = np.outer(ZERO_SUM[:, VILLAGE], self._resting[worlds])
        entries = self._iterate(part, learnt, payoffs, iterations, control)
        for one, trained in zip(whole, learnt, strict=True):
            one.put(nodes, chosen, trained)
        return entries

    def _iterate(
        self,
        nodes: Nodes,
        learnt: Sequence[Strategies],
        payoffs: Floats,
        iterations: int,
        control: Control,
    ) -> int:
        lists, sums = training.flatten(self.atlas.graph, nodes)
        if self._first is not None:
            later = lists.infosets[lists.infosets[:, 0] > 0]
            lists = lists._replace(infosets=np.concatenate([self._first, later]))
        (now, regrets, totals), entries = learnt, len(lists.entries)
        training.begin(lists, sums, now)
        while iterations and not control.stopped:
            steps = 1.0 + np.arange(min(iterations, 1 + _ENTRIES_PER_SLICE // (1 + entries)))
            ages = (self._age + steps) ** _DISCOUNT_POWER
            schedule = np.stack([ages / (ages + 1), (self._averaged + steps) ** _AVERAGE_POWER], 1)
            training.iterate(lists, sums, now, regrets, totals, payoffs, schedule)
            self._age += len(steps)
            self._averaged += len(steps)
            iterations -= len(steps)
        return entries

    def average(self, floor: float) -> Strategies:
        """The average strategies since the nodes last changed, without their faintest moves."""
        recent = (total + 1e-100 * now for total, now in zip(self._totals, self._now, strict=True))
        return self._normalised(Strategies(*recent), floor)

    def remember(self, gains: Iterable[tuple[Response, float]], most: int) -> None:
        """Give nodes of their own to the histories behind each best response's gain, so many each.

        They start from what the shared nodes have learnt.
        """
        old, gains = self.nodes, [pair for pair in gains if pair[1] > search.CLOSED]
        room = max(_ENTRIES_PER_ROUND, self.entries // 8) // max(1, len(gains))
        clones = memory.no_clones(most * len(gains))
        for response, gain in gains:
            limit = int(clones.size[0]) + most
            memory.add_clones(self.atlas.graph, old, response.search, gain, clones, limit, room)
        if clones.size[0]:
            self._clone(memory.clones_in(clones))

    def _clone(self, clones: Ints) -> None:
        old, (nodes, sources) = self.nodes, with_clones(self.atlas, self.nodes, clones)
        self._now, self._regrets = self._now.of(old, sources), self._regrets.of(old, sources)
        new, totals, averaged = old.shared[sources] & ~nodes.shared, self._totals, self._averaged
        self._settle(nodes)
        if self._training is not None:
            self._training = self._training[sources] | new
        if self._resting is not None:
            self._resting = self._resting[positions(old.worlds, sources)]
            if len(clones) < _FEW_CLONES:
                self._totals, self._averaged = totals.of(old, sources), averaged
                for total, starts in zip(self._totals, (nodes.actions, nodes.moves), strict=True):
                    total[np.repeat(new, np.diff(starts))] = 0.0


@lean
def _normalise(weights: Floats, starts: Indices, floor: float, chances: Floats) -> None:
    # A total can overflow at a node that is all but never reached. Any mix is valid there.
    for choice in range(len(starts) - 1):
        first, end, largest, total = starts[choice], starts[choice + 1], 0.0, 0.0
        for at in range(first, end):
            if largest < weights[at] < np.inf:
                largest = weights[at]
        for at in range(first, end):
            if largest == 0.0:
                chances[at] = 1.0
            elif floor * largest <= weights[at] <= largest:
                chances[at] = weights[at] / largest
            total += chances[at]
        for at in range(first, end):
            chances[at] /= total
