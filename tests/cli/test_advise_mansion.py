"""`solve advise` for the Mansion: scripted games, and random ones against the plain rules."""

import json
import random

import pytest

from mansion_decks import deck
from werewolf_models.config import MansionConfig, config_keys
from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver.cli.mansion_entries import Names
from werewolf_solver.cli.mansion_game import VERDICTS, Clerk, Scene
from werewolf_solver.cli.mansion_worlds import rule_of_thumb
from werewolf_solver.formats.text import terminal_text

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
    """Run a script against a short plan for the full deck."""

    def run(*entries, players=NINE, seed=1, **rules):
        result = {
            "format_version": 1,
            "game": "mansion",
            "config": config_keys(MansionConfig(**rules)),
            "method": "lp",
            "converged": False,
            "village_guarantee": {"lower": 0, "upper": 1, "exact": None},
        }
        (tmp_path / "result.json").write_text(json.dumps(result))
        (tmp_path / "village.csv").write_text(PLAN)
        names = ("--players", players) if players else ()
        return run_solve("advise", tmp_path, "--seed", seed, *names, stdin="\n".join(entries))

    return run


def test_a_game_by_the_plan_and_past_its_end(advise):
    run = advise(
        *(CLAIMS, "Bo", "ok", "Ed", "Ann werewolf, Cy says Medium"),
        *("execute cy", "Ann looks at mary jo, Di guards Ann", "Mary Jo and Di die"),
        *("Ann not a werewolf", "Flo", "the Village wins"),
    )
    assert run.code == 0
    first, second, third = run.out.split("\nDay ")[1:]
    assert "Mix: execute Bo 37.5%, Cy 37.5%, Ed 5.0%, Flo 5.0%, Gus 5.0%" in first
    assert "  Ann      Seer\n  Bo       Medium, Werewolf or Fox\n" in first
    assert "Drawn for you: Ann looks at Cy; Di guards Ann." in first
    assert "rule of thumb" not in first
    assert "  Cy       Werewolf\n" in second
    assert "Mix: execute Cy 100.0%" in second
    assert "The plan is silent here: this mix is a rule of thumb, with no guarantee." in second
    assert "Mix: execute Flo 33.3%, Gus 33.3%, Hal 33.3%" in third
    assert "The game is over: the Village wins." in third
    assert third.count("Flo      Werewolf\n") == third.count("Mary Jo  Fox\n") == 1


def test_leaving_the_plan_is_said(advise):
    out = advise(CLAIMS, "Di").out
    assert "The game has left the plan: this mix is a rule of thumb" in out


def test_undo_goes_back_without_drawing_again(advise):
    out = advise(CLAIMS, "ok", "undo", "undo", CLAIMS).out
    draws = [line for line in out.splitlines() if "Drawn for you: execute" in line]
    assert len(draws) == 3
    assert len(set(draws)) == 1


def test_draws_follow_the_mix(advise):
    outs = [advise(CLAIMS, seed=seed).out for seed in range(60)]
    mediums = sum("you: execute Bo" in out or "you: execute Cy" in out for out in outs)
    assert 35 <= mediums <= 55
    assert not any("you: execute Ann" in out for out in outs)


def test_names_are_asked_for_and_stay_text(advise):
    names = "A,B,C,D,E,F,G,H,{0}\x1b[2J"
    out = advise("A, B", names, "a seer b medium c medium d knight", "help", players=None).out
    assert "This deck has 9 players, but 2 are named" in out
    assert terminal_text("  {0}\x1b[2J  Villager") in out
    assert "\x1b" not in out
    assert "Type it like this: execute A" in out


NIGHT = (CLAIMS, "Bo", "Ann Cy, Di Ann")


