"""One case for each sentence of the Mansion's rules."""

from collections import Counter
from fractions import Fraction

import pytest

from mansion_decks import deck
from models.mansion_story import FULL, Story
from werewolf_models.config import MansionConfig, with_settings
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import to_text
from werewolf_models.mansion.game import Mansion

HONEST = "G claims Villager; H claims Villager; I claims Villager"
LIARS = "G claims Seer; H claims Medium; I claims Knight"
THREE = {"analysis": "three_sided"}
PRIVATE = {"talk": "private"}
SILENT = {"talk": "none"}


def night(look, guard, attack, executed="A", **rules):
    """The full deck's first night, when nobody claims a role falsely."""
    orders = f"D looks at {look}; F guards {guard}"
    return Story(FULL, HONEST, f"execute {executed}", orders, f"attack {attack}", **rules)


def three_liars(**rules):
    """Three sides up to the first orders: G is a false Seer, H a false Medium, I a false Knight."""
    claims = "G claims Seer; H claims Medium", "I claims Knight"
    return Story(FULL, *claims, "execute A", **THREE, **rules)


ORDERS = "D looks at H; G looks at B; F guards C; I guards D"


def each(form, letters):
    return {form.format(letter) for letter in letters}


def chances(story):
    return {move.label: move.probability for move in story.game.moves(story.position)}


def test_the_printed_deck():
    expected = {"Villager": 3, "Werewolf": 2, "Seer": 1, "Medium": 1, "Knight": 1, "Fox": 1}
    assert Counter(cards(MansionConfig())) == expected


@pytest.mark.parametrize("key", ["seers", "mediums", "knights", "foxes"])
def test_the_last_four_roles_are_single_or_absent(key):
    assert len(cards(with_settings(MansionConfig(), {key: 0}))) == 8
    with pytest.raises(InputError, match="0 or 1"):
        with_settings(MansionConfig(), {key: 2})


def test_a_deck_needs_a_werewolf_and_more_village_roles():
    assert with_settings(MansionConfig(), {"werewolves": 5}).werewolves == 5
    for werewolves in (0, 6):
        with pytest.raises(InputError, match="needs"):
            with_settings(MansionConfig(), {"werewolves": werewolves})


def test_werewolves_know_each_other_and_nobody_else_knows_a_role():
    assert Story(**THREE).seen == {
        "village": [],
        "werewolves": ["G is Werewolf", "H is Werewolf"],
        "fox": ["I is Fox"],
    }


def test_roles_go_to_seats_uniformly():
    game = Mansion(deck("VVSWF"))
    moves = game.moves(game.start())
    assert len({move.after.roles for move in moves}) == len(moves) == 60
    assert {move.probability for move in moves} == {Fraction(1, 60)}


def test_village_roles_claim_truly():
    heard = Story(FULL, LIARS).seen["village"]
    assert heard[2:6] == [
        "C claims Villager",
        "D claims Seer",
        "E claims Medium",
        "F claims Knight",
    ]
    assert heard[6:] == LIARS.split("; ")


def test_liars_claim_villager_or_a_village_role_in_the_deck():
    assert len(Story().options) == 4**3
    assert Story("SKMW").options == each("D claims {}", ["Villager", "Seer", "Medium", "Knight"])
    assert Story("VVKW").options == {"D claims Villager", "D claims Knight"}


def test_all_claim_at_once():
    story = Story(FULL, "G claims Seer; H claims Medium", **THREE)
    assert (story.mover, story.seen["fox"], story.seen["village"]) == ("fox", [], [])


def test_claims_are_made_only_once():
    assert night("B", "C", "B").options == each("execute {}", "CDEFGHI")


def test_the_plan_executes_any_living_player_whose_role_stays_hidden():
    story = Story(FULL, HONEST)
    assert (story.mover, story.options) == ("village", each("execute {}", "ABCDEFGHI"))
    story.then("execute G")
    assert story.living == "ABCDEFHI"
    assert story.seen == {"village": ["execute G"], "adversary": ["execute G"]}


