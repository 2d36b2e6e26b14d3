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
from werewolf_solver.mansion.sides.answers import Answers, Stray
from werewolf_solver.mansion.sides.effort import GRAPH_BYTES, Effort
from werewolf_solver.mansion.sides.graph import GraphTooLargeError
from werewolf_solver.mansion.sides.opening import Claims
from werewolf_solver.mansion.sides.path import Path
from werewolf_solver.mansion.sides.rules import FOX, FREE, SHARED, VILLAGE, WEREWOLVES
from werewolf_solver.mansion.sides.tables import table_files
from werewolf_solver.mansion.sides.trial import LIARS, Standing, Support, Trial

MOST_PLAYERS = 12
_MOST_NAMING_WEREWOLVES = 4
_PURE_TRIALS, _MIXED_TRIALS, _REPEATED_TRIALS = 8, 3, 10
_ROUNDS_BEFORE_A_LOOK = 5
_CHEAP_BYTES = 3 * 2**20
_PLAIN_GAIN = 0.05
"""A deviation that gains this much is taken up at once, with no dearer answer tried."""
HONEST = Support(frozenset({0}), frozenset({0}))

Temptation = tuple[float, Stray]
"""What a deviation of claims gains."""


def solve(config: MansionConfig, tolerance: float, control: Control, seed: int) -> Equilibrium:
    """The best profile found. Seed 0 starts from honest claims and uniform play; others by lot."""
    started = time.monotonic()
    names = config.first_night_look and config.seers
    if len(cards(config)) > MOST_PLAYERS or (names and config.werewolves > _MOST_NAMING_WEREWOLVES):
        raise _too_large(config)
    claims = Claims(config)
    search = _Search(Effort(claims, tolerance, control, seed), at_random=seed != 0)
    search.run()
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
    """What a trial was left with: the gap on its path, and the deviations of claims that paid."""

    gap: float
    temptations: list[Temptation]

    @property
    def gain(self) -> float:
        return max([self.gap, *(gain for gain, _ in self.temptations)])


