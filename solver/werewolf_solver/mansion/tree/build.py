"""Size the reduced tree, and compile it under the eye of the clock."""

import math
from collections import defaultdict
from functools import lru_cache
from random import Random

from werewolf_models.config import MansionConfig
from werewolf_models.game import Move
from werewolf_models.mansion.deck import cards, claimable
from werewolf_models.mansion.facts import KNIGHT, LETTERS, SEER
from werewolf_solver._run import Control
from werewolf_solver.engine.compiler import CompiledGame, compile_game
from werewolf_solver.mansion.bounds import Profile
from werewolf_solver.mansion.tree.game import Node, SymmetricMansion

_SAMPLE = 24  # Nodes kept at each depth by the estimate.
_WIDEST_MOVE = 5_000  # A deck with more joint claims or orders than this is far past any limit.


@lru_cache(maxsize=256)
def histories(config: MansionConfig, profile: Profile | None, limit: float) -> float:
    """About how many histories the reduced tree has. Counting stops once it passes the limit.

    It goes down the tree a depth at a time, and keeps a weighted sample of the nodes (Knuth's
    estimate, with resampling). The seed is fixed, so that a deck always gets the same answer.
    """
    if len(cards(config)) > len(LETTERS) or _widest_move(config, profile) > _WIDEST_MOVE:
        return math.inf
    game, random = SymmetricMansion(config, profile), Random(0)
    layer, total = {game.start(): 1.0}, 1.0
    while layer and total <= limit:
        below: dict[Node, float] = defaultdict(float)
        for node, paths in layer.items():
            for move in game.moves(node):
                total += paths
                if not isinstance(move.after, int):
                    below[move.after] += paths
        layer = below if len(below) <= _SAMPLE else _resampled(below, random)
    return total


def _widest_move(config: MansionConfig, profile: Profile | None) -> int:
    seats, liars = len(cards(config)), config.werewolves + config.foxes
    names = seats - 2 if config.first_night_look and config.seers else 0
    sent = config.seers + config.knights
    if sent:
        sent += liars if profile is None else profile.count(SEER) + profile.count(KNIGHT)
    return int(max((len(claimable(config)) + names) ** liars, (seats - 2) ** sent))


def _resampled(layer: dict[Node, float], random: Random) -> dict[Node, float]:
    """Systematic resampling: evenly spaced picks, each carrying an equal share of the paths."""
    share = sum(layer.values()) / _SAMPLE
    sample, carried = {}, random.random()
    for node, paths in layer.items():
        picks, carried = divmod(carried + paths / share, 1)
        if picks:
            sample[node] = picks * share
    return sample


def size_in_words(size: float, limit: float) -> str:
    """The end of a refusal."""
    found = "far too many" if math.isinf(size) else f"an estimated {size:.1e} or more"
    return f"even up to seat symmetry its tree has {found} histories; the limit is {limit:.1e}"


class _StoppedError(Exception):
    """The run was stopped while positions were being tabulated."""


class _Watched(SymmetricMansion):
    def __init__(self, config: MansionConfig, profile: Profile | None, control: Control) -> None:
        super().__init__(config, profile)
        self._control = control

    def moves(self, position: Node) -> list[Move[Node]]:
        if self._control.stopped:
            raise _StoppedError
        return super().moves(position)


def compiled(
    config: MansionConfig, profile: Profile | None, control: Control
) -> CompiledGame[Node] | None:
    """The reduced tree in sequence form, or None if the run is stopped first."""
    try:
        return compile_game(_Watched(config, profile, control))
    except _StoppedError:
        return None
