"""The words and prompts of `solve advise` for the Mansion."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from werewolf_models.config import MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import NOBODY, Facts
from werewolf_models.mansion.position import Phase
from werewolf_solver._api import run
from werewolf_solver._run import Options
from werewolf_solver.cli.common import controlled, echo_lines
from werewolf_solver.cli.prompt import COMMANDS, converse
from werewolf_solver.formats.following.follower import Follower
from werewolf_solver.formats.result import read_result
from werewolf_solver.table.dice import Dice
from werewolf_solver.table.mansion.advice import MOVES, AdvisedGame, read_plan
from werewolf_solver.table.mansion.entries import EntryReader, check_followable
from werewolf_solver.table.mansion.names import Names, listed
from werewolf_solver.table.mansion.worlds import Worlds, possible_roles

_DEATHS = {
    Phase.EXECUTE: "Who is executed",
    Phase.SHOOT: "Who is shot",
    Phase.DAWN_SHOOT: "Who is shot",
    Phase.ATTACK: "Who died in the night",
}
_QUESTIONS = {
    Phase.CLAIM: "The claims other than Villager",
    Phase.ORDER: "The orders given",
    Phase.REPORT: "The reports",
    **_DEATHS,
}


def advise(
    config: MansionConfig, folder: Path | None, players: str | None, seed: int | None
) -> None:
    """Run the dialogue to the end of the game."""
    check_followable(config)
    reader = None if players is None else EntryReader(config, players)
    result, plan = _solve(config) if folder is None else _load(config, folder)
    echo_lines([_promise(result), COMMANDS])
    dice = Dice(seed)
    start = None if reader is None else AdvisedGame.start(reader, plan, dice)
    converse(Adviser(config, plan, dice), start, undo_at_end=True)


def _load(config: MansionConfig, folder: Path) -> tuple[Mapping[str, Any], Follower]:
    return read_result(folder), read_plan(config, folder)


def _solve(config: MansionConfig) -> tuple[Mapping[str, Any], Follower]:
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
class Adviser:
    """The dialogue. There is no game until the players are named."""

    config: MansionConfig
    plan: Follower
    dice: Dice

    def show(self, game: AdvisedGame | None) -> Iterator[str]:
        if game is None or game.state.phase == Phase.CLAIM:
            return
        reader, state = game.reader, game.state
        verdicts = reader.verdicts(state.ended)
        if state.phase == Phase.END:
            yield from ("", f"The game is over: {listed(verdicts, 'or')}.")
            yield from _roles(reader, state.ended, range(len(reader.names)))
            return
        if verdicts:
            yield f"If the game has ended, type: {listed(verdicts, 'or')}. Otherwise go on."
        if state.phase == Phase.EXECUTE:
            yield from ("", f"Day {state.day}. Possible roles:")
            yield from _roles(reader, state.worlds, state.position.living)
        elif state.phase == Phase.ORDER:
            secrecy = " until dawn" if self.config.talk == "open" else ""
            yield from ("", f"Night {state.day}. Each order is secret{secrecy}.")
        if state.phase in MOVES:
            yield from _advice_lines(game)

    def question(self, game: AdvisedGame | None) -> str | None:
        if game is None:
            return f"The names of the {len(cards(self.config))} players, with commas"
        phase = game.state.phase
        if phase == Phase.END:
            return None
        if phase in _DEATHS and self.config.reveal_roles:
            return f"{_QUESTIONS[phase]}, with the role shown"
        shown = ", with any role shown" * (phase in _DEATHS and game.reader.game.rules.armed)
        return _QUESTIONS[phase] + shown + " (ok for the draw)" * (phase in MOVES)

    def help(self, game: AdvisedGame | None) -> Iterator[str]:
        if game is None:
            yield "Type the names in any order, like this: Ann, Bo, Cy"
            return
        yield f"Type it like this: {game.reader.example(game.state)}"
        if game.state.phase == Phase.CLAIM:
            yield "Everyone left out claims Villager. If all do, type: nobody"
        elif game.state.phase in MOVES:
            yield "Enter what was really done, even if it is not what was drawn."

    def enter(self, game: AdvisedGame | None, entry: str) -> AdvisedGame:
        if game is None:
            return AdvisedGame.start(EntryReader(self.config, entry), self.plan, self.dice)
        return game.after(entry)


def _advice_lines(game: AdvisedGame) -> Iterator[str]:
    advice, names = game.advice, game.reader.names
    if advice.guessed > 0:
        cause = "The game has left the plan" if game.departed else "The plan is silent here"
        part = "this mix" if advice.guessed == 1 else f"{advice.guessed:.0%} of this mix"
        yield f"  {cause}: {part} is a rule of thumb, with no guarantee."
    for shares in advice.parts():
        ranked = sorted(shares, key=lambda choice: (-round(shares[choice], 9), choice))
        mix = ", ".join(f"{_target(names, one)} {_percent(shares[one])}" for one in ranked)
        kind, seat, other, _ = ranked[0][0]
        verb = kind.split()[0] + " {1}" if other == NOBODY else kind
        yield f"  Mix: {verb.format(names[seat], mix)}."
    yield f"  Drawn for you: {names.tell(advice.drawn)}."


def _target(names: Names, choice: Facts) -> str:
    """Whom an order, an execution, a shot or a shortlist is for."""
    kind, seat, other, _ = choice[0]
    if other != NOBODY:
        return names[other]
    return kind.split()[-1] if seat == NOBODY else names.all(fact.seat for fact in choice)


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def _roles(reader: EntryReader, worlds: Worlds, seats: Sequence[int]) -> Iterator[str]:
    names = reader.names
    width = max(len(names[seat]) for seat in seats)
    for seat in seats:
        yield f"  {names[seat]:<{width}}  {listed(possible_roles(reader.game, worlds, seat), 'or')}"
