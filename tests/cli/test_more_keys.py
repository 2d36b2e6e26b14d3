"""The keys of real tables and of a designer's cards, as a user meets them."""

import json
import re
import shlex
from pathlib import Path

import pytest

import werewolf_solver
from werewolf_models.config import config_keys, make_config
from werewolf_models.mansion.deck import cards
from werewolf_models.presets import preset
from werewolf_solver.formats.config import load_config
from werewolf_solver.sweep.grid import grid

DOCS = Path(__file__).parents[2] / "docs"
ALPHA = {"like": "Werewolf", "count": 1, "seen_as_werewolf": False}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def from_file(text):
    Path("rules.toml").write_text(f'game = "mansion"\n{text}\n', encoding="utf-8")
    return load_config("rules.toml")


def settings(text):
    return [word for setting in text.split() for word in ("--set", setting)]


@pytest.mark.parametrize(
    "text",
    [
        '[cards.Alpha]\nlike = "Werewolf"\ncount = 1\nseen_as_werewolf = false',
        '[ cards."Alpha" ] # ours\nLike = werewolf\nseen as werewolf = no',
        '[cards]\nAlpha = { like = "Werewolf", seen_as_werewolf = false }',
        'cards.Alpha.like = "Werewolf"\ncards.Alpha.seen_as_werewolf = false',
        'cards = { Alpha = { like = "Werewolf", seen_as_werewolf = false } }',
    ],
)
def test_every_way_to_write_a_card_reads_alike(text):
    config = from_file(text)
    assert config == make_config({"game": "mansion", "cards": {"Alpha": ALPHA}})
    assert config_keys(config)["cards"] == {"Alpha": ALPHA}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[cards.Alpha]", "needs the key like"),
        ('[cards.Alpha]\nlike = "Seer"', "line 3: like of the card 'Alpha' cannot be 'Seer'"),
        ('[cards.Alpha]\nlike = "Fox"\nvote = "counted"', "line 4: .* go above the first card"),
        ('[cards.Alpha]\nlike = "Fox"\nlike = "Fox"', "already set on line 3"),
        ('[cards.Alpha]\nlike = "Fox"', "at most one Fox"),
        ('[cards.Alpha]\nlike = "Madman"\ncount = 2', "at most one Madman"),
        ('[cards.seer]\nlike = "Villager"', "has that name already"),
        ('[cards."a\\u001bb"]\nlike = "Villager"', "control character"),
        ('[[cards]]\nlike = "Villager"', "line 2: expected key = value"),
        ("cards = 3", "cards must be tables"),
        ("masons = 1", "masons must be 0 or 2"),
        ("madmen = 2", "madmen must be 0 or 1"),
        ("seer_claims_on = 0", "a day from 1, never or called"),
        ("seer_claims_on = true", "a day from 1, never or called"),
        ('vote = "counted"\nanalysis = "three_sided"', "vote = counted .* three_sided"),
        ('opening_night = "look"\nfirst_night_look = true', "cannot go with first_night_look"),
        ('opening_night = "full"\nmasons = 2', "masons cannot go with opening_night"),
        ("madmen = 1\nwerewolves = 7", "and madmen than werewolves, but has 7 against 7"),
        (
            "villagers = 0\nmediums = 0\nknights = 0\nwerewolves = 1\nfirst_night_look = true\n"
            '[cards.Lycan]\nlike = "Villager"\nseen_as_werewolf = true',
            "no card to show",
        ),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(werewolf_solver.InputError, match=cause):
        from_file(text)


