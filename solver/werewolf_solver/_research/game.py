"""Games, states and policies, in terms that hold for the Duel and the Mansion alike."""

import math
import os
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias

from werewolf_models.errors import InputError, nearest, quoted
from werewolf_models.game import CHANCE, END

Mix: TypeAlias = str | Iterable[str] | Mapping[str, float]
Policy: TypeAlias = Callable[[Any], Mix]
"""From a DuelView or a MansionView to a move, some equally likely moves, or their weights."""
History: TypeAlias = tuple[tuple[Literal["saw", "did"], str], ...]
Rows: TypeAlias = list[dict[str, Any]]


class Score(NamedTuple):
    """What a policy wins against a best response. Unless that is `exact`, it may win more."""

    secures: float
    exact: bool


class Solution(NamedTuple):
    """The play of those who were not fixed, as a `policy` and as `rows`.

    `values` has what each player wins, and `gains` what each free one could add by deviating.
    """

    values: dict[str, float]
    gains: dict[str, float]
    policy: Policy
    rows: Rows


class Advice(NamedTuple):
    """A position's mix and values, as in `solve advise --json`. `moves` is a table."""

    value: float
    moves: Rows
    cards: dict[str, dict[str, float]]
    basis: str
    exact: bool


class State:
    """A moment of a game, secrets and all. It never changes: `play` gives the next one."""

    def __init__(
        self,
        game: "Game",
        position: Any,
        before: "State | None" = None,
        action: Any = None,
        seen: tuple[Any, ...] = (),
    ) -> None:
        self._game, self._position, self._mover = game, position, game._mover(position)
        self._before, self._action, self._seen = before, action, seen
        self._memories: dict[Hashable, Any] = {}
        """What policies and views have worked out so far."""

    def __repr__(self) -> str:
        played = [self._game._text(state._action) for state in self._path() if state._action]
        return f"<State after {played}, player={self.player!r}>"

    @property
    def player(self) -> str | None:
        """Who is to move: one of the game's players, "chance", or None at the end."""
        if self._mover < 0:
            return "chance" if self._mover == CHANCE else None
        return self._game.players[self._mover]

    @property
    def moves(self) -> tuple[str, ...]:
        """The legal moves."""
        if self._mover == END:
            return ()
        return tuple(map(self._game._text, self._game._actions(self._position)))

    @property
    def chances(self) -> dict[str, float]:
        """The probability of each move, if chance is to move."""
        odds = self._game._odds(self._position) if self._mover == CHANCE else {}
        return {self._game._text(action): chance for action, chance in odds.items()}

    @property
    def seen(self) -> dict[str, tuple[str, ...]]:
        """What each player observed of the last move, and of all that had to follow from it."""
        steps = [self]
        while (before := steps[0]._before) and before._is_automatic():
            steps.insert(0, before)
        return {
            name: tuple(self._game._text(s._seen[at]) for s in steps if s._seen and s._seen[at])
            for at, name in enumerate(self._game.players)
        }

    @property
    def payoffs(self) -> dict[str, float]:
        """At the end, 1 for each winner and 0 for each loser; a drawn match gives a half each."""
        if self._mover != END:
            return {}
        return dict(zip(self._game.players, self._game._payoffs(self._position), strict=True))

    def play(self, move: str) -> "State":
        """The state after one of the `moves`."""
        if self._mover == END:
            raise InputError("the game is over")
        return self._after(self._game._legal(self._position, move))._settled()

    def view(self, player: str | None = None) -> Any:
        """The DuelView or MansionView of a player; by default, of the one who is to move."""
        if player is None and self._mover < 0:
            raise InputError("no player is to move, so name the one whose view you want")
        return self._game._view(self, self._mover if player is None else self._game._place(player))

    def _after(self, action: Any) -> "State":
        position, seen = self._game._play(self._position, action)
        return State(self._game, position, self, action, seen)

    def _is_automatic(self) -> bool:
        return self._mover == CHANCE and self._game._is_automatic(self._position)

    def _settled(self) -> "State":
        return self._after(())._settled() if self._is_automatic() else self

    def _recall(
        self, key: Hashable, first: Any, step: Callable[[Any, "State", "State"], Any]
    ) -> Any:
        """A memory that each move updates, from the states before and after the move."""
        if self._before is None:
            return first
        if key not in self._memories:
            self._memories[key] = step(self._before._recall(key, first, step), self._before, self)
        return self._memories[key]

    def _path(self) -> Iterator["State"]:
        """The state after each move so far."""
        states = [self]
        while states[-1]._before:
            states.append(states[-1]._before)
        return reversed(states[:-1])


