"""The rates and gains found on public states, against the plain rules played on the tables."""

from itertools import count

import pytest

from mansion_decks import deck, random_config
from werewolf_models.mansion.deck import has_side, splits_by_claims
from werewolf_models.mansion.own_cards import OwnCard
from werewolf_solver._run import Control
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.open_sides import search
from werewolf_solver.mansion.open_sides.answer import Answer
from werewolf_solver.mansion.open_sides.claims import Claims
from werewolf_solver.mansion.open_sides.effort import Effort, Rounds
from werewolf_solver.mansion.open_sides.subgame import Subgame
from werewolf_solver.mansion.open_sides.tables import table_files
from werewolf_solver.mansion.open_sides.trial import Trial, parts_of
from werewolf_solver.verify.mansion.tables import read_tables


def three_sided(initials, **rules):
    return deck(initials, analysis="three_sided", **rules)


def case(initials, *marks, **rules):
    name = "-".join([initials, *rules])
    return pytest.param(three_sided(initials, **rules), id=name, marks=marks)


def exported(config, files, folder):
    for name, lines in files.items():
        (folder / name).write_text("".join(lines()))
    return read_tables(folder, config)


def true_gains(config, tables, rates):
    """What each side in the deck gains at best. The rates must be those of the tables."""
    game, true_rates = tables.game, tables.rates()
    assert true_rates[: len(rates)] == pytest.approx(list(rates), abs=1e-11)
    return {
        side: tables.best_response(side) - true_rates[side]
        for side, name in enumerate(game.players)
        if has_side(config, name)
    }


def assert_exact(config, tables, rates, gains):
    for side, true_gain in true_gains(config, tables, rates).items():
        assert true_gain - 1e-11 <= gains[side] <= true_gain + 1e-8


def answered(claims, support, effort):
    """A trial that has begun, with a first answer to each deviation of claims."""
    game = Subgame.built(claims, parts_of(claims, support)[0].joints, support, EVERY_ACTION, effort)
    trial = Trial(claims, effort, support, game, lambda standing: None)
    trial.begin(scrambled=False, favourite=0)
    for part in trial.off_path:
        Answer(trial, part).begin()
    return trial


def random_standing(config, seed):
    """Random play with some remembered histories, where each liar mixes two choices of claims."""
    claims, effort = Claims(Tabulation(config)), Effort(1e-3, Control(), seed)
    support = claims.honest | {claims.of(side)[-1] for side in claims.liars}
    trial = answered(claims, support, effort)
    game, rounds = trial.game, Rounds(effort)

    def scramble():
        game.learner.scramble(effort.random)
        game.learner.open_with(claims.uniform(support)[game.play.choices])
        game.conclude()
        trial.changed()
        for part in trial.off_path:
            part.worths.clear()
        return trial.standing()

    before, rounds.clones = scramble().rates, 5
    game.remember(dict.fromkeys(range(len(before)), trial.mix), rounds)
    game.conclude()
    trial.changed()
    assert trial.standing().rates == pytest.approx(before, abs=1e-12)
    assert game.learner.clones
    return scramble()


@pytest.mark.parametrize(
    "config",
    [
        case("VVSWF"),
        case("VVKWF"),
        case("VVMWF", fox_counts=True),
        case("VVMWF", fox_counts=True, medium="side"),
        case("VVSWF", reveal_roles=True),
        case("VVKWF", repeat_guard=False, fox_counts=True),
        case("VVKWF", visible_guard=True),
        case("VSWF", first_night_look=True, fox_counts=True),
        case("VVMWW"),
        case("VVSWX"),
        case("VVMWFX"),
        case("VVHWF"),
        case("VPPWW"),
        case("VVKWF", knight_claims_on="never"),
        case("VVSWF", seer_claims_on=2),
        case("VVMWX", medium_claims_on="called"),
        case("VVMWF", skips=1),
        case("VVSWX", opening_night="look"),
        case("VVSWW", pytest.mark.slow, first_night_look=True),
        case("VVVMWF", pytest.mark.slow),
        case("VVVKWF", pytest.mark.slow, repeat_guard=False, visible_guard=True),
        case("VVMWWF", pytest.mark.slow, fox_counts=True),
    ],
)
def test_gains_far_from_equilibrium_are_those_of_the_true_tree(config, tmp_path):
    standing = random_standing(config, seed=1)
    assert max(standing.gains) > 0.01
    tables = exported(config, table_files(standing), tmp_path)
    assert_exact(config, tables, standing.rates, standing.gains)


