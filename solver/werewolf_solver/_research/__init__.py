"""The API for research: both games move by move, with strategies that are Python functions.

`game` has what the two share, and `duel` and `mansion` the rest. `rest` solves the tree that is
left once some players are fixed. Only what `werewolf_solver` exports is public.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from werewolf_models.config import DuelConfig
from werewolf_solver._research.duel import DuelGame, DuelStrategy, DuelView
from werewolf_solver._research.game import Advice, Game, Score, Solution, State, Strategy
from werewolf_solver._research.mansion import MansionGame, MansionStrategy
from werewolf_solver._research.mansion_views import MansionView
from werewolf_solver.formats.config import load_rules
from werewolf_solver.formats.result import read_result, result_config

__all__ = [
    "Advice",
    "DuelView",
    "Game",
    "MansionView",
    "Score",
    "Solution",
    "State",
    "Strategy",
    "load_game",
    "load_strategy",
]


def load_game(
    config: str | os.PathLike[str] | Mapping[str, object],
    settings: Mapping[str, object] | None = None,
) -> Game:
    """A Duel or a Mansion, named as for `solve`. Nothing is solved."""
    rules = load_rules(config, settings)
    return DuelGame(rules) if isinstance(rules, DuelConfig) else MansionGame(rules)


def load_strategy(folder: str | os.PathLike[str]) -> Strategy:
    """The strategies in an output folder, as one policy for all the players."""
    rules = result_config(read_result(path := Path(folder)))
    if isinstance(rules, DuelConfig):
        return DuelStrategy(DuelGame(rules), path)
    return MansionStrategy(MansionGame(rules), path)
