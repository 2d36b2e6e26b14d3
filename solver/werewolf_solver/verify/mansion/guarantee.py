"""The checks of the Village's guarantee."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError, TooLargeError
from werewolf_models.mansion.deck import claim_profiles
from werewolf_models.mansion.facts import VILLAGER
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.verify.checks import Check
from werewolf_solver.verify.mansion import stated
from werewolf_solver.verify.mansion.book import Number
from werewolf_solver.verify.mansion.opening import Profile
from werewolf_solver.verify.mansion.stated import SLACK, chance, close, fraction, matching, shown
from werewolf_solver.verify.mansion.tables import Tables, read_tables
from werewolf_solver.verify.mansion.work import OutOfWorkError, Work

Bounds = tuple[float, float]


def check_guarantee(folder: Path, config: MansionConfig, result: Mapping[str, Any]) -> list[Check]:
    """Both bounds, every claim profile's lower bound, and what the result derives from them."""
    guarantee, details = result["village_guarantee"], result["details"]
    lower, upper = _bounds(guarantee)
    proven = _proven(result)
    tables = read_tables(folder, config, exact=proven is not None)
    profiles = _profiles(config, details["profiles"])
    secured = {profile: _secured(tables, profile, low) for profile, (low, _) in profiles.items()}
    least = min(secured.values())
    checks = [
        matching("against every claim, attack and lie, the Village's table wins", lower, least),
        _held_to(tables, Fraction(upper), SLACK) if proven is None else _held_to(tables, proven[1]),
        _each_profile(profiles, secured),
        Check(
            "the guarantee and the honest bounds are those of the claim profiles",
            close(lower, min(low for low, _ in profiles.values()))
            and close(upper, min(high for _, high in profiles.values()))
            and all(low <= high + SLACK for low, high in profiles.values())
            and _bounds(details["honest"]) == profiles[claim_profiles(config)[0]],
        ),
        _opening(tables, details["opening"]),
        stated.convergence(result, upper - lower),
    ]
    if proven is not None:
        claim = f"in fractions, the guarantee is at least {shown(proven[0])}"
        checks += [
            Check(claim, proven[0] <= least),
            Check("the decimals are those of the fractions", _same_floats(proven, (lower, upper))),
        ]
    return checks


def _bounds(entry: Mapping[str, Any]) -> Bounds:
    return chance(entry["lower"]), chance(entry["upper"])


def _proven(result: Mapping[str, Any]) -> tuple[Fraction, Fraction] | None:
    """The bounds that are stated as proven in fractions, if any are."""
    value, bounds = result["village_guarantee"]["exact"], result["details"].get("exact_bounds")
    pairs = {(fraction(value), fraction(value))} if value is not None else set()
    if bounds is not None:
        pairs.add((fraction(bounds["lower"]), fraction(bounds["upper"])))
    if len(pairs) > 1:
        raise InputError("the result's exact value is not what its exact bounds say")
    return pairs.pop() if pairs else None


def _profiles(config: MansionConfig, entries: list[Mapping[str, Any]]) -> dict[Profile, Bounds]:
    profiles = {tuple(entry["claims"]): _bounds(entry) for entry in entries}
    if len(profiles) != len(entries) or set(profiles) != set(claim_profiles(config)):
        raise InputError("the result does not list each claim profile once")
    return profiles


def _secured(tables: Tables, profile: Profile, lower: float) -> Number:
    """What the table is sure to win. The real adversary is searched only if the floor is short."""
    floor = tables.floor(profile)
    if floor >= lower - SLACK:
        return floor
    try:
        return tables.secured(profile, Work(stated.WORK_LIMIT))
    except OutOfWorkError:
        raise TooLargeError(
            f"against the claims {', '.join(profile)}, only {shown(floor)} of the stated "
            f"{shown(lower)} is proven within {stated.WORK_LIMIT:,} steps"
        ) from None


def _held_to(tables: Tables, upper: Fraction, slack: Fraction = Fraction(0)) -> Check:
    """The solver's own search may have been cut short, so the table may do better than stated."""
    number = shown(float(upper) if slack else upper)
    claim = f"against the adversary's table, no plan wins more than {number}"
    if upper >= 1:
        return Check(claim, True)
    ceiling = float(upper + slack) if slack else upper
    try:
        most = tables.best_response(VILLAGE, Work(stated.WORK_LIMIT), ceiling)
    except OutOfWorkError:
        return stated.not_checked(claim, stated.WORK_LIMIT)
    if most > upper + 2 * slack:
        return Check(f"{claim} (recomputed: {shown(most)})", False)
    return Check(claim, True)


def _same_floats(proven: tuple[Fraction, Fraction], bounds: Bounds) -> bool:
    return (float(proven[0]), float(proven[1])) == bounds


def _each_profile(profiles: Mapping[Profile, Bounds], secured: Mapping[Profile, Number]) -> Check:
    for profile, (lower, _) in profiles.items():
        if not close(lower, secured[profile]):
            claim = f"against the claims {', '.join(profile)}, the Village's table wins"
            return matching(claim, lower, secured[profile])
    return Check("it wins the stated lower bound under each claim profile", True)


def _opening(tables: Tables, entries: list[Mapping[str, Any]]) -> Check:
    claim = "the first execution is as the Village's table has it"
    liars = tables.game.config.werewolves + tables.game.config.foxes
    for entry in entries:
        profile = (*[VILLAGER] * (liars - len(entry["claims"])), *entry["claims"])
        listed = {role: chance(share) for role, share in entry["execute"].items()}
        if not any(
            all(close(listed.get(role, 0), mix.get(role, 0)) for role in {*listed, *mix})
            for mix in tables.first_executions(profile)
        ):
            return Check(f"{claim}: not so against the claims {', '.join(profile)}", False)
    return Check(claim, True)
