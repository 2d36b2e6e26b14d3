"""Follow the Village's table through a real game."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from werewolf_models.config import MansionConfig
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import NOBODY, Facts
from werewolf_models.mansion.game import SIDES, VILLAGE
from werewolf_models.mansion.position import Phase
from werewolf_solver.formats.following.book import Book
from werewolf_solver.formats.following.follower import Follower, TableState
from werewolf_solver.formats.step_table import read_step_table, table_name
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.mansion.entries import EntryReader, tokens_of
from werewolf_solver.table.mansion.names import ACCEPT
from werewolf_solver.table.mansion.rule_of_thumb import rule_of_thumb
from werewolf_solver.table.mansion.worlds import PublicState

MOVES = (Phase.EXECUTE, Phase.ORDER, Phase.SHOOT, Phase.DAWN_SHOOT)
"""The phases in which the Village decides."""


def read_plan(config: MansionConfig, folder: Path) -> Follower:
    """The Village's table in an output folder."""
    name = table_name(SIDES[VILLAGE])
    return Follower(Book(read_step_table(folder / name), name, len(cards(config))))


@dataclass(frozen=True)
class Advice:
    """The chance of each move, a draw, and how much of the mix is by rule of thumb."""

    mix: dict[Facts, float]
    drawn: Facts
    guessed: float

    def parts(self) -> list[dict[Facts, float]]:
        """The mix of each order by itself, and of what is left of a move without its orders."""
        parts: dict[tuple[str, int], dict[Facts, float]] = defaultdict(lambda: defaultdict(float))
        for move, chance in self.mix.items():
            for order in (fact for fact in move if fact.other != NOBODY):
                parts[order.kind, order.seat][order,] += chance
            if rest := tuple(fact for fact in move if fact.other == NOBODY):
                parts["", NOBODY][rest] += chance
        return [parts[key] for key in sorted(parts, reverse=True)]


@dataclass(frozen=True)
class AdvisedGame:
    """A game so far, and the plan's place in its table. An entry makes a new one.

    `history` has the Village's move and observation at each entry, and `departed` is whether a
    move was ever one that the plan would not make.
    """

    reader: EntryReader
    plan: Follower
    dice: Dice
    table_state: TableState
    state: PublicState = field(default_factory=PublicState)
    history: tuple[Facts, ...] = ()
    departed: bool = False

    @classmethod
    def start(cls, reader: EntryReader, plan: Follower, dice: Dice) -> Self:
        """The game before the claims."""
        return cls(reader, plan, dice, plan.blank)

    def after(self, entry: str) -> Self:
        """The game after an entry. Raises InputError to explain one that is impossible."""
        tokens = self.reader.names.read(entry)
        if tokens[:1] == [ACCEPT] and self.state.phase in MOVES:
            tokens[:1] = tokens_of(self.advice.drawn)
        state = self.reader.enter(self.state, tokens)
        table_state, departed = self.table_state, self.departed
        if state.move:
            planned = self._planned
            table_state = planned[state.move][1] if state.move in planned else self.plan.silent
            departed |= bool(planned) and state.move not in self.advice.mix
        return replace(
            self,
            table_state=self.plan.observe(table_state, state.observed),
            state=state,
            history=(*self.history, state.move + state.observed),
            departed=departed,
        )

    @cached_property
    def _planned(self) -> dict[Facts, tuple[float, TableState]]:
        """The table's legal moves, each with its chance and the table's state after it."""
        position = self.state.position
        legal = set(self.reader.game.actions(position))
        moves = self.plan.decide(self.table_state, (), tuple(position.living)).moves
        return {move: (float(p), after) for move, (p, after) in moves.items() if move in legal}

    @cached_property
    def advice(self) -> Advice:
        """What to do now, in one of the phases of `MOVES`."""
        mix = {move: chance for move, (chance, _) in self._planned.items()}
        guessed = round(1 - sum(mix.values()), 9)
        if guessed > 0:
            sensible = rule_of_thumb(self.reader.game, self.state)
            mix |= {move: mix.get(move, 0) + guessed / len(sensible) for move in sensible}
        moves = sorted(mix)
        (drawn,) = self.dice.at(self.history).choices(moves, [mix[move] for move in moves])
        return Advice(mix, drawn, guessed)
