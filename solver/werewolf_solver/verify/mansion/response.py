"""One side's exact best response to the others' tables, with full memory and its real knowledge.

A *belief* weighs the states that the responder cannot tell apart. Its value is linear in scale and
does not depend on seating, so values are remembered for beliefs scaled and reseated; a seat order
that misses a likeness costs time, never truth. The search is a branch and bound whose optimistic
estimate is the value to a responder that is shown the state.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache, lru_cache

from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver.formats.following.book import Book, Number
from werewolf_solver.formats.following.follower import shares
from werewolf_solver.formats.following.lettering import marks, pattern
from werewolf_solver.verify.mansion.match import Match, MatchState, seats_in_use, tints
from werewolf_solver.verify.mansion.work import Work

Belief = dict[MatchState, Number]
Outcome = tuple[Number, list[tuple[Hashable, MatchState, Number]]]
"""The chance of winning before the next pause, and else (what is observed, state, chance)."""

_PAUSES = (Phase.EXECUTE, Phase.ORDER)
_REMEMBERED = 1 << 20


class Responder:
    """The side that has no table among `books`, or no strategy in a `Match` that is given."""

    def __init__(self, game: Mansion, books: dict[int, Book] | Match, work: Work) -> None:
        self._match = books if isinstance(books, Match) else Match(game, books, work)
        (self._side,) = set(range(len(game.players))) - set(self._match.sides)
        self._game, self._work = game, work
        self._one = self._match.one
        self._zero = self._one * 0
        self._values: dict[Hashable, tuple[Number, bool]] = {}
        self._views: dict[Hashable, int] = {}
        self._actions = cache(game.actions)
        self._wait = cache(self._run_to_pause)
        self._after = lru_cache(_REMEMBERED)(self._make_move)
        self._shown = cache(self._value_if_shown)
        self._state_upper = cache(lambda state: self._shown(self._match.tidied(state)))
        self._distinct = cache(self._distinct_actions)

    def value(
        self, at_least: Number = -1, first: Callable[[Facts], bool] = lambda action: True
    ) -> Number:
        """The most that the side can win, with its first move limited to those that `first` allows.

        If that is below `at_least`, the answer is only some number from it up to `at_least`.
        """
        won, beliefs = self._first_beliefs()
        rest = sum([self._belief_upper(belief) for belief in beliefs], self._zero)
        for belief in beliefs:
            rest -= self._belief_upper(belief)
            actions = filter(first, self._choices(belief))
            won += self._best(belief, actions, at_least - won - rest)[0]
        return won

    def _first_beliefs(self) -> tuple[Number, list[Belief]]:
        """Spread the one deal over all seatings that the responder's first view leaves open."""
        state, seen = self._match.start()
        won: Number = self._zero
        beliefs: dict[Facts, Belief] = defaultdict(lambda: defaultdict(int))
        pending: list[tuple[Number, MatchState, Facts]] = [(self._one, state, seen[self._side])]
        while pending:
            reach, state, view = pending.pop()
            if self._game.mover(state.position) == self._side:
                seatings = self._seatings(state, view)
                for seated, its_view in seatings:
                    beliefs[its_view][seated] += reach / len(seatings)
            elif state.position.phase == Phase.END:
                won += reach * self._wins(state)
            else:
                for chance, after, seen in self._match.branches(state):
                    if after is None:
                        won += reach * chance
                    else:
                        pending.append((reach * chance, after, view + seen[self._side]))
        return won, list(beliefs.values())

    def _wins(self, state: MatchState) -> bool:
        return self._game.wins(self._side, self._game.winner(state.position.roles))

    def _seatings(self, state: MatchState, view: Facts) -> list[tuple[MatchState, Facts]]:
        """The distinct results of all seat orders that sort the seats by what the view says."""
        players = len(state.position.roles)
        said = marks(view, players)
        order = tuple(sorted(range(players), key=said.__getitem__))
        swaps = [
            _swap(players, seat - 1, seat)
            for seat in range(1, players)
            if said[order[seat - 1]] == said[order[seat]]
        ]
        found = [(self._match.reseated(state, order), _reseated(view, order))]
        known = set(found)
        for seated, its_view in found:
            for swap in swaps:
                image = self._match.reseated(seated, swap), _reseated(its_view, swap)
                if image not in known:
                    known.add(image)
                    found.append(image)
        return found

    def _search(self, belief: Belief, floor: Number) -> tuple[Number, bool]:
        """(The belief's value, True), or else (a bound on it that is at most `floor`, False)."""
        belief = self._tidied(belief)
        scale, key = shares(belief)
        bound, exact = self._values.get(key, (self._one, False))
        if not exact and bound * scale > floor:
            value, exact = self._best(belief, self._choices(belief), floor)
            self._values[key] = value / scale, exact
            return value, exact
        return bound * scale, exact

    def _best(self, belief: Belief, actions: Iterable[Facts], floor: Number) -> tuple[Number, bool]:
        """Like `_search`, for the best of these actions."""
        ceiling = self._belief_upper(belief)
        options = [self._children(belief, action) for action in actions]
        best, bound = self._zero, self._zero
        for upper, won, children in sorted(options, key=lambda option: -option[0]):
            need = max(floor, best)
            exact = True
            for child_upper, child in children:
                if upper <= need:
                    exact = False
                    break
                value, exact = self._search(child, need - (upper - child_upper))
                upper += value - child_upper
                won += value
                if not exact:
                    break
            if exact:
                best = max(best, won)
            else:
                bound = max(bound, min(upper, need))
            if best >= ceiling:
                return best, True
        return max(best, bound), best >= bound

    def _children(
        self, belief: Belief, action: Facts
    ) -> tuple[Number, Number, list[tuple[Number, Belief]]]:
        """An action's estimate, what it wins at once, and the next beliefs with their estimates."""
        won = self._zero
        children: dict[Hashable, Belief] = defaultdict(dict)
        steps = len(belief)
        for state, weight in belief.items():
            at_once, later = self._after(state, action)
            won += weight * at_once
            steps += len(later)
            for view, after, chance in later:
                child = children[view]
                child[after] = child.get(after, 0) + weight * chance
        self._work.spend(steps)
        bounded = [(self._belief_upper(child), child) for child in children.values()]
        bounded.sort(key=lambda pair: -pair[0])
        return sum([upper for upper, _ in bounded], won), won, bounded

    def _belief_upper(self, belief: Belief) -> Number:
        return sum(
            [weight * self._state_upper(state) for state, weight in belief.items()], self._zero
        )

    def _make_move(self, state: MatchState, action: Facts) -> Outcome:
        """What follows a move, without the states that are lost even to one who is shown them."""
        won, later = self._advance(state, action)
        return won, [entry for entry in later if self._state_upper(entry[1])]

    def _advance(self, state: MatchState, action: Facts = ()) -> Outcome:
        """Make the responder's action, or else let another move; then run to the next pause."""
        branches = (
            [(self._one, *self._match.play(state, action))]
            if action
            else self._match.branches(state)
        )
        won = self._zero
        reached: dict[tuple[Hashable, MatchState], Number] = defaultdict(int)
        for chance, after, seen in branches:
            at_once, later = (self._one, []) if after is None else self._wait(after)
            won += chance * at_once
            for view, end, share in later:
                reached[self._view(seen[self._side], view), end] += chance * share
        return won, [(view, end, chance) for (view, end), chance in reached.items()]

    def _view(self, facts: Facts, then: Hashable) -> Hashable:
        """A short name for one observation followed by others."""
        return self._views.setdefault((facts, then), len(self._views)) if facts else then

    def _run_to_pause(self, state: MatchState) -> Outcome:
        """The search also pauses each day and each night, so that like beliefs meet early.

        It must pause whether or not orders are given: with private talk, that is a secret.
        """
        position = state.position
        if position.phase == Phase.END:
            return self._one * self._wins(state), []
        if position.phase in _PAUSES or self._game.mover(position) == self._side:
            return self._zero, [(position.phase.name, state, self._one)]
        return self._advance(state)

    def _value_if_shown(self, state: MatchState) -> Number:
        best = self._zero
        for action in self._choices({state: self._one}):
            won, later = self._advance(state, action)
            best = max(
                best, sum([chance * self._state_upper(end) for _, end, chance in later], won)
            )
            if best >= self._one:
                break
        return best

    def _tidied(self, belief: Belief) -> Belief:
        """The belief without the dead, in a seat order that most of its reseatings share."""
        self._work.spend(len(belief))
        order = tuple(sorted(seats_in_use(belief), key=_tints(belief).__getitem__))
        tidy: Belief = {}
        for state, weight in belief.items():
            moved = self._match.reseated(state, order)
            tidy[moved] = tidy.get(moved, 0) + weight
        return tidy

    def _choices(self, belief: Belief) -> list[Facts]:
        """The responder's actions, one for each set that differ by seats it has no way to tell."""
        position = next(iter(belief)).position
        if self._game.mover(position) != self._side:
            return [()]
        tint = _tints(belief)
        kinds = list(range(len(tint)))
        for seat in range(1, len(tint)):
            twins = (other for other in range(seat) if kinds[other] == other)
            for other in twins:
                if tint[other] == tint[seat] and self._unmoved(
                    belief, _swap(len(tint), other, seat)
                ):
                    kinds[seat] = other
                    break
        return self._distinct(tuple(self._actions(position)), tuple(kinds))

    def _unmoved(self, belief: Belief, swap: tuple[int, ...]) -> bool:
        slack = 1e-13 if isinstance(self._one, float) else 0
        return all(
            -slack <= belief.get(self._match.reseated(state, swap), 0) / weight - 1 <= slack
            for state, weight in belief.items()
        )

    def _distinct_actions(self, actions: tuple[Facts, ...], kinds: tuple[int, ...]) -> list[Facts]:
        return list({pattern(action, kinds): action for action in actions}.values())


def _tints(belief: Belief) -> list[float]:
    weights = [float(weight) for weight in belief.values()]
    total = sum(weights) or 1.0
    return [
        round(sum([weight * tint for weight, tint in zip(weights, column, strict=True)]) / total, 8)
        for column in zip(*map(tints, belief), strict=True)
    ]


def _swap(players: int, first: int, second: int) -> tuple[int, ...]:
    order = list(range(players))
    order[first], order[second] = second, first
    return tuple(order)


def _reseated(facts: Facts, order: tuple[int, ...]) -> Facts:
    return renamed(facts, {old: new for new, old in enumerate(order)})
