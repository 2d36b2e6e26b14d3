"""The rows of a Duel table: every history of a round, tabulated from the rules."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import product
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from werewolf_models.config import DuelConfig
from werewolf_models.duel import (
    CARDS,
    HAND,
    ROLES,
    Outcome,
    Position,
    Score,
    counts,
    encounter,
    stakes,
)
from werewolf_models.errors import TooLargeError

MAX_DAYS: Final = 200
MAX_VICTORIES: Final = 50
MAX_HISTORIES: Final = 1_000_000
MAX_ROWS: Final = 20_000_000

HAND_SIZE: Final = tuple(len(HAND[role]) for role in ROLES)
OUTCOMES: Final = tuple(Outcome)
GOES_ON: Final = len(OUTCOMES)
START: Final = "start"
PAIRS: Final = ("SS", "ST", "TS", "TT")


def counted(config: DuelConfig, score: Score) -> NDArray[np.bool_]:
    """Whether each of `OUTCOMES` counts."""
    return np.array([counts(config, score, outcome) for outcome in OUTCOMES])


def stakes_at(
    config: DuelConfig, score: Score, values: Mapping[Score, Any], number: Any = float
) -> NDArray[Any]:
    """The stake of each of `OUTCOMES`."""
    return np.array(list(stakes(config, score, values, number).values()))


def check_size(config: DuelConfig) -> None:
    """Refuse a Duel that is past a limit, without building anything."""
    victories = config.victories if config.objective == "match" else 1
    for key, value, limit in (
        ("days", config.days, MAX_DAYS),
        ("victories", victories, MAX_VICTORIES),
    ):
        if value > limit:
            raise TooLargeError(f"This Duel is too large: {key} is {value}; the limit is {limit}.")
    histories, today = 0, Counter({0: 1})
    for _ in range(config.days):
        histories += today.total()
        yesterday, today = today, Counter()
        for (footprints, count), pair in product(yesterday.items(), PAIRS):
            if footprints + pair.count("T") < config.footprints:
                today[footprints + pair.count("T")] += count
    if histories > MAX_HISTORIES:
        raise TooLargeError(
            f"This Duel is too large: a round has {histories:.3g} histories; the limit is "
            f"{MAX_HISTORIES:,}. Lower days or footprints."
        )
    rows = len(ROLES) * histories * victories**2
    if rows > MAX_ROWS:
        raise TooLargeError(
            f"This Duel is too large: its table has {rows:,} rows; the limit is {MAX_ROWS:,}. "
            "Lower victories, days or footprints."
        )


class Histories:
    """Every history at which a card is played, as one player sees it, numbered day by day.

    Roles and cards are indexed as in `ROLES` and `CARDS`.

    Attributes:
        days: The histories of each day.
        day, footprints: Those of each history.
        parent, own_card, other_card: The history of the day before, and the cards then played.
        child: `[own card, other's card, history]`, for Shield and Torch; -1 if the round ends.
        mirror: The same history as the other player sees it.
        ends: `[own role, other's role, own card, other's card, history]`, an index into
            `OUTCOMES`, or `GOES_ON`.
    """

    def __init__(self, config: DuelConfig) -> None:
        check_size(config)
        self.config = config
        self.days: list[slice] = []
        footprints, steps, ends = [np.zeros(1, np.int64)], [np.zeros(1, np.int64)], []
        first = 0
        for day in range(1, config.days + 1):
            today = footprints[-1]
            self.days.append(slice(first, first + len(today)))
            outcomes, turned = _tabulate(config, day, int(today.max()))
            ends.append(outcomes[..., today])
            going_on = np.flatnonzero(turned[today] >= 0)
            steps.append(len(PAIRS) * first + going_on)
            footprints.append(turned[today].ravel()[going_on])
            first += len(today)
        self.footprints = np.concatenate(footprints)
        self.ends = np.concatenate(ends, axis=-1)
        self.day = np.repeat(np.arange(1, config.days + 1), [len(f) for f in footprints[:-1]])
        self.parent, pair = np.divmod(np.concatenate(steps), len(PAIRS))
        self.own_card, self.other_card = np.divmod(pair, 2)
        self.child = np.full((2, 2, first), -1)
        self.child[self.own_card[1:], self.other_card[1:], self.parent[1:]] = np.arange(1, first)
        self.mirror = np.zeros(first, np.int64)
        for rows in self.days[1:]:
            mirrored = self.mirror[self.parent[rows]]
            self.mirror[rows] = self.child[self.other_card[rows], self.own_card[rows], mirrored]

    def __len__(self) -> int:
        return len(self.day)

    @cached_property
    def names(self) -> list[str]:
        """Each history as a table writes it: "start", or pairs such as "ST SS"."""
        names = [START]
        pairs = 2 * self.own_card + self.other_card
        for parent, pair in zip(self.parent[1:].tolist(), pairs[1:].tolist(), strict=True):
            names.append(f"{names[parent]} {PAIRS[pair]}" if parent else PAIRS[pair])
        return names

    @cached_property
    def index(self) -> dict[str, int]:
        """The number of each history, by name."""
        return {name: number for number, name in enumerate(self.names)}


def _tabulate(
    config: DuelConfig, day: int, most_footprints: int
) -> tuple[NDArray[np.int8], NDArray[np.int64]]:
    """One day of the rules: how each encounter ends, and else the next day's footprints."""
    ends = np.full((2, 2, 3, 3, most_footprints + 1), GOES_ON, np.int8)
    turned = np.full((most_footprints + 1, 2, 2), -1)
    for footprints, own, other in product(range(most_footprints + 1), range(2), range(2)):
        if own and other:
            continue  # The deck holds one Werewolf.
        position = Position((ROLES[own], ROLES[other]), day, footprints)
        for card, reply in product(range(HAND_SIZE[own]), range(HAND_SIZE[other])):
            after = encounter(config, position, (CARDS[card], CARDS[reply]))
            if after.outcome is None:
                turned[footprints, card, reply] = after.footprints
            else:
                ends[own, other, card, reply, footprints] = OUTCOMES.index(after.outcome)
    return ends, turned
