"""The guarantee with private talk: which methods run, and the best of what they prove."""

from dataclasses import replace
from typing import Final

import msgspec

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import claim_profiles
from werewolf_solver._run import Control, Options
from werewolf_solver.engine.budget import Budget
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.tree import guarantee as tree

_LONGEST_RUN: Final = 570.0
"""Seconds, for a run without a time limit."""
_LONGEST_RESERVE: Final = 60.0
"""The seconds that the true tree must leave: it proves nothing until it has every profile."""
_SOLVED: Final = 1e-6
"""Sampling cannot narrow bounds that are this close."""
_SECONDS_FOR_A_FLOOR: Final = 15.0
_LONGEST_FLOOR: Final = 60.0
_FLOOR_TOLERANCE: Final = 5e-3


def solve(
    config: MansionConfig, options: Options, tolerance: float, control: Control
) -> tuple[str, list[ProfileBounds]]:
    """The method's name, and bounds for each profile in the order of `claim_profiles`."""
    unlimited, on_the_tree = control.time_limit is None, options.method or "lp"
    if tree.fits(config, quickly=not unlimited):
        return on_the_tree, tree.solve_within_reach(config, options, control)
    from werewolf_solver.mansion.private import guarantee
    from werewolf_solver.mansion.private.attempt import check_size

    if unlimited:
        control = Budget(control, _LONGEST_RUN - control.elapsed)
    try:
        check_size(config)
    except TooLargeError:
        if not tree.within_reach(config):
            raise
        return on_the_tree, tree.solve_within_reach(config, options, control)

    known = [ProfileBounds(profile) for profile in claim_profiles(config)]
    share = Budget(control, control.remaining - min(control.remaining / 3, _LONGEST_RESERVE))
    if tree.within_reach(config, share):
        known = tree.solve_within_reach(config, options, share)
        gap = min(one.upper for one in known) - min(one.lower for one in known)
        if gap <= max(tolerance, _SOLVED):
            return on_the_tree, known
    if not all(one.plan for one in known):
        known = _with_open_plans(config, known, control)
    return "sampled_cfr", guarantee.solve(config, tolerance, control, known, unlimited)


def _with_open_plans(
    config: MansionConfig, known: list[ProfileBounds], control: Control
) -> list[ProfileBounds]:
    """Plans for open talk secure as much in private. Their replies would not hold."""
    if control.remaining < _SECONDS_FOR_A_FLOOR:
        return known
    from werewolf_solver.mansion.open_talk import guarantee as open_talk
    from werewolf_solver.mansion.open_talk import size

    in_the_open = msgspec.structs.replace(config, talk="open")
    if not size.fits(in_the_open):
        return known
    share = Budget(control, min(control.remaining / 2, _LONGEST_FLOOR), lambda _: None)
    control.report("finding the plans for open talk, as a floor")
    return [
        replace(old, lower=new.lower, plan=new.plan, opening=new.opening)
        if new.plan and new.lower >= old.lower
        else old
        for old, new in zip(
            known, open_talk.solve(in_the_open, _FLOOR_TOLERANCE, share), strict=True
        )
    ]
