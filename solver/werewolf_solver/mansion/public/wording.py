"""The graph's numbers as facts and letters: what the two sides' tables have in common."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, groupby, permutations
from typing import Any, NamedTuple

from numpy.typing import NDArray

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import LETTERS, Fact, Facts
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.bits.worlds import SEATS, SEER, WORDS
from werewolf_solver.mansion.public.graph import Atlas
from werewolf_solver.mansion.public.nodes import Nodes
from werewolf_solver.mansion.public.orders import ordered_seats
from werewolf_solver.mansion.public.stages import NEWS_AT, VICTORY
from werewolf_solver.mansion.public.state import State

Seating = tuple[int, ...]
"""The old seats in their new order."""


class Exit(NamedTuple):
    """How a row goes on: the new seating, and the next step."""

    seating: Seating
    step: int | None

    def after(self, earlier: Seating) -> "Exit":
        """The same, for players who are first reseated."""
        return Exit(tuple([earlier[seat] for seat in self.seating]), self.step)

    def row(self, seats: int, chance: float | Fraction = 1, do: Facts = ()) -> Choice:
        """The row of a step with this many players."""
        unchanged = self.step is None or self.seating == tuple(range(seats))
        return Choice(chance, do, () if unchanged else self.seating, self.step)


@dataclass(frozen=True)
class Strategy:
    """One side's probabilities (floats or fractions), with the nodes that they belong to."""

    atlas: Atlas
    nodes: Nodes
    chances: NDArray[Any]


class Writer:
    """Writes a strategy's nodes as steps, each after those that it leads to."""

    def __init__(self, strategy: Strategy, table: StepTable) -> None:
        self.atlas, self.graph, self.nodes = strategy.atlas, strategy.atlas.graph, strategy.nodes
        self.chances, self.table = strategy.chances, table
        self._exits: dict[int, Exit] = {}

    def write_node(self, node: int, state: State) -> Exit:
        """Write one node's steps, and say how to enter them."""
        raise NotImplementedError

    def is_used(self, node: int, branch: int) -> bool:
        """Whether the strategy needs a row for a branch."""
        return True

    def follow(self, node: int, branch: int, seats: int) -> Exit:
        """The way from a node along one of its branches."""
        child = int(self.nodes.child[self.nodes.branches[node] + branch])
        if child not in self._exits:
            self._exits[child] = self.write_node(child, self.atlas.state(self.nodes.state[child]))
        number = self.graph.state_branches[self.nodes.state[node]] + branch
        new_seats = seat_list(int(self.atlas.branch_seats[number]), seats)
        dead = int(self.atlas.branch_seen[number]) & SEATS
        living = [seat for seat in range(seats) if not dead >> seat & 1]
        return self._exits[child].after(tuple(sorted(living, key=new_seats.__getitem__)))

    def sights(self, node: int, action: int) -> Iterator[tuple[int, int]]:
        """The branches of an action on which the game goes on, each with what is seen."""
        graph, state = self.graph, self.nodes.state[node]
        action += int(graph.state_actions[state])
        links = graph.link_branch[graph.action_links[action] : graph.action_links[action + 1]]
        seen = self.atlas.branch_seen[graph.state_branches[state] + links]
        for branch, sight in zip(links.tolist(), seen.tolist(), strict=True):
            if sight != VICTORY and self.is_used(node, branch):
                yield branch, sight

    def after_deaths(self, node: int, state: State, action: int, twins: int, dawn: bool) -> Exit:
        """The way on from an execution or from orders, by who dies and what that reveals."""
        cases = []
        for branch, seen in self.sights(node, action):
            onward, dead = self.follow(node, branch, state.seats), members(seen & SEATS)
            if not dawn and not self.atlas.rules.reveal_roles:
                return onward
            named = [seat for seat in dead if twins >> seat & 1]
            for others in combinations(members(twins), len(named)):
                seating = swapped(state.seats, twins, named, others)
                when = [say.deaths(seating[seat] for seat in dead)] if dawn else []
                if self.atlas.rules.reveal_roles:
                    for at, seat in enumerate(dead):
                        role = WORDS[seen >> NEWS_AT + 3 * at & 7]
                        when.append(Fact(say.IS, seating[seat], word=role))
                cases.append(Case(tuple(sorted(when)), (onward.after(seating).row(state.seats),)))
        return self.step(state, cases)

    def step(self, state: State, cases: list[Case], note: str = "") -> Exit:
        """Add a step, and enter it with the players as they are."""
        return Exit(tuple(range(state.seats)), self.table.add(cases, note))

    def order_images(self, state: State, orders: int, left: int) -> list[tuple[Seating, Facts]]:
        """Each way to give these orders to other twins, with the seating that undoes it."""
        claims, targets = seat_list(state.claims, state.seats), seat_list(orders, state.seats)
        given = [
            (say.LOOKS if claims[s] == SEER else say.GUARDS, s, t)
            for s, t in enumerate(targets)
            if s != t
        ]
        return [
            (seating, tuple(sorted([Fact(kind, seat, seating[to]) for kind, seat, to in given])))
            for seating in twin_swaps(state, left)
        ]

    def ordered(self, state: State) -> int:
        """The mask of the seats whose order matters."""
        return ordered_seats(self.atlas.rules, state)


def members(mask: int) -> list[int]:
    """The seats of a mask."""
    return [seat for seat in range(mask.bit_length()) if mask >> seat & 1]


def seat_list(packed: int, seats: int) -> list[int]:
    """Unpack a seat list."""
    return [packed >> 4 * seat & 15 for seat in range(seats)]


def swapped(seats: int, twins: int, named: list[int], others: tuple[int, ...]) -> Seating:
    """The seating with the `others` in the `named` twins' places, and the rest in order."""
    stand_ins = dict(zip(named, others, strict=True))
    rest = (seat for seat in members(twins) if seat not in others)
    return tuple(
        [
            stand_ins[s] if s in stand_ins else next(rest) if twins >> s & 1 else s
            for s in range(seats)
        ]
    )


def twin_swaps(state: State, left: int) -> list[Seating]:
    """A seating for each way to choose other twins than those that an action singles out."""
    named = members(state.twins & ~left)
    choices = permutations(members(state.twins), len(named))
    return [swapped(state.seats, state.twins, named, others) for others in choices]


def describe(time: str, state: State) -> str:
    """A note that tells a reader who claims what, such as ``Day: ABC Villager, D Seer``."""
    groups = groupby(enumerate(seat_list(state.claims, state.seats)), key=lambda pair: pair[1])
    claims = (
        f"{''.join(LETTERS[seat] for seat, _ in pairs)} {WORDS[claim]}" for claim, pairs in groups
    )
    return f"{time}: {', '.join(claims)}"
