"""True bounds on the Village's guarantee with private talk, which tighten with time.

The lower bound needs a good plan for every claim profile, so games go to those that secure the
least. The upper bound needs one good reply, which is sought in the same profiles. Rounds are
sized in games and not by the clock, so a run that ends by itself is the same on any machine.
"""

from functools import partial
from typing import Final

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import claim_profiles
from werewolf_solver._run import Control
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.private.attempt import (
    THREADS,
    Attempt,
    check_size,
    keep_within_memory,
    workers,
)
from werewolf_solver.mansion.private.selfplay import BATCH

MOST_GAMES: Final = 100_000_000
"""After so many games, a run without a time limit ends: under ten minutes on two cores."""
_LONGEST_SPELL: Final = 3_000_000
_FEWEST_GAMES_TO_STALL: Final = 1_000_000
_FIRST_REPLY_WORK: Final = 100_000_000
_REPLY_WORK_PER_GAME: Final = 8


def solve(config: MansionConfig, tolerance: float, control: Control) -> list[ProfileBounds]:
    """Bounds for each profile. They stop at `tolerance`, a limit, or when they no longer move."""
    check_size(config)
    with workers(control) as (halt, run):
        every = [Attempt(config, profile, 0, halt) for profile in claim_profiles(config)]
        replied = dict.fromkeys(every, 0)

        def spell(attempt: Attempt, games: int, enough: float) -> None:
            if not halt[0]:
                attempt.improve_plan(games, enough)
            if attempt.games >= 2 * replied[attempt] + 10 * BATCH and attempt.lower < enough:
                replied[attempt] = attempt.games
                attempt.improve_reply(_REPLY_WORK_PER_GAME * attempt.games)

        if not control.stopped:
            run([partial(every[0].improve_reply, _FIRST_REPLY_WORK)])
        run([partial(spell, attempt, BATCH, 0.0) for attempt in every])
        while not control.stopped:
            lower, upper = min(a.lower for a in every), min(a.upper for a in every)
            control.report(f"Village's guarantee between {lower:.6f} and {upper:.6f}")
            behind = [a for a in every if a.lower < upper - tolerance or a.plan is None]
            for attempt in set(every) - set(behind):
                attempt.release()
            keep_within_memory(behind)
            batch = sorted(behind, key=lambda attempt: attempt.lower)[:THREADS]
            if not batch or (control.time_limit is None and _ends(every, batch[0])):
                break
            games = min(max(3 * BATCH, min(a.games for a in batch) // 2), _LONGEST_SPELL)
            games = max(games, min(batch[0].games // 4, _LONGEST_SPELL))
            run([partial(spell, attempt, games, upper - tolerance) for attempt in batch])
    for attempt in every:
        attempt.release()
    return [_bounds(attempt) for attempt in every]


def _ends(every: list[Attempt], lowest: Attempt) -> bool:
    """Whether the games are spent, or the last three quarters of the lowest's brought nothing."""
    stalled = lowest.games > max(_FEWEST_GAMES_TO_STALL, 4 * lowest.games_at_gain)
    return stalled or sum(attempt.games for attempt in every) >= MOST_GAMES


def _bounds(attempt: Attempt) -> ProfileBounds:
    return ProfileBounds(
        attempt.profile,
        min(attempt.lower, attempt.upper),  # They can cross by a rounding error.
        attempt.upper,
        attempt.write_plan if attempt.plan else None,
        attempt.write_reply if attempt.reply else None,
        iterations=attempt.games,
    )
