"""The liars' strategy behind the upper bound: a few habits, which cover all that can happen.

They draw a stance, attack as by default, and draw each false report by its *situation*. Of the
past they keep only a *label* for each seat, which is what a false Seer has said of it, and a
*memory*: how often they have cried Werewolf or Fox, and who was executed today.
"""

from math import exp
from typing import Final, NamedTuple

import numpy as np

from werewolf_models.mansion.facts import NOBODY
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.bits.worlds import (
    FOX,
    FOX_AT,
    SEATS,
    VILLAGER,
    WEREWOLF,
    WORDS,
    count,
    entry,
    liars,
    role_of,
    with_entry,
)
from werewolf_solver.mansion.graph.records import Ints, position_in
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.rules import Board, Rules

UNLABELLED, SPARED, ACCUSED = range(3)
MOST_CRIES: Final = 2
_SEER_CRIES, _MEDIUM_CRIES, _FOX_CRIED, _EXECUTED = range(4)
"""The entries of a memory."""

# The fields of a situation, each as its lowest bit. The first three describe the report's subject.
ROLE: Final = 1
LABEL: Final = 1 << 3
_CLAIMS_FALSELY: Final = 1 << 5
BY_MEDIUM: Final = 1 << 6
CRIES: Final = 1 << 7
SETTLED: Final = 1 << 9
"""For a Seer, its target has just died. For a Medium, it has named the Fox before."""
_BY_FOX: Final = 1 << 10
_WEREWOLVES: Final = 1 << 11
_PLAYERS: Final = 1 << 13
_FOX_LIVES: Final = 1 << 17
_IN_COMPANY: Final = 1 << 18
_DEATHS: Final = 1 << 19
SITUATIONS: Final = 1 << 21

_PLAINEST: Final = _BY_FOX - 1 & ~_CLAIMS_FALSELY
HABITS: Final = (
    _PLAINEST,
    7 * ROLE | _CLAIMS_FALSELY | BY_MEDIUM | _BY_FOX | 15 * _PLAYERS,
    _PLAINEST | _BY_FOX | 3 * _WEREWOLVES | 15 * _PLAYERS,
    SITUATIONS - 1,
)
"""The fields that each kind of habit heeds. Broad habits carry what is learnt to rare cases."""
_RARE_WORD: Final = 0.02
"""A word less likely than this share of the likeliest is never said."""


class Reply(NamedTuple):
    """The chance of each stance, and by habit the logarithm of a factor on each word's odds."""

    stances: Floats
    habits: Ints
    """Rising, as `habit` numbers them."""
    leanings: Floats


@lean
def habit(situation: int, kind: int) -> int:
    """The number of the habit of one kind that bears on a situation."""
    return kind * SITUATIONS | situation & HABITS[kind]


@lean
def write_chances(reply: Reply, situation: int, chances: Floats) -> None:
    """Write the chance of each word, in whole per cent."""
    for word in range(len(WORDS)):
        chances[word] = 0.0
    for kind in range(len(HABITS)):
        at = position_in(reply.habits, habit(situation, kind))
        for word in range(len(WORDS) if reply.habits[at] == habit(situation, kind) else 0):
            chances[word] += reply.leanings[at, word]
    best, total, left = 0, 0.0, 100
    for word in range(len(WORDS)):
        best = word if chances[word] > chances[best] else best
    most = chances[best]
    for word in range(len(WORDS)):
        odds = exp(chances[word] - most)
        chances[word] = odds if odds >= _RARE_WORD else 0.0
        total += chances[word]
    for word in range(len(WORDS)):
        percent = int(100 * chances[word] / total + 0.5) if word != best else 0
        chances[word], left = percent / 100, left - percent
    chances[best] = left / 100


def plain_reply() -> Reply:
    """The reply of liars who all claim Villager, and so never report."""
    return Reply(np.ones(1), np.zeros(0, np.int64), np.zeros((0, len(WORDS))))


@lean
def _subject(board: Board, world: int, labels: int, seat: int, shown: bool) -> int:
    """What the liars know of a seat. A stranger counts as a Villager unless its role is shown."""
    ours = liars(world) >> seat & 1
    role = role_of(world, board.claims, seat) if ours or shown else VILLAGER
    claims_falsely = ours & (entry(board.claims, seat) != VILLAGER)
    return ROLE * role + LABEL * entry(labels, seat) + _CLAIMS_FALSELY * claims_falsely


@lean
def situation_of(
    board: Board, world: int, memory: int, labels: int, dead: int, speaker: int, target: int
) -> int:
    """The situation of a false report. The world and the labels still hold the night's dead."""
    if board.mediums >> speaker & 1:
        situation = BY_MEDIUM + (memory >> 4 * _EXECUTED)
        situation += CRIES * entry(memory, _MEDIUM_CRIES) + SETTLED * entry(memory, _FOX_CRIED)
    else:
        situation = _subject(board, world, labels, target, False)
        situation += CRIES * entry(memory, _SEER_CRIES) + SETTLED * (dead >> target & 1)
    ours = liars(world) & ~dead
    return (
        situation
        + _BY_FOX * (world >> FOX_AT + speaker & 1)
        + _WEREWOLVES * (count(world & SEATS) - 1)
        + _PLAYERS * board.seats
        + _FOX_LIVES * (ours & world >> FOX_AT != 0)
        + _IN_COMPANY * (count(ours & (board.seers | board.mediums)) > 1)
        + _DEATHS * count(dead)
    )


@lean
def noting_execution(
    rules: Rules, board: Board, world: int, memory: int, labels: int, seat: int
) -> tuple[int, int]:
    """The memory and the labels after an execution."""
    kept_memory, kept_labels = outliving(board, world, 1 << seat, memory, labels)
    if board.mediums & liars(world) & ~(1 << seat):
        kept_memory |= _subject(board, world, labels, seat, rules.reveal_roles) << 4 * _EXECUTED
    return kept_memory, kept_labels


@lean
def noting_report(
    board: Board, memory: int, labels: int, speaker: int, target: int, word: int
) -> tuple[int, int]:
    """The memory and the labels after a false report. The order of reports does not matter."""
    if board.mediums >> speaker & 1:
        tally = _MEDIUM_CRIES
        memory |= (word == FOX) << 4 * _FOX_CRIED
    else:
        tally, label = _SEER_CRIES, ACCUSED if word == WEREWOLF else SPARED
        labels = with_entry(labels, target, max(label, entry(labels, target)))
    cries = min(entry(memory, tally) + (word == WEREWOLF), MOST_CRIES)
    return with_entry(memory, tally, cries), labels


@lean
def outliving(board: Board, world: int, dead: int, memory: int, labels: int) -> tuple[int, int]:
    """What the liars who outlive the dead keep of the memory and the labels, for later reports."""
    ours, kept = liars(world) & ~dead, 0
    if board.mediums & ours:
        kept = memory & (15 << 4 * _MEDIUM_CRIES | 15 << 4 * _FOX_CRIED)
    if not board.seers & ours:
        return kept, 0
    for seat in range(board.seats):
        labels &= ~(15 * (dead >> seat & 1) << 4 * seat)
    return kept | memory & 15 << 4 * _SEER_CRIES, labels


def first_labels(names: tuple[int, ...], world: int) -> int:
    """The labels once each claimed Seer has named a player with its claim."""
    named = {to for seat, to in enumerate(names) if liars(world) >> seat & 1}
    return sum(SPARED << 4 * seat for seat in named - {NOBODY})
