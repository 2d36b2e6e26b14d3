"""Finding the claims: from honesty, follow the deviations that pay until none does.

If that goes round in a circle, the liars may mix the claims that it passed through. If that fails
too, the Village backs the best claims with threats. Whatever happens, the answer is the standing
with the least proven gain.
"""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import dealt, has_side, seatings
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._collector import uncollected
from werewolf_solver._run import Control
from werewolf_solver.engine.clock import working_seconds
from werewolf_solver.mansion.equilibrium import MOST_PLAYERS, ClaimMix, Equilibrium
from werewolf_solver.mansion.graph.actions import EVERY_ACTION, ONE_GUARD
from werewolf_solver.mansion.graph.stage import TooWideError
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.open_sides.answer import MILDEST, Answer, Measure
from werewolf_solver.mansion.open_sides.claims import Claims, Support
from werewolf_solver.mansion.open_sides.effort import MOST_ENTRIES, Effort
from werewolf_solver.mansion.open_sides.subgame import Subgame
from werewolf_solver.mansion.open_sides.tables import table_files
from werewolf_solver.mansion.open_sides.trial import Standing, Trial, parts_of

_PURE_TRIALS, _MIXED_TRIALS, _REPEATED_TRIALS, _FRESH_STARTS = 8, 3, 10, 5
_CHEAP_ENTRIES, _MILD_ENTRIES = 2_000_000, 6_000_000
_LEAST_GROWTH = 2
"""A lie on the path makes the graph at least about so many times as large."""
_GAP_BEFORE_A_LOOK = 0.02
_PLAIN_GAIN = 0.05
"""A deviation that gains this much is taken up at once, with no dearer answer tried."""

Temptation = tuple[float, int]
"""What a deviation of claims gains, and its choice."""


@uncollected()
def solve(config: MansionConfig, tolerance: float, control: Control, seed: int) -> Equilibrium:
    """The best profile found. Seed 0 starts from honest claims and uniform play; others by lot."""
    started = working_seconds()
    if len(dealt(config)) > MOST_PLAYERS:
        raise _too_large(config)
    try:
        # Without notes the graph is far smaller, but its rates are not those of the tables.
        claims = Claims(Tabulation(config))
    except TooWideError:
        raise _too_large(config) from None
    effort = Effort(tolerance, control, seed)
    best = _Search(claims, effort, at_random=seed != 0).run()
    if best is None:
        raise _too_large(config)
    werewolves, fox, *madman = (_in_words(claims, best, side) for side in claims.liars)
    return Equilibrium(
        (best.rates[0], best.rates[1], best.rates[2]),
        tuple([max(0.0, gain) for gain in best.gains]),
        "cfr",
        table_files(best),
        werewolves,
        fox,
        effort.iterations,
        working_seconds() - started,
        best.threats,
        *madman,
    )


def _too_large(config: MansionConfig) -> TooLargeError:
    players = len(dealt(config))
    worlds = seatings([card.name for card in dealt(config) if card.lies], players)
    size = f"{worlds:,}" if worlds < 10**12 else f"over 1e{len(str(worlds)) - 1}"
    return TooLargeError(
        f"this deck is too large for the three-sided result: it has {players} players and {size} "
        f"ways to seat the liars. The limits are {MOST_PLAYERS} players, and {MOST_ENTRIES:,} "
        "entries in a graph of public states"
    )


def _in_words(claims: Claims, standing: Standing, side: int) -> ClaimMix:
    mix: dict[tuple[str, ...], float] = defaultdict(float)
    for choice in claims.of(side):
        if standing.mix[choice] > 0 and claims.roles[choice]:
            mix[claims.roles[choice]] += float(standing.mix[choice])
    return dict(mix)


class _Tried(NamedTuple):
    """What a trial was left with: the gap on its path, and the deviations of claims that paid."""

    gap: float
    temptations: list[Temptation]

    @property
    def gain(self) -> float:
        return max([self.gap, *(gain for gain, _ in self.temptations)])


