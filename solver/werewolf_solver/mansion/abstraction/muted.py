"""The open guarantee with a plan that ignores some of what the claimants tell: lower bounds.

No claim has a past, and some cards play as if they had no report. That takes an adversary who can
tell the whole position, since it then learns nothing from a true report.
"""

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.game import Mansion


def muted_games(config: MansionConfig) -> list[Mansion]:
    """The games in which the plan hears no report, those of the night, and then all; if it may."""
    game = Mansion(config)
    if not game.informed:
        return []
    roles = frozenset(game.rules.report)
    pastless = replace(config, first_night_look=False, opening_night="none")
    mutes = dict.fromkeys([roles, roles.difference(game.rules.night), frozenset[str]()])
    return [Mansion(pastless, mute) for mute in mutes if mute or pastless != config]
