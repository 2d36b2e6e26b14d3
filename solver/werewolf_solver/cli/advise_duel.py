"""Follow a real Duel, and say what to play now."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from werewolf_models.config import DuelConfig
from werewolf_models.duel import (
    ROLES,
    Pair,
    open_scores,
)
from werewolf_models.errors import InputError
from werewolf_solver.cli.common import echo_lines
from werewolf_solver.cli.duel_guide import day_line, ending, heading, load_guide
from werewolf_solver.cli.prompt import COMMANDS, converse, replay
from werewolf_solver.cli.summary_duel import mix_text, title
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.duel import Guide, Match, other_roles
from werewolf_solver.table.duel_entries import both_cards, score_in, two_names, word_among


def advise(
    config: DuelConfig, folder: Path | None, players: str | None, seed: int | None, as_json: bool
) -> None:
    """Run the dialogue to the end of the match, or of the input."""
    names = two_names(players)
    adviser = Adviser(load_guide(config, folder), Dice(seed), names)
    if as_json:
        replay(adviser, [AdvisedMatch(Match())], adviser.report)
        return
    echo_lines([title(config), COMMANDS])
    converse(adviser, AdvisedMatch(Match()), undo_at_end=True)


@dataclass(frozen=True)
class AdvisedMatch:
    """The match and the user's role. `last_cards` wait for the other's role to decide the round."""

    match: Match
    role: str | None = None
    last_cards: Pair | None = None
    news: tuple[str, ...] = ()


@dataclass(frozen=True)
class Adviser:
    """The dialogue of `solve advise` for the Duel."""

    guide: Guide
    dice: Dice
    names: Pair

    def show(self, state: AdvisedMatch) -> Iterator[str]:
        yield from state.news
        match, histories = state.match, self.guide.table.histories
        if match.over or state.last_cards is not None:
            return
        if state.role is None:
            yield from ("", heading(match, self.guide.config))
            return
        advice = self.guide.advice(match.score, state.role, match.history)
        card = advice.draw(self.dice.at(match.round, match.history))
        worth = ", ".join(f"{card.title()} {chance:.1%}" for card, chance in advice.worth.items())
        yield day_line(match, histories)
        yield f"  Mix: {mix_text(advice.mix)}. Drawn for you: {card.upper()}."
        others, werewolf = other_roles(self.guide.config, state.role), advice.other_is_werewolf
        yield f"  They may be: {' or '.join(role.title() for role in others)}."
        if not self.guide.explains(match, state.role):
            yield "  They have left perfect play, so their cards give no odds."
            return
        if len(others) > 1:
            yield f"  If they play perfectly, they are the Werewolf with chance {werewolf:.0%}."
        yield f"  Your chance to win the {self.guide.config.objective}: {worth}."

    def question(self, state: AdvisedMatch) -> str | None:
        if state.match.over:
            return None
        if state.role is None:
            return "Your role (villager or werewolf)"
        if state.last_cards is not None:
            return "Their role (villager or werewolf)"
        return "Both cards, yours first"

    def help(self, state: AdvisedMatch) -> Iterator[str]:
        if state.role is None:
            yield "Type the role that you drew, or its first letter."
            if len(open_scores(self.guide.config)) > 1:
                yield "To join a match midway, type the score, yours first: score 1-0"
        elif state.last_cards is not None:
            yield "The round is over. Type the role that the other player shows."
        else:
            own, other = self.names
            yield f"Type both cards: shield torch, or ST, or {other} torch, {own} shield"

    def report(self, state: AdvisedMatch) -> dict[str, Any]:
        """The object of `--json`."""
        role = state.role if state.last_cards is None else None
        return self.guide.report(state.match, role, self.names)

    def enter(self, state: AdvisedMatch, entry: str) -> AdvisedMatch:
        if state.match.over:
            raise InputError("The match is over.")
        if state.role is None:
            if score := score_in(entry):
                return AdvisedMatch(state.match.joined_at(self.guide.config, score))
            return AdvisedMatch(state.match, word_among(entry, ROLES, "role"))
        if state.last_cards is not None:
            return self._met(
                state, (state.role, word_among(entry, ROLES, "role")), state.last_cards
            )
        cards = both_cards(entry, state.role, self.names)
        others = state.match.deciding_roles(self.guide.table.histories, state.role, cards)
        if len(others) > 1:
            return replace(state, last_cards=cards, news=("The round is over.",))
        return self._met(state, (state.role, others[0]), cards)

    def _met(self, state: AdvisedMatch, roles: Pair, cards: Pair) -> AdvisedMatch:
        match, outcome = state.match.after(self.guide.table.histories, roles, cards)
        if outcome is None:
            return AdvisedMatch(match, state.role)
        return AdvisedMatch(match, news=tuple(ending(match, self.guide.config, outcome)))
