"""The Mansion for research, on the plain rules."""

import os
import random
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError, TooLargeError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import seatings
from werewolf_models.mansion.facts import LETTERS, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion, Seen
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver import _scoring
from werewolf_solver._research.game import (
    Advice,
    Game,
    Policy,
    Rows,
    Score,
    Solution,
    State,
    Strategy,
    to_move,
)
from werewolf_solver._research.mansion_plans import Cribbed, Saved
from werewolf_solver._research.mansion_views import PlayedView, PublicView, text
from werewolf_solver._research.rest import MOST_MOVES, solve_rest
from werewolf_solver._run import Control
from werewolf_solver.formats.step_table import read_step_table, table_name
from werewolf_solver.table.crib import sheet
from werewolf_solver.table.crib.conditions import View
from werewolf_solver.table.crib.following import Following

if TYPE_CHECKING:
    from werewolf_solver.table.mansion.adviser import Adviser

_MOST_LISTED: Final = 1_000_000
_TREE_AT_MOST: Final = 7
_FEW_MOVES: Final = 50_000
"""A tree of so many is tried before the graph, since it asks nothing of the policy."""
_REMEMBERED: Final = 4096
_read = lru_cache(1 << 16)(say.from_text)


class MansionGame(Game):
    """With labelled seats."""

    def __init__(self, config: MansionConfig) -> None:
        self._rules = Mansion(config)
        self.players, self._deck = self._rules.players, self._rules.rules.deck
        if len(self._deck) > len(LETTERS):
            raise TooLargeError(f"there are letters for {len(LETTERS)} players")
        self._listed = lru_cache(_REMEMBERED)(self._list)
        self._deducing = Following(self._rules, VILLAGE, ())

    def read_plan(self, path: str | os.PathLike[str]) -> Policy:
        if sheet.is_crib(path := Path(path)):
            return Cribbed(self._rules, path)
        plan = Saved({"village": path}, len(self._deck))
        plan._follower("village")
        return plan

    def score(self, policy: Policy, player: str | None = None) -> Score:
        side, config = self._place(player) if player else VILLAGE, self._rules.config
        name = self.players[side]
        _scoring.with_talk(config)
        if not self._rules.rules.merged:
            if side != VILLAGE:
                raise InputError("with three sides no one opponent responds, so use solve_rest")
            return MansionGame(replace(config, analysis="guarantee")).score(policy)
        if isinstance(policy, Saved | Cribbed) and name in policy._files:
            if side != VILLAGE:
                return Score(_scoring.secured_by_table(self._rules, policy._files[name]), True)
            return Score(*_scoring.score_file(config, policy._files[name], Control())[:2])
        cause = ""
        if side == VILLAGE:
            with suppress(TooLargeError):
                return self._on_the_tree(policy, name, _FEW_MOVES)
            try:
                return self._on_the_graph(policy)
            except TooLargeError as error:
                cause = f"{error}, and "
        try:
            return self._on_the_tree(policy, name, MOST_MOVES)
        except TooLargeError as error:
            raise TooLargeError(f"this cannot be scored: {cause}{error}; try simulate") from None

    def _on_the_tree(self, policy: Policy, name: str, most_moves: int) -> Score:
        found = self._solve_rest(self._placed({name: policy}), 0.0, most_moves)
        return Score(found.values[name], exact=True)

    def _solve_rest(
        self, fixed: Mapping[int, Policy], tolerance: float, most_moves: int = MOST_MOVES
    ) -> Solution:
        if len(self._deck) > _TREE_AT_MOST:
            raise TooLargeError(f"the whole tree of over {_TREE_AT_MOST} players is too large")
        return solve_rest(self, fixed, tolerance, most_moves)

    def _on_the_graph(self, policy: Policy) -> Score:
        """The graph gives the seats letters of its own, so the policy is also asked with others."""
        words = lru_cache(_REMEMBERED)(lambda public: tuple(map(text, self._actions(public))))
        dice = random.Random(0)

        def asked(public: Position, view: View) -> dict[Facts, float]:
            return self._mix(policy, PublicView(words, public, view), public)

        def mix(public: Position, view: View) -> dict[Facts, float]:
            order = dice.sample(range(len(view.players)), len(view.players))
            players = tuple([view.players[seat] for seat in order])
            moved = asked(public.reseated(order), view._replace(players=players))
            found, back = asked(public, view), dict(enumerate(order))
            if any(
                abs(found.get(say.renamed(move, back), 0) - p) > 1e-9 for move, p in moved.items()
            ):
                raise TooLargeError("the policy tells players apart by their letters")
            return found

        return Score(*_scoring.score_function(self._rules, mix))

    def _start(self) -> Position:
        return self._rules.start()

    def _mover(self, position: Position) -> int:
        return self._rules.mover(position)

    def _list(self, position: Position) -> dict[Facts, None]:
        most = self._rules.most_claims(position) if position.phase == Phase.CLAIM else 0
        if position.phase == Phase.DEAL:
            most = seatings(self._deck, len(self._deck))
        if most > _MOST_LISTED:
            raise TooLargeError(f"there may be {most:,} moves here; the limit is {_MOST_LISTED:,}")
        return dict.fromkeys(self._rules.actions(position))

    def _allowed(self, position: Position) -> dict[Facts, None]:
        shared = self._mover(position) == VILLAGE
        return self._listed(self._rules.public(position) if shared else position)

    def _actions(self, position: Position) -> list[Facts]:
        return list(self._allowed(position))

    def _odds(self, position: Position) -> dict[Facts, float]:
        actions = self._allowed(position)
        return dict.fromkeys(actions, 1 / len(actions))

    def _is_automatic(self, position: Position) -> bool:
        return position.phase != Phase.DEAL and () in self._allowed(position)

    def _draw(self, position: Position, dice: random.Random) -> Facts:
        if position.phase == Phase.DEAL:
            return _deal(dice.sample(self._deck, len(self._deck)))
        return dice.choice(self._actions(position))

    def _legal(self, position: Position, move: str) -> Facts:
        try:
            action = _read(str(move))
        except ValueError:
            action = ()
        if position.phase == Phase.DEAL:
            cards = [fact.word for fact in action]
            if action != _deal(cards) or sorted(cards) != sorted(self._deck):
                raise InputError(f"a deal tells every card, as in {text(_deal(self._deck))!r}")
        elif action not in self._allowed(position):
            raise self._illegal(position, move)
        return action

    def _text(self, told: Facts) -> str:
        return text(told)

    def _play(self, position: Position, action: Facts) -> tuple[Position, Seen]:
        return self._rules.play(position, action)

    def _payoffs(self, position: Position) -> Iterable[float]:
        return map(float, self._rules.payoffs(position))

    def _view(self, state: State, player: int) -> PlayedView:
        return PlayedView(self._rules, state, player, self._deducing)


