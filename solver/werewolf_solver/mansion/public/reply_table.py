"""The adversary's strategy as steps.

The steps are public, like the nodes, and each lists the worlds that can be the true one there. A
hopeless world is never listed: the default play wins it.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import numpy as np

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.deck import arrangements, cards
from werewolf_models.mansion.facts import NOBODY, Fact, Facts
from werewolf_solver.formats.step_table import Case, Choice, StepTable
from werewolf_solver.mansion.bits import worlds as bits
from werewolf_solver.mansion.bits.worlds import IN_ORDER, WORDS
from werewolf_solver.mansion.public import training
from werewolf_solver.mansion.public.opening import Names, Stance
from werewolf_solver.mansion.public.stages import (
    NEWS_AT,
    UNLOCKED,
    adversary_view,
    report_answers,
    stage_of,
    widest_reports,
)
from werewolf_solver.mansion.public.state import DAWN, DAY, State, all_worlds
from werewolf_solver.mansion.public.wording import (
    Exit,
    Strategy,
    Writer,
    describe,
    members,
    seat_list,
    twin_swaps,
)

Mix = list[tuple[int, float | Fraction]]
"""Attacked seats or seat lists of reports, with their chances."""


def write_reply(strategy: Strategy, table: StepTable) -> None:
    """Write the whole of the adversary's table."""
    writer, config = _ReplyWriter(strategy, table), strategy.atlas.opening.config
    ours = [role for role in cards(config) if role not in say.VILLAGE_ROLES]
    rows = []
    for stance, chance in zip(strategy.atlas.stances, strategy.chances.tolist(), strict=False):
        if chance:
            do = [Fact(say.CLAIMS, seat, word=claim) for seat, claim in enumerate(stance.claims)]
            do += [
                Fact(say.NAMES, seat, to) for seat, to in enumerate(stance.names) if to != NOBODY
            ]
            rows.append(Choice(chance, tuple(sorted(do)), (), writer.hear_claims(stance)))
    dealt = tuple(Fact(say.IS, seat, word=role) for seat, role in enumerate(ours))
    table.start.append(Case(dealt, tuple(rows)))


