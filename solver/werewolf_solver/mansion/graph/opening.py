"""The first stage: from the deal to the claims.

One deal stands for all, since no side can tell the seats apart before it. What the Village hears
is put in canonical order, and the deal makes every world that fits it equally likely.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import IS, Fact, Facts
from werewolf_solver.mansion.graph import states
from werewolf_solver.mansion.graph.columns import Piece
from werewolf_solver.mansion.graph.patterns import World
from werewolf_solver.mansion.graph.records import Records, with_space
from werewolf_solver.mansion.graph.seating import packed, unpacked
from werewolf_solver.mansion.graph.stage import Outcome, outcomes
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.seat_order import Colouring, Order, order_of

Allowed = Callable[[int, Facts], bool]
"""Whether a side may make a move."""


def twins_of(colouring: Colouring) -> int:
    """The mask of twins once the seats are sorted by a colouring."""
    colours = sorted(colouring)
    return sum(1 << seat for seat in range(1, len(colours)) if colours[seat] == colours[seat - 1])


@cache
def reseatings(twins: int, colouring: Colouring) -> list[Order]:
    """For each way to spread a colouring among twins, the seat that takes each seat's part."""

    def spread(
        first: int, free: tuple[int, ...], parts: list[list[int]]
    ) -> Iterator[dict[int, int]]:
        if parts:
            for chosen in combinations(free, len(parts[0])):
                rest = tuple([seat for seat in free if seat not in chosen])
                for taken in spread(first, rest, parts[1:]):
                    yield dict(zip(parts[0], chosen, strict=True)) | taken
        elif first == len(colouring):
            yield {}
        else:
            end = first + 1
            while twins >> end & 1:
                end += 1
            by_colour = defaultdict(list)
            for seat in range(first, end):
                by_colour[colouring[seat]].append(seat)
            yield from spread(end, tuple(range(first, end)), list(by_colour.values()))

    return [tuple(map(taken.__getitem__, range(len(colouring)))) for taken in spread(0, (), [])]


class Claim(NamedTuple):
    """One side's move in the first stage, up to seating, with the outcomes that it is part of."""

    side: int
    outcomes: list[Outcome]


class Opening:
    """The first stage, when the sides keep to some of their moves, or one adversary to a profile.

    `select` may leave out some combinations of those. Moves are numbered in the order it gives.
    """

    def __init__(
        self,
        table: Tabulation,
        allowed: Allowed | None = None,
        select: Callable[[list[Outcome]], list[Outcome]] = list,
        profile: tuple[str, ...] = (),
    ) -> None:
        self.table, game = table, table.game
        deck = cards(game.config)
        deal = tuple(Fact(IS, seat, word=card) for seat, card in enumerate(deck))
        position, self.dealt = game.play(game.start(), deal)
        self.world = World(position, ((),) * table.sides)
        self.claims: list[Claim] = []
        self.heard: list[int] = []
        """The pattern of each branch."""
        self._chances: dict[int, dict[Any, Fraction]] = {}
        with table.lock:
            found = select(outcomes(game, self.world, None, allowed, profile))
            self._sort(found)
        sent = max(sum(claim in game.rules.night for claim in one.after.claims) for one in found)
        self.joint_orders: int = (table.seats - 2) ** sent
        """About how many sets of orders the first night has."""

    def _sort(self, found: list[Outcome]) -> None:
        """Number the moves, and add up the chance of each world by what is heard."""
        table, patterns, seats = self.table, self.table.patterns, self.table.seats
        numbers: dict[tuple[int, Facts], int] = {}
        alike: Counter[int] = Counter()
        for side in range(table.sides):
            by_pattern: dict[int, int] = {}
            for outcome in found:
                turn = outcome.turns[side]
                if (side, turn.move) not in numbers:
                    pattern, _ = patterns.colourings(turn.described(), seats)
                    if by_pattern.setdefault(pattern, len(self.claims)) == len(self.claims):
                        self.claims.append(Claim(side + 1, []))
                    numbers[side, turn.move] = by_pattern[pattern]
                    alike[by_pattern[pattern]] += 1
                self.claims[numbers[side, turn.move]].outcomes.append(outcome)
        for outcome in found:
            after, colouring = table.after(self.world, outcome)
            if after < 0:
                continue
            moves = tuple([numbers[side, turn.move] for side, turn in enumerate(outcome.turns)])
            heard, colourings = patterns.colourings(outcome.heard, seats)
            ways = outcome.ways * len(colourings)
            for move in moves:
                ways *= alike[move]
            parts, chances = (
                unpacked(colouring, seats),
                self._chances.setdefault(heard, defaultdict(Fraction)),
            )
            for one in colourings:
                order = sorted(range(seats), key=lambda seat: (one[seat], parts[seat]))
                world = tuple([parts[seat] for seat in order])
                chances[twins_of(one), after, world, moves] += Fraction(1, ways)
        self.heard = list(self._chances)

    def piece(self, records: Records) -> tuple[Records, Piece]:
        """The first state's piece, and the table of states with those that it leads to."""
        table, seats = self.table, self.table.seats
        sides = Counter(claim.side for claim in self.claims)
        columns: dict[str, list[Any]] = defaultdict(list)
        sights: dict[tuple[int, Facts], int] = {}
        for heard, chances in self._chances.items():
            worlds = []
            for (twins, pattern, parts, moves), chance in chances.items():
                images = reseatings(twins, parts)
                for image in images:
                    colouring = packed([parts[seat] for seat in order_of(image)])
                    position = table.patterns.position(pattern, colouring)
                    known = (table.game.known(position, side + 1) for side in range(table.sides))
                    pairs = zip(moves, known, strict=True)
                    columns["joint_sights"].append(
                        [sights.setdefault(p, len(sights)) for p in pairs]
                    )
                    columns["joint_moves"].append(moves)
                    columns["joint_share"].append(float(chance / len(images)))
                    worlds.append((pattern, colouring))
            distinct = {world: at for at, world in enumerate(dict.fromkeys(worlds))}
            rows = np.zeros((len(distinct), states.WORLD_COLUMNS), np.int64)
            rows[:, : states.NUMBER] = list(distinct)
            work = np.empty(states.WORK_WORDS + 2 * len(rows), np.int64)
            records = with_space(records, 1, len(work))
            with table.lock:
                patterns = table.patterns.arrays
            child, order = states.add_state(patterns, records, rows, twins, seats, work)
            columns["entry_world"] += [rows[distinct[world], states.NUMBER] for world in worlds]
            columns["branch_entries"].append(len(worlds))
            columns["branch_child"].append(child)
            columns["branch_facts"].append((heard, packed(range(seats)), order))

        joints, branches = len(columns["joint_share"]), len(self.heard)
        counts = {"worlds": 1, "actions": 1, "branches": branches, "infosets": len(sides)}
        counts |= {"joints": joints, "readings": 0}
        columns |= {f"state_{name}": [count] for name, count in counts.items()}
        columns |= {
            "action_links": [branches],
            "link_branch": list(range(branches)),
            "branch_copies": [1] * branches,
            "entry_joint": list(range(joints)),
            "joint_world": [0] * joints,
            "infoset_moves": list(sides.values()),
            "infoset_side": list(sides),
            "move_default": [1] * len(self.claims),
        }
        return records, Piece.of(columns, table.sides)
