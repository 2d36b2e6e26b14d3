"""Three sides with private talk on a large deck: a plain profile, with exact rates and gains.

The liars play by default: they claim Villager, and the attack is uniform. The Village learns a plan
for that case, and one for each change of claim by a single side. This is seldom an equilibrium.
Each gain is an exact best response, and says how far off it is.
"""

from collections.abc import Iterable
from operator import attrgetter
from typing import Final

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import claim_profiles, dealt, has_side
from werewolf_models.mansion.facts import VILLAGER
from werewolf_models.mansion.game import SIDES, VILLAGE
from werewolf_solver._collector import uncollected
from werewolf_solver._run import Control
from werewolf_solver.engine.budget import Budget
from werewolf_solver.formats.step_table import StepTable, table_name
from werewolf_solver.mansion.bounds import village_table
from werewolf_solver.mansion.equilibrium import Equilibrium
from werewolf_solver.mansion.graph.actions import EVERY_ACTION
from werewolf_solver.mansion.graph.graph import build
from werewolf_solver.mansion.graph.learner import Judge, wins
from werewolf_solver.mansion.graph.nodes import Strategies, Strategy, one_per_state
from werewolf_solver.mansion.graph.opening import Opening
from werewolf_solver.mansion.graph.tabulation import Tabulation
from werewolf_solver.mansion.private.attempt import MOST_ENTRIES, Attempt, Round, promising, work_on
from werewolf_solver.mansion.private.guarantee import check_size
from werewolf_solver.mansion.private.response import by_default

METHOD: Final = "cfr"
_LONGEST_RUN: Final = 300.0
"""Seconds, for a run without a time limit."""


class _Played(Attempt):
    """The profile that is played, in which a plan is judged by the Village's own rate."""

    def score(self, plan: Strategy, losses: dict[int, float]) -> float:
        """The Village's rate, less the largest gain of a liar."""
        rates = _rates(plan)
        return rates[VILLAGE] - max(1 - loss - rates[side] for side, loss in losses.items())


@uncollected()
def solve(config: MansionConfig, tolerance: float, control: Control, seed: int) -> Equilibrium:
    """The profile with the least gains found, by a limit or by the time that they stop falling.

    Nothing is drawn by lot, so every seed gives the same.
    """
    check_size(config)
    started, table = control.elapsed, Tabulation(config, notes=False)
    if control.time_limit is None:
        control = Budget(control, _LONGEST_RUN)
    players, (honest, *others) = table.game.players, claim_profiles(config)
    members = [sum(card.side == name for card in dealt(config)) for name in players]
    played = _played(table, honest, control)
    assert played.plan is not None
    rates = _rates(played.plan)
    best = [
        against_default_play(played.opening, control),
        *(1 - played.losses[s] for s in range(1, len(players))),
    ]
    enough = 1 - max(tolerance, *(most - rate for most, rate in zip(best, rates, strict=True)))

    lies = {profile: len(profile) - profile.count(VILLAGER) for profile in others}
    every = [Attempt(table, one) for one in others if lies[one] <= max(members[1:])]
    for attempt in every:
        attempt.rates = dict(enumerate(rates))

    def due() -> list[Round]:
        behind = sorted((one for one in every if one.lower < enough), key=attrgetter("lower"))
        if behind:
            control.report(f"no side can gain more than {1 - behind[0].lower:.6f}")
        return promising(behind)

    work_on(due, control)
    for attempt in every:
        for side in range(1, len(players)):
            if lies[attempt.profile] <= members[side]:
                unplanned = 0.0 if attempt.plan is None else 1.0
                best[side] = max(best[side], 1 - attempt.losses.get(side, unplanned))

    def village_lines() -> Iterable[str]:
        return village_table(attempt.bounds() for attempt in (played, *every)).lines()

    claims = [{(VILLAGER,) * count: 1.0} if count else {} for count in (*members, 0, 0)]
    gains = [max(0.0, most - rate) for most, rate in zip(best, rates, strict=True)]
    gains[SIDES.index("fox")] *= has_side(config, "fox")
    return Equilibrium(
        (rates[0], rates[1], rates[2]),
        tuple(gains),
        METHOD,
        {table_name(name): StepTable().lines for name in players}
        | {table_name(players[VILLAGE]): village_lines},
        claims[1],
        claims[2],
        sum(attempt.iterations for attempt in (played, *every)),
        control.elapsed - started,
        madman_claims=claims[3],
    )


def _played(table: Tabulation, honest: tuple[str, ...], control: Control) -> Attempt:
    """The plan that is played. Exact rates need one, so it is made even after a stop."""
    played: Attempt = _Played(table, honest)
    share = Budget(control, control.remaining / 2)
    while not (played.stuck or share.stopped):
        played.advance(share)
    if played.plan is None:
        played = Attempt(table, honest)
        played.advance(Control())
    if played.plan is None:
        raise TooLargeError("this deck is too large for three sides with private talk")
    return played


def _rates(plan: Strategy) -> list[float]:
    """Each side's chance of a win, if the liars play by default."""
    judge = Judge(plan.atlas, plan.nodes, wins(plan.atlas.opening.table.game))
    play = Strategies(plan.chances, by_default(plan.atlas, plan.nodes))
    return [float(judge.expected(side, play)[0]) for side in range(len(judge.payoffs))]


def against_default_play(opening: Opening, control: Control) -> float:
    """The most that the Village can win if the liars play by default, or else a bound on that."""
    atlas = build(opening, EVERY_ACTION, MOST_ENTRIES, control)
    if atlas is None:
        return 1.0
    nodes = one_per_state(atlas)
    choices, judge = np.diff(nodes.actions), Judge(atlas, nodes, wins(opening.table.game))
    play = Strategies(np.repeat(1 / np.maximum(1, choices), choices), by_default(atlas, nodes))
    return min(1.0, judge.respond(VILLAGE, play).value)
