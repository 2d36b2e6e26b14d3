"""The smaller game that is left when the players keep to some of their sequences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.form import Floats, SequenceForm, Tree, Treeplex, indices
from werewolf_solver.engine.response import follow, plan_of

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Restriction:
    """A smaller form. `origin[p][s]` is the number that its sequence `s` has in the whole game."""

    form: SequenceForm
    origin: tuple[NDArray[np.int64], ...]

    def lifted(self, whole: Treeplex, player: int, strategy: Floats, elsewhere: Floats) -> Floats:
        """Play `strategy` in the smaller game's information sets, and `elsewhere` in the rest."""
        lifted = np.where(self.covered(whole, player), 0.0, elsewhere)
        lifted[self.origin[player]] = strategy
        return lifted

    def covered(self, whole: Treeplex, player: int) -> Mask:
        """The whole game's sequences whose information set is in the smaller game."""
        present = np.zeros(whole.infosets, dtype=bool)
        present[whole.owner[self.origin[player][1:] - 1]] = True
        return np.concatenate(([True], present[whole.owner]))


def likely(player: Treeplex, strategy: Floats, share: float) -> Mask:
    """The actions with at least this share of their information set's largest probability."""
    largest = np.maximum.reduceat(strategy, player.first[:-1].astype(np.int64))
    return np.concatenate(([True], strategy[1:] >= share * largest[player.owner]))


def restrict(form: SequenceForm, allowed: Sequence[Mask | None]) -> Restriction:
    """Keep the allowed actions (None allows all), of which each information set needs one.

    Leaves that pay the first player nothing go, and so do information sets that lead to no leaf.
    """
    tree = form.tree
    playable = [
        np.ones(own.sequences, dtype=bool) if mask is None else plan_of(own, mask * 1.0) > 0
        for own, mask in zip(form.players, allowed, strict=True)
    ]
    paying = np.array([row[0] != 0 for row in form.payoffs], dtype=bool)[tree.leaf_outcome]
    for mask, sequences in zip(playable, tree.leaf_sequences, strict=True):
        paying &= mask[sequences]
    leaves = np.flatnonzero(paying)
    players, origins, renumbered = [], [], []
    for own, mask, sequences in zip(form.players, playable, tree.leaf_sequences, strict=True):
        ends = np.bincount(sequences[leaves], minlength=own.sequences).astype(np.float64)
        below = follow(own, ends, np.ones(own.sequences))
        matters = np.bincount(own.owner, below[1:], own.infosets) > 0
        mask[1:] &= matters[own.owner]
        number = np.cumsum(mask) - 1
        widths = np.bincount(own.owner[mask[1:]], minlength=own.infosets)
        players.append(Treeplex.from_widths(number[own.parent[matters]], widths[matters]))
        origins.append(np.flatnonzero(mask))
        renumbered.append(number[sequences[leaves]])
    smaller = Tree(
        tuple(players),
        indices(renumbered),
        tree.leaf_chance[leaves],
        tree.chances,
        tree.leaf_outcome[leaves],
    )
    return Restriction(SequenceForm(smaller, form.payoffs), tuple(origins))
