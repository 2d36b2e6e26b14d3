"""The prompt loop of `play` and `advise`: entries, undo, help, quit and the end of input."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

import click

from werewolf_models.errors import InputError, quoted
from werewolf_solver.cli.common import echo_lines
from werewolf_solver.formats.text import terminal_text

S = TypeVar("S")

COMMANDS = "At any time: undo, help, quit."
_QUIT, _UNDO, _HELP = ("quit", "q", "exit"), ("undo", "u"), ("help", "h", "?", "")


class Dialogue(Protocol[S]):
    """A game followed one entry at a time. States are immutable, which is what makes undo work."""

    def show(self, state: S) -> Iterable[str]:
        """The lines to print on arriving at a state."""

    def question(self, state: S) -> str | None:
        """What to ask for, or None once the game is over."""

    def help(self, state: S) -> Iterable[str]:
        """What may be entered now."""

    def enter(self, state: S, entry: str) -> S:
        """The next state. Raises InputError to explain an impossible entry."""


def converse(
    dialogue: Dialogue[S], start: S, *, earlier: Sequence[S] = (), undo_at_end: bool = False
) -> S:
    """Ask until the game ends, the user quits or the input ends, and return the last state.

    With `undo_at_end`, a mistyped last entry can still be taken back. `earlier` are the states
    that a resumed game went through.
    """
    states = [*earlier, start]
    echo_lines(dialogue.show(start))
    while True:
        question = dialogue.question(states[-1])
        if question is None and not undo_at_end:
            return states[-1]
        entry = _ask(question or "Enter to leave, or undo")
        if entry is None or entry.lower() in _QUIT:
            return states[-1]
        if entry.lower() in _UNDO:
            if len(states) == 1:
                click.echo("There is nothing to undo.")
            else:
                states.pop()
                echo_lines(["Undone.", *dialogue.show(states[-1])])
        elif question is None:
            return states[-1]
        elif entry.lower() in _HELP:
            echo_lines([*dialogue.help(states[-1]), COMMANDS])
        else:
            try:
                states.append(dialogue.enter(states[-1], entry))
            except InputError as error:
                echo_lines([str(error)])
            else:
                echo_lines(dialogue.show(states[-1]))


def _ask(question: str) -> str | None:
    click.echo(f"{terminal_text(question)}> ", nl=False)
    line = sys.stdin.readline() if sys.stdin else ""
    if not line or not sys.stdin.isatty():
        click.echo(terminal_text(line.strip()))  # A scripted game reads like a typed one.
    return line.lstrip("\ufeff").strip() if line else None


def replay(dialogue: Dialogue[S], states: list[S], report: Callable[[S], dict[str, Any]]) -> None:
    """Take every entry of the input without a word, and print the last state as one JSON object.

    A refused entry changes nothing, as at the prompt. If it is the last, the exit code is 2.
    """
    refused, failed = [], False
    for number, line in enumerate(sys.stdin or (), 1):
        entry = line.lstrip("\ufeff").strip()
        if entry.lower() in _QUIT:
            break
        if entry.lower() in _UNDO:
            del states[max(1, len(states) - 1) :]
        elif entry.lower() not in _HELP:
            try:
                states.append(dialogue.enter(states[-1], entry))
                failed = False
            except InputError as error:
                refused.append(f"line {number}, {quoted(entry)}: {error}")
                failed = True
    echo_lines(refused, err=True)
    click.echo(json.dumps(report(states[-1]) | {"refused": refused}))
    if failed:
        raise click.exceptions.Exit(2)
