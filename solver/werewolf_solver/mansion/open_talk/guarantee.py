"""The Village's guarantee with open talk: the least value of any claim profile.

One thread raises the lowest lower bound, and the other works on the lowest profile that can give an
upper bound. A profile is finished once its lower bound passes the best upper bound of any. Rounds
are sized by work and not by the clock, so the result does not depend on how the threads run.
"""

import gc
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from operator import attrgetter
from typing import NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards, claim_profiles, honest_profile
from werewolf_models.mansion.game import Mansion
from werewolf_solver._collector import trim, uncollected
from werewolf_solver._run import Control
from werewolf_solver.mansion.abstraction.muted import MutedGames
from werewolf_solver.mansion.abstraction.reply import simple_reply
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.open_talk import calls, size
from werewolf_solver.mansion.open_talk.attempt import MOST_ENTRIES, Aim, Attempt

Work = Attempt | calls.LastCall

_THREADS = 2
_FEW_PLAYERS = 6
"""Among more, a game in which roles hide is too large to solve whole."""
_MOST_THINNING = 0.002
_AHEAD = 0.005
_ROUNDING = 1e-14
_PROOF_ROOM = 1e-7
"""A proof needs each plan to stay above the upper bound, or else to keep all moves that count."""
_UNBUILT_ENTRIES, _FIRST_GRAPH = 500_000, 15_000_000
"""What a profile with no graph yet is likely to need, and the room that is cleared for it."""
_HONEST_ROUNDS, _ROUGH_ROUNDS, _ROUGH = 12, 8, 0.005


class _Budget(NamedTuple):
    """What keeps a run and its tables within ten minutes and 4 GiB."""

    work: float
    """Of the busier thread, as an `Attempt` counts it. It ends a run without a time limit."""
    entries: int
    """Of all profiles that are still in training."""
    at_once: int
    """Of the profiles that share a round."""
    hasty_below: int = 0


_USUAL = _Budget(2e10, 40_000_000, 30_000_000)
_IN_TURNS = _Budget(1.3e10, 33_000_000, 12_000_000, 4_000_000)
"""On a very large deck, the graphs of the plans that rest and the tables take more. To hear more
reports then gains far more than further rounds do."""


def solve(
    config: MansionConfig, tolerance: float, control: Control, *, exact: bool = False
) -> list[ProfileBounds]:
    """Bounds for each profile, such that those of the guarantee are `tolerance` apart."""
    size.check_size(config)
    tolerance *= 0.999
    few = len(cards(config)) <= _FEW_PLAYERS
    reply = cache(partial(_honest_reply, config, tolerance, control))
    if calls.roles_to_call(config) and not few:
        choices = last_calls(config)
        improve(choices, tolerance, control, reply)
        found = calls.with_calls(config, choices)
    else:
        every = attempts(config, tolerance, control, exact=exact, reply=reply)
        if exact and every[0].table.game.informed:
            from werewolf_solver.mansion.open_talk.proof import prove

            found = prove(every, control)
        else:
            found = [attempt.bounds() for attempt in every]
    if reply.cache_info().currsize and reply().upper < found[0].upper:
        iterations = found[0].iterations + reply().iterations
        found[0] = replace(
            found[0], upper=reply().upper, reply=reply().reply, iterations=iterations
        )
    return found


def _honest_reply(config: MansionConfig, tolerance: float, control: Control) -> ProfileBounds:
    """A rough upper bound, if possible from a simple reply: the whole graph's table can be huge."""
    simple = simple_reply(config, MOST_ENTRIES, control)
    gc.collect()  # Its tabulation is full of cycles.
    if simple.reply or not Mansion(config).informed:
        return simple
    honest = Attempt(Tabulation(config), honest_profile(config))
    _close(honest, max(tolerance, _ROUGH), _ROUGH_ROUNDS, control)
    return honest.bounds()


def _close(attempt: Attempt, tolerance: float, rounds: int, control: Control) -> None:
    """Bring one profile's own bounds together."""
    while attempt.rounds < rounds and attempt.is_open(1, tolerance) and not control.stopped:
        attempt.advance(Aim(attempt.upper - tolerance, 1.0, tolerance), control)


def _untried(config: MansionConfig) -> list[Attempt]:
    table = Tabulation(config, notes=len(cards(config)) <= _FEW_PLAYERS)
    muted = MutedGames(table, large=not size.fits(config))
    return [Attempt(table, one, muted.worth_trying(one)) for one in claim_profiles(config)]


def last_calls(config: MansionConfig) -> list[calls.LastCall]:
    """The untried choice for each profile of claims once all roles but the last are called."""
    *first, last = roles = calls.roles_to_call(config)
    called = _untried(calls.once_called(config, roles))
    return [
        calls.LastCall(
            hidden, [a for a in called if calls.before(a.profile, [last]) == hidden.profile]
        )
        for hidden in _untried(calls.once_called(config, first))
    ]