class _ReplyWriter(Writer):
    def __init__(self, strategy: Strategy, table: StepTable) -> None:
        super().__init__(strategy, table)
        lists = training.flatten(self.graph, self.nodes)
        self._live_worlds = np.zeros(self.nodes.worlds[-1], np.bool_)
        self._live_branches = np.zeros(len(self.nodes.child), np.bool_)
        training.mark_reachable(lists, self.chances > 0, self._live_worlds, self._live_branches)

    def is_used(self, node: int, branch: int) -> bool:
        return bool(self._live_branches[self.nodes.branches[node] + branch])

    def hear_claims(self, stance: Stance) -> int | None:
        """The step that seats the players by their claims."""
        opening = self.atlas.opening
        strangers = range(len(stance.claims), len(opening.claims))
        honest = cards(opening.config)[: len(strangers)]
        cases = []
        for roles in arrangements(honest):
            claims = stance.claims + roles
            seating = sorted(opening.seats, key=lambda s: say.VILLAGE_ROLES.index(claims[s]))
            heard = [
                Fact(say.CLAIMS, s, word=claims[s]) for s in strangers if claims[s] != say.VILLAGER
            ]
            namings: list[dict[int, int]] = [{}]
            if opening.namers:
                seer = claims.index(say.SEER, len(stance.claims))
                namings = [{seer: shown} for shown in strangers if shown != seer]
            for naming in namings:
                when = heard + [Fact(say.NAMES, *pair) for pair in naming.items()]
                named = dict(enumerate(stance.names)) | naming
                targets = (named.get(seat, NOBODY) for seat in seating)
                names = tuple(NOBODY if to == NOBODY else seating.index(to) for to in targets)
                onward = Exit(tuple(seating), self._shuffle_claimants(names))
                cases.append(Case(tuple(sorted(when)), (onward.row(len(claims)),)))
        return self.table.add(cases, "The claims")

    def _shuffle_claimants(self, names: Names) -> int | None:
        """Reseat those who claim alike by lot, so that no letter gives a liar away."""
        opening = self.atlas.opening
        pattern = opening.pattern_of(names)
        if pattern not in self.atlas.patterns:
            return None
        onward = self.follow(0, self.atlas.patterns.index(pattern), len(names))
        seatings = list(opening.seatings(names, pattern))
        chance = Fraction(1, len(seatings))
        return self.table.add(
            [Case((), tuple(onward.after(s).row(len(names), chance) for s in seatings))]
        )

    def write_node(self, node: int, state: State) -> Exit:
        stage = stage_of(self.atlas.rules, state)
        actions = stage.actions.tolist()
        if state.phase == DAY:
            return self._hear_execution(node, state, actions)
        mixes: dict[tuple[int, int, int], Mix] = defaultdict(list)
        chances = self.chances[self.nodes.slots[node] : self.nodes.slots[node + 1]].tolist()
        for (_, *view, choice, _, _), chance in zip(stage.slots.tolist(), chances, strict=True):
            if chance:
                mixes[view[0], view[1], view[2]].append((choice, chance))
        worlds, kept = all_worlds(state)
        live = self._live_worlds[self.nodes.worlds[node] + kept]
        listed = worlds[live].tolist()
        if state.phase == DAWN:
            return self._report(node, state, listed, mixes)
        onward = self._hear_orders(node, state, actions)
        cases = [
            Case(when, tuple([onward.row(state.seats, chance, do) for do, chance in attacks]))
            for world in listed
            for when, attacks in self._attacks(state, world, mixes)
        ]
        return self.step(state, cases, describe("Night", state))

    def _hear_execution(self, node: int, state: State, actions: list[list[int]]) -> Exit:
        cases = []
        for action, (seat, left, _, _) in enumerate(actions):
            onward = self.after_deaths(node, state, action, left, dawn=False)
            for seating in twin_swaps(state, left) if onward.step else ():
                when = (Fact(say.EXECUTE, seating[seat]),)
                cases.append(Case(when, (onward.after(seating).row(state.seats),)))
        return self.step(state, cases)

    def _hear_orders(self, node: int, state: State, actions: list[list[int]]) -> Exit:
        ordered = self.ordered(state)
        rows: dict[Facts, Choice] = {}
        for action, (orders, left, _, _) in enumerate(actions):
            onward = self.after_deaths(node, state, action, left, dawn=True)
            if not ordered:
                return onward
            for seating, given in self.order_images(state, orders, left):
                when = tuple([order for order in given if ordered >> order.seat & 1])
                rows[when] = onward.after(seating).row(state.seats)
        return self.step(state, [Case(when, (row,)) for when, row in rows.items() if row.next])

    def _attacks(
        self, state: State, world: int, mixes: dict[tuple[int, int, int], Mix]
    ) -> Iterator[tuple[Facts, list[tuple[Facts, float | Fraction]]]]:
        """The attacks in one world, for each set of own orders and each lock that it may see."""
        own = self.ordered(state) & bits.liars(world)
        barred = seat_list(state.barred, state.seats)

        def targets(seat: int) -> list[int]:
            return [to for to in range(state.seats) if to not in (seat, barred[seat])]

        knight = bits.claiming(state.claims, state.seats, bits.KNIGHT) & ~bits.liars(world)
        locks = (
            targets(bits.lowest(knight))
            if knight and self.atlas.rules.visible_guard
            else [UNLOCKED]
        )
        found = {}
        for lock, *sent in product(locks, *map(targets, members(own))):
            orders, seen = IN_ORDER, [] if lock == UNLOCKED else [Fact(say.LOCKED, lock)]
            for seat, to in zip(members(own), sent, strict=True):
                orders = bits.with_entry(orders, seat, to)
                seen.append(Fact(say.SENT, seat, to))
            new_seats, own_orders, alike = adversary_view(world, state.twins, orders, own, lock)
            new = seat_list(new_seats, state.seats)
            mix = mixes[
                bits.moved(world, new_seats), own_orders, lock if lock == UNLOCKED else new[lock]
            ]
            attacks: list[tuple[Facts, float | Fraction]] = []
            for choice, chance in mix:
                prey = members(alike) if alike >> choice & 1 else [choice]
                attacks += [((Fact(say.ATTACK, new.index(to)),), chance / len(prey)) for to in prey]
            found[tuple(seen)] = sorted(attacks)
        first = next(iter(found.values()))
        if all(attacks == first for attacks in found.values()):
            found = {(): first}
        for facts, attacks in found.items():
            yield tuple(sorted([*self._knowledge(state, world), *facts])), attacks

    def _report(
        self, node: int, state: State, worlds: list[int], mixes: dict[tuple[int, int, int], Mix]
    ) -> Exit:
        answers, claims = report_answers(state).tolist(), seat_list(state.claims, state.seats)
        reports = widest_reports(state)[0].tolist()

        def said(words: int, seats: list[int]) -> Facts:
            # Any claimant may say "Werewolf"; it serves for those whom nobody believes.
            numbers = [words >> 4 * s & 15 if answers[s] else bits.WEREWOLF for s in seats]
            return tuple(
                [Fact(say.SAYS, s, word=WORDS[n]) for s, n in zip(seats, numbers, strict=True)]
            )

        telling = [seat for seat, mask in enumerate(answers) if mask & mask - 1]
        exits = {
            said(reports[seen >> NEWS_AT], telling): self.follow(node, branch, state.seats)
            for branch, seen in self.sights(node, 0)
        }
        if len(exits) == 1:
            (onward,) = exits.values()
        else:
            onward = self.step(
                state, [Case(when, (way.row(state.seats),)) for when, way in exits.items()]
            )

        cases = []
        for world in worlds:
            liars = [s for s in members(bits.liars(world)) if claims[s] in (bits.SEER, bits.MEDIUM)]
            if liars:
                mix = mixes[bits.packed(world, state.twins), IN_ORDER, UNLOCKED]
                rows = tuple(
                    [onward.row(state.seats, chance, said(words, liars)) for words, chance in mix]
                )
                cases.append(Case(tuple(sorted(self._knowledge(state, world))), rows))
        if not cases:
            return onward
        return self.step(
            state, [*cases, Case((), (onward.row(state.seats),))], describe("Dawn", state)
        )

    def _knowledge(self, state: State, world: int) -> list[Fact]:
        """What tells one world from the others."""
        ours = members(bits.liars(world))
        facts = [Fact(say.IS, s, word=say.WEREWOLF if world >> s & 1 else say.FOX) for s in ours]
        facts.append(Fact(say.OURS_LIVE, word=str(len(ours))))
        findings = [(say.MEDIUM_FOUND, bits.MEDIUM, bits.MEDIUM_FOUND_AT)]
        if state.phase == DAWN:
            findings.append((say.SEER_FOUND, bits.SEER, bits.SEER_FOUND_AT))
        for kind, role, found_at in findings:
            if bits.claiming(state.claims, state.seats, role) & ~bits.liars(world):
                facts.append(Fact(kind, word=WORDS[world >> found_at & 7]))
        return facts
