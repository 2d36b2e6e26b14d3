"""What a Mansion's tables are worth."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import factorial, prod
from pathlib import Path

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import LETTERS, VILLAGER, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._collector import uncollected
from werewolf_solver.formats.following.book import Book, Number, Rows
from werewolf_solver.formats.following.first_move import first_move
from werewolf_solver.formats.following.follower import Follower
from werewolf_solver.formats.following.lettering import Lettering, settle
from werewolf_solver.formats.step_table import StepTable, read_step_table, table_name
from werewolf_solver.verify.mansion.best_response import BestResponse
from werewolf_solver.verify.mansion.ceilings import Ceilings
from werewolf_solver.verify.mansion.graph import Graph
from werewolf_solver.verify.mansion.opening import ADVERSARY, Profile, claimings, one_deal
from werewolf_solver.verify.mansion.replay import replay
from werewolf_solver.verify.mansion.work import CALL, Work


class _Lettered(Book):
    """A table whose lot settles every letter at the start, so that the letters can be shown."""

    def __init__(self, book: Book, work: Work) -> None:
        vars(self).update(vars(book))
        self._work = work

    def opening(self, facts: Facts) -> tuple[Rows, list[Lettering]]:
        rows, letterings = super().opening(facts)
        for one in letterings:
            self._work.spend(CALL * prod(factorial(len(pool)) for pool in set(one)))
        return rows, [way for one in letterings for way in settle(one, range(len(one)))]


class Tables:
    """One table for each side of the config's game, in the order of its players."""

    def __init__(
        self, config: MansionConfig, tables: Sequence[StepTable], *, exact: bool = False
    ) -> None:
        self.game = Mansion(config)
        players = len(cards(config))
        if players > len(LETTERS):
            raise InputError(f"a table has letters for {len(LETTERS)} players, not {players}")
        self.books = {
            side: Book(table, table_name(name), players, exact=exact)
            for side, (name, table) in enumerate(zip(self.game.players, tables, strict=True))
        }
        self.plan_rows = sum(
            len(c.choices) for step in tables[VILLAGE].steps.values() for c in step
        )
        self.hides_roles = bool(self.game.rules.never or self.game.rules.late)

    @uncollected()
    def floor(self, profile: Profile, work: Work | None = None) -> Number:
        """What the plan wins against an adversary who is shown all but tonight's draw."""
        return 1 - self.responder(ADVERSARY, work).if_shown([profile])[0]

    @uncollected()
    def lettered_floor(self, profile: Profile, work: Work) -> Number:
        """The same, if it is also shown the letters that the plan has yet to tell apart."""
        plan = {VILLAGE: _Lettered(self.books[VILLAGE], work)}
        return 1 - BestResponse(self.game, plan, work).if_shown([profile])[0]

    @uncollected()
    def secured(self, profile: Profile, work: Work | None = None, at_most: Number = 2) -> Number:
        """What it wins against the real adversary's best play; above `at_most`, only a floor."""
        return 1 - self.responder(ADVERSARY, work).value(profile, 1 - at_most)

    @uncollected()
    def best_response(self, side: int, work: Work | None = None, at_least: Number = -1) -> Number:
        """The most that a side can win against the other tables; below `at_least`, a ceiling."""
        return self.responder(side, work).value((), at_least)

    @uncollected()
    def rates(self, work: Work | None = None) -> list[Number]:
        """Each side's chance when all follow their tables."""
        graph = Graph(self.game, self.books, work or Work())
        root = graph.roots([(self.game, ())])
        return [Ceilings(graph, self.game, side).cover(root).item() for side in self.books]

    def replay(self, games: int, seed: int = 0) -> list[int]:
        """How many of so many seeded games each side wins."""
        return replay(self.game, self.books, games, seed)

    def first_moves(self, profile: Profile) -> Iterator[dict[str, dict[str, Number]]]:
        """For each way that these claims can be heard, the chances of the plan's first move."""
        plan = Follower(self.books[VILLAGE])
        for results in claimings(self.game, profile):
            for position, heard in results:
                yield first_move(plan, position, heard)

    def claims(self, side: int) -> dict[Profile, Number]:
        """The chance of each multiset of claims by one side of liars on day 1."""
        game, follower = self.game, Follower(self.books[side])
        position, seen = one_deal(game)
        state, ours = follower.observe(follower.blank, seen[side]), game.members(position, side)
        moves, silence, _ = follower.decide(state, game.known(position, side), (*position.living,))
        mix: dict[Profile, Number] = defaultdict(int, {(VILLAGER,) * len(ours): silence})
        for action, (chance, _) in moves.items():
            mix[game.profile(action)] += chance
        return mix

    def responder(self, side: int, work: Work | None = None) -> BestResponse:
        """One side's best play against the other tables."""
        others = {other: book for other, book in self.books.items() if other != side}
        return BestResponse(self.game, others, work or Work())


@uncollected()
def read_tables(folder: Path, config: MansionConfig, *, exact: bool = False) -> Tables:
    """The tables of an output folder. A step that nothing leads to is a sign of damage."""
    tables = []
    for side in Mansion(config).players:
        table = read_step_table(folder / table_name(side), exact=exact)
        cases = (case for step in (table.start, *table.steps.values()) for case in step)
        if lost := table.steps.keys() - {row.next for case in cases for row in case.choices}:
            raise InputError(f"{table_name(side)}: no row leads to step {min(lost)}")
        tables.append(table)
    return Tables(config, tables, exact=exact)
