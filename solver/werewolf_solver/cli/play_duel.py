"""The words and prompts of `solve play` for the Duel."""

from collections.abc import Iterator
from dataclasses import dataclass

from werewolf_models.duel import HAND
from werewolf_solver.cli.duel_guide import day_line, heading
from werewolf_solver.table.duel_entries import own_card
from werewolf_solver.table.duel_practice import PlayedMatch, Sparring
from werewolf_solver.table.duel_record import ending


@dataclass(frozen=True)
class Play(Sparring):
    """The dialogue."""

    def show(self, state: PlayedMatch) -> Iterator[str]:
        for _, roles, cards, _, outcome in state.choices[-1:]:
            yield f"Your {cards[0].title()} meets their {cards[1].title()}."
            if outcome is not None:
                yield f"Their role: {roles[1].title()}."
                yield from ending(state.match, self.guide.config, outcome)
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
        return self.play(state, own_card(entry, self.roles(state.match)[0]))
