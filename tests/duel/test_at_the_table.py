"""`solve play` and `solve advise`, driven by scripts."""

import random
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from duel import oracle
from werewolf_models.config import DuelConfig
from werewolf_models.duel import match_result
from werewolf_solver.cli.play_duel import Play
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.duel import Guide, Match
from werewolf_solver.table.duel_practice import PlayedMatch


@pytest.fixture
def play(run_solve, saved):
    return lambda script, seed=1: run_solve("play", saved()[1], "--seed", seed, stdin=script)


@pytest.fixture
def advise(run_solve, saved):
    def run(script, *flags):
        run = run_solve("advise", saved()[1], "--seed", 1, *flags, stdin=script.replace("|", "\n"))
        assert run.code == 0
        return run.out

    return run


def test_a_scripted_match_ends_with_a_review(run_solve, play):
    run = run_solve("play", "--config", "duel", "--seed", 1, stdin="torch\n" * 200)
    assert run.code == 0
    assert re.search(r"You (win|lose|draw) the match, \d-\d", run.out)
    assert run.out == play("torch\n" * 200).out
    *costs, total = map(float, re.findall(r"^ +(\d+\.\d\d)  ", run.out, re.MULTILINE))
    assert costs
    assert sum(costs) == pytest.approx(total, abs=0.05)


def test_a_mistake_costs_what_the_table_says(saved, play):
    seed = next(seed for seed in range(50) if "Your role: Werewolf" in play("", seed).out)
    row = next(row for row in oracle.rows(saved()[1]) if row["role"] == "werewolf")
    cost = float(row["shield_value"]) - float(row["torch_value"])
    assert f"{100 * cost:.2f}  round 1, day 1, as Werewolf: Torch" in play("t\nquit\n", seed).out
    assert "No mistakes" in play("s\n", seed).out


def test_the_opponent_sees_neither_the_card_nor_the_role(saved):
    guide, cards = Guide.read(DuelConfig(), saved()[1]), set()
    for seed in range(60):
        replies = set()
        for role, card in [("villager", "s"), ("villager", "t"), ("werewolf", "a")]:
            dealt = type("Dealt", (Play,), {"roles": lambda *_, role=role: (role, "villager")})
            game = dealt(guide, Dice(seed))
            replies.add(next(game.show(game.enter(PlayedMatch(Match()), card))).split()[-1])
        assert len(replies) == 1
        cards |= replies
    assert cards == {"Shield.", "Torch."}


@pytest.mark.parametrize("score", [(1, 0), (1, 2)])
def test_simulated_play_matches_the_computed_chances(saved, score):
    result, folder = saved()
    guide, dice, matches = Guide.read(DuelConfig(), folder), random.Random(0), 2000
    won = 0
    for seed in range(matches):
        game, state = Play(guide, Dice(seed)), PlayedMatch(Match(score))
        while not (match := state.match).over:
            advice = guide.advice(match.score, game.roles(match)[0], match.history)
            state = game.enter(state, advice.draw(dice))
        costs = (max(c.advice.worth.values()) - c.advice.worth[c.cards[0]] for c in state.choices)
        assert max(costs) < 1e-5
        won += match_result(DuelConfig(), match.score)
    value = oracle.by_score(result["scores"])[score]["value"]
    assert float(won / matches) == pytest.approx(
        value, abs=3.5 * (value * (1 - value) / matches) ** 0.5
    )


def test_play_explains_a_bad_card_and_undo_never_redraws(play):
    seed = next(seed for seed in range(50) if "Your role: Villager" in play("", seed).out)
    out = play("undo\nattack\nsword\nhelp\ns\nundo\ns\n", seed).out
    assert "nothing to undo" in out
    assert "only the Werewolf can attack" in out
    assert "no card 'sword'" in out
    first, second = re.findall("Your Shield meets .*", out)
    assert first == second


