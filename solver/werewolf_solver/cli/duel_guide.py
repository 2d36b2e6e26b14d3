"""What `play` and `advise` share for the Duel: the table to consult, and a match in progress."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import click

from werewolf_models.config import DuelConfig
from werewolf_models.duel import (
    ATTACK,
    CARDS,
    HAND,
    ROLES,
    Outcome,
    Pair,
    Position,
    Score,
    encounter,
    match_result,
    score_after,
)
from werewolf_models.errors import InputError, nearest, quoted
from werewolf_solver.cli.common import controlled
from werewolf_solver.formats.duel_histories import Histories
from werewolf_solver.formats.duel_table import (
    PLAY,
    STRATEGY,
    WORTH,
    DuelTable,
    Numbers,
    read_saved,
    table_of,
)
from werewolf_solver.verify.duel import is_strategy
from werewolf_solver.verify.duel_match import match_values, row_numbers


def solved(config: DuelConfig) -> DuelTable:
    """Solve a Duel to play from, with progress."""
    from werewolf_solver.duel.analysis import equilibrium

    with controlled() as control:
        table = equilibrium(config, control)
    if control.interrupted:
        raise click.Abort
    return table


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
    def load(cls, config: DuelConfig, folder: Path | None) -> Self:
        """Read a saved folder, or solve if there is none."""
        if folder is None:
            table = solved(config)
            values = match_values(table, table)
            return cls(table, cache(lambda score: row_numbers(table, score, values)))
        histories = Histories(config)
        saved = read_saved(folder, histories)
        table = table_of(histories, saved)
        legal = is_strategy(STRATEGY, table, slack=1e-6)
        if not legal.passed:
            raise InputError(f"{folder} is damaged. Expected: {legal.claim}")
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

    def day(self, histories: Histories) -> str:
        """Where the round stands."""
        config, at = histories.config, self.history
        return (
            f"Day {histories.day[at]} of {config.days}, "
            f"footprints {histories.footprints[at]} of {config.footprints}."
        )

    def heading(self, config: DuelConfig) -> str:
        """The line that opens a round."""
        if config.objective == "round":
            return "One round."
        return f"Round {self.round}, score {self.score[0]}-{self.score[1]} (yours first)."

    def ending(self, config: DuelConfig, outcome: Outcome) -> list[str]:
        """What to say when a round has just ended with this outcome."""
        said = {
            Outcome.FIRST: "You win the round.",
            Outcome.SECOND: "You lose the round.",
            Outcome.BOTH: "You both win the round.",
            Outcome.NOBODY: "You both lose the round.",
        }[outcome]
        if config.objective == "round":
            return [said]
        if score_after(config, self.score, outcome) == self.score:
            said += " The score stands."
        result = match_result(config, self.score)
        if result is None:
            return [said]
        verb = "win" if result == 1 else "lose" if result == 0 else "draw"
        return [said, f"You {verb} the match, {self.score[0]}-{self.score[1]}."]


def word_among(word: str, names: tuple[str, ...], kind: str) -> str:
    """The card or role that a word, or its start, names."""
    for name in names:
        if word and name.startswith(word.casefold()):
            return name
    raise InputError(f"There is no {kind} {quoted(word)}; {nearest(word, names)}")


def own_card(word: str, role: str) -> str:
    """A card that the user says they play."""
    card = word_among(word, CARDS, "card")
    if card == ATTACK and card not in HAND[role]:
        raise InputError("You are a Villager, and only the Werewolf can attack.")
    return card
