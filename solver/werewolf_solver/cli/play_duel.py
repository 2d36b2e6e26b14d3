"""A Duel against the equilibrium, and the review of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from werewolf_models.duel import HAND, Pair, deals
from werewolf_solver.cli.duel_guide import day_line, ending, heading
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.duel import Advice, Guide, Match
from werewolf_solver.table.duel_entries import own_card

_VISIBLE = 5e-5


class Choice(NamedTuple):
    """One card that the user played, and the table's row for that moment."""

    match: Match
    role: str
    card: str
    advice: Advice

    @property
    def cost(self) -> float:
        """How much less the card is worth than the best one."""
        return max(self.advice.worth.values()) - self.advice.worth[self.card]


@dataclass(frozen=True)
class PlayedMatch:
    """The match, the user's choices so far, and what the last one led to."""

    match: Match
    choices: tuple[Choice, ...] = ()
    news: tuple[str, ...] = ()


@dataclass(frozen=True)
class Play:
    """The dialogue of `solve play`."""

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

    def show(self, state: PlayedMatch) -> Iterator[str]:
        yield from state.news
        match = state.match
        if match.over:
            return
        if match.history == 0:
            role = self.roles(match)[0].title()
            yield from ("", f"{heading(match, self.guide.config)} Your role: {role}.")
        yield day_line(match, self.guide.table.histories)

    def question(self, state: PlayedMatch) -> str | None:
        if state.match.over:
            return None
        *cards, last = HAND[self.roles(state.match)[0]]
        return f"Your card ({', '.join(cards)} or {last})"

    def help(self, state: PlayedMatch) -> Iterator[str]:
        yield "Type a card, or its first letter. Both cards are then revealed together."
        yield "Attack beats Torch, and Shield beats Attack. Otherwise each Torch turns a footprint."
        yield "Villagers win once all footprints have turned; the Werewolf, if the days run out."

    def enter(self, state: PlayedMatch, entry: str) -> PlayedMatch:
        match, roles = state.match, self.roles(state.match)
        cards = own_card(entry, roles[0]), self.opponent(match, roles[1])
        advice = self.guide.advice(match.score, roles[0], match.history)
        after, outcome = match.after(self.guide.table.histories, roles, cards)
        news = [f"Your {cards[0].title()} meets their {cards[1].title()}."]
        if outcome is not None:
            news += [f"Their role: {roles[1].title()}.", *ending(after, self.guide.config, outcome)]
        return PlayedMatch(
            after, (*state.choices, Choice(match, roles[0], cards[0], advice)), (*news,)
        )

    def review(self, state: PlayedMatch) -> Iterator[str]:
        """What each mistake cost, given what the user could know."""
        if not state.choices:
            return
        yield ""
        mistakes = [choice for choice in state.choices if choice.cost >= _VISIBLE]
        if not mistakes:
            yield "No mistakes: each of your cards was as good as any against this opponent."
            return
        yield f"Your mistakes, in points of your chance to win the {self.guide.config.objective}:"
        for choice in mistakes:
            match, worth = choice.match, choice.advice.worth
            best = max(worth, key=worth.__getitem__)
            yield (
                f"  {100 * choice.cost:5.2f}  round {match.round}, "
                f"day {self.guide.table.histories.day[match.history]}, as {choice.role.title()}: "
                f"{choice.card.title()} was worth {worth[choice.card]:.2%}, "
                f"{best.title()} {worth[best]:.2%}"
            )
        yield f"  {100 * sum(choice.cost for choice in mistakes):5.2f}  in all"
