"""At the table, and Practice: choosing a deck, starting a game, and playing it."""

import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Route

from werewolf_models.config import DuelConfig, MansionConfig
from werewolf_models.errors import InputError, quoted
from werewolf_models.mansion.deck import cards
from werewolf_solver.formats.text import terminal_text
from werewolf_solver.table.mansion.seats import card_named, start_record
from werewolf_solver.table.mansion.variants import for_card
from werewolf_solver.web import games
from werewolf_solver.web.games import Game, Source
from werewolf_solver.web.limits import LimitError
from werewolf_solver.web.shelf import Deck, digest
from werewolf_solver.web.site import Visit, endpoint, page, see
from werewolf_solver.web.store import SavedGame
from werewolf_solver.web.worker import WorkError

_LONGEST_NAME = 60
_MOST_CHOICES = 1000
_NO_CARD = "-"


def _ago(moment: float) -> str:
    minutes = (time.time() - moment) / 60
    for unit, size in (("day", 1440), ("hour", 60), ("minute", 1)):
        if count := int(minutes / size):
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


async def _home(part: str, visit: Visit) -> Response:
    site = visit.site
    own = {key: deck for key, deck in visit.own_decks().items() if site.shelf.source(deck)}
    saved = [
        (one, _ago(one.used))
        for one in site.store.games(visit.owner)
        if one.game.practice == (part == "practice")
    ]
    decks = [deck for deck in (site.shelf.offered | own).values() if deck.playable]
    return page("home", part=part, saved=saved, decks=decks, shelf=site.shelf)


def _playable(visit: Visit) -> Deck:
    deck = visit.deck()
    if not deck.playable:
        raise InputError("Without talk nobody has a choice, so there is nothing to play.")
    return deck


async def _setup(part: str, visit: Visit) -> Response:
    deck = _playable(visit)
    visit.site.warm_up(deck)
    dealt = cards(deck.config) if isinstance(deck.config, MansionConfig) else ("", "")
    earlier = (one.game for one in visit.site.store.games(visit.owner) if not one.game.practice)
    last = next((game for game in earlier if len(game.names) == len(dealt)), None)
    return page(
        "setup",
        part=part,
        deck=deck,
        cards=list(dict.fromkeys(dealt)),
        no_card=_NO_CARD,
        names=last.names if last else [""] * len(dealt),
        seat=(last and last.seat) or 0,
        nonce=secrets.token_hex(8),
    )


def _name(visit: Visit, seat: int, default: str) -> str:
    name = terminal_text(" ".join(visit.form.get(f"name{seat}", "").split()))
    if len(name) > _LONGEST_NAME:
        raise InputError(f"{quoted(name)} is over {_LONGEST_NAME} letters: shorten it.")
    return name or default


def _new_game(visit: Visit, deck: Deck, practice: bool) -> Game:
    game = Game(title=deck.name, config=deck.config, practice=practice, seed=secrets.randbits(63))
    config = deck.config
    if isinstance(config, DuelConfig):
        other = "The solver" if practice else "They"
        return replace(game, names=(_name(visit, 0, "You"), _name(visit, 1, other)))
    seats = range(len(cards(config)))
    if not practice:
        names = [_name(visit, at, f"Player {at + 1}") for at in seats]
        game = replace(game, names=start_record(config, names).names)
    if "card" not in visit.form:
        raise InputError("Say which card you hold, or that you hold none.")
    if visit.form["card"] == _NO_CARD:
        return game
    card, seat = card_named(config, visit.form["card"]), 0 if practice else visit.number("seat")
    if seat not in seats:
        raise InputError("Say which of the players you are.")
    if not visit.site.shelf.is_named(deck):
        config = for_card(config, card)
    return replace(game, config=config, seat=seat, card=card)


async def _start(part: str, visit: Visit) -> Response:
    """The form's nonce is part of the game's name, so a second tap finds the first one's game."""
    site, deck = visit.site, _playable(visit)
    key = digest(visit.owner, part, deck.key, visit.form, visit.form.get("nonce") or time.time())
    if not site.store.games(visit.owner, key):
        game = _new_game(visit, deck, part == "practice")
        site.store.check_room(visit.owner)
        needed = site.shelf.deck(game.config)
        site.shelf.use(needed)
        if site.shelf.source(needed) is None:
            site.jobs.start(visit.owner, needed, "solve")
        site.store.add(visit.owner, key, game)
    return see(f"/games/{key}")


