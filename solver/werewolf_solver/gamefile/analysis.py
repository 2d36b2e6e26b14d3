"""Solve a game from a Gambit file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from werewolf_models.errors import InputError
from werewolf_solver._run import Answer, Control, Options
from werewolf_solver.engine.form import Profile, SequenceForm, Treeplex
from werewolf_solver.formats.config import GameFile
from werewolf_solver.formats.gambit.game import FileGame
from werewolf_solver.formats.gambit.read import read_game
from werewolf_solver.formats.gambit.strategies import GAME_COPY, TABLE, Strategies, table_lines
from werewolf_solver.formats.numbers import MAX_DIGITS

_SMALL_FILE = 1_000_000  # Bytes.
_SMALL_GAME = 100_000  # Leaves.
_FLOAT_PRECISION = 1e-12
_LONGEST_INTEGER = 10**MAX_DIGITS


@dataclass(frozen=True)
class _Found:
    """A profile, each player's payoff under it, and what each would gain by a best response."""

    profile: Profile
    values: Sequence[Fraction]
    gains: Sequence[float | Fraction]
    method: str
    effort: dict[str, Any] = field(default_factory=dict)
    exact: Sequence[Sequence[Fraction]] | None = None


def sequence_form(game: FileGame) -> SequenceForm:
    """The engine's view of a game, with exact chances and float payoffs."""
    players = [
        Treeplex.from_widths([one.parent for one in own], [len(one.actions) for one in own])
        for own in game.infosets
    ]
    return SequenceForm.from_arrays(
        players,
        game.leaf_sequences,
        game.chances,
        game.float_payoffs,
        leaf_chance=game.leaf_chance,
        leaf_outcome=game.leaf_outcome,
    )


def default_tolerance(game: FileGame) -> float:
    """Finer for tiny payoffs, and never finer than floats can tell for huge ones."""
    easy = game.constant is not None and len(game.leaf_outcome) <= _SMALL_GAME
    scale = game.largest_payoff or 1.0
    return max((1e-9 if easy else 1e-6) * min(1.0, scale), _FLOAT_PRECISION * scale, 1e-300)


def analyse(config: GameFile, options: Options, control: Control) -> Answer:
    """The value of a two-player constant-sum game; for any other, the best profile found."""
    if os.path.isfile(config.path) and os.path.getsize(config.path) > _SMALL_FILE:
        control.report(f"Reading {config.path}")
    game = read_game(config.path)
    if options.method == "lp" and game.constant is None:
        raise InputError(
            f"the method lp needs a two-player constant-sum game, and {config.path} is not one"
        )
    tolerance = options.tolerance or default_tolerance(game)
    form = sequence_form(game)
    search = _search_general if game.constant is None else _search_constant_sum
    found = search(game, form, tolerance, options, control)
    if options.exact and not control.stopped:
        found = _proven(game, form.with_payoffs(game.exact_payoffs().tolist()), found, control)
    proven = found.exact is not None and not any(found.gains)
    cut_short = options.exact and not proven and control.stopped
    nash_conv = float(sum(found.gains))
    fields = {
        **found.effort,
        "values": [float(value) for value in found.values],
        "values_exact": [str(value) if proven else None for value in found.values],
        "nash_conv": nash_conv,
        "details": _details(game, found, tolerance, unproven=options.exact and not proven),
    }
    files = {
        TABLE: lambda: table_lines(
            game, Strategies([strategy.tolist() for strategy in found.profile], found.exact)
        ),
        GAME_COPY + game.suffix: lambda: iter([game.text]),
    }
    return Answer(found.method, nash_conv <= tolerance and not cut_short, fields, files)


def _with_offsets(game: FileGame, paid: Sequence[float | Fraction]) -> list[Fraction]:
    return [Fraction(value) + offset for value, offset in zip(paid, game.offsets, strict=True)]


def _effort(method: str, iterations: int, seconds: float) -> dict[str, Any]:
    return {"iterations": iterations, "solve_seconds": seconds} if "cfr" in method else {}


def _search_constant_sum(
    game: FileGame, form: SequenceForm, tolerance: float, options: Options, control: Control
) -> _Found:
    from werewolf_solver.engine.constant_sum import solve_constant_sum

    found = solve_constant_sum(form, tolerance, control, method=options.method)
    rest = (game.constant or 0) - sum(game.offsets) - Fraction(found.value)
    return _Found(
        found.strategies,
        _with_offsets(game, (found.value, rest)),
        (found.upper - found.value, found.value - found.lower),
        found.method,
        _effort(found.method, found.iterations, found.solve_seconds),
    )


def _search_general(
    game: FileGame, form: SequenceForm, tolerance: float, options: Options, control: Control
) -> _Found:
    from werewolf_solver.engine.general import solve_general

    best = solve_general(form, tolerance, control, seed=options.seed)
    for start in range(1, options.starts):
        if best.converged or control.stopped:
            break
        found = solve_general(form, tolerance, control, seed=options.seed + start)
        best = min(best, found, key=lambda one: one.evaluation.nash_conv)
    effort = _effort(best.method, best.iterations, best.solve_seconds)
    values = _with_offsets(game, best.evaluation.values)
    return _Found(best.strategies, values, best.evaluation.gains, best.method, effort)


def _proven(game: FileGame, form: SequenceForm, found: _Found, control: Control) -> _Found:
    """Rational strategies, measured in rationals; or `found`, if there are none to write down."""
    from werewolf_solver.engine.exact import prove
    from werewolf_solver.engine.general import prove_equilibrium
    from werewolf_solver.engine.rational import exact_evaluate

    control.report("Proving in rational arithmetic")
    if game.constant is None:
        exact = prove_equilibrium(form, found.profile, control)
    else:
        exact = prove(form, found.profile, control).strategies
    if exact is None or not all(map(_printable, exact)):
        return found
    values, best = (_with_offsets(game, paid) for paid in exact_evaluate(form, exact))
    gains = [most - value for most, value in zip(best, values, strict=True)]
    if not _printable([*values, *best, values[0] - gains[-1], sum(gains, Fraction())]):
        return found
    profile = tuple(np.array(strategy, dtype=np.float64) for strategy in exact)
    return replace(found, profile=profile, values=values, gains=gains, exact=exact)


def _printable(numbers: Sequence[Fraction]) -> bool:
    return all(max(abs(one.numerator), one.denominator) < _LONGEST_INTEGER for one in numbers)


def _details(game: FileGame, found: _Found, tolerance: float, unproven: bool) -> dict[str, Any]:
    bounds = exact_bounds = None
    if game.constant is not None:
        value, (above, below) = found.values[0], found.gains
        bounds = {"lower": float(value - below), "upper": float(value + above)}
        if found.exact is not None:
            exact_bounds = {"lower": str(value - below), "upper": str(value + above)}
    notes = list(game.notes)
    if unproven:
        notes.append("An exact equilibrium was out of reach, or is irrational.")
    return {
        "title": game.title,
        "players": list(game.players),
        "infosets": [len(own) for own in game.infosets],
        "leaves": len(game.leaf_outcome),
        "sha256": game.digest(),
        "tolerance": tolerance,
        "gains": [float(gain) for gain in found.gains],
        "bounds": bounds,
        "exact_bounds": exact_bounds,
        "notes": notes,
    }
