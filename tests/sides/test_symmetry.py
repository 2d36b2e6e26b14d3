"""The canonical seating and the symmetries, against trying every seating."""

import random
from itertools import permutations

import numpy as np
import pytest

from werewolf_solver.mansion.bits.worlds import FOX_AT, as_seat_list, entry, moved
from werewolf_solver.mansion.sides.symmetry import canonical, moved_links, moved_words

SEATS = 6
EVERYONE = (1 << SEATS) - 1


def reseated(state, order):
    claims, links, worlds = state
    new_seats = as_seat_list(order)
    images = sorted(moved(world, new_seats) for world in worlds)
    return moved_words(claims, new_seats), moved_links(links, new_seats), tuple(images)


def random_state(rng):
    """Worlds that are closed under a random reseating, so that not only twins are symmetric."""
    cycle = as_seat_list(rng.sample(range(SEATS), SEATS))
    worlds = set()
    for _ in range(rng.randint(1, 2)):
        first, second, fox = rng.sample(range(SEATS), 3)
        world = 1 << first | 1 << second | rng.randint(0, 1) << FOX_AT + fox
        while world not in worlds:
            worlds.add(world)
            world = moved(world, cycle)
    claims = as_seat_list([rng.random() < 0.1 for _ in range(SEATS)])
    return claims, rng.choice([0, 0, as_seat_list([2, 1])]), tuple(sorted(worlds))


@pytest.mark.parametrize("seed", range(25))
def test_all_seatings_get_one_key_and_the_symmetries_generate_the_whole_group(seed):
    rng = random.Random(seed)
    state = random_state(rng)
    _, key, generators = canonical(EVERYONE, *state[:2], np.array(state[2]))
    for _ in range(10):
        claims, links, worlds = reseated(state, rng.sample(range(SEATS), SEATS))
        assert canonical(EVERYONE, claims, links, np.array(worlds))[1].tolist() == key.tolist()

    generated = [tuple(range(SEATS))]
    for order in generated:
        products = {tuple(entry(step, seat) for seat in order) for step in generators}
        generated += products - set(generated)
    group = {order for order in permutations(range(SEATS)) if reseated(state, order) == state}
    assert set(generated) == group
