"""The benchmark's games. Every solver reads each from the same .efg file."""

from fractions import Fraction
from pathlib import Path
from typing import Any

from peers.client import Environment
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


def prepare(name: str, work: Path, environment: Environment) -> tuple[Path, SequenceForm]:
    """Write the game's file, and read it back into our sequence form."""
    path, source = work / f"{name}.efg", GAMES[name]
    if isinstance(source, str):
        with environment.worker("write", source, path) as writer:
            if writer.wait():
                raise environment.failure()
    else:
        with path.open("w") as file:
            file.writelines(EfgWriter(_ZeroSum(source), name, "", lambda _: "").lines())
    return path, sequence_form(read_game(path))
