"""The Village's guarantee on the reduced tree, one claim profile at a time.

The plan hears the claims, so the guarantee is the least of the profiles' values. Only a profile
that may be the least has to be solved; for any other, a plan that beats the least is enough.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards, claim_profiles
from werewolf_models.mansion.facts import VILLAGER
from werewolf_solver._run import Control, Options
from werewolf_solver.mansion.bounds import Profile, ProfileBounds
from werewolf_solver.mansion.tree.build import compiled, histories, too_large
from werewolf_solver.mansion.tree.search import NOISE, by_cfr, by_lp, wins_only
from werewolf_solver.mansion.tree.tables import Strategy
from werewolf_solver.mansion.tree.thinning import thinnest

MAX_HISTORIES = 3e7  # For one profile: about 1.6e7 leaves.
_ALL_PROFILES = 1.5e8
_QUICK = 2e6
_TOLERANCE = 1e-4
_CLEAR = 1e-7  # A lead that survives rounding a plan to fractions.


def fits(config: MansionConfig, quickly: bool) -> bool:
    """Whether every profile's tree is within the limits; with `quickly`, a few seconds' work."""
    room = _QUICK if quickly else _ALL_PROFILES
    for profile in _profiles(config):
        room -= histories(config, profile, min(room, MAX_HISTORIES))
        if room < 0:
            return False
    return True


def solve(
    config: MansionConfig,
    options: Options,
    control: Control,
    known: list[ProfileBounds] | None = None,
) -> list[ProfileBounds]:
    """Bounds for each profile, in the order of `claim_profiles`.

    `known` holds lower bounds with their plans. A profile that is too large keeps those; if it
    has none, or if even the first profile is too large, the deck is refused.
    """
    floors = {one.profile: replace(one, upper=1, reply=None) for one in known or () if one.plan}
    profiles: list[Profile] = []
    for profile in _profiles(config):
        if not (profiles and profile in floors) and not _within(config, profile):
            raise too_large("the LP", MAX_HISTORIES)
        profiles.append(profile)
    bounds = {profile: floors.get(profile, ProfileBounds(profile)) for profile in profiles}
    for profile, old in bounds.items():
        floor = min(one.lower for one in bounds.values())
        ceiling = min(one.upper for one in bounds.values())
        # A proof can only use a bound that was proven.
        usable = old.plan and not (options.exact and isinstance(old.lower, float))
        spared = usable and old.lower >= ceiling and profile != profiles[0]
        if spared or control.stopped or not _within(config, profile):
            continue
        prefix = f"guarantee in [{float(floor):.6f}, {float(ceiling):.6f}], {'+'.join(profile)}: "
        new = _solve_profile(config, profile, ceiling, options, _Prefixed(control, prefix))
        if new and usable and old.lower > new.lower:
            new = replace(new, lower=old.lower, plan=old.plan)
        bounds[profile] = new or old
    return list(bounds.values())


def _profiles(config: MansionConfig) -> Iterator[Profile]:
    """The honest profile comes before the list is made: a huge deck has millions."""
    yield (VILLAGER,) * (config.werewolves + config.foxes)
    yield from claim_profiles(config)[1:]


def _within(config: MansionConfig, profile: Profile) -> bool:
    return histories(config, profile, MAX_HISTORIES) <= MAX_HISTORIES


class _Prefixed(Control):
    """The run's clock, with the overall bounds before each line of progress."""

    def __init__(self, run: Control, prefix: str) -> None:
        super().__init__(progress=lambda line: run.report(prefix + line))
        self._run = run

    @property
    def remaining(self) -> float:
        return self._run.remaining


def _solve_profile(
    config: MansionConfig,
    profile: Profile,
    ceiling: float | Fraction,
    options: Options,
    control: Control,
) -> ProfileBounds | None:
    """Solve the profile or show that it is above the ceiling. None if stopped with no strategy."""
    control.report("building the tree")
    game = compiled(config, profile, control)
    if game is None:
        return None
    form = wins_only(game.form)
    tolerance = _TOLERANCE if options.tolerance is None else options.tolerance
    enough = float(ceiling) + (2 * _CLEAR if options.exact else -NOISE)
    found = (by_cfr if options.method == "cfr" else by_lp)(form, tolerance, enough, control)

    gap = found.nash_conv
    slack = min(gap, tolerance - gap) / 4 if gap <= tolerance else gap / 10
    floor = max(found.lower - slack, min(found.lower, enough))
    lower, plan = thinnest(form, 0, found.strategies[0], floor - NOISE)
    upper, reply = thinnest(form, 1, found.strategies[1], found.upper + slack + NOISE)
    seats = len(cards(config))
    if options.exact:
        from werewolf_solver.mansion.tree.proof import proven

        proof = proven(form, (plan, reply), control, optimal=lower < ceiling + _CLEAR)
        tables = [Strategy(game, side, seats, proof.strategies[side]) for side in range(2)]
        return ProfileBounds(profile, proof.lower, proof.upper, tables[0].write, tables[1].write)
    lower, upper = sorted(min(1.0, max(0.0, bound)) for bound in (lower, upper))
    tables = [Strategy(game, side, seats, own) for side, own in enumerate((plan, reply))]
    return ProfileBounds(profile, lower, upper, tables[0].write, tables[1].write)