def test_each_living_claimed_seer_and_knight_gets_another_living_player():
    story = three_liars()
    given = {order for option in story.options for order in option.split("; ")}
    forms = {"D": "D looks at {}", "G": "G looks at {}", "F": "F guards {}", "I": "I guards {}"}
    assert given == {
        form.format(to) for who, form in forms.items() for to in "BCDEFGHI" if to != who
    }
    assert (story.mover, len(story.options)) == ("village", 7**4)


def test_the_dead_get_no_order():
    assert Story(FULL, HONEST, "execute D").options == each("F guards {}", "ABCEGHI")


@pytest.mark.parametrize("talk", ["open", "private"])
def test_each_sees_only_their_own_order(talk):
    seen = three_liars(talk=talk).then(ORDERS).seen
    assert (seen["werewolves"], seen["fox"]) == (["G is sent to B"], ["I is sent to D"])


def test_the_werewolves_must_attack_a_living_player_who_is_not_one():
    story = three_liars().then(ORDERS)
    assert (story.mover, story.options) == ("werewolves", each("attack {}", "BCDEFI"))


def test_the_attack_kills():
    assert night("G", "C", "B").living == "CDEFGHI"


def test_the_true_knights_target_survives():
    assert night("G", "B", "B").living == "BCDEFGHI"


def test_a_false_knight_protects_nobody():
    assert "D" not in three_liars().then(ORDERS, "attack D").living


def test_the_fox_survives_an_attack():
    assert night("G", "B", "I").living == "BCDEFGHI"


def test_the_true_seers_look_kills_the_fox():
    assert night("I", "C", "B").living == "CDEFGH"


def test_a_false_seers_look_does_not():
    orders = "D looks at H; G looks at I; F guards C; I guards D"
    assert "I" in three_liars().then(orders, "attack B").living


def test_the_look_kills_a_guarded_fox():
    assert night("I", "I", "B").living == "CDEFGH"


def test_the_look_kills_even_if_the_seer_dies():
    assert night("I", "B", "D").living == "BCEFGH"


@pytest.mark.parametrize(
    ("one", "other", "told"),
    [
        (("G", "B", "B"), ("G", "B", "I"), "nobody dies"),
        (("I", "B", "B"), ("I", "B", "I"), "only I dies"),
    ],
)
def test_all_learn_who_died_but_not_why(one, other, told):
    assert night(*one).seen == night(*other).seen
    assert all(told in seen for seen in night(*one, **PRIVATE).seen.values())


@pytest.mark.parametrize(
    ("target", "word"), [("G", "Werewolf"), ("C", "not a Werewolf"), ("I", "not a Werewolf")]
)
def test_the_true_seer_tells_the_truth(target, word):
    assert f"D says {word}" in night(target, "C", "B").seen["village"]


def test_the_seer_reports_on_a_target_who_has_died():
    assert "D says not a Werewolf" in night("B", "C", "B").seen["village"]


@pytest.mark.parametrize(("executed", "role"), [("A", "Villager"), ("G", "Werewolf"), ("I", "Fox")])
def test_the_true_medium_names_the_role_just_executed(executed, role):
    assert f"E says {role}" in night("C", "C", "B", executed).seen["village"]


@pytest.mark.parametrize("victim", "DE")
def test_only_the_living_report(victim):
    speakers = {fact[0] for fact in night("G", "B", victim).seen["village"] if "says" in fact}
    assert speakers == {"D", "E"} - {victim}


def test_a_false_seer_gives_either_answer_and_a_false_medium_any_role_in_the_deck():
    story = Story("VVVVSMWW", "G claims Seer; H claims Medium", "execute A")
    story.then("E looks at B; G looks at B", "attack B")
    assert story.options == {
        f"G says {found}; H says {role}"
        for found in ("Werewolf", "not a Werewolf")
        for role in ("Villager", "Seer", "Medium", "Werewolf")
    }


