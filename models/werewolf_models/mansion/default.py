"""How a side plays once its table is silent. It uses only what that side knows."""

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import KNIGHT, MEDIUM, NOT_WEREWOLF, SEER, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position

_PREY = (KNIGHT, SEER, MEDIUM, VILLAGER)


def default_actions(game: Mansion, position: Position) -> list[Facts]:
    """The actions among which the side to move draws uniformly.

    The Village does anything. Liars claim Villager. The Werewolves spare their own side and, if
    they heard the claims, attack a Knight, else a Seer, else a Medium. A false Medium repeats
    what the true one found, if that is known; every other false report is the harmless one.
    """
    side = game.mover(position)
    if side == VILLAGE:
        return game.actions(position)
    ours = game.members(position, side)
    if position.phase in (Phase.CLAIM, Phase.FOX_CLAIM):
        return [tuple(Fact(say.CLAIMS, seat, word=VILLAGER) for seat in ours)]
    actions = game.actions(position)
    if position.phase == Phase.ATTACK:
        prey = [action for action in actions if action[0].seat not in ours] or actions
        if game.config.talk != "open":
            return prey
        first = min((position.claims[action[0].seat] for action in prey), key=_PREY.index)
        return [action for action in prey if position.claims[action[0].seat] == first]
    harmless = VILLAGER if game.config.medium == "role" else NOT_WEREWOLF
    found = {fact.kind: fact.word for fact in game.known(position, side)}
    words = {SEER: NOT_WEREWOLF, MEDIUM: found.get(say.MEDIUM_FOUND, harmless)}
    report = tuple(fact._replace(word=words[position.claims[fact.seat]]) for fact in actions[0])
    return [report if report in actions else actions[0]]
