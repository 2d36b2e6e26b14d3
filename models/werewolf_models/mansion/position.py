"""A position of the Mansion: all that the rest of the game depends on."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from werewolf_models.mansion.facts import DEAD, Facts, renamed


class Phase(IntEnum):
    """What happens next. Liars speak side by side, unseen; HEAR then gives out all they said."""

    DEAL = 0
    FIRST_LOOK = 1
    CLAIM = 2
    HEAR = 3
    EXECUTE = 4
    """The plan names a player or nobody, or else it calls a role or challenges a player."""
    ANSWER = 5
    VOTE = 6
    TIE = 7
    SHOOT = 8
    ORDER = 9
    WAIT = 10
    LOT = 11
    """Those who get no orders draw their own targets."""
    ATTACK = 12
    DAWN = 13
    """Two who die at once are numbered by lot, if a claim may yet have to name them."""
    DAWN_SHOOT = 14
    REPORT = 15
    END = 16


class Position(NamedTuple):
    """Roles and claims by seat, and the few facts that the rules must remember.

    It keeps nothing that can no longer matter, and no fact about a dead seat.
    """

    phase: Phase
    roles: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    """A player who has claimed no other role, or nothing yet, has Villager."""
    pending: Facts = ()
    """What this step has yet to resolve: tonight's orders, an accusation, words not yet heard."""
    memory: Facts = ()
    """Findings not yet told, barred guards, counters, and the roles that are yet to come out."""

    @property
    def living(self) -> list[int]:
        """The seats of the living."""
        return [seat for seat, role in enumerate(self.roles) if role != DEAD]

    def reseated(self, order: Sequence[int]) -> "Position":
        """The same position with seat ``order[i]`` as seat ``i``. Dead seats may be left out."""
        new_seat = {old: new for new, old in enumerate(order)}
        return Position(
            self.phase,
            tuple([self.roles[seat] for seat in order]),
            tuple([self.claims[seat] for seat in order]),
            renamed(self.pending, new_seat),
            renamed(self.memory, new_seat),
        )
