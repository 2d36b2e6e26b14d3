"""The chain with no talk, against the plain rules and the reference values."""

import json
from fractions import Fraction
from functools import cache

import pytest

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.game import END
from werewolf_models.mansion.game import Mansion
from werewolf_solver._run import Control
from werewolf_solver.mansion.no_talk import win_rates


def labelled_rates(config):
    """The same chain over labelled seats, with nothing merged. Any one deal will do."""
    game = Mansion(config)

    @cache
    def rates(position):
        if game.mover(position) == END:
            return game.payoffs(position)
        below = [rates(move.after) for move in game.moves(position)]
        return tuple(sum(column) / len(below) for column in zip(*below, strict=True))

    return rates(game.moves(game.start())[0].after)


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"fox_counts": True, "repeat_guard": False},
        {"visible_guard": True, "first_night_look": True, "reveal_roles": True},
        {"visible_guard": True, "repeat_guard": False, "fox_counts": True, "medium": "side"},
    ],
    ids=str,
)
def test_merging_positions_changes_nothing(rules):
    config = MansionConfig(villagers=1, werewolves=1, talk="none", **rules)
    assert win_rates(config, Control()) == labelled_rates(config)


@pytest.mark.parametrize("name", ["mansion", "house-rules"])
def test_reference_values(shared, name):
    cases = json.loads((shared / "reference" / f"{name}.json").read_text())["cases"]
    silent = [case for case in cases if case["config"]["talk"] == "none"]
    assert silent
    for case in silent:
        expected = tuple(map(Fraction, case["win_probability"].values()))
        assert win_rates(MansionConfig(**case["config"]), Control()) == expected, case


def test_one_werewolf_among_many_has_a_closed_form():
    """The Werewolf must survive the executions among 201, 199, ..., 3 players."""
    config = MansionConfig(villagers=200, werewolves=1, seers=0, mediums=0, knights=0, foxes=0)
    survives = Fraction(1)
    for players in range(3, 202, 2):
        survives *= Fraction(players - 1, players)
    assert win_rates(config, Control()) == (1 - survives, survives, 0)


def test_a_huge_deck_is_refused_with_its_size():
    with pytest.raises(TooLargeError, match=r"1004 players takes about \d"):
        win_rates(MansionConfig(villagers=900, werewolves=100), Control())
