"""What a side that hears no talk can have in mind in each of a graph's seated worlds.

A *case* is a seated world with the side's marks and, while it remembers that, its history and its
classes. The side's *view* is the part of a case that it knows, up to seating. Cases are followed
from the first stage on, and each move is numbered by its view, in whatever state that is met.
"""

from dataclasses import dataclass, field
from typing import Final, NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Indices
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.lookup import SEATING, TRANSITION
from werewolf_solver.mansion.graph.records import (
    Ints,
    Records,
    intern,
    mix,
    new_records,
    position_in,
    signed,
    with_space,
    wrapped,
)
from werewolf_solver.mansion.graph.seating import composed
from werewolf_solver.mansion.graph.stage import TooWideError
from werewolf_solver.mansion.graph.states import END, START
from werewolf_solver.mansion.graph.tabulation import (
    BY_DEFAULT,
    KNOWN,
    MOVE,
    SEEN,
    TURN_COLUMNS,
    TURNS,
    RuleArrays,
)
from werewolf_solver.mansion.private.classes import observed, split, ways
from werewolf_solver.mansion.private.recall import (
    Recall,
    RecallArrays,
    Teams,
    marks_after,
    recall_arrays,
)
from werewolf_solver.mansion.private.seated import OUTCOME, Seated, Seats, Start

_FIRST_SLICE, _LARGEST_SLICE = 1 << 10, 1 << 18
_FREE_ENTRIES: Final = 200_000
"""A stand-in remembers even its unlikely histories, until they have so many entries."""
WORLD, SIDE, MARKS, CLASSES, PAST, CASE_WORDS = range(6)
"""A case. Sides count from the second. The past is a digest; if forgotten, 0 like the classes."""
VIEW_WORDS: Final = 4
"""A view is the members and the marks in the side's order, the seats and the team; or else the
past. An information set adds the side, any state that is told, a pattern and a signature."""
_INFOSET_WORDS: Final = VIEW_WORDS + 4
INFOSET, PATTERN, SIGNATURE, ALIKE, DIGEST, _MOVE_WORDS = range(6)
"""A move: its facts, how many moves it stands for, and the digest of its history."""
FIRST_CASE: Final = 3
"""END has two cases, won and lost, and START has one."""
_CASES, _JOINTS, _ENTRIES, _PROMISED = range(4)
_ODD: Final = 0x2545F4914F6CDD1D


class Moves(NamedTuple):
    """The side's information sets and moves. Several graphs can share them."""

    infosets: Records
    first_move: Ints
    rows: Ints

    @property
    def listed(self) -> Ints:
        """The rows that are in use."""
        return self.rows[: self.first_move[self.infosets.size[0]]]


class Lists(NamedTuple):
    """What is listed case by case, in the order in which they were found."""

    counters: Ints
    """What is done, and the entries that are PROMISED to cases with a history."""
    cases: Records
    case_starts: Indices
    """Its first joint move, and its first entry."""
    joint_move: Indices
    entry_case: Indices
    sequels: Records
    """Only for a reply: each move, with the pattern and the signature of something then seen."""
    sequel_ends: Ints
    """For each: the classes then, the branch's order of the seats, the next classes and view."""
    key: Ints


@dataclass
class Views:
    """The numbers that a side's views and moves have been given so far."""

    recall: Recall
    teams: Teams = field(default_factory=dict)
    moves: Moves = field(
        default_factory=lambda: Moves(
            new_records(2, 1), np.zeros(1, np.int64), np.empty((0, _MOVE_WORDS), np.int64)
        )
    )
    first: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """The view after each claim."""

    def follow(
        self, seated: Seated, starts: list[Start], most: int, control: Control
    ) -> tuple[Lists, list[int]]:
        """All cases that can follow the starts, and the number of each start's own.

        Raises TooWideError past so many entries, and TimeoutError at a stop.
        """
        seats, rules, graph = seated.seats, seated.rules, seated.atlas.graph
        recall = recall_arrays(seated, self.recall, self.teams)
        widest = seated.widest + len(starts) + FIRST_CASE
        room = most + _LARGEST_SLICE + 2 * widest
        lists = Lists(
            np.array([FIRST_CASE, 0, 0, 0]),
            with_space(new_records(2, 1), widest, CASE_WORDS * widest),
            np.empty((room, 2), np.uint32),
            np.empty(room, np.uint32),
            np.empty(room, np.uint32),
            new_records(2, 1),
            np.empty((0, 3 + VIEW_WORDS), np.int64),
            np.empty(_INFOSET_WORDS, np.int64),
        )
        for world in (0, 1, seats.state_worlds[START]):
            intern(lists.cases, np.array([world, 0, 0, 0, 0]))
        opened = []
        for side, claim, _, world, classes, _ in starts:
            memory = (classes, 1 + claim) if recall.told else (0, 0)
            case = np.array([world, side - 1, 0, *memory])
            opened.append(intern(lists.cases, case))
            if claim not in self.first:
                _view(seats, recall, case, lists.key)
                self.first[claim] = tuple(lists.key[:VIEW_WORDS].tolist())
        step = _FIRST_SLICE
        while lists.counters[_CASES] < lists.cases.size[0]:
            if control.stopped:
                raise TimeoutError
            if lists.counters[_ENTRIES] > most:
                raise TooWideError
            lists = self._with_room(lists, step + widest, listens=not recall.told)
            _follow(rules, graph, seats, recall, step, self.moves, lists)
            step = min(2 * step, _LARGEST_SLICE)
        return lists, opened

    def _with_room(self, lists: Lists, more: int, listens: bool) -> Lists:
        infosets, first_move, rows = self.moves
        self.moves = Moves(
            with_space(infosets, more, _INFOSET_WORDS * more),
            _grown(first_move, infosets.size[0] + 1, more),
            _grown(rows, len(self.moves.listed), more),
        )
        return lists._replace(
            cases=with_space(lists.cases, more, CASE_WORDS * more),
            sequels=with_space(lists.sequels, listens * more, listens * 3 * more),
            sequel_ends=_grown(lists.sequel_ends, lists.sequels.size[0], listens * more),
        )


