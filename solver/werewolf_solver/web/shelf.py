"""The decks on offer and their results: named folders, and what the server has solved.

A request names a deck by the digest of its rules, and never by a path.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from werewolf_models import presets
from werewolf_models.config import Config, DuelConfig, MansionConfig
from werewolf_models.errors import InputError
from werewolf_models.mansion.deck import cards
from werewolf_solver.formats.atomic import check_folder, is_plain_name
from werewolf_solver.formats.result import RESULT, read_result, result_config, table_names
from werewolf_solver.formats.table import table_path
from werewolf_solver.formats.text import terminal_text
from werewolf_solver.web import words
from werewolf_solver.web.games import Source

_SOLVED = "result"
_FIRST = ("mansion9", "duel", "mansion9_table")


def digest(*parts: object) -> str:
    """A short name for some plain data."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:20]


class Deck(NamedTuple):
    """Some rules, with a name for them."""

    config: Config
    name: str

    @property
    def key(self) -> str:
        return digest(self.config)

    @property
    def game(self) -> str:
        return "duel" if isinstance(self.config, DuelConfig) else "mansion"

    @property
    def playable(self) -> bool:
        """Without talk, nobody has a choice."""
        return not isinstance(self.config, MansionConfig) or self.config.talk != "none"


def _findings(folder: Path) -> words.Findings:
    result = read_result(folder)
    try:
        found = words.findings(result_config(result), result)
        if all(-1e-9 <= one.lower <= one.upper + 1e-9 <= 1 + 1e-6 for one in found.figures):
            return found
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        pass
    raise InputError(f"{folder / RESULT} is damaged: a figure is missing, or is not a chance")


def _checked(folder: Path) -> Config:
    """The rules of a named folder, once all that the page will need has been read from it."""
    result = read_result(folder)
    try:
        config = result_config(result)
        _findings(folder)
        if isinstance(config, DuelConfig):
            from werewolf_solver.table.duel import Guide

            Guide.read(config, folder)
        elif tables := table_names(config):
            from werewolf_solver.table.mansion.plans import Result

            for side in range(len(tables)):
                Result.read(folder).start(side)
    except InputError as error:
        raise InputError(f"cannot serve {folder}: {error}") from None
    return config


def _presets() -> Iterator[Deck]:
    lines = presets.descriptions()
    for name in sorted(lines, key=lambda name: ((*_FIRST, name).index(name), name[0] != "m")):
        yield Deck(presets.preset(name), lines[name].partition(":")[0])


class Shelf:
    """A named folder is never written to. It stands in for any other deck with its rules."""

    def __init__(self, folders: Sequence[Path], cache: Path, most: int) -> None:
        check_folder(cache)
        self._cache, self._most = cache.absolute(), most
        self._named: dict[str, Path] = {}
        self.offered: dict[str, Deck] = {}
        usual = {deck.key: deck for deck in _presets()}
        for folder in folders:
            deck = Deck(_checked(folder), terminal_text(folder.resolve().name))
            self._named.setdefault(deck.key, folder.resolve())
            if deck.key in usual:
                deck = deck._replace(name=f"{usual[deck.key].name} ({deck.name})")
            self.offered.setdefault(deck.key, deck)
        self.offered |= {key: deck for key, deck in usual.items() if key not in self.offered}

    def deck(self, config: Config) -> Deck:
        """The deck with these rules."""
        name = "Your Duel"
        if isinstance(config, MansionConfig):
            name = f"Your Mansion for {len(cards(config))}"
        return self.offered.get(digest(config), Deck(config, name))

    def is_named(self, deck: Deck) -> bool:
        """Whether its result was named on the command line."""
        return deck.key in self._named

    def folder(self, deck: Deck) -> Path:
        """Where its result is, or will be."""
        return self._named.get(deck.key, self._cache / deck.key / _SOLVED)

    def source(self, deck: Deck) -> Source | None:
        """Its result, if it has one."""
        try:
            status = (self.folder(deck) / RESULT).stat()
        except OSError:
            return None
        return Source(self.folder(deck), digest(status.st_mtime_ns, status.st_size))

    def made(self, deck: Deck, kind: str) -> Path | None:
        """Where something that is made from its present result is, or will be."""
        source = self.source(deck)
        return source and self._cache / deck.key / f"{kind}-{source.stamp}"

    def findings(self, deck: Deck) -> words.Findings:
        """What its result says."""
        return _findings(self.folder(deck))

    def files(self, deck: Deck) -> list[Path]:
        """Its tables, and then result.json."""
        folder = self.folder(deck)
        listed: Any = read_result(folder).get("files")
        names = filter(is_plain_name, listed if isinstance(listed, list) else ())
        paths = [table_path(folder / name) for name in (*names, RESULT)]
        return [path for path in paths if path.is_file()]

    def use(self, deck: Deck) -> None:
        """Note that a deck is in use, and drop the results that have gone longest unused."""
        (self._cache / deck.key).mkdir(parents=True, exist_ok=True)
        os.utime(self._cache / deck.key)
        for old in sorted(self._cache.iterdir(), key=os.path.getmtime)[: -self._most]:
            shutil.rmtree(old, ignore_errors=True)

    def without_paths(self, message: str) -> str:
        """A message with no trace of where this machine keeps its files."""
        for folder in self._named.values():
            message = message.replace(str(folder), folder.name)
        return terminal_text(message.replace(f"{self._cache}{os.sep}", ""))
