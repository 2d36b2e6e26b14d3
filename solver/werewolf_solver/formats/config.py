"""What `--config` names: a preset, a TOML file or a Gambit file."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from werewolf_models import presets
from werewolf_models.config import (
    GAMES,
    Config,
    game_named,
    key_name,
    make_config,
    parse_setting,
    with_settings,
)
from werewolf_models.errors import InputError, canonical, quoted
from werewolf_models.mansion import own_cards
from werewolf_solver.formats.text import read_text, starts_with

Source = str | os.PathLike[str] | Mapping[str, object]

MAX_CONFIG_BYTES = 1_000_000
_LONGEST_SETTING = 1000
_DEFAULT_COUNT = object()  # What the name of a card sets by itself, so that no card goes unnoticed.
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
        settings[key_name(key)] = value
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
        if key in found and value is _DEFAULT_COUNT:
            continue
        if key in found and found[key][1] is not _DEFAULT_COUNT:
            raise InputError(f"{path}, line {line}: {key} was already set on line {found[key][0]}")
        found[key] = line, value
    if "game" not in found:
        raise InputError(f'{path}: the key game is missing: add game = "duel" or game = "mansion"')
    line, game = found.pop("game")
    keys = {"game": game}
    try:
        kind = game_named(game)
        for key, (line, value) in found.items():  # noqa: B007 - the handler names the line
            keys.update([parse_setting(kind, key, 1 if value is _DEFAULT_COUNT else value)])
    except InputError as error:
        raise type(error)(f"{path}, line {line}: {error}") from None
    return keys


def _assignments(path: Path) -> Iterator[tuple[int, str, object]]:
    """Read TOML a line at a time, so that an error has a line and a slip can be forgiven.

    A designer's cards come as one key for each field, such as `cards.Alpha.like`.
    """
    lines = read_text(path, MAX_CONFIG_BYTES).split("\n")
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    table: list[str] = []
    for number, line in filled:
        if line.startswith(("#", "```")):
            continue
        keys = _parsed(line)
        heading = _heading(keys) if keys and line.startswith("[") else None
        if heading is None and number == filled[0][0] and _is_title(line.translate(_TYPESET)):
            continue
        try:
            if heading is not None:
                table = heading
                if len(table) == 2:
                    yield number, f"{own_cards.KEY}.{table[1]}.count", _DEFAULT_COUNT
            elif keys and not line.startswith("["):
                for name in reversed(table):
                    keys = {name: keys}
                yield from ((number, *setting) for setting in _flat(keys))
            else:
                raise InputError(f"expected key = value, found {quoted(line)}")
        except InputError as error:
            raise type(error)(f"{path}, line {number}: {error}") from None


def _parsed(line: str) -> dict[str, Any] | None:
    """One line as TOML; failing that, with typeset quotes made plain, or with none at all."""
    plain = line.translate(_TYPESET)
    bare = plain.partition("#")[0]
    for text in (line, plain, bare):
        if len(text) <= _LONGEST_SETTING:
            with suppress(tomllib.TOMLDecodeError, RecursionError):
                return tomllib.loads(text)
    loose = _SETTING.fullmatch(bare) if len(bare) <= _LONGEST_SETTING else None
    return {loose[1]: loose[2].strip().strip("\"'")} if loose else None


def _heading(keys: object) -> list[str] | None:
    """The names in `[cards]` or `[cards.NAME]`. No other table is known."""
    names = []
    while isinstance(keys, dict) and keys:
        ((name, keys),) = keys.items()
        names.append(name)
    return (
        names if keys == {} and len(names) <= 2 and canonical(names[0]) == own_cards.KEY else None
    )


def _flat(keys: dict[str, Any]) -> Iterator[tuple[str, object]]:
    ((key, value),) = keys.items()
    if canonical(key) != own_cards.KEY:
        yield canonical(key), value
        return
    for name, table in own_cards.parse_tables(value).items():
        for field, setting in (table or {"count": _DEFAULT_COUNT}).items():
            yield f"{own_cards.KEY}.{name}.{field}", setting


def _is_title(line: str) -> bool:
    """A first line of prose. `days 7` and `days: 7` are slips, and must not pass as titles."""
    words = re.split(r"[\s:,;]+", line.partition("#")[0].strip())
    slip = len(words) <= 2 and difflib.get_close_matches(canonical(words[0][:40]), _KEYS, 1, 0.7)
    return "=" not in line and not slip
