"""Bounds for a summary, rounded outwards so that what is printed stays true."""

import math
from collections.abc import Mapping
from decimal import ROUND_CEILING, Context

LONGEST_FRACTION = 44
"""A summary leaves a fraction of more characters than this to the JSON."""


def rounded_up(bound: float) -> str:
    """Two digits that are still an upper bound."""
    return f"{float(Context(2, ROUND_CEILING).create_decimal(repr(bound))):.1e}"


def between(bounds: Mapping[str, float]) -> str:
    """The `lower` and `upper` bounds of a chance, in percent."""
    lower = math.floor(bounds["lower"] * 1e6 + 1e-4) / 1e6
    upper = math.ceil(bounds["upper"] * 1e6 - 1e-4) / 1e6
    if upper >= 1 > lower:
        return f"at least {lower:.4%}"
    return f"{lower:.4%}" if lower == upper else f"between {lower:.4%} and {upper:.4%}"
