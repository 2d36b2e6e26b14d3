"""The plain rules, with a number for each position up to seating."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Final, NamedTuple

from werewolf_models.errors import InputError
from werewolf_models.game import CHANCE
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import DEAD, IS, Fact, Facts, to_text
from werewolf_models.mansion.game import VILLAGE, Mansion, Seen
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.book import Number
from werewolf_solver.formats.following.lettering import marks
from werewolf_solver.formats.step_table import table_name
from werewolf_solver.verify.mansion.events import Events, Numbering, classes_of, linked
from werewolf_solver.verify.mansion.opening import Profile
from werewolf_solver.verify.mansion.policies import Memories, Policies
from werewolf_solver.verify.mansion.readings import GONE, turn

_PAUSES: Final = (Phase.EXECUTE, Phase.ORDER)
"""The search pauses each day and each night, so that like beliefs meet early.

It must pause whether or not orders are given: with private talk, that is a secret.
"""
PASSING, PAUSE, CHOICE, OVER = range(4)
FORFEIT: Final = -1


class Place(NamedTuple):
    """A position. Until the first claims, also the rules that list them, and their profile."""

    position: Position
    memories: Memories
    game: Mansion
    profile: Profile


def is_unheard(position: Position, seen: Seen) -> bool:
    """Whether a move only put words together. It then counts as one with their hearing."""
    return position.phase == Phase.HEAR and not any(seen)


class Positions:
    """The first numbers are the ends, by their winners. The seats are sorted, the dead first."""

    def __init__(
        self,
        game: Mansion,
        events: Events,
        sides: Sequence[int],
        policies: Policies,
        responder: int | None,
        one: Number,
    ) -> None:
        """The `sides` follow tables."""
        self._game, self._events, self._one = game, events, one
        self._sides, self._policies, self._responder = sides, policies, responder
        self._ends = len(game.players)
        self._places: Numbering[Any] = Numbering(range(self._ends))
        self._marks = cache(self._marks_of)
        self._options = lru_cache(1 << 14)(self._options_at)
        self._arrival = cache(self._arrive)
        self._at_end = events.nothing[1], *events.nothing * (len(sides) + 1)

    def start(self, game: Mansion, profile: Profile) -> int:
        """The position before the deal."""
        return self._places[Place(game.start(), self._policies.start, game, profile)]

    def forfeits(self, side: int) -> bool:
        """Whether a side loses where its table is silent or illegal."""
        return side == VILLAGE and self._ends == 2

    def about(self, number: int) -> list[tuple[Any, ...]]:
        """One row: the mover, the stop, the phase, how many are dead, and each seat's twins.

        A policy's move counts as chance's.
        """
        seats = self._events.seats
        if number < self._ends:
            return [(self._one, CHANCE, OVER, Phase.END, 0, bytes(seats))]
        position, memories, game, _ = self._places.things[number]
        mover, twins = game.mover(position), bytes(seats)
        stop = PAUSE if position.phase in _PAUSES else PASSING
        if mover == self._responder:
            stop = CHOICE
        elif mover not in self._sides:
            mover = CHANCE
        if position.roles:
            twins = classes_of(range(seats), self._kinds(position, memories))
        return [(self._one, mover, stop, position.phase, position.roles.count(DEAD), twins)]

    def moves(self, number: int) -> list[tuple[Any, ...]]:
        """The responder's moves; or those of chance, a policy or the default play, with chances.

        Tables draw their letters by lot, so one deal stands for all.
        """
        position, memories, game, profile = self._places.things[number]
        mover, ways = game.mover(position), self._events.ways
        if mover == self._responder:
            limited = game.is_first_claims(position)
            actions = game.claims(position, profile) if limited else game.actions(position)
            return [(self._one, *way) for action in actions for way in ways(action)]
        if mover in self._policies.sides:
            mix = self._policies.mix(memories, position, mover)
            return [(chance, *ways(action)[0]) for action, chance in mix.items() if chance]
        if position.phase == Phase.DEAL:
            actions = [tuple([Fact(IS, s, word=role) for s, role in enumerate(game.rules.deck)])]
        else:
            actions = game.actions(position) if mover == CHANCE else default_actions(game, position)
        return [(self._one / len(actions), *ways(action)[0]) for action in actions]

    def play(self, number: int, pattern: int, parts: bytes) -> list[tuple[Any, ...]]:
        """The next position, each seat's twins there, and the event for each table and responder.

        The responder gives the seats their parts by lot, so that they tell it nothing more.
        """
        position, memories, game, profile = self._places.things[number]
        action, mover = self._events.facts(pattern, parts), game.mover(position)
        if mover in self._sides and not self._is_legal(number, action):
            if self.forfeits(mover):
                return [(self._one, FORFEIT, *self._at_end)]
            raise InputError(
                f"{table_name(game.players[mover])} makes a move that the rules forbid, "
                f"of the form '{to_text(action)}'"
            )
        while True:
            after, seen = game.play(position, action)
            if after.phase == Phase.END:
                return [(self._one, game.winner(after.roles), *self._at_end)]
            memories = memories and self._policies.after(memories, position, action, seen)
            if not is_unheard(after, seen):
                break
            position, action = after, ()
        if position.phase == Phase.HEAR:
            game, profile = self._game, ()
        place, twins, states = self._arrival(after, memories, game, profile)
        ways, row = self._events.ways, [place, twins]
        for side, state in zip(self._sides, states, strict=True):
            row += ways(state if state == GONE else seen[side] + state)[0]
        views = ways(() if self._responder is None else seen[self._responder])
        return [(self._one / len(views), *row, *view) for view in views]

    def _is_legal(self, number: int, action: Facts) -> bool:
        parts = [
            (tuple([fact for fact in action if fact in facts]), options)
            for facts, options in self._options(number)
        ]
        whole = sum([len(part) for part, _ in parts]) == len(action)
        return whole and all(part in options for part, options in parts)

    def _options_at(self, number: int) -> list[tuple[set[Fact], set[Facts]]]:
        position, _, game, _ = self._places.things[number]
        return [(set().union(*options), set(options)) for options in game.options(position)]

    def _arrive(
        self, position: Position, memories: Memories, game: Mansion, profile: Profile
    ) -> tuple[int, bytes, list[Facts]]:
        """Its number, each seat's twins, and whether each table's side is gone or is to move."""
        kinds, mover = self._kinds(position, memories), game.mover(position)
        order = sorted(range(len(kinds)), key=kinds.__getitem__)
        states = [
            turn(game.known(position, side))
            if side == mover
            else GONE * (side != VILLAGE and not game.members(position, side))
            for side in self._sides
        ]
        place = Place(
            position.reseated(order), self._policies.reseated(memories, order), game, profile
        )
        return self._places[place], classes_of(order, kinds), states

    def _kinds(self, position: Position, memories: Memories) -> list[Any]:
        """Twins are of one kind."""
        _, roles, claims, pending, memory = position
        kinds = list(zip(claims, roles, *self._marks(pending), *self._marks(memory), strict=True))
        return self._policies.refined(memories, kinds) if memories else kinds

    def _marks_of(self, facts: Facts) -> tuple[Sequence[Any], list[int]]:
        pairs, seats = linked(facts), self._events.seats
        return marks(facts, seats), [seat if seat in pairs else -1 for seat in range(seats)]
