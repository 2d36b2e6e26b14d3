"""Timing, ratios with their spread, and Markdown tables."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

_SHORTEST = 0.05


def cpu_seconds(job: Callable[[], object]) -> float:
    """What one call costs. A quick job is repeated until the clock can be trusted."""
    began, calls = time.process_time(), 0
    while (spent := time.process_time() - began) < _SHORTEST or not calls:
        job()
        calls += 1
    return spent / calls


def figure(number: float) -> str:
    """About three significant digits, without an exponent."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def median(seconds: Iterable[float], unit: float) -> str:
    """The median of some times, in the given unit."""
    return figure(statistics.median(seconds) / unit)


@dataclass(frozen=True)
class Ratio:
    """One time over another, round by round."""

    above: Sequence[float]
    below: Sequence[float]

    @property
    def rounds(self) -> list[float]:
        return [above / below for above, below in zip(self.above, self.below, strict=True)]

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    def __str__(self) -> str:
        return f"{figure(self.median)} ({figure(min(self.rounds))} to {figure(max(self.rounds))})"


def verdict(target: str, met: bool) -> str:
    """A target and whether it holds."""
    return f"{target}: {'met' if met else '**not met**'}"


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A titled Markdown table."""
    lines = ("| " + " | ".join(cells) + " |" for cells in (header, ["---"] * len(header), *rows))
    return f"### {title}\n\n" + "\n".join(lines) + "\n"
