"""How a plan opens, read from its table."""

from collections.abc import Iterator

from werewolf_models.config import MansionConfig
from werewolf_models.game import CHANCE
from werewolf_models.mansion.facts import IS, Fact
from werewolf_models.mansion.game import SIDES, VILLAGE, Mansion
from werewolf_solver.formats.following.book import Book, Number
from werewolf_solver.formats.following.first_move import first_move
from werewolf_solver.formats.following.follower import Follower
from werewolf_solver.formats.step_table import StepTable, table_name
from werewolf_solver.mansion.bounds import Profile


def first_moves(
    config: MansionConfig, table: StepTable, profile: Profile
) -> Iterator[dict[str, dict[str, Number]]]:
    """The plan's first move, for each way to make these claims with the deck dealt in order."""
    game = Mansion(config)
    deck = game.rules.deck
    plan = Follower(Book(table, table_name(SIDES[VILLAGE]), len(deck)))
    deal = tuple(Fact(IS, seat, word=role) for seat, role in enumerate(deck))
    dealt, _ = game.play(game.start(), deal)
    starts = [dealt]
    if game.mover(dealt) == CHANCE:
        starts = [game.play(dealt, drawn)[0] for drawn in game.actions(dealt)]
    for start in starts:
        for claims in game.claims(start, profile):
            position, seen = game.play(game.play(start, claims)[0], ())
            yield first_move(plan, position, seen[VILLAGE])
