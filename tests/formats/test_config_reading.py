import pytest
from hypothesis import given
from hypothesis import strategies as st

from werewolf_models import presets
from werewolf_models.config import DuelConfig, MansionConfig, config_keys, make_config
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import cards
from werewolf_solver.formats.config import GameFile, load_config, parse_settings


def load(tmp_path, text, **settings):
    path = tmp_path / "rules.toml"
    path.write_bytes(text.encode())
    return load_config(path, settings)


def test_the_printed_games_are_the_defaults():
    assert load_config("duel") == DuelConfig()
    assert load_config(" Mansion9") == MansionConfig()


@pytest.mark.parametrize("name", [name for name in presets.descriptions() if name != "duel"])
def test_a_mansion_preset_seats_as_many_as_its_name_says(name):
    config = presets.preset(name)
    assert "".join(filter(str.isdigit, name)) == str(len(cards(config)))
    assert make_config(config_keys(config)) == config


@pytest.mark.parametrize(
    "text",
    [
        'game = "mansion"\nvillagers = 4\nfox_counts = true\nanalysis = "three_sided"\n',
        "\ufeffgame='mansion' # ours\r\n\r\n'villagers'=4\r\nfox_counts=true\r\n"
        "analysis='three_sided'",
        "Friday's rules\n GAME = Mansion\nVillagers=4.0\nFox Counts=TRUE\nanalysis=Three-Sided",
        "game = \u201cmansion\u201d\nvillagers = '4'\nfox-counts = yes\nanalysis\xa0= three sided",
        "```toml\ngame = '\uff4dansion'\nvillagers = 4\nfox_counts=1\nanalysis='three_sided'\n```",
    ],
)
def test_configs_as_people_save_them(tmp_path, text):
    assert load(tmp_path, text) == MansionConfig(
        villagers=4, fox_counts=True, analysis="three_sided"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "game is missing"),
        ('game = "dual"', "line 1: .*did you mean duel"),
        ('game = "duel"\n\ndayz = 3', "line 3: .*did you mean days"),
        ('game = "duel"\ntalk = "open"', "line 2: talk is a key of the mansion"),
        ('game = "duel"\ndays = 3\nDays = 4', "line 3: days was already set on line 2"),
        ('days: 3\ngame = "duel"', "line 1: expected key = value"),
        ('game = "duel"\n[rules]\ndays = 3', "line 2: expected key = value"),
        ('game = "duel"\ndays = 2.5', "line 2: days must be a whole number"),
        ('game = "duel"\ndays = true', "line 2: days must be a whole number"),
        ('game = "duel"\ndays = 1,000', "line 2: days must be a whole number"),
        pytest.param('game = "duel"\ndays = ' + "[" * 100_000, "line 2", id="nested"),
        pytest.param('game = "duel"\ndays = ' + "9" * 100_000, "line 2", id="long"),
    ],
)
def test_errors_name_the_line_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("duel", "days=0", "days must be at least 1"),
        ("duel", "victories=-1", "negative"),
        ("duel", "days=1001", "too large"),
        ("duel", "days", "KEY=VALUE"),
        ("duel", "game=mansion", "cannot be changed"),
        ("mansion9", "talk=privat", "did you mean private"),
        ("mansion9", "seers=2", "0 or 1"),
        ("mansion9", "werewolves=0", "needs a Werewolf"),
        ("mansion9", "werewolves=6", "6 against 6"),
        ("mansion9", "reveal_roles=maybe", "true or false"),
        ("mansoin9", "seers=1", "did you mean mansion9"),
        ("absent.toml", "days=1", "cannot read absent.toml"),
        ("game.efg", "days=1", "no keys"),
    ],
)
def test_bad_settings_are_named(name, setting, message):
    with pytest.raises(InputError, match=message):
        load_config(name, parse_settings([setting]))


@pytest.mark.parametrize(
    ("name", "key", "hint"),
    [
        ("mansion9", "players", "one player for each card"),
        ("mansion9", "fox_count", "foxes is the number of Foxes"),
        ("mansion9", "first_night_kill", "choose from"),
        ("mansion9", "invisible_guard", "choose from"),
        ("mansion9", "no_repeat_guard", "choose from"),
        ("mansion9", "reveal_votes", "choose from"),
        ("mansion9", "nights", "choose from"),
        ("mansion9", "villains", "choose from"),
        ("duel", "werewolf_cards", "choose from"),
        ("mansion8", "seers", "choose from"),
    ],
)
def test_a_name_with_another_meaning_is_not_suggested(name, key, hint):
    with pytest.raises(InputError, match=hint) as refusal:
        load_config(name, {key: "1"})
    assert "did you mean" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("werewolfs", "werewolves"),
        ("wolves", "werewolves"),
        ("fox", "foxes"),
        ("vilagers", "villagers"),
        ("RevealRoles", "reveal_roles"),
        ("frist-night-look", "first_night_look"),
    ],
)
def test_a_slip_of_spelling_is_mended(typed, meant):
    with pytest.raises(InputError, match=f"did you mean {meant}"):
        load_config("mansion9", {typed: "1"})


def test_the_deck_is_checked_after_all_keys_are_in(tmp_path):
    assert load(tmp_path, 'game = "mansion"\nwerewolves = 6', villagers="4").villagers == 4


def test_a_setting_cannot_change_a_file_into_the_other_game(tmp_path):
    with pytest.raises(InputError, match="cannot be changed"):
        load(tmp_path, 'game = "duel"', game="mansion")


def test_an_output_folder_does_not_hide_the_preset_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "duel").mkdir()
    assert load_config("duel") == DuelConfig()


def test_a_gambit_file_is_known_by_its_first_line(tmp_path):
    assert isinstance(load(tmp_path, 'NFG 1 R "" { "a" } { 1 } 0'), GameFile)


WORDS = [
    "days",
    "game",
    "objective",
    "=",
    " ",
    "\n",
    '"',
    "'",
    "#",
    "[",
    "{",
    "3",
    "-",
    "round",
    ".",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=12))
def test_any_text_is_a_valid_config_or_an_input_error(tmp_path, words):
    try:
        config = load(tmp_path, 'game = "duel"\n' + "".join(words))
    except InputError:
        return
    assert make_config(config_keys(config)) == config
