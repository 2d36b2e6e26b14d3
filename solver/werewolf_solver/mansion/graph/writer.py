"""Any side's strategy on a graph, as the steps of its table.

A table's letters are the seats of the node that it has reached. Whatever the graph does to one of
some twins, the table does to each by lot, and then changes the letters to make that one the first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise

import numpy as np

from werewolf_models.mansion.facts import Facts, renamed
from werewolf_models.mansion.game import VILLAGE
from werewolf_models.mansion.position import Position
from werewolf_solver._collector import uncollected
from werewolf_solver.formats.step_table import Case, StepTable
from werewolf_solver.mansion.graph import states
from werewolf_solver.mansion.graph.meaning import Meaning
from werewolf_solver.mansion.graph.nodes import Strategy
from werewolf_solver.mansion.graph.opening import Claim, reseatings, twins_of
from werewolf_solver.mansion.graph.patterns import NOTED, NOTHING, Notes
from werewolf_solver.mansion.graph.seating import unpacked
from werewolf_solver.mansion.graph.stage import Turn, taking_note
from werewolf_solver.mansion.graph.steps import SILENCE, Exit, Exits, describe, listening, shuffling
from werewolf_solver.mansion.seat_order import Order, canonical, order_of, reordered

Mix = dict[Facts, float | Fraction]


@uncollected()
def write(strategy: Strategy, table: StepTable) -> None:
    """Add a strategy's `start` rows, and every step that it can reach."""
    writer = _Writer(strategy, table)
    table.start += writer.village_start() if strategy.side == VILLAGE else writer.liar_start()
    vars(writer).clear()  # Its caches refer back to it, and are larger than the table.


def first_actions(plan: Strategy) -> Iterator[tuple[Position, Facts, float | Fraction]]:
    """What the plan may do after the first pattern of claims: where, what, and how likely."""
    atlas, nodes = plan.atlas, plan.nodes
    if atlas.opening.heard:
        patterns, node = atlas.opening.table.patterns, nodes.child[0]
        (piece,) = atlas.pieces(nodes.state[[node]].astype(np.int64))
        seats, _, *public = states.header_of(atlas.records, nodes.state[node])[: states.KNOWN_LIARS]
        chances = plan.chances[nodes.actions[node] :]
        for (pattern, colouring), chance in zip(piece.action_facts.tolist(), chances, strict=False):
            if chance:
                yield patterns.position(*public), patterns.facts(pattern, colouring, seats), chance


