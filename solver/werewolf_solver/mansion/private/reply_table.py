"""The adversary's strategy on its views, as the steps of its table.

The table's letters are the seats in the order of the view that it has reached.
"""

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.facts import Facts, renamed
from werewolf_solver._collector import uncollected
from werewolf_solver.engine.form import Floats
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.graph.learner import ADVERSARY
from werewolf_solver.mansion.graph.opening import Opening, reseatings
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.seating import unpacked
from werewolf_solver.mansion.graph.stage import Turn
from werewolf_solver.mansion.graph.steps import Exit, Exits, listening
from werewolf_solver.mansion.private.recall import member_kinds
from werewolf_solver.mansion.private.views import ALIKE, VIEW_WORDS, Views
from werewolf_solver.mansion.seat_order import Order, canonical, order_of, reordered

View = tuple[int, ...]


class Reply(NamedTuple):
    """The chances of the claims and of the views' moves, with all that tells what they mean."""

    opening: Opening
    views: Views
    sequels: Ints
    sequel_ends: Ints
    chances: Floats


@uncollected()
def write_reply(reply: Reply, table: StepTable) -> None:
    """Add the `start` row of a reply, and every step that it can reach."""
    table.start += _Writer(reply, table).start()


def _twins(*seat_lists: tuple[int, ...]) -> int:
    """The mask of the seats that are like the one before them in every list."""
    rows = list(zip(*seat_lists, strict=True))
    return sum(1 << seat for seat in range(1, len(rows)) if rows[seat] == rows[seat - 1])


class _Writer:
    """Writes each view's steps after those that it leads to."""

    def __init__(self, reply: Reply, table: StepTable) -> None:
        self._reply, self._table, self._opening = reply, table, reply.opening
        (infosets, *_), chances = reply.views.moves, reply.chances[len(reply.views.first) :]
        self._moves: dict[View, list[tuple[int, int, int, float]]] = defaultdict(list)
        for move in np.flatnonzero(chances).tolist():
            infoset, pattern, signature = reply.views.moves.rows[move, :ALIKE].tolist()
            view = tuple(infosets.data[infosets.starts[infoset] :][:VIEW_WORDS].tolist())
            self._moves[view].append((move, pattern, signature, chances.item(move)))
        self._sequels = defaultdict(list)
        for sequel, (move, pattern, signature) in enumerate(reply.sequels.tolist()):
            self._sequels[move].append((sequel, pattern, signature))
        self._enter = cache(self._write_view)

    def start(self) -> list[Case]:
        """The claims. The lot that letters the players spreads them over all seats."""
        table = self._opening.table
        wording, (colouring, *_) = canonical([(0,) * table.seats], self._opening.dealt[ADVERSARY])
        letters, rows = order_of(colouring), []
        for at, (claim, view) in enumerate(self._reply.views.first.items()):
            if chance := self._reply.chances.item(at):
                outcome = self._opening.claims[claim].outcomes[0]
                order = order_of(member_kinds(table.game, outcome.after, ADVERSARY))
                onward = self._enter(view).after(tuple(map(letters.index, order)))
                rows.append(
                    onward.row(table.seats, chance, reordered(outcome.turns[0].move, letters))
                )
        return [Case(wording, tuple(rows))] if rows else []

    def _images(self, pattern: int, signature: int, twins: int, seats: int) -> dict[Facts, Order]:
        """The facts that have one signature, each with the seat that takes each part."""
        facts = self._opening.table.patterns.facts(pattern, signature, seats)
        images = reseatings(twins, unpacked(signature, seats))
        return {renamed(facts, dict(enumerate(image))): image for image in images}

    def _write_view(self, view: View) -> Exit:
        members, marks, seats, *_ = view
        parts = unpacked(members, seats), unpacked(marks, seats)
        cases: dict[Facts, list[Choice]] = defaultdict(list)
        for move, pattern, signature, chance in self._moves[view]:
            onward = self._hear(move, _twins(*parts, unpacked(signature, seats)), seats)
            images = self._images(pattern, signature, _twins(*parts), seats)
            turns = {Turn.of(facts): image for facts, image in images.items()}
            alike = Counter(turn.known for turn in turns)
            for turn, image in turns.items():
                if not turn.move:
                    return onward
                row = onward.after(image).row(seats, chance / alike[turn.known], turn.move)
                cases[turn.known].append(row)
        if not cases:
            return Exit((), None)
        step = [Case(when, tuple(cases[when])) for when in sorted(cases, key=len, reverse=True)]
        return Exit(tuple(range(seats)), self._table.add(step))

    def _hear(self, move: int, twins: int, seats: int) -> Exit:
        """The way on from a move, by what is seen."""
        heard: dict[Facts, Exits] = {}
        for sequel, pattern, signature in self._sequels[move]:
            classes, seating, later, *view = self._reply.sequel_ends[sequel].tolist()
            letters = order_of(order_of(unpacked(classes, seats)))
            living = unpacked(seating, view[2])
            order = tuple([letters[living[seat]] for seat in order_of(unpacked(later, view[2]))])
            onward = self._enter(tuple(view)).after(order)
            for facts, image in self._images(pattern, signature, twins, seats).items():
                heard[facts] = (onward.after(image),)
        return listening(self._table, seats, heard, otherwise_silent=True)
