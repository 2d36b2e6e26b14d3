"""The liars' moves as a crib sees them. Where no row applies, a side plays by default."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, groupby, pairwise

import numpy as np

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, VILLAGER, Facts
from werewolf_models.mansion.talk import FINDINGS
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.graph.graph import Atlas
from werewolf_solver.mansion.graph.nodes import by_state, one_per_state, positions
from werewolf_solver.mansion.graph.opening import reseatings
from werewolf_solver.mansion.graph.seating import unpacked
from werewolf_solver.mansion.graph.stage import Turn
from werewolf_solver.mansion.graph.states import SEATS, START, TWINS
from werewolf_solver.table.crib.arena import Arena
from werewolf_solver.table.crib.conditions import View, Vocabulary, spelt
from werewolf_solver.table.crib.lots import Census, Lots
from werewolf_solver.table.crib.rows import Crib, Option, Row
from werewolf_solver.table.crib.states import States

CLAIM = "claim"
ATTACK = "attack"
SAY = "say"
ANSWER = "answer"
VOTE = "vote for"
AGREE = "say the same as a true report"
_OCCASIONS = (CLAIM, ANSWER, VOTE, ATTACK, SAY)

Reading = tuple[tuple[str, ...], int, str]
"""A move's names, the seat that it is done to, and that seat's card if it is one of ours."""
_Lot = tuple[int, View, list[tuple[Reading, int, int]]]
"""Its first move's number, what can be told, and each move with its copies and default weight."""


def read(known: Facts, move: Facts, *, usual: bool) -> Reading:
    """What a crib calls a move, from what the side knows. `usual` says if it is a default one."""
    ours = {fact.seat: fact.word for fact in known if fact.kind == say.IS}
    kind, seat, _, word = move[0]
    if kind == say.ATTACK or (kind == say.VOTE and not usual):
        return (ATTACK if kind == say.ATTACK else VOTE,), seat, ours.get(seat, "")
    if kind == say.VOTE_NOBODY and not usual:
        return (f"{VOTE} nobody",), NOBODY, ""
    if kind == say.ANSWERS:
        return (f"{ANSWER} {spelt(word)}",), seat, ours[seat]
    if kind == say.SAYS:
        words = {fact.word for fact in move}
        found = {fact.word for fact in known if fact.kind in FINDINGS}
        said = f"{SAY} {spelt(word)}"
        names = [said, *(f"{said} if a true report is {spelt(true)}" for true in sorted(found))]
        return (*names * (len(words) == 1), *[AGREE] * (words <= found)), NOBODY, ""
    lies = [fact for fact in move if fact.kind == say.CLAIMS and fact.word != VILLAGER]
    claims = sorted(f"{spelt(lie.word)} as a {spelt(ours[lie.seat])}" for lie in lies)
    return (f"{CLAIM} {' and '.join(claims)}",) * bool(claims), NOBODY, ""


def option(reading: Reading, view: View) -> Option:
    """A move that has been `read`, where this much can be told."""
    names, seat, card = reading
    if seat == NOBODY:
        return Option(names)
    return Option(names, view.players[seat]._replace(ours=card) if card else view.players[seat])


def opening_rows(lots: Lots) -> Crib:
    """A crib that tells each lie of day 1 equally often."""
    first = lots.columns.kind[lots.columns.lot == 0].tolist()
    names = dict.fromkeys(name for kind in first for name in lots.kinds[kind].names)
    claims = [name for name in names if name.startswith(CLAIM)][-3:]
    return tuple(Row(name, chance=Fraction(1, len(claims) - at)) for at, name in enumerate(claims))


def occasion(move: str) -> str:
    """The first words of the moves that are drawn in one lot with a move."""
    return next(start for start in _OCCASIONS if move.startswith(start))


def in_order(crib: Crib) -> Crib:
    """The same crib with the rows of each lot together."""
    return tuple(sorted(crib, key=lambda row: _OCCASIONS.index(occasion(row.move))))


