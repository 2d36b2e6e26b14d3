"""A real Duel as its player enters it: a role, then both cards of each day."""

from dataclasses import dataclass, replace
from typing import Self

from werewolf_models.config import DuelConfig
from werewolf_models.duel import ROLES, Outcome, Pair, match_result, score_after
from werewolf_models.errors import InputError
from werewolf_solver.formats.duel_histories import Histories
from werewolf_solver.table.duel import Match
from werewolf_solver.table.duel_entries import both_cards, score_in, word_among


@dataclass(frozen=True)
class AdvisedMatch:
    """The match and the user's role. `last_cards` wait for the other's role to decide the round."""

    match: Match
    role: str | None = None
    last_cards: Pair | None = None
    news: tuple[str, ...] = ()

    def enter(self, histories: Histories, names: Pair, entry: str) -> Self:
        """The match after a score, a role or both cards, whichever is due."""
        if self.match.over:
            raise InputError("The match is over.")
        if self.role is None:
            if score := score_in(entry):
                return type(self)(self.match.joined_at(histories.config, score))
            return type(self)(self.match, word_among(entry, ROLES, "role"))
        if self.last_cards is not None:
            roles = self.role, word_among(entry, ROLES, "role")
            return self._met(histories, roles, self.last_cards)
        cards = both_cards(entry, self.role, names)
        others = self.match.deciding_roles(histories, self.role, cards)
        if len(others) > 1:
            return replace(self, last_cards=cards, news=("The round is over.",))
        return self._met(histories, (self.role, others[0]), cards)

    def _met(self, histories: Histories, roles: Pair, cards: Pair) -> Self:
        match, outcome = self.match.after(histories, roles, cards)
        if outcome is None:
            return type(self)(match, self.role)
        return type(self)(match, news=tuple(ending(match, histories.config, outcome)))


def ending(match: Match, config: DuelConfig, outcome: Outcome) -> list[str]:
    """What to say when a round has just ended with this outcome."""
    said = {
        Outcome.FIRST: "You win the round.",
        Outcome.SECOND: "You lose the round.",
        Outcome.BOTH: "You both win the round.",
        Outcome.NOBODY: "You both lose the round.",
    }[outcome]
    if config.objective == "round":
        return [said]
    if score_after(config, match.score, outcome) == match.score:
        said += " The score stands."
    result = match_result(config, match.score)
    if result is None:
        return [said]
    verb = "win" if result == 1 else "lose" if result == 0 else "draw"
    return [said, f"You {verb} the match, {match.score[0]}-{match.score[1]}."]
