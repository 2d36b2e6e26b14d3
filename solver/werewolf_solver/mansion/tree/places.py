"""The positions of the plain rules up to seat symmetry, tabulated as they are needed."""

from dataclasses import dataclass
from functools import cache

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.game import END
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion, Seen
from werewolf_models.mansion.position import Phase, Position
from werewolf_solver.mansion.bounds import Profile
from werewolf_solver.mansion.seat_order import Order
from werewolf_solver.mansion.tree.views import View, blank, observed, reseated

_LIES = (Phase.CLAIM, Phase.REPORT)
_MOST_CLAIMS = 50_000  # A tree with a wider move than this is far past any limit.


@dataclass(frozen=True, eq=False, slots=True)
class Place:
    """A position with the living in canonical order, and the reseatings that leave it as it is."""

    position: Position
    symmetry: View
    mover: int


@dataclass(frozen=True, eq=False, slots=True)
class Edge:
    """A move. `action` and `seen` name the old seats, and `order` gives those of `after`."""

    action: Facts
    seen: Seen
    order: Order
    after: Place


class Places:
    """The graph of places."""

    def __init__(self, config: MansionConfig) -> None:
        self.rules = Mansion(config)
        start = self.rules.start()
        self.start = Place(start, blank(len(cards(config))), self.rules.mover(start))
        self._places: dict[Position, Place] = {}
        self._edges: dict[Place, list[Edge]] = {}
        self._edge = cache(self._make_edge)
        self._canonical = cache(self._make_canonical)
        self._winners: dict[Place, int | None] = {}

    def edges(self, place: Place) -> list[Edge]:
        """Every move from a place."""
        if place not in self._edges:
            self._edges[place] = [self._edge(place, one) for one in self._actions(place.position)]
        return self._edges[place]

    def claims(self, place: Place, profile: Profile) -> list[Edge]:
        """The moves from the adversary's turn to claim on day 1 that make up this profile."""
        return [
            self._edge(place, action)
            for action in self._actions(place.position)
            if self.rules.profile(action) == profile
        ]

    def sure_winner(self, place: Place) -> int | None:
        """The side that wins from here whatever anyone does, if there is one.

        A plan that falls silent loses, so the Village is never sure while it has a move to make.
        """
        if place not in self._winners:
            self._winners[place] = self._find_winner(place)
        return self._winners[place]

    def _find_winner(self, place: Place) -> int | None:
        if place.mover == END:
            return self.rules.winner(place.position.roles)
        winners, actions = set(), self._actions(place.position)
        # Lies kill nobody, so the ends that can follow one can follow any.
        for action in actions[:1] if place.position.phase in _LIES else actions:
            winners.add(self.sure_winner(self._edge(place, action).after))
            if (
                None in winners
                or len(winners) > 1
                or (place.mover == VILLAGE and VILLAGE in winners)
            ):
                return None
        return winners.pop()

    def _make_edge(self, place: Place, action: Facts) -> Edge:
        after, seen = self.rules.play(place.position, action)
        return Edge(action, seen, *self._canonical(after))

    def _actions(self, position: Position) -> list[Facts]:
        if position.phase == Phase.DEAL:  # All deals are one deal, reseated.
            deck = cards(self.rules.config)
            return [tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(deck))]
        if position.phase == Phase.CLAIM and self.rules.most_claims(position) > _MOST_CLAIMS:
            raise TooLargeError(f"the liars may have more than {_MOST_CLAIMS:,} ways to claim")
        return self.rules.actions(position)

    def _make_canonical(self, position: Position) -> tuple[Order, Place]:
        roles, claims, living = position.roles, position.claims, position.living
        facts = (
            *[Fact(say.IS, seat, word=f"{roles[seat]}\n{claims[seat]}") for seat in living],
            *position.pending,
            *[fact._replace(word=f"before {fact.word}") for fact in position.memory],
        )
        _, symmetry = observed(blank(len(roles)), facts)
        order = tuple(sorted(living, key=min(symmetry).__getitem__))
        position = position.reseated(order)
        if position not in self._places:
            mover = self.rules.mover(position)
            self._places[position] = Place(position, reseated(symmetry, order), mover)
        return order, self._places[position]
