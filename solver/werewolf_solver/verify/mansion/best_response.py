"""One side's best response to the others' tables."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver.formats.following.book import Book, Number
from werewolf_solver.verify.mansion.beliefs import Search
from werewolf_solver.verify.mansion.ceilings import Ceilings
from werewolf_solver.verify.mansion.graph import Graph
from werewolf_solver.verify.mansion.opening import Profile
from werewolf_solver.verify.mansion.work import Work


class BestResponse:
    """Of the side that has no table among `books`. It is spoilt once it raises OutOfWorkError.

    A profile limits the side's first claims, unless it is empty.
    """

    def __init__(self, game: Mansion, books: Mapping[int, Book], work: Work) -> None:
        self._game, self._books = game, books
        self._graph = Graph(game, books, work)
        assert self._graph.responder is not None
        self._ceilings = Ceilings(self._graph, game, self._graph.responder)

    def if_shown(self, profiles: Sequence[Profile]) -> list[Number]:
        """What the adversary wins under each profile, if it is shown the node at each pause."""
        roots = self._graph.roots([(self._told(profile), profile) for profile in profiles])
        self._ceilings.cover(roots)
        search = Search(self._graph, self._ceilings, shown=True)
        return [search.value(root) for root in roots]

    def value(self, profile: Profile = (), at_least: Number = -1) -> Number:
        """The most that the side wins; below `at_least`, some number from that up to it."""
        roots = self._graph.roots([(self._game, profile)])
        self._ceilings.cover(roots)
        return Search(self._graph, self._ceilings).value(roots[0], at_least)

    def _told(self, profile: Profile) -> Mansion:
        """A past that the plan never asks about changes nothing, and there are very many."""
        game, rules = self._game, self._game.rules
        claims = sorted([*[role for role in rules.deck if role not in rules.side], *profile])
        asks = tuple(claims) in self._books[VILLAGE].tells_pasts
        if asks or not profile or rules.never or rules.late:
            return game
        return Mansion(replace(game.config, first_night_look=False, opening_night="none"))
