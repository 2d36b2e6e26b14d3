"""What every game promises in `werewolf_models.game`."""

from fractions import Fraction
from typing import NamedTuple

import pytest

from engine.games import Kuhn
from werewolf_models.config import DuelConfig, MansionConfig
from werewolf_models.duel import Duel, Outcome
from werewolf_models.game import CHANCE, END
from werewolf_models.mansion.game import Mansion
from werewolf_solver.engine.compiler import compile_game
from werewolf_solver.engine.response import evaluate

STAKES = dict(zip(Outcome, map(Fraction, ["1", "1/2", "1", "5731/6931"]), strict=True))
BARE = {"villagers": 2, "werewolves": 1, "seers": 0, "mediums": 0, "knights": 0, "foxes": 0}


def mansion(**keys):
    return Mansion(MansionConfig(**BARE | keys))


# Each game, and what its payoffs add to where that is constant.
GAMES = {
    "kuhn": (Kuhn(), 0),
    "duel": (Duel(DuelConfig(), STAKES), 1),
    "duel, one villager card": (Duel(DuelConfig(villager_cards=1, days=3), STAKES), 1),
    "duel, round alone": (Duel(DuelConfig(objective="round", days=2, footprints=5)), None),
    "mansion, bare": (mansion(), 1),
    "mansion, seer": (mansion(seers=1), 1),
    "mansion, private knight": (mansion(knights=1, talk="private"), 1),
    "mansion, no talk": (mansion(seers=1, foxes=1, talk="none"), 1),
    "mansion, three sides": (mansion(foxes=1, fox_counts=True, analysis="three_sided"), 1),
}


class Node(NamedTuple):
    position: object
    knowledge: tuple
    uniform_reach: Fraction


def walk(game):
    """Every history, with what each player knows there."""
    nodes = [Node(game.start(), ((),) * len(game.players), Fraction(1))]
    for position, knowledge, reach in nodes:
        assert len(nodes) < 500_000, "the game is not small, or not finite"
        mover = game.mover(position)
        moves = () if mover == END else game.moves(position)
        for move in moves:
            known = tuple(
                (*past, *[("did", move.label)] * (player == mover), *[seen] * (seen is not None))
                for player, (past, seen) in enumerate(zip(knowledge, move.seen, strict=True))
            )
            share = move.probability if mover == CHANCE else Fraction(1, len(moves))
            nodes.append(Node(move.after, known, reach * share))
    return nodes


@pytest.fixture(scope="module", params=GAMES)
def case(request):
    game, total = GAMES[request.param]
    return game, walk(game), total


def positions(case, ended):
    game, nodes, _ = case
    return {node.position for node in nodes if (game.mover(node.position) == END) == ended}


def test_players_have_distinct_names(case):
    names = case[0].players
    assert len(set(names)) == len(names) >= 2
    assert all(isinstance(name, str) and name for name in names)


def test_someone_moves_until_the_end_and_labels_are_distinct(case):
    game = case[0]
    for position in positions(case, ended=False):
        assert game.mover(position) in (CHANCE, *range(len(game.players)))
        labels = [move.label for move in game.moves(position)]
        assert labels
        assert len(set(labels)) == len(labels)


def test_only_chance_has_probabilities_and_they_add_to_one(case):
    game = case[0]
    for position in positions(case, ended=False):
        chances = [move.probability for move in game.moves(position)]
        if game.mover(position) == CHANCE:
            assert all(isinstance(chance, Fraction) and chance > 0 for chance in chances)
            assert sum(chances) == 1
        else:
            assert set(chances) == {None}


def test_a_position_always_gives_the_same_hashable_moves(case):
    game = case[0]
    for position in positions(case, ended=False):
        assert hash(tuple(game.moves(position))) == hash(tuple(game.moves(position)))


def test_every_end_pays_each_player_a_fraction(case):
    game, _, total = case
    for position in positions(case, ended=True):
        payoffs = game.payoffs(position)
        assert [type(payoff) for payoff in payoffs] == [Fraction] * len(game.players)
        assert total is None or sum(payoffs) == total


def information_sets(game, nodes):
    offers = [{} for _ in game.players]
    for position, knowledge, _ in nodes:
        if (mover := game.mover(position)) >= 0:
            labels = tuple(move.label for move in game.moves(position))
            offers[mover].setdefault(knowledge[mover], set()).add(labels)
    return offers


def test_an_information_set_offers_one_list_of_labels(case):
    for offers in information_sets(*case[:2]):
        assert all(len(lists) == 1 for lists in offers.values())


def test_the_engine_compiles_the_same_game(case):
    game, nodes, _ = case
    form = compile_game(game).form
    assert [own.infosets for own in form.players] == list(map(len, information_sets(game, nodes)))
    ends = [node for node in nodes if game.mover(node.position) == END]
    expected = [
        float(sum(end.uniform_reach * game.payoffs(end.position)[player] for end in ends))
        for player in range(len(game.players))
    ]
    assert evaluate(form, form.uniform()).values == pytest.approx(expected)
