"""A reply as the adversary's table. It falls silent once no liar is left to report."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import NOBODY, VILLAGE_ROLES, Fact, Facts, renamed
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.bits.worlds import (
    FOX_AT,
    IN_ORDER,
    SEATS,
    VILLAGER,
    WORDS,
    as_seat_list,
    liars,
    members,
)
from werewolf_solver.mansion.graph.seating import unpacked
from werewolf_solver.mansion.private.deals import Claims, Deals
from werewolf_solver.mansion.private.reply import (
    Reply,
    first_labels,
    noting_execution,
    noting_report,
    outliving,
    situation_of,
    write_chances,
)
from werewolf_solver.mansion.private.rules import (
    DAY,
    NIGHT,
    NO_SIDE,
    Board,
    kernel_rules,
    new_board,
    winner,
)


class _View(NamedTuple):
    """All that the liars keep in mind, by letter. Strangers count as claiming Villager."""

    claims: tuple[int, ...]
    world: int
    memory: int
    labels: int

    @property
    def board(self) -> Board:
        return new_board(len(self.claims), as_seat_list(self.claims), IN_ORDER)

    def lettered(self, order: list[int]) -> "_View":
        """The view of these players alone, in this order."""
        labels = unpacked(self.labels, len(self.claims))
        roles = (self.world >> seat & (1 | 1 << FOX_AT) for seat in order)
        return _View(
            tuple(self.claims[seat] for seat in order),
            sum(role << letter for letter, role in enumerate(roles)),
            self.memory,
            as_seat_list(labels[seat] for seat in order),
        )


def write_reply(
    config: MansionConfig, claims: Claims, deals: Deals, reply: Reply, table: StepTable
) -> None:
    """Write the whole table."""
    writer, seats, rows = _ReplyWriter(config, reply, table), range(len(claims.words)), []
    for stance, chance in enumerate(reply.stances.tolist()):
        start, world, _ = deals.rows[deals.first[stance]].tolist()
        ours = members(world & SEATS) + members(world >> FOX_AT)
        order = ours + [seat for seat in seats if seat not in ours]
        names = claims.starts[start].names
        said = [Fact(say.CLAIMS, seat, word=claims.words[seat]) for seat in ours]
        said += [Fact(say.NAMES, seat, names[seat]) for seat in ours if names[seat] != NOBODY]
        words = (WORDS.index(claims.words[seat]) if seat in ours else VILLAGER for seat in seats)
        view = _View(tuple(words), world, 0, first_labels(names, world)).lettered(order)
        do = renamed(said, {seat: letter for letter, seat in enumerate(order)})
        rows.append(writer.row_to(DAY, view, 0)._replace(chance=chance, do=do))
    roles = [role for role in cards(config) if role not in VILLAGE_ROLES]
    when = tuple(Fact(say.IS, letter, word=role) for letter, role in enumerate(roles))
    table.start.append(Case(when, tuple(rows)))


class _ReplyWriter:
    def __init__(self, config: MansionConfig, reply: Reply, table: StepTable) -> None:
        self._config, self._reply, self._table = config, reply, table
        self._rules = kernel_rules(config)
        self.row_to, self._step = cache(self._row_to), cache(self._write)
        self._words = cache(self._words_in)

    def _row_to(self, phase: int, view: _View, dead: int) -> Choice:
        """The row with no move that forgets the dead, sorts the letters and goes to a step."""
        board, world = view.board, view.world
        if not (board.seers | board.mediums) & liars(world) & ~dead:
            return Choice()
        labels = unpacked(view.labels, board.seats)
        order = sorted(
            members((1 << board.seats) - 1 & ~dead),
            key=lambda seat: (
                -(world >> seat & (1 | 1 << FOX_AT)),
                view.claims[seat],
                labels[seat],
            ),
        )
        letters = () if order == list(range(board.seats)) else tuple(order)
        return Choice(1, (), letters, self._step(phase, view.lettered(order)))

    def _write(self, phase: int, view: _View) -> int | None:
        return self._table.add(self._executions(view) if phase == DAY else self._attacks(view))

    def _executions(self, view: _View) -> Iterator[Case]:
        board, world = view.board, view.world
        for seat in range(board.seats):
            if winner(self._rules, board, world, 1 << seat) != NO_SIDE:
                continue
            shown: list[tuple[Facts, Board]] = [((), board)]
            if self._config.reveal_roles and not liars(world) >> seat & 1:
                shown = [
                    (
                        (Fact(say.IS, seat, word=role),),
                        board._replace(claims=board.claims | WORDS.index(role) << 4 * seat),
                    )
                    for role in VILLAGE_ROLES
                    if role in cards(self._config)
                ]
            for role_facts, seen in shown:
                memory, labels = noting_execution(
                    self._rules, seen, world, view.memory, view.labels, seat
                )
                row = self.row_to(NIGHT, view._replace(memory=memory, labels=labels), 1 << seat)
                yield Case(tuple(sorted([Fact(say.EXECUTE, seat), *role_facts])), (row,))

    def _attacks(self, view: _View) -> Iterator[Case]:
        """The default attack, for each way to send the false Seers and each lock."""
        board, world = view.board, view.world
        everyone, seers = range(board.seats), members(board.seers)
        strangers = members((1 << board.seats) - 1 & ~liars(world))
        locks = [*(strangers if self._config.visible_guard else []), NOBODY]
        for targets in product(*([to for to in everyone if to != seat] for seat in seers)):
            orders = dict(zip(seers, targets, strict=True))
            dawn = self._table.add(self._dawns(view, orders, strangers))
            sent = [Fact(say.SENT, seat, to) for seat, to in orders.items()]
            for locked in locks:
                victims = [seat for seat in strangers if seat != locked] or members(world >> FOX_AT)
                lock = [] if locked == NOBODY else [Fact(say.LOCKED, locked)]
                rows = [Choice(1 / len(victims), (Fact(say.ATTACK, v),), (), dawn) for v in victims]
                if rows:
                    yield Case(tuple(sorted(sent + lock)), tuple(rows))

    def _dawns(self, view: _View, orders: dict[int, int], strangers: list[int]) -> Iterator[Case]:
        killed = [0, *(1 << seat for seat in strangers)]
        for dead in (one | fox for fox in sorted({0, view.world >> FOX_AT}) for one in killed):
            if winner(self._rules, view.board, view.world, dead) == NO_SIDE:
                yield Case((say.deaths(members(dead)),), tuple(self._reports(view, orders, dead)))

    def _reports(self, view: _View, orders: dict[int, int], dead: int) -> Iterator[Choice]:
        board, world = view.board, view.world
        speakers = [(s, orders.get(s, s)) for s in members((board.seers | board.mediums) & ~dead)]
        options = [
            self._words(situation_of(board, world, view.memory, view.labels, dead, seat, target))
            for seat, target in speakers
        ]
        for drawn in product(*options):
            memory, labels, said = view.memory, view.labels, []
            for (seat, target), (word, _) in zip(speakers, drawn, strict=True):
                memory, labels = noting_report(board, memory, labels, seat, target, word)
                said.append(Fact(say.SAYS, seat, word=WORDS[word]))
            memory, labels = outliving(board, world, dead, memory, labels)
            row = self.row_to(DAY, view._replace(memory=memory, labels=labels), dead)
            chance = round(prod(share for _, share in drawn), 14)
            yield row._replace(chance=chance, do=tuple(said))

    def _words_in(self, situation: int) -> list[tuple[int, float]]:
        chances = np.zeros(len(WORDS))
        write_chances(self._reply, situation, chances)
        return [(word, chance) for word, chance in enumerate(chances.tolist()) if chance]
