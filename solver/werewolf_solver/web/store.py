"""What must outlast the server: the token, and each browser's games, decks and open requests."""

import secrets
import sqlite3
import time
from pathlib import Path
from typing import NamedTuple

import msgspec

from werewolf_models.config import Config
from werewolf_models.errors import InputError
from werewolf_solver.web.games import Game
from werewolf_solver.web.limits import LimitError, Limits

_FILE = "serve.sqlite"
_DAY = 86_400
_TABLES = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS token (one PRIMARY KEY, token);
    CREATE TABLE IF NOT EXISTS games (id PRIMARY KEY, owner, game, revision, change, used);
    CREATE TABLE IF NOT EXISTS decks (owner, key, config, used, PRIMARY KEY (owner, key));
    CREATE TABLE IF NOT EXISTS wishes (owner, key, kind, used, PRIMARY KEY (owner, key, kind));
"""


class SavedGame(NamedTuple):
    """A game. Each change raises its `revision`, an undo too; `change` names the last one."""

    id: str
    game: Game
    revision: int
    change: str
    used: float


class Store:
    """One SQLite file. A browser, as an `owner`, reaches only its own rows."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._limits = limits
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _FILE).touch(0o600)
        try:
            self._sql = sqlite3.connect(folder / _FILE, isolation_level=None)
            self._sql.executescript(_TABLES)
            for table in ("games", "decks", "wishes"):
                idle = time.time() - limits.idle_days * _DAY
                self._run(f"DELETE FROM {table} WHERE used < ?", idle)
        except sqlite3.Error as error:
            raise InputError(
                f"cannot use the saved games in {folder / _FILE}: {error}. "
                "Move that file away to start afresh."
            ) from None

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._sql.execute(statement, values)

    def close(self) -> None:
        self._sql.close()

    def token(self) -> str:
        """The same after a restart, so that no phone has to scan again."""
        self._run("INSERT OR IGNORE INTO token VALUES (1, ?)", secrets.token_urlsafe(16))
        return str(self._run("SELECT token FROM token").fetchone()[0])

    def games(self, owner: str, only: str | None = None) -> list[SavedGame]:
        """The last played first."""
        rows = self._run(
            "SELECT id, game, revision, change, used FROM games "
            "WHERE owner = ? AND id = coalesce(?, id) ORDER BY used DESC",
            *(owner, only),
        )
        return [SavedGame(key, msgspec.json.decode(g, type=Game), *rest) for key, g, *rest in rows]

    def check_room(self, owner: str) -> None:
        """Refuse one more game, if it is one too many."""
        every, own = self._run("SELECT count(*), total(owner = ?) FROM games", owner).fetchone()
        if own >= self._limits.games_each:
            most = self._limits.games_each
            raise LimitError(f"A browser can save at most {most} games. Delete one first.")
        if every >= self._limits.games:
            most = self._limits.games
            raise LimitError(f"The server can save at most {most:,} games. Delete one first.")

    def add(self, owner: str, key: str, game: Game) -> None:
        """Save a new game."""
        row = key, owner, msgspec.json.encode(game), time.time()
        self._run("INSERT OR IGNORE INTO games VALUES (?, ?, ?, 0, '', ?)", *row)

    def change(self, saved: SavedGame, game: Game, change: str) -> None:
        """Replace a game, unless it has changed since it was read."""
        self._run(
            "UPDATE games SET game = ?, revision = revision + 1, change = ?, used = ? "
            "WHERE id = ? AND revision = ?",
            *(msgspec.json.encode(game), change, time.time(), saved.id, saved.revision),
        )

    def delete(self, owner: str, key: str) -> None:
        self._run("DELETE FROM games WHERE owner = ? AND id = ?", owner, key)

    def decks(self, owner: str) -> dict[str, Config]:
        """The decks that a browser has built, by key, the last first."""
        rows = self._run("SELECT key, config FROM decks WHERE owner = ? ORDER BY used DESC", owner)
        return {key: msgspec.json.decode(config, type=Config) for key, config in rows}

    def add_deck(self, owner: str, key: str, config: Config) -> None:
        """Put a deck first, and drop any that the list has no more room for."""
        row = owner, key, msgspec.json.encode(config), time.time()
        self._run("INSERT OR REPLACE INTO decks VALUES (?, ?, ?, ?)", *row)
        for old in list(self.decks(owner))[self._limits.decks_each :]:
            self._run("DELETE FROM decks WHERE owner = ? AND key = ?", owner, old)

    def wishers(self, key: str, kind: str) -> set[str]:
        """Those who wait for a job."""
        rows = self._run("SELECT owner FROM wishes WHERE key = ? AND kind = ?", key, kind)
        return {owner for (owner,) in rows}

    def wish(self, owner: str, key: str, kind: str) -> None:
        self._run("REPLACE INTO wishes VALUES (?, ?, ?, ?)", owner, key, kind, time.time())

    def unwish(self, owner: str | None, key: str, kind: str) -> None:
        """One browser no longer waits for a job; or with no owner, none does."""
        self._run(
            "DELETE FROM wishes WHERE owner = coalesce(?, owner) AND key = ? AND kind = ?",
            *(owner, key, kind),
        )
