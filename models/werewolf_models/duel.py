"""The rules of the Duel: one round as a game, and the score that links rounds into a match."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import Final, NamedTuple, TypeVar

from werewolf_models.config import DuelConfig
from werewolf_models.game import CHANCE, END, Move

VILLAGER: Final = "villager"
WEREWOLF: Final = "werewolf"
ROLES: Final = (VILLAGER, WEREWOLF)

SHIELD: Final = "shield"
TORCH: Final = "torch"
ATTACK: Final = "attack"
CARDS: Final = (SHIELD, TORCH, ATTACK)
HAND: Final = {VILLAGER: (SHIELD, TORCH), WEREWOLF: CARDS}

Pair = tuple[str, str]
"""Two roles or two cards, the first player's first."""

Score = tuple[int, int]
"""Rounds won by the first player and by the second."""

Number = TypeVar("Number")


class Outcome(Enum):
    """Who wins a round. The value says, for each player, whether they do."""

    FIRST = (1, 0)
    SECOND = (0, 1)
    BOTH = (1, 1)
    NOBODY = (0, 0)


class Position(NamedTuple):
    """A moment of a round. `laid` is the first player's card, still face down."""

    roles: Pair | None = None
    day: int = 1
    footprints: int = 0
    laid: str | None = None
    outcome: Outcome | None = None


def deals(config: DuelConfig) -> dict[Pair, Fraction]:
    """The chance of each pair of roles that can be drawn."""
    werewolf = Fraction(1, config.villager_cards + 1)
    chances: dict[Pair, Fraction] = {
        (VILLAGER, VILLAGER): 1 - 2 * werewolf,
        (VILLAGER, WEREWOLF): werewolf,
        (WEREWOLF, VILLAGER): werewolf,
    }
    return {roles: chance for roles, chance in chances.items() if chance}


def encounter(config: DuelConfig, position: Position, cards: Pair) -> Position:
    """The position after both cards are revealed: the next day, or the end of the round."""
    roles = position.roles
    assert roles is not None

    def won_by(role: str, footprints: int) -> Position:
        outcome = Outcome((int(roles[0] == role), int(roles[1] == role)))
        return Position(roles, position.day, footprints, outcome=outcome)

    if ATTACK in cards:
        return won_by(WEREWOLF if TORCH in cards else VILLAGER, position.footprints)
    footprints = position.footprints + cards.count(TORCH)
    if footprints >= config.footprints:
        return won_by(VILLAGER, footprints)
    if position.day == config.days:
        return won_by(WEREWOLF, footprints)
    return Position(roles, position.day + 1, footprints)


def score_after(config: DuelConfig, score: Score, outcome: Outcome) -> Score:
    """The score once a round has ended. It stands when the round does not count."""
    if outcome is Outcome.BOTH and config.two_villagers == "replay":
        return score
    return score[0] + outcome.value[0], score[1] + outcome.value[1]


def counts(config: DuelConfig, score: Score, outcome: Outcome) -> bool:
    """Whether an outcome moves the game on, rather than having the round played again."""
    return config.objective == "round" or score_after(config, score, outcome) != score


def match_result(config: DuelConfig, score: Score) -> Fraction | None:
    """What a finished match is worth to the first player, or None while it goes on."""
    first, second = (wins >= config.victories for wins in score)
    return Fraction(first, first + second) if first or second else None


def open_scores(config: DuelConfig) -> list[Score]:
    """Every score at which a round is played. A round alone has only 0-0."""
    wins = range(config.victories if config.objective == "match" else 1)
    return [(own, other) for own in wins for other in wins]


def stakes(
    config: DuelConfig,
    score: Score,
    values: Mapping[Score, Number],
    number: Callable[[Fraction], Number],
) -> dict[Outcome, Number]:
    """What each outcome of the round at `score` is worth to the first player.

    `values` holds the first player's match chances at the open scores, as floats or fractions,
    and `number` turns a fraction into the same type.
    """
    if config.objective == "round":
        return {outcome: number(Fraction(outcome.value[0])) for outcome in Outcome}
    worth = {}
    for outcome in Outcome:
        after = score_after(config, score, outcome)
        result = match_result(config, after)
        worth[outcome] = values[after] if result is None else number(result)
    return worth


@dataclass(frozen=True)
class Duel:
    """One round. The cards are laid in turn and revealed together.

    With `stakes`, the first player's match chance after each outcome, the round is constant-sum.
    Without them it is a round alone, and each winner gets 1.
    """

    config: DuelConfig
    stakes: Mapping[Outcome, Fraction] | None = None

    @property
    def players(self) -> tuple[str, ...]:
        return ("First", "Second")

    def start(self) -> Position:
        return Position()

    def mover(self, position: Position) -> int:
        if position.roles is None:
            return CHANCE
        if position.outcome is not None:
            return END
        return 0 if position.laid is None else 1

    def moves(self, position: Position) -> list[Move[Position]]:
        if position.roles is None:
            return [
                Move("-".join(roles), Position(roles), roles, chance)
                for roles, chance in deals(self.config).items()
            ]
        laid = position.laid
        if laid is None:
            return [
                Move(card, position._replace(laid=card), (None, None))
                for card in HAND[position.roles[0]]
            ]
        return [
            Move(card, encounter(self.config, position, (laid, card)), (card, laid))
            for card in HAND[position.roles[1]]
        ]

    def payoffs(self, position: Position) -> tuple[Fraction, ...]:
        assert position.outcome is not None
        if self.stakes is None:
            return tuple(Fraction(won) for won in position.outcome.value)
        return self.stakes[position.outcome], 1 - self.stakes[position.outcome]
