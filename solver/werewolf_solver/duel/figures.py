"""The figures that are stated about a table, from the sequence form of a round.

Scores are always from the view of the player whose chance is given.
"""

from collections.abc import Mapping

import numpy as np

from werewolf_models.duel import ATTACK, CARDS, ROLES, VILLAGER, Outcome, Score, open_scores
from werewolf_solver.duel.cards import CardValues, belief_of, counterfactual_reach
from werewolf_solver.duel.form import Opponent, round_of, strategy_of
from werewolf_solver.engine.response import Evaluation, evaluate
from werewolf_solver.formats.duel_histories import OUTCOMES, Histories, counted, stakes_at
from werewolf_solver.formats.duel_table import DETERRING, DuelTable, Numbers, number_of

WIN, LOSS = OUTCOMES.index(Outcome.FIRST), OUTCOMES.index(Outcome.SECOND)


class Meeting:
    """How a round between two strategies ends. `by_roles` has each outcome's chance in a deal."""

    def __init__(self, histories: Histories, own: Numbers, other: Numbers) -> None:
        tree = round_of(histories)
        plan, reply = tree.plan(own), tree.plan(other)
        self.by_roles = {}
        for roles, (first, second, outcome) in tree.leaves.items():
            reach = plan.take(first) * reply.take(second)
            ends = [reach[outcome == end].sum() for end in range(len(OUTCOMES))]
            self.by_roles[roles] = np.array(ends, own.dtype)
        dealt = [number_of(own)(odds) * self.by_roles[roles] for roles, odds in tree.deals.items()]
        self.chances: Numbers = np.sum(dealt, axis=0)

    def stated(self) -> dict[str, float]:
        """The chances that a result states."""
        return {
            "villager_beats_werewolf": float(self.by_roles[0, 1][WIN]),
            "werewolf_beats_villager": float(self.by_roles[1, 0][WIN]),
            "two_villagers_succeed": float(self.by_roles[0, 0][OUTCOMES.index(Outcome.BOTH)]),
        }


class Contest:
    """A match between two tables: each score's round, and the first's chance of winning from it."""

    def __init__(self, table: DuelTable, other: DuelTable) -> None:
        config = table.histories.config
        self.rounds: dict[Score, Meeting] = {}
        self.values = dict.fromkeys(open_scores(config), 0.0)
        known: dict[tuple[int, int], Meeting] = {}  # Scores that share their arrays share the work.
        for score in reversed(self.values):
            own, reply = table.play[score], other.play[score[::-1]]
            if (pair := (id(own), id(reply))) not in known:
                known[pair] = Meeting(table.histories, own, reply)
            self.rounds[score] = known[pair]
            chances = known[pair].chances * counted(config, score)
            stakes = stakes_at(config, score, self.values)
            self.values[score] = float(chances @ stakes / chances.sum())


def best_replies(table: DuelTable) -> dict[Score, float]:
    """A perfect opponent's chance of winning the match against the table, from each score."""
    config, form = table.histories.config, round_of(table.histories).form
    best = dict.fromkeys(open_scores(config), 0.0)
    for score in reversed(best):
        stakes = stakes_at(config, score, best)
        opponent = Opponent(form, table.play[score[::-1]], counted(config, score))
        best[score] = opponent.best(stakes, (stakes[WIN] + stakes[LOSS]) / 2)
    return best


def exploitability(best: Mapping[Score, float]) -> float:
    """The widest gap between a score's bounds, given the `best_replies`. A level score is even."""
    lower = {(own, other): 0.5 if own == other else 1 - best[other, own] for own, other in best}
    return max(0.0, *(upper - lower[score] for score, upper in best.items()))


def round_alone(table: DuelTable) -> Evaluation:
    """What each player wins of a round alone under the table, and could by a best response."""
    return evaluate(round_of(table.histories).form, [strategy_of(table.play[0, 0])] * 2)


def row_reach(histories: Histories, own: Numbers, other: Numbers) -> Numbers:
    """The chance that a round comes to each `[role, history]`, the deal included."""
    allowed = counterfactual_reach(histories, other).sum(axis=1)
    return np.asarray(round_of(histories).reach(own) * allowed)


def row_numbers(table: DuelTable, score: Score, values: Mapping[Score, float]) -> Numbers:
    """The `NUMBERS` of one score's rows, when both players follow the table."""
    histories, own, other = table.histories, table.play[score], table.play[score[::-1]]
    allowed = counterfactual_reach(histories, other)
    stakes = stakes_at(histories.config, score, values)
    cards = CardValues(histories, other, stakes, belief_of(allowed)).fold()
    deters = cards.value - (own * cards.worth).sum(axis=2) > DETERRING
    cards.worth[deters & ~allowed.any(axis=1)] = np.nan
    cards.worth[ROLES.index(VILLAGER), :, CARDS.index(ATTACK)] = np.nan
    reach = round_of(histories).reach(own) * allowed.sum(axis=1)
    return np.dstack([reach, own, cards.worth, cards.belief])
