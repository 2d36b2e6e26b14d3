"""The configs under which a game in progress is played on."""

from functools import lru_cache

from msgspec.structs import replace

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.cards import CLAIM_KEYS
from werewolf_solver.table.mansion.story import Story, game_of


@lru_cache(maxsize=64)
def three_sided(config: MansionConfig) -> MansionConfig:
    """The game in which each side of liars plays for itself, which has no counted vote."""
    return replace(config, analysis="three_sided", vote="plan")


def for_card(config: MansionConfig, card: str) -> MansionConfig:
    """What to solve for the holder of a card: three sides for a liar, where the rules allow it."""
    rules = game_of(config).rules
    return three_sided(config) if card in rules.side and not rules.counted else config


def nearest(story: Story, silent: frozenset[str]) -> MansionConfig:
    """The guarantee with open talk whose future is that of the story.

    A role that is out is as one that came out on day 1. One that should be out, and is not, is
    taken to stay hidden.
    """
    config, days = story.config, dict[str, int | str]()
    for role, key in CLAIM_KEYS.items() if story.day else ():
        if role not in story.rules.deck or not (story.is_hidden(role) or role in silent):
            days[key] = 1
        elif role in silent or role not in story.rules.late or _has_passed(story, role):
            days[key] = "never"
    if not story.day and not story.rules.open:
        days = dict.fromkeys(CLAIM_KEYS.values(), 1)
    skips = max(config.skips, story.skips)
    return replace(config, talk="open", analysis="guarantee", skips=skips, **days)


def _has_passed(story: Story, role: str) -> bool:
    day = story.rules.late[role]
    due = story.step in ("shoot", "reports") or role in story.coming
    return isinstance(day, int) and day < story.day + (not due)
