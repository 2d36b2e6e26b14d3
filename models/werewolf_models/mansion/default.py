"""How a side plays once its table is silent. It uses only what that side knows."""

from werewolf_models.mansion import facts as say
from werewolf_models.mansion.facts import NOT_WEREWOLF, VILLAGER, Fact, Facts
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_models.mansion.position import Phase, Position

_FEARED = (say.GUARDS, say.LOOKS, say.MEDIUM_FOUND)


def default_actions(game: Mansion, position: Position) -> list[Facts]:
    """The actions among which the side to move draws uniformly.

    The Village does anything. Liars claim and answer Villager, and vote with the plan. The
    Werewolves spare their own side and, if they heard the claims, attack a Knight, else a Seer,
    else a Medium. A false Medium repeats what the true one found, if that is known; every other
    false report is the harmless one.
    """
    side = game.mover(position)
    if side == VILLAGE:
        return game.actions(position)
    ours = game.members(position, side)
    if game.is_first_claims(position):
        return [tuple(Fact(say.CLAIMS, seat, word=VILLAGER) for seat in ours)]
    actions = game.actions(position)
    match position.phase:
        case Phase.CLAIM:
            passing = {fact for fact in actions[0] if fact.kind == say.PASSES}
            return [action for action in actions if passing.issubset(action)]
        case Phase.ANSWER:
            return [action for action in actions if action[0].word == VILLAGER]
        case Phase.VOTE:
            return [action for action in actions if action[0].seat == position.pending[0].seat]
        case Phase.ATTACK:
            prey = [action for action in actions if action[0].seat not in ours] or actions
            return _most_feared(game, position, prey) if game.rules.open else prey
        case Phase.REPORT:
            report = tuple(_harmless(game, position, side, fact) for fact in actions[0])
            return [report if report in actions else actions[0]]
    return actions


def _most_feared(game: Mansion, position: Position, prey: list[Facts]) -> list[Facts]:
    for role in map(game.rules.holder.get, _FEARED):
        if claimants := [action for action in prey if position.claims[action[0].seat] == role]:
            return claimants
    return prey


def _harmless(game: Mansion, position: Position, side: int, report: Fact) -> Fact:
    if game.rules.report[position.claims[report.seat]] == say.SEER_FOUND:
        return report._replace(word=NOT_WEREWOLF)
    found = {fact.kind: fact.word for fact in game.known(position, side)}
    harmless = VILLAGER if game.config.medium == "role" else NOT_WEREWOLF
    return report._replace(word=found.get(say.MEDIUM_FOUND, harmless))
