"""Plans and replies that heed less than they observe: their bounds are those of their tables."""

import pytest

from mansion_decks import deck, random_config
from werewolf_models.mansion.deck import claim_profiles, splits_by_claims
from werewolf_solver._run import Control, Options
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.mansion.abstraction.muted import MutedGames
from werewolf_solver.mansion.abstraction.reply import simple_reply
from werewolf_solver.mansion.bounds import adversary_table, village_table
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.open_talk import calls
from werewolf_solver.mansion.open_talk import guarantee as open_talk
from werewolf_solver.mansion.open_talk.attempt import Aim, Attempt
from werewolf_solver.mansion.tree import guarantee as tree
from werewolf_solver.verify.mansion.tables import Tables


def value(config):
    return min(one.lower for one in tree.solve(config, Options(tolerance=1e-9), Control()))


DRAWN = (random_config(seed, 5, talk="open", analysis="guarantee") for seed in range(16))


@pytest.mark.parametrize(
    "config",
    [
        deck("VVSKWF", knight_claims_on="never"),
        deck("VVSWX", seer_claims_on="called", vote="counted"),
        *filter(splits_by_claims, DRAWN),
    ],
)
def test_a_simple_reply_holds_the_village_to_its_bound(config):
    found = simple_reply(config, 10**7, Control())
    tables = Tables(config, [StepTable(), adversary_table([found])])
    assert tables.best_response(0) == pytest.approx(found.upper, abs=1e-9)


def test_a_simple_reply_learns_to_avoid_the_shortlist():
    config = deck("VVVSKW", knight_claims_on="never")
    by_default = Tables(config, [StepTable(), StepTable()]).best_response(0)
    assert simple_reply(config, 10**7, Control()).upper < by_default - 0.02


def test_a_simple_reply_without_room_proves_nothing():
    found = simple_reply(deck("VVVSKW"), 10, Control())
    assert (found.upper, found.reply) == (1, None)


@pytest.mark.parametrize(
    "config",
    [
        deck("VVSMWX", opening_night="look", vote="counted"),
        deck("VVSMWF", first_night_look=True, skips=1),
    ],
)
def test_a_plan_that_ignores_reports_secures_its_bound_in_the_whole_game(config):
    table = Tabulation(config)
    *games, whole = MutedGames(table, large=True).worth_trying(("Medium", "Villager"))
    assert [sorted(one.game.rules.report) for one in games] == [[], ["Seer"], ["Medium", "Seer"]]
    assert whole is table
    for muted in games:
        found = []
        for profile in claim_profiles(config):
            attempt = Attempt(table, profile, [muted])
            attempt.advance(Aim(0.0, 0.0, 1e-4), Control())
            found.append(attempt.bounds())
        tables = Tables(config, [village_table(found), StepTable()])
        for one in found:
            assert 0 < one.lower == pytest.approx(tables.floor(one.profile), abs=1e-9)
    # The real adversary, with every past that it could tell.
    assert tables.secured(found[1].profile) >= found[1].lower - 1e-9


def test_no_report_is_ignored_while_a_role_hides():
    table = Tabulation(deck("VVVMKW", knight_claims_on="never"))
    assert not MutedGames(table, large=True).worth_trying(("Medium",))


def test_a_small_deck_ignores_only_the_reports_of_the_day_and_only_against_a_lie():
    games = MutedGames(Tabulation(deck("VVSMW")), large=False)
    assert not games.worth_trying(("Villager",))
    assert [list(one.game.rules.report) for one in games.worth_trying(("Seer",))] == [["Seer"]]


@pytest.mark.parametrize(
    "config",
    [
        deck("VSKW", seer_claims_on="called", knight_claims_on="called"),
        deck("VVKWX", knight_claims_on="called", vote="counted"),
        deck("VPPKW", knight_claims_on="called"),
        deck("VVSKW", knight_claims_on="called"),
    ],
)
def test_a_plan_of_calls_secures_its_bound(config):
    choices = open_talk.last_calls(config)
    open_talk.improve(choices, 1e-3, Control())
    found = calls.with_calls(config, choices)
    tables = Tables(config, [village_table(found), StepTable()])
    for one in found:
        assert tables.secured(one.profile) == pytest.approx(one.lower, abs=1e-9)
    on_day_one = value(calls.once_called(config, calls.roles_to_call(config)))
    assert on_day_one - 2e-3 <= min(one.lower for one in found) <= value(config) + 1e-9


def test_no_plan_of_calls_where_a_claim_comes_with_a_past():
    assert calls.roles_to_call(deck("VVVSW", seer_claims_on="called")) == ["Seer"]
    assert not calls.roles_to_call(deck("VVVSW", seer_claims_on="called", first_night_look=True))
