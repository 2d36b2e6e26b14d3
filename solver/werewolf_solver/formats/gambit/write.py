"""Write any `Game` as an .efg file that Gambit and OpenSpiel both load."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Generic, NamedTuple

from werewolf_models.errors import TooLargeError
from werewolf_models.game import CHANCE, END, Game, Move, P
from werewolf_solver.formats.gambit.game import MAX_GAME_BYTES

MAX_NODES = 2_000_000

Namer = Callable[[Sequence[Hashable]], str]
"""Names an information set, given the player's observations and own moves, oldest first."""

_UNSAFE = re.compile(r"[\\\s\x00-\x1f\x7f-\x9f]+")
_LARGEST_TERM = 2**31 - 1  # OpenSpiel reads the two terms of a fraction as 32-bit integers.
_PLACES = 20


def _string(text: str) -> str:
    return '"' + _UNSAFE.sub(" ", text).strip().replace('"', "'") + '"'


def _fits(number: Fraction) -> bool:
    return max(abs(number.numerator), number.denominator) <= _LARGEST_TERM


def _payoff(number: Fraction) -> str:
    """Rounding half to even keeps payoffs that add to a whole number doing so."""
    if _fits(number):
        return str(number)
    whole, part = divmod(round(abs(number) * 10**_PLACES), 10**_PLACES)
    return f"{'-' if number < 0 else ''}{whole}.{part:0{_PLACES}}"


class _Node(NamedTuple, Generic[P]):
    """A position, with the part of its line that every history through it shares."""

    mover: int
    moves: Sequence[Move[P]]
    text: str

    @property
    def is_written(self) -> bool:
        """A chance node with one move is left out."""
        return self.mover != CHANCE or len(self.moves) > 1


class EfgWriter(Generic[P]):
    """A game's file. Making one counts the nodes, and refuses a game with too many."""

    def __init__(
        self, game: Game[P], title: str, comment: str, namer: Namer, limit: int = MAX_NODES
    ) -> None:
        self._game = game
        self._title = title
        self._comment = comment
        self._namer = namer
        self._nodes: dict[P, _Node[P]] = {}
        self._outcomes: dict[tuple[Fraction, ...], int] = {}
        self.nodes = self._count(limit)
        self.rounded = not all(_fits(number) for row in self._outcomes for number in row)

    def _node(self, position: P) -> _Node[P]:
        mover = self._game.mover(position)
        if mover == END:
            payoffs = self._game.payoffs(position)
            number = self._outcomes.setdefault(payoffs, len(self._outcomes) + 1)
            return _Node(END, (), f't "" {number} "" {{ {" ".join(map(_payoff, payoffs))} }}\n')
        moves = self._game.moves(position)
        actions = (
            _string(move.label) + (f" {move.probability}" if mover == CHANCE else "")
            for move in moves
        )
        return _Node(mover, moves, f"{{ {' '.join(actions)} }} 0\n")

    def _count(self, limit: int) -> int:
        """Count depth first, so that a huge game passes the limit after a few positions."""
        sizes: dict[P, int] = {}
        counted = 0
        # A position to visit, or one to close with the count at which it was opened.
        stack: list[tuple[P, int | None]] = [(self._game.start(), None)]
        while stack:
            position, opened_at = stack.pop()
            if opened_at is not None:
                sizes[position] = counted - opened_at
            elif position in sizes:
                counted += sizes[position]
            else:
                node = self._nodes[position] = self._node(position)
                stack.append((position, counted))
                stack += [(move.after, None) for move in node.moves]
                counted += node.is_written
            if counted > limit:
                raise TooLargeError(f"the game has over {limit:,} nodes, the limit for a file")
        return counted

    def lines(self) -> Iterator[str]:
        """The file's text. It raises TooLargeError rather than outgrow what can be read back."""
        players = " ".join(map(_string, self._game.players))
        rounding = f" Payoffs are rounded to {_PLACES} decimal places." if self.rounded else ""
        yield f"EFG 2 R {_string(self._title)} {{ {players} }}\n"
        yield _string(self._comment + rounding) + "\n\n"
        size = 0
        for line in self._tree():
            size += len(line)
            if size > MAX_GAME_BYTES * 0.99:
                raise TooLargeError(f"the file would pass {MAX_GAME_BYTES // 10**6} MB, the limit")
            yield line

    def _tree(self) -> Iterator[str]:
        memories = [_Memory(self._namer) for _ in self._game.players]
        lotteries = 0
        stack = [(self._game.start(), [0] * len(memories))]
        while stack:
            position, known = stack.pop()
            node = self._nodes[position]
            if node.mover == END:
                yield node.text
            elif node.mover != CHANCE:
                infoset = memories[node.mover].infoset(known[node.mover])
                yield f'p "" {node.mover + 1} {infoset} {node.text}'
            elif node.is_written:
                lotteries += 1
                yield f'c "" {lotteries} "" {node.text}'
            for action, move in reversed(list(enumerate(node.moves))):
                after = known.copy()
                if self._nodes[move.after].mover != END:
                    for player, memory in enumerate(memories):
                        if player == node.mover:
                            after[player] = memory.after(after[player], action, move.label)
                        if move.seen[player] is not None:
                            after[player] = memory.after(after[player], None, move.seen[player])
                stack.append((move.after, after))


class _Memory:
    """Numbers the lists of things that one player can have seen and done."""

    def __init__(self, namer: Namer) -> None:
        self._namer = namer
        self._numbers: dict[tuple[int, int | None, Hashable], int] = {}
        self._steps: list[tuple[int, int | None, Hashable]] = [(0, None, None)]
        self._infosets: dict[int, str] = {}
        self._names: set[str] = set()

    def after(self, known: int, action: int | None, what: Hashable) -> int:
        """What the player knows after an own action, or an observation."""
        step = known, action, what
        number = self._numbers.setdefault(step, len(self._steps))
        if number == len(self._steps):
            self._steps.append(step)
        return number

    def infoset(self, known: int) -> str:
        """The number and name of an information set. Gambit refuses a name that is repeated."""
        if known not in self._infosets:
            history, at = [], known
            while at:
                at, _, what = self._steps[at]
                history.append(what)
            number, name = len(self._infosets) + 1, _string(self._namer(history[::-1]))
            while name in self._names:
                name = _string(f"{name[1:-1]} #{number}")
            self._names.add(name)
            self._infosets[known] = f"{number} {name}"
        return self._infosets[known]
