"""The smaller game that is left when one player keeps to the actions that a strategy favours.

The other player keeps every action, so what a strategy secures in the smaller game it secures
in the whole. Information sets that the restriction puts out of reach drop out.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.form import Floats, SequenceForm, Tree, Treeplex, indices
from werewolf_solver.engine.response import follow, plan_of

Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Restriction:
    """A smaller form, and the way back from it for the restricted player."""

    form: SequenceForm
    kept: Mask  # The whole game's sequences that the smaller one has, in the same order.
    elsewhere: Mask  # One allowed action for each information set that it lacks.

    def lifted(self, strategy: NDArray[Any], zero: Any = 0.0) -> NDArray[Any]:
        """The whole game's strategy that plays like this one, in the number type of `zero`."""
        whole = np.full(len(self.kept), zero, dtype=strategy.dtype)
        whole[self.elsewhere] = zero + 1
        whole[self.kept] = strategy
        return whole


def _largest(player: Treeplex, values: NDArray[Any]) -> NDArray[Any]:
    """For each sequence but the empty one, the largest value in its information set."""
    return np.maximum.reduceat(values, player.first[:-1].astype(np.int64))[player.owner]


def restrict(form: SequenceForm, player: int, strategy: Floats, share: float) -> Restriction:
    """Keep the player to actions with at least `share` of the likeliest one's probability."""
    tree, own = form.tree, form.players[player]
    allowed = np.concatenate(([True], strategy[1:] >= share * _largest(own, strategy)))
    masks = [np.ones(each.sequences, dtype=bool) for each in form.players]
    masks[player] = plan_of(own, allowed.astype(np.float64)) > 0
    pays = np.array([row[0] != 0 for row in form.payoffs], dtype=bool)
    leaves = np.flatnonzero(pays[tree.leaf_outcome] & masks[player][tree.leaf_sequences[player]])
    players, renumbered = [], []
    for each, mask, ends in zip(form.players, masks, tree.leaf_sequences[:, leaves], strict=True):
        paying = np.bincount(ends, minlength=each.sequences).astype(np.float64)
        below = follow(each, paying, np.ones(each.sequences))
        matters = np.bincount(each.owner, below[1:], each.infosets) > 0
        mask[1:] &= matters[each.owner]
        number = np.cumsum(mask) - 1
        widths = np.bincount(each.owner[mask[1:]], minlength=each.infosets)
        players.append(Treeplex.from_widths(number[each.parent[matters]], widths[matters]))
        renumbered.append(number[ends])
    smaller = Tree(
        tuple(players),
        indices(renumbered),
        tree.leaf_chance[leaves],
        tree.chances,
        tree.leaf_outcome[leaves],
    )
    kept = masks[player]
    # The last allowed action, where the information set has no kept one.
    rank = np.where(kept, own.sequences, np.arange(own.sequences) * allowed)
    elsewhere = np.concatenate(([False], rank[1:] == _largest(own, rank))) & ~kept
    return Restriction(SequenceForm(smaller, form.payoffs), kept, elsewhere)
