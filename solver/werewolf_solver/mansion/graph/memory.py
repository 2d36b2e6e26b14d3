"""Where memory pays: the histories in which a best response gets more than the side's strategy."""

from typing import NamedTuple

import numpy as np

from werewolf_models.mansion.game import VILLAGE
from werewolf_solver.engine.form import Floats
from werewolf_solver.engine.jit import inner, lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.nodes import Nodes
from werewolf_solver.mansion.graph.records import Ints, Records, has_room, intern, signed, sized_for
from werewolf_solver.mansion.graph.search import (
    ARC,
    ARCS,
    BRANCH,
    CHOICE,
    CLOSED,
    LINKS,
    Search,
    best_response,
    descend,
    open_node,
    rank_choices,
)

_LEAST_SHARE_OF_GAP = 1e-6
_OFF_PATH_WEIGHT = 0.01
"""Histories that the strategy reaches get memory first: a lower bound needs no others."""
_LEADS_PER_CLONE = 40
_OVERDRAFT = 1 << 18
"""Past its allowance, a search still bounds so many beliefs, without going deeper."""
_GAP, _COST, _CHANCE = range(3)
_NODE, _PARENT, _BRANCH, _BELIEF = range(4)
_REACH, _EXCESS, _SCORE = range(3)


class _Leads(NamedTuple):
    """Room for the leads, and for appraising one."""

    places: Ints
    weights: Floats
    beliefs: Floats
    heap: Ints
    by_arc: Floats
    by_choice: Floats


def no_clones(most: int) -> Records:
    """Room for so many clones, each a node to copy, the parent and the branch."""
    return sized_for(most + 1, 3 * most)


def add_clones(
    graph: Graph, nodes: Nodes, search: Search, gap: float, clones: Records, most: int, entries: int
) -> None:
    """Add the histories without a node of their own that account for most of a side's gain.

    It stops at `most` clones, or once they have so many `entries`.

    A *lead* is such a history, with its belief, its chance under the side's strategy, and its
    *excess*: what a best response that goes there gains.
    """
    arcs = search.upper.shape[1]
    room = _LEADS_PER_CLONE * most + arcs
    leads = _Leads(
        places=np.zeros((room, 4), np.int64),
        weights=np.empty((room, 3)),
        beliefs=np.empty(16 * room + search.beliefs.shape[1]),
        heap=np.zeros(room, np.int64),
        by_arc=np.empty((arcs, 3)),
        by_choice=np.empty(len(search.choices)),
    )
    leads.weights[0], leads.beliefs[0] = (1.0, gap, gap), 1.0
    _follow(graph, nodes, search, gap, clones, most, entries, leads)


@lean
def _follow(
    graph: Graph,
    nodes: Nodes,
    search: Search,
    gap: float,
    clones: Records,
    most: int,
    entries: int,
    room_for: _Leads,
) -> None:
    places, weights, beliefs, heap, by_arc, by_choice = room_for
    room, waiting, leads, used = len(places), 1, 1, 1
    while waiting and clones.size[0] < most and entries > 0 and has_room(clones, 3):
        if search.allowance[0] < -_OVERDRAFT:
            break
        waiting -= 1
        lead = _pop(heap, waiting, weights)
        node = number = places[lead, _NODE]
        if nodes.shared[node]:
            number = len(nodes.state) + intern(clones, places[lead, :_BELIEF])
            branches = graph.state_branches[nodes.state[node] :]
            entries -= signed(graph.branch_entries[branches[1]] - graph.branch_entries[branches[0]])
        for world in range(nodes.worlds[node + 1] - nodes.worlds[node]):
            search.beliefs[0, world] = beliefs[places[lead, _BELIEF] + world]
        _appraise(graph, nodes, search, node, by_arc, by_choice)
        for arc in range(search.frames[0, ARCS]):
            reach = weights[lead, _REACH] * by_arc[arc, _CHANCE]
            excess = min(max(weights[lead, _EXCESS] - by_arc[arc, _COST], 0.0), by_arc[arc, _GAP])
            score = reach * by_arc[arc, _GAP] + _OFF_PATH_WEIGHT * excess
            if score > gap * _LEAST_SHARE_OF_GAP and leads < room and used < 16 * room:
                child = descend(graph, nodes, search, 0, arc)
                places[leads, _NODE], places[leads, _PARENT] = child, number
                places[leads, _BRANCH], places[leads, _BELIEF] = search.arcs[0, arc, BRANCH], used
                weights[leads, _REACH], weights[leads, _EXCESS] = reach, excess
                for world in range(nodes.worlds[child + 1] - nodes.worlds[child]):
                    beliefs[used] = search.beliefs[1, world]
                    used += 1
                weights[leads, _SCORE] = score
                _rise(heap, waiting, leads, weights)
                waiting, leads = waiting + 1, leads + 1