@pytest.mark.parametrize(
    "name",
    ['=1+1; "x", it\'s \\ {0} #', "<script>alert(1)</script>", "人狼 \u2019s", "7", "locked in"],
)
def test_a_name_stays_text(run_solve, name):
    deck = "villagers = 1\nwerewolves = 1\nseers = 0\nknights = 0\nfoxes = 0"
    heading = f"[cards.{json.dumps(name, ensure_ascii=False)}]"
    assert name in cards(from_file(f'{deck}\n{heading}\nlike = "Villager"\ncount = 2'))
    run = run_solve("--config", "rules.toml", "--out", "out")
    assert run.code == 0
    assert f"{name} plays like the Villager." in run.out
    assert run_solve("verify", "out", "--strict").code == 0
    assert run_solve("report", "out", "--out", "report").code == 0
    assert "<script>alert" not in Path("report/index.html").read_text("utf-8")
    assert run_solve("export", "--config", "rules.toml", "--out", "game.efg").code == 0
    value = werewolf_solver.load_result("out")["village_guarantee"]["lower"]
    assert werewolf_solver.solve("game.efg")["values"][0] == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("madmen=1 vote=counted", ["votes are counted", "the Madman pool", "vote=counted"]),
        ("seer_claims_on=called", ["the Seer comes out when the plan calls or challenges"]),
        ("knights=1 seers=0 knight_claims_on=never", ["the Knight never comes out", "shortlist"]),
        ("seer_claims_on=2 talk=private", ["everyone claims at once, on day 1"]),
        ("seers=0 hunters=1 opening_night=full skips=1", ["shoots", "full night", "up to 1 day,"]),
        ("seers=0 madmen=1 analysis=three_sided", ["The Madman shares", "The Madman claims"]),
    ],
)
def test_a_summary_states_the_model_and_a_report_takes_it(run_solve, keys, words):
    run = run_solve("--config", "mansion4", *settings(keys), "--out", "out")
    assert run.code == 0
    assert [part for part in words if part not in run.out] == []
    assert run_solve("report", "out", "--out", "report").code == 0


def test_a_key_that_does_nothing_leaves_the_method_and_the_value_alone():
    plain = werewolf_solver.solve("mansion4", {"talk": "private"})
    idle = werewolf_solver.solve("mansion4", {"talk": "private", "seer_claims_on": "never"})
    assert idle["village_guarantee"] == plain["village_guarantee"]


def test_advise_follows_a_preset_of_real_tables(run_solve):
    flags = ("--config", "aiwolf5", "--players", "Ann,Bo,Cy,Di,Ed", "--json")
    advice = run_solve("advise", *flags, stdin="Ann seer saw Bo werewolf").json
    assert advice["cards"]["Bo"] == {"Werewolf": 1}
    assert (advice["drawn"], advice["guaranteed"]) == ("execute Bo", True)


def test_a_sweep_over_players_counts_the_new_cards():
    plain = grid(preset("mansion9"), {}, ["players=5"])
    points = grid(preset("mansion9"), {}, ["players=5", "madmen=0,1"])
    assert {len(cards(make_config(point.keys))) for point in points} == {5}
    assert [p.keys for p in points if not p.keys["madmen"]] == [p.keys for p in plain]
    assert "deck=2V-W-S,madmen=1" in {point.name for point in points}


def test_a_sweep_varies_days_and_a_cards_keys_and_resumes(run_solve):
    flags = ["--vary", "seer_claims_on=1..2,never", "--vary", "cards.../Up.count=0,1"]
    flags += ["--set", "cards.../Up.like=Villager", "--set", "talk=none", "--jobs", 1, "--json"]
    for reused in (False, True):
        points = run_solve("sweep", "--config", "mansion4", *flags, "--out", "grid").json["points"]
        assert [(point["status"], point["reused"]) for point in points] == [("solved", reused)] * 6
    assert len(list(Path("grid").glob("*/result.json"))) == 6


def test_the_examples_run(run_solve):
    text = (DOCS / "own-cards.md").read_text("utf-8")
    Path("rules.toml").write_text(re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1])
    assert werewolf_solver.solve("rules.toml")["village_guarantee"]["lower"] == pytest.approx(0.1)
    text += (DOCS / "real-tables.md").read_text("utf-8")
    for line in "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines():
        assert run_solve(*shlex.split(line, comments=True)[1:]).code == 0, line
