"""Which parts of a graph each side's table must cover: all that one deviating side can reach."""

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.jit import kernel, lean
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.sides.layout import Arrays, Floats, as_int
from werewolf_solver.mansion.sides.rules import FOX, FOX_BITS, VILLAGE, WEREWOLVES, own_part

Flags = NDArray[np.uint8]
"""For each slot, a bit for each side that can bring play there by deviating alone."""


@kernel
def _deviators(plan: float, ours: float, fox: float) -> int:
    """The sides that could be the only one to deviate, given the chances of three moves."""
    sides = 7 if plan > 0 else 1 << VILLAGE
    sides &= 7 if ours > 0 else 1 << WEREWOLVES
    return sides & (7 if fox > 0 else 1 << FOX)


@lean
def spread_flags(arrays: Arrays, worlds: Ints, order: Ints, strategy: Floats, flags: Flags) -> None:
    """Carry the flags on from the first days. A dead Fox has lost, whatever happens next."""
    for index in order:
        node = arrays.nodes[index]
        play = strategy[node["move"] :]
        for edge in arrays.edges[node["edge"] : node["edge"] + node["edges"]]:
            for way in arrays.entries[edge["entry"] : edge["end"]]:
                if way["target"] >= 0:
                    target = arrays.nodes[edge["child"]]["slot"] + way["target"]
                    sides = _deviators(
                        play[edge["plan"]], play[way["werewolves"]], play[way["fox"]]
                    )
                    if not worlds[target] & FOX_BITS:
                        sides &= ~(1 << FOX)
                    flags[target] |= flags[node["slot"] + way["source"]] & sides


@kernel
def needed_turns(
    arrays: Arrays, worlds: Ints, index: int, side: int, strategy: Floats, flags: Flags
) -> list[tuple[int, int, int, int]]:
    """What a side knows, its move, an edge that may follow, and what it knows then, or -1."""
    node = arrays.nodes[index]
    play = strategy[node["move"] :]
    turns = [(0, 0, 0, 0) for _ in range(0)]
    for at in range(node["edge"], node["edge"] + node["edges"]):
        edge, first = arrays.edges[at], len(turns)
        for way in arrays.entries[edge["entry"] : edge["end"]]:
            source = node["slot"] + way["source"]
            moves = as_int(edge["plan"]), as_int(way["werewolves"]), as_int(way["fox"])
            sides = _deviators(play[moves[0]], play[moves[1]], play[moves[2]])
            if flags[source] & sides & ~(1 << side):
                after = -1
                if way["target"] >= 0:
                    after = own_part(
                        side, worlds[arrays.nodes[edge["child"]]["slot"] + way["target"]]
                    )
                turn = own_part(side, worlds[source]), moves[side], at, after
                new = True
                for earlier in range(first, len(turns)):
                    new &= turns[earlier] != turn
                if new:
                    turns.append(turn)
    return turns
