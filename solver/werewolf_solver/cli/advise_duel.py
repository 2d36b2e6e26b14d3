"""Follow a real Duel, and say what to play now."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from werewolf_models.config import DuelConfig
from werewolf_models.duel import (
    ATTACK,
    CARDS,
    HAND,
    ROLES,
    WEREWOLF,
    Pair,
    deals,
    open_scores,
)
from werewolf_models.errors import InputError
from werewolf_solver.cli.common import echo_lines
from werewolf_solver.cli.duel_guide import Guide, Match, own_card, word_among
from werewolf_solver.cli.prompt import COMMANDS, Dice, converse
from werewolf_solver.cli.summary_duel import mix_text, title
from werewolf_solver.verify.duel_round import other_reach

_SCORE = re.compile(r"(?:score\s*)?([0-9]{1,9})\s*[-,: ]\s*([0-9]{1,9})", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\s,;:=]+")


def advise(config: DuelConfig, folder: Path | None, players: str | None, seed: int | None) -> None:
    """Run the dialogue to the end of the match."""
    names = _names(players)
    adviser = Adviser(Guide.load(config, folder), Dice(seed), names)
    echo_lines([title(config), COMMANDS])
    converse(adviser, State(Match()), undo_at_end=True)


def _names(players: str | None) -> Pair:
    names = [name.strip() for name in ("me,them" if players is None else players).split(",")]
    if len(names) != 2 or not all(map(_words, names)) or _words(names[0]) == _words(names[1]):
        raise InputError("--players takes two different names for a Duel, yours first: Ann,Bo")
    return names[0], names[1]


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text.casefold()) if word]


@dataclass(frozen=True)
class State:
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

    def show(self, state: State) -> Iterator[str]:
        yield from state.news
        match, histories = state.match, self.guide.table.histories
        if match.over or state.last_cards is not None:
            return
        if state.role is None:
            yield from ("", match.heading(self.guide.config))
            return
        advice = self.guide.advice(match.score, state.role, match.history)
        card = advice.draw(self.dice.at(match.round, match.history))
        worth = ", ".join(f"{card.title()} {chance:.1%}" for card, chance in advice.worth.items())
        yield match.day(histories)
        yield f"  Mix: {mix_text(advice.mix)}. Drawn for you: {card.upper()}."
        others, werewolf = self._other_roles(state.role), advice.other_is_werewolf
        yield f"  They may be: {' or '.join(role.title() for role in others)}."
        reach = other_reach(histories, self.guide.table.play[match.score[::-1]])
        if not reach[ROLES.index(state.role), :, match.history].any():
            yield "  They have left perfect play, so their cards give no odds."
            return
        if len(others) > 1:
            yield f"  If they play perfectly, they are the Werewolf with chance {werewolf:.0%}."
        yield f"  Your chance to win the {self.guide.config.objective}: {worth}."

    def question(self, state: State) -> str | None:
        if state.match.over:
            return None
        if state.role is None:
            return "Your role (villager or werewolf)"
        if state.last_cards is not None:
            return "Their role (villager or werewolf)"
        return "Both cards, yours first"

    def help(self, state: State) -> Iterator[str]:
        if state.role is None:
            yield "Type the role that you drew, or its first letter."
            if len(open_scores(self.guide.config)) > 1:
                yield "To join a match midway, type the score, yours first: score 1-0"
        elif state.last_cards is not None:
            yield "The round is over. Type the role that the other player shows."
        else:
            own, other = self.names
            yield f"Type both cards: shield torch, or ST, or {other} torch, {own} shield"

    def enter(self, state: State, entry: str) -> State:
        if state.role is None:
            if score := _SCORE.fullmatch(entry):
                return self._at_score(state, (int(score[1]), int(score[2])))
            return State(state.match, word_among(entry, ROLES, "role"))
        if state.last_cards is not None:
            return self._met(
                state, (state.role, word_among(entry, ROLES, "role")), state.last_cards
            )
        cards = self._cards(entry, state.role)
        others = [role for role in self._other_roles(state.role) if cards[1] in HAND[role]]
        histories = self.guide.table.histories
        outcomes = {state.match.after(histories, (state.role, role), cards)[1] for role in others}
        if len(outcomes) > 1:
            return replace(state, last_cards=cards, news=("The round is over.",))
        return self._met(state, (state.role, others[0]), cards)

    def _other_roles(self, role: str) -> list[str]:
        return [other for own, other in deals(self.guide.config) if own == role]

    def _at_score(self, state: State, score: tuple[int, int]) -> State:
        if score not in open_scores(self.guide.config):
            raise InputError(f"No round is played at {score[0]}-{score[1]}.")
        return State(
            replace(state.match, score=score, round=max(state.match.round, sum(score) + 1))
        )

    def _cards(self, entry: str, role: str) -> Pair:
        """The user's card and the other's, from two cards in that order or from names and cards."""
        words = _words(entry)
        if len(words) == 1 and len(words[0]) == 2:
            words = list(words[0])
        named = [_words(name) for name in self.names]
        for first, second in ((0, 1), (1, 0)):
            split = len(named[first])
            if words[:split] == named[first] and words[split + 1 : -1] == named[second]:
                words = [words[split], words[-1]][:: second - first]
                break
        if len(words) != 2:
            own, other = self.names
            raise InputError(
                f"Type both cards, as in: shield torch, or: {own} shield, {other} torch"
            )
        cards = own_card(words[0], role), word_among(words[1], CARDS, "card")
        if role == WEREWOLF and cards[1] == ATTACK:
            raise InputError("You are the only Werewolf, and a Villager cannot attack.")
        return cards

    def _met(self, state: State, roles: Pair, cards: Pair) -> State:
        match, outcome = state.match.after(self.guide.table.histories, roles, cards)
        if outcome is None:
            return State(match, state.role)
        return State(match, news=tuple(match.ending(self.guide.config, outcome)))
