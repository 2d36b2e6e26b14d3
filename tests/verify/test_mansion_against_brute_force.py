"""The verifier's shortcuts change nothing: random tables give what plain brute force gives."""

import math

import pytest

from mansion_decks import deck
from verify.labelled import BruteForce, random_tables
from werewolf_models.mansion.deck import claim_profiles
from werewolf_solver.verify.mansion.opening import within
from werewolf_solver.verify.mansion.tables import Tables


def case(letters, *, slow=False, **rules):
    name = "-".join([letters, *(f"{key}={value}" for key, value in rules.items())])
    return pytest.param(deck(letters, **rules), id=name, marks=[pytest.mark.slow] * slow)


GUARANTEES = [
    case("VVVVW"),
    case("VVKW", visible_guard=True),
    case("VVKW", repeat_guard=False, talk="private"),
    case("VMKW", medium="side"),
    case("VVSW", first_night_look=True),
    case("VSWF", fox_counts=True, reveal_roles=True),
    case("VKWF", fox_counts=True, talk="private"),
    case("VVVWW"),
    case("VVVSW", talk="private"),
    case("VVVMW", reveal_roles=True),
    case("VVKW", knight_claims_on="never"),
    case("VVSW", seer_claims_on="called", skips=1),
    case("VVSW", opening_night="look"),
    case("VVVWX", vote="counted"),
    case("VVVHW"),
    case("VVMW", medium_claims_on=2, skips=1),
    case("VVVKW", opening_night="full", slow=True),
    case("VVVKW", knight_claims_on="never", slow=True),
    case("VVVSW", seer_claims_on="called", slow=True),
    case("VPPWW", slow=True),
    case("VVSWW", first_night_look=True, slow=True),
    case("VVSWF", slow=True),
    case("VVMWF", talk="private", slow=True),
    case("SMKW", slow=True),
    case("VVVKW", repeat_guard=False, visible_guard=True, slow=True),
]
THREE_SIDED = [
    case("VSWF", fox_counts=True, analysis="three_sided"),
    case("VKWF", fox_counts=True, talk="private", visible_guard=True, analysis="three_sided"),
    case("VVKW", analysis="three_sided"),
    case("VVVWF", reveal_roles=True, analysis="three_sided"),
    case("VVSWX", analysis="three_sided", slow=True),
    case("VSWF", fox_counts=True, seer_claims_on=2, skips=1, analysis="three_sided", slow=True),
    case("VVMWF", analysis="three_sided", slow=True),
    case("VSWF", fox_counts=True, first_night_look=True, analysis="three_sided", slow=True),
]


@pytest.mark.parametrize("config", GUARANTEES)
def test_both_bounds(config):
    made = random_tables(config, seed=1, games=300)
    tables, brute = Tables(config, made, exact=True), BruteForce(config, made)
    compiled, upper = Tables(config, made), brute.value(0, responds=True)
    assert tables.best_response(0) == upper
    assert compiled.best_response(0, at_least=upper - 1e-9) == pytest.approx(upper)
    assert upper <= tables.best_response(0, at_least=upper * 2) <= upper * 2
    assert tables.rates()[0] == brute.value(0, responds=False)
    for profile in claim_profiles(config):
        lower = 1 - brute.value(1, responds=True, first=within(tables.game, profile))
        assert tables.secured(profile) == lower
        assert compiled.secured(profile) == pytest.approx(lower, abs=1e-12)
        assert tables.floor(profile) <= lower


@pytest.mark.parametrize("config", THREE_SIDED)
def test_rates_and_gains_of_three_sides(config):
    made = random_tables(config, seed=2)
    tables, brute = Tables(config, made, exact=True), BruteForce(config, made)
    assert tables.rates() == [brute.value(side, responds=False) for side in tables.books]
    for side in tables.books:
        assert tables.best_response(side) == brute.value(side, responds=True)


@pytest.mark.parametrize("talk", ["open", "private"])
def test_replays_agree_with_the_exact_rates(talk):
    config = deck("VVSKWF", talk=talk, analysis="three_sided")
    tables, games = Tables(config, random_tables(config, seed=3, games=20)), 1500
    wins = tables.replay(games, seed=5)
    assert tables.replay(40, seed=6) == tables.replay(40, seed=6)
    for count, rate in zip(wins, tables.rates(), strict=True):
        assert abs(count - games * rate) < 4 * math.sqrt(games * rate * (1 - rate))
