"""Check a game file's result from the folder's copy of the game and its strategy table.

One routine serves floats and rationals alike, on arrays of either.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.formats.gambit.game import FileGame, Infoset
from werewolf_solver.formats.gambit.read import read_game
from werewolf_solver.formats.gambit.strategies import GAME_COPY, TABLE, Strategies, read_table
from werewolf_solver.formats.numbers import parse_number
from werewolf_solver.verify.checks import Check

_ROUNDING = 1e-12


class _Measured(NamedTuple):
    """Each player's payoff, and gain from a best response."""

    values: list[Any]
    gains: list[Any]

    def bounds(self) -> dict[str, Any]:
        """What the first strategy secures and the second concedes, if the sum is constant."""
        return {"lower": self.values[0] - self.gains[1], "upper": self.values[0] + self.gains[0]}


def _mixes(own: Sequence[Infoset], numbers: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (numbers[one.first : one.first + len(one.actions)] for one in own)


def _plan(own: Sequence[Infoset], strategy: Sequence[Any]) -> list[Any]:
    """The chance that the player makes all the moves of each sequence."""
    plan = [strategy[0]]
    for infoset, mix in zip(own, _mixes(own, strategy), strict=True):
        reach = plan[infoset.parent]
        plan += [reach * share for share in mix]
    return plan


def _measure(game: FileGame, profile: Sequence[Sequence[Any]], payoffs: NDArray[Any]) -> _Measured:
    """Best responses by backward induction, in the arithmetic of `payoffs`."""
    kind = payoffs.dtype
    exact = kind.hasobject
    plans = [np.array(_plan(*pair), kind) for pair in zip(game.infosets, profile, strict=True)]
    chances = np.array(game.chances, kind)
    measured = _Measured([], [])
    for player, own in enumerate(game.infosets):
        others = [other for other in range(len(plans)) if other != player]
        reached = np.ones(len(game.leaf_outcome), np.bool_)
        for other in others:
            reached &= (plans[other] != 0)[game.leaf_sequences[other]]
        paid = chances[game.leaf_chance[reached]] * payoffs[game.leaf_outcome[reached], player]
        for other in others:
            paid *= plans[other][game.leaf_sequences[other, reached]]
        # Adding a million small floats one by one would cost more digits than the checks allow.
        direct = np.zeros(len(plans[player]), kind if exact else np.longdouble)
        np.add.at(direct, game.leaf_sequences[player, reached], paid.astype(direct.dtype))
        value = (direct * plans[player]).sum()
        best = direct.astype(kind).tolist()
        for infoset in reversed(own):
            best[infoset.parent] += max(best[infoset.first : infoset.first + len(infoset.actions)])
        value = value if exact else float(value)
        measured.values.append(value + game.offsets[player])
        measured.gains.append(max(best[0] - value, 0))
    return measured


def check(folder: Path, result: Mapping[str, Any]) -> list[Check]:
    """Recompute every number of the result."""
    details = result["details"]
    table_game = f"{GAME_COPY}.nfg" in result["files"]
    game = read_game(folder / f"{GAME_COPY}.{'nfg' if table_game else 'efg'}")
    exact = details["exact_bounds"] is not None or any(result["values_exact"])
    strategies = read_table(folder / TABLE, game, exact)
    described = {
        "title": game.title,
        "players": list(game.players),
        "infosets": [len(own) for own in game.infosets],
        "leaves": len(game.leaf_outcome),
        "sha256": game.digest(),
    }
    mixes = (
        mix for pair in zip(game.infosets, strategies.floats, strict=True) for mix in _mixes(*pair)
    )
    checks = [
        Check(
            "the folder's copy of the game is the one that the result describes",
            all(details[name] == fact for name, fact in described.items()),
        ),
        Check(
            f"the probabilities add to 1 at all {sum(details['infosets']):,} information sets",
            all(abs(math.fsum(mix) - 1) <= _ROUNDING for mix in mixes),
        ),
        *_float_checks(game, strategies, result),
    ]
    if exact:
        checks += _exact_checks(game, strategies, result)
    return checks


def _float_checks(
    game: FileGame, strategies: Strategies, result: Mapping[str, Any]
) -> Iterator[Check]:
    details = result["details"]
    found = _measure(game, strategies.floats, game.float_payoffs)
    slack = _ROUNDING * game.largest_payoff

    def agree(what: str, claimed: Sequence[Any], true: Sequence[float]) -> Check:
        close = len(claimed) == len(true) and all(
            type(said) in (int, float) and math.isclose(said, number, rel_tol=1e-15, abs_tol=slack)
            for said, number in zip(claimed, true, strict=True)
        )
        said = "" if close else f", but the result says {', '.join(map(str, claimed))}"
        return Check(f"{what}: {', '.join(f'{number:.12g}' for number in true)}{said}", close)

    nash_conv = sum(found.gains)
    yield agree("the players' payoffs", result["values"], found.values)
    yield agree("their gains from best responses", details["gains"], found.gains)
    yield agree("NashConv", [result["nash_conv"]], [nash_conv])
    if game.constant is not None:
        claimed = [details["bounds"][end] for end in ("lower", "upper")]
        yield agree("bounds on the game's value", claimed, list(found.bounds().values()))
    elif details["bounds"] is not None or details["exact_bounds"] is not None:
        yield Check("only a two-player constant-sum game has bounds on a value", False)
    if result["converged"]:
        tolerance = details["tolerance"]
        yield Check(
            f"NashConv is within the tolerance {tolerance:g}", nash_conv <= tolerance + slack
        )


def _exact_checks(
    game: FileGame, strategies: Strategies, result: Mapping[str, Any]
) -> Iterator[Check]:
    profile = strategies.exact or []
    mixes = (mix for pair in zip(game.infosets, profile, strict=True) for mix in _mixes(*pair))
    valid = all(sum(mix) == 1 and min(mix) >= 0 for mix in mixes)
    yield Check("the exact probabilities add to exactly 1", valid)
    if not valid:
        return
    yield Check(
        "the decimal probabilities are the exact ones, rounded",
        all(
            np.allclose(np.array(fractions, np.float64), floats, rtol=0, atol=_ROUNDING)
            for fractions, floats in zip(profile, strategies.floats, strict=True)
        ),
    )
    found = _measure(game, profile, game.exact_payoffs())
    if game.constant is not None:
        claimed = result["details"]["exact_bounds"]
        yield Check(
            f"in rational arithmetic, the value is from {claimed['lower']} to {claimed['upper']}",
            {end: parse_number(text) for end, text in claimed.items()} == found.bounds(),
        )
    if any(values := result["values_exact"]):
        said: list[Fraction] = list(map(parse_number, values))
        yield Check(
            f"in rational arithmetic, nobody can gain and the payoffs are {', '.join(values)}",
            said == found.values and not any(found.gains),
        )
