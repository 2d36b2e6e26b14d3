"""The checks of the Village's guarantee."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import claim_profiles, liar_count, splits_by_claims
from werewolf_models.mansion.facts import VILLAGER
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._collector import uncollected
from werewolf_solver.formats.following.book import Number
from werewolf_solver.verify.checks import Check
from werewolf_solver.verify.mansion import stated
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile, within
from werewolf_solver.verify.mansion.refute import Response
from werewolf_solver.verify.mansion.stated import SLACK, chance, close, fraction, matching, shown
from werewolf_solver.verify.mansion.tables import Tables, read_tables
from werewolf_solver.verify.mansion.work import OutOfWorkError, Work

Bounds = tuple[float, float]


def check_guarantee(
    folder: Path, config: MansionConfig, result: Mapping[str, Any], max_steps: int | None
) -> list[Check]:
    """Both bounds, every claim profile's lower bound, and what the result derives from them."""
    details = result["details"]
    lower, upper = _bounds(result["village_guarantee"])
    proven = _proven(result)
    tables = read_tables(folder, config, exact=proven is not None)
    game, profiles = tables.game, _profiles(config, details["profiles"])
    *quick, tolerance = check_stated_bounds(config, result)
    quick.append(_opening(tables, details["opening"]))
    if failed := [check for check in (*quick, tolerance) if not check.passed]:
        return failed
    # With private talk the searches can take minutes, and a replay shows a gross fault at once.
    if config.talk == "private" and (
        refuted := _refuted_lower(game, Response(game, tables.books, ADVERSARY), profiles)
    ):
        return [refuted]
    limit = max_steps or stated.WORK_LIMIT
    ceiling, slack = (Fraction(upper), SLACK) if proven is None else (proven[1], Fraction(0))
    bounds = [
        *_lower_bounds(tables, profiles, lower, None if proven is None else proven[0], limit),
        _held_to(tables, ceiling, slack, limit),
    ]
    return [*bounds, *quick, *stated.resting_on(bounds, tolerance)]


def check_stated_bounds(config: MansionConfig, result: Mapping[str, Any]) -> list[Check]:
    """Whether the figures agree with each other. The last check is that of the tolerance."""
    details = result["details"]
    lower, upper = _bounds(result["village_guarantee"])
    profiles = _profiles(config, details["profiles"])
    checks = [
        Check(
            "the guarantee and the honest bounds are those of the claim profiles "
            "(of their upper bounds, a table backs only the least)",
            close(lower, min(low for low, _ in profiles.values()))
            and close(upper, min(high for _, high in profiles.values()))
            and all(low <= high + SLACK for low, high in profiles.values())
            and _bounds(details["honest"]) == profiles[claim_profiles(config)[0]],
        )
    ]
    if (proven := _proven(result)) is not None:
        same = tuple(map(float, proven)) == (lower, upper)
        checks.append(Check("the decimals are those of the fractions", same))
    return [*checks, stated.convergence(result, upper - lower)]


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


