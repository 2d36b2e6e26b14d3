"""The graph against the true tree, under cards and rules that no kernel knows."""

import random

import networkx as nx
import pytest

from werewolf_models.config import make_config
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import splits_by_claims
from werewolf_models.mansion.facts import GUARDS, IS, LOOKS, NOBODY, Fact, deaths
from werewolf_solver._run import Control, Options
from werewolf_solver.formats.step_table import StepTable
from werewolf_solver.mansion.bounds import adversary_table, village_table
from werewolf_solver.mansion.graph.graph import build
from werewolf_solver.mansion.graph.learner import ADVERSARY, ZERO_SUM, Learner
from werewolf_solver.mansion.graph.nodes import Strategy
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.graph.writer import write
from werewolf_solver.mansion.open_talk import guarantee as open_talk
from werewolf_solver.mansion.open_talk.attempt import Aim, Attempt, opening_of
from werewolf_solver.mansion.seat_order import canonical
from werewolf_solver.mansion.tree import guarantee as tree
from werewolf_solver.verify.mansion.tables import Tables

NO_CARDS = dict.fromkeys(("villagers", "seers", "mediums", "knights", "foxes"), 0)
SETTINGS = {
    "fox_counts": [True],
    "medium": ["side"],
    "reveal_roles": [True],
    "repeat_guard": [False],
    "visible_guard": [True],
    "first_night_look": [True],
    "vote": ["counted"],
    "skips": [1],
    "opening_night": ["look"],
    "seer_claims_on": [2, "never", "called"],
    "medium_claims_on": [2, "never", "called"],
    "knight_claims_on": [2, "never", "called"],
}


def mansion(**keys):
    return make_config({"game": "mansion", "werewolves": 1, **NO_CARDS, **keys})


def agrees_with_the_tree(config):
    """The graph's bounds close round the tree's value, and its tables prove them."""
    found = open_talk.solve(config, 1e-4, Control())
    lower, upper = min(one.lower for one in found), min(one.upper for one in found)
    value = min(one.lower for one in tree.solve(config, Options(tolerance=1e-9), Control()))
    assert lower - 1e-8 <= value <= upper + 1e-8 <= lower + 1e-4 + 1e-8
    tables = Tables(config, [village_table(found), adversary_table(found)])
    for one in found:
        # Where the graph's adversary can tell the world, it is also shown the plan's place.
        proven = tables.floor if tables.game.informed else tables.secured
        assert proven(one.profile) == pytest.approx(one.lower, abs=1e-9), one.profile
        assert tables.secured(one.profile) >= one.lower - 1e-9, one.profile
    assert tables.best_response(0) <= upper + 1e-9
    return value


def test_a_card_made_up_from_traits_alone():
    ogre = {"like": "Villager", "seen_as_werewolf": True, "survives_attack": True}
    plain = agrees_with_the_tree(mansion(villagers=3, seers=1, foxes=1))
    made_up = agrees_with_the_tree(mansion(villagers=2, seers=1, foxes=1, cards={"Ogre": ogre}))
    assert made_up > plain + 0.01


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ({"villagers": 3, "seers": 1, "madmen": 1}, 0.4),
        (
            {"villagers": 3, "knights": 1, "repeat_guard": False, "knight_claims_on": "never"},
            9 / 19,
        ),
        (
            {"villagers": 1, "seers": 1, "knights": 1, "foxes": 1, "knight_claims_on": "never"},
            1 / 9,
        ),
        ({"villagers": 2, "seers": 1, "madmen": 1, "vote": "counted"}, 5 / 18),
        ({"villagers": 2, "knights": 1, "hunters": 1}, 2 / 3),
        ({"villagers": 3, "werewolves": 2, "masons": 2}, 0.3),
    ],
)
def test_new_cards_and_rules(keys, value):
    assert agrees_with_the_tree(mansion(**keys)) == pytest.approx(value, abs=1e-8)


@pytest.mark.parametrize("vote", ["plan", "counted"])
def test_the_adversary_tells_a_challenge_from_the_execution_that_it_ends_in(vote):
    timing = {"medium_claims_on": "never", "knight_claims_on": "called"}
    agrees_with_the_tree(mansion(villagers=2, mediums=1, knights=1, vote=vote, **timing))


def drawn_config(seed):
    dice = random.Random(seed)
    while True:
        roles = dice.sample(["seers", "mediums", "knights", "foxes", "madmen", "hunters"], 2)
        rules = {key: dice.choice(SETTINGS[key]) for key in dice.sample(sorted(SETTINGS), 3)}
        try:
            config = mansion(villagers=2, **dict.fromkeys(roles, 1), **rules)
        except InputError:
            continue
        if splits_by_claims(config) and tree.within_reach(config):
            return config


@pytest.mark.parametrize(
    "seed", [*range(25), *(pytest.param(n, marks=pytest.mark.slow) for n in range(25, 200))]
)
def test_random_rules(seed):
    agrees_with_the_tree(drawn_config(seed))


def as_graph(facts, seats):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(seats), label=None)
    for fact in facts:
        graph.add_node(fact, label=(fact.kind, fact.word))
        graph.add_edge(fact.seat, fact)
        if fact.other != NOBODY:
            graph.add_edge(
                *((fact, fact.other) if fact.kind in (LOOKS, GUARDS) else (fact.other, fact))
            )
    return graph


def test_the_seat_order_agrees_with_graph_isomorphism():
    dice, seats = random.Random(0), 5

    def drawn():
        facts = {Fact(LOOKS, *dice.sample(range(seats), 2)) for _ in range(2)}
        extra = [Fact(IS, dice.randrange(seats), word="Fox"), deaths(dice.sample(range(seats), 2))]
        return tuple(sorted({*facts, dice.choice(extra)}))

    alike = 0
    for _ in range(600):
        first, second = drawn(), drawn()
        same = nx.is_isomorphic(as_graph(first, seats), as_graph(second, seats), dict.__eq__)
        assert same == (canonical([(0,) * seats], first)[0] == canonical([(0,) * seats], second)[0])
        alike += same
    assert 5 < alike < 595


def test_without_notes_the_best_response_still_remembers_a_failed_attack():
    config = mansion(villagers=2, seers=1, knights=1, foxes=1, knight_claims_on="never")
    table, profile = Tabulation(config, notes=False), ("Villager", "Seer")
    learner = Learner(build(opening_of(table, profile), 1, 10**6, Control()), ZERO_SUM)
    learner.train(50, Control())
    play, steps = learner.average(1e-3), StepTable()
    write(Strategy(learner.atlas, learner.nodes, 0, play.plan), steps)
    secured = -learner.judge.respond(ADVERSARY, play).value
    assert secured > -learner.judge.told(ADVERSARY, play)[0] + 1e-4
    assert Tables(config, [steps, StepTable()]).secured(profile) == pytest.approx(secured, abs=1e-9)


def test_without_notes_the_tables_prove_both_bounds():
    config = mansion(villagers=3, knights=1, knight_claims_on="never")
    attempt = Attempt(Tabulation(config, notes=False), ("Villager",))
    for _ in range(6):
        attempt.advance(Aim(1.0, 0.0, 1e-4), Control())
    found = [attempt.bounds()]
    tables = Tables(config, [village_table(found), adversary_table(found)])
    assert 0.4 < attempt.lower - 1e-9 <= tables.secured(attempt.profile) <= 9 / 19 + 1e-9
    assert 9 / 19 - 1e-9 <= tables.best_response(0) <= attempt.upper + 1e-9 < 0.55
