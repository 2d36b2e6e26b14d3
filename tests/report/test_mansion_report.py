"""What the Mansion's chapter concludes from given numbers."""

import re
import shlex

import pytest

from werewolf_models.config import MansionConfig
from werewolf_solver.cli import sweep
from werewolf_solver.formats.config import load_rules, parse_settings
from werewolf_solver.sweep.grid import grid

NO_FOX = {"foxes": 0}


@pytest.mark.parametrize(
    ("result", "headline"),
    [
        ({"bounds": (0.3026, 0.3027)}, "With open talk, the Village can guarantee 30.3% of games."),
        ({"bounds": (0.3, 0.3), **NO_FOX}, "the Mansion favours the Werewolves."),
        ({"bounds": (0.6, 0.9), **NO_FOX}, "the Mansion favours the Village."),
        ({"bounds": (0.49, 0.51), **NO_FOX}, "the Mansion is close to even."),
        ({"bounds": (0.3, 0.7), **NO_FOX}, "the Village can guarantee 30.0\N{EN DASH}70.0%"),
        ({"rates": (0.2, 0.2, 0.6)}, "With no talk, the Mansion favours the Fox."),
        ({"rates": (0.5, 0.5, 0), **NO_FOX}, "With no talk, the Mansion is close to even."),
        ({"rates": (0.42, 0.5, 0.08), "gain": 1e-3}, "the Werewolves, in the equilibrium found"),
        ({"rates": (0.1, 0.46, 0.44), "gain": 0}, "the Werewolves and the Fox over the Village"),
        ({"rates": (0.42, 0.5, 0.08), "gain": 0.2}, "not solved closely enough"),
    ],
)
def test_the_verdict_follows_the_numbers(report, mansion, result, headline):
    assert headline in re.search(r"\*\*(.*?)\*\*", report(mansion("one", **result)))[1]


def test_a_guarantee_with_a_fox_is_never_drawn_as_a_win_rate(report, mansion):
    silent = {"no_talk": {"village": 0.1, "werewolves": 0.5, "fox": 0.4}}
    text = report(mansion("one", bounds=(0.3, 0.3), details=silent))
    (chart,) = re.findall(r"!\[Who wins the Mansion\. (.*)\]", text)
    assert chart == "No talk: Village 10.0%, Werewolves 50.0%, Fox 40.0%"
    assert "not a predicted win rate" in text.partition("## The Mansion")[0]
    assert "--set analysis=three_sided" in text


def test_the_verdict_gives_the_range_over_equilibria(report, mansion):
    ends = {"village": [0.3, 0.4], "werewolves": [0.5, 0.5], "fox": [0.1, 0.2]}
    text = report(mansion("one", rates=(0.4, 0.5, 0.1), gain=0, details={"range": ends}))
    assert "give the Village 30.0\N{EN DASH}40.0%, the Werewolves 50.0% and the Fox 10.0" in text


def test_roles_and_rules_are_found_by_their_keys(report, mansion, tmp_path):
    mansion("a", bounds=(0.2, 0.21), sweep=True, villagers=4, seers=0)
    mansion("b", bounds=(0.6, 0.6), sweep=True, villagers=4, foxes=0)
    mansion("c", bounds=(0.4, 0.4), sweep=True, reveal_roles=True)
    mansion("d", bounds=(0.3, 0.3), sweep=True)
    mansion("e", bounds=(0.1, 0.9), sweep=True)
    mansion("f", bounds=(0.7, 0.7), sweep=True, reveal_roles=True, visible_guard=True)
    text = report(tmp_path / "results")
    assert "The Seer adds 9.0 to 10.0 points to the Village's guarantee." in text
    assert "The Fox takes 30.0 points from the Village's guarantee." in text
    assert "| Roles are shown on death | +10.0 |" in text
    assert "the guarantee of some variants" in text
    assert re.search(r"reveal_roles=true, visible_guard=true, [\w, ]+: 70.0%", text)


@pytest.mark.parametrize(("upper", "most"), [(0.35, True), (0.45, False)])
def test_a_role_counts_most_only_if_the_bounds_prove_it(report, mansion, upper, most):
    small = {"werewolves": 1, "knights": 0, "foxes": 0}
    text = report(
        mansion("a", bounds=(0.6, 0.6), **small),
        mansion("b", bounds=(0.3, upper), villagers=4, seers=0, **small),
        mansion("c", bounds=(0.4, 0.5), villagers=4, mediums=0, **small),
    )
    assert "The Seer adds" in text
    assert ("The Seer adds most" in text) == most


def test_overlapping_bounds_prove_no_effect(report, mansion):
    text = report(mansion("a", bounds=(0.3, 0.4)), mansion("b", bounds=(0.35, 0.6), medium="side"))
    assert "No house rule is proven to move the Village's guarantee." in text


def test_decks_are_ranked_by_their_worse_bound_and_apart_from_foxes(report, mansion, tmp_path):
    plain = {"werewolves": 1, "mediums": 0, "knights": 0}
    mansion("a", bounds=(0.5, 0.8), villagers=4, seers=0, foxes=0, **plain)
    mansion("b", bounds=(0.48, 0.48), villagers=3, seers=1, foxes=0, **plain)
    mansion("c", bounds=(0.5, 0.5), villagers=3, seers=1, foxes=1, **plain)
    text = report(tmp_path / "results")
    assert "There is a fair deck for 5 players." in text
    assert "5 players, 3 Villagers, Seer, Werewolf: 48.0%]" in text
    assert "3 Villagers, Seer, Werewolf, Fox: 50.0%" in text.partition("Other rules compared")[2]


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
    assert "False claims cost the Village 5.0 points" in text
    assert "1 false Seer: at least 30.0%" in text
    assert "The most harmful found is 1 false Medium." in text
    assert "If 2 claim Medium, execute a claimed Medium 75% of the time." in text


def test_suggested_commands_keep_the_subjects_rules(report, mansion):
    keys = {"villagers": 2, "knights": 0, "reveal_roles": True}
    commands = re.findall(
        r"```sh\nsolve (.*)\n", report(mansion("m", rates=(0.2, 0.4, 0.4), **keys))
    )
    assert len(commands) >= 6
    for words in map(shlex.split, commands):
        flags = sweep.command.make_context(
            "sweep", [*words[words[0] == "sweep" :], "--vary="]
        ).params
        base, settings = load_rules(flags["source"]), parse_settings(flags["assignments"])
        points = grid(
            base, {**settings, "talk": "open", "analysis": "guarantee"}, flags["flags"][:-1]
        )
        assert MansionConfig(**keys) in [load_rules(point.keys) for point in points]
