"""Finding the claims: from honesty, follow the deviations that pay until none does.

If that goes round in a circle, the liars may mix the claims that it passed through. If that fails
too, the Village backs the best claims with threats. Whatever happens, the answer is the standing
with the least proven gain.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.game import SIDES
from werewolf_solver._run import Control
from werewolf_solver.mansion.bits.worlds import SEER, VILLAGER, WORDS
from werewolf_solver.mansion.equilibrium import ClaimMix, Equilibrium
from werewolf_solver.mansion.sides.effort import GRAPH_BYTES, Effort
from werewolf_solver.mansion.sides.graph import GraphTooLargeError
from werewolf_solver.mansion.sides.opening import Claims
from werewolf_solver.mansion.sides.rules import FOX, FREE, SHARED, WEREWOLVES
from werewolf_solver.mansion.sides.tables import table_files
from werewolf_solver.mansion.sides.trial import LIARS, Standing, Support, Trial

MOST_PLAYERS = 12
_MOST_NAMING_WEREWOLVES = 4
_PURE_TRIALS, _MIXED_TRIALS, _THREAT_TRIALS = 8, 3, 4
_PLAIN_GAIN = 0.05
"""A deviation that gains this much is taken up at once, with no dearer answer tried."""
_HONEST = Support(frozenset({0}), frozenset({0}))

Temptation = tuple[float, int, int]
"""What a deviation of claims gains, the side, and its choice."""


def solve(config: MansionConfig, tolerance: float, control: Control, seed: int) -> Equilibrium:
    """The best profile found. Seed 0 starts from honest claims and uniform play; others by lot."""
    started = time.monotonic()
    names = config.first_night_look and config.seers
    if len(cards(config)) > MOST_PLAYERS or (names and config.werewolves > _MOST_NAMING_WEREWOLVES):
        raise _too_large(config)
    claims = Claims(config)
    search = _Search(Effort(claims, tolerance, control, seed))
    search.run(at_random=seed != 0)
    best = search.best
    if best is None:
        raise _too_large(config)

    village, werewolves, fox = best.rates.tolist()
    gains = [max(0.0, float(by_choice.max())) for by_choice in best.gains]
    speeches = [[role for role, _ in speech] for speech in claims.werewolves]
    return Equilibrium(
        (village, werewolves, fox),
        (gains[0], gains[1], gains[2]),
        "cfr",
        table_files(claims, best),
        _in_words(speeches, best.mixes[WEREWOLVES]),
        _in_words(claims.fox, best.mixes[FOX]) if config.foxes else {},
        search.effort.iterations,
        time.monotonic() - started,
        best.threats,
    )


def _too_large(config: MansionConfig) -> TooLargeError:
    players = len(cards(config))
    worlds = math.comb(players, config.werewolves) * (players - config.werewolves) ** config.foxes
    size = f"{worlds:,}" if worlds < 10**12 else f"over 1e{len(str(worlds)) - 1}"
    return TooLargeError(
        f"this deck is too large for the three-sided result: it has {players} players and {size} "
        f"ways to seat the liars. The limits are {MOST_PLAYERS} players, {GRAPH_BYTES >> 20} MiB "
        f"of public states, and {_MOST_NAMING_WEREWOLVES} Werewolves with first_night_look"
    )


def _in_words(choices: Iterable[Sequence[int]], chances: Iterable[float]) -> ClaimMix:
    mix: dict[tuple[str, ...], float] = defaultdict(float)
    for roles, chance in zip(choices, chances, strict=True):
        if chance > 0:
            mix[tuple(WORDS[role] for role in sorted(roles))] += float(chance)
    return dict(mix)


class _Tried(NamedTuple):
    """The largest gain that a trial proved or gave up on, and the deviations that paid."""

    gain: float
    temptations: list[Temptation]


class _Search:
    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self.best: Standing | None = None
        self._tried: dict[Support, _Tried] = {}
        claims = effort.claims
        self._roles: dict[int, Sequence[Sequence[int]]] = {
            WEREWOLVES: [[role for role, _ in speech] for speech in claims.werewolves],
            FOX: claims.fox,
        }

    def run(self, at_random: bool) -> None:
        """Go through the three kinds of trial, until one converges or all are spent."""
        waiting = [_HONEST]
        seen: set[Support] = set()
        if at_random:
            cheap = [choice for choice, cost in self._costs(WEREWOLVES) if cost <= (1, 0)]
            waiting.append(_with(_HONEST, WEREWOLVES, {int(self.effort.random.choice(cheap))}))
        while waiting and len(seen) < _PURE_TRIALS and not self._over():
            support = waiting.pop()
            if support not in seen:
                seen.add(support)
                for _, side, choice in sorted(self._try(support, scrambled=at_random)):
                    waiting.append(_with(support, side, {choice}))

        for support in self._closest()[:1]:
            for _ in range(_MIXED_TRIALS):
                if self._over() or not self._tried.get(support, _Tried(0, [])).temptations:
                    break
                _, side, choice = max(self._tried[support].temptations)
                support = _with(support, side, {choice, *support[side - 1]})
                self._try(support, scrambled=at_random)

        for support in self._closest()[:_THREAT_TRIALS]:
            if not self._over():
                self._try(support, scrambled=True, threaten=bool(self.effort.claims.config.foxes))

    def _closest(self) -> list[Support]:
        return sorted(self._tried, key=lambda support: self._tried[support].gain)

    def _over(self) -> bool:
        if self.best is None:
            return False
        return self.effort.control.stopped or self.best.largest_gain <= self.effort.tolerance

    def _offer(self, standing: Standing) -> None:
        if standing.largest_gain < self.effort.best_gain:
            self.best, self.effort.best_gain = standing, standing.largest_gain
            for game in standing.subgames.values():
                game.keep()

    def _try(self, support: Support, scrambled: bool, threaten: bool = False) -> list[Temptation]:
        """Run a trial, and return the deviations of claims that were found to pay."""
        try:
            trial = Trial(self.effort, support, self._offer)
        except GraphTooLargeError:
            return []
        self.effort.doing = "solving " + ", ".join(
            self._name(side, sorted(support[side - 1])) for side in LIARS if self._roles[side][0]
        )
        gap = trial.settle_path(scrambled)
        deviations = sorted(
            (cost, side, choice)
            for side in LIARS
            for choice, cost in self._costs(side)
            if choice not in support[side - 1]
        )
        temptations: list[Temptation] = []
        for _, alike in groupby(deviations, key=lambda deviation: deviation[0][0]):
            if temptations := self._answer(trial, [row[1:] for row in alike], threaten):
                break
        else:  # A later answer may have undone an earlier one that shares its profile.
            temptations = self._answer(trial, [row[1:] for row in deviations], threaten)
        self._tried[support] = _Tried(max(gap, max(temptations, default=(0,))[0]), temptations)
        return temptations

    def _answer(
        self, trial: Trial, deviations: list[tuple[int, int]], threaten: bool
    ) -> list[Temptation]:
        """Deter some deviations, and return those that still pay or were not looked at."""
        tolerance, paying = self.effort.tolerance, []
        for at, (side, choice) in enumerate(deviations):
            self.effort.doing = f"answering {self._name(side, [choice])}"
            if (gain := trial.deter(side, choice, SHARED, threaten)) > tolerance:
                paying.append((gain, side, choice))
            if gain > _PLAIN_GAIN:
                gains = trial.standing().gains
                rest = [(0.0, s, c) for s, c in deviations[at + 1 :] if gains[s][c] > tolerance]
                return paying + rest
        paying.sort()
        while paying and trial.deter(*paying[-1][1:], FREE, threaten) <= tolerance:
            paying.pop()
        return paying

    def _costs(self, side: int) -> list[tuple[int, tuple[int, int]]]:
        """Each choice with its false roles, and its false Seers, whose graphs are the largest."""
        return [
            (choice, (sum(role != VILLAGER for role in roles), roles.count(SEER)))
            for choice, roles in enumerate(self._roles[side])
        ]

    def _name(self, side: int, choices: list[int]) -> str:
        claims = ("+".join(WORDS[role] for role in self._roles[side][at]) for at in choices)
        return f"{SIDES[side].title()} as {' or '.join(claims)}"


def _with(support: Support, side: int, choices: set[int]) -> Support:
    if side == WEREWOLVES:
        return support._replace(werewolves=frozenset(choices))
    return support._replace(fox=frozenset(choices))
