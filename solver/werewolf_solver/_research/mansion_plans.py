"""A Mansion's files as policies."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from werewolf_models.errors import InputError, TooLargeError
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._research.game import State, to_move
from werewolf_solver._research.mansion_views import MansionView, PlayedView, recalled, text
from werewolf_solver.formats.following.book import Book
from werewolf_solver.formats.following.follower import Follower, TableState
from werewolf_solver.formats.step_table import read_step_table
from werewolf_solver.table.crib import sheet
from werewolf_solver.table.crib.following import Following

_Place = tuple[float, TableState]
"""The chance that a side still follows its table, and where it then stands."""


class Saved:
    """Step tables, by side. Where one is silent or illegal, its side plays by default."""

    def __init__(self, files: Mapping[str, Path], seats: int) -> None:
        self._files, self._seats, self._follower = files, seats, cache(self._read)

    def _read(self, side: str) -> Follower:
        if side not in self._files:
            raise InputError(f"this has tables for {', '.join(self._files)}, and not for {side}")
        path = self._files[side]
        return Follower(Book(read_step_table(path), path.name, self._seats))

    def __call__(self, view: PlayedView) -> dict[str, float]:
        _check(view, self._seats)
        follower, rules, side = self._follower(view.player), view._rules, view._side

        def moves(place: _Place, state: State) -> dict[Facts, tuple[float, _Place]]:
            """Each move's chance, and the place after it."""
            position, found, left = state._position, {}, 1.0
            known, living = rules.known(position, side), tuple(position.living)
            legal = set(state._game._actions(position))
            for move, (chance, after) in follower.decide(place[1], known, living).moves.items():
                if move in legal:
                    found[move] = (place[0] * float(chance), (1.0, after))
                    left -= found[move][0]
            usual = default_actions(rules, position) if left > 1e-9 else []
            for move in usual:
                own, (_, after) = found.get(move, (0.0, (0.0, follower.silent)))
                total = own + left / len(usual)
                found[move] = total, (own / total, after)
            return found

        def step(place: _Place, before: State, after: State) -> _Place:
            if before._mover == side:
                place = moves(place, before).get(after._action, (0, (0.0, follower.silent)))[1]
            seen = after._seen[side]
            return (place[0], follower.observe(place[1], seen)) if seen else place

        place = view._state._recall(follower, (1.0, follower.blank), step)
        return {text(move): chance for move, (chance, _) in moves(place, view._state).items()}


class Cribbed:
    """The Village's crib."""

    def __init__(self, rules: Mansion, path: Path) -> None:
        self._files, self._seats = {"village": path}, len(rules.rules.deck)
        self._following = Following(rules, VILLAGE, sheet.read(path, rules))

    def __call__(self, view: PlayedView) -> dict[str, float]:
        _check(view, self._seats)
        if view._side != VILLAGE:
            raise InputError(f"this crib is for the village, and not for {view.player}")
        state = view._state
        mix = self._following.mix(recalled(state, self._following), state._position)
        return {text(move): chance for move, chance in mix.items() if chance}


def _check(view: MansionView, seats: int) -> None:
    to_move(view, MansionView)
    if not isinstance(view, PlayedView):
        raise TooLargeError("the policy follows a file from inside a function")
    if len(view._rules.rules.deck) != seats:
        raise InputError(f"this plan is for {seats} players")
