"""The pieces that the Mansion's kernels share."""

import random
from itertools import combinations

import networkx as nx
import numpy as np

from werewolf_solver.mansion.bits.canonical import canonical_seats
from werewolf_solver.mansion.bits.worlds import FOX_AT, IN_ORDER, entry, moved
from werewolf_solver.mansion.graph.records import find, intern, new_records, record_at, with_room

SEATS = 5


def random_state(rng):
    kinds = [rng.randrange(2) for _ in range(SEATS)]
    seatings = (rng.sample(range(SEATS), 2) for _ in range(rng.randint(1, 3)))
    return kinds, {1 << werewolf | 1 << FOX_AT + fox for werewolf, fox in seatings}


def canonical(kinds, worlds):
    packed = sum(kind << 4 * seat for seat, kind in enumerate(kinds))
    new = canonical_seats((1 << SEATS) - 1, 0, packed, IN_ORDER, np.array(sorted(worlds)))
    seated = sorted((entry(new, seat), kind) for seat, kind in enumerate(kinds))
    return seated, sorted(moved(world, new) for world in worlds)


def graph(kinds, worlds):
    drawn = nx.DiGraph()
    drawn.add_nodes_from((seat, {"kind": kind}) for seat, kind in enumerate(kinds))
    for world in worlds:
        drawn.add_edge((world & 0xFFFF).bit_length() - 1, (world >> FOX_AT).bit_length() - 1)
    return drawn


def test_states_get_one_canonical_form_exactly_when_they_are_isomorphic():
    rng = random.Random(1)
    states = [random_state(rng) for _ in range(120)]
    forms, graphs = [canonical(*state) for state in states], [graph(*state) for state in states]
    alike = 0
    for first, second in combinations(range(len(states)), 2):
        same = nx.is_isomorphic(graphs[first], graphs[second], node_match=dict.__eq__)
        assert same == (forms[first] == forms[second])
        alike += same
    assert alike > 20


def test_records_keep_their_numbers_as_the_table_grows():
    table, records = new_records(2, 2), [np.arange(n % 7, n) for n in range(7, 80)]
    for number, record in enumerate(records):
        assert find(table, record) == -1
        table = with_room(table, len(record))
        assert intern(table, record) == number
    for number, record in enumerate(records):
        assert find(table, record) == number
        assert record_at(table, number).tolist() == record.tolist()
