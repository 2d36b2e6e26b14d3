"""The files of a game file's output folder: the strategy table, and a copy of the game."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from werewolf_models.errors import InputError, canonical
from werewolf_solver.formats.gambit.game import FileGame
from werewolf_solver.formats.table import Cell, Row, csv_lines, read_rows, stored_text

TABLE = "strategy.csv"
GAME_COPY = "solved-game"

_KEYS = ("player", "infoset", "action")
_NAMES = ("player_name", "infoset_name", "action_name")
_LONGEST_NAME = 1000


class Strategies(NamedTuple):
    """For each player, every sequence's probability at its information set, with 1 at index 0."""

    floats: Sequence[Sequence[float]]
    exact: Sequence[Sequence[Fraction]] | None


def table_lines(game: FileGame, strategies: Strategies) -> Iterator[str]:
    """The table, with a row for each action of each information set, reached or not."""
    return csv_lines((*_KEYS, "probability", "exact", *_NAMES), _rows(game, strategies))


def _rows(game: FileGame, strategies: Strategies) -> Iterator[tuple[Cell, ...]]:
    for player, own in enumerate(game.infosets):
        for infoset in own:
            for action, name in enumerate(infoset.actions):
                sequence = infoset.first + action
                yield (
                    player + 1,
                    infoset.number,
                    action + 1,
                    strategies.floats[player][sequence],
                    strategies.exact[player][sequence] if strategies.exact else None,
                    game.players[player][:_LONGEST_NAME],
                    infoset.name[:_LONGEST_NAME],
                    name[:_LONGEST_NAME],
                )


def read_table(path: Path, game: FileGame, exact: bool) -> Strategies:
    """The strategies in a table, which must have each of the game's actions once, in any order."""
    players = range(len(game.players))
    numbered = [{infoset.number: infoset for infoset in own} for own in game.infosets]
    missing = -1.0
    floats = [[1.0] + [missing] * (game.sequences(player) - 1) for player in players]
    fractions = [[Fraction(1)] * game.sequences(player) for player in players] if exact else None
    for row in read_rows(path, (*_KEYS, "probability")):
        player, action = row.integer("player") - 1, row.integer("action") - 1
        infoset = numbered[player].get(row.integer("infoset")) if player in players else None
        if infoset is None or not 0 <= action < len(infoset.actions):
            raise row.error("the game has no such player, information set and action")
        _check_names(row, (game.players[player], infoset.name, infoset.actions[action]))
        sequence = infoset.first + action
        if floats[player][sequence] != missing:
            raise row.error("this action already has a row")
        floats[player][sequence] = row.real("probability")
        if not 0 <= floats[player][sequence] <= 1:
            raise row.error("a probability must be from 0 to 1")
        if fractions is not None:
            fractions[player][sequence] = row.number("exact")
        elif row.text("exact"):
            raise row.error("the table has an exact probability, but the result claims no proof")
    for player in players:
        for infoset in game.infosets[player]:
            mix = floats[player][infoset.first : infoset.first + len(infoset.actions)]
            if missing in mix:
                raise InputError(
                    f"{path} has no row for player {player + 1}, information set "
                    f"{infoset.number}, action {mix.index(missing) + 1}"
                )
    return Strategies(floats, fractions)


def _check_names(row: Row, names: Sequence[str]) -> None:
    """People read the names, not the numbers, so a table with swapped names would mislead them."""
    for column, name in zip(_NAMES, names, strict=True):
        if row.text(column) != name and column in row:
            if canonical(row.text(column)) != canonical(stored_text(name[:_LONGEST_NAME])):
                raise row.error(f"{column} is not the name that the game gives")
