"""The work on one claim profile, round by round, and the best bounds that it has proven."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from werewolf_models.mansion.facts import ACCUSE, EXECUTE
from werewolf_models.mansion.game import VILLAGE
from werewolf_solver._run import Control
from werewolf_solver.engine.form import Floats
from werewolf_solver.mansion.bounds import Profile, ProfileBounds
from werewolf_solver.mansion.graph.actions import EVERY_ACTION, NARROWEST
from werewolf_solver.mansion.graph.columns import Piece
from werewolf_solver.mansion.graph.graph import Atlas, build
from werewolf_solver.mansion.graph.learner import ADVERSARY, ZERO_SUM, Judge, Learner, Response
from werewolf_solver.mansion.graph.lookup import Breadth
from werewolf_solver.mansion.graph.nodes import Strategies, Strategy
from werewolf_solver.mansion.graph.opening import Opening
from werewolf_solver.mansion.graph.stage import TooWideError
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.graph.thinning import thinned
from werewolf_solver.mansion.graph.writer import first_actions, write

MOST_ENTRIES = 30_000_000
"""Of one profile's nodes. Training takes about 70 bytes for each."""
_MOST_WITH_SECRETS = 3_000_000
"""Of a whole graph where roles hide: the adversary's table grows with it, and must be written."""
_SMALL_ENTRIES = 50_000
_ITERATIONS, _MORE_ITERATIONS, _MOST_ROUNDS = 24, 3, 200
_FEWEST_CLONES, _MOST_CLONES, _ENTRIES_PER_CLONE = 2000, 60_000, 200
_FAINT = 1e-3
"""Moves this much less likely than the likeliest are noise, and would only slow the search."""
_LEAST_REACH = 1e-2
"""After a graph's first round, the nodes that the plan reaches less often than this rest."""
_MEASURING, _BUILDING, _SEARCHING = 20, 60, 300
"""The work of the rest of a round and of building a graph, by entry, and of searching a belief.
Training one entry once is the unit."""
_PATIENCE = 3
"""A breadth is given up if it falls short of so many times what its last three rounds gained."""
_SETBACK = 0.03
"""A plan that falls this share behind an earlier one is held back by old regrets."""
_LEAST_GROWTH = 3
"""A broader graph has at least about so many times the entries."""


class Aim(NamedTuple):
    """What a round is for."""

    target: float
    """Beyond this lower bound there is nothing to prove."""
    needed: float
    """The target may yet fall this far. A breadth that cannot reach even that is given up."""
    tolerance: float
    room: int = MOST_ENTRIES
    """For the entries of a broader graph."""
    hasty_below: int = 0
    """A graph of fewer entries is given up after two rounds, if they leave it short."""

    @property
    def goal(self) -> float:
        """The bound that the target is to meet."""
        return self.target + self.tolerance


def opening_of(table: Tabulation, profile: Profile) -> Opening:
    """The first stage when the adversary makes these claims."""
    return Opening(table, profile=profile)


def plan_bounds(profile: Profile, plan: Strategy) -> ProfileBounds:
    """A profile's plan, with no bounds yet."""
    mix: dict[str, float] = defaultdict(float)
    for public, (first, *_), chance in first_actions(plan):
        mix[public.claims[first.seat] if first.kind in (EXECUTE, ACCUSE) else ""] += float(chance)
    return ProfileBounds(profile, plan=partial(write, plan), opening=None if "" in mix else mix)


