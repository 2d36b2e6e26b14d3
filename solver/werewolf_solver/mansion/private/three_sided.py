"""Three sides with private talk on a large deck: a plain profile, with exact rates and gains.

The Werewolves and the Fox play by default: they claim Villager, and the attack is uniform. The
Village learns a plan for that case, and one for each change of claim by a single side. This is
seldom an equilibrium. Each gain is an exact best response, and says how far off it is.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import claim_profiles
from werewolf_models.mansion.facts import VILLAGER
from werewolf_models.mansion.game import SIDES
from werewolf_solver._run import Control
from werewolf_solver.formats.step_table import StepTable, table_name
from werewolf_solver.mansion.bounds import Profile, village_table
from werewolf_solver.mansion.equilibrium import BySide, Equilibrium
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.private.attempt import Attempt, check_size
from werewolf_solver.mansion.private.deals import Deals
from werewolf_solver.mansion.private.lanes import THREADS, workers
from werewolf_solver.mansion.private.plan import Plan
from werewolf_solver.mansion.private.reply import plain_reply
from werewolf_solver.mansion.private.responses import OutOfWorkError
from werewolf_solver.mansion.private.rules import NO_SIDE, THE_FOX, THE_WEREWOLVES

METHOD: Final = "sampled_cfr"
_MOST_GAMES: Final = 60_000_000
_TRIES_FOR_PLAYED_CLAIMS: Final = 3
_FEWEST_GAMES_TO_STALL: Final = 3_000_000
_VILLAGE_WORK: Final = 300_000_000
_LIARS: Final = (THE_WEREWOLVES, THE_FOX)


class _Deterrent(Attempt):
    """A profile that one side can bring about alone. `lower` is one less that side's best gain."""

    def __init__(self, config: MansionConfig, profile: Profile, seed: int, halt: Ints) -> None:
        super().__init__(config, profile, seed, halt)
        self.rates = dict.fromkeys(_LIARS, 0.0)
        self._best: dict[float, dict[int, float]] = {}

    @cached_property
    def _deviators(self) -> dict[int, Deals]:
        false = len(self.profile) - self.profile.count(VILLAGER)
        able = {
            THE_WEREWOLVES: false <= self.config.werewolves,
            THE_FOX: self.config.foxes and false <= 1,
        }
        return {side: self.claims.deals(side) for side in _LIARS if able[side]}

    def judge(self, plan: Plan, work: int) -> float:
        best = {
            side: self.responder.against_plan(plan, deals, side, side, work)
            for side, deals in self._deviators.items()
        }
        score = 1 - max(value - self.rates[side] for side, value in best.items())
        self._best.setdefault(score, best)
        return score

    def best_for(self, side: int) -> float:
        """The most that a side can win with these claims."""
        return 1.0 if self.plan is None else self._best[self.lower].get(side, 0.0)


class _Played(Attempt):
    """The profile that is played. A plan is judged by the largest gain of any side."""

    def __init__(self, config: MansionConfig, profile: Profile, seed: int, halt: Ints) -> None:
        super().__init__(config, profile, seed, halt)
        self.village_best = 1.0
        self.outcomes: dict[float, tuple[BySide, BySide]] = {}
        """By a plan's score: the rates, and the most that each side can win with these claims."""

    def respond(self) -> None:
        """Find the most that the Village can win."""
        with suppress(OutOfWorkError):
            deals = self.claims.deals(NO_SIDE)
            found = self.responder.against_reply(plain_reply(), deals, _VILLAGE_WORK)
            self.village_best = found.value

    def judge(self, plan: Plan, work: int) -> float:
        against = partial(self.responder.against_plan, plan)
        werewolves, fox = (against(self.claims.deals(NO_SIDE), NO_SIDE, s, work) for s in _LIARS)
        rates = max(0.0, 1 - werewolves - fox), werewolves, fox
        attacks = against(self.claims.deals(THE_WEREWOLVES), THE_WEREWOLVES, THE_WEREWOLVES, work)
        best = self.village_best, attacks, fox
        score = 1 - max(most - rate for most, rate in zip(best, rates, strict=True))
        self.outcomes.setdefault(score, (rates, best))
        return score


def solve(config: MansionConfig, tolerance: float, control: Control, seed: int) -> Equilibrium:
    """The profile with the least gains found, by a limit or by the time that they stop falling."""
    check_size(config)
    started = control.elapsed
    honest, *others = claim_profiles(config)
    with workers(control) as (halt, run):
        played = _Played(config, honest, seed, halt)
        run([played.respond])
        for _ in range(_TRIES_FOR_PLAYED_CLAIMS):
            if played.lower < 1 - tolerance:
                run([partial(played.try_harder, 1 - tolerance)])
        if played.plan is None:
            played = _first_plan(config, honest, played.village_best)
        rates, best = played.outcomes[played.lower]

        alone = [profile for profile in others if VILLAGER in profile or not config.foxes]
        every = [_Deterrent(config, profile, seed, halt) for profile in alone]
        for attempt in every:
            attempt.rates = dict(zip(_LIARS, rates[1:], strict=True))
        enough = min(played.lower, 1 - tolerance)
        run([partial(attempt.try_harder, 0.0) for attempt in every])
        while not control.stopped:
            batch = sorted((a for a in every if a.lower < enough), key=lambda a: a.lower)[:THREADS]
            if not batch or (control.time_limit is None and _ends(every, batch[0])):
                break
            control.report(f"no side can gain more than {1 - batch[0].lower:.6f}")
            run([partial(attempt.try_harder, enough) for attempt in batch])
    return _equilibrium(played, every, rates, best, control.elapsed - started)


def _first_plan(config: MansionConfig, honest: Profile, village_best: float) -> _Played:
    """Exact rates need a whole plan, so this small one is made even after the run has stopped."""
    with workers(Control()) as (halt, _):
        played = _Played(config, honest, 0, halt)
        played.village_best = village_best
        played.improve_plan(0, 0, 0.0)
    return played


def _ends(every: list[_Deterrent], worst: _Deterrent) -> bool:
    return (
        worst.stalled(_FEWEST_GAMES_TO_STALL)
        or sum(attempt.games for attempt in every) >= _MOST_GAMES
    )


def _equilibrium(
    played: _Played, every: list[_Deterrent], rates: BySide, best: BySide, seconds: float
) -> Equilibrium:
    config = played.config
    werewolves = max([best[1], *(attempt.best_for(THE_WEREWOLVES) for attempt in every)])
    fox = max([best[2], *(attempt.best_for(THE_FOX) for attempt in every if config.foxes)])

    def village_lines() -> Iterable[str]:
        return village_table(attempt.bounds for attempt in (played, *every)).lines()

    return Equilibrium(
        rates,
        (max(0.0, best[0] - rates[0]), max(0.0, werewolves - rates[1]), max(0.0, fox - rates[2])),
        METHOD,
        {table_name(side): StepTable().lines for side in SIDES}
        | {table_name(SIDES[0]): village_lines},
        {(VILLAGER,) * config.werewolves: 1.0},
        {(VILLAGER,): 1.0} if config.foxes else {},
        sum(attempt.games for attempt in (played, *every)),
        seconds,
    )
