"""Follow a real Duel, and say what to play now."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from werewolf_models.config import DuelConfig
from werewolf_models.duel import Pair, open_scores
from werewolf_solver.cli.common import echo_lines
from werewolf_solver.cli.duel_guide import day_line, heading, load_guide
from werewolf_solver.cli.prompt import COMMANDS, converse, replay
from werewolf_solver.cli.summary_duel import mix_text, title
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.duel import Guide, Match, other_roles
from werewolf_solver.table.duel_entries import two_names
from werewolf_solver.table.duel_record import AdvisedMatch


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
        return state.enter(self.guide.table.histories, self.names, entry)
