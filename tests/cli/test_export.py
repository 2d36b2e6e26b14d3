import csv
import re
from fractions import Fraction

import pytest

import werewolf_solver


def export(run_solve, folder, *arguments):
    path = folder / "game.efg"
    assert run_solve("export", *arguments, "--out", path).code == 0
    return path


def open_spiel_exploitability(path, mix_at):
    """OpenSpiel's NashConv and payoffs, given the mix by action name at each information set."""
    pyspiel = pytest.importorskip("pyspiel")
    game = pyspiel.load_efg_game(path.read_text())
    policy, states = {}, [game.new_initial_state()]
    for state in states:
        states += [state.child(action) for action in state.legal_actions()]
        if state.is_player_node():
            key = state.information_state_string()
            _, _, number, name = key.split("-", 3)
            mix = mix_at(state.current_player(), int(number), name)
            actions = state.legal_actions()
            policy[key] = [(one, mix[state.action_to_string(one)]) for one in actions]
    table = pyspiel.TabularPolicy(policy)
    payoffs = pyspiel.expected_returns(game.new_initial_state(), table, -1, True)
    return pyspiel.nash_conv(game, table), payoffs


def rows(folder):
    with (folder / "strategy.csv").open() as table:
        return list(csv.DictReader(table))


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duel")
    return werewolf_solver.solve("duel", out=folder), rows(folder)


@pytest.mark.parametrize("score", [(2, 1), (0, 0), (0, 2)])
def test_open_spiel_agrees_that_the_duels_table_is_unexploitable(run_solve, tmp_path, duel, score):
    result, table = duel
    path = export(run_solve, tmp_path, "--config", "duel", "--score", f"{score[0]},{score[1]}")
    mixes = {
        ((int(row["own_wins"]), int(row["other_wins"])), f"{row['role']} {row['history']}"): {
            card: float(row[card] or 0) for card in ("shield", "torch", "attack")
        }
        for row in table
    }
    nash_conv, payoffs = open_spiel_exploitability(
        path, lambda player, _, name: mixes[score[::-1] if player else score, name]
    )
    (value,) = [
        one["value"] for one in result["scores"] if (one["own_wins"], one["other_wins"]) == score
    ]
    assert nash_conv <= 2 * result["exploitability"] + 1e-12
    assert payoffs == pytest.approx([value, 1 - value], abs=1e-9)


@pytest.mark.parametrize(
    "arguments",
    [
        ["duel", "--score", "2,1"],
        ["duel", "--set", "objective=round", "--set", "days=3"],
        ["mansion5"],
    ],
    ids=["match", "round", "mansion"],
)
def test_open_spiel_agrees_on_the_exploitability_of_a_rough_strategy(
    run_solve, tmp_path, arguments
):
    path = export(run_solve, tmp_path, "--config", *arguments)
    result = werewolf_solver.solve(path, method="cfr", time_limit=0, out=tmp_path / "out")
    mixes = {}
    for row in rows(tmp_path / "out"):
        mix = mixes.setdefault((int(row["player"]) - 1, int(row["infoset"])), {})
        mix[row["action_name"]] = float(row["probability"])
    nash_conv, payoffs = open_spiel_exploitability(path, lambda *at: mixes[at[:2]])
    assert result["nash_conv"] > 1e-3
    assert [nash_conv, *payoffs] == pytest.approx(
        [result["nash_conv"], *result["values"]], abs=1e-12
    )


def test_the_exported_round_has_the_duels_exact_value(run_solve, tmp_path):
    path = export(run_solve, tmp_path, "--config", "duel", "--score", "2,1")
    assert werewolf_solver.solve(path, exact=True)["values_exact"] == ["5731/6931", "1200/6931"]


def test_rounded_stakes_still_add_to_one(run_solve, tmp_path):
    text = export(run_solve, tmp_path, "--config", "duel").read_text()
    assert "rounded to 20 decimal places" in text
    payoffs = set(re.findall(r'^t "" \d+ "" \{ (\S+) (\S+) \}$', text, re.MULTILINE))
    assert {Fraction(first) + Fraction(second) for first, second in payoffs} == {1}


@pytest.mark.parametrize(("name", "reduced"), [("mansion4", False), ("mansion5", True)])
@pytest.mark.parametrize("talk", ["open", "private"])
def test_an_exported_mansion_has_the_guarantee_as_its_value(
    run_solve, tmp_path, name, reduced, talk
):
    path = export(run_solve, tmp_path, "--config", name, "--set", f"talk={talk}")
    result = werewolf_solver.solve(path)
    guarantee = werewolf_solver.solve(name, {"talk": talk}, method="lp")["village_guarantee"]
    assert ("reduced" in result["details"]["title"]) == reduced
    assert result["values"][0] == pytest.approx(guarantee["lower"], abs=1e-6)


def test_the_file_keeps_to_what_gambit_accepts(run_solve, tmp_path):
    text = export(run_solve, tmp_path, "--config", "mansion4").read_text()
    named = set(re.findall(r'^p "" (\d+) (\d+) ("[^"]*")', text, re.MULTILINE))
    assert len(named) == len({(player, name) for player, _, name in named}) > 10
    assert len(named) == len({(player, number) for player, number, _ in named})
    for string in re.findall(r'"([^"]*)"', text):
        assert string == " ".join(string.split())
    assert text.endswith("\n")
    assert "\\" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["duel", "--score", "3,0"], "no round is played at 3-0"),
        (["duel", "--score", "two"], "two whole numbers"),
        (["duel", "--set", "objective=round", "--score", "1,0"], "plays no part"),
        (["duel", "--set", "days=1000", "--set", "footprints=1000"], "limit"),
        (["mansion5", "--score", "1,0"], "no score"),
        (["mansion9"], "limit"),
        (["mansion9", "--set", "villagers=500"], "limit"),
        (["other.efg"], "takes a Duel or a Mansion"),
    ],
)
def test_a_refused_export_keeps_the_earlier_file(run_solve, tmp_path, arguments, message):
    (tmp_path / "game.efg").write_text("earlier")
    run = run_solve("export", "--config", *arguments, "--out", tmp_path / "game.efg")
    assert run.code == 2
    assert message in run.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
