"""Laying out one node: its moves, edges and entries, and which of them are symmetric."""

import numpy as np

from werewolf_solver.engine.jit import kernel, lean
from werewolf_solver.mansion.bits.worlds import SEATS, entry, moved
from werewolf_solver.mansion.graph.records import Ints, position_in, sort_distinct
from werewolf_solver.mansion.sides.layout import (
    EDGES,
    ENTRIES,
    MOST_PER_NODE,
    MOVE,
    MOVES,
    Arrays,
    Rows,
    as_int,
)
from werewolf_solver.mansion.sides.rules import (
    FOX,
    FOX_BITS,
    FOX_KNOWN,
    LOCK_AT,
    NIGHT,
    WEREWOLVES,
    Rules,
    State,
    liar_moves,
    only,
    outcome,
    view_of,
    village_moves,
)
from werewolf_solver.mansion.sides.symmetry import canonical, moved_links, moved_words


@lean
def find_move(moves: Rows, low: int, high: int, view: int, sent: int, code: int) -> int:
    """The first of one side's moves, `low` to `high`, that is not before this one."""
    while low < high:
        middle = (low + high) >> 1
        move = moves[middle]
        if (move["view"], move["sent"], move["code"]) < (view, sent, code):
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _sent(state: State, side: int, view: int, plan: int) -> int:
    """The orders that a side sees before it moves."""
    return only(plan, view & SEATS) if state.stage == NIGHT and side == WEREWOLVES else 0


