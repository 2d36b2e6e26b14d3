"""Any game that the rules allow can be entered, told back, saved and advised."""

import random
from itertools import product

import pytest
from msgspec.structs import replace

from mansion_decks import random_config
from mansion_games import random_game, unplanned
from werewolf_models.errors import InputError
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.game import Mansion
from werewolf_models.mansion.position import Phase
from werewolf_solver.table.mansion.hearing import observed
from werewolf_solver.table.mansion.practice import Coach, Practice
from werewolf_solver.table.mansion.record import Record

SEEDS = range(40)


def config_of(seed, players=4):
    return random_config(seed, players, talk="private" if seed % 8 == 7 else "open")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_story_agrees_with_the_plain_rules(seed, tmp_path):
    adviser = unplanned(config_of(seed, 5 + seed % 2), tmp_path)
    game = Mansion(adviser.config)
    for number in range(4):
        told, last = set(), None
        for roles, position, heard, record in random_game(adviser, number):
            before, entry = record.undone(), record.entries[-1]
            story, _, after = adviser.analyst.steps(record.entries, None, None)[-1]
            assert not after.departure
            lots = [f for f in heard if say.unnumbered(f.kind) == say.VICTIM]
            told = {*observed(story, entry, after), *(told if heard is last else ())}
            halfway, last = after.step == "vote" and not game.rules.counted, heard
            if entry.step != "orders" and not lots and not halfway:
                assert told == set(heard)
            assert adviser.parse(before, adviser.tell(record)[-1]) == entry
            assert any(_can_make(form, entry) for form in adviser.forms(before)) or not story.day
            if game.mover(position) == 0 and not halfway:
                assert set(after.moves()) == set(game.actions(position))
            deals = adviser.analyst.standing(record.entries, False).deals
            ended = position.phase == Phase.END
            assert ended or roles in map(deals.roles, range(len(deals)))
        assert adviser.resume(Record.from_json(record.to_json())) == record


def _can_make(form, entry):
    picks = [
        max(range(len(field.options)), key=lambda at: _fit(field.options[at].facts, entry.facts))
        for field in form.fields
    ]
    return form.entry(picks) == entry


def _fit(facts, wanted):
    return len(facts) if set(facts) <= set(wanted) else -1


@pytest.mark.parametrize("seed", SEEDS[:16])
def test_every_seat_gets_advice_that_can_be_typed_back(seed, tmp_path):
    adviser = unplanned(config_of(seed), tmp_path)
    for roles, position, _, public in random_game(adviser, 0):
        for seat in (None, seed % len(roles), roles.index("Werewolf")):
            record = replace(public, seat=seat, card=None if seat is None else roles[seat])
            advice = adviser.advise(record)
            for name, role in zip(record.names, roles, strict=True):
                assert sum(advice.cards[name].values()) == pytest.approx(1)
                assert role in advice.cards[name] or position.phase == Phase.END
            if advice.moves:
                assert sum(move.chance for move in advice.moves) == pytest.approx(1)
                mean = sum(move.chance * move.value for move in advice.moves)
                assert advice.value == pytest.approx(mean, abs=1e-6)
            for move in advice.moves[:3]:
                assert adviser.parse(record, move.move).step == move.entry.step


@pytest.mark.parametrize(("seed", "card"), list(product(SEEDS[:12], [0, -1])))
def test_practice_is_played_to_the_end_by_its_forms(seed, card, tmp_path):
    coach, dice = Coach(unplanned(config_of(seed), tmp_path)), random.Random(seed)
    deck = coach.adviser.cards
    game = coach.start(dice.choice([None, *deck[:-1]]) if card == 0 else deck[card], seed=seed)
    for _ in range(400):
        if not (scene := coach.scene(game)).forms:
            break
        (form,) = scene.forms
        entry = form.entry([dice.randrange(len(field.options)) for field in form.fields])
        try:
            played = coach.play(game, entry)
        except InputError:
            assert form.step == "claims"  # Not every past can be told, nor every pair claimed.
            continue
        assert played.undone() == game
        game = Practice.from_json(played.to_json())
    assert scene.verdict
    assert sorted(scene.deal) == sorted(deck)
    assert coach.adviser.resume(scene.record) == scene.record
    assert all(0 < mistake.cost <= 1 for mistake in coach.review(game))
