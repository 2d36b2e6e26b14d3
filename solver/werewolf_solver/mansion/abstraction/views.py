"""The open guarantee with an adversary that claims no role, and remembers only its *view*.

That is who claims what, its own members, whom a claimed Seer has looked at and lived to tell, and
which hidden roles it has heard are dead. Of a shortlist it heeds only the players who stand out for
a public reason: an attack that avoided the others would give its members away.
"""

from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import DEAD, NOBODY, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import Step
from werewolf_solver.mansion.graph.learner import ADVERSARY
from werewolf_solver.mansion.graph.stage import Turn
from werewolf_solver.mansion.graph.tabulation import Tabulation

VIEW: Final = "view "
"""Put before the kind of each fact of a view."""
_MARK: Final = "mark"
"""The kind of the facts that the adversary remembers. They ride in the position's memory."""


class Forgetful(Mansion):
    """What the adversary has `known` here is its whole view."""

    def __init__(self, config: MansionConfig) -> None:
        super().__init__(config)
        self._whole, self.informed = Mansion(config), False

    def actions(self, position: Position) -> list[Facts]:
        """The adversary claims and answers as by default."""
        if position.phase in (Phase.CLAIM, Phase.ANSWER) and self.mover(position) == ADVERSARY:
            return default_actions(self._whole, position)
        return super().actions(position)

    def claims(self, position: Position, profile: tuple[str, ...] = ()) -> list[Facts]:
        """Its one way to claim nothing."""
        return self.actions(position)

    def most_claims(self, position: Position, profile: tuple[str, ...] = ()) -> int:
        """The same."""
        return 1

    def play(self, position: Position, action: Facts) -> Step:
        """The adversary takes its marks from what it observes, and heeds only a part of that."""
        after, (heard, seen) = super().play(position, action)
        if marks := self._marks(after, seen):
            after = after._replace(memory=tuple(sorted({*after.memory, *marks})))
        marked = {fact.seat for fact in after.memory if fact.kind == _MARK}
        heeded = [
            fact
            for fact in seen
            if fact.kind != say.SHORTLISTED
            or fact.seat in marked
            or after.claims[fact.seat] != VILLAGER
        ]
        return after, (heard, tuple(heeded))

    def _marks(self, after: Position, seen: Facts) -> list[Fact]:
        marks, roles = [], after.roles
        for kind, seat, other, word in seen:
            if kind == say.LOOKS and DEAD not in (roles[seat], roles[other]):
                marks.append(Fact(_MARK, other, word=str(roles[other] in self.rules.side)))
            elif kind in (say.SAYS, say.IS) and self.rules.is_hidden(word, after.memory):
                marks.append(Fact(_MARK, word=word))
        return marks

    def known(self, position: Position, side: int) -> Facts:
        """The adversary's view."""
        if side == VILLAGE:
            return ()
        public = self.public(position)
        facts = {
            Fact("phase", word=public.phase.name),
            *[Fact(say.CLAIMS, seat, word=public.claims[seat]) for seat in public.living],
            *[fact for fact in public.pending + public.memory if fact.other == NOBODY],
            *[fact for fact in position.memory if fact.kind == _MARK],
            *super().known(position, side),
        }
        return tuple(sorted([fact._replace(kind=VIEW + fact.kind) for fact in facts]))


class ViewTabulation(Tabulation):
    """Twins outlast a failed attack, since the adversary forgets it, and no move is a default."""

    def __init__(self, config: MansionConfig) -> None:
        super().__init__(Forgetful(config), notes=False)
        self._parts_twins = False

    def _seat_turn(self, turn: Turn, seats: int) -> tuple[int, ...]:
        return super()._seat_turn(turn._replace(by_default=True), seats)