@kernel
def list_moves(rules: Rules, state: State, worlds: Ints) -> tuple[Rows, Ints]:
    """All sides' moves, and where each side's start. There are none if they would be too many."""
    plans = village_moves(rules, state)
    starts = np.zeros(4, np.int64)
    if len(plans) > MOST_PER_NODE:
        return np.empty(0, MOVE), starts
    listed = [(0, 0, plan, len(plans)) for plan in plans]
    for side in range(WEREWOLVES, FOX + 1):
        starts[side] = len(listed)
        locks = len(plans) if rules.visible_guard else 1
        views = np.empty(len(worlds) * locks, np.int64)
        for at in range(len(views)):
            views[at] = view_of(rules, state, side, worlds[at // locks], plans[at % locks])
        orders = np.empty(len(plans), np.int64)
        for view in views[: sort_distinct(views)]:
            codes = liar_moves(rules, state, side, view)
            for at in range(len(plans)):
                orders[at] = _sent(state, side, view, plans[at])
            for sent in orders[: sort_distinct(orders)]:
                for code in codes:
                    listed.append((view, sent, code, len(codes)))
            if len(listed) > MOST_PER_NODE:
                return np.empty(0, MOVE), starts
    starts[3] = len(listed)
    moves = np.empty(len(listed), MOVE)
    for at in range(len(listed)):
        move = moves[at]
        move["view"], move["sent"], move["code"], move["width"] = listed[at]
        move["tie"], move["witness"] = at, 0
    return moves, starts


@lean
def _first_move(
    rules: Rules, state: State, moves: Rows, starts: Ints, side: int, world: int, plan: int
) -> int:
    view = view_of(rules, state, side, world, plan)
    return find_move(moves, starts[side], starts[side + 1], view, _sent(state, side, view, plan), 0)


@lean
def most_per_plan(moves: Rows, starts: Ints, slots: int) -> int:
    """A bound on the entries that one move of the Village has."""
    for side in range(WEREWOLVES, FOX + 1):
        widest = 0
        for at in range(starts[side], starts[side + 1]):
            widest = max(widest, moves[at]["width"])
        slots *= widest
    return slots


@kernel
def write_edges(
    arrays: Arrays, rules: Rules, state: State, worlds: Ints, moves: Rows, starts: Ints
) -> None:
    """Append a node's edges, sorted by plan and outcome, and their entries. None has a child."""
    edges, entries, used = arrays.edges, arrays.entries, arrays.used
    most = most_per_plan(moves, starts, len(worlds))
    ways, outcomes = np.empty((most, 5), np.int64), np.empty(most, np.int64)
    first_edge = used[EDGES]
    for plan in range(starts[WEREWOLVES]):
        code, size = moves[plan]["code"], 0
        for slot in range(len(worlds)):
            world = worlds[slot]
            first = _first_move(rules, state, moves, starts, as_int(WEREWOLVES), world, code)
            fox_first = _first_move(rules, state, moves, starts, as_int(FOX), world, code)
            moves[first]["witness"] = moves[fox_first]["witness"] = slot
            for ours in range(first, first + moves[first]["width"]):
                for fox in range(fox_first, fox_first + moves[fox_first]["width"]):
                    lies = moves[ours]["code"] | moves[fox]["code"]
                    seen, after = outcome(rules, state, world, code, lies)
                    ways[size, 0], ways[size, 1], ways[size, 2] = slot, ours, fox
                    ways[size, 3], ways[size, 4], outcomes[size] = min(after, 0), seen, seen
                    size += 1
        for seen in outcomes[: sort_distinct(outcomes[:size])]:
            edge = edges[used[EDGES]]
            edge["seen"], edge["plan"], edge["entry"] = seen, plan, used[ENTRIES]
            edge["child"], edge["tie"], edge["copies"] = -1, used[EDGES] - first_edge, 0
            for at in range(size):
                if ways[at, 4] == seen:
                    way = entries[used[ENTRIES]]
                    way["source"], way["werewolves"] = ways[at, 0], ways[at, 1]
                    way["fox"], way["target"] = ways[at, 2], ways[at, 3]
                    used[ENTRIES] += 1
            edge["end"], edge["new_seats"] = used[ENTRIES], 0
            used[EDGES] += 1
    for at in range(len(moves)):
        arrays.moves[used[MOVES] + at] = moves[at]
    used[MOVES] += len(moves)


@kernel
def move_images(arrays: Arrays, source: int, target: int, new_seats: int, kept: int) -> Ints:
    """For each move of one node, the move of another that it becomes when the seats change.

    Only the `kept` bits of a view count.
    """
    here, there = arrays.nodes[source], arrays.nodes[target]
    others = arrays.moves[there["move"] :]
    images = np.empty(here["sides"][3], np.int64)
    for side in range(3):
        low, high = as_int(there["sides"][side]), as_int(there["sides"][side + 1])
        gives_orders = side == 0 and here["level"] % 3 == NIGHT
        for at in range(here["sides"][side], here["sides"][side + 1]):
            move = arrays.moves[here["move"] + at]
            lock = move["view"] >> LOCK_AT & 15
            view = moved(move["view"] & kept & ~(15 << LOCK_AT), new_seats)
            if lock:
                view |= entry(new_seats, lock - 1) + 1 << LOCK_AT
            if side == WEREWOLVES and not view & FOX_KNOWN:
                view &= ~FOX_BITS
            code = move["code"]
            code = moved_links(code, new_seats) if gives_orders else moved_words(code, new_seats)
            sent = moved_links(move["sent"], new_seats)
            images[at] = find_move(others, low, high, view, sent, code)
    return images


@lean
def _join(ties: Ints, first: int, second: int) -> None:
    """Merge two classes. Each member leads to a lower one, and at last to the least."""
    while ties[first] != first:
        first = ties[first]
    while ties[second] != second:
        second = ties[second]
    ties[max(first, second)] = min(first, second)


@kernel
def write_ties(arrays: Arrays, index: int, state: State, worlds: Ints) -> None:
    """Find the orbits of a node's slots, moves and edges."""
    node = arrays.nodes[index]
    edges = arrays.edges[node["edge"] : node["edge"] + node["edges"]]
    first_move, first_edge = len(worlds), len(worlds) + node["sides"][3]
    ties = np.arange(first_edge + len(edges))
    by_plan = np.zeros(node["sides"][WEREWOLVES], np.int64)
    for at in range(len(edges) - 1, -1, -1):
        by_plan[edges[at]["plan"]] = at

    for symmetry in canonical((1 << state.seats) - 1, state.claims, state.links, worlds)[2]:
        for slot in range(len(worlds)):
            _join(ties, slot, position_in(worlds, moved(worlds[slot], symmetry)))
        images = move_images(arrays, index, index, symmetry, as_int(-1))
        for at in range(len(images)):
            _join(ties, first_move + at, first_move + images[at])
        for at in range(len(edges)):
            image = by_plan[images[edges[at]["plan"]]]
            seen = moved_words(edges[at]["seen"], symmetry)
            while edges[image]["seen"] != seen:
                image += 1
            _join(ties, first_edge + at, first_edge + image)

    for at in range(len(ties)):
        ties[at] = ties[ties[at]]
        if at < first_move:
            arrays.slot_ties[node["slot"] + at] = ties[at]
        elif at < first_edge:
            arrays.moves[node["move"] + at - first_move]["tie"] = ties[at] - first_move
        else:
            edges[at - first_edge]["tie"] = ties[at] - first_edge
            edges[ties[at] - first_edge]["copies"] += 1