class _Search:
    def __init__(self, effort: Effort, at_random: bool) -> None:
        self.effort, self._at_random = effort, at_random
        self.best: Standing | None = None
        self._tried: dict[Support, _Tried] = {}
        self._put_off: list[Support] = []
        claims = effort.claims
        self._roles: dict[int, Sequence[Sequence[int]]] = {
            WEREWOLVES: [[role for role, _ in speech] for speech in claims.werewolves],
            FOX: claims.fox,
        }

    def run(self) -> None:
        """Search without the dear trials first, and then in earnest."""
        first = [HONEST]
        if self._at_random:
            drawn = int(self.effort.random.choice(self._mild(WEREWOLVES)))
            first.append(HONEST.changed(WEREWOLVES, {drawn}))
        # Without a Fox there are no threats to fall back on, so nothing is worth putting off.
        if self.effort.claims.config.foxes:
            self._follow(first)
            self._mix()
            self._try_again()
            first, self._put_off = self._put_off[::-1], []
        self.effort.earnest = True
        self._follow(first)
        self._mix()
        self._try_again()

    def _follow(self, waiting: list[Support]) -> None:
        """Try pure claims, going on to the most tempting deviation from each.

        If none is left, a tempted side tries its other mild claims: they may pay it enough.
        """
        for _ in range(_PURE_TRIALS):
            waiting = [at for at in waiting if at not in self._tried and at not in self._put_off]
            if self._over() or not waiting:
                return
            support = waiting.pop()
            for _, (side, choice) in sorted(self._try(support, self._at_random)):
                waiting.append(support.changed(side, {choice}))
                waiting[:0] = [support.changed(side, {at}) for at in self._mild(side)[::-1]]

    def _mix(self) -> None:
        """From the closest trial, add the most tempting deviations to the support one by one."""
        for support in self._closest()[:1]:
            temptations = self._tried[support].temptations
            for _ in range(_MIXED_TRIALS):
                if self._over() or not temptations:
                    return
                _, (side, choice) = max(temptations)
                support = support.changed(side, {choice, *support.of(side)})
                temptations = self._try(support, self._at_random)

    def _try_again(self) -> None:
        """Repeat the trials, the closest first, with threats and a favour for the tempted side."""
        foxes = bool(self.effort.claims.config.foxes)
        for support in self._closest()[:_REPEATED_TRIALS]:
            if not self._over():
                tempted = {side for gain, (side, _) in self._tried[support].temptations if gain}
                favourite = tempted.pop() if len(tempted) == 1 else VILLAGE
                scrambled = self._at_random or self.effort.earnest
                self._try(support, scrambled, favourite if foxes else None)

    def _closest(self) -> list[Support]:
        return sorted(self._tried, key=lambda support: self._tried[support].gain)

    def _over(self) -> bool:
        if self.best is None:
            return False
        return self.effort.spent or self.best.largest_gain <= self.effort.tolerance

    def _offer(self, standing: Standing) -> None:
        if standing.largest_gain < self.effort.best_gain:
            self.best, self.effort.best_gain = standing, standing.largest_gain
            for game in standing.subgames.values():
                game.keep()

    def _try(
        self, support: Support, scrambled: bool, favourite: int | None = None
    ) -> list[Temptation]:
        """Run a trial, and return the deviations of claims that were found to pay.

        With a `favourite`, the Village may threaten, and on the path it breaks ties for that side.
        """
        effort = self.effort
        played = [(side, choice) for side in LIARS for choice in sorted(support.of(side))]
        dear = not effort.earnest and any(at not in self._mild(side) for side, at in played)
        try:
            trial = Trial(effort, support, _CHEAP_BYTES if dear else GRAPH_BYTES, self._offer)
        except GraphTooLargeError:
            self._put_off += [support] if dear else []
            return []
        everything = [(side, at) for side in LIARS for at in range(len(self._roles[side]))]
        strays = sorted((stray for stray in everything if stray not in played), key=self._boldness)
        solving = effort.doing = f"solving {self._names(played)}"
        path = Path(trial, scrambled, favourite or VILLAGE)
        answers = Answers(trial, may_threaten=favourite is not None)

        gap, paying = path.settle(_ROUNDS_BEFORE_A_LOOK), []
        if gap > effort.tolerance:
            single = [stray for stray in strays if self._boldness(stray)[0] <= 1]
            paying = self._answer(answers, single, SHARED)
        if max(paying, default=(0.0,))[0] <= _PLAIN_GAIN:
            effort.doing = solving
            gap = path.settle()
            finest = FREE if effort.earnest else SHARED
            # A later answer may undo an earlier one that shares its profile.
            paying = self._answer(answers, strays, finest) or self._answer(answers, strays, finest)
        self._tried[support] = _Tried(gap, paying)
        return paying

    def _answer(self, answers: Answers, strays: list[Stray], finest: int) -> list[Temptation]:
        """Deter some deviations. Returns those that still pay, and with no gain those left out."""
        tolerance, paying = self.effort.tolerance, []
        for _, group in groupby(strays, key=lambda stray: self._boldness(stray)[0]):
            alike = list(group)
            for at, stray in enumerate(alike):
                self.effort.doing = f"answering {self._names([stray])}"
                if (gain := answers.deter(stray, SHARED)) > tolerance:
                    paying.append((gain, stray))
                if gain > _PLAIN_GAIN:
                    rest = [later for later in alike[at + 1 :] if answers.gain(later) > tolerance]
                    return paying + [(0.0, later) for later in rest]
            paying.sort()
            while paying and answers.deter(paying[-1][1], finest) <= tolerance:
                paying.pop()
            if paying:
                break
        return paying

    def _mild(self, side: int) -> list[int]:
        """The choices with at most one false role, and no false Seer."""
        return [at for at in range(len(self._roles[side])) if self._boldness((side, at)) <= (1, 0)]

    def _boldness(self, stray: Stray) -> tuple[int, int]:
        """A choice's false roles, and its false Seers, whose graphs are by far the largest."""
        roles = self._roles[stray[0]][stray[1]]
        return sum(role != VILLAGER for role in roles), roles.count(SEER)

    def _names(self, choices: list[Stray]) -> str:
        return ", ".join(
            f"{SIDES[side].title()} as {'+'.join(WORDS[role] for role in roles)}"
            for side, choice in choices
            if (roles := self._roles[side][choice])
        )
