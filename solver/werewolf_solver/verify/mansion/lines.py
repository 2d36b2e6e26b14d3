"""The line of play that hurts a Village most.

The adversary plays its best response. Every lot, the plan's own too, falls the way that accounts
for most of the Village's losses from there on.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import chain
from typing import NamedTuple

from werewolf_models.game import END
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import VILLAGE, Seen
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.formats.following.book import Number, Observed, Rows, relettered
from werewolf_solver.formats.step_table import Choice
from werewolf_solver.verify.mansion.informed import InformedAdversary
from werewolf_solver.verify.mansion.match import MatchState
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile, claimings
from werewolf_solver.verify.mansion.response import Belief, Responder

_SHORTLIST = (say.SHORTLISTED, say.EVERYONE_SHORTLISTED)
_ORDERS = (say.LOOKS, say.GUARDS)

Events = tuple[Facts, ...]
_Draw = tuple[Choice, Facts, Position, Observed]
"""A row, the attack if it is one of orders, the position after those, and what was observed."""


class Line(NamedTuple):
    """One game that the Village loses."""

    roles: tuple[str, ...]
    events: Events
    """The plan's moves, the attacks, and what the Village observes."""
    survivors: tuple[str, ...] | None
    """The roles alive at the end. None if the table had no legal move, and so forfeited."""


def _told(seen: Facts | Observed) -> Facts:
    """An observation without the orders, which were told when they were given."""
    return tuple(sorted(fact for fact in seen if fact.kind not in _ORDERS))


def _attack(action: Facts) -> Facts:
    return tuple([fact for fact in action if fact.kind == say.ATTACK])


class Tracer(Responder):
    """The real adversary."""

    def line(self, first: Callable[[Facts], bool]) -> Line | None:
        """With the first move limited as for `value`. None if the Village cannot lose."""
        for belief in sorted(self._first_beliefs()[1], key=self._belief_upper, reverse=True):
            for state in sorted(belief, key=self._state_upper, reverse=True):
                if found := self._walk(belief, state, first):
                    return Line(state.position.roles, *found)
        return None

    def _walk(
        self, belief: Belief, state: MatchState, allowed: Callable[[Facts], bool]
    ) -> tuple[Events, tuple[str, ...] | None] | None:
        choices = filter(allowed, self._choices(belief))
        action = max(choices, key=lambda one: self._best(belief, [one], -1)[0])
        paths = [
            (self._harm(end) * chance, end, view, events)
            for chance, end, view, events in self._paths(state, action)
        ]
        for harm, end, view, events in sorted(paths, key=lambda path: -path[0]):
            if not harm:
                break
            if end is None or end.position.phase == Phase.END:
                return events, None if end is None else end.position.roles
            child: Belief = defaultdict(int)
            for one, weight in belief.items():
                for its, after, chance in self._after(one, action)[1]:
                    if its == view:
                        child[after] += weight * chance
            if found := self._walk(child, end, lambda _: True):
                return events + found[0], found[1]
        return None

    def _harm(self, end: MatchState | None) -> Number:
        if end is None or end.position.phase == Phase.END:
            return end is None or self._wins(end)
        return self._state_upper(end)

    def _paths(
        self, state: MatchState, action: Facts = ()
    ) -> Iterator[tuple[Number, MatchState | None, Hashable, Events]]:
        """What `_advance` gives, path by path, with what happens on the way."""
        match, attack = self._match, _attack(action)
        branches = [(self._one, *match.play(state, action))] if action else match.branches(state)
        for chance, after, seen in branches:
            if after is None:
                yield chance, None, None, ()
                continue
            events = (
                attack,
                self._orders(state.position, after.position, seen),
                _told(seen[VILLAGE]),
            )
            name = after.position.phase.name
            paused = after.position.phase == Phase.END or self._wait(after)[1][:1] == [
                (name, after, 1)
            ]
            for share, end, view, later in [(1, after, name, ())] if paused else self._paths(after):
                yield chance * share, end, self._view(seen[ADVERSARY], view), events + later

    def _orders(self, before: Position, after: Position, seen: Seen) -> Facts:
        if before.phase != Phase.ORDER:
            return ()
        orders = [fact for fact in after.pending if fact.kind in _ORDERS]
        return (*orders, *(fact for fact in seen[ADVERSARY] if fact.kind in _SHORTLIST))


class InformedTracer(InformedAdversary):
    """The adversary that sees the table read, for decks on which the real one takes too long."""

    def line(self, profile: Profile) -> Line | None:
        """Under these claims. None if the Village cannot lose."""
        ways = min(
            claimings(self._game, profile),
            key=lambda results: sum([self._heard(*one) for one in results]) / len(results),
        )
        position, heard = min(ways, key=lambda one: self._heard(*one))
        if self._heard(position, heard) >= 1:
            return None
        openings = self._openings(position, heard) or [((), position, frozenset(heard))]
        rows, position, observed = min(openings, key=lambda one: self._opened(*one))
        roles, seats, events = position.roles, list(position.living), [_told(observed)]
        while drawn := self._worst_draw(rows, position, observed):
            row, attack, position, observed = drawn
            own = tuple([fact for fact in row.do if fact not in _told(observed)])
            parts = [own, attack, _told(observed)]
            while self._game.mover(position) not in (VILLAGE, END):
                action, position, seen = self._worst_step(row, position, observed)
                parts += [_attack(action), _told(seen)]
                observed |= seen
            events += [renamed(facts, dict(enumerate(seats))) for facts in parts]
            if position.phase == Phase.END:
                return Line(roles, tuple(events), position.roles)
            moved = self._reseated(position, row.letters) if row.letters else position
            if moved is None or row.next is None:
                break
            seats = [seats[letter] for letter in row.letters] or seats
            position, observed = moved, relettered(observed, row.letters)
            rows = self._book.rows(row.next, observed)
        return Line(roles, tuple(events), None)

    def _worst_draw(self, rows: Rows, position: Position, observed: Observed) -> _Draw | None:
        """The row that loses most, the attack on it, and what follows. None for no legal row."""
        moves = self._moves(rows, observed, len(position.roles))
        alike: dict[Facts, list[tuple[Choice, Position, Observed]]] = defaultdict(list)
        for row in (row for row in moves if row.do in self._allowed(position)):
            after, seen, glimpse = self._play(position, row.do)
            alike[glimpse].append((row, after, seen))
        drawn = []
        for draws in alike.values():
            ways: list[list[_Draw]] = [[(row, (), after, seen) for row, after, seen in draws]]
            if position.phase == Phase.ORDER:
                ways = [
                    [(row, attack, *self._play(after, attack)[:2]) for row, after, _ in draws]
                    for attack in self._actions(draws[0][1])
                ]
            drawn.append(max(ways, key=lambda way: sum(map(self._loss, way))))
        worst = max(chain(*drawn), key=self._loss, default=None)
        silence = 1 - sum(one[0].chance for one in chain(*drawn))
        return None if worst is None or silence > self._loss(worst) + 1e-9 else worst

    def _loss(self, draw: _Draw) -> Number:
        row, _, position, observed = draw
        return row.chance * (1 - self._worst(row, position, observed))

    def _worst_step(
        self, row: Choice, position: Position, observed: Observed
    ) -> tuple[Facts, Position, Observed]:
        """The move by the adversary or by chance that hurts most, and what comes of it."""
        steps = [(action, *self._play(position, action)[:2]) for action in self._actions(position)]
        return min(steps, key=lambda step: self._worst(row, step[1], observed | step[2]))