def test_advise_follows_a_match_to_its_end(advise):
    out = advise("villager|ts|ts|ts|werewolf|v|tt|st|v|v|ss|ss|ss|ss|ss|v|w|ss|as|Werewolf|at")
    assert re.findall(r"score (\d-\d)", out) == ["0-0", "1-0", "2-1", "2-1", "2-2"]
    assert "You both lose the round. The score stands." in out
    assert "You win the match, 3-2." in out


def test_advise_gives_the_tables_mix_and_the_roles_still_possible(saved, advise):
    mix = oracle.mixes(saved()[1])[(2, 1), "werewolf", "TS"]
    out = advise("score 2-1|werewolf|torch shield").split("Day 2")[1]
    assert f"Shield {mix['shield']:.1%}, Torch {mix['torch']:.1%}" in out
    assert "They may be: Villager." in out
    out = advise("v|ts").split("Day 2")[1]
    assert "They may be: Villager or Werewolf." in out
    assert "Werewolf with chance 62%" in out or "Werewolf with chance 63%" in out


def test_draws_follow_the_mix(saved):
    advice = Guide.read(DuelConfig(), saved()[1]).advice((0, 0), "werewolf", 0)
    drawn = Counter(advice.draw(Dice(seed).at(1, 0)) for seed in range(3000))
    assert drawn["torch"] == 0
    assert drawn["attack"] / 3000 == pytest.approx(1 / 6, abs=0.025)


@pytest.mark.parametrize("entry", ["TS", "t, s", "ann lee: torch, Bo: shield", "BO s Ann Lee t"])
def test_cards_may_be_entered_by_name(advise, entry):
    out = advise(f"v|{entry}", "--players", "Ann Lee, Bo")
    assert out.split("Day 2")[1] == advise("v|torch shield").split("Day 2")[1]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("seer", "no role 'seer'"),
        ("score 3-0", "No round is played at 3-0"),
        ("v|as", "only the Werewolf can attack"),
        ("w|sa", "a Villager cannot attack"),
        ("v|shield", "Type both cards"),
        ("v|me shield, me torch", "Type both cards"),
        ("v|\x1b[2J x", "no card"),
    ],
)
def test_advise_explains_an_impossible_entry_and_stays_put(advise, script, cause):
    out = advise(script)
    assert cause in out
    assert "Day 2" not in out
    assert "\x1b" not in out


def test_undo_takes_back_even_the_last_entry(advise):
    out = advise("2-2|w|at|undo|as")
    assert out.index("You win the match") < out.index("Undone") < out.index("You lose the match")


def test_advise_says_when_the_other_has_left_perfect_play(advise):
    assert "left perfect play" in advise("w|ss|ss|ss|st")


def test_other_rules_work_without_a_folder(run_solve):
    flags = ["--config", "duel", "--set=objective=round", "--set=villager_cards=1", "--set=days=1"]
    assert "You lose the round." in run_solve("advise", *flags, stdin="v\nts\n").out
    assert re.search("You (win|lose) the round", run_solve("play", *flags, stdin="s\n").out)


def test_a_saved_folder_starts_without_the_solver(saved):
    command = [sys.executable, "-X", "importtime", "-m", "werewolf_solver", "advise", "--config"]
    run = subprocess.run([*command, saved()[1]], input="v\n", capture_output=True, text=True)
    assert "Drawn for you" in run.stdout
    assert "numba" not in run.stderr


def test_a_wrong_source_is_refused(run_solve, saved, tmp_path):
    damaged = shutil.copytree(saved()[1], tmp_path / "copy")
    table = damaged / "strategy.csv"
    table.write_text(table.read_text().replace(",0.5,0.5,0.0,", ",0.5,0.9,0.0,", 1))
    for arguments, cause in [
        (["advise"], "either"),
        (["advise", saved()[1], "--set", "days=3"], "--set"),
        (["advise", saved()[1], "--players", "Ann,ann"], "two different names"),
        (["advise", damaged], "damaged"),
        (["play", "--config", "duel", "--as", "Villager"], "--as is for the Mansion"),
    ]:
        run = run_solve(*arguments)
        assert run.code == 2
        assert cause in run.err
