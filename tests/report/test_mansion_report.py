"""What the Mansion's chapter concludes from given numbers."""

import json
import re
import shlex

import pytest

from werewolf_models.config import MansionConfig, config_keys
from werewolf_models.presets import preset
from werewolf_solver.cli import sweep
from werewolf_solver.formats.config import load_rules, parse_settings
from werewolf_solver.sweep.grid import grid

NO_FOX = {"foxes": 0}
SMALL = {"werewolves": 1, "mediums": 0, "knights": 0}
SIDES = ("village", "werewolves", "fox")
DASH, MINUS = "\N{EN DASH}", "\N{MINUS SIGN}"


def part(text, question):
    return text.partition(f"### {question}")[2].partition("\n### ")[0]


def start(*rates, gain=0, threats=False):
    return {
        "win_probability": dict(zip(SIDES, rates, strict=True)),
        "deviation_gain": dict.fromkeys(SIDES, gain),
        "converged": gain <= 1e-3,
        "threats": threats,
    }


@pytest.mark.parametrize(
    ("result", "headline"),
    [
        ({"bounds": (0.3026, 0.3027)}, "the Village can be sure to win 30.3%."),
        ({"bounds": (0.3, 0.3), **NO_FOX}, "is not fair: it favours the Werewolves."),
        ({"bounds": (0.6, 0.9), **NO_FOX}, "is not fair: it favours the Village."),
        ({"bounds": (0.49, 0.51), **NO_FOX}, "is fair to each side."),
        ({"bounds": (0.3, 0.7), **NO_FOX}, "may or may not be fair."),
        ({"bounds": (0.3, 0.7), "converged": False}, f"30.0{DASH}70.0% (did not converge)."),
        ({"rates": (0.2, 0.2, 0.6)}, "at random, the Mansion is not fair: it favours the Fox."),
        ({"rates": (0.5, 0.5, 0), **NO_FOX}, "at random, the Mansion is fair to each side."),
        ({"rates": (0.42, 0.5, 0.08), "gain": 1e-3}, "is not fair: the Fox wins too rarely."),
        ({"rates": (0.1, 0.46, 0.44), "gain": 0}, "is not fair: the Village wins too rarely."),
        ({"rates": (0.35, 0.34, 0.31), "gain": 0}, "is fair to each side."),
        ({"rates": (0.42, 0.5, 0.08), "gain": 0.2}, "enough for a verdict (did not converge)."),
    ],
)
def test_the_verdict_follows_the_numbers(report, mansion, result, headline):
    assert re.search(r"\*\*(.*?)\*\*", report(mansion("one", **result)))[1].endswith(headline)


def test_a_guarantee_with_a_fox_is_never_drawn_as_a_win_rate(report, mansion):
    silent = {"no_talk": {"village": 0.1, "werewolves": 0.5, "fox": 0.4}}
    text = report(mansion("one", bounds=(0.3, 0.3), details=silent))
    (chart,) = re.findall(r"!\[Who wins the Mansion\. (.*)\]", text)
    assert chart == "Everyone plays at random: Village 10.0%, Werewolves 50.0%, Fox 40.0%"
    assert "not a predicted win rate" in text.partition("## The Mansion")[0]
    assert "There is no three-sided result" in text


def test_equilibria_are_pooled_over_starts_and_folders(report, mansion):
    starts = [
        start(0.4, 0.5, 0.1),
        start(0.3, 0.5, 0.2, threats=True),
        start(0.9, 0.1, 0, gain=0.1),
    ]
    text = report(
        mansion("a", rates=(0.4, 0.5, 0.1), gain=0, details={"starts": starts}),
        mansion("b", rates=(0.45, 0.5, 0.05), gain=0),
        mansion("c", rates=(0.4, 0.5, 0.1), gain=0),
    )
    verdict = text.partition("## ")[0]
    assert "**30.0 to 45.0%** of games go to the Village" in verdict
    assert "3 ways found for all sides to play well" in verdict
    assert "In 1 of those found, the Village makes a threat" in verdict
    assert not re.search("equilibri|bound|tolerance|deviat", verdict)
    answer = part(text, "Is it fair")
    assert "the Werewolves 50.0% and the Fox 5.0 to 20.0%: 3 equilibria found" in answer
    assert "In 1 of those found, the Village makes a threat" in answer
    assert "and not a bound" in answer


