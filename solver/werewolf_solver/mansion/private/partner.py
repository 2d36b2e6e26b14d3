"""The sparring partner: an adversary that forgets nothing, and softly picks what has served it.

It knows a history only by a digest; a clash would only make two histories share their habits. A
history's *block* holds its visits, then three rows by option: the mean regret, the mean error of
the caller's guess, and how often it was tried. The guesses are made for the case at hand, so every
option learns on every visit.
"""

from math import sqrt
from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inlined, inner
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.ledger import DEPTH, USED, roll
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.rules import MAX_PLAYERS
from werewolf_solver.mansion.private.sweeps import Singles, falling

MOST_BOOST: Final = 4.0
"""The cap on a sample's importance weight."""
TRACE: Final = 0.85
"""How much of a sample's surprise is handed back. The rest is left to the running values."""
_HISTORIES: Final = 3
_BLOCK, _WIDTH, _OPTION = range(3)
_EXPLORING: Final = 0.08
_SHARPNESS: Final = 60.0
_FIRST_SHARPNESS: Final = 20.0
_VISITS_TO_LEARN: Final = 3
_PACE: Final = 0.5
_LEAST_PACE: Final = 0.02
_MOST_HISTORIES: Final = 1 << 22
_CELLS_PER_HISTORY: Final = 12


class Partner(NamedTuple):
    """The blocks, and the choices of the game in play."""

    histories: Ints
    """An open-addressing table of digests and their blocks."""
    cells: Singles
    counters: Ints
    """The cells USED, the DEPTH of the trail, the state of the DICE, and the histories held."""
    trail: Ints
    """For each choice made: its block, width and option."""
    guesses: Floats
    chances: Floats
    """This and `guesses` are by choice made, and option."""


def new_partner(games: int, widest: int, seed: int) -> Partner:
    """A partner that has learnt nothing, with room for so many games and options."""
    size, depth = min(1 << games.bit_length(), _MOST_HISTORIES), 2 * MAX_PLAYERS + 1
    return Partner(
        np.zeros((size, 2), np.int64),
        np.zeros(_CELLS_PER_HISTORY * size, np.float32),
        np.array([1, 0, np.random.default_rng(seed).integers(1 << 62), 0], np.int64),
        np.zeros((depth, 3), np.int64),
        np.zeros((depth, widest)),
        np.zeros((depth, widest)),
    )


@inlined
def next_guesses(partner: Partner) -> Floats:
    """Where to write the Village's chance after each option of the next choice."""
    guesses: Floats = partner.guesses[partner.counters[DEPTH]]
    return guesses


@inner
def _block_of(partner: Partner, history: int, width: int) -> int:
    """A history's block, or 0 if it is new and there is no room."""
    histories, counters, size = partner.histories, partner.counters, 3 * width + 1
    at = history & len(histories) - 1
    while histories[at, 1] and histories[at, 0] != history + width:
        at = at + 1 & len(histories) - 1
    room = counters[USED] + size <= len(partner.cells)
    if not histories[at, 1] and room and 4 * counters[_HISTORIES] < 3 * len(histories):
        histories[at, 0], histories[at, 1] = history + width, counters[USED]
        counters[USED] += size
        counters[_HISTORIES] += 1
    return int(histories[at, 1])


@inner
def decide(partner: Partner, history: int, width: int, peeks: bool) -> int:
    """Draw an option. After a rare history it goes by the guesses if it `peeks`, else by lot."""
    _, cells, counters, trail, guesses, chances = partner
    depth, block = counters[DEPTH], _block_of(partner, history >> 1, width) if width > 1 else 0
    learnt = block != 0 and cells[block] >= _VISITS_TO_LEARN
    sharpness = _SHARPNESS if learnt else _FIRST_SHARPNESS * peeks
    least, total = np.inf, 0.0
    for at in range(width):
        chances[depth, at] = cells[block + 1 + at] if learnt else guesses[depth, at]
        least = min(least, chances[depth, at])
    for at in range(width):
        chances[depth, at] = falling(sharpness * (chances[depth, at] - least))
        total += chances[depth, at]
    left, option = roll(counters), 0
    for at in range(width):
        chances[depth, at] /= total
        if left >= 0:
            option = at
            left -= (1 - _EXPLORING) * chances[depth, at] + _EXPLORING / width
    trail[depth, _BLOCK], trail[depth, _WIDTH], trail[depth, _OPTION] = block, width, option
    counters[DEPTH] += 1
    return option


@inner
def last_guess(partner: Partner) -> float:
    """The guess for the option that was drawn last."""
    depth = partner.counters[DEPTH] - 1
    return float(partner.guesses[depth, partner.trail[depth, _OPTION]])


@inner
def reflect(partner: Partner, value: float) -> float:
    """Take back the last choice, and learn from what it led to. Gives the value before it."""
    _, cells, counters, trail, guesses, chances = partner
    counters[DEPTH] -= 1
    depth = counters[DEPTH]
    block, width, option = trail[depth, _BLOCK], trail[depth, _WIDTH], trail[depth, _OPTION]
    if width == 1:
        return value
    errors, expected = block + 1 + width, 0.0
    for at in range(width):
        guesses[depth, at] += cells[errors + at] if block else 0.0
        expected += chances[depth, at] * guesses[depth, at]
    surprise, chance = value - guesses[depth, option], chances[depth, option]
    sampled = (1 - _EXPLORING) * chance + _EXPLORING / width
    if block:
        cells[block] += 1
        cells[errors + width + option] += 1
        cells[errors + option] += surprise * max(
            1 / (cells[errors + width + option] + 1), _LEAST_PACE
        )
        boosted = surprise * min(1 / sampled, MOST_BOOST)
        guesses[depth, option] += boosted
        pace, centre = (
            max(1 / cells[block], _PACE / sqrt(cells[block])),
            expected + chance * boosted,
        )
        for at in range(width):
            cells[block + 1 + at] += pace * (guesses[depth, at] - centre - cells[block + 1 + at])
    return float(expected + TRACE * surprise * chance / sampled)
