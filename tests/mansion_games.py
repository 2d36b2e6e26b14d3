"""Games of the Mansion for the tests of advice."""

import json
import random

from werewolf_models.config import config_keys
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.hearing import entries_for
from werewolf_solver.table.mansion.practice import NAMES

HEADER = "step,if,chance,do,letters,next,note\n"


def write_result(config, folder, plan=HEADER):
    """A result that promises nothing. Its tables are silent, unless a plan is given."""
    figures = {"village_guarantee": {"lower": 0, "upper": 1, "exact": None}}
    if config.analysis == "three_sided":
        figures = {"win_probability": dict.fromkeys(("village", "werewolves", "fox"), 1 / 3)}
    fields = {"format_version": 1, "game": "mansion", "config": config_keys(config)}
    fields |= {"method": "lp", "converged": False, **figures}
    (folder / "result.json").write_text(json.dumps(fields))
    for side in Mansion(config).players:
        (folder / f"{side}.csv").write_text(plan if side == "village" else HEADER)
    return folder


def unplanned(config, folder):
    """An adviser that has no plan to follow."""
    return Adviser.read(write_result(config, folder))


def entered(adviser, *entries, player=None, card=None, seed=1):
    """The record of some typed entries, with the players Ann, Bo, Cy and so on."""
    record = adviser.start(NAMES[: len(adviser.cards)], player, card, seed)
    for entry in entries:
        record = adviser.enter(record, entry)
    return record


def random_game(adviser, seed):
    """A game of random moves: the deal, the position, what is observed, and the entries so far."""
    game, dice, record = Mansion(adviser.config), random.Random(seed), entered(adviser)
    roles = tuple(dice.sample(cards(adviser.config), len(adviser.cards)))
    deal = tuple(say.Fact(say.IS, seat, word=role) for seat, role in enumerate(roles))
    position, _ = game.play(game.start(), deal)
    while position.phase != Phase.END:
        move, ours = dice.choice(game.actions(position)), game.mover(position) == VILLAGE
        position, seen = game.play(position, move)
        for entry in entries_for(adviser.story(record), move if ours else (), seen[VILLAGE]):
            record = adviser.enter(record, entry)
            yield roles, position, seen[VILLAGE], record
