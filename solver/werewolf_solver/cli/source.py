"""What `play` and `advise` start from: rules to solve, or a saved output folder."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from werewolf_models import presets
from werewolf_models.config import Config
from werewolf_models.errors import InputError, canonical
from werewolf_solver.cli import common
from werewolf_solver.formats.config import load_rules, parse_settings
from werewolf_solver.formats.result import read_result, result_config

F = TypeVar("F", bound=Callable[..., Any])


def source_options(command: F) -> F:
    """`source`, `assignments`, `folder` and `seed`."""
    options = [
        common.config_option(required=False),
        common.set_option,
        click.option("--seed", type=int, metavar="N", help="Make the draws repeatable."),
        click.argument("folder", metavar="[DIR]", type=common.PATH, required=False),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def load_source(
    source: str | None, assignments: tuple[str, ...], folder: Path | None
) -> tuple[Config, Path | None]:
    """The rules, and the folder that holds their solution if one is named."""
    if (source is None) == (folder is None):
        raise InputError("name either a game with --config, or a folder that solve --out wrote")
    if source is not None:
        folder = Path(os.path.expanduser(source))
        if not source or canonical(source) in presets.descriptions() or not os.path.isdir(folder):
            return load_rules(source, parse_settings(assignments)), None
    assert folder is not None
    if assignments:
        raise InputError("--set cannot change the rules of a saved folder")
    return result_config(read_result(folder)), folder
