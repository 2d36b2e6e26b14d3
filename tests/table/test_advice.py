"""Advice in real games: after blunders, off the model, on large decks, and for one seat."""

import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from mansion_decks import deck
from mansion_games import HEADER, entered, random_game, unplanned, write_result
from werewolf_models.config import make_config
from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver.formats.config import load_config
from werewolf_solver.table.mansion.adviser import Adviser
from werewolf_solver.table.mansion.practice import NAMES
from werewolf_solver.table.mansion.record import Entry, Record

HONEST = "Ann seer, Bo medium, Cy knight"


@pytest.fixture(scope="module")
def full():
    return Adviser.read(Path(__file__).parents[2] / "results" / "mansion9")


@pytest.fixture
def six(tmp_path):
    return unplanned(deck("VVSMKW"), tmp_path)


def mix(advice):
    return {move.move: move.chance for move in advice.moves if move.chance}


@pytest.mark.parametrize(
    ("seer", "liar", "guarded"), [("Ann", "Di", "Bo"), ("Di", "Ann", "Bo"), ("Ann", "Di", "Ann")]
)
def test_a_false_seer_who_gives_himself_away_is_executed(full, seer, liar, guarded):
    night = (f"{HONEST}, Di seer", "Hal", f"Ann Flo, Di Flo, Cy {guarded}", "Cy and Flo")
    advice = full.advise(entered(full, *night, f"{seer} no, {liar} yes, Bo villager"))
    assert (advice.cards[seer], advice.cards[liar]) == ({"Seer": 1}, {"Werewolf": 1})
    assert mix(advice) == {f"execute {liar}": 1}
    assert advice.value == pytest.approx(1 / 3, abs=1e-4)
    values = {move.move: move.value for move in advice.moves}
    assert values[f"execute {seer}"] == values["execute Bo"] == pytest.approx(0, abs=1e-4)
    assert advice.exact
    assert advice.guaranteed or guarded != "Bo"


def careless(claims, move):
    """A table that makes one move after these claims."""
    when = "; ".join(f"{chr(65 + at)} claims {role}" for at, role in enumerate(claims))
    return f"{HEADER}start,{when},1,{move},,,\n"


@pytest.mark.parametrize("rules", [{}, {"knight_claims_on": "never"}, {"talk": "private"}])
def test_a_careless_table_is_not_followed(rules, tmp_path):
    claims = ["Seer", "Seer", "Medium", *["Villager"] * 3]
    config = deck("VVSMKW" if "knight_claims_on" in rules else "VVVSMW", **rules)
    adviser = Adviser.read(write_result(config, tmp_path, careless(claims, "execute C")))
    advice = adviser.advise(entered(adviser, "Ann seer, Bo seer, Cy medium"))
    assert set(mix(advice)) <= {"execute Ann", "execute Bo"}
    assert (advice.basis, advice.value, advice.guaranteed) == ("resolved", 1, True)


def test_a_table_too_large_to_mend_is_left_only_where_it_is_wasteful(tmp_path):
    claims = ["Seer", "Medium", "Knight", *["Villager"] * 10]
    write_result(load_config("aiwolf13"), tmp_path, careless(claims, "accuse D"))
    adviser, others = Adviser.read(tmp_path), "Bo medium, Cy knight"
    advice = adviser.advise(entered(adviser, f"Ann seer saw Ed werewolf, {others}"))
    assert (mix(advice), advice.basis, advice.guaranteed) == ({"execute Ed": 1}, "estimate", False)
    assert "would have wasted an execution" in advice.notes[0]
    advice = adviser.advise(entered(adviser, f"Ann seer saw Bo no, {others}"))
    assert (len(mix(advice)), advice.basis, advice.guaranteed) == (10, "plan", True)


