"""A graph's joint moves and entries with their seats, which a side that hears no talk must track.

The graph numbers worlds only up to swaps of twins. Here each is a *seated world* of its own. Of the
observations that differ only among twins the graph keeps one, with its copies. So any sum over
seated worlds is right if it treats twins alike, as a side does that cannot see the Village's order.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Final, NamedTuple

import numpy as np

from werewolf_models.mansion.facts import CLAIMS, VILLAGER, Fact
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats, Indices
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph, ranges
from werewolf_solver.mansion.graph.expand import expanded
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.lookup import SEATING, TRANSITION, Batch, look_up
from werewolf_solver.mansion.graph.opening import Opening, reseatings, twins_of
from werewolf_solver.mansion.graph.patterns import World
from werewolf_solver.mansion.graph.records import Ints, Records, record_at, signed
from werewolf_solver.mansion.graph.seating import composed, normal, packed, unpacked
from werewolf_solver.mansion.graph.stage import Outcome
from werewolf_solver.mansion.graph.states import END, HEADER, SEATS, START, TWINS
from werewolf_solver.mansion.graph.tabulation import (
    BY_DEFAULT,
    COUNT,
    ENDED,
    HEARD,
    KNOWN,
    LOST,
    MOVE,
    NEXT,
    TURN_COLUMNS,
    TURNS,
    WAYS,
    RuleArrays,
)
from werewolf_solver.mansion.seat_order import order_of

OUTCOME: Final = 2


class Seats(NamedTuple):
    """Columns beside those of a graph. Seated worlds are counted over the whole graph."""

    state_seats: Ints
    state_twins: Ints
    state_worlds: Ints
    worlds: Ints
    """Each seated world's pattern and colouring."""
    world_state: Ints
    world_seats: Ints
    world_joints: Ints
    joint_world: Ints
    joint_rule: Ints
    """Its TRANSITION and SEATING in the table of the rules, and its OUTCOME there."""
    joint_entries: Ints
    """Its range in `entries`."""
    entries: Indices
    entry_branch: Indices
    entry_world: Indices
    entry_outcome: Indices
    entry_seating: Ints
    branch_order: Ints


class Start(NamedTuple):
    """One way for the first stage to go, as one side lives it."""

    side: int
    claim: int
    branch: int
    world: int
    classes: int
    """The seat list that is equal where the side cannot tell two seats apart."""
    chance: float


