"""A config as kernels read it, with the worlds that are lost whatever the Village knows."""

from functools import cache
from itertools import product
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.bits.worlds import FOX_AT, SEATS, count, liars

ONE_LOOK: Final = 1
TWO_LOOKS: Final = 2
ALL_ORDERS: Final = 3
"""The breadths. In the first two, so many claimed Seers get a suspect of their own to look at, one
claimed Knight guards a player who claims a special role, and the rest follow them. That only
restricts the Village, so lower bounds stay true and upper bounds do not."""


class Rules(NamedTuple):
    """The house rules that act after the claims."""

    medium_by_side: bool
    reveal_roles: bool
    repeat_guard: bool
    visible_guard: bool
    breadth: int
    """Not a rule: which orders the Village may give."""
    hopeless: NDArray[np.bool_]
    """By day or night, and the living Knights, Seers, other village roles, Werewolves, Foxes."""


def kernel_rules(config: MansionConfig, breadth: int) -> Rules:
    """The rules of a config."""
    house = (
        config.medium == "side",
        config.reveal_roles,
        config.repeat_guard,
        config.visible_guard,
    )
    return Rules(*house, breadth, _hopeless(config))


@cache
def _hopeless(config: MansionConfig) -> NDArray[np.bool_]:
    """Where the adversary's default play beats even a Village that knows every role.

    It attacks the Knight first, so no guard ever works and no house rule but the end check counts.
    """
    game = Mansion(config)
    roles = (facts.KNIGHT, facts.SEER, facts.VILLAGER, facts.WEREWOLF, facts.FOX)

    def less(living: tuple[int, ...], dead: int) -> tuple[int, ...]:
        return tuple(number - (at == dead) for at, number in enumerate(living))

    @cache
    def lost(night: int, living: tuple[int, ...]) -> bool:
        winner = game.winner(sum(((role,) * n for role, n in zip(roles, living, strict=True)), ()))
        if winner is not None:
            return winner != VILLAGE
        present = [at for at, number in enumerate(living) if number]
        if not night:
            return all(lost(1, less(living, executed)) for executed in present)
        after = less(living, present[0])
        _, seers, _, _, foxes = living
        return lost(0, after) and not (seers and foxes and not lost(0, less(after, 4)))

    shape = (2, 2, 2, config.villagers + config.mediums + 1, config.werewolves + 1, 2)
    cells = [lost(cell[0], cell[1:]) for cell in product(*map(range, shape))]
    return np.array(cells).reshape(shape)


@inner
def is_hopeless(
    rules: Rules, night: int, world: int, living: int, seers: int, knights: int
) -> bool:
    """Whether the Village has lost this world, or surely will. The claimants come as masks."""
    honest = living & ~liars(world)
    knight, seer = count(honest & knights), count(honest & seers)
    others, werewolves = count(honest) - knight - seer, count(world & SEATS)
    return bool(
        rules.hopeless[night, knight, seer, others, werewolves, count(world >> FOX_AT & SEATS)]
    )
