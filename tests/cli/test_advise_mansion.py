"""`solve advise` for the Mansion: scripted games, and random ones against the plain rules."""

import json
import random

import pytest

from mansion_decks import deck
from werewolf_models.config import MansionConfig, config_keys, make_config
from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver import solve
from werewolf_solver.formats.text import terminal_text
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.mansion.advice import MOVES, AdvisedGame, read_plan
from werewolf_solver.table.mansion.entries import VERDICTS, EntryReader
from werewolf_solver.table.mansion.names import Names
from werewolf_solver.table.mansion.rule_of_thumb import rule_of_thumb
from werewolf_solver.table.mansion.worlds import PublicState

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


@pytest.mark.parametrize(
    "setting", ["seer_claims_on=2", "knight_claims_on=called", "vote=counted", "opening_night=full"]
)
def test_rules_without_entries_are_refused_by_name(run_solve, setting):
    run = run_solve("advise", "--config", "mansion9", "--set", setting)
    assert run.code == 2
    assert f"cannot follow a game with {setting.replace('=', ' = ')}" in run.err


def test_the_rule_of_thumb_spares_the_last_werewolf_while_the_fox_lives():
    reader, state = EntryReader(deck("VVVVSWF"), "Ann,Bo,Cy,Di,Ed,Flo,Gus"), PublicState()
    for entry in ("Ann seer", "Bo", "Ann Cy", "Di", "Ann werewolf"):
        state = reader.enter(state, reader.names.read(entry))
    moves = {reader.names.tell(move) for move in rule_of_thumb(reader.game, state)}
    assert moves == {"execute Ed", "execute Flo", "execute Gus"}


def test_a_hidden_knight_gets_a_shortlist(advise):
    out = advise(
        *("Ann seer, Bo medium, Cy knight", "Ann seer, Bo medium", "Ed"),
        *("Ann Cy", "Ann Cy, shortlist Ann Bo Di", "Ann Cy, shortlist Ann", "Ann"),
        knight_claims_on="never",
    ).out
    assert "Cy cannot claim Knight" in out
    assert "  Cy       Villager, Knight, Werewolf or Fox\n" in out
    assert "Mix: shortlist Ann 100.0%." in out
    assert out.count("End with a shortlist of one player, two or everyone") == 2
    assert "The reports> " in out  # The Knight may have been Ed.


def test_a_hunter_shows_the_card_and_shoots(advise):
    out = advise(CLAIMS + ", Ed hunter", "Ed", "Ed hunter", "shoot Bo", villagers=2, hunters=1).out
    assert "What can happen: Ed is Hunter; execute Ed." in out
    assert "Mix: shoot " in out
    assert "Night 1." in out


def test_a_card_is_a_keyword_only_in_its_own_deck():
    assert EntryReader(deck("VVW"), "Mason,Hunter,Everyone").names.read("hunter") == [1]
    with pytest.raises(InputError, match="mistaken for an entry"):
        EntryReader(deck("VHW"), "Mason,Hunter,Everyone")


ODD = {"Pale Monk": {"like": "Villager", "seen_as_werewolf": True, "survives_attack": True}}


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"talk": "private", "fox_counts": True},
        {"reveal_roles": True, "medium": "side"},
        {"first_night_look": True, "repeat_guard": False, "visible_guard": True},
        {"villagers": 2, "madmen": 1, "skips": 2},
        {"knight_claims_on": "never", "repeat_guard": False},
        {"villagers": 2, "knights": 0, "seer_claims_on": "never", "first_night_look": True},
        {"villagers": 2, "medium_claims_on": "never", "cards": ODD, "foxes": 0},
        {"villagers": 0, "hunters": 1, "masons": 2},
        {"villagers": 2, "hunters": 1, "reveal_roles": True},
    ],
    ids=lambda rules: "-".join(rules),
)
def test_any_legal_game_can_be_entered_and_the_true_deal_stays_possible(rules):
    config = make_config({"game": "mansion", "analysis": "three_sided", **rules})
    game, dice = Mansion(config), random.Random(7)
    reader = EntryReader(config, ",".join(NINE.split(",")[-len(cards(config)) :]))
    for _ in range(12):
        state, dealt = PublicState(), tuple(dice.sample(cards(config), len(cards(config))))
        steps = list(_random_game(game, reader.names, dealt, dice))
        for _, entry in steps:
            state = reader.enter(state, reader.names.read(entry))
            assert dealt in {world.dealt for world in state.worlds + state.ended}
        verdict = VERDICTS[game.winner(steps[-1][0].roles)]
        assert reader.verdicts(reader.enter(state, reader.names.read(verdict)).ended) == [verdict]


@pytest.mark.parametrize(
    "config",
    [deck("VVSWX"), deck("VVVKW", knight_claims_on="never"), deck("VVVHW", skips=1)],
    ids=["madman", "hidden-knight", "hunter-and-skip"],
)
def test_a_solved_table_is_followed_to_the_end_under_new_keys(config, tmp_path):
    solve(config_keys(config), method="lp", out=tmp_path)
    game, dice, plan = Mansion(config), random.Random(3), read_plan(config, tmp_path)
    reader, planned = EntryReader(config, "Ann,Bo,Cy,Di,Ed"), 0
    for seed in range(20):
        advised = AdvisedGame.start(reader, plan, Dice(seed))
        position, _ = game.play(game.start(), dice.choice(game.actions(game.start())))
        while position.phase != Phase.END:
            ours = game.mover(position) == VILLAGE
            action = advised.advice.drawn if ours else dice.choice(game.actions(position))
            position, seen = game.play(position, action)
            if ours:
                assert advised.state.phase in MOVES
                assert advised.advice.guessed == 0
                planned += 1
                shown = [fact.word for fact in seen[VILLAGE] if fact.kind == say.IS]
                advised = advised.after(" ".join(["ok", *shown]))
                assert advised.state.move == action
            elif seen[VILLAGE]:
                advised = advised.after(_typed(reader.names, seen[VILLAGE]))
        assert advised.state.ended
    assert planned > 20


def _random_game(game, names, dealt, dice):
    """Each entry of a game of random moves, with the true position after it."""
    deal = tuple(say.Fact(say.IS, seat, word=role) for seat, role in enumerate(dealt))
    position, _ = game.play(game.start(), deal)
    while position.phase != Phase.END:
        action = dice.choice(game.actions(position))
        ordering = position.phase == Phase.ORDER
        position, seen = game.play(position, action)
        entry = names.tell(action) if ordering else _typed(names, seen[VILLAGE])
        if entry:
            yield position, entry


def _typed(names, facts):
    dead = [seat for fact in facts if fact.kind in say.DEATHS for seat in fact[1:3] if seat >= 0]
    if dead:
        shown = {fact.seat: fact.word for fact in facts if fact.kind == say.IS}
        return ", ".join(f"{names[seat]} {shown.get(seat, '')}" for seat in dead)
    links = (say.NAMES, say.VOUCHES)
    named = {fact.seat: f" names {names[fact.other]}" for fact in facts if fact.kind in links}
    told = (fact for fact in facts if fact.kind not in (*links, say.LOOKS, say.GUARDS))
    return ", ".join(names.tell([fact]) + named.get(fact.seat, "") for fact in told)