class Replies:
    """One side's cribs against all of the Village's actions, while other liars keep to theirs."""

    def __init__(self, moves: "Moves", side: int, cribs: Sequence[Crib]) -> None:
        self.lots, self._side = moves.lots[side - 1], side
        self._parts = [lots.chances(crib) for lots, crib in zip(moves.lots, cribs, strict=True)]
        self._first = sum(map(len, self._parts[: side - 1]))
        self.arenas = [Arena(moves.atlas, moves.nodes, moves.numbers, side)]

    def chances(self, crib: Crib) -> Floats:
        """The chance of each option of every side, and then 1 for a move that is forced."""
        self._parts[self._side - 1] = self.lots.chances(crib)
        return np.concatenate([*self._parts, [1.0]])

    def by_option(self, crib: Crib, slopes: Floats) -> Floats:
        """The side's own part of some slopes."""
        return slopes[self._first : self._first + len(self.lots)]


class Moves:
    """Every move of a graph, as an option in a lot of its side."""

    def __init__(self, states: States, atlas: Atlas) -> None:
        self.atlas, graph, table = atlas, atlas.graph, states.table
        self._facts, self._reading = table.patterns.facts, cache(self._read)
        words = [Vocabulary(states.game.rules, side + 1) for side in range(table.sides)]
        censuses, numbers = [*map(Census, words)], np.full(len(graph.move_default), -1)
        sides = np.repeat(graph.infoset_side - 1, np.diff(graph.infoset_moves))
        lots = chain(self._first_lots(words[0].unseen()), self._later_lots(states))
        for move, view, options in lots:
            if len(options) > 1:
                own = [(option(reading, view), *weights) for reading, *weights in options]
                first = censuses[sides[move]].add(view.scene, own)
                numbers[move : move + len(own)] = range(first, first + len(own))
        self.lots = [census.lots() for census in censuses]
        offsets = np.cumsum([0, *map(len, self.lots)])
        numbers = np.where(numbers < 0, offsets[-1], numbers + offsets[sides]).astype(np.uint32)
        self.nodes = one_per_state(atlas)
        self.numbers = numbers[positions(by_state(graph).moves, self.nodes.state)]

    def _first_lots(self, view: View) -> Iterator[_Lot]:
        claims = enumerate(self.atlas.opening.claims)
        for side, own in groupby(claims, lambda pair: pair[1].side):
            moves, options = [], []
            for move, claim in own:
                turns = dict.fromkeys(outcome.turns[side - 1] for outcome in claim.outcomes)
                known, said, usual = next(iter(turns))
                moves.append(move)
                options.append((read(known, said, usual=usual), len(turns), len(turns) * usual))
            yield moves[0], view, options

    def _later_lots(self, states: States) -> Iterator[_Lot]:
        atlas, graph, records = self.atlas, self.atlas.graph, self.atlas.records
        later, skipped = np.arange(START + 1, len(atlas.places)), len(atlas.opening.claims)
        seated = np.concatenate([piece.move_facts.copy() for piece in atlas.pieces(later)])
        starts, infosets = graph.infoset_moves.tolist(), graph.state_infosets.tolist()
        for state in later.tolist():
            record = records.data[records.starts[state] : records.starts[state + 1]]
            own = pairwise(starts[infosets[state] : infosets[state + 1] + 1])
            if choices := [(first, end) for first, end in own if end - first > 1]:
                view, place = states.view(record), (int(record[TWINS]), int(record[SEATS]))
            for first, end in choices:
                rows = seated[first - skipped : end - skipped].tolist()
                pairs = zip(rows, graph.move_default[first:end].tolist(), strict=True)
                yield first, view, [(*self._reading(*row, *place, n > 0), n) for row, n in pairs]

    def _read(
        self, pattern: int, colouring: int, twins: int, seats: int, usual: bool
    ) -> tuple[Reading, int]:
        """A move of the graph, and how many it stands for that differ only by swaps of twins."""
        facts = self._facts(pattern, colouring, seats)
        images = reseatings(twins, unpacked(colouring, seats))
        turns = {Turn.of(say.renamed(facts, dict(enumerate(image)))) for image in images}
        known, move, _ = Turn.of(facts)
        return read(known, move, usual=usual), sum(turn.known == known for turn in turns)
