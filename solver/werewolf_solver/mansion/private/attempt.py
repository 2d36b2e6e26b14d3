"""The plans under one claim profile: ever longer tries, and the best one proven so far."""

from contextlib import suppress
from functools import cached_property, partial
from math import comb, inf
from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards
from werewolf_solver.mansion.bounds import Profile, ProfileBounds
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.deals import Claims, Deals
from werewolf_solver.mansion.private.moves import Grain
from werewolf_solver.mansion.private.plan import Plan, sparse_plan
from werewolf_solver.mansion.private.plan_table import write_plan
from werewolf_solver.mansion.private.polish import Polish
from werewolf_solver.mansion.private.responses import OutOfWorkError, Responder
from werewolf_solver.mansion.private.rules import ADVERSARY, MAX_PLAYERS
from werewolf_solver.mansion.private.selfplay import BATCH, SelfPlay

_PLAN_WORK: Final = 30_000_000
_MOST_EDGES: Final = 1_000_000
"""A larger plan would make a table of many tens of megabytes."""
_PLAN_GRAINS: Final = (
    Grain(2.0, 1.0, 1),
    Grain(2e-3, 0.2, 3),
    Grain(1e-4, 0.1, 4),
    Grain(0.0, 0.03, 6),
)
_BROAD_GRAINS: Final = (
    Grain(0.0, 0.02, 3, True),
    Grain(0.0, 0.05, 2, True),
    Grain(3e-2, 0.2, 2, True),
)
_GAMES_FOR_THE_BROADEST: Final = 100_000
_FAR_BEHIND: Final = 0.05
"""After a mixed plan that falls this short of the best, finer ones are not worth their time."""
_GROWTH: Final = 4
_LONGEST_SELFPLAY: Final = 10_000_000
_SPARRING_PER_GAME: Final = 16
_LONGEST_SPARRING: Final = 12_000_000
_CLEAR_GAIN: Final = 5e-4
_MOST_LIARS: Final = 4
_MOST_WORLDS: Final = 600


def check_size(config: MansionConfig) -> None:
    """Refuse a deck that is too large. No deck of up to nine players is."""
    players, liars = len(cards(config)), config.werewolves + config.foxes
    worlds = comb(config.villagers + liars, liars) * (liars if config.foxes else 1)
    if players > MAX_PLAYERS or liars > _MOST_LIARS or worlds > _MOST_WORLDS:
        size = f"{worlds:,}" if worlds < 10**12 else f"about 1e{len(str(worlds)) - 1}"
        raise TooLargeError(
            f"this deck is too large for private talk: it has {players} players, of whom {liars} "
            f"may lie, and {size} ways to seat those among the Villagers; the limits are "
            f"{MAX_PLAYERS}, {_MOST_LIARS} and {_MOST_WORLDS}"
        )


class Attempt:
    """One profile. `lower` is the adversary's exact best response to `plan`."""

    def __init__(self, config: MansionConfig, profile: Profile, seed: int, halt: Ints) -> None:
        self.config, self.profile = config, profile
        self._seed, self._halt = seed, halt
        self.plan: Plan | None = None
        self.lower = 0.0
        self.games = 0
        self._next_try = BATCH
        self._games_at_gain, self._lower_at_gain = 0, -inf

    @cached_property
    def claims(self) -> Claims:
        """The start of the game."""
        return Claims(self.config, self.profile)

    @cached_property
    def deals(self) -> Deals:
        """The merged adversary's stances."""
        return self.claims.deals(ADVERSARY)

    @cached_property
    def responder(self) -> Responder:
        """The exact best responses."""
        return Responder(self.config, self.claims, self._halt)

    @property
    def bounds(self) -> ProfileBounds:
        """What is proven so far."""
        write = self.plan and partial(write_plan, self.claims, self.plan, self.config.reveal_roles)
        return ProfileBounds(self.profile, self.lower, plan=write, iterations=self.games)

    def judge(self, plan: Plan, work: int) -> float:
        """What a plan secures."""
        return 1 - self.responder.against_plan(plan, self.deals, ADVERSARY, ADVERSARY, work)

    def stalled(self, fewest_games: int) -> bool:
        """Whether the last two thirds of at least so many games brought no better plan."""
        return self.games > max(fewest_games, 3 * self._games_at_gain)

    def try_harder(self, enough: float) -> None:
        """Learn afresh from more games than the last time. Only the best plan outlasts a try."""
        games, self._next_try = self._next_try, min(_GROWTH * self._next_try, _LONGEST_SELFPLAY)
        self.improve_plan(games, min(_SPARRING_PER_GAME * games, _LONGEST_SPARRING), enough)

    def improve_plan(self, games: int, sparring: int, enough: float) -> None:
        """Try ever finer plans from self-play, then from sparring, until one secures `enough`."""
        seed = self._seed + self.games
        if polish := self._from_selfplay(games, seed, enough):
            for plan in polish.plans(sparring, seed):
                with suppress(OutOfWorkError):
                    self._consider(plan)
                if self.lower >= enough:
                    break
            self.games += polish.games
        if self.lower > self._lower_at_gain + _CLEAR_GAIN:
            self._lower_at_gain, self._games_at_gain = self.lower, self.games

    def _from_selfplay(self, games: int, seed: int, enough: float) -> Polish | None:
        """Consider the plans of self-play. If they fall short, give the broadest that has room."""
        if self._halt[0]:
            return None
        selfplay = SelfPlay(self.config, self.claims, self.deals, seed)
        while selfplay.games < games and not self._halt[0]:
            selfplay.play_batch()
            self.games += BATCH
        with suppress(OutOfWorkError):
            for grain in _PLAN_GRAINS:
                if self.plan and self.lower >= enough:
                    break
                lower = self._consider(sparse_plan(self.claims, selfplay, grain, self._halt))
                if grain.options > 1 and lower < self.lower - _FAR_BEHIND:
                    break
        grains = _BROAD_GRAINS[games < _GAMES_FOR_THE_BROADEST :]
        for grain in grains if self.lower < enough else ():
            if broad := sparse_plan(self.claims, selfplay, grain, self._halt):
                polish = Polish(selfplay.rules, broad, self.deals, self._halt)
                if polish.fits:
                    return polish
        return None

    def _consider(self, plan: Plan | None) -> float:
        """Judge a plan, and keep it if it is better. Raises OutOfWorkError if it is too large."""
        if plan is None or (self.plan and len(plan.heard) > _MOST_EDGES):
            raise OutOfWorkError
        lower = self.judge(plan, _PLAN_WORK)
        if self.plan is None or lower > self.lower:
            self.plan, self.lower = plan, lower
        return lower
