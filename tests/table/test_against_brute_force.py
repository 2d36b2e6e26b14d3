"""Odds, values and safety on small decks, against every history of the plain rules."""

import importlib.util
import random
from collections import defaultdict
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import pytest

from mansion_decks import deck
from mansion_games import entered, unplanned
from werewolf_models.config import config_keys
from werewolf_models.game import CHANCE, END, Move
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver import solve
from werewolf_solver._run import Control
from werewolf_solver.engine.compiler import compile_game
from werewolf_solver.engine.constant_sum import solve_constant_sum
from werewolf_solver.table.mansion import advice as words
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.hearing import entries_for

ADVERSARY = 1


class History(NamedTuple):
    deal: tuple
    position: tuple
    known: tuple
    """All that the adversary has done and observed."""
    chance: Fraction


def dealt(game):
    deals = game.actions(game.start())
    return [
        played(game, History(d, game.start(), (), Fraction(1, len(deals))), d)[0] for d in deals
    ]


def played(game, history, move, share=1):
    own = move if game.mover(history.position) == ADVERSARY else ()
    position, seen = game.play(history.position, move)
    known = (*history.known, *filter(None, (own, seen[ADVERSARY])))
    return History(history.deal, position, known, history.chance * share), seen[VILLAGE]


def told(adviser, record, move, heard):
    for entry in entries_for(adviser.story(record), move, heard):
        record = adviser.enter(record, entry)
    return record


def by_lot(game, histories):
    """On to the Village's next move, with liars who draw each of theirs, by what it observes."""
    found, waiting = defaultdict(list), list(histories)
    for history, heard in waiting:
        if game.mover(history.position) == VILLAGE:
            found[heard].append(history)
        elif game.mover(history.position) != END:
            moves = game.actions(history.position)
            for after, more in (played(game, history, m, Fraction(1, len(moves))) for m in moves):
                waiting.append((after, (*heard, more) if more else heard))
    return found


class Rest:
    """The rest of a game from some histories, as a game for the engine's LP."""

    def __init__(self, game, histories, first=None):
        self.game, self.histories, self.first, self.players = game, histories, first, game.players

    def start(self):
        return None

    def mover(self, position):
        return CHANCE if position is None else self.game.mover(position[0])

    def moves(self, position):
        if position is None:
            whole = sum(history.chance for history in self.histories)
            return [
                Move(str(at), (one.position, self.first), (None, one.known), one.chance / whole)
                for at, one in enumerate(self.histories)
            ]
        moves = zip(self.game.actions(position[0]), self.game.moves(position[0]), strict=True)
        return [m._replace(after=(m.after, None)) for a, m in moves if position[1] in (None, a)]

    def payoffs(self, position):
        return self.game.payoffs(position[0])

    def value(self):
        return solve_constant_sum(compile_game(self).form, 1e-7, Control()).lower


@pytest.mark.parametrize(
    "config",
    [
        deck("VVSMW"),
        deck("VVSKW", repeat_guard=False),
        deck("VVVSWF"),
        deck("VVSWX", skips=1),
        deck("VVVKW", knight_claims_on="never"),
        deck("VVVHW", vote="counted"),
    ],
    ids=["medium", "knight", "fox", "madman", "hidden-knight", "hunter"],
)
def test_odds_and_values_match_brute_force(config, tmp_path):
    adviser, game, checked = unplanned(config, tmp_path), Mansion(config), 0
    first = by_lot(game, [(history, ()) for history in dealt(game)])
    for seed in range(6):
        dice, record, move, groups = random.Random(seed), entered(adviser), (), first
        while groups:
            heard = dice.choice(sorted(groups))
            histories = groups[heard]
            for facts in ((move, ()), *(((), facts) for facts in heard)):
                record = told(adviser, record, *facts)
            advice, position = adviser.advise(record), histories[0].position
            if advice.assumes.startswith(words.BY_LOT):
                check_odds(advice, record, histories)
                if record.entries[1:]:  # The whole game is too large for a quick test.
                    check_values(adviser, game, advice, record, histories)
                    checked += 1
            move = dice.choice(game.actions(position))
            steps = [played(game, history, move) for history in histories]
            groups = by_lot(game, [(after, (seen,) if seen else ()) for after, seen in steps])
    assert checked >= 4


def check_odds(advice, record, histories):
    whole, odds = sum(one.chance for one in histories), defaultdict(lambda: defaultdict(float))
    for history in histories:
        for fact in history.deal:
            odds[record.names[fact.seat]][fact.word] += history.chance / whole
    for name in record.names:
        assert advice.cards[name] == pytest.approx(odds[name], abs=1e-9)


