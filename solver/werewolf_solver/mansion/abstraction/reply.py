"""An upper bound from a reply that sees only its view: it has few moves, and a short table.

Self-play's adversary learns to aim by what only it knows, since the Village that it meets forgets.
A best response reads that. So the reply's mix does not depend on its own members either, except in
what it can attack. All the states with one view share their moves, which are listed under END, so
that every other node counts them from the first.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import honest_profile, seatings
from werewolf_models.mansion.facts import IS, OURS_LIVE, VILLAGER, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._run import Control
from werewolf_solver.mansion.abstraction.reply_table import Moves, Outline, write_reply
from werewolf_solver.mansion.abstraction.views import VIEW, ViewTabulation
from werewolf_solver.mansion.bounds import ProfileBounds
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.columns import Piece, ranges
from werewolf_solver.mansion.graph.graph import Atlas, build
from werewolf_solver.mansion.graph.learner import ZERO_SUM, Learner
from werewolf_solver.mansion.graph.opening import Opening
from werewolf_solver.mansion.graph.stage import TooWideError, Turn, marked
from werewolf_solver.mansion.seat_order import canonical

_ITERATIONS, _MOST_ROUNDS, _CLONES = 30, 4, 3000
_MOST_DEALS: Final = 1000
"""The full deck with a hidden Knight has 420, and a graph of 25 million entries."""
_FAINT: Final = 1e-2
_CLOSE: Final = 5e-3
"""Training ends once a best response gains so little on the plan of self-play."""


def simple_reply(config: MansionConfig, most_entries: int, control: Control) -> ProfileBounds:
    """The honest profile's upper bound, which is 1 if its graph is too large or the run stops."""
    best, table, atlas = ProfileBounds(honest_profile(config)), ViewTabulation(config), None
    patterns = bytearray()

    def note_moves(piece: Piece) -> None:
        patterns.extend(piece.move_facts[:, 0].astype(np.uint32).data)

    with suppress(TooWideError):
        if _deals(table.game) <= _MOST_DEALS:
            atlas = build(Opening(table), EVERY_ACTION, most_entries, control, note_moves)
    if atlas is None:
        return best
    outline, (atlas, moves) = Outline.of(atlas.opening), _tied(atlas, patterns)
    learner = Learner(atlas, ZERO_SUM)
    for _ in range(_MOST_ROUNDS):
        learner.train(_ITERATIONS, control)
        if control.stopped:
            break
        play, judge = learner.average(_FAINT), learner.judge
        floor = judge.expected(VILLAGE, play)
        response = judge.respond(VILLAGE, play, floor)
        best = replace(best, iterations=best.iterations + _ITERATIONS)
        if response.value < best.upper:
            reply = partial(write_reply, outline, moves, play.reply.tolist())
            best = replace(best, upper=response.value, reply=reply)
        if (gain := response.value - float(floor[0])) < _CLOSE:
            break
        learner.remember([(response, gain)], _CLONES)
    return best


def _deals(game: Mansion) -> int:
    """How many ways there are to deal the cards of those who claim Villager on day 1."""
    rules = game.rules
    unseen = [card for card in rules.deck if card == VILLAGER or card not in rules.claimable]
    return seatings(unseen, len(unseen))


def _tied(atlas: Atlas, later_patterns: bytearray) -> tuple[Atlas, Moves]:
    """The graph in which all states with one view share their moves; and each pattern's move.

    The patterns are those of what the side knows with each move. Those of START are NOTHING.
    """
    graph, table = atlas.graph, atlas.opening.table
    by_move = np.pad(
        np.frombuffer(later_patterns, np.uint32), (len(atlas.first.part.move_default), 0)
    )
    patterns, which = np.unique(by_move, return_inverse=True)
    moves, counts = _numbered([table.patterns.wording(p) for p in patterns.tolist()], table.seats)
    tie = np.array([*moves.values()], np.uint32)[which]

    infoset = np.repeat(np.arange(len(graph.infoset_side)), np.diff(graph.infoset_moves))
    _, part = np.unique(infoset * sum(counts) + tie, return_inverse=True)
    weight = graph.move_default / np.bincount(part, graph.move_default)[part]
    first = graph.infoset_moves[graph.state_infosets[:-1]]
    played = np.repeat(first, np.diff(graph.state_joints)) + graph.joint_moves[:, 0]
    tied = graph._replace(
        state_infosets=ranges(np.pad([len(counts)], (0, len(atlas.places) - 1))),
        infoset_moves=ranges(np.array(counts)),
        infoset_side=np.ones(len(counts), np.uint8),
        move_default=np.ones(sum(counts), np.uint32),
        joint_moves=tie[played].reshape(-1, 1),
        joint_share=graph.joint_share * weight[played],
    )
    return replace(atlas, graph=tied), moves


def _numbered(turns: list[Facts], seats: int) -> tuple[Moves, list[int]]:
    """A move for each turn, and how many moves each information set has.

    Turns share an information set if they differ only in the members, and have the same choices.
    """

    def wording(*facts: Facts) -> Facts:
        return canonical([(0,) * seats], sum(facts, ()))[0]

    choices: dict[Facts, dict[Facts, Facts]] = defaultdict(dict)
    for turn in turns:
        known, move, _ = Turn.of(turn)
        public = tuple([fact for fact in known if fact.kind not in (VIEW + IS, VIEW + OURS_LIVE)])
        named = {fact.seat for fact in move}
        ours = tuple([fact for fact in known if fact.kind == VIEW + IS and fact.seat in named])
        choices[wording(known)][turn] = wording(public, marked(move), ours)
    infosets: dict[tuple[Facts, ...], int] = {}
    moves, total = dict.fromkeys(turns, 0), 0
    for its in choices.values():
        infoset = tuple(sorted(set(its.values())))
        if infosets.setdefault(infoset, total) == total:
            total += len(infoset)
        moves |= {turn: infosets[infoset] + infoset.index(aim) for turn, aim in its.items()}
    return moves, [*map(len, infosets)]
