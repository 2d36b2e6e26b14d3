"""The adversary's replies, which prove the upper bounds: one claim profile a round.

A reply remembers only its view, so it has few moves and each is trained in many states. Its bound
is the Village's best response on the graph of every action, which only some profiles have room for.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final

from werewolf_models.mansion.facts import VILLAGER
from werewolf_solver._run import Control
from werewolf_solver.mansion.bounds import Profile, ProfileBounds
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.graph import Atlas, build
from werewolf_solver.mansion.graph.learner import ZERO_SUM, Learner
from werewolf_solver.mansion.graph.stage import TooWideError
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.private.attempt import (
    CLEAR_GAIN,
    MOST_ENTRIES,
    give_memory,
    opening_of,
)
from werewolf_solver.mansion.private.recall import Recall
from werewolf_solver.mansion.private.reply_table import Reply, write_reply
from werewolf_solver.mansion.private.seated import seated
from werewolf_solver.mansion.private.view_graph import viewed
from werewolf_solver.mansion.private.views import Views

_ITERATIONS, _MOST_CLONINGS = 50, 6
_FAINT: Final = 1e-2
MOST_WHOLE: Final = 2_500_000
"""The entries of a graph of every action. Past that, its bound would be too dear to verify."""


class Replies:
    """The best reply under each profile that has been tried."""

    def __init__(self, table: Tabulation, profiles: list[Profile]) -> None:
        self._table, self._untried = table, list(profiles)
        self.best: dict[Profile, ProfileBounds] = {}

    @property
    def upper(self) -> float:
        """The least upper bound."""
        return min((float(one.upper) for one in self.best.values()), default=1.0)

    @property
    def stuck(self) -> bool:
        """Whether no profile is left to try."""
        return not self._untried

    def pass_over(self, profiles: list[Profile]) -> None:
        """Try none of these."""
        self._untried = [one for one in self._untried if one not in profiles]

    def advance(self, control: Control) -> None:
        """Try the next profile. Once one is too large, none is tried that has more false claims."""
        profile = self._untried.pop(0)
        with suppress(TooWideError, TimeoutError):
            if whole := build(opening_of(self._table, profile), EVERY_ACTION, MOST_WHOLE, control):
                self._train(profile, whole, control)
        if profile not in self.best:
            honest = profile.count(VILLAGER)
            self.pass_over([one for one in self._untried if one.count(VILLAGER) < honest])

    def _train(self, profile: Profile, whole: Atlas, control: Control) -> None:
        """The Village is given memory, since a reply would else learn to lean on its forgetting."""
        views, best = Views(Recall()), ProfileBounds(profile)
        graph = viewed(seated(whole, control), views, MOST_ENTRIES, control)
        learner = Learner(graph.atlas, ZERO_SUM)
        for _ in range(_MOST_CLONINGS):
            learner.train(_ITERATIONS, control)
            if control.stopped:
                return
            play, before = learner.average(_FAINT), best.upper
            value, upper = give_memory(learner, play)
            if upper < before or best.reply is None:
                reply = Reply(whole.opening, views, graph.sequels, graph.sequel_ends, play.reply)
                best = replace(best, upper=min(1.0, upper), reply=partial(write_reply, reply))
            best = self.best[profile] = replace(best, iterations=best.iterations + _ITERATIONS)
            if upper > before - CLEAR_GAIN or value > self.upper or learner.entries > MOST_ENTRIES:
                return
