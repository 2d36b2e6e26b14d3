"""What `werewolf_models.mansion.game` promises a solver, on seeded random configs."""

import random
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import pytest

from mansion_decks import random_config
from werewolf_models.game import CHANCE, END
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards, claim_profiles
from werewolf_models.mansion.default import default_actions
from werewolf_models.mansion.facts import DEAD, NOBODY, VILLAGER, Fact, renamed
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position

GAMES = 150


class Turn(NamedTuple):
    """A position, what each side has seen and done before it, and the move that was made."""

    position: Position
    mover: int
    knowledge: tuple
    actions: list
    action: tuple
    after: Position
    seen: tuple


def play(game, dice, actions_of):
    """Deals and moves favour the first few, so that games often share a side's history."""
    roles = list(cards(game.config))
    other = dice.randrange(len(roles))
    roles[0], roles[other] = roles[other], roles[0]
    deal = tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(roles))
    position, seen = game.play(game.start(), deal)
    knowledge, turns = tuple((("saw", own),) if own else () for own in seen), []
    while (mover := game.mover(position)) != END:
        actions = actions_of(position)
        action = actions[-1] if dice.random() < 0.4 else dice.choice(actions)
        after, seen = game.play(position, action)
        turns.append(Turn(position, mover, knowledge, actions, action, after, seen))
        knowledge = tuple(
            (*past, *[("did", action)] * (side == mover), *[("saw", own)] * bool(own))
            for side, (past, own) in enumerate(zip(knowledge, seen, strict=True))
        )
        position = after
    return turns


@pytest.fixture(scope="module", params=range(60))
def case(request):
    game, dice = Mansion(random_config(request.param, 5 + request.param % 2)), random.Random(0)
    actions_of = cache(game.actions)
    return game, [play(game, dice, actions_of) for _ in range(GAMES)]


def every(case):
    return [turn for turns in case[1] for turn in turns]


def assert_function(pairs):
    """Equal keys have equal values."""
    values = {}
    for key, value in pairs:
        assert values.setdefault(key, value) == value, key


def test_a_position_has_five_fields():
    assert Position._fields == ("phase", "roles", "claims", "pending", "memory")


def test_facts_are_sorted_readable_and_about_the_living(case):
    for turn in every(case)[:400]:
        assert len(set(turn.actions)) == len(turn.actions)
        assert turn.mover == CHANCE or all(turn.actions)
        kept = turn.after.pending + turn.after.memory
        assert {seat for fact in kept for seat in fact[1:3]} <= {NOBODY, *turn.after.living}
        for facts in (turn.action, turn.after.pending, turn.after.memory, *turn.seen):
            assert say.from_text(say.to_text(facts)) == facts


def test_reseating_and_forgetting_the_dead_change_nothing(case):
    game, dice = case[0], random.Random(1)
    for turn in every(case)[:150]:
        order = dice.sample(turn.position.living, len(turn.position.living))
        new = {old: seat for seat, old in enumerate(order)}
        moved = turn.position.reseated(order)
        assert game.mover(moved) == turn.mover
        assert set(game.actions(moved)) == {renamed(one, new) for one in turn.actions}
        after, seen = game.play(moved, renamed(turn.action, new))
        assert after == turn.after.reseated(order)
        assert seen == tuple(renamed(facts, new) for facts in turn.seen)
        if turn.mover != CHANCE:
            by_default = default_actions(game, turn.position)
            assert by_default and set(by_default) <= set(turn.actions)
            assert set(default_actions(game, moved)) == {renamed(one, new) for one in by_default}


def test_a_side_knows_its_options_and_all_that_it_is_told(case):
    game = case[0]
    assert_function(
        (
            (turn.mover, turn.knowledge[turn.mover]),
            (turn.actions, default_actions(game, turn.position)),
        )
        for turn in every(case)
        if turn.mover != CHANCE
    )
    assert_function(
        ((turn.mover, turn.knowledge[turn.mover]), game.known(turn.position, turn.mover))
        for turn in every(case)
        if turn.mover != CHANCE
    )


