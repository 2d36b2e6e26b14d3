"""A three-sided result in words, without the deck and the assumptions."""

from collections.abc import Mapping, Sequence
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_solver._words import lone_liars
from werewolf_solver.cli.rounding import rounded_up

_NAMES = {"village": "Village", "werewolves": "Werewolves", "fox": "Fox"}
_LEAST_GAIN = 1e-9  # No claim to more than floats can show.


def lines(config: MansionConfig, result: Mapping[str, Any]) -> list[str]:
    """One equilibrium's rates, gains and claims, and the range over the starts."""
    details, others = result["details"], lone_liars(config)
    sides = list(_NAMES)[: 3 if "Fox" in others else 2]
    if result["converged"]:
        heading = "Win rates in one equilibrium, with each side playing for itself:"
    else:
        heading = "No equilibrium was reached. Win rates under the best strategies found:"
    text = [heading, *(_row(result, side) for side in sides)]
    if "Madman" in others:
        most = _most(result, "madman")
        text.append(
            f"The Madman shares the Werewolves' wins, and gains at most {most} by deviating."
        )
    if not result["converged"]:
        text.append(f"A gain may be above the tolerance of {details['tolerance']:g}.")
    for side, verb in (("Werewolves", "claim"), *((other, "claims") for other in others)):
        if rows := details["claims"][side.lower()]:
            text.append(f"The {side} {verb} {_mix(rows)}.")
    if details["threats"]:
        text.append(
            "Some other claims are held off by a threat: after them, the Village plays to beat "
            "the claimant, even at its own cost."
        )
    if "starts" in details:
        text += _range(details, sides)
    elif others:
        text.append("Other equilibria can have other rates: --starts N shows a range.")
    if not others:
        text.append("Without a Fox, every equilibrium gives the Village its guarantee.")
    return text


def _most(result: Mapping[str, Any], side: str) -> str:
    return rounded_up(max(result["deviation_gain"][side], _LEAST_GAIN))


def _row(result: Mapping[str, Any], side: str) -> str:
    rate, most = result["win_probability"][side], _most(result, side)
    return f"  {_NAMES[side]:<10} {rate:7.2%}   gains at most {most} by deviating"


def _mix(rows: Sequence[Mapping[str, Any]]) -> str:
    if len(rows) == 1:
        return " and ".join(rows[0]["claims"])
    return ", or ".join(f"{' and '.join(row['claims'])} ({row['chance']:.1%})" for row in rows)


def _range(details: Mapping[str, Any], sides: Sequence[str]) -> list[str]:
    converged = sum(start["converged"] for start in details["starts"])
    count = f"{converged} of {details['starts_asked']} starts converged"
    if len(details["starts"]) < details["starts_asked"]:
        count += f" ({len(details['starts'])} ran before the stop)"
    if not converged:
        return [f"{count}."]
    return [
        f"{count}. Their rates span this range, and other equilibria may lie outside it:",
        *(
            f"  {_NAMES[side]:<10} {details['range'][side][0]:7.2%} to "
            f"{details['range'][side][1]:.2%}"
            for side in sides
        ),
    ]
