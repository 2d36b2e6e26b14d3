"""One side's best response to the others' strategies."""

from collections.abc import Sequence

from msgspec.structs import replace

from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver.formats.following.book import Book, Number
from werewolf_solver.verify.mansion.beliefs import Search
from werewolf_solver.verify.mansion.ceilings import Ceilings
from werewolf_solver.verify.mansion.graph import Graph
from werewolf_solver.verify.mansion.lines import Line, worst_line
from werewolf_solver.verify.mansion.nodes import Strategies
from werewolf_solver.verify.mansion.opening import Profile
from werewolf_solver.verify.mansion.work import Work


class BestResponse:
    """Of the side that has none of the strategies. It is spoilt once it raises OutOfWorkError.

    A profile limits the side's first claims, unless it is empty.
    """

    def __init__(self, game: Mansion, strategies: Strategies, work: Work) -> None:
        self._game, self._plan = game, strategies.get(VILLAGE)
        self._graph = Graph(game, strategies, work)
        assert self._graph.responder is not None
        self._ceilings = Ceilings(self._graph, game, self._graph.responder)
        self._pastless = Mansion(replace(game.config, first_night_look=False, opening_night="none"))

    def if_shown(self, profiles: Sequence[Profile]) -> list[Number]:
        """What the adversary wins under each profile, if it is shown the node at each pause."""
        roots = self._graph.roots([(self._rules(profile, True), profile) for profile in profiles])
        self._ceilings.cover(roots)
        search = Search(self._graph, self._ceilings, shown=True)
        return [search.value(root) for root in roots]

    def value(self, profile: Profile = (), at_least: Number = -1) -> Number:
        """The most that the side wins; below `at_least`, some number from that up to it."""
        search, root = self._search(self._rules(profile, self._game.informed), profile)
        return search.value(root, at_least)

    def line(self, profile: Profile) -> Line | None:
        """The adversary's line of play that hurts most. None if the Village cannot lose."""
        game = self._rules(profile, self._game.informed)
        return worst_line(game, self._graph, *self._search(game, profile))

    def _search(self, game: Mansion, profile: Profile) -> tuple[Search, int]:
        roots = self._graph.roots([(game, profile)])
        self._ceilings.cover(roots)
        return Search(self._graph, self._ceilings), roots[0]

    def _rules(self, profile: Profile, informed: bool) -> Mansion:
        """The rules that list the first claims.

        There are very many pasts to tell. They change nothing if the plan never asks about them,
        and the adversary is `informed` of every role without them.
        """
        rules = self._game.rules
        if (
            profile
            and informed
            and isinstance(self._plan, Book)
            and not (rules.never or rules.late)
        ):
            claims = sorted([*[role for role in rules.deck if role not in rules.side], *profile])
            if tuple(claims) not in self._plan.tells_pasts:
                return self._pastless
        return self._game
