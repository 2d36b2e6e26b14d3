"""The Village's guarantee with open talk: the least value of any claim profile.

Work always goes to the profiles with the lowest lower bounds, and a profile is finished once its
lower bound passes the best upper bound of any. Rounds are sized by work and not by the clock, so
a run gives the same result on any machine, however its two threads are scheduled.
"""

from concurrent.futures import ThreadPoolExecutor

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import claim_profiles
from werewolf_solver._run import Control
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.public.attempt import Attempt
from werewolf_solver.mansion.public.opening import Opening
from werewolf_solver.mansion.public.size import check_size

_THREADS = 2
_MOST_THINNING = 0.005
_ROUNDING = 1e-14
_PROOF_ROOM = 1e-7
"""A proof needs each plan to stay above the upper bound, or else to keep all moves that count."""
_MOST_WORK = 6e10
"""Entries times iterations, after which a run without a time limit ends: about ten minutes."""
_MOST_ROUNDS = 200
_HONEST_ROUNDS = 12


def solve(
    config: MansionConfig, tolerance: float, control: Control, *, exact: bool = False
) -> list[ProfileBounds]:
    """Bounds for each profile, such that those of the guarantee are `tolerance` apart."""
    check_size(config)
    every = attempts(config, 0.999 * tolerance, control, exact=exact)
    if exact:
        from werewolf_solver.mansion.public.proof import prove

        return prove(every, control)
    return [attempt.bounds() for attempt in every]


def attempts(
    config: MansionConfig, tolerance: float, control: Control, *, exact: bool = False
) -> list[Attempt]:
    """The finished work on each profile, the honest one first."""
    every = [Attempt(Opening(config, profile)) for profile in claim_profiles(config)]
    honest = every[0]

    def report() -> None:
        lower, upper = min(a.lower for a in every), min(a.upper for a in every)
        control.report(f"Village's guarantee between {lower:.6f} and {upper:.6f}")

    def advance(attempt: Attempt, rounds: int, upper: float) -> None:
        for _ in range(rounds):
            target = min(upper, attempt.upper) - tolerance
            if attempt is honest and attempt.rounds < _HONEST_ROUNDS:
                target = attempt.upper - tolerance
            if control.stopped or attempt.stuck or (attempt.plan and attempt.lower >= target):
                break
            attempt.advance(target, tolerance, control)
        if attempt.lower >= min(upper, attempt.upper) - tolerance:
            attempt.release()

    advance(honest, _HONEST_ROUNDS, 1.0)
    with ThreadPoolExecutor(_THREADS) as threads:
        while not control.stopped:
            report()
            upper = min(attempt.upper for attempt in every)
            unfinished = [a for a in every if a.lower < upper - tolerance or not a.plan]
            for attempt in set(every) - set(unfinished):
                attempt.release()
            unfinished.sort(key=lambda attempt: attempt.lower)
            batch = [a for a in unfinished if not a.stuck and a.rounds < _MOST_ROUNDS][:_THREADS]
            if not batch or (
                control.time_limit is None and sum(a.work for a in every) > _MOST_WORK
            ):
                break
            largest = max(attempt.entries for attempt in batch)
            rounds = [min(4, largest // a.entries) if a.entries else 1 for a in batch]
            list(threads.map(advance, batch, rounds, [upper] * len(batch)))
        lower, upper = min(a.lower for a in every), min(a.upper for a in every)
        list(threads.map(lambda attempt: _finish(attempt, lower, upper, tolerance, exact), every))
    return every


def _finish(attempt: Attempt, lower: float, upper: float, tolerance: float, exact: bool) -> None:
    """Shorten a plan's table with a little of the room that the bounds leave."""
    attempt.release()
    gap = min(attempt.upper - attempt.lower, 1.0)
    room = min(gap, tolerance - gap) / 2 if gap <= tolerance else min(gap / 20, _MOST_THINNING)
    overall = (
        min(upper - lower, tolerance - (upper - lower)) / 2
        if upper - lower <= tolerance
        else (upper - lower) / 100
    )
    least = max(attempt.lower - room, lower - overall) - _ROUNDING
    if exact:
        least = max(least, min(upper + _PROOF_ROOM, attempt.lower - _PROOF_ROOM))
    attempt.thin(least)
