"""The API for research, against the solver's figures and against values worked out by hand."""

import csv
import math
import random
from pathlib import Path

import pytest

from werewolf_solver import InputError, TooLargeError, load_game, load_strategy, solve
from werewolf_solver._research import mansion

DOCS = Path(__file__).parents[2] / "docs"
RULES = [
    {"knights": 1, "visible_guard": True},
    {"foxes": 1, "analysis": "three_sided", "talk": "private"},
    {"foxes": 1, "villagers": 3, "analysis": "three_sided", "reveal_roles": True},
    {"seer_claims_on": "called", "madmen": 1, "vote": "counted"},
    {"hunters": 1, "opening_night": "full", "villagers": 3},
    {"first_night_look": True, "knights": 1, "knight_claims_on": "never"},
]


def anything(view):
    return view.moves


def by_cards(view):
    return view.cards and view.moves


def honest(view):
    return [move for move in view.moves if "claims Seer" not in move]


def suspicious(view):
    suspects = [f"execute {name}" for name, cards in view.cards.items() if "Werewolf" in cards]
    return suspects if suspects[0] in view.moves else view.moves


def beside_the_seer(view):
    names = [*view.claims]
    beside = [names[at - 1] for at, name in enumerate(names) if view.claims[name] == "Seer"]
    return [move for move in view.moves if move.removeprefix("execute ") in beside] or view.moves


def states(game, moves):
    yield (state := game.start())
    for move in moves:
        yield (state := state.play(move))


def near(rows, player, value):
    error = math.sqrt(value * (1 - value) / len(rows))
    return abs(sum(row[player] for row in rows) / len(rows) - value) <= 4 * error


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    def folder(config, settings):
        out = tmp_path_factory.mktemp("result")
        return solve(config, settings, out=out), load_strategy(out), out

    return {
        "duel": folder("duel", {"days": 3, "footprints": 2, "victories": 2}),
        "five": folder("mansion4", {"villagers": 3}),
        "sides": folder("mansion5", {"analysis": "three_sided"}),
    }


@pytest.mark.parametrize("settings", RULES, ids=str)
def test_a_view_is_true_and_follows_from_its_history(settings):
    game, known = load_game("mansion4", settings), {}
    for row in game.simulate(anything, 30):
        *played, last = states(game, row["moves"])
        assert last.payoffs == {player: row[player] for player in game.players}
        deal = dict(part.split(" is ") for part in row["moves"][0].split("; "))
        for state in (state for state in played if state.player != "chance"):
            view = state.view()
            seen = view.moves, view.claims, view.cards
            assert known.setdefault((view.player, view.history), seen) == seen
            assert [ord(name) - ord("A") for name in view.claims] == state._position.living
            assert all(deal[name] in cards for name, cards in view.cards.items())
            if view.player == "village":
                assert [*view.claims.values()] == [*filter(None, state._position.claims)]
        for player in game.players:
            heard = [text for state in (*played, last) for text in state.seen[player]]
            assert heard == [text for kind, text in last.view(player).history if kind == "saw"]


def test_a_liar_deduces_nothing_from_private_talk():
    state = load_game("mansion4", {"talk": "private"}).start()
    state = state.play("A is Seer; B is Werewolf; C is Villager; D is Villager")
    state = state.play("B claims Villager")
    assert state.view("village").cards["A"] == {"Seer"}
    assert state.view("adversary").cards["A"] == {"Seer", "Villager"}
    assert state.view("adversary").claims["A"] == "Villager"


def test_values_that_can_be_worked_out_by_hand():
    game = load_game("mansion4")  # One execution decides.
    assert game.score(anything) == (pytest.approx(1 / 4), True)
    assert game.score(suspicious).secures == pytest.approx(1 / 3)
    assert game.score(honest, "adversary").secures == pytest.approx(2 / 3)
    assert game.score(lambda view: view.moves[0]).secures == pytest.approx(1 / 4)
    # The first suspect is the Werewolf as A, or as B if A is the Seer.
    first = game.solve_rest({"village": lambda view: suspicious(view)[0]})
    assert first.values["village"] == pytest.approx(1 / 4 + 1 / 12)
    both = game.solve_rest({"village": suspicious, "adversary": anything})
    assert both.values["village"] == pytest.approx((1 / 3 + 1 / 2) / 2)
    assert game.solve_rest({}).values["village"] == pytest.approx(1 / 3, abs=1e-5)


