"""True bounds on the Village's guarantee with private talk, which tighten with time.

The lower bound needs a good plan for every claim profile, so games go to those that secure the
least. The upper bound needs one good reply, which is sought in the same profiles. Rounds are
sized in games and not by the clock, so a run that ends by itself is the same on any machine.
"""

from dataclasses import replace
from functools import partial
from typing import Final

from werewolf_models.config import MansionConfig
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

_SHORTEST_SPELL: Final = 4 * BATCH
_LONGEST_SPELL: Final = 3_000_000
_FEWEST_GAMES_TO_STALL: Final = 1_000_000
_FIRST_REPLY_WORK: Final = 100_000_000
_REPLY_WORK_PER_GAME: Final = 10
_NEARLY_LOWEST: Final = 0.05


def solve(
    config: MansionConfig,
    tolerance: float,
    control: Control,
    known: list[ProfileBounds],
    may_stall: bool,
) -> list[ProfileBounds]:
    """Each profile's `known` bounds, improved until `tolerance`, a stop or, if it may, a stall."""
    check_size(config)
    with workers(control) as (halt, run):
        every = {Attempt(config, one.profile, 0, halt): one for one in known}
        replied = dict.fromkeys(every, 0)

        def spell(attempt: Attempt, enough: float) -> None:
            games = min(max(_SHORTEST_SPELL, attempt.games), _LONGEST_SPELL)
            attempt.improve_plan(games if attempt.plan else BATCH, enough if attempt.plan else 0.0)
            if attempt.games >= 3 * replied[attempt] + _SHORTEST_SPELL and attempt.lower < enough:
                replied[attempt] = attempt.games
                attempt.improve_reply(_REPLY_WORK_PER_GAME * attempt.games)

        run([partial(next(iter(every)).improve_reply, _FIRST_REPLY_WORK)])
        while not control.stopped:
            best = {attempt: _better(attempt, one) for attempt, one in every.items()}
            lower, upper = (
                float(min(ends)) for ends in zip(*map(_ends, best.values()), strict=True)
            )
            control.report(f"Village's guarantee between {lower:.6f} and {upper:.6f}")
            behind = [a for a, one in best.items() if one.lower < upper - tolerance or not one.plan]
            for attempt in every.keys() - behind:
                attempt.release()
            keep_within_memory(behind)
            behind.sort(key=lambda attempt: attempt.lower)
            if not behind or (may_stall and behind[0].stalled(_FEWEST_GAMES_TO_STALL)):
                break
            near = sum(attempt.lower < behind[0].lower + _NEARLY_LOWEST for attempt in behind)
            run(
                [
                    partial(spell, attempt, upper - tolerance)
                    for attempt in behind[: max(near, THREADS)]
                ]
            )
    for attempt in every:
        attempt.release()
    return [_better(attempt, one) for attempt, one in every.items()]


def _ends(bounds: ProfileBounds) -> tuple[float, float]:
    return float(bounds.lower), float(bounds.upper)


def _better(attempt: Attempt, known: ProfileBounds) -> ProfileBounds:
    """The better plan and the better reply."""
    best = replace(known, iterations=known.iterations + attempt.games)
    if attempt.plan and (attempt.lower > known.lower or known.plan is None):
        best = replace(best, lower=attempt.lower, plan=attempt.write_plan, opening=None)
    if attempt.reply and attempt.upper < known.upper:
        best = replace(best, upper=attempt.upper, reply=attempt.write_reply)
    return best
