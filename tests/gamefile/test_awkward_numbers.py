"""Games whose numbers are hard for floats. The default command must still get them right."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest

import werewolf_solver
from gamefile.test_solving_files import HEAD, index, random_game, solved

PLAIN = [[3, -1], [-2, 1]]  # Worth 1/7 to the first player.
INSPECTION = [[(3, 0), (0, 2)], [(0, 1), (1, 0)]]  # Pays 3/4 and 2/3.


def table(cells):
    """An .nfg file for an array with an axis for each player, and a last one for the payoffs."""
    cells = np.array(cells, dtype=object)
    *sizes, players = cells.shape
    payoffs = np.moveaxis(cells, -1, 0).ravel(order="F")
    names, counts = '"" ' * players, " ".join(map(str, sizes))
    return f'NFG 1 R "" {{ {names} }} {{ {counts} }} ' + " ".join(map(str, payoffs))


def zero_sum(rows):
    return table([[(paid, -paid) for paid in row] for row in rows])


def lottery(chances, after):
    actions = " ".join(f'"" {chance}' for chance in chances)
    return f'{HEAD}c "" 1 "" {{ {actions} }} 0\n' + "".join(after)


def centipede(moves, players=2, hidden_end=False):
    """Taking beats being taken from at the next move, so the first player takes at once."""
    lines = ['EFG 2 R "" { ' + '"" ' * players + "}"]
    for move in range(moves + 1):
        paid = [move + 2 if player == move % players else move - 1 for player in range(players)]
        outcome = f't "" {move + 1} "" {{ {" ".join(map(str, paid))} }}'
        if move < moves:
            lines += [f'p "" {move % players + 1} {move + 1} "" {{ "take" "pass" }} 0', outcome]
        elif hidden_end:
            guess = f'p "" 1 {move + 1} "" {{ "" "" }} 0 {outcome} {outcome}'
            lines += ['c "" 1 "" { "" 1/2 "" 1/2 } 0', guess, guess]
        else:
            lines.append(outcome)
    return "\n".join(lines)


@pytest.fixture
def solve(tmp_path):
    def solve(text, **options):
        (tmp_path / "game.efg").write_text(text)
        return solved(tmp_path / "game.efg", tmp_path / "out", **options)

    return solve


def assert_right(result, values):
    assert result["converged"]
    assert result["values"] == pytest.approx([Fraction(one) for one in values], rel=1e-5, abs=0)


def test_the_shared_cases(shared, tmp_path):
    for name, case in index(shared / "numeric-cases"):
        assert_right(solved(shared / "numeric-cases" / name, tmp_path), case["values"])


def test_public_games_with_a_value_get_it_by_default(shared, tmp_path):
    for name, facts in index(shared / "public-games"):
        if facts["value_float"] is not None:
            result = solved(shared / "public-games" / name, tmp_path)
            assert result["converged"], name
            assert result["values"][0] == pytest.approx(facts["value_float"], abs=2e-9), name


@pytest.mark.parametrize("penalty", [10**4, 10**9, 10**15, 10**30, 10**90])
@pytest.mark.parametrize("unit", [1, Fraction(1, 10**9)])
def test_forbidden_moves(solve, penalty, unit):
    rows = [[paid * unit for paid in row] + [penalty] for row in PLAIN] + [[-penalty] * 2 + [0]]
    for method in (None, "cfr", "lp"):
        assert_right(solve(zero_sum(rows), method=method), [unit / 7, -unit / 7])
    cells = (np.array(INSPECTION, object) * unit).tolist()
    cells += [[(-penalty * times, 0)] * 2 for times in range(1, 6)]
    assert_right(solve(table(cells)), [unit * 3 / 4, unit * 2 / 3])


def test_a_forbidden_move_among_three_players(solve):
    """Each wants to match the next, but for the last: the only equilibrium is half and half."""
    cells = np.zeros((3, 2, 2, 3), object)
    for a, b, c in np.ndindex(2, 2, 2):
        cells[a, b, c] = (a == b) * 2, (b == c) * 4, (c != a) * 6
    cells[2, :, :, 0] = -(10**20)
    assert_right(solve(table(cells)), [1, 2, 3])


@pytest.mark.parametrize("seed", range(3))
def test_a_forbidden_move_before_a_random_tree(solve, seed):
    text = random_game(random.Random(seed))
    value = Fraction(solve(text, exact=True)["values_exact"][0])
    door = 'p "" 1 9999 "" { "" "" } 0 t "" 9999 "" { -1e18 1e18 }\n'
    result = solve(text.replace(HEAD, HEAD + door))
    assert result["converged"]
    assert result["values"][0] == pytest.approx(value, abs=1e-9)


def test_a_jackpot_that_is_played_for(solve):
    """Each player needs a move whose chance is too small for floats to take from 1."""
    value = Fraction(2 * 10**19, 10**19 + 2)
    result = solve(zero_sum([[10**19, 0], [0, 2]]))
    assert result["converged"]
    assert result["values"] == pytest.approx([value, -value], rel=1e-9)


CANCELLING = zero_sum([[10**19 + 3, -(10**19)], [-(10**19), 10**19]])


def test_jackpots_that_cancel_are_settled_exactly_or_not_at_all(solve):
    assert_right(solve(CANCELLING), ["3/4", "-3/4"])
    fair = lottery(["1/3"] * 3, (f't "" {n} "" {{ {paid} {-paid} }}' for n, paid in PRIZES))
    assert_right(solve(fair), [1, -1])
    in_floats = solve(fair, method="cfr", tolerance=1e-9)
    assert not in_floats["converged"]
    assert "Floats cannot settle" in in_floats["details"]["notes"][0]


PRIZES = [(1, 10**19 + 1), (2, -(10**19)), (3, 2)]


@pytest.mark.parametrize("units", [(10**9, Fraction(1, 1000)), (Fraction(1, 10**20), 10**20)])
def test_each_player_has_a_scale(solve, units):
    cells = np.array(INSPECTION, object) * np.array(units, object)
    assert_right(solve(table(cells)), [units[0] * Fraction(3, 4), units[1] * Fraction(2, 3)])


@pytest.mark.parametrize(("moves", "players"), [(50, 2), (3000, 2), (90, 3)])
def test_a_centipede_ends_at_once(solve, moves, players):
    result = solve(centipede(moves, players))
    assert_right(result, [2] + [-1] * (players - 1))
    assert result["method"] == "backward_induction"


def test_so_does_one_without_perfect_information(solve):
    assert_right(solve(centipede(50, hidden_end=True)), [2, -1])


def test_a_small_nash_conv_is_enough_only_when_it_was_asked_for(solve):
    result = solve(centipede(50, hidden_end=True), tolerance=1e-4)
    assert result["converged"]
    assert result["nash_conv"] <= 1e-4


@pytest.mark.parametrize(
    ("form", "chances"),
    [
        (".10g", ["2/3", "3/10", "1/30"]),
        (".6g", ["6/7", "1/7000", "999/7000"]),
        (".3g", ["9/11", "1/6", "1/66"]),
        (".2e", ["809/810", "1/810"]),
        (".6g", ["29999999/30000000", "1/30000000"]),
        (".3f", ["1/16"] * 16),
        (".2f", ["1/8"] * 8),
        (".2f", ["1/32"] * 32),
        (".3f", ["1/80", "79/80"]),
        (".3f", ["1/16", "1/16", "1/16", "13/16"]),
    ],
)
def test_printed_probabilities(solve, form, chances):
    """Only the last branch pays."""
    after = ['t "" 0\n'] * (len(chances) - 1) + ['t "" 1 "" { 1 -1 }']
    result = solve(lottery((format(float(Fraction(one)), form) for one in chances), after))
    digits = int(form[1:-1])
    assert result["values"][0] == pytest.approx(Fraction(chances[-1]), rel=10 ** (1 - digits))
    assert "rounded" in result["details"]["notes"][0]


def test_chances_with_an_exponent_may_be_cut_off(solve):
    result = solve(lottery(["3.33e-01", "6.66e-01"], ['t "" 0\n', 't "" 1 "" { 1 -1 }']))
    assert result["values"][0] == pytest.approx(2 / 3, abs=1e-15)


@pytest.mark.parametrize("chances", ["0.5 0.49", "0.5 0.499", "1 0.001", "0.3 0.3 0.3", "0 0.0"])
def test_a_sum_that_rounding_does_not_explain_is_refused(solve, chances):
    with pytest.raises(werewolf_solver.InputError, match="add to"):
        solve(lottery(chances.split(), ['t "" 0\n'] * len(chances.split())))


@pytest.mark.parametrize("total", [1, 0.3, 100, -2.5, 1e6])
def test_a_sum_that_is_constant_but_for_noise(solve, total):
    rates = [[0.7, 0.1], [0.2, 0.55]]
    text = table([[(rate * total, (1 - rate) * total) for rate in row] for row in rates])
    for method in (None, "lp"):
        result = solve(text, method=method)
        assert_right(result, [total * 73 / 190, total * 117 / 190])
        assert result["details"]["bounds"]["lower"] == pytest.approx(total * 73 / 190)
        assert "noise" in result["details"]["notes"][0]


@pytest.mark.parametrize("base", [10**6, 10**15, 10**19])
def test_a_dilemma_is_not_noise_on_a_large_constant(solve, base):
    cells = np.add(np.array([[(3, 3), (0, 5)], [(5, 0), (1, 1)]], object), [base, -base])
    assert solve(table(cells))["details"]["bounds"] is None
    assert solve(table([*cells.tolist(), [(0, 0)] * 2]))["details"]["bounds"] is None


@pytest.mark.parametrize("one_choice", [True, False])
def test_a_hundred_thousand_branches_add_up(solve, one_choice):
    count = 100_000
    after = (
        f'p "" 1 {1 if one_choice else n + 1} "" {{ "" "" }} 0 t "" 1 "" {{ 1 -1 }} t "" 0\n'
        for n in range(count)
    )
    result = solve(lottery([f"1/{count}"] * count, after))
    assert result["converged"]
    assert result["values"] == pytest.approx([1, -1], rel=0, abs=1e-15)


@pytest.mark.parametrize("text", [zero_sum([*PLAIN, [-(10**15)] * 2]), CANCELLING])
def test_an_outsize_payoff_hides_no_forgery(solve, tmp_path, text):
    result = solve(text)
    result["values"] = [0.5, -0.5]
    (tmp_path / "out" / "result.json").write_text(json.dumps(result))
    assert not werewolf_solver.verify_result(tmp_path / "out")
