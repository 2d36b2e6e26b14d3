"""The game as it runs when sides follow their tables."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from zlib import crc32

from werewolf_models.errors import InputError
from werewolf_models.game import CHANCE
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import DEAD, Facts, to_text
from werewolf_models.mansion.game import VILLAGE, Mansion, Seen
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.book import Book, Number
from werewolf_solver.formats.following.follower import Follower, TableState
from werewolf_solver.verify.mansion.opening import one_deal
from werewolf_solver.verify.mansion.work import Work

_REMEMBERED = 1 << 18
_MOVE_COST = 10


class MatchState:
    """A position, and the state of each table that is followed. These compare by identity."""

    __slots__ = ("position", "table_states", "tints")

    def __init__(self, position: Position, table_states: tuple[TableState, ...]) -> None:
        self.position, self.table_states = position, table_states
        self.tints: Sequence[float] = ()


class Match:
    """The rules, with a table for some of the sides.

    With two sides, the Village forfeits where its table is silent or illegal. Any other side
    falls back on the default play where its table is silent, and raises InputError if illegal.
    """

    def __init__(self, game: Mansion, books: Mapping[int, Book], work: Work) -> None:
        self.game = game
        self.one = next((book.one for book in books.values()), 1.0)
        self._work = work
        self.sides = list(books)
        self._followers = [Follower(book, work.spend) for book in books.values()]
        self._state = cache(MatchState)
        self._play = lru_cache(_REMEMBERED)(game.play)
        self._allowed = lru_cache(_REMEMBERED)(lambda position: set(game.actions(position)))
        self._moved = lru_cache(_REMEMBERED)(Position.reseated)
        self.reseated = cache(self._reseated)

    def start(self) -> tuple[MatchState, Seen]:
        """The state after the deal, and what each side saw of it."""
        position, seen = one_deal(self.game)
        blank = [follower.blank for follower in self._followers]
        return self._observed(position, blank, seen), seen

    def play(self, state: MatchState, action: Facts) -> tuple[MatchState, Seen]:
        """A move by chance, or by a side that has no table."""
        position, seen = self._play(state.position, action)
        return self._observed(position, state.table_states, seen), seen

    def branches(self, state: MatchState) -> Iterator[tuple[Number, MatchState | None, Seen]]:
        """What chance or a table does next. No state means that the Village forfeits."""
        position = state.position
        side = self.game.mover(position)
        if side == CHANCE:
            actions = self.game.actions(position)
            yield from ((self.one / len(actions), *self.play(state, move)) for move in actions)
            return
        place = self.sides.index(side)
        for chance, action, table_state in self._moves(
            position, side, place, state.table_states[place]
        ):
            if action is None:
                yield chance, None, ()
            else:
                after, seen = self._play(position, action)
                table_states = (
                    *state.table_states[:place],
                    table_state,
                    *state.table_states[place + 1 :],
                )
                yield chance, self._observed(after, table_states, seen), seen

    def _moves(
        self, position: Position, side: int, place: int, table_state: TableState
    ) -> Iterator[tuple[Number, Facts | None, TableState]]:
        follower = self._followers[place]
        forfeits = side == VILLAGE and len(self.game.players) == 2
        silence = self.one
        if table_state is not follower.silent:
            known = self.game.known(position, side)
            moves, silence, fault = follower.decide(table_state, known, tuple(position.living))
            for action, (chance, after) in moves.items():
                if action in self._allowed(position):
                    yield chance, action, after
                elif forfeits:
                    fault += chance
                else:
                    raise InputError(
                        f"{follower.book.name} makes a move that the rules forbid, "
                        f"of the form '{to_text(action)}'"
                    )
            if fault and not forfeits:
                raise InputError(f"{follower.book.name} loses track of the players' letters")
            silence += fault
        if silence and forfeits:
            yield silence, None, table_state
        elif silence:
            actions = default_actions(self.game, position)
            yield from ((silence / len(actions), move, follower.silent) for move in actions)

    def _observed(
        self, position: Position, table_states: Sequence[TableState], seen: Seen
    ) -> MatchState:
        self._work.spend(_MOVE_COST)
        if position.phase == Phase.END:
            return self._state(position, ())
        after = []
        for side, follower, table_state in zip(
            self.sides, self._followers, table_states, strict=True
        ):
            if seen[side] and table_state is not follower.silent:
                gone = side != VILLAGE and not self.game.members(position, side)
                table_state = follower.silent if gone else follower.observe(table_state, seen[side])
            after.append(table_state)
        return self._state(position, tuple(after))

    def _reseated(self, state: MatchState, order: tuple[int, ...]) -> MatchState:
        """The same state with seat ``order[i]`` as seat ``i``. Dead seats may be left out."""
        self._work.spend(_MOVE_COST)
        pairs = zip(self._followers, state.table_states, strict=True)
        table_states = tuple(
            [follower.reseat(table_state, order) for follower, table_state in pairs]
        )
        return self._state(self._moved(state.position, order), table_states)

    def tidied(self, state: MatchState) -> MatchState:
        """The state in a seat order that most of its reseatings share."""
        seats = seats_in_use([state])
        return self.reseated(state, tuple(sorted(seats, key=tints(state).__getitem__)))


def seats_in_use(states: Collection[MatchState]) -> Sequence[int]:
    """The seats of the living. The dead's too, while a table has yet to find its `start` row."""
    position = next(iter(states)).position
    if DEAD in position.roles and not all(
        table_state.readings for one in states for table_state in one.table_states
    ):
        return range(len(position.roles))
    return position.living


@cache
def _tint(role: str, claim: str) -> float:
    return 0.0 if role == DEAD else 1 + crc32(f"{role}\n{claim}".encode()) / 2**30


def tints(state: MatchState) -> Sequence[float]:
    """A number for each seat that does not depend on seating. It only ever decides seat orders."""
    if not state.tints:
        position = state.position
        found = list(map(_tint, position.roles, position.claims))
        for fact in position.memory + position.pending:
            for seat, tint in ((fact.seat, 0.137), (fact.other, 0.291)):
                found[seat] *= 1 + tint * (seat >= 0)
        for place, table_state in enumerate(state.table_states):
            for seat, tint in table_state.tints.items():
                found[seat] *= 1 + tint / (place + 7)
        state.tints = [round(tint, 9) for tint in found]
    return state.tints
