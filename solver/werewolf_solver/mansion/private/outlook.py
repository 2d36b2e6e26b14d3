"""The Village's chance by the count of living roles alone: a ceiling, and a rough guess."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from statistics import fmean
from typing import Final

import numpy as np
from numpy.typing import NDArray

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.bits.worlds import FOX_AT, SEATS, count, liars
from werewolf_solver.mansion.private.rules import DAY, NIGHT, Board

Floats = NDArray[np.float64]

CEILING, GUESS = range(2)
"""A Village that knows every role, and one that is right about half the time. Both meet default
attacks. The guess only starts self-play."""

_KNIGHT, _SEER, _FOX, _WEREWOLF, _OTHER = 1, 2, 4, 8, 64
"""A *census* counts the living in one integer, and these are its units."""
_ROLES: Final = {
    _KNIGHT: facts.KNIGHT,
    _SEER: facts.SEER,
    _FOX: facts.FOX,
    _WEREWOLF: facts.WEREWOLF,
    _OTHER: facts.VILLAGER,
}
_Blend = Callable[[Sequence[float]], float]


@inner
def census(board: Board, world: int, dead: int) -> int:
    """The census of those who outlive the dead."""
    honest = (1 << board.seats) - 1 & ~liars(world) & ~dead
    return (
        _KNIGHT * count(honest & board.knights)
        + _SEER * count(honest & board.seers)
        + _FOX * count(world >> FOX_AT & SEATS & ~dead)
        + _WEREWOLF * count(world & SEATS & ~dead)
        + _OTHER * count(honest & ~board.knights & ~board.seers)
    )


@inner
def unit(board: Board, world: int, seat: int) -> int:
    """What one seat adds to the census."""
    if liars(world) >> seat & 1:
        return _WEREWOLF if world >> seat & 1 else _FOX
    if board.knights >> seat & 1:
        return _KNIGHT
    return _SEER if board.seers >> seat & 1 else _OTHER


@cache
def outlook(config: MansionConfig) -> Floats:
    """The chances by kind, by DAY or NIGHT, and by census."""
    most = (1, 1, config.foxes, config.werewolves, config.villagers + config.mediums)
    crowds = [
        tuple(role for role, number in zip(_ROLES, numbers, strict=True) for _ in range(number))
        for numbers in product(*(range(limit + 1) for limit in most))
    ]
    table = np.zeros((2, 2, max(map(sum, crowds)) + 1))
    kinds: list[_Blend] = [max, lambda values: (max(values) + fmean(values)) / 2]
    for values, choose in zip(table, kinds, strict=True):
        _fill(config, values, sorted(crowds, key=len), choose)
    return table


def _fill(
    config: MansionConfig, values: Floats, crowds: list[tuple[int, ...]], choose: _Blend
) -> None:
    game = Mansion(config)
    for crowd in crowds:
        total = sum(crowd)
        winner = game.winner(tuple(_ROLES[role] for role in crowd))
        if winner is not None:
            values[:, total] = winner == VILLAGE
            continue
        values[DAY, total] = choose([values[NIGHT, total - role] for role in crowd])
        spared = [_WEREWOLF]
        if config.analysis == "guarantee":
            spared.append(_FOX)
        victims = [seat for seat, role in enumerate(crowd) if role not in spared]
        guardable = [seat for seat in victims if _KNIGHT in crowd and crowd[seat] != _KNIGHT]
        looks = (0, _FOX) if _SEER in crowd and _FOX in crowd else (0,)
        nights = []
        for guarded, exposed in product([None, *guardable], looks):
            killed = [
                0 if seat == guarded or crowd[seat] == _FOX else crowd[seat]
                for seat in victims
                if not (config.visible_guard and seat == guarded)
            ]
            nights.append(fmean([values[DAY, total - exposed - role] for role in killed]))
        values[NIGHT, total] = choose(nights)
