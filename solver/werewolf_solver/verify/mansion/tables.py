"""What a Mansion's tables are worth. These take tables in memory, and read no files."""

from collections.abc import Sequence

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver.formats.step_table import StepTable, table_name
from werewolf_solver.verify.mansion.book import Book, Number
from werewolf_solver.verify.mansion.informed import InformedAdversary
from werewolf_solver.verify.mansion.match import Match, win_rates
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile, profile_of
from werewolf_solver.verify.mansion.replay import replay
from werewolf_solver.verify.mansion.response import Responder
from werewolf_solver.verify.mansion.work import Work


class Tables:
    """One table for each side of the config's game, in the order of its players."""

    def __init__(
        self, config: MansionConfig, tables: Sequence[StepTable], *, exact: bool = False
    ) -> None:
        self.game = Mansion(config)
        players = len(cards(config))
        self.books = {
            side: Book(table, table_name(name), players, exact=exact)
            for side, (name, table) in enumerate(zip(self.game.players, tables, strict=True))
        }
        self._informed = InformedAdversary(self.game, self.books[VILLAGE])

    def floor(self, profile: Profile) -> Number:
        """What the Village's table wins against an adversary that sees the table read."""
        return self._informed.value(profile)

    def secured(self, profile: Profile, work: Work | None = None, at_most: Number = 2) -> Number:
        """What it wins against the real adversary's best play; above `at_most`, only a floor."""
        adversary = self._responder(ADVERSARY, work)
        return 1 - adversary.value(1 - at_most, lambda claims: profile_of(claims) == profile)

    def best_response(self, side: int, work: Work | None = None, at_least: Number = -1) -> Number:
        """The most that a side can win against the other tables; below `at_least`, a ceiling."""
        return self._responder(side, work).value(at_least)

    def rates(self, work: Work | None = None) -> list[Number]:
        """Each side's chance when all follow their tables."""
        return win_rates(Match(self.game, self.books, work or Work()))

    def replay(self, games: int, seed: int = 0) -> list[int]:
        """How many of so many seeded games each side wins."""
        return replay(self.game, self.books, games, seed)

    def _responder(self, side: int, work: Work | None) -> Responder:
        others = {other: book for other, book in self.books.items() if other != side}
        return Responder(self.game, others, work or Work())
