"""`solve advise` for the Mansion: scripted games."""

import pytest

from mansion_decks import deck
from mansion_games import write_result
from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_solver.formats.text import terminal_text
from werewolf_solver.table.mansion.seats import names_of, start_record

NINE = "Ann,Bo,Cy,Di,Ed,Flo,Gus,Hal,Mary Jo"
CLAIMS = "Ann seer, Bo medium, Cy medium, Di knight"
PLAN = """step,if,chance,do,letters,next,note
start,{claims},0.75,execute B,,1,
start,{claims},0.25,execute E,,,
1,,1,A looks at C; D guards A,,2,
2,A says Werewolf,1,execute C,,,
""".format(
    claims="A claims Seer; B claims Medium; C claims Medium; D claims Knight; "
    + "; ".join(f"{letter} claims Villager" for letter in "EFGHI")
)


@pytest.fixture
def advise(run_solve, tmp_path):
    """Run a script against a short plan for the full deck, which is silent on other claims."""

    def run(*entries, flags=(), players=NINE, seed=1, **rules):
        write_result(MansionConfig(**rules), tmp_path, PLAN)
        names = ("--players", players) if players else ()
        stdin = "\n".join(entries)
        return run_solve("advise", tmp_path, "--seed", seed, *names, *flags, stdin=stdin)

    return run


@pytest.fixture
def small(run_solve, tmp_path):
    """Run a script for two Villagers, a Seer, a Medium, a Knight and a Werewolf, with no plan."""

    def run(*entries, flags=(), players="Ann,Bo,Cy,Di,Ed,Flo", seed=1, **rules):
        write_result(deck("VVSMKW", **rules), tmp_path)
        names = ("--players", players) if players else ()
        stdin = "\n".join(entries)
        return run_solve("advise", tmp_path, "--seed", seed, *names, *flags, stdin=stdin)

    return run


HONEST = "Ann seer, Bo medium, Cy knight"


def test_a_whole_game_of_the_full_deck(advise):
    run = advise(
        *(HONEST, "Ed", "Ann looks at mary jo, Cy guards Ann", "Mary Jo and Cy die"),
        *("Ann not a werewolf, Bo says Werewolf", "execute flo", "the Village wins"),
    )
    assert run.code == 0
    first, second = run.out.split("\nDay ")[1:]
    assert "  Ann      Seer\n" in first
    assert "  Di       Villager 50%, Werewolf 33%, Fox 17%\n" in first
    assert "Chance that the Village wins: 35.0%." in first
    assert "Mix: execute Di 25.0%, Flo 25.0%, Gus 25.0%, Hal 25.0%." in second
    assert "The game is over: the Village wins." in second
    assert "  Flo      Werewolf\n" in second
    assert "  Mary Jo  Fox\n" in second


def test_the_object_of_json(small):
    run = small(HONEST, "Di", "Ann Ed, Cy Ann", "Bo", "Ann yes", flags=["--json"])
    advice = run.json
    assert (advice["day"], advice["phase"], advice["basis"]) == (2, "execute", "resolved")
    assert advice["value"] == 1
    assert list(advice["cards"]) == ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
    assert advice["cards"]["Ed"] == {"Werewolf": 1}
    assert advice["moves"][0] == {"move": "execute Ed", "chance": 1, "value": 1}
    assert advice["drawn"] == "execute Ed"
    assert "at random" in advice["assumes"]


def test_json_passes_over_a_bad_entry_and_takes_undo(small):
    clean = small(HONEST, "Di", flags=["--json"]).json
    run = small(HONEST, "Zed", "", "Ann", "undo", "  EXECUTE   di ", flags=["--json"])
    assert (run.code, run.json | {"refused": []}) == (0, clean)
    assert "line 2" in run.err
    run = small(HONEST, "Di", "Ann Di", flags=["--json"])
    assert (run.code, run.json | {"refused": []}) == (2, clean)
    assert "Di is already dead" in run.err


