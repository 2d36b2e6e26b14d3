"""A game-theory solver for two Werewolf games, with bounds that anyone can check.

The names in `__all__` are the whole public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from werewolf_models.errors import InputError, TooLargeError

if TYPE_CHECKING:
    from werewolf_solver._api import load_result, solve, verify_result
    from werewolf_solver._research import (
        Advice,
        DuelView,
        Game,
        MansionView,
        Score,
        Solution,
        State,
        Strategy,
        load_game,
        load_strategy,
    )
    from werewolf_solver.verify.checks import Check, Verdict

__all__ = [
    "Advice",
    "Check",
    "DuelView",
    "Game",
    "InputError",
    "MansionView",
    "Score",
    "Solution",
    "State",
    "Strategy",
    "TooLargeError",
    "Verdict",
    "load_game",
    "load_result",
    "load_strategy",
    "solve",
    "verify_result",
]
_HOMES = {
    **dict.fromkeys(("load_result", "solve", "verify_result"), "_api"),
    **dict.fromkeys(("Check", "Verdict"), "verify.checks"),
}

if not TYPE_CHECKING:  # Hidden, or type checkers would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = _HOMES.get(name, "_research")
        return getattr(import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return list(__all__)