def test_reports_come_all_at_once():
    story = Story(FULL, "G claims Medium; H claims Villager", "I claims Medium", **THREE)
    story.then("execute A", "D looks at B; F guards C", "attack B")
    assert not any("says" in fact for seen in story.seen.values() for fact in seen)
    story.then("G says Fox")
    assert (story.mover, story.seen["fox"]) == ("fox", [])
    story.then("I says Seer")
    reports = ["D says not a Werewolf", "E says Villager", "G says Fox", "I says Seer"]
    assert (story.mover, story.seen["village"]) == ("village", reports)


def test_the_village_wins_when_no_werewolf_lives():
    assert Story("VVVW", "D claims Villager", "execute D", **THREE).winner == "village"


def test_the_werewolves_win_on_matching_the_village_roles_by_day_or_by_night():
    assert Story("VVW", "C claims Villager", "execute A", **THREE).winner == "werewolves"
    story = Story("VVVW", "D claims Villager", "execute A", **THREE)
    assert story.winner is None
    assert story.then("attack B").winner == "werewolves"


@pytest.mark.parametrize("executed", "AC")
def test_a_living_fox_wins_instead_and_alone(executed):
    claims = "C claims Villager", "D claims Villager"
    assert Story("VVWF", *claims, f"execute {executed}", **THREE).winner == "fox"


def test_a_fox_that_dies_in_the_last_night_does_not_win():
    story = Story("VVSWF", "D claims Villager", "E claims Villager", "execute A", **THREE)
    assert story.then("C looks at E", "attack B").winner == "werewolves"


def test_every_village_role_counts_in_the_end_check():
    assert Story("VSMKW", "E claims Villager", "execute A").winner is None


def test_with_open_talk_everyone_hears_the_claims():
    seen = Story(FULL, "G claims Seer; H claims Medium", "I claims Knight", **THREE).seen
    assert len(seen["village"]) == 9
    assert seen["village"] == seen["werewolves"] == seen["fox"]


def test_with_open_talk_all_orders_are_shown_before_the_reports_the_deads_too():
    story = three_liars().then(ORDERS, "attack D")
    assert story.mover == "werewolves"
    for seen in story.seen.values():
        assert seen == [*ORDERS.split("; "), "only D dies"]


def test_with_open_talk_everyone_hears_the_reports():
    story = three_liars().then(ORDERS, "attack B", "G says Werewolf; H says Fox")
    reports = ["D says Werewolf", "E says Villager", "G says Werewolf", "H says Fox"]
    assert list(story.seen.values()) == [reports] * 3


def test_with_private_talk_only_the_plan_hears_claims_and_reports():
    story = Story(FULL, HONEST, **PRIVATE)
    assert (len(story.seen["village"]), story.seen["adversary"]) == (9, [])
    assert night("G", "C", "B", **PRIVATE).seen == {
        "village": ["only B dies", "D says Werewolf", "E says Villager"],
        "adversary": ["only B dies"],
    }


@pytest.mark.parametrize("rules", [PRIVATE, THREE, PRIVATE | THREE])
def test_only_the_open_adversary_can_tell_what_the_true_reports_will_be(rules):
    def known(**rules):
        claims = ["G claims Medium; H claims Villager", "I claims Villager"]
        story = Story(FULL, *(claims if "analysis" in rules else ["; ".join(claims)]), **rules)
        story.then("execute A", "D looks at I; F guards C", "attack C")
        return to_text(story.game.known(story.position, 1))

    assert known(**rules) == "G is Werewolf; H is Werewolf; 2 of us alive"
    assert known().endswith("the Seer found not a Werewolf; the Medium found Villager")


def test_with_no_talk_nobody_claims_and_the_execution_is_uniform():
    story = Story("VVSW", **SILENT)
    assert story.mover == "chance"
    assert chances(story) == dict.fromkeys(each("execute {}", "ABCD"), Fraction(1, 4))


def test_with_no_talk_the_seer_looks_among_those_not_yet_looked_at():
    story = Story("VVVVVSW", "execute A", **SILENT)
    assert chances(story) == dict.fromkeys(each("F looks at {}", "BCDEG"), Fraction(1, 5))
    story.then("F looks at G", "attack B")
    assert story.seen["village"] == ["only B dies"]
    assert story.then("execute C").options == each("F looks at {}", "DE")


