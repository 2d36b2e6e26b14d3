"""A game in sequence form, as flat arrays.

A player's *sequences* are numbered from 0, the empty one. Information set ``i`` owns the
sequences ``first[i]`` to ``first[i + 1] - 1``, one for each action. A *strategy* is an array over
sequences that holds each action's probability at its information set, with 1 at index 0. A *plan*
(realisation plan) holds the products of those probabilities along each sequence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from werewolf_models.errors import TooLargeError

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.uint32]
Profile: TypeAlias = tuple[Floats, ...]
Number: TypeAlias = Fraction | int | float
PayoffTable: TypeAlias = Sequence[Sequence[Number]] | Floats

_LARGEST_PAYOFF = 1e300


def indices(values: ArrayLike) -> Indices:
    """The one index type of the kernels: unsigned, so that they skip wrap-around checks."""
    return np.ascontiguousarray(values, dtype=np.uint32)


@dataclass(frozen=True, eq=False)
class Treeplex:
    """One player's information sets. Each comes after the one that owns its parent sequence."""

    parent: Indices
    first: Indices

    @classmethod
    def from_widths(cls, parent: ArrayLike, widths: ArrayLike) -> Self:
        """Number the sequences from 1, given each information set's parent and action count."""
        counts = np.asarray(widths, dtype=np.int64)
        built = cls(indices(parent), indices(np.concatenate(([1], 1 + np.cumsum(counts)))))
        if built.parent.shape != counts.shape or (counts < 1).any():
            raise ValueError("each information set needs a parent sequence and an action")
        if (built.parent >= built.first[:-1]).any():
            raise ValueError("an information set comes before its parent sequence")
        return built

    @property
    def infosets(self) -> int:
        """How many information sets there are."""
        return len(self.parent)

    @property
    def sequences(self) -> int:
        """How many sequences there are, counting the empty one."""
        return int(self.first[-1])

    @cached_property
    def widths(self) -> NDArray[np.int64]:
        """The number of actions at each information set."""
        return np.diff(self.first).astype(np.int64)

    @cached_property
    def owner(self) -> NDArray[np.int64]:
        """The information set of each sequence but the empty one: index it by sequence - 1."""
        return np.repeat(np.arange(self.infosets), self.widths)

    def actions(self, infoset: int) -> slice:
        """Where an information set's actions lie in an array over sequences."""
        return slice(int(self.first[infoset]), int(self.first[infoset + 1]))

    def uniform(self) -> Floats:
        """The strategy that picks every action alike."""
        return self.normalised(np.ones(self.sequences))

    def normalised(self, weights: Floats) -> Floats:
        """The strategy in proportion to `weights`, such as a plan; uniform where all are zero."""
        kept = np.maximum(weights[1:], 0.0)
        totals = np.bincount(self.owner, kept, self.infosets)[self.owner]
        strategy = np.ones(self.sequences)
        strategy[1:] /= self.widths[self.owner]
        np.divide(kept, totals, out=strategy[1:], where=totals > 0)
        return strategy


@dataclass(frozen=True, eq=False)
class Tree:
    """Everything about a game but its payoffs.

    Leaf ``k`` is reached when each player ``p`` plays ``leaf_sequences[p, k]``, with the chance
    ``chances[leaf_chance[k]]``, and it pays row ``leaf_outcome[k]`` of the payoff table.
    """

    players: tuple[Treeplex, ...]
    leaf_sequences: Indices
    leaf_chance: Indices
    chances: Sequence[Number] | Floats
    leaf_outcome: Indices

    @cached_property
    def leaf_probability(self) -> Floats:
        """Chance's share in reaching each leaf."""
        return np.asarray(self.chances, dtype=np.float64)[self.leaf_chance]


@dataclass(frozen=True, eq=False)
class SequenceForm:
    """A tree and its payoff table, with a row for each outcome and a column for each player.

    Proofs read both tables as rationals. A float there stands for exactly its binary value.
    """

    tree: Tree
    payoffs: PayoffTable

    @classmethod
    def from_arrays(
        cls,
        players: Sequence[Treeplex],
        leaf_sequences: ArrayLike,
        chances: Sequence[Number] | Floats,
        payoffs: PayoffTable,
        *,
        leaf_chance: ArrayLike | None = None,
        leaf_outcome: ArrayLike | None = None,
    ) -> Self:
        """Build and check a form. A table without its index has one entry for each leaf.

        `leaf_sequences` has a row for each player. Leaves may share their sequences, and
        `chances` may be any weights that are not negative.
        """
        sequences = indices(leaf_sequences)
        if sequences.ndim != 2 or len(sequences) != len(players):
            raise ValueError("leaf_sequences needs one row for each player")
        each = np.arange(sequences.shape[1])
        chance = indices(each if leaf_chance is None else leaf_chance)
        outcome = indices(each if leaf_outcome is None else leaf_outcome)
        columns = [(chance, len(chances)), (outcome, len(payoffs))]
        columns += [(row, own.sequences) for row, own in zip(sequences, players, strict=True)]
        for column, size in columns:
            if column.shape != each.shape or (column >= size).any():
                raise ValueError("a leaf names a sequence, chance or outcome that does not exist")
        return cls(Tree(tuple(players), sequences, chance, chances, outcome), payoffs)

    @property
    def players(self) -> tuple[Treeplex, ...]:
        """Each player's information sets."""
        return self.tree.players

    def with_payoffs(self, payoffs: PayoffTable) -> "SequenceForm":
        """The same tree with other stakes. What solvers have prepared for the tree is kept."""
        if len(payoffs) != len(self.payoffs):
            raise ValueError("the payoff table needs one row for each outcome")
        return SequenceForm(self.tree, payoffs)

    @cached_property
    def float_payoffs(self) -> Floats:
        """The payoff table, rounded to floats."""
        try:
            table = np.asarray(self.payoffs, dtype=np.float64).reshape(-1, len(self.players))
            if (np.abs(table) <= _LARGEST_PAYOFF).all():
                return table
        except OverflowError:
            pass
        raise TooLargeError(f"a payoff is larger than the limit of {_LARGEST_PAYOFF:g}")

    @cached_property
    def unit(self) -> float:
        """The size of the first player's largest payoff, or 1 if they are all zero."""
        return float(np.abs(self.float_payoffs[:, 0]).max(initial=0.0)) or 1.0

    @cached_property
    def leaf_weights(self) -> Floats:
        """Chance times payoff, with a row for each player and a column for each leaf."""
        by_player = np.ascontiguousarray(self.float_payoffs.T)
        return by_player.take(self.tree.leaf_outcome, axis=1) * self.tree.leaf_probability

    def uniform(self) -> Profile:
        """The profile in which everyone picks every action alike."""
        return tuple(player.uniform() for player in self.players)
