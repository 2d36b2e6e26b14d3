"""Small games for the engine's tests."""

import itertools
import random
from fractions import Fraction

import numpy as np

from werewolf_models.game import CHANCE, END, Move
from werewolf_solver.engine.form import SequenceForm, Treeplex


class Kuhn:
    """Kuhn poker. A position is the deal and the bets so far."""

    players = ("first", "second")

    def start(self):
        return (None, "")

    def mover(self, position):
        deal, bets = position
        if deal is None:
            return CHANCE
        return END if bets in ("pp", "bp", "bb", "pbp", "pbb") else len(bets) % 2

    def moves(self, position):
        deal, bets = position
        if deal is None:
            deals = itertools.permutations("JQK", 2)
            return [Move("".join(deal), (deal, ""), deal, Fraction(1, 6)) for deal in deals]
        return [Move(bet, (deal, bets + bet), (bet, bet)) for bet in "pb"]

    def payoffs(self, position):
        deal, bets = position
        if bets.endswith("bp"):
            won = 1 if bets == "bp" else -1
        else:
            won = (2 if "b" in bets else 1) * (1 if "".join(deal) in ("QJ", "KJ", "KQ") else -1)
        return (Fraction(won), Fraction(-won))


class RandomGame:
    """A seeded game. Each move is seen by each player wholly, in part, or not at all.

    A position is the moves so far. Small whole payoffs make ties, and so degenerate games.
    """

    def __init__(self, seed, players=2, depth=5, zero_sum=True, spread=3, scale=1, shift=0):
        rng = random.Random(seed)
        self.players = tuple(f"player {index}" for index in range(players))
        self.seed, self.zero_sum = seed, zero_sum
        self.spread, self.scale, self.shift = spread, scale, shift
        self.movers = [*range(players), *rng.choices([CHANCE, *range(players)], k=depth - players)]
        rng.shuffle(self.movers)
        self.widths = [rng.randint(2, 3) for _ in self.movers]
        self.sight = [[rng.randint(1, 3) for _ in self.players] for _ in self.movers]

    def start(self):
        return ()

    def mover(self, position):
        rng = random.Random(f"end {self.seed} {position}")
        if len(position) == len(self.movers) or (len(position) > 2 and rng.random() < 0.1):
            return END
        return self.movers[len(position)]

    def moves(self, position):
        rng = random.Random(f"odds {self.seed} {position}")
        level = len(position)
        weights = [rng.randint(1, 5) for _ in range(self.widths[level])]
        return [
            Move(
                str(action),
                (*position, action),
                tuple(None if sight == 1 else action % sight for sight in self.sight[level]),
                Fraction(weight, sum(weights)) if self.movers[level] == CHANCE else None,
            )
            for action, weight in enumerate(weights)
        ]

    def payoffs(self, position):
        rng = random.Random(f"pay {self.seed} {position}")
        draws = [Fraction(rng.randint(-self.spread, self.spread)) for _ in self.players]
        paid = [draw * self.scale + self.shift for draw in draws]
        return (paid[0], -paid[0]) if self.zero_sum else tuple(paid)


class Chain:
    """Players stop or go on in turn. Whoever stops loses 1; the chain's end is a draw."""

    players = ("first", "second")

    def __init__(self, length):
        self.length = length

    def start(self):
        return (0, False)

    def mover(self, position):
        return END if position[1] or position[0] == self.length else position[0] % 2

    def moves(self, position):
        step, unseen = position[0], (None, None)
        return [Move("stop", (step, True), unseen), Move("go", (step + 1, False), unseen)]

    def payoffs(self, position):
        won = Fraction((1 if position[0] % 2 else -1) if position[1] else 0)
        return (won, -won)


def normal_form(table):
    """The game of an array with an axis for each player, and a last axis for their payoffs."""
    table = np.array(table, dtype=object)
    shape = table.shape[:-1]
    cells = np.indices(shape).reshape(len(shape), -1)
    players = [Treeplex.from_widths([0], [width]) for width in shape]
    payoffs = table.reshape(-1, len(shape)).tolist()
    return SequenceForm.from_arrays(players, cells + 1, [1] * len(payoffs), payoffs)


def zero_sum(matrix):
    """The matrix game that pays these entries to the row player."""
    return normal_form([[(entry, -entry) for entry in row] for row in matrix])


def expected_payoffs(game, policy, position=None, known=None):
    """Walk the game itself. `policy` maps a player and what they know to probabilities."""
    position = game.start() if known is None else position
    known = known or [()] * len(game.players)
    mover = game.mover(position)
    if mover == END:
        return np.array(game.payoffs(position), dtype=float)
    total = 0.0
    for index, move in enumerate(game.moves(position)):
        share = move.probability if mover == CHANCE else policy[mover, known[mover]][index]
        after = [
            (
                *steps,
                *[(True, move.label)] * (player == mover),
                *[(False, seen)] * (seen is not None),
            )
            for player, (steps, seen) in enumerate(zip(known, move.seen, strict=True))
        ]
        total = total + float(share) * expected_payoffs(game, policy, move.after, after)
    return total