def test_with_no_talk_a_seer_who_has_seen_everyone_looks_again():
    story = Story("VVVSKW", "execute A", **SILENT)
    story.then("D looks at E; E guards D", "attack D", "execute B")
    story.then("D looks at F; E guards D", "attack D", "execute C")
    assert {option[:12] for option in story.options} == each("D looks at {}", "EF")


def test_with_no_talk_the_guard_and_the_attack_are_uniform():
    story = Story("VVVKWF", "execute A", **SILENT)
    assert chances(story) == dict.fromkeys(each("D guards {}", "BCEF"), Fraction(1, 4))
    story.then("D guards B")
    assert chances(story) == dict.fromkeys(each("attack {}", "BCDF"), Fraction(1, 4))


def test_for_the_guarantee_the_werewolves_and_the_fox_pool_their_knowledge():
    assert Story().seen["adversary"] == ["G is Werewolf", "H is Werewolf", "I is Fox"]
    seen = Story(FULL, LIARS, "execute A", ORDERS).seen
    assert seen["adversary"] == ["G is sent to B", "I is sent to D"]


def test_the_adversary_wins_whenever_the_village_loses():
    assert Story("VVWF", "C claims Villager; D claims Villager", "execute C").winner == "adversary"


def test_with_three_sides_the_werewolves_share_their_orders():
    story = Story(FULL, "G claims Seer; H claims Knight", "I claims Villager", **THREE)
    story.then("execute A", "D looks at B; G looks at C; F guards B; H guards E")
    assert story.seen["werewolves"] == ["G is sent to C", "H is sent to E"]
    assert story.seen["fox"] == []


def test_the_fox_is_not_told_of_an_attack():
    on_fox, on_guarded = (three_liars().then(ORDERS, f"attack {prey}") for prey in "IC")
    assert on_fox.seen == on_guarded.seen


def test_the_plan_decides_the_vote_even_if_it_could_be_outvoted():
    story = Story(
        "VVVVWWF", "E claims Villager; F claims Villager; G claims Villager", fox_counts=True
    )
    story.then("execute A", "attack B")
    assert story.then("execute E").living == "CDFG"


def test_the_werewolves_do_not_see_the_lock():
    story = Story(FULL, HONEST, "execute A", "D looks at B; F guards C")
    assert story.seen["adversary"] == []
    assert "attack C" in story.options


def test_fox_counts():
    moves = "C claims Villager; D claims Villager", "execute A"
    assert Story("VVWF", *moves).winner == "adversary"
    assert Story("VVWF", *moves, fox_counts=True).winner is None


@pytest.mark.parametrize(("executed", "word"), [("G", "Werewolf"), ("I", "not a Werewolf")])
def test_a_medium_of_sides_learns_only_the_side(executed, word):
    assert f"E says {word}" in night("C", "C", "B", executed, medium="side").seen["village"]


def test_a_false_medium_of_sides_says_either():
    story = Story("VVVMW", "E claims Medium", "execute A", "attack B", medium="side")
    assert story.options == {"E says Werewolf", "E says not a Werewolf"}


@pytest.mark.parametrize("talk", ["open", "private"])
def test_reveal_roles_shows_a_role_before_the_next_orders_or_reports(talk):
    story = three_liars(reveal_roles=True, talk=talk)
    assert all("A is Villager" in seen for seen in story.seen.values())
    story.then("D looks at I; G looks at B; F guards C; I guards D", "attack E")
    assert story.mover == "werewolves"
    assert all({"E is Medium", "I is Fox"} <= set(seen) for seen in story.seen.values())


@pytest.mark.parametrize("repeat", [True, False])
def test_repeat_guard_binds_each_claimed_knight_to_their_own_last_target(repeat):
    story = Story("VVVVVKW", "G claims Knight", "execute A", repeat_guard=repeat)
    story.then("F guards B; G guards C", "attack B", "execute D")
    given = {order for option in story.options for order in option.split("; ")}
    assert {"F guards C", "G guards B"} <= given
    assert ("F guards B" in given, "G guards C" in given) == (repeat, repeat)