@dataclass(frozen=True)
class Seated:
    """A graph with its seats, and the rules that they refer to."""

    atlas: Atlas
    seats: Seats
    rules: RuleArrays
    actions: Ints
    """The pattern and the colouring of each."""

    @property
    def widest(self) -> int:
        """A bound on the entries, and on a side's moves, in any one seated world."""
        seats = self.seats
        outcomes = np.diff(self.rules.first_outcome)[seats.joint_rule[:, TRANSITION]]
        outcomes += np.diff(seats.joint_entries)
        return int(np.bincount(seats.joint_world, outcomes).max(initial=0))

    def starts(self, side: int) -> list[Start]:
        """The first stage after each of a side's `claims`."""
        chances: dict[tuple[int, int, int, int], float] = defaultdict(float)
        with self.atlas.opening.table.lock:
            for claim, outcomes in claims(self.atlas.opening, side).items():
                for branch, world, classes, chance in self._after(side, outcomes):
                    chances[claim, branch, world, classes] += chance
        return [Start(side, *place, chance) for place, chance in chances.items()]

    def chances(self, side: int) -> Floats:
        """Of each joint move, given its world and the side's move. Others play by default."""
        outcomes, first = self.rules.outcomes, self.rules.first_outcome
        chances: Floats = outcomes[:, COUNT] / outcomes[:, WAYS]
        transitions = np.repeat(np.arange(len(first) - 1), np.diff(first))
        for other in set(range(self.atlas.opening.table.sides)) - {side - 1}:
            turns = outcomes[:, TURNS + TURN_COLUMNS * other :]
            rows = np.column_stack([transitions, turns[:, KNOWN : BY_DEFAULT + 1]])
            moves, move = np.unique(rows, axis=0, return_inverse=True)
            infoset = np.unique(moves[:, : 1 + MOVE], axis=0, return_inverse=True)[1].reshape(-1)
            usual = moves[:, -1]
            chances *= (usual / np.maximum(1, np.bincount(infoset, usual))[infoset])[
                move.reshape(-1)
            ]
        return chances[self.seats.joint_rule[:, OUTCOME]]

    def _after(self, side: int, outcomes: list[Outcome]) -> Iterator[tuple[int, int, int, float]]:
        opening, table = self.atlas.opening, self.atlas.opening.table
        patterns, seats = table.patterns, table.seats
        moves = len({tuple([turn.move for turn in outcome.turns]) for outcome in outcomes})
        for outcome in outcomes:
            after, colouring = table.after(World(outcome.after, ((),) * table.sides), outcome)
            if after < 0:
                continue
            heard, colourings = patterns.colourings(outcome.heard, seats)
            branch, parts = opening.heard.index(heard), unpacked(colouring, seats)
            order = unpacked(self.atlas.first.branch_facts[branch, 2], seats)
            turn = outcome.turns[side - 1]
            # Two members with one false claim are told apart by lot, as each gets its own orders.
            apart = [
                Fact(kind, seat, seat)
                for kind, seat, _, word in turn.move
                if kind == CLAIMS and word != VILLAGER
            ]
            views = patterns.colourings((*turn.described(), *apart), seats)[1]
            ways = outcome.ways * moves * len(colourings) * len(views)
            for one, view in product(colourings, views):
                both = [seats * part + own for part, own in zip(parts, view, strict=True)]
                sitting = order_of([seats * seats * a + b for a, b in zip(one, both, strict=True)])
                images = reseatings(twins_of(one), tuple([both[seat] for seat in sitting]))
                for places in map(order_of, images):
                    dealt = [sitting[places[place]] for place in order]
                    world = _world_in(
                        self.rules,
                        self.seats,
                        self.atlas.first.part.branch_child.item(branch),
                        after,
                        packed([parts[seat] for seat in dealt]),
                    )
                    classes = packed([sorted(view).index(view[seat]) for seat in dealt])
                    yield branch, world, classes, 1 / (ways * len(images))


def claims(opening: Opening, side: int) -> dict[int, list[Outcome]]:
    """The side's first moves that it can make while the others play by default, with outcomes."""
    found = defaultdict(list)
    for number, claim in enumerate(opening.claims):
        for outcome in claim.outcomes if claim.side == side else ():
            if all(turn.by_default for turn in outcome.turns[: side - 1] + outcome.turns[side:]):
                found[number].append(outcome)
    return dict(found)


def seated(atlas: Atlas, control: Control) -> Seated:
    """A graph with its seats. Raises TimeoutError at a stop."""
    graph, records, table = atlas.graph, atlas.records, atlas.opening.table
    count, joints, entries = len(atlas.places), len(graph.joint_share), len(graph.entry_joint)
    starts = records.starts[: count + 1]
    lengths = (np.diff(starts) - HEADER) // 2
    lengths[END], lengths[START] = table.sides + 1, 1
    first = ranges(lengths).astype(np.int64)
    places = np.repeat(starts[:-1] + HEADER - 2 * first[:-1], lengths) + 2 * np.arange(first[-1])
    places[: first[START + 1]] = 0
    branches = np.arange(len(graph.branch_child), dtype=np.uint32)
    entry_branch = np.repeat(branches, np.diff(graph.branch_entries))
    entry_joint = graph.entry_joint + np.repeat(
        graph.state_joints[:-1], np.diff(graph.branch_entries[graph.state_branches])
    )
    seats = Seats(
        state_seats=records.data[starts[:-1] + SEATS],
        state_twins=records.data[starts[:-1] + TWINS],
        state_worlds=first,
        worlds=np.stack([records.data[places], records.data[places + 1]], 1),
        world_state=np.repeat(np.arange(count), lengths),
        world_seats=np.repeat(records.data[starts[:-1] + SEATS], lengths),
        world_joints=np.zeros(first[-1] + 1, np.int64),
        joint_world=np.full(joints, first[START]),
        joint_rule=np.zeros((joints, 3), np.int64),
        joint_entries=ranges(np.bincount(entry_joint, minlength=joints)).astype(np.int64),
        entries=np.argsort(entry_joint, kind="stable").astype(np.uint32),
        entry_branch=entry_branch,
        entry_world=np.zeros(entries, np.uint32),
        entry_outcome=np.zeros(entries, np.uint32),
        entry_seating=np.zeros(entries, np.int64),
        branch_order=np.zeros(len(branches), np.int64),
    )
    work = np.empty((int(np.diff(graph.state_branches).max()), 2), np.int64)
    done, actions = START + 1, [np.zeros((1, 2), np.int64)]
    while done < count:
        if control.stopped:
            raise TimeoutError
        batch, rules = look_up(table, records, np.arange(done, count), atlas.breadth, control)
        records, piece = expanded(rules, records, batch)
        _seat(rules, records, batch, piece.branch_facts, graph, seats, work)
        done += len(batch.states)
        actions.append(piece.action_facts.copy())
    seats.world_joints[1:] = np.bincount(seats.joint_world, minlength=first[-1]).cumsum()
    with table.lock:
        return Seated(atlas, seats, table.arrays(Control()), np.concatenate(actions))


