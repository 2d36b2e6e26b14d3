"""`solve export`."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import click

from werewolf_models.config import Config, DuelConfig, MansionConfig, settings_text
from werewolf_models.errors import InputError, TooLargeError, quoted
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import Facts, to_text
from werewolf_models.mansion.game import Mansion
from werewolf_solver.cli import common
from werewolf_solver.formats.atomic import check_file, write_file
from werewolf_solver.formats.config import load_rules, parse_settings
from werewolf_solver.formats.gambit.write import EfgWriter

_MOST_SEATS = 9  # Past this, merely listing a deck's first moves can take hours.
_MOST_LABELLED_SEATS = 6
_MOST_LABELLED = 50_000  # Nodes. A larger Mansion is written reduced by seat symmetry.
_REDUCED = (
    "Reduced by seat symmetry, which keeps the value: each side names the seats in its own order, "
    "and a play ends as soon as its winner is sure."
)


@click.command("export")
@common.config_option()
@common.set_option
@click.option("--score", metavar="OWN,OTHER", help="The Duel's score, first player first.")
@click.option("--out", type=common.PATH, required=True, metavar="FILE.efg", help="Where to write.")
def command(source: str, assignments: tuple[str, ...], score: str | None, out: Path) -> None:
    """Write a Duel round or a small Mansion as a file that Gambit and OpenSpiel load.

    A round's payoffs are the chances of going on to win the match. The score is 0,0 unless given.
    """
    config = load_rules(source, parse_settings(assignments))
    if out.suffix.lower() != ".efg":
        raise InputError(f"--out must end in .efg, the format that is written, not {quoted(out)}")
    check_file(out)
    writer = _duel(config, score) if isinstance(config, DuelConfig) else _mansion(config, score)
    write_file(out, writer.lines())
    rounding = " Long fractions among the payoffs are rounded to 20 places." * writer.rounded
    common.echo_lines([f"Wrote {out}: {writer.nodes:,} nodes.{rounding}"])


def _rules(config: Config) -> str:
    keys = (f"{key}={value}" for key, value in settings_text(config).items())
    return f"Rules: {', '.join(keys)}."


def _duel(config: DuelConfig, score: str | None) -> EfgWriter[Any]:
    from werewolf_models.duel import Duel
    from werewolf_solver.duel.export import round_game

    if score is not None and config.objective == "round":
        raise InputError("--score plays no part with objective = round")
    wins = re.fullmatch(
        r"\s*([0-9]{1,9})\s*[,;:-]\s*([0-9]{1,9})\s*", "0,0" if score is None else score
    )
    if wins is None:
        raise InputError(f"--score takes two whole numbers, as in 2,1, not {quoted(score)}")
    EfgWriter(Duel(config), "", "", _duel_name)  # Refuses a large tree before any stake is solved.
    game = round_game(config, (int(wins[1]), int(wins[2])))
    title = "one round alone" if config.objective == "round" else f"round at {wins[1]}-{wins[2]}"
    return EfgWriter(game, f"Werewolf Duel, {title}", _rules(config), _duel_name)


def _duel_name(history: Sequence[Hashable]) -> str:
    """The role and history of strategy.csv, such as `werewolf ST SS`."""
    role, *letters = history[0], *(str(card)[0].upper() for card in history[1:])
    pairs = [own + other for own, other in zip(letters[::2], letters[1::2], strict=True)]
    return f"{role} {' '.join(pairs) or 'start'}"


def _mansion(config: MansionConfig, score: str | None) -> EfgWriter[Any]:
    if score is not None:
        raise InputError("--score is for the Duel: the Mansion has no score")
    seats = len(cards(config))
    if seats > _MOST_SEATS:
        raise TooLargeError(
            f"the deck has {seats} cards, and the limit for a file is {_MOST_SEATS}"
        )
    title = f"Werewolf Mansion for {seats}"
    if seats <= _MOST_LABELLED_SEATS:
        with suppress(TooLargeError):
            return EfgWriter(Mansion(config), title, _rules(config), _mansion_name, _MOST_LABELLED)

    from werewolf_solver.mansion.tree.game import SymmetricMansion

    comment = f"{_rules(config)} {_REDUCED}"
    return EfgWriter(SymmetricMansion(config), f"{title}, reduced", comment, _mansion_name)


def _mansion_name(history: Sequence[Hashable]) -> str:
    """What the side has seen and done. An own move that it then sees happen is told once."""
    steps = [step if isinstance(step, str) else to_text(cast(Facts, step)) for step in history]
    told = (step for step, then in zip(steps, [*steps[1:], ""], strict=False) if step != then)
    return " / ".join(told) or "start"
