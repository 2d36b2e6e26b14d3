"""Decks: building one, solving it, comparing it, and its downloads and cribs."""

from contextlib import suppress

import msgspec
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from werewolf_models.config import GAMES, DuelConfig, config_keys
from werewolf_models.errors import InputError, TooLargeError
from werewolf_models.mansion.deck import cards
from werewolf_models.mansion.facts import LETTERS
from werewolf_solver.formats.duel_histories import check_size
from werewolf_solver.web import knobs, words
from werewolf_solver.web.jobs import KINDS
from werewolf_solver.web.shelf import Deck
from werewolf_solver.web.site import Visit, endpoint, page, see
from werewolf_solver.web.views import Crib


async def _builder(visit: Visit) -> Response:
    """It starts from the deck that is named, or else from the last one of the game."""
    site, own = visit.site, visit.own_decks()
    if key := visit.query.get("from"):
        deck = visit.deck(key)
    else:
        game = visit.query.get("game") or next((one.game for one in own.values()), "mansion")
        if game not in GAMES:
            raise HTTPException(404, "There is no such game.")
        printed = site.shelf.deck(GAMES[game]())
        deck = next((one for one in own.values() if one.game == game), printed)
    return page(
        "builder",
        deck=deck,
        knobs=knobs,
        values=knobs.settings(config_keys(deck.config)),
        own=own,
        shelf=site.shelf,
        jobs=site.jobs,
    )


async def _build(visit: Visit) -> Response:
    site = visit.site
    deck = site.shelf.deck(knobs.config_from(visit.form))
    if isinstance(deck.config, DuelConfig):
        check_size(deck.config)
    elif (players := len(cards(deck.config))) > len(LETTERS):
        raise TooLargeError(f"This deck has {players} players, and the limit is {len(LETTERS)}.")
    if site.shelf.source(deck) is None:
        site.jobs.start(visit.owner, deck, "solve")
    site.store.add_deck(visit.owner, deck.key, deck.config)
    return see(f"/decks/{deck.key}")


def _last_before(visit: Visit, deck: Deck) -> tuple[Deck, words.Findings] | None:
    """The solved deck of the same game that this browser built last before this one."""
    own = list(visit.own_decks().values())
    for other in own[own.index(deck) + 1 if deck in own else 0 :]:
        if other.game == deck.game:
            with suppress(InputError):
                return other, visit.site.shelf.findings(other)
    return None


async def _deck(visit: Visit) -> Response:
    site, deck = visit.site, visit.deck()
    solve = site.jobs.status(visit.owner, deck, "solve")
    findings, files = None, []
    if solve.state == "done":
        try:
            findings = site.shelf.findings(deck)
            files = [(path.name, path.stat().st_size) for path in site.shelf.files(deck)]
        except InputError as error:
            solve = solve._replace(state="idle", error=site.shelf.without_paths(str(error)))
    return page(
        "deck",
        deck=deck,
        solve=solve,
        report=site.jobs.status(visit.owner, deck, "report"),
        findings=findings,
        files=files,
        last=_last_before(visit, deck),
        named=site.shelf.is_named(deck),
    )


async def _job(visit: Visit) -> Response:
    """Start or cancel one. Cribs that lack a result have it solved first."""
    site, deck, kind = visit.site, visit.deck(), visit.path["kind"]
    if kind not in KINDS:
        raise HTTPException(404)
    if kind == "cribs" and not deck.playable:
        raise InputError("Without talk nobody has a choice, so there are no cribs.")
    needed = ["solve"] * (kind == "cribs" and not site.jobs.is_done(deck, "solve"))
    if "cancel" in visit.form:
        for one in (kind, *needed):
            await site.jobs.cancel(visit.owner, deck, one)
    elif needed:
        site.jobs.start(visit.owner, deck, "solve")
        site.store.wish(visit.owner, deck.key, kind)
    elif kind == "solve" or not site.jobs.is_done(deck, kind):
        site.jobs.start(visit.owner, deck, kind)
    return see(f"/decks/{deck.key}" + "/cribs" * (kind == "cribs"))


async def _cribs(visit: Visit) -> Response:
    site, deck = visit.site, visit.deck()
    job, cribs = site.jobs.status(visit.owner, deck, "solve"), []
    if job.state == "done":
        job = site.jobs.status(visit.owner, deck, "cribs")
    if job.state == "done" and (file := site.shelf.made(deck, "cribs")):
        try:
            cribs = msgspec.json.decode(file.read_bytes(), type=list[Crib])
        except msgspec.DecodeError:
            file.unlink()
            job = job._replace(state="idle", error="The saved cribs were damaged.")
    return page("cribs", deck=deck, job=job, cribs=cribs)


async def _file(visit: Visit) -> Response:
    """The files of a result go by their numbers."""
    shelf, deck = visit.site.shelf, visit.deck()
    files = shelf.files(deck) if shelf.source(deck) else []
    for number, path in enumerate(files):
        if str(number) == visit.path["number"]:
            return FileResponse(path, filename=path.name)
    raise HTTPException(404, "There is no such file.")


async def _report(visit: Visit) -> Response:
    file = visit.site.shelf.made(visit.deck(), "report")
    if file is None or not file.exists():
        raise HTTPException(404, "That report has not been written yet.")
    return FileResponse(file, filename="report.html", media_type="text/html")


ROUTES = [
    Route("/decks", endpoint(_builder)),
    Route("/decks", endpoint(_build), methods=["POST"]),
    Route("/decks/{deck}", endpoint(_deck)),
    Route("/decks/{deck}/cribs", endpoint(_cribs)),
    Route("/decks/{deck}/report", endpoint(_report)),
    Route("/decks/{deck}/files/{number}", endpoint(_file)),
    Route("/decks/{deck}/{kind}", endpoint(_job), methods=["POST"]),
]
