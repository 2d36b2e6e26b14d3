"""Whole-match answers by plain recursion over the rules, sharing nothing with the product."""

import csv
from fractions import Fraction

from werewolf_models.duel import (
    CARDS,
    HAND,
    ROLES,
    Position,
    deals,
    encounter,
    open_scores,
    stakes,
)


def rows(folder, name="strategy.csv"):
    with (folder / name).open() as table:
        return list(csv.DictReader(table))


def mixes(folder):
    """The table as {(score, role, history): {card: chance}}."""
    return {
        ((int(row["own_wins"]), int(row["other_wins"])), row["role"], row["history"]): {
            card: float(Fraction(row[card])) for card in CARDS
        }
        for row in rows(folder)
    }


def by_score(entries):
    return {(entry["own_wins"], entry["other_wins"]): entry for entry in entries}


def card_worths(
    config, table, score, worth, role, weights, day=1, footprints=0, pairs=(), log=None
):
    """Each card's value against the table, with `weights` on the role of the one who follows it."""
    theirs = " ".join(pair[::-1] for pair in pairs) or "start"
    values = dict.fromkeys(HAND[role], 0.0)
    for card in values:
        for reply in CARDS:
            going_on = {}
            for other, weight in weights.items():
                if reply in HAND[other]:
                    chance = weight * table[score[::-1], other, theirs][reply]
                    after = encounter(
                        config, Position((role, other), day, footprints), (card, reply)
                    )
                    if after.outcome is None:
                        going_on[other], turned = chance, after.footprints
                    else:
                        values[card] += chance * worth[after.outcome]
            if going_on:
                more = (*pairs, (card[0] + reply[0]).upper())
                later = (going_on, day + 1, turned, more, log)
                values[card] += max(card_worths(config, table, score, worth, role, *later).values())
    if log is not None:
        log[score, role, " ".join(pairs) or "start"] = values, sum(weights.values())
    return values


def round_best(config, table, score, values, log=None):
    """What a best reply to the table gets in one round."""
    worth, total = stakes(config, score, values, float), 0.0
    for role in ROLES:
        weights = {
            other: float(share) for (own, other), share in deals(config).items() if own == role
        }
        total += max(card_worths(config, table, score, worth, role, weights, log=log).values())
    return total


def opponent_wins(config, table):
    """A perfect opponent's chance from each score, by value iteration."""
    values = dict.fromkeys(open_scores(config), 0.0)
    for score in sorted(values, key=sum, reverse=True):
        while (better := round_best(config, table, score, values)) > values[score] + 1e-14:
            values[score] = better
    return values
