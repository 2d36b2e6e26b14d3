"""The search in floats. Whatever proposes a profile, it is measured on the game's own payoffs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from werewolf_solver._run import Control, Options
from werewolf_solver.engine.accuracy import rounding_errors, without_rare_actions, worst_losses
from werewolf_solver.engine.form import Floats, Profile, SequenceForm
from werewolf_solver.engine.induction import backward_induction, decisions
from werewolf_solver.engine.response import evaluate
from werewolf_solver.formats.gambit.game import FileGame
from werewolf_solver.gamefile.standard import SMALL_GAME, Standard

_CAP = 1000  # In units: how far from the ordinary payoffs an outsize one is first put.
_FURTHEST = 1e-3  # How far past the tolerance a search in floats may aim.


@dataclass(frozen=True)
class Found:
    """A profile, each player's payoff under it, and what each would gain by a best response.

    `rounding` is how much floats may hide of each gain.
    """

    profile: Profile
    values: Sequence[Fraction]
    gains: Sequence[float | Fraction]
    rounding: Sequence[float]
    well_supported: bool
    method: str
    exact: Sequence[Sequence[Fraction]] | None = None

    def error(self, tolerances: Floats) -> float:
        """The gains or their rounding, whichever is more, each as a share of its tolerance."""
        return max(share(self.gains, tolerances), share(self.rounding, tolerances))

    def meets(self, tolerances: Floats) -> bool:
        """Whether the profile settles the game."""
        return self.well_supported and self.error(tolerances) <= 1


def share(amounts: Sequence[float | Fraction], tolerances: Floats) -> float:
    """The sum of each player's amount over that player's tolerance."""
    return sum(float(one) / its for one, its in zip(amounts, tolerances.tolist(), strict=True))


def with_offsets(game: FileGame, paid: Sequence[float | Fraction]) -> list[Fraction]:
    """Payoffs from the game's tables, as the file counts them."""
    return [Fraction(value) + offset for value, offset in zip(paid, game.offsets, strict=True)]


class Search:
    """The sources of profiles for one game, and a count of their work."""

    def __init__(
        self,
        game: FileGame,
        form: SequenceForm,
        standard: Standard,
        options: Options,
        control: Control,
    ) -> None:
        if game.constant is not None:
            form = form.with_payoffs(form.float_payoffs[:, :1] * [1.0, -1.0])
        self.game, self.form, self.standard = game, form, standard
        self.options, self.control = options, control
        self.iterations, self.solve_seconds = 0, 0.0

    def best(self) -> Found:
        """The first profile that meets the standard, or else the nearest."""
        tolerances, tried = self.standard.tolerances, []
        for profile, method in self._proposals():
            found = self._measured(profile, method)
            if found.meets(tolerances):
                return found
            tried.append(found)
        return min(tried, key=lambda one: one.error(tolerances))

    def _proposals(self) -> Iterator[tuple[Profile, str]]:
        form, general = self.form, self.game.constant is None
        if general:
            yield from self._induced()
        table, reach = form.float_payoffs, _CAP * self.standard.units
        if not general:
            reach = np.full(2, reach.min())
        middle = table[np.abs(table).argmin(axis=0), range(len(form.players))]
        capped = np.clip(table, middle - reach, middle + reach)
        if not np.array_equal(capped, table):
            # Beside an outsize payoff, floats lose the others. A smaller one mostly deters as well.
            for profile, method in self._searched(form.with_payoffs(capped)):
                for version in without_rare_actions(form, profile):
                    yield version, method
            if self.control.stopped:
                return
        yield from self._searched(form)
        if not general:
            yield from self._induced()

    def _induced(self) -> Iterator[tuple[Profile, str]]:
        form = self.form
        if self.options.method is None and (choices := decisions(form)) is not None:
            if len(self.game.leaf_outcome) <= SMALL_GAME:
                form = form.with_payoffs(self.game.exact_payoffs().tolist())
            if profile := backward_induction(form, choices, self.control):
                yield profile, "backward_induction"

    def _searched(self, form: SequenceForm) -> Iterator[tuple[Profile, str]]:
        options, standard, tolerance = self.options, self.standard, self.standard.tolerance
        if self.game.constant is not None:
            from werewolf_solver.engine.constant_sum import solve_constant_sum

            solved = solve_constant_sum(form, tolerance, self.control, method=options.method)
            self._count(solved.iterations, solved.solve_seconds)
            yield solved.strategies, solved.method
            return
        from werewolf_solver.engine.general import solve_general

        # In these units one tolerance serves every player.
        tolerance = float(standard.tolerances.min())
        form = form.with_payoffs(form.float_payoffs * (tolerance / standard.tolerances))
        most_loss = standard.most_loss and standard.most_loss * tolerance
        aim = tolerance * max(_FURTHEST, float((standard.aims / standard.tolerances).max()))
        for seed in range(options.seed, options.seed + options.starts):
            found = solve_general(form, aim, self.control, seed=seed, most_loss=most_loss)
            self._count(found.iterations, found.solve_seconds)
            yield found.strategies, found.method
            if self.control.stopped:
                return

    def _count(self, iterations: int, seconds: float) -> None:
        self.iterations += iterations
        self.solve_seconds += seconds

    def _measured(self, profile: Profile, method: str) -> Found:
        game, form, standard = self.game, self.form, self.standard
        evaluation = evaluate(form, profile)
        values = with_offsets(game, evaluation.values)
        if game.constant is not None:
            values[1] = game.constant - values[0]
        supported = standard.most_loss is None or bool(
            np.all(worst_losses(form, profile) <= standard.most_loss * standard.tolerances)
        )
        rounding = rounding_errors(form, profile)
        return Found(profile, values, evaluation.gains, rounding, supported, method)