@uncollected()
def attempts(
    config: MansionConfig,
    tolerance: float,
    control: Control,
    *,
    exact: bool = False,
    reply: Callable[[], ProfileBounds] | None = None,
) -> list[Attempt]:
    """The finished work on each profile, the honest one first."""
    honest, *_ = every = _untried(config)
    if size.fits(config) and (honest.table.game.informed or honest.table.keeps_notes):
        # The honest profile is small, and its own value is part of the result.
        _close(honest, tolerance, _HONEST_ROUNDS, control)
    improve(every, tolerance, control, reply, exact=exact, in_turns=not size.fits(config))
    return every


@uncollected()
def improve(
    every: Sequence[Work],
    tolerance: float,
    control: Control,
    reply: Callable[[], ProfileBounds] | None = None,
    *,
    exact: bool = False,
    in_turns: bool = False,
) -> None:
    """Work until the bounds meet or no more can be done, and then shorten the plans.

    `reply` gives an upper bound. It is asked if there is none once every profile has a plan.
    From then on, full memory ends the run, unless the profiles are to train `in_turns`.
    """

    def advance(attempt: Work, rounds: int, goal: float, rivals: float, room: int) -> int:
        before, room = attempt.work, room if attempt.entries else MOST_ENTRIES
        for _ in range(rounds):
            if attempt.is_open(goal, tolerance) and not control.stopped:
                target = min(goal, attempt.upper) - tolerance
                aim = Aim(target, min(target, rivals), tolerance, room, budget.hasty_below)
                attempt.advance(aim, control)
            if attempt.entries > budget.at_once // 4:
                break  # It has moved to a large graph, which may not fit beside the other.
        return attempt.work - before

    work, budget = 0, _IN_TURNS if in_turns else _USUAL
    with ThreadPoolExecutor(_THREADS) as threads:
        while True:
            lower, upper = min(a.lower for a in every), min(a.upper for a in every)
            goal = upper
            if upper == 1:  # With no upper bound to meet, a plan need only stay ahead of the rest.
                least = min((a.lower for a in every if a.has_plan), default=1)
                goal = min(1.0, least + _AHEAD + tolerance)
            waiting = [attempt for attempt in every if attempt.is_open(goal, tolerance)]
            if upper == 1 and reply and all(attempt.has_plan for attempt in waiting):
                upper = float(reply().upper)
            control.report(f"Village's guarantee between {lower:.6f} and {upper:.6f}")
            for attempt in every:
                if not attempt.is_open(upper, tolerance):
                    attempt.release()
            if upper - lower <= tolerance and all(attempt.has_plan for attempt in waiting):
                break
            if (
                not waiting
                or control.stopped
                or (control.time_limit is None and work > budget.work)
            ):
                break
            waiting.sort(key=attrgetter("has_plan", "lower"))
            whole = [attempt for attempt in waiting if attempt.gives_upper_bounds]
            second = whole[:1] if waiting[0].has_plan else []  # Until then the lower bound is 0.
            batch = list(dict.fromkeys([waiting[0], *second, *waiting]))[:_THREADS]
            if sum(a.entries or _FIRST_GRAPH * a.has_plan for a in batch) > budget.at_once:
                del batch[1:]
            if in_turns or not waiting[0].has_plan:
                _make_room(every, batch, budget.entries)
            elif sum(attempt.entries for attempt in every) > budget.entries:
                break
            largest = max(attempt.entries or _UNBUILT_ENTRIES for attempt in batch)
            if largest > budget.at_once // 4:
                trim()
            rounds = [min(4, largest // a.entries) if a.entries else 1 for a in batch]
            rivals = whole[0].lower if whole else 1.0
            room = budget.entries - sum(attempt.entries for attempt in every)
            room = max(room, _FIRST_GRAPH) if in_turns else room
            a_turn = partial(advance, goal=goal, rivals=rivals, room=room)
            work += max(threads.map(a_turn, batch, rounds))
        list(threads.map(lambda attempt: _finish(attempt, lower, upper, tolerance, exact), every))
    trim()


def _make_room(every: Sequence[Work], batch: Sequence[Work], most: int) -> None:
    """Take the profiles that are furthest ahead out of training, until the batch has room."""
    wanted = _FIRST_GRAPH * sum(not attempt.entries for attempt in batch)
    for attempt in sorted(every, key=attrgetter("lower"), reverse=True):
        if attempt not in batch and sum(one.entries for one in every) + wanted > most:
            attempt.release()


def _finish(attempt: Work, lower: float, upper: float, tolerance: float, exact: bool) -> None:
    """Shorten a plan's table with a little of the room that the bounds leave."""
    attempt.release()
    own = _room(attempt.upper - attempt.lower, tolerance)
    shared = min(_room(upper - lower, tolerance), _MOST_THINNING)
    if upper - lower > tolerance and attempt.lower > lower:
        shared = 0.0  # The profile that is named as the most harmful stays the lowest.
    least = max(attempt.lower - own, lower - shared) - _ROUNDING
    if exact:
        least = max(least, min(upper + _PROOF_ROOM, attempt.lower - _PROOF_ROOM))
    attempt.thin(least)


def _room(gap: float, tolerance: float) -> float:
    """How far a lower bound may fall without opening a closed gap, or much widening an open one."""
    return min(gap, tolerance - gap) / 2 if gap <= tolerance else gap / 60
