"""The Village's guarantee on the reduced tree, one claim profile at a time.

The plan hears the claims, so the guarantee is the least of the profiles' values. Only a profile
that may be the least has to be solved; for any other, a plan that beats the least is enough.
The largest trees are those with many false Seers and Knights, who get orders. Such claims give
the liars away, so a *narrow* plan, with little choice of orders, most often beats the least.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards, claim_profiles, honest_profile
from werewolf_solver._run import Control, Options
from werewolf_solver.engine.budget import Budget
from werewolf_solver.engine.compiler import CompiledGame
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.bounds import DEFAULT_TOLERANCE, Profile, ProfileBounds
from werewolf_solver.mansion.tree.build import compiled, histories, too_large
from werewolf_solver.mansion.tree.game import Node
from werewolf_solver.mansion.tree.search import NOISE, by_cfr, by_lp, wins_only
from werewolf_solver.mansion.tree.tables import Strategy
from werewolf_solver.mansion.tree.thinning import thinnest

MAX_HISTORIES = 2.5e7  # For one profile: about 1.4e7 leaves, and 3.5 GiB.
_ALL_PROFILES = 1.5e8
_QUICK = 2e6
_SMALL = 4e5  # A tree of this size is solved whole without trying a narrow plan first.
_WIDER = (3, 9)
_CLEAR = 1e-7  # A lead that survives rounding a plan to fractions.


def fits(config: MansionConfig, quickly: bool) -> bool:
    """Whether every profile's tree is within the limits; with `quickly`, a few seconds' work."""
    room = _QUICK if quickly else _ALL_PROFILES
    for profile in _profiles(config):
        room -= histories(config, profile, min(room, MAX_HISTORIES))
        if room < 0:
            return False
    return True


def within_reach(config: MansionConfig, control: Control | None = None) -> bool:
    """Whether `solve` takes the deck: the honest tree fits, and a narrow one for each other.

    Counting can take many seconds. If `control` stops it, the answer is no.
    """
    room = _ALL_PROFILES
    for number, profile in enumerate(_profiles(config)):
        width = 1 if number else None
        room -= histories(config, profile, min(room, MAX_HISTORIES), width, control)
        if room < 0:
            return False
    return True


def solve(config: MansionConfig, options: Options, control: Control) -> list[ProfileBounds]:
    """Bounds for each profile, in the order of `claim_profiles`.

    They meet if the deck `fits`. Past that they still meet if narrow plans spare every profile
    whose whole tree is too large. If they secure nothing under one of those, the deck is refused.
    """
    if not within_reach(config):
        raise _refusal()
    return solve_within_reach(config, options, control)


def _refusal() -> TooLargeError:
    return TooLargeError(
        f"{too_large('the LP', MAX_HISTORIES)}. Leave out --method lp, and CFR will be used"
    )


def solve_within_reach(
    config: MansionConfig, options: Options, control: Control
) -> list[ProfileBounds]:
    """`solve`, for a deck that has been counted."""
    honest, *others = profiles = claim_profiles(config)
    run = _Run(config, options, control, profiles)
    run.improve(honest, None)
    for profile in others:
        if not control.stopped:
            run.improve(profile, None if run.within(profile, _SMALL) else 1)
    if options.method == "lp" and any(map(run.stays_at_zero, others)):
        raise _refusal()
    for profile in sorted(others, key=lambda profile: run.bounds[profile].lower):
        for width in (None, *_WIDER):
            if run.is_open(profile) and run.within(profile, MAX_HISTORIES, width):
                run.improve(profile, width)
    return list(run.bounds.values())


def _profiles(config: MansionConfig) -> Iterator[Profile]:
    """The honest profile comes before the list is made: a huge deck has millions."""
    yield honest_profile(config)
    yield from claim_profiles(config)[1:]


class _Run:
    """The best bounds so far for every profile."""

    def __init__(
        self, config: MansionConfig, options: Options, control: Control, profiles: list[Profile]
    ) -> None:
        self._config, self._options, self._control = config, options, control
        number = Fraction if options.exact else float
        self.bounds = {one: ProfileBounds(one, number(0), number(1)) for one in profiles}

    @property
    def _ceiling(self) -> float | Fraction:
        return min(one.upper for one in self.bounds.values())

    def within(self, profile: Profile, limit: float, width: int | None = None) -> bool:
        """Whether a tree is within a limit, and there was time to count it."""
        return histories(self._config, profile, limit, width, self._control) <= limit

    def is_open(self, profile: Profile) -> bool:
        """Whether a profile may be the worst, has not had its whole tree, and there is time."""
        old = self.bounds[profile]
        noise = 0 if self._options.exact else 2 * NOISE
        return old.reply is None and old.lower < self._ceiling - noise and not self._control.stopped

    def stays_at_zero(self, profile: Profile) -> bool:
        """Whether the whole tree is too large, and even the wider plans then secure nothing."""
        if self.bounds[profile].lower > NOISE or self.within(profile, MAX_HISTORIES):
            return False
        for width in _WIDER:
            if self.is_open(profile) and self.within(profile, MAX_HISTORIES, width):
                self.improve(profile, width)
        return self.bounds[profile].lower <= NOISE and self.is_open(profile)

    def improve(self, profile: Profile, width: int | None) -> None:
        """Work on a profile's tree, whole or narrow, and keep the better plan."""
        old, ceiling = self.bounds[profile], self._ceiling
        floor = min(one.lower for one in self.bounds.values())
        claims = "+".join(profile) or "any claims"
        prefix = f"guarantee in [{float(floor):.6f}, {float(ceiling):.6f}], {claims}: "
        control = Budget(self._control, None, lambda line: self._control.report(prefix + line))
        control.report("building the tree")
        if game := compiled(self._config, profile, width, control):
            seats = len(cards(self._config))
            new = _solved(
                game, seats, profile, ceiling, self._options, control, whole=width is None
            )
            if old.lower > new.lower:
                new = replace(new, lower=old.lower, plan=old.plan)
            self.bounds[profile] = replace(new, iterations=old.iterations + new.iterations)