def _grown(rows: Ints, used: int, more: int) -> Ints:
    if used + more <= len(rows):
        return rows
    larger = np.empty((2 * used + more, *rows.shape[1:]), np.int64)
    larger[:used] = rows[:used]
    return larger


@lean
def _view(seats: Seats, recall: RecallArrays, case: Ints, view: Ints) -> int:
    """Write a case's view. Returns its classes."""
    if case[PAST]:
        view[0], view[1], view[2], view[3] = case[PAST], 0, 0, 0
        return int(case[CLASSES])
    pattern, size = seats.worlds[case[WORLD], 0], seats.world_seats[case[WORLD]]
    members = composed(recall.members[case[SIDE], pattern], seats.worlds[case[WORLD], 1], size)
    view[0], classes = split(0, members, size)
    view[1], classes = split(classes, case[MARKS], size)
    view[2], view[3] = size, recall.teams[case[SIDE], pattern]
    return classes


@inner
def _then(past: int, pattern: int, signature: int) -> int:
    """The digest of a history that goes on. A clash can only make a stand-in a poorer one."""
    return mix(wrapped(mix(wrapped(past, _ODD, pattern)), _ODD, signature)) | 1


@lean
def _follow(
    rules: RuleArrays,
    graph: Graph,
    seats: Seats,
    recall: RecallArrays,
    step: int,
    moves: Moves,
    lists: Lists,
) -> None:
    """Follow the next cases, until they have made so many entries and moves."""
    counters, key, first_move = lists.counters, lists.key, moves.first_move
    pause = counters[_ENTRIES] + first_move[moves.infosets.size[0]] + step
    while counters[_CASES] < lists.cases.size[0]:
        if counters[_ENTRIES] + first_move[moves.infosets.size[0]] >= pause:
            break
        case, starts = lists.cases.data[CASE_WORDS * counters[_CASES] :], lists.case_starts
        starts[counters[_CASES], 0] = counters[_JOINTS]
        starts[counters[_CASES], 1] = counters[_ENTRIES]
        world, side, infoset, last = case[WORLD], case[SIDE], 0, (-1, 0)
        turns, size = rules.outcomes[:, TURNS + TURN_COLUMNS * side :], seats.world_seats[world]
        for joint in range(seats.world_joints[world], seats.world_joints[world + 1]):
            rule = seats.joint_rule[joint]
            turn, seating = turns[rule[OUTCOME]], rule[SEATING]
            known = (turn[KNOWN], composed(turn[KNOWN + 1], seating, size))
            if known != last:
                classes, last = _view(seats, recall, case, key), known
                key[VIEW_WORDS] = side
                key[VIEW_WORDS + 1] = seats.world_state[world] * (recall.told and not case[PAST])
                infoset = _infoset(rules, turns, rule, classes, size, key, moves)
            signature, moved = observed(rules.patterns, turn[MOVE:], seating, classes, size)
            move = _move(moves, infoset, turn[MOVE], signature)
            assert move < first_move[infoset + 1], "a view's moves depend on the world"
            lists.joint_move[counters[_JOINTS]] = move
            counters[_JOINTS] += 1
            past = moves.rows[move, DIGEST] if case[PAST] else 0
            if past and counters[_PROMISED] > _FREE_ENTRIES:
                forced = first_move[infoset + 1] - first_move[infoset] == 1
                likely = forced or _is_among(recall.likely, past)
                past *= likely and counters[_PROMISED] < recall.room
            new = composed(recall.marks[side, rule[OUTCOME]], seating, size)
            marks = marks_after(case[MARKS], new, turn[BY_DEFAULT] or recall.told)
            for entry in seats.entries[seats.joint_entries[joint] : seats.joint_entries[joint + 1]]:
                reached = signed(seats.entry_world[entry] != VILLAGE)
                if graph.branch_child[seats.entry_branch[entry]] != END:
                    made = (side, move, moved, marks, past, size)
                    reached = _next_case(rules, seats, recall, turns, signed(entry), made, lists)
                lists.entry_case[counters[_ENTRIES]] = reached
                counters[_ENTRIES] += 1
        counters[_CASES] += 1


