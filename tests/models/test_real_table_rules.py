"""One case for each sentence of docs/real-tables.md that a value alone would not pin down."""

import pytest

from models.mansion_story import Story
from werewolf_models.mansion.own_cards import OwnCard

THREE = {"analysis": "three_sided"}


def each(form, letters):
    return {form.format(letter) for letter in letters}


def own(like, **traits):
    return {"cards": (OwnCard("Odd", like, 1, **traits),)}


def test_the_madman_is_a_stranger_who_counts_as_a_villager_and_shares_the_win():
    story = Story("VVVWX", **THREE)
    assert story.seen == {
        "village": [],
        "werewolves": ["D is Werewolf"],
        "fox": [],
        "madman": ["E is Madman"],
    }
    story.then("D claims Villager", "E claims Villager", "execute A")
    assert story.options == each("attack {}", "BCE")
    assert story.then("attack B").mover == "village"
    assert story.game.payoffs(story.then("execute E").position) == (0, 1, 0, 1)


def test_a_hidden_knight_keeps_to_the_shortlist_if_able():
    def guards(shortlist):
        story = Story("VVVKW", "E claims Villager", "execute A", knight_claims_on="never")
        assert len(story.options) == 4 + 6 + 1
        return story.then(shortlist).options

    assert guards("shortlist B; shortlist C") == each("D guards {}", "BC")
    assert guards("shortlist B; shortlist D") == {"D guards B"}
    assert guards("shortlist D") == guards("shortlist everyone") == each("D guards {}", "BCE")


def test_a_shortlist_is_heard_even_if_the_knight_is_dead_and_the_guard_never_is():
    story = Story("VVVKW", "E claims Villager", knight_claims_on="never")
    story.then("execute D", "shortlist A")
    assert story.seen["adversary"] == ["shortlist A", "1 on the shortlist"]
    story = Story("VVVKW", "E claims Villager", "execute A", knight_claims_on="never")
    story.then("shortlist B", "D guards B", "attack B")
    assert story.seen == {"village": ["nobody dies"], "adversary": ["nobody dies"]}


def test_a_late_seer_tells_the_past_and_a_false_one_any_that_fits():
    story = Story("VVVSW", "E claims Villager", "execute A", seer_claims_on=2)
    story.then("D looks at B", "attack B")
    pasts = {
        f"E claims Seer; E saw {target} as {answer} on night 1"
        for target in ("C", "D", "victim 2")
        for answer in ("Werewolf", "not a Werewolf")
    }
    assert story.options == {"E passes", *pasts}
    assert story.then("E passes").seen["village"] == [
        *("Seer comes out", "D claims Seer", "D saw victim 2 as not a Werewolf on night 1"),
        *("C passes", "E passes"),
    ]
    assert story.position.memory == ()


def test_two_who_die_at_once_are_numbered_by_lot_for_a_past_to_name():
    story = Story("VVVVSWF", "F claims Villager; G claims Villager", seer_claims_on=2)
    story.then("execute A", "E looks at G", "attack B")
    assert (story.mover, story.options) == ("chance", each("{} is victim 2", "BG"))
    story.then("B is victim 2", "F passes")
    assert "E saw victim 3 as not a Werewolf on night 1" in story.seen["village"]


def test_a_challenge_binds_a_liar_or_names_a_villager():
    story = Story("VVVSW", "E claims Villager", seer_claims_on="called")
    assert story.options == {
        "call Seer",
        *each("execute {}", "ABCDE"),
        *each("challenge {}", "ABCDE"),
    }
    assert story.then("challenge E").options == {"E answers Villager", "E answers Seer"}
    assert story.then("E answers Seer").options == {"E claims Seer"}
    assert story.then("E claims Seer").options == each("execute {}", "ABCDE")
    story = Story("VVVSW", "E claims Villager", "challenge A", seer_claims_on="called")
    assert story.then("A answers Villager").living == "BCDE"


@pytest.mark.parametrize("talk", ["open", "private"])
def test_a_tied_vote_goes_to_a_lot_and_shows_the_liars(talk):
    story = Story("VVWX", "C claims Villager; D claims Villager", vote="counted", talk=talk)
    assert story.then("accuse C").options == each("vote for {}", "ABCD")
    assert story.then("vote for A").options == each("execute {}", "AC")
    seen = ["C dissents", "D dissents", "vote for A", "execute A", "2 in dissent"]
    assert story.then("execute A").seen == {"village": seen, "adversary": seen}


def test_liars_outvote_the_plan_and_may_spend_its_skip():
    claims = "B claims Villager; C claims Villager; D claims Villager"
    story = Story("VWFX", claims, "accuse B", vote="counted", skips=1)
    assert story.then("vote for nobody").living == "ABCD"
    assert story.then("attack C").options == each("accuse {}", "ABCD")


def test_mediums_have_nothing_to_report_after_a_skip():
    story = Story("VVVMW", "E claims Medium", "execute nobody", "attack A", skips=1)
    assert (story.seen["village"], story.options) == (["only A dies"], each("execute {}", "BCDE"))


def test_the_end_check_and_the_reports_wait_for_the_shot():
    story = Story("VHW", "C claims Hunter", "execute B")
    assert story.seen["village"] == ["B is Hunter", "execute B"]
    assert story.then("shoot C").winner == "village"
    story = Story("VVVMHW", "F claims Villager", "execute A", "attack E")
    assert story.then("shoot B").seen["village"][-2:] == ["B shows no card", "D says Villager"]


def test_only_a_pair_on_one_side_can_claim_mason():
    pair = "D claims Mason; E claims Mason; D vouches for E; E vouches for D"
    assert Story("VPPWF").options == {"D claims Villager; E claims Villager", pair}
    assert Story("VPPWF", **THREE).options == {"D claims Villager"}


def test_a_full_opening_night_leaves_only_the_living_to_claim_and_bars_no_guard():
    story = Story("VVVVKW", "E guards B", "attack A", opening_night="full", repeat_guard=False)
    assert story.seen["village"] == ["only A dies"]
    assert len(story.then("F claims Villager").seen["village"]) == 5
    assert "E guards B" in story.then("execute C").options


def test_a_disguise_fools_the_seer_alone():
    rules = own("Werewolf", seen_as_werewolf=False)
    story = Story("VVVSMWO", "F claims Villager; G claims Villager", "execute A", **rules)
    assert "D says not a Werewolf" in story.then("D looks at G", "attack B").seen["village"]
    for medium, word in (("role", "'Odd'"), ("side", "Werewolf")):
        story = Story("VVVMWO", "E claims Villager; F claims Villager", medium=medium, **rules)
        assert f"D says {word}" in story.then("execute F", "attack A").seen["village"]


def test_the_first_look_may_show_any_card_that_passes_a_look():
    story = Story("VSWFXO", first_night_look=True, **own("Villager", seen_as_werewolf=True))
    assert story.options == each("B names {}", "AE")
