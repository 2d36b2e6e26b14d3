"""Follow a real game of the Mansion, and say what the Village's plan does now."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import NOBODY, Facts
from werewolf_models.mansion.game import SIDES, VILLAGE
from werewolf_models.mansion.position import Phase
from werewolf_solver._api import run
from werewolf_solver._run import Options
from werewolf_solver._variants import tree_only_keys
from werewolf_solver.cli.common import controlled, echo_lines
from werewolf_solver.cli.mansion_entries import ACCEPT, Names, Token, listed
from werewolf_solver.cli.mansion_game import Clerk, Scene
from werewolf_solver.cli.mansion_worlds import Worlds, possible_roles, rule_of_thumb
from werewolf_solver.cli.prompt import COMMANDS, Dice, converse
from werewolf_solver.formats.following.book import Book
from werewolf_solver.formats.following.follower import Follower, TableState
from werewolf_solver.formats.result import read_result
from werewolf_solver.formats.step_table import read_step_table, table_name

_QUESTIONS = {
    Phase.CLAIM: "The claims other than Villager",
    Phase.EXECUTE: "Who is executed",
    Phase.ORDER: "The orders given",
    Phase.ATTACK: "Who died in the night",
    Phase.REPORT: "The reports",
}
_MOVES = (Phase.EXECUTE, Phase.ORDER)


def advise(
    config: MansionConfig, folder: Path | None, players: str | None, seed: int | None
) -> None:
    """Run the dialogue to the end of the game."""
    if config.talk == "none":
        raise InputError("with talk = none nobody has a choice, so there is nothing to advise")
    if keys := tree_only_keys(config):
        raise InputError(f"advise cannot follow a game that sets {', '.join(keys)}")
    clerk = None if players is None else Clerk(config, Names(players, len(cards(config))))
    result, book = _solve(config) if folder is None else _load(config, folder)
    plan = Follower(book)
    echo_lines([_promise(result), COMMANDS])
    converse(Adviser(config, plan, Dice(seed)), State(clerk, plan.blank), undo_at_end=True)


def _load(config: MansionConfig, folder: Path) -> tuple[Mapping[str, Any], Book]:
    name = table_name(SIDES[VILLAGE])
    return read_result(folder), Book(read_step_table(folder / name), name, len(cards(config)))


def _solve(config: MansionConfig) -> tuple[Mapping[str, Any], Book]:
    with tempfile.TemporaryDirectory() as scratch:
        with controlled(None) as control:
            control.report("Solving. A folder saved with solve --out would start at once.")
            run(config, Options(), control, Path(scratch))
        return _load(config, Path(scratch))


def _promise(result: Mapping[str, Any]) -> str:
    try:
        if result["config"]["analysis"] == "guarantee":
            lower = int(float(result["village_guarantee"]["lower"]) * 1000 + 1e-9) / 1000
            return (
                f"Played by its draws, this plan wins at least {lower:.1%} against any opponents."
            )
        rate = result["win_probability"]["village"]
        return (
            f"This plan wins {rate:.1%} against the saved Werewolves and Fox; it is no guarantee."
        )
    except (LookupError, TypeError, ValueError):
        raise InputError("result.json is damaged: it does not say what the plan wins") from None


@dataclass(frozen=True)
class State:
    """The game so far, and the plan's place in its table. `moves` names the occasion of a draw."""

    clerk: Clerk | None
    mind: TableState
    scene: Scene = field(default_factory=Scene)
    moves: tuple[Facts, ...] = ()
    departed: bool = False


@dataclass(frozen=True)
class Advice:
    """The chance of each move, a draw, and how much of the mix is by rule of thumb."""

    mix: dict[Facts, float]
    drawn: Facts
    guessed: float


