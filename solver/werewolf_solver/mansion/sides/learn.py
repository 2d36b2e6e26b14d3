"""Predictive CFR+ on the graph (Farina, Kroer and Sandholm, arXiv 2007.14358), one side at a time.

Strategies are kept the same under every symmetry of a node. So a pass visits one edge of each
orbit, and then averages over the orbits of slots and moves. Nothing here is a bound: a node
without a history forgets, and three-sided games promise no convergence at all.
"""

from typing import NamedTuple

from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph.records import Ints
from werewolf_solver.mansion.sides.layout import NODES, Arrays, Floats, Rows
from werewolf_solver.mansion.sides.rules import VILLAGE, WEREWOLVES

PLAY, REGRET, AVERAGE, WEIGHT, UTILITY = range(5)
"""The columns of `Learner.moves`. WEIGHT is the chance that beliefs are formed with."""
REACH, OWN_REACH, WORTH = range(3)
"""The columns of `Learner.slots`; WORTH is the first of three, one for each side."""


class Learner(NamedTuple):
    """What is learnt for each move and slot, and room for the sums over one node's orbits."""

    moves: Floats
    slots: Floats
    sums: Floats


class Pace(NamedTuple):
    """The settings of one pass."""

    tremble: float
    """The others err this often in one's beliefs, so that every information set learns.

    A pass without trembles is much quicker, for it leaves out all that the others never play.
    """
    focus: float
    """How far a forgetful node favours the histories that the side itself steers towards."""
    inertia: float
    """The least total regret, per unit of reach. It keeps a fresh strategy from jumping."""
    prunes: bool
    """Whether to leave out the side's own unplayed moves too, and trust their last WORTH."""
    weight: float
    """This pass's share of the average strategy."""


@lean
def _even_out(values: Floats, ties: Rows, sums: Floats) -> None:
    """Replace each value by the mean of its orbit."""
    for at in range(len(values)):
        if ties[at] == at:
            sums[at, 0], sums[at, 1] = values[at], 1.0
        else:
            sums[ties[at], 0] += values[at]
            sums[ties[at], 1] += 1.0
    for at in range(len(values)):
        values[at] = sums[ties[at], 0] / sums[ties[at], 1]


@lean
def _weigh(moves: Rows, learnt: Floats, own: bool, pace: Pace) -> None:
    """Set WEIGHT for one side's moves at a node."""
    first = 0
    while first < len(moves):
        width = moves[first]["width"]
        total = 0.0
        for at in range(first, first + width):
            total += learnt[at, AVERAGE]
        for at in range(first, first + width):
            if not own:
                learnt[at, WEIGHT] = (1 - pace.tremble) * learnt[at, PLAY] + pace.tremble / width
            elif pace.prunes and learnt[at, PLAY] == 0:
                learnt[at, WEIGHT] = 0.0
            elif total > 0:
                usual = learnt[at, AVERAGE] / total
                learnt[at, WEIGHT] = pace.focus * usual + (1 - pace.focus) / width
            else:
                learnt[at, WEIGHT] = 1 / width
        first += width


@lean
def _is_reached(slots: Floats, first: int, last: int) -> bool:
    for slot in range(first, last):
        if slots[slot, REACH] > 0:
            return True
    return False


@lean
def spread(arrays: Arrays, learner: Learner, order: Ints, side: int, pace: Pace) -> None:
    """Carry REACH and OWN_REACH from the first days to all the nodes in `order`."""
    slots = learner.slots
    whole_graph = len(order) == arrays.used[NODES]
    for index in order:
        node = arrays.nodes[index]
        first, last = node["slot"], node["slot"] + node["slots"]
        if not _is_reached(slots, first, last):
            continue
        _even_out(slots[first:last, REACH], arrays.slot_ties[first:last], learner.sums)
        _even_out(slots[first:last, OWN_REACH], arrays.slot_ties[first:last], learner.sums)
        learnt = learner.moves[node["move"] :]
        for mover in range(3):
            low, high = node["move"] + node["sides"][mover], node["move"] + node["sides"][mover + 1]
            _weigh(arrays.moves[low:high], learner.moves[low:high], mover == side, pace)
        for edge in arrays.edges[node["edge"] : node["edge"] + node["edges"]]:
            if edge["copies"] == 0 or edge["child"] < 0 or learnt[edge["plan"], WEIGHT] == 0:
                continue
            child = arrays.nodes[edge["child"]]
            if not (whole_graph or child["has_history"]):
                continue
            copies, base = float(edge["copies"]), child["slot"]
            planned = copies * learnt[edge["plan"], WEIGHT]
            for way in arrays.entries[edge["entry"] : edge["end"]]:
                source, target = first + way["source"], base + way["target"]
                if way["target"] >= 0 and slots[source, REACH] > 0:
                    lies = learnt[way["werewolves"], WEIGHT] * learnt[way["fox"], WEIGHT]
                    slots[target, REACH] += slots[source, REACH] * planned * lies
                    own = way["werewolves"] if side == WEREWOLVES else way["fox"]
                    chance = learnt[edge["plan"] if side == VILLAGE else own, PLAY]
                    slots[target, OWN_REACH] += slots[source, OWN_REACH] * copies * chance


