"""The graph of the rest of a game, as broad as a player has time to wait for.

Work is bounded by counts and not by the clock, so a busy machine gives the same answers.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_solver._run import Control
from werewolf_solver.mansion.graph.actions import EVERY_ACTION, ONE_GUARD
from werewolf_solver.mansion.graph.graph import Atlas, build
from werewolf_solver.mansion.graph.root import Infoset, Root
from werewolf_solver.mansion.graph.seating import MAX_SEATS
from werewolf_solver.mansion.graph.tabulation import Tabulation

_MOST_ENTRIES: Final = 400_000
_MOST_WHOLE_ENTRIES: Final = 60_000
"""A graph with all the Village's orders is built if it is expected to have no more."""
_MOST_OUTCOMES: Final = 30_000
"""That one graph may add to the table of the rules: about three seconds."""
_MOST_KEPT_OUTCOMES: Final = 300_000
_MOST_PLAYERS_WITH_NOTES: Final = 6
_MOST_LIVING: Final = 9
_MOST_LIVING_WITH_PASTS: Final = 7


class _Allowance(Control):
    """Stops once the table of the rules has grown by so much."""

    def __init__(self, table: Tabulation) -> None:
        super().__init__()
        self._table, self._limit = table, table.size + _MOST_OUTCOMES

    @property
    def stopped(self) -> bool:
        return self._table.size > self._limit


@lru_cache(maxsize=3)
def _tabulation(config: MansionConfig) -> Tabulation:
    return Tabulation(config, notes=len(cards(config)) <= _MOST_PLAYERS_WITH_NOTES)


def root_of(
    config: MansionConfig, infosets: Sequence[Infoset], kinds: Sequence[int]
) -> Root | None:
    """The root of some worlds, or None if its graph is sure to be too large."""
    if len(cards(config)) > MAX_SEATS:
        return None
    if _tabulation(config).size > _MOST_KEPT_OUTCOMES:
        _tabulation.cache_clear()
    table, some = _tabulation(config), next(iter(infosets[0].worlds))
    rules = table.game.rules
    pasts = any(rules.is_to_come(role, some.memory) for role in rules.report)
    if len(some.living) > (_MOST_LIVING_WITH_PASTS if pasts else _MOST_LIVING):
        return None
    return Root(table, infosets, kinds)


def atlas_of(root: Root) -> Atlas | None:
    """The whole graph if it is small, or else one with few orders, or else None."""
    rules, some = root.table.game.rules, next(iter(root.infosets[0].worlds))
    lies = (Counter(claim for claim in some.claims if claim) - Counter(rules.deck)).keys()
    crowded = len(some.living) >= _MOST_LIVING and len(lies - {say.VILLAGER}) > 1
    narrow = _built(root, ONE_GUARD if crowded else 1)
    if narrow is None or len(narrow.graph.entry_joint) * _growth(root) > _MOST_WHOLE_ENTRIES:
        return narrow
    return _built(root, EVERY_ACTION) or narrow


def _built(root: Root, breadth: int) -> Atlas | None:
    allowance = _Allowance(root.table)
    atlas = build(root, breadth, _MOST_ENTRIES, allowance)
    if atlas is None and allowance.stopped:
        _tabulation.cache_clear()  # Its next graph would first have to finish this one's work.
    return atlas


def _growth(root: Root) -> float:
    """About how many times larger the graph gets when all orders are free."""
    rules, some = root.table.game.rules, next(iter(root.infosets[0].worlds))
    targets = max(1, len(some.living) - 2)
    sent = sum(claim in rules.night for claim in some.claims)
    shortlists = rules.is_hidden(rules.holder.get(say.GUARDS), some.memory)
    return float(targets ** (max(sent - 1, 0) + shortlists))