class _Search:
    def __init__(self, claims: Claims, effort: Effort, at_random: bool) -> None:
        self._claims, self._effort, self._at_random = claims, effort, at_random
        self._best: Standing | None = None
        self._tried: dict[Support, _Tried] = {}
        self._put_off: list[Support] = []
        self._kept: tuple[Trial, list[Answer]] | None = None
        """The closest trial so far, which threats may yet complete."""
        self._honest_entries = 0
        self._can_threaten = has_side(claims.table.game.config, "fox")
        """Otherwise to beat a liar is to win, and so nothing is worth putting off either."""

    def run(self) -> Standing | None:
        """Search without the dear trials first, and then in earnest."""
        claims, first = self._claims, [self._claims.honest]
        if self._at_random:
            drawn = int(self._effort.random.choice(self._mild(claims.liars[0])))
            first.append(claims.switched(claims.honest, drawn))
        for earnest in (False, True) if self._can_threaten else (True,):
            self._effort.earnest, self._put_off = earnest, []
            self._follow(first)
            self._mix()
            self._try_again()
            first = self._put_off[::-1]
        if self._best is None:
            self._stand_in()
        return self._best

    def _follow(self, waiting: list[Support]) -> None:
        """Try pure claims, going on to the most tempting deviation from each.

        If none is left, a tempted side tries its other mild claims: they may pay it enough.
        """
        claims = self._claims
        for _ in range(_PURE_TRIALS):
            waiting = [at for at in waiting if at not in self._tried and at not in self._put_off]
            if self._over() or not waiting:
                return
            support = waiting.pop()
            for _, choice in sorted(self._try(support, self._at_random)):
                waiting.append(claims.switched(support, choice))
                others = self._mild(claims.side[choice])[::-1]
                waiting[:0] = [claims.switched(support, other) for other in others]

    def _mix(self) -> None:
        """From the closest trial, add the most tempting deviations to the support one by one."""
        for support in self._closest()[:1]:
            temptations = self._tried[support].temptations
            for _ in range(_MIXED_TRIALS):
                if self._over() or not temptations:
                    return
                support |= {max(temptations)[1]}
                temptations = self._try(support, self._at_random)

    def _try_again(self) -> None:
        """Repeat the trials, the closest first, with threats and a favour for the tempted side."""
        if self._kept and self._can_threaten and not self._over():
            self._pursue(*self._kept, may_threaten=True)
        self._kept = None
        for support in self._closest()[:_REPEATED_TRIALS]:
            if not self._over():
                paid = self._tried[support].temptations
                tempted = {self._claims.side[choice] for gain, choice in paid if gain}
                favourite = tempted.pop() if len(tempted) == 1 else VILLAGE
                scrambled = self._at_random or self._effort.earnest
                self._try(support, scrambled, favourite if self._can_threaten else None)

    def _stand_in(self) -> None:
        """With no time or room for the honest graph, make do with few of the Village's actions."""
        claims, effort = self._claims, self._effort
        joints = parts_of(claims, claims.honest)[0].joints
        game = Subgame.built(claims, joints, claims.honest, ONE_GUARD, effort, control=Control())
        if game is not None:
            trial = Trial(claims, effort, claims.honest, game, self._offer)
            trial.begin(self._at_random, VILLAGE)
            trial.standing()

    def _closest(self) -> list[Support]:
        return sorted(self._tried, key=lambda support: self._tried[support].gain)

    def _over(self) -> bool:
        return self._effort.spent or self._effort.best_gain <= self._effort.tolerance

    def _offer(self, standing: Standing) -> None:
        if max(standing.gains) < self._effort.best_gain:
            self._best, self._effort.best_gain = standing, max(standing.gains)

    def _try(
        self, support: Support, scrambled: bool, favourite: int | None = None
    ) -> list[Temptation]:
        """Run a trial, and return the deviations of claims that were found to pay.

        With a `favourite`, the Village may threaten, and on the path it breaks ties for that side.
        """
        claims, effort = self._claims, self._effort
        if (game := self._path(support)) is None:
            self._put_off.append(support)
            return []
        trial = Trial(claims, effort, support, game, self._offer)
        answers = [Answer(trial, part) for part in trial.off_path]
        trial.begin(scrambled, favourite or VILLAGE)
        return self._pursue(trial, answers, may_threaten=favourite is not None)

    def _path(self, support: Support) -> Subgame | None:
        """The subgame on a support's path, unless it is too dear for now. Lies make it larger."""
        claims, effort, most = self._claims, self._effort, MOST_ENTRIES
        if not effort.earnest and support != claims.honest:
            mild = all(choice in self._mild(claims.side[choice]) for choice in support)
            most = _MILD_ENTRIES if mild else _CHEAP_ENTRIES
        if self._honest_entries * (1 if support == claims.honest else _LEAST_GROWTH) >= most:
            return None
        joints = parts_of(claims, support)[0].joints
        game = Subgame.built(claims, joints, support, EVERY_ACTION, effort, most)
        if support == claims.honest:
            self._honest_entries = game.learner.entries if game else most
        return game

    def _pursue(self, trial: Trial, answers: list[Answer], may_threaten: bool) -> list[Temptation]:
        """Settle the path and deter the deviations, with an early look at those of one lie."""
        claims, effort = self._claims, self._effort
        deviations = sorted(set(claims.every) - trial.support, key=claims.boldness)
        narrow = MILDEST._replace(threatens=may_threaten)
        limit = narrow._replace(breadth=EVERY_ACTION) if effort.earnest else narrow
        gap, paying = trial.settle(_GAP_BEFORE_A_LOOK), []
        if gap > effort.tolerance:
            single = [choice for choice in deviations if claims.boldness(choice)[0] <= 1]
            paying = self._deter(trial, answers, single, narrow)
        if max(paying, default=(0.0,))[0] <= _PLAIN_GAIN:
            gap = trial.settle()
            paying = self._deter(trial, answers, deviations, limit)
            for _ in range(_FRESH_STARTS):
                if paying or self._over():
                    break
                if gap > effort.tolerance:
                    trial.begin_again()
                    gap = trial.settle()
                if gap <= effort.tolerance:  # Also, a later answer may have undone an earlier one.
                    paying = self._deter(trial, answers, deviations, limit)
        tried = self._tried[trial.support] = _Tried(gap, paying)
        if self._closest()[0] == trial.support:
            self._kept = trial, answers
        if tried.gain < effort.best_gain / 2:
            for answer in answers:
                answer.begin()
            trial.standing()
        return paying

    def _deter(
        self, trial: Trial, answers: list[Answer], deviations: list[int], limit: Measure
    ) -> list[Temptation]:
        """Deter some deviations. Returns those that still pay, and with no gain those left out."""
        claims, effort, paying = self._claims, self._effort, []

        def gain(choice: int, most: Measure) -> float:
            effort.doing = f"answering {claims.in_words(frozenset({choice}))}"
            own = [answer for answer in answers if choice in answer.deviations]
            while (left := float(trial.standing().temptations[choice])) > effort.tolerance and own:
                own = [answer for answer in own if answer.strengthen(most)]
            return left

        for _, group in groupby(deviations, key=lambda choice: claims.boldness(choice)[0]):
            alike = list(group)
            for at, choice in enumerate(alike):
                if (
                    left := gain(choice, limit._replace(breadth=MILDEST.breadth))
                ) > effort.tolerance:
                    paying.append((left, choice))
                if left > _PLAIN_GAIN:
                    return paying + [(0.0, later) for later in alike[at + 1 :]]
            paying.sort()
            while paying and gain(paying[-1][1], limit) <= effort.tolerance:
                paying.pop()
            if paying:
                break
        return paying

    def _mild(self, side: int) -> list[int]:
        """A side's choices with at most one false role, and none that looks."""
        return [at for at in self._claims.of(side) if self._claims.boldness(at) <= (1, 0)]
