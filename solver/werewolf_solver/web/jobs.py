"""The queue of long jobs. Each runs in a process of its own, for as long as someone wants it."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from werewolf_models.errors import InputError
from werewolf_solver.web import tasks, words
from werewolf_solver.web.limits import LimitError, Limits
from werewolf_solver.web.shelf import Deck, Shelf
from werewolf_solver.web.store import Store
from werewolf_solver.web.worker import Worker, WorkError

KINDS = ("solve", "report", "cribs")
_BOUNDS = re.compile(r"guarantee between ([0-9.]+) and ([0-9.]+)")
_MOST_FAILURES = 100


@dataclass
class Progress:
    """What a job has said so far."""

    began: float | None = None
    line: str = ""
    bounds: words.Figure | None = None
    compiles: bool = False
    task: asyncio.Task[None] = field(init=False)

    def hear(self, line: str) -> None:
        """Take in a line from the worker."""
        if line == tasks.COMPILING:
            self.compiles = True
        elif found := _BOUNDS.search(line):
            self.bounds, self.line = words.guarantee(float(found[1]), float(found[2])), ""
        else:
            self.line = line

    @property
    def seconds(self) -> int:
        """How long it has run."""
        return 0 if self.began is None else int(time.monotonic() - self.began)


class Status(NamedTuple):
    """How a job stands for one browser. It is `theirs` if only other browsers wait for it."""

    kind: str
    state: Literal["idle", "busy", "theirs", "done"]
    progress: Progress | None = None
    error: str = ""


class Jobs:
    """Wishes are stored, so a job that a restart cut short begins again once it is asked after."""

    def __init__(self, shelf: Shelf, store: Store, limits: Limits) -> None:
        self._shelf, self._store, self._limits = shelf, store, limits
        self._open: dict[tuple[str, str], Progress] = {}
        self._failures: dict[tuple[str, str], str] = {}
        self._room = asyncio.Semaphore(limits.running_jobs)

    def is_done(self, deck: Deck, kind: str) -> bool:
        """Whether what the job makes is there."""
        made = self._shelf.made(deck, kind)
        return made is not None and (kind == "solve" or made.exists())

    def is_open(self, deck: Deck, kind: str) -> bool:
        """Whether the job is running or in the queue."""
        return (deck.key, kind) in self._open

    def status(self, owner: str, deck: Deck, kind: str) -> Status:
        """How a job stands."""
        key, wanted = (deck.key, kind), owner in self._store.wishers(deck.key, kind)
        if wanted and key not in self._open and not self.is_done(deck, kind):
            try:
                self.start(owner, deck, kind)
            except InputError as error:
                return Status(kind, "idle", error=str(error))
        if key in self._open and (wanted or not self.is_done(deck, kind)):
            return Status(kind, "busy" if wanted else "theirs", self._open[key])
        state: Literal["done", "idle"] = "done" if self.is_done(deck, kind) else "idle"
        return Status(kind, state, error=self._failures.get(key, ""))

    def start(self, owner: str, deck: Deck, kind: str) -> None:
        """Queue a job, or join those who wait for it."""
        key = deck.key, kind
        if key not in self._open:
            if len(self._open) >= self._limits.jobs:
                raise LimitError(
                    f"The queue is full: it holds at most {self._limits.jobs} solves. "
                    "Cancel one, or wait for one to finish."
                )
            work = self._work(deck, kind)
            self._shelf.use(deck)
            self._failures.pop(key, None)
            self._open[key] = progress = Progress()
            progress.task = asyncio.create_task(self._run(key, work, progress))
        self._store.wish(owner, *key)

    async def cancel(self, owner: str, deck: Deck, kind: str) -> None:
        """Stop waiting for a job, and kill it if nobody else does."""
        self._store.unwish(owner, deck.key, kind)
        if not self._store.wishers(deck.key, kind):
            await self._stop((deck.key, kind))

    async def close(self) -> None:
        """Kill every job."""
        await asyncio.gather(*map(self._stop, list(self._open)))

    async def _stop(self, key: tuple[str, str]) -> None:
        if progress := self._open.pop(key, None):
            progress.task.cancel()
            await asyncio.wait([progress.task])

    def _work(self, deck: Deck, kind: str) -> Callable[[], None]:
        folder, seconds = self._shelf.folder(deck), self._limits.search_seconds
        if kind == "solve":
            if self._shelf.is_named(deck):
                raise InputError("This deck comes from a folder, which the page never writes to.")
            return partial(tasks.solve, deck.config, folder, seconds)
        if (file := self._shelf.made(deck, kind)) is None:
            raise InputError("Solve the deck first.")
        if kind == "report":
            return partial(tasks.write_report, folder, deck.name, file)
        return partial(tasks.write_cribs, folder, seconds, file)

    async def _run(
        self, key: tuple[str, str], work: Callable[[], None], progress: Progress
    ) -> None:
        worker = Worker(self._limits.job, [], background=True)
        async with self._room:
            progress.began = time.monotonic()
            try:
                await worker.call(work, lambda line: progress.hear(self._shelf.without_paths(line)))
            except (InputError, WorkError, OSError) as error:
                self._failures[key] = self._shelf.without_paths(str(error))
                if len(self._failures) > _MOST_FAILURES:
                    del self._failures[next(iter(self._failures))]
            finally:
                await worker.end()
        del self._open[key]
        self._store.unwish(None, *key)
