"""The whole match: reference values, both methods, odd rules and sound advice."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import werewolf_solver
from duel import oracle
from werewolf_models.config import DuelConfig
from werewolf_models.duel import CARDS, Duel, Outcome
from werewolf_solver._run import Control
from werewolf_solver.duel.form import play_of, round_of, staked
from werewolf_solver.duel.match import LEVEL, solving_order
from werewolf_solver.engine.compiler import compile_game
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.formats.duel_histories import Histories

METHODS = ["cfr", "lp"]
PRINTED = {(0, 0): 0.5, (1, 0): 0.752873337161, (2, 0): 45158761 / 48038761, (2, 1): 5731 / 6931}
ODD_RULES = [
    {"days": 4, "footprints": 2},
    {"days": 6, "footprints": 4},
    {"days": 3, "footprints": 3, "victories": 5},
    {"days": 3, "footprints": 5},
    {"days": 2, "footprints": 9},
    {"days": 6, "footprints": 1},
    {"days": 1, "footprints": 1, "victories": 4},
    {"victories": 1},
    {"villager_cards": 1},
    {"villager_cards": 7, "days": 4},
    {"villager_cards": 1000, "days": 3, "footprints": 2},
    {"villager_cards": 1000, "days": 2, "footprints": 5},
    {"two_villagers": "replay", "villager_cards": 5},
]


def values(result):
    return {score: entry["value"] for score, entry in oracle.by_score(result["scores"]).items()}


@pytest.mark.parametrize("method", [None, "lp"])
def test_the_printed_game_has_the_reference_values(saved, method):
    result, _ = saved(method)
    mirrored = {(other, own): 1 - value for (own, other), value in PRINTED.items()}
    assert values(result) == pytest.approx(
        PRINTED | mirrored | {(1, 1): 0.5, (2, 2): 0.5}, abs=1e-9
    )
    assert result["method"] == (method or "cfr")
    assert ("iterations" in result) == (method is None)
    assert {entry["exact"] for entry in result["scores"]} == {None}


@pytest.mark.parametrize("method", METHODS)
def test_with_replay_every_round_is_a_coin_toss(saved, method):
    found = values(saved(method, two_villagers="replay")[0])
    assert [found[1, 0], found[2, 0], found[2, 1]] == pytest.approx(
        [11 / 16, 7 / 8, 3 / 4], abs=1e-12
    )


@pytest.mark.parametrize("keys", [{}, {"days": 3, "footprints": 2, "villager_cards": 3}], ids=str)
def test_an_independent_opponent_gains_no_more_than_is_reported(saved, keys):
    result, folder = saved(**keys)
    best = oracle.opponent_wins(DuelConfig(**keys), oracle.mixes(folder))
    details = oracle.by_score(result["details"]["scores"])
    assert best == pytest.approx({score: one["upper"] for score, one in details.items()}, abs=1e-12)
    gain = max(best[score] - value for score, value in values(result).items())
    assert gain - 1e-12 <= result["exploitability"] <= 1e-9


@pytest.mark.parametrize("keys", ODD_RULES, ids=str)
def test_both_methods_agree_and_verify_under_other_rules(saved, keys):
    (cfr, _), (lp, _) = runs = [saved(method, **keys) for method in METHODS]
    assert values(cfr) == pytest.approx(values(lp), abs=1e-9)
    for result, folder in runs:
        assert result["converged"]
        assert result["exploitability"] <= 1e-9
        assert werewolf_solver.verify_result(folder)


def test_the_round_has_the_reference_size_and_is_the_game_of_the_plain_rules():
    stakes = dict(zip(Outcome, map(Fraction, ["9/10", "1/5", "7/10", "1/2"]), strict=True))
    compiled = compile_game(Duel(DuelConfig(), stakes)).form
    built = staked(round_of(Histories(DuelConfig())).form, np.array(list(stakes.values())))
    for form in (compiled, built):
        assert [(own.infosets, own.sequences) for own in form.players] == [(150, 376)] * 2
        assert form.tree.leaf_sequences.shape == (2, 978)
    first, second = (
        solve_constant_sum(one, 1e-12, Control(), method="lp") for one in (compiled, built)
    )
    assert first.value == pytest.approx(second.value, abs=1e-11)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("days", "footprints"), [(5, 3), (4, 1), (4, 4)])
def test_the_engine_finds_the_closed_form_at_a_level_score(method, days, footprints):
    histories = Histories(DuelConfig(days=days, footprints=footprints))
    found = solve_constant_sum(
        staked(round_of(histories).form, LEVEL), 1e-11, Control(), method=method
    )
    play = play_of(found.strategies[0])
    for at, name in enumerate(histories.names):
        left, needed = days + 1 - histories.day[at], footprints - histories.footprints[at]
        pairs = name.split() if at else []
        if needed <= left and all(pair[1] == "S" for pair in pairs):
            assert play[0, at, 1] == pytest.approx(needed / (left + 1), abs=1e-6)
        if needed <= left and all(pair[0] == "S" for pair in pairs):
            assert play[1, at, 1:] == pytest.approx([0, 1 / (left + 1)], abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("days", "footprints"), [(5, 3), (4, 2), (6, 4)])
def test_every_level_row_has_the_closed_form(saved, method, days, footprints):
    result, folder = saved(method, days=days, footprints=footprints)
    beats = result["details"]["scores"][0]["villager_beats_werewolf"]
    assert beats == pytest.approx((days - footprints + 1) / (days + 1))
    for row in oracle.rows(folder):
        left, needed = days + 1 - int(row["day"]), footprints - int(row["footprints"])
        if row["own_wins"] == row["other_wins"] and needed <= left:
            villager = row["role"] == "villager"
            right = [needed / (left + 1), 0] if villager else [0, 1 / (left + 1)]
            assert [float(row["torch"]), float(row["attack"])] == pytest.approx(right), row


def test_the_table_has_the_fixed_columns_and_a_row_for_every_information_set(saved):
    rows = oracle.rows(saved()[1])
    fixed = "own_wins,other_wins,role,history,day,footprints,reach,shield,torch,attack"
    assert list(rows[0])[:10] == fixed.split(",")
    assert len(rows) == len(oracle.mixes(saved()[1])) == 9 * 150
    assert float(rows[0]["reach"]) == pytest.approx(2 / 3)


def test_the_leading_werewolf_bluffs_and_the_level_one_does_not(saved):
    table = oracle.mixes(saved()[1])
    assert table[(2, 1), "werewolf", "start"]["torch"] > 0.05
    assert table[(1, 1), "werewolf", "start"]["torch"] == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("keys", [{}, *ODD_RULES[:5]], ids=str)
def test_every_row_is_sound_advice_and_shows_what_each_card_is_worth(saved, method, keys):
    (result, folder), config = saved(method, **keys), DuelConfig(**keys)
    table, worths = oracle.mixes(folder), {}
    for score in values(result):
        oracle.round_best(config, table, score, values(result), worths)
    unreached = 0
    for row, (key, mix) in zip(oracle.rows(folder), table.items(), strict=True):
        left, needed = config.days + 1 - int(row["day"]), config.footprints - int(row["footprints"])
        if row["role"] == "werewolf":
            assert len(set(mix.values())) > 1, row
            assert needed > 1 or mix["torch"] == 0, row
            assert needed <= left or mix["shield"] == 1, row
        shown = {card: float(row[f"{card}_value"]) for card in CARDS if row[f"{card}_value"]}
        assert (
            sum(mix[card] * shown[card] for card in shown) >= max(shown.values(), default=0) - 1e-5
        )
        worth, weight = worths[key]
        if weight > 1e-4:
            unreached += float(row["reach"]) == 0
            worth = {card: value / weight for card, value in worth.items()}
            assert shown == pytest.approx(worth)
            advised = sum(mix[card] * worth.get(card, 0) for card in CARDS)
            assert advised >= max(worth.values()) - 1e-5, row
    assert unreached


def test_a_score_is_solved_after_those_that_it_leads_to_and_its_mirror_not_at_all():
    order = solving_order(DuelConfig())
    assert sorted(order) == [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]
    assert order.index((1, 2)) < order.index((0, 2)) < order.index((0, 1)) < order.index((0, 0))


def test_a_long_match_keeps_its_precision(saved):
    result, folder = saved("lp", victories=16, villager_cards=30, days=2, footprints=1)
    assert 0 < values(result)[0, 15] < 1e-15
    assert result["converged"]
    assert werewolf_solver.verify_result(folder)


def test_one_solve_serves_every_score_of_a_long_match(saved):
    assert saved(victories=7)[0]["iterations"] < 2 * saved(victories=2)[0]["iterations"]


def test_a_long_match_out_of_time_still_verifies(tmp_path):
    keys = {"victories": 9, "days": 3}
    assert not werewolf_solver.solve("duel", keys, time_limit=0, out=tmp_path)["converged"]
    assert werewolf_solver.verify_result(tmp_path)


def test_a_run_out_of_time_saves_true_bounds(run_solve, tmp_path):
    run = run_solve("--config", "duel", "--time-limit", "0", "--out", tmp_path)
    result = werewolf_solver.load_result(tmp_path)
    assert (run.code, result["converged"]) == (3, False)
    assert "between" in run.out
    details = oracle.by_score(result["details"]["scores"])
    assert all(
        details[at]["lower"] <= value <= details[at]["upper"] for at, value in PRINTED.items()
    )
    assert werewolf_solver.verify_result(tmp_path)


@pytest.mark.parametrize("method", METHODS)
def test_an_impossible_tolerance_ends(method):
    result = werewolf_solver.solve("duel", {"days": 3}, method=method, tolerance=1e-300)
    assert result["exploitability"] < 1e-11
    assert result["converged"] == (result["exploitability"] == 0)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["days=30", "footprints=20"], "histories"),
        (["days=200", "footprints=1000"], "histories"),
        (["days=1000"], "days is 1000"),
        (["victories=1000"], "victories is 1000"),
        (["days=11", "footprints=7", "victories=20"], "rows"),
    ],
)
def test_a_game_too_large_is_refused(run_solve, settings, cause):
    run = run_solve("--config", "duel", *(f"--set={setting}" for setting in settings))
    assert run.code == 2
    assert "too large" in run.err
    assert cause in run.err


def test_the_default_run_loads_no_lp_or_exact_library():
    code = "import sys, werewolf_solver; werewolf_solver.solve('duel'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"scipy.optimize", "highspy", "flint"} & set(loaded.stdout.split())


def test_the_summary_gives_each_lead_and_the_assumptions(run_solve):
    run = run_solve("--config", "duel")
    assert run.code == 0
    assert "2-1  82.6865%" in run.out
    assert "Assumed" in run.out
