"""The open guarantee with a plan that ignores some of what the claimants tell: lower bounds.

No claim has a past, and some cards play as if they had no report. That takes an adversary who can
tell the whole position, since it then learns nothing from a true report.
"""

from functools import cache

from msgspec.structs import replace

from werewolf_models.mansion.facts import VILLAGER
from werewolf_models.mansion.game import Mansion
from werewolf_solver.mansion.bounds import Profile
from werewolf_solver.mansion.graph.tabulation import Tabulation


class MutedGames:
    """The tables of a game's muted versions, which its claim profiles share."""

    def __init__(self, table: Tabulation, *, large: bool) -> None:
        self._table, self._large, self._muted = table, large, cache(self._tabulated)

    def worth_trying(self, profile: Profile) -> list[Tabulation]:
        """In turn, before the game itself.

        Most lies expose the liars so much that the reports of the night are enough. On a `large`
        deck the plan starts from no report at all, and one that nobody contests adds few states.
        """
        game = self._table.game
        if not game.informed:
            return []
        every = frozenset(game.rules.report)
        by_day = every.difference(game.rules.night)
        if not self._large:
            return [] if set(profile) == {VILLAGER} else [self._muted(by_day)]
        mutes = every, by_day if by_day.intersection(profile) else frozenset(), frozenset[str]()
        return list(dict.fromkeys([*map(self._muted, mutes), self._table]))

    def _tabulated(self, mute: frozenset[str]) -> Tabulation:
        config = self._table.game.config
        pastless = replace(config, first_night_look=False, opening_night="none")
        return Tabulation(Mansion(pastless, mute)) if mute or pastless != config else self._table
