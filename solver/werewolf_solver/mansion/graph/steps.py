"""Steps of a table that only listen: from what is observed to the way on."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from werewolf_models.mansion.facts import LETTERS, Facts
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.seat_order import Order


class Exit(NamedTuple):
    """How a row goes on: the old seats in their new order, and the next step."""

    seating: Order
    step: int | None

    def after(self, earlier: Order) -> "Exit":
        """The same, for players who are first reseated."""
        return Exit(_then(earlier, self.seating), self.step)

    def row(self, seats: int, chance: float | Fraction = 1, do: Facts = ()) -> Choice:
        """The row of a step with this many players."""
        unchanged = self.step is None or self.seating == tuple(range(seats))
        return Choice(chance, do, () if unchanged else self.seating, self.step)


@lru_cache(maxsize=1 << 16)
def _then(earlier: Order, later: Order) -> Order:
    return tuple([earlier[seat] for seat in later])


SILENCE = Exit((), None)
Exits = tuple[Exit, ...]
"""Equally likely ways on."""


def listening(
    table: StepTable, seats: int, heard: Mapping[Facts, Exits], *, otherwise_silent: bool
) -> Exit:
    """The way into a step that goes on by what is heard.

    Unless it must be `otherwise_silent`, the step may do anything after what is not listed.
    """
    heard = {facts: _plainest(exits) for facts, exits in heard.items()}
    cases: list[tuple[Facts, Exits]] = []
    if heard and not otherwise_silent:
        common = set.intersection(*map(set, heard))
        heard = {tuple([f for f in facts if f not in common]): to for facts, to in heard.items()}
        cases.append(((), heard.get(()) or Counter(heard.values()).most_common(1)[0][0]))
    # The first `if` that holds counts. One that is put in front cannot catch a shorter one.
    shorter, size = list(cases), 0
    for facts in sorted(sorted(heard, reverse=True), key=len):
        if len(facts) > size:
            shorter, size = cases[::-1], len(facts)
        holds = set(facts).issuperset
        if heard[facts] != next((to for when, to in shorter if holds(when)), (SILENCE,)):
            cases.append((facts, heard[facts]))
    if not cases:
        return SILENCE
    if len(cases) == 1 and not cases[0][0] and len(cases[0][1]) == 1:
        return cases[0][1][0]
    step = (
        Case(when, tuple([to.row(seats, Fraction(1, len(exits))) for to in exits]))
        if len(exits) > 1
        else Case(when, (exits[0].row(seats),))
        for when, exits in reversed(cases)
    )
    return Exit(tuple(range(seats)), table.add(step))


def shuffling(table: StepTable, seats: int, twins: int, onward: Exit) -> Exit:
    """The way into steps that reletter some twins by lot, one at a time, and then go on."""
    first, unchanged = 0, tuple(range(seats))
    for seat in range(seats if onward.step else 0):
        first = first if twins >> seat & 1 else seat
        if first < seat:
            swaps = ({seat: other, other: seat} for other in range(first, seat + 1))
            orders = [tuple([swap.get(at, at) for at in unchanged]) for swap in swaps]
            rows = [onward.after(order).row(seats, Fraction(1, len(orders))) for order in orders]
            onward = Exit(unchanged, table.add([Case((), tuple(rows))]))
    return onward


def _plainest(exits: Exits) -> Exits:
    if exits[0].step is None and all(to.step is None for to in exits):
        return (SILENCE,)
    return exits[:1] if len(set(exits)) == 1 else exits


@cache
def describe(claims: tuple[str, ...]) -> str:
    """A note that tells a reader who claims what, such as ``ABC Villager, D Seer``."""
    groups = groupby(enumerate(claims), key=lambda pair: pair[1])
    return ", ".join(f"{''.join(LETTERS[s] for s, _ in run)} {claim}" for claim, run in groups)