def test_a_guard_may_return_after_one_night_and_with_no_talk_is_uniform_among_the_rest():
    story = Story("VVVVVKW", "execute A", "F guards B", "attack B", repeat_guard=False, **SILENT)
    story.then("execute C")
    assert chances(story) == dict.fromkeys(each("F guards {}", "DEG"), Fraction(1, 3))
    assert "F guards B" in story.then("F guards D", "attack D", "execute E").options


def test_visible_guard_shows_the_true_lock_to_the_werewolves_who_must_go_elsewhere():
    story = three_liars(visible_guard=True).then(ORDERS)
    assert story.seen["werewolves"] == ["G is sent to B", "C is locked in"]
    assert story.seen["fox"] == ["I is sent to D"]
    assert story.options == each("attack {}", "BDEFI")


def test_visible_guard_shows_that_no_room_is_locked():
    story = Story("VVVKW", "E claims Knight", "execute D", "E guards A", visible_guard=True)
    assert "no room is locked" in story.seen["adversary"]
    assert story.options == each("attack {}", "ABC")


def test_visible_guard_with_no_talk():
    story = Story("VVVKW", "execute A", "D guards B", visible_guard=True, **SILENT)
    assert chances(story) == dict.fromkeys(each("attack {}", "CD"), Fraction(1, 2))


def test_first_night_look_shows_the_seer_another_village_role_at_random():
    story = Story(first_night_look=True)
    assert chances(story) == dict.fromkeys(each("D names {}", "ABCEF"), Fraction(1, 5))
    assert story.then("D names E").seen == {"village": [], "adversary": []}


def test_each_claimed_seer_names_a_player_and_a_false_one_names_any_other():
    story = Story("VVSWF", "C names A", "D claims Villager", first_night_look=True, **THREE)
    assert story.options == {"E claims Villager", *each("E claims Seer; E names {}", "ABCD")}
    assert story.then("E claims Seer; E names D").seen["village"][-2:] == ["C names A", "E names D"]


def test_with_no_talk_the_player_first_shown_counts_as_looked_at():
    story = Story("VVVSW", "D names B", "execute A", first_night_look=True, **SILENT)
    assert story.options == each("D looks at {}", "CE")


def test_first_night_look_does_nothing_without_a_seer():
    assert Story("VVKW", first_night_look=True).position == Story("VVKW").position


def test_a_whole_game():
    story = three_liars().then(ORDERS, "attack C", "G says Werewolf; H says Villager")
    story.then("execute H", "D looks at I; G looks at D; F guards D; I guards B", "attack F")
    story.then("G says Werewolf", "execute G")
    claims = (
        "A claims Villager; B claims Villager; C claims Villager; D claims Seer; E claims Medium; "
        "F claims Knight; G claims Seer; H claims Medium; I claims Knight"
    )
    second = "D looks at I; G looks at D; F guards D; I guards B"
    assert story.log[1:] == [
        ("werewolves", "G claims Seer; H claims Medium", ["", "", ""]),
        ("fox", "I claims Knight", ["", "", ""]),
        ("chance", "", [claims] * 3),
        ("village", "execute A", ["execute A"] * 3),
        ("village", ORDERS, ["", "G is sent to B", "I is sent to D"]),
        ("werewolves", "attack C", [f"{ORDERS}; nobody dies"] * 3),
        ("werewolves", "G says Werewolf; H says Villager", ["", "", ""]),
        ("chance", "", ["D says Werewolf; E says Villager; G says Werewolf; H says Villager"] * 3),
        ("village", "execute H", ["execute H"] * 3),
        ("village", second, ["", "G is sent to D", "I is sent to B"]),
        ("werewolves", "attack F", [f"{second}; F and I die"] * 3),
        ("werewolves", "G says Werewolf", ["", "", ""]),
        ("chance", "", ["D says not a Werewolf; E says Werewolf; G says Werewolf"] * 3),
        ("village", "execute G", ["execute G"] * 3),
    ]
    assert (story.living, story.winner) == ("BCDE", "village")
