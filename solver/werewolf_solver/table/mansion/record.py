"""A game in progress, as plain data: all that is needed to save it, resume it or undo a step."""

from typing import Final, Literal, Self

import msgspec
from msgspec.structs import replace

from werewolf_models.config import MansionConfig, config_keys, make_config
from werewolf_models.errors import InputError
from werewolf_models.mansion.facts import Facts

Step = Literal[
    "claims", "execute", "answer", "vote", "shoot", "orders", "dawn", "reports", "over", "secret"
]
"""What an entry tells. All but "secret" are also the phases in which a game can stand."""

WINS: Final = "{2} wins"
"""The kind of the fact that ends a game. Its word is one of `WINNERS`."""
WINNERS: Final = ("Village", "Werewolf", "Fox")
VERDICTS: Final = ("the Village wins", "the Werewolves win", "the Fox wins")


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Something that happened, in the facts of the rules. Seats are places in `Record.names`.

    `forms` lists the facts that each step takes. A night's dead are each a ONE_DIES, and a past
    names the dead by their seats. A claim of Villager takes an earlier claim back.
    """

    step: Step
    facts: Facts = ()


class Saved(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The rules, the players, whose side is taken, and the seed of the draws.

    With no `seat`, the game is seen as the whole Village sees it.
    """

    config: MansionConfig
    names: tuple[str, ...]
    seed: int
    seat: int | None = None
    card: str | None = None

    def to_json(self) -> bytes:
        """The whole game. It holds the seat's secrets, and the seed foretells the draws."""
        return msgspec.json.encode(self)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        """Read what `to_json` wrote. Raises InputError."""
        try:
            saved = msgspec.json.decode(text, type=cls)
        except msgspec.DecodeError as error:
            raise InputError(f"That is not a saved game: {error}") from None
        make_config(config_keys(saved.config))
        return saved


class Record(Saved, frozen=True, kw_only=True):
    """A real game so far. `Adviser.start` makes one, and `Adviser.enter` a longer one."""

    entries: tuple[Entry, ...] = ()

    def undone(self) -> Self:
        """The game without its last entry."""
        return replace(self, entries=self.entries[:-1])
