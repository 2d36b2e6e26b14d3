"""`solve crib`, and `solve exploit` for a Mansion."""

import json
import re
from pathlib import Path

import pytest

from werewolf_models.config import make_config
from werewolf_models.game import END
from werewolf_models.mansion.facts import IS, LETTERS, Fact, from_text
from werewolf_models.mansion.game import Mansion
from werewolf_solver import _scoring, solve
from werewolf_solver._cribs import cribs, kept_cribs
from werewolf_solver._run import Control
from werewolf_solver.table.crib import following

HEADER = "move,if,who,chance\n"
SUSPECTS = HEADER + "execute,,may be a liar,\n"
FIVE = {"villagers": 3}


def flags(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


@pytest.fixture
def exploit(run_solve, tmp_path):
    def run(text, *more, config="mansion4"):
        (tmp_path / "plan.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return run_solve("exploit", "--config", config, tmp_path / "plan.csv", *more)

    return run


def is_a_lost_game(found):
    """Whether the rules allow a game with the line's cards, in which all of its events occur."""
    game, line = Mansion(make_config(found["config"])), found["details"]["line"]
    told = {fact for event in line["events"] for fact in from_text(event["what"])}
    deal = tuple(Fact(IS, LETTERS.index(seat), word=card) for seat, card in line["cards"].items())
    kinds = {fact.kind for fact in told} - {"{0} claims {2}", "{0} is {2}"}

    def search(position, action, left):
        position, seen = game.play(position, action)
        shown = {*seen[0], *action}
        if any(fact.kind in kinds and fact not in told for fact in seen[0]):
            return False
        if game.mover(position) == END:
            return left <= shown and game.winner(position.roles) != 0
        if line["winner"] is None and left <= shown and game.mover(position) == 0:
            return True
        return any(search(position, move, left - shown) for move in game.actions(position))

    days = [event["when"] for event in line["events"] if "execute" in event["what"]]
    assert days == [f"day {day + 1}" for day in range(len(days))]
    return search(game.start(), deal, told)


@pytest.mark.parametrize(
    "settings",
    [
        FIVE,
        FIVE | {"talk": "private"},
        FIVE | {"seer_claims_on": "called"},
        FIVE | {"opening_night": "full"},
        {"madmen": 1, "vote": "counted", "skips": 1},
        {"knights": 1, "knight_claims_on": "never"},
        {"villagers": 1, "hunters": 1, "foxes": 1},
    ],
    ids=str,
)
def test_every_figure_is_what_exploit_finds(run_solve, exploit, tmp_path, settings):
    result = solve("mansion4", settings, out=tmp_path / "m")
    bounds = result["village_guarantee"]
    own = exploit((tmp_path / "m/village.csv").read_text(), *flags(settings), "--json").json
    assert own["village_secures"] == pytest.approx(bounds["lower"], abs=1e-9)
    assert own["exact"]
    assert is_a_lost_game(own)

    pages = run_solve("crib", tmp_path / "m", "--json", "--out", tmp_path / "c").json["cribs"]
    assert json.loads((tmp_path / "c/cribs.json").read_text())["cribs"] == pages
    short = exploit((tmp_path / "c/village-crib.csv").read_text(), *flags(settings), "--json").json
    assert short["village_secures"] == pytest.approx(pages["village"]["secures"], abs=1e-9)
    assert is_a_lost_game(short)
    assert all(crib["exact"] for crib in pages.values())
    assert 0.6 * bounds["lower"] <= pages["village"]["secures"] <= bounds["upper"] + 1e-9
    assert 0.6 <= pages["adversary"]["secures"] / (1 - bounds["lower"]) <= 1 + 1e-9


def test_the_search_reaches_the_guarantee_where_a_few_rows_can(run_solve):
    found = run_solve("crib", "--config", "mansion6", "--json").json
    village, liars = found["cribs"].values()
    assert (village["secures"], liars["secures"]) == pytest.approx((0.1, 0.9))
    assert village["lengths"][0] == {"rows": 0, "secures": pytest.approx(1 / 15)}
    rows, secures = village["lengths"][1].values()
    shorter = run_solve("crib", "--config", "mansion6", "--rows", rows, "--json").json["cribs"]
    assert len(shorter["village"]["csv"].splitlines()) == 1 + rows
    assert shorter["village"]["secures"] == pytest.approx(secures)


def test_only_a_finished_search_is_kept():
    result = solve("mansion4", {"villagers": 1, "mediums": 1})
    assert not cribs(result, Control(0))["village"].secures
    assert kept_cribs(result) is None
    pages = cribs(result)
    assert pages["village"].secures == pytest.approx(1 / 2)
    assert kept_cribs(result) == cribs(result, Control(0)) == pages
    assert kept_cribs(result, 1) is None
    assert kept_cribs(solve("mansion4", {"villagers": 1, "knights": 1})) is None


def test_three_sides_get_three_pages(run_solve):
    out = run_solve("crib", "--config", "mansion5", "--set", "analysis=three_sided").out
    titles = [line for line in out.splitlines() if line.startswith("A CRIB")]
    assert titles == [f"A CRIB FOR THE {side}" for side in ("VILLAGE", "WEREWOLVES", "FOX")]
    assert "attack" not in out.split("THE FOX")[1].lower()


def test_an_edited_crib_is_never_overwritten(run_solve, tmp_path):
    (tmp_path / "village-crib.csv").write_text(SUSPECTS)
    run = run_solve("crib", "--config", "mansion4", "--out", tmp_path)
    assert (run.code, (tmp_path / "village-crib.csv").read_text()) == (2, SUSPECTS)


def test_a_search_with_no_time_states_nothing_false(run_solve):
    run = run_solve("crib", "--config", "mansion5", "--set", "mediums=1", "--time-limit", 0)
    assert run.code == 3
    assert run.out.count("What it secures is not known") == 2


def test_the_summary_shows_the_line(exploit):
    out = exploit(SUSPECTS).out
    assert "at least 33.3333%" in out
    assert "every liar claiming Villager" in out
    assert out.endswith("The Werewolves win.\n")


@pytest.mark.parametrize(
    "settings",
    [FIVE, {"madmen": 1, "vote": "counted"}, {"seers": 0, "villagers": 3, "mediums": 1}],
    ids=str,
)
def test_a_large_decks_way_to_the_line_agrees(exploit, monkeypatch, tmp_path, settings):
    solve("mansion4", settings, method="cfr", tolerance=0.05, out=tmp_path / "m")
    for text in (SUSPECTS, (tmp_path / "m/village.csv").read_text()):
        real = exploit(text, *flags(settings), "--json").json
        with monkeypatch.context() as patch:
            patch.setattr(_scoring, "_SMALL_DECK", 0)
            patch.setattr(_scoring, "_FEW_STEPS", 10)
            quick = exploit(text, *flags(settings), "--json").json
        assert quick["village_secures"] == pytest.approx(real["village_secures"], abs=1e-9)
        assert is_a_lost_game(quick)


def test_too_many_worlds_leave_the_graphs_floor(exploit, monkeypatch):
    late = flags(FIVE | {"seer_claims_on": "called"})
    real = exploit(SUSPECTS, *late, "--json").json
    monkeypatch.setattr(following, "_MOST_WORLDS", 3)
    floor = exploit(SUSPECTS, *late, "--json").json
    assert (real["exact"], floor["exact"]) == (True, False)
    assert 0 < floor["village_secures"] <= real["village_secures"] + 1e-9


def test_a_step_table_that_falls_silent_loses_there(exploit):
    claims = "A claims Villager; B claims Villager; C claims Villager; D claims Seer"
    run = exploit(f"step,if,chance,do,letters,next\nstart,{claims},1,execute A,,\n")
    assert "at least 0.0000%" in run.out
    assert "1 false Seer" in run.out
    assert "no legal move" in run.out


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "execute,2 claim Seer and 4 are alive,claims Villager,1 in 4\n",
        "My plan\n\nWho;Chance;Move;If;Note\nCLAIMS  villager;0,25;Execute;two claim Seers;x\n",
        (HEADER + 'execute,"2 claim the Seer, 4 alive",claim Villager,25%\n').encode("utf-16"),
        HEADER + "Execute.,always,can't be a Werewolf.,1/4\nexecute,,anyone,1\n",
    ],
)
def test_a_plan_as_people_type_it(exploit, text):
    profiles = exploit(text, "--json").json["details"]["profiles"]
    assert {"claims": ["Seer"], "secures": pytest.approx(3 / 16)} in profiles


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("exekute,,,", "did you mean 'execute'"),
        (",,may be a liar,", "needs one move"),
        ("guard,,,", "not a move with this deck"),
        ("execute,,may be a Fox,", "'may be a Fox' is not a condition with this deck"),
        ("execute,may be a liar,,", "belongs in the column who"),
        ("execute,,may be a liar or claims Seer,", "is not a condition"),
        ("execute,,,50", "not between 0 and 1"),
        ("execute,,,02-Jan", "write it as 1 in 3"),
        ("execute,,,1 in 0", "write it as 1 in 3"),
    ],
)
def test_a_mistake_is_named_with_its_line(exploit, row, cause):
    run = exploit(SUSPECTS + row + "\n")
    assert (run.code, run.out) == (2, "")
    assert "plan.csv, line 3: " in run.err
    assert cause in run.err