def test_a_real_table_and_private_talk_are_told_apart(report, mansion):
    text = report(
        mansion("a", rates=(0.4, 0.5, 0.1), gain=0),
        mansion("b", bounds=(0.33, 1), **config_keys(preset("mansion9_table"))),
        mansion("c", bounds=(0.6, 0.7), talk="private"),
    )
    assert "lets roles wait, the Village can be sure to win at least 33.0%." in text
    assert "needs a trusted go-between" in part(text, "Is it fair")


@pytest.mark.parametrize(("floor", "too_much"), [(0.36, False), (0.37, True)])
def test_a_floor_can_show_that_a_real_table_is_not_fair(report, mansion, floor, too_much):
    text = report(
        mansion("a", rates=(0.4, 0.5, 0.1), gain=0),
        mansion("b", bounds=(floor, 0.5), **config_keys(preset("mansion9_table"))),
    )
    assert f"most that the Village can be sure to win is {100 * floor:.1f}{DASH}50.0%" in text
    assert ("That alone is more than a fair share." in text) == too_much


def test_changes_are_ranked_by_every_side_and_not_by_the_floor(report, mansion, tmp_path):
    mansion("a", rates=(0.4, 0.5, 0.1), gain=0)
    mansion("b", rates=(0.35, 0.35, 0.3), gain=0, sweep=True, reveal_roles=True)
    mansion("c", rates=(0.34, 0.6, 0.06), gain=0, sweep=True, medium="side")
    mansion("d", rates=(0.33, 0.33, 0.34), gain=0.2, sweep=True, fox_counts=True)
    mansion("e", bounds=(0.33, 0.33), sweep=True, visible_guard=True)
    mansion("f", bounds=(0.5, 0.5), sweep=True, villagers=4, foxes=0)
    text = part(report(tmp_path / "results"), "Which single change")
    assert "Of 2 changes solved for three sides, the fairest is \u201cRoles are shown" in text
    assert "on death\u201d.**" in text
    assert "the Village 35.0%, the Werewolves 35.0% and the Fox 30.0%, which is fair" in text
    assert "The Medium learns only the side: Village 34.0%, Werewolves 60.0%, Fox 6.0%" in text
    assert (
        "For a game without a third side, the fairest is \u201cVillager in place of the Fox" in text
    )
    assert "are not ranked. The Werewolves see the guard." in text
    assert "| Roles are shown on death | Whoever dies turns their card face up. |" in text
    ranked, _, unranked = text.partition("Changes that did not converge, and so are not ranked")
    assert "The Fox counts" not in ranked
    assert "| The Fox counts with the Village | no equilibrium: a side may gain 20" in unranked


@pytest.mark.parametrize(
    ("other", "answer"),
    [
        ((0.35, 0.4, 0.25), "the fairest are, equally, "),
        ((0.5, 0.4, 0.1), "the fairest is \u201cRoles are shown on death\u201d"),
    ],
)
def test_a_tie_is_called_a_tie(report, mansion, other, answer):
    text = report(
        mansion("a", rates=(0.4, 0.5, 0.1), gain=0),
        mansion("b", rates=(0.4, 0.35, 0.25), gain=0, reveal_roles=True),
        mansion("c", rates=other, gain=0, medium="side"),
    )
    assert answer in text
    assert "None is shown to make it fair." in text
    assert ("The second gives the Village 35.0%" in text) == ("equally" in answer)


def test_a_change_within_the_games_own_range_is_not_said_to_help(report, mansion):
    folders = (
        mansion("a", rates=(0.45, 0.5, 0.05), gain=0),
        mansion("b", rates=(0.35, 0.45, 0.2), gain=0),
        mansion("c", rates=(0.35, 0.45, 0.2), gain=0, reveal_roles=True),
    )
    assert "Of 1 change solved, none is shown to make it fairer." in report(*folders)
    text = report(*folders, mansion("d", rates=(0.2, 0.45, 0.35), gain=0, medium="side"))
    assert "the fairest is \u201cThe Medium learns only the side\u201d." in text
    assert "With \u201cRoles are shown on death\u201d, every side's wins are within the" in text


def test_no_change_is_advised_that_is_no_fairer(report, mansion):
    text = report(
        mansion("a", bounds=(0.5, 0.5), **NO_FOX),
        mansion("b", bounds=(0.6, 0.6), reveal_roles=True, **NO_FOX),
    )
    assert "Of 1 change solved, none makes it fairer." in text


def test_floors_alone_name_no_fairest_change(report, mansion):
    text = report(mansion("a", bounds=(0.2, 0.2)), mansion("b", bounds=(0.3, 0.3), medium="side"))
    assert "That is not known: no change has a three-sided result." in text