@pytest.mark.parametrize(
    "settings",
    [{"villagers": 3}, {"villagers": 1, "knights": 1, "knight_claims_on": "never"}],
    ids=str,
)
def test_the_graph_and_the_tree_agree_on_a_policy(settings, monkeypatch):
    game = load_game("mansion4", settings)
    on_the_tree = game.score(suspicious).secures
    monkeypatch.setattr(mansion, "_TREE_AT_MOST", 0)
    assert 0 < game.score(suspicious).secures == pytest.approx(on_the_tree)
    for by_letter in (lambda view: view.moves[0], beside_the_seer):
        with pytest.raises(TooLargeError, match="by their letters"):
            game.score(by_letter)
    with pytest.raises(TooLargeError, match="reads the history"):
        game.score(lambda view: view.history and view.moves)


def test_a_strategy_secures_its_bounds_as_a_file_and_as_a_function(solved):
    result, strategy, folder = solved["five"]
    game, bounds = strategy.game, result["village_guarantee"]
    for player, bound in (("village", bounds["lower"]), ("adversary", 1 - bounds["upper"])):
        for policy in (strategy, lambda view: strategy(view)):
            assert game.score(policy, player).secures == pytest.approx(bound, abs=1e-9)
    plan = game.read_plan(folder / "village.csv")
    assert game.score(plan).secures == pytest.approx(bounds["lower"], abs=1e-9)


def test_a_crib_is_a_policy(tmp_path):
    (tmp_path / "plan.csv").write_text("move,if,who,chance\nexecute,,may be a liar,\n")
    game = load_game("mansion4", {"villagers": 3})
    plan = game.read_plan(tmp_path / "plan.csv")
    answer = game.solve_rest({"village": plan})
    assert game.score(plan).secures == pytest.approx(answer.values["village"])
    again = game.solve_rest({"village": plan, "adversary": answer.policy})
    assert again.values == pytest.approx(answer.values)


def test_three_sides(solved):
    result, strategy, _ = solved["sides"]
    game, rates = strategy.game, result["win_probability"]
    assert game.solve_rest(dict.fromkeys(game.players, strategy)).values == pytest.approx(rates)
    fox = game.solve_rest({"village": strategy, "werewolves": strategy})
    assert fox.values["fox"] == pytest.approx(rates["fox"] + result["deviation_gain"]["fox"])
    rest = game.solve_rest({"village": strategy}, tolerance=1e-3)
    assert list(rest.gains) == ["werewolves", "fox"]
    alone = game.solve_rest({"village": strategy, "werewolves": rest.policy})
    assert alone.values["fox"] - rest.values["fox"] <= 1e-3
    assert near(game.simulate(strategy, 300), "village", rates["village"])


@pytest.mark.parametrize("name", ["duel", "five", "sides"])
def test_advice_is_a_mix_of_legal_moves(solved, name):
    _, strategy, _ = solved[name]
    advised = set()
    for row in strategy.game.simulate(strategy, 4, seed=2):
        for state in states(strategy.game, row["moves"]):
            if state.player not in (None, "chance", "adversary") and len(state.moves) > 1:
                advice = strategy.advise(state.view())
                assert {move["move"] for move in advice.moves} <= set(state.moves)
                assert sum(move["chance"] for move in advice.moves) == pytest.approx(1)
                advised.add(state.player)
    assert advised == set(strategy.game.players) - {"adversary"}


def test_advice_spells_out_a_known_liars_orders(tmp_path):
    result = solve("aiwolf5", out=tmp_path)  # A Madman, a counted vote and an opening night.
    strategy = load_strategy(tmp_path)
    moves = [
        "A is Villager; B is Madman; C is Seer; D is Werewolf; E is Villager",
        "C looks at D",
        "B claims Seer; D claims Villager; B saw E as Werewolf on night 0",
        *("accuse E", "vote for E"),
    ]
    *_, state = states(strategy.game, moves)
    advice = strategy.advise(state.view())
    assert {move["move"][-1] for move in advice.moves} == {"A", "B", "D"}
    assert {move["move"] for move in advice.moves} <= set(state.moves)
    assert sum(move["chance"] for move in advice.moves) == pytest.approx(1)
    lower = result["village_guarantee"]["lower"]
    assert strategy.game.score(strategy).secures == pytest.approx(lower)


