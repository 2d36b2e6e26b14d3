"""The game that is left when some players' moves become chance's, solved on its whole tree.

Seats keep their letters, since a policy may heed them. So only small games fit.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, Final, Literal

from werewolf_models.errors import InputError, TooLargeError
from werewolf_models.game import CHANCE, Move
from werewolf_solver._collector import uncollected
from werewolf_solver._research.game import Game, History, Policy, Solution, State
from werewolf_solver._run import Control
from werewolf_solver.engine.compiler import CompiledGame, compile_game
from werewolf_solver.engine.form import Floats
from werewolf_solver.engine.general import solve_general
from werewolf_solver.engine.response import best_response, evaluate, plan_of

MOST_MOVES: Final = 1_000_000
_MOST_HISTORIES: Final = 10_000_000


@dataclass(frozen=True, slots=True)
class _Node:
    """A position, a number for each fixed player's history, and one state that has those."""

    position: Any
    histories: tuple[int, ...]
    state: State = field(compare=False)


class _Rest:
    """A game as the engine takes it."""

    def __init__(self, game: Game, fixed: Mapping[int, Policy], most_moves: int) -> None:
        self.players, self._game, self._fixed = game.players, game, fixed
        self._histories: dict[tuple[int, Any, Any], int] = {}
        self._mixes: dict[tuple[int, int], Mapping[Any, float]] = {}
        self._fraction, self._most, self._count = cache(Fraction), most_moves, 0

    def start(self) -> _Node:
        state = self._game.start()
        return _Node(state._position, (0,) * len(self.players), state)

    def mover(self, position: _Node) -> int:
        return CHANCE if position.state._mover in self._fixed else position.state._mover

    def payoffs(self, position: _Node) -> tuple[Fraction, ...]:
        return tuple(map(self._fraction, self._game._payoffs(position.position)))

    def moves(self, position: _Node) -> list[Move[_Node]]:
        game, state, mover = self._game, position.state, position.state._mover
        odds: Mapping[Any, float | None]
        if mover in self._fixed:
            if (key := (mover, position.histories[mover])) not in self._mixes:
                self._mixes[key] = game._mix(self._fixed[mover], state.view(), state._position)
            odds = self._mixes[key]
        elif mover == CHANCE:
            odds = game._odds(state._position)
        else:
            odds = dict.fromkeys(game._actions(state._position))
        self._count += len(odds)
        if self._count > self._most:
            raise TooLargeError(f"the game that is left has over {self._most:,} moves, the limit")
        return [self._move(position, action, chance) for action, chance in odds.items()]

    def _move(self, node: _Node, action: Any, chance: float | None) -> Move[_Node]:
        state, histories, known = node.state._after(action), list(node.histories), self._histories
        seen = [one or None for one in state._seen]
        for player in self._fixed:
            step = action if player == node.state._mover else None, seen[player]
            if any(step):
                histories[player] = known.setdefault((histories[player], *step), len(known) + 1)
            seen[player] = None
        after = _Node(state._position, tuple(histories), state)
        if chance is None:
            return Move(self._game._text(action), after, tuple(seen))
        return Move("", after, tuple(seen), self._fraction(chance))


@uncollected()
def solve_rest(
    game: Game, fixed: Mapping[int, Policy], tolerance: float, most_moves: int = MOST_MOVES
) -> Solution:
    """A best response if one player is free, and else as near an equilibrium as is found."""
    tree = compile_game(_Rest(game, fixed, most_moves), _MOST_HISTORIES)
    form, profile = tree.form, list(tree.form.uniform())
    free = [player for player in range(len(game.players)) if player not in fixed]
    choosing = [player for player in free if form.players[player].infosets]
    if len(choosing) > 1:
        profile = list(solve_general(form, tolerance, Control()).strategies)
    elif choosing:
        profile[choosing[0]] = best_response(form, choosing[0], profile).strategy
    found, mixes, rows = evaluate(form, profile), {}, []
    for player in choosing:
        name = game.players[player]
        for history, mix, reached in _mixes(game, tree, player, profile[player]):
            mixes[name, history] = mix
            rows += [
                {"player": name, "history": history, "move": move, "chance": chance}
                for move, chance in (mix.items() if reached else ())
            ]

    def policy(view: Any) -> Any:
        """Where the fixed players never lead, any move will do."""
        if game._place(view.player) in fixed:
            raise InputError(f"{view.player} was fixed, so this policy has no moves for it")
        return dict(mixes.get((view.player, view.history)) or _uniform(view.moves))

    gains = {game.players[player]: found.gains[player] for player in free}
    return Solution(dict(zip(game.players, found.values, strict=True)), gains, policy, rows)


def _uniform(moves: tuple[str, ...]) -> dict[str, float]:
    return {move: 1 / len(moves) for move in moves}


def _mixes(
    game: Game, tree: CompiledGame[_Node], player: int, strategy: Floats
) -> Iterator[tuple[History, dict[str, float], bool]]:
    """Each information set, its mix, and whether the player's own moves allow it."""
    own = tree.form.players[player]
    plan = plan_of(own, strategy)
    for infoset in range(own.infosets):
        history: list[tuple[Literal["saw", "did"], str]] = [
            ("did", str(what)) if did else ("saw", game._text(what))
            for did, what in tree.history(player, infoset)
        ]
        chances = zip(tree.labels(player, infoset), strategy[own.actions(infoset)], strict=True)
        mix = {move: float(chance) for move, chance in chances if chance}
        yield tuple(history), mix, plan[own.parent[infoset]] > 0
