"""Search for an equilibrium of a game with any number of players and any payoffs.

CFR has no guarantee here, but it is cheap and often lands on one. A barrier path nearly always
does, and Lemke's algorithm always does for two players. Whatever proposes a profile, it is judged
only by what is measured: its NashConv and, if asked, the most that a move in play loses.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.accuracy import without_rare_actions, worst_losses
from werewolf_solver.engine.budget import Budget
from werewolf_solver.engine.cfr import RULES, Variant, fresh_state
from werewolf_solver.engine.cfr_kernels import Matrix, iterate_general
from werewolf_solver.engine.clock import starting_up, working_seconds
from werewolf_solver.engine.form import Profile, SequenceForm, Treeplex, indices
from werewolf_solver.engine.layout import layout_of
from werewolf_solver.engine.response import Evaluation, best_response, evaluate, plans_of

Method: TypeAlias = Literal["cfr", "cfr+homotopy", "cfr+lemke"]

_ROUNDS = 6
_FIRST_ITERATIONS = 1000
_CFR_WORK = 20_000_000_000  # Leaves and sequences that all CFR runs together may visit.
_SLICE_WORK = 50_000_000
_PATH_WORK = 400_000_000  # Matrix entries that all paths together may handle.
_PATH_STEPS = 3000
_PATH_SEQUENCES = 20_000
_PATH_ENTRIES = 5_000_000
_LEMKE_SECONDS = 30.0
_NOISE = 2e-15  # In units of the largest payoff, a smaller NashConv is rounding error.
_DENOMINATORS = (10**2, 10**4, 10**6)


@dataclass(frozen=True)
class GeneralSolution:
    """The best profile found, and its payoffs and best responses."""

    strategies: Profile
    evaluation: Evaluation
    converged: bool
    method: Method
    iterations: int
    solve_seconds: float


class _Search:
    """Sources of profiles, and the best one so far."""

    def __init__(
        self,
        form: SequenceForm,
        tolerance: float,
        control: Control,
        seed: int,
        most_loss: float | None,
    ) -> None:
        self.form, self.control, self.seed, self.most_loss = form, control, seed, most_loss
        self.random = np.random.default_rng(abs(seed))
        table = form.float_payoffs
        self.goal = max(tolerance, _NOISE * float(np.abs(table).max(initial=0.0)))
        spread = np.ptp(table, axis=0)
        scaled = (table - table.min(axis=0)) / np.where(spread > 0, spread, 1.0)
        self.payoffs = form.with_payoffs(scaled).leaf_weights
        self.profile = form.uniform()
        self.evaluation = evaluate(form, self.profile)
        self.settled = self._settles(self.profile, self.evaluation)
        self.method: Method = "cfr"
        self.iterations = self.path_work = 0

    @property
    def finished(self) -> bool:
        return self.settled or self.control.stopped

    def _settles(self, profile: Profile, evaluation: Evaluation) -> bool:
        return evaluation.nash_conv <= self.goal and (
            self.most_loss is None
            or max(worst_losses(self.form, profile)) <= max(self.most_loss, self.goal)
        )

    def offer(self, profile: Profile, method: Method) -> None:
        """Keep the profile, or a version without its rare actions, if that is the best so far."""
        for version in without_rare_actions(self.form, profile):
            evaluation = evaluate(self.form, version)
            settles = self._settles(version, evaluation)
            if settles or evaluation.nash_conv < self.evaluation.nash_conv:
                self.settled = settles
                self.profile, self.evaluation, self.method = version, evaluation, method
            if self.finished:
                break
        self.control.report(f"best NashConv so far: {self.evaluation.nash_conv:.2e}")

    def _weights(self, *, even: bool) -> Profile:
        spread = 0.0 if even else 1.0
        return tuple(self.random.lognormal(0.0, spread, own.sequences) for own in self.form.players)

    def learn(self, variant: Variant, iterations: int, *, even: bool) -> Iterator[Profile]:
        """Run CFR, yielding the last and the average profile each time the iterations double."""
        form, layout = self.form, layout_of(self.form.tree)
        work = len(form.players) * self.payoffs.size + layout.size
        iterations = min(iterations, max(100, _CFR_WORK // (2 * work)))
        if self.iterations and (self.iterations + iterations) * work > _CFR_WORK:
            return
        start = tuple(map(Treeplex.normalised, form.players, self._weights(even=even)))
        state = fresh_state(layout, layout.pack(start), layout.pack(plans_of(form, start)))
        no_matrix = Matrix(indices([]), indices([]), np.zeros(0))
        arrays = (layout.blocks, layout.leaf_sequences, self.payoffs, no_matrix, state)
        done = 0
        while done < iterations and not self.finished:
            look = min(iterations, max(50, 2 * done))
            while done < look and not self.control.stopped:
                until = min(look, done + 1 + _SLICE_WORK // work)
                iterate_general(*arrays, RULES[variant], done, until)
                self.iterations, done = self.iterations + until - done, until
            for weights in (state.strategy, state.average):
                yield tuple(map(Treeplex.normalised, form.players, layout.unpack(weights)))

    def take_turns(self) -> Iterator[Profile]:
        """Let each player in turn switch to a best response, which finds pure equilibria."""
        profile = list(self.profile)
        for _ in range(3):
            for player in range(len(profile)):
                profile[player] = best_response(self.form, player, profile).strategy
            yield tuple(profile)

    def follow_path(self) -> Iterator[Profile]:
        """Follow one barrier path, yielding a profile each time it is ten times nearer its end."""
        sequences = sum(own.sequences for own in self.form.players)
        entries = len(self.form.players) * self.payoffs.size
        if sequences > _PATH_SEQUENCES or entries > _PATH_ENTRIES or self.path_work > _PATH_WORK:
            return
        with starting_up():
            from werewolf_solver.engine.homotopy import Path

        barrier = tuple(weights / len(weights) for weights in self._weights(even=False))
        path, look = Path(self.form, self.payoffs, barrier), 1e-2
        for step, now in enumerate(path.steps()):
            if self.finished or step > _PATH_STEPS or self.path_work + path.work > _PATH_WORK:
                break
            if now < look:
                look = now / 10
                yield path.profile()
        self.path_work += path.work
        yield path.profile()

    def pivot(self) -> Iterator[Profile]:
        """Lemke's equilibrium, if the game is within its reach."""
        with starting_up():
            from werewolf_solver.engine.lemke import lemke

        if exact := lemke(self.form, Budget(self.control, _LEMKE_SECONDS)):
            yield tuple(np.array([float(share) for share in strategy]) for strategy in exact)

    def sources(self) -> Iterator[tuple[Iterator[Profile], Method]]:
        """What to try, cheapest first."""
        for attempt in range(_ROUNDS):
            iterations, even = _FIRST_ITERATIONS * 3**attempt, attempt == 0 and self.seed == 0
            yield self.learn("pdcfr+", iterations, even=even), "cfr"
            yield self.learn("dcfr", iterations, even=even), "cfr"
            yield self.take_turns(), "cfr"
            yield self.follow_path(), "cfr+homotopy"
            if attempt == 1:
                yield self.pivot(), "cfr+lemke"