@pytest.mark.parametrize(
    ("preset", "entries", "basis"),
    [
        ("mansion9_table", [HONEST, "Hal", "Ivy dies", "Ann saw Ed yes, Bo fox"], "resolved"),
        ("mansion9_table", ["nobody"], "estimate"),
        ("aiwolf5", ["Ann seer saw Bo werewolf, Cy seer saw Ann werewolf"], "resolved"),
        ("standard9", [HONEST.replace(",", " names Bo,", 1), "Di", "Ed dies", "Bo no"], "resolved"),
    ],
)
def test_the_presets_are_advised(preset, entries, basis, tmp_path):
    adviser = unplanned(load_config(preset), tmp_path)
    advice = adviser.advise(entered(adviser, *entries))
    assert (advice.basis, advice.phase) == (basis, "execute")
    assert basis == "resolved" or not advice.exact
    assert sum(mix(advice).values()) == pytest.approx(1)
    for card in adviser.cards:
        held = sum(cards.get(card, 0) for cards in advice.cards.values())
        assert held == pytest.approx(adviser.cards.count(card))


def test_a_designers_card_is_weighed_by_its_traits(tmp_path):
    cards = {"Alpha": {"like": "Werewolf", "seen_as_werewolf": False}}
    counts = dict.fromkeys(("werewolves", "mediums", "knights", "foxes"), 0)
    config = make_config({"game": "mansion", "villagers": 4, "cards": cards} | counts)
    adviser = unplanned(config, tmp_path)
    game = ("Ann seer", "Bo", "Ann Cy", "Di", "Ann no")
    assert adviser.advise(entered(adviser, *game)).cards["Cy"]["Alpha"] == pytest.approx(1 / 3)
    advice = adviser.advise(entered(adviser, *game[:2], player="ed", card="ALPHA"))
    assert (advice.side, advice.cards["Ed"]) == ("werewolves", {"Alpha": 1})
    assert advice.drawn.move.startswith("attack ")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (["Ann seer, Bo medium"], "nobody claimed Knight"),
        ([HONEST, "Ann", "Cy Bo", "Di", "Bo seer"], "a move was not one of those advised"),
        ([HONEST, "Di", "Ed dies", "Ann saw Flo no, Bo villager"], "a Seer chose a target"),
        ([HONEST, "Di", "ok", "nobody", "Bo villager"], "a report is missing"),
        ([HONEST, "nobody", "ok", "nobody", "Ann no"], "a day passed without an execution"),
        ([HONEST, "Di claims seer"], "a claim of Seer came out of turn"),
        ([f"{HONEST}, Di seer", "Di withdraws"], "a claim was taken back"),
    ],
)
def test_a_game_off_the_model_is_followed_and_says_so(six, entries, cause):
    record = entered(six, *entries)
    advice = six.advise(record)
    assert (advice.phase, advice.basis, advice.guaranteed) == ("execute", "resolved", False)
    assert advice.notes[0] == f"The guarantee no longer covers the advice: {cause}."
    assert sum(mix(advice).values()) == pytest.approx(1)
    assert six.advise(six.resume(Record.from_json(record.to_json()))) == advice
    assert entered(six, *six.tell(record)) == record


def test_a_refusal_names_the_entries_that_clash_and_no_others(tmp_path):
    adviser = unplanned(deck("VVVVSWW", reveal_roles=True), tmp_path)
    days = ("Ann seer", "Bo villager", "Ann Cy", "Ann seer")
    with pytest.raises(InputError) as refusal:
        entered(adviser, *days, "Di seer")
    assert str(refusal.value) == (
        'That cannot be: no deal explains entry 4 ("Ann (Seer) dies") and '
        'entry 5 ("execute Di (Seer)") together.'
    )


def test_a_told_attack_is_not_advised_again(six):
    record = entered(six, HONEST, "Di", player="Ed", card="Werewolf")
    before = six.advise(record)
    assert six.advise(six.enter(record, "Ann Flo, Cy Ann")).drawn == before.drawn
    after = six.advise(six.enter(record, "attack Flo"))
    assert not after.moves
    assert after.value == next(m.value for m in before.moves if m.move == "attack Flo")


