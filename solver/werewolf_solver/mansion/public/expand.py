"""From a state's outcomes to its branches: one for each thing that the Village can see."""

from typing import NamedTuple

import numpy as np

from werewolf_solver.engine.jit import inner, kernel
from werewolf_solver.mansion.bits.records import Ints, Records, intern, sized_for
from werewolf_solver.mansion.bits.worlds import SEATS, count, entry, with_entry
from werewolf_solver.mansion.public.rules import Rules
from werewolf_solver.mansion.public.stages import (
    SLOT_CHOICE,
    SLOT_HABIT,
    SLOT_WAYS,
    VICTORY,
    stage_of,
)
from werewolf_solver.mansion.public.state import DAWN, DAY, NIGHT, WON, add_state, state_at

_KEY_HEADER = 3


class Piece(NamedTuple):
    """Some states' share of each column of a `Graph`, with sizes in place of ranges."""

    state_worlds: Ints
    state_actions: Ints
    state_branches: Ints
    state_infosets: Ints
    action_links: Ints
    link_branch: Ints
    branch_entries: Ints
    branch_child: Ints
    branch_copies: Ints
    branch_seen: Ints
    branch_seats: Ints
    entry_slot: Ints
    entry_world: Ints
    infoset_slots: Ints
    infoset_world: Ints
    slot_ways: Ints
    slot_habit: Ints


@kernel
def _empty() -> list[int]:
    return [0 for _ in range(0)]


@kernel
def expand(rules: Rules, states: Records, numbers: Ints, budget: int) -> tuple[Records, Piece]:
    """Expand the first of these states, until `budget` outcomes have been looked at."""
    state_worlds, state_actions, state_branches = _empty(), _empty(), _empty()
    state_infosets, action_links, link_branch = _empty(), _empty(), _empty()
    branch_entries, branch_child, branch_copies = _empty(), _empty(), _empty()
    branch_seen, branch_seats, entry_slot, entry_world = _empty(), _empty(), _empty(), _empty()
    infoset_slots, infoset_world, slot_ways, slot_habit = _empty(), _empty(), _empty(), _empty()

    for number in numbers:
        state = state_at(states, number)
        actions, outcomes, slots = stage_of(rules, state)
        infosets = len(infoset_world)
        for slot in range(len(slots)):
            if _opens_infoset(slots, slot):
                infoset_world.append(slots[slot, 0])
                infoset_slots.append(0)
            infoset_slots[-1] += 1
            slot_ways.append(slots[slot, SLOT_WAYS])
            slot_habit.append(slots[slot, SLOT_HABIT])

        # Orders that lead to the very same outcomes share a branch.
        branches = sized_for(len(outcomes), (_KEY_HEADER + 2) * len(outcomes))
        key = np.empty(_KEY_HEADER + 2 * len(outcomes), np.int64)
        phase = NIGHT if state.phase == DAY else DAWN if state.phase == NIGHT else DAY
        begin = 0
        for action in range(len(actions)):
            twins, end, links = actions[action, 1], actions[action, 3], len(link_branch)
            for first in range(begin, end):
                seen = outcomes[first, 0]
                if seen < 0:
                    continue
                size = _gather(outcomes[first:end], key[_KEY_HEADER:])
                dead = seen & SEATS
                key[0], key[1], key[2] = seen, twins, _unbarred(actions[action, 2], dead)
                known = branches.size[0]
                link_branch.append(intern(branches, key[: _KEY_HEADER + 2 * size]))
                if link_branch[-1] < known:
                    continue
                worlds = np.empty(size, np.int64)
                for at in range(size):
                    entry_slot.append(key[_KEY_HEADER + 2 * at])
                    worlds[at] = key[_KEY_HEADER + 2 * at + 1]
                child, new_seats = WON, 0
                if seen != VICTORY:
                    living = (1 << state.seats) - 1 & ~dead
                    states, child, new_seats = add_state(
                        states, phase, living, twins & living, state.claims, key[2], worlds
                    )
                for world in worlds:
                    entry_world.append(int(world))
                branch_entries.append(size)
                branch_child.append(child)
                branch_copies.append(_like_deaths(twins, dead))
                branch_seen.append(seen)
                branch_seats.append(new_seats)
            action_links.append(len(link_branch) - links)
            begin = end

        state_worlds.append(len(state.worlds))
        state_actions.append(len(actions))
        state_branches.append(branches.size[0])
        state_infosets.append(len(infoset_world) - infosets)
        budget -= len(outcomes)
        if budget < 0:
            break
    return states, Piece(
        np.array(state_worlds),
        np.array(state_actions),
        np.array(state_branches),
        np.array(state_infosets),
        np.array(action_links),
        np.array(link_branch),
        np.array(branch_entries),
        np.array(branch_child),
        np.array(branch_copies),
        np.array(branch_seen),
        np.array(branch_seats),
        np.array(entry_slot),
        np.array(entry_world),
        np.array(infoset_slots),
        np.array(infoset_world),
        np.array(slot_ways),
        np.array(slot_habit),
    )


@inner
def _opens_infoset(slots: Ints, slot: int) -> bool:
    opens = slot == 0
    for column in range(SLOT_CHOICE):
        opens |= slots[slot, column] != slots[slot - 1, column]
    return opens


@inner
def _gather(outcomes: Ints, pairs: Ints) -> int:
    """Take the outcomes that look like the first: copy their slots and worlds, and strike them."""
    seen, size = outcomes[0, 0], 0
    for row in range(len(outcomes)):
        if outcomes[row, 0] == seen:
            pairs[2 * size], pairs[2 * size + 1] = outcomes[row, 1], outcomes[row, 2]
            outcomes[row, 0] = -1
            size += 1
    return size


@inner
def _unbarred(barred: int, dead: int) -> int:
    for seat in range(15):
        if (dead >> seat | dead >> entry(barred, seat)) & 1:
            barred = with_entry(barred, seat, seat)
    return barred


@inner
def _like_deaths(twins: int, dead: int) -> int:
    """How many sets of deaths differ from this one only among the twins."""
    size = count(twins)
    return (1, size, size * (size - 1) // 2)[count(twins & dead)]
