"""Regret matching+ on sampled games, with a running value for each option.

A *block* of the ledger serves one choice. It holds a row of regrets, a row of summed strategies
and the time of its last visit, then a row of values and a row of sample weights for each context
(for the plan, each world). Regrets grow by the running values, so every option learns on every
visit; the values are the baselines of Schmid et al., Variance Reduction in Monte Carlo
Counterfactual Regret Minimization (2019). Some bias is traded for less noise, which is safe
because no bound rests on self-play.
"""

from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.graph.records import Ints, mix
from werewolf_solver.mansion.private.outlook import Floats

BARRED: Final = -np.inf
"""The regret of an option that may not be taken."""
USED, DEPTH, DICE, NOW = range(4)
OWN_STATE, SHARED_STATE, LIARS = range(3)
"""Who chooses: the plan with or without its history in mind, or the adversary."""

_BLOCK, _WIDTH, _CONTEXT, _OPTION, _CHOOSER = range(5)
_RATIO, _REACH, _CHANCE, _SAMPLED = 0, 2, 4, 5
_EXPLORING: Final = 0.06
_OFF_PATH: Final = 0.05
"""The weight of what follows a move that its strategy never makes."""
_FADING: Final = 0.8
"""What a running value keeps of its samples at each new one."""
_MOST_BOOST: Final = 5.0
"""The cap on a sample's importance weight."""
_TRACE: Final = 0.5
"""How much of a sample's surprise the plan's choices hand back. The rest is left to the values."""


class Ledger(NamedTuple):
    """The blocks, and the choices of the game in play."""

    cells: Floats
    counters: Ints
    """The cells USED, the DEPTH of the trail, the state of the DICE, and the game's number, NOW."""
    trail: Ints
    """For each choice made: its block, width, context, option and chooser."""
    odds: Floats
    """For each choice made: by side, the ratio of true to sampled reach, and the true reach; then
    the option's true and sampled chance."""


def new_ledger(cells: int, seed: int) -> Ledger:
    """An empty ledger. Memory is taken only as it fills, and no block starts at 0."""
    counters = np.array([1, 0, np.random.default_rng(seed).integers(1 << 62), 0], np.int64)
    return Ledger(np.zeros(cells), counters, np.zeros((256, 5), np.int64), np.ones((256, 6)))


@inner
def roll(counters: Ints) -> float:
    """A uniform number in [0, 1)."""
    counters[DICE] += 0x632BE59BD9B4E019
    return (mix(counters[DICE]) >> 11 & (1 << 52) - 1) / (1 << 52)


@inner
def block_size(width: int, contexts: int) -> int:
    """How many cells a block takes."""
    return 2 * width * (1 + contexts) + 1


@inner
def allocate(ledger: Ledger, size: int) -> int:
    """The start of so many fresh cells, or 0 if the ledger is full."""
    start = int(ledger.counters[USED])
    if start + size > len(ledger.cells):
        return 0
    ledger.counters[USED] += size
    return start


@inner
def inherit(cells: Floats, block: int, source: int, width: int, size: int, share: float) -> None:
    """Start a block from the values of another, and a share of its regrets."""
    for at in range(width):
        cells[block + at] = share * cells[source + at]
    for at in range(2 * width + 1, size):
        cells[block + at] = cells[source + at]


@inner
def _scales(cells: Floats, block: int, width: int) -> tuple[float, float, float]:
    """An open option's chance is its regret times the first plus the second. The third is even."""
    positive, allowed = 0.0, 0
    for at in range(block, block + width):
        positive += max(cells[at], 0.0)
        allowed += cells[at] != BARRED
    even = 1 / allowed
    return (1 / positive, 0.0, even) if positive > 0 else (0.0, even, even)


@inner
def choose(ledger: Ledger, block: int, width: int, context: int, chooser: int) -> int:
    """Draw an option, now and then at random, and note it on the trail."""
    cells, counters, trail, odds = ledger
    depth, side = counters[DEPTH], int(chooser == LIARS)
    scale, base, even = _scales(cells, block, width)
    left, option, chance, sampled = roll(counters), 0, 0.0, 1.0
    for at in range(width):
        if cells[block + at] != BARRED and left >= 0:
            option, chance = at, cells[block + at] * scale + base
            sampled = (1 - _EXPLORING) * chance + _EXPLORING * even
            left -= sampled
    trail[depth, _BLOCK], trail[depth, _WIDTH], trail[depth, _CONTEXT] = block, width, context
    trail[depth, _OPTION], trail[depth, _CHOOSER] = option, chooser
    odds[depth, _CHANCE], odds[depth, _SAMPLED] = chance, sampled
    for column in range(_CHANCE):
        odds[depth + 1, column] = odds[depth, column]
    odds[depth + 1, _RATIO + side] *= max(chance / sampled, _OFF_PATH)
    odds[depth + 1, _REACH + side] *= max(chance, _OFF_PATH * even)
    counters[DEPTH] += 1
    return option


@inner
def learn(ledger: Ledger, value: float) -> None:
    """Hand the Village's result back along the trail."""
    cells, counters, trail, odds = ledger
    for depth in range(counters[DEPTH] - 1, -1, -1):
        block, width, option = trail[depth, _BLOCK], trail[depth, _WIDTH], trail[depth, _OPTION]
        values = block + block_size(width, trail[depth, _CONTEXT])
        side = int(trail[depth, _CHOOSER] == LIARS)
        weight = odds[depth, _RATIO + 1 - side]
        if trail[depth, _CHOOSER] == SHARED_STATE:
            weight *= odds[depth, _RATIO + side]
        surprise, change = _sample(cells, values, width, option, value, weight)

        scale, base, _ = _scales(cells, block, width)
        expected = 0.0
        for at in range(width):
            if cells[block + at] != BARRED:
                expected += (cells[block + at] * scale + base) * cells[values + at]
        # A strategy counts for as long as it stood, however rarely the opponent came this way.
        now, last = counters[NOW], cells[block + 2 * width]
        lasted = (now - last if last else 1.0) * now * odds[depth, _REACH + side]
        cells[block + 2 * width] = now
        boosted = surprise * min(1 / odds[depth, _SAMPLED], _MOST_BOOST)
        centre, step = expected + odds[depth, _CHANCE] * boosted, -weight if side else weight
        for at in range(width):
            regret = cells[block + at]
            if regret != BARRED:
                cells[block + width + at] += lasted * (regret * scale + base)
                regret += step * (cells[values + at] + (at == option) * boosted - centre)
                cells[block + at] = max(regret, 0.0)
        cells[values + option] += change
        handed = surprise * odds[depth, _CHANCE] / odds[depth, _SAMPLED]
        value = expected + (handed if side else _TRACE * handed)
    counters[DEPTH] = 0


@inner
def _sample(
    cells: Floats, values: int, width: int, option: int, value: float, weight: float
) -> tuple[float, float]:
    """Count a sample. Gives how far it lies from its running value, and how far that must move."""
    samples = values + width
    surprise, earlier = value - cells[values + option], cells[samples + option]
    if not earlier:
        # Options never tried keep their first guess, relative to those that have been.
        for at in range(width):
            cells[values + at] += 0.0 if cells[samples + at] else surprise
        surprise = 0.0
    cells[samples + option] = _FADING * earlier + weight
    return surprise, surprise * weight / cells[samples + option]