def solve_general(
    form: SequenceForm,
    tolerance: float,
    control: Control,
    *,
    seed: int = 0,
    most_loss: float | None = None,
) -> GeneralSolution:
    """Bring NashConv within the tolerance if the search can, else as low as it can.

    With `most_loss`, the search also goes on while a move in play loses more than that.
    """
    began = working_seconds()
    search = _Search(form, tolerance, control, seed, most_loss)
    with np.errstate(all="ignore"):  # A lost path yields NaN, which never beats the best so far.
        for profiles, method in search.sources():
            if search.finished:
                break
            for profile in profiles:
                search.offer(profile, method)
                if search.finished:
                    break
    converged = search.settled and search.evaluation.nash_conv <= tolerance
    seconds = working_seconds() - began
    return GeneralSolution(
        search.profile, search.evaluation, converged, search.method, search.iterations, seconds
    )


def prove_equilibrium(
    form: SequenceForm, near: Profile, control: Control | None = None
) -> tuple[list[Fraction], ...] | None:
    """A rational profile whose NashConv is exactly zero, or None if none is found.

    It is `near` in simple fractions where those pass. For two players it may be another one.
    """
    from werewolf_solver.engine.lemke import lemke
    from werewolf_solver.engine.rational import Rational, exact_evaluate, fraction, rounded

    control = control or Control()

    def candidates() -> Iterator[list[list[Rational]] | None]:
        for size in _DENOMINATORS:
            yield [rounded(own, near[player], size) for player, own in enumerate(form.players)]
        yield lemke(form, Budget(control, _LEMKE_SECONDS))

    for candidate in filter(None, candidates()):
        profile = tuple(list(map(fraction, strategy)) for strategy in candidate)
        values, best = exact_evaluate(form, profile)
        if values == best:
            return profile
        if control.stopped:
            break
    return None