class Attempt:
    """Bounds for one profile. It first tries few actions, which give no upper bound."""

    def __init__(
        self, table: Tabulation, profile: Profile, muted: Sequence[Tabulation] = ()
    ) -> None:
        """Before all else it tries the `muted` games, in which the plan hears less."""
        self.table, self.profile = table, profile
        self.lower, self.upper = 0.0, 1.0
        self.plan: Strategy | None = None
        self.reply: Strategy | None = None
        self.rounds = self.iterations = self.work = 0
        self._stuck = False
        self._learner: Learner | None = None
        self._opening = cache(partial(opening_of, profile=profile))
        self._broader: list[tuple[Tabulation, Breadth]] = [(one, NARROWEST) for one in muted]
        self._broader += [(table, breadth) for breadth in table.actions.breadths(profile)]
        self._secured: list[float] = []
        """By each round's plan on the present graph."""
        self._rival: Floats | None = None
        """The reply that the plan was trained with, where measuring the plan takes a search."""

    @property
    def has_plan(self) -> bool:
        """Whether it has had a round."""
        return self.plan is not None

    @property
    def entries(self) -> int:
        """The size of one iteration."""
        return 0 if self._learner is None else self._learner.entries

    @property
    def _built(self) -> int:
        """The entries of the graph itself, without clones."""
        return 0 if self._learner is None else len(self._learner.atlas.graph.entry_joint)

    @property
    def gives_upper_bounds(self) -> bool:
        """Whether it is training on the whole graph, or on the narrowest with that one next."""
        breadth = self._learner and self._learner.atlas.breadth
        last = breadth == NARROWEST and self._broader == [(self.table, EVERY_ACTION)]
        return last or breadth == EVERY_ACTION

    def is_open(self, goal: float, tolerance: float) -> bool:
        """Whether it is short of a goal and of its upper bound, and more work can be done."""
        behind = self.lower < min(goal, self.upper) - tolerance or self.plan is None
        return behind and not self._stuck and self.rounds < _MOST_ROUNDS

    def bounds(self) -> ProfileBounds:
        """The best bounds so far, with the strategies that prove them."""
        found = plan_bounds(self.profile, self.plan) if self.plan else ProfileBounds(self.profile)
        reply = None if self.reply is None else partial(write, self.reply)
        return replace(
            found, lower=self.lower, upper=self.upper, reply=reply, iterations=self.iterations
        )

    def release(self) -> None:
        """Free what only further training needs. That would start afresh on the same graph."""
        if self._learner is not None:
            atlas, self._learner = self._learner.atlas, None
            self._broader.insert(0, (atlas.opening.table, atlas.breadth))

    def advance(self, aim: Aim, control: Control) -> None:
        """Train for one round, measure the bounds, and add memory for the next."""
        if self._learner is None:
            self._broaden(aim.room, control)
        elif self._broader and len(self._secured) == 1:
            self._take_whole(control)
        if (learner := self._learner) is None:
            self._stuck = True
            return
        searches: list[Response] = []
        self._round(learner, aim, searches, control)
        self.work += _SEARCHING * sum(one.opened for one in searches)

    def _round(
        self, learner: Learner, aim: Aim, searches: list[Response], control: Control
    ) -> None:
        iterations = (_ITERATIONS + _MORE_ITERATIONS * self.rounds) * (2 if self._secured else 1)
        trained = learner.train(iterations, control)
        self.rounds += 1
        self.iterations += iterations
        self.work += iterations * trained + _MEASURING * learner.entries

        play, judge = learner.average(min(_FAINT, 10 * aim.tolerance)), learner.judge
        if self.table.game.informed:
            floor, responses = -judge.told(ADVERSARY, play), []
            secured = 0.0 + float(floor[0])
        else:
            floor = judge.expected(VILLAGE, play)
            searches.append(harm := judge.respond(ADVERSARY, play, -floor))
            secured, responses = 0.0 - harm.value, [(harm, harm.value + float(floor[0]))]
        self._secured.append(secured)
        if secured > self.lower or self.plan is None:
            self.lower, self.plan = secured, Strategy(judge.atlas, judge.nodes, VILLAGE, play.plan)
            self._rival = play.reply if responses else None
        if self.lower >= min(aim.target, self.upper - aim.tolerance):
            return
        whole = learner.atlas.breadth == EVERY_ACTION
        searches.append(best := judge.respond(VILLAGE, play, floor, rough=not whole))
        if whole and (best.value < self.upper or self.reply is None):
            self.upper = min(1.0, best.value)
            self.reply = Strategy(judge.atlas, judge.nodes, ADVERSARY, play.reply)
        closed = best.value - secured < aim.tolerance
        short = self.rounds > 1 and min(best.value, self._prospect(aim)) < aim.needed
        if (closed or short) and self._broaden(aim.room, control):
            return
        responses.append((best, best.value - float(floor[0])))
        # Resting nodes count for what the plan secures there, unless the reply has to be sound too.
        worth, least = floor, min(_LEAST_REACH, 10 * (min(best.value, aim.goal) - secured))
        if whole:
            worth, least = judge.expected(VILLAGE, play), min(_LEAST_REACH, aim.tolerance)
        least /= max(1, len(learner.atlas.opening.heard))  # These share the plan's reach.
        learner.focus(play, worth, [one for one, _ in responses], least)
        if learner.entries < MOST_ENTRIES and not control.stopped:
            # Clones lengthen the tables, so only a profile that lasts gets many.
            wanted = max(_FEWEST_CLONES, learner.entries // _ENTRIES_PER_CLONE, 2 * learner.clones)
            most = _MOST_CLONES // (4 if whole else 1)
            if secured < max(self._secured) - _SETBACK * secured:
                learner.restart()
            learner.remember(responses, min(wanted, most))

    def _prospect(self, aim: Aim) -> float:
        """A guess at what more rounds on this graph can secure."""
        best = max(self._secured)
        if len(self._secured) < 5:
            return best if len(self._secured) > 1 and self._built < aim.hasty_below else 1.0
        return best + _PATIENCE * (best - max(self._secured[:-3]))

    def _take_whole(self, control: Control) -> None:
        """Go straight on to the whole graph, if it is small."""
        whole = None
        if self.entries < _SMALL_ENTRIES and self._broader[0][0] is self.table:
            whole = self._build(self.table, EVERY_ACTION, 30 * _SMALL_ENTRIES, control)
        if whole is not None:
            self._learner, self._secured, self._broader = Learner(whole, ZERO_SUM), [], []

    def _broaden(self, room: int, control: Control) -> bool:
        """Start afresh on the next broader graph. False if there is none that fits."""
        atlas, secrets = None, len(self._broader) == 1 and not self.table.game.informed
        room = min(room, _MOST_WITH_SECRETS if secrets else MOST_ENTRIES)
        if self._broader and _LEAST_GROWTH * self._built <= room:
            table, breadth = self._broader.pop(0)
            with suppress(TooWideError):
                atlas = self._build(table, breadth, room, control)
        if atlas is None:
            self._broader = []
            return False
        self._learner, self._secured = Learner(atlas, ZERO_SUM), []
        return True

    def _build(
        self, table: Tabulation, breadth: Breadth, room: int, control: Control
    ) -> Atlas | None:
        """A graph, if it fits. After a `release`, the plan may still hold it."""
        kept = self.plan.atlas if self.plan else None
        if kept and (kept.opening.table, kept.breadth) == (table, breadth):
            return kept

        def count(piece: Piece) -> None:
            self.work += _BUILDING * len(piece.part.entry_joint)

        atlas = build(self._opening(table), breadth, room, control, count)
        if atlas and table.game.informed:  # Such an adversary never has to search over beliefs.
            unseen = atlas.graph._replace(joint_sights=atlas.graph.joint_sights[:0].copy())
            return replace(atlas, graph=unseen)
        return atlas

    def thin(self, least: float) -> None:
        """Trade what the plan secures above `least` for a shorter table."""
        if (plan := self.plan) is None:
            return
        judge, rival = Judge(plan.atlas, plan.nodes, ZERO_SUM), self._rival

        def searched(chances: Floats) -> float:
            assert rival is not None
            return 0.0 - judge.respond(ADVERSARY, Strategies(chances, rival)).value

        if found := thinned(judge, plan.chances, least, None if rival is None else searched):
            self.plan, self.lower = replace(plan, chances=found[0]), found[1]
