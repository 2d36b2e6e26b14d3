"""The plain rules as arrays: each stage's outcomes, worked out when a graph first needs them.

A *transition* is a world and an action of the Village, up to seating. Everything in its outcomes
is seated as in the world's canonical order.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from threading import RLock
from typing import Final, NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.facts import DEAD, NOBODY, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver._run import Control
from werewolf_solver.mansion.graph.actions import Actions
from werewolf_solver.mansion.graph.lost import LostWorlds
from werewolf_solver.mansion.graph.patterns import NOTHING, Notes, Patterns, Seated, World
from werewolf_solver.mansion.graph.records import Ints, new_records
from werewolf_solver.mansion.graph.rows import Rows
from werewolf_solver.mansion.graph.seating import PatternArrays, packed
from werewolf_solver.mansion.graph.stage import (
    Outcome,
    TooWideError,
    Turn,
    marked,
    outcomes,
    taking_note,
)

ENDED: Final = -1
"""In place of the next world's pattern: the game is over, and the colouring is the winner."""
LOST: Final = -2
"""Likewise, with two sides: the Village has lost or surely will, so no state is needed."""

NEXT, HEARD, COUNT, WAYS, UNNOTED, TURNS = 0, 2, 4, 5, 6, 7
"""The columns of an outcome. NEXT and HEARD are each a pattern and a colouring, and its chance is
COUNT in WAYS. UNNOTED is the seat list with 1 for each living seat that was singled out in secret,
if the worlds keep no notes. From TURNS on, each side but the Village has the columns of a turn."""
KNOWN, MOVE, BY_DEFAULT, SEEN, TURN_COLUMNS = 0, 2, 4, 5, 7
"""What the side knows, that with its move, whether the move is a default one, and what else the
side observes in the stage."""
ALOUD: Final = -1
"""In place of the pattern that is SEEN: the side observes all that the Village does."""
_MOST_OUTCOMES: Final = 3_000_000
"""With what it takes to number them, about 1 GiB and a few minutes."""


class RuleArrays(NamedTuple):
    """What kernels read of the rules."""

    patterns: PatternArrays
    first_outcome: Ints
    """By transition, and one more."""
    outcomes: Ints


