"""The Village's guarantee: the choice of method, and the result."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import splits_by_claims
from werewolf_models.mansion.facts import VILLAGER
from werewolf_models.mansion.game import Mansion
from werewolf_solver._run import Answer, Control, Options
from werewolf_solver.engine.clock import working_seconds
from werewolf_solver.formats.step_table import table_name
from werewolf_solver.mansion.bounds import (
    DEFAULT_TOLERANCE,
    Certifier,
    ProfileBounds,
    adversary_table,
    village_table,
)
from werewolf_solver.mansion.open_talk import size
from werewolf_solver.mansion.opening import first_moves
from werewolf_solver.mansion.tree import guarantee as tree
from werewolf_solver.mansion.tree.build import too_large

_NO_SMALL_TREE = 6e6
"""A tree is larger than its graph. Past so many entries, counting it would only waste time."""


def analyse(
    config: MansionConfig, options: Options, control: Control, certifier: Certifier | None
) -> Answer:
    """Bounds on the guarantee, with the two tables that prove them."""
    tolerance = DEFAULT_TOLERANCE if options.tolerance is None else options.tolerance
    started = working_seconds()
    method, profiles = _solve(config, options, tolerance, control)
    seconds = working_seconds() - started
    if options.exact and certifier is not None:
        from werewolf_solver.mansion.rational import in_fractions

        profiles = in_fractions(config, profiles, control, certifier)

    honest, profiles = profiles[0], sorted(profiles, key=lambda one: (one.lower, one.upper))
    lower, upper = profiles[0].lower, min(one.upper for one in profiles)
    proven = isinstance(lower, Fraction) and isinstance(upper, Fraction)
    guarantee = _floats(lower, upper)
    details: dict[str, Any] = {
        "tolerance": tolerance,
        "profiles": [{"claims": list(p.profile), **_floats(p.lower, p.upper)} for p in profiles],
        "honest": _floats(honest.lower, honest.upper),
        "opening": list(_openings(config, profiles)),
    }
    if proven:
        details["exact_bounds"] = {"lower": str(lower), "upper": str(upper)}
    exact = str(lower) if proven and lower == upper else None
    fields: dict[str, Any] = {
        "village_guarantee": {**guarantee, "exact": exact},
        "details": details,
    }
    if "cfr" in method:
        fields |= {"iterations": sum(one.iterations for one in profiles), "solve_seconds": seconds}
    files = {
        table_name("village"): lambda: village_table(profiles).lines(),
        table_name("adversary"): lambda: adversary_table(profiles).lines(),
    }
    return Answer(method, guarantee["upper"] - guarantee["lower"] <= tolerance, fields, files)


def _solve(
    config: MansionConfig, options: Options, tolerance: float, control: Control
) -> tuple[str, list[ProfileBounds]]:
    """The method's name, and bounds for each profile in the order of `claim_profiles`."""
    if not splits_by_claims(config):
        if not tree.within_reach(config):
            refusal = too_large("the true tree", tree.MAX_HISTORIES)
            raise TooLargeError(
                f"{refusal}. No other method takes an opening_night in which a player can die"
            )
        return options.method or "lp", tree.solve_within_reach(config, options, control)
    if options.method == "lp":
        return "lp", tree.solve(config, options, control)
    if config.talk == "private":
        from werewolf_solver.mansion.private import guarantee as private

        return private.solve(config, options, tolerance, control)
    # Where the adversary can tell the world, the graph closes sooner than all but a small tree.
    quickly = Mansion(config).informed and not options.exact and size.fits(config)
    hopeless = quickly and size.estimated_entries(config) > _NO_SMALL_TREE
    if options.method is None and not hopeless and tree.fits(config, quickly):
        return "lp", tree.solve(config, options, control)
    from werewolf_solver.mansion.open_talk import guarantee as graph

    return "cfr", graph.solve(config, tolerance, control, exact=options.exact)


def _floats(lower: float | Fraction, upper: float | Fraction) -> dict[str, float]:
    """Two bounds that have met may cross by rounding."""
    return {"lower": min(1.0, float(lower), float(upper)), "upper": min(1.0, float(upper))}


def _openings(config: MansionConfig, profiles: list[ProfileBounds]) -> Iterator[dict[str, Any]]:
    """The first move under each profile; where that costs a table, the main ones only."""
    for one in profiles:
        mixes: Iterable[Mapping[str, Mapping[str, float | Fraction]]] = []
        if one.opening:
            mixes = [{"execute": one.opening}]
        elif one.profile and one.plan is not None and (one is profiles[0] or _is_plain(one)):
            mixes = first_moves(config, village_table([one]), one.profile)
        if mix := next((mix for mix in mixes if any(mix.values())), None):
            moves = {kind: {k: float(p) for k, p in its.items()} for kind, its in mix.items()}
            yield {"claims": [c for c in one.profile if c != VILLAGER], **moves}


def _is_plain(one: ProfileBounds) -> bool:
    """Whether at most one role is claimed falsely."""
    return one.profile.count(VILLAGER) >= len(one.profile) - 1
