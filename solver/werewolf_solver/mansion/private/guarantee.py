"""True bounds on the Village's guarantee with private talk, which tighten with time.

The lower bound needs a good plan for every claim profile, so games go to those that secure the
least. The upper bound needs one good reply, and gets its work in step with those games. Work is
counted and not timed, so a run that ends by itself is the same on any machine.
"""

from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_solver._run import Control
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.private.attempt import Attempt, check_size
from werewolf_solver.mansion.private.challenge import Challenges
from werewolf_solver.mansion.private.lanes import new_halt, run_lanes

_FEWEST_GAMES_TO_STALL: Final = 10_000_000
_REPLY_WORK_PER_GAME: Final = 20


class _Progress(NamedTuple):
    """What one lane has proven: the plans under one profile, or the replies under all."""

    bounds: list[ProfileBounds]
    work: int = 0
    stalled: bool = False


def solve(
    config: MansionConfig,
    tolerance: float,
    control: Control,
    known: list[ProfileBounds],
    may_stall: bool,
) -> list[ProfileBounds]:
    """Each profile's `known` bounds, improved until `tolerance`, a stop or, if it may, a stall."""
    check_size(config)
    halt = new_halt()
    lanes = [partial(_plan_spell, Attempt(config, one.profile, 0, halt)) for one in known]
    lanes.append(partial(_reply_spell, Challenges(config, halt)))

    def report(progress: list[_Progress]) -> None:
        lower, upper = _ends(_best(known, progress))
        control.report(f"Village's guarantee between {lower:.6f} and {upper:.6f}")

    due = partial(_due, known, tolerance, may_stall)
    return _best(known, run_lanes(lanes, [_Progress([])] * len(lanes), due, control, halt, report))


def _plan_spell(attempt: Attempt) -> _Progress:
    attempt.try_harder(1.0 if attempt.plan else 0.0)
    return _Progress([attempt.bounds], attempt.games, attempt.stalled(_FEWEST_GAMES_TO_STALL))


def _reply_spell(challenges: Challenges) -> _Progress:
    challenges.step()
    return _Progress(challenges.bounds, challenges.spent, challenges.finished)


def _due(
    known: list[ProfileBounds], tolerance: float, may_stall: bool, progress: list[_Progress]
) -> list[int]:
    """The lanes that can narrow the bounds, the most urgent first."""
    *plans, replies = progress
    best = _best(known, progress)
    enough = _ends(best)[1] - tolerance
    behind = [lane for lane, one in enumerate(best) if one.lower < enough or not one.plan]
    behind.sort(key=lambda lane: (best[lane].lower, plans[lane].work))
    if not behind:
        return []
    plans_stalled = plans[behind[0]].stalled
    if replies.stalled:
        return [] if plans_stalled and may_stall else behind
    if plans_stalled or replies.work <= _REPLY_WORK_PER_GAME * sum(one.work for one in plans):
        return [len(plans), *behind]
    return [*behind, len(plans)]


def _ends(bounds: list[ProfileBounds]) -> tuple[float, float]:
    return float(min(one.lower for one in bounds)), float(min(one.upper for one in bounds))


def _best(known: list[ProfileBounds], progress: list[_Progress]) -> list[ProfileBounds]:
    """The best plan and the best reply under each profile."""
    best = {one.profile: one for one in known}
    for found in (found for lane in progress for found in lane.bounds):
        one = best[found.profile]
        if found.plan and (found.lower > one.lower or one.plan is None):
            one = replace(one, lower=found.lower, plan=found.plan, opening=None)
        if found.upper < one.upper:
            one = replace(one, upper=found.upper, reply=found.reply)
        best[found.profile] = replace(one, iterations=one.iterations + found.iterations)
    return list(best.values())