def _solved(
    game: CompiledGame[Node],
    seats: int,
    profile: Profile,
    ceiling: float | Fraction,
    options: Options,
    control: Control,
    *,
    whole: bool,
) -> ProfileBounds:
    """Solve a tree, or show that it is above the ceiling. Only a whole one bounds from above."""
    form = wins_only(game.form)
    tolerance = DEFAULT_TOLERANCE if options.tolerance is None else options.tolerance
    enough = float(ceiling) + (2 * _CLEAR if options.exact else -NOISE)
    found = (by_cfr if options.method == "cfr" else by_lp)(form, tolerance, enough, control)

    gap = found.nash_conv
    slack = min(gap, tolerance - gap) / 4 if gap <= tolerance else gap / 10
    floor = max(found.lower - slack, min(found.lower, enough))
    lower, plan = thinnest(form, 0, found.strategies[0], floor - NOISE, control.stopped)
    upper, reply = thinnest(
        form, 1, found.strategies[1], found.upper + slack + NOISE, control.stopped
    )
    lower, upper = sorted(min(1.0, max(0.0, bound)) for bound in (lower, upper))
    bounds = ProfileBounds(profile, lower, upper, iterations=found.iterations)
    strategies: Sequence[Sequence[Fraction] | Floats] = plan, reply
    if options.exact:
        from werewolf_solver.mansion.tree.proof import proven

        may_be_worst = lower < ceiling + _CLEAR and (whole or lower > ceiling - _CLEAR)
        proof = proven(form, (plan, reply), control, optimal=may_be_worst)
        bounds, strategies = replace(bounds, lower=proof.lower, upper=proof.upper), proof.strategies
    bounds = replace(bounds, plan=Strategy(game, 0, seats, strategies[0]).write)
    if not whole:
        return replace(bounds, upper=Fraction(1) if options.exact else 1.0)
    return replace(bounds, reply=Strategy(game, 1, seats, strategies[1]).write)
