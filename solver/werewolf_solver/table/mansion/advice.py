"""Advice for one position, in the players' names."""

from collections import defaultdict
from typing import Any, Final

import msgspec

from werewolf_models.mansion.facts import NOBODY, Facts
from werewolf_solver.table.mansion.judgement import Basis
from werewolf_solver.table.mansion.record import Entry, Step

BY_LOT: Final = (
    "The odds assume that the liars have so far attacked and reported at random, and that their "
    "claims say nothing of their cards."
)
GUARDED: Final = (
    "The odds start from liars who have attacked and reported at random, and lean towards the "
    "deals that the plan must guard against."
)
BEST_PLAY: Final = "The values assume that the liars pool what they know, and play their best."
OWN_GAME: Final = "The values are rough, and assume that each side plays for its own win."
PLAYED_OUT: Final = "The values are rough: they come from games against liars who play by default."


class Move(msgspec.Struct, frozen=True):
    """A move, its chance in the mix, and the side's chance of winning with it."""

    move: str
    """In words that can be typed back."""
    chance: float
    value: float
    entry: Entry
    """What to enter for it. A shown card, and the other players' words, are still to be added."""


class Advice(msgspec.Struct, frozen=True):
    """All that is to be said of a position."""

    day: int
    phase: Step
    basis: Basis
    """Whether the mix is the saved table's, was solved afresh, or is a rule of thumb."""
    value: float
    cards: dict[str, dict[str, float]]
    """For every player, the chance of each card that is still possible."""
    moves: tuple[Move, ...]
    """The likeliest first. There are none where the side has nothing to decide."""
    drawn: Move | None
    """A fair draw from the mix. It stays the same after an undo."""
    side: str
    """Whose chance `value` is: "village", "werewolves" or "fox"."""
    guaranteed: bool
    """Whether the saved guarantee still covers the advice, re-solved or not."""
    exact: bool
    """Whether the values were solved for. Otherwise they are estimates."""
    assumes: str
    """What the odds and the values assume about the liars."""
    notes: tuple[str, ...]
    """Why the guarantee does not cover the advice, and anything else that should be said."""
    verdicts: tuple[str, ...]
    """The ways in which the game has ended or, unless the phase is "over", may just have."""
    dead: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """The object that `solve advise --json` prints."""
        fields: dict[str, Any] = msgspec.to_builtins(self)
        for move in fields["moves"]:
            del move["entry"]
        return fields | {"drawn": self.drawn and self.drawn.move}

    def parts(self) -> list[dict[Facts, float]]:
        """The mix of each order by itself, and of what is left of a move without its orders."""
        parts: dict[tuple[str, int], dict[Facts, float]] = defaultdict(lambda: defaultdict(float))
        for move in (move for move in self.moves if move.chance):
            facts = move.entry.facts
            for order in (fact for fact in facts if fact.other != NOBODY):
                parts[order.kind, order.seat][order,] += move.chance
            if rest := tuple(fact for fact in facts if fact.other == NOBODY):
                parts["", NOBODY][rest] += move.chance
        return [parts[key] for key in sorted(parts, reverse=True)]
