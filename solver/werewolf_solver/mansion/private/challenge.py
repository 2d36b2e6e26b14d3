"""The upper bound: which claim profile's reply to tune next, and the best one proven so far.

One profile is enough, but each false claim can make the Village's best response a hundred times
dearer. So a profile is tried only after those with one false claim fewer, and work goes where it
is cheap and the reply is promising.
"""

from functools import partial
from math import inf, log
from statistics import fmean
from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import claim_profiles
from werewolf_models.mansion.facts import VILLAGER
from werewolf_solver.mansion.bounds import Profile, ProfileBounds
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.deals import Claims
from werewolf_solver.mansion.private.reply_table import write_reply
from werewolf_solver.mansion.private.responses import OutOfWorkError, Responder
from werewolf_solver.mansion.private.rules import ADVERSARY
from werewolf_solver.mansion.private.tuning import Tuning

_LEAST_WORK: Final = 100_000
"""What a step costs apart from its search."""
_MOST_WORK: Final = 1_000_000_000
_DEARER: Final = 100
_ROOM: Final = 4
"""A search may take so many times the work expected."""
_FIRST_GAIN: Final = 0.06
"""What tuning is hoped to gain after its first step. The hope falls with each further one."""
_SCALE: Final = 0.01
"""A reply that promises this much less gets e times less work."""
_CLEAR_GAIN: Final = 5e-4
_PATIENCE: Final = 12


class Challenge:
    """One profile. The upper bound is the Village's exact best response to the best reply."""

    def __init__(self, config: MansionConfig, profile: Profile, halt: Ints, cost: int) -> None:
        self._config, self._claims = config, Claims(config, profile)
        self._deals = self._claims.deals(ADVERSARY)
        self._responder = Responder(config, self._claims, halt)
        self._tuning = Tuning(config, len(self._deals.first) - 1)
        self.bounds = ProfileBounds(profile)
        self.cost, self.spent, self.steps = cost, 0, 0
        """The work expected of the next step, the work so far, and the steps that it paid for."""
        self._patience, self._upper_at_gain = _PATIENCE, inf

    @property
    def finished(self) -> bool:
        """Whether the reply has stopped improving, or is too dear to judge."""
        return self._patience == 0 or self.cost > _MOST_WORK

    def step(self) -> None:
        """Judge the reply as it stands, and tune it."""
        reply, work = self._tuning.reply(), _ROOM * self.cost
        try:
            found = self._responder.against_reply(reply, self._deals, work)
        except OutOfWorkError:
            self.cost, self.spent = work, self.spent + work
            return
        self.cost = self._responder.spent + _LEAST_WORK
        self.spent, self.steps = self.spent + self.cost, self.steps + 1
        if found.value < self.bounds.upper:
            write = partial(write_reply, self._config, self._claims, self._deals, reply)
            self.bounds = ProfileBounds(self.bounds.profile, upper=found.value, reply=write)
        self._patience -= 1
        if found.value < self._upper_at_gain - _CLEAR_GAIN:
            self._patience, self._upper_at_gain = _PATIENCE, found.value
        if len(reply.stances) == 1 and not found.situations.size:
            self._patience = 0
        self._tuning.descend(found)


class Challenges:
    """The replies under all profiles."""

    def __init__(self, config: MansionConfig, halt: Ints) -> None:
        self._config, self._halt = config, halt
        self._profiles = claim_profiles(config)
        self._begun: dict[Profile, Challenge] = {}

    @property
    def bounds(self) -> list[ProfileBounds]:
        """The bounds of the profiles that have been tried."""
        return [challenge.bounds for challenge in self._begun.values()]

    @property
    def spent(self) -> int:
        """The work so far, in rows of beliefs."""
        return sum(challenge.spent for challenge in self._begun.values())

    @property
    def finished(self) -> bool:
        """Whether no profile is worth another step."""
        return min(map(self._rank, self._profiles)) == inf

    def step(self) -> None:
        """Take one step under the profile that is first in line."""
        profile = min(self._profiles, key=self._rank)
        if profile not in self._begun:
            cost = self._first_cost(profile)
            self._begun[profile] = Challenge(self._config, profile, self._halt, cost)
        self._begun[profile].step()

    def _plainer(self, profile: Profile) -> list[Challenge | None]:
        """The work under each profile that has one of these false claims fewer."""
        false = [at for at, claim in enumerate(profile) if claim != VILLAGER]
        return [self._begun.get((VILLAGER, *profile[:at], *profile[at + 1 :])) for at in false]

    def _first_cost(self, profile: Profile) -> int:
        costs = [one.cost for one in self._plainer(profile) if one]
        return _DEARER * max(costs, default=_LEAST_WORK)

    def _rank(self, profile: Profile) -> float:
        own, plainer = self._begun.get(profile), self._plainer(profile)
        if own and own.steps:
            hope = float(own.bounds.upper) - _FIRST_GAIN / own.steps
        elif all(one and one.steps for one in plainer):
            hope = fmean([float(one.bounds.upper) for one in plainer if one] or [1.0])
        else:
            return inf
        cost, spent = (own.cost, own.spent) if own else (self._first_cost(profile), 0)
        if cost > _MOST_WORK or (own and own.finished):
            return inf
        return log(spent + cost) + hope / _SCALE