@inner
def _is_among(digests: Ints, digest: int) -> bool:
    return len(digests) > 0 and digests[position_in(digests, digest)] == digest


@inner
def _next_case(
    rules: RuleArrays,
    seats: Seats,
    recall: RecallArrays,
    turns: Ints,
    entry: int,
    made: tuple[int, int, int, int, int, int],
    lists: Lists,
) -> int:
    """The case that an entry leads to, once a move is `made`."""
    (side, move, moved, marks, past, size), key = made, lists.key
    world, order = signed(seats.entry_world[entry]), seats.branch_order[seats.entry_branch[entry]]
    seen, left = turns[seats.entry_outcome[entry], SEEN:], seats.world_seats[world]
    remembers = past != 0 and recall.matters[side, world]
    signature = finer = 0
    if remembers or not recall.told:
        signature, finer = observed(rules.patterns, seen, seats.entry_seating[entry], moved, size)
    key[WORLD], key[SIDE], key[MARKS] = world, side, 0
    if marks and recall.matters[side, world]:
        kept = composed(recall.kept[side, seats.worlds[world, 0]], seats.worlds[world, 1], left)
        key[MARKS] = composed(marks, order, left) & kept
    key[CLASSES] = split(composed(finer, order, left), 0, left)[1] if remembers else 0
    key[PAST] = _then(past, seen[0], signature) if remembers else 0
    fresh = lists.cases.size[0]
    number = intern(lists.cases, key[:CASE_WORDS])
    if remembers and number == fresh:
        lists.counters[_PROMISED] += seats.joint_entries[seats.world_joints[world + 1]]
        lists.counters[_PROMISED] -= seats.joint_entries[seats.world_joints[world]]
    if not recall.told:
        key[0], key[1], key[2], fresh = move, seen[0], signature, lists.sequels.size[0]
        if intern(lists.sequels, key[:3]) == fresh:
            end, case = lists.sequel_ends[fresh], lists.cases.data[CASE_WORDS * number :]
            end[0], end[1], end[2] = finer, order, _view(seats, recall, case, end[3:])
    return number


@inner
def _infoset(
    rules: RuleArrays,
    turns: Ints,
    rule: Ints,
    classes: int,
    size: int,
    key: Ints,
    moves: Moves,
) -> int:
    """The information set of a joint move, whose view starts the key.

    A new one gets all its moves at once, since a move that ends the game may have no entries.
    """
    patterns, seating, turn = rules.patterns, rule[SEATING], turns[rule[OUTCOME]]
    known = observed(patterns, turn[KNOWN:], seating, classes, size)[0]
    key[VIEW_WORDS + 2], key[VIEW_WORDS + 3], fresh = turn[KNOWN], known, moves.infosets.size[0]
    infoset, first_move = intern(moves.infosets, key), moves.first_move
    if infoset != fresh:
        return infoset
    first_move[infoset + 1], transition = first_move[infoset], rule[TRANSITION]
    sights = ways(patterns, turn[KNOWN], known, classes, size)
    for other in turns[rules.first_outcome[transition] : rules.first_outcome[transition + 1]]:
        if other[KNOWN] != turn[KNOWN] or other[KNOWN + 1] != turn[KNOWN + 1]:
            continue
        signature = observed(patterns, other[MOVE:], seating, classes, size)[0]
        if _move(moves, infoset, other[MOVE], signature) == first_move[infoset + 1]:
            row = moves.rows[first_move[infoset + 1]]
            row[INFOSET], row[PATTERN], row[SIGNATURE] = infoset, other[MOVE], signature
            row[ALIKE] = ways(patterns, other[MOVE], signature, classes, size) // sights
            row[DIGEST] = _then(key[0], other[MOVE], signature)
            first_move[infoset + 1] += 1
    return infoset


@inner
def _move(moves: Moves, infoset: int, pattern: int, signature: int) -> int:
    """The number of one of an information set's moves, or else the end of those."""
    move, end, rows = int(moves.first_move[infoset]), moves.first_move[infoset + 1], moves.rows
    while move < end and (rows[move, PATTERN] != pattern or rows[move, SIGNATURE] != signature):
        move += 1
    return move
