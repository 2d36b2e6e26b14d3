"""What `--config` names: a preset, a TOML file or a Gambit file."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from werewolf_models import presets
from werewolf_models.config import (
    GAMES,
    Config,
    game_named,
    make_config,
    parse_setting,
    with_settings,
)
from werewolf_models.errors import InputError, canonical, quoted
from werewolf_solver.formats.text import read_text, starts_with

Source = str | os.PathLike[str] | Mapping[str, object]

MAX_CONFIG_BYTES = 1_000_000
_LONGEST_SETTING = 200
_KEYS = ["game", *(key for kind in GAMES.values() for key in kind.__annotations__)]
_SETTING = re.compile(r"([\w -]+)=([^=]*)")
_TYPESET = str.maketrans("\u201c\u201d\u201e\u2018\u2019\xa0\t", '"""\'\'  ')


@dataclass(frozen=True)
class GameFile:
    """A game in one of Gambit's formats. It has no keys."""

    path: Path


def parse_settings(assignments: Iterable[str]) -> dict[str, str]:
    """The keys and values of `--set KEY=VALUE` flags. The last one for a key wins."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set takes KEY=VALUE, not {quoted(assignment)}")
        settings[canonical(key)] = value
    return settings


def load_config(source: Source, settings: Mapping[str, object] | None = None) -> Config | GameFile:
    """Read and check a config, with `settings` laid over its keys."""
    settings = settings or {}
    if isinstance(source, Mapping):
        return make_config(source, settings)
    name = os.fspath(source)
    # A preset's name wins over a file or folder of that name, which ./NAME still reaches.
    if isinstance(source, str) and canonical(name) in presets.descriptions():
        return with_settings(presets.preset(name), settings)
    path = Path(os.path.expanduser(name))
    if not (path.suffix or len(path.parts) > 1 or os.path.isfile(path)):
        return with_settings(presets.preset(name), settings)
    if path.suffix.lower() in (".efg", ".nfg") or starts_with(path, ("EFG 2", "NFG 1")):
        if settings:
            raise InputError(
                f"a game file has no keys to set, so {quoted(min(settings))} is not one"
            )
        return GameFile(path)
    return make_config(_read_keys(path), settings)


def load_rules(source: Source, settings: Mapping[str, object] | None = None) -> Config:
    """As `load_config`, for the jobs that take only a Duel or a Mansion."""
    config = load_config(source, settings)
    if isinstance(config, GameFile):
        raise InputError(f"{config.path} is a game file, but this takes a Duel or a Mansion")
    return config


def _read_keys(path: Path) -> dict[str, object]:
    found: dict[str, tuple[int, object]] = {}
    for line, key, value in _assignments(path):
        if key in found:
            raise InputError(f"{path}, line {line}: {key} was already set on line {found[key][0]}")
        found[key] = line, value
    if "game" not in found:
        raise InputError(f'{path}: the key game is missing: add game = "duel" or game = "mansion"')
    line, game = found.pop("game")
    keys = {"game": game}
    try:
        kind = game_named(game)
        for key, (line, value) in found.items():  # noqa: B007 - the handler names the line
            keys.update([parse_setting(kind, key, value)])
    except InputError as error:
        raise type(error)(f"{path}, line {line}: {error}") from None
    return keys


def _assignments(path: Path) -> Iterator[tuple[int, str, object]]:
    """Read flat TOML a line at a time, so that an error has a line and a slip can be forgiven."""
    lines = read_text(path, MAX_CONFIG_BYTES).translate(_TYPESET).split("\n")
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    for number, line in filled:
        if line.startswith(("#", "```")) or (number == filled[0][0] and _is_title(line)):
            continue
        setting = _assignment(line.partition("#")[0])
        if setting is None:
            raise InputError(f"{path}, line {number}: expected key = value, found {quoted(line)}")
        yield number, canonical(setting[0]), setting[1]


def _assignment(line: str) -> tuple[str, object] | None:
    if len(line.strip()) > _LONGEST_SETTING:
        return None
    try:
        return next(iter(tomllib.loads(line).items())) if "=" in line else None
    except tomllib.TOMLDecodeError:
        loose = _SETTING.fullmatch(line)
        return (loose[1], loose[2].strip().strip("\"'")) if loose else None


def _is_title(line: str) -> bool:
    """A first line of prose. `days 7` and `days: 7` are slips, and must not pass as titles."""
    words = re.split(r"[\s:,;]+", line.partition("#")[0].strip())
    slip = len(words) <= 2 and difflib.get_close_matches(canonical(words[0][:40]), _KEYS, 1, 0.7)
    return "=" not in line and not slip