def check_values(adviser, game, advice, record, histories):
    assert advice.exact
    assert advice.value == pytest.approx(Rest(game, histories).value(), abs=1e-3)
    values = {move.entry: move.value for move in advice.moves}
    for move in game.actions(histories[0].position) if advice.phase != "orders" else ():
        expected = Rest(game, histories, move).value()
        assert values[adviser.move(record, move).entry] == pytest.approx(expected, abs=2e-3)


def secured(adviser, game, states):
    """What the advice wins against a best response, from one information set of the adversary."""
    total, groups = 0.0, defaultdict(list)
    while states:
        history, record = states.pop()
        mover = game.mover(history.position)
        if mover == END:
            total += history.chance * (game.winner(history.position.roles) == VILLAGE)
        elif mover == ADVERSARY:
            groups[history.known].append((history, record))
        else:
            moves = game.actions(history.position)
            shares = [1 / len(moves)] * len(moves)
            if mover == VILLAGE:
                advice = adviser.advise(record)
                assert advice.guaranteed
                mix = {move.entry: move.chance for move in advice.moves}
                shares = [mix.get(adviser.move(record, move).entry, 0) for move in moves]
            for move, share in zip(moves, shares, strict=True):
                if share:
                    after, heard = played(game, history, move, share)
                    states.append((after, told(adviser, record, move * (mover == VILLAGE), heard)))
    for group in groups.values():
        values = []
        for move in game.actions(group[0][0].position):
            steps = [(*played(game, history, move), record) for history, record in group]
            onward = [(after, told(adviser, record, (), heard)) for after, heard, record in steps]
            values.append(secured(adviser, game, onward))
        total += min(values)
    return total


def case(initials, *marks, **rules):
    name = "-".join([initials, *(f"{key}={value}" for key, value in rules.items())])
    return pytest.param(deck(initials, **rules), marks=marks, id=name)


@pytest.mark.parametrize(
    "config",
    [
        case("VVSMW"),
        case("VVVKW"),
        case("VVKW", knight_claims_on="never"),
        case("VVSW", seer_claims_on="called", opening_night="look"),
        case("VSWX", vote="counted"),
        case("VVSW", talk="private", skips=1),
        case("VVSWX", pytest.mark.slow, vote="counted"),
        case("VVSKW", pytest.mark.slow),
        case("VVVSWF", pytest.mark.slow),
        case("VVVKW", pytest.mark.slow, knight_claims_on="never"),
        case("VVVSW", pytest.mark.slow, seer_claims_on="called"),
        case("VVVHW", skips=1, opening_night="full"),
    ],
)
def test_following_the_advice_everywhere_secures_the_guarantee(config, tmp_path):
    check_guarantee(config, tmp_path)


@pytest.mark.parametrize("config", [case("VVSMW"), case("VVSW", first_night_look=True)])
def test_the_guarantee_is_secured_where_day_1_goes_by_the_results_bounds(
    config, tmp_path, monkeypatch
):
    monkeypatch.setattr("werewolf_solver.table.mansion.leading._MOST_ROWS_BY_WORLDS", 0)
    check_guarantee(config, tmp_path)


def check_guarantee(config, tmp_path):
    lower = solve(config_keys(config), out=tmp_path)["village_guarantee"]["lower"]
    adviser, game = Adviser.read(tmp_path), Mansion(config)
    # The advice treats seats alike, so the liars' may be fixed.
    last = len(game.rules.deck) - len(game.liars(dealt(game)[0].position))
    histories = [one for one in dealt(game) if one.deal[last:] == dealt(game)[0].deal[last:]]
    states = [(one._replace(chance=1 / len(histories)), entered(adviser)) for one in histories]
    assert secured(adviser, game, states) >= lower - 3e-4


@pytest.mark.parametrize(
    "config",
    [
        case("VVVSMWW"),
        case("VVVSKW", pytest.mark.slow, talk="private"),
        case("VVVSKWF", pytest.mark.slow),
    ],
)
def test_advice_punishes_blunders_that_the_table_does_not(config, tmp_path):
    path = Path(__file__).parents[2] / "benchmarks" / "advice.py"
    spec = importlib.util.spec_from_file_location("advice_benchmark", path)
    spec.loader.exec_module(benchmark := importlib.util.module_from_spec(spec))
    solve(config_keys(config), out=tmp_path)
    tally = benchmark.measure(Adviser.read(tmp_path), 60)
    assert (tally.dominated, tally.uncovered) == ([], 0)
    assert tally.dominated_in_table
    assert tally.wins["advice"] >= tally.wins["table"]