@uncollected()
def _lower_bounds(
    tables: Tables,
    profiles: Mapping[Profile, Bounds],
    lower: float,
    proven: Fraction | None,
    limit: int,
) -> list[Check]:
    """The real adversary is searched only under claims where the quick floor falls short."""
    claim = "against every claim, attack and lie, the Village's table wins"
    work = Work(max(limit, stated.WORK_LIMIT * max(1, tables.plan_rows / stated.ROWS_PER_LIMIT)))
    adversary, secured = tables.responder(ADVERSARY, work), []
    floors: list[Number] = []
    for at, (profile, (listed, _)) in enumerate(profiles.items()):
        part = _wins_against(profile)
        value: Number = 0
        stated_only = Fraction(listed) + SLACK / 2
        # The solver's adversary may have been told more than this one, if a role hides.
        enough = stated_only if tables.hides_roles else 2
        try:
            floors = floors or [1 - most for most in adversary.if_shown(list(profiles))]
            if (value := floors[at]) < listed - SLACK:
                work.limit = work.spent + limit
                value = 1 - adversary.value(profile, 1 - enough)
            elif min(value, enough) > listed + SLACK and _is_a_floor(
                tables, profile, listed, limit
            ):
                enough = stated_only
        except OutOfWorkError:
            if not (floors and tables.game.informed):
                response = Response(tables.game, tables.books, ADVERSARY).practise()
                unproven = stated.past_the_limit(f"{claim} {shown(lower)}", limit, None)
                return [_refuted_lower(tables.game, response, profiles) or unproven]
            cause = f"only {shown(value)} is proven within {limit:,} steps"
            return [Check(f"{part} {shown(listed)}: {cause}", False)]
        if not close(listed, value := min(value, enough)):
            return [matching(part, listed, value)]
        secured.append(value)
    checks = [
        matching(claim, lower, min(secured)),
        Check("it wins the stated lower bound under each claim profile", True),
    ]
    if proven is not None:
        checks.append(
            Check(f"in fractions, it wins at least {shown(proven)}", proven <= min(secured))
        )
    return checks


def _is_a_floor(tables: Tables, profile: Profile, listed: float, limit: int) -> bool:
    """Whether a true bound may stem from an adversary who is shown more, and not from damage."""
    with suppress(OutOfWorkError):
        return tables.lettered_floor(profile, Work(limit)) <= listed + SLACK
    return True


def _wins_against(profile: Profile) -> str:
    claims = f"the claims {', '.join(profile)}" if profile else "any claims"
    return f"against {claims}, the Village's table wins"


def _refuted_lower(
    game: Mansion, adversary: Response, profiles: Mapping[Profile, Bounds]
) -> Check | None:
    """The first profile's lower bound that this response refutes."""
    for profile, (listed, _) in profiles.items():
        first = within(game, profile)
        if listed > 0 and (evidence := adversary.refutation(1 - listed + SLACK, first)):
            return stated.refuted(f"{_wins_against(profile)} {shown(listed)}", evidence)
    return None


def _held_to(tables: Tables, upper: Fraction, slack: Fraction, limit: int) -> Check:
    """The solver's own search may have been cut short, so the table may do better than stated."""
    number = shown(float(upper) if slack else upper)
    claim = f"against the adversary's table, no plan wins more than {number}"
    if upper >= 1:
        return Check(claim, True)
    ceiling = float(upper + slack) if slack else upper
    most = None
    with suppress(OutOfWorkError):
        most = tables.best_response(VILLAGE, Work(limit), ceiling)
    if most is None:
        plan = Response(tables.game, tables.books, VILLAGE)
        evidence = plan.refutation(upper + SLACK) or plan.practise().refutation(upper + SLACK)
        return stated.past_the_limit(claim, limit, evidence)
    if most > upper + 2 * slack:
        return Check(f"{claim} (recomputed: {shown(most)})", False)
    return Check(claim, True)


def _opening(tables: Tables, entries: list[Mapping[str, Any]]) -> Check:
    claim = "the first execution is as the Village's table has it"
    config = tables.game.config
    if entries and not splits_by_claims(config):
        return Check(f"{claim}: with these rules it does not follow from the claims alone", False)
    for entry in entries:
        profile = (*[VILLAGER] * (liar_count(config) - len(entry["claims"])), *entry["claims"])
        if not any(
            all(_same(entry.get(kind, {}), mix.get(kind, {})) for kind in ("execute", "instead"))
            for mix in tables.first_moves(profile)
        ):
            return Check(f"{claim}: not so against the claims {', '.join(profile)}", False)
    return Check(claim, True)


def _same(listed: Mapping[str, object], mix: Mapping[str, Number]) -> bool:
    return all(close(chance(listed.get(key, 0)), mix.get(key, 0)) for key in {*listed, *mix})
