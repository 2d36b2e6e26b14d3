"""The Mansion up to seat symmetry, as a `Game` of its own.

Each side sees and names moves in its own canonical letters (see `views`). It picks a kind of move,
and chance picks uniformly among the moves of that kind. So the strategies here are exactly the
symmetric strategies of the plain game: those that no reseating changes.

Nothing is lost. The rules and the deal treat all seats alike, so against symmetric opponents a
strategy earns the same as each of its reseated copies, and so does the uniform mix of the copies.
That mix is symmetric, and with perfect recall it is a behaviour strategy (Kuhn's theorem). Hence
a best response here earns as much as the best of all responses in the plain game, for any number
of sides. Bounds on the value and gains from deviating carry over unchanged.
"""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_models.game import CHANCE, END, Move
from werewolf_models.mansion.facts import GUARDS, LOOKS, Facts, to_text
from werewolf_models.mansion.game import VILLAGE
from werewolf_models.mansion.position import Phase
from werewolf_solver.mansion.bounds import Profile
from werewolf_solver.mansion.tree.places import Edge, Place, Places
from werewolf_solver.mansion.tree.views import View, aligned, observed, reseated


class Situation(NamedTuple):
    """A place, and each side's view of its seats."""

    place: Place
    views: tuple[View, ...]


class Outcome(NamedTuple):
    """Where a move leads, and what each side sees of it in its own letters."""

    after: Situation | int
    seen: tuple[Facts | None, ...]


class Draw(NamedTuple):
    """Chance's pick within a kind of move: each outcome, with the number of moves that give it."""

    outcomes: tuple[tuple[Outcome, int], ...]


Node = Situation | Draw | int
"""A number ends the game: it is the side that has won, or that can no longer fail to."""


class SymmetricMansion:
    """The reduced game. With a `profile`, the adversary keeps to those claims on day 1.

    With a `width`, the Village keeps to that many kinds of orders each night, the first of which
    sends everyone to one player. That does lose something, so it serves lower bounds only.
    """

    def __init__(
        self, config: MansionConfig, profile: Profile | None = None, width: int | None = None
    ) -> None:
        self._graph = _graph(config)
        self._profile, self._width = profile, width
        self._rules = self._graph.places.rules
        self.players = self._rules.players

    def start(self) -> Node:
        """The situation before the deal."""
        place = self._graph.places.start
        return Situation(place, (place.symmetry,) * len(self.players))

    def mover(self, position: Node) -> int:
        """The side to move, or CHANCE, or END."""
        if isinstance(position, Situation):
            return position.place.mover
        return CHANCE if isinstance(position, Draw) else END

    def payoffs(self, position: Node) -> tuple[Fraction, ...]:
        """One for each side that wins."""
        assert isinstance(position, int)
        return tuple(Fraction(self._rules.wins(one, position)) for one in range(len(self.players)))

    def moves(self, position: Node) -> tuple[Move[Node], ...]:
        """A side's kinds of move, labelled in its own letters; or chance's numbered cases."""
        graph = self._graph
        if isinstance(position, Situation):
            place = position.place
            if self._profile and self._rules.is_first_claims(place.position):
                return graph.choices(position, graph.places.claims(place, self._profile))
            if place.position.phase == Phase.ORDER and place.mover == VILLAGE:
                return graph.moves(position)[: self._width]
        return graph.moves(position)


class _Graph:
    """The moves of one config's reduced game, each worked out once for all claim profiles."""

    def __init__(self, config: MansionConfig) -> None:
        self.places = Places(config)
        self.moves = cache(self._list_moves)
        self._unseen = (None,) * len(self.places.rules.players)
        self._observed = cache(observed)
        self._reseated = cache(reseated)
        self._aligned = cache(aligned)
        self._text = cache(to_text)
        self._fraction = cache(Fraction)
        self._carried = cache(self._carry)

    def choices(self, situation: Situation, edges: list[Edge]) -> tuple[Move[Node], ...]:
        """One move for each kind of edge that the side to move can tell apart."""
        views, mover = situation.views, situation.place.mover
        kinds: dict[Facts, list[Edge]] = {}
        for edge in edges:
            kinds.setdefault(self._observed(views[mover], edge.action)[0], []).append(edge)
        moves: list[Move[Node]] = []
        for kind in sorted(kinds):
            draw = self._draw(views, mover, kinds[kind])
            if len(draw.outcomes) == 1:
                moves.append(Move(self._text(kind), *draw.outcomes[0][0]))
            else:
                moves.append(Move(self._text(kind), draw, self._unseen))
        return tuple(moves)

    def _list_moves(self, node: Node) -> tuple[Move[Node], ...]:
        if isinstance(node, int):
            return ()
        if isinstance(node, Draw):
            return self._chance_moves(node)
        edges = self.places.edges(node.place)
        if node.place.mover == CHANCE:
            return self._chance_moves(self._draw(node.views, CHANCE, edges))
        return self.choices(node, edges)

    def _chance_moves(self, draw: Draw) -> tuple[Move[Node], ...]:
        total = sum([count for _, count in draw.outcomes])
        return tuple(
            Move(f"case {number}", after, seen, self._fraction(count, total))
            for number, ((after, seen), count) in enumerate(draw.outcomes, 1)
        )

    def _draw(self, views: tuple[View, ...], mover: int, edges: Iterable[Edge]) -> Draw:
        return Draw(tuple(Counter([self._follow(views, mover, edge) for edge in edges]).items()))

    def _follow(self, views: tuple[View, ...], mover: int, edge: Edge) -> Outcome:
        winner = self.places.sure_winner(edge.after)
        if winner is not None:
            return Outcome(winner, self._unseen)
        carried = [self._carried(view, edge, side, mover) for side, view in enumerate(views)]
        seen, views = zip(*carried, strict=True)
        return Outcome(Situation(edge.after, self._aligned(edge.after.symmetry, views)), seen)

    def _carry(self, view: View, edge: Edge, side: int, mover: int) -> tuple[Facts | None, View]:
        """What one side sees of a move, and its view afterwards."""
        if side == mover:
            _, view = self._observed(view, edge.action)
        seen = edge.seen[side]
        if side == VILLAGE:  # Its own orders are no news. Without them, a plan suits any talk.
            seen = tuple([fact for fact in seen if fact.kind not in (LOOKS, GUARDS)])
        wording, view = self._observed(view, seen)
        return wording or None, self._reseated(view, edge.order)


_graph = lru_cache(maxsize=1)(_Graph)
"""Sizing a deck and then solving it share one graph."""
