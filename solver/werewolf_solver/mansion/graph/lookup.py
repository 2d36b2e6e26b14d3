"""Which actions some states have, and which transition each of their worlds takes under each."""

from collections.abc import Callable
from typing import Final, NamedTuple

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.actions import CROWD
from werewolf_solver.mansion.graph.records import Ints, Records, intern, record_at, with_space
from werewolf_solver.mansion.graph.seating import (
    MAX_SEATS,
    PatternArrays,
    at_seat,
    in_seat,
    normal,
)
from werewolf_solver.mansion.graph.stage import TooWideError
from werewolf_solver.mansion.graph.states import (
    HEADER,
    KNOWN_LIARS,
    PUBLIC_PATTERN,
    SEATS,
    SUSPECTS,
    TWINS,
)
from werewolf_solver.mansion.graph.tabulation import RuleArrays, Tabulation

TRANSITION, SEATING = 0, 1
_MOST_PAIRS: Final = 100_000
"""Of a world and an action, in one batch, unless its first state has more."""
_MOST_OUTCOMES: Final = 1_500_000
"""Likewise."""
_WIDEST: Final = 3_000_000
"""The outcomes of one state. Expanding it takes about 400 bytes for each."""
_MOST_ASKED: Final = 2000

Breadth = int | Callable[[Ints], tuple[int, int]]
"""One breadth for every state, or else the range of the table's `options` by a state's record."""


class Batch(NamedTuple):
    """Some states, looked up in the table of the rules."""

    states: Ints
    first_action: Ints
    """By state, and one more. So is `first_pair`."""
    actions: Ints
    """Each one's pattern and colouring."""
    first_pair: Ints
    pairs: Ints
    """World by world and action by action: the TRANSITION, and the SEATING, which is the seat list
    of each seat's place in the transition."""


def look_up(
    table: Tabulation, states: Records, numbers: Ints, breadth: Breadth, control: Control
) -> tuple[Batch, RuleArrays]:
    """A batch of the first of these states, and the table with all that it needs.

    Raises TooWideError if the table cannot have that, and TimeoutError at a stop.
    """
    numbers = numbers[: _MOST_PAIRS if isinstance(breadth, int) else _MOST_ASKED]
    starts = states.starts[numbers]
    worlds = (states.starts[numbers + 1] - starts - HEADER) // 2
    numbers = numbers[: max(1, int(np.searchsorted(np.cumsum(worlds), _MOST_PAIRS)))]
    with table.lock:
        spans = _spans(table, states, numbers, breadth)
        options = spans[:, 1] - spans[:, 0]
        most = np.cumsum(options * worlds[: len(numbers)])
        taken = max(1, int(np.searchsorted(most, _MOST_PAIRS)))
        if most[0] > _WIDEST:
            raise TooWideError
        batch = Batch(
            numbers[:taken],
            np.zeros(taken + 1, np.int64),
            np.empty((options[:taken].sum(), 2), np.int64),
            np.zeros(taken + 1, np.int64),
            np.empty((most[taken - 1], 2), np.int64),
        )
        table.transitions = with_space(table.transitions, len(batch.pairs), 3 * len(batch.pairs))
        work = np.empty(MAX_SEATS, np.int64)
        patterns = table.patterns.arrays
        _fill(patterns, table.options.array, spans, states, table.transitions, batch, work)
        rules = table.arrays(control)
    sizes = np.diff(rules.first_outcome)[batch.pairs[: batch.first_pair[-1], TRANSITION]]
    outcomes = np.cumsum(sizes)[batch.first_pair[1:] - 1]
    if not sizes.all() or outcomes[0] > _WIDEST:
        raise TooWideError
    taken = max(1, int(np.searchsorted(outcomes, _MOST_OUTCOMES)))
    first_action, first_pair = batch.first_action[: taken + 1], batch.first_pair[: taken + 1]
    pairs = batch.pairs[: first_pair[-1]]
    return Batch(numbers[:taken], first_action, batch.actions, first_pair, pairs), rules


