"""Views against brute force over every lettering."""

from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import Fact, renamed
from werewolf_solver.mansion.tree.views import blank, lookalikes, observed

SEATS = 5
pairs = st.permutations(range(SEATS)).map(lambda seats: seats[:2])
fact = st.one_of(
    pairs.map(lambda pair: Fact(say.LOOKS, *pair)),
    pairs.map(say.deaths),
    st.builds(
        lambda seat, word: Fact(say.SAYS, seat, word=word),
        st.integers(0, SEATS - 1),
        st.sampled_from([say.WEREWOLF, say.NOT_WEREWOLF]),
    ),
)
observation = st.sets(fact, min_size=1, max_size=3).map(lambda facts: tuple(sorted(facts)))
history = st.lists(observation, min_size=1, max_size=3)
LETTERINGS = [dict(enumerate(letters)) for letters in permutations(range(SEATS))]


def read(observations):
    view, wordings = blank(SEATS), []
    for facts in observations:
        wording, view = observed(view, facts)
        wordings.append(wording)
    return wordings, view


def reworded(observations, lettering):
    return [renamed(facts, lettering) for facts in observations]


@given(history, st.sampled_from(LETTERINGS))
def test_reseating_leaves_the_wording_alone(observations, lettering):
    assert read(reworded(observations, lettering))[0] == read(observations)[0]


@given(history)
def test_a_view_holds_exactly_the_letterings_that_give_the_wording(observations):
    wordings, view = read(observations)
    for lettering in LETTERINGS:
        held = any(
            all(sorted(colours)[lettering[seat]] == colours[seat] for seat in range(SEATS))
            for colours in view
        )
        assert held == (reworded(observations, lettering) == wordings)


@given(history, observation)
def test_lookalikes_are_the_orbit(observations, facts):
    wordings, _ = read(observations)
    _, view = read(wordings)
    group = [lettering for lettering in LETTERINGS if reworded(wordings, lettering) == wordings]
    found = lookalikes(view, facts)
    assert set(found) == {renamed(facts, lettering) for lettering in group}
    for reading, order in found.items():
        lettering = {old: new for new, old in enumerate(order)}
        assert lettering in group
        assert renamed(reading, lettering) == facts
