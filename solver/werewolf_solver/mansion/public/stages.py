"""The rules on one public state: what each choice of each side leads to, world by world.

Every state is one simultaneous move. By day only the Village has a choice, and at dawn only the
adversary. Outcomes that leave a hopeless world are left out: they are worth nothing.
"""

from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner, kernel, lean
from werewolf_solver.mansion.bits.records import Ints, intern, sized_for
from werewolf_solver.mansion.bits.worlds import (
    CLEARED,
    FOX_AT,
    IN_ORDER,
    KNIGHT,
    MEDIUM,
    MEDIUM_FOUND_AT,
    ROLE_BITS,
    SEATS,
    SEER,
    SEER_FOUND_AT,
    WEREWOLF,
    claiming,
    count,
    entry,
    liars,
    lowest,
    moved,
    night_deaths,
    role_of,
    with_entry,
    without,
)
from werewolf_solver.mansion.public.orders import ordered_seats, orders_at
from werewolf_solver.mansion.public.rules import Rules, is_hopeless
from werewolf_solver.mansion.public.state import DAWN, DAY, State, all_worlds, orbit_size

NEWS_AT: Final = 16
"""What is seen is the mask of the dead and, from here, three bits for each role or report."""
VICTORY: Final = 1 << 62
UNLOCKED: Final = 15
SLOT_COLUMNS: Final = 7
SLOT_CHOICE, SLOT_WAYS, SLOT_HABIT = 4, 5, 6


class Stage(NamedTuple):
    """One state's move, as three tables."""

    actions: Ints
    """The Village's choices: the executed seat or the seat list of orders; the twins that are
    left; the guards not to repeat; and where its outcomes end."""
    outcomes: Ints
    """What is seen, the adversary's slot, and the next world."""
    slots: Ints
    """The adversary's choices: the kept world's index; what it sees (the world, its own orders
    and the lock); the attacked seat or the reports; how many cases share the slot's weight; and its
    weight under the default attacks."""


@kernel
def stage_of(rules: Rules, state: State) -> Stage:
    """The move at a state."""
    if state.phase == DAY:
        return _day(rules, state)
    return _dawn(state) if state.phase == DAWN else _night(rules, state)


@inner
def _put(table: Ints, row: int, values: tuple[int, ...]) -> int:
    for column, value in enumerate(values):
        table[row, column] = value
    return row + 1


@inner
def _seen(rules: Rules, world: int, claims: int, dead: int) -> int:
    seen, shift = dead, NEWS_AT
    while rules.reveal_roles and dead:
        seen |= role_of(world, claims, lowest(dead)) << shift
        dead &= dead - 1
        shift += 3
    return seen


@kernel
def _day(rules: Rules, state: State) -> Stage:
    _, seats, twins, claims, barred, kept_worlds = state
    worlds, kept = all_worlds(state)
    seers, knights = claiming(claims, seats, SEER), claiming(claims, seats, KNIGHT)
    mediums = claiming(claims, seats, MEDIUM)
    slots = np.empty((len(kept_worlds), SLOT_COLUMNS), np.int64)
    for at, world in enumerate(kept_worlds):
        _put(slots, at, (at, world, IN_ORDER, UNLOCKED, 0, orbit_size(world, twins), 1))

    actions, outcomes = np.empty((seats, 4), np.int64), np.empty((seats * len(worlds), 3), np.int64)
    taken = used = 0
    for seat in range(seats):
        dead = 1 << seat
        if seat and twins & dead:
            continue
        living = (1 << seats) - 1 & ~dead
        for at, world in enumerate(worlds):
            after, seen = without(world, dead), _seen(rules, world, claims, dead)
            if not after:
                seen = VICTORY
            elif is_hopeless(rules, 1, after, living, seers, knights):
                continue
            elif mediums & living & ~liars(after):
                found = role_of(world, claims, seat)
                if rules.medium_by_side and found != WEREWOLF:
                    found = CLEARED
                after |= found << MEDIUM_FOUND_AT
            used = _put(outcomes, used, (seen, kept[at], after))
        taken = _put(actions, taken, (seat, twins & ~dead, barred, used))
    return Stage(actions[:taken], outcomes[:used], slots)


