"""The benchmark's games. Every solver reads each from the same .efg file."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import pyspiel

from werewolf_models.config import DuelConfig, MansionConfig
from werewolf_models.duel import Duel, Outcome
from werewolf_models.game import Game
from werewolf_solver.engine.form import SequenceForm
from werewolf_solver.formats.gambit.read import read_game
from werewolf_solver.formats.gambit.write import EfgWriter
from werewolf_solver.gamefile.analysis import sequence_form
from werewolf_solver.mansion.tree.game import SymmetricMansion

_GOOFSPIEL = (
    "turn_based_simultaneous_game("
    "game=goofspiel(num_cards={},imp_info=True,points_order=descending))"
)


def _mansion(villagers: int, werewolves: int, knights: int, foxes: int) -> Game[Any]:
    deck = {"villagers": villagers, "werewolves": werewolves, "knights": knights, "foxes": foxes}
    return SymmetricMansion(MansionConfig(seers=1, mediums=0, **deck))


def duel(days: int, footprints: int) -> Duel:
    """The round at 2-1. A repeat is staked at 0.825, which is near its worth at every size here."""
    stakes = {
        Outcome.FIRST: Fraction(1),
        Outcome.BOTH: Fraction(1),
        Outcome.SECOND: Fraction(1, 2),
        Outcome.NOBODY: Fraction(33, 40),
    }
    return Duel(DuelConfig(days=days, footprints=footprints), stakes)


UNTUNED = {
    "battleship": "battleship(board_width=2,board_height=2,ship_sizes=[2],ship_values=[1],"
    "num_shots=3,allow_repeated_shots=False)",
    "oshi_zumo": "turn_based_simultaneous_game(game=oshi_zumo(coins=8,size=2,min_bid=1))",
    "blotto": "turn_based_simultaneous_game(game=blotto(coins=10,fields=3))",
}
"""No choice in the engine may rest on these games: they show how it does on new ones."""
GAMES: dict[str, str | Game[Any]] = {
    "kuhn": "kuhn_poker",
    "goofspiel4": _GOOFSPIEL.format(4),
    "leduc": "leduc_poker",
    "goofspiel5": _GOOFSPIEL.format(5),
    "liars_dice": "liars_dice",
    "duel": duel(5, 3),
    "duel9": duel(9, 5),
    "mansion5": _mansion(villagers=2, werewolves=1, knights=0, foxes=1),
    "mansion5_knight": _mansion(villagers=2, werewolves=1, knights=1, foxes=0),
    "mansion6": _mansion(villagers=3, werewolves=1, knights=0, foxes=1),
    "mansion7": _mansion(villagers=4, werewolves=2, knights=0, foxes=0),
    **UNTUNED,
}


class _ZeroSum:
    """The same game with payoffs that add up to zero, as the peers expect."""

    def __init__(self, game: Game[Any]) -> None:
        self._game = game
        self.players = game.players
        self.start, self.mover, self.moves = game.start, game.mover, game.moves

    def payoffs(self, position: Any) -> tuple[Fraction, ...]:
        first = self._game.payoffs(position)[0]
        return first, -first


def _spiel_lines(name: str) -> Iterator[str]:
    """One of OpenSpiel's games as an .efg file."""
    game = pyspiel.load_game(name)
    infosets: dict[tuple[int, str], int] = {}
    counts = {"chance": 0, "leaf": 0, 0: 0, 1: 0}

    def fresh(kind: Any) -> int:
        counts[kind] += 1
        return counts[kind]

    yield f'EFG 2 R "{name}" {{ "One" "Two" }}\n'
    stack = [game.new_initial_state()]
    while stack:
        state = stack.pop()
        if state.is_terminal():
            yield 't "" {} "" {{ {:g} {:g} }}\n'.format(fresh("leaf"), *state.returns())
            continue
        if state.is_chance_node():
            odds = ((a, Fraction(p).limit_denominator(1000)) for a, p in state.chance_outcomes())
            moves = " ".join(f'"{action}" {chance}' for action, chance in odds)
            yield f'c "" {fresh("chance")} "" {{ {moves} }} 0\n'
        else:
            player = state.current_player()
            key = (player, state.information_state_string())
            number = infosets.get(key) or infosets.setdefault(key, fresh(player))
            moves = " ".join(f'"{action}"' for action in state.legal_actions())
            yield f'p "" {player + 1} {number} "" {{ {moves} }} 0\n'
        stack += map(state.child, reversed(state.legal_actions()))


def prepare(name: str, work: Path) -> tuple[Path, SequenceForm]:
    """Write the game's file, and read it back into our sequence form."""
    path, source = work / f"{name}.efg", GAMES[name]
    with path.open("w") as file:
        if isinstance(source, str):
            file.writelines(_spiel_lines(source))
        else:
            file.writelines(EfgWriter(_ZeroSum(source), name, "", lambda _: "").lines())
    return path, sequence_form(read_game(path))
