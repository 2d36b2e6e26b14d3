"""The verifier on small tables whose worth can be worked out on paper, and on faulty ones."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from msgspec.structs import replace

from mansion_decks import deck
from werewolf_models.errors import InputError
from werewolf_models.game import END
from werewolf_models.mansion.game import Mansion
from werewolf_solver.verify.mansion.no_talk import no_talk_rates
from werewolf_solver.verify.mansion.opening import one_deal
from werewolf_solver.verify.mansion.tables import read_tables
from werewolf_solver.verify.mansion.work import OutOfWorkError, Work

HONEST = ("Villager",)
CLAIMS = "A claims Knight; B claims Villager; C claims Villager; D claims Villager"
# Execute D. If the game goes on, the Knight guards B or C, and is then attacked.
PLAN = [f"start,{CLAIMS},1,execute D,ABC,1"]
GUARDS = ["1,,1/2,A guards B,,2", "1,,1/2,A guards C,,2"]


@pytest.fixture
def tables(tmp_path):
    def read(village, adversary=(), initials="VVKW", **rules):
        for name, rows in (("village", village), ("adversary", adversary)):
            text = "\n".join(["step,if,chance,do,letters,next", *rows])
            (tmp_path / f"{name}.csv").write_text(text)
        return read_tables(tmp_path, deck(initials, **rules), exact=True)

    return read


def test_the_lottery_of_letters_makes_an_execution_uniform(tables):
    plan = tables([*PLAN, *GUARDS, "2,nobody dies,1,execute B,,"])
    assert plan.floor(HONEST) == plan.secured(HONEST) == Fraction(1, 3)


def test_silence_under_other_claims_is_a_loss(tables):
    plan = tables([f"start,{CLAIMS},1,execute D,,"])
    assert plan.floor(("Knight",)) == plan.secured(("Knight",)) == 0


FIVE = "; ".join(f"{letter} claims Villager" for letter in "ABCDE")


@pytest.mark.parametrize(
    ("rows", "floor", "secured"),
    [
        # Shown the letters, the Werewolf would kill A unless it is A, and so be caught at 2/5.
        (["1,only A dies,1,execute B,,", "1,,1,execute A,,"], "7/15", "7/15"),
        (["1,,1,execute E,,"], "1/5", "1/5"),
        (["1,,1,execute A,AB,"], "2/5", "2/5"),
        (["1,,1,,AB,2", "2,,1,execute A,,"], "1/5", "1/5"),
        (["1,,1,attack A,,"], "1/5", "1/5"),
    ],
    ids=["secret letters", "the dead", "letters unused", "the living forgotten", "wrong move"],
)
def test_what_a_second_day_adds(tables, rows, floor, secured):
    plan = tables([f"start,{FIVE},1,execute E,,1", *rows], initials="VVVVW")
    assert (plan.floor(HONEST), plan.secured(HONEST)) == (Fraction(floor), Fraction(secured))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([*PLAN, "1,,1,,,2", "2,nobody dies,1,,,1"], "lead round in a circle"),
        ([*PLAN, "1,,1,A guards E,,"], "step 1: there is no player E"),
        ([*PLAN, "1,,1,A guards B,ABZ,"], "step 1: there is no player Z"),
        ([*PLAN, "1,,1,A guards B,ABA,"], "not a list of different letters"),
        ([*PLAN, "1,,1,A hugs B,,"], "not something that happens"),
        ([*PLAN, "1,,0.99,A guards B,,"], "the chances add to 0.99"),
        ([*PLAN, *GUARDS], "there is no step 2"),
        ([*PLAN, "1,,1,A guards B,,", "7,,1,execute A,,"], "no row leads to step 7"),
        (
            [
                f"start,{CLAIMS},1,execute D,,",
                f"start,{CLAIMS.translate(str.maketrans('AB', 'BA'))},1,execute C,,",
            ],
            "under other letters",
        ),
    ],
)
def test_a_malformed_table_is_refused_with_its_cause(tables, rows, cause):
    with pytest.raises(InputError, match=cause):
        tables(rows)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("1,,1,attack A,,", "a move that the rules forbid"), ("1,,1,,AB,2", "loses track")],
)
def test_an_adversary_may_not_break_the_rules(tables, row, cause):
    start = "start,A is Werewolf,1,A claims Villager,,1"
    both = tables([], [start, row, *["2,,1,attack B,,"] * row.endswith("2")])
    with pytest.raises(InputError, match=cause):
        both.best_response(0)


def test_a_search_stops_at_its_work_limit(tables):
    work = Work()
    assert tables([]).best_response(0, work) == Fraction(1, 3)
    with pytest.raises(OutOfWorkError):
        tables([]).best_response(0, Work(work.spent - 1))


@pytest.mark.parametrize(
    "config",
    [
        deck("VVSKWF"),
        deck("VSMKWF", first_night_look=True, repeat_guard=False),
        deck("VVSKWF", visible_guard=True, fox_counts=True, repeat_guard=False),
        deck("VVVSWWF", first_night_look=True),
        deck("VVVSKW", visible_guard=True),
    ],
)
def test_counting_heads_gives_the_no_talk_rates_of_the_plain_rules(config):
    game = Mansion(replace(config, talk="none"))

    @cache
    def rates(position):
        if game.mover(position) == END:
            return game.payoffs(position)
        after = [rates(game.play(position, action)[0]) for action in game.actions(position)]
        return [sum(column) / len(after) for column in zip(*after, strict=True)]

    assert no_talk_rates(config) == rates(one_deal(game)[0])


def test_with_private_talk_the_adversary_cannot_tell_that_a_night_has_no_orders():
    """The value is from listing all 1,200 letterings. If it could tell, it would be 37/120."""
    folder = Path(__file__).parent / "secret_orders"
    plan = read_tables(folder, deck("VVVVSWW", talk="private"))
    assert plan.secured(("Villager", "Seer")) == pytest.approx(13 / 40)
