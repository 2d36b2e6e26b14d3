"""What a side knows of a Mansion, in the letters of the seats."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Literal

from werewolf_models.errors import TooLargeError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import LETTERS, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Position
from werewolf_solver._research.game import History, State
from werewolf_solver.table.crib.conditions import View
from werewolf_solver.table.crib.following import Deduction, Following

text = lru_cache(1 << 16)(say.to_text)


class MansionView(ABC):
    """What one side knows of a Mansion. Players are A, B, C and so on."""

    player: str
    _to_move = True

    @property
    @abstractmethod
    def moves(self) -> tuple[str, ...]:
        """The legal moves; none if the side is not to move."""

    @property
    @abstractmethod
    def history(self) -> History:
        """All that the side "saw" and "did", oldest first."""

    @property
    @abstractmethod
    def claims(self) -> dict[str, str]:
        """Each living player's claim, which is Villager until the side has heard another."""

    @property
    @abstractmethod
    def cards(self) -> dict[str, frozenset[str]]:
        """For each living player, the cards that the talk and the deaths do not rule out."""

    def __repr__(self) -> str:
        return f"MansionView(player={self.player!r}, claims={self.claims})"


class PlayedView(MansionView):
    """In a game that is played move by move. `deducing` keeps the Village's deductions."""

    def __init__(self, rules: Mansion, state: State, side: int, deducing: Following) -> None:
        self.player, self._to_move = rules.players[side], state._mover == side
        self._rules, self._state, self._side, self._deducing = rules, state, side, deducing

    @cached_property
    def moves(self) -> tuple[str, ...]:
        return self._state.moves if self._to_move else ()

    @cached_property
    def history(self) -> History:
        return tuple([(kind, text(facts)) for kind, facts in self._steps()])

    @cached_property
    def claims(self) -> dict[str, str]:
        claims = dict.fromkeys(range(len(self._rules.rules.deck)), VILLAGER)
        claims |= {fact.seat: fact.word for fact in self._facts if fact.kind == say.CLAIMS}
        seen = (fact for kind, facts in self._steps() if kind == "saw" for fact in facts)
        dead = {seat for fact in seen if fact.kind in say.DEATHS for seat in fact[1:3]}
        return {LETTERS[seat]: claim for seat, claim in claims.items() if seat not in dead}

    @cached_property
    def cards(self) -> dict[str, frozenset[str]]:
        rules, side = self._rules.rules, self._side
        hears = side == VILLAGE or rules.open
        memory = recalled(self._state, self._deducing) if hears else Deduction()
        ours = {card for card in rules.deck if rules.side.get(card) == side}
        shown = {fact.seat: fact.word for fact in self._facts if fact.kind == say.IS}
        return {
            letter: frozenset([shown[seat]]) if seat in shown else player.cards - ours
            for seat, player in enumerate(self._deducing.view(memory).players)
            if (letter := LETTERS[seat]) in self.claims
        }

    @property
    def _facts(self) -> Iterator[Fact]:
        return (fact for _, facts in self._steps() for fact in facts)

    def _steps(self) -> Iterator[tuple[Literal["saw", "did"], Facts]]:
        for state in self._state._path():
            if state._before and state._before._mover == self._side:
                yield "did", state._action
            if state._seen[self._side]:
                yield "saw", state._seen[self._side]


def recalled(state: State, following: Following) -> Deduction:
    """What the Village has deduced."""

    def step(memory: Deduction, before: State, after: State) -> Deduction:
        if after.player is None:
            return memory
        return following.after(memory, before._position, after._action, after._seen)

    memory: Deduction = state._recall(following, following.start, step)
    return memory


class PublicView(MansionView):
    """The Village's in a state of the graph, which many histories share."""

    player = "village"

    def __init__(
        self, moves: Callable[[Position], tuple[str, ...]], public: Position, view: View
    ) -> None:
        self._moves, self._public, self._players = moves, public, view.players

    @property
    def moves(self) -> tuple[str, ...]:
        return self._moves(self._public)

    @property
    def history(self) -> History:
        raise TooLargeError("the policy reads the history")

    @cached_property
    def claims(self) -> dict[str, str]:
        return {LETTERS[seat]: self._players[seat].claim for seat in self._public.living}

    @cached_property
    def cards(self) -> dict[str, frozenset[str]]:
        return {LETTERS[seat]: self._players[seat].cards for seat in self._public.living}