@lean
def _seat(
    rules: RuleArrays,
    records: Records,
    batch: Batch,
    facts: Ints,
    graph: Graph,
    seats: Seats,
    work: Ints,
) -> None:
    """Go through the outcomes in the order in which `expand` made entries of them."""
    owner, filled, outcomes = work[:, 0], work[:, 1], rules.outcomes
    for at, state in enumerate(batch.states):
        record, pair = record_at(records, state), batch.first_pair[at]
        base, size = signed(graph.state_branches[state]), record[SEATS]
        heard = facts[base - signed(graph.state_branches[batch.states[0]]) :]
        for local in range(signed(graph.state_branches[state + 1]) - base):
            owner[local], filled[local] = -1, graph.branch_entries[base + local]
            seats.branch_order[base + local] = heard[local, 2]
        for world in range(seats.state_worlds[state], seats.state_worlds[state + 1]):
            for action in range(graph.state_actions[state], graph.state_actions[state + 1]):
                transition, seating = batch.pairs[pair, TRANSITION], batch.pairs[pair, SEATING]
                pair += 1
                for row in range(
                    rules.first_outcome[transition], rules.first_outcome[transition + 1]
                ):
                    local = _branch_of(rules, row, seating, size, graph, action, heard)
                    if local < 0 or owner[local] not in (-1, signed(action)):
                        continue
                    owner[local], entry = action, filled[local]
                    filled[local] += 1
                    joint = graph.state_joints[state] + graph.entry_joint[entry]
                    rule = seats.joint_rule[joint]
                    rule[TRANSITION], rule[SEATING], rule[OUTCOME] = transition, seating, row
                    seats.joint_world[joint] = world
                    seats.entry_outcome[entry], seats.entry_seating[entry] = row, seating
                    child, after = signed(graph.branch_child[base + local]), outcomes[row, NEXT + 1]
                    if child != END:
                        after = composed(after, seating, size)
                        after = composed(after, heard[local, 2], seats.state_seats[child])
                        after = _world_in(rules, seats, child, outcomes[row, NEXT], after)
                    seats.entry_world[entry] = after


@inner
def _branch_of(
    rules: RuleArrays, row: int, seating: int, size: int, graph: Graph, action: int, heard: Ints
) -> int:
    """The branch that has an entry for an outcome, or -1."""
    outcome, pattern, colouring = rules.outcomes[row], ENDED, 0
    if outcome[NEXT] == LOST:
        return -1
    if outcome[NEXT] != ENDED:
        pattern, colouring = outcome[HEARD], composed(outcome[HEARD + 1], seating, size)
        colouring = normal(rules.patterns, pattern, colouring, 0, size)
    for link in range(graph.action_links[action], graph.action_links[action + 1]):
        local = signed(graph.link_branch[link])
        if heard[local, 0] == pattern and heard[local, 1] == colouring:
            return local
    return -1


@lean
def _world_in(rules: RuleArrays, seats: Seats, state: int, pattern: int, colouring: int) -> int:
    """The number of one of a state's seated worlds."""
    colouring = normal(rules.patterns, pattern, colouring, 0, seats.state_seats[state])
    world = int(seats.state_worlds[state])
    while seats.worlds[world, 1] != colouring or seats.worlds[world, 0] != pattern:
        world += 1
    return world
