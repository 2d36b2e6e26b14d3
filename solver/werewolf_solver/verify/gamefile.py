"""Check a game file's result from the folder's copy of the game and its strategy table.

One routine serves floats and rationals alike, on arrays of either.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.formats.gambit.game import FileGame, Infoset
from werewolf_solver.formats.gambit.read import read_game
from werewolf_solver.formats.gambit.scale import without_noise
from werewolf_solver.formats.gambit.strategies import GAME_COPY, TABLE, Strategies, read_table
from werewolf_solver.formats.numbers import parse_number
from werewolf_solver.verify.checks import Check

_ROUNDING = 1e-12
_ROUNDING_PER_LEAF = 2e-16

_Sum = Callable[[list[Any]], Any]


class _Measured(NamedTuple):
    """Each player's payoff, gain from a best response, and how far rounding may move the two."""

    values: list[Any]
    gains: list[Any]
    slack: list[float]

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


def _totals(terms: NDArray[Any], edges: list[int], add: _Sum) -> list[Any]:
    return [add(terms[start:stop].tolist()) for start, stop in pairwise(edges)]


def _best(own: Sequence[Infoset], direct: Sequence[Any], add: _Sum) -> Any:
    """The most that a player can get, if each sequence directly earns this much."""
    later: dict[int, list[Any]] = {}

    def worth(sequence: int) -> Any:
        more = later.pop(sequence, None)
        return add([direct[sequence], *more]) if more else direct[sequence]

    for infoset in reversed(own):
        best = max(map(worth, range(infoset.first, infoset.first + len(infoset.actions))))
        later.setdefault(infoset.parent, []).append(best)
    return worth(0)


def _measure(game: FileGame, profile: Sequence[Sequence[Any]], payoffs: NDArray[Any]) -> _Measured:
    """Best responses by backward induction, in the arithmetic of `payoffs`."""
    kind = payoffs.dtype
    add: _Sum = sum if kind.hasobject else math.fsum
    plans = [np.array(_plan(*pair), kind) for pair in zip(game.infosets, profile, strict=True)]
    chances = np.array(game.chances, kind)
    measured = _Measured([], [], [])
    for player, own in enumerate(game.infosets):
        others = [other for other in range(len(plans)) if other != player]
        last, plan = game.leaf_sequences[player], plans[player]
        reached = np.argsort(last, kind="stable")
        for other in others:
            reached = reached[(plans[other] != 0)[game.leaf_sequences[other, reached]]]
        paid = chances[game.leaf_chance[reached]] * payoffs[game.leaf_outcome[reached], player]
        for other in others:
            paid *= plans[other][game.leaf_sequences[other, reached]]
        edges = np.searchsorted(last[reached], np.arange(len(plan) + 1)).tolist()
        direct = _totals(paid, edges, add)
        value, best = add((plan * direct).tolist()), _best(own, direct, add)
        measured.values.append(value + game.offsets[player])
        measured.gains.append(max(best - value, 0))
        if kind.hasobject:
            measured.slack.append(0.0)
            continue
        # Only payoffs that the profile or a best response meets can add to the rounding error.
        sizes = np.bincount(last[reached], np.abs(paid), len(plan))
        error = sizes * (_ROUNDING + _ROUNDING_PER_LEAF * len(last))
        slack = _best(own, (error + direct).tolist(), add) - best + float(error @ plan)
        measured.slack.append(min(slack, _ROUNDING * game.largest_payoff))
    return measured


def check(folder: Path, result: Mapping[str, Any]) -> list[Check]:
    """Recompute every number of the result."""
    details = result["details"]
    table_game = f"{GAME_COPY}.nfg" in result["files"]
    game = read_game(folder / f"{GAME_COPY}.{'nfg' if table_game else 'efg'}")
    if details["bounds"] is not None:
        game = without_noise(game)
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
    ]
    if exact:
        return [*checks, *_exact_checks(game, strategies, result)]
    found = _measure(game, strategies.floats, game.float_payoffs)
    return [*checks, *_float_checks(game, found, result)]


def _float_checks(game: FileGame, found: _Measured, result: Mapping[str, Any]) -> Iterator[Check]:
    details, slack = result["details"], sum(found.slack)
    # In a constant-sum game, either player's figures may come from the other's.
    each = found.slack if game.constant is None else [slack, slack]

    def agree(what: str, claimed: Sequence[Any], true: Sequence[Any], room: list[float]) -> Check:
        true = list(map(float, true))
        close = len(claimed) == len(true) and all(
            type(said) in (int, float) and math.isclose(said, number, rel_tol=1e-15, abs_tol=error)
            for said, number, error in zip(claimed, true, room, strict=True)
        )
        said = "" if close else f", but the result says {', '.join(map(str, claimed))}"
        return Check(f"{what}: {', '.join(f'{number:.12g}' for number in true)}{said}", close)

    nash_conv = float(sum(found.gains))
    yield agree("the players' payoffs", result["values"], found.values, each)
    yield agree("their gains from best responses", details["gains"], found.gains, each)
    yield agree("NashConv", [result["nash_conv"]], [nash_conv], [slack])
    if game.constant is not None:
        claimed = [details["bounds"][end] for end in ("lower", "upper")]
        yield agree("bounds on the game's value", claimed, list(found.bounds().values()), each)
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
            np.allclose(np.array(fractions, np.float64), floats, rtol=_ROUNDING, atol=0)
            for fractions, floats in zip(profile, strategies.floats, strict=True)
        ),
    )
    found = _measure(game, profile, game.exact_payoffs())
    yield from _float_checks(game, found, result)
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