def test_a_forced_move_is_advised(tmp_path):
    settings = {"villagers": 2, "madmen": 1, "seer_claims_on": 2, "analysis": "three_sided"}
    solve("mansion4", settings, out=tmp_path)
    strategy = load_strategy(tmp_path)
    deal = "A is Seer; B is Madman; C is Werewolf; D is Villager; E is Villager"
    *_, state = states(strategy.game, [deal, "C claims Villager", "B claims Villager", "execute A"])
    (move,) = strategy.advise(state.view()).moves
    assert (state.player, move["move"], move["chance"]) == ("madman", "B passes", 1)


def test_the_duel_agrees_with_exploit(run_solve):
    game, path = load_game("duel"), DOCS / "my-duel.csv"
    wins = run_solve("exploit", "--config", "duel", path, "--json").json["opponent_wins"]
    plan = game.read_plan(path)
    answer = game.solve_rest({"second": plan})
    assert answer.values["first"] == pytest.approx(wins)
    assert game.score(plan) == (pytest.approx(1 - wins), True)
    assert near(game.simulate({"first": answer.policy, "second": plan}, 400), "first", wins)


def test_a_duels_strategy_is_its_table(solved):
    _, strategy, folder = solved["duel"]
    assert strategy.game.score(strategy).secures == pytest.approx(0.5, abs=1e-8)
    state = strategy.game.start().play("werewolf-villager").play("shield")
    assert state.view().history == (("saw", "villager"),)
    view = state.play("torch").play("shield").view()
    assert view.history == (("saw", "villager"), ("did", "torch"), ("saw", "shield"))
    assert (view.day, view.footprints, view.moves) == (2, 1, ("shield", "torch"))
    key = {"own_wins": 0, "other_wins": 0, "role": "villager", "history": "TS"}
    (row,) = (row for row in strategy.rows() if row.items() >= key.items())
    assert strategy(view).get("torch", 0) == row["torch"]
    assert strategy.advise(view).moves[1]["value"] == row["torch_value"]
    assert list(row) == next(csv.reader((folder / "strategy.csv").read_text().splitlines()))


def test_a_round_alone():
    game = load_game("duel", {"days": 2, "footprints": 2, "objective": "round"})
    # Against Torch alone, a Villager's Torch and a Werewolf's Attack both win at once.
    answer = game.solve_rest({"first": lambda view: "torch"})
    assert answer.values["second"] == pytest.approx(1)
    rows = game.simulate({"first": lambda view: "torch", "second": answer.policy}, 20)
    assert all(row["second"] for row in rows)


def test_a_seed_gives_the_same_games_on_any_deck():
    game = load_game("aiwolf13", {"opening_night": "none", "knights": 0, "mediums": 0})

    def quick(view):
        return random.Random(len(view.history)).choice(view.moves)

    rows = game.simulate(quick, 3, seed=5)
    assert rows[:2] == game.simulate(quick, 2, seed=5) != game.simulate(quick, 2, seed=6)
    assert all(row["village"] + row["adversary"] == 1 for row in rows)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda game: game.score(lambda view: "execute Z"), "not a legal move here; those are"),
        (lambda game: game.score(lambda view: None), "must return a move"),
        (lambda game: game.score(lambda view: []), "has no move"),
        (lambda game: game.score(lambda view: {"execute A": -1}), "the weight"),
        (lambda game: game.score(lambda view: {"execute A": math.nan}), "the weight"),
        (lambda game: game.score(anything, "vilage"), "did you mean village"),
        (lambda game: game.simulate({"village": anything}, 1), "no policy for adversary"),
        (lambda game: game.simulate(anything, -1), "whole number"),
        (lambda game: game.solve_rest(anything), "give the policies as"),
        (lambda game: game.start().play("A is Seer"), "a deal tells every card"),
        (lambda game: game.start().view(), "no player is to move"),
        (lambda game: load_game("mansion9").solve_rest({"village": anything}), "too large"),
        (lambda game: load_game("mansion9_table").simulate(by_cards, 1), "20,000 worlds at most"),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call(load_game("mansion4"))
