"""An exact lower bound: a plan in fractions, and a linear program that mends its weak points.

The program plays a *trunk* of histories afresh, against every move of the adversary. Past the
trunk the rounded plan goes on, and what it secures in each world is a known fraction. The trunk
grows along the histories that the adversary's best mix reaches, since only they hold it back.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.elimination import Sparse, dot
from werewolf_solver.engine.rational import ONE, ZERO, Rational, fraction, rational
from werewolf_solver.mansion.graph.nodes import Strategy
from werewolf_solver.mansion.graph.states import END
from werewolf_solver.mansion.open_talk.proof_graph import Graft, Move, Reader, Stage, grafted
from werewolf_solver.mansion.open_talk.proof_program import UNIT, Program, add_to
from werewolf_solver.mansion.rational import rounded

_MOST_ROUNDS = 60
_MOST_ENTRIES = 1_000_000
_NEAR = 1e-9
_LEAST_PRICE = 1e-13


def on_grid(plan: Strategy, grid: int) -> Strategy:
    """The plan with its chances rounded to a grid. A move that rounds to nothing is dropped."""
    starts = plan.nodes.actions
    chances = np.full(len(plan.chances), Fraction(0), object)
    chances[plan.chances == 1] = Fraction(1)
    mixed = np.flatnonzero((plan.chances > 0) & (plan.chances != 1))
    near = cache(lambda mix: [*map(rounded(list(mix), grid).__getitem__, mix)])
    for node in np.unique(np.searchsorted(starts, mixed, "right") - 1).tolist():
        actions = slice(starts[node], starts[node + 1])
        chances[actions] = near(tuple(plan.chances[actions].tolist()))
    return replace(plan, chances=chances)


class Secured:
    """What a plan in fractions wins against a best response, by backward induction."""

    def __init__(self, plan: Strategy, reader: Reader, control: Control) -> None:
        self.plan, self._reader, self._control = plan, reader, control
        self.value = cache(self._value)
        self.weights = cache(self._weights)
        self.children = cache(self._children)

    @property
    def bound(self) -> Fraction:
        """The Village's chance from the start."""
        return fraction(self.value(0, 0))

    def stage(self, node: int) -> Stage:
        """The stage of a node's state."""
        return self._reader.stage(int(self.plan.nodes.state[node]))

    def chances(self, node: int) -> list[Fraction]:
        """The plan at one node."""
        starts = self.plan.nodes.actions
        return list(self.plan.chances[starts[node] : starts[node + 1]])

    def _children(self, node: int) -> list[int]:
        nodes = self.plan.nodes
        return list(nodes.child[nodes.branches[node] : nodes.branches[node + 1]].tolist())

    def _weights(self, node: int) -> Sparse:
        """The chance of each branch that the plan can take."""
        if self._control.stopped:
            raise TimeoutError
        stage = self.stage(node)
        weights: Sparse = {}
        for branches, chance in zip(stage.actions, self.chances(node), strict=True):
            if chance:
                add_to(weights, dict.fromkeys(branches, ONE), rational(chance))
        return weights

    def move_value(self, node: int, move: Move) -> Rational:
        """What the plan secures after one move."""
        weights, children, total = self.weights(node), self.children(node), ZERO
        for branch, world, chance in move.entries:
            if branch in weights:
                total += weights[branch] * chance * self.value(children[branch], world)
        return total

    def _value(self, node: int, world: int) -> Rational:
        if self.plan.nodes.state[node] == END:
            return ONE
        infosets = self.stage(node).infosets[world]
        return sum((min(self.move_value(node, move) for move in one) for one in infosets), ZERO)


@dataclass
class _History:
    """A node of the trunk. All but its first two fields belong to the latest program."""

    node: int
    children: dict[int, "_History"] = field(default_factory=dict)
    played: dict[int, Sparse] = field(default_factory=dict)
    """The chance that the Village's own moves lead here and then take each action."""
    reach: dict[int, Sparse] = field(default_factory=dict)
    """The same for each branch."""
    values: dict[int, Sparse] = field(default_factory=dict)
    rows: dict[int, int] = field(default_factory=dict)
    """The program's row for each move, where the adversary has a choice."""