@lean
def adversary_view(
    world: int, twins: int, orders: int, own: int, lock: int
) -> tuple[int, int, int]:
    """Reseat the twins in an order that depends only on what the adversary sees at night.

    `own` masks its members whose orders it heeds. Returns the new seats, those orders under them,
    and the mask of the new seats of the twins that it cannot tell apart.
    """
    new_seats, own_orders, left = IN_ORDER, IN_ORDER, twins
    while own:
        seat = lowest(own)
        own &= own - 1
        new_seats, left = _seat_next(new_seats, twins, left, 1 << entry(orders, seat))
        own_orders = with_entry(own_orders, seat, entry(new_seats, entry(orders, seat)))
    for mask in (1 << lock, world & SEATS, world >> FOX_AT & SEATS):
        new_seats, left = _seat_next(new_seats, twins, left, mask)
    alike = twins & ~(twins >> count(left))
    return _seat_next(new_seats, twins, left, left)[0], own_orders, alike


@inner
def _seat_next(new_seats: int, twins: int, left: int, mask: int) -> tuple[int, int]:
    while left & mask:
        seat = lowest(left & mask)
        new_seats = with_entry(new_seats, seat, count(twins) - count(left))
        left &= ~(1 << seat)
    return new_seats, left


@kernel
def _night(rules: Rules, state: State) -> Stage:
    _, seats, twins, claims, _, _ = state
    worlds, kept = all_worlds(state)
    everyone, ordered = (1 << seats) - 1, ordered_seats(rules, state)
    seers, knights = claiming(claims, seats, SEER), claiming(claims, seats, KNIGHT)
    mediums = claiming(claims, seats, MEDIUM)
    all_orders = orders_at(rules, state, ordered)
    most = len(all_orders) * len(worlds)
    actions, outcomes = (
        np.empty((len(all_orders), 4), np.int64),
        np.empty((most * seats, 3), np.int64),
    )
    slots, first_slots = np.empty((most * seats, SLOT_COLUMNS), np.int64), np.empty(most, np.int64)
    views, view = sized_for(most, 3 * most), np.empty(3, np.int64)
    used = filled = 0
    for taken, orders in enumerate(all_orders):
        left, barred = twins, IN_ORDER
        for seat in range(seats):
            if ordered >> seat & 1:
                left &= ~(1 << entry(orders, seat))
                if knights >> seat & 1 and not rules.repeat_guard:
                    barred = with_entry(barred, seat, entry(orders, seat))
        for at, world in enumerate(worlds):
            seer, knight = seers & ~liars(world), knights & ~liars(world)
            looked = 1 << entry(orders, lowest(seer)) if seer else 0
            guarded = 1 << entry(orders, lowest(knight)) if knight else 0
            lock = lowest(guarded) if rules.visible_guard and guarded else UNLOCKED
            prey = everyone & ~world & ~(1 << lock)

            new_seats, own, alike = adversary_view(
                world, twins, orders, ordered & liars(world), lock
            )
            view[0], view[1] = moved(world, new_seats), own
            view[2] = lock if lock == UNLOCKED else entry(new_seats, lock)
            choices = everyone & ~view[0] & ~(1 << view[2]) & ~(alike & (alike - 1))
            known = views.size[0]
            number = intern(views, view)
            if number == known:
                first_slots[number] = filled
                honest = choices & ~liars(view[0])
                usual = honest & knights or honest & seers or honest & mediums or honest
                for seat in range(seats):
                    if choices >> seat & 1:
                        like = count(alike) if alike >> seat & 1 else 1
                        ways, habit = orbit_size(world, twins) * like, like * (usual >> seat & 1)
                        row = (kept[at], view[0], own, view[2], seat, ways, habit)
                        filled = _put(slots, filled, row)

            for attacked in range(seats):
                dead = night_deaths(world, 1 << attacked, looked, guarded)
                if not prey >> attacked & 1 or not _are_first(dead, left):
                    continue
                after, living = without(world, dead), everyone & ~dead
                if is_hopeless(rules, 0, after, living, seers, knights):
                    continue
                if seer & living:
                    after |= (WEREWOLF if looked & world else CLEARED) << SEER_FOUND_AT
                if mediums & living & ~liars(after):
                    after |= world >> MEDIUM_FOUND_AT << MEDIUM_FOUND_AT
                choice = entry(new_seats, attacked)
                choice = lowest(alike) if alike >> choice & 1 else choice
                slot = first_slots[number] + count(choices & (1 << choice) - 1)
                used = _put(outcomes, used, (_seen(rules, world, claims, dead), slot, after))
        _put(actions, taken, (orders, left, barred, used))
    return Stage(actions, outcomes[:used], slots[:filled])