def test_a_designers_card_may_have_any_name(exploit, tmp_path):
    config = tmp_path / "own.toml"
    deck = 'game = "mansion"\nvillagers = 2\nwerewolves = 1\nseers = 0\nmediums = 0\nknights = 0\n'
    config.write_text(deck + 'foxes = 0\n[cards."Rod and Reel"]\nlike = "Villager"\n')
    text = HEADER + "execute,,claims rod and reel and may be a liar,\nexecute,,may be a liar,\n"
    profiles = exploit(text, "--json", config=config).json["details"]["profiles"]
    assert [one["secures"] for one in profiles] == pytest.approx([1 / 3, 1 / 2])


def test_what_cannot_be_scored_is_refused(exploit, run_solve):
    assert "no plan" in exploit(SUSPECTS, "--set", "talk=none").err
    assert "lacks the column(s) who" in exploit("move,if,chance\nexecute,,\n").err
    assert "takes a Mansion" in run_solve("crib", "--config", "duel").err


def test_every_listed_phrase_is_read_as_itself(tmp_path, run_solve):
    from werewolf_solver.formats.config import load_rules
    from werewolf_solver.table.crib import sheet
    from werewolf_solver.table.crib.rows import Row

    listed = run_solve("crib", "--config", "mansion9_table", "--words").out.split("In the column")
    moves, whens, whos = ([line.strip() for line in part.splitlines()[1:]] for part in listed[1:])
    crib = (
        *map(Row, moves),
        *(Row("execute", (when,)) for when in whens),
        *(Row("execute", (), (who,)) for who in whos),
    )
    (tmp_path / "all.csv").write_text("".join(sheet.lines(crib)).replace(" be ", "  BE "))
    assert sheet.read(tmp_path / "all.csv", Mansion(load_rules("mansion9_table"))) == crib


def test_the_manuals_plan_secures_what_it_says(run_solve, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/cribs.md").read_text()
    plan, command, output = re.findall(r"^```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[-3:]
    monkeypatch.chdir(tmp_path)
    Path("plan.csv").write_text(plan)
    assert run_solve(*command.split()[1:]).out == output
