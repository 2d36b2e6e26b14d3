"""The cards, as records of traits. The phases ask for these traits, and never for a name."""

from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from werewolf_models.mansion import facts as say

if TYPE_CHECKING:
    from werewolf_models.config import ClaimDay, MansionConfig

Side = Literal["village", "werewolves", "fox", "madman"]


class Card(NamedTuple):
    """All that the rules may ask of a card. The defaults are the Villager's."""

    name: str
    side: Side = "village"
    """Who decides for its holder. Outside the Village, those of one side know each other."""
    wins_with: Side = "village"
    counts_as: Literal["village role", "Werewolf", "nobody"] = "village role"
    """In the end check, and to a Medium who learns sides. Werewolves are never attacked."""
    seen_as_werewolf: bool = False
    survives_attack: bool = False
    dies_if_looked_at: bool = False
    night: str = ""
    """Its power, as the kind of order that a claimant gets: LOOKS or GUARDS."""
    report: str = ""
    """What a claimant tells each morning: SEER_FOUND of the look, MEDIUM_FOUND of the execution."""
    claims_on: "ClaimDay" = 1
    in_pairs: bool = False
    """Its two holders know each other, and each claimant vouches for another."""
    shoots: bool = False
    """On being executed or attacked it is shown, and the plan names another player to die."""

    @property
    def lies(self) -> bool:
        """Whether it may claim any village role. Every other card claims its own name."""
        return self.side != "village"


_WEREWOLF: Final = Card(say.WEREWOLF, "werewolves", "werewolves", "Werewolf", seen_as_werewolf=True)
_FOX: Final = Card(say.FOX, "fox", "fox", "nobody", survives_attack=True, dies_if_looked_at=True)

CARDS: Final = {
    "villagers": Card(say.VILLAGER),
    "seers": Card(say.SEER, night=say.LOOKS, report=say.SEER_FOUND),
    "mediums": Card(say.MEDIUM, report=say.MEDIUM_FOUND),
    "knights": Card(say.KNIGHT, night=say.GUARDS),
    "hunters": Card(say.HUNTER, shoots=True),
    "masons": Card(say.MASON, in_pairs=True),
    "werewolves": _WEREWOLF,
    "foxes": _FOX,
    "madmen": Card(say.MADMAN, "madman", "werewolves"),
}
"""By the key that counts them."""

CLAIM_KEYS: Final = {
    say.SEER: "seer_claims_on",
    say.MEDIUM: "medium_claims_on",
    say.KNIGHT: "knight_claims_on",
}


def card_counts(config: "MansionConfig") -> dict[Card, int]:
    """Every card as the config's rules make it, with how many are dealt. Village roles first."""
    counts = {card: getattr(config, key) for key, card in CARDS.items()}
    named = {card.name: card for card in counts}
    for own in config.cards:
        card = named[own.like]._replace(name=own.name)
        counts[card._replace(**own.traits)] = own.count
    ordered = sorted(counts, key=lambda card: card.lies)
    return {_under(config, card): counts[card] for card in ordered}


def _under(config: "MansionConfig", card: Card) -> Card:
    if card.counts_as == "nobody" and config.fox_counts:
        return card._replace(counts_as="village role")
    if config.talk == "none":
        return card._replace(claims_on="never")
    if config.talk == "open" and card.name in CLAIM_KEYS:
        return card._replace(claims_on=getattr(config, CLAIM_KEYS[card.name]))
    return card
