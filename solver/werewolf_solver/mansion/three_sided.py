"""The three-sided result: pick a method, run it from each start, and report the best."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError, TooLargeError
from werewolf_models.mansion.deck import has_side, splits_by_claims
from werewolf_models.mansion.game import SIDES
from werewolf_solver._run import Answer, Control, Options
from werewolf_solver.mansion.equilibrium import ClaimMix, Equilibrium
from werewolf_solver.mansion.tree import three_sided as tree

DEFAULT_TOLERANCE = 1e-3
_SEEDS_APART = 1000
"""At least the most starts of a run, so that runs with different seeds share no start."""

_PLAYERS = (*SIDES, "madman")

Method = Callable[[MansionConfig, float, Control, int], Equilibrium]


def analyse(config: MansionConfig, options: Options, control: Control) -> Answer:
    """The first start that converged, or else the best; and the range over all that converged."""
    tolerance = DEFAULT_TOLERANCE if options.tolerance is None else options.tolerance
    methods = _methods(config, options)
    shown: Equilibrium | None = None
    starts = []
    for start in range(options.starts):
        if shown is not None and control.stopped:
            break
        found = _solve(methods, config, tolerance, control, options.seed * _SEEDS_APART + start)
        if shown is None or shown.largest_gain > max(tolerance, found.largest_gain):
            shown = found
        starts.append(replace(found, files={}))
        del found  # Its tables hold its graphs, whose memory the next start needs.
    assert shown is not None

    converged = [found for found in starts if found.largest_gain <= tolerance]
    details: dict[str, Any] = {
        "tolerance": tolerance,
        "claims": _claims(shown),
        "threats": shown.threats,
    }
    if options.starts > 1:
        details["starts_asked"] = options.starts
        details["starts"] = [
            {
                **_figures(found),
                "converged": found in converged,
                "claims": _claims(found),
                "threats": found.threats,
            }
            for found in starts
        ]
        by_side = zip(SIDES, zip(*(found.rates for found in converged), strict=True), strict=False)
        details["range"] = {side: [min(rates), max(rates)] for side, rates in by_side} or None
    fields = {**_figures(shown), "details": details}
    if "cfr" in shown.method:
        fields["iterations"] = sum(found.iterations for found in starts)
        fields["solve_seconds"] = sum(found.solve_seconds for found in starts)
    return Answer(shown.method, bool(converged), fields, shown.files)


def _methods(config: MansionConfig, options: Options) -> list[Method]:
    """The methods to try in turn."""
    if options.exact:
        raise InputError(
            "--exact proves the values of two-sided games, and the three-sided result is not one: "
            "leave it out, or use analysis=guarantee"
        )
    others = [side for side in _PLAYERS[2:] if has_side(config, side)]
    if options.method == "lp" and others:
        raise InputError(
            f"--method lp needs two sides, and with a {others[0].title()} the three-sided result "
            "has more: use --method cfr, or analysis=guarantee"
        )
    if options.method == "lp" or not splits_by_claims(config):
        return [tree.solve]
    package = "open_sides.search" if config.talk == "open" else "private.three_sided"
    if config.talk == "open" and options.method == "cfr":
        return [_method(package)]
    if not tree.fits(config):
        return [_method(package)]
    return [tree.solve, _method(package)] if config.talk == "open" else [tree.solve]


def _method(package: str) -> Method:
    """A method that is imported only if it runs."""

    def solve(config: MansionConfig, tolerance: float, control: Control, seed: int) -> Equilibrium:
        method: Method = import_module(f"werewolf_solver.mansion.{package}").solve
        return method(config, tolerance, control, seed)

    return solve


def _solve(
    methods: list[Method], config: MansionConfig, tolerance: float, control: Control, seed: int
) -> Equilibrium:
    best = methods[0](config, tolerance, control, seed)
    for method in methods[1:]:
        if best.largest_gain <= tolerance or control.stopped:
            break
        try:
            other = method(config, tolerance, control, seed)
        except TooLargeError:
            continue
        best = min(best, other, key=lambda found: found.largest_gain)
    return best


def _figures(found: Equilibrium) -> dict[str, Any]:
    """The rates and the gains, kept between 0 and 1 against rounding."""
    return {
        name: {
            side: min(1.0, max(0.0, float(v))) for side, v in zip(_PLAYERS, values, strict=False)
        }
        for name, values in (("win_probability", found.rates), ("deviation_gain", found.gains))
    }


def _claims(found: Equilibrium) -> dict[str, Any]:
    mixes = (found.werewolf_claims, found.fox_claims, found.madman_claims)
    return dict(zip(_PLAYERS[1 : len(found.gains)], map(_listed, mixes), strict=False))


def _listed(mix: ClaimMix) -> list[dict[str, Any]]:
    likeliest_first = sorted(mix.items(), key=lambda item: (-item[1], item[0]))
    return [{"claims": list(claims), "chance": chance} for claims, chance in likeliest_first]
