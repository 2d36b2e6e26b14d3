"""Better replies, by descent on what the Village's exact best response wins against the last."""

from itertools import product
from typing import Final

import numpy as np

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import medium_answers
from werewolf_solver.mansion.bits.worlds import CLEARED, FOX, WEREWOLF, WORDS
from werewolf_solver.mansion.private.outlook import Floats
from werewolf_solver.mansion.private.reply import (
    ACCUSED,
    BY_MEDIUM,
    CRIES,
    HABITS,
    LABEL,
    MOST_CRIES,
    ROLE,
    SETTLED,
    SPARED,
    Reply,
    habit,
)
from werewolf_solver.mansion.private.responses import Concession

_LEANING, _SLOPE, _SQUARE = range(3)
_PACE: Final = 0.25
_STANCE_PACE: Final = 3.0
_STEPS_TO_HALVE: Final = 15
_SLOPE_FADING: Final = 0.5
_SQUARE_FADING: Final = 0.9
_FLAT: Final = 1e-5


class Tuning:
    """The habits under one claim profile. They move by Adam (Kingma and Ba, 2015)."""

    def __init__(self, config: MansionConfig, stances: int) -> None:
        self._stances, self._steps = np.zeros(stances), 0
        self._habits: dict[int, Floats] = {}
        """A row of leanings, and the running means of their slopes and of those squared."""
        fields = range(2), range(FOX + 1), range(ACCUSED + 1), range(MOST_CRIES + 1), range(2)
        for medium, role, label, cries, settled in product(*fields):
            situation = BY_MEDIUM * medium + ROLE * role + LABEL * label
            situation += CRIES * cries + SETTLED * settled
            odds = (_medium_odds if medium else _seer_odds)(config, role, label, cries, settled)
            with np.errstate(divide="ignore"):
                self._rows(habit(situation, 0))[_LEANING] = np.log(odds)

    def _rows(self, number: int) -> Floats:
        return self._habits.setdefault(number, np.zeros((3, len(WORDS))))

    def reply(self) -> Reply:
        """The reply as it stands. Every stance keeps some chance, in whole per cent if it can."""
        odds = np.exp(self._stances - self._stances.max())
        parts = 100 if len(odds) < 50 else 10_000
        shares = 1 + np.floor((parts - len(odds)) * odds / odds.sum())
        shares[odds.argmax()] += parts - shares.sum()
        habits = sorted(self._habits)
        leanings = [self._habits[number][_LEANING] for number in habits]
        return Reply(shares / parts, np.array(habits), np.array(leanings))

    def descend(self, found: Concession) -> None:
        """Take one step away from what the Village wins against the reply as it stands."""
        slowing = 1 + self._steps / _STEPS_TO_HALVE
        self._steps += 1
        self._stances -= _STANCE_PACE / slowing * (found.by_stance - found.value)
        slopes = found.wins - found.chances * found.wins.sum(1, keepdims=True)
        by_habit = dict.fromkeys(self._habits, np.zeros(len(WORDS)))
        for at in np.flatnonzero(slopes.any(1)):
            for kind in range(len(HABITS)):
                number = habit(found.situations[at], kind)
                by_habit[number] = by_habit.get(number, 0.0) + slopes[at]
        for number, slope in by_habit.items():
            rows = self._rows(number)
            rows[_SLOPE] += (1 - _SLOPE_FADING) * (slope - rows[_SLOPE])
            rows[_SQUARE] += (1 - _SQUARE_FADING) * (slope**2 - rows[_SQUARE])
            mean = rows[_SLOPE] / (1 - _SLOPE_FADING**self._steps)
            size = np.sqrt(rows[_SQUARE] / (1 - _SQUARE_FADING**self._steps))
            rows[_LEANING] -= _PACE / slowing * mean / (size + _FLAT)


def _seer_odds(config: MansionConfig, role: int, label: int, cries: int, died: int) -> Floats:
    """A false Seer starts by keeping to its word, and accusing as often as a true one might."""
    odds = np.zeros(len(WORDS))
    odds[CLEARED], odds[WEREWOLF] = 1.0, 0.0 if died else 1 / 3
    if label == ACCUSED:
        odds[WEREWOLF] *= 30
    elif label == SPARED or cries >= config.werewolves:
        odds[WEREWOLF] /= 12
    return odds


def _medium_odds(config: MansionConfig, role: int, label: int, cries: int, named: int) -> Floats:
    """A false Medium starts by backing the false Seer, and by saying nothing that cannot be."""
    answers = [WORDS.index(word) for word in medium_answers(config)]
    odds = np.zeros(len(WORDS))
    if config.reveal_roles:
        odds[role if role in answers else answers[0]] = 1.0
        return odds
    odds[answers] = 0.05
    odds[answers[0]] = 1.0
    odds[WEREWOLF] = 0.0 if cries + 1 >= config.werewolves else 5.0 if label == ACCUSED else 0.5
    if FOX in answers:
        odds[FOX] = 0.0 if named else 0.8 if role == FOX else 0.15
    return odds
