"""The guarantee with private talk: which methods run, and the best of what they prove."""

from contextlib import suppress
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
_SECONDS_FOR_A_FLOOR: Final = 15.0
_LONGEST_FLOOR: Final = 60.0
_FLOOR_TOLERANCE: Final = 5e-3


def solve(
    config: MansionConfig, options: Options, tolerance: float, control: Control
) -> tuple[str, list[ProfileBounds]]:
    """The method's name, and bounds for each profile in the order of `claim_profiles`."""
    if tree.fits(config, quickly=False):
        return options.method or "lp", tree.solve(config, options, control)
    from werewolf_solver.mansion.private import guarantee
    from werewolf_solver.mansion.private.attempt import check_size

    unlimited = control.time_limit is None
    if unlimited:
        control = Budget(control, _LONGEST_RUN - control.elapsed)
    if tree.within_reach(config):
        known = tree.solve(config, options, control)
        if min(one.upper for one in known) - min(one.lower for one in known) > tolerance:
            with suppress(TooLargeError):
                return "sampled_cfr", guarantee.solve(config, tolerance, control, known, unlimited)
        return options.method or "lp", known
    check_size(config)
    floor = _open_floor(config, control)
    return "sampled_cfr", guarantee.solve(config, tolerance, control, floor, unlimited)


def _open_floor(config: MansionConfig, control: Control) -> list[ProfileBounds]:
    """Plans for open talk, which secure as much in private. Their replies would not hold."""
    if control.remaining >= _SECONDS_FOR_A_FLOOR:
        from werewolf_solver.mansion.public import guarantee as public

        share = Budget(control, min(control.remaining / 2, _LONGEST_FLOOR), lambda _: None)
        control.report("finding the plans for open talk, as a floor")
        with suppress(TooLargeError):
            found = public.solve(
                msgspec.structs.replace(config, talk="open"), _FLOOR_TOLERANCE, share
            )
            return [replace(one, upper=1, reply=None, iterations=0) for one in found]
    return [ProfileBounds(profile) for profile in claim_profiles(config)]