def _saved(visit: Visit) -> SavedGame:
    for saved in visit.site.store.games(visit.owner, visit.path["game"]):
        return saved
    raise HTTPException(404, "This browser has no such game.")


async def _show(visit: Visit) -> Response:
    site, saved = visit.site, _saved(visit)
    deck = site.shelf.deck(saved.game.config)
    solve = site.jobs.status(visit.owner, deck, "solve")
    source = site.shelf.source(deck) if solve.state == "done" else None
    values: dict[str, Any] = {"board": None, "counsel": None, "review": None, "error": ""}

    async def find(work: Callable[[Game, Source], object], source: Source) -> bool:
        """Whether the work is done. Its answer or its failure is then among the values."""
        question = partial(work, saved.game, source)
        if task := await site.answer(saved.id, question):
            try:
                values[work.__name__] = task.result()
            except (InputError, WorkError) as error:
                values["error"] = site.shelf.without_paths(str(error))
        return task is not None

    done = True
    if saved.game.practice and saved.game.opening is None and source:
        done = await find(games.opening, source)
        if "opening" in values:
            site.store.change(saved, replace(saved.game, opening=values["opening"]), "")
            saved = _saved(visit)
    game = saved.game
    if not game.practice or (source and game.opening is not None):
        board = values["board"] = await site.entries.call(partial(games.board, game, source))
        asked = {name for name in visit.query if visit.query[name] == str(saved.revision)}
        if source and game.practice and (board.over or "review" in asked):
            done = await find(games.review, source)
        elif source and (not game.practice or "hint" in asked):
            done = await find(games.counsel, source)
    if _saved(visit).revision != saved.revision:  # Another tab has moved on meanwhile.
        return see(f"/games/{saved.id}")
    values |= {"solve": None if source else solve, "named": site.shelf.is_named(deck)}
    return page("game", saved=saved, game=game, done=done, **values)


async def _change(visit: Visit) -> Response:
    """Take a step or undo one, but only in the position that the form was shown for."""
    site, saved = visit.site, _saved(visit)
    game, change = saved.game, digest(visit.form)
    if visit.number("revision") == saved.revision:
        steps = game.steps[:-1] if "undo" in visit.form else (*game.steps, await _step(visit, game))
        site.store.change(saved, replace(game, steps=steps), change)
    if _saved(visit).change != change:
        raise HTTPException(
            409, "That was for an earlier position, so nothing was changed. The game has moved on."
        )
    return see(f"/games/{saved.id}")


async def _step(visit: Visit, game: Game) -> str:
    site = visit.site
    source = site.shelf.source(site.shelf.deck(game.config))
    if len(game.steps) >= site.limits.steps:
        raise LimitError(f"A game has at most {site.limits.steps:,} steps.")
    if game.practice and (source is None or game.opening is None):
        raise InputError("The game has not begun yet.")
    picks = [visit.number(f"pick{at}", -1) for at in range(_MOST_CHOICES)]
    worker = site.adviser(game) if game.practice else site.entries
    return await worker.call(partial(games.step, game, source, visit.number("ask"), picks))


async def _solve(visit: Visit) -> Response:
    """Start or cancel the solve that a game waits for."""
    site, saved = visit.site, _saved(visit)
    deck = site.shelf.deck(saved.game.config)
    if "cancel" in visit.form:
        await site.jobs.cancel(visit.owner, deck, "solve")
    else:
        site.jobs.start(visit.owner, deck, "solve")
    return see(f"/games/{saved.id}")


async def _delete(visit: Visit) -> Response:
    found = visit.site.store.games(visit.owner, visit.path["game"])
    visit.site.store.delete(visit.owner, visit.path["game"])
    return see("/practice" if found and found[0].game.practice else "/")


ROUTES = [
    *(
        route
        for part, home in (("table", "/"), ("practice", "/practice"))
        for route in (
            Route(home, endpoint(partial(_home, part))),
            Route(f"/{part}/{{deck}}", endpoint(partial(_setup, part))),
            Route(f"/{part}/{{deck}}", endpoint(partial(_start, part)), methods=["POST"]),
        )
    ),
    Route("/games/{game}", endpoint(_show)),
    Route("/games/{game}", endpoint(_change), methods=["POST"]),
    Route("/games/{game}/solve", endpoint(_solve), methods=["POST"]),
    Route("/games/{game}/delete", endpoint(_delete), methods=["POST"]),
]