class Trunk:
    """The histories in which a plan is being mended."""

    def __init__(self, secured: Secured, control: Control) -> None:
        self._secured, self._control = secured, control
        self._root, self._program = _History(0), Program()
        self._every_action = False
        self._mixes_later = cache(self._finds_mix)

    def mend(self, target: Fraction, every_action: bool) -> Strategy | None:
        """A plan that secures `target`, with the plan's own actions or with any; else None."""
        self._every_action = every_action
        for _ in range(_MOST_ROUNDS):
            program = self._program = Program()
            self._lay_out(self._root, {UNIT: ONE})
            goal = self._value(self._root, 0)
            value = program.optimise(goal, -1, self._control)
            if value is None:
                return None
            self._control.report(f"Seeking a plan that secures {target}: {value:.9f} so far")
            if value > target - _NEAR:
                values = program.vertex(self._control)
                if values is not None and fraction(dot(goal, values)) >= target:
                    return self._strategy(values)
            if program.entries > _MOST_ENTRIES or not self._grow(self._root, {0}, program.prices()):
                return None
        return None

    def _lay_out(self, history: _History, reach: Sparse) -> None:
        """Give the Village its variables."""
        chances = self._secured.chances(history.node)
        actions = [at for at, chance in enumerate(chances) if chance or self._every_action]
        history.played = dict(zip(actions, self._program.split(reach, len(actions)), strict=True))
        history.reach, history.values, history.rows = defaultdict(dict), {}, {}
        links = self._secured.stage(history.node).actions
        for action, part in history.played.items():
            for branch in links[action]:
                add_to(history.reach[branch], part, ONE)
        for branch, child in history.children.items():
            self._lay_out(child, history.reach[branch])

    def _value(self, history: _History, world: int) -> Sparse:
        """A form that is at most what the Village secures in one world, times its own reach."""
        if world not in history.values:
            total = history.values[world] = {}
            for infoset in self._secured.stage(history.node).infosets[world]:
                if len(infoset) == 1:
                    add_to(total, self._move_value(history, infoset[0]), ONE)
                elif all(move.entries for move in infoset):
                    least = {self._program.variable(): ONE}
                    for move in infoset:
                        form = self._move_value(history, move)
                        history.rows[move.number] = self._program.require(least, form)
                    total |= least
        return history.values[world]

    def _move_value(self, history: _History, move: Move) -> Sparse:
        secured = self._secured
        nodes = secured.children(history.node)
        total: Sparse = {}
        for branch, world, chance in move.entries:
            if branch in history.children:
                form, factor = self._value(history.children[branch], world), ONE
            elif branch in history.reach:
                form, factor = history.reach[branch], secured.value(nodes[branch], world)
            else:
                continue
            if factor:
                add_to(total, form, factor * chance)
        return total

    def _grow(self, history: _History, worlds: set[int], prices: list[float]) -> bool:
        """Take in the histories that the adversary reaches. Tells whether there were any."""
        secured, grown = self._secured, False
        onward: dict[int, set[int]] = defaultdict(set)
        for move in self._replies(history, worlds, prices):
            for branch, world, _ in move.entries:
                onward[branch].add(world)
        for branch in history.reach or secured.weights(history.node):
            node, reached = secured.children(history.node)[branch], onward[branch]
            if branch not in history.children:
                if all(secured.value(node, world) == 1 for world in reached):
                    continue
                if not (self._every_action or self._mixes_later(node)):
                    continue
                history.children[branch], grown = _History(node), True
            if reached:
                grown |= self._grow(history.children[branch], reached, prices)
        return grown

    def _replies(self, history: _History, worlds: set[int], prices: list[float]) -> Iterator[Move]:
        """The moves of the program's own adversary; past the trunk, those of a best response."""
        secured, node = self._secured, history.node
        for world in worlds:
            for infoset in secured.stage(node).infosets[world]:
                if infoset[0].number in history.rows:
                    yield from (s for s in infoset if prices[history.rows[s.number]] > _LEAST_PRICE)
                elif all(move.entries for move in infoset):
                    yield min(infoset, key=lambda move: secured.move_value(node, move))

    def _finds_mix(self, node: int) -> bool:
        """Whether the plan draws lots here or later. If not, its own actions leave no choice."""
        secured = self._secured
        later = (secured.children(node)[branch] for branch in secured.weights(node))
        return any(0 < p < 1 for p in secured.chances(node)) or any(map(self._mixes_later, later))

    def _strategy(self, values: list[Rational]) -> Strategy:
        """The plan that has these variables in the trunk."""
        histories, grafts = [self._root], []
        for history in histories:
            weights = {action: dot(part, values) for action, part in history.played.items()}
            total = sum(weights.values())
            actions = range(len(self._secured.chances(history.node)))
            chances = [fraction(weights.get(action, ZERO) / total) for action in actions]
            children = {}
            for branch, child in history.children.items():
                if dot(history.reach[branch], values):
                    children[branch] = len(histories)
                    histories.append(child)
            grafts.append(Graft(history.node, children, chances))
        return grafted(self._secured.plan, grafts)
