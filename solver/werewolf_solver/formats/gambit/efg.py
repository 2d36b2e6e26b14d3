"""Read a tree in one pass, a node to each match of one pattern, without recursion."""

import re
from array import array
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from werewolf_models.errors import InputError, TooLargeError, quoted
from werewolf_solver.formats.gambit.chance import bits, read_probabilities
from werewolf_solver.formats.gambit.game import (
    MAX_DEPTH,
    MAX_PAYOFFS,
    REMEMBERED,
    FileGame,
    Infoset,
    used_outcomes,
)
from werewolf_solver.formats.gambit.scanner import (
    STRING,
    STRINGS,
    Scanner,
    label,
    labels,
)

MAX_TOTAL_BITS = 2_000_000_000

_INDEX = r"([0-9]{1,18}+)(?![0-9.])\s*+"
_NAME = rf"\s*+{STRING}\s*+"
_NODE = re.compile(
    rf"(?:[tT]{_NAME}|(?:[pP]{_NAME}{_INDEX}|[cC]{_NAME}){_INDEX}"
    rf'(?:({STRING})?+\s*+(\{{(?:[^{{}}"]++|{STRING})*+\}})\s*+)?+)'
    rf'{_INDEX}(?:(?:{STRING})?+\s*+\{{([^{{}}"]*+)\}}\s*+)?+'
)
_ACTIONS = re.compile(STRINGS)
_SHAPES = {
    "c": 'a chance node: c "name" infoset "name" { "action" probability ... } outcome',
    "p": 'a player\'s node: p "name" player infoset "name" { "action" ... } outcome',
    "t": 'a leaf: t "name" outcome "name" { payoffs }',
}


