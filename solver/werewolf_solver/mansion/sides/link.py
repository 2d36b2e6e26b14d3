"""Growing a graph: finding the node that each edge leads to, with or without its history."""

import numpy as np

from werewolf_solver.engine.jit import kernel, lean
from werewolf_solver.mansion.bits.worlds import MAX_SEATS, count, entry, moved
from werewolf_solver.mansion.graph.records import (
    Ints,
    Records,
    intern,
    mix,
    position_in,
    record_at,
    sized_for,
    sort_distinct,
    with_room,
)
from werewolf_solver.mansion.sides.expand import (
    list_moves,
    most_per_plan,
    move_images,
    write_edges,
    write_ties,
)
from werewolf_solver.mansion.sides.layout import (
    EDGES,
    ENTRIES,
    HEADER,
    MOST_PER_NODE,
    MOVES,
    NODES,
    SLOTS,
    Arrays,
    Rows,
    as_int,
)
from werewolf_solver.mansion.sides.rules import (
    DAWN,
    DAY,
    DEAF,
    MEMORY_AT,
    NIGHT,
    PRESENT,
    TAGS,
    WEIGHT_AT,
    Rules,
    State,
    marked,
    only,
    outcome,
    state_of,
)
from werewolf_solver.mansion.sides.symmetry import canonical, moved_words

DONE, NEEDS_ROOM, TOO_WIDE = range(3)


@kernel
def add_node(
    keys: Records, stage: int, living: int, claims: int, links: int, history: int, worlds: Ints
) -> tuple[Records, int, int]:
    """The keys, the number of the node with these sorted worlds, and each seat's number there."""
    new_seats, seated, _ = canonical(living, claims, links, worlds)
    key = np.empty(HEADER + len(worlds), np.int64)
    key[0], key[1] = 4 * count(living) + stage, moved_words(claims, new_seats)
    key[2], key[3] = seated[0], history
    for at in range(len(worlds)):
        key[HEADER + at] = seated[at + 1]
    keys = with_room(keys, len(key))
    return keys, intern(keys, key), new_seats


@kernel
def _read(keys: Records, index: int) -> tuple[State, Ints]:
    key = record_at(keys, index)
    return state_of(key[0] & 3, key[0] >> 2, key[1], key[2]), key[HEADER:]


@kernel
def _public_after(rules: Rules, state: State, plan: int, seen: int) -> tuple[int, int, int, int]:
    """The next stage, the living, and their claims and links."""
    living = (1 << state.seats) - 1 & ~(0 if state.stage == DAWN else marked(seen))
    stage = NIGHT if state.stage == DAY else DAY
    if state.stage == NIGHT and living & (state.seers | state.mediums):
        stage = DAWN
    guards = plan if state.stage == NIGHT else state.links
    links = 0 if rules.repeat_guard else only(guards, state.knights & living)
    for seat in range(state.seats):
        if not living << 1 >> entry(links, seat) & 1:
            links &= ~(15 << 4 * seat)
    return stage, living, only(state.claims, living), links


@lean
def _next_worlds(
    rules: Rules, state: State, worlds: Ints, moves: Rows, plan: int, ways: Rows, afters: Ints
) -> None:
    """The world that each of an edge's entries leads to, or the end that it comes to."""
    for at in range(len(ways)):
        way = ways[at]
        lies = moves[way["werewolves"]]["code"] | moves[way["fox"]]["code"]
        afters[at] = outcome(rules, state, worlds[way["source"]], plan, lies)[1]


@lean
def _point(keys: Records, ways: Rows, afters: Ints, child: int, new_seats: int) -> None:
    worlds = keys.data[keys.starts[child] + HEADER : keys.starts[child + 1]]
    for at in range(len(ways)):
        if afters[at] >= 0:
            ways[at]["target"] = position_in(worlds, moved(afters[at], new_seats))


@lean
def _gather(afters: Ints, into: Ints, size: int) -> int:
    for after in afters:
        if after >= 0:
            into[size] = after
            size += 1
    return size


