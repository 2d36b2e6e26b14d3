import csv
import json
import random
from fractions import Fraction

import pytest

import werewolf_solver

HEAD = 'EFG 2 R "Random" { "One" "Two" }\n'


def solved(path, out, **options):
    result = werewolf_solver.solve(path, out=out, **options)
    verdict = werewolf_solver.verify_result(out)
    assert verdict, (path, verdict)
    return result


def exact_strategies(folder):
    found = {}
    with (folder / "strategy.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            found.setdefault(row["player"], {}).setdefault(row["infoset"], []).append(row["exact"])
    return [list(own.values()) for own in found.values()]


def index(folder):
    return json.loads((folder / "index.json").read_text(encoding="utf-8"))["files"].items()


def test_the_cases_that_broke_other_solvers(shared, tmp_path, run_solve):
    causes = {
        "chance-sum.efg": "line 3: the probabilities add to 5/6",
        "too-few-payoffs.nfg": "12 numbers needed, 10 given",
        "open-quote.efg": "line 5: the string opened here is never closed",
        "forgets-own-move.efg": "imperfect recall: information set 2 of player 1",
    }
    for name, case in index(shared / "cases"):
        path = shared / "cases" / name
        if case["expect"] == "refuse":
            run = run_solve("--config", path, "--out", tmp_path / "refused")
            assert (run.code, run.out) == (2, "")
            assert causes.get(name, "line") in run.err
            assert not (tmp_path / "refused").exists()
            continue
        for method in ("cfr", "lp"):
            value = solved(path, tmp_path, method=method)["values"][0]
            assert value == pytest.approx(Fraction(case["value"]), abs=1e-8), name
        assert solved(path, tmp_path, exact=True)["values_exact"][0] == case["value"], name
        if "strategies" in case:
            assert exact_strategies(tmp_path) == case["strategies"], name


def test_public_games_with_a_value_get_it_exactly(shared, tmp_path):
    games = [game for game in index(shared / "public-games") if game[1]["value_float"] is not None]
    assert len(games) > 20
    for name, facts in games:
        result = solved(shared / "public-games" / name, tmp_path, exact=True)
        assert result["values"][0] == pytest.approx(facts["value_float"], abs=1e-9), name
        assert result["values_exact"][0] is not None, name
        assert facts["value"] in (None, result["values_exact"][0]), name


def test_other_public_games_get_a_profile_with_its_true_nash_conv(shared, tmp_path, run_solve):
    for name, facts in index(shared / "public-games"):
        if facts["value_float"] is not None:
            continue
        path = shared / "public-games" / name
        run = run_solve("--config", path, "--out", tmp_path, "--json", "--time-limit", 0.5)
        if not facts["perfect_recall"]:
            assert run.code == 2, name
            assert "imperfect recall: information set" in run.err
            continue
        result = run.json
        assert run.code == (0 if result["nash_conv"] <= result["details"]["tolerance"] else 3), name
        assert len(result["values"]) == facts["players"]
        assert result["details"]["bounds"] is None
        assert werewolf_solver.verify_result(tmp_path), name


def random_game(rng):
    """A constant-sum tree with hidden moves, chance below the root, and payoffs on inner nodes."""
    lines, infosets = [], {}

    def outcome():
        payoff = Fraction(rng.randint(-6, 6), rng.randint(1, 3))
        return f'{len(lines) + 1} "" {{ {payoff} {-payoff} }}'

    def grow(depth, known):
        if depth == 0 or (depth < 4 and rng.random() < 0.15):
            lines.append(f't "" {outcome()}')
            return
        mover, width = rng.choice([0, 0, 1, 1, 2]), 2 + depth % 2
        paid = outcome() if rng.random() < 0.2 else "0"
        if mover == 2:
            weights = [1] + [rng.randint(0, 3) for _ in range(width - 1)]
            actions = " ".join(f'"" {weight}/{sum(weights)}' for weight in weights)
            lines.append(f'c "" {len(lines) + 1} "" {{ {actions} }} {paid}')
        else:
            number = infosets.setdefault((mover, depth, known[mover]), len(infosets) + 1)
            actions = " ".join(f'"{action}"' for action in range(width))
            lines.append(f'p "" {mover + 1} {number} "" {{ {actions} }} {paid}')
        told = [player == mover or rng.random() < 0.3 for player in (0, 1)]
        for action in range(width):
            step = (depth, mover, action)
            grow(depth - 1, [(*known[p], step) if told[p] else known[p] for p in (0, 1)])

    grow(5, [(), ()])
    return HEAD + "\n".join(lines)


@pytest.mark.parametrize("seed", range(20))
def test_cfr_lp_and_the_proof_agree_on_random_games(tmp_path, seed):
    path, out = tmp_path / "game.efg", tmp_path / "out"
    path.write_text(random_game(random.Random(seed)))
    value = Fraction(solved(path, out, exact=True)["values_exact"][0])
    for method in ("cfr", "lp"):
        result = solved(path, out, method=method, tolerance=1e-7)
        assert (result["method"], result["converged"]) == (method, True)
        bounds = result["details"]["bounds"]
        assert bounds["lower"] - 1e-12 <= value <= bounds["upper"] + 1e-12
        assert result["values"] == pytest.approx([value, -value], abs=1e-7)
        assert result["values_exact"] == [None, None]


@pytest.mark.parametrize(
    ("scale", "shift"),
    [(Fraction(1, 10**30), 0), (10**19, 0), (1, 10**19), (10**90, 10**95)],
    ids=range(4),
)
def test_payoffs_of_any_size_are_proven_exactly(tmp_path, scale, shift):
    cells = [payoff * scale + shift for payoff in (0, 1, 5, 0)]
    path = tmp_path / "game.nfg"
    path.write_text('NFG 1 R "" { "" "" } { 2 2 } ' + " ".join(f"{u} {-u}" for u in cells))
    result = solved(path, tmp_path / "out", exact=True)
    assert Fraction(result["values_exact"][0]) == Fraction(5, 6) * scale + shift
    solved(path, tmp_path / "out")
    with (tmp_path / "out" / "strategy.csv").open() as table:
        mixes = [float(row["probability"]) for row in csv.DictReader(table)]
    assert mixes == pytest.approx([1 / 6, 5 / 6, 5 / 6, 1 / 6], abs=1e-6)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (HEAD + 't "" 1 "" { 2 3 }', ["2", "3"]),
        (HEAD + 't "" 0', ["0", "0"]),
        (HEAD + 'p "" 2 1 "" { "a" "b" } 0 t "" 1 "" { 2 -2 } t "" 2 "" { 1 -1 }', ["1", "-1"]),
        ('NFG 1 R "" { "Alone" } { 3 } 1 7/2 2', ["7/2"]),
        ('NFG 1 R "Dilemma" { "" "" } { 2 2 } 3 3 5 0 0 5 1 1', ["1", "1"]),
        ('NFG 1 R "Inspection" { "" "" } { 2 2 } 2 0 0 3 0 1 1 0', ["2/3", "3/4"]),
    ],
    ids=["no moves", "no payoffs", "idle player", "one player", "pure", "mixed"],
)
def test_small_and_odd_games(tmp_path, text, values):
    (tmp_path / "game.efg").write_text(text)
    assert solved(tmp_path / "game.efg", tmp_path / "out", exact=True)["values_exact"] == values


