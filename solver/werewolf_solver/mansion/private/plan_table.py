"""A plan as steps of the Village's table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, Fact, Facts
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.bits.worlds import SEER, WORDS, members
from werewolf_solver.mansion.graph.seating import unpacked
from werewolf_solver.mansion.graph.steps import describe
from werewolf_solver.mansion.private.deals import Claims
from werewolf_solver.mansion.private.plan import FIRST_EDGE, MOVE, Plan
from werewolf_solver.mansion.private.rules import DAY, DEAD, MAX_PLAYERS

_Heard = tuple[Facts, Choice]
"""The reports in seat order, and the row that they lead to."""


def write_plan(claims: Claims, plan: Plan, reveal_roles: bool, table: StepTable) -> None:
    """Add the plan's `start` rows and every step that it can reach."""
    writer = _PlanWriter(plan, reveal_roles, table)
    for start, (state, new_seats) in zip(claims.starts, plan.roots.tolist(), strict=True):
        heard = [Fact(say.CLAIMS, seat, word=word) for seat, word in enumerate(claims.words)]
        heard += [Fact(say.NAMES, seat, to) for seat, to in enumerate(start.names) if to != NOBODY]
        row = writer.row_to(state, new_seats, len(claims.words), 0)
        table.start.append(Case(tuple(sorted(heard)), (row,)))


class _PlanWriter:
    def __init__(self, plan: Plan, reveal_roles: bool, table: StepTable) -> None:
        self._plan, self._reveal_roles, self._table = plan, reveal_roles, table
        self._steps: dict[int, int | None] = {}
        self.row_to = cache(self._row_to)
        self._news = cache(_in_words)

    def _row_to(self, state: int, new_seats: int, seats: int, dead: int) -> Choice:
        """The row with no move that leads to a state."""
        if state not in self._steps:
            self._steps[state] = self._write_state(state)
        living = members((1 << seats) - 1 & ~dead)
        letters = tuple(sorted(living, key=unpacked(new_seats, seats).__getitem__))
        return Choice(1, (), () if letters == tuple(range(seats)) else letters, self._steps[state])

    def _write_state(self, state: int) -> int | None:
        plan = self._plan
        phase, seats, packed = plan.data[plan.starts[state] : plan.starts[state] + 3].tolist()
        claims, rows = unpacked(packed, seats), []
        for choice in range(plan.first_choice[state], plan.first_choice[state + 1]):
            move, chance = int(plan.choices[choice, MOVE]), round(float(plan.chances[choice]), 14)
            cases = list(self._cases(choice, phase, seats))
            do = (Fact(say.EXECUTE, move),) if phase == DAY else _orders(claims, move)
            if not do:
                return self._table.add(cases)
            if phase == DAY and cases and not self._reveal_roles:
                rows.append(cases[0].choices[0]._replace(chance=chance, do=do))
            else:
                rows.append(Choice(chance, do, (), self._table.add(cases)))
        note = describe(tuple([WORDS[claim] for claim in unpacked(packed, seats)]))
        return self._table.add([Case((), tuple(rows))], note)

    def _cases(self, choice: int, phase: int, seats: int) -> Iterator[Case]:
        """A case for all that may be heard after a choice."""
        plan = self._plan
        span = slice(*plan.choices[choice : choice + 2, FIRST_EDGE])
        by_deaths: dict[Facts, list[_Heard]] = defaultdict(list)
        edges = zip(plan.heard[span].tolist(), plan.edges[span].tolist(), strict=True)
        for heard, (state, new_seats) in edges:
            deaths, reports = self._news(heard, phase)
            by_deaths[deaths].append((reports, self.row_to(state, new_seats, seats, heard & DEAD)))
        for deaths, outcomes in by_deaths.items():
            for said, row in _shortest(outcomes):
                yield Case(tuple(sorted(deaths + said)), (row,))


def _in_words(heard: int, phase: int) -> tuple[Facts, Facts]:
    """The deaths with the roles that they show, and the reports."""
    dead = heard & DEAD
    shown, reports = [] if phase == DAY else [say.deaths(members(dead))], []
    for seat, word in enumerate(unpacked(heard >> MAX_PLAYERS, MAX_PLAYERS)):
        if word and dead >> seat & 1:
            shown.append(Fact(say.IS, seat, word=WORDS[word - 1]))
        elif word:
            reports.append(Fact(say.SAYS, seat, word=WORDS[word - 1]))
    return tuple(shown), tuple(reports)


def _orders(claims: tuple[int, ...], orders: int) -> Facts:
    targets = enumerate(unpacked(orders, len(claims)))
    kinds = [say.LOOKS if claim == SEER else say.GUARDS for claim in claims]
    return tuple(sorted([Fact(kinds[seat], seat, to) for seat, to in targets if to != seat]))


def _shortest(outcomes: list[_Heard]) -> tuple[_Heard, ...]:
    """The same rows under fewer conditions: each reporter's commonest case comes last, unsaid."""
    if len({row for _, row in outcomes}) == 1:
        return (((), outcomes[0][1]),)
    by_report: dict[Fact, list[_Heard]] = defaultdict(list)
    for reports, row in outcomes:
        by_report[reports[0]].append((reports[1:], row))
    rests = {report: _shortest(rest) for report, rest in by_report.items()}
    usual = Counter(rests.values()).most_common(1)[0][0]
    unusual = ((report, rest) for report, rest in rests.items() if rest != usual)
    return (*(((report, *said), row) for report, rest in unusual for said, row in rest), *usual)