@kernel
def _link_all(keys: Records, arrays: Arrays, rules: Rules, index: int) -> Records:
    """Lead every edge of a new node to a node without a history."""
    state, worlds = _read(keys, index)
    node = arrays.nodes[index]
    moves = arrays.moves[node["move"] :]
    edges = arrays.edges[node["edge"] : node["edge"] + node["edges"]]
    base = as_int(edges[0]["entry"])
    afters = np.empty(edges[-1]["end"] - base, np.int64)
    for edge in edges:
        ways, plan = arrays.entries[edge["entry"] : edge["end"]], moves[edge["plan"]]["code"]
        _next_worlds(rules, state, worlds, moves, plan, ways, afters[edge["entry"] - base :])
    for at in range(len(afters)):
        if afters[at] >= 0:
            afters[at] &= PRESENT

    # Many edges differ only in an order that changed nothing, and are seated once for all.
    outcomes = sized_for(len(edges) + 1, len(afters) + 2 * len(edges))
    children = np.empty((len(edges), 2), np.int64)
    key = np.empty(len(afters) + 2, np.int64)
    found = key[2:]
    for edge in edges:
        own = afters[edge["entry"] - base : edge["end"] - base]
        size = sort_distinct(found[: _gather(own, found, as_int(0))])
        if size == 0:
            continue
        plan, seen = moves[edge["plan"]]["code"], edge["seen"]
        stage, living, claims, links = _public_after(rules, state, plan, seen)
        key[0], key[1] = 0 if state.stage == DAWN else seen, links
        known = outcomes.size[0]
        number = intern(outcomes, key[: 2 if rules.detail == DEAF else 2 + size])
        if number == known:
            if rules.detail == DEAF:
                size = 0
                for other in edges:
                    if state.stage == DAWN or other["seen"] == seen:
                        alike = afters[other["entry"] - base : other["end"] - base]
                        size = _gather(alike, found, size)
                size = sort_distinct(found[:size])
            keys, children[number, 0], children[number, 1] = add_node(
                keys, stage, living, claims, links, as_int(0), found[:size]
            )
        child, new_seats = children[number, 0], children[number, 1]
        edge["child"], edge["new_seats"] = child, new_seats
        _point(keys, arrays.entries[edge["entry"] : edge["end"]], own, child, new_seats)
    return keys


@kernel
def grow(
    keys: Records, arrays: Arrays, rules: Rules, budget: int, wanted: Ints
) -> tuple[Records, int]:
    """Lay out the nodes that are still only keys, until about `budget` entries are added.

    With NEEDS_ROOM, `wanted` holds the lengths that the arrays must have.
    """
    used = arrays.used
    last = used[ENTRIES] + budget
    while used[NODES] < keys.size[0] and used[ENTRIES] < last:
        index = used[NODES]
        state, worlds = _read(keys, index)
        moves, starts = list_moves(rules, state, worlds)
        if len(moves) == 0 or len(worlds) > MOST_PER_NODE:
            return keys, TOO_WIDE
        most = starts[1] * most_per_plan(moves, starts, len(worlds))
        wanted[NODES], wanted[SLOTS] = index + 1, keys.starts[index + 1]
        wanted[MOVES] = used[MOVES] + len(moves)
        wanted[EDGES], wanted[ENTRIES] = used[EDGES] + most, used[ENTRIES] + most
        if (
            wanted[NODES] > len(arrays.nodes)
            or wanted[SLOTS] > len(arrays.slot_ties)
            or wanted[MOVES] > len(arrays.moves)
            or wanted[EDGES] > len(arrays.edges)
            or wanted[ENTRIES] > len(arrays.entries)
        ):
            return keys, NEEDS_ROOM

        node = arrays.nodes[index]
        node["slot"], node["slots"] = keys.starts[index] + HEADER, len(worlds)
        node["move"], node["edge"] = used[MOVES], used[EDGES]
        node["level"] = 3 * (MAX_SEATS - state.seats) + state.stage
        node["has_history"] = keys.data[node["slot"] - 1] != 0
        for side in range(4):
            node["sides"][side] = starts[side]
        write_edges(arrays, rules, state, worlds, moves, starts)
        node["edges"] = used[EDGES] - node["edge"]
        write_ties(arrays, index, state, worlds)
        keys = _link_all(keys, arrays, rules, index)
        used[NODES], used[SLOTS] = index + 1, wanted[SLOTS]
    return keys, DONE