def test_leaving_the_advice_is_said(small):
    assert "no longer covers the advice: a move was not one" in small(HONEST, "Ann").out
    assert "no longer covers" not in small(HONEST, "ok", "ok").out


def test_undo_goes_back_without_drawing_again(small):
    out = small(HONEST, "ok", "undo", "undo", HONEST).out
    draws = [line for line in out.splitlines() if "Drawn for you: execute" in line]
    assert len(draws) == 3
    assert len(set(draws)) == 1


def test_a_saved_game_resumes_with_its_draws_and_its_undo(small, tmp_path):
    flags = ["--json", "--game", tmp_path / "game.json"]
    whole = small(HONEST, "Di", flags=["--json"], seed=5).json
    first = small(HONEST, flags=flags, seed=5).json
    assert small("Di", flags=flags, players=None, seed=6).json == whole
    assert small("undo", flags=flags, players=None, seed=7).json == first
    assert "other players" in small(flags=flags, players="A,B,C,D,E,F").err
    assert "other rules" in small(flags=flags, medium="side").err
    (tmp_path / "game.json").write_text("{")
    assert "not a saved game" in small(flags=flags).err


def test_names_are_asked_for_and_stay_text(small):
    names = "A,B,C,D,E,{0}\x1b[2J"
    out = small("A, B", names, "a seer b medium c knight", "help", players=None).out
    assert "This deck has 6 players, but 2 are named" in out
    assert terminal_text("  {0}\x1b[2J  Villager") in out
    assert "\x1b" not in out
    assert "Type it like this: execute A" in out


def test_names_outside_ascii_match_in_any_form(small):
    claims = "ZOE\u0308 seer\u3001\u592a\u90ce medium\uff0cSTRASSE knight"
    run = small(claims, flags=["--json"], players="Zo\u00eb,\u592a\u90ce,Stra\u00dfe,Call,1,Saw")
    assert [next(iter(cards)) for cards in run.json["cards"].values()][:3] == [
        "Seer",
        "Medium",
        "Knight",
    ]


NIGHT = (CLAIMS, "Bo", "Ann Cy, Di Ann")


@pytest.mark.parametrize(
    ("entries", "rules", "cause"),
    [
        (["Anne seer"], {}, "did you mean ann"),
        (["Ann fox"], {}, "Ann cannot claim Fox"),
        (["Ann seer, Ann medium"], {}, "Ann is entered twice"),
        (["seer"], {}, "Type it like this: Ann Seer, Bo Medium, Cy Knight"),
        ([CLAIMS + ", Ed seer, Flo seer, Gus seer"], {}, "at most 3 can be false"),
        ([CLAIMS], {"first_night_look": True}, "Each claimed Seer, and nobody else, names"),
        ([CLAIMS, "Ann Bo"], {}, "One player is executed"),
        ([CLAIMS, "Ann"], {"reveal_roles": True}, "Add the card that Ann shows"),
        ([CLAIMS, "Ann villager"], {"reveal_roles": True}, 'entry 2 ("execute Ann (Villager)")'),
        ([CLAIMS, "call seer"], {}, "No role is waiting to be called"),
        ([CLAIMS, "accuse Ann"], {}, "These rules count no votes"),
        ([CLAIMS, "attack Ann"], {}, "Only a seat has secrets"),
        ([CLAIMS, "Bo", "werewolves win"], {}, 'no deal explains entry 3 ("the Werewolves win")'),
        ([CLAIMS, "Bo", "Ed Cy"], {}, "Ed has claimed no role that gets such an order"),
        ([CLAIMS, "Bo", "Ann Bo, Di Ann"], {}, "Bo is already dead"),
        ([CLAIMS, "Bo", "Ann Cy, Di Di"], {}, "The target of Di must be another player"),
        ([*NIGHT, "Ed Flo Gus"], {}, "At most two die"),
        ([*NIGHT, "Ed Flo"], {"foxes": 0, "villagers": 4}, 'entry 4 ("Ed and Flo die").'),
        ([*NIGHT, "Ed", "Flo yes"], {}, "Flo has no report to make"),
        ([*NIGHT, "Ed", "Ann fox, Cy fox"], {}, "Ann can say not a Werewolf or Werewolf"),
        (
            [*NIGHT, "Ed", "Ann no, Cy fox", "Flo", "Ann Cy, Di Ann"],
            {"repeat_guard": False},
            "Di guards Ann was last night's order",
        ),
        (["x" * 5000], {}, "too long"),
    ],
)
def test_an_impossible_entry_is_explained(advise, monkeypatch, entries, rules, cause):
    monkeypatch.setattr("werewolf_solver.cli.advise_mansion.Advising.show", lambda *_: ())
    *_, asked, reason, again = advise(*entries, **rules).out.splitlines()
    assert cause in reason
    assert asked.split(">")[0] == again.split(">")[0]