@pytest.mark.parametrize(
    "config",
    [
        case("VVVSWF"),
        case("VSKWF"),
        case("VVSWF", fox_counts=True),
        case("VSMWF", medium="side", reveal_roles=True),
        case("VSKWF", repeat_guard=False, visible_guard=True),
        case("VVSWF", first_night_look=True),
        case("VVSWX"),
        case("VVSWFX"),
        case("VVKWF", knight_claims_on="never"),
        case("VVSWF", seer_claims_on="called"),
        case("VSWF", cards=(OwnCard("Ogre", "Villager", 1, survives_attack=True),)),
        case("VVSMKWF", pytest.mark.slow),
        case("VVSWWF", pytest.mark.slow, first_night_look=True),
    ],
)
def test_the_search_finds_an_equilibrium_of_the_true_tree(config, tmp_path):
    found = search.solve(config, 1e-3, Control(), seed=0)
    assert found.largest_gain <= 1e-3
    assert_exact(config, exported(config, found.files, tmp_path), found.rates, found.gains)


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(n, marks=pytest.mark.slow) for n in range(6, 30))]
)
def test_gains_under_random_cards_and_rules_are_those_of_the_true_tree(seed, tmp_path):
    fixed = {
        "talk": "open",
        "analysis": "three_sided",
        "vote": "plan",
        "seer_claims_on": 1,
        "skips": 0,
    }
    drawn = (random_config(1000 * seed + n, 4 + seed % 2, **fixed) for n in count())
    config = next(filter(splits_by_claims, drawn))
    claims = Claims(Tabulation(config))
    support = claims.switched(claims.honest, claims.of(1)[-1])
    trial = answered(claims, support, Effort(1e-3, Control(), seed))
    trial.game.learner.scramble(trial.effort.random)
    trial.game.conclude()
    trial.changed()
    standing = trial.standing()
    assert_exact(
        config, exported(config, table_files(standing), tmp_path), standing.rates, standing.gains
    )


@pytest.mark.parametrize("initials", ["VVSWF", "VVMWF"])
def test_a_narrow_answer_is_bounded_against_liars_who_choose_reports(initials, tmp_path):
    config = three_sided(initials, fox_counts=True, reveal_roles=True)
    claims = Claims(Tabulation(config))
    standing = answered(claims, claims.honest, Effort(1e-3, Control(), 0)).standing()
    assert [play.atlas.breadth for play in standing.plays] == [EVERY_ACTION, 1]
    tables = exported(config, table_files(standing), tmp_path)
    assert_exact(config, tables, standing.rates, standing.gains)


class Countdown(Control):
    """Runs out after so many looks at the clock."""

    def __init__(self, looks):
        super().__init__(time_limit=1e9)
        self.looks = looks

    @property
    def remaining(self):
        self.looks -= 1
        return float(self.looks > 0)


@pytest.mark.parametrize("looks", [0, 20, 60, 150, 400])
def test_a_run_that_is_stopped_anywhere_gives_true_bounds(looks, tmp_path):
    config = three_sided("VVSWF", fox_counts=True)
    found = search.solve(config, 1e-9, Countdown(looks), seed=0)
    tables = exported(config, found.files, tmp_path)
    for side, true_gain in true_gains(config, tables, found.rates).items():
        assert true_gain <= found.gains[side] + 1e-11


def test_seeded_replays_of_a_deck_past_the_tree_agree_with_the_rates(tmp_path):
    config, games = three_sided("VVVVKWWF"), 3000
    found = search.solve(config, 1e-3, Control(), seed=0)
    wins = exported(config, found.files, tmp_path).replay(games, seed=1)
    for won, rate in zip(wins, found.rates, strict=True):
        assert abs(won / games - rate) <= 4 * (rate * (1 - rate) / games) ** 0.5


@pytest.mark.parametrize(
    ("initials", "guarantee"),
    [("VVVSW", 1 / 2), ("VVSMW", 2 / 3), ("VVVSWW", 1 / 10), ("VVVVVWW", 8 / 35)],
)
def test_without_a_fox_the_rates_are_the_guarantee(initials, guarantee):
    found = search.solve(three_sided(initials), 1e-5, Control(), seed=0)
    assert found.largest_gain <= 1e-5
    assert found.rates == pytest.approx((guarantee, 1 - guarantee, 0), abs=1e-5)


def test_a_tolerance_out_of_reach_ends_by_itself():
    config = three_sided("VVKWF", knight_claims_on="never")
    found = search.solve(config, 1e-300, Control(), seed=0)
    assert 1e-300 < found.largest_gain < 1e-3