@dataclass(frozen=True)
class Adviser:
    """The dialogue of `solve advise` for the Mansion."""

    config: MansionConfig
    plan: Follower
    dice: Dice

    def show(self, state: State) -> Iterator[str]:
        clerk, scene = state.clerk, state.scene
        if clerk is None or scene.phase == Phase.CLAIM:
            return
        verdicts = clerk.verdicts(scene.ended)
        if scene.phase == Phase.END:
            yield from ("", f"The game is over: {listed(verdicts, 'or')}.")
            yield from _roles(clerk.names, scene.ended, range(len(clerk.names)))
            return
        if verdicts:
            yield f"If the game has ended, type: {listed(verdicts, 'or')}. Otherwise go on."
        if scene.phase == Phase.EXECUTE:
            yield from ("", f"Day {scene.day}. Possible roles:")
            yield from _roles(clerk.names, scene.worlds, scene.position.living)
        elif scene.phase == Phase.ORDER:
            secrecy = " until dawn" if self.config.talk == "open" else ""
            yield from ("", f"Night {scene.day}. Each order is secret{secrecy}.")
        if scene.phase in _MOVES:
            yield from self._advice_lines(state, clerk)

    def question(self, state: State) -> str | None:
        if state.clerk is None:
            return f"The names of the {len(cards(self.config))} players, with commas"
        phase = state.scene.phase
        if phase == Phase.END:
            return None
        if self.config.reveal_roles and phase in (Phase.EXECUTE, Phase.ATTACK):
            return f"{_QUESTIONS[phase]}, with the role shown"
        return _QUESTIONS[phase] + " (ok for the draw)" * (phase in _MOVES)

    def help(self, state: State) -> Iterator[str]:
        if state.clerk is None:
            yield "Type the names in any order, like this: Ann, Bo, Cy"
            return
        yield f"Type it like this: {state.clerk.example(state.scene)}"
        if state.scene.phase == Phase.CLAIM:
            yield "Everyone left out claims Villager. If all do, type: nobody"
        elif state.scene.phase in _MOVES:
            yield "Enter what was really done, even if it is not what was drawn."

    def enter(self, state: State, entry: str) -> State:
        clerk, scene = state.clerk, state.scene
        if clerk is None:
            return State(Clerk(self.config, Names(entry, len(cards(self.config)))), state.mind)
        tokens = clerk.names.read(entry)
        if tokens[:1] == [ACCEPT] and scene.phase in _MOVES:
            tokens[:1] = _tokens(self._advice(state, clerk).drawn)
        after = clerk.enter(scene, tokens)
        mind, departed = state.mind, state.departed
        if after.move:
            planned = self._planned(state, clerk)
            mind = planned[after.move][1] if after.move in planned else self.plan.silent
            departed |= bool(planned) and after.move not in self._advice(state, clerk).mix
        mind = self.plan.observe(mind, after.observed)
        return State(clerk, mind, after, (*state.moves, after.move + after.observed), departed)

    def _planned(self, state: State, clerk: Clerk) -> dict[Facts, tuple[float, TableState]]:
        """The table's legal moves, each with its chance and the plan's place after it."""
        position = state.scene.position
        legal = set(clerk.game.actions(position))
        moves = self.plan.decide(state.mind, (), tuple(position.living)).moves
        return {move: (float(p), mind) for move, (p, mind) in moves.items() if move in legal}

    def _advice(self, state: State, clerk: Clerk) -> Advice:
        mix = {move: chance for move, (chance, _) in self._planned(state, clerk).items()}
        guessed = round(1 - sum(mix.values()), 9)
        if guessed > 0:
            sensible = rule_of_thumb(clerk.game, state.scene.worlds)
            mix |= {move: mix.get(move, 0) + guessed / len(sensible) for move in sensible}
        moves = sorted(mix)
        (drawn,) = self.dice.at(state.moves).choices(moves, [mix[move] for move in moves])
        return Advice(mix, drawn, guessed)

    def _advice_lines(self, state: State, clerk: Clerk) -> Iterator[str]:
        advice, names = self._advice(state, clerk), clerk.names
        if advice.guessed > 0:
            cause = "The game has left the plan" if state.departed else "The plan is silent here"
            part = "this mix" if advice.guessed == 1 else f"{advice.guessed:.0%} of this mix"
            yield f"  {cause}: {part} is a rule of thumb, with no guarantee."
        for place, fact in reversed(list(enumerate(advice.drawn))):
            shares: dict[int, float] = defaultdict(float)
            for move, chance in advice.mix.items():
                shares[move[place].seat if fact.other == NOBODY else move[place].other] += chance
            ranked = sorted(shares.items(), key=lambda item: (-round(item[1], 9), item[0]))
            mix = ", ".join(f"{names[seat]} {_percent(share)}" for seat, share in ranked)
            gaps = (mix, "") if fact.other == NOBODY else (names[fact.seat], mix)
            yield f"  Mix: {fact.kind.format(*gaps)}."
        yield f"  Drawn for you: {names.tell(advice.drawn)}."


def _tokens(move: Facts) -> list[Token]:
    return [seat for fact in move for seat in (fact.seat, fact.other) if seat != NOBODY]


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def _roles(names: Names, worlds: Worlds, seats: range | list[int]) -> Iterator[str]:
    width = max(len(names[seat]) for seat in seats)
    for seat in seats:
        yield f"  {names[seat]:<{width}}  {listed(possible_roles(worlds, seat), 'or')}"