def test_a_tree_ten_thousand_moves_deep(tmp_path):
    levels = (
        f'p "" {level % 2 + 1} {level} "" {{ "stop" "go" }} 0\n'
        f't "" {level % 2 + 1} "" {{ {"1 -1" if level % 2 else "-1 1"} }}\n'
        for level in range(10_000)
    )
    (tmp_path / "game.efg").write_text(HEAD + "".join(levels) + 't "" 3 "" { 1/7 -1/7 }')
    assert solved(tmp_path / "game.efg", tmp_path / "out", exact=True)["values_exact"][0] == "1/7"


def test_a_stopped_run_keeps_true_bounds_and_exits_with_3(tmp_path, run_solve):
    path = tmp_path / "game.efg"
    path.write_text(random_game(random.Random(3)))
    value = werewolf_solver.solve(path)["values"][0]
    run = run_solve("--config", path, "--time-limit", 0, "--exact", "--json", "--out", tmp_path)
    assert (run.code, run.json["converged"], run.json["values_exact"]) == (3, False, [None, None])
    assert run.json["details"]["bounds"]["lower"] < value < run.json["details"]["bounds"]["upper"]
    assert run_solve("verify", tmp_path).code == 0


def test_lp_is_refused_for_a_game_without_a_value(tmp_path, run_solve):
    (tmp_path / "game.nfg").write_text('NFG 1 R "" { "" "" } { 2 1 } 1 1 0 0')
    run = run_solve("--config", tmp_path / "game.nfg", "--method", "lp")
    assert run.code == 2
    assert "constant-sum" in run.err


def test_names_stay_text(tmp_path, run_solve):
    (tmp_path / "game.nfg").write_text(
        'NFG 1 R "\x1b[2J" { "=1+1" "\x1b]0;x\x07" } { { "@SUM(A1)" "-2" } { "+x\ny" } } 1 0 0 1'
    )
    run = run_solve("--config", tmp_path / "game.nfg", "--out", tmp_path)
    assert run.code == 0
    assert "=1+1" in run.out
    assert all(line.isprintable() for line in run.out.split("\n"))
    with (tmp_path / "strategy.csv").open() as table:
        cells = [cell for row in csv.reader(table) for cell in row]
    assert {"'=1+1", "'@SUM(A1)", "'-2", "'+x y"} <= set(cells)
    assert run_solve("verify", tmp_path).code == 0
