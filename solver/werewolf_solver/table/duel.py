"""A Duel in progress, and the solved table that it consults."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from werewolf_models.config import DuelConfig
from werewolf_models.duel import (
    CARDS,
    HAND,
    ROLES,
    Outcome,
    Pair,
    Position,
    Score,
    deals,
    encounter,
    match_result,
    open_scores,
    score_after,
)
from werewolf_models.errors import InputError
from werewolf_solver.formats.duel_histories import Histories
from werewolf_solver.formats.duel_table import (
    PLAY,
    STRATEGY,
    WORTH,
    DuelTable,
    Numbers,
    illegal_rows,
    read_saved,
    table_of,
)


def other_roles(config: DuelConfig, role: str) -> list[str]:
    """The roles that a player with this one may be facing."""
    return [other for own, other in deals(config) if own == role]


@dataclass(frozen=True)
class Match:
    """A match as the user sees it. `history` numbers the cards of this round so far."""

    score: Score = (0, 0)
    round: int = 1
    history: int = 0
    over: bool = False

    def after(self, histories: Histories, roles: Pair, cards: Pair) -> tuple[Self, Outcome | None]:
        """The match after an encounter, and who won the round if that ended it."""
        config, at = histories.config, self.history
        position = Position(roles, int(histories.day[at]), int(histories.footprints[at]))
        outcome = encounter(config, position, cards).outcome
        if outcome is None:
            child = histories.child[CARDS.index(cards[0]), CARDS.index(cards[1]), at]
            return replace(self, history=int(child)), None
        score = score_after(config, self.score, outcome)
        over = config.objective == "round" or match_result(config, score) is not None
        return replace(self, score=score, round=self.round + 1, history=0, over=over), outcome

    def deciding_roles(self, histories: Histories, role: str, cards: Pair) -> list[str]:
        """The other's possible roles after these cards: one, unless the outcome turns on it."""
        others = [one for one in other_roles(histories.config, role) if cards[1] in HAND[one]]
        outcomes = {self.after(histories, (role, other), cards)[1] for other in others}
        return others if len(outcomes) > 1 else others[:1]

    def joined_at(self, config: DuelConfig, score: Score) -> Self:
        """The match at the start of a round with this score."""
        if score not in open_scores(config):
            raise InputError(f"No round is played at {score[0]}-{score[1]}.")
        return replace(self, score=score, round=max(self.round, sum(score) + 1))


class Advice(NamedTuple):
    """One row of the table."""

    mix: list[float]
    worth: dict[str, float]
    other_is_werewolf: float

    def draw(self, dice: random.Random) -> str:
        """A card drawn from the mix."""
        return dice.choices(CARDS, self.mix)[0]


@dataclass(frozen=True)
class Guide:
    """A solved Duel. `numbers` gives the rows of one score."""

    table: DuelTable
    numbers: Callable[[Score], Numbers]

    @classmethod
    def of(cls, table: DuelTable) -> Self:
        """The guide to a table that was just solved."""
        from werewolf_solver.duel.figures import Contest, row_numbers

        values = Contest(table, table).values
        return cls(table, cache(lambda score: row_numbers(table, score, values)))

    @classmethod
    def read(cls, config: DuelConfig, folder: Path) -> Self:
        """The guide to a saved folder."""
        histories = Histories(config)
        saved = read_saved(folder, histories)
        table = table_of(histories, saved)
        if row := next(illegal_rows(table, slack=1e-6), None):
            raise InputError(
                f"{folder} is damaged. Expected: {STRATEGY} has a legal mix for every score, role "
                f"and history: not so at {row}"
            )
        return cls(table, saved.__getitem__)

    @property
    def config(self) -> DuelConfig:
        """The rules."""
        return self.table.histories.config

    def advice(self, score: Score, role: str, history: int) -> Advice:
        """The row for a player's own view of the match."""
        row = self.numbers(score)[ROLES.index(role), history]
        worth = dict(zip(HAND[role], row[WORTH].tolist(), strict=False))
        return Advice(row[PLAY].tolist(), worth, float(row[-1]))

    def report(self, match: Match, role: str | None, names: Pair) -> dict[str, Any]:
        """The position in the fields of the Mansion's advice. Without a role, no card is due."""
        day = int(self.table.histories.day[match.history])
        fields: dict[str, Any] = {
            "day": day,
            "phase": "over" if match.over else "role",
            "basis": "plan",
        }
        fields |= {"score": list(match.score), "value": None, "cards": {}, "moves": []}
        if role is None:
            return fields
        mix, worth, werewolf = self.advice(match.score, role, match.history)
        moves = [
            {"move": card, "chance": mix[CARDS.index(card)], "value": value}
            for card, value in worth.items()
        ]
        odds = {one.title(): p for one, p in zip(ROLES, (1 - werewolf, werewolf), strict=True) if p}
        value = sum(mix[CARDS.index(card)] * value for card, value in worth.items())
        cards = dict(zip(names, ({role.title(): 1.0}, odds), strict=True))
        fields |= {"phase": "cards", "value": value, "cards": cards, "moves": moves}
        return fields | {"exact": self.explains(match, role)}

    def explains(self, match: Match, role: str) -> bool:
        """Whether someone who follows the table could have played the other's cards this round."""
        histories, play = self.table.histories, self.table.play[match.score[::-1]]
        roles = [ROLES.index(other) for other in other_roles(self.config, role)]
        at = histories.mirror[match.history]
        while at:
            card, at = histories.own_card[at], histories.parent[at]
            roles = [other for other in roles if play[other, at, card] > 0]
        return bool(roles)
