"""One round at any score, as a game of its own."""

from fractions import Fraction

import msgspec

from werewolf_models.config import DuelConfig
from werewolf_models.duel import Duel, Score, open_scores, stakes
from werewolf_models.errors import InputError
from werewolf_solver._run import Control
from werewolf_solver.duel.analysis import TOLERANCE
from werewolf_solver.duel.exact import prove_match
from werewolf_solver.duel.figures import Contest
from werewolf_solver.duel.match import QUICK_HISTORIES, MatchSolver
from werewolf_solver.formats.duel_histories import Histories, check_size

_PLACES = 12


def round_game(config: DuelConfig, score: Score, control: Control | None = None) -> Duel:
    """The round at a score, with the match chances after it as stakes.

    A stake is exact where its proof is quick. Otherwise it is within the default tolerance.
    """
    check_size(config)
    if config.objective == "round":
        return Duel(config)
    if score not in open_scores(config):
        raise InputError(
            f"no round is played at {score[0]}-{score[1]}: "
            f"each side's wins must be from 0 to {config.victories - 1}"
        )
    # Wins that both players have make no difference, so a shorter match has the same stakes.
    shared = min(score)
    short = msgspec.structs.replace(config, victories=config.victories - shared)
    values = _values(Histories(short), control or Control())
    return Duel(config, stakes(short, (score[0] - shared, score[1] - shared), values, Fraction))


def _values(histories: Histories, control: Control) -> dict[Score, Fraction]:
    if histories.config.victories == 1:
        return {(0, 0): Fraction(1, 2)}
    solver = MatchSolver(histories, "cfr", control)
    table, _ = solver.solve(TOLERANCE)
    if len(histories) <= QUICK_HISTORIES:
        proof = prove_match(solver.form, table, control)
        if proof is not None:
            return {score: proof.estimate(score) for score in table.play}
    return {
        score: round(Fraction(value), _PLACES)
        for score, value in Contest(table, table).values.items()
    }