@pytest.mark.parametrize(
    ("entries", "rules", "cause"),
    [
        (["Anne seer"], {}, "did you mean ann"),
        (["Ann seer"], {}, "Somebody must claim Medium"),
        (["nobody"], {}, "Somebody must claim Seer"),
        (["Ann fox"], {}, "Ann cannot claim Fox"),
        (["Ann seer, Ann medium"], {}, "Ann is entered twice"),
        (["seer"], {}, "Type it like this: Ann Seer, Bo Medium, Cy Knight"),
        ([CLAIMS + ", Ed seer, Flo seer, Gus seer"], {}, "at most 3 can be false"),
        ([CLAIMS], {"first_night_look": True}, "Each claimed Seer, and nobody else, names"),
        (
            ["Ann seer Bo, Bo seer Ann, Cy medium, Di knight"],
            {"first_night_look": True},
            "the true Seer names the holder of a village role",
        ),
        ([CLAIMS, "Ann Bo"], {}, "One player is executed"),
        ([CLAIMS, "Ann werewolf"], {"reveal_roles": True}, "Ann cannot be Werewolf"),
        ([CLAIMS, "Bo", "werewolves win"], {}, "by all that was entered, the game goes on"),
        ([CLAIMS, "Bo", "Ann Cy"], {}, "one order each for Ann and Di"),
        ([CLAIMS, "Bo", "Ann Bo, Di Ann"], {}, "Bo is already dead"),
        ([CLAIMS, "Bo", "Ann Cy, Di Di"], {}, "The target of Di must be another player"),
        ([*NIGHT, "Ann"], {}, "the attack spares"),
        ([*NIGHT, "Ed Flo"], {}, "of two who die, one is the Fox"),
        ([*NIGHT, "Ed Flo Gus"], {}, "At most two die"),
        ([*NIGHT, "Ed", "Ann yes"], {}, "one report each for Ann and Cy"),
        ([*NIGHT, "Ed", "Ann fox, Cy fox"], {}, "Ann can say not a Werewolf or Werewolf"),
        ([*NIGHT, "Ed", "Ann no, Cy knight"], {}, "no deal that is still possible fits"),
        (
            [*NIGHT, "Ed", "Ann no, Cy fox", "Flo", "Ann Cy, Di Ann"],
            {"repeat_guard": False},
            "Di guards Ann was last night's order",
        ),
    ],
)
def test_an_impossible_entry_is_explained_and_asked_again(advise, entries, rules, cause):
    *_, asked, reason, again = advise(*entries, **rules).out.splitlines()
    assert cause in reason
    assert asked.split(">")[0] == again.split(">")[0]


@pytest.mark.parametrize("names", ["Ann,Bo", "Ann,ann,Cy", "Ann,Bo,Fox", "Ann,Bo,..."])
def test_bad_names_are_refused(names):
    with pytest.raises(InputError):
        Names(names, 3)


def test_no_talk_has_nothing_to_advise(run_solve):
    run = run_solve("advise", "--config", "mansion9", "--set", "talk=none")
    assert run.code == 2
    assert "nothing to advise" in run.err


def test_the_rule_of_thumb_spares_the_last_werewolf_while_the_fox_lives():
    names = Names("Ann,Bo,Cy,Di,Ed,Flo,Gus", 7)
    clerk, scene = Clerk(deck("VVVVSWF"), names), Scene()
    for entry in ("Ann seer", "Bo", "Ann Cy", "Di", "Ann werewolf"):
        scene = clerk.enter(scene, names.read(entry))
    moves = {names.tell(move) for move in rule_of_thumb(clerk.game, scene.worlds)}
    assert moves == {"execute Ed", "execute Flo", "execute Gus"}


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"talk": "private", "fox_counts": True},
        {"reveal_roles": True, "medium": "side"},
        {"first_night_look": True, "repeat_guard": False, "visible_guard": True},
    ],
)
def test_any_legal_game_can_be_entered_and_the_true_deal_stays_possible(rules):
    config, dice = MansionConfig(analysis="three_sided", **rules), random.Random(7)
    game, names = Mansion(config), Names(NINE, 9)
    for _ in range(12):
        clerk, scene = Clerk(config, names), Scene()
        dealt = tuple(dice.sample(cards(config), 9))
        deal = tuple(say.Fact(say.IS, seat, word=role) for seat, role in enumerate(dealt))
        position, _ = game.play(game.start(), deal)
        while position.phase != Phase.END:
            action, ordering = dice.choice(game.actions(position)), position.phase == Phase.ORDER
            position, seen = game.play(position, action)
            if entry := _typed(names, action if ordering else seen[VILLAGE], ordering):
                scene = clerk.enter(scene, names.read(entry))
                assert dealt in {world.dealt for world in scene.worlds + scene.ended}
        verdict = VERDICTS[game.winner(position.roles)]
        assert clerk.verdicts(clerk.enter(scene, names.read(verdict)).ended) == [verdict]


def _typed(names, facts, ordering):
    if shown := [fact for fact in facts if fact.kind == say.IS]:
        return names.tell(shown)
    named = {fact.seat: f" names {names[fact.other]}" for fact in facts if fact.kind == say.NAMES}
    skipped = (say.NAMES,) if ordering else (say.NAMES, say.LOOKS, say.GUARDS)
    told = (fact for fact in facts if fact.kind not in skipped)
    return ", ".join(names.tell([fact]) + named.get(fact.seat, "") for fact in told)
