"""What a crib secures on the graph is what it secures as a person would follow it."""

import random
from fractions import Fraction

import pytest

from werewolf_models.config import make_config
from werewolf_models.mansion.deck import claim_profiles
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._run import Control
from werewolf_solver._scoring import secured_by_liars
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.graph import build
from werewolf_solver.mansion.graph.opening import Opening
from werewolf_solver.table.crib import liars, village
from werewolf_solver.table.crib.conditions import Vocabulary
from werewolf_solver.table.crib.following import Following
from werewolf_solver.table.crib.plans import Plans
from werewolf_solver.table.crib.rows import Row
from werewolf_solver.table.crib.states import States
from werewolf_solver.verify.mansion.best_response import BestResponse
from werewolf_solver.verify.mansion.opening import ADVERSARY
from werewolf_solver.verify.mansion.work import Work

EMPTY = {"game": "mansion", "werewolves": 1, "seers": 0, "mediums": 0, "knights": 0, "foxes": 0}
GAMES = {
    "seer and fox": {"villagers": 2, "seers": 1, "foxes": 1},
    "medium": {"villagers": 4, "mediums": 1, "foxes": 1, "fox_counts": True},
    "no repeated guard": {"villagers": 3, "knights": 1, "repeat_guard": False},
    "visible guard": {"villagers": 2, "seers": 1, "knights": 1, "visible_guard": True},
    "first look": {"villagers": 3, "seers": 1, "first_night_look": True, "reveal_roles": True},
    "counted": {"villagers": 2, "seers": 1, "madmen": 1, "vote": "counted", "skips": 1},
    "hunter and masons": {"villagers": 1, "hunters": 1, "masons": 2, "madmen": 1},
    "opening look": {"villagers": 3, "seers": 1, "opening_night": "look"},
    "own card": {
        "villagers": 2,
        "seers": 1,
        "cards": {"Odd's and Co": {"like": "Villager", "seen_as_werewolf": True}},
    },
    "called seer": {"villagers": 3, "seers": 1, "seer_claims_on": "called"},
    "late seer": {"villagers": 3, "seers": 1, "seer_claims_on": 2},
    "hidden knight": {"villagers": 3, "knights": 1, "knight_claims_on": "never"},
}


def some_rows(dice, words, moves):
    def row(move):
        when = dice.sample([*words.when], dice.choice([0, 0, 1]))
        who = dice.sample([*words.who], dice.choice([1, 1, 2]) * moves[move])
        return Row(move, tuple(when), tuple(who), Fraction(dice.choice([2, 3, 6]), 6))

    return tuple(map(row, dice.choices([*moves], k=16)))


def followed(game, crib):
    adversary = BestResponse(game, {VILLAGE: Following(game, VILLAGE, crib)}, Work())
    return [1 - adversary.value(profile) for profile in claim_profiles(game.config)]


@pytest.mark.parametrize("name", GAMES)
def test_a_villages_crib_is_worth_the_same_on_the_graph_and_on_the_plain_rules(name):
    game = Mansion(make_config(EMPTY | GAMES[name]))
    crib = some_rows(random.Random(name), Vocabulary(game.rules, VILLAGE), village.moves(game))
    plans = Plans(States(game.config), crib)
    assert plans.build(10**6, Control())
    assert plans.covers(crib)
    assert max(plans.secured(crib)) > 0
    assert plans.secured(crib) == pytest.approx(followed(game, crib), abs=1e-9)


@pytest.mark.parametrize(
    "keys",
    [
        *(GAMES[name] for name in ("seer and fox", "visible guard", "counted", "called seer")),
        {"villagers": 3, "mediums": 1},
        GAMES["first look"],
        GAMES["hidden knight"],
        GAMES["seer and fox"] | {"analysis": "three_sided"},
        {"villagers": 3, "seers": 1, "talk": "private"},
    ],
)
def test_so_are_the_liars_cribs(keys):
    states, dice = States(make_config(EMPTY | keys)), random.Random(1)
    atlas = build(Opening(states.table, lambda *_: True), EVERY_ACTION, 10**7, Control())
    moves, cribs = liars.Moves(states, atlas), []
    for lots in moves.lots:
        names = {name: bool(kind.player) for kind in lots.kinds for name in kind.names}
        cribs.append(some_rows(dice, lots.words, names))
    for side in range(ADVERSARY, len(cribs) + 1):
        contest = liars.Replies(moves, side, cribs)
        on_graph = contest.arenas[0].secured(contest.chances(cribs[side - 1]))
        plain = secured_by_liars(states.game, dict(enumerate(cribs, ADVERSARY)), side)
        assert on_graph == pytest.approx(plain, abs=1e-9)


def test_values_that_can_be_worked_out_by_hand():
    game = Mansion(make_config(EMPTY | {"villagers": 2, "seers": 1}))
    # One execution decides. The Werewolf hides among three Villagers, or between two Seers.
    assert followed(game, ()) == pytest.approx([1 / 4, 1 / 4])
    assert followed(game, (Row("execute", (), ("may be a liar",)),)) == pytest.approx(
        [1 / 3, 1 / 2]
    )
    die = Row("execute", ("2 claim Seer",), ("claims Villager",), Fraction(1, 3))
    assert followed(game, (die,)) == pytest.approx([1 / 4, 2 / 3 * 1 / 4])


def test_a_row_may_count_the_suspects():
    game = Mansion(make_config(EMPTY | {"villagers": 2, "seers": 1}))
    # Three may be the Werewolf if it claims Villager, and two if it claims Seer.
    for when, values in (("2 or fewer", [1 / 4, 1 / 2]), ("3 or more", [1 / 3, 1 / 4])):
        row = Row("execute", (f"{when} may be a Werewolf",), ("may be a liar",))
        assert followed(game, (row,)) == pytest.approx(values)
