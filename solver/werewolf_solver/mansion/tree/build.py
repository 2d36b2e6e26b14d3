"""Size the reduced tree, and compile it under the eye of the clock."""

import math

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.game import Move
from werewolf_models.mansion.deck import claimable, dealt, liar_count
from werewolf_models.mansion.facts import LETTERS, LOOKS
from werewolf_solver._run import Control
from werewolf_solver.engine.compiler import CompiledGame, compile_game
from werewolf_solver.mansion.bounds import Profile
from werewolf_solver.mansion.tree.game import Node, SymmetricMansion

_WIDEST_MOVE = 5_000  # A deck with more joint claims or orders than this is far past any limit.


def histories(
    config: MansionConfig,
    profile: Profile | None,
    limit: float,
    width: int | None = None,
    control: Control | None = None,
) -> float:
    """How many histories the reduced tree has; infinity once they pass the limit, or at a stop."""
    if len(dealt(config)) > len(LETTERS) or _widest_move(config, profile) > _WIDEST_MOVE:
        return math.inf
    game = _Watched(config, profile, width, control or Control())
    sizes: dict[Node, float] = {}

    def count(node: Node, room: float) -> float:
        total = 1.0
        for move in game.moves(node):
            total += sizes.get(move.after) or count(move.after, room - total)
            if total > room:
                return math.inf
        sizes[node] = total
        return total

    try:
        return count(game.start(), limit)
    except (_StoppedError, TooLargeError):
        return math.inf


def _widest_move(config: MansionConfig, profile: Profile | None) -> int:
    deck, liars = dealt(config), liar_count(config)
    seats = len(deck)
    names = 0
    for card in deck:
        if card.night == LOOKS and card.claims_on not in (1, "never"):
            day = card.claims_on if isinstance(card.claims_on, int) else seats
            nights = range(seats - 2, 2, -2)[: day - 1]
            names = math.prod(2 * targets for targets in nights)  # A false past, late in the game.
        elif card.night == LOOKS and config.first_night_look:
            names = seats - 2
    ordered = {card.name for card in deck if card.night and card.claims_on != "never"}
    sent = len(ordered)
    if sent:
        sent += sum(claim in ordered for claim in profile) if profile else liars
    return int(max((len(claimable(config)) + names) ** liars, (seats - 2) ** sent))


def too_large(method: str, limit: float) -> TooLargeError:
    """The refusal of a deck whose tree passes the limit."""
    return TooLargeError(
        f"this deck is too large for {method}: even up to seat symmetry, "
        f"its tree has more than {limit:,.0f} histories, the limit"
    )


class _StoppedError(Exception):
    """The run was stopped while positions were being tabulated."""


class _Watched(SymmetricMansion):
    def __init__(
        self, config: MansionConfig, profile: Profile | None, width: int | None, control: Control
    ) -> None:
        super().__init__(config, profile, width)
        self._control = control

    def moves(self, position: Node) -> tuple[Move[Node], ...]:
        if self._control.stopped:
            raise _StoppedError
        return super().moves(position)


def compiled(
    config: MansionConfig, profile: Profile | None, width: int | None, control: Control
) -> CompiledGame[Node] | None:
    """The reduced tree in sequence form, or None if the run is stopped first."""
    try:
        game = compile_game(_Watched(config, profile, width, control))
    except _StoppedError:
        return None
    return None if control.stopped else game
