"""A Mansion's model in words, for summaries and reports alike."""

import math
from collections.abc import Iterator

from werewolf_models.config import MansionConfig
from werewolf_models.mansion import facts as say
from werewolf_models.mansion.cards import Card
from werewolf_models.mansion.deck import dealt, has_side
from werewolf_models.mansion.rules import Rules

TRAITS = {
    "seen_as_werewolf": ("is not seen as a Werewolf", "is seen as a Werewolf"),
    "survives_attack": ("dies if attacked", "survives an attack"),
    "dies_if_looked_at": ("survives a look", "dies if looked at"),
}
_OPENINGS = {
    "look": "The game opens with a night on which only the Seer acts.",
    "full": "The game opens with a full night, attack and all.",
}


def joined(words: list[str]) -> str:
    """A list in prose: "A", "A and B", "A, B and C"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def percent_down(bound: float, places: int) -> str:
    """A lower bound on a chance, in percent."""
    scale = 10 ** (places + 2)
    return f"{math.floor((bound + 1e-10) * scale) / scale:.{places}%}"


def card_count(role: str, count: int) -> str:
    """Such as "Seer" or "2 Werewolves". A designer's name is never inflected."""
    if count == 1:
        return role
    return f"{count} {role.replace('wolf', 'wolve')}s" if role in say.WORDS else f"{count} {role}"


def lone_liars(config: MansionConfig) -> list[str]:
    """The liars whom the Werewolves do not know. With any, a guarantee is only a floor."""
    return [side.title() for side in ("fox", "madman") if has_side(config, side)]


def assumptions(config: MansionConfig) -> tuple[str, str]:
    """Who decides the vote, and when roles are claimed, for a game with talk."""
    rules = Rules(config)
    vote = "the plan decides every vote"
    if rules.counted:
        vote = "votes are counted, the liars vote as one, and a tie goes to a lot"
    days = {**rules.late, **dict.fromkeys(sorted(rules.never), "never")}
    if not days:
        return vote, "everyone claims at once, on day 1"
    late = []
    for day in dict.fromkeys(days.values()):
        roles = [f"the {role}" for role in days if days[role] == day]
        come = "come out" if len(roles) > 1 else "comes out"
        when = {"never": f"never {come}", "called": f"{come} when the plan calls or challenges"}
        late.append(f"{joined(roles)} {when.get(str(day), f'{come} on day {day}')}")
    return vote, "; ".join([*late, "all other claims are made on day 1"])


def extras(config: MansionConfig) -> Iterator[str]:
    """A sentence for each card and rule of this game that the printed one lacks."""
    rules = Rules(config)
    own = {card.name: card for card in config.cards}
    for card in dict.fromkeys(dealt(config)):
        if card.name in own:
            changes = [TRAITS[trait][value] for trait, value in own[card.name].traits.items()]
            like = f"{card.name} plays like the {own[card.name].like}"
            yield f"{like}, and {joined(changes)}." if changes else f"{like}."
        elif sentence := _card(card, rules):
            yield sentence
    if rules.opening:
        yield _OPENINGS[config.opening_night]
    if config.skips and not rules.silent:
        yield f"On up to {config.skips} day{'s' * (config.skips > 1)}, nobody need be executed."


def _card(card: Card, rules: Rules) -> str:
    if card.side == "madman":
        return f"The {card.name} wins with the Werewolves, and neither knows the other."
    if card.shoots:
        whom = "a random player" if rules.silent else "a player whom the plan names"
        return f"When executed or attacked, the {card.name} shoots {whom}."
    if card.in_pairs and not rules.silent:
        return f"The {card.name}s claim as a pair, and so may two liars."
    if card.night == say.GUARDS and card.claims_on != 1 and not rules.silent:
        return f"While hidden, the {card.name} guards by lot from a shortlist that all hear."
    return ""
