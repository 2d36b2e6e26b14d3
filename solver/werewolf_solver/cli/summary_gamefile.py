"""A game file's result, for a person."""

from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

_LONGEST = 70
_DIGITS = 12  # Of a bound, which is rounded outwards so that it stays true.


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "..."


def lines(result: Mapping[str, Any]) -> list[str]:
    """What each player gets, and how near the strategies are to an equilibrium."""
    details = result["details"]
    names = [
        _short(name) or f"Player {number}" for number, name in enumerate(details["players"], 1)
    ]
    kind = "1 player" if len(names) == 1 else f"{len(names)} players"
    kind += ", constant sum" if details["bounds"] else ""
    found = [
        _short(details["title"].strip() or result["config"]["file"]),
        f"{kind}; {sum(details['infosets']):,} information sets, {details['leaves']:,} leaves.",
        "",
    ]
    width = max(map(len, names))
    for name, value, exact in zip(names, result["values"], result["values_exact"], strict=True):
        proof = "" if exact is None or len(exact) > _LONGEST else f"  (exactly {exact})"
        found.append(f"  {name:<{width}}  {value + 0.0:>14.9g}{proof}")
    found += ["", *_meaning(result, names[0]), *details["notes"]]
    return [*found, f"Solved by {result['method']} in {result['seconds']:.2f} s."]


def _meaning(result: Mapping[str, Any], first: str) -> list[str]:
    details = result["details"]
    bounds = details["bounds"]
    if all(result["values_exact"]):
        found = ["Proven in rational arithmetic: no player gains by deviating."]
    else:
        found = [f"NashConv, the sum of all gains from deviating alone: {result['nash_conv']:.3g}."]
        if bounds:
            proven = ", proven in rational arithmetic" if details["exact_bounds"] else ""
            lower = Context(_DIGITS, ROUND_FLOOR).create_decimal(repr(bounds["lower"]))
            upper = Context(_DIGITS, ROUND_CEILING).create_decimal(repr(bounds["upper"]))
            found.append(f"The game's value to {first} is from {lower:g} to {upper:g}{proven}.")
    if result["nash_conv"] > details["tolerance"]:
        found.append(
            f"That misses the tolerance of {details['tolerance']:g}: it is the best found."
        )
    elif not result["converged"]:
        found.append("This did not converge: it is the best found.")
    elif not bounds:
        found.append("Other equilibria may pay the players differently.")
    return found
