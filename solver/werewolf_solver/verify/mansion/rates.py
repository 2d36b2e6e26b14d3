"""The checks of win rates: with no talk, and of three sides that follow tables."""

import gc
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import has_side, splits_by_claims
from werewolf_models.mansion.game import SIDES, Mansion
from werewolf_solver.formats.following.book import Number
from werewolf_solver.verify.checks import Check
from werewolf_solver.verify.mansion import stated
from werewolf_solver.verify.mansion.no_talk import no_talk_rates
from werewolf_solver.verify.mansion.refute import Response
from werewolf_solver.verify.mansion.stated import SLACK, chance, close, fraction, matching, shown
from werewolf_solver.verify.mansion.tables import Tables, read_tables
from werewolf_solver.verify.mansion.work import OutOfWorkError, Work

_NAMES = ("the Village", "the Werewolves", "the Fox", "the Madman")
_FIGURES = ("win_probability", "deviation_gain")
_UNLISTED = 1e-3


def check_no_talk(config: MansionConfig, result: Mapping[str, Any]) -> list[Check]:
    """A result with no talk: three exact rates, and the same as decimals."""
    checks = []
    for side, name, rate in zip(SIDES, _NAMES, no_talk_rates(config), strict=False):
        exact = fraction(result["win_probability_exact"][side])
        claim = f"with no talk, the chance of {name} is"
        checks += [
            Check(f"{claim} exactly {shown(exact)}", exact == rate),
            matching(claim, chance(result["win_probability"][side]), float(rate)),
        ]
    return [*checks, Check("the result is final", result["converged"])]


def check_baseline(config: MansionConfig, result: Mapping[str, Any]) -> list[Check]:
    """The rates with no talk that stand beside another result, unless the deck is too large."""
    listed = result["details"].get("no_talk")
    if listed is None:
        return []
    rates = [chance(listed[side]) for side in SIDES]
    claim = f"with no talk, the three sides win {', '.join(map(shown, rates))}"
    return [Check(claim, all(map(close, rates, no_talk_rates(config))))]


def check_three_sides(
    folder: Path, config: MansionConfig, result: Mapping[str, Any], max_steps: int | None
) -> list[Check]:
    """The rates that the three tables give and, within the work limit, each side's best gain."""
    tables = read_tables(folder, config)
    players = tables.game.players
    gains = [chance(result["deviation_gain"][side]) for side in players]
    rates = tables.rates()
    checks = [
        matching(f"by the tables, the chance of {name} is", chance(listed), rate)
        for side, name, rate in zip(SIDES, _NAMES, rates, strict=False)
        for listed in [result["win_probability"][side]]
    ]
    playing = [side for side, name in enumerate(players) if has_side(config, name)]
    limit = max_steps or stated.WORK_LIMIT
    checks += [_gain(tables, side, rates[side], gains[side], limit) for side in playing]
    *consistent, tolerance = check_stated_rates(config, result)
    checks += stated.resting_on(checks, tolerance)
    checks += [
        _claims(tables, side, result["details"]["claims"][players[side]]) for side in playing[1:]
    ]
    return checks + consistent


def check_stated_rates(config: MansionConfig, result: Mapping[str, Any]) -> list[Check]:
    """Whether the figures agree with each other. The last check is that of the tolerance."""
    details = result["details"]
    gains = [chance(result["deviation_gain"][side]) for side in Mansion(config).players]
    totals = [
        sum(chance(one["win_probability"][side]) for side in SIDES)
        for one in (result, *details.get("starts", ()))
    ]
    whole = all(abs(total - 1) <= len(SIDES) * SLACK for total in totals)
    checks = [Check("the win rates add to 1", whole)]
    if not has_side(config, "fox"):
        checks.append(Check("with no Fox, it has nothing to gain", gains[SIDES.index("fox")] == 0))
    if "starts" in details:
        checks += _starts(result)
    elif details.get("range") is not None:
        checks.append(Check("a range comes with the starts that give it", False))
    return [*checks, stated.convergence(result, max(gains))]


def _claims(tables: Tables, side: int, entries: list[Mapping[str, Any]]) -> Check:
    """Claims that are hardly ever made may be left out."""
    listed = {tuple(entry["claims"]): chance(entry["chance"]) for entry in entries}
    mix = tables.claims(side) if splits_by_claims(tables.game.config) else {}
    return Check(
        f"the claims of {_NAMES[side]} are those of the table",
        all(close(share, mix.get(claims, 0)) for claims, share in listed.items())
        and all(share <= _UNLISTED for claims, share in mix.items() if claims not in listed),
    )


def _starts(result: Mapping[str, Any]) -> list[Check]:
    """Only one start's tables are saved, so the others can only be checked against each other."""
    details = result["details"]
    starts = details["starts"]
    met = [one for one in starts if max(one["deviation_gain"].values()) <= details["tolerance"]]
    rates = {side: [one["win_probability"][side] for one in met] for side in SIDES if met}
    saved = [
        one["claims"] == details["claims"] and all(one[key] == result[key] for key in _FIGURES)
        for one in starts
    ]
    consistent = Check(
        "the result is one of the starts listed, and the range is that of those that converged",
        any(saved)
        and met == [one for one in starts if one["converged"]]
        and (details["range"] or {}) == {side: [min(its), max(its)] for side, its in rates.items()},
    )
    others = Check("the figures of the other starts: their tables are not saved", None)
    return [consistent] if all(saved) else [consistent, others]


def _gain(tables: Tables, side: int, rate: Number, gain: float, limit: int) -> Check:
    claim = f"by deviating, {_NAMES[side]} can gain at most {shown(gain)}"
    most = float(rate + gain + SLACK)
    if most >= 1:
        return Check(claim, True)
    best = None
    with suppress(OutOfWorkError):
        best = tables.best_response(side, Work(limit), most)
    if best is None:
        gc.collect()  # The next side's search needs this one's memory.
        response = Response(tables.game, tables.books, side).practise()
        return stated.past_the_limit(claim, limit, response.refutation(most))
    if best > most + SLACK:
        return Check(f"{claim} (recomputed: {shown(best - rate)})", False)
    return Check(claim, True)
