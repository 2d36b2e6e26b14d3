"""The Village's guarantee on the reduced tree, one claim profile at a time.

The plan hears the claims, so the guarantee is the least of the profiles' values. Only a profile
that may be the least has to be solved; for any other, a plan that beats the least is enough.
"""

from dataclasses import replace
from fractions import Fraction

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards, claim_profiles
from werewolf_solver._run import Control, Options
from werewolf_solver.engine.cfr import solve_cfr
from werewolf_solver.engine.compiler import CompiledGame
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.engine.form import Floats, SequenceForm
from werewolf_solver.engine.response import gradient, plan_of, respond
from werewolf_solver.engine.solution import Solution, better_halves
from werewolf_solver.mansion.bounds import Profile, ProfileBounds
from werewolf_solver.mansion.tree.build import compiled, histories, size_in_words
from werewolf_solver.mansion.tree.game import Node
from werewolf_solver.mansion.tree.tables import Strategy
from werewolf_solver.mansion.tree.thinning import thinned

MAX_HISTORIES = 2.5e7  # For one profile: about 1.3e7 leaves.
_ALL_PROFILES = 1e8
_QUICK = 1e6
_SMALL_LP = 30_000  # With fewer leaves than this, the LP is as quick as any first look.
_LOOKS = (10, 50, 250)  # Iterations of CFR spent on showing that a profile is not the worst.
_TOLERANCE = 1e-4
_NOISE = 1e-12
_CLEAR = 1e-4  # A lead that survives rounding a plan to six decimals.


def fits(config: MansionConfig, quickly: bool) -> bool:
    """Whether every profile's tree is within the limits; with `quickly`, a few seconds' work."""
    room = _QUICK if quickly else _ALL_PROFILES
    for profile in claim_profiles(config):
        size = histories(config, profile, _QUICK if quickly else MAX_HISTORIES)
        room -= size
        if room < 0 or size > MAX_HISTORIES:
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
    profiles = claim_profiles(config)
    for profile in profiles:
        if (profile == profiles[0] or profile not in floors) and not _within(config, profile):
            size = size_in_words(histories(config, profile, MAX_HISTORIES), MAX_HISTORIES)
            raise TooLargeError(f"this deck is too large for the LP: {size}")
    bounds = {profile: floors.get(profile, ProfileBounds(profile)) for profile in profiles}
    run = _Run(config, options, control, bounds)
    # A first look at every profile gives true bounds early, and tells which one to finish first.
    unfinished = [profile for profile in profiles if not run.improve(profile, finish=False)]
    for profile in sorted(unfinished, key=lambda profile: bounds[profile].upper):
        run.improve(profile, finish=True)
    return list(bounds.values())


def _within(config: MansionConfig, profile: Profile) -> bool:
    return histories(config, profile, MAX_HISTORIES) <= MAX_HISTORIES


class _Run:
    """The best bounds so far for every profile."""

    def __init__(
        self,
        config: MansionConfig,
        options: Options,
        control: Control,
        bounds: dict[Profile, ProfileBounds],
    ) -> None:
        self._config, self._options, self._control = config, options, control
        self._tolerance = _TOLERANCE if options.tolerance is None else options.tolerance
        self._bounds = bounds

    @property
    def _ceiling(self) -> float | Fraction:
        return min(one.upper for one in self._bounds.values())

    def improve(self, profile: Profile, *, finish: bool) -> bool:
        """Work on one profile. Tells whether nothing is left to do for it."""
        old = self._bounds[profile]
        if self._counts(old.lower) and old.plan and old.lower >= self._ceiling and self._has_reply:
            return True
        if self._control.stopped or not _within(self._config, profile):
            return True
        floor = min(one.lower for one in self._bounds.values())
        self._control.report(
            f"guarantee in [{float(floor):.6f}, {float(self._ceiling):.6f}]: "
            f"working on the claims {', '.join(profile)}"
        )
        game = compiled(self._config, profile, self._control)
        if game is None:
            return True
        enough = float(self._ceiling) + (2 * _CLEAR if self._options.exact else 0)
        finish |= len(game.form.tree.leaf_outcome) < _SMALL_LP
        found, solved = self._search(game.form, enough, finish=finish)
        spared = found.lower >= enough and not solved
        new = self._export(game, profile, found, enough if spared else None, prove=solved)
        if self._counts(old.lower) and old.lower > new.lower:
            new = replace(new, lower=old.lower, plan=old.plan)
        if old.reply and old.upper < new.upper:
            new = replace(new, upper=old.upper, reply=old.reply)
        self._bounds[profile] = new
        return solved or spared

    @property
    def _has_reply(self) -> bool:
        return any(one.reply for one in self._bounds.values())

    def _counts(self, bound: float | Fraction) -> bool:
        """A proof can only use bounds that were proven."""
        return not (self._options.exact and isinstance(bound, float))

    def _search(self, form: SequenceForm, enough: float, *, finish: bool) -> tuple[Solution, bool]:
        """The best strategies found, and whether they are from a full solve."""
        method, tolerance, control = self._options.method, self._tolerance, self._control
        if len(form.tree.leaf_outcome) < _SMALL_LP:
            return solve_constant_sum(form, tolerance, control, method=method or "lp"), True
        for iterations in _LOOKS if finish else _LOOKS[:2]:
            found = solve_cfr(form, _NOISE, control, max_iterations=iterations)
            if found.lower >= enough or control.stopped:
                return found, False
            if found.upper < enough + tolerance:
                break
        if not finish:
            return found, False
        final = solve_constant_sum(form, tolerance, control, method=method)
        return better_halves(form, found, final, tolerance), True

    def _export(
        self,
        game: CompiledGame[Node],
        profile: Profile,
        found: Solution,
        enough: float | None,
        *,
        prove: bool,
    ) -> ProfileBounds:
        """Thin the strategies as far as the bounds allow, and measure what is left."""
        form, gap = game.form, found.nash_conv
        slack = min(gap, self._tolerance - gap) / 4 if gap <= self._tolerance else gap / 10
        floor = found.lower - slack if enough is None else enough
        lower, plan = _thinnest(form, 0, found.strategies[0], floor - _NOISE)
        upper, reply = _thinnest(form, 1, found.strategies[1], found.upper + slack + _NOISE)
        seats = len(cards(self._config))
        if not self._options.exact:
            plan_table = Strategy(game, 0, seats, plan.tolist())
            reply_table = Strategy(game, 1, seats, reply.tolist())
            lower, upper = sorted(min(1.0, max(0.0, bound)) for bound in (lower, upper))
            return ProfileBounds(profile, lower, upper, plan_table.write, reply_table.write)
        from werewolf_solver.mansion.tree.proof import proven

        proof = proven(form, (plan, reply), self._control, optimal=prove)
        tables = (Strategy(game, side, seats, proof.strategies[side]).write for side in (0, 1))
        return ProfileBounds(profile, proof.lower, proof.upper, *tables)


def _thinnest(form: SequenceForm, side: int, strategy: Floats, goal: float) -> tuple[float, Floats]:
    """The thinnest version of a strategy whose bound is as good as `goal`, with that bound."""
    sign = 1 if side else -1
    for version in thinned(form.players[side], strategy):
        plans = [plan_of(form.players[side], version)] * 2
        direct = gradient(form, 1 - side, plans, form.leaf_weights[0])
        bound = sign * respond(form.players[1 - side], sign * direct).value
        if sign * bound <= sign * goal:
            break
    return bound, version
