"""The graph's states and facts, as a crib sees them."""

from functools import cache, reduce
from operator import or_

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.seating import unpacked
from werewolf_solver.mansion.graph.states import HEADER, SEATS
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.table.crib.conditions import View, Vocabulary


class States:
    """A tabulation without the savings, which would change what seems possible."""

    def __init__(self, config: MansionConfig) -> None:
        self.table = Tabulation(config, notes=False, savings=False)
        self.game = self.table.game
        self._words = Vocabulary(self.game.rules, VILLAGE)
        self._world = cache(self._read_world)
        self._bits = cache(lambda *world: self._words.bits(self._world(*world)[0]))
        self._view = cache(self._words.view)

    def view(self, record: Ints) -> View:
        """What can be told in a state."""
        numbers = record.tolist()
        seats, patterns, colourings = numbers[SEATS], numbers[HEADER::2], numbers[HEADER + 1 :: 2]
        bits = reduce(or_, map(self._bits, patterns, colourings, [seats] * len(patterns)))
        return self._view(self._world(patterns[0], colourings[0], seats)[1], bits)

    def _read_world(
        self, pattern: int, colouring: int, seats: int
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The roles and the claims, by seat."""
        _, roles, claims, _, _ = self.table.patterns.world(pattern).position
        colours = unpacked(colouring, seats)
        return tuple([roles[at] for at in colours]), tuple([claims[at] for at in colours])