def test_a_designers_card_is_found_however_it_is_spelt(report, mansion, tmp_path):
    def alpha(**more):
        return {"cards": {"Alpha": {"like": "Werewolf", **more}}, "sweep": True, **NO_FOX}

    mansion("a", bounds=(0.3, 0.3), **alpha(seen_as_werewolf=False) | {"sweep": False})
    mansion("b", bounds=(0.49, 0.49), **alpha(seen_as_werewolf=True))
    mansion("c", bounds=(0.7, 0.7), villagers=4, **alpha(count=0, seen_as_werewolf=False))
    text = report(tmp_path / "results")
    assert "the fairest is \u201cAlpha is seen as a Werewolf\u201d" in text
    assert f"Alpha {MINUS}40.0" in part(text, "What is each card worth")


def test_a_sweep_is_centred_on_the_game_that_it_varies(report, mansion, tmp_path):
    for number, point in enumerate(grid(MansionConfig(reveal_roles=True), {}, ["change=all"])):
        mansion(str(20 - number), bounds=(0.3, 0.3), sweep=True, **point.keys)
    assert "2 Werewolves, Fox. Roles are shown on death." in report(tmp_path / "results")


def test_decks_are_ranked_by_their_worse_bound_with_a_third_side_and_without(
    report, mansion, tmp_path
):
    mansion("a", bounds=(0.5, 0.8), villagers=4, seers=0, foxes=0, **SMALL)
    mansion("b", bounds=(0.48, 0.48), villagers=3, foxes=0, **SMALL)
    mansion("c", bounds=(0.52, 0.52), villagers=3, seers=0, foxes=0, **SMALL | {"knights": 1})
    mansion("d", bounds=(0.33, 0.33), villagers=3, **SMALL)
    mansion("e", rates=(0.3, 0.6, 0.1), gain=0, villagers=10, **SMALL)
    text = part(report(tmp_path / "results"), "Which deck")
    assert "such as the Fox, there is a fair deck for 5 players." in text
    assert "With a third side, no deck solved for 13 players is fair." in text
    assert "5 players: 3 Villagers, Seer, Werewolf: Village 48.0%, Werewolves 52.0%;" in text
    assert "| 5: 3 Villagers, Knight, Werewolf |" in text.partition("Decks that tie")[2]
    assert "| 6: 3 Villagers, Seer, Werewolf, Fox | 33.0% |" in text
    assert "decks with a third side for 5 to 12 players" in text
    assert "With a third side, the nearest to fair is for 13 players: 10 Villagers," in text
    assert "among 3 decks without a third side and 1 deck with a third side." in text


def test_no_deck_is_asked_for_that_is_too_large_to_solve(report, mansion):
    text = report(mansion("one", bounds=(0.3, 0.3)))
    assert "decks without a third side for 5 to 13 players" in text
    assert "decks with a third side for 5 to 12 players" in text


def test_fair_decks_that_are_not_the_fairest_are_listed(report, mansion):
    text = report(
        mansion("a", bounds=(0.5, 0.5), villagers=4, seers=0, foxes=0, **SMALL),
        mansion("b", bounds=(0.48, 0.48), villagers=3, foxes=0, **SMALL),
    )
    assert "| 5: 3 Villagers, Seer, Werewolf |" in text.partition("Other fair decks")[2]


def test_a_cards_worth_here_and_across_decks(report, mansion, tmp_path):
    for villagers in (3, 4, 5):
        for knights in (0, 1):
            deck = {"werewolves": 1, "mediums": 0, "foxes": 0, "knights": knights}
            name, value = f"{villagers}{knights}", 0.45 + 0.2 * knights
            mansion(f"{name}a", bounds=(value, value), villagers=villagers, **deck)
            mansion(f"{name}b", bounds=(0.4, 0.4), villagers=villagers + 1, seers=0, **deck)
    text = part(report(tmp_path / "results"), "What is each card worth")
    assert "In this deck, in points of the Village's guarantee: Seer +5.0." in text
    assert "Seer: +5.0 to +25.0" in text
    assert "depends most on the Knight. It averages +25 points with that card, and +5 with" in text


def test_when_to_come_out_and_whether_the_vote_matters(report, mansion):
    text = report(
        mansion("a", bounds=(0.3, 0.3)),
        mansion("b", bounds=(0.4, 1), seer_claims_on="called"),
        mansion("c", bounds=(0.35, 0.35), seer_claims_on=2),
        mansion("d", bounds=(0.2, 0.2), knight_claims_on="never"),
        mansion("e", bounds=(0.25, 0.3), vote="counted"),
    )
    assert (
        "The Knight should come out on day 1. The Seer should wait to be called. "
        "Counting the votes is shown to matter in none of 1 deck."
    ) in text
    assert "never comes out\u201d hurts the Village in 1 of 1 deck, by as much as 10.0" in text
    assert "Not in these results: a later Medium." in text


