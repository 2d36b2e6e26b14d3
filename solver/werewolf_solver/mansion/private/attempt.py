"""The work on one claim profile: self-play in spells, and the best strategies proven so far."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cached_property
from math import comb
from typing import Final

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards
from werewolf_solver._run import Control
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.mansion.bits.records import Ints
from werewolf_solver.mansion.bounds import Profile
from werewolf_solver.mansion.private.deals import Claims, Deals
from werewolf_solver.mansion.private.moves import Grain
from werewolf_solver.mansion.private.plan import Plan, sparse_plan
from werewolf_solver.mansion.private.plan_table import write_plan
from werewolf_solver.mansion.private.polish import polished
from werewolf_solver.mansion.private.reply import Reply, default_reply, sparse_reply
from werewolf_solver.mansion.private.reply_table import write_reply
from werewolf_solver.mansion.private.responses import OutOfWorkError, Responder
from werewolf_solver.mansion.private.rules import ADVERSARY, MAX_PLAYERS
from werewolf_solver.mansion.private.selfplay import BATCH, SelfPlay

THREADS: Final = 2
_PLAN_WORK: Final = 30_000_000
_MOST_EDGES: Final = 700_000
"""A larger plan would make a table of many tens of megabytes."""
_PLAN_GRAINS: Final = (
    Grain(2.0, 1.0, 1),
    Grain(2e-3, 0.2, 3),
    Grain(1e-4, 0.1, 4),
    Grain(0.0, 0.03, 6),
)
_BROAD_GRAINS: Final = (Grain(0.0, 0.05, 2, True), Grain(3e-2, 0.2, 2, True))
_REPLY_GRAINS: Final = (2.0, 2e-2, 2e-3, 2e-4, 0.0)
_FIRST_POLISH: Final = 150_000
_POLISH_GROWTH: Final = 4
_CLEAR_GAIN: Final = 5e-4
_MOST_LIARS: Final = 4
_MOST_WORLDS: Final = 600
_MOST_BYTES: Final = 1000 << 20

Task = Callable[[], object]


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
    """One profile. `lower` and `upper` are exact best responses to `plan` and `reply`."""

    def __init__(self, config: MansionConfig, profile: Profile, seed: int, halt: Ints) -> None:
        self.config, self.profile = config, profile
        self._seed, self._halt = seed, halt
        self._selfplay: SelfPlay | None = None
        self.plan: Plan | None = None
        self.reply: Reply | None = None
        self.lower, self.upper = 0.0, 1.0
        self.games = 0
        self._games_at_gain, self._lower_at_gain = 0, -np.inf
        self._next_polish = _FIRST_POLISH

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
    def bytes_used(self) -> int:
        """The memory that `release` frees."""
        return 0 if self._selfplay is None else self._selfplay.bytes_used

    def release(self) -> None:
        """Forget what self-play has learnt. The best strategies stay."""
        self._selfplay = None

    def judge(self, plan: Plan, work: int) -> float:
        """What a plan secures."""
        return 1 - self.responder.against_plan(plan, self.deals, ADVERSARY, ADVERSARY, work)

    def stalled(self, fewest_games: int) -> bool:
        """Whether the last three quarters of at least so many games brought no better plan."""
        return self.games > max(fewest_games, 4 * self._games_at_gain)

    def improve_plan(self, games: int, enough: float) -> None:
        """Play more games, then try ever finer plans until one secures `enough`."""
        if self._halt[0]:
            return
        if self._selfplay is None:
            self._selfplay = SelfPlay(self.config, self.claims, self.deals, self._seed + self.games)
        selfplay = self._selfplay
        for _ in range(-(-games // BATCH)):
            if self._halt[0]:
                return
            selfplay.play_batch()
            self.games += BATCH
        with suppress(OutOfWorkError):
            for grain in _PLAN_GRAINS:
                if self.plan is None or self.lower < enough:
                    self._consider(sparse_plan(self.claims, selfplay, grain, self._halt))
        if self.lower < enough and self.games >= self._next_polish:
            self._next_polish = _POLISH_GROWTH * self.games
            self._polish(selfplay, enough)
        if self.lower > self._lower_at_gain + _CLEAR_GAIN:
            self._lower_at_gain, self._games_at_gain = self.lower, self.games

    def _polish(self, selfplay: SelfPlay, enough: float) -> None:
        """Polish the broadest plan that there is room for."""
        for grain in _BROAD_GRAINS:
            broad, plan = sparse_plan(self.claims, selfplay, grain, self._halt), None
            for plan in polished(selfplay.rules, broad, self.deals, self._halt) if broad else ():
                with suppress(OutOfWorkError):
                    self._consider(plan)
                if self.lower >= enough:
                    break
            if plan:
                return

    def _consider(self, plan: Plan | None) -> None:
        """Keep a plan if it is better. Raises OutOfWorkError if it is too large."""
        if plan is None or (self.plan and len(plan.heard) > _MOST_EDGES):
            raise OutOfWorkError
        lower = self.judge(plan, _PLAN_WORK)
        if self.plan is None or lower > self.lower:
            self.plan, self.lower = plan, lower

    def improve_reply(self, work: int) -> None:
        """Try ever finer replies, for as long as the work lasts."""
        with suppress(OutOfWorkError):
            for reply in self._replies():
                upper = self.responder.against_reply(reply, self.deals, work)
                if upper < self.upper:
                    self.reply, self.upper = reply, upper
                work -= self.responder.spent

    def _replies(self) -> Iterator[Reply]:
        selfplay = self._selfplay
        for grain in _REPLY_GRAINS[: None if selfplay else 1]:
            if not self._halt[0]:
                yield sparse_reply(selfplay, grain) if selfplay else default_reply()

    def write_plan(self, table: StepTable) -> None:
        """Add the best plan to the Village's table."""
        if self.plan is not None:
            write_plan(self.claims, self.plan, self.config.reveal_roles, table)

    def write_reply(self, table: StepTable) -> None:
        """Write the best reply as the adversary's table."""
        if self.reply is not None:
            write_reply(self.config, self.claims, self.deals, self.reply, table)


def keep_within_memory(attempts: list[Attempt]) -> None:
    """Release the profiles that are least in need, while self-play holds too much."""
    for attempt in sorted(attempts, key=lambda attempt: -attempt.lower):
        if sum(other.bytes_used for other in attempts) > _MOST_BYTES:
            attempt.release()


@contextmanager
def workers(control: Control) -> Iterator[tuple[Ints, Callable[[list[Task]], None]]]:
    """A flag that halts kernels, and a way to run tasks that raises it when the run must stop."""
    halt = np.zeros(1, np.int64)
    with ThreadPoolExecutor(THREADS) as threads:

        def run(tasks: list[Task]) -> None:
            halt[0] |= control.stopped
            futures = [threads.submit(task) for task in tasks]
            while wait(futures, timeout=0.05).not_done:
                halt[0] |= control.stopped
            for future in futures:
                future.result()

        try:
            yield halt, run
        finally:
            halt[0] = 1
