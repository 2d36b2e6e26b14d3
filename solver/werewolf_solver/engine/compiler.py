"""Compile any `Game` into sequence form, sizing it before anything large is allocated."""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, NamedTuple

import numpy as np

from werewolf_models.errors import TooLargeError
from werewolf_models.game import CHANCE, END, Game, P
from werewolf_solver.engine.form import Indices, SequenceForm, Tree, Treeplex, indices
from werewolf_solver.engine.unroll import Found, Graph, Trie, unroll

MAX_HISTORIES = 40_000_000
MAX_POSITIONS = 2_000_000


class Step(NamedTuple):
    """One item of what a player knows: the label of an own move, or an observation."""

    own: bool
    what: Hashable


class _Size(NamedTuple):
    histories: int
    leaves: int
    depth: int


class _Table(Generic[P]):
    """The distinct positions of a game, and the moves between them."""

    def __init__(self, game: Game[P], max_histories: int) -> None:
        players = len(game.players)
        self.positions = [game.start()]
        self.ends: list[P] = []
        self.labels: list[tuple[str, ...]] = []
        number = {self.positions[0]: 0}
        seen: dict[Hashable, int] = {None: 0}
        odds: dict[Fraction | None, int] = {None: 0}
        movers, first_edge, outcome = [], [0], []
        target: list[int] = []
        tokens: list[int] = []
        for position in self.positions:
            mover = game.mover(position)
            moves = () if mover == END else game.moves(position)
            outcome.append(len(self.ends))
            if mover == END:
                self.ends.append(position)
            elif not moves:
                raise ValueError(f"no move from {position!r}, which is not an end")
            for move in moves:
                if len(move.seen) != players or (mover == CHANCE) == (move.probability is None):
                    raise ValueError(f"wrong observations or probability on {move!r}")
                after = number.setdefault(move.after, len(number))
                if after == len(self.positions):
                    self.positions.append(move.after)
                target.append(after)
                tokens += [seen.setdefault(item, len(seen)) for item in move.seen]
                tokens.append(odds.setdefault(move.probability, len(odds)))
            if len(number) > MAX_POSITIONS:
                raise TooLargeError(f"the game has over {MAX_POSITIONS:,} positions, the limit")
            if len(target) > max_histories:
                raise TooLargeError(f"the game has over {max_histories:,} histories, the limit")
            self.labels.append(tuple(move.label for move in moves))
            movers.append(players if mover < 0 else mover)
            first_edge.append(len(target))
        self.observations = list(seen)
        self.probabilities = [Fraction(1 if odd is None else odd) for odd in odds]
        self.size = _measure(first_edge, target)
        by_edge = indices(tokens).reshape(-1, players + 1)
        self.graph = Graph(
            indices(movers), indices(first_edge), indices(outcome), indices(target), by_edge
        )


def _measure(first_edge: list[int], target: list[int]) -> _Size:
    """Count the histories by pushing path counts through the positions in topological order."""
    count = len(first_edge) - 1
    waiting = np.bincount(indices(target), minlength=count).tolist()
    paths, depth = [1] + [0] * (count - 1), [0] * count
    ready = [] if waiting[0] else [0]
    for position in ready:
        for after in target[first_edge[position] : first_edge[position + 1]]:
            paths[after] += paths[position]
            depth[after] = max(depth[after], depth[position] + 1)
            waiting[after] -= 1
            if not waiting[after]:
                ready.append(after)
    if len(ready) < count:
        raise ValueError("the game can repeat a position, so it is not finite")
    leaves = sum(paths[at] for at in ready if first_edge[at] == first_edge[at + 1])
    return _Size(sum(paths), leaves, max(depth))