@kernel
def _causes(ways: Rows, moves: Rows, slot_ties: Rows) -> tuple[Ints, int]:
    """A hash for each entry, equal only where the chances must be; and one for them all."""
    causes = np.zeros(len(ways), np.int64)
    total = 0
    for at in range(len(ways)):
        way = ways[at]
        if way["target"] >= 0:
            lies = as_int(moves[way["werewolves"]]["tie"]) << 16 | moves[way["fox"]]["tie"]
            causes[at] = mix(mix(as_int(slot_ties[way["source"]]) << 32 | lies))
            total += causes[at]
    return causes, total


@kernel
def remember(keys: Records, arrays: Arrays, rules: Rules, index: int, chosen: int) -> Records:
    """Lead an edge of a node with a history to a new node that has one too.

    So are all the node's edges that must give the same beliefs: the symmetric ones, and those
    that differ in an order that changed nothing. They share the new node.
    """
    state, worlds = _read(keys, index)
    node = arrays.nodes[index]
    moves, slot_ties = arrays.moves[node["move"] :], arrays.slot_ties[node["slot"] :]
    model = arrays.edges[chosen]
    old_child = model["child"]
    digest = _causes(arrays.entries[model["entry"] : model["end"]], moves, slot_ties)[1]
    for edge in arrays.edges[node["edge"] : node["edge"] + node["edges"]]:
        if edge["child"] != old_child:
            continue
        ways, plan = arrays.entries[edge["entry"] : edge["end"]], moves[edge["plan"]]["code"]
        causes, total = _causes(ways, moves, slot_ties)
        if total != digest:
            continue
        afters, found = np.empty(len(ways), np.int64), np.empty(len(ways), np.int64)
        _next_worlds(rules, state, worlds, moves, plan, ways, afters)
        for at in range(len(ways)):
            move = moves[ways[at]["werewolves"]]
            killed = state.stage == NIGHT and marked(move["code"]) & marked(edge["seen"]) != 0
            if afters[at] >= 0:
                afters[at] |= (2 * as_int(move["tie"]) + killed) % TAGS << MEMORY_AT
        found = found[: sort_distinct(found[: _gather(afters, found, as_int(0))])]
        _tag_by_weight(afters, causes, found)

        stage, living, claims, links = _public_after(rules, state, plan, edge["seen"])
        history = mix(digest + mix(index)) | 1
        keys, child, new_seats = add_node(keys, stage, living, claims, links, history, found)
        edge["child"], edge["new_seats"] = child, new_seats
        _point(keys, ways, afters, child, new_seats)
    return keys


@kernel
def _tag_by_weight(afters: Ints, causes: Ints, found: Ints) -> None:
    """Tell apart the worlds that came about in unlike ways, so that no symmetry joins them."""
    weights, ranked = np.zeros(len(found), np.int64), np.empty(len(found), np.int64)
    for at in range(len(afters)):
        if afters[at] >= 0:
            weights[position_in(found, afters[at])] += causes[at]
    for at in range(len(found)):
        ranked[at] = weights[at]
    ranked = ranked[: sort_distinct(ranked)]
    for at in range(len(found)):
        weights[at] = position_in(ranked, weights[at]) % TAGS << WEIGHT_AT
    for at in range(len(afters)):
        if afters[at] >= 0:
            afters[at] |= weights[position_in(found, afters[at])]
    for at in range(len(found)):
        found[at] |= weights[at]
    sort_distinct(found)


@kernel
def counterparts(keys: Records, arrays: Arrays, index: int) -> tuple[Ints, Ints]:
    """For the slots and the moves of a node with a history, those of the node that forgets it."""
    state, worlds = _read(keys, index)
    plain = np.empty(len(worlds), np.int64)
    for at in range(len(worlds)):
        plain[at] = worlds[at] & PRESENT
    plain = plain[: sort_distinct(plain)]
    living = (1 << state.seats) - 1
    keys, other, new_seats = add_node(
        keys, state.stage, living, state.claims, state.links, as_int(0), plain
    )
    there, others = arrays.nodes[other], _read(keys, other)[1]
    slots = np.empty(len(worlds), np.int64)
    for at in range(len(worlds)):
        slots[at] = there["slot"] + position_in(others, moved(worlds[at] & PRESENT, new_seats))
    moves = move_images(arrays, index, other, new_seats, as_int(PRESENT))
    for at in range(len(moves)):
        moves[at] += there["move"]
    return slots, moves
