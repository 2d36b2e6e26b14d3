"""A reply as the adversary's table. Its letters follow the marks, with the strangers last."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import NOBODY, VILLAGE_ROLES, Fact, Facts, renamed
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.bits.worlds import FOX_AT, IN_ORDER, SEATS, VILLAGER, WORDS
from werewolf_solver.mansion.private.deals import Claims, Deals
from werewolf_solver.mansion.private.marks import (
    STRANGER,
    lies,
    see_deaths,
    see_orders,
    singled_out,
)
from werewolf_solver.mansion.private.reply import (
    ATTACK,
    DAWN,
    EXECUTION,
    ORDERS,
    SILENT,
    TURNS,
    Reply,
)
from werewolf_solver.mansion.private.rules import MAX_PLAYERS, Board, kernel_rules, new_board
from werewolf_solver.mansion.public.wording import members, seat_list


class _View(NamedTuple):
    """By letter: the marks, and the claims of one's own side. Strangers count as Villagers."""

    marks: int
    claims: tuple[int, ...]

    @property
    def board(self) -> Board:
        return new_board(len(self.claims), _packed(self.claims), IN_ORDER)


def write_reply(
    config: MansionConfig, claims: Claims, deals: Deals, reply: Reply, table: StepTable
) -> None:
    """Write the whole table."""
    writer, seats, rows = _ReplyWriter(config, reply, table), len(claims.words), []
    for stance, chance, step in writer.edges(len(reply.first) - 2):
        start, world, marks = deals.rows[deals.first[stance]].tolist()
        ours = members(world & SEATS) + members(world >> FOX_AT)
        order = ours + [seat for seat in range(seats) if seat not in ours]
        names = claims.starts[start].names
        said = [Fact(say.CLAIMS, seat, word=claims.words[seat]) for seat in ours]
        said += [Fact(say.NAMES, seat, names[seat]) for seat in ours if names[seat] != NOBODY]
        view = _View(
            _packed(tuple(seat_list(marks, seats)[seat] for seat in order)),
            tuple(WORDS.index(claims.words[seat]) if seat in ours else VILLAGER for seat in order),
        )
        do = renamed(said, {seat: letter for letter, seat in enumerate(order)})
        rows.append(writer.row_to(EXECUTION, step, view, 0)._replace(chance=chance, do=do))
    roles = [role for role in cards(config) if role not in VILLAGE_ROLES]
    when = tuple(Fact(say.IS, letter, word=role) for letter, role in enumerate(roles))
    table.start.append(Case(when, tuple(rows)))


def _packed(values: tuple[int, ...]) -> int:
    return sum(value << 4 * seat for seat, value in enumerate(values))


class _ReplyWriter:
    def __init__(self, config: MansionConfig, reply: Reply, table: StepTable) -> None:
        self._config, self._reply, self._table = config, reply, table
        self._rules = kernel_rules(config)
        self._steps: dict[tuple[int, int, _View], int | None] = {}

    def edges(self, step: int) -> list[tuple[int, float, int]]:
        """A step's events or moves, with their chances and next steps."""
        first, *columns = self._reply
        span = slice(first[step], first[step + 1])
        return list(zip(*(column[span].tolist() for column in columns), strict=True))

    def row_to(self, turn: int, step: int, view: _View, dead: int) -> Choice:
        """The row with no move that forgets the dead, sorts the letters and goes to a step."""
        if step == SILENT:
            return Choice()
        seats = len(view.claims)
        marks, living = seat_list(view.marks, seats), members((1 << seats) - 1 & ~dead)
        order = tuple(sorted(living, key=lambda seat: (marks[seat] == STRANGER, marks[seat])))
        after = _View(
            _packed(tuple(marks[seat] for seat in order)),
            tuple(view.claims[seat] for seat in order),
        )
        key = turn % TURNS, step, after
        if key not in self._steps:
            self._steps[key] = self._write(*key)
        return Choice(1, (), () if order == tuple(range(seats)) else order, self._steps[key])

    def _write(self, turn: int, step: int, view: _View) -> int | None:
        if turn in (EXECUTION, ORDERS, DAWN):
            leads_to = {event: after for event, _, after in self.edges(step)}
            sights = self._orders(view) if turn == ORDERS else self._deaths(turn, view)
            cases = [
                Case(
                    when,
                    (self.row_to(turn + 1, leads_to[event], view._replace(marks=marks), dead),),
                )
                for when, dead, (event, marks) in sights
                if event in leads_to
            ]
        else:
            moves = self._attacks if turn == ATTACK else self._reports
            cases = [Case((), tuple(moves(step, view)))]
        if len(cases) == 1 and cases[0] == Case((), (Choice(next=cases[0].choices[0].next),)):
            return cases[0].choices[0].next
        return self._table.add(cases)

    def _deaths(self, turn: int, view: _View) -> Iterator[tuple[Facts, int, tuple[int, int]]]:
        """Each way to see an execution or a dawn: in words, its dead, and its event and marks."""
        roles = dict.fromkeys(cards(self._config)) if self._config.reveal_roles else {"": None}
        for number in (1,) if turn == EXECUTION else (0, 1, 2):
            for seats in combinations(range(len(view.claims)), number):
                fact = Fact(say.EXECUTE, seats[0]) if turn == EXECUTION else say.deaths(seats)
                dead = sum(1 << seat for seat in seats)
                for words in product(roles, repeat=number):
                    shown = [
                        Fact(say.IS, s, word=w) for s, w in zip(seats, words, strict=True) if w
                    ]
                    told = sum(WORDS.index(f.word) + 1 << MAX_PLAYERS + 4 * f.seat for f in shown)
                    yield tuple(sorted([fact, *shown])), dead, see_deaths(view.marks, dead | told)

    def _orders(self, view: _View) -> Iterator[tuple[Facts, int, tuple[int, int]]]:
        """The same for the orders of one's own side, and the lock."""
        board = view.board
        sent = board.seers | board.knights
        everyone = range(board.seats)
        targets = [[to for to in everyone if (to != seat) == sent >> seat & 1] for seat in everyone]
        locks: list[tuple[list[Fact], int]] = [([], 0)]
        if self._config.visible_guard:
            locks = [
                ([Fact(say.UNLOCKED)], 0),
                *(([Fact(say.LOCKED, s)], 1 << s) for s in everyone),
            ]
        for orders, (lock, locked) in product(product(*targets), locks):
            when = [Fact(say.SENT, seat, orders[seat]) for seat in members(sent)]
            yield (
                tuple(sorted(when + lock)),
                0,
                see_orders(view.marks, sent, _packed(orders), locked),
            )

    def _attacks(self, step: int, view: _View) -> Iterator[Choice]:
        marks = seat_list(view.marks, len(view.claims))
        for mark, chance, after in self.edges(step):
            for seat in (seat for seat, borne in enumerate(marks) if borne == mark):
                row = self.row_to(
                    DAWN, after, view._replace(marks=singled_out(view.marks, seat)), 0
                )
                yield row._replace(chance=chance / marks.count(mark), do=(Fact(say.ATTACK, seat),))

    def _reports(self, step: int, view: _View) -> Iterator[Choice]:
        board = view.board
        reporters = board.seers | board.mediums
        for way, chance, after in self.edges(step):
            heard = lies(self._rules, board, view.marks, reporters, way)
            words = seat_list(heard >> MAX_PLAYERS, board.seats)
            said = [
                Fact(say.SAYS, seat, word=WORDS[words[seat] - 1]) for seat in members(reporters)
            ]
            yield self.row_to(EXECUTION, after, view, 0)._replace(chance=chance, do=tuple(said))
