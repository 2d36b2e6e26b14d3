"""Plans that call the roles on day 1, in turn, and then decide about the last: lower bounds.

Where nobody has a past to tell, a liar gains nothing by hearing one role before claiming the next,
since the village roles are alike to it. So after the calls the game is the one in which those roles
claim on day 1, and a plan for that game serves. It only needs the calls put in front.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import combinations

from msgspec import structs

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_models.mansion.deck import claim_profiles
from werewolf_models.mansion.facts import CALL, CLAIMS, VILLAGER, Fact, Facts
from werewolf_models.mansion.rules import Rules
from werewolf_solver._run import Control
from werewolf_solver.formats.step_table import Case, StepTable
from werewolf_solver.mansion.bounds import Profile, ProfileBounds
from werewolf_solver.mansion.graph.steps import SILENCE, Exit, describe, listening
from werewolf_solver.mansion.open_talk.attempt import Aim, Attempt
from werewolf_solver.mansion.seat_order import canonical, order_of

_HEAD_START = 3e8
"""The work that goes into calling the last role before a plan that leaves it hidden is tried."""


def roles_to_call(config: MansionConfig) -> list[str]:
    """The roles that such a plan calls, in turn. There are none if the rules do not allow one."""
    rules = Rules(config)
    if config.first_night_look or rules.opening:
        return []
    return [role for role, day in rules.late.items() if day == "called"]


def once_called(config: MansionConfig, roles: Iterable[str]) -> MansionConfig:
    """The game in which these roles claim on day 1."""
    return structs.replace(config, **{CLAIM_KEYS[role]: 1 for role in roles})


def before(profile: Profile, roles: Iterable[str]) -> Profile:
    """The liars' claims before these roles came out."""
    kept = [claim for claim in profile if claim != VILLAGER and claim not in roles]
    return (*[VILLAGER] * (len(profile) - len(kept)), *kept)


class LastCall:
    """The choice, after one profile of claims, between calling the last role and not yet."""

    upper, gives_upper_bounds = 1.0, False

    def __init__(self, hidden: Attempt, called: list[Attempt]) -> None:
        """`called` has an attempt for each number of liars who may then claim the role."""
        self.profile, self._hidden, self._called = hidden.profile, hidden, called
        self._all = [*called, hidden]

    @property
    def chosen(self) -> list[Attempt]:
        """The attempts of the better choice so far."""
        return max(self._called, [self._hidden], key=lambda its: min(a.lower for a in its))

    @property
    def lower(self) -> float:
        """What that choice secures."""
        return min(attempt.lower for attempt in self.chosen)

    @property
    def has_plan(self) -> bool:
        """Whether that choice has a plan for whatever follows."""
        return all(attempt.has_plan for attempt in self.chosen)

    @property
    def entries(self) -> int:
        """Of all its attempts that are in training."""
        return sum(attempt.entries for attempt in self._all)

    @property
    def work(self) -> int:
        """Of all its attempts."""
        return sum(attempt.work for attempt in self._all)

    def is_open(self, goal: float, tolerance: float) -> bool:
        """Whether more work may bring it nearer to a goal."""
        behind = self.lower < goal - tolerance or not self.has_plan
        return behind and bool(self._hopeful(goal, tolerance))

    def _hopeful(self, goal: float, tolerance: float) -> list[Attempt]:
        """The attempt that holds each choice back, if that can still be raised."""
        worst = min(self._called, key=lambda attempt: (attempt.has_plan, attempt.lower))
        return [
            attempt
            for attempt in (worst, self._hidden)
            if attempt.is_open(goal, tolerance) and attempt.upper > self.lower + tolerance
        ]

    def advance(self, aim: Aim, control: Control) -> None:
        """One round for the choice that has had less work."""
        if hopeful := self._hopeful(aim.goal, aim.tolerance):
            attempt = min(hopeful, key=lambda a: a.work + _HEAD_START * (a is self._hidden))
            attempt.advance(aim, control)

    def release(self) -> None:
        """Free what only further training needs."""
        for attempt in self._all:
            attempt.release()

    def thin(self, least: float) -> None:
        """Trade what the plans secure above `least` for a shorter table."""
        self._all = self._called = self.chosen
        self._hidden = min(self._called, key=lambda attempt: attempt.lower)
        for attempt in self._called:
            attempt.thin(least)


def with_calls(config: MansionConfig, choices: list[LastCall]) -> list[ProfileBounds]:
    """The lower bound and the plan for each profile of the config's own claims on day 1."""
    roles, found = roles_to_call(config), []
    for profile in claim_profiles(config):
        own = [choice for choice in choices if before(choice.profile, roles) == profile]
        plans = [attempt.bounds() for choice in own for attempt in choice.chosen]
        bounds = ProfileBounds(profile, iterations=sum(plan.iterations for plan in plans))
        if all(plan.plan for plan in plans):
            lower = min(plan.lower for plan in plans)
            bounds = replace(bounds, lower=lower, plan=partial(_write, roles, plans))
        found.append(bounds)
    return found


def _write(roles: list[str], plans: list[ProfileBounds], table: StepTable) -> None:
    """Write the plans, and put the calls in place of their `start` rows."""
    earlier, table.start = table.start, []
    for plan in plans:
        assert plan.plan is not None
        plan.plan(table)
    ways_in = {when: row for when, (row,) in table.start}
    seats, liars = len(_claims(next(iter(ways_in)))), len(plans[0].profile)

    @cache
    def enter(heard: Facts, called: int) -> Exit:
        """The way on from claims in canonical order, once so many roles are out."""
        if row := ways_in.get(heard):
            return Exit(row.letters or tuple(range(seats)), row.next)
        if called == len(roles):
            return SILENCE
        claims, role, answers = _claims(heard), roles[called], {}
        plain = [seat for seat, claim in claims.items() if claim == VILLAGER]
        for claimants in (c for size in range(liars + 1) for c in combinations(plain, size + 1)):
            said = dict.fromkeys(claimants, role)
            wording, (colouring, *_) = canonical([(0,) * seats], _changed(heard, said))
            onward = enter(wording, called + 1).after(order_of(colouring))
            answers[tuple([Fact(CLAIMS, seat, word=role) for seat in claimants])] = (onward,)
        onward = listening(table, seats, answers, otherwise_silent=True)
        if onward.step is None:
            return SILENCE
        row = onward.row(seats, do=(Fact(CALL, word=role),))
        note = describe(tuple(claims.values()))
        return Exit(tuple(range(seats)), table.add([Case((), (row,))], note))

    firsts: dict[Facts, None] = {}
    for heard in ways_in:
        plain = {seat: VILLAGER for seat, claim in _claims(heard).items() if claim in roles}
        firsts[canonical([(0,) * seats], _changed(heard, plain))[0]] = None
    table.start = earlier + [Case(heard, (enter(heard, 0).row(seats),)) for heard in firsts]


def _claims(heard: Facts) -> dict[int, str]:
    return {fact.seat: fact.word for fact in heard if fact.kind == CLAIMS}


def _changed(heard: Facts, claims: Mapping[int, str]) -> Facts:
    """What is heard, with other claims for some seats."""
    changed = (
        fact._replace(word=claims.get(fact.seat, fact.word)) if fact.kind == CLAIMS else fact
        for fact in heard
    )
    return tuple(sorted(changed))
