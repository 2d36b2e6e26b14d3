"""How much a side that hears no talk remembers, on the graph that it is trained on.

It always knows its members, and keeps a *mark* on each seat. A *reply* has no more in mind than
that, so a small table holds it. A *stand-in*, which plans are trained against, remembers its whole
history along the likely lines of play. Off them it is told the state, though not which of its seats
is which, to make up for forgetting.
"""

from functools import cache
from typing import Final, NamedTuple

import numpy as np

from werewolf_models.mansion.facts import NOBODY, SKIPS_LEFT
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position
from werewolf_models.mansion.rules import count
from werewolf_models.mansion.talk import reporters
from werewolf_solver.engine.jit import inner
from werewolf_solver.mansion.graph.columns import Flags
from werewolf_solver.mansion.graph.nodes import Strategy, one_per_state
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.graph.search import CLOSED
from werewolf_solver.mansion.graph.seating import MAX_SEATS, packed
from werewolf_solver.mansion.graph.stage import OWN
from werewolf_solver.mansion.graph.states import START
from werewolf_solver.mansion.graph.tabulation import BY_DEFAULT, MOVE, TURN_COLUMNS, TURNS
from werewolf_solver.mansion.private.response import loss_range
from werewolf_solver.mansion.private.seated import OUTCOME, Seated

_NOTED, _ACCUSED, _VISITED, _SPOKE_UP = 1, 2, 4, 8
"""The bits of a mark. A seat that a member must report on is VISITED until the report, and then
NOTED if that was the default one, or else ACCUSED. A member who made such a report SPOKE_UP. Any
other stranger that a turn singles out is NOTED."""
_ALL_VISITED: Final = packed([_VISITED] * MAX_SEATS)


class Recall(NamedTuple):
    """A stand-in if it has `likely` moves, and else a reply."""

    likely: Ints | None = None
    """The digests of the moves that it goes on remembering its history after, in rising order."""
    room: int = 0
    """The most entries for its histories."""


class RecallArrays(NamedTuple):
    """A recall as kernels read it. Those up to `marks` are by side first, from the second."""

    members: Ints
    """By a world's pattern: the seat list of `member_kinds`, by colour."""
    teams: Ints
    """By a world's pattern: a number for all else that the side is sure of. See `Teams`."""
    kept: Ints
    """By a world's pattern: the seat list of the bits that are kept of each mark."""
    matters: Flags
    """By seated world: false if a stand-in's later moves can change nothing."""
    marks: Ints
    """By outcome: the seat list of the bits that the side's turn sets."""
    told: bool
    likely: Ints
    room: int


Teams = dict[tuple[object, ...], int]
"""Numbers for a phase and the skips left, with each member's card, claim and duty to report."""


@inner
def marks_after(marks: int, new: int, by_default: int) -> int:
    """The marks after a turn that sets some bits."""
    visited = marks & _ALL_VISITED
    return marks ^ visited | visited // (_VISITED // (_NOTED if by_default else _ACCUSED)) | new


def member_kinds(game: Mansion, position: Position, side: int) -> list[int]:
    """For each seat, 0 for a stranger, or else the rank of its card and claim among the members."""
    kinds = {s: (position.roles[s], position.claims[s]) for s in game.members(position, side)}
    ranked = sorted(kinds.values())
    return [1 + ranked.index(kinds[s]) if s in kinds else 0 for s in range(len(position.roles))]


def recall_arrays(seated: Seated, recall: Recall, teams: Teams) -> RecallArrays:
    """A recall on one graph."""
    table, seats = seated.atlas.opening.table, seated.seats
    game, patterns = table.game, len(seated.rules.patterns.rows)
    arrays = RecallArrays(
        np.zeros((table.sides, patterns), np.int64),
        np.zeros((table.sides, patterns), np.int64),
        np.zeros((table.sides, patterns), np.int64),
        np.full((table.sides, len(seats.worlds)), recall.likely is None),
        np.zeros((table.sides, len(seated.rules.outcomes)), np.int64),
        recall.likely is not None,
        np.zeros(0, np.int64) if recall.likely is None else recall.likely,
        recall.room,
    )
    for pattern in np.unique(seats.worlds[seats.state_worlds[START + 1] :, 0]).tolist():
        position = table.patterns.world(pattern).position
        common = game.public(position).phase, count(position.memory, SKIPS_LEFT)
        due = reporters(game.rules, position)
        for side in range(table.sides):
            arrays.members[side, pattern] = packed(member_kinds(game, position, side + 1))
            ours = game.members(position, side + 1)
            team = sorted((position.roles[s], position.claims[s], s in due) for s in ours)
            arrays.teams[side, pattern] = teams.setdefault((*common, *team), len(teams))
            arrays.kept[side, pattern] = packed(_kept(game, position, side + 1, recall))
    for side in range(table.sides):
        _mark(seated, side + 1, arrays.marks[side])
        if arrays.told:
            arrays.matters[side, seats.joint_world] = _matters(seated, side + 1)
    return arrays


def _kept(game: Mansion, position: Position, side: int, recall: Recall) -> list[int]:
    """A stand-in's state shows what was said. A reply's reports end with those who make them."""
    ours, seats = game.members(position, side), range(len(position.roles))
    if recall.likely is not None:
        return [_VISITED if seat in ours else _VISITED | _NOTED for seat in seats]
    reports = any(position.claims[seat] in game.rules.report for seat in ours)
    return [_NOTED | _ACCUSED | _VISITED | _SPOKE_UP if reports else _NOTED] * len(seats)


def _mark(seated: Seated, side: int, marks: Ints) -> None:
    table, seats = seated.atlas.opening.table, seated.seats
    first, column = seated.atlas.graph.state_joints[START + 1], TURNS + TURN_COLUMNS * (side - 1)

    @cache
    def bits(world: int, pattern: int, colouring: int, by_default: int) -> int:
        position = table.patterns.world(world).position
        ours, new = table.game.members(position, side), [0] * len(position.roles)
        for kind, seat, other, _ in table.patterns.facts(pattern, colouring, len(new)):
            if other != NOBODY and position.claims[seat] in table.game.rules.report:
                new[other] |= _VISITED
            elif position.phase == Phase.REPORT and kind.startswith(OWN):
                new[seat] |= _SPOKE_UP * (not by_default)
            else:
                for stranger in {seat, other}.difference(ours, [NOBODY]):
                    new[stranger] |= _NOTED
        return packed(new)

    rows, joints = np.unique(seats.joint_rule[first:, OUTCOME], return_index=True)
    worlds = seats.worlds[seats.joint_world[first + joints], 0].tolist()
    turns = seated.rules.outcomes[rows, column + MOVE : column + BY_DEFAULT + 1].tolist()
    marks[rows] = [bits(world, *turn) for world, turn in zip(worlds, turns, strict=True)]


def _matters(seated: Seated, side: int) -> Flags:
    """By joint move: whether the side's moves from there on matter against a plan drawn by lot."""
    atlas, graph, nodes = seated.atlas, seated.atlas.graph, one_per_state(seated.atlas)
    owners = np.repeat(np.arange(len(nodes.state)), np.diff(nodes.actions))
    weights = 1 + np.random.default_rng(0).random(len(owners))
    plan = Strategy(atlas, nodes, VILLAGE, weights / np.bincount(owners, weights)[owners])
    first = np.repeat(nodes.worlds[atlas.places], np.diff(graph.state_joints))
    matters: Flags = loss_range(plan, side)[1][first + graph.joint_world] > CLOSED
    return matters
