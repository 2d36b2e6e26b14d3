"""The Village's guarantee with open talk: the least value of any claim profile.

One thread raises the lowest lower bound, and the other works on the lowest profile that can give an
upper bound. A profile is finished once its lower bound passes the best upper bound of any. Rounds
are sized by work and not by the clock, so the result does not depend on how the threads run.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import attrgetter

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards, claim_profiles
from werewolf_solver._collector import uncollected
from werewolf_solver._run import Control
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.open_talk.attempt import Aim, Attempt
from werewolf_solver.mansion.open_talk.size import check_size

_THREADS = 2
_MOST_PLAYERS_WITH_NOTES = 6
_MOST_THINNING = 0.005
_AHEAD = 0.01
_ROUNDING = 1e-14
_PROOF_ROOM = 1e-7
"""A proof needs each plan to stay above the upper bound, or else to keep all moves that count."""
_MOST_WORK = 6e10
"""Entries times iterations, after which a run without a time limit ends: about ten minutes."""
_MOST_ENTRIES = 90_000_000
"""Of all profiles that are still in training."""
_MOST_AT_ONCE = 40_000_000
"""Of the profiles that share a round: about 3 GiB."""
_UNBUILT_ENTRIES = 500_000
_MOST_ROUNDS = 200
_HONEST_ROUNDS = 12


def solve(
    config: MansionConfig, tolerance: float, control: Control, *, exact: bool = False
) -> list[ProfileBounds]:
    """Bounds for each profile, such that those of the guarantee are `tolerance` apart."""
    check_size(config)
    every = attempts(config, 0.999 * tolerance, control, exact=exact)
    if exact and every[0].table.game.informed:
        from werewolf_solver.mansion.open_talk.proof import prove

        return prove(every, control)
    return [attempt.bounds() for attempt in every]


@uncollected()
def attempts(
    config: MansionConfig, tolerance: float, control: Control, *, exact: bool = False
) -> list[Attempt]:
    """The finished work on each profile, the honest one first."""
    table = Tabulation(config, notes=len(cards(config)) <= _MOST_PLAYERS_WITH_NOTES)
    every = [Attempt(table, profile) for profile in claim_profiles(config)]
    honest = every[0]
    # The honest profile is small, and its own value is part of the result.
    while (
        honest.rounds < _HONEST_ROUNDS and _is_open(honest, 1.0, tolerance) and not control.stopped
    ):
        honest.advance(Aim(honest.upper - tolerance, 0.0, tolerance), control)

    def advance(attempt: Attempt, rounds: int, upper: float, rivals: float) -> None:
        for _ in range(rounds):
            if _is_open(attempt, upper, tolerance) and not control.stopped:
                target = min(upper, attempt.upper) - tolerance
                attempt.advance(Aim(target, min(target, rivals), tolerance), control)

    with ThreadPoolExecutor(_THREADS) as threads:
        while True:
            lower, upper = min(a.lower for a in every), min(a.upper for a in every)
            control.report(f"Village's guarantee between {lower:.6f} and {upper:.6f}")
            for attempt in every:
                if not _is_open(attempt, upper, tolerance):
                    attempt.release()
            goal = upper
            if upper == 1:  # With no upper bound to pass, a plan need only stay ahead of the rest.
                goal = min(1.0, min((a.lower for a in every if a.plan), default=1) + _AHEAD)
            waiting = sorted(
                (a for a in every if _is_open(a, goal, tolerance)), key=attrgetter("lower")
            )
            if not waiting or control.stopped or _is_spent(every, control):
                break
            whole = [attempt for attempt in waiting if attempt.gives_upper_bounds]
            batch = list(dict.fromkeys([waiting[0], *whole[:1], *waiting]))[:_THREADS]
            if sum(attempt.entries for attempt in batch) > _MOST_AT_ONCE:
                del batch[1:]
            largest = max(attempt.entries or _UNBUILT_ENTRIES for attempt in batch)
            rounds = [min(4, largest // a.entries) if a.entries else 1 for a in batch]
            rivals = whole[0].lower if whole else 1.0
            list(threads.map(partial(advance, upper=goal, rivals=rivals), batch, rounds))
        list(threads.map(lambda attempt: _finish(attempt, lower, upper, tolerance, exact), every))
    return every


def _is_open(attempt: Attempt, upper: float, tolerance: float) -> bool:
    """Whether a profile may still be the worst, and more work on it can be done."""
    behind = attempt.lower < min(upper, attempt.upper) - tolerance or attempt.plan is None
    return behind and not attempt.stuck and attempt.rounds < _MOST_ROUNDS


def _is_spent(every: list[Attempt], control: Control) -> bool:
    """Whether memory is used up, or the work that a run without a time limit may do."""
    if sum(attempt.entries for attempt in every) > _MOST_ENTRIES:
        return True
    return control.time_limit is None and sum(attempt.work for attempt in every) > _MOST_WORK


def _finish(attempt: Attempt, lower: float, upper: float, tolerance: float, exact: bool) -> None:
    """Shorten a plan's table with a little of the room that the bounds leave."""
    attempt.release()
    own = _room(attempt.upper - attempt.lower, tolerance)
    least = max(attempt.lower - own, lower - _room(upper - lower, tolerance)) - _ROUNDING
    if exact:
        least = max(least, min(upper + _PROOF_ROOM, attempt.lower - _PROOF_ROOM))
    attempt.thin(least)


def _room(gap: float, tolerance: float) -> float:
    """How far a lower bound may fall without opening a closed gap, or much widening an open one."""
    return min(gap, tolerance - gap) / 2 if gap <= tolerance else min(gap / 30, _MOST_THINNING)
