"""Solve a game from a Gambit file."""

import os
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from werewolf_models.errors import InputError
from werewolf_solver._run import Answer, Control, Options
from werewolf_solver.engine.budget import Budget
from werewolf_solver.engine.form import SequenceForm, Treeplex
from werewolf_solver.formats.config import GameFile
from werewolf_solver.formats.gambit.game import FileGame
from werewolf_solver.formats.gambit.read import read_game
from werewolf_solver.formats.gambit.scale import without_noise
from werewolf_solver.formats.gambit.strategies import GAME_COPY, TABLE, Strategies, table_lines
from werewolf_solver.formats.numbers import MAX_DIGITS
from werewolf_solver.gamefile.search import Found, Search, share, with_offsets
from werewolf_solver.gamefile.standard import Standard

_SMALL_FILE = 1_000_000  # Bytes.
_LONGEST_INTEGER = 10**MAX_DIGITS
# The reach of a proof that nobody asked for.
_MOST_LEAVES = 1_000_000
_PROOF_SECONDS = 30.0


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


def analyse(config: GameFile, options: Options, control: Control) -> Answer:
    """The value of a two-player constant-sum game; for any other, the best profile found."""
    if os.path.isfile(config.path) and os.path.getsize(config.path) > _SMALL_FILE:
        control.report(f"Reading {config.path}")
    game = without_noise(read_game(config.path))
    if options.method == "lp" and game.constant is None:
        raise InputError(
            f"the method lp needs a two-player constant-sum game, and {config.path} is not one"
        )
    form, standard = sequence_form(game), Standard.of(game, options.tolerance)
    search = Search(game, form, standard, options, control)
    found = search.best()
    if options.exact and not control.stopped:
        found = _proven(game, form, found, control)
    elif not control.stopped and _needs_proof(game, found, standard, options):
        exact = _proven(game, form, found, Budget(control, _PROOF_SECONDS))
        found = min(exact, found, key=lambda one: one.error(standard.aims))
    proven = found.exact is not None and not any(found.gains)
    cut_short = options.exact and not proven and control.stopped
    notes = [*game.notes, *_doubts(found, standard)]
    if options.exact and not proven:
        notes.append("An exact equilibrium was out of reach, or is irrational.")
    effort = {"iterations": search.iterations, "solve_seconds": search.solve_seconds}
    fields = {
        **(effort if "cfr" in found.method else {}),
        "values": [float(value) for value in found.values],
        "values_exact": [str(value) if proven else None for value in found.values],
        "nash_conv": float(sum(found.gains)),
        "details": _details(game, found, standard.tolerance, notes),
    }
    files = {
        TABLE: lambda: table_lines(
            game, Strategies([strategy.tolist() for strategy in found.profile], found.exact)
        ),
        GAME_COPY + game.suffix: lambda: iter([game.text]),
    }
    return Answer(found.method, found.meets(standard.tolerances) and not cut_short, fields, files)


def _needs_proof(game: FileGame, found: Found, standard: Standard, options: Options) -> bool:
    """Whether floats have left the game open."""
    if len(game.leaf_outcome) > _MOST_LEAVES or (
        options.method == "cfr" and game.constant is not None
    ):
        return False
    return not found.meets(standard.aims)


def _doubts(found: Found, standard: Standard) -> Iterator[str]:
    """Why a profile does not settle the game, where its NashConv does not tell."""
    if share(found.rounding, standard.tolerances) > 1:
        yield (
            "Floats cannot settle this game: "
            f"rounding may have moved these figures by {sum(found.rounding):.1g}."
        )
    if sum(found.gains) > standard.tolerance:
        return
    if share(found.gains, standard.tolerances) > 1:
        yield "The gains are not small on the scale of each player's own payoffs."
    elif not found.well_supported:
        yield "A rarely reached move is a clear mistake, so every equilibrium may be far from this."


def _proven(game: FileGame, form: SequenceForm, found: Found, control: Control) -> Found:
    """Rational strategies, measured in rationals; or `found`, if there are none to write down."""
    from werewolf_solver.engine.exact import prove
    from werewolf_solver.engine.general import prove_equilibrium
    from werewolf_solver.engine.rational import exact_evaluate

    control.report("Proving in rational arithmetic")
    form = form.with_payoffs(game.exact_payoffs().tolist())
    if game.constant is None:
        exact = prove_equilibrium(form, found.profile, control)
    else:
        exact = prove(form, found.profile, control).strategies
    if exact is None or not all(map(_printable, exact)):
        return found
    values, best = (with_offsets(game, paid) for paid in exact_evaluate(form, exact))
    gains = [most - value for most, value in zip(best, values, strict=True)]
    if not _printable([*values, *best, values[0] - gains[-1], sum(gains, Fraction())]):
        return found
    profile = tuple(np.array(strategy, dtype=np.float64) for strategy in exact)
    return Found(profile, values, gains, [0.0] * len(gains), True, found.method, exact)


def _printable(numbers: Sequence[Fraction]) -> bool:
    return all(max(abs(one.numerator), one.denominator) < _LONGEST_INTEGER for one in numbers)


def _details(game: FileGame, found: Found, tolerance: float, notes: list[str]) -> dict[str, Any]:
    bounds = exact_bounds = None
    if game.constant is not None:
        value, (above, below) = found.values[0], found.gains
        bounds = {"lower": float(value - below), "upper": float(value + above)}
        if found.exact is not None:
            exact_bounds = {"lower": str(value - below), "upper": str(value + above)}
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
