"""The Village's plan for one claim profile, as steps."""

from collections import defaultdict
from itertools import product

import numpy as np

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOBODY, Fact, Facts
from werewolf_solver.formats.step_table import Case, StepTable
from werewolf_solver.mansion.bits.worlds import WORDS, as_seat_list
from werewolf_solver.mansion.public.stages import (
    NEWS_AT,
    mark_fitting,
    report_answers,
    stage_of,
    widest_reports,
)
from werewolf_solver.mansion.public.state import DAWN, DAY, State
from werewolf_solver.mansion.public.wording import (
    Exit,
    Seating,
    Strategy,
    Writer,
    describe,
    members,
    seat_list,
    twin_swaps,
)


def write_plan(strategy: Strategy, table: StepTable) -> None:
    """Add the plan's `start` rows and every step that it can reach."""
    writer, claims = _PlanWriter(strategy, table), strategy.atlas.opening.claims
    for branch, names in enumerate(strategy.atlas.patterns):
        heard = [Fact(say.CLAIMS, seat, word=claim) for seat, claim in enumerate(claims)]
        heard += [Fact(say.NAMES, seat, to) for seat, to in enumerate(names) if to != NOBODY]
        row = writer.follow(0, branch, len(claims)).row(len(claims))
        table.start.append(Case(tuple(sorted(heard)), (row,)))


def first_execution(strategy: Strategy) -> dict[str, float] | None:
    """The chance of executing each claimed role on day 1, after the first pattern of names."""
    atlas, nodes = strategy.atlas, strategy.nodes
    if not atlas.patterns:
        return None
    node = nodes.child[0]
    state = atlas.state(nodes.state[node])
    claims = seat_list(state.claims, state.seats)
    chances = strategy.chances[nodes.actions[node] : nodes.actions[node + 1]]
    mix: dict[str, float] = defaultdict(float)
    for seat, chance in zip(stage_of(atlas.rules, state).actions[:, 0], chances, strict=True):
        if chance:
            mix[WORDS[claims[seat]]] += float(chance)
    return mix


class _PlanWriter(Writer):
    def write_node(self, node: int, state: State) -> Exit:
        if state.phase == DAWN:
            return self._hear_reports(node, state)
        actions = stage_of(self.atlas.rules, state).actions.tolist()
        chances = self.chances[self.nodes.actions[node] : self.nodes.actions[node + 1]].tolist()
        rows = []
        for action, ((move, left, _, _), chance) in enumerate(zip(actions, chances, strict=True)):
            if not chance:
                continue
            images: list[tuple[Seating, Facts]]
            if state.phase == DAY:
                images = [(s, (Fact(say.EXECUTE, s[move]),)) for s in twin_swaps(state, left)]
            else:
                images = self.order_images(state, move, left)
            onward = self.after_deaths(node, state, action, left, dawn=state.phase != DAY)
            if not images[0][1]:
                return onward
            rows += [onward.after(s).row(state.seats, chance / len(images), do) for s, do in images]
        note = describe("Day" if state.phase == DAY else "Night", state)
        return self.step(state, [Case((), tuple(rows))], note)

    def _hear_reports(self, node: int, state: State) -> Exit:
        """Read every set of reports as one worth making that fits all of its worlds.

        An answer that is true in no world fits fewer worlds than any other, so each reporter's
        last answer can stand for "anything else", and is left unsaid.
        """
        answers = [members(mask) for mask in report_answers(state).tolist()]
        widest = widest_reports(state)[1]
        branches = {seen >> NEWS_AT: branch for branch, seen in self.sights(node, 0)}
        fits = np.empty(len(state.worlds), np.int64)
        cases = []
        for words in product(*(options or [0] for options in answers)):
            mark_fitting(state, as_seat_list(words), fits)
            if not fits.any():
                continue
            onward = self.follow(node, branches[int((widest >= fits).all(1).argmax())], state.seats)
            if len(widest) == 1:
                return onward
            said = (seat for seat, word in enumerate(words) if word in answers[seat][:-1])
            when = tuple([Fact(say.SAYS, seat, word=WORDS[words[seat]]) for seat in said])
            cases.append(Case(when, (onward.row(state.seats),)))
        return self.step(state, cases)