def _alike(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    return [name.casefold().split() for name in first] == [n.casefold().split() for n in second]


class _TreeReader:
    """Outcomes are rows of `rows`, and row 0 pays nothing. Chance is one past the last player."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.count = len(scanner.players)
        self.infosets: list[dict[int, Infoset]] = [{} for _ in scanner.players]
        self.sequences = [1] * self.count
        self.action_lists: dict[str, tuple[str, ...]] = {}
        self.lotteries: dict[int, tuple[int, ...]] = {}
        self.lottery_lists: dict[str, tuple[int, ...]] = {}
        self.chances = [Fraction(1)]
        self.chance_index: dict[tuple[int, int, int], int] = {}
        self.products: dict[tuple[int, int], int] = {}
        self.rows = array("I", [0] * self.count)
        self.outcomes: dict[int, int] = {}
        self.payoff_lists: dict[str, int] = {}
        self.sums: dict[tuple[int, int], int] = {}
        self.total_bits = 0
        self.rounded: list[int] = []
        self.leaves = array("I")  # For each: every player's sequence, the chance, the outcome.

    def read(self) -> None:
        """Walk the nodes in the file's order, with a stack of those that have children to come."""
        scanner, count, leaves = self.scanner, self.count, self.leaves
        text, match = scanner.text, _NODE.match
        most = MAX_PAYOFFS // count * (count + 2)
        # The path so far: each player's last sequence, the chance of it, and what it has paid.
        path = [0] * (count + 2)
        # Who moved, the choices still to come, and the path's entry and pay before.
        stack: list[tuple[int, Iterator[int], int, int]] = []
        while True:
            node = match(text, scanner.at)
            if node is None:
                raise self._unexpected()
            player, infoset, name, actions, outcome, payoffs = node.groups()
            try:
                if outcome != "0" or payoffs is not None:
                    row = self._outcome(int(outcome), payoffs)
                    path[-1] = self._sum(path[-1], row) if path[-1] else row
                if infoset is None:
                    leaves.extend(path)
                    if len(leaves) > most:
                        raise TooLargeError(f"the game has over {MAX_PAYOFFS:,} payoffs, the limit")
                elif len(stack) >= MAX_DEPTH:
                    raise TooLargeError(f"the tree is over {MAX_DEPTH:,} moves deep, the limit")
                elif player is None:
                    lottery = self._lottery(int(infoset), actions)
                    stack.append((count, iter(lottery), path[count], path[-1]))
                else:
                    mover = int(player) - 1
                    if not 0 <= mover < count:
                        raise InputError(f"there is no player {player}: the game has {count}")
                    choices = self._choices(mover, int(infoset), name, actions, path[mover])
                    stack.append((mover, iter(choices), path[mover], path[-1]))
                while stack:
                    mover, rest, before, path[-1] = stack[-1]
                    choice = next(rest, None)
                    if choice is not None:
                        path[mover] = choice if mover < count else self._product(before, choice)
                        break
                    path[mover] = before
                    stack.pop()
            except InputError as error:
                if text.startswith(('"', "{"), node.end()):  # A description is there, but broken.
                    raise self._unexpected() from None
                raise scanner.error(node.start(), error) from None
            scanner.at = node.end()
            if not stack:
                return

    def _unexpected(self) -> InputError:
        letter = self.scanner.peek().lower()
        anything = "a node that starts with c, p or t" if letter else "more nodes of the tree"
        return self.scanner.unexpected(_SHAPES.get(letter, anything))

    def _choices(
        self, player: int, number: int, name: str | None, listed: str | None, parent: int
    ) -> range:
        """The sequences of a player's node. Recall is perfect if its set has only one parent."""
        known = self.infosets[player].get(number)
        actions = None if listed is None else self.action_lists.get(listed) or self._actions(listed)
        if known is None:
            if actions is None:
                raise InputError(f"{self._named(player, number)} has no list of actions")
            known = Infoset(number, label(name or ""), actions, parent, self.sequences[player])
            self.infosets[player][number] = known
            self.sequences[player] += len(actions)
        elif actions not in (None, known.actions) and not _alike(actions or (), known.actions):
            raise InputError(f"{self._named(player, number)} had other actions before")
        elif known.parent != parent:
            raise InputError(
                f"imperfect recall: {self._named(player, number)} is reached both "
                f"{self._after(player, known.parent)} and {self._after(player, parent)}, "
                "so the player forgets; such games cannot be solved here"
            )
        return range(known.first, known.first + len(known.actions))

    def _actions(self, listed: str) -> tuple[str, ...]:
        actions = labels(listed)
        if not actions or not _ACTIONS.fullmatch(listed):
            raise InputError("a player's actions must be one or more names in quotes")
        if len(self.action_lists) < REMEMBERED:
            self.action_lists[listed] = actions
        return actions

    def _named(self, player: int, number: int) -> str:
        known = self.infosets[player].get(number)
        name = f" ({quoted(known.name)})" if known and known.name else ""
        return f"information set {number}{name} of player {player + 1}"

    def _after(self, player: int, sequence: int) -> str:
        for infoset in self.infosets[player].values():
            if 0 <= (action := sequence - infoset.first) < len(infoset.actions):
                name = quoted(infoset.actions[action])
                return f"after action {action + 1} ({name}) at information set {infoset.number}"
        return "before any move of theirs"

    def _lottery(self, number: int, listed: str | None) -> tuple[int, ...]:
        """The probabilities of a chance node, as indices of `chances`."""
        if listed is None:
            if number not in self.lotteries:
                raise InputError(f"information set {number} of chance has no list of actions")
            return self.lotteries[number]
        lottery = self.lottery_lists.get(listed)
        if lottery is None:
            probabilities, rounded = read_probabilities(listed[1:-1])
            lottery = tuple(map(self._chance, probabilities))
            if rounded:
                self.rounded.append(self.scanner.at)
            if len(self.lottery_lists) < REMEMBERED:
                self.lottery_lists[listed] = lottery
        if self.lotteries.setdefault(number, lottery) != lottery:
            raise InputError(f"information set {number} of chance had other probabilities before")
        return lottery

    def _chance(self, probability: Fraction) -> int:
        # The hashes of powers of two repeat, so the key needs their length too.
        key = *probability.as_integer_ratio(), probability.denominator.bit_length()
        index = self.chance_index.setdefault(key, len(self.chances))
        if index == len(self.chances):
            self.chances.append(self._counted(probability))
        return index

    def _product(self, first: int, second: int) -> int:
        index = self.products.get((first, second))
        if index is None:
            index = self._chance(self.chances[first] * self.chances[second])
            self.products[first, second] = index
        return index

    def _counted(self, number: Fraction) -> Fraction:
        """Exact products grow with the depth, so that a small file could fill the memory."""
        self.total_bits += bits(number)
        if self.total_bits > MAX_TOTAL_BITS:
            raise TooLargeError("the exact probabilities and payoffs take over 500 MB, the limit")
        return number

    def _outcome(self, number: int, listed: str | None) -> int:
        if listed is None:
            if number and number not in self.outcomes:
                raise InputError(f"outcome {number} has no payoffs")
            return self.outcomes.get(number, 0)
        if not number:
            raise InputError("outcome 0 means no payoffs, so it cannot list any")
        row = self.payoff_lists.get(listed)
        if row is None:
            row = self._add_row(self.scanner.payoffs(listed))
            if len(self.payoff_lists) < REMEMBERED:
                self.payoff_lists[listed] = row
        first = self.outcomes.setdefault(number, row)
        if first != row and self._exact(first) != self._exact(row):
            raise InputError(f"outcome {number} had other payoffs before")
        return first

    def _add_row(self, payoffs: list[int]) -> int:
        self.rows.extend(payoffs)
        return len(self.rows) // self.count - 1

    def _exact(self, row: int) -> list[Fraction]:
        indices = self.rows[row * self.count : (row + 1) * self.count]
        return list(map(self.scanner.numbers.exact, indices))

    def _sum(self, first: int, second: int) -> int:
        row = self.sums.get((first, second))
        if row is None:
            pairs = zip(self._exact(first), self._exact(second), strict=True)
            row = self._add_row([self.scanner.numbers.add(self._counted(a + b)) for a, b in pairs])
            self.sums[first, second] = row
        return row

    def notes(self) -> list[str]:
        """What was read otherwise than it was written."""
        if not self.rounded:
            return []
        others = " and later" if len(self.rounded) > 1 else ""
        return [
            f"The chance probabilities on line {self.scanner.line(self.rounded[0])}{others} "
            "were taken as rounded, and adjusted to add to exactly 1."
        ]


def read_tree(scanner: Scanner) -> FileGame:
    """The rest of an .efg file."""
    scanner.skip_comment()
    scanner.peek()
    reader = _TreeReader(scanner)
    reader.read()
    if scanner.peek():
        raise scanner.unexpected("the end of the file, since the tree is complete")
    leaves = np.frombuffer(reader.leaves, np.uint32).reshape(-1, reader.count + 2).T
    rows = np.frombuffer(reader.rows, np.uint32).reshape(-1, reader.count)
    leaf_outcome, outcomes = used_outcomes(leaves[-1], rows)
    return FileGame(
        text=scanner.text,
        suffix=".efg",
        title=scanner.title,
        players=scanner.players,
        infosets=tuple(list(own.values()) for own in reader.infosets),
        leaf_sequences=leaves[:-2].copy(),
        leaf_chance=leaves[-2].copy(),
        chances=reader.chances,
        leaf_outcome=leaf_outcome,
        outcomes=outcomes,
        numbers=scanner.numbers,
        notes=reader.notes(),
    )