def test_the_public_position_is_what_the_village_knows_and_needs(case):
    game = case[0]
    turns = [turn for turn in every(case) if turn.mover == VILLAGE]
    assert_function((turn.knowledge[VILLAGE], game.public(turn.position)) for turn in turns)
    for turn in turns[:200]:
        public = game.public(turn.position)
        assert public.roles == public.claims == turn.position.claims
        assert (game.mover(public), game.actions(public)) == (VILLAGE, turn.actions)


def test_unclaimed_leaves_only_true_claims_and_a_game_that_goes_on(case):
    game, dice = case[0], random.Random(2)
    for turn in [turn for turn in every(case) if turn.mover == VILLAGE][:40]:
        position = game.unclaimed(turn.position)
        liars = game.liars(position)
        assert liars == sorted(s for side in (1, 2, 3) for s in game.members(position, side))
        assert position.roles == turn.position.roles
        for seat, claim in enumerate(position.claims):
            assert claim == (VILLAGER if seat in liars else turn.position.claims[seat])
        assert not {say.SEER_FOUND, say.MEDIUM_FOUND} & {fact.kind for fact in position.memory}
        while game.mover(position) != END:
            position, _ = game.play(position, dice.choice(game.actions(position)))
        assert game.winner(position.roles) is not None


def test_an_informed_adversary_can_tell_the_position(case):
    game = case[0]
    rules = game.rules
    assert not (game.informed and (rules.never or rules.late or not rules.open or not rules.merged))
    assert_function(
        (turn.knowledge[1], turn.position._replace(pending=()))
        for turn in every(case)
        if game.informed and turn.mover == 1 and turn.position.phase != Phase.CLAIM
    )


def test_the_claims_of_day_one_make_a_profile(case):
    game = case[0]
    profiles = claim_profiles(game.config)
    if game.rules.merged and profiles != [()]:
        turn = next(turn for turn in case[1][0] if turn.mover != CHANCE)
        assert game.is_first_claims(turn.position) and DEAD not in turn.position.roles
        assert {game.profile(action) for action in turn.actions} == set(profiles)
    for turn in every(case):
        if turn.position.phase == Phase.CLAIM:
            assert len(turn.actions) <= game.most_claims(turn.position)


def test_between_the_villages_observations(case):
    """Each other side moves at most once and, with open talk, sees all that the Village did."""
    game = case[0]
    for turns in case[1]:
        moved, unseen = set(), [set() for _ in game.players[1:]]
        for turn in turns:
            if turn.mover > VILLAGE:
                assert turn.mover not in moved
                moved.add(turn.mover)
            for owed, seen in zip(unseen, turn.seen[1:], strict=True):
                owed.update(turn.action if turn.mover == VILLAGE and game.rules.open else ())
                owed.difference_update(seen)
            if turn.seen[VILLAGE]:
                assert not any(unseen)
                moved = set()
    assert_function(
        (
            (turn.knowledge[VILLAGE], turn.mover == VILLAGE and turn.action, turn.seen[VILLAGE]),
            game.mover(turn.after) == VILLAGE,
        )
        for turn in every(case)
        if turn.seen[VILLAGE] and turn.after.phase != Phase.END
    )


def test_no_observation_can_be_taken_for_another_in_a_table(case):
    """An `if` holds if it is a subset of all that the side has observed since its last move."""
    game = case[0]
    could_come, came = defaultdict(set), []
    for turns in case[1]:
        for side in range(len(game.players)):
            since, started = [], False
            for turn in turns:
                if turn.mover == side:
                    held = {fact for _, facts in since for fact in facts}
                    held.update(game.known(turn.position, side))
                    came += [(point, facts, held) for point, facts in since if started]
                    since, started = [], True
                if facts := turn.seen[side]:
                    point = side, turn.knowledge[side], turn.mover == side and turn.action
                    could_come[point].add(facts)
                    since.append((point, facts))
    for point, facts, held in came:
        assert [other for other in could_come[point] if held.issuperset(other)] == [facts]
