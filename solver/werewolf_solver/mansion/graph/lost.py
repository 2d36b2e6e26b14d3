"""A saving: worlds that the Village loses even if it is told every role."""

from functools import cache

from werewolf_models.game import END
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Position


class LostWorlds:
    """Finds the positions that the adversary's default play is sure to win.

    They need no states: a table that is silent there wins them. That takes one adversary who can
    tell such a position from any other, so under other rules none is found.
    """

    def __init__(self, game: Mansion) -> None:
        self._game = game
        self._whatever_it_does = cache(self._search)

    def __call__(self, position: Position) -> bool:
        return self._game.informed and self._is_lost(position)

    def _is_lost(self, position: Position) -> bool:
        game = self._game
        mover = game.mover(position)
        if mover == END:
            return game.winner(position.roles) != VILLAGE
        if mover == VILLAGE:  # Lies and findings tell nothing to a Village that knows every role.
            plain = game.unclaimed(position)
            order = sorted(plain.living, key=plain.roles.__getitem__)
            return self._whatever_it_does(plain.reseated(order))
        moves = default_actions(game, position) if mover > VILLAGE else game.actions(position)
        return all(self._is_lost(game.play(position, move)[0]) for move in moves)

    def _search(self, position: Position) -> bool:
        game = self._game
        return all(self._is_lost(game.play(position, move)[0]) for move in game.actions(position))
