"""An exact upper bound: the adversary's best mix of some of its moves, against any plan at all.

Every history is unrolled. The belief there is a linear form in the adversary's variables, one for
each world. Histories whose state and forms agree up to scale are worth the same up to scale, so
they share one node. Where the adversary has few choices, that leaves a small linear program.
"""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.elimination import Sparse, dot
from werewolf_solver.engine.rational import ONE, Rational, fraction
from werewolf_solver.mansion.graph.columns import Flags
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.learner import ADVERSARY
from werewolf_solver.mansion.graph.nodes import Strategy, by_state
from werewolf_solver.mansion.graph.states import END, START
from werewolf_solver.mansion.open_talk.proof_graph import Graft, Move, Reader, grafted
from werewolf_solver.mansion.open_talk.proof_program import UNIT, Program, add_to

_MOST_NODES = 60_000
_MOST_ENTRIES = 1_000_000

Belief = dict[int, Sparse]


class _TooLargeError(Exception):
    """The histories do not fit."""


class _Node(NamedTuple):
    state: int
    children: dict[int, int]
    mixes: list[dict[int, Sparse]]
    """For each information set in play, the weight that takes each of its moves."""
    value: Sparse


def best_reply(
    atlas: Atlas, allowed: Flags, sure: Flags, control: Control
) -> tuple[Fraction, Strategy] | None:
    """The least that these moves hold the Village to, and how; None if that is out of reach.

    `sure` marks the graph's worlds that are conceded: where only they are left, the Village wins.
    """
    unrolled = _Unrolled(atlas, allowed, sure, control)
    try:
        root = unrolled.nodes[unrolled.add(START, {0: {UNIT: ONE}})]
    except _TooLargeError:
        return None
    if unrolled.program.optimise(root.value, 1, control) is None:
        return None
    values = unrolled.program.vertex(control)
    if values is None:
        return None
    return fraction(dot(root.value, values)), unrolled.strategy(values)


class _Unrolled:
    def __init__(self, atlas: Atlas, allowed: Flags, sure: Flags, control: Control) -> None:
        self._atlas, self._allowed, self._sure, self._control = atlas, allowed, sure, control
        self._reader, self._shared = Reader(atlas.graph), by_state(atlas.graph)
        self._numbers: dict[tuple[int, ...], int] = {}
        self.program = Program()
        self.nodes: list[_Node] = []

    def add(self, state: int, belief: Belief) -> int:
        """Unroll a state from one belief. Each node is numbered after all that it leads to."""
        if self._control.stopped:
            raise TimeoutError
        if len(self.nodes) > _MOST_NODES or self.program.entries > _MOST_ENTRIES:
            raise _TooLargeError
        stage = self._reader.stage(state)
        mixes: list[dict[int, Sparse]] = []
        beliefs: dict[int, Belief] = defaultdict(lambda: defaultdict(dict))
        for world, weight in belief.items():
            for infoset in stage.infosets[world]:
                options = self._choices(state, infoset)
                parts = self.program.split(weight, len(options))
                mixes.append({move.number: {} for move in infoset})
                for move, part in zip(options, parts, strict=True):
                    mixes[-1][move.number] = part
                    for branch, reached, chance in move.entries:
                        add_to(beliefs[branch][reached], part, chance)
        children: dict[int, int] = {}
        worth: dict[int, Sparse] = defaultdict(dict)
        for branch, onward in beliefs.items():
            child = stage.children[branch]
            if child == END or self._is_conceded(child, onward):
                for weight in onward.values():
                    add_to(worth[branch], weight, ONE)
            else:
                children[branch], scale = self._share(child, onward)
                add_to(worth[branch], self.nodes[children[branch]].value, scale)
        self.nodes.append(_Node(state, children, mixes, self._best(stage.actions, worth)))
        return len(self.nodes) - 1

    def _choices(self, state: int, infoset: list[Move]) -> list[Move]:
        """A move that wins outright, or else all that are allowed."""
        allowed = self._allowed[self._shared.moves[state] :]
        winning = [move for move in infoset if not move.entries]
        return winning[:1] or [move for move in infoset if allowed[move.number]] or infoset

    def _is_conceded(self, state: int, belief: Belief) -> bool:
        sure = self._sure[self._shared.worlds[state] :]
        return all(sure[world] for world in belief)

    def _share(self, state: int, belief: Belief) -> tuple[int, Rational]:
        """The node for a belief, and how many times its own belief this one is."""
        terms = sorted((world, *term) for world, form in belief.items() for term in form.items())
        scale, key = max(weight for _, _, weight in terms), [state]
        for world, variable, weight in terms:
            belief[world][variable] = ratio = weight / scale
            key += world, variable, int(ratio.p), int(ratio.q)
        number = self._numbers.get(tuple(key))
        if number is None:
            number = self._numbers[tuple(key)] = self.add(state, belief)
        return number, scale

    def _best(self, actions: list[list[int]], worth: dict[int, Sparse]) -> Sparse:
        """A form that is at least what each action wins."""
        forms: list[Sparse] = []
        for branches in actions:
            form: Sparse = {}
            for branch in branches:
                add_to(form, worth[branch], ONE)
            if form and form not in forms:
                forms.append(form)
        if len(forms) < 2:
            return forms[0] if forms else {}
        best = {self.program.variable(): ONE}
        for form in forms:
            self.program.require(form, best)
        return best

    def strategy(self, values: list[Rational]) -> Strategy:
        """The reply that has these variables. Where play is conceded, it takes the first move."""
        starts, last = self._shared.moves, len(self.nodes) - 1
        plain = np.full(starts[-1], Fraction(0), object)
        plain[self._atlas.graph.infoset_moves[:-1]] = Fraction(1)
        grafts = []
        for node in reversed(self.nodes):
            chances = plain[starts[node.state] : starts[node.state + 1]].tolist()
            for mix in node.mixes:
                weights = {move: dot(part, values) for move, part in mix.items()}
                if total := sum(weights.values()):
                    for move, weight in weights.items():
                        chances[move] = fraction(weight / total)
            children = {branch: last - child for branch, child in node.children.items()}
            grafts.append(Graft(node.state, children, chances))
        return grafted(Strategy(self._atlas, self._shared, ADVERSARY, plain), grafts)
