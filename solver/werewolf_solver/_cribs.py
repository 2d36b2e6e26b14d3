"""The cribs of a Mansion's result, for any user interface.

A search takes minutes on the full deck, and always gives the same cribs. So they are kept in the
user's cache, under a digest of all that they depend on.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_cache_path

import werewolf_models
from werewolf_models.config import MansionConfig, config_keys
from werewolf_models.errors import InputError
from werewolf_models.mansion.facts import VILLAGER
from werewolf_models.mansion.game import VILLAGE, Mansion
from werewolf_solver._run import Control
from werewolf_solver._scoring import settled, with_talk
from werewolf_solver.formats.atomic import write_file
from werewolf_solver.formats.result import DamagedResultError, result_config
from werewolf_solver.table import crib
from werewolf_solver.table.crib.page import Page, page
from werewolf_solver.table.crib.rows import MOST_ROWS

Result = Mapping[str, Any]


def cribs(
    result: Result, control: Control | None = None, most_rows: int = MOST_ROWS
) -> dict[str, Page]:
    """A page for each side, by its name. At a stop they are the best so far, and are not kept."""
    if kept := kept_cribs(result, most_rows):
        return kept
    from werewolf_solver.table.crib.derive import derive

    game, control = _game(result), control or Control()
    found = derive(game.config, _lies(game, result), most_rows, control)
    scored = enumerate(settled(game.config, found, control))
    pages = {game.players[side]: page(game, side, one) for side, one in scored}
    if not control.stopped:
        with suppress(InputError):  # Without a cache, the search is only repeated.
            write_file(_place(result, most_rows), [msgspec.json.encode(pages).decode()])
    return pages


def kept_cribs(result: Result, most_rows: int = MOST_ROWS) -> dict[str, Page] | None:
    """What `cribs` gives, if that needs no search."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_place(result, most_rows).read_bytes(), type=dict[str, Page])
    return None


def _game(result: Result) -> Mansion:
    config = result_config(result)
    if not isinstance(config, MansionConfig):
        raise InputError("only a Mansion has cribs to search for")
    return Mansion(with_talk(config))


def _lies(game: Mansion, result: Result) -> list[list[str]]:
    """The false claims that serve each side of liars best in the solution."""
    found = []
    try:
        for side in game.players[VILLAGE + 1 :]:
            details = result["details"]
            entries = details["profiles"] if game.rules.merged else details["claims"].get(side, ())
            lies = (sorted(c for c in entry["claims"] if c != VILLAGER) for entry in entries)
            found.append(next(filter(None, lies), []))
    except (LookupError, TypeError, AttributeError):
        raise DamagedResultError("result.json is damaged: it does not list the claims") from None
    return found


def _place(result: Result, most_rows: int) -> Path:
    game = _game(result)
    digest = hashlib.sha256(
        msgspec.json.encode([config_keys(game.config), _lies(game, result), most_rows])
    )
    for package in (werewolf_models, crib):
        for source in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(source.read_bytes())
    cache = user_cache_path("werewolf-solver", appauthor=False)
    return cache / "cribs" / f"{digest.hexdigest()}.json"
