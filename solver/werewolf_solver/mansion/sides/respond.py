"""What fixed strategies are worth, and the most that one side can get against the other two.

Every edge is visited here, whatever its symmetries. The deviating side remembers everything, so
its state is a node with a belief over the slots. Beliefs are only ever rounded up and searches cut
short at a ceiling, so every value is an upper bound, and exact to about 1e-9 unless the memo fills.
"""

import math
from typing import Final, NamedTuple

import numpy as np

from werewolf_solver.engine.jit import kernel, lean
from werewolf_solver.mansion.graph.records import Ints, Records, find, has_room, intern
from werewolf_solver.mansion.sides.layout import Arrays, Floats, Rows, as_int
from werewolf_solver.mansion.sides.rules import VILLAGE, WEREWOLVES

CEILING: Final = 3
"""A slot's row holds each side's payoff, then a ceiling on each side's best payoff."""
_GRID: Final = 2.0**34
_NOISE: Final = 1e-13

ARC: Final = np.dtype(
    [("edge", "i8"), ("move", "i8"), ("next", "i8"), ("value", "f8"), ("now", "f8")]
)
"""One of the deviator's moves with an edge that may follow: its best and its present value."""


class Search(NamedTuple):
    """One side's search. The last five arrays are stacks, with a frame for each open node."""

    side: int
    payoffs: Floats
    strategy: Floats
    values: Floats
    memo: Records
    known: Floats
    status: Ints
    """Whether the memo filled, and how many arcs the last node had."""
    beliefs: Floats
    keys: Ints
    bounds: Floats
    heads: Ints
    arcs: Rows


@lean
def _split(side: int, plan: int, ours: int, fox: int, strategy: Floats) -> tuple[int, float]:
    """A side's own move among the three, and the chance of the other two."""
    if side == VILLAGE:
        return plan, strategy[ours] * strategy[fox]
    if side == WEREWOLVES:
        return ours, strategy[plan] * strategy[fox]
    return fox, strategy[plan] * strategy[ours]


@kernel
def evaluate(
    arrays: Arrays, order: Ints, strategy: Floats, payoffs: Floats, values: Floats
) -> None:
    """Fill in the slots' rows. The ceiling is what a side would get if it were told the world."""
    for index in order[::-1]:
        node = arrays.nodes[index]
        play, moves = strategy[node["move"] :], arrays.moves[node["move"] :]
        rows = values[node["slot"] : node["slot"] + node["slots"]]
        rows[:] = 0.0
        best = np.zeros((node["slots"], node["sides"][3]))
        for edge in arrays.edges[node["edge"] : node["edge"] + node["edges"]]:
            base, plan = arrays.nodes[max(edge["child"], 0)]["slot"], as_int(edge["plan"])
            for way in arrays.entries[edge["entry"] : edge["end"]]:
                source, target = way["source"], way["target"]
                ours, fox = as_int(way["werewolves"]), as_int(way["fox"])
                chance = play[plan] * play[ours] * play[fox]
                for side in range(3):
                    own, others = _split(side, plan, ours, fox, play)
                    if target >= 0:
                        rows[source, side] += chance * values[base + target, side]
                        best[source, own] += others * values[base + target, CEILING + side]
                    else:
                        rows[source, side] += chance * payoffs[side, -1 - target]
                        best[source, own] += others * payoffs[side, -1 - target]
        for slot in range(node["slots"]):
            for side in range(3):
                first = node["sides"][side]
                while first < node["sides"][side + 1]:
                    last = first + moves[first]["width"]
                    rows[slot, CEILING + side] += best[slot, _largest(best[slot], first, last)]
                    first = last


@lean
def _largest(values: Floats, first: int, last: int) -> int:
    largest = as_int(first)
    for at in range(first + 1, last):
        if values[at] > values[largest]:
            largest = at
    return largest


@lean
def push(
    arrays: Arrays, search: Search, index: int, arc_edge: int, move: int, belief: Floats, to: Floats
) -> None:
    """Write the weights of the child's slots, after the deviator's move and an edge."""
    edge, play = arrays.edges[arc_edge], search.strategy[arrays.nodes[index]["move"] :]
    plan = as_int(edge["plan"])
    for slot in range(arrays.nodes[edge["child"]]["slots"]):
        to[slot] = 0.0
    for way in arrays.entries[edge["entry"] : edge["end"]]:
        if belief[way["source"]] > 0 and way["target"] >= 0:
            ours, fox = as_int(way["werewolves"]), as_int(way["fox"])
            own, others = _split(search.side, plan, ours, fox, play)
            if own == move:
                to[way["target"]] += belief[way["source"]] * others


