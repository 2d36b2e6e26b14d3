"""Which analysis a Mansion gets."""

from contextlib import suppress
from dataclasses import replace

from werewolf_models.config import MansionConfig
from werewolf_models.errors import TooLargeError
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import LETTERS
from werewolf_models.mansion.game import SIDES
from werewolf_solver._run import Answer, Control, Options
from werewolf_solver._variants import without_idle_keys
from werewolf_solver.mansion.bounds import Certifier
from werewolf_solver.mansion.no_talk import win_rates


def analyse(
    config: MansionConfig, options: Options, control: Control, certifier: Certifier | None = None
) -> Answer:
    """The win rates with no talk; or the guarantee or three-sided result, with those beside it."""
    if config.talk == "none":
        rates = dict(zip(SIDES, win_rates(config, control), strict=True))
        fields = {
            "win_probability": {side: float(rate) for side, rate in rates.items()},
            "win_probability_exact": {side: str(rate) for side, rate in rates.items()},
        }
        return Answer("markov_chain", True, fields)

    if (players := len(cards(config))) > len(LETTERS):
        raise TooLargeError(
            f"this deck has {players} players, and with talk the limit is {len(LETTERS)}; "
            "talk=none goes further"
        )
    if config.analysis == "guarantee":
        from werewolf_solver.mansion import guarantee

        answer = guarantee.analyse(without_idle_keys(config), options, control, certifier)
    else:
        from werewolf_solver.mansion import three_sided

        answer = three_sided.analyse(without_idle_keys(config), options, control)
    details = dict(answer.fields["details"])
    with suppress(TooLargeError):  # The baseline is only a side note.
        details["no_talk"] = dict(zip(SIDES, map(float, win_rates(config, control)), strict=True))
    return replace(answer, fields={**answer.fields, "details": details})