class Game(ABC):
    """The rules of a Duel or a Mansion, as `load_game` gives them."""

    players: tuple[str, ...]

    def start(self) -> State:
        """The state before the deal."""
        return State(self, self._start())

    @abstractmethod
    def read_plan(self, path: str | os.PathLike[str]) -> Policy:
        """The policy in a file that `solve exploit` takes."""

    @abstractmethod
    def score(self, policy: Policy, player: str | None = None) -> Score:
        """What a policy wins against a best response, for the first player unless one is named."""

    def solve_rest(self, fixed: Mapping[str, Policy], *, tolerance: float = 1e-6) -> Solution:
        """The best play of the other players, when some are known to follow these policies."""
        from werewolf_solver._api import check_options
        from werewolf_solver._run import Options

        check_options(Options(tolerance=tolerance), None)
        return self._solve_rest(self._placed(fixed), tolerance)

    def simulate(self, policies: Policy | Mapping[str, Policy], games: int, seed: int = 0) -> Rows:
        """A row for each game, with each player's payoff and the `moves` that replay it."""
        for name, number in (("games", games), ("the seed", seed)):
            if isinstance(number, bool) or not hasattr(number, "__index__") or number < 0:
                raise InputError(f"{name} must be a whole number from 0, not {quoted(number)}")
        own = self._placed(
            dict.fromkeys(self.players, policies) if callable(policies) else policies
        )
        if lacking := [name for at, name in enumerate(self.players) if at not in own]:
            raise InputError(f"there is no policy for {lacking[0]}")
        rows = []
        for number in range(games):
            state, moves, dice = self.start(), [], random.Random(f"{seed} {number}")
            while state._mover != END:
                if state._mover == CHANCE:
                    action = self._draw(state._position, dice)
                else:
                    mix = self._mix(own[state._mover], state.view(), state._position)
                    action = _drawn(mix, dice)
                state = state._after(action)._settled()
                moves.append(self._text(action))
            rows.append({"game": number, **state.payoffs, "moves": tuple(moves)})
        return rows

    def _place(self, player: str) -> int:
        if (name := str(player).casefold()) not in self.players:
            raise InputError(f"there is no player {quoted(player)}; {nearest(name, self.players)}")
        return self.players.index(name)

    def _placed(self, policies: Mapping[str, Policy]) -> dict[int, Policy]:
        if not isinstance(policies, Mapping) or not all(map(callable, policies.values())):
            raise InputError(f"give the policies as {{{self.players[0]!r}: function, ...}}")
        return {self._place(name): policy for name, policy in policies.items()}

    def _mix(self, policy: Policy, view: Any, position: Any) -> dict[Any, float]:
        """The chance of each action that a policy takes, in an order that it cannot change."""
        given = policy(view)
        if not isinstance(given, Iterable):
            raise InputError(f"a policy must return a move, moves or weights, not {quoted(given)}")
        moves = [given] if isinstance(given, str) else given
        mix: dict[Any, float] = {}
        for move, weight in (moves if hasattr(moves, "items") else dict.fromkeys(moves, 1)).items():
            if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
                raise InputError(f"the policy gives {quoted(move)} the weight {quoted(weight)}")
            if weight:
                action = self._legal(position, move)
                mix[action] = mix.get(action, 0.0) + float(weight)
        if not (total := sum(mix.values())):
            raise InputError(f"the policy has no move for {view!r}")
        return {action: mix[action] / total for action in sorted(mix)}

    def _illegal(self, position: Any, move: object) -> InputError:
        some = [self._text(action) for action in self._actions(position)[:6]]
        return InputError(
            f"{quoted(move)} is not a legal move here; "
            f"{'those are' if len(some) < 6 else 'some are'} {', '.join(map(repr, some[:5]))}"
        )

    def _draw(self, position: Any, dice: random.Random) -> Any:
        return _drawn(self._odds(position), dice)

    def _is_automatic(self, position: Any) -> bool:
        """Whether chance only has to go on, with the empty action."""
        return False

    @abstractmethod
    def _solve_rest(self, fixed: Mapping[int, Policy], tolerance: float) -> Solution: ...

    @abstractmethod
    def _start(self) -> Hashable: ...

    @abstractmethod
    def _mover(self, position: Any) -> int: ...

    @abstractmethod
    def _actions(self, position: Any) -> list[Any]: ...

    @abstractmethod
    def _odds(self, position: Any) -> Mapping[Any, float]: ...

    @abstractmethod
    def _legal(self, position: Any, move: str) -> Any:
        """The action that some words name. Raises InputError."""

    @abstractmethod
    def _text(self, told: Any) -> str:
        """An action or an observation in words."""

    @abstractmethod
    def _play(self, position: Any, action: Any) -> tuple[Hashable, tuple[Any, ...]]: ...

    @abstractmethod
    def _payoffs(self, position: Any) -> Iterable[float]: ...

    @abstractmethod
    def _view(self, state: State, player: int) -> Any: ...


class Strategy(ABC):
    """A solver's saved strategies. Called with a view, it gives the chance of each move."""

    game: Game

    @abstractmethod
    def __call__(self, view: Any) -> dict[str, float]: ...

    @abstractmethod
    def advise(self, view: Any) -> Advice:
        """The mix and values that `solve advise` gives to the player who is to move."""

    @abstractmethod
    def rows(self, player: str | None = None) -> Rows:
        """The saved table of a player; by default, of the first."""


def to_move(view: Any, kind: type) -> None:
    """Refuse what a strategy cannot be asked about."""
    if not isinstance(view, kind):
        raise InputError(f"this takes a {kind.__name__}, as state.view() gives")
    if not view._to_move:  # type: ignore[attr-defined]
        raise InputError("that player is not to move")


def _drawn(mix: Mapping[Any, float], dice: random.Random) -> Any:
    return dice.choices(list(mix), list(mix.values()))[0]
