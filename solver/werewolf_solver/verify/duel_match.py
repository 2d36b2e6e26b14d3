"""A whole match of the Duel under a table, from the plain rules.

Scores are always from the view of the player whose chance is given.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from werewolf_models.config import DuelConfig
from werewolf_models.duel import Outcome, Score, open_scores
from werewolf_solver.formats.duel_histories import OUTCOMES, counted, stakes_at
from werewolf_solver.formats.duel_table import DETERRING, DuelTable, Numbers, number_of
from werewolf_solver.verify.duel_round import (
    Lookahead,
    other_reach,
    outcome_chances,
    outcome_totals,
    row_reach,
)


def latest_first(config: DuelConfig) -> list[Score]:
    """The open scores, each after all those that it can lead to."""
    return sorted(open_scores(config), key=sum, reverse=True)


def match_values(table: DuelTable, other: DuelTable) -> dict[Score, float]:
    """The chance that `table` wins against `other`, from each score."""
    histories, config = table.histories, table.histories.config
    values = dict.fromkeys(open_scores(config), 0.0)
    for score in latest_first(config):
        chances = outcome_totals(histories, table.play[score], other.play[score[::-1]])
        chances *= counted(config, score)
        values[score] = float(chances @ stakes_at(config, score, values) / chances.sum())
    return values


def best_reply(table: DuelTable) -> tuple[dict[Score, float], DuelTable]:
    """A perfect opponent's chance of winning against the table from each score, and their play.

    A round that is played again is worth what the score is worth. Policy iteration finds that
    fixed point: each step is the exact value of the last best reply.
    """
    histories, config = table.histories, table.histories.config
    values, replies = dict.fromkeys(open_scores(config), 0.0), {}
    for score in latest_first(config):
        other, counts = table.play[score[::-1]], counted(config, score)
        while True:
            worth = stakes_at(config, score, values)
            reply = Lookahead(histories, other, worth - values[score]).run().best_play()
            chances = outcome_totals(histories, reply, other) * counts
            value = float(chances @ worth / chances.sum())
            if score in replies and not value > values[score]:
                break
            values[score], replies[score] = value, reply
    return values, DuelTable(histories, replies)


def widest_gap(best: Mapping[Score, float]) -> float:
    """The most that a perfect opponent can be gaining, given their chance from each score.

    The value of a score is at least what the table secures there, and one half if it is level.
    """
    gaps = (
        chance - (0.5 if own == other else 1 - best[other, own])
        for (own, other), chance in best.items()
    )
    return max(0.0, *gaps)


def exploitability(table: DuelTable) -> float:
    """The most that a perfect opponent gains against the table over a match, from any score."""
    return widest_gap(best_reply(table)[0])


def row_numbers(table: DuelTable, score: Score, values: Mapping[Score, float]) -> Numbers:
    """The `NUMBERS` of one score's rows, when both players follow the table."""
    histories, own, other = table.histories, table.play[score], table.play[score[::-1]]
    ahead = Lookahead(histories, other, stakes_at(histories.config, score, values)).run()
    ahead.worth[0, :, 2] = np.nan  # A Villager cannot attack.
    # After the other's mistake, a mix may be there to deter it, whatever their own rows go on to
    # say. Values against those rows would then mislead.
    mistaken = other_reach(histories, other).sum(axis=1) == 0
    deters = ahead.value - np.nansum(own * ahead.worth, axis=2) > DETERRING
    ahead.worth[mistaken & deters] = np.nan
    return np.dstack([row_reach(histories, own, other), own, ahead.worth, ahead.belief])


def round_chances(table: DuelTable, other: DuelTable, score: Score) -> dict[str, float]:
    """How a round at this score ends for each deal, for the player who follows `table`."""
    chances = outcome_chances(table.histories, table.play[score], other.play[score[::-1]])
    won, both = OUTCOMES.index(Outcome.FIRST), OUTCOMES.index(Outcome.BOTH)
    return {
        "villager_beats_werewolf": float(chances[0, 1, won]),
        "werewolf_beats_villager": float(chances[1, 0, won]),
        "two_villagers_succeed": float(chances[0, 0, both]),
    }


def round_alone(table: DuelTable) -> tuple[Any, Any]:
    """Each player's chance of winning a round alone, and what a best reply would make it."""
    play = table.play[0, 0]
    worth = stakes_at(table.histories.config, (0, 0), {}, number_of(play))
    ahead = Lookahead(table.histories, play, worth)
    return ahead.run(play).total, ahead.run().total
