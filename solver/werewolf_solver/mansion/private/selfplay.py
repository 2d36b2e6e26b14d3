"""Self-play under one claim profile. It only proposes strategies: no bound rests on it."""

from typing import Final

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_solver.mansion.graph.records import Records, intern, sized_for, with_room
from werewolf_solver.mansion.private.deals import Claims, Deals
from werewolf_solver.mansion.private.ledger import new_ledger
from werewolf_solver.mansion.private.outlook import GUESS, outlook
from werewolf_solver.mansion.private.playout import Adversary, Village, play
from werewolf_solver.mansion.private.rules import MAX_PLAYERS, kernel_rules

BATCH: Final = 10_000
"""So many games are played between looks at the clock."""
_MOST_RECORDS: Final = 1 << 21
_MOST_WORDS: Final = 1 << 24
_CELLS: Final = 1 << 25


class SelfPlay:
    """The plan's and the adversary's regrets, which take memory as they grow, up to 600 MB."""

    def __init__(self, config: MansionConfig, claims: Claims, deals: Deals, seed: int) -> None:
        self.rules, self.deals = kernel_rules(config), deals
        self.games = 0
        self.ledger = new_ledger(_CELLS, seed)
        longest = max(len(start.state) for start in claims.starts)
        states = sized_for(BATCH + len(claims.starts), longest * (BATCH + len(claims.starts)))
        self.village = Village(
            states,
            np.zeros((_MOST_RECORDS, 4), np.int64),
            np.array([(intern(states, start.state), start.new_seats) for start in claims.starts]),
            np.zeros((1, 4), np.int64),
            outlook(config)[GUESS],
            np.zeros(longest, np.int64),
            np.zeros(longest * MAX_PLAYERS),
        )
        notes, root = np.zeros((_MOST_RECORDS, 2), np.int64), np.full(1, -1, np.int64)
        self.adversary = Adversary(sized_for(BATCH, BATCH), notes, root)
        intern(self.adversary.histories, root)

    def play_batch(self) -> None:
        """Learn from BATCH more games."""
        states, recent = _roomy(self.village.states), self.village.recent
        rows = min(2 * len(states.buckets), 1 << 20)
        if len(recent) < rows:
            recent = np.zeros((rows, 4), np.int64)
        self.village = self.village._replace(states=states, recent=recent)
        self.adversary = self.adversary._replace(histories=_roomy(self.adversary.histories))
        play(self.rules, self.deals, self.village, self.adversary, self.ledger, BATCH)
        self.games += BATCH


def _roomy(table: Records) -> Records:
    """The table, grown if it is nearly full and may still grow."""
    size, capacity = table.size[0], len(table.starts) - 1
    words = table.starts[size]
    crowded = size > 0.8 * capacity or words > 0.8 * len(table.data)
    if not crowded or capacity >= _MOST_RECORDS or words > _MOST_WORDS / 2:
        return table
    return with_room(table, len(table.data) - words + 1)