@lean
def _open(arrays: Arrays, search: Search, index: int, top: int, first_arc: int) -> int:
    """Bound each move by the ceilings, and chain its arcs. Returns the end of the arcs."""
    node, side, payoffs, values = arrays.nodes[index], search.side, search.payoffs, search.values
    play, belief = search.strategy[node["move"] :], search.beliefs[top:]
    bounds, heads, arcs = search.bounds[top:], search.heads[top:], search.arcs
    for move in range(node["sides"][side], node["sides"][side + 1]):
        bounds[move], heads[move] = 0.0, -1
    end = first_arc
    for at in range(node["edge"], node["edge"] + node["edges"]):
        edge = arrays.edges[at]
        base, plan = arrays.nodes[max(edge["child"], 0)]["slot"], as_int(edge["plan"])
        if side != VILLAGE and play[plan] == 0:
            continue
        for way in arrays.entries[edge["entry"] : edge["end"]]:
            if belief[way["source"]] == 0:
                continue
            own, others = _split(side, plan, as_int(way["werewolves"]), as_int(way["fox"]), play)
            mass, target = belief[way["source"]] * others, base + way["target"]
            if way["target"] < 0:
                bounds[own] += mass * payoffs[-1 - way["target"]]
            elif mass > 0:
                if heads[own] < 0 or arcs[heads[own]]["edge"] != at:
                    new = arcs[end]
                    new["edge"], new["move"], new["next"] = at, own, heads[own]
                    new["value"], new["now"], heads[own] = 0.0, 0.0, end
                    end += 1
                arc = arcs[heads[own]]
                arc["value"] += mass * values[target, CEILING + side]
                bounds[own] += mass * values[target, CEILING + side]
                arc["now"] += mass * values[target, side]
    return end


@lean
def _round_up(belief: Floats, child: int, key: Ints) -> tuple[float, int]:
    """Scale a belief so that its largest weight is 1. Returns the scale and the key's length."""
    scale = belief[_largest(belief, as_int(0), len(belief))]
    key[0], length = child, 1
    for slot in range(len(belief)):
        if belief[slot] > 0:
            steps = max(1, math.ceil(belief[slot] / scale * _GRID - _NOISE * _GRID))
            belief[slot], key[length] = steps / _GRID, steps << 16 | slot
            length += 1
    return scale, length


@lean
def best_value(
    arrays: Arrays, search: Search, index: int, top: int, first_arc: int, margin: float
) -> float:
    """The deviator's best payoff at a node, with the belief that stands on the stack at `top`.

    The moves within `margin` of the best are left with their true values in the frame.
    """
    node, side = arrays.nodes[index], search.side
    moves = arrays.moves[node["move"] :]
    belief, bounds, heads = search.beliefs[top:], search.bounds[top:], search.heads[top:]
    end = _open(arrays, search, index, top, first_arc)
    below = top + max(node["slots"], node["sides"][3]) + 1
    total = 0.0
    first = as_int(node["sides"][side])
    while first < node["sides"][side + 1]:
        last = first + moves[first]["width"]
        while True:
            move = _largest(bounds, first, last)
            best = bounds[move]
            if heads[move] < 0 and margin > 0:
                for other in range(first, last):
                    if heads[other] >= 0 and bounds[other] > best - margin:
                        move = other
            if heads[move] < 0:
                break
            arc = search.arcs[heads[move]]
            heads[move] = arc["next"]
            if arc["value"] - arc["now"] <= _NOISE * arc["value"]:
                continue
            child = as_int(arrays.edges[arc["edge"]]["child"])
            after = search.beliefs[below : below + arrays.nodes[child]["slots"]]
            push(arrays, search, index, arc["edge"], move, belief, after)
            scale, length = _round_up(after, child, search.keys[below:])
            key = search.keys[below : below + length]
            number = find(search.memo, key)
            if number >= 0:
                value = search.known[number]
            elif has_room(search.memo, length):
                value = best_value(arrays, search, child, below, end, margin * 0.0)
                if has_room(search.memo, length):
                    search.known[intern(search.memo, key)] = value
            else:
                search.status[0] = 1
                continue
            value = min(scale * value, arc["value"])
            bounds[move] += value - arc["value"]
            arc["value"] = value
        total += best
        first = last
    search.status[1] = end
    return total