@lean
def _match(moves: Rows, learnt: Floats, slots: Floats, pace: Pace) -> None:
    """Update one side's strategy at a node from UTILITY and, in WEIGHT, each move's reach."""
    first = 0
    while first < len(moves):
        last = first + moves[first]["width"]
        expected = 0.0
        for at in range(first, last):
            expected += learnt[at, PLAY] * learnt[at, UTILITY]
        own = pace.weight * slots[moves[first]["witness"], OWN_REACH]
        regrets = 0.0
        for at in range(first, last):
            learnt[at, AVERAGE] += own * learnt[at, PLAY]
            regrets += learnt[at, REGRET]
        lacking = max(0.0, pace.inertia * learnt[first, WEIGHT] - regrets)
        total = 0.0
        for at in range(first, last):
            gain = learnt[at, UTILITY] - expected
            kept = learnt[at, REGRET] + lacking * learnt[at, PLAY]
            learnt[at, REGRET] = max(0.0, kept + gain)
            learnt[at, UTILITY] = max(0.0, learnt[at, REGRET] + gain)
            total += learnt[at, UTILITY]
        if total > 0 and learnt[first, WEIGHT] > 0:
            for at in range(first, last):
                learnt[at, PLAY] = learnt[at, UTILITY] / total
        first = last


@lean
def improve(
    arrays: Arrays, learner: Learner, order: Ints, side: int, payoffs: Floats, pace: Pace
) -> None:
    """After `spread`: work out the side's WORTH and update its strategy, and clear the reaches.

    Nodes outside `order` must hold their WORTH already.
    """
    slots, worth = learner.slots, WORTH + side
    for index in order[::-1]:
        node = arrays.nodes[index]
        first, last = node["slot"], node["slot"] + node["slots"]
        if not _is_reached(slots, first, last):
            slots[first:last, OWN_REACH] = 0.0
            continue
        learnt = learner.moves[node["move"] :]
        low, high = node["sides"][side], node["sides"][side + 1]
        reached = learner.sums[:, 2]
        for at in range(low, high):
            learnt[at, UTILITY] = reached[at] = 0.0
        for slot in range(first, last):
            if slots[slot, REACH] > 0:
                slots[slot, worth] = 0.0
        for edge in arrays.edges[node["edge"] : node["edge"] + node["edges"]]:
            if edge["copies"] == 0 or (side != VILLAGE and learnt[edge["plan"], WEIGHT] == 0):
                continue
            base, plan = arrays.nodes[max(edge["child"], 0)]["slot"], edge["plan"]
            played = edge["copies"] * learnt[plan, PLAY]
            believed = edge["copies"] * (1.0 if side == VILLAGE else learnt[plan, WEIGHT])
            for way in arrays.entries[edge["entry"] : edge["end"]]:
                source, target = first + way["source"], way["target"]
                if slots[source, REACH] == 0:
                    continue
                ours, fox = way["werewolves"], way["fox"]
                value = slots[base + target, worth] if target >= 0 else payoffs[-1 - target]
                slots[source, worth] += played * learnt[ours, PLAY] * learnt[fox, PLAY] * value
                if side == VILLAGE:
                    own, others = plan, learnt[ours, WEIGHT] * learnt[fox, WEIGHT]
                elif side == WEREWOLVES:
                    own, others = ours, learnt[fox, WEIGHT]
                else:
                    own, others = fox, learnt[ours, WEIGHT]
                reach = slots[source, REACH] * believed * others
                learnt[own, UTILITY] += reach * value
                reached[own] += reach
        _even_out(slots[first:last, worth], arrays.slot_ties[first:last], learner.sums)

        moves = arrays.moves[node["move"] + low : node["move"] + high]
        for at in range(low, high):
            learnt[at, WEIGHT] = reached[at]
        ties = arrays.moves[node["move"] : node["move"] + high]
        _tie(ties, learnt, low, learner.sums)
        _match(moves, learnt[low:high], slots[first:last], pace)
        for at in range(low, high):
            # Sums taken in another order differ in the last digit, and learning would widen that.
            tie = ties[at]["tie"]
            learnt[at, PLAY], learnt[at, REGRET] = learnt[tie, PLAY], learnt[tie, REGRET]
        for slot in range(first, last):
            slots[slot, REACH] = slots[slot, OWN_REACH] = 0.0


@lean
def _tie(moves: Rows, learnt: Floats, low: int, sums: Floats) -> None:
    """Average UTILITY and WEIGHT over the orbits of the moves from `low` on."""
    for at in range(low, len(moves)):
        tie = moves[at]["tie"]
        if tie == at:
            sums[at, 0], sums[at, 1], sums[at, 2] = 0.0, 0.0, 0.0
        sums[tie, 0] += learnt[at, UTILITY]
        sums[tie, 1] += learnt[at, WEIGHT]
        sums[tie, 2] += 1.0
    for at in range(low, len(moves)):
        tie = moves[at]["tie"]
        learnt[at, UTILITY] = sums[tie, 0] / sums[tie, 2]
        learnt[at, WEIGHT] = sums[tie, 1] / sums[tie, 2]


@lean
def settle(arrays: Arrays, order: Ints, weights: Floats, least: float, strategy: Floats) -> None:
    """Make a symmetric strategy from weights, without moves of under `least` of the likeliest.

    Where the weights are all zero, the strategy stays as it is.
    """
    for index in order:
        node = arrays.nodes[index]
        first, end = node["move"], node["move"] + node["sides"][3]
        while first < end:
            last = first + arrays.moves[first]["width"]
            largest, total = 0.0, 0.0
            for at in range(first, last):
                largest = max(largest, weights[node["move"] + arrays.moves[at]["tie"]])
            if largest > 0:
                for at in range(first, last):
                    weight = weights[node["move"] + arrays.moves[at]["tie"]]
                    strategy[at] = weight if weight >= least * largest else 0.0
                    total += strategy[at]
                for at in range(first, last):
                    strategy[at] /= total
            first = last
        for at in range(node["move"], end):
            strategy[at] = strategy[node["move"] + arrays.moves[at]["tie"]]
