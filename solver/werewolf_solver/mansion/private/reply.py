"""A sparse strategy for the liars, drawn from self-play: a small automaton over events.

Its steps take turns. After the stance, each day has the execution, the orders, an attack, the
dawn and the reports. Rare histories are left to the default play.
"""

from collections import defaultdict
from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.bits.records import Ints
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.playout import BLOCK, EVENT_BITS, VISITS, WIDTH
from werewolf_solver.mansion.private.selfplay import SelfPlay

SILENT: Final = 0
TURNS: Final = 5
EXECUTION, ORDERS, ATTACK, DAWN, REPORTS = range(TURNS)
_RARE_MOVE: Final = 0.04
"""A move less likely than this share of the likeliest is dropped."""

_Edge = tuple[int, float, int]


class Reply(NamedTuple):
    """Step ``i`` has the edges ``first[i]`` to ``first[i + 1]``. The last picks the stance."""

    first: Ints
    events: Ints
    """By edge: the event seen, or the move made."""
    chances: Floats
    leads_to: Ints


def default_reply() -> Reply:
    """The first stance, and then silence."""
    return _packed([(), ((0, 1.0, SILENT),)])


def sparse_reply(selfplay: SelfPlay, grain: float) -> Reply:
    """The reply that self-play suggests, for histories met in at least this share of its games."""
    histories, notes, _ = selfplay.adversary
    size = histories.size[0]
    common = np.flatnonzero(notes[1:size, VISITS] >= grain * selfplay.games) + 1
    children: dict[int, dict[int, int]] = defaultdict(dict)
    for history, key in zip(common.tolist(), histories.data[common].tolist(), strict=True):
        children[key >> EVENT_BITS][key & (1 << EVENT_BITS) - 1] = history
    numbers: dict[tuple[_Edge, ...], int] = {(): SILENT}

    def edges(history: int, turn: int, chooses: bool) -> tuple[_Edge, ...]:
        def step(event: int) -> int:
            if event not in children[history]:
                return SILENT
            after = (turn + 1) % TURNS
            found = edges(children[history][event], after, after in (ATTACK, REPORTS))
            return numbers.setdefault(found, len(numbers))

        if chooses and (block := notes[history, BLOCK]):
            width = notes[history, WIDTH]
            mix = _percentages(selfplay.ledger.cells[block + width : block + 2 * width])
            return tuple((move, chance, step(move)) for move, chance in mix.items())
        # With no block, a choice has one option or is too rare to have been learnt.
        events = sorted(children[history])[: 1 if chooses else None]
        return tuple((event, 1.0, after) for event in events if (after := step(event)))

    stances = edges(0, REPORTS, True)
    return _packed([*numbers, stances]) if stances else default_reply()


def _percentages(weights: Floats) -> dict[int, float]:
    kept = np.where(weights >= _RARE_MOVE * weights.max(), weights, 0)
    percent = np.floor(100 * kept / kept.sum())
    percent[np.argsort(percent - 100 * kept / kept.sum())[: int(100 - percent.sum())]] += 1
    return {move: share / 100 for move, share in enumerate(percent.tolist()) if share}


def _packed(steps: list[tuple[_Edge, ...]]) -> Reply:
    events, chances, leads_to = zip(*(edge for step in steps for edge in step), strict=True)
    first = np.cumsum([0, *map(len, steps)])
    return Reply(first, np.array(events), np.array(chances), np.array(leads_to))


@inner
def after_event(reply: Reply, step: int, event: int) -> int:
    """The step that an event leads to."""
    for edge in range(reply.first[step], reply.first[step + 1]):
        if reply.events[edge] == event:
            return int(reply.leads_to[edge])
    return SILENT
