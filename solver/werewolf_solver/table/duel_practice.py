"""A Duel against the equilibrium, and the review of it."""

from dataclasses import dataclass
from typing import NamedTuple

from werewolf_models.duel import Outcome, Pair, deals
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.duel import Advice, Guide, Match
from werewolf_solver.table.review import Mistake, costliest


class Choice(NamedTuple):
    """One encounter: roles and cards, the user's first, and the table's row for the user."""

    match: Match
    roles: Pair
    cards: Pair
    advice: Advice
    outcome: Outcome | None
    """Who won the round, if this ended it."""


@dataclass(frozen=True)
class PlayedMatch:
    """The match and the user's choices so far. The seed and the user's cards are enough to save."""

    match: Match
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class Sparring:
    """Deals the roles and plays the other seat."""

    guide: Guide
    dice: Dice

    def roles(self, match: Match) -> Pair:
        """This round's deal, the user's role first."""
        chances = deals(self.guide.config)
        weights = [float(chance) for chance in chances.values()]
        return self.dice.at("deal", match.round).choices(list(chances), weights)[0]

    def opponent(self, match: Match, role: str) -> str:
        """The opponent's card, from its own role and the cards already shown, and nothing else."""
        histories = self.guide.table.histories
        advice = self.guide.advice(match.score[::-1], role, histories.mirror[match.history])
        return advice.draw(self.dice.at("card", match.round, int(histories.day[match.history])))

    def play(self, state: PlayedMatch, card: str) -> PlayedMatch:
        """The match after the user plays a card of their hand."""
        match, roles = state.match, self.roles(state.match)
        cards = card, self.opponent(match, roles[1])
        advice = self.guide.advice(match.score, roles[0], match.history)
        after, outcome = match.after(self.guide.table.histories, roles, cards)
        return PlayedMatch(after, (*state.choices, Choice(match, roles, cards, advice, outcome)))

    def review(self, state: PlayedMatch) -> list[Mistake]:
        """What each mistake cost, given what the user could know, the costliest first."""
        mistakes = []
        for match, (role, _), (card, _), advice, _ in state.choices:
            worth, day = advice.worth, self.guide.table.histories.day[match.history]
            best = max(worth, key=worth.__getitem__)
            when = f"round {match.round}, day {day}, as {role.title()}"
            mistakes.append(Mistake(when, card.title(), worth[card], best.title(), worth[best]))
        return costliest(mistakes)
