"""`objective = "round"`."""

import itertools

import pytest

import werewolf_solver
from duel import oracle
from werewolf_models.config import DuelConfig


def test_each_player_wins_two_thirds_of_printed_rounds(saved):
    result, folder = saved(objective="round")
    assert result["values"] == pytest.approx([2 / 3, 2 / 3])
    assert result["values_exact"] == [None, None]
    assert result["details"]["scores"][0]["two_villagers_succeed"] == pytest.approx(1)
    assert werewolf_solver.verify_result(folder)
    assert saved(objective="round", exact=True)[0]["values_exact"] == ["2/3", "2/3"]


@pytest.mark.parametrize(
    ("days", "villager_cards"), list(itertools.product([1, 2, 4], [1, 2, 4, 9]))
)
def test_the_table_is_an_equilibrium_under_any_rules(saved, days, villager_cards):
    for footprints in {1, 2, 3, days + 1, 2 * days, 2 * days + 1}:
        keys = {"days": days, "footprints": footprints, "villager_cards": villager_cards}
        result, folder = saved(objective="round", exact=True, **keys)
        best = oracle.round_best(
            DuelConfig(objective="round", **keys), oracle.mixes(folder), (0, 0), {}
        )
        assert result["values"] == pytest.approx([best, best], abs=1e-12)
        assert result["nash_conv"] <= 1e-12
        assert None not in result["values_exact"]
        assert werewolf_solver.verify_result(folder)


def test_victories_and_two_villagers_play_no_part(saved):
    other = saved(objective="round", victories=500, two_villagers="replay")
    assert oracle.rows(other[1]) == oracle.rows(saved(objective="round")[1])


def test_the_summary_does_not_call_it_a_value(run_solve):
    assert "no single value" in run_solve("--config", "duel", "--set", "objective=round").out


def test_the_lp_is_refused_with_the_reason(run_solve):
    run = run_solve("--config", "duel", "--set", "objective=round", "--method", "lp")
    assert run.code == 2
    assert "not constant-sum" in run.err
