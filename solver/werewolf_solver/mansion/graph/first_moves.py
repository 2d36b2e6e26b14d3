"""A best response to each of a side's claims, where other graphs add to what those are worth."""

from werewolf_solver.engine.form import Floats
from werewolf_solver.engine.jit import lean
from werewolf_solver.mansion.graph.columns import Graph
from werewolf_solver.mansion.graph.nodes import Nodes
from werewolf_solver.mansion.graph.records import signed
from werewolf_solver.mansion.graph.search import (
    ARC,
    CHOICE,
    CLOSED,
    LINKS,
    Search,
    best_response,
    descend,
    open_node,
)


@lean
def value_each(graph: Graph, nodes: Nodes, search: Search, found: Floats) -> None:
    """For each of the side's moves at the first node, add up its floor and the most it gets."""
    open_node(graph, nodes, search, 0, 0)
    for link in range(search.frames[0, LINKS]):
        choice, arc = search.links[0, link, CHOICE], signed(search.links[0, link, ARC])
        lower, upper = search.lower[0, arc], search.upper[0, arc]
        if upper - lower > CLOSED * abs(upper):
            upper = best_response(graph, nodes, search, 1, descend(graph, nodes, search, 0, arc))
        found[0, choice] += lower
        found[1, choice] += upper