@inner
def _are_first(dead: int, twins: int) -> bool:
    """Whether the dead twins are the first ones: those deaths stand for all like them."""
    spared = twins & ~dead
    return not spared or dead & twins < spared & -spared


@kernel
def report_answers(state: State) -> Ints:
    """For each seat, the mask of the answers that it gives truly in some world."""
    answers = np.zeros(state.seats, np.int64)
    for world in state.worlds:
        for seat in range(state.seats):
            claim = entry(state.claims, seat)
            if (claim == SEER or claim == MEDIUM) and not liars(world) >> seat & 1:
                answers[seat] |= 1 << (
                    world >> (SEER_FOUND_AT if claim == SEER else MEDIUM_FOUND_AT) & 7
                )
    return answers


@lean
def mark_fitting(state: State, reports: int, fits: Ints) -> None:
    """Set `fits` to whether, in each kept world, the true Seer and Medium say these reports."""
    seers = claiming(state.claims, state.seats, SEER)
    mediums = claiming(state.claims, state.seats, MEDIUM)
    for at, world in enumerate(state.worlds):
        fits[at] = 1
        for claimants, found_at in ((seers, SEER_FOUND_AT), (mediums, MEDIUM_FOUND_AT)):
            holder = claimants & ~liars(world)
            if holder and entry(reports, lowest(holder)) != world >> found_at & 7:
                fits[at] = 0


@kernel
def widest_reports(state: State) -> tuple[Ints, Ints]:
    """The seat lists of reports worth making, and the worlds that each fits.

    A lie whose worlds lie inside another's only tells the Village more, so it is left out.
    """
    answers = report_answers(state)
    total = 1
    for mask in answers:
        total *= max(1, count(mask))
    reports, fits = np.zeros(total, np.int64), np.empty((total, len(state.worlds)), np.int64)
    for number in range(total):
        digits = number
        for seat, mask in enumerate(answers):
            if mask:
                skipped, digits = digits % count(mask), digits // count(mask)
                for _ in range(skipped):
                    mask &= mask - 1
                reports[number] |= lowest(mask) << 4 * seat
        mark_fitting(state, reports[number], fits[number])

    kept = 0
    for number in range(total):
        needed = True
        for other in range(total):
            if needed and other != number and (other < kept or other > number):
                needed = not _inside(fits[number], fits[other])
        if needed:
            reports[kept] = reports[number]
            mark_fitting(state, reports[kept], fits[kept])
            kept += 1
    return reports[:kept], fits[:kept]


@inner
def _inside(inner: Ints, outer: Ints) -> bool:
    for at in range(len(inner)):
        if inner[at] > outer[at]:
            return False
    return True


@kernel
def _dawn(state: State) -> Stage:
    reports, fits = widest_reports(state)
    most = len(reports) * len(state.worlds)
    outcomes, slots = np.empty((most, 3), np.int64), np.empty((most, SLOT_COLUMNS), np.int64)
    used = 0
    for at, world in enumerate(state.worlds):
        for number, said in enumerate(reports):
            if fits[number, at]:
                _put(slots, used, (at, world, IN_ORDER, UNLOCKED, said, 1, 1))
                used = _put(outcomes, used, (number << NEWS_AT, used, world & ROLE_BITS))
    actions = np.empty((1, 4), np.int64)
    _put(actions, 0, (0, state.twins, state.barred, used))
    return Stage(actions, outcomes[:used], slots[:used])
