"""The open guarantee with a plan that ignores what the claimants of some roles tell: lower bounds.

Their cards play as if they had no report, and so no past. That takes an adversary who can tell the
whole position, since it then learns nothing from a true report.
"""

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.facts import LOOKS
from werewolf_models.mansion.game import Mansion


def muted_games(config: MansionConfig) -> list[Mansion]:
    """The games in which the plan ignores every report, and then each one alone; if it may."""
    game = Mansion(config)
    roles = list(game.rules.report) if game.informed else []
    chosen = dict.fromkeys(map(frozenset, [roles, *([role] for role in roles)]))
    pastless = replace(config, first_night_look=False, opening_night="none")
    seer = game.rules.holder.get(LOOKS)
    return [Mansion(pastless if seer in mute else config, mute) for mute in chosen if mute]
