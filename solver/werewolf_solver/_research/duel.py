"""The Duel for research. A policy is tabulated, and is then scored as any table is."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from werewolf_models import duel
from werewolf_models.config import DuelConfig
from werewolf_models.duel import CARDS, HAND, ROLES, Outcome, Pair
from werewolf_models.errors import InputError
from werewolf_models.game import CHANCE, END
from werewolf_solver._research.game import (
    Advice,
    Game,
    History,
    Policy,
    Rows,
    Score,
    Solution,
    State,
    Strategy,
    to_move,
)
from werewolf_solver._research.rest import solve_rest
from werewolf_solver.formats.duel_histories import Histories
from werewolf_solver.formats.duel_table import KEYS, NUMBERS, DuelTable, Numbers, read_own
from werewolf_solver.table.duel import Guide, Match


@dataclass(frozen=True)
class DuelView:
    """What one player knows of a Duel: the score, own wins first, and the round so far."""

    player: str
    score: tuple[int, int]
    role: str | None
    day: int
    footprints: int
    history: History
    moves: tuple[str, ...]
    _row: int = field(repr=False)
    _config: DuelConfig = field(repr=False)

    @property
    def _to_move(self) -> bool:
        return bool(self.moves)


class _Position(NamedTuple):
    """The match as the first player sees it, and what is face down."""

    match: Match = Match()
    roles: Pair | None = None
    laid: str | None = None
    outcome: Outcome | None = None


class DuelGame(Game):
    """The cards are laid in turn, and revealed together."""

    players = ("first", "second")

    def __init__(self, config: DuelConfig) -> None:
        self._config, self._histories = config, Histories(config)

    def read_plan(self, path: str | os.PathLike[str]) -> Policy:
        return _Tabled(read_own(Path(path), self._histories)[0])

    def score(self, policy: Policy, player: str | None = None) -> Score:
        if self._config.objective != "match":
            raise InputError("in a round alone both players can win, so use solve_rest")
        name = self.players[self._place(player) if player else 0]
        return Score(self.solve_rest({name: policy}).values[name], exact=True)

    def _solve_rest(self, fixed: Mapping[int, Policy], tolerance: float) -> Solution:
        from werewolf_solver.duel.exploit import best_reply
        from werewolf_solver.duel.figures import Contest, best_replies

        if self._config.objective != "match":
            return solve_rest(self, fixed, tolerance)
        if not fixed:
            raise InputError("fix a player's policy, or else use solve")
        tables = {player: self._tabulated(policy, player) for player, policy in fixed.items()}
        gains, rows, table = {}, [], tables[min(tables)]
        for free in {0, 1} - tables.keys():
            tables[free] = table = best_reply(table, best_replies(table))
            gains, rows = {self.players[free]: 0.0}, _rows(table, CARDS, table.play)
        first = Contest(tables[0], tables[1]).values[0, 0]
        return Solution({"first": first, "second": 1 - first}, gains, _Tabled(table), rows)

    def _tabulated(self, policy: Policy, player: int) -> DuelTable:
        histories, play = self._histories, {}
        for score in duel.open_scores(self._config):
            play[score] = np.zeros((len(ROLES), len(histories), len(CARDS)))
            for role, row in np.ndindex(len(ROLES), len(histories)):
                view = self._row_view(player, score, ROLES[role], row)
                hand = _Position(roles=(ROLES[role], ROLES[role]))
                for card, chance in self._mix(policy, view, hand).items():
                    play[score][role, row, CARDS.index(card)] = chance
        return DuelTable(histories, play)

    def _row_view(self, player: int, score: duel.Score, role: str | None, row: int) -> DuelView:
        histories, at = self._histories, row
        history: History = ()
        while at:
            own, other = CARDS[histories.own_card[at]], CARDS[histories.other_card[at]]
            history, at = (("did", own), ("saw", other), *history), histories.parent[at]
        when = int(histories.day[row]), int(histories.footprints[row])
        told: History = (("saw", role), *history) if role else ()
        moves = HAND[role] if role else ()
        return DuelView(self.players[player], score, role, *when, told, moves, row, self._config)

    def _view(self, state: State, player: int) -> DuelView:
        match, roles, laid, _ = state._position
        score, row = match.score, match.history
        if player:
            score, row = score[::-1], int(self._histories.mirror[row])
        view = self._row_view(player, score, roles and roles[player], row)
        if laid and not player:
            view = replace(view, history=(*view.history, ("did", laid)))
        return view if state._mover == player else replace(view, moves=())

    def _start(self) -> _Position:
        return _Position()

    def _mover(self, position: _Position) -> int:
        if position.roles is None:
            return END if position.match.over else CHANCE
        return int(position.laid is not None)

    def _actions(self, position: _Position) -> list[str]:
        if position.roles is None:
            return list(self._odds(position))
        return list(HAND[position.roles[self._mover(position)]])

    def _odds(self, position: _Position) -> dict[str, float]:
        return {"-".join(roles): float(odds) for roles, odds in duel.deals(self._config).items()}

    def _legal(self, position: _Position, move: str) -> str:
        if (action := str(move).strip().casefold()) not in self._actions(position):
            raise self._illegal(position, move)
        return action

    def _text(self, told: str) -> str:
        return told

    def _play(self, position: _Position, action: str) -> tuple[_Position, tuple[str, str]]:
        match, roles, laid, _ = position
        if roles is None:
            first, second = action.split("-")
            return _Position(match, (first, second)), (first, second)
        if laid is None:
            return _Position(match, roles, action), ("", "")
        match, outcome = match.after(self._histories, roles, (laid, action))
        return _Position(match, None if outcome else roles, None, outcome), (action, laid)

    def _payoffs(self, position: _Position) -> Iterable[float]:
        if self._config.objective == "round" and position.outcome:
            return map(float, position.outcome.value)
        first = float(duel.match_result(self._config, position.match.score) or 0)
        return first, 1 - first


class _Tabled:
    def __init__(self, table: DuelTable) -> None:
        self._table = table

    def __call__(self, view: DuelView) -> dict[str, float]:
        to_move(view, DuelView)
        own, asked = self._table.histories.config, view._config
        if (own.days, own.footprints) != (asked.days, asked.footprints):
            raise InputError("this table is for a Duel with other days or footprints")
        if view.score not in self._table.play:
            raise InputError(f"this table has no rows for the score {view.score}")
        chances = self._table.play[view.score][ROLES.index(str(view.role)), view._row].tolist()
        return {card: chance for card, chance in zip(CARDS, chances, strict=True) if chance}


class DuelStrategy(_Tabled, Strategy):
    """One table, which serves both players."""

    def __init__(self, game: DuelGame, folder: Path) -> None:
        self.game, self._guide = game, Guide.read(game._config, folder)
        super().__init__(self._guide.table)

    def advise(self, view: DuelView) -> Advice:
        self(view)
        other = self.game.players[view.player == self.game.players[0]]
        match = Match(view.score, history=view._row)
        found = self._guide.report(match, view.role, (view.player, other))
        return Advice(*(found[name] for name in Advice._fields))

    def rows(self, player: str | None = None) -> Rows:
        self.game._place(player or self.game.players[0])
        return _rows(
            self._table, NUMBERS, {one: self._guide.numbers(one) for one in self._table.play}
        )


def _rows(table: DuelTable, columns: tuple[str, ...], numbers: Mapping[Any, Numbers]) -> Rows:
    """The rows of a strategy.csv."""
    histories = table.histories
    keys = [
        *zip(histories.names, histories.day.tolist(), histories.footprints.tolist(), strict=True)
    ]
    return [
        dict(zip((*KEYS, *columns), (*score, role, *key, *map(_cell, row)), strict=True))
        for score in sorted(numbers)
        for role, block in zip(ROLES, numbers[score].tolist(), strict=True)
        for key, row in zip(keys, block, strict=True)
    ]


def _cell(number: float) -> float | None:
    return None if math.isnan(number) else number
