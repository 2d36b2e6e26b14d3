"""One case for each sentence of the Duel's rules."""

from fractions import Fraction

import pytest

from werewolf_models.config import DuelConfig
from werewolf_models.duel import (
    ATTACK,
    SHIELD,
    TORCH,
    VILLAGER,
    WEREWOLF,
    Duel,
    Outcome,
    deals,
    match_result,
    open_scores,
    score_after,
    stakes,
)
from werewolf_models.game import END

PRINTED = DuelConfig()
LETTERS = {"S": SHIELD, "T": TORCH, "A": ATTACK}
WOLF_FIRST, WOLF_SECOND, NO_WOLF = "werewolf-villager", "villager-werewolf", "villager-villager"


def moves_played(deal, cards, config=PRINTED):
    game, played = Duel(config), []
    position = game.start()
    for label in [deal, *(LETTERS[letter] for letter in cards.replace(" ", ""))]:
        played += [move for move in game.moves(position) if move.label == label]
        position = played[-1].after
    return played


def after(deal, cards, config=PRINTED):
    return moves_played(deal, cards, config)[-1].after


def test_there_are_two_players():
    assert len(Duel(PRINTED).players) == 2


@pytest.mark.parametrize("victories", [1, 3, 5])
def test_the_first_to_the_target_wins_the_match(victories):
    config = DuelConfig(victories=victories)
    assert match_result(config, (victories, victories - 1)) == 1
    assert match_result(config, (0, victories)) == 0
    assert match_result(config, (victories - 1, victories - 1)) is None


def test_the_printed_game_is_the_default():
    assert (PRINTED.victories, PRINTED.villager_cards) == (3, 2)
    assert (PRINTED.days, PRINTED.footprints) == (5, 3)
    assert (PRINTED.objective, PRINTED.two_villagers) == ("match", "score")


def test_the_deck_is_one_werewolf_and_the_villager_cards():
    assert deals(DuelConfig(villager_cards=1)) == {
        (VILLAGER, WEREWOLF): Fraction(1, 2),
        (WEREWOLF, VILLAGER): Fraction(1, 2),
    }
    assert deals(DuelConfig(villager_cards=4))[VILLAGER, VILLAGER] == Fraction(4, 5) * Fraction(
        3, 4
    )


def test_a_third_of_printed_rounds_have_two_villagers():
    assert deals(PRINTED)[VILLAGER, VILLAGER] == Fraction(1, 3)


def test_each_player_draws_in_secret():
    (alone,), (hunted,) = moves_played(NO_WOLF, ""), moves_played(WOLF_SECOND, "")
    assert alone.seen[0] == hunted.seen[0]
    assert alone.seen[1] != hunted.seen[1]


@pytest.mark.parametrize("days", [1, 2, 5])
def test_there_are_up_to_days_encounters(days):
    config = DuelConfig(days=days)
    assert Duel(config).mover(after(NO_WOLF, "SS" * (days - 1), config)) == 0
    assert Duel(config).mover(after(NO_WOLF, "SS" * days, config)) == END


def test_both_reveal_a_card_at_once():
    assert {moves_played(WOLF_FIRST, card)[-1].seen[1] for card in "STA"} == {None}


def test_only_the_werewolf_may_attack():
    game = Duel(PRINTED)
    assert [move.label for move in game.moves(after(WOLF_FIRST, ""))] == [SHIELD, TORCH, ATTACK]
    assert [move.label for move in game.moves(after(WOLF_FIRST, "S"))] == [SHIELD, TORCH]


def test_both_see_both_cards():
    assert moves_played(NO_WOLF, "ST")[-1].seen == (TORCH, SHIELD)


def test_attack_against_torch_wins_for_the_werewolf():
    assert after(WOLF_FIRST, "AT").outcome is Outcome.FIRST
    assert after(WOLF_SECOND, "TS TS TA").outcome is Outcome.SECOND  # Even on the last footprint.


def test_attack_against_shield_wins_for_the_villager():
    assert after(WOLF_FIRST, "AS").outcome is Outcome.SECOND
    assert after(WOLF_SECOND, "SS SS SS SS SA").outcome is Outcome.FIRST


@pytest.mark.parametrize(("cards", "turned"), [("SS", 0), ("ST", 1), ("TS", 1), ("TT", 2)])
def test_every_torch_turns_a_footprint_the_werewolfs_included(cards, turned):
    position = after(WOLF_FIRST, cards)
    assert (position.footprints, position.day, position.outcome) == (turned, 2, None)


@pytest.mark.parametrize("cards", ["TT ST", "TT TT", "SS SS TS TS TS"])
def test_enough_footprints_win_for_each_villager(cards):
    assert after(NO_WOLF, cards).outcome is Outcome.BOTH
    assert after(WOLF_FIRST, cards).outcome is Outcome.SECOND
    assert after(WOLF_SECOND, cards).outcome is Outcome.FIRST


def test_after_the_last_day_the_werewolf_wins_or_both_villagers_lose():
    assert after(WOLF_FIRST, "TT SS SS SS SS").outcome is Outcome.FIRST
    assert after(WOLF_SECOND, "TT SS SS SS SS").outcome is Outcome.SECOND
    assert after(NO_WOLF, "TT SS SS SS SS").outcome is Outcome.NOBODY


def test_two_winning_villagers_score_one_victory_each():
    assert score_after(PRINTED, (1, 0), Outcome.BOTH) == (2, 1)


def test_with_replay_their_round_never_counts():
    config = DuelConfig(two_villagers="replay")
    assert score_after(config, (1, 0), Outcome.BOTH) == (1, 0)
    assert score_after(config, (1, 0), Outcome.SECOND) == (1, 1)


def test_when_both_lose_the_score_stands():
    assert score_after(PRINTED, (1, 2), Outcome.NOBODY) == (1, 2)


def test_reaching_the_target_together_is_worth_one_half():
    assert match_result(PRINTED, (3, 3)) == Fraction(1, 2)


def test_each_score_is_a_constant_sum_game_whose_stakes_are_the_next_scores():
    values = {(2, 1): Fraction(4, 5), (2, 2): Fraction(1, 2)}
    game = Duel(PRINTED, stakes(PRINTED, (2, 1), values, Fraction))
    assert game.payoffs(after(WOLF_FIRST, "AT")) == (1, 0)
    assert game.payoffs(after(WOLF_FIRST, "AS")) == (Fraction(1, 2), Fraction(1, 2))
    assert game.payoffs(after(NO_WOLF, "TT TT")) == (1, 0)
    assert game.payoffs(after(NO_WOLF, "SS" * 5)) == (Fraction(4, 5), Fraction(1, 5))


def test_a_round_alone_pays_each_winner_and_is_not_constant_sum():
    game = Duel(DuelConfig(objective="round"))
    assert game.payoffs(after(NO_WOLF, "TT TT")) == (1, 1)
    assert game.payoffs(after(NO_WOLF, "SS" * 5)) == (0, 0)
    assert game.payoffs(after(WOLF_FIRST, "AT")) == (1, 0)


def test_victories_and_two_villagers_play_no_part_in_a_round_alone():
    config = DuelConfig(objective="round", victories=7, two_villagers="replay")
    assert open_scores(config) == [(0, 0)]
    assert stakes(config, (0, 0), {}, Fraction)[Outcome.BOTH] == 1
