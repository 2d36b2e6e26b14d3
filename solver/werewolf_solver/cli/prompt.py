"""The prompt loop of `play` and `advise`: entries, undo, help, quit and the end of input."""

import sys
from collections.abc import Iterable
from typing import Protocol, TypeVar

import click

from werewolf_models.errors import InputError
from werewolf_solver.cli.common import echo_lines
from werewolf_solver.formats.text import terminal_text

S = TypeVar("S")

COMMANDS = "At any time: undo, help, quit."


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


def converse(dialogue: Dialogue[S], start: S, *, undo_at_end: bool = False) -> S:
    """Ask until the game ends, the user quits or the input ends, and return the last state.

    With `undo_at_end`, a mistyped last entry can still be taken back.
    """
    states = [start]
    echo_lines(dialogue.show(start))
    while True:
        question = dialogue.question(states[-1])
        if question is None and not undo_at_end:
            return states[-1]
        entry = _ask(question or "Enter to leave, or undo")
        if entry is None or entry.lower() in ("quit", "q", "exit"):
            return states[-1]
        if entry.lower() in ("undo", "u"):
            if len(states) == 1:
                click.echo("There is nothing to undo.")
            else:
                states.pop()
                echo_lines(["Undone.", *dialogue.show(states[-1])])
        elif question is None:
            return states[-1]
        elif entry.lower() in ("help", "h", "?", ""):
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