def test_the_card_that_makes_the_vote_matter_is_named(report, mansion):
    text = report(
        *(mansion(vote, bounds=(0.3, 0.3), vote=vote) for vote in ("plan", "counted")),
        mansion("a", bounds=(0.5, 0.5), madmen=1),
        mansion("b", bounds=(0.3, 0.3), madmen=1, vote="counted"),
    )
    assert "shown to matter in 1 of 2 decks: those with the Madman." in text


def test_a_verdict_from_another_model_says_so(report, mansion):
    text = report(
        mansion("a", bounds=(0.3, 0.3), vote="counted"), mansion("b", rates=(0.7, 0.2, 0.1), gain=0)
    )
    assert "**If the Village decides each vote, the Mansion is not fair" in text


def test_the_well_known_decks(report, mansion):
    def keys(name, **changes):
        return config_keys(preset(name)) | changes

    assert "AIWolf" not in report(mansion("a", bounds=(0.3, 0.3)))
    text = report(
        mansion("b", bounds=(0.6, 0.9), **keys("standard9")),
        mansion("c", rates=(0.4, 0.6, 0), gain=0, **keys("aiwolf5", vote="plan")),
        mansion("d", bounds=(0.3, 1), **keys("aiwolf13")),
    )
    assert (
        "The standard nine is not fair: the most that the Village can be sure to win is "
        f"60.0{DASH}90.0%. AIWolf for five has no result that counts the votes. AIWolf for "
        "thirteen may or may not be fair: the Village can be sure to win at least 30.0%."
    ) in text


def test_lying_and_the_opening(report, mansion):
    details = {
        "honest": {"lower": 0.35, "upper": 0.35},
        "profiles": [
            {"claims": ["Villager", "Villager", "Seer"], "lower": 0.3, "upper": 1},
            {"claims": ["Villager", "Villager", "Medium"], "lower": 0.3, "upper": 0.3},
        ],
        "opening": [
            {"claims": [], "execute": {"Villager": 1}},
            {"claims": ["Medium"], "execute": {"Villager": 0.25, "Medium": 0.75}},
        ],
    }
    text = report(mansion("one", bounds=(0.3, 0.3), details=details))
    assert "the guarantee would be 35.0% and not 30.0%" in text
    assert "| 1 false Seer | at least 30.0% |" in text
    assert "found to hurt most is 1 false Medium." in text
    assert "if 2 claim Medium, the Village should execute a claimed Medium 75% of the" in text


def test_saved_cribs_are_printed_as_text(report, run_solve, tmp_path):
    run = run_solve("crib", "--config", "mansion4", "--out", tmp_path / "cribs", "--json")
    path = tmp_path / "cribs" / "cribs.json"
    path.write_text(path.read_text().replace("By day", "<b>By day"))
    text = part(report(path.parent), "What should each side do")
    assert "the Village wins at least 33.33% (not checked)" in text
    for page in run.json["cribs"].values():
        rows = [row for section in page["sections"] for row in section["rows"]]
        assert [line for line in (page["title"], page["worth"], *rows) if line not in text] == []
    assert "<h4>&lt;b&gt;By day</h4>" in (tmp_path / "report" / "index.html").read_text("utf-8")
    path.write_text(json.dumps(run.json | {"cribs": {}}))
    assert f"{path} is damaged" in run_solve("report", path.parent, "--out", tmp_path).err


def test_commands_are_only_printed_and_keep_the_subjects_rules(run_solve, mansion, tmp_path):
    keys = {"villagers": 2, "knights": 0, "reveal_roles": True}
    run = run_solve("report", mansion("m", rates=(0.2, 0.4, 0.4), **keys), "--out", tmp_path)
    assert "solve " not in (tmp_path / "report.md").read_text("utf-8")
    commands = [shlex.split(line) for line in re.findall(r"\n  solve sweep (.*)", run.out)]
    assert len(commands) >= 4
    for words in commands:
        flags = sweep.command.make_context("sweep", words).params
        base, settings = load_rules(flags["source"]), parse_settings(flags["assignments"])
        points = grid(base, settings, [flag.replace("=5", "=7") for flag in flags["flags"]])
        assert MansionConfig(**keys) in [load_rules(point.keys) for point in points]
