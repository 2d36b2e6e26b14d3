"""Renumber the sequences so that the CFR loops vectorise.

Information sets of one player, depth and width form *blocks*. A block stores its first actions
together, then its second actions, and so on. All players' sequences share one numbering.
A forced move takes no room: it shares the number of the sequence before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from werewolf_solver.engine.form import Floats, Indices, Profile, Tree, Treeplex, indices
from werewolf_solver.engine.jit import lean

BLOCK = 128  # Information sets in a block. More vectorise better; fewer are skipped more often.


class Blocks(NamedTuple):
    """The kernels' view of all players' information sets."""

    root: Indices  # Each player's empty sequence, and then the count of all sequences.
    first_block: Indices  # By player.
    table: Indices  # A row for each block: first sequence, first information set, count, width.
    upward: Indices  # The same rows, deepest first but else in order: memory is read forwards.
    parent: Indices
    first_feeder: Indices  # By block: where its entries of `feeder` begin.
    feeder: Indices  # The blocks that hold its parents. An empty sequence is one past the last.


class Pattern(NamedTuple):
    """Where a two-player payoff matrix and its transpose have entries, by column."""

    start: Indices
    row: Indices
    entry: Indices  # For each stored position, which distinct pair of sequences it holds.
    leaf_entry: Indices


@lean
def _trace(parent: Indices, first: Indices, depth: Indices, last_choice: Indices) -> None:
    """For each sequence, count the real choices on the way to it, and find the last of them."""
    for infoset in range(len(parent)):
        above, forced = parent[infoset], first[infoset + 1] - first[infoset] == 1
        for sequence in range(first[infoset], first[infoset + 1]):
            depth[sequence] = depth[above] + (0 if forced else 1)
            last_choice[sequence] = last_choice[above] if forced else sequence


def _arrange(player: Treeplex, root: int, infoset_base: int) -> tuple[Indices, ...]:
    """One player's new sequence numbers and their inverse, block tables and parents."""
    depth, last_choice = np.zeros((2, player.sequences), dtype=np.uint32)
    _trace(player.parent, player.first, depth, last_choice)
    kind = depth[player.parent].astype(np.int64) << 32 | player.widths
    order = np.argsort(kind, kind="stable")
    order = order[player.widths[order] > 1]
    kind, widths, rank = kind[order], player.widths[order], np.arange(len(order))
    opens = (rank - np.searchsorted(kind, kind)) % BLOCK == 0
    starts, block = np.flatnonzero(opens), np.cumsum(opens) - 1
    counts = np.diff(starts, append=len(order))
    bases = root + 1 + (np.cumsum(widths) - widths)[starts]
    head, stride = np.zeros((2, player.infosets), dtype=np.int64)
    head[order], stride[order] = bases[block] + rank - starts[block], counts[block]
    action = np.arange(1, player.sequences) - player.first[player.owner]
    place = indices(np.concatenate(([root], head[player.owner] + action * stride[player.owner])))
    place = place[last_choice]
    chosen = np.flatnonzero(last_choice == np.arange(player.sequences))
    origin = np.empty(len(chosen), dtype=np.uint32)
    origin[place[chosen] - root] = chosen
    table = np.column_stack((bases, infoset_base + starts, counts, widths[starts]))
    upward = table[np.argsort(-(kind[starts] >> 32), kind="stable")]
    return place, origin, indices(table), indices(upward), place[player.parent[order]]


@dataclass(frozen=True, eq=False)
class Layout:
    """A tree in block order. `place[p][s]` is the new number of player `p`'s sequence `s`."""

    blocks: Blocks
    place: tuple[Indices, ...]
    origin: tuple[Indices, ...]  # For each player, the old number of each new one.
    leaf_sequences: Indices

    @property
    def size(self) -> int:
        """How many sequences all players have."""
        return int(self.blocks.root[-1])

    def pack(self, profile: Sequence[Floats]) -> Floats:
        """Join every player's array over sequences, in block order."""
        pairs = zip(profile, self.origin, strict=True)
        return np.concatenate([values[origin] for values, origin in pairs], dtype=np.float64)

    def unpack(self, packed: Floats) -> Profile:
        """Split into each player's array. A forced move gets the entry of the move before it."""
        return tuple(packed.take(place) for place in self.place)

    @cached_property
    def uniform(self) -> Floats:
        """Everyone's uniform strategy, in block order."""
        strategy = np.ones(self.size)
        for base, _, count, width in self.blocks.table.tolist():
            strategy[base : base + count * width] = 1 / width
        return strategy

    @cached_property
    def pattern(self) -> Pattern:
        """The entries of the payoff matrix, with leaves that share both sequences merged."""
        keys = self.leaf_sequences[0].astype(np.int64) << 32 | self.leaf_sequences[1]
        pairs, leaf_entry = np.unique(keys, return_inverse=True)
        first, second = indices(pairs >> 32), indices(pairs & 0xFFFFFFFF)
        across: NDArray[np.int64] = np.argsort(second, kind="stable")
        counts = np.bincount(np.concatenate((first, second)), minlength=self.size)
        return Pattern(
            indices(np.concatenate(([0], np.cumsum(counts)))),
            np.concatenate((second, first[across])),
            np.concatenate((indices(np.arange(len(pairs))), indices(across))),
            indices(leaf_entry),
        )


def _feeders(table: Indices, parent: Indices, roots: Indices) -> tuple[Indices, Indices]:
    """For each block, the blocks that hold its parents."""
    count = len(table)
    holder = np.zeros(roots[-1], dtype=np.int64)
    holder[table[1:, 0]] = 1
    holder = np.cumsum(holder)
    holder[roots[:-1]] = count
    pairs = np.repeat(np.arange(count) << 32, table[:, 2]) | holder[parent]
    pairs = np.unique(pairs[np.diff(pairs, prepend=-1) != 0])
    return indices(np.searchsorted(pairs >> 32, np.arange(count + 1))), indices(pairs & 0xFFFFFFFF)


_layouts: WeakKeyDictionary[Tree, Layout] = WeakKeyDictionary()


def layout_of(tree: Tree) -> Layout:
    """The tree's layout, worked out once however often its payoffs change."""
    if tree not in _layouts:
        choices = [player.widths[player.widths > 1] for player in tree.players]
        roots = np.cumsum([0] + [1 + int(widths.sum()) for widths in choices])
        bases = np.cumsum([0] + [len(widths) for widths in choices])
        arranged = map(_arrange, tree.players, roots.tolist(), bases.tolist())
        places, origins, tables, upward, parents = zip(*arranged, strict=True)
        first_block = indices(np.cumsum([0] + [len(table) for table in tables]))
        root, table, parent = indices(roots), np.concatenate(tables), np.concatenate(parents)
        feeders = _feeders(table, parent, root)
        blocks = Blocks(root, first_block, table, np.concatenate(upward), parent, *feeders)
        leaves = [place[own] for place, own in zip(places, tree.leaf_sequences, strict=True)]
        _layouts[tree] = Layout(blocks, places, origins, np.stack(leaves))
    return _layouts[tree]
