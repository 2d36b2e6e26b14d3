"""Backward induction, for a game of perfect information whose leaves are in depth-first order.

There the leaves below each action are one run of the list. Where a player cannot tell two nodes
apart, the runs of their actions alternate, and that is how any other game is recognised.
"""

from fractions import Fraction
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np

from werewolf_solver._run import Control
from werewolf_solver.engine.form import Indices, Profile, SequenceForm, Treeplex
from werewolf_solver.engine.response import follow

_Decision = tuple[int, int, list[int]]  # The player, the first sequence, and the runs' edges.


def _decisions(player: int, own: Treeplex, last: Indices) -> list[_Decision] | None:
    """A player's choices, or None unless each is one node. `last` has the leaves' sequences."""
    direct = np.bincount(last, minlength=own.sequences).astype(np.float64)
    counts = follow(own, direct, np.ones(own.sequences)).astype(np.int64).tolist()
    starts, stops = np.full(own.sequences, len(last)), np.zeros(own.sequences, np.int64)
    np.minimum.at(starts, last, np.arange(len(last)))
    np.maximum.at(stops, last, np.arange(len(last)) + 1)
    start, stop, found = starts.tolist(), stops.tolist(), []
    spans = list(zip(own.parent.tolist(), pairwise(own.first.tolist()), strict=True))
    for parent, (first, end) in reversed(spans):
        if end - first > 1:
            edges = [start[first], *stop[first:end]]
            if start[first:end] != edges[:-1] or np.diff(edges).tolist() != counts[first:end]:
                return None
            found.append((player, first, edges))
        start[parent] = min(start[parent], start[first])
        stop[parent] = max(stop[parent], stop[end - 1])
    return found


def decisions(form: SequenceForm) -> list[_Decision] | None:
    """Every choice, each after all that can follow it; None without perfect information."""
    found = []
    for player, own in enumerate(form.players):
        if (more := _decisions(player, own, form.tree.leaf_sequences[player])) is None:
            return None
        found += more
    return sorted(found, key=lambda one: one[2][-1] - one[2][0])


def backward_induction(
    form: SequenceForm, choices: list[_Decision], control: Control
) -> Profile | None:
    """A subgame-perfect profile, in the arithmetic of the form's tables; None after a stop."""
    tree = form.tree
    chance, outcome = tree.leaf_chance.tolist(), tree.leaf_outcome.tolist()
    solved: dict[int, tuple[int, list[Any]]] = {}  # By first leaf: a subgame's end and payoffs.

    def leaf(at: int) -> tuple[int, list[Any]]:
        return at + 1, [tree.chances[chance[at]] * paid for paid in form.payoffs[outcome[at]]]

    def worth(at: int, stop: int) -> list[Any]:
        total = [Fraction()] * len(form.players)
        while at < stop:
            at, paid = solved.pop(at) if at in solved else leaf(at)
            total = list(map(add, total, paid))
        return total

    profile = form.uniform()
    for player, first, edges in choices:
        if control.stopped:
            return None
        options = [worth(*run) for run in pairwise(edges)]
        own = [option[player] for option in options]
        best = own.index(max(own))
        profile[player][first : first + len(own)] = np.arange(len(own)) == best
        solved[edges[0]] = edges[-1], options[best]
    return profile