def _spans(table: Tabulation, states: Records, numbers: Ints, breadth: Breadth) -> Ints:
    """The range of each state's options."""
    starts = states.starts[numbers]
    if not isinstance(breadth, int):
        ends = states.starts[numbers + 1].tolist()
        return np.array([breadth(states.data[a:b]) for a, b in zip(starts, ends, strict=True)])
    keys = states.data[starts[:, None] + np.arange(PUBLIC_PATTERN, KNOWN_LIARS + 1)]
    keys[keys[:, 0] == 0] = 0
    distinct, which = np.unique(keys, axis=0, return_inverse=True)
    listed = [table.listed((p, c), liars, breadth) for p, c, liars in distinct.tolist()]
    return np.array(listed)[which.reshape(-1)]


@lean
def _fill(
    patterns: PatternArrays,
    options: Ints,
    spans: Ints,
    states: Records,
    transitions: Records,
    batch: Batch,
    work: Ints,
) -> None:
    actions, pair = batch.actions, 0
    for at in range(len(batch.states)):
        state, first = record_at(states, batch.states[at]), batch.first_action[at]
        listed = options[spans[at, 0] : spans[at, 1]]
        promising = state[SUSPECTS] | _crowd(state) << CROWD
        end = _distinct_actions(patterns, state, listed, promising, actions, first)
        if end == first:
            end = _distinct_actions(patterns, state, listed, -1, actions, first)
        for world in range(HEADER, len(state), 2):
            for action in range(first, end):
                seating, colouring = _seated(
                    state[world + 1], actions[action, 1], state[SEATS], work
                )
                work[0], work[1], work[2] = state[world], actions[action, 0], colouring
                batch.pairs[pair, TRANSITION] = intern(transitions, work[:3])
                batch.pairs[pair, SEATING] = seating
                pair += 1
        batch.first_action[at + 1], batch.first_pair[at + 1] = end, pair


@inner
def _crowd(state: Ints) -> int:
    """The mask of the longest runs of twins who may or may not be liars."""
    doubtful, longest, crowd, run = state[SUSPECTS] & ~state[KNOWN_LIARS], 0, 0, 0
    for seat in range(state[SEATS]):
        run = run + 1 if state[TWINS] >> seat & 1 else 1
        if doubtful >> seat & 1 and run >= longest:
            crowd = (crowd if run == longest else 0) | ((1 << run) - 1) << (seat + 1 - run)
            longest = run
    return crowd


@inner
def _distinct_actions(
    patterns: PatternArrays, state: Ints, listed: Ints, suspects: int, actions: Ints, first: int
) -> int:
    """Write one promising action of each kind up to swaps of twins. Returns where they end."""
    end = first
    for option in range(len(listed)):
        pattern = listed[option, 0]
        if listed[option, 2] & ~suspects:
            continue
        colouring = normal(patterns, pattern, listed[option, 1], state[TWINS], state[SEATS])
        at = first if state[TWINS] else end
        while at < end and (actions[at, 1] != colouring or actions[at, 0] != pattern):
            at += 1
        if at == end:
            actions[end, 0], actions[end, 1] = pattern, colouring
            end += 1
    return end


@inner
def _seated(world: int, action: int, seats: int, taken: Ints) -> tuple[int, int]:
    """Sort the seats by a world's colours, then an action's: their places, and the action there."""
    for seat in range(seats):
        taken[seat] = in_seat(at_seat(world, seat), 2) | in_seat(at_seat(action, seat), 1) | seat
    seating = colouring = 0
    for seat in range(seats):
        place = 0
        for other in range(seats):
            place += taken[other] < taken[seat]
        seating |= in_seat(place, seat)
        colouring |= in_seat(at_seat(action, seat), place)
    return seating, colouring
