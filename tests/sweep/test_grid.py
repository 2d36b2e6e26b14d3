"""From --vary flags to points."""

from itertools import product

import pytest

from werewolf_models.config import DuelConfig, MansionConfig, make_config
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import cards
from werewolf_solver._variants import DECK_LETTERS
from werewolf_solver.sweep.grid import grid

DUEL, MANSION = DuelConfig(), MansionConfig()


def deck(point):
    return tuple(point.keys[key] for key in DECK_LETTERS)


def test_every_combination_over_the_settings():
    points = grid(DUEL, {"victories": "2"}, ["days=3..4, 7,7", " Footprints = 1,2"])
    found = [(point.keys["days"], point.keys["footprints"]) for point in points]
    assert found == list(product((3, 4, 7), (1, 2)))
    assert {point.keys["victories"] for point in points} == {2}
    assert points[0].name == "days=3,footprints=1"


def test_names_do_not_depend_on_order_or_spelling():
    one = grid(MANSION, {}, ["talk=all", "fox_counts=all"])
    other = grid(MANSION, {}, ["Fox-Counts=yes,NO", "talk=None,private,open"])
    assert len(one) == 6
    assert {point.name: point.keys for point in one} == {point.name: point.keys for point in other}


def test_players_gives_every_valid_deck_once():
    valid = [
        (villagers, wolves, *singles)
        for villagers, wolves, *singles in product(range(10), range(1, 10), *[(0, 1)] * 4)
        if villagers + wolves + sum(singles) <= 9 and villagers + sum(singles[:3]) > wolves
    ]
    assert sorted(map(deck, grid(MANSION, {}, ["players=3..9"]))) == sorted(valid)


def test_swap_keeps_the_number_of_players_and_the_last_werewolf():
    assert list(map(deck, grid(MANSION, {}, ["swap=all"]))) == [
        (3, 2, 1, 1, 1, 1),
        (4, 2, 0, 1, 1, 1),
        (4, 2, 1, 0, 1, 1),
        (4, 2, 1, 1, 0, 1),
        (4, 2, 1, 1, 1, 0),
        (4, 1, 1, 1, 1, 1),
    ]
    points = grid(MANSION, {"werewolves": "1", "foxes": "0"}, ["swap=all"])
    assert len([make_config(point.keys) for point in points]) == 4


def test_house_rules_change_one_at_a_time():
    base, *others = grid(MANSION, {"medium": "side"}, ["house_rule=all"])
    assert [dict(point.keys.items() - base.keys.items()) for point in others] == [
        {"fox_counts": True},
        {"medium": "role"},
        {"reveal_roles": True},
        {"repeat_guard": False},
        {"visible_guard": True},
        {"first_night_look": True},
    ]


def test_decks_are_read_from_their_codes():
    points = grid(MANSION, {"madmen": "1"}, ["deck=3V-2W-S-M-K-F, 10v w s"])
    assert list(map(deck, points)) == [(3, 2, 1, 1, 1, 1), (10, 1, 1, 0, 0, 0)]
    assert [point.name for point in points] == ["deck=3V-2W-S-M-K-F", "deck=10V-W-S"]


def test_single_changes_are_valid_and_reach_a_designers_card():
    own = {"cards.Big Bad.like": "Fox", "foxes": "0", "mediums": "0", "knights": "0"}
    games = {
        point.name[7:]: make_config(point.keys) for point in grid(MANSION, own, ["change=all"])
    }
    assert list(games) == [
        *("none", "no_seer", "no_werewolf"),
        *("add_medium", "add_knight", "add_madman", "add_hunter", "no_Big%20Bad"),
        *(
            f"Big%20Bad.{key}"
            for key in ("seen_as_werewolf", "survives_attack", "dies_if_looked_at")
        ),
        *("fox_counts", "reveal_roles", "first_night_look"),
    ]
    assert len(set(games.values())) == len(games)
    assert {len(cards(game)) for game in games.values()} == {7}
    assert games["Big%20Bad.survives_attack"].cards[0].survives_attack is False


@pytest.mark.parametrize(
    ("base", "settings", "flags", "cause"),
    [
        (DUEL, {}, ["dayz=3"], "did you mean days"),
        (DUEL, {}, ["days"], "KEY=A,B,C"),
        (DUEL, {}, ["days=,"], "KEY=A,B,C"),
        (DUEL, {}, ["days=3,many"], "whole number"),
        (DUEL, {}, ["days=7..3"], "empty"),
        (DUEL, {}, ["days=3", "days=4"], "varied twice"),
        (DUEL, {"days": "3"}, ["days=4"], "both change days"),
        (DUEL, {}, ["days=1..999999999"], "limit"),
        (DUEL, {}, ["days=1..1000000000"], "limit is 10,000 points"),
        (DUEL, {}, ["days=1.." + "9" * 100], "limit is 10,000 points"),
        (DUEL, {}, ["days=1.." + "9" * 5000], "more than 4,000 digits"),
        (DUEL, {}, ["days=1000000000..1"], "empty"),
        (DUEL, {}, ["days=1000000000"], "too large"),
        (MANSION, {}, ["players=3..1000000000"], "from 3 to 30"),
        (DUEL, {}, ["days=1..200", "footprints=1..200"], "40,000 points"),
        (DUEL, {}, ["players=5"], "only in the mansion"),
        (MANSION, {}, ["talk=opn"], "did you mean open"),
        (MANSION, {}, ["talk=../up"], "cannot be"),
        (MANSION, {}, ["deck=3V-X"], "written as 3V-2W"),
        (MANSION, {}, ["deck=W-W"], "each letter once"),
        (MANSION, {"seers": "0"}, ["deck=3V-W"], "both change seers"),
        (MANSION, {}, ["change=add_fox"], "with this deck"),
        (MANSION, {}, ["players=2"], "from 3 to"),
        (MANSION, {}, ["players=5", "seers=0,1"], "both change seers"),
        (MANSION, {"foxes": "0"}, ["swap=fox"], "with this deck"),
    ],
)
def test_a_wrong_flag_names_its_cause(base, settings, flags, cause):
    with pytest.raises(InputError, match=cause):
        grid(base, settings, flags)