@pytest.mark.parametrize("talk", ["open", "private"])
def test_a_seats_advice_does_not_change_with_what_it_cannot_know(talk, tmp_path):
    adviser, changed = unplanned(deck("VVSKW", talk=talk), tmp_path), 0
    for seed in range(2):
        for roles, _, _, public in random_game(adviser, seed):
            if public.entries[-1].step != "orders":
                continue
            story = adviser.story(public.undone())
            for seat in story.living:
                own = [fact for fact in public.entries[-1].facts if fact.seat == seat]
                others = [move for move in story.moves() if set(own) <= set(move)]
                orders = [Entry("orders", move) for move in (others[0], others[-1])]
                seated = replace(public.undone(), seat=seat, card=roles[seat])
                records = [adviser.enter(seated, entry) for entry in orders]
                # A new adviser, so that no cache can make the two agree.
                assert adviser.advise(records[0]) == Adviser(adviser.result).advise(records[1])
                changed += records[0] != records[1]
            break
    assert changed >= 4


@pytest.mark.parametrize("card", ["Villager", "Werewolf"])
def test_with_private_talk_a_seat_hears_no_claims_or_reports(card, tmp_path):
    def advice(talk, seer, target):
        adviser = unplanned(deck("VVVVSW", talk=talk), tmp_path)
        told = (f"{seer} seer", "Cy", f"{seer} {target}", "Ed", f"{seer} no")
        return adviser.advise(entered(adviser, *told, player="Flo", card=card))

    assert advice("private", "Ann", "Di") == advice("private", "Bo", "Ann")
    assert advice("open", "Ann", "Di") != advice("open", "Bo", "Ann")


def test_a_seat_uses_its_own_card_and_secrets(tmp_path):
    adviser = unplanned(deck("VVVVSWW"), tmp_path)
    record = entered(adviser, "Ann seer, Bo seer", player="Bo", card="Werewolf")
    assert adviser.advise(record).cards["Ann"] == {"Seer": 1}
    assert adviser.advise(record).cards["Cy"]["Werewolf"] == pytest.approx(1 / 5)
    assert adviser.advise(adviser.enter(record, "partner Cy")).cards["Cy"] == {"Werewolf": 1}


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"talk": "private", "fox_counts": True},
        {"reveal_roles": True, "medium": "side"},
        {"first_night_look": True, "repeat_guard": False, "visible_guard": True},
    ],
)
def test_games_typed_as_for_the_first_release_are_still_read(rules, tmp_path):
    adviser, dice = unplanned(deck("VVVSMKWWF", **rules), tmp_path), random.Random(7)
    game = Mansion(adviser.config)
    for _ in range(8):
        record, roles = entered(adviser), tuple(dice.sample(adviser.cards, 9))
        deal = tuple(say.Fact(say.IS, seat, word=role) for seat, role in enumerate(roles))
        position, _ = game.play(game.start(), deal)
        while position.phase != Phase.END:
            action, ordering = dice.choice(game.actions(position)), position.phase == Phase.ORDER
            position, seen = game.play(position, action)
            if text := typed(
                adviser.names(record), action if ordering else seen[VILLAGE], ordering
            ):
                record = adviser.enter(record, text)
                deals = adviser.analyst.explained(adviser.story(record))
                assert roles in map(deals.roles, range(len(deals)))
        assert set(range(9)) - set(adviser.story(record).dead) == set(position.living)


def typed(names, facts, ordering):
    if shown := [fact for fact in facts if fact.kind == say.IS]:
        return names.tell(shown)
    named = {fact.seat: f" names {NAMES[fact.other]}" for fact in facts if fact.kind == say.NAMES}
    skipped = (say.NAMES,) if ordering else (say.NAMES, say.LOOKS, say.GUARDS)
    told = (fact for fact in facts if fact.kind not in skipped)
    return ", ".join(names.tell([fact]) + named.get(fact.seat, "") for fact in told)