class _Writer:
    """Writes each node's steps after those that it leads to."""

    def __init__(self, strategy: Strategy, table: StepTable) -> None:
        self._strategy, self._side, self._table = strategy, strategy.side, table
        self._graph, self._nodes = strategy.atlas.graph, strategy.nodes
        self._opening, self._rules = strategy.atlas.opening, strategy.atlas.opening.table
        self._meaning = Meaning(strategy)
        self._facts = cache(self._rules.patterns.facts)
        self._images = cache(self._find_images)
        self._public = cache(self._rules.patterns.position)
        self._completed = cache(self._rules.actions.completed)
        self._enter = cache(self._write_node)
        self._hear = cache(self._hear_outcome)
        self._hear_village = cache(self._hear_action)
        self._mixes = cache(self._list_mixes)
        # A state's clones share these.
        self._state = self._nodes.state.item
        self._header = cache(partial(states.header_of, strategy.atlas.records))
        self._kinds, self._rows = cache(self._list_kinds), cache(self._read_rows)
        self._links, self._echoes = cache(self._read_links), cache(self._list_echoes)

    def village_start(self) -> Iterator[Case]:
        """A row for each pattern of claims."""
        seats = self._rules.seats
        for branch, (pattern, colouring, order) in enumerate(self._rows("branch", states.START)):
            row = self._follow(0, branch, unpacked(order, seats), ()).row(seats)
            yield Case(self._facts(pattern, colouring, seats), (row,))

    def liar_start(self) -> Iterator[Case]:
        """The side's claims. The lot that letters the players spreads them over all seats."""
        seats, dealt = self._rules.seats, self._opening.dealt[self._side]
        wording, (colouring, *_) = canonical([(0,) * seats], dealt)
        letters, rows = order_of(colouring), []
        for claim, chance in zip(self._opening.claims, self._strategy.chances, strict=False):
            turn = claim.outcomes[0].turns[claim.side - 1]
            if claim.side == self._side and chance and turn.move:
                order = order_of(canonical([(0,) * seats], turn.described())[1][0])
                onward = self._hear_claims(claim).after(tuple(map(letters.index, order)))
                rows.append(onward.row(seats, _plain(chance), reordered(turn.move, letters)))
        if rows:
            yield Case(wording, tuple(rows))

    def _hear_claims(self, claim: Claim) -> Exit:
        """The way on from a side's claims, with the seats in their canonical order."""
        seats, patterns = self._rules.seats, self._rules.patterns
        heard: dict[Facts, Exits] = {}
        for outcome in claim.outcomes:
            for own in patterns.colourings(outcome.turns[self._side - 1].described(), seats)[1]:
                facts = reordered(outcome.heard, order_of(own))
                if facts in heard:
                    continue
                pattern, colourings = patterns.colourings(facts, seats)
                exits = [SILENCE]
                if pattern in self._opening.heard:
                    branch = self._opening.heard.index(pattern)
                    order = unpacked(self._rows("branch", states.START)[branch][2], seats)
                    onward = self._follow(0, branch, order, ())
                    exits = [onward.after(order_of(colouring)) for colouring in colourings]
                for image in reseatings(twins_of(own), colourings[0]):
                    heard[_moved(facts, image)] = tuple([to.after(image) for to in exits])
        return listening(self._table, seats, heard, otherwise_silent=True)

    def _read_rows(self, kind: str, state: int) -> list[list[int]]:
        return self._meaning.rows(f"{kind}_facts", state)

    def _find_images(
        self, pattern: int, colouring: int, twins: int, seats: int
    ) -> list[tuple[Facts, Order]]:
        """Some facts with twins swapped in every way, each with the seat that takes each part."""
        facts = self._facts(pattern, colouring, seats)
        return [(_moved(facts, to), to) for to in reseatings(twins, unpacked(colouring, seats))]

    def _follow(self, node: int, branch: int, order: Order, notes: Notes) -> Exit:
        """The way from a node along a branch, whose `order` may run on past the living."""
        at = self._nodes.branches.item(node) + branch
        child = self._nodes.child.item(at)
        if not self._meaning.live.branches[at] or self._state(child) == states.END:
            return SILENCE
        order = order[: self._header(self._state(child))[states.SEATS]]
        notes = tuple([order.index(seat) for seat in notes if seat in order])
        return self._enter(child, notes).after(order)

    def _write_node(self, node: int, notes: Notes) -> Exit:
        if self._side != VILLAGE:
            return self._write_moves(node, notes)
        state = self._state(node)
        seats, twins, pattern, colouring, *_ = self._header(state)
        if pattern == NOTHING:
            return self._hear(node, 0, notes)
        public, first, rows = self._public(pattern, colouring), self._nodes.actions.item(node), []
        for action, seated in enumerate(self._rows("action", state)):
            if chance := self._strategy.chances.item(first + action):
                images, onward = (
                    self._images(*seated, twins, seats),
                    self._hear(node, action, notes),
                )
                for facts, image in images:
                    do = self._completed(public, facts)
                    rows.append(onward.after(image).row(seats, chance / len(images), do))
        step = self._table.add([Case((), tuple(rows))], describe(public.claims))
        return Exit(tuple(range(seats)), step)

    def _list_mixes(self, node: int) -> dict[Notes, dict[Facts, Mix]]:
        """By the side's notes and what else it knows, the chance of each of its moves."""
        graph, state, first = self._graph, self._state(node), self._nodes.moves.item(node)
        (seats, twins, *_), moves = self._header(state), self._rows("move", state)
        infosets = slice(*graph.state_infosets[state : state + 2].tolist())
        starts = graph.infoset_moves[infosets.start : infosets.stop + 1].tolist()
        mixes: dict[Notes, dict[Facts, Mix]] = defaultdict(lambda: defaultdict(dict))
        for at, side in enumerate(graph.infoset_side[infosets].tolist()):
            own = range(starts[at] - starts[0], starts[at + 1] - starts[0])
            if (
                side != self._side
                or not self._meaning.live.moves[first:][own.start : own.stop].any()
            ):
                continue
            for move in own:
                if chance := self._strategy.chances.item(first + move):
                    turns = {Turn.of(f): None for f, _ in self._images(*moves[move], twins, seats)}
                    alike = Counter(turn.known for turn in turns)
                    for known, do, _ in turns:
                        marks = sorted((int(f.word), f.seat) for f in known if f.kind == NOTED)
                        when = tuple([fact for fact in known if fact.kind != NOTED])
                        mixes[tuple([seat for _, seat in marks])][when][do] = chance / alike[known]
        return mixes

    def _write_moves(self, node: int, notes: Notes) -> Exit:
        """A step for the moves of a side other than the Village, if it has any here."""
        state = self._state(node)
        mixes, seats = self._mixes(node)[notes], self._header(state)[states.SEATS]
        moving = sorted((when for when, mix in mixes.items() if () not in mix), key=len)
        if not moving:
            return self._hear_village(node, notes, (), frozenset()) if mixes else SILENCE
        shown = {fact.kind for when in moving for fact in when}
        aloud = self._kinds(state).intersection(shown)
        cases = []
        for when in reversed(moving):
            announced, rows = tuple([fact for fact in when if fact.kind in aloud]), []
            for do, chance in sorted(mixes[when].items()):
                if self._rules.keeps_notes:
                    taken = taking_note(notes, Turn(when, do), announced)
                else:
                    taken = notes
                rows.append(
                    self._hear_village(node, taken, announced, aloud).row(seats, chance, do)
                )
            cases.append(Case(when, tuple(rows)))
        if len(moving) < len(mixes):
            cases.append(Case((), (self._hear_village(node, notes, (), frozenset()).row(seats),)))
        return Exit(tuple(range(seats)), self._table.add(cases))

    def _hear_action(
        self, node: int, notes: Notes, announced: Facts, aloud: frozenset[str]
    ) -> Exit:
        """The way on by the Village's action, of which the facts of some kinds are known."""
        state = self._state(node)
        seats, twins, *_ = self._header(state)
        heard: dict[Facts, Exits] = defaultdict(tuple)
        for action, seated in enumerate(self._rows("action", state)):
            echoes = self._echoes(state, action)
            for facts, image in self._images(*seated, twins, seats):
                if announced == tuple([fact for fact in facts if fact.kind in aloud]):
                    onward = self._hear(node, action, tuple(map(image.index, notes)))
                    rest = tuple([fact for fact in facts if fact.kind not in aloud])
                    for echo in echoes:
                        heard[tuple(sorted(rest + _moved(echo, image)))] += (onward.after(image),)
        return listening(self._table, seats, heard, otherwise_silent=True)

    def _list_kinds(self, state: int) -> frozenset[str]:
        """The kinds of fact in a state's actions."""
        seats = self._header(state)[states.SEATS]
        actions = (self._facts(*seated, seats) for seated in self._rows("action", state))
        return frozenset([fact.kind for facts in actions for fact in facts])

    def _list_echoes(self, state: int, action: int) -> list[Facts]:
        """No facts, and those of each outcome that could pass for another action.

        A challenge can end in an accusation, and must not be taken for one that came without it.
        """
        (seats, twins, *_), kinds = self._header(state), self._kinds(state)
        twins = _twins_left(twins, self._rows("action", state)[action][1], seats)
        branches, echoes = self._rows("branch", state), dict[Facts, None]({(): None})
        for pattern, colouring, _ in map(branches.__getitem__, self._links(state)[action]):
            for facts, _ in self._images(pattern, colouring, twins, seats) if pattern >= 0 else ():
                echoes[tuple([fact for fact in facts if fact.kind in kinds])] = None
        return list(echoes)

    def _read_links(self, state: int) -> list[list[int]]:
        """The branches of each action."""
        graph = self._graph
        first, end = graph.state_actions[state : state + 2].tolist()
        starts = graph.action_links[first : end + 1].tolist()
        return [graph.link_branch[low:high].tolist() for low, high in pairwise(starts)]

    def _hear_outcome(self, node: int, action: int, notes: Notes) -> Exit:
        """The way on from an action, by what is observed."""
        state = self._state(node)
        (seats, twins, *_), branches = self._header(state), self._rows("branch", state)
        twins = _twins_left(twins, self._rows("action", state)[action][1], seats)
        heard: dict[Facts, Exits] = defaultdict(tuple)
        lost: list[Facts] = []
        deaths = False
        for branch in self._links(state)[action]:
            pattern, colouring, order = branches[branch]
            at = self._nodes.branches.item(node) + branch
            if pattern < 0:
                continue
            left, still_twins, *_ = self._header(self._state(self._nodes.child.item(at)))
            deaths |= left < seats
            # Where twins are told apart for no public reason, the lot must say which is which.
            parted = 0 if still_twins else _twins_left(twins, colouring, seats)
            for facts, image in self._images(pattern, colouring, twins, seats):
                if self._meaning.live.branches[at]:
                    own = tuple(map(image.index, notes))
                    onward = self._follow(node, branch, unpacked(order, seats), own)
                    if parted:
                        onward = shuffling(self._table, seats, parted, onward)
                    heard[facts] += (onward.after(image),)
                else:
                    lost.append(facts)
        read = {}
        for owner, pattern, colouring, *read_as in self._rows("reading", state):
            if owner == action and read_as[0] < 0:
                lost.append(self._facts(pattern, colouring, seats))
            elif owner == action and self._side == VILLAGE:
                exits = heard.get(self._facts(*read_as, seats))
                if exits:
                    read[self._facts(pattern, colouring, seats)] = exits
        if deaths or (
            lost and self._side != VILLAGE and self._header(state)[states.PUBLIC_PATTERN]
        ):
            heard |= dict.fromkeys(lost, (SILENCE,))
            return listening(self._table, seats, heard | read, otherwise_silent=True)
        return listening(self._table, seats, _shortened(read, heard), otherwise_silent=False)


def _shortened(read: dict[Facts, Exits], heard: dict[Facts, Exits]) -> dict[Facts, Exits]:
    """Both together, without the facts that only those `read` have, if nothing hangs on them."""
    told, shorter = {fact for facts in heard for fact in facts}, dict(heard)
    for facts, exits in read.items():
        if shorter.setdefault(tuple([fact for fact in facts if fact in told]), exits) != exits:
            return heard | read
    return shorter


@cache
def _twins_left(twins: int, colouring: int, seats: int) -> int:
    colours = unpacked(colouring, seats if twins else 0)
    return twins & sum((colours[at] == colours[at - 1]) << at for at in range(1, len(colours)))


def _moved(facts: Facts, image: Order) -> Facts:
    return renamed(facts, dict(enumerate(image)))


def _plain(chance: float | Fraction) -> float | Fraction:
    return chance if isinstance(chance, Fraction) else float(chance)
