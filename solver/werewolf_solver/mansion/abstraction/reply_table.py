"""A reply that sees only its view, as the steps of a table. Its letters are the view's order."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver._collector import uncollected
from werewolf_solver.formats.step_table import Case, StepTable
from werewolf_solver.mansion.abstraction.views import VIEW
from werewolf_solver.mansion.graph.learner import ADVERSARY
from werewolf_solver.mansion.graph.opening import Opening, reseatings, twins_of
from werewolf_solver.mansion.graph.patterns import World
from werewolf_solver.mansion.graph.stage import Turn, outcomes
from werewolf_solver.mansion.graph.steps import Exit, listening
from werewolf_solver.mansion.seat_order import Colouring, Order, canonical, order_of, reordered

Moves = dict[Facts, int]
"""The number of the move that each turn makes, by the turn's wording."""

_UNHEEDED = (say.GUARDS, say.SHORTLISTED, say.EVERYONE_SHORTLISTED)
"""The Village's actions that change no view."""


class Outline(NamedTuple):
    """What a table needs of a graph and its tabulation, which take gigabytes on a large deck."""

    game: Mansion
    dealt: Facts
    first_turn: Facts
    stages: list[tuple[World, Facts | None]]

    @staticmethod
    def of(opening: Opening) -> "Outline":
        """Once the graph of this opening is built."""
        first_turn = opening.claims[0].outcomes[0].turns[0].described()
        stages = [(opening.world, None), *opening.table.stages()]
        return Outline(opening.table.game, opening.dealt[ADVERSARY], first_turn, stages)


@uncollected()
def write_reply(outline: Outline, moves: Moves, chances: Sequence[float], table: StepTable) -> None:
    """Add the reply's `start` row, and every step that it can reach."""
    writer, start = _Writer(outline, moves, chances, table), outline.stages[0][0].position
    seats = len(start.roles)
    wording, (colouring, *_) = canonical([(0,) * seats], outline.dealt)
    view, places = writer.view_in(start)
    onward = writer.enter(view).after(tuple(map(order_of(colouring).index, order_of(places))))
    table.start.append(Case(wording, (onward.row(seats),)))


@lru_cache(1 << 14)
def _in_order(view: Facts, seats: int) -> tuple[Facts, Colouring]:
    wording, (colouring, *_) = canonical([(0,) * seats], view)
    return wording, colouring


def _seats(view: Facts) -> int:
    return sum(fact.kind == VIEW + say.CLAIMS for fact in view)


def _images(view: Facts, facts: Facts) -> Iterator[tuple[Facts, Order]]:
    """Facts in a view's letters, with like players swapped in every way; and each swap."""
    colouring = _in_order(view, _seats(view))[1]
    _, (finer, *_) = canonical([colouring], facts)
    for image in reseatings(twins_of(colouring), finer):
        yield renamed(facts, dict(enumerate(image))), image


class _Writer:
    """Writes each view's steps after those that it leads to."""

    def __init__(
        self, outline: Outline, moves: Moves, chances: Sequence[float], table: StepTable
    ) -> None:
        self._game, self._chances, self._table = outline.game, chances, table
        self.view_in, self.enter = cache(self._find_view), cache(self._write_view)
        self._turns: dict[Facts, dict[Turn, int]] = defaultdict(dict)
        self._sequels: dict[Facts, dict[Facts, tuple[Facts, Order]]] = defaultdict(dict)
        """By view and what is then observed: the next view, and the old letters in its order."""
        for turn, move in moves.items():
            self._add_turn(turn or outline.first_turn, move)
        for world, action in outline.stages:
            self._add_stage(world, action)

    def _find_view(self, position: Position) -> tuple[Facts, Colouring]:
        """The view in its own letters, and each seat's colour in it. The dead come last."""
        return _in_order(self._game.known(position, ADVERSARY), len(position.roles))

    def _add_turn(self, turn: Facts, move: int) -> None:
        seen = tuple([fact for fact in turn if fact.kind.startswith(VIEW)])
        view, colouring = _in_order(seen, _seats(seen))
        rest = reordered(tuple([fact for fact in turn if fact not in seen]), order_of(colouring))
        for facts, _ in _images(view, rest):
            self._turns[view][Turn.of(facts)] = move

    def _add_stage(self, world: World, action: Facts | None) -> None:
        view, colouring = self.view_in(world.position)
        letters, sequels = order_of(colouring), self._sequels[view]
        done = [fact for fact in action or () if fact.kind not in _UNHEEDED]
        for after, heard, (turn,), *_ in outcomes(self._game, world, action):
            since = [fact for fact in done if not turn.move or fact not in turn.known]
            facts = reordered((*since, *heard), letters)
            if after.phase != Phase.END and facts not in sequels:
                later, places = self.view_in(after)
                order = [letters.index(seat) for seat in order_of(places)[: _seats(later)]]
                for swapped, image in _images(view, facts):
                    sequels[swapped] = later, tuple([image[letter] for letter in order])

    def _write_view(self, view: Facts) -> Exit:
        seats = _seats(view)
        heard = {
            facts: (self.enter(later).after(order),)
            for facts, (later, order) in self._sequels[view].items()
        }
        onward = listening(self._table, seats, heard, otherwise_silent=True)
        mixes: dict[Facts, dict[Facts, int]] = defaultdict(dict)
        for (known, do, _), move in self._turns[view].items():
            mixes[known if do else ()][do] = move
        if not any(map(any, mixes.values())):
            return onward
        cases = []
        for when in sorted(mixes, key=len, reverse=True):
            alike = Counter(mixes[when].values())
            rows = [
                onward.row(seats, self._chances[move] / alike[move] if do else 1, do)
                for do, move in sorted(mixes[when].items())
                if self._chances[move]
            ]
            cases.append(Case(when, tuple(rows)))
        return Exit(tuple(range(seats)), self._table.add(cases))