def _deal(cards: Iterable[str]) -> Facts:
    return tuple([Fact(say.IS, seat, word=card) for seat, card in enumerate(cards)])


class MansionStrategy(Saved, Strategy):
    """A table for each side."""

    def __init__(self, game: MansionGame, folder: Path) -> None:
        self.game, self._folder, self._config = game, folder, _scoring.with_talk(game._rules.config)
        super().__init__(
            {name: folder / table_name(name) for name in game.players}, len(game._deck)
        )

    def rows(self, player: str | None = None) -> Rows:
        name = self.game.players[self.game._place(player) if player else VILLAGE]
        return read_step_table(self._files[name]).records()

    @cached_property
    def _adviser(self) -> "Adviser":
        from werewolf_solver.table.mansion.adviser import Adviser

        return Adviser.read(self._folder)

    def advise(self, view: PlayedView) -> Advice:
        from werewolf_solver.table.mansion.moments import Replay
        from werewolf_solver.table.mansion.practice import NAMES

        to_move(view, PlayedView)
        rules, state, adviser = view._rules, view._state, self._adviser
        if rules.config != self._config:
            raise InputError("that view is of a game with other rules than this strategy's")
        names, position = NAMES[: len(adviser.cards)], state._position
        record = adviser.start(names, seed=0)
        if view._side != VILLAGE:
            if rules.rules.merged:
                raise InputError("a liar gets advice only under analysis = three_sided")
            seat = rules.members(position, view._side)[0]
            record = replace(record, seat=seat, card=position.roles[seat])
        *_, now = Replay(adviser, record).moments(one._action for one in state._path())
        advice = adviser.advise(now.record)
        legal = state._game._actions(position)
        entries = {text(one): {*adviser.move(now.record, one).entry.facts} for one in legal}
        moves: Rows = []
        for move in advice.moves:
            facts = {*move.entry.facts}
            # The advice may leave out the orders of a known liar, which change nothing.
            ways = [way for way, own in entries.items() if own == facts]
            ways = ways or [way for way, own in entries.items() if own > facts]
            moves += [
                {"move": way, "chance": move.chance / len(ways), "value": move.value}
                for way in ways
            ]
        if len(legal) == 1:  # No table would ask about it.
            moves = [{"move": text(legal[0]), "chance": 1.0, "value": advice.value}]
        cards = {LETTERS[seat]: advice.cards[name] for seat, name in enumerate(names)}
        return Advice(advice.value, moves, cards, advice.basis, advice.exact)