class Tabulation:
    """The table of one config, which all its graphs share. Hold `lock` to add to it.

    With `notes`, a side that cannot tell the world remembers whom it singled out in secret. That
    lets bounds meet, but makes a graph of nine players thirty times as large. Without, its strategy
    forgets. Its best response does not, so there are no twins once one has been singled out.

    Without `savings`, lost worlds and narrow lies are kept, so that a state holds just the worlds
    that a person would find possible.
    """

    def __init__(
        self, game: MansionConfig | Mansion, *, notes: bool = True, savings: bool = True
    ) -> None:
        self.game = game = game if isinstance(game, Mansion) else Mansion(game)
        self._savings, self.keeps_notes = savings, notes and not game.informed
        # With private talk, one adversary knows every liar, so to it twins hold the same card.
        knows_twins = game.informed or (game.rules.merged and not game.rules.open)
        self._parts_twins = not (knows_twins or notes)
        self.seats, self.sides = len(game.rules.deck), len(game.players) - 1
        """`sides` leaves out the Village."""
        self.patterns, self.actions = Patterns(self.game), Actions(self.game)
        self.lock = RLock()
        self.transitions = new_records(1024, 4096)
        """Each is its world's pattern, and the action's pattern and colouring."""
        self.options = Rows(3)
        """The actions of every list so far: a pattern, a colouring and the suspects needed."""
        self.listed = cache(self._list_actions)
        self.chosen = cache(self._add_options)
        self._first_outcome, self._outcomes = Rows(1), Rows(TURNS + TURN_COLUMNS * self.sides)
        self._first_outcome.append((0,))
        self._is_lost = LostWorlds(self.game)
        self._lost = cache(lambda pattern: self._is_lost(self.patterns.world(pattern).position))
        self._turn = cache(self._seat_turn)

    @property
    def size(self) -> int:
        """How many outcomes have been worked out."""
        return len(self._outcomes)

    def arrays(self, control: Control) -> RuleArrays:
        """The table, with the outcomes of every transition that has been numbered.

        A transition has none if they are too many to list. Raises TimeoutError at a stop.
        """
        for transition in self._numbered(len(self._first_outcome) - 1):
            if control.stopped:
                raise TimeoutError
            if len(self._outcomes) < _MOST_OUTCOMES:
                with suppress(TooWideError):
                    self._tabulate(*self._stage(*transition))
            self._first_outcome.append((len(self._outcomes),))
        first = self._first_outcome.array.reshape(-1)
        return RuleArrays(self.patterns.arrays, first, self._outcomes.array)

    def after(self, world: World, outcome: Outcome, action: Facts = ()) -> Seated:
        """The world that an outcome leaves, or else ENDED or LOST."""
        game, position = self.game, outcome.after
        if position.phase == Phase.END:
            winner = game.winner(position.roles)
            assert winner is not None
            return (LOST, 0) if self.sides == 1 and winner != VILLAGE else (ENDED, winner)
        notes = world.notes
        if self.keeps_notes:
            notes = _notes_after(notes, outcome, action)
        seated = self.patterns.seated_world(World(position, notes))
        return (LOST, 0) if self._savings and self._lost(seated[0]) else seated

    def _list_actions(self, public: Seated, known_liars: int, breadth: int) -> tuple[int, int]:
        """The range of the `options` in a public position."""
        first = len(self.options)
        if public[0] == NOTHING:
            self.options.append((NOTHING, 0, 0))
        else:
            position = self.patterns.position(*public)
            for facts, suspects in self.actions.listed(position, known_liars, breadth):
                self.options.append((*self.patterns.seated(facts, len(position.roles)), suspects))
        return first, len(self.options)

    def _add_options(self, actions: tuple[Seated, ...]) -> tuple[int, int]:
        """A range of the `options` that has just these actions."""
        for action in actions:
            self.options.append((*action, 0))
        return len(self.options) - len(actions), len(self.options)

    def stages(self) -> Iterator[tuple[World, Facts | None]]:
        """The world and the Village's action, if it has one, of each transition so far."""
        for transition in self._numbered(0):
            yield self._stage(*transition)[:2]

    def _numbered(self, first: int) -> list[list[int]]:
        size = self.transitions.size[0]
        return list(self.transitions.data[3 * first : 3 * size].reshape(-1, 3).tolist())

    def _stage(
        self, pattern: int, action_pattern: int, colouring: int
    ) -> tuple[World, Facts | None, set[int]]:
        """A transition's world, its action, and the seats whose orders change nothing."""
        game, world = self.game, self.patterns.world(pattern)
        if game.mover(world.position) != VILLAGE:
            return world, None, set()
        given = self.patterns.facts(action_pattern, colouring, len(world.position.roles))
        action = self.actions.completed(game.public(world.position), given)
        return world, action, {order.seat for order in action if order not in given}

    def _tabulate(self, world: World, action: Facts | None, unheeded: set[int]) -> None:
        game, seats = self.game, len(world.position.roles)
        rows: Counter[tuple[int, ...]] = Counter()
        for outcome in outcomes(game, world, action):
            after = self.after(world, outcome, action or ())
            heard = (NOTHING, 0)
            if outcome.after.phase != Phase.END:
                heard = self.patterns.seated(outcome.heard, seats)
            unnoted = 0
            if self._parts_twins:
                secret = set().union(*_notes_after(world.notes, outcome, action or ()))
                unnoted = packed([seat in secret for seat in range(seats)])
            row: tuple[int, ...] = (*after, *heard, outcome.ways, unnoted)
            for side, turn in enumerate(outcome.turns):
                if unheeded:
                    known = [f for f in turn.known if f.other == NOBODY or f.seat not in unheeded]
                    turn = turn._replace(known=tuple(known))
                seen = (ALOUD if self._savings else NOTHING, 0)  # Only lies told ALOUD are merged.
                if outcome.seen:
                    seen = self.patterns.seated(outcome.seen[side], seats)
                row += self._turn(turn, seats) + seen
            rows[row] += 1
        for same, count in rows.items():
            self._outcomes.append((*same[:COUNT], count, *same[COUNT:]))

    def _seat_turn(self, turn: Turn, seats: int) -> tuple[int, ...]:
        known = self.patterns.seated(turn.known, seats)
        move = self.patterns.seated_with(turn.known, marked(turn.move), seats)
        return (*known, *move, turn.by_default)


def _notes_after(notes: tuple[Notes, ...], outcome: Outcome, action: Facts) -> tuple[Notes, ...]:
    taken = map(taking_note, notes, outcome.turns, [action] * len(notes))
    return tuple([tuple([s for s in own if outcome.after.roles[s] != DEAD]) for own in taken])
