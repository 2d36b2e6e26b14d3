"""Small games for the engine's tests."""

import itertools
import random
from fractions import Fraction

from werewolf_models.game import CHANCE, END, Move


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
