"""The game as it runs when sides follow policies: strategies that are programs, and not tables."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Protocol
from zlib import crc32

from werewolf_models.game import CHANCE
from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import Mansion, Seen
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.book import Number
from werewolf_solver.verify.mansion.match import Match, MatchState
from werewolf_solver.verify.mansion.opening import one_deal
from werewolf_solver.verify.mansion.work import Work

_MOVE_COST = 20


class Policy(Hashable, Protocol):
    """One side's strategy. It is shown everything, and trusted to use only what its side knows."""

    @property
    def start(self) -> Hashable:
        """Its memory before the deal."""

    def after(self, memory: Any, position: Position, action: Facts, seen: Seen) -> Hashable:
        """Its memory after anyone's move from a position."""

    def mix(self, memory: Any, position: Position) -> Mapping[Facts, float]:
        """The chance of each of its moves."""

    def reseated(self, memory: Any, order: tuple[int, ...]) -> Hashable:
        """The same memory with seat ``order[i]`` as seat ``i``. Dead seats may be left out."""

    def marks(self, memory: Any) -> Sequence[object]:
        """Something about each seat that does not depend on seating. It only sorts the seats."""


class _Memory:
    """Stands where a table's state would. These compare by identity."""

    def __init__(self, policy: Policy, held: Hashable) -> None:
        self.policy, self.held = policy, held
        self.readings = held != policy.start

    @cached_property
    def tints(self) -> dict[int, float]:
        """As a table state's."""
        marks = enumerate(self.policy.marks(self.held))
        return {seat: crc32(repr(mark).encode()) / 2**32 for seat, mark in marks}


class PolicyMatch(Match):
    """The rules, with a policy for some of the sides.

    One deal stands for all, so no seat's number may matter to them.
    """

    def __init__(self, game: Mansion, policies: Mapping[int, Policy], work: Work) -> None:
        super().__init__(game, {}, work)
        self.sides, self._policies = list(policies), policies
        self._memory = cache(_Memory)

    def start(self) -> tuple[MatchState, Seen]:
        """The state after the deal, and what each side saw of it."""
        blank: Any = [self._memory(policy, policy.start) for policy in self._policies.values()]
        position, seen = one_deal(self.game)
        return self._state(position, tuple(blank)), seen

    def play(self, state: MatchState, action: Facts) -> tuple[MatchState, Seen]:
        """A move by anyone."""
        self._work.spend(_MOVE_COST)
        after, seen = self._play(state.position, action)
        memories: Any = [
            self._memory(one.policy, one.policy.after(one.held, state.position, action, seen))
            for one in (() if after.phase == Phase.END else _memories(state))
        ]
        return self._state(after, tuple(memories)), seen

    def branches(self, state: MatchState) -> Iterator[tuple[Number, MatchState | None, Seen]]:
        """What chance or a policy does next."""
        side = self.game.mover(state.position)
        if side == CHANCE:
            return super().branches(state)
        own = _memories(state)[self.sides.index(side)]
        mix = own.policy.mix(own.held, state.position)
        return ((chance, *self.play(state, move)) for move, chance in mix.items() if chance)

    def _reseated(self, state: MatchState, order: tuple[int, ...]) -> MatchState:
        self._work.spend(_MOVE_COST)
        memories: Any = [
            self._memory(one.policy, one.policy.reseated(one.held, order))
            for one in _memories(state)
        ]
        return self._state(self._moved(state.position, order), tuple(memories))


def _memories(state: MatchState) -> Sequence[_Memory]:
    memories: Any = state.table_states
    return memories  # type: ignore[no-any-return]
