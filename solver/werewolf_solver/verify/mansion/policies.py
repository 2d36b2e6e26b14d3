"""Policies: strategies that are programs, and not tables. Their memories ride with the position."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Final, Protocol

from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import Seen
from werewolf_models.mansion.position import Position
from werewolf_solver.verify.mansion.work import Work

Memories = tuple[Hashable, ...]

_STEPS: Final = 20


class Policy(Hashable, Protocol):
    """One side's strategy. It is shown everything, and trusted to use only what its side knows.

    One deal stands for all, so no seat's number may matter to it.
    """

    @property
    def start(self) -> Hashable:
        """Its memory before the deal."""

    def after(self, memory: Any, position: Position, action: Facts, seen: Seen) -> Hashable:
        """Its memory after anyone's move from a position."""

    def mix(self, memory: Any, position: Position) -> Mapping[Facts, float]:
        """The chance of each of its moves."""

    def reseated(self, memory: Any, order: tuple[int, ...]) -> Hashable:
        """The same memory with seat ``order[i]`` as seat ``i``."""

    def marks(self, memory: Any) -> Sequence[object]:
        """Something about each seat that does not depend on seating. It only sorts the seats."""


class Policies:
    """Those of some sides, each with a memory."""

    def __init__(self, policies: Mapping[int, Policy], work: Work) -> None:
        self.sides, self._policies, self._work = list(policies), list(policies.values()), work
        self.start: Memories = tuple([policy.start for policy in self._policies])

    def mix(self, memories: Memories, position: Position, side: int) -> Mapping[Facts, float]:
        """The chance of each of one side's moves."""
        place = self.sides.index(side)
        return self._policies[place].mix(memories[place], position)

    def after(self, memories: Memories, position: Position, action: Facts, seen: Seen) -> Memories:
        """The memories after a move."""
        return tuple([one.after(its, position, action, seen) for one, its in self._each(memories)])

    def reseated(self, memories: Memories, order: Sequence[int]) -> Memories:
        """The memories with seat ``order[i]`` as seat ``i``."""
        return tuple([one.reseated(its, tuple(order)) for one, its in self._each(memories)])

    def refined(self, memories: Memories, kinds: list[Any]) -> list[Any]:
        """The kinds of the seats, split so that the memories treat those of one kind alike."""
        for marks in filter(None, [one.marks(its) for one, its in self._each(memories)]):
            kinds = list(zip(kinds, map(repr, marks), strict=True))
        seats = range(len(kinds))
        firsts = list(seats)
        for seat in seats:
            for other in range(seat):
                if firsts[other] == other and kinds[other] == kinds[seat]:
                    swap = [{seat: other, other: seat}.get(at, at) for at in seats]
                    if self.reseated(memories, swap) == memories:
                        firsts[seat] = other
                        break
        return list(zip(kinds, firsts, strict=True))

    def _each(self, memories: Memories) -> list[tuple[Policy, Hashable]]:
        self._work.spend(_STEPS * len(memories))
        return list(zip(self._policies, memories, strict=True))