@pytest.mark.parametrize("names", ["Ann,Bo", "Ann,ann,Cy", "Ann,Bo,Fox", "Ann,Bo,..."])
def test_bad_names_are_refused(names):
    with pytest.raises(InputError):
        start_record(deck("VVW"), names)


@pytest.mark.parametrize(
    ("seat", "cause"),
    [("Ann", "NAME=CARD"), ("Zed=Seer", "not a player"), ("Ann=Fox", "This deck has no")],
)
def test_a_bad_seat_is_refused(small, seat, cause):
    run = small(flags=["--as", seat])
    assert run.code == 2
    assert cause in run.err


def test_no_talk_has_nothing_to_advise(run_solve):
    run = run_solve("advise", "--config", "mansion9", "--set", "talk=none")
    assert run.code == 2
    assert "nothing to advise" in run.err


def test_a_card_is_a_keyword_only_in_its_own_deck():
    assert names_of(start_record(deck("VVW"), "Mason,Hunter,Everyone")).read("hunter") == [1]
    with pytest.raises(InputError, match="mistaken for an entry"):
        start_record(deck("VHW"), "Mason,Hunter,Everyone")


def test_practice_ends_with_the_costliest_move(run_solve, tmp_path):
    write_result(deck("VVVSW"), tmp_path)
    opening = run_solve("play", tmp_path, "--seed", 1).out
    seer = opening.split(" claims Seer")[0].split()[-1]
    out = run_solve("play", tmp_path, "--seed", 1, stdin=f"help\n{seer}\n" + "ok\n" * 5).out
    assert "The game is over" in out
    assert "Your mistakes, in points of your chance to win the game:" in out
    # Without the Seer, the one execution that is left is among three: a third, against a half.
    assert f"  16.67  day 1: execute {seer} was worth 33.33%, execute " in out
    assert "No mistakes" in run_solve("play", tmp_path, "--seed", 1, stdin="ok\n" * 6).out


@pytest.mark.parametrize(
    ("initials", "card"),
    [
        *(("VSMKW", card) for card in ("Villager", "Seer", "Medium", "Knight", "Werewolf")),
        *(("VVHWF", "Hunter"), ("VVHWF", "Fox"), ("VPPWX", "Mason"), ("VPPWX", "Madman")),
    ],
)
def test_every_card_can_be_practised(run_solve, tmp_path, initials, card):
    write_result(deck(initials), tmp_path)
    run = run_solve("play", tmp_path, "--as", card.lower(), "--seed", 2, stdin="ok\n" * 12)
    assert f"You are Ann, the {card}" in run.out
    assert f"The deal: Ann {card}" in run.out
    assert "No mistakes" in run.out


def test_a_liar_in_practice_need_not_name_himself(run_solve, tmp_path):
    write_result(deck("VVVVSW"), tmp_path)
    out = run_solve("play", tmp_path, "--as", "Werewolf", "--seed", 1, stdin="Bo Cy\nseer\n").out
    assert "Type it like this: Ann Seer, or: nobody" in out
    assert "> seer\nAnn claims Seer.\n" in out
    assert "day 1: Ann claims Seer was worth 0.00%" in out
