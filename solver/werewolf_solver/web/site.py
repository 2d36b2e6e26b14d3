"""What all pages share: the server's parts, the templates, and the way to refuse."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import jinja2
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse

from werewolf_models.config import DuelConfig
from werewolf_models.mansion.deck import dealt
from werewolf_solver.web import games, words
from werewolf_solver.web.guard import read_form
from werewolf_solver.web.jobs import Jobs
from werewolf_solver.web.limits import Limits
from werewolf_solver.web.shelf import Deck, Shelf, digest
from werewolf_solver.web.store import Store
from werewolf_solver.web.worker import Worker

T = TypeVar("T")

_PATIENCE = 1.0
"""Seconds for which a page waits for its advice, before it goes out without and asks again."""
_MOST_ANSWERS = 64

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["words"] = words
_TEMPLATES.filters.update(percent=words.percent, refusal=words.refusal)


def page(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    """A template, filled in."""
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status)


def see(path: str) -> RedirectResponse:
    """The answer to a change, so that a reload does not repeat it."""
    return RedirectResponse(path, 303)


class Site:
    """Entries have a worker to themselves, so that they never wait behind anyone's advice."""

    def __init__(self, folders: Sequence[Path], data: Path, cache: Path, limits: Limits) -> None:
        self.limits = limits
        self.shelf = Shelf(folders, cache, limits.results)
        self.store = Store(data, limits)
        self.jobs = Jobs(self.shelf, self.store, limits)
        self._crew: list[Worker] = []
        self.entries = Worker(limits.advice, self._crew)
        self._advisers = [Worker(limits.advice, self._crew) for _ in range(limits.advisers)]
        self._answers: dict[str, tuple[str, asyncio.Task[Any]]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._warm: set[games.Source | None] = set()

    async def close(self) -> None:
        """End every process."""
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, self.jobs.close(), return_exceptions=True)
        await asyncio.gather(*(one.end() for one in self._crew), return_exceptions=True)
        self.store.close()

    def adviser(self, game: games.Game) -> Worker:
        """The worker that thinks about a game. The Duel's advice is only looked up.

        The phones of one table share two solves, the Village's and the liars'. Each stays with
        one worker, so that it is made once, and the two are made side by side.
        """
        if isinstance(game.config, DuelConfig):
            return self.entries
        table = digest(game.seed if game.practice else game.steps[:1])
        lies = any(card.lies and card.name == game.card for card in dealt(game.config))
        return self._advisers[(int(table, 16) + lies) % len(self._advisers)]

    def warm_up(self, deck: Deck) -> None:
        """Have the workers get ready for a deck, while the players are still typing their names."""

        async def in_turn() -> None:  # So that kernels are compiled once.
            await self.entries.call(partial(games.warm_up, deck.config, None))
            for worker in self._advisers if source else ():
                await worker.call(partial(games.warm_up, deck.config, source))

        source = self.shelf.source(deck)
        if deck.game == "mansion" and deck.playable and source not in self._warm:
            self._warm.add(source)
            self._begin(in_turn())

    def _begin(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Work that outlasts its request. Nobody may be left to hear of its failure."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.remove)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def answer(self, subject: str, question: "partial[T]") -> "asyncio.Task[T] | None":
        """The finished work on a question, or None while it goes on.

        Only the last question about a subject is kept. An earlier one is dropped unless begun.
        """
        game, source = question.args
        name = digest(question.func.__name__, game, source.stamp)
        asked, task = self._answers.pop(subject, ("", None))
        if asked != name or task is None or task.cancelled():

            def wanted() -> bool:
                return subject in self._answers and self._answers[subject][1] is task

            task = self._begin(self.adviser(game).call(question, wanted=wanted))
        self._answers[subject] = name, task
        if len(self._answers) > _MOST_ANSWERS:
            del self._answers[next(iter(self._answers))]
        await asyncio.wait([task], timeout=_PATIENCE)
        if not task.done() or task.cancelled():
            return None
        if task.exception() is not None:  # A reload tries again.
            self._answers.pop(subject, None)
        return task


class Visit:
    """One request of one browser."""

    def __init__(self, request: Request, form: dict[str, str]) -> None:
        self.site: Site = request.app.state.site
        self.owner: str = request.state.owner
        self.path, self.query, self.form = request.path_params, request.query_params, form

    def own_decks(self) -> dict[str, Deck]:
        """Those that this browser has built, the last first."""
        built = self.site.store.decks(self.owner)
        return {key: self.site.shelf.deck(config) for key, config in built.items()}

    def deck(self, key: str | None = None) -> Deck:
        """A deck that is on offer or this browser's own; by default, the one in the path."""
        deck = (self.own_decks() | self.site.shelf.offered).get(key or self.path["deck"])
        if deck is None:
            raise HTTPException(404, "There is no such deck.")
        return deck

    def number(self, name: str, default: int | None = None) -> int:
        """A field that a control of the page fills with a small whole number."""
        text = self.form.get(name, "")
        if text.isascii() and text.isdigit() and len(text) < 10:
            return int(text)
        if default is None or text:
            raise HTTPException(400, f"The field {name} must be a whole number.")
        return default


def endpoint(handler: Callable[[Visit], Awaitable[T]]) -> Callable[[Request], Awaitable[T]]:
    """A handler as Starlette calls it."""

    async def handle(request: Request) -> T:
        form = await read_form(request, request.app.state.site.limits.request_bytes)
        return await handler(Visit(request, form))

    return handle