@inner
def _is_ahead(lead: int, other: int, weights: Floats) -> bool:
    own, theirs = weights[lead, _SCORE], weights[other, _SCORE]
    return bool(own > theirs or (own == theirs and lead < other))


@inner
def _rise(heap: Ints, hole: int, lead: int, weights: Floats) -> None:
    """Put a lead in a binary heap, at or above a hole. `heapq` is slow to compile."""
    while hole and _is_ahead(lead, heap[(hole - 1) >> 1], weights):
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole] = lead


@inner
def _pop(heap: Ints, left: int, weights: Floats) -> int:
    """Take the best lead off the heap, which leaves so many."""
    best, hole = heap[0], 0
    while 2 * hole + 1 < left:
        child = 2 * hole + 1
        child += child + 1 < left and _is_ahead(heap[child + 1], heap[child], weights)
        heap[hole], hole = heap[child], child
    _rise(heap, hole, heap[left], weights)
    return signed(best)


@inner
def _appraise(
    graph: Graph, nodes: Nodes, search: Search, node: int, by_arc: Floats, margins: Floats
) -> None:
    """For each arc: what a best response gains below it, the least that it gives up to go there,
    and its chance. Choices that are never made, and cannot beat those that are, are not searched.
    """
    state, side = nodes.state[node], search.side
    open_node(graph, nodes, search, 0, node)
    upper, lower, links = search.upper[0], search.lower[0], search.links[0]
    own = search.play.plan if side == VILLAGE else search.play.reply
    own = own[(nodes.actions if side == VILLAGE else nodes.moves)[node] :]
    floor = 0.0
    for world in range(nodes.worlds[node + 1] - nodes.worlds[node]):
        floor += search.beliefs[0, world] * search.floor[nodes.worlds[node] + world]
    for arc in range(search.frames[0, ARCS]):
        by_arc[arc, _GAP], by_arc[arc, _COST], by_arc[arc, _CHANCE] = 0.0, np.inf, 0.0
    margin = rank_choices(graph, search, 0, state, upper) - floor
    for link in range(search.frames[0, LINKS]):
        margins[links[link, CHOICE]] = margin - search.choices[links[link, CHOICE]]
    for link in range(search.frames[0, LINKS]):
        choice, arc = links[link, CHOICE], signed(links[link, ARC])
        worthwhile = own[choice] > 0.0 or margins[choice] > 0.0
        if worthwhile and upper[arc] - lower[arc] > CLOSED * abs(upper[arc]):
            child = descend(graph, nodes, search, 0, arc)
            value = best_response(graph, nodes, search, 1, child)
            margins[choice] -= upper[arc] - value
            by_arc[arc, _GAP], upper[arc], lower[arc] = value - lower[arc], value, value
    rank_choices(graph, search, 0, state, upper)
    for link in range(search.frames[0, LINKS]):
        choice, arc = links[link, CHOICE], signed(links[link, ARC])
        by_arc[arc, _COST] = min(by_arc[arc, _COST], search.choices[choice])
        by_arc[arc, _CHANCE] += own[choice]


def clones_in(clones: Records) -> Ints:
    """The rows of the clones that were added."""
    return clones.data[: 3 * clones.size[0]].reshape(-1, 3)
