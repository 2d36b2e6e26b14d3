"""A position of the Mansion: all that the rest of the game depends on."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from werewolf_models.mansion.facts import DEAD, Facts, renamed


class Phase(IntEnum):
    """What happens next. Liars choose in turn, unseen; HEAR then gives out all that was said."""

    DEAL = 0
    FIRST_LOOK = 1
    CLAIM = 2
    FOX_CLAIM = 3
    HEAR = 4
    EXECUTE = 5
    ORDER = 6
    ATTACK = 7
    REPORT = 8
    FOX_REPORT = 9
    END = 10


class Position(NamedTuple):
    """Roles and claims by seat, and the few facts that the rules must remember."""

    phase: Phase
    roles: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    pending: Facts = ()
    """Tonight's orders, or what has been said and not yet heard."""
    memory: Facts = ()
    """Guards that may not be repeated; with no talk, also who has been looked at."""
    medium_found: str = ""
    seer_found: str = ""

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
            self.medium_found,
            self.seer_found,
        )
