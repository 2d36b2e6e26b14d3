"""Turn a strategy of the reduced game into a step table.

The table's letters are the side's canonical ones. Its reader starts from a random lettering that
fits, so a move to one fixed letter falls uniformly on the seats that the side cannot tell apart.
Each observation gets a row for every way it can read, which re-letters it into the canonical way.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple, cast

import numpy as np

from werewolf_models.mansion.facts import DEATHS, Facts, from_text, renamed
from werewolf_solver.engine.compiler import CompiledGame
from werewolf_solver.engine.form import Floats
from werewolf_solver.engine.response import plan_of
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.seat_order import Order
from werewolf_solver.mansion.tree.game import Node
from werewolf_solver.mansion.tree.views import View, blank, lookalikes, observed, reseated


class _Ahead(NamedTuple):
    """An information set, and what the side has still to observe on the way to it."""

    observations: tuple[Facts, ...]
    infoset: int


class Strategy:
    """The part of one side's strategy that its own play can reach. It keeps no hold on the tree."""

    def __init__(
        self, game: CompiledGame[Node], side: int, seats: int, chances: Sequence[Fraction] | Floats
    ) -> None:
        player = game.form.players[side]
        self._seats = seats
        self._ahead: dict[int, list[_Ahead]] = {0: []}
        self._played: dict[int, list[tuple[float | Fraction, Facts, int]]] = {}
        read = cache(from_text)
        reached = plan_of(player, np.asarray(chances, dtype=bool).astype(np.float64))
        for infoset in np.flatnonzero(reached[player.parent]).tolist():
            since: list[Facts] = []
            for own, what in game.history(side, infoset):
                since = [] if own else [*since, cast(Facts, what)]
            self._ahead[player.parent.item(infoset)].append(_Ahead(tuple(since), infoset))
            self._played[infoset] = []
            for sequence, label in enumerate(
                game.labels(side, infoset), player.first.item(infoset)
            ):
                if chance := chances[sequence]:
                    plain = chance if isinstance(chance, Fraction) else float(chance)
                    self._played[infoset].append((plain, read(label), sequence))
                    self._ahead[sequence] = []
        self._observed = cache(observed)
        self._lookalikes = cache(lookalikes)

    def write(self, table: StepTable) -> None:
        """Add the strategy's steps and `start` rows."""
        for first in self._ahead[0]:
            view, alive = blank(self._seats), tuple(range(self._seats))
            told: Facts = ()
            for facts in first.observations:  # A `start` row tells them all, in its first letters.
                told += renamed(facts, dict(enumerate(alive)))
                living = _survivors(view, facts)
                view = reseated(self._observed(view, facts)[1], living)
                alive = tuple([alive[letter] for letter in living])
            choices = self._choices(table, view, [first._replace(observations=())])
            if len(alive) < self._seats:
                choices = tuple([_in_old_letters(one, alive, self._seats) for one in choices])
            table.start.append(Case(tuple(sorted(told)), choices))

    def _choices(self, table: StepTable, view: View, ahead: list[_Ahead]) -> tuple[Choice, ...]:
        """The rows for a side with this view: its moves, or else the way to its next step."""
        if not ahead:
            return ()
        if ahead[0].observations:
            return (Choice(next=self._step(table, view, ahead)),)
        choices = []
        for chance, move, sequence in self._played[ahead[0].infoset]:
            _, after = self._observed(view, move)
            letters: Order = ()
            following = self._ahead[sequence]
            if following and all(one.observations[:1] == (move,) for one in following):
                # The side's own execution is no news: forget the dead player at once.
                letters, following = _survivors(view, move), _by_next_observation(following)[move]
                after = reseated(after, letters)
            choices.append(Choice(chance, move, letters, self._step(table, after, following)))
        return tuple(choices)

    def _step(self, table: StepTable, view: View, ahead: list[_Ahead]) -> int | None:
        if ahead and not ahead[0].observations:
            return _add(table, view, [Case((), self._choices(table, view, ahead))])
        cases = []
        for facts, following in _by_next_observation(ahead).items():
            living = _survivors(view, facts)
            after = reseated(self._observed(view, facts)[1], living)
            choices = self._choices(table, after, following)
            readings = self._lookalikes(view, facts)
            if len(choices) > 1 and len(readings) > 1:
                choices = (Choice(next=_add(table, after, [Case((), choices)])),)
            for reading, order in readings.items():
                old = tuple([order[letter] for letter in living])
                rows = tuple([_in_old_letters(choice, old, len(order)) for choice in choices])
                cases.append(Case(reading, rows))
        return _add(table, view, cases)


def _add(table: StepTable, view: View, cases: list[Case]) -> int | None:
    return table.add(cases, f"{len(min(view))} players")


def _by_next_observation(ahead: list[_Ahead]) -> dict[Facts, list[_Ahead]]:
    groups = defaultdict(list)
    for observations, infoset in ahead:
        groups[observations[0]].append(_Ahead(observations[1:], infoset))
    return groups


def _survivors(view: View, facts: Facts) -> Order:
    dead = {seat for fact in facts if fact.kind in DEATHS for seat in (fact.seat, fact.other)}
    return tuple([seat for seat in range(len(min(view))) if seat not in dead])


def _in_old_letters(choice: Choice, old: Order, seats: int) -> Choice:
    """One row that does the work of re-lettering by `old` and then following `choice`."""
    letters = tuple([old[letter] for letter in choice.letters]) or old
    if choice.next is None or letters == tuple(range(seats)):
        letters = ()
    return choice._replace(do=renamed(choice.do, dict(enumerate(old))), letters=letters)