@dataclass(frozen=True, eq=False)
class CompiledGame(Generic[P]):
    """A game's sequence form, and the way back from its numbers to the game's own terms."""

    form: SequenceForm
    _table: _Table[P]
    _infosets: tuple[Indices, ...]  # For each player, rows as in `Found.infosets`.
    _above: Indices
    _token: Indices
    _node_position: Indices

    @property
    def ends(self) -> list[P]:
        """The end position of each row of the payoff table."""
        return self._table.ends

    def position(self, player: int, infoset: int) -> P:
        """One of the positions in an information set."""
        return self._table.positions[int(self._infosets[player][infoset, 3])]

    def labels(self, player: int, infoset: int) -> tuple[str, ...]:
        """The actions of an information set, in the order of its sequences."""
        return self._table.labels[int(self._infosets[player][infoset, 3])]

    def history(self, player: int, infoset: int) -> tuple[Step, ...]:
        """The player's observations and own moves, oldest first. A move precedes what it shows."""
        steps = []
        observations = self._table.observations
        node = int(self._infosets[player][infoset, 1])
        while node != player:
            token, node = self._token.item(node), self._above.item(node)
            if token < len(observations):
                steps.append(Step(False, observations[token]))
            else:
                labels = self._table.labels[self._node_position.item(node)]
                steps.append(Step(True, labels[token - len(observations)]))
        return tuple(reversed(steps))


def compile_game(game: Game[P], max_histories: int = MAX_HISTORIES) -> CompiledGame[P]:
    """Unroll a game. Raises TooLargeError, with the size, before allocating for one too large."""
    table = _Table(game, max_histories)
    players = len(game.players)
    if table.size.histories > max_histories:
        raise TooLargeError(
            f"the game has {_rough(table.size.histories)} histories; the limit is {max_histories:,}"
        )
    trie, found, nodes = _unrolled(table, players)
    rows = tuple(found.infosets[found.infosets[:, 0] == player] for player in range(players))
    widths = np.diff(table.graph.first_edge)
    leaf_chance, chances = _chances(trie, found.leaves[players], table.probabilities, players)
    tree = Tree(
        tuple(Treeplex.from_widths(own[:, 2], widths[own[:, 3]]) for own in rows),
        found.leaves[:players],
        leaf_chance,
        chances,
        found.leaves[players + 1],
    )
    node_position = np.zeros(nodes, dtype=np.uint32)
    node_position[found.infosets[:, 1]] = found.infosets[:, 3]
    form = SequenceForm(tree, [game.payoffs(end) for end in table.ends])
    above, token = trie.above[:nodes].copy(), trie.token[:nodes].copy()
    return CompiledGame(form, table, rows, above, token, node_position)


def _rough(count: int) -> str:
    return f"{count:,}" if count < 10**18 else f"over 10^{(count.bit_length() - 1) * 3 // 10}"


def _unrolled(table: _Table[P], players: int) -> tuple[Trie, Found, int]:
    """Run the kernel. Its arrays have room for the worst case; unused pages are never touched."""
    size = table.size
    per_move = 1 + int(np.count_nonzero(table.graph.tokens, axis=1).max(initial=0))
    room = players + 1 + size.histories * per_move
    buckets = np.zeros(1 << size.histories.bit_length(), dtype=np.uint32)
    trie = Trie(buckets, *(np.zeros(room, dtype=np.uint32) for _ in range(4)))
    found = Found(
        np.empty((size.histories - size.leaves, 5), dtype=np.uint32),
        np.empty((players + 2, size.leaves), dtype=np.uint32),
        np.ones(players, dtype=np.uint32),
    )
    stack = np.zeros((size.depth + 1, 3 + 2 * players), dtype=np.uint32)
    stack[0, 2 : 3 + players] = range(players + 1)
    kinds: dict[tuple[str, ...], int] = {}
    choices = indices([kinds.setdefault(labels, len(kinds)) for labels in table.labels])
    nodes, infosets, clash = unroll(
        table.graph, choices, len(table.observations), trie, stack, found
    )
    if clash >= 0:
        position = table.positions[int(found.infosets[clash, 3])]
        raise ValueError(f"the information set of {position!r} offers different moves elsewhere")
    return trie, found._replace(infosets=found.infosets[:infosets]), nodes


def _chances(
    trie: Trie, leaf_nodes: Indices, probabilities: list[Fraction], root: int
) -> tuple[Indices, list[Fraction]]:
    """Multiply out the probabilities on the way to each node of chance's trie that a leaf has."""
    used = np.flatnonzero(np.bincount(leaf_nodes))
    product = {root: Fraction(1)}
    for node in used.tolist():
        path = []
        while node not in product:
            path.append(node)
            node = trie.above.item(node)
        for below in reversed(path):
            product[below] = product[node] * probabilities[trie.token.item(below)]
            node = below
    return indices(np.searchsorted(used, leaf_nodes)), [product[node] for node in used.tolist()]
