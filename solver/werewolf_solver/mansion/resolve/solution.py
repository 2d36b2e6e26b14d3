"""What some strategies on the graph of a root mean for the position at hand, in its real seats."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import VILLAGE
from werewolf_models.mansion.position import Position
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph import states
from werewolf_solver.mansion.graph.learner import Judge
from werewolf_solver.mansion.graph.nodes import Strategies
from werewolf_solver.mansion.graph.opening import reseatings
from werewolf_solver.mansion.graph.patterns import NOTED, NOTHING
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.root import Root, summed
from werewolf_solver.mansion.graph.seating import unpacked
from werewolf_solver.mansion.graph.stage import Turn


class Option(NamedTuple):
    """A move where its side knows some facts, which is so with the chance `reach`."""

    known: Facts
    move: Facts
    reach: float
    chance: float
    value: float
    """The side's chance of winning with it."""


class Solution(NamedTuple):
    """Plain figures, which hold on to no graph."""

    odds: dict[Position, float]
    """The chance of each world."""
    worths: list[dict[Position, float]]
    """By side, its chance of winning in each world."""
    options: list[list[Option]]
    """By side, its moves in the first stage. The Village's leave out orders that change nothing."""


class FirstNode:
    """The node that a root leads to. Its moves are valued under a `belief`, or else the odds."""

    def __init__(
        self, root: Root, judge: Judge, belief: Mapping[Position, float] | None = None
    ) -> None:
        self._root, self._judge, self._nodes, self._belief = root, judge, judge.nodes, belief
        self._node = int(judge.nodes.child[0])
        state = judge.nodes.state[[self._node]].astype(np.int64)
        (piece,) = judge.atlas.pieces(state)
        self._part, self._move_facts = piece.part, piece.move_facts
        self._twins = states.header_of(judge.atlas.records, int(state[0]))[states.TWINS]
        self.actions = slice(*judge.nodes.actions[self._node : self._node + 2].tolist())
        """Where the chances of its actions lie."""
        self.moves = [self._images(*seated) for seated in piece.action_facts.tolist()]
        """For each action, the moves that it stands for."""

    def _images(self, pattern: int, colouring: int) -> list[Facts]:
        seats = self._root.seats
        if pattern == NOTHING:
            return [()]
        facts = self._root.table.patterns.facts(pattern, colouring, len(seats))
        images = reseatings(self._twins, unpacked(colouring, len(seats)))
        moved = (renamed(facts, dict(enumerate(seats[at] for at in image))) for image in images)
        return list(dict.fromkeys(moved))

    def _weighted(self, play: Strategies) -> Iterator[tuple[Position, int | None, float]]:
        """Each world and its number, with its prior weight and what the adversary adds to it."""
        root = self._root
        for (worlds, _, notes), chance in zip(root.infosets, play.reply.tolist(), strict=False):
            added = root.stake * chance / sum(worlds.values())
            for position, weight in worlds.items():
                yield position, root.numbers.get((position, notes)), weight * (1 + added)

    def _totals(self, play: Strategies, values: Floats | None = None) -> dict[Position, float]:
        """By position, the weight of its worlds, or that times their values."""
        found: dict[Position, float] = defaultdict(float)
        first = self._nodes.worlds[self._node]
        for position, number, weight in self._weighted(play):
            if values is not None:
                weight *= 0.0 if number is None else float(values[first + number])
            found[position] += weight
        return found

    def action_values(self, play: Strategies, values: Floats) -> Floats:
        """What each action of the Village is worth under the odds."""
        part = self._part
        branches, gains = self._gains(values)
        flows = self._flows(play, VILLAGE)[part.entry_joint]
        by_branch = summed(branches, gains * flows, len(part.branch_child))
        links = np.repeat(np.arange(len(part.action_links)), part.action_links)
        return summed(links, by_branch[part.link_branch], len(part.action_links))

    def _gains(self, values: Floats) -> tuple[Ints, Floats]:
        """For each entry, its branch and what it leads to."""
        part, nodes = self._part, self._nodes
        branches = np.repeat(np.arange(len(part.branch_child)), part.branch_entries)
        firsts = nodes.worlds[nodes.child[nodes.branches[self._node] + branches]]
        return branches, part.branch_copies[branches] * values[firsts + part.entry_world]

    def _flows(self, play: Strategies, side: int) -> Floats:
        """The chance of each joint move, but for the move of one side."""
        part, totals = self._part, self._totals(play)
        whole, mass = sum(totals.values()), np.zeros(part.state_worlds[0])
        for position, number, weight in self._weighted(play):
            if number is not None and self._belief is None:
                mass[number] += weight / whole
            elif number is not None and self._belief is not None:
                mass[number] += weight / totals[position] * self._belief.get(position, 0.0)
        chances = play.reply[self._nodes.moves[self._node] + part.joint_moves]
        if side != VILLAGE:
            chances[:, side - 1] = 1.0
        flows: Floats = mass[part.joint_world] * part.joint_share * chances.prod(axis=1)
        return flows

    def _liar_options(self, play: Strategies, side: int, values: Floats) -> Iterator[Option]:
        part, plan = self._part, play.plan[self.actions]
        taken = summed(part.link_branch, np.repeat(plan, part.action_links), len(part.branch_child))
        flows, moves = self._flows(play, side), part.joint_moves[part.entry_joint, side - 1]
        sums = []
        for worth in (np.ones_like(values), values):
            branches, gains = self._gains(worth)
            weights = gains * taken[branches] * flows[part.entry_joint]
            sums.append(summed(moves, weights, len(self._move_facts)))
        infosets = np.repeat(np.arange(len(part.infoset_moves)), part.infoset_moves)
        reaches, chances = np.zeros(len(part.infoset_moves)), play.reply
        np.maximum.at(reaches, infosets, sums[0])
        for move in np.flatnonzero(part.infoset_side[infosets] == side).tolist():
            if not (reach := float(reaches[infosets[move]])):
                continue
            turns = [Turn.of(facts) for facts in self._images(*self._move_facts[move].tolist())]
            places = len({turn.known for turn in turns})
            chance = chances[self._nodes.moves[self._node] + move] * places / len(turns)
            for known, made, _ in turns:
                known = tuple([fact for fact in known if fact.kind != NOTED])
                yield Option(known, made, reach / places, chance, sums[1][move] / reach)

    def village_options(self, play: Strategies) -> list[Option]:
        """Each of the Village's moves."""
        worth = self.action_values(play, self._judge.expected(VILLAGE, play)).tolist()
        planned = zip(self.moves, play.plan[self.actions].tolist(), worth, strict=True)
        return [
            Option((), move, 1.0, chance / len(moves), value)
            for moves, chance, value in planned
            for move in moves
        ]

    def solution(self, play: Strategies) -> Solution:
        """The figures of these strategies. With two sides, the adversary's values are negative."""
        values = [self._judge.expected(side, play) for side in range(len(self._judge.payoffs))]
        others = (list(self._liar_options(play, at, values[at])) for at in range(1, len(values)))
        totals = self._totals(play)
        whole = sum(totals.values())
        odds = {position: weight / whole for position, weight in totals.items()}
        gains = (self._totals(play, own) for own in values)
        worths = [
            {position: gain[position] / totals[position] for position in gain} for gain in gains
        ]
        return Solution(odds, worths, [self.village_options(play), *others])
